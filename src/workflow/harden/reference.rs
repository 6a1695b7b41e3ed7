//! Gives a new input its answer, if the input is valid and the reference runs cleanly on it.

use std::time::{Duration, Instant};

use super::suspects::patience;
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::order::Order;
use crate::base::verdict::Verdict;
use crate::engine::{Answerer, Case, Engine, Job, NoAnswer, Ready, Runner, Validation, Validators};
use crate::problem::{Data, Test};
use crate::workflow::draw::Draft;

/// So many of the smallest tests show whether sanitizers work.
const TESTS_SAMPLED: usize = 8;
const LARGEST_ANSWER_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Input {
    pub draft: Draft,
    pub answer: String,
    /// How long the reference took.
    pub time: Duration,
    pub id: blake3::Hash,
}

pub enum Refusal {
    Invalid,
    /// With how it failed.
    ReferenceFailed(String),
    Unknown(Failure),
}

pub struct Reference<'a> {
    problem: &'a Ready,
    /// The problem's tests, without their groups' constraints.
    pub models: &'a [Test],
    pub validators: Validators<'a>,
    pub answerer: Answerer<'a>,
    sanitized: Option<Runner<'a>>,
    slowest: Duration,
    has_empty_answers: bool,
    pub notes: Vec<String>,
}

impl<'a> Reference<'a> {
    /// `jobs` are the reference's, without and with sanitizers.
    pub fn new(
        engine: &'a Engine,
        [job, debug]: &'a [Job; 2],
        models: &'a [Test],
    ) -> Result<Self, Failure> {
        let problem = &*job.problem;
        let validators =
            Validators::of(engine, problem.package(), &problem.package().programs.validators)
                .all_built()?;
        let answerer = Answerer::new(engine, job)?;
        let runner = &answerer.runner;
        let mut cases: Vec<_> = problem.cases().collect();
        let results = engine.in_parallel(&cases, |case| runner.judge(*case));
        let mut slowest = Duration::ZERO;
        for result in results {
            let result = result?;
            if result.verdict != Verdict::Ac {
                let message = format!(
                    "the reference {} gets {} on {}",
                    job.name,
                    result.verdict,
                    result.as_reason()
                );
                return Err(Failure::problem(message)
                    .staff_hint("Mend that first; `judge verify` shows more."));
            }
            slowest = slowest.max(result.cpu_ms.map_or(Duration::ZERO, |it| it.0));
        }
        cases.retain(|case| case.test.is_model());
        // An interactor, or a checker of several passes, leaves no output to keep.
        let has_empty_answers = !problem.task().has_one_output()
            || cases.iter().any(|case| case.answer.start(64).trim_ascii().is_empty());
        cases.order_by_cached_key(|case| case.input.size());
        cases.truncate(TESTS_SAMPLED);

        let mut notes = Vec::new();
        let is_clean = |it: &Runner| {
            cases.iter().all(|case| it.judge(*case).is_ok_and(|it| it.verdict == Verdict::Ac))
        };
        let wants_sanitizers = runner.can_debug() && !cases.is_empty();
        let sanitized =
            wants_sanitizers.then(|| engine.open(debug).1.ok().filter(is_clean)).flatten();
        if wants_sanitizers && sanitized.is_none() {
            notes.push(format!(
                "{} does not pass the tests under sanitizers, so new inputs were checked without them; see `judge run --debug`",
                job.name
            ));
        }
        Ok(Self {
            problem,
            models,
            validators,
            answerer,
            sanitized,
            slowest,
            has_empty_answers,
            notes,
        })
    }

    pub fn id(&self, draft: &Draft) -> blake3::Hash {
        let Test { program_args, files, checker_args, .. } = &self.models[draft.model];
        Fingerprint::new(Subject::Test)
            .add(&(draft.text(), program_args, files, checker_args))
            .finish()
    }

    pub fn case<'c>(&'c self, input: &'c Input) -> Result<Case<'c>, Failure> {
        let (text, answer) = (&input.draft.input, input.answer.as_bytes());
        let model = self.problem.extra_case(&self.models[input.draft.model])?;
        Ok(Case { input: Data::Bytes(text), answer: Data::Bytes(answer), ..model })
    }

    pub fn answer(&self, draft: Draft) -> Result<Input, Refusal> {
        let validation =
            self.validators.check(Data::Bytes(&draft.input), &self.models[draft.model]);
        if validation.map_err(Refusal::Unknown)? != Validation::Valid {
            return Err(Refusal::Invalid);
        }
        let mut input =
            Input { id: self.id(&draft), draft, answer: String::new(), time: Duration::ZERO };
        let (mut case, started) = (self.case(&input).map_err(Refusal::Unknown)?, Instant::now());
        if !self.validators.any() {
            // An input that takes far longer than the tests is likely beyond the problem's bounds.
            case.limits.time = case.limits.time.min(patience(self.slowest));
        }
        let answer = self.answerer.draft(case).map_err(|it| match it {
            NoAnswer::Failed(how) => Refusal::ReferenceFailed(how),
            NoAnswer::Unfit(_) => Refusal::Invalid,
            NoAnswer::Unknown(failure) => Refusal::Unknown(failure),
        })?;
        let answer = String::from_utf8(answer)
            .ok()
            .filter(|it| it.len() <= LARGEST_ANSWER_BYTES)
            .ok_or(Refusal::Invalid)?;
        // A program prints nothing for an input that it was not made for, or no real number.
        let is_odd = answer.trim().is_empty() && !self.has_empty_answers
            || answer.split_whitespace().any(|it| {
                ["nan", "inf", "infinity"]
                    .contains(&it.trim_start_matches('-').to_lowercase().as_str())
            });
        if is_odd && !self.validators.any() {
            return Err(Refusal::Invalid);
        }
        (input.answer, input.time) = (answer, started.elapsed());
        Ok(input)
    }

    /// Runs it again, under sanitizers if it has them. Gives how it failed, if it did.
    pub fn fault_on(&self, input: &Input) -> Result<Option<String>, Failure> {
        let result =
            self.sanitized.as_ref().unwrap_or(&self.answerer.runner).judge(self.case(input)?)?;
        let how = if self.sanitized.is_some() { "under sanitizers" } else { "on its own answer" };
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(result.failure()),
            verdict => Ok(Some(format!("got {verdict} {how}: {}", result.message))),
        }
    }
}
