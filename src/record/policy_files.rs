//! Which files a class's grades were worked out with. What they said is no part of the record.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// In a record, a relative path starts from the folder in which the class was graded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyFiles {
    pub assignment: Option<PathBuf>,
    pub decisions: Option<PathBuf>,
}

impl PolicyFiles {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.assignment.iter().chain(&self.decisions).map(PathBuf::as_path)
    }

    pub fn map(&self, change: &dyn Fn(&Path) -> Option<PathBuf>) -> Self {
        let [assignment, decisions] =
            [&self.assignment, &self.decisions].map(|it| change(it.as_deref()?));
        Self { assignment, decisions }
    }

    /// Where this names no file, that of `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            assignment: self.assignment.or(other.assignment),
            decisions: self.decisions.or(other.decisions),
        }
    }
}
