//! The package's input validator, and the arguments that each folder of tests gives it.

use anyhow::bail;

use super::folders::Folder;
use super::{Export, Spec};
use crate::compile::script_text;
use crate::engine::{Engine, Ready, Validation, ValidatorOutcome, Validators};
use crate::problem::{Source, Test};

const FOLDER: &str = "input_validators";
const RUN: &str = "\
# The validator accepts with 0 or 42, and the format wants 42.
/bin/sh \"${0%/*}/start-validator\" \"$@\"
case $? in 0 | 42) exit 42 ;; *) exit 43 ;; esac
";

/// Fails unless every input meets the constraints of all its groups.
pub fn check_inputs(engine: &Engine, problem: &Ready) -> anyhow::Result<()> {
    let package = problem.package();
    let validators = Validators::of(engine, package, &package.programs.validators).all_built()?;
    let cases = Vec::from_iter(problem.cases());
    let outcomes = engine.in_parallel(&cases, |it| validators.check(it.input, it.test));
    for (case, outcome) in cases.iter().zip(outcomes) {
        if let Validation::Invalid(by) = outcome? {
            bail!("test {} is rejected by {by}", case.test.name);
        }
    }
    Ok(())
}

impl Export<'_> {
    pub(super) fn add_input_validator(&mut self, folders: &mut [Folder]) -> anyhow::Result<()> {
        let Some(validator) = self.package.programs.validators.first() else {
            self.remarks.note("the problem has no `validator`, and Kattis demands one");
            return Ok(());
        };
        let source = &validator.source;
        match source {
            Source::Code(code) if source.is_checktestdata() => {
                let script = script_text(code)?.replace("\r\n", "\n");
                self.contents
                    .add(format!("{FOLDER}/validator.ctd"), script.trim_end().to_owned() + "\n");
                folders.iter_mut().for_each(|it| it.constraints = None);
                let mut constraints = self.package.tests.iter().flat_map(|it| &it.constraints);
                if constraints.any(|it| !it.validator_args.is_empty()) {
                    self.remarks.note(
                        "every input meets the `validator_args` of its groups, but a package gives a \
                         Checktestdata script no arguments, so it checks only the script's own bounds",
                    );
                }
            }
            Source::Code(_) => {
                let folder = format!("{FOLDER}/validator");
                let build = self.add_tool(&folder, "validator", source)?;
                self.contents.add_script(format!("{folder}/build"), &format!("set -e\n{build}"));
                self.contents.add_script(format!("{folder}/run"), RUN);
                if self.cases.iter().any(|it| !it.test.program_args.is_empty()) {
                    self.remarks.refuse(
                        "`args`: the format would give them to the validator too, unless that is a \
                         Checktestdata script",
                    );
                }
            }
            _ => {
                self.remarks.refuse(format!(
                    "`validator`: {source} is built into this judge; write it as a Checktestdata \
                     script or a program"
                ));
                return Ok(());
            }
        }
        folders.iter_mut().try_for_each(|folder| self.settle_arguments(folder))
    }

    /// Runs the validator as the package will, which is with one list of arguments for a folder.
    fn settle_arguments(&mut self, folder: &mut Folder) -> anyhow::Result<()> {
        let validators =
            Validators::of(self.engine, self.package, &self.package.programs.validators);
        let runs = self.engine.in_parallel(&folder.tests, |&index| {
            let case = self.cases[index];
            let mut test: Test = case.test.clone();
            test.constraints.retain(|it| Some(&it.name) == folder.constraints.as_ref());
            validators.runs(case.input, &test)
        });
        for (&index, runs) in folder.tests.iter().zip(runs) {
            let Some(run) = runs?.pop() else { continue };
            if let ValidatorOutcome::Invalid { by, .. } = run.outcome {
                self.remarks.refuse(format!(
                    "`validator_args`: in the package, test {} is validated without them, so the \
                     validator's own bounds must be the widest. It is rejected by {by}",
                    self.cases[index].test.name
                ));
                break;
            }
            folder.validator_args = run.args;
        }
        let is_split = |it: &&String| it.is_empty() || it.contains(char::is_whitespace);
        if let Some(word) = folder.validator_args.iter().find(is_split)
            && self.spec == Spec::Legacy
        {
            self.remarks.refuse(format!(
                "`validator_args`: the legacy format cannot pass {word:?} as one argument; use \
                 --spec 2025-09"
            ));
        }
        Ok(())
    }
}
