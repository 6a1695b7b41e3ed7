//! `judge run --watch`

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use super::output::{self, Outputs};
use super::session::Session;
use super::{Exit, Flags, is_interruption, run};
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::verdict::Verdict;
use crate::engine::Job;
use crate::language::config::Config;
use crate::problem::Source;
use crate::record::Record;
use crate::report::inert;
use crate::report::terminal::style::{CYAN, DIM, paint};
use crate::workflow::watch::{self, Watched};

/// The tests that failed when they last ran: by problem, submission and name, as indices shift.
#[derive(Default)]
pub struct Failures(HashSet<[String; 3]>);

impl Failures {
    /// For [`Job::first`].
    pub fn of(&self, job: &Job) -> Vec<usize> {
        let tests = job.problem.cases().map(|case| case.test).enumerate();
        let failed = tests.filter(|(_, test)| {
            self.0
                .contains(&[&job.problem.package().name, &job.name, &test.name].map(String::clone))
        });
        failed.map(|(index, _)| index).collect()
    }

    fn learn(&mut self, record: &Record) {
        for result in &record.results {
            for test in &result.tests {
                let key = [&result.problem, &result.submission, &test.name].map(String::clone);
                if test.verdict.is_failure() {
                    self.0.insert(key);
                } else if test.verdict == Verdict::Ac {
                    self.0.remove(&key);
                }
            }
        }
    }
}

/// Only Ctrl-C ends it, once it has found something to watch.
pub fn run(args: &run::Args, session: &Session, outputs: &Outputs) -> anyhow::Result<Exit> {
    let (stop, mut failures) = (&session.cancel, Failures::default());
    let mut watched = Watched { roots: roots(args, session)?, ..own_output(session.flags) };
    loop {
        let (before, outdated) = (watched.snapshot(), Cancel::new()?);
        let changed = std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let changed = watched.wait_for_change(&before, stop);
                outdated.cancel();
                changed
            });
            match round(args, session, &outdated, outputs, &mut failures) {
                Err(error) if is_interruption(&error) || outdated.is_cancelled() => {}
                ended => {
                    ended.unwrap_or_else(|error| output::complain(&error));
                    output::say(&paint(DIM, "\nwatching for changes; Ctrl-C stops\n"));
                }
            }
            watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        announce(&changed.ok_or(Interrupted)?);
        watched.settle(&before, stop);
        // While a file is missing, the same places are watched for its return.
        watched.roots = roots(args, session).unwrap_or(watched.roots);
    }
}

fn round(
    args: &run::Args,
    session: &Session,
    outdated: &Cancel,
    outputs: &Outputs,
    failures: &mut Failures,
) -> anyhow::Result<()> {
    let config = Config::load(config_file(session.flags).as_deref())?;
    let session = Session { config, cancel: outdated.clone(), ..session.clone() };
    let record = args.judge(&session, failures)?;
    failures.learn(&record);
    output::findings(&record.findings);
    outputs.write(&record)
}

fn announce(changed: &Path) {
    let name = inert::line(&changed.strip_prefix(".").unwrap_or(changed).to_string_lossy());
    let rule =
        if io::stderr().is_terminal() { "─".repeat(output::width()) } else { String::new() };
    output::say(&format!("{}\n{}{name}\n", paint(DIM, &rule), paint(CYAN, "changed: ")));
}

fn config_file(flags: &Flags) -> Option<PathBuf> {
    flags.config.clone().or_else(Config::find)
}

/// The submissions, the files that they include or that commands name, their problems and the settings.
fn roots(args: &run::Args, session: &Session) -> anyhow::Result<Vec<PathBuf>> {
    let sources = args.sources(session)?;
    let mut roots: Vec<_> = if sources.is_empty() {
        session.problems()?.into_iter().map(|problem| problem.origin.clone()).collect()
    } else {
        let (problems, chosen) = session.problems_for(&sources)?;
        chosen.into_iter().map(|index| problems[index].origin.clone()).collect()
    };
    let engine = session.unconfirmed_engine(&[], [])?;
    let stand_ins = session.stand_ins.checker.iter().chain(&session.stand_ins.interactor);
    for source in sources.iter().chain(stand_ins.map(|it| &it.source)) {
        roots.extend(
            source.path().map(PathBuf::from).into_iter().chain(engine.followed_files(source)),
        );
        if let Source::Command(words) = source {
            roots.extend(words.iter().map(PathBuf::from).filter(|path| path.is_file()));
        }
    }
    roots.extend(config_file(session.flags));
    roots.sort();
    roots.dedup();
    Ok(roots)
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
