//! `judge harden`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::output::{self, Outputs};
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags};
use crate::base::finding::FindingCode;
use crate::base::paths;
use crate::base::units::parse_time;
use crate::class::intake::Pattern;
use crate::class::{self, Opening, Rules};
use crate::engine::Engine;
use crate::problem::Package;
use crate::record::{PolicyFiles, ProposedTest, Record};
use crate::report::Format;
use crate::workflow::add::{self, NewTest, Place};
use crate::workflow::harden::{self, Options};

const PREFIX: &str = "harden-";

/// Find inputs that the tests lack: those that full-mark programs, or mutants of the reference, fail
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge harden submissions.zip -p problems
  judge harden submissions.zip -p problems --save problems
  judge harden -p problems/sum --budget 2min --save problems/sum/tests

It exits 1 if it found a missing test. It changes no test and no grade; only --save writes.")]
pub struct Args {
    /// Students' work, as for `judge grade`. Without it, only solutions and mutants are tried
    #[arg(value_name = "CLASS")]
    class: Option<PathBuf>,
    /// Write the tests here as harden-N.in and harden-N.out. A problem that lies below DIR gets
    /// them beside its own tests. Of several problems, any other gets DIR/PROBLEM
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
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
    decisions: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        let session = Session::new(flags)?;
        let files = PolicyFiles { decisions: self.decisions.clone(), assignment: None };
        let opened = self.class.as_ref().map(|class| {
            class::open(&Opening {
                pattern: self.pattern.as_ref(),
                roster: self.roster.as_deref(),
                private: Vec::from_iter(self.save.clone()),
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
        let places = self.save.as_ref().map(|folder| places(folder, &packages)).transpose()?;
        let programs =
            |problem| opened.as_ref().map(|it| it.programs_for(problem)).unwrap_or_default();
        let problems: Vec<_> = packages.iter().cloned().zip((0..).map(programs)).collect();
        let options = Options {
            selection: session.selection(),
            seed: self.seed,
            runs: self.runs.map(|runs| runs as usize),
            budget: self.budget,
            most_mutants: self.mutants,
        };
        let progress = Progress::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg}");
        let (mut record, companions) =
            harden::run(&engine, &problems, &options, &|step| progress.say(step));
        drop(progress);

        // What was found is shown even if it could not be saved.
        let mut saved = Ok(());
        if let Some((harden, places)) = record.harden.as_mut().zip(places) {
            for (package, place) in packages.iter().zip(places) {
                let own = harden
                    .tests
                    .iter_mut()
                    .zip(&companions)
                    .filter(|(it, _)| it.problem == package.name);
                let mut notes = Vec::new();
                saved = saved.and(save(&engine, package, &place, own, &mut notes));
                let summary = harden.problems.iter_mut().find(|it| it.problem == package.name);
                summary.into_iter().for_each(|it| it.notes.append(&mut notes));
            }
        }
        if flags.format != Format::Table {
            output::findings(
                record
                    .findings
                    .iter()
                    .filter(|it| exit_for(it.code) == Exit::Error && it.is_error()),
            );
        }
        outputs.write(&record)?;
        saved?;
        Ok(if session.cancel.is_cancelled() { Exit::Interrupted } else { exit(&record) })
    }
}

/// Where each problem's tests go.
fn places(folder: &Path, packages: &[Arc<Package>]) -> anyhow::Result<Vec<Place>> {
    ensure!(
        folder.is_dir() || !folder.exists(),
        "--save needs a folder, but {} is a file",
        folder.display()
    );
    let place = |package: &Arc<Package>| {
        let lies_below = package.unpacked.is_none() && paths::lies_in(&package.root, folder);
        // Tests in a folder above their problem would be read as another problem.
        if packages.len() == 1 && (!lies_below || paths::lies_in(folder, &package.root)) {
            return Ok(Place::new(folder, PREFIX, package));
        }
        if lies_below {
            return Ok(Place::among_tests(package, PREFIX));
        }
        if let Some(owner) = packages.iter().find(|it| paths::lies_in(folder, &it.root)) {
            anyhow::bail!(
                "{} is part of {}, but there are {} problems. Choose that one with -p, or save to the folder above them all",
                folder.display(),
                owner.name,
                packages.len()
            );
        }
        Ok(Place::new(&folder.join(&package.name), PREFIX, package))
    };
    packages.iter().map(place).collect()
}

/// A test that would break its problem is taken back. `notes` gets what the others do to the points.
fn save<'a>(
    engine: &Engine,
    package: &Arc<Package>,
    place: &Place,
    tests: impl Iterator<Item = (&'a mut ProposedTest, &'a Vec<PathBuf>)>,
    notes: &mut Vec<String>,
) -> anyhow::Result<()> {
    let mut latest = None;
    for (test, companions) in tests {
        let new = NewTest {
            input: test.input.as_bytes(),
            answer: Some(test.answer.as_bytes()),
            companions,
        };
        let files = place
            .save(&new)
            .with_context(|| format!("cannot save a test in {}", place.folder.display()))?;
        if paths::lies_in(&place.folder, &package.root) {
            match add::check(engine, package, &files[0]) {
                Ok((after, joined)) => {
                    latest = Some(after);
                    notes.extend(joined);
                }
                // After Ctrl-C no validator can run, but one has already seen the input by itself.
                Err(_)
                    if engine.cancel().is_cancelled()
                        && package.tests.iter().all(|it| it.constraints.is_empty()) =>
                {
                    notes
                        .push(format!("{} may change what each test is worth", files[0].display()));
                }
                Err(failure) => {
                    add::remove(&files);
                    notes.push(format!(
                        "{} was not saved: {failure}",
                        crate::record::quoted(&test.input)
                    ));
                    continue;
                }
            }
        }
        test.saved = files.iter().map(|path| path.display().to_string()).collect();
    }
    if let Some(after) = latest {
        notes.extend(add::worth_of_tests(&*engine.with_unit_tests(package)?, &after));
    }
    Ok(())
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
