//! The programs of a stress test, built, and what each says about one input.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::largest::Sample;
use super::{Example, Halt, Sources};
use crate::base::failure::Failure;
use crate::base::finding::FindingCode;
use crate::base::order::Order;
use crate::base::verdict::Verdict;
use crate::engine::{
    Answerer, Case, Engine, Job, NoAnswer, Observed, Runner, Validation, Validators,
};
use crate::inputs::checktestdata::Extreme;
use crate::problem::Data;
use crate::record::TestResult;
use crate::workflow::draw::{Draft, Draw, Inputs, example_of};

pub struct Programs<'a> {
    pub engine: &'a Engine,
    pub inputs: Inputs<'a>,
    /// Each lends all but its data to the inputs that are modelled on it.
    models: Vec<Case<'a>>,
    validators: Validators<'a>,
    trusted: Option<Answerer<'a>>,
    submission: Runner<'a>,
    sources: &'a Sources,
    /// The trusted program has printed an answer to some input.
    has_answered: AtomicBool,
}

impl<'a> Programs<'a> {
    pub fn new(
        engine: &'a Engine,
        sources: &'a Sources,
        submission: Runner<'a>,
    ) -> Result<Self, Halt> {
        let (problem, generator) = (&*sources.submission.problem, sources.generator.as_ref());
        let built = generator.map(|it| engine.required_tool("generator", it));
        built.transpose().map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))?;
        let trusted = sources.trusted.as_ref().map(|job| Answerer::new(engine, job));
        let trusted =
            trusted.transpose().map_err(|it| Halt::new(FindingCode::TrustedFailed, it))?;
        let validators = Validators::of(engine, problem.package(), &sources.validators).all_built();
        let validators = validators.map_err(|it| {
            Halt::new(
                FindingCode::ValidatorFailed,
                it.staff_hint("Fix it, or name another with --validator."),
            )
        })?;
        let models = sources.models.iter().map(|it| problem.extra_case(it));
        let models = models.collect::<Result<Vec<_>, _>>()?;
        let mut inputs =
            Inputs::new(engine, problem.package(), &sources.models, generator, &validators);
        if generator.is_none() && sources.hunts {
            inputs.learn(&problem.inputs(), &validators, &[], &|draft| {
                trusted.as_ref()?.draft(case(&models, &draft, &[])).ok()
            });
        }
        let has_answered = AtomicBool::new(false);
        Ok(Self { engine, inputs, models, validators, trusted, submission, sources, has_answered })
    }

    /// The tests that an input can be grown from, smallest first.
    pub fn samples(&self) -> Result<Vec<Sample>, Halt> {
        let problem = &self.sources.submission.problem;
        let cases = problem.inputs().into_iter().enumerate().filter(|(_, it)| it.test.is_model());
        let sample = |(model, case): (usize, Case)| Sample {
            draft: Draft::new(example_of(case.input), model),
            has_answer: !example_of(case.answer).trim().is_empty(),
        };
        let mut samples: Vec<_> = cases.map(sample).collect();
        samples.retain(|it| !it.draft.input.trim_ascii().is_empty());
        samples.order_by_key(|it| it.draft.input.len());
        let lack = match problem.task().has_one_output() {
            true if samples.is_empty() => "no test has an input of text, of at most 64 KB, to grow",
            true => return Ok(samples),
            false => "an input is grown only for a program that reads it itself, in one run",
        };
        let failure = Failure::problem(lack).staff_hint("Name a generator with --gen.");
        Err(Halt::new(FindingCode::UnsettledInput, failure))
    }

    pub fn has_validator(&self) -> bool {
        self.validators.any()
    }

    pub fn draw(&self, draw: Draw) -> Result<Option<Draft>, Halt> {
        self.inputs.draw(draw).map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))
    }

    pub fn generate(&self, draw: Draw) -> Result<Draft, Halt> {
        self.inputs.generate(draw).map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))
    }

    pub fn extreme(&self, extreme: Extreme, named: &[(String, u64)]) -> Result<Draft, Halt> {
        self.inputs
            .extreme(extreme, named)
            .map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))
    }

    /// The validator that rejects the input, and its reason.
    pub fn rejection(&self, draft: &Draft) -> Result<Option<String>, Halt> {
        let validation =
            self.validators.check(Data::Bytes(&draft.input), self.models[draft.model].test);
        Ok(match validation.map_err(|it| Halt::new(FindingCode::ValidatorFailed, it))? {
            Validation::Valid => None,
            Validation::Invalid(by) => Some(by),
        })
    }

    pub fn validate(&self, draft: &Draft) -> Result<(), Halt> {
        let Some(by) = self.rejection(draft)? else { return Ok(()) };
        let message = format!("the generator made an invalid input, says the validator {by}");
        let failure =
            Failure::problem(message).staff_hint("Fix the generator, or else the validator.");
        Err(Halt::new(FindingCode::InvalidInput, failure))
    }

    /// A run with no answer to hold it to, unless it takes an interactor to run the submission at all.
    pub fn measure(&self, draft: &Draft) -> Result<TestResult, Halt> {
        Ok(self.observe(draft, Duration::MAX)?.result)
    }

    /// Like [`Self::measure`], with the output, and with at most `patience` for a time limit.
    pub fn observe(&self, draft: &Draft, patience: Duration) -> Result<Observed, Halt> {
        let case = self.hurried(draft, patience);
        let run = match self.sources.submission.problem.task().has_one_output() {
            true => self.submission.observe(case)?,
            false => Observed {
                result: self.submission.judge(case)?,
                output: None,
                stderr: String::new(),
            },
        };
        if run.result.verdict == Verdict::Je { Err(run.result.failure().into()) } else { Ok(run) }
    }

    pub fn lines_read(&self, draft: &Draft, patience: Duration) -> Result<Option<usize>, Halt> {
        Ok(self.submission.lines_read(self.hurried(draft, patience))?)
    }

    fn hurried<'c>(&'c self, draft: &'c Draft, patience: Duration) -> Case<'c> {
        let mut case = case(&self.models, draft, &[]);
        case.limits.time = case.limits.time.min(patience);
        case
    }

    /// How the problem's reference fails on an input, unless it is the submission itself.
    pub fn failure_of_reference(&self, draft: &Draft) -> Result<Option<Verdict>, Halt> {
        let problem = self.sources.submission.problem.package();
        let is_reference = |job: &Job| problem.is_reference(&job.source);
        let is_witness = self.sources.trusted.as_ref().is_some_and(is_reference)
            && !is_reference(&self.sources.submission);
        let Some(reference) = self.trusted.as_ref().filter(|_| is_witness) else { return Ok(None) };
        let result = reference.runner.observe(case(&self.models, draft, &[]))?.result;
        let is_slow = result.cpu_ms.is_some_and(|it| it.0 > self.models[draft.model].limits.time);
        match result.verdict {
            Verdict::Je => Err(result.failure().into()),
            Verdict::Ac => Ok(is_slow.then_some(Verdict::Tle)),
            verdict => Ok(Some(verdict)),
        }
    }

    /// Fails if the trusted program has printed nothing so far, and prints nothing for `more` either.
    /// Any silent submission would agree with it, and any other would look wrong.
    pub fn check_trusted_prints(&self, more: &mut dyn Iterator<Item = Draw>) -> Result<(), Halt> {
        let needs_answers = self.sources.submission.problem.task().has_one_output();
        let Some(trusted) = self.trusted.as_ref().filter(|_| needs_answers) else { return Ok(()) };
        let prints = |draft: Draft| {
            let answer = trusted.draft(case(&self.models, &draft, &[]));
            answer.is_ok_and(|it| !it.trim_ascii().is_empty())
        };
        if self.has_answered.load(Ordering::Relaxed)
            || more.filter_map(|draw| self.draw(draw).ok()?).any(prints)
        {
            return Ok(());
        }
        let message = format!(
            "the trusted program {} printed nothing for any input, so there was no answer to compare with",
            trusted.name()
        );
        let hint = "It must read its stdin and print its answer. If the answer goes to a file, name that with `output_file` in problem.toml.";
        Err(Halt::new(FindingCode::TrustedFailed, Failure::problem(message).staff_hint(hint)))
    }

    /// `None` if the submission is accepted.
    pub fn failure_on(&self, draft: &Draft) -> Result<Option<Example>, Halt> {
        let answer_of =
            |it: &Answerer| it.draft(case(&self.models, draft, &[])).map_err(|why| halt(it, why));
        let answer = self.trusted.as_ref().map(answer_of).transpose()?;
        let expected = answer.as_deref().unwrap_or_default();
        self.has_answered.fetch_or(!expected.trim_ascii().is_empty(), Ordering::Relaxed);
        let case = case(&self.models, draft, expected);
        let result = if self.sources.is_unchecked {
            self.submission.observe(case)?.result
        } else {
            self.submission.judge(case)?
        };
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(result.failure().into()),
            _ => Ok(Some(Example { draft: draft.clone(), answer, result })),
        }
    }

    /// The failure on a valid input, if it is of the same kind as `original`. An input on which any
    /// other program fails proves nothing.
    pub fn same_failure(&self, draft: &Draft, original: &TestResult) -> Option<Example> {
        self.validate(draft).ok()?;
        let example = self.failure_on(draft).ok()??;
        // A run that ends just over the time limit would not fail every time.
        let is_marginal =
            original.verdict == Verdict::Tle && original.was_stopped && !example.result.was_stopped;
        (example.result.verdict == original.verdict && !is_marginal).then_some(example)
    }

    /// A trusted program that varies makes any submission look wrong.
    pub fn confirm(&self, example: &Example, is_to_keep: bool) -> Result<(), Halt> {
        let Some((trusted, answer)) = self.trusted.as_ref().zip(example.answer.as_ref()) else {
            return Ok(());
        };
        let case = case(&self.models, &example.draft, &[]);
        let confirmed = match is_to_keep {
            true => trusted.answer(case).map(drop),
            false => trusted.confirm(case, &mut Data::Bytes(answer).sealed()?),
        };
        confirmed.map_err(|why| halt(trusted, why))
    }
}

fn halt(trusted: &Answerer, why: NoAnswer) -> Halt {
    let failure = match why {
        NoAnswer::Unknown(failure) => return failure.into(),
        _ => why.of(&format!("the trusted program {}", trusted.name())),
    };
    let hint = "Fix it. If it is only too slow, keep the inputs small with --max-size.";
    Halt::new(FindingCode::TrustedFailed, failure.staff_hint(hint))
}

fn case<'c>(models: &[Case<'c>], draft: &'c Draft, answer: &'c [u8]) -> Case<'c> {
    Case { input: Data::Bytes(&draft.input), answer: Data::Bytes(answer), ..models[draft.model] }
}
