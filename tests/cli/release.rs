//! The build that the release workflow makes.

use serde_json::Value;

use crate::common::{Outcome, Workspace};

/// How Cargo would compile each crate of the binary. It compiles nothing.
fn units(profile: &str) -> Vec<Value> {
    let files = Workspace::new();
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).env("RUSTC_BOOTSTRAP", "1");
    cargo.args(["build", "--frozen", "-Zunstable-options", "--unit-graph", "--profile", profile]);
    let graph = Outcome::of(cargo.arg("--target-dir").arg(files.path("target")));
    let graph: Value = serde_json::from_str(&graph.exits(0).stdout).unwrap();
    let (mut linked, mut next) = (Vec::new(), graph["roots"].as_array().unwrap().clone());
    while let Some(index) = next.pop() {
        let unit = &graph["units"][index.as_u64().unwrap() as usize];
        let kind = &unit["target"]["kind"][0];
        if kind != "proc-macro" && kind != "custom-build" && !linked.contains(unit) {
            next.extend(
                unit["dependencies"].as_array().unwrap().iter().map(|it| it["index"].clone()),
            );
            linked.push(unit.clone());
        }
    }
    linked
}

#[test]
#[ignore = "needs Cargo's unstable --unit-graph"]
fn the_workflow_optimises_every_crate_and_changes_no_behaviour() {
    let workflow = include_str!("../../.github/workflows/release.yml");
    let builds = Vec::from_iter(workflow.lines().filter(|it| it.contains("maturin build")));
    assert!(!builds.is_empty() && builds.iter().all(|it| it.contains("--profile dist ")));
    let (usual, units) = (&units("release")[0]["profile"], units("dist"));
    assert!(units.len() > 20);
    assert_eq!(units[0]["profile"]["strip"], usual["strip"]);
    for unit in &units {
        let (name, profile) = (&unit["target"]["name"], &unit["profile"]);
        assert_eq!(profile["opt_level"], "3", "{name}");
        for setting in ["debug_assertions", "overflow_checks", "panic", "debuginfo"] {
            assert_eq!(profile[setting], usual[setting], "{setting} of {name}");
        }
    }
}
