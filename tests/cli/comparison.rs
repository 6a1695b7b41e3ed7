//! `judge compare`, and the same rules in a run.

use std::fs::File;

use crate::common::{Outcome, Workspace, each};

#[test]
fn compare_and_run_give_the_specified_verdicts() {
    let tolerant: &[&str] = &["--tolerance", "1e-6"];
    for (expected, actual, flags, verdict, cause) in [
        ("2.5", "nan", tolerant, "WA", ""),
        ("inf", "7", tolerant, "WA", ""),
        ("5000000000", "5000000001", tolerant, "WA", ""),
        ("1.0", "1.000001", tolerant, "AC", ""),
        ("1.0", "1.0000011", tolerant, "WA", "off by"),
        ("12 34", "1234", &[], "WA", "line 1, column 3"),
        ("1\n2\n", "1 \r\n2", &[], "AC", ""),
        ("1\n2\n", "1\n2\n\n\n", &[], "AC", ""),
        ("1\n2\n", "1 2\n", &[], "PE", "spacing"),
        ("1\n2\n", "1 2\n", &["--compare", "tokens"], "AC", ""),
        ("1\n", "1\r\n", &["--compare", "exact"], "PE", "CRLF"),
        ("1\n", "1", &["--compare", "exact"], "PE", "last newline"),
        ("1\n", "1 \n", &["--compare", "exact"], "PE", "trailing blanks"),
        ("a\nb\n", "b\na\n", &["--compare", "unordered"], "AC", ""),
        ("a\na\nb\n", "a\nb\nb\n", &["--compare", "unordered"], "WA", "missing line"),
        ("a\nb\n", "b\na\n", &[], "WA", "another order"),
        ("1\r2\r", "1\n2\n", &[], "PE", "expected output has a lone CR"),
        ("YES\n", "Yes\n", &[], "WA", "letter case"),
        ("3\n", "Enter two numbers: 3\n", &[], "WA", "prompt"),
        ("3\n", "", &[], "WA", "no output at all"),
    ] {
        let workspace = Workspace::new();
        workspace.tests("p", &[("1", actual, expected)]).write("p/problem.toml", "binary = true");
        let compared = workspace.json(&[&["compare", "p/1.out", "p/1.in"], flags].concat());
        compared.exits(i32::from(verdict != "AC")).says(cause);
        assert_eq!(compared.record()["verdict"], verdict, "{actual:?} for {expected:?}");
        workspace.json(&[&["run", "--cmd", "cat"], flags].concat()).gives(&[verdict]).says(cause);
    }
}

#[test]
fn a_tolerance_keeps_the_rest_of_a_packages_rule() {
    let workspace = Workspace::new();
    workspace.write("p/problem.yaml", "name: Mean").write("p/.timelimit", "2");
    workspace.write("p/data/secret/1.in", "mean 0.51").write("p/data/secret/1.ans", "MEAN 0.5");
    workspace.json(&["run", "--cmd", "cat"]).gives(&["WA"]);
    workspace.json(&["run", "--cmd", "cat", "--tolerance", "0.1"]).gives(&["AC"]);
    workspace.write("p/problem.toml", "tolerance = 0.1");
    workspace.json(&["run", "--cmd", "cat"]).gives(&["AC"]);
    workspace.json(&["run", "--cmd", "cat", "--compare", "exact"]).gives(&["WA"]);
}

#[test]
fn a_default_tolerance_gives_way_to_an_unordered_problem() {
    let workspace = Workspace::new();
    workspace.tests("p", &[("1", "b\na\n", "a\nb\n")]).write("config.toml", "tolerance = 0.1");
    workspace.write("p/problem.toml", "compare = 'unordered'");
    workspace.json(&["run", "--cmd", "cat"]).gives(&["AC"]);
    workspace.judge(&["run", "--cmd", "cat", "--tolerance", "1"]).exits(2).says("unordered");
}

#[test]
fn operands_are_not_normalised() {
    let workspace = Workspace::new();
    workspace.write("a", "1\n").write("b", "\u{feff}1\n");
    workspace.judge(&["compare", "a", "b"]).exits(1).says("byte order mark");
}

#[test]
fn one_operand_may_be_stdin() {
    let workspace = Workspace::new();
    workspace.write("a", "1\n");
    let piped = |text: &str| {
        let script = format!("echo {text} | \"$0\" compare a -");
        Outcome::of(workspace.program("bash").args(["-c", &script, crate::common::JUDGE]))
    };
    piped("1").exits(0);
    piped("2").exits(1).says("- 1").says("+ 2");
    let file = File::open(workspace.path("a")).unwrap();
    Outcome::of(workspace.command(&["compare", "-", "-"]).stdin(file)).exits(2);
}

#[test]
fn icpc_flags_are_obeyed_and_bad_usage_is_no_verdict() {
    let workspace = Workspace::new();
    workspace.write("a", "Yes\n").write("b", "YES");
    workspace.judge(&["compare", "a", "b", "--icpc"]).exits(0);
    workspace.judge(&["compare", "a", "b", "--icpc=case_sensitive"]).exits(1);
    workspace.judge(&["compare", "a", "b", "--icpc=sloppy"]).exits(2).says("sloppy");
    workspace.judge(&["compare", "a", "gone"]).exits(2).says("gone");
    workspace.judge(&["compare", "a", "."]).exits(2);
}

#[test]
fn lenient_modes_overlook_prompts_in_a_run_and_in_compare() {
    for (mode, answer, right, wrong, cause) in [
        ("numbers", "7", "Enter 2 numbers: The sum is 7.0", "3 + 4 = 7", "too many numbers"),
        ("contains", "Sum is 7", "Numbers? SUM is 7!", "sum is 7.5", "the nearest is"),
        ("regex", r"^\D*sum is 7$", "Numbers? The SUM is 7", "sum is 70", "matches"),
    ] {
        let workspace = Workspace::new();
        let saved = format!("\u{feff}{answer}\r\n");
        workspace.tests("p", &[("1", "", &saved), ("2", "", &saved)]).write("a", answer);
        workspace.write("p/1.files/said", right).write("p/2.files/said", wrong);
        workspace.write("config.toml", "ignore_case = true");
        workspace.write("p/problem.toml", format!("compare = '{mode}'"));
        let outcome = workspace.json(&["run", "--cmd", "cat said"]);
        assert_eq!(each(&outcome.says(cause).result()["tests"], "verdict"), ["AC", "WA"]);
        workspace.write("p/problem.toml", format!("compare = '{mode}'\nignore_case = false"));
        let outcome = workspace.json(&["run", "--cmd", "cat said", "--test", "1"]);
        outcome.exits(i32::from(mode != "numbers"));
        let compare =
            |output| workspace.judge(&["compare", "a", output, "--compare", mode, "--ignore-case"]);
        compare("p/1.files/said").exits(0);
        compare("p/2.files/said").exits(1).says(cause);
    }
}

#[test]
fn an_answer_that_tests_nothing_stops_the_problem_before_any_run() {
    for (mode, answer) in
        [("numbers", "seven"), ("contains", "\n"), ("regex", "7?"), ("regex", "(7")]
    {
        let workspace = Workspace::new();
        workspace.tests("p", &[("1", "7", "7"), ("2", "7", answer)]).write("nothing", "");
        workspace.write("p/problem.toml", format!("compare = '{mode}'"));
        workspace.write("p/solutions/accepted/cat.sh", "cat");
        let outcome = workspace.json(&["run", "--cmd", "true"]);
        assert!(outcome.exits(2).gives(&["JE"]).says("bad-answer").result()["score"].is_null());
        workspace.judge(&["list"]).exits(2).says("p/2.out");
        assert!(!workspace.judge(&["verify"]).exits(1).says("bad-answer").stdout.contains("JE"));
        workspace
            .judge(&["compare", "p/2.out", "nothing", "--compare", mode])
            .exits(2)
            .says("2.out");
        workspace.judge(&["answers", "--force"]).exits(if mode == "regex" { 2 } else { 0 });
        assert_eq!(workspace.read("p/2.out"), if mode == "regex" { answer } else { "7" });
    }
}

#[test]
fn a_student_is_never_told_to_change_the_comparison() {
    let workspace = Workspace::new();
    let tests =
        [("sample1", "YES", "yes"), ("sample2", "0.50", "0.5"), ("sample3", "N: N: 1", "N: 1")];
    workspace.tests("p", &tests).write("class/ann/p.sh", "cat");
    let staff = workspace.json(&["grade", "class", "-p", "p", "--out", "out"]);
    let page = workspace.read("out/feedback/ann.html");
    for (cause, remedy) in [
        ("letter case", "--ignore-case"),
        ("written differently", "--tolerance"),
        ("a prompt", "allows prompts"),
    ] {
        staff.says(remedy);
        assert!(page.contains(cause) && !page.contains(remedy), "{cause}: {page}");
    }
}

#[test]
fn a_tolerance_takes_a_whole_answer_for_a_number_but_never_two_integers() {
    let files = Workspace::new();
    files.write("expected", "90 1000000007\n");
    for (output, status) in [
        ("90.0 1000000007", 0),
        ("89.99999999 1000000007", 0),
        ("90.1 1000000007", 1),
        ("90 1000000008", 1),
    ] {
        files.write("actual", output);
        files.judge(&["compare", "expected", "actual", "--tolerance", "1e-6"]).exits(status);
    }
}
