//! What a teacher asks of a submission beyond its output.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::language::config::{Config, Words};

/// The rules for a submission's source and its build.
#[derive(Debug, Default, Serialize)]
pub struct SourceRules {
    /// Ids of the only languages that it takes; empty for any.
    pub languages: Vec<String>,
    /// By language: words to add to the compile command.
    pub flags: BTreeMap<String, Words>,
    /// Set if the submission's own Makefile builds it.
    pub make: Option<Make>,
    /// Sequences of tokens, as source text.
    pub forbidden: Vec<String>,
    pub required: Vec<String>,
    pub memcheck: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Make {
    /// The product to run, where `make` leaves several.
    pub executable: Option<String>,
}

/// The exit status that a run must end with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ExitStatus {
    Exactly(u8),
    Nonzero,
    Any,
}

impl SourceRules {
    /// Whether it has a rule that only a source can be held to.
    pub fn needs_source(&self) -> bool {
        [&self.languages, &self.forbidden, &self.required].iter().any(|it| !it.is_empty())
            || self.make.is_some()
            || self.memcheck
    }

    /// A mistyped language would fail the whole class, or leave its flags unused.
    pub fn check_languages(&self, config: &Config) -> Result<(), String> {
        let named = self.languages.iter().map(|id| ("languages", id));
        for (key, id) in named.chain(self.flags.keys().map(|id| ("flags", id))) {
            let Some(language) = config.languages.get(id) else {
                let known = Vec::from_iter(config.languages.keys().map(String::as_str)).join(", ");
                return Err(format!(
                    "`{key}` names `{id}`, which is no language; there are {known}"
                ));
            };
            if key == "flags" && language.compile.0.is_empty() {
                return Err(format!("`flags` names `{id}`, which has no compile command"));
            }
        }
        Ok(())
    }
}

/// The id of a language that may be written as people say it, such as `C++`.
pub fn language_id(written: &str) -> String {
    match written.trim().to_lowercase().as_str() {
        "c++" => "cpp",
        "c#" => "csharp",
        "python3" | "python 3" => "python",
        same => same,
    }
    .to_owned()
}

impl Default for ExitStatus {
    fn default() -> Self {
        Self::Exactly(0)
    }
}

impl ExitStatus {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Exactly(1..) | Self::Nonzero)
    }

    pub fn accepts(self, status: i32) -> bool {
        match self {
            Self::Exactly(wanted) => status == i32::from(wanted),
            Self::Nonzero => status != 0,
            Self::Any => true,
        }
    }
}

impl std::fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exactly(status) => write!(f, "{status}"),
            Self::Nonzero => f.write_str("nonzero"),
            Self::Any => f.write_str("any"),
        }
    }
}

impl FromStr for ExitStatus {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            any if any.eq_ignore_ascii_case("any") => Ok(Self::Any),
            word if word.replace(['-', '_', ' '], "").eq_ignore_ascii_case("nonzero") => {
                Ok(Self::Nonzero)
            }
            number => number.parse().map(Self::Exactly).map_err(|_| {
                let number = crate::base::text::clip(number, 40);
                format!(
                    "{number:?} is not an exit status: write a number from 0 to 255, nonzero or any"
                )
            }),
        }
    }
}

impl<'de> Deserialize<'de> for ExitStatus {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(serde::de::Error::custom)
    }
}
