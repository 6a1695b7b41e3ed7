//! Says what a new test does to its problem.

use crate::base::text::{self, count};
use crate::base::units::decimal;
use crate::problem::{Aggregation, Package, Scoring};

/// Who sees it, and the groups that it joins. Those at the positions `listing` are yet to hold it.
pub fn of_test(package: &Package, test: usize, listing: &[usize]) -> impl Iterator<Item = String> {
    let name = &package.tests[test].name;
    let seen =
        package.tests[test].visible.then(|| format!("{name} is visible, so students will see it"));
    seen.into_iter().chain(groups_joined(package, test, listing))
}

fn groups_joined(package: &Package, test: usize, listing: &[usize]) -> Option<String> {
    let name = &package.tests[test].name;
    let groups = match &package.worth.scoring {
        Scoring::Shared(_) | Scoring::Stated => return None,
        Scoring::Legacy(_) => {
            return Some(format!(
                "{name} is scored with the other tests of its folder, so the total may change"
            ));
        }
        Scoring::Groups(groups, _) => groups.iter().enumerate(),
    };
    let joined: Vec<_> = groups
        .filter(|(at, group)| listing.contains(at) || group.tests.contains(&test))
        .map(|(at, group)| match (group.aggregation, group.points) {
            (Aggregation::Sum, Some(points)) => {
                let tests = count(group.tests.len() + usize::from(listing.contains(&at)), "test");
                format!(
                    "`{}`, whose {} points are now shared by {tests}",
                    group.name,
                    decimal(points, 2)
                )
            }
            _ => format!("`{}`, whose points now depend on it too", group.name),
        })
        .collect();
    Some(format!("{name} joins group {}", text::list(joined)))
}

/// How the points of each test have changed, where the tests share them. Only `before` has its
/// unit tests listed.
pub fn worth_of_tests(before: &Package, after: &Package) -> Option<String> {
    let Scoring::Shared(total) = after.worth.scoring else { return None };
    let (total, old) = (after.worth.points.unwrap_or(total), before.tests.len());
    let new = after.tests.len() + before.tests.iter().filter(|it| it.unit.is_some()).count();
    let each = |tests: usize| decimal(total / tests as f64, 2);
    (old > 0 && new != old).then(|| {
        format!(
            "{} now has {new} tests, so each is worth {} points instead of {}",
            before.name,
            each(new),
            each(old)
        )
    })
}
