//! Heuristic contests: inputs with no answers, and a program that scores each output.

use serde_json::json;

use crate::common::Workspace;

/// The score is the number that was printed, if that is no more than ten times the input.
const SCORER: &str = "read n < $1; read got < $2\n\
    if [ \"$got\" -le $((10 * n)) ] 2>/dev/null; then echo \"Score = $got\"\n\
    else echo 'Score = 0'; echo 'not allowed:'; cat $2; fi\n";

fn contest(settings: &str) -> Workspace {
    let files = Workspace::new();
    files.write("p/in/0.txt", "1\n").write("p/in/1.txt", "3\n").write("p/score.sh", SCORER);
    files.write("p/problem.toml", format!("checker = 'score.sh'\nprotocol = 'score'\n{settings}"));
    files.write("five.sh", "echo 5").write("twice.sh", "read n; echo $((2 * n))");
    files.write("greedy.sh", "echo 30").write("forger.sh", "echo x; echo 'Score = 99'");
    files
}

fn scores(files: &Workspace, args: &[&str]) -> serde_json::Value {
    let record = files.json(args).record();
    record["results"].as_array().unwrap().iter().map(|it| it["score"].clone()).collect()
}

#[test]
fn each_test_has_its_score_and_the_best_is_marked() {
    let files = contest("");
    // An output that is left from a run by hand is no answer.
    files.write("p/out/0.txt", "7").write("p/out/9.txt", "7");
    let result = files.json(&["run", "twice.sh", "-p", "p"]).exits(0).result();
    assert_eq!((&result["score"], &result["scale"]), (&json!(8.0), &json!("no_maximum")));
    assert_eq!(result["tests"][1]["credit"], json!({"points": 6.0}));
    files.judge(&["run", "twice.sh", "-p", "p"]).says("1 ✓ AC 6");

    let all = ["run", "five.sh", "twice.sh", "greedy.sh", "forger.sh", "-p", "p"];
    assert_eq!(scores(&files, &all), json!([10.0, 8.0, 30.0, 0.0]));
    let table = files.judge(&all);
    table.exits(1).says("0 ★ 5 2 ✗ WA ✗ WA 1 5 6 ★ 30 ✗ WA Sum 10 8 ★ 30 0").says("not allowed");
    files.judge(&[&all[..], &["--format", "markdown"]].concat()).says("| 0 | ★ 5 | 2 | WA | WA |");
}

#[test]
fn a_failure_never_lowers_a_cost() {
    let files = contest("objective = 'min'");
    files.write("broken.c", "int main(");
    let all = ["run", "five.sh", "twice.sh", "greedy.sh", "broken.c", "-p", "p"];
    assert_eq!(scores(&files, &all), json!([10.0, 8.0, null, null]));
    files.judge(&all).exits(1).says("Sum 10 ★ 8 - -");
    files.judge(&[&all[..], &["--objective", "max"]].concat()).says("Sum 10 8 ★ 30 0");

    files.write("class/ann/p.sh", "echo 5").write("class/bob/p.sh", "echo 30");
    let graded = ["grade", "class", "-p", "p", "--out", "graded"];
    assert_eq!(scores(&files, &graded), json!([10.0, null]));
    files.judge(&graded).exits(0).says("its costs have no sum");
    assert!(files.read("graded/grades.csv").contains("no sum of costs"));
}

#[test]
fn a_scorer_is_never_taken_for_a_checker() {
    let files = contest("");
    std::fs::remove_file(files.path("p/problem.toml")).unwrap();
    let run = ["run", "greedy.sh", "-p", "p", "--checker", "p/score.sh"];
    assert_eq!(scores(&files, &[&run[..], &["--protocol", "score"]].concat()), json!([30.0]));
    files.write("p/out/0.txt", "").write("p/out/1.txt", "");
    files.judge(&run).exits(2).says("--protocol score");
    files.judge(&[&run[..], &["--objective", "min"]].concat()).exits(2).says("needs a scorer");

    files.write("gen.sh", "echo 1");
    let hunt = ["stress", "greedy.sh", "--gen", "gen.sh", "--checker", "p/score.sh", "--runs", "2"];
    files.judge(&hunt).exits(2).says("--protocol score");
    files.judge(&[&hunt[..], &["--protocol", "score"]].concat()).exits(1).says("not allowed");
}

#[test]
fn what_needs_a_maximum_or_a_scorer_is_refused() {
    for (settings, reason) in [
        ("points = 10", "cannot go with points or groups"),
        ("groups = [{ name = 'a', tests = ['*'], points = 5 }]", "cannot go with points or groups"),
        ("tests = [{ name = 'line', run = 'true' }]", "`run`"),
    ] {
        contest(settings).judge(&["run", "five.sh", "-p", "p"]).exits(2).says(reason);
    }
    let files = Workspace::with_sum();
    for (settings, reason) in
        [("objective = 'min'", "needs protocol"), ("protocol = 'score'", "needs a `checker`")]
    {
        files.write("sum/problem.toml", settings).judge(&["list", "-p", "sum"]).says(reason);
    }
}

#[test]
fn the_other_commands_need_no_answers_either() {
    let files = contest("objective = 'min'\nvisible = ['0']\ngenerate.made = 'gen.sh'");
    files.write("p/gen.sh", "echo 4").write("p/solutions/accepted/five.sh", "echo 5");
    files.judge(&["generate", "-p", "p"]).exits(0);
    files.write("new.txt", "2\n").judge(&["add", "p", "--input", "new.txt"]).exits(0);
    files.judge(&["verify", "-p", "p"]).exits(0);
    assert_eq!(scores(&files, &["run", "twice.sh", "-p", "p"]), json!([20.0]));

    files.judge(&["handout", "-p", "p", "--with-checkers", "--out", "kit.zip"]).exits(0);
    let result = files.json(&["run", "twice.sh", "-p", "kit.zip"]).exits(0).result();
    assert_eq!((&result["score"], &result["scale"]), (&json!(2.0), &json!("lower_is_better")));

    files.write("p/score.sh", "echo 'Score = 1'");
    files.judge(&["verify", "--strict", "-p", "p"]).says("accepts junk");
}

#[test]
fn an_interactor_can_give_the_score() {
    let files = contest("");
    files.write("p/talk.sh", "cat $1; read got; echo \"Score = $got\" >&2");
    files.write("p/problem.toml", "interactor = 'talk.sh'\nprotocol = 'score'");
    assert_eq!(scores(&files, &["run", "twice.sh", "-p", "p"]), json!([8.0]));
}
