//! Hunts for an input that a submission fails on, and shrinks it.

mod advice;
mod hunt;
mod largest;
mod programs;
mod reduce;
mod search;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;

use super::draw::Draft;
pub use super::draw::Draw;
use super::save::{self, Destination, NewTest, Saved};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job, Needs, Observer, Selection, Tests};
use crate::inputs::shape::grow::Bounds;
use crate::problem::{Package, Source, StandIns, Test, Validator};
use crate::record::{Record, Round, Scale, Status, Stress, SubmissionResult, TestResult};
pub use advice::after_samples;
use programs::Programs;
use search::Search;

/// Lets a slow run go on a little, to tell a clear overrun from a marginal one.
const HEADROOM: f64 = 1.25;
const FULL_SCORE: f64 = 100.0;
const NO_INPUTS: &str = "there is no generator, and no test to model inputs on. Name a generator \
    with --gen; it is called as `generator SEED SIZE`. A Checktestdata script given to --validator \
    also serves as one.";

/// What the user named. The problem's own programs fill the gaps.
pub struct Request {
    pub submission: Source,
    pub debug: bool,
    /// With none, `stand_ins` are all that is known of the problem.
    pub package: Option<Arc<Package>>,
    pub stand_ins: StandIns,
    pub selection: Selection,
    pub generator: Option<Source>,
    pub trusted: Option<Source>,
    pub validator: Option<Source>,
    pub save: Option<Destination>,
}

/// The programs to set against each other.
struct Sources {
    submission: Job,
    /// With none, the inputs are modelled on the problem's tests.
    generator: Option<Source>,
    /// A problem whose own programs know the answer needs none.
    trusted: Option<Job>,
    /// Nothing can tell a right output from a wrong one, so only crashes and limits are looked for.
    is_unchecked: bool,
    /// Random inputs are tried, and not only the largest.
    hunts: bool,
    validators: Vec<Validator>,
    /// They lend their arguments and their comparison to the inputs.
    models: Vec<Test>,
}

pub struct Options {
    pub seed: u64,
    pub runs: Option<u64>,
    pub budget: Option<Duration>,
    /// The default one does not cut short the runs on the largest inputs.
    pub is_budget_stated: bool,
    pub shrink_budget: Duration,
    pub max_size: u8,
    pub up_to: Option<Bounds>,
    /// Tried before any other.
    pub first: Option<Draw>,
    /// The command line that repeats the run.
    pub command: String,
}

/// An input that the submission fails on.
struct Example {
    draft: Draft,
    /// The trusted program's, if it was asked.
    answer: Option<Vec<u8>>,
    result: TestResult,
}

/// Progress, told from any worker.
pub enum Step {
    Largest { name: String },
    Hunting { rounds: u64, elapsed: Duration },
    Shrinking { bytes: usize },
}

/// A failure that ends the hunt, with the code to report it under.
struct Halt {
    code: FindingCode,
    failure: Box<Failure>,
    round: Option<Round>,
}

impl Halt {
    fn new(code: FindingCode, failure: Failure) -> Self {
        Self { code, failure: failure.into(), round: None }
    }
}

impl<T: Into<Failure>> From<T> for Halt {
    fn from(failure: T) -> Self {
        Self::new(FindingCode::JudgeError, failure.into())
    }
}

impl Request {
    fn sources(
        &self,
        engine: &Engine,
        options: &Options,
        observer: &dyn Observer,
    ) -> anyhow::Result<Sources> {
        let package =
            self.package.clone().unwrap_or_else(|| Package::of_flags(&self.stand_ins).into());
        let generator = (self.generator.as_ref().or(package.programs.generator.as_ref()))
            .or(self.validator.as_ref().filter(|it| it.is_checktestdata()))
            .or(package.input_generator())
            .cloned();
        let has_inputs = package.tests.iter().any(Test::is_model);
        ensure!(generator.is_some() || has_inputs, NO_INPUTS);
        let hunts = options.up_to.is_none() || self.trusted.is_some();
        let tests = match generator {
            Some(_) => Tests::None,
            None if hunts => Tests::Sound,
            None => Tests::EvenUnanswered,
        };
        let needs = Needs { new_answers: hunts, ..tests.into() };
        let owner = self.submission.path().and_then(|it| package.owner_for(it));
        let selection = Selection { owner, ..self.selection.needing(needs) };
        let problem = engine.prepare(&package, &selection, observer)?.into_ready(needs.tests)?;

        let filter = &selection.tests;
        let is_chosen =
            |test: &&Test| filter.is_empty() || filter.iter().any(|it| it.matches(&test.name));
        let mut models = match generator {
            Some(_) => vec![
                package
                    .tests
                    .iter()
                    .filter(|it| it.is_model())
                    .find(is_chosen)
                    .cloned()
                    .unwrap_or_default(),
            ],
            None => problem.inputs().iter().map(|case| case.test.clone()).collect(),
        };
        for model in &mut models {
            (model.name, model.visible) = ("stress".into(), true);
            // An input is held to one group's constraints only if --test picks that group.
            if filter.is_empty() || self.validator.is_some() {
                model.constraints.clear();
            }
            if self.validator.is_some() {
                model.validator_args.clear();
            }
        }
        let trusted = self.trusted.clone().or(package.programs.reference.clone());
        let knows_answers = !package.needs_answers()
            || package.checking.most_passes.is_some()
            || self.stand_ins.checker.is_some();
        Ok(Sources {
            submission: Job { debug: self.debug, ..Job::new(&problem, self.submission.clone()) },
            is_unchecked: !hunts || trusted.is_none() && !knows_answers,
            hunts,
            trusted: trusted.map(|source| Job::trusted(&problem, source)),
            validators: match self.validator.clone() {
                Some(source) => vec![Validator { source, valid_statuses: &[0, 42] }],
                None => package.programs.validators.clone(),
            },
            generator,
            models,
        })
    }

    fn save(
        &self,
        engine: &Engine,
        sources: &Sources,
        destination: &Destination,
        example: &Example,
    ) -> Result<Saved, Failure> {
        let package = self.package.as_ref();
        let owner =
            package.zip(self.submission.path()).and_then(|(it, source)| it.owner_for(source));
        let new = NewTest {
            prefix: &owner
                .filter(|_| destination.folder().is_none())
                .map_or("stress-".to_owned(), |it| it + "_"),
            input: &example.draft.input,
            answer: example.answer.as_deref(),
            model: &sources.models[example.draft.model],
            was_tried: true,
            exposes_reference: self.trusted.is_some()
                && package.is_some_and(|it| it.is_reference(&self.submission)),
        };
        save::save(engine, package, destination, &new, self.selection.overrides)
    }
}

/// The record has one result, whose one test is the find or else all the rounds. It shows a find
/// even if that could not be saved.
pub fn run(
    engine: &Engine,
    request: &Request,
    options: &Options,
    observer: &dyn Observer,
    tell: &(dyn Fn(Step) + Sync),
) -> anyhow::Result<Record> {
    let destination = request
        .save
        .as_ref()
        .map(|it| it.of_problem(request.package.as_deref(), &[]))
        .transpose()?;
    let sources = &request.sources(engine, options, observer)?;
    let job = Job { headroom: HEADROOM, ..sources.submission.clone() };
    let (result, submission) = engine.open(&job);
    let mut result =
        SubmissionResult { max_score: FULL_SCORE, scale: Scale::OutOfMaximum, ..result };
    let mut stress = Stress {
        seed: options.seed,
        trusted: sources.trusted.as_ref().map(|job| job.name.clone()),
        command: options.command.clone(),
        ..Stress::default()
    };
    let outcome = submission.map_err(Halt::from).and_then(|submission| {
        let programs = &Programs::new(engine, sources, submission)?;
        let (stress, notes, is_to_save) = (&mut stress, &mut result.notes, destination.is_some());
        Search { programs, sources, options, tell, is_to_save, stress, notes }.run()
    });
    let mut findings = Vec::new();
    match outcome {
        // Ctrl-C ends the shrinking, but the input that took a hunt to find is kept.
        Ok(Some((smallest, find))) => {
            result.notes.extend(reduce::notes(&find, engine.cancel().is_cancelled()));
            result = with_test(result, smallest.result.clone());
            match destination.map(|it| request.save(engine, sources, &it, &smallest)) {
                Some(Ok(saved)) => {
                    stress.saved = saved.files;
                    result.notes.extend(saved.notes.into_iter().chain(saved.worth));
                }
                Some(Err(failure)) => {
                    let finding = save::refusal(Path::new(""), &find.input, &failure);
                    findings.push(Finding { problem: result.problem.clone(), ..finding });
                }
                None => {}
            }
            stress.find = Some(find);
        }
        _ if engine.cancel().is_cancelled() => return Err(Interrupted.into()),
        Ok(None) if sources.is_unchecked => {
            result.status = Status::Unchecked;
            let means = if sources.hunts { "--against or --checker" } else { "--against" };
            result.message = format!("its output was not checked; {means} would do that");
        }
        Ok(None) => {
            let rounds = count(stress.rounds as usize, "round");
            result = with_test(result, TestResult::new(&rounds, Verdict::Ac, ""));
        }
        Err(Halt { code, failure, round }) => {
            if failure.blame != Blame::Submission {
                let finding = Finding::of_failure(code, Path::new(""), Failure::clone(&failure))?;
                findings.push(Finding { problem: result.problem.clone(), ..finding });
            }
            (result, stress.faulty_round) = (result.failed(&failure), round);
        }
    }
    Ok(Record { stress: Some(stress), ..Record::new(engine.level(), vec![result], findings) })
}

fn with_test(result: SubmissionResult, test: TestResult) -> SubmissionResult {
    let score = Some(if test.verdict == Verdict::Ac { FULL_SCORE } else { 0.0 });
    let (verdict, message) = (Some(test.verdict), test.message.clone());
    SubmissionResult {
        verdict,
        message,
        hints: test.hints.clone(),
        score,
        tests: vec![test],
        ..result
    }
}
