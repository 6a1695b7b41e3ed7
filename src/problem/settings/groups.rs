//! The `[[groups]]` tables.

use super::{Arguments, Name, Settings, patterns};
use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::problem::loader::MOST_POINTS;
use crate::problem::{Aggregation, Constraints, Fold, Group, Package, Scoring};
use serde::Deserialize;
use std::collections::HashSet;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupSettings {
    name: Name,
    tests: Vec<String>,
    points: f64,
    #[serde(default)]
    scoring: GroupScoring,
    #[serde(default)]
    requires: Vec<Name>,
    validator_args: Option<Arguments>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GroupScoring {
    #[default]
    All,
    Each,
    Min,
}

/// A program could fail them and still get full marks.
pub(super) fn ungrouped_tests(problem: &Package) -> Option<Finding> {
    let Scoring::Groups(groups, _) = &problem.worth.scoring else { return None };
    let grouped: HashSet<_> = groups.iter().flat_map(|group| &group.tests).collect();
    let tests = problem.tests.iter().enumerate();
    let outside = tests.filter(|(index, test)| !test.visible && !grouped.contains(index));
    let (names, code) =
        (text::list(outside.map(|(_, test)| &test.name)), FindingCode::UngroupedTest);
    let is_meant = problem.allowed_warnings.iter().any(|it| it == code.name());
    let message =
        format!("these hidden tests are in no group, so they would change no score: {names}");
    (!names.is_empty() && !is_meant && !problem.unit_tests.await_listing())
        .then(|| code.at(&problem.root, message))
}

impl Settings {
    pub(super) fn apply_groups(&self, problem: &mut Package) -> Result<(), String> {
        let names: Vec<_> = self.groups.iter().map(|group| group.name.text()).collect();
        let mut groups = Vec::new();
        for (index, (group, name)) in self.groups.iter().zip(&names).enumerate() {
            if names[..index].contains(name) {
                return Err(format!("two groups are named `{name}`"));
            }
            if !(0.0..=MOST_POINTS).contains(&group.points) {
                return Err(format!("the points of group `{name}` are not from 0 to 1e9"));
            }
            let required = |other: &Name| {
                let other = other.text();
                (names.iter().position(|name| *name == other))
                    .ok_or_else(|| format!("group `{name}` requires `{other}`, which is no group"))
            };
            let patterns = patterns(&group.tests)?;
            let is_member =
                |&test: &usize| patterns.iter().any(|it| problem.tests[test].is_matched_by(it));
            let tests: Vec<_> = (0..problem.tests.len()).filter(is_member).collect();
            let validator_args = match &group.validator_args {
                None => Vec::new(),
                Some(Arguments::Words(words)) => words.clone(),
                Some(Arguments::Line(line)) => shlex::split(line).ok_or_else(|| {
                    format!("the validator_args of group `{name}` have an open quote")
                })?,
            };
            let constraints = Constraints { name: name.clone(), validator_args };
            tests
                .iter()
                .for_each(|&test| problem.tests[test].constraints.push(constraints.clone()));
            groups.push(Group {
                name: name.clone(),
                tests,
                points: Some(group.points),
                aggregation: match group.scoring {
                    GroupScoring::All => Aggregation::All,
                    GroupScoring::Each => Aggregation::Sum,
                    GroupScoring::Min => Aggregation::Min,
                },
                requires: group.requires.iter().map(required).collect::<Result<_, _>>()?,
            });
        }
        if !groups.is_empty() {
            problem.tests.iter_mut().for_each(|test| test.points = None);
            problem.worth.scoring = Scoring::Groups(groups, Fold::Sum);
            problem.worth.dependency = crate::problem::Dependency::MustPass;
        }
        Ok(())
    }
}
