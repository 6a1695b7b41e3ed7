//! Tells whether a grading is of the same assignment as an earlier one.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::intake::{Found, Work};
use crate::base::paths;
use crate::compile::sources::member::start_of;
use crate::problem::Package;
use crate::record::{Identity, Record};

const MOST_TESTS: usize = 24;
const START_BYTES: u64 = 4096;

/// A problem is known by any whole test, so it may move, and by any input in its place, so its
/// answers may be mended.
pub fn of_problems(problems: &[Arc<Package>]) -> Identity {
    let mut identity = Identity::default();
    for problem in problems {
        let home = paths::destination(problem.home());
        let home = home.as_os_str().as_bytes();
        let (mut tests, mut placed) = (BTreeSet::new(), BTreeSet::new());
        for test in &problem.tests {
            let [input, answer] = [&test.input, &test.answer]
                .map(|file| start_of(&file.path, START_BYTES).unwrap_or_default());
            if !input.is_empty() || !answer.is_empty() {
                tests.insert(hash('t', &input, &answer));
            }
            placed.extend((!input.is_empty()).then(|| hash('p', home, &input)));
        }
        for file in &problem.unit_tests.files {
            tests.insert(hash('t', file.name.as_bytes(), &file.bytes));
            placed.insert(hash('p', home, file.name.as_bytes()));
        }
        if placed.is_empty() {
            placed.insert(hash('p', home, &[]));
        }
        let [tests, placed] =
            [tests, placed].map(|it| Vec::from_iter(it.into_iter().take(MOST_TESTS)));
        // A stamp has only the first few, and needs both kinds.
        for traits in [&placed[..1], &tests, &placed] {
            identity.add(&problem.name, traits);
        }
    }
    identity
}

fn hash(kind: char, first: &[u8], second: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    // Git changes line ends from one machine to the next.
    for part in [first, second] {
        let bytes: Vec<_> =
            part.trim_ascii_end().iter().copied().filter(|&it| it != b'\r').collect();
        hasher.update(&bytes).update(&[0]);
    }
    format!("{kind}{:.8}", hasher.finalize().to_hex().as_str())
}

/// Where every test of a problem has changed, the students' programs show that it is the same one.
pub(super) fn has_same_work(earlier: &Record, work: &[Work], problems: &[Arc<Package>]) -> bool {
    problems.iter().enumerate().any(|(at, problem)| {
        let results = earlier.results.iter().filter(|it| it.problem == problem.name);
        let before: HashSet<_> =
            results.filter_map(|it| Some((it.who(), &it.sources.first()?.text))).collect();
        let now = work.iter().filter_map(|work| match &work.found[at] {
            Found::Program(it) => Some((&*work.student.id, &it.sources.first()?.text)),
            Found::Nothing(..) => None,
        });
        now.filter(|it| before.contains(it)).count() * 2 > before.len()
    })
}
