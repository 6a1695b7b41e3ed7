//! Makes a problem's scoring of the points that its tests state, in tables or in test files.

use std::collections::HashSet;

use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::problem::{Aggregation, Fold, Group, Package, Scoring, Test, plain};

const CODE: FindingCode = FindingCode::PointsUnread;

fn of_file(test: &Test) -> Option<f64> {
    test.unit.as_ref().and_then(|it| it.points)
}

fn stated(test: &Test) -> Option<f64> {
    test.stated_points.or(of_file(test))
}

pub fn settle_points(problem: &mut Package) {
    let is_stated = |test: &Test| stated(test).is_some() || test.is_bonus;
    if !problem.tests.iter().any(is_stated) || problem.unit_tests.await_listing() {
        return;
    }
    let is_allowed = problem.unit_tests.allows_unread_points;
    let Package { tests, worth, .. } = problem;
    let finding = match &mut worth.scoring {
        Scoring::Groups(groups, Fold::Sum) => among_groups(tests, groups, is_allowed),
        Scoring::Shared(whole) => {
            let whole = worth.points.filter(|it| *it > 0.0).unwrap_or(*whole);
            worth.scoring = Scoring::Stated;
            add_up(tests, whole)
        }
        _ => unread(tests.iter().filter(|it| is_stated(it) && !is_allowed)),
    };
    problem.report_all(finding);
}

/// The points add up to the maximum. Where only tests that are worth nothing or a bonus state any,
/// the others share `whole` as usual.
fn add_up(tests: &mut [Test], whole: f64) -> Option<Finding> {
    let regular = || tests.iter().filter(|it| !it.is_bonus);
    let has_worth = regular().any(|it| stated(it) > Some(0.0));
    let sharing = regular().filter(|it| stated(it).is_none()).count();
    let share = (!has_worth && sharing > 0).then(|| whole / sharing as f64);
    // So it is under Gradescope.
    let has_weights = tests.iter().any(|it| of_file(it).is_some());
    for test in tests.iter_mut() {
        let is_free = has_weights && test.unit.is_some() || plain::is_sample(&test.name);
        let nothing = (is_free && !test.is_bonus).then_some(0.0);
        test.points = stated(test).or(share).or(nothing);
    }
    without_points(tests.iter().filter(|it| it.points.is_none()))
}

/// A test with points that is in no group is a group of its own, and so is a bonus test whose
/// group has others too. Under `each`, the group's points are shared in proportion to its tests'.
fn among_groups(tests: &mut [Test], groups: &mut Vec<Group>, is_allowed: bool) -> Option<Finding> {
    let (mut grouped, mut weighed, mut ignored) = (HashSet::new(), HashSet::new(), Vec::new());
    for group in groups.iter_mut() {
        if group.tests.iter().any(|&it| !tests[it].is_bonus) {
            group.tests.retain(|&it| !tests[it].is_bonus);
        }
        let sum: Option<f64> = group.tests.iter().map(|&it| tests[it].stated_points).sum();
        let factor = group.points.zip(sum).map(|(points, sum)| points / sum);
        let factor = factor.filter(|it| it.is_finite() && group.aggregation == Aggregation::Sum);
        for &index in &group.tests {
            let (test, is_shared) = (&mut tests[index], !grouped.insert(index));
            match factor {
                Some(factor) if !is_shared => {
                    test.points = test.stated_points.map(|it| it * factor);
                    weighed.insert(index);
                }
                _ if stated(test) > Some(0.0) && (!is_allowed || weighed.contains(&index)) => {
                    ignored.push(index);
                }
                _ => {}
            }
        }
    }
    let alone = tests.iter().enumerate().filter(|it| !grouped.contains(&it.0));
    let alone: Vec<_> = alone.filter(|it| it.1.stated_points.is_some() || it.1.is_bonus).collect();
    groups.extend(alone.iter().map(|&(index, test)| Group {
        name: test.name.clone(),
        tests: vec![index],
        points: Some(stated(test).unwrap_or(0.0)),
        aggregation: Aggregation::Sum,
        requires: Vec::new(),
    }));
    let is_lost = |&it: &usize| !grouped.contains(&it) && tests[it].stated_points.is_none();
    let lost = (0..tests.len()).filter(is_lost).filter(|&it| !tests[it].is_bonus && !is_allowed);
    ignored.extend(lost.filter(|&it| of_file(&tests[it]) > Some(0.0)));
    unread(ignored.iter().map(|&it| &tests[it]))
        .or_else(|| without_points(alone.iter().map(|it| it.1).filter(|it| stated(it).is_none())))
}

fn without_points<'a>(tests: impl Iterator<Item = &'a Test>) -> Option<Finding> {
    let tests: Vec<_> = tests.collect();
    let names = text::list(tests.iter().map(|it| &it.name));
    let message = format!("other tests state their points, but test {names} has none");
    let hint = "Give every test its `points` in a [[tests]] table, even if that is 0; or share \
                them out with groups in problem.toml.";
    Some(CODE.at(&tests.first()?.input.path, message).hint(hint))
}

fn unread<'a>(mut tests: impl Iterator<Item = &'a Test>) -> Option<Finding> {
    let test = tests.find(|it| stated(it) > Some(0.0) || it.is_bonus)?;
    let message = format!("test {} states its points, and so do the problem's groups", test.name);
    let hint = "Remove one of the two; or, to go by the groups, add allow = [\"points-unread\"].";
    Some(CODE.at(&test.input.path, message).hint(hint))
}
