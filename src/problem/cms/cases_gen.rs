//! task-maker's `gen/cases.gen`, which may name several generators and validators.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::plan::{Call, INPUT, InputSource, Plan, Subtask, normalised};
use super::programs;
use crate::base::finding::Finding;
use crate::problem::loader::{self, Loaded, PackageDir};

pub const FILE_NAME: &str = "gen/cases.gen";
const MOST_CONSTRAINTS: usize = 1000;

/// Generators or validators. The arguments of each are the names of its parameters.
#[derive(Default)]
struct Declared {
    by_name: HashMap<String, Call>,
    default: Option<Call>,
}

/// A chain such as `1 <= $N < $M` over a generator's arguments.
struct Constraint {
    text: String,
    operands: Vec<String>,
    comparisons: Vec<String>,
}

struct Reader<'a> {
    dir: &'a PackageDir,
    plan: Plan,
    line: u64,
    generators: Declared,
    validators: Declared,
    generator: Option<Call>,
    constraints: Vec<Constraint>,
    /// So many of them hold for every subtask.
    common_constraints: usize,
}

pub fn read(dir: &PackageDir, path: &Path) -> Loaded<Plan> {
    let mut reader = Reader {
        dir,
        plan: Plan::new(path),
        line: 0,
        generators: Declared::default(),
        validators: Declared::default(),
        generator: None,
        constraints: Vec::new(),
        common_constraints: 0,
    };
    for line in loader::read(path)?.lines() {
        reader.line += 1;
        let line = line.split('#').next().unwrap_or_default().trim();
        match line.strip_prefix(':') {
            Some(command) => reader.command(command)?,
            None if line.is_empty() => {}
            None => reader.generate(reader.generator.clone(), line)?,
        }
    }
    Ok(reader.plan)
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

impl Reader<'_> {
    fn bad(&self, message: impl Into<String>) -> Box<Finding> {
        loader::bad(&self.plan.file, Some(self.line), message)
    }

    fn command(&mut self, text: &str) -> Loaded<()> {
        let (command, rest) = split(text);
        match (command, split(rest)) {
            ("GEN", (name, "")) => self.generator = Some(self.named(&self.generators, name)?),
            ("VAL", (name, "")) => self.validate_with(Some(self.named(&self.validators, name)?))?,
            ("GEN" | "VAL", (name, definition)) => {
                let (file, parameters) = split(definition);
                let path = self.dir.named_loosely(file, &self.plan.file)?;
                let args =
                    parameters.split_whitespace().map(|it| it.trim_start_matches('$').into());
                let call = Call { program: programs::tool(self.dir, &path)?, args: args.collect() };
                let all =
                    if command == "GEN" { &mut self.generators } else { &mut self.validators };
                if all.default.is_none() || name == "default" {
                    all.default = Some(call.clone());
                }
                if all.by_name.insert(name.to_owned(), call).is_some() {
                    return Err(self.bad(format!("`{name}` is declared twice")));
                }
            }
            ("CONSTRAINT", _) if self.constraints.len() >= MOST_CONSTRAINTS => {
                return Err(loader::too_large(&self.plan.file, MOST_CONSTRAINTS, "constraints"));
            }
            ("CONSTRAINT", _) => {
                let constraint = Constraint::parse(rest);
                let example = "expected a constraint such as 1 <= $N <= 100";
                self.constraints.push(constraint.ok_or_else(|| self.bad(example))?);
                self.common_constraints += usize::from(self.plan.subtasks.is_empty());
            }
            ("SUBTASK", (points, name)) => {
                let points = Some(loader::parse_points(points).map_err(|it| self.bad(it))?);
                let name =
                    Some(normalised(&name.replace([' ', '\t'], ""))).filter(|it| !it.is_empty());
                let line = Some(self.line);
                self.plan.add_subtask(Subtask { points, name, line, ..Subtask::default() })?;
                self.constraints.truncate(self.common_constraints);
                self.generator.clone_from(&self.generators.default);
                self.validate_with(self.validators.default.clone())?;
            }
            ("STDEP", _) => {
                self.subtask()?.includes.extend(rest.split_whitespace().map(str::to_owned));
            }
            ("COPY", _) => {
                self.subtask()?;
                self.plan.add_test(InputSource::Copy(rest.to_owned()))?;
            }
            ("RUN", (name, args)) => {
                self.generate(Some(self.named(&self.generators, name)?), args)?
            }
            _ => return Err(self.bad(format!("`{command}` is no command"))),
        }
        Ok(())
    }

    fn named(&self, all: &Declared, name: &str) -> Loaded<Call> {
        all.by_name.get(name).cloned().ok_or_else(|| self.bad(format!("`{name}` is not declared")))
    }

    fn subtask(&mut self) -> Loaded<&mut Subtask> {
        let too_early = self.bad("this must follow a `: SUBTASK` line");
        self.plan.subtasks.last_mut().ok_or(too_early)
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "INPUT" => Some(INPUT.to_owned()),
            "ST_NUM" => Some(self.plan.subtasks.len().checked_sub(1)?.to_string()),
            "ST_NAME" => self.plan.subtasks.last()?.name.clone(),
            _ => None,
        }
    }

    fn validate_with(&mut self, validator: Option<Call>) -> Loaded<()> {
        self.subtask()?;
        let Some(Call { program, mut args }) = validator else { return Ok(()) };
        if args.is_empty() {
            args = vec!["INPUT".to_owned(), "ST_NUM".to_owned()];
        }
        let value = |name: &String| {
            let unknown =
                || self.bad(format!("the validator's argument ${name} has no value here"));
            self.variable(name).ok_or_else(unknown)
        };
        let args = args.iter().map(value).collect::<Loaded<_>>()?;
        self.subtask()?.validator = Some(Call { program, args });
        Ok(())
    }

    fn generate(&mut self, generator: Option<Call>, line: &str) -> Loaded<()> {
        self.subtask()?;
        let generator = generator.ok_or_else(|| self.bad("no generator is declared"))?;
        let args = shlex::split(line).ok_or_else(|| self.bad("a quote is not closed"))?;
        let value = |name: &str| {
            let given = generator.args.iter().zip(&args).find(|(it, _)| *it == name);
            given.map(|(_, value)| value.clone()).or_else(|| self.variable(name))
        };
        if let Some(broken) = self.constraints.iter().find(|it| it.holds(&value) == Some(false)) {
            return Err(self.bad(format!("this test breaks the constraint {}", broken.text)));
        }
        self.plan.add_test(InputSource::Generate(Call { args, ..generator }.into()))
    }
}

impl Constraint {
    fn parse(text: &str) -> Option<Self> {
        static COMPARISON: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[<>]=?|=").expect("the pattern is valid"));
        let operands: Vec<_> = COMPARISON.split(text).map(|it| it.trim().to_owned()).collect();
        let comparisons = COMPARISON.find_iter(text).map(|it| it.as_str().to_owned()).collect();
        let is_operand = |it: &String| {
            it.starts_with('$') && !it.contains(char::is_whitespace) || it.parse::<i64>().is_ok()
        };
        (operands.len() > 1 && operands.iter().all(is_operand)).then(|| Self {
            text: text.to_owned(),
            operands,
            comparisons,
        })
    }

    /// `None` if it speaks of a parameter that this generator lacks, or that is no integer.
    fn holds(&self, value_of: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
        let number = |operand: &String| {
            operand.strip_prefix('$').map_or(Some(operand.clone()), value_of)?.parse::<i64>().ok()
        };
        for (pair, comparison) in self.operands.windows(2).zip(&self.comparisons) {
            let sign = match number(&pair[0])?.cmp(&number(&pair[1])?) {
                std::cmp::Ordering::Less => '<',
                std::cmp::Ordering::Equal => '=',
                std::cmp::Ordering::Greater => '>',
            };
            if !comparison.contains(sign) {
                return Some(false);
            }
        }
        Some(true)
    }
}
