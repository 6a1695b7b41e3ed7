//! Crosses the keys of `problem.toml` with the commands that read a problem or make its tests. A
//! right program has full marks and a wrong one has not, whichever command made the tests.

mod features;
mod model;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;

use serde_json::Value;

use crate::common::{JUDGE, Outcome, Workspace, each};
use features::{FEATURES, Feature};
use model::{Language, Problem, RARE_INPUT};

/// The other problems are graded again into their first folder, where results are reused.
const SHARDED_EVERY: usize = 3;

/// Each student's result.
type Results = BTreeMap<String, Value>;

#[test]
fn every_key_has_a_feature() {
    let tables =
        Vec::from_iter(FEATURES.iter().map(|it| it.settings.parse::<toml::Table>().unwrap()));
    for list in [None, Some("tests"), Some("groups")] {
        let files = Workspace::with_sum();
        let header = list.map(|it| format!("[[{it}]]\n")).unwrap_or_default();
        files.write("sum/problem.toml", header + "zzzzzz = 1");
        let refusal = files.judge(&["list", "-p", "sum"]).stderr;
        let (_, known) = refusal.split_once("expected one of").expect(&refusal);
        let mut known = BTreeSet::from_iter(known.split('`').skip(1).step_by(2));
        // A scorer has no full marks, so `scoring::scorers` tries it with the commands.
        known.remove("objective");
        let keys = tables.iter().flat_map(|table| match list {
            None => Vec::from_iter(table.keys()),
            Some(list) => {
                let items = table.get(list).and_then(|it| it.as_array()).into_iter().flatten();
                items.flat_map(|it| it.as_table().unwrap().keys()).collect()
            }
        });
        assert_eq!(known, keys.map(String::as_str).collect(), "add the new key to FEATURES");
    }
}

fn needs_only_c(feature: &Feature) -> bool {
    !feature.needs_valgrind && matches!(feature.languages[0], Language::Shell | Language::C)
}

#[test]
fn every_command_keeps_to_every_key() {
    let plain = Vec::from_iter(FEATURES.iter().filter(|it| needs_only_c(it)));
    model::draw(1, &plain, &plain).iter().enumerate().for_each(cross);
}

#[test]
#[ignore = "needs python3, pytest, a JDK, JUnit 4 and valgrind"]
fn every_command_keeps_to_the_keys_that_need_more_tools() {
    let (plain, others): (Vec<_>, Vec<_>) = FEATURES.iter().partition(|it| needs_only_c(it));
    model::draw(1, &others, &plain).iter().enumerate().for_each(cross);
}

#[test]
fn a_handout_says_when_its_verdict_needs_a_hidden_answer() {
    let files = Workspace::new();
    files.tests("p/tests", &[("sample1", "7\n", "prime\n"), ("2", "8\n", "not prime\n")]);
    files.write("p/problem.toml", "compare = 'contains'").write("no.sh", "echo It is not prime");
    let pack = ["handout", "-p", "p", "--out", "kit.zip"];
    files.judge(&pack).exits(0).says("make a test with the longer answer visible");
    unpack(&files, "kit.zip", "first");
    assert!(!files.read("first/p/problem.toml").contains("not prime"));
    files.judge(&["run", "no.sh", "-p", "first/p"]).says("the real verdict may differ");

    files.tests("p/tests", &[("sample2", "9\n", "not prime\n")]);
    assert_eq!(
        files.json(&pack).record()["handout"]["problems"][0]["lacks"],
        serde_json::json!([])
    );
    unpack(&files, "kit.zip", "second");
    files.json(&["run", "no.sh", "-p", "second/p", "--test", "sample1"]).gives(&["WA"]);
}

fn cross((number, problem): (usize, &Problem)) {
    println!("problem.toml:\n{}", problem.settings());
    let files = Workspace::new();
    let mut failing = problem.write(&files);
    let first = grade(&files, "twice", "graded");
    only_these_fail(&first, &failing);
    hand_out(&files, &first, &failing);
    export(&files, ["legacy", "2025-09"][number % 2], &failing);

    let refusal = problem.features.iter().find_map(|it| it.refusal);
    let hardened = files.judge(&[
        "harden",
        "class",
        "-p",
        "twice",
        "--save",
        "--runs",
        "10",
        "--mutants",
        "0",
    ]);
    files
        .write("input.txt", format!("{RARE_INPUT}\n"))
        .write("answer.txt", problem.answer(RARE_INPUT));
    let mut add = vec!["add", "twice", "--input", "input.txt"];
    if let Some(reason) = refusal {
        hardened.exits(2).says(reason);
        add.extend(["--answer", "answer.txt"]);
    } else {
        hardened.exits(1).says("harden-1");
        files.judge(&["run", "class/small", "-p", "twice", "--test", "*harden-*"]).exits(1);
    }
    files.judge(&add).exits(0);
    failing.extend(["small", "rare"].map(String::from));
    let last = match number % SHARDED_EVERY {
        0 => grade_in_shards(&files),
        _ => grade(&files, "twice", "graded"),
    };
    only_these_fail(&last, &failing);
    files.judge(&["run", "class/right", "-p", "twice"]).exits(0);
    files.judge(&["verify", "-p", "twice"]).exits(0);
    autograde(&files, &last);
}

fn results(outcome: &Outcome) -> Results {
    let record = outcome.exits(0).record();
    let results = record["results"].as_array().unwrap();
    each(&record["results"], "student").into_iter().zip(results.iter().cloned()).collect()
}

fn grade(files: &Workspace, problem: &str, out: &str) -> Results {
    results(&files.json(&["grade", "class", "-p", problem, "--out", out]))
}

fn grade_in_shards(files: &Workspace) -> Results {
    for (shard, out) in [("1/2", "one"), ("2/2", "two")] {
        files.judge(&["grade", "class", "-p", "twice", "--shard", shard, "--out", out]).exits(0);
    }
    results(&files.json(&["report", "one/results.json", "two/results.json"]))
}

#[track_caller]
fn only_these_fail(results: &Results, failing: &[String]) {
    assert!(results.contains_key("right") && failing.iter().all(|it| results.contains_key(it)));
    for (student, result) in results {
        let [score, most] = ["score", "max_score"].map(|key| result[key].as_f64());
        assert!(score.is_some(), "{student} has no score: {result}");
        assert_eq!(score < most, failing.contains(student), "{student}: {result}");
    }
}

/// The kit must give each of its tests the verdict that the problem gives.
fn hand_out(files: &Workspace, original: &Results, failing: &[String]) {
    let packed = files.json(&["handout", "-p", "twice", "--with-checkers", "--out", "kit.zip"]);
    let contents = &packed.exits(0).record()["handout"]["problems"][0];
    assert_eq!(contents["lacks"], serde_json::json!([]));
    unpack(files, "kit.zip", "kit");
    let in_kit = grade(files, "kit/twice", "kit-graded");
    only_these_fail(&in_kit, failing);
    let verdicts = |result: &Value| -> BTreeMap<String, String> {
        let tests = result["tests"].as_array().unwrap().iter().filter(|it| it["visible"] == true);
        tests
            .map(|it| ["name", "verdict"].map(|key| it[key].as_str().unwrap().to_owned()).into())
            .collect()
    };
    for (student, result) in &in_kit {
        let (own, real) = (verdicts(result), verdicts(&original[student]));
        // A group that requires a failed one is not run, and a kit has no groups.
        let agrees = |(name, verdict): (&String, &String)| {
            real.get(name).is_none_or(|it| it == verdict || it == "SKIP")
        };
        assert!(own.iter().all(agrees), "{student}: {own:?} in the kit, but {real:?}");
    }
    assert_eq!(verdicts(&in_kit["right"]), verdicts(&original["right"]));
}

/// Either a key of the problem is refused by name, or the same programs fail in the package.
fn export(files: &Workspace, spec: &str, failing: &[String]) {
    let exported = files.judge(&["export", "-p", "twice", "--spec", spec, "--out", "twice.kpp"]);
    if exported.code == 0 {
        return only_these_fail(&grade(files, "twice.kpp", "export-graded"), failing);
    }
    let named = exported.exits(2).stderr.split('`').nth(1).and_then(|it| it.split(' ').next());
    assert!(
        files.read("twice/problem.toml").contains(named.expect(&exported.stderr)),
        "{exported:?}"
    );
    assert!(
        !exported.stderr.contains("it cannot be exported") && !files.path("twice.kpp").exists()
    );
}

fn autograde(files: &Workspace, original: &Results) {
    files.judge(&["autograder", "-p", "twice", "--out", "auto.zip"]).exits(0);
    unpack(files, "auto.zip", "auto/source");
    let has_memcheck = files.read("twice/problem.toml").contains("memcheck");
    assert_eq!(files.read("auto/source/setup.sh").contains("valgrind"), has_memcheck);
    fs::remove_dir_all(files.path("twice")).unwrap();
    for (student, result) in original.iter().filter(|it| !["wrong", "small"].contains(&&**it.0)) {
        fs::rename(files.path("class").join(student), files.path("auto/submission")).unwrap();
        let run = Outcome::of(files.program("bash").arg("auto/source/run_autograder"));
        let given: Value = serde_json::from_str(&files.read("auto/results/results.json")).unwrap();
        assert_eq!(given["extra_data"]["is_grade"], true, "{student}: {run:?}");
        let [given, real] = [&given, result].map(|it| it["score"].as_f64().unwrap());
        assert!((given - real).abs() < 0.01, "{student} has {given}, not {real}: {run:?}");
        fs::remove_dir_all(files.path("auto/submission")).unwrap();
    }
}

fn unpack(files: &Workspace, zip: &str, folder: &str) {
    let mut archive = zip::ZipArchive::new(File::open(files.path(zip)).unwrap()).unwrap();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).unwrap();
        let name = entry.name().unwrap().into_owned();
        let path = format!("{folder}/{name}");
        if name == "judge" {
            // It is this one, and inflating it would take longer than the grading.
            files.script(&path, &format!("#!/bin/sh\nexec '{JUDGE}' \"$@\"\n"));
        } else if entry.is_file() {
            files.write(path, io::read_to_string(entry).unwrap());
        }
    }
}
