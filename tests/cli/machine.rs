//! What this machine lacks costs no student a point, and hidden tests stay hidden.

use std::fs;

use serde_json::{Value, json};

use crate::common::{JUDGE, Outcome, SUM_C, Workspace, each};

const GRADE: [&str; 6] = ["grade", "class", "-p", "sum", "--out", "out"];
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

fn scores(outcome: &Outcome) -> Vec<Option<f64>> {
    outcome.record()["results"].as_array().unwrap().iter().map(|it| it["score"].as_f64()).collect()
}

#[test]
fn a_header_that_is_not_installed_holds_the_grade_until_it_is() {
    let files = Workspace::with_sum();
    let includes =
        ["<course.h>", "\"course2.h\"", "<studio.h>", "<conio.h>", "<iostream>", "<given.h>"];
    for (nth, include) in includes.iter().enumerate() {
        files.write(format!("class/s{nth}/sum.c"), format!("#include {include}\n{SUM_C}"));
    }
    files.write("sum/solutions/accepted/sum/main.c", format!("#include \"given.h\"\n{SUM_C}"));
    files.write("sum/solutions/accepted/sum/given.h", "");
    let outcome = files.json(&GRADE);
    assert_eq!(
        scores(outcome.exits(2)),
        [None, Some(0.0), Some(0.0), Some(0.0), Some(0.0), Some(0.0)]
    );
    let attention = &outcome.record()["class"]["attention"][0];
    assert_eq!(
        (&attention["kind"], &attention["student"]),
        (&json!("missing_library"), &json!("s0"))
    );
    let table = files.judge(&GRADE);
    assert!(
        table
            .exits(2)
            .says("it needs course.h")
            .stdout
            .lines()
            .last()
            .unwrap()
            .contains("1 grade is not final")
    );

    files.write("decisions.csv", "student,problem,score\ns0,sum,40\n");
    files
        .judge(&[&GRADE[..], &["--decisions", "decisions.csv"]].concat())
        .exits(0)
        .says("every grade is final");
}

#[test]
#[ignore = "needs python3, node and a JDK"]
fn a_library_that_is_not_installed_holds_the_grade_in_each_language() {
    let files = Workspace::with_sum();
    let java = |package| {
        format!("import {package}.*;\nclass Sum {{ public static void main(String[] w) {{}} }}")
    };
    files
        .write("class/s0/sum.py", format!("import course_kit\n{SUM_PY}"))
        .write("class/s1/sum.js", "const ask = require('prompt-sync')();")
        .write("class/s2/Sum.java", java("edu.course"))
        .write("class/s3/sum.py", format!("import maths\n{SUM_PY}"))
        .write("class/s4/sum.js", "require('./forgotten');")
        .write("class/s5/Sum.java", java("java.utils"));
    assert_eq!(
        scores(files.json(&GRADE).exits(2)),
        [None, None, None, Some(0.0), Some(0.0), Some(0.0)]
    );
}

#[test]
#[ignore = "needs python3"]
fn under_unit_tests_too_and_installing_the_library_settles_it() {
    let files = Workspace::new();
    Outcome::of(files.program("python3").args(["-m", "venv", "--without-pip", "../venv"])).exits(0);
    let test = "import unittest\nfrom sum import add\nclass T(unittest.TestCase):\n    def test_add(self): self.assertEqual(add(1, 2), 3)\n";
    files
        .write("sum/problem.toml", "unit_tests = ['test_sum.py']\nmodule = 'sum'")
        .write("sum/test_sum.py", test)
        .write("class/s0/sum.py", "import course_kit\ndef add(a, b): return a + b\n");
    let venv = files.root().join("venv");
    let path = format!("{}/bin:{}", venv.display(), std::env::var("PATH").unwrap());
    let grade = || Outcome::of(files.command(&GRADE).args(["--format", "json"]).env("PATH", &path));
    assert_eq!(scores(grade().exits(2).says("it needs course_kit")), [None]);
    let library = venv.join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/course_kit.py"), "").unwrap();
    assert_eq!(scores(grade().exits(0)), [Some(100.0)]);
}

#[test]
fn a_code_page_holds_only_a_failure_that_it_could_have_caused() {
    let files = Workspace::new();
    files
        .tests("sum", &[("1", "", "é\n")])
        .write("class/s0/sum.sh", b"echo '\xe9'")
        .write("class/s1/sum.sh", b"echo no # \xe9")
        .write("class/s2/sum.sh", "echo é");
    assert_eq!(scores(files.json(&GRADE).exits(2)), [None, Some(0.0), Some(100.0)]);
    let named = [&GRADE[..], &["--encoding", "windows-1252"]].concat();
    assert_eq!(scores(files.json(&named).exits(0)), [Some(100.0), Some(0.0), Some(100.0)]);
    files.write("sum/1.out", b"\xe9\n");
    assert_eq!(scores(files.json(&GRADE).exits(2)), [None; 3]);
}

#[test]
fn nothing_below_a_hidden_folder_is_a_sample() {
    let files = Workspace::with_sum();
    for name in
        ["public/sample1", "Hidden/sample_mean", "secret/samples/3", "private-tests/sample2"]
    {
        files.tests("sum/tests", &[(name, "1 2\n", "3\n")]);
    }
    let tests = files.write("sum.c", SUM_C).json(&["run", "sum.c"]).result()["tests"].take();
    let visible = tests.as_array().unwrap().iter().filter(|it| it["visible"] == true);
    assert_eq!(each(&visible.cloned().collect(), "name"), ["public/sample1"]);
}

#[test]
fn gradescope_shows_nothing_of_hidden_tests_before_grades_are_published() {
    let files = Workspace::with_sum();
    files.tests("sum/tests", &[("sample", "5 5\n", "10\n")]);
    let shown_of = |otherwise: &str| {
        files.write("work/sum.sh", format!("read a b; [ $a = 5 ] && echo 10 && exit; {otherwise}"));
        files.judge(&["gradescope", "work", "-p", "sum", "--out", "r.json"]).exits(0);
        let result: Value = serde_json::from_str(&files.read("r.json")).unwrap();
        let at_once =
            result["tests"].as_array().unwrap().iter().filter(|it| it["visibility"].is_null());
        let names: Vec<_> = at_once.map(|it| (it["name"].clone(), it["status"].clone())).collect();
        (result["score"].clone(), (result["output"].clone(), names))
    };
    let [right, wrong, crashing] = ["echo $((a + b))", "echo 0", "exit 1"].map(shown_of);
    assert_ne!(right.0, wrong.0);
    assert_eq!(right.1.1, [(json!("sum: sample"), json!("passed"))]);
    assert!(right.1 == wrong.1 && right.1 == crashing.1, "{right:?}\n{wrong:?}");
}

#[test]
fn a_submission_cannot_start_the_judge() {
    let files = Workspace::new();
    files.tests("boj-12850", &[("1", "2\n", "2\n")]).write("config.toml", "readable = ['tools']");
    files.write("tools/other", "");
    let copy = files.path("tools/judge");
    // A process that another test starts could hold a copy that is written here open.
    Outcome::of(files.program("cp").arg(JUDGE).arg(&copy)).exits(0);
    files.write("a.sh", format!("exec '{}' solve boj-12850", copy.display()));
    let run = |more: &[&str]| {
        Outcome::of(
            files.program(&copy).args(["run", "-p", "boj-12850", "--format", "json"]).args(more),
        )
    };
    run(&["a.sh"]).gives(&["RE"]);
    run(&["a.sh", "--sandbox", "none"]).gives(&["AC"]);
    run(&[]).gives(&["AC"]);
}

#[test]
fn a_cargo_binary_gets_its_features_and_its_projects_settings() {
    let files = Workspace::with_sum();
    let manifest = "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'\n\
                    [features]\ndefault = ['adds']\nadds = []\n[profile.release]\noverflow-checks = true\n";
    let source = r#"fn main() {
        let line = std::io::stdin().lines().next().unwrap().unwrap();
        let sum: u8 = line.split(' ').map(|it| it.parse::<u8>().unwrap()).sum();
        let wraps = std::panic::catch_unwind(|| std::hint::black_box(sum) + 255).is_ok();
        if cfg!(all(feature = "adds", local)) && env!("WORD") == env!("CARGO_PKG_NAME") && !wraps { println!("{sum}") }
    }"#;
    files
        .write("mine/Cargo.toml", manifest)
        .write("mine/.cargo/config.toml", "build.rustflags = ['--cfg', 'local']\nenv.WORD = 'sum'")
        .write("mine/src/main.rs", source);
    files.json(&["run", "mine/src/main.rs", "-p", "sum"]).gives(&["AC"]);
}
