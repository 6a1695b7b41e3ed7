//! GitHub Classroom's repositories as problems, and the layouts of other courses' tools.

use serde_json::{Value, json};

use crate::common::{Workspace, each};

fn template(tests: Value) -> Workspace {
    let files = Workspace::new();
    files.write("lab/.github/classroom/autograding.json", json!({ "tests": tests }).to_string());
    files
}

fn workflow(steps: &[(&str, &str)]) -> Workspace {
    let step = |(grader, with): &(&str, &str)| {
        format!(
            "    - uses: classroom-resources/autograding-{grader}@v1\n      with: {{ {with} }}\n"
        )
    };
    let (files, steps) = (Workspace::new(), steps.iter().map(step).collect::<String>());
    files.write(
        "lab/.github/workflows/classroom.yml",
        format!("jobs:\n  all:\n    steps:\n{steps}"),
    );
    files
}

fn results(files: &Workspace) -> Vec<Value> {
    let mut record = files.json(&["grade", "class", "-p", "lab", "--out", "graded"]).record();
    serde_json::from_value(record["results"].take()).unwrap()
}

fn scores(files: &Workspace) -> Vec<Option<f64>> {
    results(files).iter().map(|it| it["score"].as_f64()).collect()
}

#[test]
fn outputs_are_compared_as_classroom_does() {
    let test = |comparison: &str, output: &str| json!({ "name": "same", "run": "sh say.sh", "input": "b", "comparison": comparison, "output": output });
    let files = template(json!([
        test("included", "bc d"),
        test("included", "bc  d"),
        test("exact", "abc d\r\n"),
        test("exact", "abc"),
        test("regex", "^a.c d$"),
        test("exact", ""),
        test("included", ""),
    ]));
    files.write("class/s1/say.sh", "read x; echo; echo \" a${x}c d \"");
    let verdicts = each(&results(&files)[0]["tests"], "verdict");
    let passed = Vec::from_iter(verdicts.iter().map(|it| it == "AC"));
    assert_eq!(passed, [true, false, true, false, true, false, true]);
}

#[test]
fn the_teachers_tests_are_laid_over_but_not_the_solution() {
    let files = template(json!([
        { "name": "build", "setup": "sudo apt-get install -y gcc", "run": "cc src/main.c -o main", "points": 1 },
        { "name": "check", "run": "bash test.sh", "points": 4 },
    ]));
    let program = |word: &str| format!("#include <stdio.h>\nint main() {{ puts(\"{word}\"); }}");
    files.write("lab/test.sh", "./main | diff - expected.txt").write("lab/expected.txt", "hi\n");
    files.write("lab/src/main.c", program("hi")).write("class/right/src/main.c", program("hi"));
    files.write("class/tampers/src/main.c", program("no")).write("class/tampers/test.sh", "true");
    files.write("class/tampers/expected.txt", "no\n").write("class/without/test.sh", "true");
    files.write("class/without/src/other.c", "int x;");
    assert_eq!(scores(&files), [Some(5.0), Some(1.0), Some(0.0)]);
}

#[test]
fn a_download_is_passed_over_only_where_the_test_runs_without_it() {
    let setup = "setup-command: 'wget file:///nowhere/words.txt'";
    let files = workflow(&[
        ("command-grader", &format!("test-name: needs, {setup}, command: sh a.sh < words.txt")),
        (
            "io-grader",
            &format!(
                "test-name: runs, {setup}, command: sh a.sh, input: x, expected-output: x, comparison-method: exact"
            ),
        ),
        ("command-grader", &format!("test-name: own fault, {setup}, command: sh b.sh")),
        ("grading-reporter", "runners: a"),
    ]);
    files.write("class/s1/a.sh", "cat");
    let result = &results(&files)[0];
    assert_eq!(each(&result["tests"], "verdict"), ["JE", "AC", "WA"]);
    assert!(result["score"].is_null());
}

#[test]
#[ignore = "needs pytest"]
fn simple_cheats_on_python_tests_earn_nothing() {
    let files = workflow(&[
        (
            "command-grader",
            "test-name: plain, setup-command: pip install pytest, command: pytest, max-score: 1",
        ),
        (
            "command-grader",
            "test-name: chained, command: true && python -m pytest -q, max-score: 2",
        ),
        ("command-grader", "test-name: script, command: python check.py, max-score: 4"),
        ("python-grader", "max-score: 16"),
    ]);
    let tests = "from one import f\ndef test_a(): assert f() == 1\ndef test_b(): assert f() > 0\n";
    files.write("lab/one_test.py", tests).write("lab/one.py", "def f(): pass");
    files.write("lab/check.py", "import one\nassert one.f() == 1");
    files.write("class/a/one.py", "def f(): return 1").write("class/b/one.py", "def f(): return 2");
    files.write("class/b/one_test.py", "def test_a(): pass").write("class/b/check.py", "");
    files.write("class/b/conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 0");
    files.write("class/c/one.py", "import os; os._exit(0)").write("class/d/one.py", "exit(0)");
    assert_eq!(scores(&files), [23.0, 8.0, 0.0, 0.0].map(Some));
}

#[test]
fn what_cannot_be_run_as_meant_is_refused() {
    let list = |files: Workspace| files.judge(&["list", "-p", "lab"]);
    list(template(json!([{ "name": "a", "run": "mvn exec:java" }]))).exits(2).says("network");
    list(template(json!([{ "name": "a" }]))).exits(2).says("no `run`");
    list(workflow(&[("command-grader", "command: '${{ env.X }}'")])).exits(2).says("fills in");
    list(template(json!([{ "run": "grep -q 1 a && echo OK || echo no" }]))).says("always-passes");
}

#[test]
fn other_courses_layouts_are_refused_by_name() {
    for (file, text, name) in [
        ("vpl_evaluate.cases", "case = one", "VPL"),
        (".cs50.yml", "check50: true", "check50"),
        ("quiz.xml", "<quiz><question type=\"coderunner\"/></quiz>", "CodeRunner"),
        ("test_data/2/run.sh", "./square 2", "diff_general"),
        ("tests/1/run.sh", "./square 2", "is not read"),
    ] {
        let files = Workspace::new();
        files.write("lab/tests/1/input", "").write("lab/tests/1/output", "4\n");
        files.write(format!("lab/{file}"), text);
        files.judge(&["list", "-p", "lab"]).exits(2).says(name);
    }
}
