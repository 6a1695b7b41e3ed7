//! `judge harden`

use serde_json::{Value, json};

use crate::background::Background;
use crate::common::{Outcome, Workspace, each, eventually, processes_with};

const RIGHT: &str = "a > b && a > c ? a : b > c ? b : c";
/// It gives the third number where the first two tie.
const WRONG_ON_A_TIE: &str = "a > b && a > c ? a : b > a && b > c ? b : c";

fn largest(expression: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{\n  int a, b, c;\n  scanf(\"%d %d %d\", &a, &b, &c);\n  printf(\"%d\\n\", {expression});\n}}\n"
    )
}

/// Of five programs, `s4` passes every test though it is wrong, and `s5` fails one.
fn class() -> Workspace {
    let files = Workspace::new();
    files.tests(
        "max/tests",
        &[("1", "1 2 3\n", "3\n"), ("2", "6 2 1\n", "6\n"), ("3", "1 9 4\n", "9\n")],
    );
    files.write("max/solutions/accepted/max.c", largest(RIGHT));
    for (student, expression) in
        [("s1", RIGHT), ("s2", RIGHT), ("s3", RIGHT), ("s4", WRONG_ON_A_TIE), ("s5", "a")]
    {
        files.write(format!("class/{student}/max.c"), largest(expression));
    }
    files
}

fn harden(files: &Workspace, flags: &[&str]) -> Outcome {
    files.json(&[&["harden", "class", "-p", "max", "--mutants=0", "--runs=80"], flags].concat())
}

fn tests(outcome: &Outcome) -> Vec<Value> {
    serde_json::from_value(outcome.record()["harden"]["tests"].take()).unwrap()
}

#[test]
fn a_tie_exposes_a_full_mark_program_for_any_number_of_jobs_and_changes_nothing() {
    let files = class();
    let [one, four] = ["-j1", "-j4"].map(|jobs| harden(&files, &[jobs]));
    let [test] = &tests(one.exits(1))[..] else { panic!("{one:#?}") };
    assert_eq!([&test["input"], &test["answer"]], ["2 2 1\n", "2\n"]);
    assert_eq!(
        [&test["problem"], &test["catches"], &test["validated"]],
        [&json!("max"), &json!(["s4"]), &json!(false)]
    );
    assert_eq!(one.stdout, four.stdout);
    assert_eq!(files.path("max/tests").read_dir().unwrap().count(), 6);

    files.write("found.json", &one.stdout);
    for format in ["table", "markdown", "github", "junit", "csv"] {
        files
            .judge(&["report", "found.json", "--format", format])
            .exits(0)
            .says("1 of 4 full-mark programs fails");
    }
    files.judge(&["report", "found.json", "--format=html"]).exits(0);
}

#[test]
fn after_saving_a_regrade_runs_only_the_new_test_and_nothing_is_left_to_find() {
    let files = class();
    let grade = ["grade", "class", "-p", "max", "--out", "graded"];
    files.judge(&grade).exits(0).says("judge harden");
    harden(&files, &["--save", "max/tests"])
        .exits(1)
        .says("each is worth 25 points instead of 33.33");
    assert_eq!(files.read("max/tests/harden-1.out"), "2\n");
    let record = files.json(&grade).record();
    let reused: Vec<_> =
        record["results"][3]["tests"].as_array().unwrap().iter().map(|it| &it["reused"]).collect();
    assert_eq!(reused, [true, true, true, false]);
    assert!(each(&record["class"]["changes"], "student").contains(&"s4".to_owned()));
    assert!(tests(harden(&files, &[]).exits(0)).is_empty());
}

#[test]
fn a_saved_test_says_which_group_it_joins_and_never_breaks_one() {
    let files = class();
    let settings = |pattern: &str, args: &str| {
        let group =
            format!("name = 'all'\ntests = ['{pattern}']\npoints = 10\nvalidator_args = '{args}'");
        files.write("max/problem.toml", format!("validator = 'valid.sh'\n[[groups]]\n{group}"));
    };
    files.write("max/valid.sh", "read a b c d; [[ $c && ! $d ]] && [[ ! $1 || $a != $b ]]");
    settings("*", "distinct");
    harden(&files, &["--save=max/tests"]).exits(2).says("was not saved");
    assert!(!files.path("max/tests/harden-1.in").exists());
    settings("[123]", "distinct");
    harden(&files, &["--save=max/tests"]).exits(2).says("harden-1 would be in no group");
    files.judge(&["run", "-p", "max"]).exits(0);
    settings("[123]*", "");
    harden(&files, &["--save"]).exits(1).says("3-harden-1 joins group `all`");
}

#[test]
fn of_several_problems_each_keeps_its_own_tests() {
    let files = class();
    files
        .tests("other/tests", &[("1", "1\n", "1\n")])
        .write("other/solutions/accepted/a.sh", "cat");
    let run =
        |folder| files.json(&["harden", "class", "--mutants=0", "--runs=80", "--save", folder]);
    run("max/tests").exits(2).says("Choose that one with -p");
    run("../new").exits(1);
    run(".").exits(1);
    assert_eq!(files.read("../new/max/harden-1.in"), files.read("max/tests/harden-1.in"));
}

#[test]
fn saving_to_the_folder_above_a_lone_problem_adds_to_its_tests() {
    let files = class();
    harden(&files, &["--save=../new"]).exits(1);
    harden(&files, &["--save=."]).exits(1).says("each is worth 25 points instead of 33.33");
    assert_eq!(files.read("../new/harden-1.in"), files.read("max/tests/harden-1.in"));
    assert!(!files.path("harden-1.in").exists());
}

#[test]
fn a_class_that_agrees_against_the_reference_is_believed() {
    let files = class();
    let outcome = harden(files.write("max/solutions/accepted/max.c", largest(WRONG_ON_A_TIE)), &[]);
    assert!(tests(outcome.exits(1)).is_empty());
    assert_eq!(each(&outcome.record()["findings"], "code"), ["reference-disputed"]);
    harden(files.write("max/solutions/accepted/max.c", largest("a")), &[])
        .exits(2)
        .says("gets WA on test 1");
}

#[test]
fn an_input_is_unfair_if_the_validator_or_a_sanitizer_objects() {
    let files = class();
    let out_of_bounds =
        format!("({{ volatile int cell[1] = {{0}}; (void)cell[a == b]; {RIGHT}; }})");
    assert!(
        tests(
            harden(files.write("max/solutions/accepted/max.c", largest(&out_of_bounds)), &[])
                .exits(0)
        )
        .is_empty()
    );
    files
        .write("max/problem.toml", "validator = 'valid.sh'")
        .write("max/valid.sh", "read a b c; [ $c ]");
    harden(&files, &[]).exits(1).says("under sanitizers");
    files.write("max/valid.sh", "read a b c; [[ $c && $a != $b ]]");
    assert!(tests(harden(&files, &[]).exits(0)).is_empty());
}

#[test]
fn a_new_answer_leaves_out_the_references_prompt() {
    let files = class();
    files.write("max/problem.toml", "compare = 'contains'");
    files.write(
        "max/solutions/accepted/max.c",
        largest(RIGHT).replace("\"%d\\n", "\"Largest of 3: %d!\\n"),
    );
    assert_eq!(tests(harden(&files, &[]).exits(1))[0]["answer"], "2\n");
}

#[test]
fn mutants_are_counted_shown_by_line_and_caught_with_a_script() {
    let files = Workspace::new();
    files.tests("p/tests", &[("1", "95\n", "1\n"), ("2", "20\n", "0\n")]);
    files
        .write("p/problem.toml", "validator = 'input.ctd'")
        .write("p/input.ctd", "INT(0, 100) NEWLINE");
    let source = "#include <stdio.h>\nint main(void) {\n  int mark, unused = 4;\n  scanf(\"%d\", &mark);\n  printf(\"%d\\n\", mark >= 60);\n}\n";
    files.write("p/solutions/accepted/pass.c", source);
    let outcome = files.json(&["harden"]);
    let mut inputs = each(&outcome.exits(1).record()["harden"]["tests"], "input");
    inputs.sort();
    assert_eq!(inputs, ["59\n", "60\n"]);
    let problem = &outcome.record()["harden"]["problems"][0];
    let missed = each(&problem["missed_mutants"], "after");
    assert!(
        missed.iter().any(|it| it.contains("mark > 60"))
            && !missed.iter().any(|it| it.contains("unused = 5"))
    );
    // `>= 61` builds to the same bytes as `> 60`, so the two count as one.
    assert_eq!(
        problem["mutants_caught_after"].as_u64(),
        problem["mutants_caught_before"].as_u64().map(|it| it + 2)
    );
    files.judge(&["harden"]).says("+ printf(\"%d\\n\", mark > 60);").says("possibly equivalent");
}

#[test]
fn a_listed_generator_gets_new_seeds_and_catches_a_mislabelled_solution() {
    let files = Workspace::new();
    files
        .write("p/problem.toml", "[generate]\none = 'gen.sh {seed}'")
        .write("p/gen.sh", "echo x$(($1 % 5))");
    files.write("p/solutions/accepted/a.sh", "cat").judge(&["generate"]).exits(0);
    files.write("p/solutions/wrong_answer/b.sh", format!("echo {}", files.read("p/tests/one.out")));
    let outcome = files.json(&["harden", "--runs=3", "--mutants=0"]);
    assert_eq!(tests(outcome.exits(1))[0]["catches"], json!(["solutions/wrong_answer/b.sh"]));
}

#[test]
fn lines_of_text_get_ties_too() {
    let files = Workspace::new();
    let longest = |test: &str| {
        format!(
            "read line; for w in $line; do ((${{#w}} {test} ${{#best}})) && best=$w; done; echo $best"
        )
    };
    files.tests(
        "p/tests",
        &[("1", "the quickest fox\n", "quickest\n"), ("2", "jumps on it all day\n", "jumps\n")],
    );
    files
        .write("p/solutions/accepted/a.sh", longest(">"))
        .write("p/solutions/accepted/b.sh", longest(">="));
    let input =
        tests(files.json(&["harden", "--mutants=0", "--runs=40"]).exits(1))[0]["input"].take();
    let words: Vec<_> = input.as_str().unwrap().split_whitespace().collect();
    assert!(matches!(words[..], [a, b] if a != b && a.len() == b.len()), "{input}");
}

#[test]
fn with_nothing_to_examine_it_is_no_pass() {
    let files = Workspace::new();
    files
        .write("p/tests/1.args", "5")
        .write("p/tests/1.out", "5\n")
        .write("p/solutions/accepted/a.sh", "echo $1");
    files.json(&["harden"]).exits(2).says("no-new-inputs");
    Workspace::with_sum().json(&["harden"]).exits(2).says("no-reference");
}

#[test]
fn a_student_who_could_not_be_judged_is_no_pass() {
    let files = class();
    files.write("class/s6/max.go", "package main");
    files.write("tools.toml", "[languages.go]\ncompile = 'no-such-go {sources}'");
    harden(&files, &["--config=tools.toml"]).exits(2).says("`no-such-go` is not installed");
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let (files, marker) = (class(), format!("hardened-{}", std::process::id()));
    files
        .tests("slow/tests", &[("1", "1\n", "1\n")])
        .write("slow/problem.toml", "time_limit = 900");
    files.write("slow/solutions/accepted/a.sh", format!("exec -a {marker} sleep 900"));
    let judge = Background::start(
        &files,
        &["harden", "class", "--mutants=0", "--runs=80", "--save=../kept"],
    );
    eventually("it reaches the second problem", || !processes_with(&marker).is_empty());
    assert_eq!(judge.interrupt(), Some(130));
    assert!(files.read("out.log").contains("`2 2 1`: 1 of 4"));
    assert_eq!(files.read("../kept/max/harden-1.in"), "2 2 1\n");
}

#[test]
fn the_file_that_a_marker_chose_is_the_one_tried() {
    let files = class();
    files
        .write("class/s1/second_try.c", largest(WRONG_ON_A_TIE))
        .write("class/s6/max.c", largest(RIGHT));
    files.judge(&["grade", "class", "-p", "max", "--out", "graded"]);
    files.write("graded/marks/kim.csv", "student,problem,file\ns1,max,second_try.c\n");
    assert_eq!(tests(&harden(&files, &["--results=graded"]))[0]["catches"], json!(["s1", "s4"]));
    harden(&files, &["--results=class"]).exits(2).says("holds no grades");
}

#[test]
fn no_input_breaks_the_order_of_numbers_and_operators() {
    let files = Workspace::new();
    let sums = [
        ("1", "7 + 2\n", "9\n"),
        ("2", "8 - 4 + 1 - 6\n", "-1\n"),
        ("3", "205 + 34 - 21\n", "218\n"),
    ];
    let lenient = "read -a all; sign=+; for it in ${all[@]}; do case $it in [+-]) sign=$it;; *) ((sum += ${sign}it));; esac; done; echo $((sum))";
    files.tests("max/tests", &sums).write("max/solutions/accepted/max.sh", lenient);
    files.write("class/s1/max.sh", lenient);
    files.write("class/s2/max.sh", format!("{lenient} # too"));
    files.write("class/s3/max.sh", "read line; echo $((line))");
    let outcome = harden(&files, &[]);
    assert!(outcome.exits(0).record()["harden"]["problems"][0]["inputs"].as_u64() > Some(40));
}
