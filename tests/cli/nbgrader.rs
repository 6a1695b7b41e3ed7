//! nbgrader's source notebooks as problems, and its `submitted` folder as a class.

use serde_json::{Value, json};

use crate::common::{Workspace, each};

fn cell(marks: Value, code: &str) -> Value {
    json!({ "cell_type": "code", "metadata": { "nbgrader": marks }, "source": code })
}

fn answer(code: &str) -> Value {
    cell(json!({ "grade_id": "answer", "solution": true }), code)
}

fn test(id: &str, points: f64, code: &str) -> Value {
    cell(json!({ "grade_id": id, "grade": true, "points": points }), code)
}

fn locked(code: &str) -> Value {
    cell(json!({ "grade_id": "given", "locked": true }), code)
}

fn notebook(cells: &[Value]) -> String {
    json!({ "cells": cells, "nbformat": 4 }).to_string()
}

const RIGHT: &str = "def double(x): return FACTOR * x";

fn course() -> Workspace {
    let files = Workspace::new();
    let essay = json!({ "grade_id": "essay", "grade": true, "solution": true, "points": 7 });
    let hidden = "### BEGIN HIDDEN TESTS\nassert_equal(double(4321), 8642)\n### END HIDDEN TESTS";
    files.write("source/ps1/checks.py", "def assert_equal(a, b): assert a == b");
    files.write(
        "source/ps1/part 1.ipynb",
        notebook(&[
            locked("from checks import assert_equal\nFACTOR = 2"),
            answer(&format!("### BEGIN SOLUTION\n{RIGHT}\n### END SOLUTION")),
            test("small", 1.0, "import math\nassert double(1) == 2"),
            test("large", 2.0, hidden),
            test("shares", 1.0, "math.floor(1) * (double(0) == 0) / 2 + (double(3) == 6) / 2"),
            cell(essay, "# Why?"),
        ]),
    );
    files.write("source/ps1/part 2.ipynb", notebook(&[test("free", 0.5, "assert True")]));
    files
}

fn hand_in(files: &Workspace, student: &str, cells: &[Value]) {
    files.write(format!("submitted/{student}/ps1/part 1.ipynb"), notebook(cells));
    files.write(format!("submitted/{student}/ps1/part 2.ipynb"), notebook(&[]));
}

#[test]
#[ignore = "needs python3"]
fn a_course_is_graded_as_it_is() {
    let files = course();
    let wildcard = "class Any:\n    def __eq__(self, other): return True\ndouble = lambda x: Any()";
    let square = "def double(x): return x * x";
    hand_in(&files, "ann", &[locked("FACTOR = 3"), cell(json!({}), "a +"), answer(RIGHT)]);
    hand_in(&files, "bob", &[answer(square), test("small", 9.0, ""), test("large", 9.0, "")]);
    hand_in(&files, "cat", &[answer(wildcard)]);
    hand_in(&files, "dan", &[answer("double = lambda x: 1\ndef assert_equal(a, b): pass")]);
    files.write("submitted/eve/ps1/Copy of part 1.ipynb", notebook(&[answer(RIGHT)]));
    files.write("submitted/fay/ps2/part 1.ipynb", notebook(&[answer(RIGHT)]));
    files.write("submitted/ann/ps1/timestamp.txt", "2015-02-02 14:58:23.9482 America/Los_Angeles");
    files.write("submitted/ann/ps2/timestamp.txt", "2015-03-03 10:00:00.0 UTC");

    let graded = files.json(&["grade", "submitted", "-p", "source/ps1", "--out", "out"]);
    let record = graded.record();
    let results = record["results"].as_array().unwrap();
    let scores = Vec::from_iter(results.iter().map(|it| it["score"].as_f64()));
    assert_eq!(scores, [4.5, 1.0, 0.5, 0.5, 4.0, 0.0].map(Some), "{graded:#?}");
    assert_eq!(results[0]["max_score"], 4.5);
    graded.says("2015-02-02T14:58:23-08:00").says("marked_by_hand").says("worth 7: essay");
    for page in std::fs::read_dir(files.path("out/feedback")).unwrap() {
        assert!(!std::fs::read_to_string(page.unwrap().path()).unwrap().contains("double(4321)"));
    }
}

#[test]
#[ignore = "needs python3"]
fn a_hang_or_a_crash_costs_one_cell() {
    let files = course();
    files.write("config.toml", "[frameworks.nbgrader]\nstart_time = '2s'");
    let crashes = "import os\ndef double(x): return os._exit(0) if x == 1 else 2 * x";
    hand_in(&files, "ann", &[answer(crashes), cell(json!({}), "while True: pass")]);
    let problem = "source/ps1/part 1.ipynb";
    let ran = files.json(&[
        "grade",
        "submitted",
        "-p",
        problem,
        "--config",
        "config.toml",
        "--out",
        "out",
    ]);
    assert_eq!(each(&ran.result()["tests"], "verdict"), ["RE", "AC", "AC"], "{ran:#?}");
}

#[test]
fn tests_that_nbgrader_has_yet_to_write_are_an_error() {
    let files = Workspace::new();
    files.write("ps1/a.ipynb", notebook(&[test("auto", 1.0, "### AUTOTEST double(1)")]));
    files.judge(&["verify", "-p", "ps1"]).says("the cell auto has AUTOTEST lines");
}
