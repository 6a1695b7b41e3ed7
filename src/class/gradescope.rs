//! Gradescope's `submission_metadata.json`, as far as it tells when work was handed in and due.

use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use crate::base::text;
use crate::base::units::ByteSize;
use crate::record::{Moment, Student};

/// It holds the whole result of each earlier submission.
const LARGEST_FILE: ByteSize = ByteSize::mib(256);

#[derive(Deserialize)]
pub struct Metadata {
    created_at: Moment,
    assignment: Option<Dates>,
    #[serde(default)]
    users: Vec<User>,
}

#[derive(Deserialize)]
struct Dates {
    due_date: Option<Moment>,
}

#[derive(Deserialize)]
struct User {
    /// The dates that hold for this user, with any extension.
    assignment: Option<Dates>,
}

impl Metadata {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let attempt =
            || anyhow::Ok(serde_json::from_slice(&text::read_bytes(path, LARGEST_FILE)?)?);
        attempt().with_context(|| format!("cannot use the metadata {}", path.display()))
    }

    /// In a group, the latest extension counts for all.
    pub fn fill_in(&self, student: &mut Student) {
        let due = self.assignment.as_ref().and_then(|dates| dates.due_date);
        let own = self.users.iter().filter_map(|user| user.assignment.as_ref()?.due_date).max();
        let extension = own.filter(|&own| due.is_some_and(|due| own > due));
        let delay = match (self.created_at, extension.or(due)) {
            (Moment::Exact(time, _), Some(Moment::Exact(due, _))) => {
                Some(time.duration_since(due).as_secs())
            }
            _ => None,
        };
        (student.handed_in, student.due, student.extension) =
            (Some(self.created_at), due, extension);
        student.seconds_late = delay.map(|seconds| seconds.max(0).unsigned_abs());
        student.late = student.seconds_late.is_some_and(|seconds| seconds > 0);
    }
}
