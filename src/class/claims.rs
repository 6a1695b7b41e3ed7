//! Remembers which problems `assignment.toml` and `decisions.csv` were used with, so that one lab's
//! never reach the next unless a flag names them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::gradebook::{Assignment, Decisions};
use crate::base::{store, text};
use crate::record::Identity;

/// It lies beside those files, so that it goes with them when a lab is moved or copied.
const FILE: &str = ".judge-labs.json";

/// Hashes of what a file says. One that has none in common with an earlier file is a new file.
#[derive(Default, Serialize, Deserialize)]
pub struct Gist {
    /// Of its very words.
    exact: BTreeSet<String>,
    /// Of what they are about, which outlasts an edit.
    topics: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    problems: Identity,
    gist: Gist,
}

pub struct Claims {
    path: PathBuf,
    by_name: BTreeMap<String, Claim>,
}

fn hash(text: String) -> String {
    format!("{:.12}", blake3::hash(text.as_bytes()).to_hex().as_str())
}

impl Gist {
    pub fn of_assignment(rules: &Assignment) -> Self {
        if *rules == Assignment::default() {
            return Self::default();
        }
        let topics = [format!("title {:?}", rules.title), format!("due {:?}", rules.due)];
        Self { exact: [hash(format!("{rules:?}"))].into(), topics: topics.map(hash).into() }
    }

    pub fn of_decisions(sheet: &Decisions) -> Self {
        let exact = sheet.rows.iter().map(|it| {
            format!("{:?}", (it.grade_key(), it.score, it.adjust, it.days_late, &it.comment))
        });
        let topics = sheet.rows.iter().map(|it| it.grade_key());
        Self { exact: exact.map(hash).collect(), topics: topics.map(hash).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty()
    }

    fn resembles(&self, other: &Self) -> bool {
        !self.exact.is_disjoint(&other.exact) || !self.topics.is_disjoint(&other.topics)
    }
}

impl Claims {
    pub fn in_folder(folder: &Path) -> Self {
        let path = folder.join(FILE);
        let by_name = serde_json::from_slice(&std::fs::read(&path).unwrap_or_default());
        Self { path, by_name: by_name.unwrap_or_default() }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The problems that the file belongs to, if none of them is one of `own`.
    pub fn other_owner(&self, name: &str, gist: &Gist, own: &Identity) -> Option<String> {
        let claim = self.by_name.get(name).filter(|it| it.gist.resembles(gist))?;
        (!claim.problems.shares_a_problem_with(own)).then(|| text::list(claim.problems.names()))
    }

    /// Notes that the file, which is empty if it is gone, was used with `own`.
    pub fn note(&mut self, name: &str, gist: Gist, own: &Identity) {
        let earlier = self.by_name.get_mut(name);
        if gist.is_empty() {
            // Whatever is written there next is a new file, unless the old one is put back.
            return earlier.into_iter().for_each(|it| it.gist.topics.clear());
        }
        let mut problems = own.clone();
        // Two labs may share a file, as long as it stays as it is.
        let is_shared =
            |it: &&mut Claim| it.gist.exact == gist.exact || it.problems.shares_a_problem_with(own);
        if let Some(earlier) = earlier.filter(is_shared) {
            problems.absorb(&earlier.problems);
        }
        self.by_name.insert(name.to_owned(), Claim { problems, gist });
    }

    pub fn save(&self) -> io::Result<()> {
        if self.by_name.is_empty() {
            return Ok(());
        }
        store::refresh(&self.path, &serde_json::to_vec(&self.by_name)?)
    }
}
