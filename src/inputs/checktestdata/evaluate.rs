//! Works out expressions and tests.

use super::integer::Integer;
use super::machine::Machine;
use super::syntax::{Expr, Test, Variable};
use super::value::Value;
use super::variables::Uniqueness;
use super::{Error, Result};
use crate::base::text;

impl Machine<'_> {
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        self.steps += 1;
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Constant(inner, known) => match known.get() {
                Some(value) => Ok(value.clone()),
                None => self.evaluate(inner).map(|value| known.get_or_init(|| value).clone()),
            },
            Expr::Variable(variable) => {
                let start = self.push_index(variable)?;
                let index = &self.indices[start..];
                let value = self.variables.get(variable.name, index).cloned().ok_or_else(|| {
                    Error::rejected(format!("{} has no value", self.name_with(variable, index)))
                });
                self.indices.truncate(start);
                value
            }
            Expr::Length(inner) => Ok(Value::count(self.evaluate(inner)?.text()?.len())),
            Expr::Negate(inner) => {
                let value = self.evaluate(inner)?;
                self.spend(value.weight())?;
                value.negated()
            }
            Expr::Chain(first, rest) => {
                let mut value = self.evaluate(first)?;
                for (operator, operand) in rest {
                    let operand = self.evaluate(operand)?;
                    let result = value.apply(*operator, &operand)?;
                    self.spend(value.weight() + operand.weight() + result.weight())?;
                    value = result;
                }
                Ok(value)
            }
        }
    }

    /// Puts the variable's index at the end of `indices`, and says where it starts.
    #[inline]
    pub fn push_index(&mut self, variable: &Variable) -> Result<usize> {
        let start = self.indices.len();
        for part in &variable.index {
            let part = self.evaluate(part)?;
            self.steps += part.weight();
            self.indices.push(part.integer()?.clone());
        }
        Ok(start)
    }

    fn name_with(&self, variable: &Variable, index: &[Integer]) -> String {
        let name = &self.script.names[variable.name];
        let parts = index.iter().map(|part| Value::Integer(part.clone()).to_string());
        if index.is_empty() { name.clone() } else { format!("{name}[{}]", text::list(parts)) }
    }

    pub fn holds(&mut self, test: &Test) -> Result<bool> {
        self.spend(1)?;
        Ok(match test {
            Test::Not(inner) => !self.holds(inner)?,
            Test::All(tests) => !self.any_is(false, tests)?,
            Test::Any(tests) => self.any_is(true, tests)?,
            Test::Compare(left, holds, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                self.steps += left.weight().min(right.weight());
                holds(left.compare(&right)?)
            }
            Test::Match(bytes) => {
                let bytes = self.evaluate(bytes)?;
                self.steps += bytes.weight();
                let bytes = bytes.text()?;
                self.next_is(|next| next.is_some_and(|next| bytes.contains(&next)))
            }
            Test::IsEof => self.next_is(|next| next.is_none()),
            Test::Unique(names) => {
                let values: usize = names.iter().map(|&name| self.variables.len_of(name) + 1).sum();
                self.spend(values as u64 * u64::from(values.ilog2() / 2 + 1))?;
                matches!(self.variables.uniqueness(names), Uniqueness::Unique)
            }
            Test::InArray(value, name) => {
                let value = self.evaluate(value)?;
                self.steps += 8 + value.weight();
                self.variables.contains(*name, &value)
            }
        })
    }

    fn any_is(&mut self, wanted: bool, tests: &[Test]) -> Result<bool> {
        for test in tests {
            if self.holds(test)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `holds` is given the next byte, or `None` at the end of the input.
    fn next_is(&mut self, holds: impl Fn(Option<u8>) -> bool) -> bool {
        match &mut self.generator {
            Some(generator) => generator.decide_next(holds),
            None => holds(self.input.get(self.at).copied()),
        }
    }

    #[cold]
    pub fn failed_assertion(&mut self, test: &Test, written: &str) -> Error {
        let mut error = Error::rejected(format!("ASSERT({written}) fails"));
        // While generating, assertions fail often and their details interest no one.
        if self.generator.is_none() {
            error.0.message.extend(self.reason_against(test).map(|reason| format!(": {reason}")));
            // It is about what was read last, and that may have ended a line.
            error.0.input_place = Some(self.place_of(self.at.saturating_sub(1)));
        }
        error
    }

    fn reason_against(&mut self, test: &Test) -> Option<String> {
        match test {
            Test::All(tests) => {
                let failing = tests.iter().find(|test| matches!(self.holds(test), Ok(false)))?;
                self.reason_against(failing)
            }
            Test::Compare(left, _, right) => {
                let (left, right) = (self.evaluate(left).ok()?, self.evaluate(right).ok()?);
                Some(format!("it compares {left} with {right}"))
            }
            Test::InArray(value, _) => Some(format!("{} is missing", self.evaluate(value).ok()?)),
            Test::Unique(names) => match self.variables.uniqueness(names) {
                Uniqueness::Unique => None,
                Uniqueness::DifferentIndices => Some("the arrays have different indices".into()),
                Uniqueness::Repeated(values) => Some(format!(
                    "{} occurs twice",
                    text::list(values.iter().map(Value::to_string))
                )),
            },
            _ => None,
        }
    }
}
