//! Where a problem states no scale, a checker's points are a fraction. One number over 1 shows that
//! they are not, and then `points 1` may as well be 1% as full marks.

use std::collections::HashSet;

use super::Ruling;
use crate::base::failure::{Blame, Failure};
use crate::base::message::Message;
use crate::base::verdict::Verdict;
use crate::record::{Credit, SubmissionResult};

/// It keeps the number even for full marks, so that [`withhold_unscaled`] can find the test.
pub(super) fn of_unscaled(points: f64, said: &str) -> Option<Ruling> {
    let ruling = match points > 1.0 {
        true => Ruling::new(Verdict::Je, complaint(points)),
        false => Ruling::of_fraction(points, said)?,
    };
    Some(Ruling { credit: (points > 0.0).then_some(Credit::Fraction(points)), ..ruling })
}

fn complaint(points: f64) -> Message {
    Message::from(format!(
        "the checker gives points over 1, so `checker_points` must state their scale; here it gave {points}"
    ))
    .staff_hint("in problem.toml, set `checker_points` to \"percent\" or \"points\"")
}

/// The problems on which one of `results` got a number over 1.
pub fn unscaled_problems<'a>(
    results: impl IntoIterator<Item = &'a SubmissionResult>,
) -> HashSet<String> {
    let is_over = |credit| matches!(credit, Some(Credit::Fraction(share)) if share > 1.0);
    let over = results.into_iter().filter(|it| it.tests.iter().any(|test| is_over(test.credit)));
    over.map(|result| result.problem.clone()).collect()
}

/// Makes a judge error of a result that has points from the checker of one of `problems`.
pub fn withhold_unscaled(result: &mut SubmissionResult, problems: &HashSet<String>) {
    let mut first = None;
    for test in result.tests.iter_mut().filter(|_| problems.contains(&result.problem)) {
        if let Some(Credit::Fraction(points)) = test.credit {
            (test.verdict, test.blame) = (Verdict::Je, Some(Blame::Problem));
            let message = complaint(points);
            (test.message, test.hints) = (message.to_string(), message.hint_texts());
            first = first.or(Some(Failure::problem(test.as_reason())));
        }
    }
    if let Some(failure) = first {
        result.groups.clear();
        *result = std::mem::take(result).failed(&failure);
    }
}
