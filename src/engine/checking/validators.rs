//! Asks a problem's validators about an input or an answer.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::overview;
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::compile::{Program, script_text};
use crate::engine::running::tools::{self, ToolCall, ToolRun, as_stored};
use crate::engine::{Case, Engine};
use crate::inputs::checktestdata::{self, Bound, Report};
use crate::problem::{Data, Package, Source, Test, Validated, Validator, ValidatorArgs};
use crate::sandbox::Ending;

const VIVA: &str = "viva";
/// An answer validator's first argument.
const ANSWERED_INPUT: &str = "testcase.in";
const LONGEST_LOG: u64 = 64 << 20;

#[derive(Debug, PartialEq)]
pub enum Validation {
    Valid,
    /// The validator's name and its reason.
    Invalid(String),
}

impl Validation {
    fn of(mut runs: Vec<ValidatorRun>) -> Self {
        match runs.pop().map(|run| run.outcome) {
            Some(Outcome::Invalid { by, .. }) => Self::Invalid(by),
            _ => Self::Valid,
        }
    }
}

/// What one validator, with one list of arguments, made of an input.
pub struct ValidatorRun {
    /// A position among the problem's validators.
    pub validator: usize,
    pub args: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    /// With the bounds that the validator reports, if it does.
    Valid(Vec<Bound>),
    /// `by` is the validator's name and its reason.
    Invalid { by: String, input_line: Option<u64> },
}

pub struct Validators<'a> {
    engine: &'a Engine,
    problem: &'a Package,
    built: Vec<BuiltValidator<'a>>,
    /// Those that cannot be run here, and why.
    pub unusable: Vec<(&'a Source, Failure)>,
}

struct BuiltValidator<'a> {
    index: usize,
    validator: &'a Validator,
    program: Arc<Program>,
    identity: blake3::Hash,
    kind: Kind,
}

#[derive(Serialize)]
enum Kind {
    Plain,
    /// Takes `--group`, and can write an overview log.
    Testlib,
    Checktestdata,
    /// The script, for the outside interpreter.
    Viva(String),
}

impl<'a> Validators<'a> {
    pub fn of(engine: &'a Engine, problem: &'a Package, all: &'a [Validator]) -> Self {
        let mut validators = Self { engine, problem, built: Vec::new(), unusable: Vec::new() };
        for (index, validator) in all.iter().enumerate() {
            match BuiltValidator::build(engine, index, validator) {
                Ok(built) => validators.built.push(built),
                Err(failure) => validators.unusable.push((&validator.source, failure)),
            }
        }
        validators
    }

    pub fn of_answers(engine: &'a Engine, problem: &'a Package) -> Self {
        Self::of(engine, problem, &problem.programs.answer_validators)
    }

    /// Fails if one cannot be run, as what the others accept might then be invalid.
    pub fn all_built(self) -> Result<Self, Failure> {
        match self.unusable.first() {
            Some((source, failure)) => Err(failure
                .clone()
                .of_problems_program(&format!("the validator {source} cannot be built:\n"))),
            None => Ok(self),
        }
    }

    pub fn any(&self) -> bool {
        !self.built.is_empty()
    }

    /// `test` gives the validators' arguments.
    pub fn check(&self, input: Data, test: &Test) -> Result<Validation, Failure> {
        self.runs(input, test).map(Validation::of)
    }

    pub fn check_answer(&self, case: Case) -> Result<Validation, Failure> {
        self.runs_on(case.answer, case.test, Some(case.input)).map(Validation::of)
    }

    /// Each validator runs once for each of the test's groups. A rejection ends the list.
    pub fn runs(&self, input: Data, test: &Test) -> Result<Vec<ValidatorRun>, Failure> {
        self.runs_on(input, test, None)
    }

    /// `data` is an answer if it comes with the input that it is `answering`.
    fn runs_on(
        &self,
        data: Data,
        test: &Test,
        answering: Option<Data>,
    ) -> Result<Vec<ValidatorRun>, Failure> {
        if !self.any() {
            return Ok(Vec::new());
        }
        let of = if answering.is_some() { Validated::Answer } else { Validated::Input };
        let (mut runs, digest) = (Vec::new(), data.digest()?);
        for built in &self.built {
            let source = &built.validator.source;
            let mut files = [as_stored(source.run_files()), as_stored(&test.files)].concat();
            files.extend(answering.map(|input| (Path::new(ANSWERED_INPUT), input)));
            let mut of_files = Fingerprint::new(Subject::Files);
            for (name, data) in &files {
                of_files.add(name.as_os_str()).add_hash(data.digest()?);
            }
            for ValidatorArgs { words: args, env, scope, .. } in built.calls(test, of) {
                if let (Kind::Viva(_), Some(scope)) = (&built.kind, &scope) {
                    return Err(Failure::problem(format!(
                        "a VIVA script takes no arguments, so it cannot check the constraints of {scope}"
                    )));
                }
                let mut key = Fingerprint::new(Subject::Check);
                let name = self.problem.name_of(source);
                key.add(&(name, built.validator.valid_statuses, &built.kind, &args, &env));
                key.add_hash(built.identity).add_hash(digest).add_hash(of_files.clone().finish());
                let call =
                    ToolCall { env: &env, files: files.clone(), ..ToolCall::new(&args, data) };
                let mut outcome =
                    self.engine.checked_once(self.problem, &mut key, || self.run(built, &call))?;
                if let (Outcome::Invalid { by, .. }, Some(scope)) = (&mut outcome, scope) {
                    *by += &format!("\nThese are the constraints of {scope}.");
                }
                let is_rejected = matches!(outcome, Outcome::Invalid { .. });
                runs.push(ValidatorRun { validator: built.index, args, outcome });
                if is_rejected {
                    return Ok(runs);
                }
            }
        }
        Ok(runs)
    }

    fn run(&self, built: &BuiltValidator, stated: &ToolCall) -> Result<Outcome, Failure> {
        let (name, args, input) =
            (self.problem.name_of(&built.validator.source), stated.args, stated.stdin);
        let failed = |how: &str| Failure::problem(format!("the validator {name} {how}"));
        let call = |args: &[String], more: &[(&str, Data)]| {
            let more = more.iter().map(|(name, data)| (Path::new(name), *data));
            let files = stated.files.iter().copied().chain(more).collect();
            let call = ToolCall { args, files, ..*stated };
            let run = self.engine.call_tool(self.problem, &built.program, &call)?;
            if run.facts.passed.is_some() { Err(failed(&run.complaint())) } else { Ok(run) }
        };
        // A failed assertion is a common way to reject, so a signal is no fault here.
        let accepts = |run: &ToolRun| matches!(run.facts.ending, Ending::Exited(status) if built.validator.valid_statuses.contains(&status));
        let mut run = match &built.kind {
            Kind::Plain => call(args, &[])?,
            Kind::Testlib => {
                let run = call(&[args, &overview::ARGS.map(String::from)].concat(), &[])?;
                if accepts(&run) {
                    return Ok(Outcome::Valid(overview::bounds(&log_of(&run)?)));
                }
                // Asking for the log must never be what makes an input invalid.
                call(args, &[])?
            }
            Kind::Viva(script) => {
                let files = [("script", Data::Bytes(script.as_bytes())), ("input", input)];
                call(&files.map(|(name, _)| name.to_owned()), &files)?
            }
            Kind::Checktestdata => {
                let run = call(&[&[checktestdata::VALIDATE.to_owned()], args].concat(), &[])?;
                return match serde_json::from_str(&log_of(&run)?) {
                    Ok(Report::Valid(bounds)) => Ok(Outcome::Valid(bounds)),
                    Ok(Report::Rejected { reason, input_line }) => {
                        Ok(Outcome::Invalid { by: format!("{name}:\n{reason}"), input_line })
                    }
                    Ok(Report::Failed(reason)) => Err(failed(&format!("failed:\n{reason}"))),
                    Err(_) => Err(failed(&run.complaint())),
                };
            }
        };
        if accepts(&run) {
            return Ok(Outcome::Valid(Vec::new()));
        }
        run.facts.stderr = built.program.in_users_terms(&run.facts.stderr);
        if run.facts.stderr.trim().is_empty() {
            run.facts.stderr = tools::short(&run.printed()?);
        }
        Ok(Outcome::Invalid { by: format!("{name}, which {}", run.complaint()), input_line: None })
    }
}

fn log_of(run: &ToolRun) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    (&run.stdout).take(LONGEST_LOG).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl<'a> BuiltValidator<'a> {
    fn build(engine: &Engine, index: usize, validator: &'a Validator) -> Result<Self, Failure> {
        let source = &validator.source;
        let kind = match source {
            _ if source.is_checktestdata() => Kind::Checktestdata,
            Source::Code(code) if code.path.extension() == Some(VIVA.as_ref()) => {
                Kind::Viva(script_text(code)?)
            }
            Source::Code(code) if gives_testlib_its_arguments(&code.path) => Kind::Testlib,
            _ => Kind::Plain,
        };
        let program = match kind {
            Kind::Viva(_) => engine.tool(&Source::Command(vec![VIVA.to_owned()]))?,
            _ => engine.tool(source)?,
        };
        Ok(Self { index, validator, identity: program.identity()?, program, kind })
    }

    /// The different calls that a test needs. Each of its groups adds to what its format states.
    fn calls(&self, test: &Test, of: Validated) -> Vec<ValidatorArgs> {
        let mut stated: Vec<_> =
            test.validator_args.iter().filter(|it| it.of == of).cloned().collect();
        stated.extend(stated.is_empty().then(|| ValidatorArgs::new(of, self.index, Vec::new())));
        stated.retain(|it| it.validator == self.index);
        if of == Validated::Answer && matches!(self.kind, Kind::Plain | Kind::Testlib) {
            stated.iter_mut().for_each(|it| it.words.insert(0, ANSWERED_INPUT.to_owned()));
        }
        if of == Validated::Answer || test.constraints.is_empty() {
            return stated;
        }
        let mut calls: Vec<ValidatorArgs> = Vec::new();
        for (own, group) in
            stated.iter().flat_map(|it| test.constraints.iter().map(move |group| (it, group)))
        {
            let mut call = own.clone();
            call.words.extend_from_slice(&group.validator_args);
            if matches!(self.kind, Kind::Testlib)
                && !group.validator_args.iter().any(|it| it == "--group")
            {
                call.words.extend(["--group".to_owned(), group.name.clone()]);
            }
            if call.words != own.words {
                call.scope = Some(format!("group `{}`", group.name));
            }
            if !calls.iter().any(|it| it.words == call.words && it.env == call.env) {
                calls.push(call);
            }
        }
        calls
    }
}

/// Whether a source, or one in a folder, calls `registerValidation(argc, argv)`.
fn gives_testlib_its_arguments(path: &Path) -> bool {
    let files = WalkDir::new(path).max_depth(1).into_iter().flatten();
    let sources = files.filter(|it| !crate::problem::is_header(it.path()));
    sources.flat_map(|it| text::read_settings(it.path())).any(|code| {
        let mut calls = code.split("registerValidation").skip(1);
        calls.any(|rest| {
            rest.trim_start().strip_prefix('(').is_some_and(|it| !it.trim_start().starts_with(')'))
        })
    })
}
