//! Where results and complaints go.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};

use anyhow::Context;

use super::{Exit, Flags};
use crate::base::finding::Finding;
use crate::base::message::Remarks;
use crate::class::gradebook::Gradebook;
use crate::record::Record;
use crate::report::terminal::style::{CYAN, RED, YELLOW, paragraph};
use crate::report::{Format, inert, terminal};

pub const REMARKS: Remarks = Remarks { note, warn };
const DEFAULT_WIDTH: usize = 80;

/// Stdout and the files of `--report`.
pub struct Outputs<'a>(&'a Flags);

impl<'a> Outputs<'a> {
    /// Tries each file now, so that a bad path fails before the slow work. None is emptied yet.
    pub fn open(flags: &'a Flags) -> anyhow::Result<Self> {
        for (_, path) in &flags.report {
            let was_there = path.symlink_metadata().is_ok();
            let opened = File::options().append(true).create(true).open(path);
            opened.with_context(|| format!("cannot write the report {}", path.display()))?;
            if !was_there {
                std::fs::remove_file(path)?;
            }
        }
        Ok(Self(flags))
    }

    pub fn write(&self, record: &Record) -> anyhow::Result<()> {
        self.write_grades(&Gradebook::of(record))
    }

    pub fn write_grades(&self, book: &Gradebook) -> anyhow::Result<()> {
        self.write_with_hint(book, None)
    }

    /// The hint is for the terminal's table of a class.
    pub fn write_with_hint(&self, book: &Gradebook, hint: Option<&str>) -> anyhow::Result<()> {
        let Flags { format, report, .. } = self.0;
        for (format, path) in report {
            format.check(book.record)?;
            let written = File::create(path).and_then(|file| write_plainly(*format, book, file));
            written.with_context(|| format!("cannot write the report {}", path.display()))?;
        }
        if *format == Format::Github
            && let Some(summary) =
                std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        {
            let opened = File::options().append(true).create(true).open(&summary);
            let written = opened.and_then(|file| write_plainly(Format::Markdown, book, file));
            written
                .with_context(|| format!("cannot write the job summary {}", summary.display()))?;
        }
        format.check(book.record)?;
        match *format {
            Format::Table => print(&match hint {
                Some(hint) => terminal::draw_class(book, hint, width()),
                None => terminal::draw(book, width()),
            }),
            format => ignore_closed_pipe(write_plainly(format, book, io::stdout().lock())),
        }
    }
}

fn write_plainly(format: Format, book: &Gradebook, out: impl Write + 'static) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    if format == Format::Table {
        format.write(
            book,
            DEFAULT_WIDTH,
            &mut anstream::StripStream::new(&mut out as &mut dyn Write),
        )?;
    } else {
        format.write(book, DEFAULT_WIDTH, &mut out)?;
    }
    out.flush()
}

/// A reader such as `head` may leave early; the exit code still tells the result.
fn ignore_closed_pipe(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Writes styled text to stdout, with colour only where that is wanted.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    ignore_closed_pipe(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Prints one line, which may hold a user's text.
pub fn line(text: &str) -> anyhow::Result<()> {
    print(&(inert::line(text) + "\n"))
}

/// Writes what may be long to stdout, as it is made.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    ignore_closed_pipe(write(&mut out).and_then(|()| out.flush()))
}

pub fn print_json(value: &serde_json::Value) -> anyhow::Result<()> {
    ignore_closed_pipe(writeln!(io::stdout(), "{value:#}"))
}

/// Writes styled text to stderr.
pub fn say(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    let mut out = String::new();
    paragraph(&mut out, (CYAN, "note: "), text, width());
    say(&out);
}

pub fn warn(text: &str) {
    let mut out = String::new();
    paragraph(&mut out, (YELLOW.bold(), "warning: "), text, usize::MAX);
    say(&out);
}

pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) {
    let mut out = String::new();
    for finding in findings {
        terminal::finding(&mut out, finding, width());
    }
    say(&out);
}

pub fn complain(error: &anyhow::Error) {
    if let Some(finding) = error.downcast_ref::<Box<Finding>>() {
        return findings([&**finding]);
    }
    let mut out = String::new();
    // Unwrapped, so that a script can search it.
    paragraph(&mut out, (RED.bold(), "error: "), &format!("{error:#}"), usize::MAX);
    say(&out);
}

pub fn width() -> usize {
    let terminal =
        rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
    let stated = || std::env::var("COLUMNS").ok()?.parse().ok();
    terminal.filter(|&columns| columns > 0).or_else(stated).unwrap_or(DEFAULT_WIDTH).clamp(40, 400)
}

/// The exit code of a command that judges submissions.
pub fn exit_for(record: &Record) -> Exit {
    let of_results =
        record.results.iter().map(|it| it.verdict.map_or(Exit::Failure, Exit::of_verdict));
    let of_findings = record.findings.iter().filter(|it| it.is_error()).map(|_| Exit::Error);
    of_results.chain(of_findings).max().unwrap_or(Exit::Success)
}
