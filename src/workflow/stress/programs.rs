//! The programs of a stress test, built, and what each says about one input.

use std::sync::Arc;

use super::{Draw, Example, Halt, Sources};
use crate::compile::Program;
use crate::engine::{Case, Engine, Ready, Runner, Validation, Validators};

use crate::base::finding::FindingCode;
use crate::problem::{Data, Source};
use crate::record::TestResult;

use crate::base::verdict::Verdict;

const SEED: &str = "{seed}";
const SIZE: &str = "{size}";

pub struct Generator {
    pub source: Source,
    /// Its last arguments, with a place for the seed or the size.
    template: Vec<String>,
}

impl Generator {
    /// Unless its own arguments have a place for either, the seed and the size come after them.
    pub fn new(mut source: Source) -> Self {
        let words = match &mut source {
            Source::Code(code) => &mut code.args,
            Source::Command(words) => words,
            Source::Builtin(..) => &mut Vec::new(),
        };
        let first = words.iter().position(|word| word.contains(SEED) || word.contains(SIZE));
        let template =
            first.map_or_else(|| vec![SEED.into(), SIZE.into()], |at| words.split_off(at));
        Self { source, template }
    }

    fn args(&self, draw: Draw) -> Vec<String> {
        let fill = |word: &String| {
            word.replace(SEED, &draw.seed.to_string()).replace(SIZE, &draw.size.to_string())
        };
        self.template.iter().map(fill).collect()
    }
}

pub struct Programs<'a> {
    pub engine: &'a Engine,
    problem: &'a Ready,
    /// Lends all but its data to every input.
    model: Case<'a>,
    generator: (&'a Generator, Arc<Program>),
    validators: Validators<'a>,
    trusted: Option<(&'a str, Runner<'a>)>,
    submission: Runner<'a>,
    is_unchecked: bool,
}

impl<'a> Programs<'a> {
    pub fn new(
        engine: &'a Engine,
        sources: &'a Sources,
        submission: Runner<'a>,
    ) -> Result<Self, Halt> {
        let problem = &*sources.submission.problem;
        let program = engine.required_tool("generator", &sources.generator.source);
        let generator = (
            &sources.generator,
            program.map_err(|it| Halt::new(FindingCode::GeneratorFailed, it))?,
        );
        let trusted =
            sources.trusted.as_ref().map(|job| Ok((job.name.as_str(), engine.open_trusted(job)?)));
        let trusted =
            trusted.transpose().map_err(|it| Halt::new(FindingCode::TrustedFailed, it))?;
        let validators = Validators::of(engine, problem.package(), &sources.validators)
            .all_built()
            .map_err(|it| {
                Halt::new(
                    FindingCode::ValidatorFailed,
                    it.staff_hint("Fix it, or name another with --validator."),
                )
            })?;
        let model = problem.extra_case(&sources.model)?;
        Ok(Self {
            engine,
            problem,
            model,
            generator,
            validators,
            trusted,
            submission,
            is_unchecked: sources.is_unchecked,
        })
    }

    pub fn has_validator(&self) -> bool {
        self.validators.any()
    }

    /// The generator's call, as a person would write it.
    pub fn call(&self, draw: Draw) -> String {
        let source = &self.generator.0.source;
        let own = if let Source::Code(code) = source { &code.args[..] } else { &[] };
        let args = Source::Command([own, &self.generator.0.args(draw)].concat());
        format!("{} {args}", self.problem.package().name_of(source))
    }

    pub fn generate(&self, draw: Draw) -> Result<Vec<u8>, Halt> {
        let mut args = self.generator.0.args(draw);
        let is_script = self.generator.0.source.is_checktestdata();
        let is_validator = self
            .problem
            .package()
            .programs
            .validators
            .iter()
            .any(|it| it.source == self.generator.0.source);
        if let Some(group) =
            self.model.test.constraints.first().filter(|_| is_script && is_validator)
        {
            args.extend_from_slice(&group.validator_args);
        }
        let run = self.engine.run_tool(
            self.problem.package(),
            &self.generator.1,
            &args,
            Data::Bytes(&[]),
            &[],
        )?;
        let complaint = match run.facts.succeeded() {
            false => run.complaint(),
            true => match run.into_output()? {
                Ok(input) if !input.is_empty() => return Ok(input),
                Ok(_) => "printed nothing".to_owned(),
                Err(complaint) => complaint,
            },
        };
        let message = format!("the generator, called as `{}`, {complaint}", self.call(draw));
        Err(Halt::of_problem(
            FindingCode::GeneratorFailed,
            message,
            match is_script {
                true => "A script cannot make every kind of input. Name a program with --gen.",
                false => "It gets a seed and a size from 1 to 100, and must print one input.",
            },
        ))
    }

    pub fn validate(&self, input: &[u8]) -> Result<(), Halt> {
        let validation = self.validators.check(Data::Bytes(input), self.model.test);
        match validation.map_err(|it| Halt::new(FindingCode::ValidatorFailed, it))? {
            Validation::Valid => Ok(()),
            Validation::Invalid(by) => Err(Halt::of_problem(
                FindingCode::InvalidInput,
                format!("the generator made an invalid input, says the validator {by}"),
                "Fix the generator, or else the validator.",
            )),
        }
    }

    /// `None` if the submission is accepted.
    pub fn failure_on(&self, input: &[u8]) -> Result<Option<Example>, Halt> {
        let answer = self.answer(input)?;
        let case = self.case(input, &answer);
        let result = if self.is_unchecked {
            self.submission.observe(case)?.result
        } else {
            self.submission.judge(case)?
        };
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(result.failure().into()),
            _ => Ok(Some(Example { input: input.to_vec(), answer, result })),
        }
    }

    /// The failure on a valid input, if it is of the same kind as `original`. An input on which any
    /// other program fails proves nothing.
    pub fn same_failure(&self, input: &[u8], original: &TestResult) -> Option<Example> {
        self.validate(input).ok()?;
        let example = self.failure_on(input).ok()??;
        // A run that ends just over the time limit would not fail every time.
        let is_marginal =
            original.verdict == Verdict::Tle && original.was_stopped && !example.result.was_stopped;
        (example.result.verdict == original.verdict && !is_marginal).then_some(example)
    }

    fn answer(&self, input: &[u8]) -> Result<Vec<u8>, Halt> {
        let Some((name, trusted)) = &self.trusted else { return Ok(Vec::new()) };
        let case = self.case(input, &[]);
        let answer = trusted.answer(case)?;
        answer.map_err(|why| {
            Halt::of_problem(
                FindingCode::TrustedFailed,
                format!("the trusted program {name} {why}"),
                "Fix it. If it is only too slow, keep the inputs small with --max-size.",
            )
        })
    }

    fn case<'c>(&'c self, input: &'c [u8], answer: &'c [u8]) -> Case<'c> {
        Case { input: Data::Bytes(input), answer: Data::Bytes(answer), ..self.model }
    }
}
