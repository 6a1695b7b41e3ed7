//! Whether the time limit keeps the fast and the slow solutions safely apart.

use std::collections::HashMap;
use std::time::Duration;

use super::place_of;
use crate::base::finding::{Finding, FindingCode};
use crate::base::units::{decimal, show_time};
use crate::base::verdict::Verdict;
use crate::engine::{Judged, Ready, bounding_time, least_limit, needed_time};
use crate::problem::{Aggregation, Expectation, Package, Scoring, Solution, TimeRule};
use crate::record::{FittingLimits, LimitBound, SubmissionResult, TestResult};

const USUAL: TimeRule =
    TimeRule { above_accepted: 2.0, below_slow: 1.5, resolution: Duration::from_millis(100) };

/// The legacy format's factor of five is for choosing a limit, not a reason to doubt a stated one.
pub fn rule_of(problem: &Package) -> TimeRule {
    let rule = problem.limits.time_rule.unwrap_or(USUAL);
    TimeRule { above_accepted: rule.above_accepted.min(USUAL.above_accepted), ..rule }
}

/// The limits under which one solution would keep its label, with the margins of `check`.
pub fn fitting_limits(
    problem: &Ready,
    solution: &Solution,
    result: &SubmissionResult,
) -> Option<FittingLimits> {
    let (rule, limit) = (rule_of(problem.package()), problem.limits().time);
    let without_allowance = limit.div_duration_f64(result.time_limit_ms?.0);
    let time_of = |test: &TestResult| {
        let mut time = test.cpu_ms?.0;
        if test.verdict == Verdict::Tle {
            // It may have slept past the limit.
            time = time.max(result.time_limit_ms?.0);
        }
        Some((time.mul_f64(without_allowance), test.verdict == Verdict::Tle && test.was_stopped))
    };
    let slowest = |counts: &dyn Fn(&TestResult) -> bool| {
        result.tests.iter().filter(|test| counts(test)).filter_map(time_of).max()
    };
    let bounding = solution.time_bound.as_ref().and_then(|bound| bound.tests.as_ref());
    let is_bounding = |test: &TestResult| bounding.is_none_or(|it| it.contains(&test.name));
    let must_end =
        |it: &Expectation| !it.permitted.is_empty() && !it.permitted.contains(&Verdict::Tle);

    let (mut needs, mut margin, mut exceeds) = (None, rule.above_accepted, Vec::new());
    if solution.must_fit() {
        needs = slowest(&is_bounding);
    } else if solution.must_be_too_slow() {
        exceeds.extend(slowest(&is_bounding));
    } else if solution.expectations.iter().any(|it| it.tests.is_none() && must_end(it)) {
        (needs, margin) = (slowest(&|_| true), 1.0);
    }
    for tests in
        scored_parts(problem.package(), result).iter().filter(|_| solution.states_its_score())
    {
        let only =
            |other: Verdict| tests.iter().all(|it| [Verdict::Ac, other].contains(&it.verdict));
        let time = tests.iter().filter_map(|it| time_of(it)).max();
        if only(Verdict::Ac) {
            needs = needs.max(time);
        } else if only(Verdict::Tle) {
            exceeds.extend(time);
        }
    }
    // A stopped run was cut off a little late, which says nothing about the solution.
    let most = |(time, was_stopped): (Duration, bool)| {
        let most = Duration::from_millis(time.div_f64(rule.below_slow).as_millis() as u64);
        LimitBound { ms: if was_stopped { most.min(limit) } else { most }.into(), was_stopped }
    };
    let least = |(time, was_stopped)| {
        let rule = TimeRule { above_accepted: margin, ..rule };
        LimitBound { ms: least_limit(&rule, time).into(), was_stopped }
    };
    Some(FittingLimits {
        current_ms: limit.into(),
        least: needs.map(least),
        most: exceeds.into_iter().map(most).min(),
    })
}

/// The sets of tests that earn points together, without the tests that were not run.
fn scored_parts<'a>(package: &Package, result: &'a SubmissionResult) -> Vec<Vec<&'a TestResult>> {
    let ran = result.tests.iter().filter(|test| test.verdict != Verdict::Skip);
    let Scoring::Groups(groups, _) = &package.worth.scoring else {
        return ran.map(|test| vec![test]).collect();
    };
    let by_name: HashMap<_, _> = ran.map(|test| (&test.name, test)).collect();
    let mut parts = Vec::new();
    for group in groups {
        let tests =
            group.tests.iter().filter_map(|&test| by_name.get(&package.tests[test].name).copied());
        match group.aggregation {
            Aggregation::Sum => parts.extend(tests.map(|test| vec![test])),
            Aggregation::All | Aggregation::Min => parts.push(tests.collect()),
        }
    }
    parts
}

/// Times count as shares of each language's limit.
pub fn check(problem: &Ready, runs: &[(&Solution, Judged)]) -> Vec<Finding> {
    let (problem, limit) = (problem.package(), problem.limits().time);
    let runs: Vec<_> = runs.iter().map(|(solution, judged)| (*solution, &judged.result)).collect();
    let rule = rule_of(problem);
    let share = |time: Duration, result: &SubmissionResult| {
        Some(time.div_duration_f64(result.time_limit_ms?.0))
    };
    let fitting = runs.iter().filter_map(|&(solution, result)| {
        let time = needed_time(solution, result)?;
        Some((share(time, result)?, time, solution))
    });
    let slowest = fitting.max_by(|a, b| a.0.total_cmp(&b.0));
    let least = least_limit(&rule, limit.mul_f64(slowest.map_or(0.0, |it| it.0)));

    let mut findings = Vec::new();
    if let Some((share, time, solution)) = slowest.filter(|it| it.0 * rule.above_accepted > 1.0) {
        let message = format!(
            "it takes {}, {:.0}% of its time limit, so a slower host may fail it",
            show_time(time),
            share * 100.0
        );
        let finding = FindingCode::ThinMargin.at(place_of(problem, &solution.source), message);
        findings.push(
            finding.hint(format!("A time limit of {} would leave it room.", show_time(least))),
        );
    }
    for &(solution, result) in runs.iter().filter(|it| it.0.must_be_too_slow()) {
        let too_slow: Vec<_> =
            result.tests.iter().filter(|test| test.verdict == Verdict::Tle).collect();
        let is_doubtful = !too_slow.is_empty() && !too_slow.iter().any(|test| test.was_stopped);
        let Some(time) = bounding_time(solution, result).filter(|_| is_doubtful) else { continue };
        let Some(share) = share(time, result).filter(|&share| share < rule.below_slow) else {
            continue;
        };
        let most = limit.mul_f64(share / rule.below_slow);
        let hint = if least <= most {
            format!(
                "A time limit from {} to {} would keep it out.",
                show_time(least),
                show_time(most)
            )
        } else {
            format!(
                "No time limit of {} or more keeps it out; add a larger test.",
                show_time(least)
            )
        };
        let message = format!(
            "it takes {}, only {} × its time limit, so a faster host may pass it",
            show_time(time),
            decimal(share, 2)
        );
        findings.push(
            FindingCode::ThinMargin.at(place_of(problem, &solution.source), message).hint(hint),
        );
    }
    findings
}
