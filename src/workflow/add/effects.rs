//! Reads a problem again after a test was saved, to see what has become of it.

use std::path::Path;
use std::sync::Arc;

use crate::base::failure::Failure;
use crate::base::finding::FindingCode;
use crate::base::paths;
use crate::base::text::{self, count};
use crate::base::units::decimal;
use crate::engine::{Engine, Validation, Validators};
use crate::problem::{self, Aggregation, Package, Scoring};

/// The problem with the test whose input is at `input`, and a sentence on the groups that this joins.
/// It fails if the problem does not take the test, or is the worse for it.
pub fn check(
    engine: &Engine,
    before: &Package,
    input: &Path,
) -> Result<(Arc<Package>, Option<String>), Failure> {
    let found = problem::discover(std::slice::from_ref(&before.root), encoding_rs::UTF_8);
    let after = found.map_err(|finding| Failure::problem(finding.to_string()))?.swap_remove(0);
    let after = engine.with_unit_tests(&after)?;
    let is_new_error = |it: &&crate::base::finding::Finding| {
        let is_known = before.findings.iter().any(|old| old.code == it.code && old.path == it.path);
        it.is_error() && it.code != FindingCode::MissingAnswer && !is_known
    };
    if let Some(error) = after.findings.iter().find(is_new_error) {
        return Err(Failure::problem(format!("it would break the problem: {error}")));
    }
    let is_saved =
        |path: &Path| path.file_name() == input.file_name() && paths::is_same(path, input);
    let Some(index) = after.tests.iter().position(|test| is_saved(&test.input.path)) else {
        let folder = input.parent().unwrap_or(input).display();
        return Err(Failure::problem(format!(
            "a problem in the {} format reads no new test from {folder}",
            after.format
        )));
    };
    let test = &after.tests[index];
    if let Validation::Invalid(by) = Validators::of(engine, &after, &after.programs.validators)
        .check(after.data(&test.input), test)?
    {
        return Err(Failure::problem(format!("as test {} it is rejected by {by}", test.name)));
    }
    let joined = groups_joined(&after, index);
    Ok((after, joined))
}

fn groups_joined(package: &Package, test: usize) -> Option<String> {
    let name = &package.tests[test].name;
    let groups = match &package.worth.scoring {
        Scoring::Shared(_) => return None,
        Scoring::Legacy(_) => {
            return Some(format!(
                "{name} is scored with the other tests of its folder, so the total may change"
            ));
        }
        Scoring::Groups(groups, _) => groups.iter().filter(|group| group.tests.contains(&test)),
    };
    let joined: Vec<_> = groups
        .map(|group| match (group.aggregation, group.points) {
            (Aggregation::Sum, Some(points)) => {
                let tests = count(group.tests.len(), "test");
                format!(
                    "`{}`, whose {} points are now shared by {tests}",
                    group.name,
                    decimal(points, 2)
                )
            }
            _ => format!("`{}`, whose points now depend on it too", group.name),
        })
        .collect();
    Some(match joined.is_empty() {
        true => format!(
            "{name} is in no group, so it changes no score. Add it to a group's `tests` in problem.toml"
        ),
        false => format!("{name} joins group {}", text::list(joined)),
    })
}

/// How the points of each test have changed, where the tests share them.
pub fn worth_of_tests(before: &Package, after: &Package) -> Option<String> {
    let Scoring::Shared(total) = after.worth.scoring else { return None };
    let (total, old, new) =
        (after.worth.points.unwrap_or(total), before.tests.len(), after.tests.len());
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
