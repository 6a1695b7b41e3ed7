//! What a caller needs of a package, and so which of its errors stand in the way.

use crate::base::finding::{Finding, FindingCode, Scope};
use crate::problem::{Origin, Test};

/// The default is what it takes to judge a submission.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub tests: Tests,
    /// The problem must have a reference solution.
    pub reference: bool,
    /// A program's outputs on new inputs are to serve as answers.
    pub new_answers: bool,
    /// A time limit that the problem does not state is left at the default, and not inferred.
    pub skips_time_limit: bool,
    /// The caller examines the problem's own programs, so their faults are left for it to report.
    pub examines_programs: bool,
}

/// Which of the chosen tests to make ready.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tests {
    /// All of them, each with its answer.
    #[default]
    All,
    /// All of them. One that lacks its answer is run only to show its output.
    EvenUnanswered,
    /// Those that have no error.
    Sound,
    /// Only the limits and the checking are needed.
    None,
    /// Those that lack an answer file, and with `overwrite` those that have one.
    ToAnswer { overwrite: bool },
    /// Those that have a generator, made anew whatever is on disk.
    Generated,
}

impl Tests {
    /// Whether the work has to stop for this.
    pub fn are_stopped_by(self, finding: &Finding) -> bool {
        let most_spoilt = match self {
            Self::EvenUnanswered if finding.code == FindingCode::MissingAnswer => return false,
            Self::All | Self::EvenUnanswered => None,
            Self::ToAnswer { .. } | Self::Generated => Some(Scope::Answer),
            Self::Sound => Some(Scope::SomeTests),
            Self::None => Some(Scope::AllTests),
        };
        finding.is_error() && Some(finding.code.scope()) > most_spoilt
    }

    pub(super) fn include(self, test: &Test) -> bool {
        match (self, &test.answer.origin) {
            (Self::ToAnswer { overwrite }, Origin::OnDisk) => overwrite,
            // The reference may print something as it fails.
            (Self::ToAnswer { .. }, Origin::Unchecked) => !test.has_table,
            (Self::ToAnswer { .. }, origin) => *origin == Origin::Missing,
            (Self::Generated, _) => test.origins(true).0.is_made(),
            _ => true,
        }
    }

    pub(super) fn are_to_answer(self) -> bool {
        matches!(self, Self::ToAnswer { .. })
    }
}

impl From<Tests> for Needs {
    fn from(tests: Tests) -> Self {
        Self { tests, ..Self::default() }
    }
}
