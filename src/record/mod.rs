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
mod figures;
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
mod submission;
mod test;
mod test_data;

use serde::{Deserialize, Serialize};

use crate::base::finding::Finding;
use crate::sandbox::Level;
pub use attempts::{Attempt, Attempts};
pub use class::{Attention, Change, Class, Concern, SourceText, Student, UnusedFile};
pub use contents::Contents;
pub use crash::Crash;
pub use doubt::Doubt;
pub use evidence::{DataFile, Evidence, Sought};
pub use figures::{Kib, Millis};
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
pub use submission::{GroupResult, Scale, Status, SubmissionResult};
pub use test::{Credit, TestResult};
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
