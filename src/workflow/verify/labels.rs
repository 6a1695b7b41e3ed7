//! Whether a solution's results are what its label promises, and how little needs running to know.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::margins;
use crate::base::order::Order;
use crate::base::text;
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::engine::{Job, Judged, Ready, Stop};
use crate::problem::{
    Aggregation, Expectation, GroupMember, LegacyGroup, LowestShare, Package, Scoring, Solution,
};
use crate::record::{Credit, GroupResult, SubmissionResult, TestResult};

const SCORE_SLACK: f64 = 1e-6;
const LARGEST_TESTS_FIRST: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Breach {
    /// It got a verdict on this test that it must not get.
    Forbidden {
        test: usize,
        how: String,
        /// It had already failed as labelled, and the format goes by the first failure.
        is_excused: bool,
    },
    /// It passed every test that it should have failed on.
    Passed,
    /// It passed these groups, which it should have failed.
    PassedGroups(String),
    /// It failed only these tests, which cost it nothing.
    FullMarks(String),
    Other(String),
}

fn names(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ")
}

/// Every test that breaks the label, the unexcused first, and what the whole lacks.
pub fn breaches(problem: &Ready, solution: &Solution, judged: &Judged) -> Vec<Breach> {
    let (package, tests) = (problem.package(), &judged.result.tests);
    let first_failure = tests.iter().position(|test| test.verdict.is_failure());
    let (mut breaches, mut excused) = (Vec::new(), Vec::new());
    for expectation in solution.expectations.iter().filter(|it| !it.permitted.is_empty()) {
        let Expectation { permitted, required, .. } = expectation;
        let settled_at = first_failure.filter(|&first| {
            package.programs.labels_go_by_first_failure && required.contains(&tests[first].verdict)
        });
        let unscored = judged.unscored.iter().map(|(index, test)| (*index, test));
        for (index, test) in tests.iter().enumerate().chain(unscored) {
            if speaks_of(expectation, test) && !permitted.contains(&test.verdict) {
                let (verdict, name, reason) =
                    (test.verdict, &test.name, test.message.lines().next().unwrap_or_default());
                let within =
                    expectation.scope.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
                let how = format!(
                    "it gets {verdict} on test {name}{within}, where only {} will do\n{reason}",
                    names(permitted)
                );
                let is_excused = settled_at.is_some_and(|first| first < index);
                let list = if is_excused { &mut excused } else { &mut breaches };
                list.push(Breach::Forbidden { test: index, how, is_excused });
            }
        }
    }
    // With some tests left out, a solution that fails none of the rest proves nothing.
    if breaches.is_empty() && !problem.is_partial() {
        breaches.extend(solution.expectations.iter().find_map(|it| shortfall(package, it, judged)));
    }
    if breaches.is_empty() && problem.test_count() == package.tests.len() && solution.is_wrong() {
        breaches.extend(full_marks(package, &judged.result));
    }
    breaches.extend(excused);
    breaches
}

/// A bonus can make up for a test that counts, so with one the score shows nothing.
fn full_marks(package: &Package, result: &SubmissionResult) -> Option<Breach> {
    let failed = result.tests.iter().filter(|it| it.verdict.is_failure());
    let names = text::list(failed.map(|it| &it.name));
    let has_maximum = result.scale.is_usual() && result.max_score > 0.0;
    let is_full = has_maximum && result.score? >= result.max_score - SCORE_SLACK;
    (is_full && !names.is_empty() && !package.tests.iter().any(|it| it.is_bonus))
        .then_some(Breach::FullMarks(names))
}

/// The names of the tests that a solution may fail and still get full marks.
fn unscored_tests(package: &Package) -> BTreeSet<String> {
    let mut is_scored: Vec<_> = match &package.worth.scoring {
        Scoring::Shared(_) => return BTreeSet::new(),
        Scoring::Stated => package.tests.iter().map(|it| it.points > Some(0.0)).collect(),
        Scoring::Legacy(_) => {
            package.tests.iter().map(|it| !it.name.starts_with("sample/")).collect()
        }
        Scoring::Groups(..) => vec![false; package.tests.len()],
    };
    if let Scoring::Groups(groups, _) = &package.worth.scoring {
        for group in groups.iter().filter(|it| it.points != Some(0.0)) {
            for &test in &group.tests {
                is_scored[test] |= group.aggregation != Aggregation::Sum
                    || package.tests[test].points != Some(0.0);
            }
        }
    }
    package.tests.iter().zip(is_scored).filter(|it| !it.1).map(|it| it.0.name.clone()).collect()
}

fn speaks_of(expectation: &Expectation, test: &TestResult) -> bool {
    test.verdict != Verdict::Skip
        && expectation.tests.as_ref().is_none_or(|names| names.contains(&test.name))
}

fn shortfall(
    problem: &Package,
    expectation: &Expectation,
    Judged { result, format_verdict, graded_groups, .. }: &Judged,
) -> Option<Breach> {
    let tests = || result.tests.iter().filter(|test| speaks_of(expectation, test));
    let Expectation { required, overall, scope, lowest_share, scored_group, .. } = expectation;
    let passed_all = tests().all(|test| test.verdict == Verdict::Ac) && tests().next().is_some();
    let within = scope.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
    let passed = || scope.clone().map_or(Breach::Passed, Breach::PassedGroups);
    let unless_it_passed =
        |message| Some(if passed_all { passed() } else { Breach::Other(message) });
    let earns_part =
        |test: &TestResult| matches!(test.credit, Some(Credit::Fraction(it)) if it > 0.0);
    if *lowest_share == Some(LowestShare::Part)
        && let Some(test) = tests().find(|it| it.verdict != Verdict::Ac && !earns_part(it))
    {
        return Some(Breach::Other(format!("it earns nothing on test {}{within}", test.name)));
    }
    let counts =
        |test: &TestResult| *lowest_share != Some(LowestShare::Nothing) || !earns_part(test);
    if !required.is_empty() && !tests().any(|it| required.contains(&it.verdict) && counts(it)) {
        let with_nothing = if tests().all(counts) { "" } else { " and no points" };
        return unless_it_passed(format!(
            "no test{within} gives {}{with_nothing}",
            names(required)
        ));
    }
    let graded = graded_groups.iter().find(|group| Some(&group.name) == scored_group.as_ref());
    let verdict = match (scored_group, graded) {
        (None, _) => *format_verdict,
        (_, Some(group)) => group.verdict,
        _ if passed_all => Verdict::Ac,
        _ => tests().map(|it| it.verdict).find(|it| it.is_failure()).unwrap_or(Verdict::Skip),
    };
    // A group that is skipped has failed, in no way of its own.
    let is_skipped_as_meant = verdict == Verdict::Skip && !overall.contains(&Verdict::Ac);
    if !overall.is_empty() && !overall.contains(&verdict) && !is_skipped_as_meant {
        return unless_it_passed(format!(
            "its verdict{within} is {verdict}, not {}",
            names(overall)
        ));
    }
    if expectation.partial_score
        && result.score.is_some_and(|score| is_best(problem, result, score))
    {
        return unless_it_passed("it gets the full score".to_owned());
    }
    if let Some(breach) = expectation.passes.as_ref().and_then(|it| other_groups(it, result)) {
        return Some(breach);
    }
    if let Some((low, high)) = expectation.score {
        let shown = result.groups.iter().find(|group| Some(&group.name) == scored_group.as_ref());
        let graded = graded.map(|it| if it.verdict == Verdict::Ac { it.score } else { 0.0 });
        let score = graded.or(shown.map(|it| it.score)).or(result.score)?;
        let slack = SCORE_SLACK + expectation.score_slack;
        if score < low - slack || score > high + slack {
            let [score, from, to] = [score, low, high].map(|it| decimal(it, 6));
            let wanted = if low == high { from } else { format!("{from} to {to}") };
            let place = scored_group.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
            return Some(Breach::Other(format!("it scores {score}{place}, not {wanted}")));
        }
    }
    let message = expectation
        .message
        .as_ref()
        .filter(|text| !tests().any(|test| test.message.contains(*text)))?;
    Some(Breach::Other(format!("no checker message holds {message:?}")))
}

/// The first group that scores outside its `range`, in the legacy ICPC format.
pub fn out_of_range(group: &LegacyGroup, judged: &Judged) -> Option<String> {
    let graded = judged.graded_groups.iter().find(|it| it.name == group.name)?;
    let (low, high) = group.range;
    let inner = group.members.iter().find_map(|member| match member {
        GroupMember::Group(inner) => out_of_range(inner, judged),
        GroupMember::Test(_) => None,
    });
    let is_outside = graded.score < low - SCORE_SLACK || graded.score > high + SCORE_SLACK;
    inner.or((is_outside && graded.verdict == Verdict::Ac).then(|| {
        let (name, score) = (&group.name, decimal(graded.score, 6));
        format!("it scores {score} in {name}, whose `range` is {low} to {high}")
    }))
}

/// How the groups that it passed differ from those `named`.
fn other_groups(named: &BTreeSet<String>, result: &SubmissionResult) -> Option<Breach> {
    for name in named {
        match result.groups.iter().find(|group| group.name == *name) {
            Some(group) if group.is_passed() => {}
            Some(group) => {
                return Some(Breach::Other(format!("it gets {} in group {name}", group.verdict)));
            }
            None => {
                let known = text::list(result.groups.iter().map(|group| &group.name));
                return Some(Breach::Other(format!("the groups are {known}")));
            }
        }
    }
    let is_extra = |group: &&GroupResult| {
        group.is_passed() && group.max_score.max(group.score) > 0.0 && !named.contains(&group.name)
    };
    let extra = text::list(result.groups.iter().filter(is_extra).map(|group| &group.name));
    (!extra.is_empty()).then_some(Breach::PassedGroups(extra))
}

fn is_best(problem: &Package, result: &SubmissionResult, score: f64) -> bool {
    match &problem.worth.scoring {
        Scoring::Legacy(root) if root.lower_is_better => score <= root.range.0 + SCORE_SLACK,
        Scoring::Legacy(root) => score >= root.range.1 - SCORE_SLACK,
        _ => result.max_score > 0.0 && score >= result.max_score - SCORE_SLACK,
    }
}

/// The one rule of a label that asks for nothing but verdicts, over all tests.
fn plain_rule(solution: &Solution) -> Option<&Expectation> {
    let [only] = solution.expectations.as_slice() else { return None };
    let verdicts_only = Expectation {
        permitted: only.permitted.clone(),
        required: only.required.clone(),
        ..Expectation::default()
    };
    (*only == verdicts_only).then_some(only)
}

/// Whether tests that were skipped could still have broken the label.
fn forbids_a_verdict(solution: &Solution) -> bool {
    let is_open = |permitted: &[Verdict]| {
        [Verdict::Wa, Verdict::Tle, Verdict::Re].iter().all(|it| permitted.contains(it))
    };
    solution.expectations.iter().any(|it| !it.permitted.is_empty() && !is_open(&it.permitted))
}

/// The job stops as soon as its label is settled, or would take a whole time limit for each
/// further test.
pub fn job_for(problem: &Arc<Ready>, solution: &Solution) -> Job {
    let (package, is_slow) = (problem.package(), solution.must_be_too_slow());
    let needs_every_test = forbids_a_verdict(solution);
    let has_hidden_tests = match &package.worth.scoring {
        Scoring::Shared(_) | Scoring::Stated => is_slow,
        Scoring::Groups(groups, _) => is_slow || groups.iter().any(|it| !it.requires.is_empty()),
        // This format defines its verdict by the tests that it runs.
        Scoring::Legacy(_) => false,
    };
    let mut job = Job {
        name: package.name_of(&solution.source),
        headroom: if is_slow || solution.states_its_score() {
            margins::rule_of(package).below_slow.max(1.0)
        } else {
            1.0
        },
        tries_skipped_tests: has_hidden_tests && needs_every_test && !solution.is_accepted(),
        ..Job::new(problem, solution.source.clone())
    };
    if package.programs.unlabelled.contains(&solution.source) {
        job.stop = Stop::WhereScoreIsSettled;
    }
    let Some(Expectation { permitted, required, .. }) = plain_rule(solution).cloned() else {
        return job;
    };
    if required == [Verdict::Tle]
        && matches!(package.worth.scoring, Scoring::Shared(_) | Scoring::Stated)
    {
        job.first = (0..problem.test_count()).collect();
        job.first.order_by_cached_key(|&test| std::cmp::Reverse(problem.case(test).input.size()));
        job.first.truncate(LARGEST_TESTS_FIRST);
        job.first.sort_unstable();
    }
    let unscored = unscored_tests(package);
    job.stop = Stop::After(Arc::new(move |test| match test.verdict {
        Verdict::Je => true,
        verdict if required.contains(&verdict) && unscored.contains(&test.name) => false,
        // One that finished within its headroom has not shown that it is safely too slow.
        Verdict::Tle if required.contains(&Verdict::Tle) => test.was_stopped,
        Verdict::Tle => !permitted.is_empty() && !permitted.contains(&Verdict::Tle),
        verdict => !needs_every_test && required.contains(&verdict),
    }));
    job
}
