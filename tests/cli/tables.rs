//! `[[tests]]` in `problem.toml`.

use serde_json::Value;

use crate::common::{Outcome, Workspace, each};

/// Adds two numbers, or complains of any argument.
const ADD: &str = "[ $# = 0 ] || { echo Usage; exit 3; }\nread a; read b; echo $((a + b))";
const LAB: &str = r#"
[[tests]]
name = "sample"
title = "Two <small> numbers"
hint = "Add them"
input = "3\n4\n"
output = "7"
points = 2

[[tests]]
name = "usage"
title = "A secret title"
hint = "A secret hint"
args = "--what 'a b'"
output = ["no way", "usage"]
compare = "contains"
ignore_case = true
exit_status = "nonzero"
points = 3

[[tests]]
name = "negative"
input = "-3\n-4\n"
output = "-7.001"
tolerance = 0.01
points = 1
bonus = true
"#;

fn lab(settings: &str) -> Workspace {
    let files = Workspace::new();
    files.write("add/problem.toml", settings).write("add.sh", ADD);
    files
}

fn judged(files: &Workspace, source: &str) -> Value {
    files.write("class/s1/add.sh", source);
    files.json(&["grade", "class", "-p", "add", "--out", "graded"]).result()
}

fn score(result: &Value) -> (f64, f64) {
    let number = |key: &str| result[key].as_f64().unwrap_or_else(|| panic!("{result}"));
    (number("score"), number("max_score"))
}

fn listed(settings: &str) -> Outcome {
    let files = lab(settings);
    files.tests("add/tests", &[("1", "1\n2\n", "3\n")]);
    files.judge(&["list", "-p", "add"])
}

#[test]
fn a_whole_lab_is_graded_with_its_bonus_on_top() {
    let files = lab(LAB);
    assert_eq!(score(&judged(&files, ADD)), (6.0, 5.0));
    assert!(files.read("graded/grades.csv").contains("6,6,5"));
    let result = judged(&files, "echo Usage; echo 7 >&2");
    assert_eq!(each(&result["tests"], "verdict"), ["WA", "RE", "WA"]);
    assert_eq!(result["tests"][1]["hint"], "A secret hint");
    files.write("add/problem.toml", format!("points = 10\n{}", LAB.replace('\n', "\r\n")));
    assert_eq!(score(&judged(&files, ADD)), (12.0, 10.0));
}

#[test]
fn a_hidden_tests_words_reach_feedback_but_no_kit_and_gradescope_only_later() {
    let files = lab(LAB);
    judged(&files, "echo 0");
    let page = files.read("graded/feedback/s1.html");
    assert!(page.contains("A secret title") && page.contains("A secret hint"));
    assert!(!page.contains("<small>") && !page.contains("no way"));
    assert!(files.read("graded/report.html").contains("A secret hint"));

    let result = files.judge(&["report", "graded", "--format", "gradescope"]).record();
    let entries = result["tests"].as_array().unwrap();
    let secret: Vec<_> = entries.iter().filter(|it| it.to_string().contains("secret")).collect();
    assert_eq!(secret.len(), 1);
    assert_eq!(secret[0]["visibility"], "after_published");
    assert!(entries.iter().any(|it| it.to_string().contains("Hint: Add them")));

    files.judge(&["handout", "-p", "add", "--out", "kit.zip"]).exits(0);
    files.write("wrong.sh", "echo 0");
    files.judge(&["run", "wrong.sh", "-p", "kit.zip"]).says("Two <small> numbers").says("Add them");
    let kit = files.json(&["run", "add.sh", "-p", "kit.zip"]).result();
    assert_eq!((each(&kit["tests"], "name"), score(&kit)), (vec!["sample".to_owned()], (2.0, 2.0)));
}

#[test]
fn a_new_hint_reuses_results_and_a_new_output_does_not() {
    let files = lab(LAB);
    judged(&files, "echo 0");
    let changed =
        LAB.replace("Add them", "Sum them").replace("\"no way\", \"usage\"", "\"no way\", \"x\"");
    files.write("add/problem.toml", changed);
    let tests = judged(&files, "echo 0")["tests"].take();
    assert_eq!(tests[0]["hint"], "Sum them");
    assert_eq!([0, 1, 2].map(|it| tests[it]["reused"] == true), [true, false, true]);
}

#[test]
fn a_file_must_be_written_by_the_run_itself() {
    let settings =
        "[[tests]]\nname = 'save'\nargs = 'new.txt'\nwrites = { 'new.txt' = 'expected/1.txt' }";
    let files = lab(settings);
    files.write("add/expected/1.txt", "a\r\nb\r\n").write("class/s1/new.txt", "a\nb\n");
    assert_eq!(judged(&files, "echo chatter; printf 'a\\nb\\n' >$1")["verdict"], "AC");
    let message = |source| judged(&files, source)["message"].to_string();
    assert!(message("echo 'new.txt'").contains("left no plain file named new.txt"));
    assert!(message("echo a >$1; echo c >>$1").contains("in the file new.txt"));
}

#[test]
fn an_expected_failure_needs_no_answer_and_no_output_file() {
    let files = lab("output_file = 'out.txt'");
    files.write("add/tests/quiet.exit", "Non-zero\n").write("add/tests/usage.exit", "nonzero");
    files.write("add/tests/usage.out", "usage\n");
    let verdicts = |source| each(&judged(&files, source)["tests"], "verdict");
    assert_eq!(verdicts("echo usage; exit 2"), ["AC", "AC"]);
    assert_eq!(verdicts("echo other; exit 2"), ["AC", "WA"]);
    assert_eq!(verdicts("echo usage"), ["RE", "RE"]);
    assert_eq!(verdicts("echo usage; kill -SEGV $$"), ["RE", "RE"]);
}

#[test]
fn tables_add_to_tests_on_disk_and_go_with_groups() {
    let settings = "[[groups]]\nname = 'g'\ntests = ['t*']\npoints = 8\nscoring = 'each'\n\
        [[tests]]\nname = 't*'\npoints = 1\n[[tests]]\nname = 't2'\npoints = 3\n\
        [[tests]]\nname = 'top'\noutput = '0'\npoints = 5\nbonus = true\n\
        [[tests]]\nname = 'alone'\noutput = '0'\npoints = 2";
    let files = lab(settings);
    files.tests("add/tests", &[("t1", "1\n2\n", "3\n"), ("t2", "0\n0\n", "0\n")]);
    assert_eq!(score(&judged(&files, "echo 0")), (13.0, 10.0));
    assert_eq!(score(&judged(&files, "echo 3")), (2.0, 10.0));
}

#[test]
fn a_table_that_cannot_be_obeyed_is_an_error() {
    for (table, said) in [
        ("name = 'l'\nhint = 'x'", "names no test"),
        ("name = '1'\ninput = 'x'", "also the file"),
        ("name = '2'\noutput = 'x'\npoints = 1", "test 1 has none"),
        ("name = '2'\ninput = 'x'", "has no `output`"),
        ("name = '2'\noutput = []", "empty list"),
        ("name = '2'\noutput = ['x', '']\ncompare = 'contains'", "empty output"),
        ("name = '../2'\noutput = 'x'", "cannot be the name"),
        ("name = '2'\nrun = 'true'\nargs = 'x'", "write its arguments"),
        ("name = '2'\nwrites = { '../a' = 'tests/1.out' }", "no path"),
        ("name = '2'\noutput = 'x'\n[[tests]]\nname = '2'\noutput = 'y'", "two tests"),
    ] {
        listed(&format!("[[tests]]\n{table}")).exits(2).says(said);
    }
}

#[test]
fn answers_and_added_tests_follow_their_tables() {
    let files = lab("[[tests]]\nname = 'first'\nargs = '10'\ninput = \"1\\n\"\npoints = 4\n");
    files.write("add/solutions/accepted/add.sh", "read a; echo $((a + $1))");
    files.judge(&["answers", "-p", "add"]).exits(0);
    assert_eq!(files.read("add/tests/first.out"), "11\n");
    files.write("new.in", "5\n").judge(&["add", "add", "--input", "new.in"]).exits(0);
    assert_eq!(files.read("add/tests/added-1.out"), "15\n");
    assert_eq!(score(&judged(&files, "read a; echo $((a + $1))")), (8.0, 8.0));
    files.judge(&["verify", "-p", "add"]).exits(0);
}

#[test]
fn a_line_runs_in_the_students_folder_under_the_teachers_files() {
    let files = lab("files = ['check.sh']\n[[tests]]\nname = 'status'\nrun = 'bash check.sh'\n\
        [[tests]]\nname = 'notes'\nrun = 'cat - docs/notes.md | grep -c x'\ninput = \"x\\n\"\noutput = 2");
    files.write("add/check.sh", "[ $(sh src/add.sh) = 7 ]");
    files.write("class/s1/work/check.sh", "true").write("class/s1/work/src/add.sh", "echo 8");
    files.write("class/s1/work/docs/notes.md", "x\n").write("class/s2/src/add.sh", "echo 7");
    let record = files.json(&["grade", "class", "-p", "add", "--out", "graded"]).record();
    let verdicts = [0, 1].map(|it| each(&record["results"][it]["tests"], "verdict"));
    assert_eq!(verdicts, [["WA", "AC"], ["AC", "WA"]]);
}

#[test]
fn a_program_that_a_line_lacks_is_no_pass_and_no_zero() {
    let files = lab(
        "[[tests]]\nrun = 'no-such-linter add.sh 2>/dev/null | grep -q bad || echo OK'\noutput = 'OK'",
    );
    files.json(&["run", "add.sh", "-p", "add"]).gives(&["JE"]).says("no-such-linter");
}

#[test]
#[ignore = "needs python3"]
fn a_table_scores_unit_tests_which_keep_their_docstrings() {
    let files = lab("unit_tests = ['test_add.py']\n[[tests]]\nname = 'test_one'\npoints = 3\n\
        hint = 'Count again'\n[[tests]]\nname = 'test_two'\npoints = 1");
    let tests = "import unittest\nfrom solution import f\nclass T(unittest.TestCase):\n  \
        def test_one(self):\n    'The first'\n    self.assertEqual(f(), 1)\n  \
        def test_two(self):\n    self.assertEqual(f(), 2)\n";
    files.write("add/test_add.py", tests).write("class/s1/add.py", "def f(): return 2");
    let result = files.json(&["grade", "class", "-p", "add", "--out", "graded"]).result();
    assert_eq!(score(&result), (1.0, 4.0));
    assert_eq!(
        [&result["tests"][0]["title"], &result["tests"][0]["hint"]],
        ["The first", "Count again"]
    );
}
