//! Solutions that come with a problem, and what their labels promise.

use std::collections::BTreeSet;

use super::Source;
use crate::base::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Solution {
    pub source: Source,
    /// Such as `wrong_answer` or `time-limit-exceeded`.
    pub label: String,
    /// All must hold.
    pub expectations: Vec<Expectation>,
    pub time_bound: Option<TimeBound>,
}

/// What a solution's running time says about the time limit.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeBound {
    /// It must fit in the limit; otherwise it must exceed it.
    pub must_fit: bool,
    /// The names of the tests that count; `None` is all.
    pub tests: Option<BTreeSet<String>>,
}

/// An empty list of verdicts asks for nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation {
    /// The names of the tests that it speaks of; `None` is all.
    pub tests: Option<BTreeSet<String>>,
    /// What to call those tests, such as `subtask 2`.
    pub scope: Option<String>,
    /// Every test's verdict is one of these.
    pub permitted: Vec<Verdict>,
    /// Some test's verdict is one of these.
    pub required: Vec<Verdict>,
    /// What the worst test earns. Only a test that earns so much can give a required verdict.
    pub lowest_share: Option<LowestShare>,
    /// The verdict of `scored_group`, or else of the whole, as the problem's scoring folds it, is
    /// one of these.
    pub overall: Vec<Verdict>,
    /// The score lies in this inclusive range: that of `scored_group`, or else the total.
    pub score: Option<(f64, f64)>,
    /// How far outside that range still counts.
    pub score_slack: f64,
    pub scored_group: Option<String>,
    /// It passes these groups, and no other that is worth points.
    pub passes: Option<BTreeSet<String>>,
    /// The score falls short of the best possible.
    pub partial_score: bool,
    /// Some test's checker message holds this text.
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LowestShare {
    Nothing,
    Part,
}

impl Expectation {
    pub fn asks_nothing(&self) -> bool {
        Self { tests: None, scope: None, ..self.clone() } == Self::default()
    }
}

impl Solution {
    /// The label of one that promises nothing.
    pub const NO_LABEL: &str = "no label";

    /// A solution held to one rule over all tests.
    pub fn new(source: Source, label: &str, permitted: &[Verdict], required: &[Verdict]) -> Self {
        let must_fit = match (permitted, required) {
            ([Verdict::Ac], _) => Some(true),
            (_, [Verdict::Tle]) => Some(false),
            _ => None,
        };
        Self {
            source,
            label: label.to_owned(),
            expectations: vec![Expectation {
                permitted: permitted.to_vec(),
                required: required.to_vec(),
                ..Expectation::default()
            }],
            time_bound: must_fit.map(|must_fit| TimeBound { must_fit, tests: None }),
        }
    }

    pub fn must_fit(&self) -> bool {
        self.time_bound.as_ref().is_some_and(|bound| bound.must_fit)
    }

    pub fn must_be_too_slow(&self) -> bool {
        self.time_bound.as_ref().is_some_and(|bound| !bound.must_fit)
    }

    /// Whether its label would change if it passed any more, or any less.
    pub fn states_its_score(&self) -> bool {
        self.expectations.iter().any(|it| it.score.is_some() || it.passes.is_some())
    }

    /// Whether it must fail somewhere, with no word of where or of what it then scores.
    pub fn is_wrong(&self) -> bool {
        let must_fail = |it: &Expectation| {
            it.tests.is_none() && !it.required.is_empty() && !it.required.contains(&Verdict::Ac)
        };
        self.expectations.iter().any(must_fail) && !self.states_its_score()
    }

    /// Whether it must be accepted on every test.
    pub fn is_accepted(&self) -> bool {
        self.expectations.iter().any(|it| it.tests.is_none() && it.permitted == [Verdict::Ac])
    }
}
