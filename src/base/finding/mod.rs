//! Something wrong, or doubtful, about a problem.

mod code;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::order::Order;
use crate::base::text;
pub use code::{FindingCode, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Never an error, even under `--strict`.
    Advice,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Advice => "advice",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub level: Severity,
    pub code: FindingCode,
    pub problem: String,
    /// Relative to the problem's folder; empty for the problem as a whole.
    pub path: String,
    pub message: String,
    /// What to do next.
    #[serde(default)]
    pub hint: String,
    /// The same file as the user would name it from the current folder.
    #[serde(default)]
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Set where something failed to build or run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
}

impl Finding {
    /// Reports a failure under `code`, unless it is an interruption.
    pub fn of_failure(
        code: FindingCode,
        path: &Path,
        failure: Failure,
    ) -> Result<Self, Interrupted> {
        let Failure { blame, message } = failure.unless_interrupted()?;
        let finding = Self { blame: Some(blame), ..code.at(path, message.text) };
        let hints: Vec<_> = message.hints.into_iter().map(|hint| hint.text).collect();
        Ok(if hints.is_empty() { finding } else { finding.hint(hints.join("\n")) })
    }

    pub fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        FindingCode::UnreadableFile.at(path, format!("cannot be read: {cause}"))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn at_line(self, line: Option<u64>) -> Self {
        Self { line, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.level == Severity::Error
    }

    /// `file` or `file:line`.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.message)?;
        if self.hint.is_empty() { Ok(()) } else { write!(f, "\n{}", self.hint) }
    }
}

impl std::error::Error for Finding {}

/// By problem, errors first, then by file: an order that does not depend on who found what.
pub fn sort(findings: &mut [Finding], problems: &[String]) {
    let positions: HashMap<_, _> = problems.iter().zip(0..).collect();
    findings.order_by(|a, b| {
        let rank = |finding: &Finding| (positions.get(&finding.problem), finding.level);
        rank(a)
            .cmp(&rank(b))
            .then_with(|| text::natural_order(&a.path, &b.path))
            .then_with(|| a.code.name().cmp(b.code.name()))
    });
}
