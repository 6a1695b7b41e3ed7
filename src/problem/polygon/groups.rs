//! Points, groups and their policies.

use std::collections::HashMap;

use super::xml::Element;
use crate::problem::loader::{self, Loaded};
use crate::problem::{
    Aggregation, Dependency, Fold, Group, Package, PointScale, Protocol, Scoring, Test,
};

const UNGROUPED: &str = "ungrouped";

pub fn load(problem: &mut Package, testset: Element) -> Loaded<()> {
    let mut groups: Vec<Group> = Vec::new();
    let mut index_of = HashMap::new();
    let elements = testset.all("tests/test");
    let has_groups = elements.iter().any(|it| it.attribute("group").is_some());
    for (test, element) in elements.into_iter().enumerate() {
        // Polygon writes 0 points for a test that was forgotten, which among groups states nothing.
        let Test { points, visible, .. } = problem.tests[test];
        let is_placed = visible || points.is_some_and(|it| it > 0.0 || !has_groups);
        let Some(name) = element.attribute("group").or(is_placed.then_some(UNGROUPED)) else {
            continue;
        };
        let index = *index_of.entry(name).or_insert(groups.len());
        if index == groups.len() {
            let (name, aggregation) = (name.to_owned(), Aggregation::Sum);
            groups.push(Group { name, tests: vec![], points: None, aggregation, requires: vec![] });
        }
        groups[index].tests.push(test);
    }

    // Where the checker gives percentages, the lowest scales a group and caps its dependents.
    let mut checkers = problem.checking.checkers.iter().chain(&problem.checking.interactor);
    let is_percent = checkers.any(|it| it.protocol == Protocol::Testlib(PointScale::Percent));
    if is_percent {
        problem.worth.dependency = Dependency::Caps;
    }
    let declared = testset.all("groups/group");
    for &element in &declared {
        let name = element.required_attribute("name")?;
        let Some(&index) = index_of.get(name) else {
            let stated = element.points()?.unwrap_or(0.0);
            let what = format!("the empty group `{name}`");
            problem.report_all(loader::unreachable_score(element.file, &what, 0.0, stated));
            continue;
        };
        let group = &mut groups[index];
        group.points = element.points()?;
        group.aggregation = match element.attribute("points-policy") {
            Some("complete-group") if is_percent => Aggregation::Min,
            Some("complete-group") => Aggregation::All,
            Some("each-test") | None => Aggregation::Sum,
            Some(other) => return Err(element.unsupported(&format!("the points policy `{other}`"))),
        };
        for dependency in element.all("dependencies/dependency") {
            let name = dependency.required_attribute("group")?;
            match index_of.get(name) {
                Some(&required) => group.requires.push(required),
                None if declared.iter().any(|it| it.attribute("name") == Some(name)) => {}
                None => return Err(dependency.bad(&format!("there is no group `{name}`"))),
            }
        }
    }

    groups.iter_mut().for_each(|group| settle_points(problem, group, testset));
    // Groups without points only sort the tests of a problem that is passed or failed.
    if groups.iter().any(|group| group.points > Some(0.0)) {
        problem.worth.scoring = Scoring::Groups(groups, Fold::Sum);
    } else {
        for checker in problem.checking.checkers.iter_mut().chain(&mut problem.checking.interactor)
        {
            if checker.protocol == Protocol::Testlib(PointScale::Absolute) {
                checker.protocol = Protocol::Testlib(PointScale::Unbounded);
            }
        }
    }
    Ok(())
}

/// Points may be stated for the group, for its tests or for both.
fn settle_points(problem: &mut Package, group: &mut Group, testset: Element) {
    let of_tests: f64 = group.tests.iter().filter_map(|&test| problem.tests[test].points).sum();
    let stated = group.points.filter(|&points| points > 0.0);
    group.points = Some(stated.unwrap_or(of_tests));
    // Where no test has points, they share the group's.
    for &test in &group.tests {
        let points = &mut problem.tests[test].points;
        *points = (of_tests > 0.0).then_some(points.unwrap_or(0.0));
    }
    if let Some(stated) = stated.filter(|_| group.aggregation == Aggregation::Sum && of_tests > 0.0)
    {
        let what = format!("group `{}`", group.name);
        problem.report_all(loader::unreachable_score(testset.file, &what, of_tests, stated));
    }
}
