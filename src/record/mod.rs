//! The results, as `results.json` holds them.
//!
//! Every later version must read what this one writes. So a field is never renamed or given a new
//! meaning, and a new one has a default.

mod attempts;
mod class;
mod contents;
mod crash;
mod doubt;
mod evidence;
mod fitting;
mod harden;
mod identity;
mod journal;
mod ledger;
mod moment;
mod policy_files;
mod results_folder;
mod shard;
mod sheet;
mod similarity;
pub mod stored;
mod stress;
mod test_data;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::failure::{Blame, Failure};
use crate::base::finding::Finding;
use crate::base::message::{Message, Note, Reader};
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::sandbox::Level;
pub use attempts::{Attempt, Attempts};
pub use class::{Attention, Change, Class, Concern, SourceText, Student, UnusedFile};
pub use contents::Contents;
pub use crash::Crash;
pub use doubt::Doubt;
pub use evidence::{DataFile, Evidence, Sought};
pub use fitting::{FittingLimits, LimitBound};
pub use harden::{Harden, HardenedProblem, MissedMutant, ProposedTest, quoted};
pub use identity::Identity;
pub use journal::Journal;
pub use ledger::{Author, Ledger};
pub use moment::Moment;
pub use policy_files::PolicyFiles;
pub use results_folder::{ResultsFolder, UPLOAD_FILE};
pub use shard::{Host, MOST_SHARDS, ProblemStamp, Shard, ShardInfo};
pub use sheet::{CommentCell, GradeCell, Lms, RosterSheet};
pub use test_data::{SharedInputs, TestData};

pub use similarity::{Lines, Match, SimilarPair, Similarity};
pub use stress::{Count, Find, Growth, LargeRun, Largest, Round, Shrinking, Stress};

pub const FORMAT: u32 = 1;
/// The message of a test that was skipped only to save time.
pub const STOPPED_EARLY: &str = "an earlier test failed";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    #[serde(default)]
    pub command: Workflow,
    /// The weakest level that any run had.
    pub sandbox: Level,
    pub results: Vec<SubmissionResult>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
    /// Its `command` is `run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stress: Option<Stress>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harden: Option<Harden>,
    /// Set if this is only one part of the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardInfo>,
    /// Where each shard ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<Host>,
}

/// The command that made a record, which decides how it is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    #[default]
    Run,
    Verify,
    Grade,
    Harden,
}

impl std::fmt::Display for Workflow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The teacher's advice, kept only where the program failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Its points come on top of the maximum.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bonus: bool,
    pub verdict: Verdict,
    pub cpu_ms: Option<Millis>,
    pub wall_ms: Option<Millis>,
    pub memory_kib: Option<Kib>,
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
    #[serde(default)]
    pub reused: bool,
    /// Students may see its data.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub visible: bool,
    /// Set when a checker gave it something other than all or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// The judge ended the run, so its figures are only a lower bound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_stopped: bool,
    /// A signal ended the run, which leaves no report of its own.
    #[serde(skip)]
    pub was_signalled: bool,
    /// Another run of the same test earned other points.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    /// The same for rejected outputs with the same tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash: Option<Box<Crash>>,
    /// Kept for every failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// Of the test's worth, from 0 to 1.
    Fraction(f64),
    Points(f64),
}

/// A time, stored as milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Millis(pub Duration);

impl From<Duration> for Millis {
    /// Rounds to what is stored, so that a record reads back as it was.
    fn from(time: Duration) -> Self {
        Self(Duration::from_micros(time.as_micros() as u64))
    }
}

impl From<Millis> for f64 {
    fn from(time: Millis) -> Self {
        time.0.as_micros() as f64 / 1000.0
    }
}

impl TryFrom<f64> for Millis {
    type Error = &'static str;

    fn try_from(millis: f64) -> Result<Self, Self::Error> {
        let time = Duration::from_micros((millis * 1000.0).round() as u64);
        (millis >= 0.0).then_some(Self(time)).ok_or("a time is negative")
    }
}

/// A size, stored as KiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kib(u64);

impl From<ByteSize> for Kib {
    fn from(size: ByteSize) -> Self {
        Self(size.as_kib())
    }
}

impl Kib {
    pub fn size(self) -> ByteSize {
        ByteSize::kib(self.0)
    }
}

impl Record {
    /// Which assignment its grades belong to.
    pub fn identity(&self) -> Identity {
        let stored =
            self.class.as_ref().map(|it| it.assignment.clone()).filter(|it| !it.is_empty());
        stored.unwrap_or_else(|| Identity::of_names(self.results.iter().map(|it| &*it.problem)))
    }

    pub fn new(sandbox: Level, results: Vec<SubmissionResult>, findings: Vec<Finding>) -> Self {
        Self {
            format: FORMAT,
            command: Workflow::Run,
            sandbox,
            results,
            findings,
            class: None,
            stress: None,
            harden: None,
            shard: None,
            hosts: Vec::new(),
        }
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

impl TestResult {
    /// A result with no figures.
    pub fn new(name: &str, verdict: Verdict, message: impl Into<Message>) -> Self {
        let message = message.into();
        Self {
            name: name.to_owned(),
            title: None,
            hint: None,
            bonus: false,
            verdict,
            cpu_ms: None,
            wall_ms: None,
            memory_kib: None,
            message: message.to_string(),
            hints: message.hint_texts(),
            student_message: message.for_students(),
            blame: None,
            reused: false,
            visible: false,
            credit: None,
            was_stopped: false,
            was_signalled: false,
            varies: false,
            output_hash: None,
            crash: None,
            evidence: None,
        }
    }

    pub fn explanation(&self) -> Message {
        Message::of_record(&self.message, &self.hints)
    }

    /// What a scorer or a checker gave it, where that is a number of points.
    pub fn points(&self) -> Option<f64> {
        if let Some(Credit::Points(points)) = self.credit { Some(points) } else { None }
    }

    /// What follows its name wherever that is shown to people. It may be empty.
    pub fn caption(&self) -> String {
        let parts = self.title.as_deref().into_iter().chain(self.bonus.then_some("(bonus)"));
        Vec::from_iter(parts).join(" ")
    }

    /// What a judge error was.
    pub fn failure(self) -> Failure {
        Failure { blame: self.blame.unwrap_or(Blame::Problem), message: self.explanation() }
    }

    /// Its message as that of the whole submission.
    pub fn as_reason(&self) -> Message {
        self.explanation().after(&format!("test {}: ", self.name))
    }

    /// Drops whatever a run of it showed, so that the result is the same had it never started.
    pub fn skip(&mut self, reason: String) {
        *self = Self {
            title: self.title.take(),
            bonus: self.bonus,
            visible: self.visible,
            ..Self::new(&self.name, Verdict::Skip, reason)
        };
    }
}
