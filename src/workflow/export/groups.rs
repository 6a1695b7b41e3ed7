//! Every way to score a plain problem, as groups whose tests are each worth the same.

use std::collections::{BTreeSet, HashSet};

use super::checking::Checking;
use super::contents::ordered_stems;
use super::{Export, Spec};
use crate::base::units::decimal;
use crate::problem::{self, Aggregation, PointScale, Protocol, Scoring, dependency_order};

pub struct Group {
    /// Of the problem's group that it is, or is a part of.
    pub name: String,
    /// Its folder in `data/secret`.
    pub stem: String,
    pub tests: Vec<usize>,
    pub points: f64,
    pub aggregation: Aggregation,
    /// The earlier groups that must pass, directly or not.
    pub requires: BTreeSet<usize>,
    /// A test that earns a part of its worth keeps it.
    pub is_partial: bool,
    /// The checker's own points that are full marks for one test, where it counts in those.
    pub full_marks: Option<f64>,
}

impl Group {
    /// What one test that is accepted scores.
    pub fn worth(&self) -> f64 {
        match self.aggregation {
            Aggregation::Sum => self.points / self.tests.len() as f64,
            Aggregation::All | Aggregation::Min => self.points,
        }
    }
}

pub fn total(groups: &[Group]) -> f64 {
    rounded(groups.iter().map(|it| it.points).sum())
}

/// The default grader prints six decimals, and its result must stay in the group's range.
fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

impl Export<'_> {
    /// `None` for a problem that is only passed or failed.
    pub(super) fn groups(&mut self, checking: &Checking) -> Option<Vec<Group>> {
        let Some(mut stated) = self.stated_groups(checking) else {
            if self.package.worth.points.is_some() {
                self.remarks.note("`points` is left out: with no groups, the package is pass-fail");
            }
            return None;
        };
        let grouped: HashSet<_> = stated.iter().flat_map(|it| it.tests.clone()).collect();
        let rest = (0..self.cases.len()).filter(|it| !grouped.contains(it)).collect();
        stated.push(plain_group("unscored", rest, Some(0.0), Aggregation::All));

        let mut groups: Vec<Group> = Vec::new();
        let mut needed_for = vec![BTreeSet::new(); stated.len()];
        for index in dependency_order(stated.iter().map(|it| &it.requires[..])).0 {
            let required = stated[index].requires.iter().flat_map(|&it| needed_for[it].clone());
            let (requires, first) = (BTreeSet::from_iter(required), groups.len());
            for (tests, points) in self.parts(&stated[index]) {
                let aggregation = stated[index].aggregation;
                let is_partial =
                    matches!(checking, Checking::Adapter { .. }) && aggregation != Aggregation::All;
                let is_one_verdict = aggregation == Aggregation::Min || tests.len() == 1;
                groups.push(Group {
                    name: stated[index].name.clone(),
                    stem: String::new(),
                    tests,
                    points,
                    aggregation: match is_one_verdict && !is_partial {
                        true => Aggregation::All,
                        false => aggregation,
                    },
                    requires: requires.clone(),
                    is_partial,
                    full_marks: None,
                });
            }
            needed_for[index] = requires.into_iter().chain(first..groups.len()).collect();
        }
        let whole: f64 = groups.iter().map(|it| it.points).sum();
        let factor = self.package.worth.points.map(|it| it / whole).filter(|it| it.is_finite());
        let stems = ordered_stems(groups.iter().map(|it| it.name.as_str()));
        for (group, stem) in groups.iter_mut().zip(stems) {
            group.full_marks = self.full_marks(group, checking);
            (group.stem, group.points) = (stem, rounded(group.points * factor.unwrap_or(1.0)));
            if self.spec == Spec::Current && group.points.fract() != 0.0 {
                self.remarks.refuse(format!(
                    "`points`: 2025-09 takes whole numbers, and `{}` is worth {}; use --spec legacy",
                    group.name,
                    decimal(group.points, 6)
                ));
            }
        }
        Some(groups)
    }

    fn stated_groups(&self, checking: &Checking) -> Option<Vec<problem::Group>> {
        let all = |points| {
            plain_group("tests", (0..self.cases.len()).collect(), points, Aggregation::Sum)
        };
        let has_scores = matches!(checking, Checking::Adapter { gives_points: true, .. })
            || self.package.programs.solutions.iter().any(|it| it.states_its_score());
        match &self.package.worth.scoring {
            Scoring::Groups(groups, _) => Some(groups.clone()),
            Scoring::Stated => Some(vec![all(None)]),
            Scoring::Shared(points) if has_scores => Some(vec![all(Some(*points))]),
            Scoring::Shared(_) | Scoring::Legacy(_) => None,
        }
    }

    /// Its tests, split by their worth, and the points of each part.
    fn parts(&self, group: &problem::Group) -> Vec<(Vec<usize>, f64)> {
        let points = group.points.unwrap_or(0.0);
        let mut parts: Vec<(Vec<usize>, f64)> = Vec::new();
        let is_sum = group.aggregation == Aggregation::Sum;
        for &test in &group.tests {
            let own = self.cases[test].test.points.unwrap_or(points / group.tests.len() as f64);
            let worth = if is_sum { own } else { points };
            match parts.iter_mut().find(|it| it.1 == worth) {
                Some(part) => part.0.push(test),
                None => parts.push((vec![test], worth)),
            }
        }
        parts.iter_mut().filter(|_| is_sum).for_each(|it| it.1 *= it.0.len() as f64);
        parts
    }

    /// For a group whose points are not yet scaled to the problem's.
    fn full_marks(&mut self, group: &Group, checking: &Checking) -> Option<f64> {
        match checking {
            Checking::Adapter { protocol: Protocol::Icpc { .. }, .. } => Some(group.worth()),
            Checking::Adapter { protocol: Protocol::Testlib(PointScale::Absolute), .. } => {
                let mut worths = group.tests.iter().map(|&it| self.cases[it].full_points);
                let first = worths.next()?;
                if worths.any(|it| it != first) {
                    self.remarks.refuse(format!(
                        "`checker_points = \"points\"`: some tests of `{}` are worth more in \
                         another group; use \"fraction\" or \"percent\"",
                        group.name
                    ));
                }
                first
            }
            _ => None,
        }
    }
}

fn plain_group(
    name: &str,
    tests: Vec<usize>,
    points: Option<f64>,
    aggregation: Aggregation,
) -> problem::Group {
    problem::Group { name: name.to_owned(), tests, points, aggregation, requires: Vec::new() }
}
