//! Programs that are typed to: `echo`, `after_input`, `seed`, and the lenient comparisons.

mod lenient;
mod readers;
mod seeds;
mod styles;

use crate::common::{Workspace, each};

const COINS_C: &str = r#"#include <stdio.h>
int main(void) {
    for (int left = 30, coin = 0; left > 0; left -= coin) {
        printf("Left: %d\nCoin: ", left);
        if (scanf("%d", &coin) != 1) return 3;
    }
    puts("Paid");
}
"#;

/// Holds the problem `p`, with an input and an answer for each test.
fn problem(settings: &str, tests: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("p/problem.toml", settings);
    for (nth, (input, answer)) in tests.iter().enumerate() {
        workspace.tests("p/tests", &[(&format!("sample{}", nth + 1), input, answer)]);
    }
    workspace
}

/// Each test's verdict for a shell script.
fn verdicts(workspace: &Workspace, script: &str) -> String {
    let outcome = workspace.write("a.sh", script).json(&["run", "a.sh", "-p", "p"]);
    each(&outcome.result()["tests"], "verdict").join(" ")
}

#[test]
fn a_sample_run_is_the_answer_under_echo() {
    let run = "Left: 30\nCoin: 10\nLeft: 20\nCoin: 20\nPaid\n";
    for mode in ["lines", "numbers", "contains"] {
        let workspace = problem(&format!("echo = true\ncompare = '{mode}'"), &[("10\n20", run)]);
        workspace.write("a.c", COINS_C).write("b.c", COINS_C.replace("-= coin", "-= coin + 1"));
        workspace.json(&["run", "a.c", "b.c", "-p", "p"]).gives(&["AC", "WA"]);
        workspace.write("p/problem.toml", format!("compare = '{mode}'"));
        workspace.write("p/tests/sample1.in", "10\n20\n");
        workspace.judge(&["run", "a.c", "-p", "p"]).exits(1).says("put echo = true");
    }
}

#[test]
fn echo_holds_for_new_answers_trial_inputs_and_handouts() {
    let workspace = Workspace::new();
    workspace.write("p/problem.toml", "echo = true\nafter_input = 'stop'\nseed = 4");
    workspace.write("p/solutions/accepted/a.c", COINS_C).write("p/tests/sample1.in", "10\n");
    workspace.judge(&["answers", "-p", "p"]).exits(0);
    let run = "Left: 30\nCoin: 10\nLeft: 20\nCoin: ";
    assert_eq!(workspace.read("p/tests/sample1.out"), run);

    workspace.write("a.c", COINS_C);
    let tried = workspace.judge(&["run", "a.c", "-p", "p", "--input", "p/tests/sample1.in"]);
    assert_eq!(tried.exits(0).stdout.trim_end(), run.trim_end());
    workspace.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(0);
    workspace.json(&["run", "a.c", "-p", "kit.zip"]).gives(&["AC"]);
}

#[test]
fn a_program_that_asks_for_more_is_stopped_only_on_request() {
    let workspace = problem("compare = 'contains'", &[("10\n", "Left: 20\n")]);
    workspace.write("class/ann/p.c", COINS_C);
    let grade = || workspace.json(&["grade", "class", "-p", "p", "--out", "out"]);
    let result = grade().gives(&["RE"]).result();
    assert!(result["message"].as_str().unwrap().contains("after_input = \"stop\""), "{result}");
    assert!(!workspace.read("out/feedback/ann.html").contains("after_input"));

    workspace.write("p/problem.toml", "compare = 'contains'\nafter_input = 'stop'");
    grade().gives(&["AC"]);
    assert_eq!(verdicts(&workspace, "read a; echo Left: 21; read b; echo Left: 20"), "WA");
}

#[test]
fn a_long_input_is_handed_over_whole_and_cannot_be_echoed() {
    let workspace = problem("compare = 'numbers'", &[(&"5\n".repeat(1001), "1001\n")]);
    assert_eq!(verdicts(&workspace, "[ -f /dev/stdin ] && wc -l"), "AC");
    workspace.write("p/problem.toml", "compare = 'numbers'\necho = true");
    workspace.judge(&["run", "a.sh", "-p", "p"]).exits(2).says("at most 1000 lines");
    workspace.write("p/problem.toml", "echo = true\ninput_file = 'in.txt'");
    workspace.judge(&["run", "a.sh", "-p", "p"]).exits(2).says("cannot go with `input_file`");
}

#[test]
fn a_failure_keeps_and_shows_the_dialogue() {
    let workspace = problem("compare = 'numbers'", &[("3\n9\n", "12\n")]);
    workspace.write("a.sh", "printf 'Number 1'; read a; printf 'Number 2'; read b; echo Sum 13");
    let result = workspace.json(&["run", "a.sh", "-p", "p"]).result();
    let pieces = &result["tests"][0]["evidence"]["screen"]["pieces"];
    assert_eq!(each(pieces, "text"), ["Number 1", "3\n", "Number 2", "9\n", "Sum ", "13", "\n"]);
    assert_eq!(
        each(pieces, "kind"),
        ["prompt", "typed", "prompt", "typed", "printed", "wrong", "printed"]
    );
    workspace.judge(&["run", "a.sh", "-p", "p"]).says("│ Number 2‹9› │ Sum 13 │ ^^");

    workspace.write("a.sh", "read a; yes hello | head -n 50000; echo 13; yes bye | head -n 50000");
    let result = workspace.json(&["run", "a.sh", "-p", "p"]).result();
    let screen = result["tests"][0]["evidence"]["screen"].to_string();
    assert!(screen.len() < 6000 && screen.contains("wrong") && screen.contains("omitted"));
}
