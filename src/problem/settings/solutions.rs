//! The `[solutions]` table: labels that state a score, or the groups that a solution passes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Name, file_in};
use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::base::units::decimal;
use crate::problem::{Expectation, Package, Scoring, Solution, Source, plain};

/// Reports show a score to two decimals, and a label may copy it from there.
const SCORE_SLACK: f64 = 0.005;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { score = 30 } or { passes = [\"small\"] }"
)]
pub struct Label {
    score: Option<Score>,
    passes: Option<Vec<Name>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a range such as [30, 60]")]
enum Score {
    Exactly(f64),
    Between([f64; 2]),
}

pub fn apply(problem: &mut Package, labels: &BTreeMap<String, Label>) -> Result<(), String> {
    let mut paths = Vec::new();
    for (name, label) in labels {
        let path: PathBuf = file_in(&problem.root, "solutions", name)?.components().collect();
        let (text, expectation) =
            label.read(problem).map_err(|why| format!("the label of {name} {why}"))?;
        match problem.programs.solutions.iter_mut().find(|it| it.source.path() == Some(&path)) {
            Some(solution) => {
                solution.label += &format!(", {text}");
                solution.expectations.push(expectation);
            }
            None => problem.programs.solutions.push(Solution {
                source: Source::at(&path),
                label: text,
                expectations: vec![expectation],
                time_bound: None,
            }),
        }
        paths.push(path);
    }
    narrow_unknown_labels(problem, &paths);
    Ok(())
}

impl Label {
    /// The label in words, and what it asks for.
    fn read(&self, problem: &Package) -> Result<(String, Expectation), String> {
        let score = self.score.map(|score| match score {
            Score::Exactly(score) => (score, score),
            Score::Between([low, high]) => (low, high),
        });
        let passes: Option<BTreeSet<_>> =
            self.passes.as_ref().map(|it| it.iter().map(Name::text).collect());
        let mut words = Vec::new();
        match score {
            Some((low, high)) if low == high => words.push(format!("score {}", decimal(low, 6))),
            Some((low, high)) if low < high => {
                words.push(format!("score {} to {}", decimal(low, 6), decimal(high, 6)))
            }
            Some(_) => return Err("needs a score, or a range with its lower end first".into()),
            None => {}
        }
        if let Some(names) = &passes {
            let groups = match &problem.worth.scoring {
                Scoring::Groups(groups, _) => Some(groups),
                // Its groups are known only by the results.
                Scoring::Legacy(_) => None,
                Scoring::Shared(_) | Scoring::Stated => {
                    return Err("has `passes`, but the problem has no groups".into());
                }
            };
            if let Some(groups) = groups
                && let Some(name) =
                    names.iter().find(|name| !groups.iter().any(|it| it.name == **name))
            {
                let known = text::list(groups.iter().map(|it| &it.name));
                return Err(format!("names `{name}`, but the groups are {known}"));
            }
            words.push(format!(
                "passes {}",
                if names.is_empty() { "no group".into() } else { text::list(names) }
            ));
        }
        if words.is_empty() {
            return Err("needs `score` or `passes`".into());
        }
        Ok((
            words.join(", "),
            Expectation { score, score_slack: SCORE_SLACK, passes, ..Expectation::default() },
        ))
    }
}

/// A folder such as `solutions/partial` is no label, but only its unlisted programs go unchecked.
fn narrow_unknown_labels(problem: &mut Package, labelled: &[PathBuf]) {
    let root = problem.root.clone();
    let is_in_use = |path: &Path| labelled.iter().any(|it| it.starts_with(path));
    let holds_labelled =
        |it: &mut Finding| it.code == FindingCode::UnknownLabel && is_in_use(&root.join(&it.path));
    let folders: Vec<_> =
        problem.findings.extract_if(.., holds_labelled).map(|it| root.join(it.path)).collect();
    for folder in folders.iter().filter(|it| !labelled.contains(it)) {
        for path in
            plain::programs_in(folder).unwrap_or_default().iter().filter(|it| !is_in_use(it))
        {
            let finding = FindingCode::UnknownLabel.at(path, "has no label, so it goes unchecked");
            problem.report(finding.hint("List it under [solutions] in problem.toml."));
        }
    }
}
