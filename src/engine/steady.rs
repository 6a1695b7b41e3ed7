//! Makes sure that a test is judged on the files that its problem was read with.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;

use super::{Case, Engine, Ready};
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::problem::Data;
use crate::record::TestResult;

/// Changes whenever one of a test's files is written, replaced or removed.
#[derive(Clone, Copy, PartialEq)]
pub struct FileStamp(u64);

impl FileStamp {
    pub fn of(problem: &Ready, case: Case) -> Self {
        let data = [case.input, case.answer].into_iter().filter_map(|data| match data {
            Data::File { path, .. } => Some(path),
            Data::Bytes(_) => None,
        });
        let mut hasher = DefaultHasher::new();
        let placed =
            problem.package().shared_files().chain(&case.test.files).chain(&case.test.writes);
        for path in data.chain(placed.map(|(_, path)| path.as_path())) {
            let file = path.metadata().ok();
            file.map(|it| (it.ino(), it.size(), it.ctime(), it.ctime_nsec())).hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

/// Gives what `judge` gives, unless the test's files changed before or meanwhile. Files that were
/// only touched, or put back, are known by their fingerprint where the problem has one.
pub fn judge<T>(
    engine: &Engine,
    problem: &Ready,
    test: usize,
    judge: impl Fn(Case) -> Result<T, Interrupted>,
) -> Result<Result<T, TestResult>, Interrupted> {
    let (case, as_read) = (problem.case(test), problem.file_stamps()[test]);
    for _ in 0..2 {
        let before = FileStamp::of(problem, case);
        if before == as_read
            || problem.fingerprints(engine).is_some_and(|it| it.still_fit(problem, test))
        {
            let result = judge(case)?;
            if FileStamp::of(problem, case) == before {
                return Ok(Ok(result));
            }
        }
    }
    let failure = Failure::host("the test's files changed while the judge was running");
    Ok(Err(TestResult::of_failure(case.test, failure.staff_hint("judge it again"))))
}
