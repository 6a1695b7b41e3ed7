//! What made a program crash, and where in its sources.

use serde::{Deserialize, Serialize};

use super::SubmissionResult;
use crate::language::diagnosis::crash;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Crash {
    /// Such as `ZeroDivisionError: division by zero`.
    pub what: Option<String>,
    /// Its name alone, since the words after it hold values and names that differ between programs.
    pub exception: Option<String>,
    /// The file and the number of the innermost line of the program's own.
    pub place: Option<(String, usize)>,
}

impl Crash {
    /// `None` if nothing is known.
    pub fn new(what: Option<String>, place: Option<(String, usize)>) -> Option<Box<Self>> {
        let exception = what.as_deref().map(|what| crash::name_in(what).to_owned());
        (what.is_some() || place.is_some()).then(|| Box::new(Self { what, exception, place }))
    }
}

impl SubmissionResult {
    /// The position of the source whose file name `text` ends with.
    pub fn source_named(&self, text: &str) -> Option<usize> {
        let ends_in = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            let before = text.strip_suffix(name).filter(|_| !name.is_empty());
            before.is_some_and(|before| !before.ends_with(is_in_name))
        };
        let only = (self.sources.len() == 1 && ends_in(&self.submission)).then_some(0);
        self.sources.iter().position(|source| ends_in(&source.name)).or(only)
    }
}
