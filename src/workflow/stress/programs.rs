//! The programs of a stress test, built, and what each says about one input.

use super::{Example, Halt, Sources};
use crate::base::failure::Failure;
use crate::base::finding::FindingCode;
use crate::base::verdict::Verdict;
use crate::engine::{Answerer, Case, Engine, NoAnswer, Runner, Validation, Validators};
use crate::problem::Data;
use crate::record::TestResult;
use crate::workflow::draw::{Draft, Draw, Inputs};

pub struct Programs<'a> {
    pub engine: &'a Engine,
    pub inputs: Inputs<'a>,
    /// Each lends all but its data to the inputs that are modelled on it.
    models: Vec<Case<'a>>,
    validators: Validators<'a>,
    trusted: Option<Answerer<'a>>,
    submission: Runner<'a>,
    is_unchecked: bool,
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
        if generator.is_none() {
            inputs.learn(&problem.inputs(), &validators, &[], &|draft| {
                trusted.as_ref()?.draft(case(&models, &draft, &[])).ok()
            });
        }
        let is_unchecked = sources.is_unchecked;
        Ok(Self { engine, inputs, models, validators, trusted, submission, is_unchecked })
    }

    pub fn has_validator(&self) -> bool {
        self.validators.any()
    }

    pub fn draw(&self, draw: Draw) -> Result<Option<Draft>, Halt> {
        self.inputs.draw(draw).map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))
    }

    pub fn validate(&self, draft: &Draft) -> Result<(), Halt> {
        let validation =
            self.validators.check(Data::Bytes(&draft.input), self.models[draft.model].test);
        match validation.map_err(|it| Halt::new(FindingCode::ValidatorFailed, it))? {
            Validation::Valid => Ok(()),
            Validation::Invalid(by) => {
                let message =
                    format!("the generator made an invalid input, says the validator {by}");
                let failure = Failure::problem(message)
                    .staff_hint("Fix the generator, or else the validator.");
                Err(Halt::new(FindingCode::InvalidInput, failure))
            }
        }
    }

    /// `None` if the submission is accepted.
    pub fn failure_on(&self, draft: &Draft) -> Result<Option<Example>, Halt> {
        let answer_of =
            |it: &Answerer| it.draft(case(&self.models, draft, &[])).map_err(|why| halt(it, why));
        let answer = self.trusted.as_ref().map(answer_of).transpose()?.unwrap_or_default();
        let case = case(&self.models, draft, &answer);
        let result = if self.is_unchecked {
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
        let Some(trusted) = &self.trusted else { return Ok(()) };
        let case = case(&self.models, &example.draft, &[]);
        let confirmed = match is_to_keep {
            true => trusted.answer(case).map(drop),
            false => trusted.confirm(case, &mut Data::Bytes(&example.answer).sealed()?),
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
