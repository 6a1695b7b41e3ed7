//! The arguments of a script, by which one script serves groups with different constraints.

use super::machine::Machine;
use super::syntax::{Action, Expr, Name, Script};
use super::value::Value;
use super::{Error, Result};

#[derive(Debug, Default)]
pub struct Options {
    /// Blanks may be repeated, and may start or end a line.
    pub(super) whitespace_ok: bool,
    /// These keep their values, whatever the script sets them to.
    pub(super) presets: Vec<(Name, Value)>,
}

impl Options {
    /// Takes `--max 100`, `--max=100` and `max=100`, and the original program's `-p max=100` and `-w`.
    pub fn parse(script: &Script, args: &[String]) -> Result<Self> {
        let (mut options, mut args) = (Self::default(), args.iter());
        while let Some(arg) = args.next() {
            let mut value = || {
                args.next().ok_or_else(|| Error::script(format!("`{arg}` needs a value after it")))
            };
            let assignments = match (arg.as_str(), arg.strip_prefix("--")) {
                ("-w" | "--whitespace-ok", _) => {
                    options.whitespace_ok = true;
                    continue;
                }
                ("-p" | "--preset", _) => value()?.clone(),
                (_, Some(name)) if !name.contains('=') => format!("{name}={}", value()?),
                (_, rest) => rest.unwrap_or(arg).trim_start_matches("preset=").to_owned(),
            };
            options.add_presets(script, &assignments).map_err(|error| {
                let why = &error.0.message;
                Error::script(format!("the argument `{assignments}` cannot set a variable: {why}"))
            })?;
        }
        Ok(options)
    }

    fn add_presets(&mut self, script: &Script, assignments: &str) -> Result<()> {
        let setter = Script::parse(&format!("SET({assignments})"))?;
        let [Action::Set(assignments)] =
            setter.commands.iter().map(|it| &it.action).collect::<Vec<_>>()[..]
        else {
            return Err(Error::script("write it as NAME=VALUE"));
        };
        let none = Self::default();
        let mut machine = Machine::new(&setter, &none, &[]);
        for (variable, expr) in assignments {
            let written = &setter.names[variable.name];
            let name =
                script.names.iter().position(|it| it == written && variable.index.is_empty());
            let name =
                name.ok_or_else(|| Error::script(format!("the script has no `{written}`")))?;
            self.presets.retain(|(other, _)| *other != name);
            let value = match expr {
                // A bare word, as in `--shape tree`.
                Expr::Variable(word) if word.index.is_empty() => {
                    Value::Text(setter.names[word.name].as_bytes().into())
                }
                _ => machine.evaluate(expr)?,
            };
            self.presets.push((name, value));
        }
        Ok(())
    }

    pub(super) fn preset(&self, name: Name) -> Option<&Value> {
        self.presets.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }
}
