//! Runs a script's commands over an input, within limits on its work.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use super::bounds::Extremes;
use super::generate::Generator;
use super::integer::Integer;
use super::options::Options;
use super::pattern::Pattern;
use super::syntax::{Action, Command, Loop, Read, Repeat, Script, Variable};
use super::value::Value;
use super::variables::Variables;
use super::{Error, Result};

/// A step is one command or one part of an expression. Large values count for more.
const MOST_STEPS: u64 = 300_000_000;
const MORE_STEPS_PER_BYTE: u64 = 200;
/// An input raises this by its length.
const MOST_VALUES: usize = 10_000_000;

pub struct Machine<'a> {
    pub script: &'a Script,
    pub options: &'a Options,
    pub input: Cow<'a, [u8]>,
    /// How much of the input has been read.
    pub at: usize,
    pub variables: Variables,
    /// The indices being worked out, innermost last.
    pub indices: Vec<Integer>,
    pub patterns: HashMap<Rc<[u8]>, Rc<Pattern>>,
    pub extremes: Extremes,
    pub steps: u64,
    pub most_steps: u64,
    assignments: u64,
    /// Writes the input just before it is read.
    pub generator: Option<Box<Generator<'a>>>,
}

impl<'a> Machine<'a> {
    pub fn new(script: &'a Script, options: &'a Options, input: &'a [u8]) -> Self {
        let mut variables = Variables::new(script.names.len());
        options.presets.iter().for_each(|(name, value)| variables.set(*name, &[], value.clone()));
        Self {
            script,
            options,
            input: Cow::Borrowed(input),
            at: 0,
            variables,
            indices: Vec::new(),
            patterns: HashMap::new(),
            extremes: Extremes::new(script),
            steps: 0,
            most_steps: MOST_STEPS + MORE_STEPS_PER_BYTE * input.len() as u64,
            assignments: 0,
            generator: None,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        let script = self.script;
        let end = Command { line: script.last_line, action: Action::Read(Read::Eof) };
        self.skip_spare_blanks();
        self.block(&script.commands).and_then(|()| self.command(&end)).map_err(|mut error| {
            error.0.input_place.get_or_insert_with(|| self.place_of(self.at));
            error
        })
    }

    /// The line and the column of a byte of the input.
    pub fn place_of(&self, position: usize) -> (usize, usize) {
        let before = &self.input[..position];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |it| it + 1);
        (memchr::memchr_iter(b'\n', before).count() + 1, position - line_start + 1)
    }

    /// Steps are added up anywhere, and checked here.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps += steps;
        if self.steps > self.most_steps {
            let millions = self.most_steps / 1_000_000;
            return Err(Error::script(format!(
                "the script takes over {millions} million steps; does this loop ever end?"
            )));
        }
        Ok(())
    }

    pub fn block(&mut self, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(|command| self.command(command))
    }

    pub fn command(&mut self, command: &Command) -> Result<()> {
        self.act(&command.action).map_err(|error| error.at_line(command.line))
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        self.spend(1)?;
        match action {
            Action::Read(read) if self.generator.is_some() => self.write_and_read(read),
            Action::Read(read) => self.read(read),
            Action::Assert { test, written } => match self.holds(test)? {
                true => Ok(()),
                false => Err(self.failed_assertion(test, written)),
            },
            Action::Set(assignments) => assignments.iter().try_for_each(|(variable, expr)| {
                if self.preset_of(variable).is_some() {
                    return Ok(());
                }
                let value = self.evaluate(expr)?;
                self.assign(variable, value)
            }),
            Action::Unset(names) => {
                self.assignments += 1;
                for &name in names.iter().filter(|&&name| self.options.preset(name).is_none()) {
                    self.variables.unset(name);
                }
                self.spend(names.len() as u64)
            }
            Action::Loop(repetition) => self.repeat(repetition),
            Action::If { test, then, otherwise } => {
                let holds = self.holds(test)?;
                self.block(if holds { then } else { otherwise })
            }
        }
    }

    pub fn preset_of(&self, variable: &Variable) -> Option<&'a Value> {
        self.options.preset(variable.name).filter(|_| variable.index.is_empty())
    }

    pub fn assign(&mut self, variable: &Variable, value: Value) -> Result<()> {
        let start = self.push_index(variable)?;
        self.variables.set(variable.name, &self.indices[start..], value);
        self.indices.truncate(start);
        self.assignments += 1;
        if self.variables.stored() > MOST_VALUES + self.input.len() {
            return Err(Error::script("the script stores too many values"));
        }
        Ok(())
    }

    fn repeat(&mut self, repetition: &Loop) -> Result<()> {
        let times = match &repetition.repeat {
            Repeat::Times(count) => Some(self.evaluate(count)?.unsigned()? as usize),
            Repeat::While(_) => None,
        };
        match self.generator {
            Some(_) => self.generate_loop(repetition, times),
            None => self.rounds(repetition, times.unwrap_or_default()),
        }
    }

    /// A `WHILE` heeds `times` only as a wish, and only while generating.
    pub fn rounds(&mut self, repetition: &Loop, times: usize) -> Result<()> {
        for round in 0.. {
            self.spend(1)?;
            let before = (self.at, self.assignments);
            if let Some(counter) = &repetition.counter {
                self.assign(counter, Value::count(round))?;
            }
            let goes_on = match &repetition.repeat {
                Repeat::Times(_) => round < times,
                Repeat::While(test) if self.generator.is_some() => {
                    self.steer(test, round < times)?
                }
                Repeat::While(test) => self.holds(test)?,
            };
            if !goes_on {
                break;
            }
            if let Some(separator) = repetition.separator.as_ref().filter(|_| round > 0) {
                self.command(separator)?;
            }
            match self.generator {
                Some(_) => self.block_with_retries(&repetition.body)?,
                None => self.block(&repetition.body)?,
            }
            let is_stuck = round > 0 && before == (self.at, self.assignments);
            if is_stuck && self.generator.is_none() && matches!(repetition.repeat, Repeat::While(_))
            {
                return Err(Error::script(
                    "this loop reads nothing and sets nothing, so it never ends",
                ));
            }
        }
        Ok(())
    }
}
