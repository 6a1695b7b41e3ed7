//! Gives a new input its answer, if the input is valid and the reference runs cleanly on it.

use std::time::{Duration, Instant};

use super::suspects::patience;
use crate::base::failure::Failure;
use crate::base::verdict::Verdict;
use crate::compare;
use crate::engine::{Case, Engine, Job, Ready, Runner, Validation, Validators};
use crate::inputs::shape::Stretch;
use crate::problem::{Data, Test};

/// So many of the smallest tests show what the reference prints, and whether sanitizers work.
const TESTS_SAMPLED: usize = 8;
const LARGEST_ANSWER_BYTES: usize = 4 << 20;

/// A new input, before it has an answer.
#[derive(Clone)]
pub struct Draft {
    pub text: String,
    /// The test that lends it arguments, files and comparison, as a position among the models.
    pub model: usize,
    pub stretch: Stretch,
}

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
    pub name: &'a str,
    /// The problem's tests, without their groups' constraints.
    pub models: &'a [Test],
    pub validators: Validators<'a>,
    runner: Runner<'a>,
    sanitized: Option<Runner<'a>>,
    /// What it prints before and after each answer, such as a prompt, which answers leave out.
    frame: [String; 2],
    slowest: Duration,
    has_empty_answers: bool,
    pub notes: Vec<String>,
}

impl Draft {
    pub fn id(&self, models: &[Test]) -> blake3::Hash {
        let model = &models[self.model];
        let mut print =
            crate::base::fingerprint::Fingerprint::new(crate::base::fingerprint::Subject::Test);
        print.add(&(&self.text, &model.program_args, &model.files, &model.checker_args)).finish()
    }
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
        let runner = engine.open_trusted(job)?;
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
        cases.retain(|case| case.test.unit.is_none());
        let has_empty_answers =
            cases.iter().any(|case| case.answer.start(64).trim_ascii().is_empty());
        cases.sort_by_cached_key(|case| case.input.size());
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
        let frame = frame(&runner, &cases)?;
        Ok(Self {
            problem,
            name: &job.name,
            models,
            validators,
            runner,
            sanitized,
            frame,
            slowest,
            has_empty_answers,
            notes,
        })
    }

    pub fn case<'c>(&'c self, input: &'c Input) -> Result<Case<'c>, Failure> {
        let (text, answer) = (input.draft.text.as_bytes(), input.answer.as_bytes());
        let model = self.problem.extra_case(&self.models[input.draft.model])?;
        Ok(Case { input: Data::Bytes(text), answer: Data::Bytes(answer), ..model })
    }

    pub fn answer(&self, draft: Draft) -> Result<Input, Refusal> {
        let validation =
            self.validators.check(Data::Bytes(draft.text.as_bytes()), &self.models[draft.model]);
        if validation.map_err(Refusal::Unknown)? != Validation::Valid {
            return Err(Refusal::Invalid);
        }
        let mut input =
            Input { id: draft.id(self.models), draft, answer: String::new(), time: Duration::ZERO };
        let (mut case, started) = (self.case(&input).map_err(Refusal::Unknown)?, Instant::now());
        if !self.validators.any() {
            // An input that takes far longer than the tests is likely beyond the problem's bounds.
            case.limits.time = case.limits.time.min(patience(self.slowest));
        }
        let output = self
            .runner
            .answer(case)
            .map_err(Refusal::Unknown)?
            .map_err(Refusal::ReferenceFailed)?;
        let output = String::from_utf8(output).ok().filter(|it| it.len() <= LARGEST_ANSWER_BYTES);
        let answer = output.and_then(|it| unframed(it, &self.frame)).ok_or(Refusal::Invalid)?;
        // A program prints nothing for an input that it was not made for, or no real number.
        let is_odd = answer.trim().is_empty() && !self.has_empty_answers
            || answer.split_whitespace().any(|it| {
                ["nan", "inf", "infinity"]
                    .contains(&it.trim_start_matches('-').to_lowercase().as_str())
            });
        let is_usable = !case.rule.is_lenient()
            || compare::check_answer(&case.rule, &mut std::io::Cursor::new(&answer)).is_ok();
        if is_odd && !self.validators.any() || !is_usable {
            return Err(Refusal::Invalid);
        }
        (input.answer, input.time) = (answer, started.elapsed());
        Ok(input)
    }

    /// Runs it again, under sanitizers if it has them. Gives how it failed, if it did.
    pub fn fault_on(&self, input: &Input) -> Result<Option<String>, Failure> {
        let result = self.sanitized.as_ref().unwrap_or(&self.runner).judge(self.case(input)?)?;
        let how = if self.sanitized.is_some() { "under sanitizers" } else { "on its own answer" };
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(result.failure()),
            verdict => Ok(Some(format!("got {verdict} {how}: {}", result.message))),
        }
    }
}

fn unframed(output: String, [before, after]: &[String; 2]) -> Option<String> {
    if before.is_empty() && after.is_empty() {
        return Some(output);
    }
    Some(format!("{}\n", output.trim().strip_prefix(before)?.strip_suffix(after)?))
}

/// Under a lenient comparison an answer is only a part of the output. A new answer must be no more
/// than that part, or it would demand the reference's wording of every student.
fn frame(reference: &Runner, cases: &[Case]) -> Result<[String; 2], Failure> {
    let mut pairs = Vec::new();
    for case in cases.iter().filter(|case| case.rule.is_lenient()) {
        let output = reference.answer(*case)?.map_err(Failure::problem)?;
        let texts = [output, case.answer.start(LARGEST_ANSWER_BYTES)];
        pairs.push((case.rule, texts.map(|it| String::from_utf8_lossy(&it).into_owned())));
    }
    let fits = |frame: &[String; 2]| {
        pairs.iter().all(|(rule, [output, stored])| {
            let accepts_stored = |answer: String| {
                let [mut answer, mut stored] = [&answer, stored].map(std::io::Cursor::new);
                compare::compare(rule, &mut answer, &mut stored).is_ok_and(|it| it.is_none())
            };
            unframed(output.clone(), frame).is_some_and(accepts_stored)
        })
    };
    let around = pairs.iter().take(1).flat_map(|(_, [output, stored])| {
        let output = output.trim();
        output
            .rmatch_indices(stored.trim())
            .map(|(at, it)| [&output[..at], &output[at + it.len()..]].map(str::to_owned))
    });
    around.take(TESTS_SAMPLED).chain([Default::default()]).find(fits).ok_or_else(|| {
        Failure::problem("the reference prints more than the answers hold, so a new answer would demand its wording")
            .staff_hint("Give the problem a reference that prints only the answer.")
    })
}
