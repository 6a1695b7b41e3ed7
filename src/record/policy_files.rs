//! Which files a class's grades were worked out with. What they said is no part of the record.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// In a record, a relative path starts from the folder in which the class was graded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyFiles {
    pub assignment: Option<PathBuf>,
    pub decisions: Option<PathBuf>,
    /// Those after the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_decisions: Vec<PathBuf>,
}

impl PolicyFiles {
    pub fn new(assignment: Option<PathBuf>, decisions: Vec<PathBuf>) -> Self {
        let mut decisions = decisions.into_iter();
        Self { assignment, decisions: decisions.next(), more_decisions: decisions.collect() }
    }

    pub fn all_decisions(&self) -> impl Iterator<Item = &Path> {
        self.decisions.iter().chain(&self.more_decisions).map(PathBuf::as_path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.assignment.as_deref().into_iter().chain(self.all_decisions())
    }

    pub fn map(&self, change: &dyn Fn(&Path) -> Option<PathBuf>) -> Self {
        let decisions = self.all_decisions().filter_map(change).collect();
        Self::new(self.assignment.as_deref().and_then(change), decisions)
    }

    /// Where this names no file, that of `other`.
    pub fn or(self, other: Self) -> Self {
        let assignment = self.assignment.clone().or(other.assignment.clone());
        Self { assignment, ..if self.decisions.is_some() { self } else { other } }
    }
}
