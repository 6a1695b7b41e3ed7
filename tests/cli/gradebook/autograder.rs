//! The Gradescope autograder, run in a folder laid out as Gradescope's.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::classes::{ADD, SUB, class};
use crate::common::{Outcome, SUM_C, Workspace};

/// Asserts what the specification demands, and gives the score and whether it is a grade.
#[track_caller]
fn checked(result: &str) -> (Option<f64>, bool) {
    let result: Value = serde_json::from_str(result).unwrap();
    for test in result["tests"].as_array().unwrap() {
        assert!(test["name"].is_string() && test["output"].is_string());
        assert!(test.get("status").is_none_or(|it| it == "passed" || it == "failed"));
        assert!(
            ["score", "max_score"].iter().all(|key| test.get(key).is_none_or(Value::is_number))
        );
    }
    let is_grade = result["extra_data"]["is_grade"].as_bool().unwrap();
    let start = if result["score"].is_null() { "No score is given" } else { "This is not a grade" };
    assert_eq!(result["output"].as_str().unwrap().starts_with(start), !is_grade);
    let mut tests = result["tests"].as_array().unwrap().iter();
    assert!(!result["score"].is_null() || tests.all(|it| it["score"].is_null()));
    (result["score"].as_f64(), is_grade)
}

#[test]
fn the_zip_builds_and_grades_as_gradescope_runs_it() {
    let files = class(&[]);
    files.write("assignment.toml", "late.percent_per_day = 10\nmanual.style = 5");
    let packing = ["autograder", "-p", "problems", "--install", "pypy3", "--out", "a.zip"];
    assert_eq!(files.json(&packing).exits(0).record()["problems"], json!(["add", "sub"]));
    fs::remove_dir_all(files.path("problems")).unwrap();
    let mut archive = zip::ZipArchive::new(File::open(files.path("a.zip")).unwrap()).unwrap();
    archive.extract(files.path("auto grader/source")).unwrap();

    files.script("bin/dpkg", "#!/bin/sh\n[ \"$2\" != pypy3 ]\n");
    files.script("bin/apt-get", "#!/bin/sh\necho \"apt-get $*\"\n");
    let search_path = format!("{}:{}", files.path("bin").display(), std::env::var("PATH").unwrap());
    let setup = files.path("auto grader/source/setup.sh");
    Outcome::of(files.program("bash").arg(setup).env("PATH", search_path))
        .exits(0)
        .says("apt-get install -y --no-install-recommends pypy3");

    let script = files.path("auto grader/run_autograder");
    fs::copy(files.path("auto grader/source/run_autograder"), &script).unwrap();
    let run = || {
        let mut command = files.program("bash");
        Outcome::of(command.arg(&script).current_dir(files.path("auto grader"))).exits(0);
        checked(&files.read("auto grader/results/results.json"))
    };
    let hand_in = |name: &str, content: &str| {
        _ = files.write(format!("auto grader/submission/{name}"), content)
    };
    hand_in("add.c", SUM_C);
    hand_in("README.md", "hello");
    hand_in("decisions.csv", "student,score\nstudent,200");
    assert_eq!(run(), (Some(100.0), true));
    hand_in("sub.sh", SUB);
    let metadata = |own_due: &str| {
        let metadata = json!({
            "created_at": "2026-03-11T10:00:00.365935-07:00",
            "assignment": {"due_date": "2026-03-09T23:00:00.000000-07:00", "late_due_date": null},
            "users": [{"name": "Student One", "assignment": {"due_date": own_due}}],
        });
        files.write("auto grader/submission_metadata.json", metadata.to_string());
    };
    metadata("2026-03-09T23:00:00.000000-07:00");
    assert_eq!(run(), (Some(160.0), true));
    metadata("2026-03-12T23:00:00.000000-07:00");
    assert_eq!(run(), (Some(200.0), true));
    fs::remove_file(files.path("auto grader/source/judge")).unwrap();
    assert_eq!(run(), (None, false));
}

fn one_folder(files: &Workspace, exit: i32) -> (Option<f64>, bool) {
    files.judge(&["gradescope", "class", "-p", "problems", "--out", "r.json"]).exits(exit);
    checked(&files.read("r.json"))
}

#[test]
fn a_folder_is_one_students_whatever_it_looks_like() {
    for layout in [["add/main.sh", "sub/main.sh"], ["hw/s1/add.sh", "hw/s2/sub.sh"]] {
        let files = class(&[(layout[0], ADD), (layout[1], SUB)]);
        assert_eq!(one_folder(&files, 0), (Some(200.0), true), "{layout:?}");
    }
    let files = class(&[]);
    fs::create_dir(files.path("class")).unwrap();
    assert_eq!(one_folder(&files, 0), (Some(0.0), true));
}

#[test]
fn a_judge_error_has_no_score_and_a_stray_file_no_grade() {
    let files = class(&[("add.sh", ADD), ("mystery.sh", SUB)]);
    assert_eq!(one_folder(&files, 0), (Some(100.0), false));
    files.write("class/sub.sh", SUB).write("problems/sub/problem.toml", "checker = 'check.sh'");
    assert_eq!(
        one_folder(files.write("problems/sub/check.sh", "echo secret; exit 9"), 2),
        (None, false)
    );
    assert!(!files.read("r.json").contains("secret"));
    fs::remove_dir_all(files.path("problems")).unwrap();
    assert_eq!(one_folder(&files, 2), (None, false));
}

#[test]
fn a_problem_that_needs_a_file_from_outside_is_not_packed() {
    let files = class(&[]);
    files
        .write("problems/add/problem.toml", "checker = '../../check.sh'")
        .write("check.sh", "cmp $2 $3");
    files.judge(&["autograder", "-p", "problems", "--out", "a.zip"]).exits(2).says("check.sh");
    assert!(!files.path("a.zip").exists());
}

#[test]
fn what_unit_tests_need_is_installed_or_packed() {
    let files = Workspace::new();
    files.write("p/stats/problem.toml", "unit_tests = ['test_stats.py']");
    let imports = "import os, pytest\nfrom sklearn.svm import SVC\nfrom unittest import mock";
    files.write(
        "p/stats/test_stats.py",
        format!("{imports}\n@pytest.mark.timeout(1)\ndef test(): 1"),
    );
    files.write("p/stats/solutions/accepted/solution.py", "import numpy as np");
    files.write("p/stats/requirements.txt", "tabulate");
    files.write("p/calc/problem.toml", "unit_tests = ['CalcTest.java']");
    files.write(
        "p/calc/CalcTest.java",
        "import org.junit.*; import org.assertj.core.api.*; public class CalcTest {}",
    );
    files.write("config.toml", "[frameworks]\njunit4 = ['lib/own.jar']\npytest.paths = ['lib']");
    let packing = ["autograder", "-p", "p", "--out", "a.zip"];
    files.judge(&packing).exits(2).says("own.jar");

    let packages = files.write("lib/own.jar", "classes").json(&packing).record()["packages"].take();
    let expected = "default-jdk-headless g++ junit4 libassertj-core-java make python3 python3-pip python3-pytest";
    assert_eq!(packages, json!(Vec::from_iter(expected.split(' '))));
    let mut archive = zip::ZipArchive::new(File::open(files.path("a.zip")).unwrap()).unwrap();
    archive.extract(files.path("source")).unwrap();
    let config = files.read("source/config.toml");
    assert!(
        config.contains("\"frameworks/junit4/0/own.jar\"") && !config.contains("\"lib"),
        "{config}"
    );
    assert_eq!(files.read("source/frameworks/junit4/0/own.jar"), "classes");

    files.script("bin/dpkg", "#!/bin/sh\n").script("source/judge", "#!/bin/sh\n");
    files.script("bin/python3", "#!/bin/sh\necho \"$*\"\n");
    let search_path = format!("{}:{}", files.path("bin").display(), std::env::var("PATH").unwrap());
    Outcome::of(files.program("bash").arg("source/setup.sh").env("PATH", search_path))
        .exits(0)
        .says("pip install numpy pytest-timeout scikit-learn -rproblems/stats/requirements.txt");
}
