//! `judge verify`: each finding, with its fault planted in a problem that is otherwise sound.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Outcome, Workspace, each};

const RIGHT: &str = "read a b; echo $((a + b))";
const VALIDATOR: &str = "read -r line; [[ $line =~ ^[0-9]+\\ [0-9]+$ ]] && ! read -r more || { echo \"bad line $line\" >&2; exit 1; }";

fn sound(settings: &str) -> Workspace {
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", format!("validator = 'validate.sh'\n{settings}"));
    files.write("sum/validate.sh", VALIDATOR).write("sum/solutions/accepted/right.sh", RIGHT);
    files
}

/// Asserts the level, code and path of every finding, and the exit code that goes with them.
#[track_caller]
fn finds(files: &Workspace, expected: &[&str]) -> Outcome {
    let outcome = files.json(&["verify"]);
    let record = outcome.record();
    let findings = record["findings"].as_array().unwrap();
    let text = |finding: &Value| {
        ["level", "code", "path"].map(|key| finding[key].as_str().unwrap()).join(" ")
    };
    let found: BTreeSet<_> = findings.iter().map(|it| text(it).trim().to_owned()).collect();
    assert_eq!(
        (found, findings.len()),
        (expected.iter().map(|it| it.to_string()).collect(), expected.len()),
        "{}",
        outcome.stdout
    );
    assert!(findings.iter().all(|finding| finding["hint"] != ""), "{}", outcome.stdout);
    outcome.exits(i32::from(expected.iter().any(|it| it.starts_with("error"))));
    outcome
}

#[test]
fn a_sound_problem_has_no_findings() {
    let files = sound("");
    files
        .write("sum/solutions/wrong_answer/three.sh", "echo 3")
        .write("sum/solutions/run_time_error/exit.sh", "exit 1");
    let record = finds(&files, &[]).record();
    assert!(
        record["results"].as_array().unwrap().iter().all(|result| result["as_expected"] == true)
    );
    files
        .judge(&["verify", "--strict"])
        .exits(0)
        .says("✓ three.sh ·W")
        .says("3 of 3 solutions as labelled");
}

#[test]
fn faults_in_the_data_are_all_collected() {
    let files = sound("");
    files
        .tests("sum/tests", &[("3", "5 -1\n", "4\n")])
        .write("sum/tests/4.in", "x\n")
        .write("sum/tests/5.out", "1\n");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n",
        "a".repeat(64)
    );
    files.tests("sum/tests", &[("6", &pointer, "1\n")]);
    let expected = [
        "error missing-input tests/5.out",
        "error missing-answer tests/4.in",
        "error lfs-pointer tests/6.in",
        "error invalid-input tests/3.in",
        "error invalid-input tests/4.in",
    ];
    finds(&files, &expected).says("bad line 5 -1").gives(&["AC"]);
}

#[test]
fn a_pointer_in_place_of_data_is_no_grade_either() {
    let files = sound("");
    files.write(
        "sum/tests/1.out",
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
            "b".repeat(64)
        ),
    );
    files.json(&["run"]).exits(2).gives(&["JE"]).says("git lfs pull");
}

#[test]
fn a_wrong_answer_file_is_blamed_rather_than_the_solutions() {
    let files = sound("");
    files
        .write("sum/tests/2.out", "41\n")
        .write("sum/solutions/accepted/also.sh", format!("{RIGHT} # too"));
    finds(&files, &["error wrong-answer-file tests/2.out"]).says("all 2 accepted solutions agree");
    files.write("sum/solutions/accepted/also.sh", "read a b; echo $((a + b - (a > 9)))");
    finds(&files, &["error wrong-verdict solutions/accepted/right.sh"]).says("WA on test 2");
}

#[test]
fn the_built_in_reference_and_validator_are_used() {
    let files = Workspace::new();
    files.write(
        "p/problem.toml",
        "reference = 'builtin:boj-12850'\nvalidator = 'builtin:boj-12850'",
    );
    files.tests("p", &[("1", "2\n", "5\n"), ("2", "02\n", "2\n")]);
    finds(&files, &["error invalid-input 2.in", "error wrong-answer-file 1.out"]);
}

#[test]
fn solutions_must_get_their_labels() {
    let files = sound("");
    files
        .write("sum/solutions/wrong_answer/passes.sh", RIGHT)
        .write("sum/solutions/wrong_answer/then_crashes.sh", "read a b; echo 0; exit $((a > 9))");
    files
        .write("sum/solutions/time_limit_exceeded/quick.sh", RIGHT)
        .write("sum/solutions/rejected/broken.c", "not C");
    let expected = [
        "error weak-tests solutions/wrong_answer/passes.sh",
        "error wrong-verdict solutions/wrong_answer/then_crashes.sh",
        "error weak-tests solutions/time_limit_exceeded/quick.sh",
        "error compile-error solutions/rejected/broken.c",
    ];
    finds(&files, &expected).says("the tests are too weak");
}

#[test]
fn a_slow_solution_is_timed_out_once_but_still_caught_being_wrong() {
    let files = sound("time_limit = '200ms'");
    files.tests("sum/tests", &[("3", "3 4\n", "7\n"), ("4", "4 4\n", "8\n")]);
    let slow = "sum/solutions/time_limit_exceeded/slow.sh";
    files.write(slow, "while ((SECONDS < 30)); do :; done");
    assert_eq!(
        each(&finds(&files, &[]).record()["results"][1]["tests"], "verdict"),
        ["TLE", "SKIP", "SKIP", "SKIP"]
    );
    files.write(slow, "read a b; while ((a != 4 && SECONDS < 30)); do :; done");
    finds(&files, &["error wrong-verdict solutions/time_limit_exceeded/slow.sh"])
        .says("WA on test 4");
}

#[test]
fn thin_time_margins_come_with_a_limit_to_try() {
    let files = sound("time_limit = '400ms'");
    let spinning = |ms: u32| {
        format!(
            "#include <time.h>\n{}",
            crate::common::SUM_C
                .replace("long a, b;", &format!("while (clock() < {ms}000); long a, b;"))
        )
    };
    files
        .write("sum/solutions/accepted/near.c", spinning(260))
        .write("sum/solutions/time_limit_exceeded/close.c", spinning(500));
    let expected = [
        "warning thin-margin solutions/accepted/near.c",
        "warning thin-margin solutions/time_limit_exceeded/close.c",
    ];
    finds(&files, &expected).says("A time limit of 600 ms").says("add a larger test");
}

#[test]
fn groups_must_have_tests_and_no_cycle() {
    let group = |name: &str, tests: &str, requires: &str| {
        format!(
            "[[groups]]\nname = '{name}'\ntests = ['{tests}']\npoints = 1\nrequires = [{requires}]\n"
        )
    };
    let files =
        sound(&[group("a", "1", "'b'"), group("b", "2", "'a'"), group("c", "9", "")].concat());
    finds(&files, &["error empty-group", "error group-cycle"]).gives(&["AC"]);
}

#[test]
fn untidy_files_are_warnings_that_can_be_allowed_or_made_errors() {
    let files = sound("");
    files.tests(
        "sum/tests",
        &[("3", "3 4\r\n", "\u{feff}7\n"), ("4", "4 4\n", "8 \n"), ("5", "5 4\n", "9")],
    );
    let expected = [
        "warning crlf tests/3.in",
        "warning bom tests/3.out",
        "warning trailing-blanks tests/4.out",
        "warning no-final-newline tests/5.out",
    ];
    finds(&files, &expected);
    files.judge(&["verify", "--strict"]).exits(1).says("error[crlf] sum/tests/3.in:1");
    files.write(
        "sum/problem.toml",
        "validator = 'validate.sh'\nallow = ['crlf', 'bom', 'trailing-blanks', 'no-final-newline']",
    );
    files.judge(&["verify", "--strict"]).exits(0);
}

#[test]
fn only_pointless_duplicates_are_reported() {
    let files = sound("");
    files.tests("sum/tests", &[("3", "1 2\n", "3\n"), ("sample1", "20 22\n", "42\n")]);
    finds(&files, &["warning duplicate-test tests/3.in"]);
    let groups = "[[groups]]\nname = 'a'\ntests = ['1', '2']\npoints = 1\n[[groups]]\nname = 'b'\ntests = ['3']\npoints = 1";
    files.write("sum/problem.toml", format!("validator = 'validate.sh'\n{groups}"));
    finds(&files, &[]);
}

#[test]
fn what_goes_unchecked_is_said() {
    finds(&Workspace::with_sum(), &["warning no-validator", "warning no-accepted-solution"]);
    let files = sound("");
    files.write(
        "config.toml",
        "[languages.rare]\nextensions = ['rare']\nrun = 'no-such-runtime {main}'",
    );
    files
        .write("sum/solutions/accepted/z.rare", "")
        .write("sum/problem.toml", "validator = 'v.viva'")
        .write("sum/v.viva", "");
    let outcome = finds(
        &files,
        &["error validator-not-run v.viva", "warning language-missing solutions/accepted/z.rare"],
    );
    assert!(
        outcome.says("2 inputs went unchecked").record()["results"][1]["as_expected"].is_null()
    );
    files.write("sum/problem.toml", "validator = 'v.viva'\nallow = ['validator-not-run']");
    finds(&files, &["warning language-missing solutions/accepted/z.rare"]);
}

#[test]
fn a_validator_script_runs_when_its_interpreter_is_installed() {
    let files = sound("");
    files.write("sum/problem.toml", "validator = 'v.viva'").write("sum/v.viva", "^1 2$");
    files.script("../tools/viva", "#!/bin/sh\n! grep -avf \"$1\"\n");
    let path = format!("{}:/usr/bin:/bin", files.root().join("tools").display());
    let outcome = Outcome::of(files.command(&["verify"]).env("PATH", path));
    outcome.exits(1).says("error[invalid-input] sum/tests/2.in").says("1 error");
}

#[test]
fn a_validator_must_build_and_reject_junk() {
    let files = sound("");
    files.write("sum/validate.sh", "read a b; [ -n \"$a\" ] && [ \"$a\" -ge 0 ]");
    finds(&files, &["warning validator-accepts-junk validate.sh"]).says("junk after it");
    files.write("sum/problem.toml", "validator = 'v.c'").write("sum/v.c", "not C");
    finds(&files, &["error validator-failed v.c"]);
}

#[test]
fn a_checker_must_take_the_answers_and_reject_junk() {
    let files = sound("checker = 'check.sh'");
    for (checker, expected) in [
        ("true", &["warning checker-accepts-junk check.sh"][..]),
        ("[ -s $2 ] || kill -ABRT $$; cmp -s $2 $3", &["warning checker-crashes-on-junk check.sh"]),
        (
            "cmp -s $2 $3 && grep -q 3 $2",
            &["error answer-rejected tests/2.out", "error wrong-answer-file tests/2.out"],
        ),
        (
            "grep -q 42 $2 && exit 9; cmp -s $2 $3",
            &["error answer-rejected tests/2.out", "error judge-error solutions/accepted/right.sh"],
        ),
    ] {
        finds(files.write("sum/check.sh", checker), expected);
    }
    files
        .write("sum/problem.toml", "validator = 'validate.sh'\nchecker = 'c.c'")
        .write("sum/c.c", "not C");
    finds(&files, &["error checker-failed"]);
}

fn package(settings: &str) -> Workspace {
    let files = Workspace::new();
    files.write(
        "p/problem.yaml",
        format!("problem_format_version: 2025-09\nname: Sum\nuuid: 1\n{settings}"),
    );
    files.write("p/statement/problem.en.md", "Add two numbers.");
    files.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n");
    files
        .write("p/input_validators/v.sh", format!("{VALIDATOR}; exit 42"))
        .write("p/submissions/accepted/right.sh", RIGHT);
    files
}

#[test]
fn icpc_cases_must_behave_as_named() {
    let files = package("");
    files
        .write("p/data/invalid_input/bad.in", "x\n")
        .write("p/data/invalid_input/fine.in", "1 1\n");
    for (case, output) in [
        ("invalid_output/bad", "4"),
        ("invalid_output/fine", "3"),
        ("valid_output/bad", "4"),
        ("valid_output/fine", " 3"),
    ] {
        for (extension, content) in [("in", "1 2\n"), ("ans", "3\n"), ("out", output)] {
            files.write(format!("p/data/{case}.{extension}"), content);
        }
    }
    let expected = [
        "error invalid-input-accepted data/invalid_input/fine.in",
        "error invalid-output-accepted data/invalid_output/fine.out",
        "error valid-output-rejected data/valid_output/bad.out",
    ];
    finds(&files, &expected);
}

#[test]
fn icpc_scores_must_be_reachable_and_as_stated() {
    let files = package("type: scoring");
    std::fs::create_dir(files.path("p/data/secret/g")).unwrap();
    for name in ["1.in", "1.ans"] {
        std::fs::rename(
            files.path("p/data/secret").join(name),
            files.path("p/data/secret/g").join(name),
        )
        .unwrap();
    }
    files
        .write("p/data/secret/g/test_group.yaml", "max_score: 60")
        .write("p/submissions/submissions.yaml", "accepted/right.sh:\n  score: 100");
    let outcome = files.json(&["verify"]);
    assert_eq!(
        each(&outcome.exits(1).says("it scores 60, not 100").record()["findings"], "code"),
        ["unreachable-score", "wrong-verdict"]
    );
}

#[test]
fn a_broken_problem_does_not_hide_the_others() {
    let files = sound("");
    files.write("bad/problem.toml", "time_limt = 1");
    finds(&files, &["error bad-settings problem.toml"]).gives(&["AC"]);
}
