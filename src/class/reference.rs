//! Judges each problem's reference before the class, so that a test which nobody could pass here
//! costs no student a point.

use std::collections::HashSet;
use std::sync::Arc;

use crate::base::cancel::Interrupted;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job, Observer, Ready, unscaled_problems, withhold_unscaled};
use crate::record::{Attention, Concern, Journal, SubmissionResult, TestResult};

/// How the reference did on its own problem.
pub struct ReferenceResult(SubmissionResult);

pub fn judge(
    engine: &Engine,
    problems: &[&Arc<Ready>],
    journal: &Arc<Journal>,
    observer: &dyn Observer,
) -> Result<Vec<ReferenceResult>, Interrupted> {
    let jobs = problems.iter().filter_map(|problem| {
        let (package, journal) = (problem.package(), Some(Arc::clone(journal)));
        let source = package.programs.reference.clone()?;
        Some(Job { name: package.name_of(&source), journal, ..Job::new(problem, source).graded() })
    });
    let judged = engine.judge(&Vec::from_iter(jobs), observer)?;
    Ok(judged.into_iter().map(|it| ReferenceResult(it.result)).collect())
}

/// With part of the points it has not failed: in some problems nobody gets them all.
fn has_failed(test: &TestResult) -> bool {
    test.verdict.is_failure() && test.credit.is_none()
}

impl ReferenceResult {
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// The names of the tests that it passed.
    pub fn confirmed(&self) -> Vec<String> {
        let passed = self.0.tests.iter().filter(|test| test.verdict == Verdict::Ac);
        passed.map(|test| test.name.clone()).collect()
    }

    pub fn attention(&self) -> Option<Attention> {
        let Self(SubmissionResult { submission, verdict, tests, message, .. }) = self;
        let failed: Vec<_> = tests.iter().filter(|test| has_failed(test)).collect();
        let what = match (failed.first(), verdict) {
            (Some(first), _) => {
                let (names, reason) =
                    (text::list(failed.iter().map(|it| &it.name)), first.message.lines().next());
                format!(
                    "fails {} ({names}): {}. Whoever fails one of them has no score",
                    text::count(failed.len(), "test"),
                    reason?
                )
            }
            (None, Some(Verdict::Ce)) => {
                format!(
                    "does not compile: {}. Whoever does not compile has no score",
                    crate::language::diagnosis::first_error(message)
                )
            }
            (None, Some(Verdict::Je)) => {
                format!("could not be judged: {}", message.lines().next()?)
            }
            (None, _) => return None,
        };
        let message =
            format!("{submission} {what}. See why with `judge run`, mend that, and grade again");
        Some(Attention::new(Concern::ReferenceFailed, message).on_problem(self.problem()))
    }

    /// Takes the score from a result that fails where the reference does, or whose points the
    /// reference's put in doubt.
    pub fn excuse(&self, results: &mut [SubmissionResult]) {
        let unscaled = unscaled_problems([&self.0]);
        results.iter_mut().for_each(|result| withhold_unscaled(result, &unscaled));
        let failed: HashSet<_> =
            self.0.tests.iter().filter(|it| has_failed(it)).map(|it| &it.name).collect();
        for result in
            results.iter_mut().filter(|it| it.problem == self.0.problem && it.score.is_some())
        {
            let shared = result
                .tests
                .iter()
                .find(|test| test.verdict.is_failure() && failed.contains(&test.name));
            let how = match shared {
                Some(test) => format!("fails test {} too", test.name),
                None if [self.0.verdict, result.verdict] == [Some(Verdict::Ce); 2] => {
                    "does not compile either".into()
                }
                None => continue,
            };
            result
                .notes
                .push(format!("the teacher's own solution {how}, so there is no score yet"));
            result.score = None;
        }
    }
}
