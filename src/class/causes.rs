//! Failures that point at the grading machine or the problem, rather than at the students.

use std::collections::{BTreeMap, HashMap};

use crate::base::verdict::Verdict;
use crate::language::diagnosis;
use crate::record::{Attention, Class, Concern, SubmissionResult};

/// For each problem, the cause of failure that most of its programs share, if there is one.
pub fn shared(results: &[SubmissionResult], class: &Class) -> Vec<Attention> {
    let mut problems: BTreeMap<_, (usize, HashMap<&str, usize>)> = BTreeMap::new();
    for result in results.iter().filter(|it| it.verdict.is_some() && it.score.is_some()) {
        let (judged, causes) = problems.entry(&result.problem).or_default();
        *judged += 1;
        cause_of(result).into_iter().for_each(|cause| *causes.entry(cause).or_default() += 1);
    }
    let shared = problems.into_iter().filter_map(|(problem, (judged, causes))| {
        let (cause, count) =
            causes.into_iter().find(|(_, count)| *count > 1 && count * 2 > judged)?;
        let has_reference = class.confirmed.get(problem).is_some_and(|tests| !tests.is_empty());
        let message = format!(
            "{count} of {judged} programs fail alike: {cause}. Check that this is their own fault"
        );
        (!has_reference)
            .then(|| Attention::new(Concern::SharedCause, message).on_problem(&**problem))
    });
    shared.collect()
}

/// The compiler's first error, the exception, or else the hint.
fn cause_of(result: &SubmissionResult) -> Option<&str> {
    if result.verdict == Some(Verdict::Ce) {
        return Some(diagnosis::first_error(&result.message));
    }
    let test = result.deciding_test()?;
    test.crash.as_ref().and_then(|it| it.what.as_ref()).or(test.hints.first()).map(String::as_str)
}
