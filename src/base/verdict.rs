//! The verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of one test or of a whole submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer, which includes one that earned only part of its points.
    Wa,
    /// The right tokens in the wrong layout. It is not accepted.
    Pe,
    /// Over the time limit.
    Tle,
    /// Over the memory limit.
    Mle,
    /// Over the output limit.
    Ole,
    /// A crash, a nonzero exit status or too many processes.
    Re,
    /// It did not compile.
    Ce,
    /// A failure of the judge or of the problem's own programs. It is never a grade.
    Je,
    /// The test was not run.
    Skip,
}

impl Verdict {
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Pe => "presentation error",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "run-time error",
            Self::Ce => "compile error",
            Self::Je => "judge error",
            Self::Skip => "skipped",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}
