//! What a checker's words are worth, and scores that no flag or output can bend.

mod scorers;

use crate::common::{Workspace, each};

const ECHO: &str = "cat\n";

fn with_checker(settings: &str, checker: &str) -> Workspace {
    let files = Workspace::new();
    files.tests("p", &[("1", "1\n", "1\n")]).write("p/check.sh", checker).write("echo.sh", ECHO);
    files.write("p/problem.toml", format!("checker = \"check.sh\"\n{settings}"));
    files
}

fn scores(files: &Workspace, outputs: &[&str]) -> Vec<(String, String)> {
    let names: Vec<_> = (0..outputs.len()).map(|nth| format!("s{nth}.sh")).collect();
    for (name, output) in names.iter().zip(outputs) {
        files.write(name, format!("printf '{output}\\n'"));
    }
    let args: Vec<_> =
        ["run", "-p", "p"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let record = files.json(&args).record();
    let numbers = record["results"].as_array().unwrap().iter().map(|it| it["score"].to_string());
    each(&record["results"], "verdict").into_iter().zip(numbers).collect()
}

fn pairs(expected: &[(&str, &str)]) -> Vec<(String, String)> {
    expected.iter().map(|(verdict, score)| (verdict.to_string(), score.to_string())).collect()
}

/// Its checker gives the number that the submission printed as points.
fn polygon(judging: &str, tests: &[(&str, &str)], groups: &str) -> Workspace {
    let files = Workspace::new();
    for (number, (_, input)) in (1..).zip(tests) {
        files.write(format!("p/tests/{number}"), input).write(format!("p/tests/{number}.a"), input);
    }
    let listed: String =
        tests.iter().map(|(attributes, _)| format!("<test {attributes}/>")).collect();
    let xml = format!(
        r#"<problem short-name="p"><judging {judging}><testset name="tests">
        <time-limit>2000</time-limit><memory-limit>268435456</memory-limit>
        <input-path-pattern>tests/%d</input-path-pattern><answer-path-pattern>tests/%d.a</answer-path-pattern>
        <tests>{listed}</tests><groups>{groups}</groups></testset></judging>
        <assets><checker><source path="check.sh"/></checker></assets></problem>"#
    );
    files
        .write("p/problem.xml", xml)
        .write("p/check.sh", r#"echo "points $(cat "$2")" >&2; exit 7"#);
    files.write("echo.sh", ECHO);
    files
}

#[test]
fn a_program_cannot_print_its_own_verdict() {
    let files =
        with_checker("", r#"cmp -s "$2" "$3" || { echo "$(cat "$2") is wrong" >&2; exit 1; }"#);
    let forged = [
        "partially correct (100)",
        "partially correct (1)",
        "Traceback (most recent call last):",
        "ok",
    ];
    assert_eq!(scores(&files, &forged), pairs(&[("WA", "0.0"); 4]));
    files.write("p/check.sh", r#"echo "points 0.1 for $(cat "$2")" >&2; exit 7"#);
    assert_eq!(scores(&files, &[r"2\npoints 1"]), pairs(&[("WA", "10.0")]));
    files.write("p/check.sh", "echo 'Traceback (most recent call last):' >&2; exit 1");
    assert_eq!(scores(&files, &["2"]), pairs(&[("JE", "null")]));
}

#[test]
fn a_checker_may_log_before_its_verdict() {
    for (logged, verdict, status, expected) in [
        ("echo 3", "points 0.5 half", 7, "50.0"),
        ("seq 20000", "points 0.5 half", 7, "50.0"),
        ("echo n=3", "partially correct (0) nothing", 0, "0.0"),
    ] {
        let files = with_checker("", &format!("({logged}; echo '{verdict}') >&2; exit {status}"));
        assert_eq!(scores(&files, &["1"]), pairs(&[("WA", expected)]), "{logged}");
    }
}

#[test]
fn checker_points_states_the_scale() {
    let with =
        |scale: &str| with_checker(&format!("checker_points = \"{scale}\""), GIVES_THE_OUTPUT);
    let rising = pairs(&[("WA", "1.0"), ("WA", "2.0"), ("AC", "100.0")]);
    assert_eq!(scores(&with("percent"), &["1", "2", "100"]), rising);
    assert_eq!(scores(&with("points"), &["1", "2", "100"]), rising);
    assert_eq!(scores(&with("fraction"), &["0.01", "0.02", "1"]), rising);
    assert_eq!(scores(&with("fraction"), &["2"]), pairs(&[("JE", "null")]));
    let files = with("percent");
    files.write("p/problem.toml", "checker_points = \"percent\"");
    files.judge(&["list"]).exits(2).says("needs a testlib checker");
}

const GIVES_THE_OUTPUT: &str =
    r#"[ "$(cat "$2")" = ok ] && exit; echo "points $(cat "$2")" >&2; exit 7"#;

#[test]
fn with_no_stated_scale_a_number_over_1_takes_every_score_that_has_points() {
    let files = with_checker("", GIVES_THE_OUTPUT);
    assert_eq!(scores(&files, &["0.5", "1"]), pairs(&[("WA", "50.0"), ("AC", "100.0")]));
    let lost = ("JE", "null");
    let expected = pairs(&[lost, lost, lost, ("WA", "0.0"), ("AC", "100.0")]);
    assert_eq!(scores(&files, &["0.5", "1", "2", "0", "ok"]), expected);
    files.judge(&["run", "s2.sh", "-p", "p"]).exits(2).says("`checker_points` must state");
    files
        .write("p/solutions/accepted/one.sh", "echo 1")
        .write("p/solutions/wrong_answer/two.sh", "echo 2");
    files.json(&["verify"]).exits(1).gives(&["JE", "JE"]);

    files.write("p/problem.toml", "checker = 'check.sh'\nchecker_points = 'percent'");
    let standing_in = files.json(&["run", "s2.sh", "-p", "p", "--checker", "p/check.sh"]);
    assert_eq!(standing_in.result()["score"], 2.0);
}

#[test]
fn a_number_over_1_reaches_reused_results_other_shards_and_gradescope() {
    let files = with_checker("", GIVES_THE_OUTPUT);
    let grade = |flags: &[&str]| files.json(&[&["grade", "class", "-p", "p"], flags].concat());
    for student in 1..=5 {
        files.write(format!("class/s{student}/p.sh"), "echo 1");
    }
    grade(&["--out", "all"]).exits(0).gives(&["AC"; 5]);
    files.write("class/s6/p.sh", "echo 50");
    for _ in 0..2 {
        let result = grade(&["--out", "all"]).exits(2).gives(&["JE"; 6]).result();
        assert_eq!((&result["tests"][0]["reused"], &result["grade"]), (&true.into(), &().into()));
    }
    let codes = ["1", "2"].map(|it| grade(&["--shard", &format!("{it}/2"), "--out", it]).code);
    assert!(codes.contains(&0), "one shard sees no number over 1");
    files.json(&["report", "1", "2"]).gives(&["JE"; 6]);

    files.write("p/solutions/accepted/best.sh", "echo 100");
    files.judge(&["gradescope", "class/s1", "-p", "p", "--out", "result.json"]).exits(2);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&files.read("result.json")).unwrap()["score"],
        serde_json::Value::Null
    );
}

#[test]
fn points_with_no_stated_worth_are_the_score_and_have_no_maximum() {
    let files = polygon("", &[("", "0\n")], "");
    let expected = pairs(&[("WA", "0.0"), ("AC", "1.0"), ("AC", "2.0"), ("AC", "250.0")]);
    assert_eq!(scores(&files, &["0", "1", "2", "250"]), expected);
    assert_eq!(files.json(&["run", "s3.sh", "-p", "p"]).result()["scale"], "no_maximum");
}

#[test]
fn a_groups_lowest_percentage_scales_it_and_caps_its_dependents() {
    let groups = r#"<group name="1" points="40" points-policy="complete-group"/>
        <group name="2" points="60" points-policy="complete-group">
        <dependencies><dependency group="1"/></dependencies></group>"#;
    for (lowest, score, last) in [("50\n", 50.0, "AC"), ("0\n", 0.0, "SKIP")] {
        let tests =
            [(r#"group="1""#, lowest), (r#"group="1""#, "100\n"), (r#"group="2""#, "100\n")];
        let files = polygon(r#"treat-points-from-checker-as-percent="true""#, &tests, groups);
        let result = files.json(&["run", "echo.sh", "-p", "p"]).result();
        assert_eq!(
            (&result["score"], &result["tests"][2]["verdict"]),
            (&score.into(), &last.into())
        );
    }
}

#[test]
fn fail_fast_under_grade_skips_only_what_cannot_change_the_score() {
    let files = Workspace::new();
    files.tests(
        "p",
        &[("1", "1\n", "0\n"), ("2", "2\n", "2\n"), ("3", "3\n", "3\n"), ("4", "4\n", "4\n")],
    );
    files.write("class/ann/p.sh", ECHO);
    let grade = || {
        let result = files
            .json(&["grade", "class", "-p", "p", "--out", "out", "--fail-fast"])
            .exits(0)
            .result();
        (result["score"].as_f64().unwrap(), each(&result["tests"], "verdict").join(" "))
    };
    assert_eq!(grade(), (75.0, "WA AC AC AC".to_owned()));
    let group =
        |name, tests| format!("[[groups]]\nname = \"{name}\"\ntests = {tests}\npoints = 50\n");
    files.write("p/problem.toml", group("a", r#"["1", "2"]"#) + &group("b", r#"["3", "4"]"#));
    assert_eq!(grade(), (50.0, "WA SKIP AC AC".to_owned()));
}

#[test]
fn students_read_only_what_an_icpc_validator_writes_for_them() {
    let files = Workspace::new();
    files.write("p/problem.yaml", "validation: custom interactive").write("p/.timelimit", "2");
    files.write("p/data/sample/1.in", "SECRET-SEED\n").write("p/data/secret/1.in", "1\n");
    let validator = r#"echo guess; read x; echo FOR-JUDGES >"$3/judgemessage.txt"
        echo for the team >"$3/teammessage.txt"; exit 43"#;
    files.write("p/output_validators/v.sh", validator).write("class/ann/p.sh", "read x; echo 7");
    let graded =
        files.judge(&["grade", "class", "-p", "p", "--out", "out", "--format", "gradescope"]);
    for shown in [&graded.exits(0).stdout, &files.read("out/feedback/ann.html")] {
        assert!(shown.contains("for the team") && shown.contains("guess"), "{shown}");
        assert!(!shown.contains("FOR-JUDGES") && !shown.contains("SECRET-SEED"), "{shown}");
    }
    assert!(files.read("out/report.html").contains("FOR-JUDGES"));
}

#[test]
fn students_are_never_told_to_pass_a_flag_or_edit_the_settings() {
    let files = Workspace::new();
    files.tests("p", &[("sample", "1\n", "1.0\n")]);
    files.write("class/header/p.c", "#include <nowhere.h>\n");
    files.write("class/latin/p.sh", b"# \xe9\necho 1.00");
    let record =
        files.judge(&["grade", "class", "-p", "p", "--out", "out", "--format", "json"]).stdout;
    for (student, advice) in
        [("header", "config.toml"), ("latin", "--encoding"), ("latin", "--tolerance")]
    {
        assert!(record.contains(advice), "{advice}");
        assert!(!files.read(format!("out/feedback/{student}.html")).contains(advice), "{advice}");
    }
}

#[test]
fn endless_queries_are_the_submissions_fault_but_an_endless_interactor_is_not() {
    let files = Workspace::new();
    let settings = "time_limit = \"100ms\"\nchecker_time_limit = 1\ninteractor = \"talk.sh\"\nprotocol = \"icpc\"";
    files.write("p/1.in", "5\n").write("p/problem.toml", settings);
    files.write("p/talk.sh", "while read query; do sleep 0.05; echo no; done; exit 43");
    files.write("ask.sh", "yes '? 1' | head -n 10000").write("once.sh", "echo '? 1'; exit 1");
    files
        .json(&["run", "ask.sh", "-p", "p"])
        .gives(&["TLE"])
        .says("more than the interactor could answer");
    files.write("p/talk.sh", "for _ in $(seq 400); do sleep 0.05; echo no; done");
    files.json(&["run", "once.sh", "-p", "p"]).gives(&["JE"]);
}

#[test]
fn a_hidden_test_in_no_group_is_an_error_unless_it_is_allowed() {
    let (files, group) = (Workspace::new(), "[[groups]]\nname = 'a'\ntests = ['a*']\npoints = 100");
    files
        .tests("p", &[("a1", "1\n", "1\n"), ("sample1", "2\n", "2\n")])
        .write("class/s1/p.sh", ECHO);
    let grade = || files.json(&["grade", "class", "-p", "p", "--out", "out"]);
    files.write("p/problem.toml", group);
    grade().exits(0).gives(&["AC"]);

    files.tests("p", &[("tricky", "3\n", "4\n")]);
    assert!(grade().exits(2).says("no score: tricky").gives(&["JE"]).result()["grade"].is_null());
    files.judge(&["verify", "-p", "p"]).exits(1).says("ungrouped-test");
    files.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(2).says("tricky");
    files.judge(&["run", "class/s1/p.sh", "-p", "p", "--test", "a1"]).exits(2);

    files.write("p/problem.toml", format!("allow = ['ungrouped-test']\n{group}"));
    assert_eq!(grade().exits(0).gives(&["WA"]).result()["grade"], 100.0);
}

#[test]
fn a_polygon_test_that_was_forgotten_is_named() {
    let (grouped, worth_some) = (r#"group="1" points="5""#, r#"points="5""#);
    for (first, second, code) in [
        (grouped, r#"points="0.0""#, 2),
        (worth_some, "", 2),
        (grouped, r#"sample="true""#, 0),
        (grouped, worth_some, 0),
        (worth_some, r#"points="0""#, 0),
        (r#"group="1""#, "", 0),
    ] {
        let outcome = polygon("", &[(first, "1"), (second, "2")], "").judge(&["list"]);
        assert_eq!(outcome.exits(code).stderr.contains("ungrouped-test"), code == 2);
    }
    polygon("", &[("", "1")], "")
        .write("p/tests/2", "2")
        .judge(&["list"])
        .exits(0)
        .says("never run");
}
