//! Suites that are run both here and under their framework's own runner, which must agree on every
//! test. Each family of frameworks has a file of its own.

mod java;
mod javascript;
mod native;
mod python;

use std::collections::BTreeMap;

use crate::common::Workspace;

/// What a framework's own runner made of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Own {
    Passed,
    Failed,
    /// Skipped, or expected to fail.
    LeftOut,
}

pub struct Suite<'a> {
    /// What it covers.
    pub name: &'a str,
    /// `problem.toml`.
    pub settings: &'a str,
    /// The teacher's and the student's, by their paths.
    pub files: &'a [(&'a str, &'a str)],
    pub submission: &'a [(&'a str, &'a str)],
}

/// `own_runner` gets a working folder with the teacher's files laid over the student's. It gives each
/// test by the judge's name for it, and may leave out one that it never started.
#[track_caller]
pub fn agree(suite: &Suite, own_runner: impl FnOnce(&Workspace) -> BTreeMap<String, Own>) {
    let (ours, theirs) = (Workspace::new(), Workspace::new());
    for (folder, files) in [("mine", suite.submission), ("problem", suite.files)] {
        for (name, content) in files {
            ours.write(format!("{folder}/{name}"), content);
            theirs.write(name, content);
        }
    }
    let mut own = own_runner(&theirs);
    for kind in [Own::Passed, Own::Failed] {
        assert!(own.values().any(|it| *it == kind), "{}: no test {kind:?}: {own:?}", suite.name);
    }

    ours.write("problem/problem.toml", suite.settings);
    let result = ours.json(&["run", "mine", "-p", "problem"]).result();
    let mut judged = BTreeMap::new();
    for test in result["tests"].as_array().expect("a list") {
        let name = test["name"].as_str().expect("a name");
        let is_skipped =
            test["message"].as_str().is_some_and(|it| it.starts_with("it was skipped"));
        let kind = match test["verdict"].as_str() {
            Some("AC") => Own::Passed,
            Some("JE" | "SKIP") => panic!("{}: {test:#}", suite.name),
            _ if is_skipped => continue,
            _ => Own::Failed,
        };
        own.entry(name.to_owned()).or_insert(Own::Failed);
        judged.insert(name.to_owned(), kind);
    }
    own.retain(|name, kind| *kind != Own::LeftOut || judged.contains_key(name));
    assert_eq!(judged, own, "{}: {result:#}", suite.name);
}
