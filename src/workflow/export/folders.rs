//! The folders under `data/`, with their tests and how each version of the format scores them.
//!
//! The format has a test in one folder only, and never scores a sample, so such tests are copied.

use std::collections::HashSet;

use super::checking::Checking;
use super::contents::quoted_list;
use super::data::Samples;
use super::groups::{Group, total};
use super::{Export, Spec};
use crate::problem::Aggregation;

const ANY_PASSES: &str = "sum first_error accept_if_any_accepted";

#[derive(Default)]
pub struct Folder {
    pub path: String,
    pub tests: Vec<usize>,
    pub settings: Vec<(&'static str, String)>,
    /// The problem's group whose arguments the input validator gets.
    pub constraints: Option<String>,
    pub validator_args: Vec<String>,
    pub checker_args: Vec<String>,
    /// An output that earns a part of a test's worth is accepted.
    pub is_partial: bool,
}

impl Export<'_> {
    pub(super) fn folders(
        &self,
        samples: &Samples,
        groups: Option<&[Group]>,
        checking: &Checking,
    ) -> Vec<Folder> {
        let tests = Vec::from_iter(samples.keys().copied());
        let constraints =
            |test: &usize| self.cases[*test].test.constraints.iter().map(|it| &it.name);
        let is_shared =
            |name: &&String| tests.iter().all(|it| constraints(it).any(|it| it == *name));
        let constraints = tests.first().and_then(|it| constraints(it).find(is_shared)).cloned();
        let mut sample = Folder { tests, constraints, ..Folder::at("data/sample") };
        let mut secret = Folder::at("data/secret");
        let Some(groups) = groups else {
            secret.tests.extend((0..self.cases.len()).filter(|it| !samples.contains_key(it)));
            // The format demands a secret test.
            if secret.tests.is_empty() {
                secret.tests.clone_from(&sample.tests);
            }
            return [sample, secret].into_iter().filter(|it| !it.tests.is_empty()).collect();
        };
        let is_only_shown =
            |it: &Group| it.points == 0.0 && it.tests.iter().all(|it| samples.contains_key(it));
        let has_secret = !groups.iter().all(is_only_shown);
        let layout = Layout {
            groups,
            has_adapter: matches!(checking, Checking::Adapter { .. }),
            writes_scores: self.spec == Spec::Legacy && groups.iter().any(|it| it.is_partial),
        };
        let mut folders = Vec::new();
        if self.spec == Spec::Legacy {
            let points = total(groups);
            folders.push(Folder::at("data").graded(false, "ignore_sample", 0.0, points));
            sample = sample.graded(false, "first_error", 0.0, 0.0);
            sample.checker_args.extend(layout.writes_scores.then(|| "worth=0".to_owned()));
            secret = secret.graded(false, ANY_PASSES, 0.0, points);
        } else {
            secret.settings.push(("max_score", total(groups).to_string()));
        }
        folders.extend((!sample.tests.is_empty()).then_some(sample));
        folders.push(secret);
        for (index, group) in groups.iter().enumerate() {
            let is_idle = has_secret && is_only_shown(group);
            match self.spec {
                Spec::Legacy if is_idle => {}
                Spec::Legacy => folders.extend(layout.legacy(group)),
                Spec::Current if is_idle && !layout.is_required(index) => {}
                Spec::Current => folders.extend(layout.current(index)),
            }
        }
        folders
    }
}

impl Folder {
    fn at(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// Whether it is the folder of `group`, and no copy of its tests.
    pub fn is_of(&self, group: &Group) -> bool {
        self.path.strip_prefix("data/secret/") == Some(&group.stem)
    }

    /// States every key, since DOMjudge inherits none.
    fn graded(mut self, stops: bool, flags: &str, worth: f64, points: f64) -> Self {
        self.settings = vec![
            ("on_reject", if stops { "break" } else { "continue" }.to_owned()),
            ("grader_flags", flags.to_owned()),
            ("accept_score", worth.to_string()),
            ("range", format!("0 {points}")),
        ];
        self
    }
}

struct Layout<'a> {
    groups: &'a [Group],
    has_adapter: bool,
    /// The validator must write `score.txt` for every test that it accepts.
    writes_scores: bool,
}

impl Layout<'_> {
    fn is_required(&self, group: usize) -> bool {
        self.groups.iter().any(|it| it.requires.contains(&group))
    }

    /// The tests of `group`. Unless they are `scored`, they only have to pass.
    fn holding(&self, group: &Group, path: &str, is_scored: bool) -> Folder {
        let is_partial = is_scored && group.is_partial;
        let mut checker_args = Vec::new();
        if self.has_adapter {
            let worth = if is_scored { group.worth() } else { 0.0 };
            checker_args
                .extend(is_scored.then(|| if is_partial { "partial" } else { "whole" }.into()));
            checker_args.extend(self.writes_scores.then(|| format!("worth={worth}")));
            checker_args.extend(group.full_marks.map(|it| format!("full={it}")));
        }
        let (tests, constraints) = (group.tests.clone(), Some(group.name.clone()));
        Folder { tests, constraints, checker_args, is_partial, ..Folder::at(path) }
    }

    /// It has no dependencies, so a group starts with copies of the tests that it needs.
    fn legacy(&self, group: &Group) -> Vec<Folder> {
        let path = format!("data/secret/{}", group.stem);
        let is_all = group.aggregation == Aggregation::All;
        let mut tried = HashSet::<&usize>::from_iter(group.tests.iter().filter(|_| is_all));
        let mut folders = Vec::new();
        for needed in group.requires.iter().map(|&it| &self.groups[it]) {
            let mut folder = self.holding(needed, &format!("{path}/needs-{}", needed.stem), false);
            folder.tests = needed.tests.iter().filter(|it| tried.insert(it)).copied().collect();
            folders
                .extend((!folder.tests.is_empty()).then(|| folder.graded(true, "sum", 0.0, 0.0)));
        }
        let own = if folders.is_empty() { path.clone() } else { format!("{path}/tests") };
        if !folders.is_empty() {
            folders.insert(0, Folder::at(&path).graded(true, "sum", 0.0, group.points));
        }
        let is_sum = group.aggregation == Aggregation::Sum;
        let flags = if is_sum { ANY_PASSES } else { "min" };
        folders.push(self.holding(group, &own, true).graded(
            !is_sum,
            flags,
            group.worth(),
            group.points,
        ));
        folders
    }

    /// Only a pass-fail group can be required, so any other is followed by a copy that is one.
    fn current(&self, index: usize) -> Vec<Folder> {
        let group = &self.groups[index];
        let required_as = |it: &Group| match it.aggregation {
            Aggregation::All => format!("secret/{}", it.stem),
            Aggregation::Sum | Aggregation::Min => format!("secret/{}-passed", it.stem),
        };
        let mut own = self.holding(group, &format!("data/secret/{}", group.stem), true);
        let aggregation = match group.aggregation {
            Aggregation::All => "pass-fail",
            Aggregation::Sum => "sum",
            Aggregation::Min => "min",
        };
        own.settings = vec![
            ("max_score", group.points.to_string()),
            ("score_aggregation", aggregation.into()),
        ];
        let needed = Vec::from_iter(group.requires.iter().map(|&it| required_as(&self.groups[it])));
        own.settings.extend((!needed.is_empty()).then(|| ("require_pass", quoted_list(&needed))));
        let copy = (group.aggregation != Aggregation::All && self.is_required(index)).then(|| {
            let settings =
                vec![("max_score", "0".into()), ("score_aggregation", "pass-fail".into())];
            Folder {
                settings,
                ..self.holding(group, &format!("data/{}", required_as(group)), false)
            }
        });
        [own].into_iter().chain(copy).collect()
    }
}
