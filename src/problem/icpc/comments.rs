//! Labels in a submission's comments: DOMjudge's `@EXPECTED_RESULTS@` and `@EXPECTED_SCORE@`, and
//! the `@EXPECTED_GRADES@` of Nordic olympiads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::submissions::{AC, RTE, TLE, WA};
use crate::base::order::Order;
use crate::base::text;
use crate::base::verdict::Verdict::{self, Ce, Mle, Ole};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Expectation, Package};

const TAG: &str = "@EXPECTED_";
/// A comment gives a score to two decimals.
const SCORE_SLACK: f64 = 0.005;

#[derive(Default)]
pub struct Comments {
    /// Each list of the verdicts that the whole may get.
    pub results: Vec<Vec<Verdict>>,
    pub others: Vec<Expectation>,
}

/// DOMjudge's name for a verdict, as a comment or a folder spells it.
pub fn result_named(name: &str) -> Option<&'static [Verdict]> {
    Some(match name.to_ascii_uppercase().replace('_', "-").as_str() {
        "CORRECT" | "ACCEPTED" => AC,
        "WRONG-ANSWER" | "NO-OUTPUT" => WA,
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => TLE,
        "RUN-ERROR" | "RUN-TIME-ERROR" => RTE,
        "COMPILER-ERROR" => &[Ce],
        "OUTPUT-LIMIT" => &[Ole],
        _ => return None,
    })
}

impl Comments {
    pub fn read(problem: &mut Package, dir: &PackageDir, submission: &Path) -> Loaded<Self> {
        let mut comments = Self::default();
        for (_, file) in dir.for_programs().files(submission)? {
            for (number, line) in (1..).zip(loader::read_code(&file).to_ascii_uppercase().lines()) {
                let tagged = line.split_once(TAG).and_then(|(_, rest)| rest.split_once('@'));
                let Some((tag, rest)) = tagged else { continue };
                let value = rest.trim_start().trim_start_matches(':');
                // Without its colon, one of DOMjudge's tags may be a word in a sentence.
                let is_meant = tag == "GRADES" || rest.trim_start().starts_with(':');
                if let Some(why) = comments.add(problem, tag, value).err().filter(|_| is_meant) {
                    let why = format!("`{TAG}{tag}@` is not obeyed: {why}");
                    problem.report(loader::unread(&file, Some(number), why));
                }
            }
        }
        Ok(comments)
    }

    fn add(&mut self, problem: &Package, tag: &str, value: &str) -> Result<(), String> {
        let score = value.split_whitespace().next().and_then(|it| it.parse::<f64>().ok());
        match (tag, score.filter(|it| it.is_finite())) {
            ("SCORE", Some(score)) => self.others.push(Expectation {
                score: Some((score, score)),
                score_slack: SCORE_SLACK,
                ..Expectation::default()
            }),
            ("RESULTS" | "SCORE", _) => self.results.extend(results(value)?),
            ("GRADES", _) => self.others.extend(grades(problem, value)?),
            _ => return Err("only RESULTS, SCORE and GRADES can be expected".into()),
        }
        Ok(())
    }
}

/// `None` if a person is to look.
fn results(value: &str) -> Result<Option<Vec<Verdict>>, String> {
    let names = value.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    let mut verdicts = Vec::new();
    for name in names.map(|it| it.trim_matches('-')).filter(|it| !it.is_empty()) {
        if name.replace('_', "-") == "CHECK-MANUALLY" {
            return Ok(None);
        }
        verdicts.extend(result_named(name).ok_or_else(|| format!("{name} is no verdict"))?);
    }
    if verdicts.is_empty() { Err("it names no verdict".into()) } else { Ok(Some(verdicts)) }
}

/// One grade for each folder in `data/secret`.
fn grades(problem: &Package, value: &str) -> Result<Vec<Expectation>, String> {
    let known =
        [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE), ("MLE", &[Mle]), ("OLE", &[Ole])];
    let words = value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let grades: Vec<_> = words.map_while(|word| known.iter().find(|it| it.0 == word)).collect();
    let mut groups: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for name in problem.tests.iter().map(|test| &test.name) {
        if let Some((group, _)) = name.strip_prefix("secret/").and_then(|it| it.split_once('/')) {
            groups.entry(group).or_default().insert(name.clone());
        }
    }
    // A checkout that has yet to make its secret tests has a finding of its own.
    if !problem.tests.iter().any(|test| test.name.starts_with("secret/")) {
        return Ok(Vec::new());
    }
    if grades.len() != groups.len() || groups.is_empty() {
        return Err(format!(
            "it has {} of AC, WA, TLE or RTE, but data/secret has {}",
            text::count(grades.len(), "grade"),
            text::count(groups.len(), "group")
        ));
    }
    let mut groups = Vec::from_iter(groups);
    groups.order_by(|a, b| text::natural_order(a.0, b.0));
    let each = groups.into_iter().zip(grades).map(|((group, tests), (_, verdicts))| Expectation {
        tests: Some(tests),
        scope: Some(format!("group secret/{group}")),
        scored_group: Some(format!("secret/{group}")),
        overall: verdicts.to_vec(),
        ..Expectation::default()
    });
    Ok(each.collect())
}
