//! The parts of a record that only `grade` fills in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Identity, Moment, PolicyFiles, RosterSheet, Similarity, Status};

/// A graded class. It has one result for each student and problem, by student and then by problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Class {
    /// The name of the folder or archive.
    pub title: String,
    /// Like the next two, it is written by `report::json`, as the gradebook has it.
    #[serde(skip_serializing)]
    pub students: Vec<Student>,
    /// What the teacher should look at.
    #[serde(skip_serializing)]
    pub attention: Vec<Attention>,
    /// In a file, the items that a decision had answered. Reading puts them back in `attention`.
    #[serde(skip_serializing)]
    pub settled: Vec<Attention>,
    /// By problem, in test order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<super::TestData>,
    /// The scores that differ from the previous grading into the same folder.
    pub changes: Vec<Change>,
    /// By problem: the tests that its reference passed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub confirmed: BTreeMap<String, Vec<String>>,
    /// One for each problem. Of the shards, one has it for the whole class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similarity: Vec<Similarity>,
    /// The file of `--roster`, so that `upload.csv` can be written again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roster: Option<RosterSheet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_files: Option<PolicyFiles>,
    #[serde(skip_serializing_if = "Identity::is_empty")]
    pub assignment: Identity,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    /// Unique within the class.
    pub id: String,
    /// Empty if it is not known.
    pub name: String,
    pub late: bool,
    /// Repairs and choices that concern all of the student's work.
    pub notes: Vec<String>,
    /// Those of `notes` that the student is not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub staff_notes: Vec<String>,
    /// The student's other ids on the roster, such as a login or an e-mail address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    /// When the last attempt was handed in, as the download or the roster gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_in: Option<Moment>,
    /// That time as it was written, where it has no single reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread_time: Option<String>,
    /// The class's due time, where the LMS gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Moment>,
    /// As a worksheet states it: from the student's own due time, and cut to its two largest units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_late: Option<u64>,
    /// The student's own due time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension: Option<Moment>,
    /// The student may have a due time of their own that cannot be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_unread_extension: bool,
    /// The team whose work this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// The name by which Moodle imports feedback files, such as
    /// `Student One_4711_assignsubmission_file_`. The members of a team may share one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moodle_folder: Option<String>,
}

impl Student {
    pub fn note_for_staff(&mut self, note: String) {
        self.staff_notes.push(note.clone());
        self.notes.push(note);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    pub kind: Concern,
    pub student: Option<String>,
    pub problem: Option<String>,
    pub message: String,
}

/// Most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    JudgeError,
    /// There is a total, but the upload cannot take it.
    NotUploaded,
    /// The problem is broken, so it was graded for nobody.
    ReferenceFailed,
    AnswerCodePage,
    SourceCodePage,
    /// A program fails for want of a library that this machine does not have.
    MissingLibrary,
    /// A program passes a test on one run, and fails it on another.
    ScoreVaries,
    /// A program may break `forbid` in a way that the judge cannot see.
    RuleUnchecked,
    /// A lower score is better, and a failed test leaves the program without one.
    NoSum,
    /// Most students fail for one reason, which is then likely the assignment's or this machine's.
    SharedCause,
    /// Two marks were made apart, and differ.
    Clash,
    /// A decision names a file that has not been judged.
    NeedsGrading,
    /// A decision was about other sources than those that were judged.
    WorkChanged,
    /// Most students agree on another output for a test.
    SuspectAnswer,
    /// A student handed in a file that a test may expect the program to write.
    LeftoverFile,
    UnreadableArchive,
    SeveralCandidates,
    NotRecognised,
    OnHold,
    LatenessUnknown,
    /// The last attempt counts, but an earlier one would earn more.
    BetterAttempt,
    /// A rule or a decision may not do what was meant.
    PolicyDoubt,
    NotOnRoster,
    /// The roster lacks the ids that the download has.
    JoinedByName,
    /// Moodle could give a team's feedback to another student.
    PagesWithheld,
    /// The work was graded, though the student has not submitted it.
    Draft,
    NoSubmission,
    ProblemMissing,
    /// A notebook has points that only a person can give.
    MarkedByHand,
    ManualMissing,
    Late,
}

impl Concern {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::JudgeError => "judge error",
            Self::NotUploaded => "not uploaded",
            Self::ReferenceFailed => "the reference fails",
            Self::AnswerCodePage => "answers in another code page",
            Self::SourceCodePage => "source in another code page",
            Self::MissingLibrary => "library not installed",
            Self::ScoreVaries => "score varies",
            Self::NoSum => "no sum of costs",
            Self::RuleUnchecked => "rule to check by hand",
            Self::SharedCause => "most of the class fails alike",
            Self::Clash => "marks that clash",
            Self::NeedsGrading => "needs grading again",
            Self::WorkChanged => "work changed since the decision",
            Self::LatenessUnknown => "lateness to decide",
            Self::BetterAttempt => "an earlier attempt is better",
            Self::PolicyDoubt => "check the rules and decisions",
            Self::MarkedByHand => "cells to mark by hand",
            Self::ManualMissing => "manual column not filled in",
            Self::SuspectAnswer => "answer probably wrong",
            Self::LeftoverFile => "a handed-in file may be an old output",
            Self::UnreadableArchive => Status::UnreadableArchive.meaning(),
            Self::SeveralCandidates => Status::SeveralCandidates.meaning(),
            Self::NotRecognised => Status::NotRecognised.meaning(),
            Self::OnHold => Status::OnHold.meaning(),
            Self::NotOnRoster => "not on the roster",
            Self::JoinedByName => "joined by name",
            Self::PagesWithheld => "feedback left out",
            Self::Draft => "draft",
            Self::NoSubmission => Status::NoSubmission.meaning(),
            Self::ProblemMissing => Status::ProblemMissing.meaning(),
            Self::Late => "late",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub student: String,
    pub problem: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

/// One file of a submission, cut short if it is long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub text: String,
}

/// One of a student's files that was not judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnusedFile {
    /// The name that chooses it in a decision.
    pub name: String,
    pub text: String,
    /// It could be judged.
    pub is_source: bool,
}
