//! Checktestdata, the language in which ICPC problems describe their input.
//!
//! A script is parsed into a tree of commands, which a [`machine::Machine`] runs over an input. To
//! make a random input, the same machine runs over a buffer that is filled just ahead of it.

mod bounds;
mod evaluate;
mod generate;
mod integer;
mod machine;
mod options;
mod parse;
mod pattern;
mod read;
mod real;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;
mod value;
mod variables;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use bounds::{Bound, Side};
pub use generate::Extreme;
use machine::Machine;
pub use options::Options;
pub use syntax::Script;

/// The extension of a script's file.
pub const EXTENSION: &str = "ctd";
/// As a program, a script is a generator unless this is its first argument.
pub const VALIDATE: &str = "validate";
/// With this first argument, and then an [`Extreme`], it makes one of its largest inputs.
pub const LARGEST: &str = "largest";

/// What a script prints when it validates.
#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Valid(Vec<Bound>),
    Rejected { reason: String, input_line: Option<u64> },
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ErrorKind {
    /// The input is not what the script describes.
    Rejected,
    /// The script is malformed or passed a limit, so nothing is known about the input.
    Script,
}

/// Boxed, since every step of the machine returns a result.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    script_line: Option<u32>,
    /// The line and the column.
    input_place: Option<(usize, usize)>,
}

type Result<T> = std::result::Result<T, Error>;

impl Script {
    /// Raise it when some script would accept or generate other inputs, so that none is reused.
    pub const VERSION: u32 = 1;

    /// Checks a whole input, and says how close its values came to their bounds.
    pub fn validate(&self, input: &[u8], options: &Options) -> Result<Vec<Bound>> {
        let mut machine = Machine::new(self, options, input);
        machine.run()?;
        Ok(machine.extremes.into_bounds(self))
    }
}

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, script_line: None, input_place: None }))
    }

    fn rejected(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Rejected, message.into())
    }

    fn script(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Script, message.into())
    }

    /// The innermost command is the one at fault, so the first line given stays.
    fn at_line(mut self, line: u32) -> Self {
        self.0.script_line.get_or_insert(line);
        self
    }
}

impl From<Result<Vec<Bound>>> for Report {
    fn from(outcome: Result<Vec<Bound>>) -> Self {
        match outcome {
            Ok(bounds) => Self::Valid(bounds),
            Err(error) if error.0.kind == ErrorKind::Script => Self::Failed(error.to_string()),
            Err(error) => Self::Rejected {
                reason: error.to_string(),
                input_line: error.0.input_place.map(|(line, _)| line as u64),
            },
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, script_line, input_place, .. } = &*self.0;
        if let Some((line, column)) = input_place {
            write!(f, "input line {line}, column {column}: ")?;
        }
        f.write_str(message)?;
        script_line.map_or(Ok(()), |line| write!(f, " (script line {line})"))
    }
}

impl std::error::Error for Error {}
