//! Turns the tests' results into a score, by walking the problem's tree of groups.

mod legacy;
mod skips;
mod tree;

use crate::base::failure::Failure;
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::problem::{Dependency, Source, dependency_order};
use crate::record::{Credit, GroupResult, Scale, TestResult};
pub use skips::Skips;
pub use tree::Tree;
use tree::{Child, Combine, Node, Worth};

/// Slack for a checker's rounding when it gives a test all of its points.
const POINTS_SLACK: f64 = 1e-6;

/// Runs a package's own grader with these arguments on this input, and gives what it printed.
type RunGrader<'a> = &'a dyn Fn(&Source, &[String], &str) -> Result<String, Failure>;

pub struct Score {
    /// `None` for a sum of costs that lacks one, as a failure would only lower it.
    pub total: Option<f64>,
    pub scale: Scale,
    pub groups: Vec<GroupResult>,
    /// Set where the format folds verdicts in a way of its own.
    pub verdict: Option<Verdict>,
    pub graded_groups: Vec<GradedGroup>,
}

/// What its grader made of a group of the legacy ICPC format, at any depth.
#[derive(Clone, Debug)]
pub struct GradedGroup {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
}

struct Walk<'a> {
    tree: &'a Tree,
    run_grader: RunGrader<'a>,
    tests: &'a mut [TestResult],
    groups: Vec<GroupResult>,
    graded: Vec<GradedGroup>,
}

/// In the legacy ICPC format only a group's grader can tell whether the groups after it count, so
/// their tests are marked as skipped here. [`Skips`] decides on all others.
pub fn score(
    tree: &Tree,
    tests: &mut [TestResult],
    run_grader: RunGrader,
) -> Result<Score, Failure> {
    let root = &tree.root;
    let mut walk = Walk { tree, run_grader, tests, groups: Vec::new(), graded: Vec::new() };
    let (verdict, total) = walk.group(root, 1.0)?;
    let unit = tree.decimals.map(|it| 10_f64.powi(it.into()));
    let total = unit.map_or(total, |unit| tidy(total * unit).round_ties_even() / unit);
    let (verdict, has_maximum) = match (&root.combine, root.children.first()) {
        (Combine::Legacy { has_maximum, .. }, _) => (Some(verdict), *has_maximum),
        (_, first) => (None, !matches!(first, Some(Child::Test(_, Worth::Usually { .. })))),
    };
    let gave_points = walk.tests.iter().any(|test| matches!(test.credit, Some(Credit::Points(_))));
    let is_unbounded = tree.scale().is_usual() && gave_points && !has_maximum;
    let lacks_cost = tree.scale() == Scale::LowerIsBetter
        && verdict.is_none()
        && walk.tests.iter().any(|test| test.verdict != Verdict::Ac);
    let is_accepted = verdict.is_none_or(|it| it == Verdict::Ac);
    Ok(Score {
        total: (!lacks_cost).then(|| if is_accepted { tidy(total * tree.factor) } else { 0.0 }),
        scale: if is_unbounded { Scale::NoMaximum } else { tree.scale() },
        groups: walk.groups,
        graded_groups: walk.graded,
        verdict,
    })
}

/// Drops the noise that adding thirds leaves. A large score has no digits to spare for that.
fn tidy(score: f64) -> f64 {
    if score.abs() < 1e6 { (score * 1e9).round() / 1e9 + 0.0 } else { score }
}

impl Walk<'_> {
    /// No test in the group earns more than the share `cap` of its worth.
    fn group(&mut self, node: &Node, cap: f64) -> Result<(Verdict, f64), Failure> {
        let mut caps = self.caps(node).into_iter();
        let (mut results, mut is_stopped) = (Vec::new(), false);
        for child in &node.children {
            if is_stopped {
                child.tests().into_iter().for_each(|test| self.tests[test].skip(skips::CUT.into()));
                if let Child::Group(inner) = child {
                    self.show(inner, 0.0);
                }
                continue;
            }
            let (result, is_counted) = match child {
                Child::Test(test, worth) => {
                    ((self.tests[*test].verdict, earned(&self.tests[*test], *worth, cap)?), true)
                }
                Child::Group(inner) => {
                    (self.group(inner, caps.next().unwrap_or(cap))?, inner.is_counted)
                }
            };
            is_stopped = node.stops_on_reject && result.0 != Verdict::Ac;
            results.extend(is_counted.then_some(result));
        }
        let mut scores = results.iter().map(|(_, score)| *score);
        let (verdict, score) = match &node.combine {
            _ if results.is_empty() => (Verdict::Ac, 0.0),
            Combine::Fold(fold) => (Verdict::Ac, fold.of(scores)),
            Combine::AllOrNothing => {
                let is_whole = scores.all(|score| score >= node.best - POINTS_SLACK);
                (Verdict::Ac, if is_whole { node.best } else { 0.0 })
            }
            Combine::Legacy { grader, .. } => legacy::fold(grader, &results, self.run_grader)?,
        };
        if matches!(node.combine, Combine::Legacy { .. }) {
            self.graded.push(GradedGroup { name: node.name.clone(), verdict, score });
        }
        let is_root = std::ptr::eq(node, &self.tree.root);
        if !is_root && node.children.iter().any(|child| matches!(child, Child::Test(..))) {
            self.show(node, score);
        }
        Ok((verdict, score))
    }

    /// For each group in `node`: the share of its points that the groups it depends on leave it.
    fn caps(&self, node: &Node) -> Vec<f64> {
        let groups: Vec<_> = node.groups().collect();
        let share = |test: usize| match (self.tests[test].verdict, self.tests[test].credit) {
            (Verdict::Ac, _) => 1.0,
            (_, Some(Credit::Fraction(share))) if self.tree.dependency == Dependency::Caps => share,
            _ => 0.0,
        };
        let (mut caps, mut reached) = (vec![1.0; groups.len()], vec![1.0; groups.len()]);
        // A cycle is an error that only `verify` goes on from. There it caps nothing.
        for index in dependency_order(groups.iter().map(|group| &group.requires[..])).0 {
            caps[index] = groups[index].requires.iter().map(|&it| reached[it]).fold(1.0, f64::min);
            reached[index] =
                groups[index].tests().into_iter().map(share).fold(caps[index], f64::min);
        }
        caps
    }

    fn show(&mut self, group: &Node, score: f64) {
        let verdicts: Vec<_> = group.tests().iter().map(|&test| self.tests[test].verdict).collect();
        let passed = verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count();
        let unless_failed = if passed == verdicts.len() { Verdict::Ac } else { Verdict::Skip };
        self.groups.push(GroupResult {
            name: group.name.clone(),
            verdict: verdicts.iter().copied().find(|it| it.is_failure()).unwrap_or(unless_failed),
            score: tidy(score * self.tree.factor),
            max_score: tidy(group.best * self.tree.factor),
            passed,
            tests: verdicts.len(),
        });
    }
}

fn earned(test: &TestResult, worth: Worth, cap: f64) -> Result<f64, Failure> {
    let bad =
        |what: String| Err(Failure::problem(format!("on test {} the checker {what}", test.name)));
    let is_accepted = test.verdict == Verdict::Ac;
    match (test.credit, worth) {
        _ if cap == 0.0 => Ok(0.0),
        (_, Worth::AtMost(0.0)) => Ok(0.0),
        (None, Worth::Usually { rejected, .. }) if !is_accepted => Ok(rejected),
        (None, _) if !is_accepted => Ok(0.0),
        (None, Worth::AtMost(points) | Worth::Usually { accepted: points, .. }) => Ok(cap * points),
        (
            Some(Credit::Fraction(share)),
            Worth::AtMost(points) | Worth::Usually { accepted: points, .. },
        ) => Ok(share.min(cap) * points),
        (Some(Credit::Points(points)), Worth::AtMost(most))
            if points < 0.0 || points > most + POINTS_SLACK =>
        {
            bad(format!("gave {points} points, but the test is worth {}", decimal(most, 6)))
        }
        (Some(Credit::Points(points)), _) => Ok(points),
        (_, Worth::Unbounded) => bad("wrote no score.txt, which an unbounded group needs".into()),
    }
}
