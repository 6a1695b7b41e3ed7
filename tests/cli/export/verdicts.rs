//! The same outputs, judged by a problem and by its package.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use super::{SPECS, export, unpack, verified};
use crate::common::{Workspace, each};

/// It prints its input, so each test says what the output is.
const ECHO_C: &str =
    "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) != EOF;) putchar(c); }";

fn judged(files: &Workspace, source: &str, problem: &str) -> Value {
    files.json(&["run", source, "-p", problem]).result()
}

fn verdicts(result: &Value) -> Vec<String> {
    each(&result["tests"], "verdict").iter().map(|it| it.replace("PE", "WA")).collect()
}

#[test]
fn every_comparison_accepts_the_same_outputs() {
    const TWINS: &[(&str, &str)] = &[
        ("a", "a"),
        ("7", "7"),
        ("Yes", "yes"),
        ("90", "90.0"),
        ("0.1", "0.100001"),
        ("0.1", "0.1000011"),
        ("1000000000", "1000000001"),
        ("2e6", "2000001"),
        ("16", "0x10"),
        ("7", "+7"),
        ("1.0", "1e"),
        ("inf", "1e9999"),
        (".5", "5e-1"),
        ("a\nb", "b\na"),
    ];
    const GAPS: &[(&str, &str)] = &[
        (" ", " "),
        ("\n", "\n"),
        ("\n", "\n"),
        ("\n", " \t\n"),
        ("\n", "\n\n"),
        (" ", "  "),
        ("\n", " "),
        ("\n", "\n "),
    ];
    let pieces = (prop::sample::select(TWINS), prop::sample::select(GAPS));
    let (pairs, mut random) = (prop::collection::vec(pieces, 1..3), TestRunner::deterministic());
    let files = Workspace::new();
    files.write("echo.c", ECHO_C);
    for number in 100..250 {
        let pieces = pairs.new_tree(&mut random).unwrap().current();
        let answer: String = pieces.iter().flat_map(|(token, gap)| [token.0, gap.0]).collect();
        let output: String = pieces.iter().flat_map(|(token, gap)| [token.1, gap.1]).collect();
        files.tests("p/tests", &[(&number.to_string(), &output, &answer)]);
    }
    for (settings, spec) in [
        ("", "legacy"),
        ("compare = 'tokens'", "legacy"),
        ("compare = 'tokens'\nignore_case = true", "2025-09"),
        ("compare = 'exact'", "legacy"),
        ("compare = 'exact'", "2025-09"),
        ("compare = 'unordered'\nignore_case = true", "legacy"),
        ("tolerance = 1e-6", "legacy"),
        ("tolerance = 1e-6\ncompare = 'lines'", "2025-09"),
    ] {
        files.write("p/problem.toml", settings);
        export(&files, "p", spec).exits(0);
        let original = verdicts(&judged(&files, "echo.c", "p"));
        assert!(["AC", "WA"].iter().all(|it| original.contains(&it.to_string())));
        assert_eq!(verdicts(&judged(&files, "echo.c", "out.zip")), original, "{settings}");
    }
}

/// Each test's input is what the checker does, and `$OUT` is the output's path.
fn with_checker(settings: &str, output: &str, endings: &[&str]) -> Workspace {
    let files = Workspace::new();
    files.write("p/check.sh", format!("OUT={output}; . \"$1\""));
    files.write("p/problem.toml", format!("checker = 'check.sh'\n{settings}"));
    files.write("say.sh", "echo points 100; echo 'partially correct (1)'; echo 'goroutine 1'");
    for (number, ending) in (10..).zip(endings) {
        files.tests("p/tests", &[(&number.to_string(), &format!("{ending}\n"), "\n")]);
    }
    files
}

#[test]
fn a_checker_that_fails_is_never_a_verdict() {
    let endings = [
        "exit 0",
        "exit 1",
        "exit 2",
        "exit 8",
        "echo points 1 >&2; exit 7",
        "echo points 0.5 >&2; exit 7",
        "echo 'partially correct (0)' >&2",
        "cat $OUT >&2; exit 1",
        "exit 3",
        "exit 42",
        "kill -9 $$",
        "echo points 2 >&2; exit 7",
        "exit 7",
        "echo 'Traceback (most recent call last):' >&2; exit 1",
    ];
    let files = with_checker("", "$2", &endings);
    export(&files, "p", "legacy").exits(0);
    let of_test = |number: usize| {
        verdicts(
            &files
                .json(&["run", "say.sh", "-p", "out.zip", "--test", &format!("*{number}")])
                .result(),
        )
        .concat()
    };
    assert_eq!(
        Vec::from_iter((10..10 + endings.len()).map(of_test)).join(" "),
        "AC WA WA WA AC WA WA WA JE JE JE JE JE JE"
    );
}

#[test]
fn partial_points_score_the_same_in_every_protocol() {
    let groups = "groups = [{ name = 'each', tests = ['*'], points = 48, scoring = 'each' },\n\
        { name = 'min', tests = ['10', '11'], points = 12, scoring = 'min' },\n\
        { name = 'all', tests = ['10', '11'], points = 12 }]";
    let each = "groups = [{ name = 'each', tests = ['*'], points = 40, scoring = 'each' }]";
    for (settings, output, endings) in [
        (
            format!("checker_points = 'percent'\n{groups}"),
            "$2",
            [
                "exit 0",
                "echo points 25 >&2; exit 7",
                "echo 'partially correct (30)' >&2; exit 80",
                "(echo points 5; cat $OUT) >&2; exit 7",
            ],
        ),
        (
            format!("checker_points = 'points'\n{each}"),
            "$2",
            ["exit 0", "echo 2.5; exit 7", "echo points 10 >&2; exit 7", "exit 1"],
        ),
        (
            "checker_points = 'fraction'\npoints = 20".into(),
            "$2",
            ["exit 0", "echo 0.5; exit 7", "exit 1", "exit 1"],
        ),
        (
            format!("protocol = 'cms'\n{groups}"),
            "$3",
            ["echo 1.0", "echo 0.25", "echo 0", "grep -q points $OUT && echo 1"],
        ),
        (
            format!("protocol = 'icpc'\n{groups}"),
            "$3",
            [
                "exit 42",
                "echo 0.5 >$OUT/score_multiplier.txt; exit 42",
                "echo 3 >$OUT/score.txt; exit 42",
                "exit 43",
            ],
        ),
    ] {
        let files = with_checker(&settings, output, &endings);
        let original = judged(&files, "say.sh", "p");
        assert!(original["score"].as_f64() > Some(0.0), "{original}");
        for spec in SPECS {
            export(&files, "p", spec).exits(0);
            let own = judged(&files, "say.sh", "out.zip");
            assert_eq!(
                [&own["score"], &own["max_score"]],
                [&original["score"], &original["max_score"]],
                "{spec} {settings}\n{own}"
            );
        }
    }
}

#[test]
fn a_checker_judges_what_the_interactor_wrote() {
    let files = Workspace::new();
    files.tests("p/tests", &[("1", "4\n", "8\n"), ("2", "5\n", "11\n"), ("3", "0\n", "0\n")]);
    files.write("p/talk.sh", "cat \"$1\"; read said; echo $said >\"$2\"; [ $said != 0 ]");
    files
        .write("p/check.sh", "echo noise; cmp -s \"$2\" \"$3\"")
        .write("twice.sh", "read n; echo $((2 * n))");
    files.write("p/problem.toml", "interactor = 'talk.sh'\nchecker = 'check.sh'");
    export(&files, "p", "legacy").exits(0);
    assert_eq!(verdicts(&judged(&files, "twice.sh", "out.zip")), ["AC", "WA", "WA"]);
}

/// A problem with subtasks. Each of the solutions that it gives fails on some of the inputs.
pub fn with_groups(files: &Workspace, scoring: &str) -> Vec<String> {
    for (name, number) in
        [("sample", 1), ("a/1", 2), ("a/2", 3), ("b/1", 4), ("b/2", 5), ("c/1", 6), ("c/2", 7)]
    {
        files.tests("p/tests", &[(name, &format!("{number}\n"), &format!("{number}\n"))]);
    }
    let failing_on = |inputs: &str| {
        format!(
            "#include <stdio.h>\n#include <string.h>\nint main(void) {{ int c = getchar(); printf(\"%c\\n\", strchr(\"{inputs}\", c) ? '0' : c); }}\n"
        )
    };
    files
        .write("p/problem.toml", format!("validator = 'valid.ctd'\n{scoring}"))
        .write("p/valid.ctd", "INT(1, 7) NEWLINE");
    files
        .write("p/solutions/accepted/right.c", failing_on(""))
        .write("p/statement.md", "Print the digit.\n");
    let path = |inputs| {
        format!(
            "p/solutions/{}/but{inputs}.c",
            if inputs == "5" { "rejected" } else { "wrong_answer" }
        )
    };
    Vec::from_iter(["2", "5", "7", "1234567"].map(|inputs| {
        files.write(path(inputs), failing_on(inputs));
        path(inputs)
    }))
}

pub const CHAIN: &str = "groups = [\n\
    { name = 'c', tests = ['c/*'], points = 50, scoring = 'each', requires = ['b'] },\n\
    { name = 'shown', tests = ['sample'], points = 0 },\n\
    { name = 'a', tests = ['sample', 'a/*'], points = 20, requires = ['shown'] },\n\
    { name = 'b', tests = ['b/*'], points = 30, scoring = 'each', requires = ['a'] }]\n\
    solutions.'solutions/wrong_answer/but7.c' = { score = 75, passes = ['a', 'b'] }";

#[test]
fn groups_and_points_give_the_same_scores() {
    let files = Workspace::new();
    for scoring in [
        CHAIN,
        "points = 24\ntests = [{ name = '?/*', points = 1 }, { name = 'b/*', points = 4 }]",
        "allow = ['ungrouped-test']\ngroups = [{ name = 'x', tests = ['a/*', 'b/*'], points = 7, scoring = 'min' },\n\
         { name = 'y', tests = ['b/1', 'c/2'], points = 10, scoring = 'each' }]\n\
         tests = [{ name = 'b/1', title = 'Shared' }]",
    ] {
        let mut run = vec!["run".to_owned()];
        run.extend(with_groups(&files, scoring));
        let scores = |problem: &str| {
            let words = Vec::from_iter(run.iter().map(String::as_str).chain(["-p", problem]));
            let record = files.json(&words).record();
            let results = record["results"].as_array().unwrap().iter();
            BTreeMap::from_iter(results.map(|it| {
                (
                    it["submission"].to_string(),
                    [it["score"].as_f64().unwrap(), it["max_score"].as_f64().unwrap()],
                )
            }))
        };
        let original = scores("p");
        for spec in SPECS {
            export(&files, "p", spec).exits(0);
            assert_eq!(scores("out.zip"), original, "{spec} {scoring}");
            verified(&files, "out.zip");
        }
    }
    with_groups(&files, CHAIN);
    export(&files, "p", "2025-09").exits(0);
    let promises = unpack(&files, "unpacked").remove("submissions/submissions.yaml").unwrap();
    for (true_claim, false_claim) in [("[75, 75]", "[70, 70]"), ("score: 30", "score: 15")] {
        files.write(
            "unpacked/submissions/submissions.yaml",
            promises.replace(true_claim, false_claim),
        );
        files.judge(&["verify", "-p", "unpacked"]).exits(1);
    }
}
