//! `judge review`

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use super::class::PolicyFlags;
use super::session::own_binary;
use super::{Exit, Flags, flags, interrupt, output};
use crate::base::cancel::Interrupted;
use crate::base::message::Remarks;
use crate::base::parallel::lock;
use crate::report::inert;
use crate::report::terminal::style::{DIM, paint};
use crate::review::{self, Review};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Mark a graded class in the browser, with each entry saved as it is made
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge review graded
  judge review graded --as kim --no-open --port 8400")]
#[command(args = flags::of(&[flags::SETTINGS]))]
pub struct Args {
    /// The folder that `judge grade --out` wrote
    results: PathBuf,
    /// Who is marking; the entries go into marks/NAME.csv [default: your login]
    #[arg(long = "as", value_name = "NAME")]
    marker: Option<String>,
    /// The port on 127.0.0.1; 0 takes any free one [default: the same each time, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let login = || ["USER", "LOGNAME"].iter().find_map(|it| std::env::var(it).ok());
        let home = || Some(dirs::home_dir()?.file_name()?.to_str()?.to_owned());
        let marker = self.marker.clone().or_else(login).or_else(home).unwrap_or_default();
        let cancel = interrupt::on_signal()?;
        let encoding = || flags.code_page();
        let review = Review::start(review::Options {
            results: &self.results,
            marker: &marker,
            port: self.port,
            named: self.policy.files(),
            encoding: &encoding,
            binary: own_binary()?,
            cancel: &cancel,
            remarks: Remarks { warn: warn_once, ..output::REMARKS },
        })?;
        output::line(&review.address())?;
        let file = inert::line(&review.file().to_string_lossy());
        output::say(
            &(paint(DIM, &format!("Your entries are saved in {file}. Ctrl-C stops.")) + "\n"),
        );
        if !self.no_open {
            let mut opener = Command::new(OPENER);
            opener
                .arg(review.address())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            std::thread::spawn(move || {
                if !opener.status().is_ok_and(|it| it.success()) {
                    output::note("no browser could be started; open that address in one");
                }
            });
        }
        review.serve()?;
        Err(Interrupted.into())
    }
}

/// The folder is drawn again after each entry.
fn warn_once(text: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&SAID).insert(text.to_owned()) {
        output::warn(text);
    }
}
