//! The result of one submission on one problem.

use super::{
    Attempts, Doubt, FittingLimits, Kib, Millis, STOPPED_EARLY, SourceText, TestResult, UnusedFile,
};
use crate::base::failure::{Blame, Failure};
use crate::base::message::{Message, Note, Reader};
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// One submission on one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub problem: String,
    pub submission: String,
    pub student: Option<String>,
    pub language: Option<String>,
    pub status: Status,
    /// `None` unless it was judged.
    pub verdict: Option<Verdict>,
    /// `None` for a judge error, for work that only the teacher can place, and for costs of which
    /// one is missing.
    pub score: Option<f64>,
    pub max_score: f64,
    #[serde(default, skip_serializing_if = "Scale::is_usual")]
    pub scale: Scale,
    #[serde(default)]
    pub message: String,
    /// Those with which `message` ends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// What students read in place of `message`, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_message: Option<String>,
    /// Whose failure a judge error is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// Its CE is for a rule of the assignment, and not from a compiler.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub broke_rule: bool,
    /// Why a program that was judged has no score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    #[serde(default)]
    pub notes: Vec<String>,
    /// Those of `notes` that students are not shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub staff_notes: Vec<String>,
    /// Under `verify`: what it was meant to get, and whether it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default)]
    pub as_expected: Option<bool>,
    /// Under `verify`: the time limits under which it would keep its label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fitting_limits: Option<FittingLimits>,
    /// With its language's allowance.
    #[serde(default)]
    pub time_limit_ms: Option<Millis>,
    #[serde(default)]
    pub memory_limit_kib: Option<Kib>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    #[serde(default)]
    pub tests: Vec<TestResult>,
    /// Kept by `grade`, and for an HTML report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceText>,
    /// Of its files, where `sources` does not hold all that is in them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_hash: Option<String>,
    /// Where there are several: the main file of each, by the name that chooses it in a decision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<SourceText>,
    /// The student's other files that may be for this problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused_files: Vec<UnusedFile>,
    /// The `file` of the decision that chose the program, as it was written there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen_file: Option<String>,
    /// Where a student has several, or the problem has a time of hand-in of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<Attempts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Judged,
    /// Under `verify`, its language is not installed. Under `stress`, it ran cleanly but nothing checked
    /// its output.
    Unchecked,
    /// The student handed in nothing.
    NoSubmission,
    /// The student handed in work, but none for this problem.
    ProblemMissing,
    /// Like the last, but some of the student's files could not be placed.
    NotRecognised,
    /// Several programs could be the one for this problem.
    SeveralCandidates,
    UnreadableArchive,
    /// There is no work, but some may still come, or may be a team's.
    OnHold,
}

/// How a score relates to `max_score`. Only the usual kind can be scaled into a grade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    #[default]
    OutOfMaximum,
    /// The checker gives the points, and the problem states no limit to them.
    NoMaximum,
    LowerIsBetter,
}

impl Scale {
    pub fn is_usual(&self) -> bool {
        *self == Self::OutOfMaximum
    }
}

impl Status {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Judged => "judged",
            Self::Unchecked => "not checked",
            Self::NoSubmission => "no submission",
            Self::ProblemMissing => "problem missing",
            Self::NotRecognised => "file not recognised",
            Self::SeveralCandidates => "several candidates",
            Self::UnreadableArchive => "unreadable archive",
            Self::OnHold => "on hold",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
    pub passed: usize,
    pub tests: usize,
}

impl GroupResult {
    pub fn is_passed(&self) -> bool {
        self.verdict == Verdict::Ac && self.passed == self.tests
    }
}

impl SubmissionResult {
    pub fn add_notes<'a>(&mut self, notes: impl IntoIterator<Item = &'a Note>) {
        for note in notes {
            self.notes.push(note.text.clone());
            self.staff_notes.extend((note.reader == Reader::Staff).then(|| note.text.clone()));
        }
    }

    /// Ends it as a compile error, which scores nothing, or else as a judge error, with no score.
    pub fn failed(self, failure: &Failure) -> Self {
        let is_own = failure.blame == Blame::Submission;
        Self {
            verdict: Some(if is_own { Verdict::Ce } else { Verdict::Je }),
            score: (is_own && !self.is_sum_of_costs()).then_some(0.0),
            blame: (!is_own).then_some(failure.blame),
            broke_rule: is_own && failure.message.is_breach,
            doubt: None,
            message: failure.to_string(),
            hints: failure.message.hint_texts(),
            student_message: failure.message.for_students(),
            ..self
        }
    }

    /// A scorer gives its tests costs, so that 0 would be the best score of all.
    fn is_sum_of_costs(&self) -> bool {
        self.scale == Scale::LowerIsBetter && self.max_score == 0.0
    }

    /// Whether its own failure leaves it without a score.
    pub fn lacks_sum(&self) -> bool {
        let has_failed = self.verdict.is_some_and(|it| it != Verdict::Je);
        self.is_sum_of_costs() && has_failed && self.score.is_none() && self.doubt.is_none()
    }

    pub fn explanation(&self) -> Message {
        Message::of_record(&self.message, &self.hints)
    }

    /// Its verdict or its status, in words.
    pub fn outcome(&self) -> &'static str {
        match self.verdict {
            Some(Verdict::Ce) if self.broke_rule => "rule broken",
            Some(verdict) => verdict.meaning(),
            None => self.status.meaning(),
        }
    }

    /// Its student, or else its own name.
    pub fn who(&self) -> &str {
        self.student.as_deref().unwrap_or(&self.submission)
    }

    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|test| test.verdict == Verdict::Ac).count()
    }

    /// Whether tests that count were left out, so that its score says nothing.
    pub fn stopped_early(&self) -> bool {
        self.tests.iter().any(|it| it.verdict == Verdict::Skip && it.message == STOPPED_EARLY)
    }

    /// The test that gave it its verdict.
    pub fn deciding_test(&self) -> Option<&TestResult> {
        let with =
            |wanted: fn(Verdict) -> bool| self.tests.iter().find(|test| wanted(test.verdict));
        with(|verdict| verdict == Verdict::Je).or_else(|| with(Verdict::is_failure))
    }

    pub fn slowest(&self) -> Option<Duration> {
        self.tests.iter().filter_map(|test| test.cpu_ms).max().map(|time| time.0)
    }

    pub fn peak_memory(&self) -> Option<ByteSize> {
        self.tests.iter().filter_map(|test| test.memory_kib).max().map(Kib::size)
    }
}
