//! Finds the tests that a problem lacks.
//!
//! The suspects are programs that pass every test. They are run on new inputs, which the reference
//! answers. An input that some suspect fails is weighed for fairness, and a few of the fair ones are
//! shrunk and proposed as tests.

mod choose;
mod fairness;
mod hunt;
mod inputs;
mod mutation;
mod outcome;
mod reference;
mod suspects;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::save::{self, Destination, NewTest};
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::random::Random;
use crate::base::text::{self, count};
use crate::engine::{Engine, Job, Needs, Ready, Selection};
use crate::problem::{Package, Source, Test};
use crate::record::{Harden, HardenedProblem, ProposedTest, Record, Workflow};
use hunt::Hunt;
use inputs::Supply;
use reference::Reference;
use suspects::{Screening, Suspect};

/// Inputs are made and tried this many at a time.
const BATCH: usize = 200;
const MOST_INPUTS: usize = 100_000;
const MOST_BYTES_HELD: usize = 512 << 20;

/// Hears what is being done, from any worker.
type Tell<'a> = &'a (dyn Fn(&str) + Sync);

/// One program that was handed in.
pub struct ClassProgram {
    pub name: String,
    pub students: Vec<String>,
    pub source: Source,
}

pub struct Options {
    pub selection: Selection,
    pub seed: u64,
    /// The inputs to try on each problem. With a budget and none, as many as there is time for.
    pub runs: Option<usize>,
    pub budget: Option<Duration>,
    pub most_mutants: usize,
    pub save: Option<Destination>,
}

/// What was found for one problem.
#[derive(Default)]
struct Found {
    summary: HardenedProblem,
    /// Each with the test that it was modelled on.
    tests: Vec<(ProposedTest, Test)>,
    findings: Vec<Finding>,
}

/// After Ctrl-C the record holds what had been found by then. A test that could not be saved is
/// still in it.
pub fn run(
    engine: &Engine,
    problems: &[(Arc<Package>, Vec<ClassProgram>)],
    options: &Options,
    tell: Tell,
) -> Result<Record, Failure> {
    let all: Vec<_> = problems.iter().map(|(package, _)| Arc::clone(package)).collect();
    let destination = |package: &Arc<Package>| {
        options.save.as_ref().map(|it| it.of_problem(Some(package), &all)).transpose()
    };
    let destinations = all.iter().map(destination).collect::<Result<Vec<_>, _>>()?;
    let (mut harden, mut findings) =
        (Harden { seed: options.seed, ..Harden::default() }, Vec::new());
    let selection =
        options.selection.needing(Needs { reference: true, new_answers: true, ..Needs::default() });
    let end = options.budget.map(|budget| Instant::now() + budget);
    for (done, (package, class)) in problems.iter().enumerate() {
        let tell = |what: &str| tell(&format!("{}: {what}", package.name));
        tell("preparing");
        let Ok(prepared) = engine.prepare(package, &selection, &()) else { break };
        findings.extend(prepared.findings.into_iter().filter(Finding::is_error));
        let Some(problem) = prepared.ready else { continue };
        let mut found = Found::default();
        found.summary.problem.clone_from(&package.name);
        let end = share_of(end, 1.0 / (problems.len() - done) as f64);
        let work = Work { engine, problem: &problem, options, end, tell: &tell };
        if let Err(failure) = work.harden(class, &mut found) {
            let Ok(finding) =
                Finding::of_failure(FindingCode::TrustedFailed, &package.root, failure)
            else {
                break;
            };
            found.findings.push(finding);
        }
        if let Some(destination) = &destinations[done] {
            tell("saving");
            found.save(engine, package, destination, options);
        }
        findings.extend(found.findings.into_iter().map(|it| package.locate(it)));
        harden.problems.push(found.summary);
        harden.tests.extend(found.tests.into_iter().map(|(test, _)| test));
    }
    let record = Record::new(engine.level(), Vec::new(), findings);
    Ok(Record { command: Workflow::Harden, harden: Some(harden), ..record })
}

impl Found {
    fn save(
        &mut self,
        engine: &Engine,
        package: &Arc<Package>,
        destination: &Destination,
        options: &Options,
    ) {
        let mut worth = None;
        for (test, model) in &mut self.tests {
            let (input, answer) = (test.input.as_bytes(), Some(test.answer.as_bytes()));
            let new = NewTest {
                prefix: "harden-",
                input,
                answer,
                model,
                was_tried: true,
                exposes_reference: false,
            };
            match save::save(engine, Some(package), destination, &new, options.selection.overrides)
            {
                Ok(saved) => {
                    (test.saved, worth) = (saved.files, saved.worth);
                    self.summary.notes.extend(saved.notes);
                }
                Err(failure) => {
                    self.findings.push(save::refusal(&package.root, &test.input, &failure))
                }
            }
        }
        self.summary.notes.extend(worth);
    }
}

/// When this share of the time that is left will have passed.
fn share_of(end: Option<Instant>, share: f64) -> Option<Instant> {
    let now = Instant::now();
    end.map(|end| now + end.saturating_duration_since(now).mul_f64(share))
}

struct Work<'a> {
    engine: &'a Engine,
    problem: &'a Arc<Ready>,
    options: &'a Options,
    end: Option<Instant>,
    tell: Tell<'a>,
}

impl Work<'_> {
    fn harden(&self, class: &[ClassProgram], found: &mut Found) -> Result<(), Failure> {
        let Self { engine, problem, options, end, tell } = *self;
        let package = problem.package();
        let source = package.programs.reference.clone();
        let source = source.ok_or(Failure::problem("the problem has no reference solution"))?;
        let job = Job { least_time_limit: Duration::ZERO, ..Job::trusted(problem, source) };
        let jobs = [job.clone(), Job { debug: true, ..job }];
        // A test like a bonus test would be one too, and would leave a wrong program its full marks.
        let has_regular = problem.cases().any(|it| it.test.is_model() && !it.test.is_bonus);
        let model = |test: &Test| Test {
            constraints: Vec::new(),
            stands_alone: test.stands_alone || test.is_bonus && has_regular,
            ..test.clone()
        };
        let models: Vec<_> = problem.cases().map(|it| model(it.test)).collect();
        let people = suspects::people(problem, class);
        let mutable = suspects::mutable(
            engine,
            problem,
            options.most_mutants,
            &mut Random::new(options.seed, 0),
        );
        let reference = Reference::new(engine, &jobs, &models)?;
        found.summary.notes.clone_from(&reference.notes);

        let screened =
            engine.until(share_of(end, 0.5), || suspects::screen_people(engine, &people, tell));
        found.findings.extend(judge_error(&screened, class.len(), package));
        let mut suspects = passing(screened, "program", found);
        let mut original = None;
        if let Some(mutable) = mutable.as_ref().filter(|it| !it.mutants.is_empty()) {
            let screened = engine.until(share_of(end, 0.5), || {
                match suspects::screen_one(engine, &mutable.original) {
                    Screening::Passes(unchanged, times) => suspects::screen_mutants(
                        engine,
                        &mutable.mutants,
                        (original.insert(*unchanged), &times),
                        tell,
                    ),
                    _ => Vec::new(),
                }
            });
            let caught = screened.iter().filter(|it| matches!(it, Screening::Fails)).count();
            found.findings.extend(judge_error(&screened, 0, package));
            let missed = passing(screened, "mutant", found);
            (found.summary.mutants, found.summary.mutants_caught_before) =
                (caught + missed.len(), caught);
            suspects.extend(missed);
            if original.is_none() {
                let name = &mutable.original.job.name;
                found.summary.notes.push(format!("no mutant was tried, as {name} was not seen to pass the tests when built like one"));
            } else if mutable.possible > options.most_mutants {
                let (most, all) = (options.most_mutants, mutable.possible);
                found.summary.notes.push(format!(
                    "{most} of {all} possible mutants were made; --mutants makes more"
                ));
            }
        }

        let constants = mutable.as_ref().map_or(&[][..], |it| &it.constants);
        let mut inputs = Supply::new(engine, problem, &reference, constants, options.seed);
        let mut hunt = Hunt::new(engine, &reference, suspects, original);
        let was_cut = engine.until(share_of(end, 0.7), || {
            self.hunt(&mut hunt, &mut inputs);
            engine.is_stopped() && (options.runs.is_some() || engine.cancel().is_cancelled())
        });
        let tests = engine.until(end, || hunt.choose(&inputs.source, tell));
        if was_cut || end.is_some_and(|end| Instant::now() >= end) {
            found
                .summary
                .notes
                .push("it was cut short, so there may be more to find, and smaller inputs".into());
        }
        outcome::fill(found, package, &hunt, &mut inputs, &tests)
    }

    fn hunt(&self, hunt: &mut Hunt, inputs: &mut Supply) {
        let unasked = if self.options.budget.is_some() { MOST_INPUTS } else { BATCH };
        let wanted = self.options.runs.unwrap_or(unasked).min(MOST_INPUTS);
        let bytes_held = |hunt: &Hunt| {
            hunt.inputs.iter().map(|it| it.draft.input.len() + it.answer.len()).sum::<usize>()
        };
        while hunt.inputs.len() < wanted && bytes_held(hunt) < MOST_BYTES_HELD {
            (self.tell)("making inputs");
            let batch = inputs.next(BATCH.min(wanted - hunt.inputs.len()));
            let is_last = batch.is_empty();
            hunt.extend(batch, self.tell);
            if is_last || hunt.by_capture(&hunt.everyone()).1.is_empty() {
                return;
            }
        }
    }
}

/// A student's program that could not be judged, or any that the host failed, must not pass for one in
/// which nothing was found. The first `of_class` candidates are the students'.
fn judge_error(screened: &[Screening], of_class: usize, package: &Package) -> Option<Finding> {
    screened.iter().enumerate().find_map(|(at, screening)| match screening {
        Screening::Unknown(failure) if at < of_class || failure.blame == Blame::Host => {
            Finding::of_failure(FindingCode::JudgeError, &package.root, failure.clone()).ok()
        }
        _ => None,
    })
}

/// The candidates that pass every test. Those that could not be judged get a note.
fn passing<'a>(screened: Vec<Screening<'a>>, noun: &str, found: &mut Found) -> Vec<Suspect<'a>> {
    let (mut suspects, mut unjudged) = (Vec::new(), Vec::new());
    for screening in screened {
        match screening {
            Screening::Passes(suspect, _) => suspects.push(*suspect),
            Screening::Unknown(failure) => unjudged.push(failure),
            Screening::Fails | Screening::DoesNotBuild => {}
        }
    }
    if !unjudged.is_empty() {
        let reason_of = |it: &Failure| match it.blame {
            Blame::Interrupted => "there was no time".to_owned(),
            _ => text::clip(it.message.text.lines().next().unwrap_or_default(), 200),
        };
        let reasons = std::collections::BTreeSet::from_iter(unjudged.iter().map(reason_of));
        found.summary.notes.push(format!(
            "{} could not be judged: {}",
            count(unjudged.len(), noun),
            text::list(reasons)
        ));
    }
    suspects
}
