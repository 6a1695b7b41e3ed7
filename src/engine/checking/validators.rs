//! Asks a problem's validators about an input.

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
use crate::engine::Engine;
use crate::engine::running::tools::{self, ToolRun};
use crate::inputs::checktestdata::{self, Bound, Report};
use crate::problem::{Data, Package, Source, Test, Validator};
use crate::sandbox::Ending;

const VIVA: &str = "viva";
const LONGEST_LOG: u64 = 64 << 20;

#[derive(Debug, PartialEq)]
pub enum Validation {
    Valid,
    /// The validator's name and its reason.
    Invalid(String),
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
        Ok(match self.runs(input, test)?.pop().map(|run| run.outcome) {
            Some(Outcome::Invalid { by, .. }) => Validation::Invalid(by),
            _ => Validation::Valid,
        })
    }

    /// Each validator runs once for each of the test's groups. A rejection ends the list.
    pub fn runs(&self, input: Data, test: &Test) -> Result<Vec<ValidatorRun>, Failure> {
        if !self.any() {
            return Ok(Vec::new());
        }
        let (mut runs, digest) = (Vec::new(), input.digest()?);
        for built in &self.built {
            for (group, args) in built.calls(test) {
                if let (Kind::Viva(_), Some(group)) = (&built.kind, group) {
                    return Err(Failure::problem(format!(
                        "a VIVA script takes no arguments, so it cannot check the constraints of group `{group}`"
                    )));
                }
                let mut key = Fingerprint::new(Subject::Check);
                let name = self.problem.name_of(&built.validator.source);
                key.add(&(name, built.validator.valid_statuses, &built.kind, &args));
                key.add_hash(built.identity).add_hash(digest);
                let mut outcome = self
                    .engine
                    .checked_once(self.problem, &mut key, || self.run(built, &args, input))?;
                if let (Outcome::Invalid { by, .. }, Some(group)) = (&mut outcome, group) {
                    *by += &format!("\nThese are the constraints of group `{group}`.");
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

    fn run(
        &self,
        built: &BuiltValidator,
        args: &[String],
        input: Data,
    ) -> Result<Outcome, Failure> {
        let name = self.problem.name_of(&built.validator.source);
        let failed = |how: &str| Failure::problem(format!("the validator {name} {how}"));
        let call = |args: &[String], files: &[(&str, Data)]| {
            let run = self.engine.run_tool(self.problem, &built.program, args, input, files)?;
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

    /// The different lists of arguments that a test needs, each with the group that adds to it.
    fn calls<'t>(&self, test: &'t Test) -> Vec<(Option<&'t str>, Vec<String>)> {
        let own = test.validator_args.get(self.index).cloned().unwrap_or_default();
        let mut calls: Vec<(_, Vec<String>)> = Vec::new();
        for group in &test.constraints {
            let mut args = [&own[..], &group.validator_args].concat();
            if matches!(self.kind, Kind::Testlib)
                && !group.validator_args.iter().any(|it| it == "--group")
            {
                args.extend(["--group".to_owned(), group.name.clone()]);
            }
            if !calls.iter().any(|(_, known)| *known == args) {
                calls.push(((args != own).then_some(group.name.as_str()), args));
            }
        }
        if calls.is_empty() { vec![(None, own)] } else { calls }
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
