//! What the tests of the package formats share. Programs are shell scripts, which need no build.

use crate::common::{Outcome, Workspace, each};

pub const SUM: &str = "read a b; echo $((a + b))\n";
/// Wrong once the first number is 10 or more.
pub const SMALL_SUM: &str = "read a b; echo $((a < 10 ? a + b : 0))\n";

pub fn with_solutions() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("sum.sh", SUM).write("small.sh", SMALL_SUM);
    workspace
}

/// Lists the problem `p`.
pub fn list(workspace: &Workspace) -> Outcome {
    workspace.json(&["list", "-p", "p"])
}

/// Judges some submissions on the problem `p`.
pub fn run(workspace: &Workspace, submissions: &[&str]) -> Outcome {
    workspace.json(&[&["run", "-p", "p"], submissions].concat())
}

/// Verifies `p`, and asserts the code and the path of each error.
#[track_caller]
pub fn assert_errors(workspace: &Workspace, expected: &[&str]) -> Outcome {
    let outcome = workspace.json(&["verify", "-p", "p"]);
    let record = outcome.record();
    let errors = record["findings"].as_array().unwrap().iter().filter(|it| it["level"] == "error");
    let text =
        |it: &serde_json::Value| ["code", "path"].map(|key| it[key].as_str().unwrap()).join(" ");
    let mut found: Vec<_> = errors.map(|it| text(it).trim().to_owned()).collect();
    found.sort();
    assert_eq!(found, expected, "{:#}", record["findings"]);
    outcome.exits(i32::from(!expected.is_empty()));
    outcome
}

#[track_caller]
pub fn codes(outcome: &Outcome) -> Vec<String> {
    each(&outcome.record()["findings"], "code")
}

#[track_caller]
pub fn scores(outcome: &Outcome) -> Vec<f64> {
    let results = outcome.record()["results"].as_array().unwrap().clone();
    results.iter().map(|it| it["score"].as_f64().unwrap_or_else(|| panic!("{it}"))).collect()
}

/// Asserts that `p` has just one finding, an error that says `text`.
#[track_caller]
pub fn assert_refused(workspace: &Workspace, code: &str, text: &str) {
    let outcome = list(workspace);
    assert_eq!(codes(outcome.exits(2).says(text)), [code]);
}
