//! `judge stress`

mod largest;

use std::path::Path;

use serde_json::Value;

use crate::background::Background;
use crate::common::{Outcome, REPOSITORY, Workspace, each, eventually, processes_with};

/// Forty numbers, of which some are negative from size 2 on.
const GENERATOR: &str =
    "RANDOM=$1; list=(); for i in {1..40}; do list+=($((RANDOM % 900 - ($2 > 1) * 50))); done
echo 40; echo ${list[@]}";
const VALIDATOR: &str = "read n; read -a list; ((n > 0 && n == ${#list[@]})) && ! read more";
const SUM: &str = "read n; read list; echo $((${list// / + }))";
const SUM_WITHOUT_SIGNS: &str = "read n; read list; list=${list//-/}; echo $((${list// / + }))";

fn workspace() -> Workspace {
    let files = Workspace::new();
    files.write("gen.sh", GENERATOR).write("valid.sh", VALIDATOR);
    files.write("brute.sh", SUM).write("sol.sh", SUM_WITHOUT_SIGNS);
    files
}

/// No time limit is near enough to decide anything.
const UNHURRIED: [&str; 2] = ["--shrink-budget=10min", "--budget=10min"];
const ALONE: [&str; 6] = ["stress", "sol.sh", "--gen", "gen.sh", "--against", "brute.sh"];

fn stress(files: &Workspace, flags: &[&str]) -> Outcome {
    files.json(&[&ALONE[..], &UNHURRIED, flags].concat())
}

fn find(outcome: &Outcome) -> Value {
    outcome.exits(1).record()["stress"]["find"].take()
}

#[test]
fn a_list_shrinks_to_one_negative_and_is_saved_without_overwriting() {
    let files = workspace();
    files.write("kept/stress-1.ans", "mine");
    let found = find(&stress(&files, &["--validator", "valid.sh", "--save", "kept"]));
    assert_eq!([&found["input"], &found["expected"]], ["1\n-1\n", "-1\n"]);
    assert_eq!(files.read("kept/stress-2.in"), "1\n-1\n");
    assert_eq!(files.read("kept/stress-2.out"), "-1\n");
    assert!(!files.path("kept/stress-1.in").exists());
}

#[test]
fn the_table_shows_the_input_both_outputs_and_a_quoted_command() {
    let files = workspace();
    let flags = ["--validator", "bash valid.sh", "--seed=3", "--report", "json=r.json"];
    let outcome = files.judge(&[&ALONE[..], &UNHURRIED, &flags].concat());
    outcome.exits(1).says("WA sol.sh: wrong answer").says("│ 1 │ -1").says("│ - -1").says("│ + 1");
    outcome.says("--validator 'bash valid.sh' --seed 3");
    assert!(files.read("r.json").contains("generator_seed"));
}

#[test]
fn with_no_validator_only_generated_inputs_are_shown_whatever_the_jobs() {
    let files = workspace();
    let [one, four] = ["-j1", "-j4"].map(|jobs| stress(&files, &[jobs, "--seed", "9"]));
    one.says("with no validator");
    assert!(find(&one)["input"].as_str().unwrap().starts_with("40\n"));
    assert_eq!(find(&one)["input"], find(&four)["input"]);
    assert_eq!(one.record()["stress"]["rounds"], four.record()["stress"]["rounds"]);
}

#[test]
fn a_right_solution_passes_every_round_asked_for() {
    let files = workspace();
    let outcome = stress(files.write("sol.sh", SUM), &["--runs", "12"]);
    assert_eq!(outcome.exits(0).gives(&["AC"]).record()["stress"]["rounds"], 12);
    stress(&files, &["--runs", "0"]).exits(2);
    files.write("gen.sh", "sleep 0.01; echo 1; echo $1");
    files.json(&[&ALONE[..], &["--budget", "1ms"]].concat()).exits(2).says("no-rounds");
}

#[test]
fn the_other_programs_faults_are_not_the_submissions() {
    for (name, source, code) in [
        ("gen.sh", "exit 3", "generator-failed"),
        ("gen.sh", "true", "generator-failed"),
        ("gen.sh", "echo 1; echo 5", "generator-ignores-seed"),
        ("gen.sh", "echo 2; echo $1", "invalid-input"),
        ("valid.sh", "! grep -q -e -", "invalid-input"),
        ("brute.sh", "exit 1", "trusted-failed"),
    ] {
        let files = workspace();
        let outcome = stress(
            files.write(name, source),
            &["--validator=valid.sh", "--save=kept", "--runs=99"],
        );
        assert_eq!(each(&outcome.exits(2).gives(&["JE"]).record()["findings"], "code"), [code]);
        assert!(!files.path("kept").exists());
    }
}

#[test]
fn missing_programs_are_named_and_a_compile_error_is_a_failure() {
    let files = workspace();
    files.judge(&["stress", "sol.sh"]).exits(2).says("--gen and --against");
    stress(&files, &["--validator", "typo.py"]).exits(2).says("no file or command named typo.py");
    files.write("bad.c", "int main(").write("p/problem.toml", "");
    files.judge(&["stress", "sol.sh"]).exits(2).says("there is no generator");

    files.json(&["stress", "bad.c", "--gen=gen.sh", "--against=brute.sh"]).exits(1).gives(&["CE"]);
}

#[test]
fn a_problem_without_answers_lends_its_checker() {
    let files = workspace();
    files.write("p/problem.toml", "checker = 'check.sh'").write("p/tests/1.in", "1\n1\n");
    stress(files.write("p/check.sh", "exit 0"), &["--runs=20"]).exits(0);
    stress(files.write("p/check.sh", "exit 3"), &["--runs=20"]).exits(2).gives(&["JE"]);
}

#[test]
fn an_interactive_problem_needs_no_trusted_program() {
    let files = Workspace::new();
    files.write(
        "p/problem.toml",
        "interactor = 'talk.sh'\ngenerator = 'gen.sh'\nvalidator = 'ok.sh'",
    );
    files.write("p/talk.sh", "read n < $1; echo $n; read reply; ((reply == n))");
    files.write("p/gen.sh", "echo $(($1 % 1000 + 500))").write("p/ok.sh", "read n; ((n > 0))");
    let args = [&["stress", "--cmd", "bash sol.sh"], &UNHURRIED[..]].concat();
    assert_eq!(find(&files.write("sol.sh", "read n; echo $((n % 7))").json(&args))["input"], "7\n");
}

#[test]
fn shrinking_a_timeout_stops_at_its_budget() {
    let files = workspace();
    files.write("sol.sh", "while :; do :; done");
    let flags = ["--validator=valid.sh", "-t50ms", "--shrink-budget=1ms", "--runs=1"];
    let outcome = files.json(&[&ALONE[..], &flags].concat());
    assert_eq!(find(outcome.gives(&["TLE"]))["ran_out_of_time"], true);
}

#[test]
fn ctrl_c_ends_every_run() {
    let (files, marker) = (workspace(), format!("stressed-{}", std::process::id()));
    files.write("sol.sh", format!("exec -a {marker} sleep 900"));
    let judge = Background::start(&files, &[&ALONE[..], &["-t900"]].concat());
    eventually("it runs", || !processes_with(&marker).is_empty());
    assert_eq!(judge.interrupt(), Some(130));
    eventually("its runs are gone", || processes_with(&marker).is_empty());
}

#[test]
fn ctrl_c_while_shrinking_keeps_the_find() {
    let (files, marker) = (workspace(), format!("shrunk-{}", std::process::id()));
    // Only an edited input has another count than 40.
    files.write("valid.sh", format!("read n; ((n == 40)) || exec -a {marker} sleep 900"));
    let flags = ["--validator=valid.sh", "--save=kept"];
    let judge = Background::start(&files, &[&ALONE[..], &UNHURRIED, &flags].concat());
    eventually("it shrinks", || !processes_with(&marker).is_empty());
    assert_eq!(judge.interrupt(), Some(130));
    assert!(files.read("out.log").contains("the smallest input so far"));
    assert!(files.read("kept/stress-1.in").contains('-'));
}

fn shrinks_to_a_small_grid(problem: &str, solution: &str) {
    let problem = Path::new(REPOSITORY).join("problems").join(problem);
    let source = problem.join("solutions/wrong_answer").join(solution);
    let args = ["stress", source.to_str().unwrap(), "-p", problem.to_str().unwrap()];
    let found = find(&Workspace::new().json(&[&args[..], &UNHURRIED].concat()));
    let input = found["input"].as_str().unwrap();
    let numbers: Vec<u32> = input.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    assert!(numbers[0] <= 6 && numbers.iter().all(|&it| it < 10), "{solution}:\n{input}");
}

#[test]
fn the_bundled_mistakes_in_c_shrink_to_small_grids() {
    for problem in ["boj-1981", "boj-2842"] {
        shrinks_to_a_small_grid(problem, "separate_ends.c");
        shrinks_to_a_small_grid(problem, "unchecked_start.c");
    }
    shrinks_to_a_small_grid("boj-2842", "four_neighbours.c");
}

#[test]
#[ignore = "needs g++"]
fn the_bundled_mistakes_in_cpp_shrink_to_small_grids() {
    for problem in ["boj-1981", "boj-2842"] {
        shrinks_to_a_small_grid(problem, "one_pair_per_cell.cpp");
    }
}

#[test]
fn a_generator_may_be_a_source_with_arguments_and_places() {
    let files = workspace();
    let echo = "#include <stdio.h>\nint main(int n, char **w) { printf(\"1\\n-%s\", w[1]); while (*++w) printf(\"%d\", n); puts(\"\"); }";
    files.write("gen.c", echo);
    for (generator, input, call) in [
        ("gen.c 5", "1\n-5444\n", "gen.c 5 "),
        ("gen.c {size}", "1\n-12\n", "gen.c 1"),
        ("gen.c 7 --seed={seed}", "1\n-733\n", "gen.c 7 "),
    ] {
        let found = find(&files.json(&[
            "stress",
            "sol.sh",
            "--against=brute.sh",
            "--runs=1",
            "--gen",
            generator,
        ]));
        assert_eq!(found["input"], input);
        assert!(found["call"].as_str().unwrap().starts_with(call), "{found}");
    }
}

#[test]
fn a_generator_that_ignores_its_seed_still_finds_and_says_so() {
    let files = workspace();
    let outcome = stress(files.write("gen.sh", "echo 1; echo -1$(date +%N)"), &["--save=kept"]);
    outcome.exits(1).says("may not be made again");
    assert_eq!(find(&outcome)["input"], files.read("kept/stress-1.in"));
    stress(files.write("sol.sh", SUM), &["--runs=5"]).exits(0).says("gave 5 different inputs");
}

#[test]
fn with_nothing_to_trust_it_finds_crashes_and_passes_nothing() {
    let files = workspace();
    let hunt = ["stress", "sol.sh", "--gen=gen.sh", "--runs=30", "--save=kept"];
    let result = files.json(&hunt).exits(0).says("not checked").result();
    assert_eq!([&result["verdict"], &result["score"]], [&Value::Null; 2]);
    files.write("sol.sh", "! grep -q -e -").json(&hunt).exits(1).gives(&["RE"]);
    assert!(files.path("kept/stress-1.in").exists() && !files.path("kept/stress-1.out").exists());

    files.write("sol.sh", "echo 7").write("check.sh", "[ $(cat $3) = $1 ]");
    files.json(&[&hunt[..], &["--checker", "check.sh 7"]].concat()).exits(0).gives(&["AC"]);
    files.json(&[&hunt[..], &["--checker", "check.sh 8"]].concat()).exits(1).gives(&["WA"]);
}

#[test]
fn sizes_keep_up_with_the_budget_and_the_budget_ends_a_round() {
    let files = workspace();
    files.write("gen.sh", "echo $2 $1").write("brute.sh", "echo 0");
    files.write("sol.sh", "read n seed; sleep 0.3; echo $((n >= 5))");
    let outcome =
        files.json(&[&ALONE[..], &["--budget=10s", "--shrink-budget=1ms", "-j1"]].concat());
    let command = outcome.exits(1).record()["stress"]["command"].take();
    let first = command.as_str().unwrap().split_once("--first ").unwrap().1;
    assert_eq!(
        stress(&files, &["--first", first, "--runs=1"]).exits(1).record()["stress"]["rounds"],
        1
    );
    files.judge(&[&ALONE[..], &["--runs=2"]].concat()).exits(0).says("2 rounds of size 1");

    files.write("sol.sh", "sleep 900");
    files.json(&[&ALONE[..], &["--budget=1s", "-t900"]].concat()).exits(2).says("no-rounds");
}

#[test]
fn with_no_generator_inputs_are_modelled_on_the_tests() {
    let files = workspace();
    files.tests("p/tests", &[("1", "3\n5 1 4\n", "10\n"), ("2", "2\n-7 9\n", "2\n")]);
    let hunt = |flags: &[&str]| {
        let args = ["stress", "sol.sh", "-p", "p", "--against=brute.sh", "--runs=60"];
        files.judge(&[&args[..], &UNHURRIED, flags].concat())
    };
    hunt(&[]).exits(1).says("unvalidated");
    let unvalidated = find(&hunt(&["--format=json"]));
    assert_eq!(unvalidated["validated"], false);
    assert_eq!(unvalidated["input"].as_str().unwrap().matches('-').count(), 1);
    assert_eq!(find(&hunt(&["--format=json", "--validator=valid.sh"]))["validated"], true);
    hunt(&["--validator=false"]).exits(2).says("no input could be modelled");
    files.write("sol.sh", SUM);
    hunt(&[]).exits(0).says("no failing input");
}

#[test]
fn a_trusted_program_that_never_prints_gives_no_verdict() {
    let files = workspace();
    files.write("brute.sh", "read n; echo $n >sum.out; echo");
    for submission in ["true", SUM] {
        let outcome = stress(files.write("sol.sh", submission), &["--runs=4"]);
        outcome.exits(2).says("trusted-failed").says("printed nothing for any input");
    }
    // An answer may be empty, as long as some is not.
    files.write("brute.sh", "read n; read list; [[ $list != *-* ]] || echo negative");
    assert_eq!(find(&stress(&files, &["--runs=4"]))["expected"].as_str().map(str::trim), Some(""));
}
