//! Hunts for an input that a submission fails on, and shrinks it.

mod hunt;
mod programs;
mod reduce;

use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job};
use crate::problem::{Test, Validator};
use crate::record::{Record, Round, Scale, Status, Stress, SubmissionResult, TestResult};
pub use programs::Generator;
use programs::Programs;

/// Lets a slow run go on a little, to tell a clear overrun from a marginal one.
const HEADROOM: f64 = 1.25;
const FULL_SCORE: f64 = 100.0;

/// The programs to set against each other.
pub struct Sources {
    pub submission: Job,
    pub generator: Generator,
    /// A problem whose own programs know the answer needs none.
    pub trusted: Option<Job>,
    /// Nothing can tell a right output from a wrong one, so only crashes and limits are looked for.
    pub is_unchecked: bool,
    pub validators: Vec<Validator>,
    /// Lends its arguments and its comparison to every input.
    pub model: Test,
}

pub struct Options {
    pub seed: u64,
    pub runs: Option<u64>,
    pub budget: Option<Duration>,
    pub shrink_budget: Duration,
    pub max_size: u8,
    /// Tried before any other.
    pub first: Option<Draw>,
    /// The command line that repeats the run.
    pub command: String,
}

/// The generator's arguments.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub seed: u64,
    pub size: u8,
}

/// An input that the submission fails on.
pub struct Example {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub result: TestResult,
}

/// Progress, told from any worker.
pub enum Step {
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

    fn of_problem(code: FindingCode, message: String, hint: &str) -> Self {
        Self::new(code, Failure::problem(message).staff_hint(hint))
    }
}

impl<T: Into<Failure>> From<T> for Halt {
    fn from(failure: T) -> Self {
        Self::new(FindingCode::JudgeError, failure.into())
    }
}

/// The record has one result, whose one test is the find or else all the rounds.
pub fn run(
    engine: &Engine,
    sources: &Sources,
    options: &Options,
    tell: &(dyn Fn(Step) + Sync),
) -> Result<(Record, Option<Example>), Interrupted> {
    let job = Job { headroom: HEADROOM, ..sources.submission.clone() };
    let (result, submission) = engine.open(&job);
    let mut result =
        SubmissionResult { max_score: FULL_SCORE, scale: Scale::OutOfMaximum, ..result };
    let mut stress = Stress {
        seed: options.seed,
        rounds: 0,
        hunt_ms: Duration::ZERO.into(),
        trusted: sources.trusted.as_ref().map(|job| job.name.clone()),
        command: options.command.clone(),
        saved: Vec::new(),
        find: None,
        faulty_round: None,
        largest_size: 0,
    };
    let outcome = submission.map_err(Halt::from).and_then(|submission| {
        let (programs, started) = (Programs::new(engine, sources, submission)?, Instant::now());
        let (reached, found) = engine
            .until(options.budget.map(|it| started + it), || hunt::hunt(&programs, options, tell));
        let rounds = reached.rounds;
        (stress.rounds, stress.largest_size, stress.hunt_ms) =
            (rounds, reached.largest_size, started.elapsed().into());
        result.notes.extend(reached.notes);
        if let Ok(Some((draw, _))) = &found
            && reached.was_hurried
        {
            stress.command += &format!(" --first {}:{}", draw.seed, draw.size);
        }
        if rounds == 0 && matches!(found, Ok(None)) {
            return Err(Halt::new(
                FindingCode::NoRounds,
                Failure::problem("the time ran out before the first round"),
            ));
        }
        let reduced = |found| {
            engine.until(Some(Instant::now() + options.shrink_budget), || {
                reduce::reduce(&programs, options, tell, found)
            })
        };
        Ok(found?.map(reduced))
    });
    let (mut findings, mut example) = (Vec::new(), None);
    match outcome {
        // Ctrl-C ends the shrinking, but the input that took a hunt to find is kept.
        Ok(Some((smallest, find))) => {
            result.notes.extend(reduce::notes(&find, engine.cancel().is_cancelled()));
            result = with_test(result, smallest.result.clone());
            (stress.find, example) = (Some(find), Some(smallest));
        }
        _ if engine.cancel().is_cancelled() => return Err(Interrupted),
        Ok(None) if sources.is_unchecked => {
            result.status = Status::Unchecked;
            result.message =
                "its output was not checked; --against or --checker would do that".into();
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
    Ok((
        Record { stress: Some(stress), ..Record::new(engine.level(), vec![result], findings) },
        example,
    ))
}

fn with_test(result: SubmissionResult, test: TestResult) -> SubmissionResult {
    let score = Some(if test.verdict == Verdict::Ac { FULL_SCORE } else { 0.0 });
    let (verdict, message) = (Some(test.verdict), test.message.clone());
    SubmissionResult { verdict, message, score, tests: vec![test], ..result }
}
