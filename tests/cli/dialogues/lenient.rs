use super::{problem, verdicts};
use crate::common::Workspace;

/// Each row has an input, its answer, and scripts that pass and that fail.
fn check(modes: &[&str], rows: &[(&str, &str, &[&str], &[&str])]) {
    for (input, answer, right, wrong) in rows {
        let workspace = problem("allow = ['weak-comparison']", &[(input, answer)]);
        for mode in modes {
            for (scripts, wanted) in [(right, "AC"), (wrong, "WA")] {
                for script in *scripts {
                    workspace.write("a.sh", script);
                    let outcome = workspace.json(&["run", "a.sh", "-p", "p", "--compare", mode]);
                    assert_eq!(outcome.result()["verdict"], wanted, "{mode}, {input:?}: {script}");
                }
            }
        }
    }
}

#[test]
fn a_restated_input_is_overlooked_and_is_never_the_result() {
    check(
        &["numbers", "contains"],
        &[
            (
                "3 9\n",
                "9\n",
                &["echo The larger of 3 and 9 is 9", "echo 9 is the larger of 3.0 and 9.0"],
                &["echo The larger of 3 and 9 is:", "echo Larger of 3 and 9: 3", "cat"],
            ),
            ("9 9\n", "9\n", &["echo 9", "echo Of 9 and 9 it is 9"], &["echo Of 9 and 9 it is:"]),
            ("7\n", "7\n", &["echo Abs: 7", "echo Abs of 7 is 7"], &["echo Abs of 7 is -7"]),
            (
                "1 2\n",
                "1 2\n",
                &["echo Sorted: 1 2", "read a; printf '1 2'; read b; true"],
                &["echo 1 2 sorted is 2 1"],
            ),
            ("3 9\n", "9 3\n", &["echo 3 9 swapped is 9 3"], &["echo 3 9 swapped is 3 9"]),
        ],
    );
    check(
        &["contains"],
        &[
            ("ox hen\n", "hen\n", &["echo Of ox and hen: hen"], &["echo Of ox and hen: ox"]),
            (
                "7\n",
                "42\n",
                &["for i in {1..10}; do echo 7 x $i = $((7 * i)); done"],
                &["seq 7 7 700"],
            ),
            ("Bo\n", "Hi Bo\n", &["echo Well, Hi Bo!"], &["echo Bo"]),
        ],
    );
}

#[test]
fn a_prompt_ends_at_its_read_and_is_no_guess() {
    check(
        &["numbers", "contains"],
        &[(
            "10\n",
            "55\n",
            &[
                "printf 'Type a number'; read n; echo 55",
                "printf 'From 1 to 99 -'; read n; echo 55",
                "echo 'Type 1 number'; read n; printf 'Got 55. Again? '; read m; true",
                r"printf '\033[2J\033[H'; read n; printf '\033[1;32m55\033[0m'",
                "read n; for i in {21..40}; do echo Is it $i?; done; echo Is it 55?",
            ],
            &[
                "printf 'From 1 to 55: '; read n; echo None",
                "printf 'Type 5'; read n; echo 5",
                r"read n; printf '\033[55m'",
                "read n; for i in {21..41}; do echo Is it $i?; done; echo Is it 55?",
                "read n; printf 'Guess '; printf '%s ' {1..99}; read m; true",
            ],
        )],
    );
    let many: String = (1..=40).map(|n| format!("{}\n", n + 100)).collect();
    let cases = "for i in {1..40}; do echo Case $i: $((i + 100)); done";
    check(&["numbers", "contains"], &[("x\n", &many, &[cases], &["seq 200"])]);
}

#[test]
fn the_longer_of_two_answers_is_what_was_said() {
    let workspace =
        problem("compare = 'contains'", &[("13\n", "prime\n"), ("12\n", "not prime\n")]);
    assert_eq!(verdicts(&workspace, "echo not prime"), "WA AC");
    workspace.json(&["run", "a.sh", "-p", "p", "--test", "sample1"]).gives(&["WA"]);
    assert_eq!(verdicts(&workspace, "read n; echo Test of a prime: not prime"), "WA AC");
    assert_eq!(verdicts(&workspace, "printf 'Is it prime or not prime? '; read n"), "WA WA");
    assert_eq!(verdicts(&workspace, "printf 'prime or not prime? '; read n; echo prime"), "AC WA");

    let workspace = problem("compare = 'contains'", &[("1\n", "odd\n"), ("2\n", "even\n")]);
    assert_eq!(verdicts(&workspace, "echo odd; echo even"), "WA WA");
    let workspace = problem("compare = 'contains'", &[("a\n", "1\n2\n"), ("b\n", "1\n2\n3\n")]);
    assert_eq!(verdicts(&workspace, "seq 3"), "WA AC");
}

#[test]
fn a_new_rival_answer_undoes_a_stored_pass() {
    let workspace = problem("compare = 'contains'", &[("13\n", "prime\n")]);
    workspace.write("class/ann/p.sh", "echo not prime");
    let grade = || workspace.json(&["grade", "class", "-p", "p", "--out", "out"]);
    grade().gives(&["AC"]);
    workspace.tests("p/tests", &[("2", "12\n", "not prime\n")]);
    grade().gives(&["WA"]);
}

#[test]
fn a_comparison_that_repeating_the_input_passes_is_the_problems_error() {
    let tests = [("7\n", "7 is prime\n"), ("8\n", "8 is not prime\n")];
    let workspace = problem("compare = 'numbers'", &tests);
    workspace.write("a.sh", "cat");
    let run = |more: &[&str]| workspace.judge(&[&["run", "a.sh", "-p", "p"], more].concat());
    run(&[]).exits(2).says("only repeats its input").says("compare = \"contains\"");
    workspace.judge(&["verify", "-p", "p"]).says("weak-comparison");

    // A hidden test tells them apart, even when it is not run or handed out.
    workspace.tests("p/tests", &[("hidden", "9\n", "9 is 3 times 3\n")]);
    run(&["--test", "sample1"]).exits(0);
    workspace.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(0);
    workspace.judge(&["run", "a.sh", "-p", "kit.zip"]).exits(0);

    let workspace = problem("compare = 'numbers'\nallow = ['weak-comparison']", &tests);
    assert_eq!(verdicts(&workspace, "cat"), "AC AC");
}

#[test]
fn a_written_answer_has_every_result_and_no_prompt() {
    for (reference, answer) in [
        ("printf 'Enter 2 numbers'; read a; printf 'Now 1 more: '; read b; echo 7", "7\n"),
        ("echo 'Enter number 1'; read a; echo 'Enter number 2'; read b; echo Sum 7", "Sum 7\n"),
        ("printf 'n: '; read a; printf 'Got 6. Again? '; read b; echo 7", "Got 6.\n7\n"),
        ("while read a; do printf '%s ' $((a * 2)); done", "6 \n8 "),
        ("echo Left: 9; read a; echo Left: 6; read b; echo Left: 2", "Left: 9\nLeft: 6\nLeft: 2\n"),
    ] {
        let workspace = Workspace::new();
        workspace.write("p/problem.toml", "compare = 'numbers'").write("p/tests/1.in", "3\n4\n");
        workspace.write("p/solutions/accepted/a.sh", reference);
        workspace.judge(&["answers", "-p", "p"]).exits(0);
        let written = workspace.read("p/tests/1.out");
        assert!(written.split_whitespace().eq(answer.split_whitespace()), "{written:?}");
        assert_eq!(verdicts(&workspace, reference), "AC");
    }
}

#[test]
fn compare_takes_the_input_that_an_output_restates() {
    let workspace = Workspace::new();
    workspace.write("in", "3 9\n").write("answer", "9\n").write("out", "Of 3 and 9 it is 9\n");
    workspace.judge(&["compare", "answer", "out", "--compare", "numbers"]).exits(1);
    workspace
        .judge(&["compare", "answer", "out", "--compare", "numbers", "--input", "in"])
        .exits(0);
}
