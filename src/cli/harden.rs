//! `judge harden`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::output::{self, Outputs};
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags};
use crate::base::finding::FindingCode;
use crate::base::units::parse_time;
use crate::class::intake::Pattern;
use crate::class::{self, Opening, Rules};
use crate::record::{PolicyFiles, Record, stored};
use crate::report::Format;
use crate::workflow::harden::{self, Options};

/// Find inputs that the tests lack: those that full-mark programs, or mutants of the reference, fail
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge harden submissions.zip -p problems
  judge harden submissions.zip -p problems --save
  judge harden -p problems/sum --budget 2min --save new-tests

It exits 1 if it found a missing test. It changes no test and no grade; only --save writes.")]
#[command(args = flags::running(&[flags::COMPARISON]))]
#[command(args = flags::reports(flags::needs_no_scores))]
pub struct Args {
    /// Students' work, as for `judge grade`. Without it, only solutions and mutants are tried
    #[arg(value_name = "CLASS")]
    class: Option<PathBuf>,
    /// Keep the new tests as hidden tests of their problems, or in DIR. A problem that lies below DIR
    /// gets its own. Of several problems, any other gets DIR/PROBLEM
    #[arg(long, value_name = "DIR")]
    save: Option<Option<PathBuf>>,
    /// Decides every input and mutant
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The new inputs to try on each problem [default: 200, or no limit with --budget]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// The time to spend on all the problems together
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    budget: Option<Duration>,
    /// The most mutants to make of each reference; 0 for none
    #[arg(long, value_name = "N", default_value_t = 100)]
    mutants: usize,
    /// A list of ids, or an LMS's grade sheet, as for `judge grade`
    #[arg(long, value_name = "FILE", requires = "class")]
    roster: Option<PathBuf>,
    /// How the class's files or folders are named, as for `judge grade`
    #[arg(long, value_name = "PATTERN", requires = "class")]
    pattern: Option<Pattern>,
    /// The decisions that choose among a student's files [default: ./decisions.csv]
    #[arg(long, value_name = "FILE", requires = "class")]
    decisions: Vec<PathBuf>,
    /// The folder that `judge grade --out` wrote. Its decisions hold here too, with the markers' in marks/
    #[arg(long, value_name = "DIR", requires = "class")]
    results: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        let session = Session::new(flags)?;
        if let Some(folder) = &self.results {
            let is_graded = stored::grading(folder).is_some();
            ensure!(
                is_graded,
                "{} holds no grades; name the folder that `judge grade --out` wrote",
                folder.display()
            );
        }
        let files = PolicyFiles::new(None, self.decisions.clone());
        let opened = self.class.as_ref().map(|class| {
            class::open(&Opening {
                pattern: self.pattern.as_ref(),
                roster: self.roster.as_deref(),
                out: self.results.as_deref(),
                private: Vec::from_iter(self.save.clone().flatten()),
                ..session.opening(class, Rules::Teachers(files))
            })
        });
        let opened = opened.transpose()?;
        let (packages, engine) = match &opened {
            Some(opened) => (opened.problems.clone(), session.isolated_engine(opened)?),
            None => {
                let packages = session.problems()?;
                let engine = session.engine(&packages, [])?;
                (packages, engine)
            }
        };
        let programs =
            |problem| opened.as_ref().map(|it| it.programs_for(problem)).unwrap_or_default();
        let problems: Vec<_> = packages.iter().cloned().zip((0..).map(programs)).collect();
        let options = Options {
            selection: session.selection(),
            seed: self.seed,
            runs: self.runs.map(|runs| runs as usize),
            budget: self.budget,
            most_mutants: self.mutants,
            save: self.save.clone().map(Into::into),
        };
        let progress = Progress::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg}");
        let record = harden::run(&engine, &problems, &options, &|step| progress.say(step))?;
        drop(progress);
        if flags.format != Format::Table {
            output::findings(
                record
                    .findings
                    .iter()
                    .filter(|it| exit_for(it.code) == Exit::Error && it.is_error()),
            );
        }
        outputs.write(&record)?;
        Ok(if session.cancel.is_cancelled() { Exit::Interrupted } else { exit(&record) })
    }
}

fn exit_for(code: FindingCode) -> Exit {
    match code {
        FindingCode::MissingTest | FindingCode::ReferenceDisputed => Exit::Failure,
        _ => Exit::Error,
    }
}

/// A problem that could not be examined is only a warning, unless no problem could be.
fn exit(record: &Record) -> Exit {
    let is_unexamined = |code| matches!(code, FindingCode::NoNewInputs | FindingCode::NoSuspects);
    let unexamined = record.findings.iter().filter(|it| is_unexamined(it.code)).count();
    let errors = record.findings.iter().filter(|it| it.is_error()).map(|it| exit_for(it.code));
    let has_examined = record.harden.as_ref().is_some_and(|it| it.problems.len() > unexamined);
    errors.max().unwrap_or(if has_examined { Exit::Success } else { Exit::Error })
}
