//! Keeps the decisions that a results folder was drawn with, to tell what has become of their rows.
//!
//! A row that was deleted no longer counts, and a copy of its file is kept. But one person's
//! `decisions.csv` cannot erase another's by taking its place.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::gradebook::{Decision, Decisions};
use crate::base::message::Remarks;
use crate::base::{store, text};
use crate::record::ResultsFolder;

const FILE: &str = "decided.json";

/// A file of decisions as it once was.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// As the record names it.
    pub name: PathBuf,
    pub text: String,
    /// Set once another file has taken its place: the grades that a later file has had rows about.
    pub superseded: Option<Vec<String>>,
}

impl Snapshot {
    fn rows(&self) -> Vec<Decision> {
        Decisions::parse(&*self.text).map(|it| it.rows).unwrap_or_default()
    }

    fn grades(&self) -> HashSet<String> {
        self.rows().iter().map(Decision::grade_key).collect()
    }

    /// An edit leaves some row, or else adds none.
    fn is_replaced_among(&self, current: &[Snapshot]) -> bool {
        let successor = current.iter().find(|it| it.name == self.name).map(Self::grades);
        successor.is_some_and(|it| !it.is_empty() && it.is_disjoint(&self.grades()))
    }
}

fn stored(results: &Path) -> Vec<Snapshot> {
    let bytes = std::fs::read(ResultsFolder::work_file(results, FILE)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// Newest first: each replaced file with rows about grades that `current` says nothing of, and those rows.
pub fn recall(results: &Path, current: &[Snapshot]) -> Vec<(Snapshot, Decisions)> {
    let present: HashSet<_> = current.iter().flat_map(Snapshot::grades).collect();
    let standing = stored(results).into_iter().filter_map(|mut snapshot| {
        let earlier = snapshot.superseded.take();
        let earlier = earlier.or_else(|| snapshot.is_replaced_among(current).then(Vec::new))?;
        let (earlier, mut rows) = (HashSet::<_>::from_iter(earlier), snapshot.rows());
        let is_superseded = |key: &String| present.contains(key) || earlier.contains(key);
        let superseded = rows.extract_if(.., |row| is_superseded(&row.grade_key()));
        snapshot.superseded = Some(superseded.map(|row| row.grade_key()).collect());
        rows.iter_mut().for_each(|row| row.has_vanished = true);
        (!rows.is_empty()).then(|| (snapshot, Decisions::of_rows(rows)))
    });
    standing.collect()
}

/// Copies into `kept/` each file that counted until now, and has rows about grades that none of
/// `snapshots` has.
pub fn keep_deleted(results: &Path, snapshots: &[Snapshot], remarks: Remarks) -> io::Result<()> {
    let present: HashSet<_> = snapshots.iter().flat_map(Snapshot::grades).collect();
    for old in stored(results).iter().filter(|it| it.superseded.is_none()) {
        let mut deleted = old.rows();
        deleted.retain(|row| !present.contains(&row.grade_key()));
        if deleted.is_empty() {
            continue;
        }
        let hash = blake3::hash(old.text.as_bytes()).to_hex();
        let copy = results.join(format!("kept/decisions-{:.8}.csv", hash.as_str()));
        store::refresh(&copy, old.text.as_bytes())?;
        (remarks.note)(&format!(
            "what {} said about {} no longer counts. That version is kept as {}",
            old.name.display(),
            text::list(deleted.iter().map(|row| &row.student)),
            copy.display()
        ));
    }
    Ok(())
}

pub fn remember(results: &Path, snapshots: &[Snapshot]) -> io::Result<()> {
    let path = ResultsFolder::work_file(results, FILE);
    if snapshots.is_empty() && !path.exists() {
        return Ok(());
    }
    store::replace(&path, |out| out.write_all(&serde_json::to_vec(snapshots)?))
}
