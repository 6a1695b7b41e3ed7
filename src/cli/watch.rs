//! `judge run --watch`

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use super::output::{self, Outputs};
use super::session::Session;
use super::{Exit, Flags, is_interruption, run};
use crate::base::cancel::Cancel;
use crate::language::config::Config;
use crate::report::inert;
use crate::report::terminal::style::{CYAN, DIM, paint};
use crate::workflow::watch::{self, Failures, Watched};

/// Only Ctrl-C ends it, once it has found something to watch.
pub fn run(args: &run::Args, session: &Session, outputs: &Outputs) -> anyhow::Result<Exit> {
    let (stop, mut failures) = (&session.cancel, Failures::default());
    let mut watched = Watched { roots: roots(args, session)?, ..own_output(session.flags) };
    loop {
        let mut round = |outdated: &Cancel| {
            let config = Config::load(session.flags.config_file().as_deref())?;
            let session = Session { config, cancel: outdated.clone(), ..session.clone() };
            args.judge(&session, outputs, &mut failures).map(drop)
        };
        let (before, changed) =
            watched.until_change(stop, &mut |outdated| match round(outdated) {
                Err(error) if is_interruption(&error) || outdated.is_cancelled() => {}
                ended => {
                    ended.unwrap_or_else(|error| output::complain(&error));
                    output::say(&paint(DIM, "\nwatching for changes; Ctrl-C stops\n"));
                }
            })?;
        announce(&changed);
        watched.settle(&before, stop);
        // While a file is missing, the same places are watched for its return.
        watched.roots = roots(args, session).unwrap_or(watched.roots);
    }
}

fn announce(changed: &Path) {
    let name = inert::line(&changed.strip_prefix(".").unwrap_or(changed).to_string_lossy());
    let rule =
        if io::stderr().is_terminal() { "─".repeat(output::width()) } else { String::new() };
    output::say(&format!("{}\n{}{name}\n", paint(DIM, &rule), paint(CYAN, "changed: ")));
}

fn roots(args: &run::Args, session: &Session) -> anyhow::Result<Vec<PathBuf>> {
    let (sources, engine) = (args.sources(session)?, session.unconfirmed_engine(&[], [])?);
    watch::roots(&engine, &session.search(), &sources, session.flags.config_file())
}

/// Reports, the cache and redirected output may all lie in a watched folder.
fn own_output(flags: &Flags) -> Watched {
    let reports = flags.report.iter().map(|(_, path)| path.clone());
    let cache = std::env::var_os("JUDGE_CACHE_DIR").map(PathBuf::from).or_else(dirs::cache_dir);
    let streams = [io::stdout().as_fd(), io::stderr().as_fd()].map(|it| it.try_clone_to_owned());
    let files = streams.into_iter().flatten().flat_map(|stream| File::from(stream).metadata());
    Watched {
        roots: Vec::new(),
        own_paths: reports.chain(cache).chain([std::env::temp_dir()]).collect(),
        own_files: files.map(|metadata| watch::id_of(&metadata)).collect(),
    }
}
