//! How a problem turns its tests' results into a score. Tests are named by their index.

use serde::Serialize;

use super::Source;

#[derive(Clone, Debug)]
pub enum Scoring {
    /// The tests share these points equally.
    Shared(f64),
    /// Each test is worth the points that it states.
    Stated,
    /// The groups' scores are folded into the total. A test may be in several groups, or in none.
    Groups(Vec<Group>, Fold),
    /// The tree of the ICPC legacy format.
    Legacy(Box<LegacyGroup>),
}

impl Default for Scoring {
    fn default() -> Self {
        Self::Shared(100.0)
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub tests: Vec<usize>,
    /// `None` is unbounded: the checker gives each test's points.
    pub points: Option<f64>,
    pub aggregation: Aggregation,
    /// Indices of the groups that it depends on.
    pub requires: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregation {
    /// The group's points if every test is accepted, else none.
    All,
    /// Each test is worth its own points, or an equal share of the group's.
    Sum,
    /// Each test is worth the group's points, and the lowest counts.
    Min,
}

/// What it means for a group to depend on another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Dependency {
    /// It is skipped unless every test of the other is accepted.
    #[default]
    MustPass,
    /// None of its tests earns a larger share than the other's worst test.
    Caps,
}

#[derive(Clone, Debug)]
pub struct LegacyGroup {
    pub name: String,
    pub members: Vec<GroupMember>,
    /// The members after the first rejected one are skipped.
    pub stops_on_reject: bool,
    pub grader: GroupGrader,
    pub accept_score: f64,
    pub reject_score: f64,
    pub range: (f64, f64),
    pub lower_is_better: bool,
}

#[derive(Clone, Debug)]
pub enum GroupMember {
    Test(usize),
    Group(Box<LegacyGroup>),
}

/// Folds a group's results. It is no grader that is built with a submission.
#[derive(Clone, Debug, Serialize)]
pub enum GroupGrader {
    Default {
        verdict: VerdictFold,
        score: Fold,
        accept_if_any_accepted: bool,
        ignore_sample: bool,
    },
    /// Reads a `VERDICT score` line for each member and prints one.
    Custom(#[serde(skip)] Box<Source>, Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum VerdictFold {
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Fold {
    Sum,
    Average,
    Min,
    Max,
}

impl Fold {
    /// Zero if there are no scores.
    pub fn of(self, scores: impl IntoIterator<Item = f64>) -> f64 {
        let mut count = 0.0;
        let scores = scores.into_iter().inspect(|_| count += 1.0);
        let folded = scores.reduce(match self {
            Self::Sum | Self::Average => |a, b| a + b,
            Self::Min => f64::min,
            Self::Max => f64::max,
        });
        folded.map_or(0.0, |total| if self == Self::Average { total / count } else { total })
    }
}

impl Scoring {
    /// For only the tests with these indices, in rising order. They are numbered afresh.
    pub fn of_tests(&self, chosen: &[usize]) -> Self {
        let mut scoring = self.clone();
        match &mut scoring {
            Self::Shared(_) | Self::Stated => {}
            Self::Groups(groups, _) => {
                for group in groups {
                    group.tests =
                        group.tests.iter().flat_map(|it| chosen.binary_search(it)).collect();
                }
            }
            Self::Legacy(root) => root.renumber(chosen),
        }
        scoring
    }
}

impl LegacyGroup {
    /// Whether its grader leaves a member out.
    pub fn ignores(&self, member: &GroupMember) -> bool {
        matches!(self.grader, GroupGrader::Default { ignore_sample: true, .. })
            && matches!(member, GroupMember::Group(group) if group.name == "sample")
    }

    /// `None` if only running a custom grader could tell.
    pub fn score_if_all_accepted(&self) -> Option<f64> {
        let GroupGrader::Default { score: fold, .. } = self.grader else { return None };
        let scores =
            self.members.iter().filter(|it| !self.ignores(it)).map(|member| match member {
                GroupMember::Test(_) => Some(self.accept_score),
                GroupMember::Group(group) => group.score_if_all_accepted(),
            });
        Some(fold.of(scores.collect::<Option<Vec<_>>>()?))
    }

    fn renumber(&mut self, chosen: &[usize]) {
        self.members.retain_mut(|member| match member {
            GroupMember::Test(test) => chosen.binary_search(test).map(|new| *test = new).is_ok(),
            GroupMember::Group(group) => {
                group.renumber(chosen);
                !group.members.is_empty()
            }
        });
    }
}

/// Takes what each group requires. Gives the groups in an order in which each follows those, and
/// then the ones that cannot be ordered because of a cycle.
pub fn dependency_order<'a>(
    requirements: impl Iterator<Item = &'a [usize]>,
) -> (Vec<usize>, Vec<usize>) {
    let groups: Vec<_> = requirements.collect();
    let mut waiting_for: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let mut dependents = vec![Vec::new(); groups.len()];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&required| dependents[required].push(index));
    }
    let mut order: Vec<_> = (0..groups.len()).filter(|&index| waiting_for[index] == 0).collect();
    let mut done = 0;
    while let Some(&next) = order.get(done) {
        done += 1;
        for &dependent in &dependents[next] {
            waiting_for[dependent] -= 1;
            if waiting_for[dependent] == 0 {
                order.push(dependent);
            }
        }
    }
    let stuck: Vec<_> = (0..groups.len()).filter(|&index| waiting_for[index] > 0).collect();
    (order, stuck)
}
