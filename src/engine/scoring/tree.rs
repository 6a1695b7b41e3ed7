//! Every format's scoring as one tree of groups, with each test's worth worked out.

use std::collections::HashMap;

use serde::Serialize;

use super::tidy;
use crate::problem::{
    Aggregation, Dependency, Fold, Group, GroupGrader, GroupMember, LegacyGroup, Objective,
    Package, PointScale, Protocol, Scoring, Source,
};
use crate::record::Scale;

#[derive(Serialize)]
pub struct Tree {
    pub(super) root: Node,
    pub(super) dependency: Dependency,
    scale: Scale,
    /// What every score is multiplied by, so that full marks are the problem's `points`.
    pub(super) factor: f64,
    pub(super) decimals: Option<u8>,
}

#[derive(Serialize)]
pub(super) struct Node {
    pub name: String,
    pub children: Vec<Child>,
    pub combine: Combine,
    /// The most that it can score; zero where only the checker knows.
    pub best: f64,
    /// Positions of the groups beside it that it depends on.
    pub requires: Vec<usize>,
    /// Its children after the first rejected one are skipped.
    pub stops_on_reject: bool,
    /// Its score counts toward its parent's.
    pub is_counted: bool,
}

#[derive(Serialize)]
pub(super) enum Child {
    /// By its position among the chosen tests.
    Test(usize, Worth),
    Group(Box<Node>),
}

#[derive(Clone, Copy, Serialize)]
pub(super) enum Worth {
    AtMost(f64),
    /// The checker must give its points.
    Unbounded,
    /// These points, unless the checker gives others.
    Usually {
        accepted: f64,
        rejected: f64,
    },
}

#[derive(Serialize)]
pub(super) enum Combine {
    Fold(Fold),
    AllOrNothing,
    /// It folds the verdicts as well. `has_maximum` is false if the checker's points have no limit.
    Legacy {
        grader: GroupGrader,
        has_maximum: bool,
    },
}

impl Tree {
    /// For the package's tests with these indices, in rising order.
    pub fn of(package: &Package, chosen: &[usize]) -> Self {
        let whole = || Self::unscaled(package, &Vec::from_iter(0..package.tests.len())).root.best;
        let factor =
            package.worth.points.map(|points| points / whole()).filter(|it| it.is_finite());
        Self { factor: factor.unwrap_or(1.0), ..Self::unscaled(package, chosen) }
    }

    fn unscaled(package: &Package, chosen: &[usize]) -> Self {
        let scoring = package.worth.scoring.of_tests(chosen);
        let is_bonus = |test: usize| package.tests[chosen[test]].is_bonus;
        let says = |wanted| {
            package
                .checking
                .checkers
                .iter()
                .chain(&package.checking.interactor)
                .any(|it| it.protocol == wanted)
        };
        let (root, scale) = match &scoring {
            _ if package.has_scorer() => {
                let is_cost = package.worth.objective == Objective::Min;
                let scale = if is_cost { Scale::LowerIsBetter } else { Scale::NoMaximum };
                (Node::sum_of(chosen.len(), Worth::Unbounded, 0.0), scale)
            }
            Scoring::Shared(points) => {
                let (share, is_open) =
                    (points / chosen.len() as f64, says(Protocol::Testlib(PointScale::Unbounded)));
                let worth = if is_open {
                    Worth::Usually { accepted: share, rejected: 0.0 }
                } else {
                    Worth::AtMost(share)
                };
                (Node::sum_of(chosen.len(), worth, *points), Scale::OutOfMaximum)
            }
            Scoring::Stated => {
                let worths = chosen.iter().map(|&it| package.tests[it].points.unwrap_or(0.0));
                let tests = worths.clone().enumerate();
                let children = tests.map(|(test, it)| Child::Test(test, Worth::AtMost(it)));
                let best = worths.enumerate().filter(|it| !is_bonus(it.0)).map(|it| it.1).sum();
                let root = Node::new("", children.collect(), Combine::Fold(Fold::Sum), best);
                (root, Scale::OutOfMaximum)
            }
            Scoring::Groups(groups, fold) => {
                let points = |test: usize| package.tests[chosen[test]].points;
                let nodes: Vec<_> =
                    groups.iter().map(|it| Node::of_group(it, *fold, points)).collect();
                let best = fold.of(nodes
                    .iter()
                    .filter(|it| it.is_counted && !it.tests().into_iter().all(is_bonus))
                    .map(|it| it.best));
                let root = Node::new(
                    "",
                    nodes.into_iter().map(|it| Child::Group(it.into())).collect(),
                    Combine::Fold(*fold),
                    best,
                );
                let is_bounded = groups.iter().all(|it| it.points.is_some() || it.tests.is_empty());
                (root, if is_bounded { Scale::OutOfMaximum } else { Scale::NoMaximum })
            }
            Scoring::Legacy(root) => {
                let is_open = says(Protocol::Icpc { must_score: true })
                    || root.score_if_all_accepted().is_none();
                let scale = match is_open && !root.range.1.is_finite() {
                    _ if root.lower_is_better => Scale::LowerIsBetter,
                    true => Scale::NoMaximum,
                    false => Scale::OutOfMaximum,
                };
                (Node::of_legacy(root), scale)
            }
        };
        Self {
            root,
            dependency: package.worth.dependency,
            scale,
            factor: 1.0,
            decimals: package.worth.decimals,
        }
    }

    /// Skips nothing.
    pub fn flat(tests: usize) -> Self {
        let root = Node::sum_of(tests, Worth::AtMost(0.0), 0.0);
        Self {
            root,
            dependency: Dependency::MustPass,
            scale: Scale::OutOfMaximum,
            factor: 1.0,
            decimals: None,
        }
    }

    pub fn best(&self) -> f64 {
        tidy(self.root.best * self.factor)
    }

    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// By test: the most that it is worth in any group.
    pub fn worths(&self) -> HashMap<usize, f64> {
        let mut worths = HashMap::new();
        for child in self.root.nodes().into_iter().flat_map(|node| &node.children) {
            if let Child::Test(test, Worth::AtMost(points)) = *child {
                let points = points * self.factor;
                worths.entry(test).and_modify(|it| *it = points.max(*it)).or_insert(points);
            }
        }
        worths
    }

    /// The package's own programs that fold scores.
    pub fn programs(&self) -> Vec<&Source> {
        let programs = self.root.nodes().into_iter().filter_map(|node| match &node.combine {
            Combine::Legacy { grader: GroupGrader::Custom(source, _), .. } => Some(&**source),
            _ => None,
        });
        programs.collect()
    }
}

impl Node {
    fn new(name: &str, children: Vec<Child>, combine: Combine, best: f64) -> Self {
        let (name, requires) = (name.to_owned(), Vec::new());
        Self { name, children, combine, best, requires, stops_on_reject: false, is_counted: true }
    }

    fn sum_of(tests: usize, worth: Worth, best: f64) -> Self {
        let children = (0..tests).map(|test| Child::Test(test, worth)).collect();
        Self::new("", children, Combine::Fold(Fold::Sum), best)
    }

    fn of_group(group: &Group, total: Fold, own_points: impl Fn(usize) -> Option<f64>) -> Self {
        let worth = |test| match group.aggregation {
            Aggregation::Sum => {
                own_points(test).or(group.points.map(|it| it / group.tests.len() as f64))
            }
            Aggregation::All | Aggregation::Min => group.points,
        };
        let child =
            |&test: &usize| Child::Test(test, worth(test).map_or(Worth::Unbounded, Worth::AtMost));
        let stated = group.points.unwrap_or(0.0);
        let (combine, best) = match group.aggregation {
            Aggregation::Sum => {
                (Combine::Fold(Fold::Sum), group.tests.iter().filter_map(|&it| worth(it)).sum())
            }
            Aggregation::Min => (Combine::Fold(Fold::Min), stated),
            Aggregation::All => (Combine::AllOrNothing, stated),
        };
        Self {
            requires: group.requires.clone(),
            // A group that `--test` has emptied is left out, and so are samples from a lowest score.
            is_counted: !group.tests.is_empty()
                && (total == Fold::Sum || group.points != Some(0.0)),
            ..Self::new(&group.name, group.tests.iter().map(child).collect(), combine, best)
        }
    }

    fn of_legacy(group: &LegacyGroup) -> Self {
        let worth = Worth::Usually { accepted: group.accept_score, rejected: group.reject_score };
        let children = group.members.iter().map(|member| match member {
            GroupMember::Test(test) => Child::Test(*test, worth),
            GroupMember::Group(inner) => Child::Group(
                Self { is_counted: !group.ignores(member), ..Self::of_legacy(inner) }.into(),
            ),
        });
        let stated = Some(group.range.1).filter(|it| it.is_finite());
        let combine =
            Combine::Legacy { grader: group.grader.clone(), has_maximum: stated.is_some() };
        let best = stated.or(group.score_if_all_accepted()).unwrap_or(0.0);
        Self {
            stops_on_reject: group.stops_on_reject,
            ..Self::new(&group.name, children.collect(), combine, best)
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Child::Group(group) => Some(&**group),
            Child::Test(..) => None,
        })
    }

    /// Itself and every group below it.
    pub fn nodes(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.groups().flat_map(Self::nodes)).collect()
    }

    /// Every test in it or below it.
    pub fn tests(&self) -> Vec<usize> {
        self.children.iter().flat_map(Child::tests).collect()
    }
}

impl Child {
    pub fn tests(&self) -> Vec<usize> {
        match self {
            Self::Test(test, _) => vec![*test],
            Self::Group(group) => group.tests(),
        }
    }
}
