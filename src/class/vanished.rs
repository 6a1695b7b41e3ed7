//! Keeps the decisions that a results folder was drawn with, so that one person's `decisions.csv`
//! cannot erase another's by taking its place.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::gradebook::Decisions;
use crate::base::store;
use crate::record::ResultsFolder;

const FILE: &str = "decided.json";

/// A file of decisions as it once was.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// As the record names it.
    pub name: PathBuf,
    pub text: String,
    /// The grades whose rows a later version of the file has had.
    pub superseded: Vec<String>,
}

/// Newest first: each snapshot with rows about grades that `present` says nothing of, and those rows.
pub fn recall(results: &Path, present: &[Decisions]) -> Vec<(Snapshot, Decisions)> {
    let bytes = std::fs::read(ResultsFolder::work_file(results, FILE)).unwrap_or_default();
    let snapshots: Vec<Snapshot> = serde_json::from_slice(&bytes).unwrap_or_default();
    let present: HashSet<_> =
        present.iter().flat_map(|it| &it.rows).map(|it| it.grade_key()).collect();
    let standing = snapshots.into_iter().filter_map(|mut snapshot| {
        let mut rows = Decisions::parse(&*snapshot.text).ok()?.rows;
        let earlier: HashSet<_> = snapshot.superseded.drain(..).collect();
        rows.retain_mut(|row| {
            let key = row.grade_key();
            row.has_vanished = !present.contains(&key) && !earlier.contains(&key);
            snapshot.superseded.extend((!row.has_vanished).then_some(key));
            row.has_vanished
        });
        (!rows.is_empty()).then(|| (snapshot, Decisions::of_rows(rows)))
    });
    standing.collect()
}

pub fn remember(results: &Path, snapshots: &[Snapshot]) -> io::Result<()> {
    let path = ResultsFolder::work_file(results, FILE);
    if snapshots.is_empty() && !path.exists() {
        return Ok(());
    }
    store::replace(&path, |out| out.write_all(&serde_json::to_vec(snapshots)?))
}
