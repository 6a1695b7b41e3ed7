//! `judge listen`

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::{Exit, interrupt, output};
use crate::base::cancel::Interrupted;
use crate::base::http::Listener;
use crate::base::text::{self, count};
use crate::report::inert;
use crate::report::terminal::style::{CYAN, DIM, GREEN, YELLOW, paint, paragraph};
use crate::workflow::companion::{self, Event, Written};

const LONGEST_QUOTE: usize = 200;

/// Write a problem folder for each problem that the Competitive Companion extension sends
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge listen
  judge listen round-900 --port 10045")]
pub struct Args {
    /// Where to put the problems [default: ./problems if it exists, else the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The extension sends to 1327, 4244, 6174, 10042, 10043, 10045 and 27121; 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = 10043)]
    port: u16,
}

impl Args {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        let default = if Path::new("problems").is_dir() { "problems" } else { "." };
        let folder = self.folder.clone().unwrap_or_else(|| default.into());
        let listener = Listener::bind_localhost(self.port).with_context(|| {
            format!("cannot listen on port {}; --port chooses another", self.port)
        })?;
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let cancel = interrupt::on_signal()?;
        output::say(&format!(
            "listening on 127.0.0.1:{} for problems to put in {}\n{}\n",
            listener.port,
            inert::line(&folder.to_string_lossy()),
            paint(
                DIM,
                "Press the extension's plus button on a problem or a contest. Ctrl-C stops."
            )
        ));
        companion::serve(&listener, folder, &cancel, tell)?;
        Err(Interrupted.into())
    }
}

fn tell(event: Event) {
    match event {
        Event::Received(written) => {
            output::print(&describe(&written)).unwrap_or_else(|error| output::complain(&error));
        }
        Event::Refused(reason) => {
            output::note(&format!("refused a request: {}", text::clip(&reason, LONGEST_QUOTE)));
        }
        Event::Failed(error) => output::complain(&anyhow!("cannot write a problem: {error}")),
    }
}

fn describe(written: &Written) -> String {
    let folder = written.folder.strip_prefix(".").unwrap_or(&written.folder).display();
    let (title, mut out) = (text::clip(&written.title, LONGEST_QUOTE), String::new());
    let (lead, state) = match written.is_new {
        true => ((GREEN.bold(), "wrote "), count(written.samples, "sample")),
        false if written.samples > 0 => {
            ((GREEN.bold(), "updated "), count(written.samples, "new sample"))
        }
        false => ((YELLOW.bold(), "kept "), "already there".to_owned()),
    };
    paragraph(
        &mut out,
        lead,
        &inert::line(&format!("{folder}: {title}, {state}")),
        output::width(),
    );
    for note in written.notes.iter().filter(|_| written.is_new) {
        paragraph(&mut out, (CYAN, "  note: "), note, output::width());
    }
    out
}
