//! Running a program to look at it: `judge FILE`, `-i`, `--show`, and the flags that stand in for
//! a problem's settings.

use std::fs::File;

use crate::common::{Outcome, SUM_C, Workspace, each};

const TALKATIVE: &str = "read a b; echo adding >&2; echo $((a + b))";

#[test]
fn a_file_in_place_of_a_command_is_run_and_no_hidden_command_is_suggested() {
    let files = Workspace::with_sum();
    files.write("a.c", SUM_C).json(&["a.c"]).exits(0).gives(&["AC"]);
    files.json(&["-t", "1", "--show", "a.c"]).exits(0).gives(&["AC"]);
    files.judge(&["missing.c"]).exits(2).says("cannot open the submission missing.c");
    let typo = files.judge(&["generat", "a.c"]);
    assert!(!typo.exits(2).says("generate").stderr.contains("__"));
}

#[test]
fn one_input_needs_no_problem_and_gives_the_output_alone() {
    let files = Workspace::new();
    files.write("a.sh", TALKATIVE).write("in.txt", "\u{feff}1 2\r\n");
    let outcome = files.judge(&["a.sh", "-i", "in.txt"]);
    assert_eq!(outcome.exits(0).says("adding").says("memory").stdout, "3\n");
    let mut piped = files.command(&["run", "a.sh", "-i", "-"]);
    assert_eq!(
        Outcome::of(piped.stdin(File::open(files.write("typed", "4 5").path("typed")).unwrap()))
            .stdout,
        "9\n"
    );
    let shown = files.json(&["a.sh", "-i", "in.txt"]).record();
    assert!(shown["output"] == "3\n" && shown["verdict"].is_null(), "{shown}");

    let crashed = files.write("b.sh", "echo so far; exit 3").judge(&["b.sh", "-i", "in.txt"]);
    assert_eq!(crashed.exits(1).says("status 3").stdout, "so far\n");
    files.write("c.c", "int main(").judge(&["c.c", "-i", "in.txt"]).exits(1).says("compile error");
    files.judge(&["a.sh", "-i", "gone.txt"]).exits(2).says("gone.txt");
}

#[test]
fn show_gives_the_output_and_stderr_of_accepted_tests() {
    let files = Workspace::with_sum();
    files
        .write("a.sh", TALKATIVE)
        .judge(&["a.sh", "--show"])
        .exits(0)
        .says("Output │ 42 Stderr │ adding");
    assert!(!files.judge(&["a.sh"]).stdout.contains("adding"));
}

#[test]
fn an_input_with_no_answer_shows_its_output_and_is_no_pass() {
    let files = Workspace::with_sum();
    files
        .write("sum/tests/0.in", "70 7\n")
        .write("a.sh", TALKATIVE)
        .write("class/s1/a.sh", TALKATIVE);
    files.judge(&["a.sh"]).exits(2).says("Output │ 77");
    let result = files.json(&["a.sh"]).exits(2).gives(&["JE"]).result();
    assert!(each(&result["tests"], "verdict") == ["JE", "AC", "AC"] && result["score"].is_null());
    files.write("b.sh", "echo 3").judge(&["b.sh"]).exits(2).says("expected \"42\"");
    files.json(&["grade", "class", "--out", "out"]).exits(2).gives(&["JE"]);

    files.write("sum/tests/9.out", "a stray answer");
    files.json(&["a.sh", "--test", "[12]"]).exits(0).gives(&["AC"]);
    files.json(&["a.sh", "--test", "[19]"]).exits(2).says("missing-input");
}

#[test]
fn a_difference_says_how_much_more_there_is() {
    let files = Workspace::with_sum();
    files.write("a.sh", "seq 3 102").judge(&["a.sh", "--test=1"]).says("70 more lines of output");
}

#[test]
fn a_program_that_writes_a_file_is_told_the_flags_that_judge_it() {
    let files = Workspace::with_sum();
    files.write("paint.sh", "exec >paint.out; read a b <paint.in; echo $((a + b))");
    files.json(&["paint.sh"]).exits(1).says("--input-file paint.in --output-file paint.out");
    files.json(&["paint.sh", "--input-file", "paint.in", "--output-file", "paint.out"]).exits(0);
    files.judge(&["paint.sh", "--output-file", "../x"]).exits(2).says("plain file name");
}

#[test]
fn an_interactor_takes_arguments_and_a_long_dialogue_shows_its_end() {
    let files = Workspace::new();
    files.write(
        "talk.sh",
        "for i in $(seq $1); do echo $i; read reply; [ $reply = $i ] || exit 1; done; [ $# = $2 ]",
    );
    files.write("a.sh", "while read i; do echo $((i % 50)); done");
    let run = |interactor| files.judge(&["a.sh", "--interactor", interactor]);
    run("talk.sh 49 5").exits(0);
    run("talk.sh 49 2 {}").exits(0);
    run("talk.sh 49 3 {input}").exits(0);
    run("talk.sh 60 5").exits(1).says("│ < 1 │ > 1").says("82 more lines").says("│ < 50 │ > 0");

    files.write("p/problem.toml", "interactor = 'not-written.cpp'").write("p/tests/1.in", "");
    run("talk.sh 3 5").exits(0);
}
