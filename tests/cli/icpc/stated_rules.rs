//! What a package states of a verdict, a score or a validator is obeyed, or is an error.

use super::{CURRENT, package};
use crate::common::Workspace;
use crate::packages::{SMALL_SUM, SUM, assert_errors, codes, list, run, scores};

const SMALL: &str = "submissions/partially_accepted/small.sh";

/// The groups `a` and `b` are worth 30 and 70.
fn scored() -> Workspace {
    let files = package("type: scoring");
    let top = "on_reject: continue\nrange: 0 100\ngrader_flags:";
    files.write("p/data/testdata.yaml", format!("{top} ignore_sample"));
    files.write("p/data/secret/testdata.yaml", format!("{top} accept_if_any_accepted"));
    for (group, points) in [("a", 30), ("b", 70)] {
        let settings = format!("accept_score: {points}\ngrader_flags: min");
        files.write(format!("p/data/secret/{group}/testdata.yaml"), settings);
    }
    files
}

#[test]
fn comments_state_grades_scores_and_results() {
    let files = scored();
    for (comment, code) in [
        ("@EXPECTED_GRADES@ AC WA as it is small", None),
        ("@EXPECTED_GRADES@: AC TLE", Some("wrong-verdict")),
        ("@EXPECTED_GRADES@ WA WA", Some("weak-tests")),
        ("@EXPECTED_GRADES@ AC WA WA", Some("unread-rule")),
        ("@EXPECTED_SCORE@: 30.001\r", None),
        ("@EXPECTED_SCORE@: 70", Some("wrong-verdict")),
        ("@EXPECTED_RESULTS@: CORECT", Some("unread-rule")),
    ] {
        files.write(format!("p/{SMALL}"), format!("# {comment}\n{SMALL_SUM}"));
        let error = code.map(|it| format!("{it} {SMALL}"));
        assert_errors(&files, error.as_deref().as_slice());
    }
}

#[test]
fn a_grade_is_the_graders_and_a_score_must_lie_in_its_range() {
    let files = scored();
    let each_test = "accept_score: 35\ngrader_flags: accept_if_any_accepted";
    files.write("p/data/secret/b/testdata.yaml", each_test);
    files.write(format!("p/{SMALL}"), format!("# @EXPECTED_GRADES@ AC AC\n{SMALL_SUM}"));
    assert_errors(&files, &[]);
    files.write("p/data/secret/b/testdata.yaml", format!("{each_test}\nrange: 70 70"));
    assert_errors(&files, &[&format!("score-out-of-range {SMALL}")]).says("35 in secret/b");
}

#[test]
fn domjudges_labels_hold_wherever_a_submission_lies() {
    let files = package("");
    files.write("p/submissions/compiler_error/a.c", "not C");
    files.write("p/submissions/loose.sh", format!("# @EXPECTED_RESULTS@: CORRECT\n{SMALL_SUM}"));
    files.write("p/submissions/accepted/a.sh", format!("# @EXPECTED_RESULTS@: TIMELIMIT\n{SUM}"));
    let errors = ["weak-tests submissions/accepted/a.sh", "wrong-verdict submissions/loose.sh"];
    assert_errors(&files, &errors);
}

#[test]
fn a_rule_that_cannot_be_obeyed_fails_verify_but_lets_submissions_be_judged() {
    for (file, text) in [
        ("problem.yaml", "validaton: custom"),
        ("problem.yaml", "limits: {stack: 8}"),
        ("data/secret/testdata.yaml", "output_validator_flag: case_sensitive"),
        ("data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted"),
        ("data/secret/testdata.yaml", "input_validator_args: {absent: [small]}"),
        ("data/secret/a/1.yaml", "max_score: 5"),
        ("submissions/submissions.yaml", "accepted/a.sh: {permited: [WA]}"),
        ("submissions/submissions.yaml", "accepted/a.sh: {secret/c: {required: [WA]}}"),
        ("submissions/submissions.yaml", "accepted/b.sh: {required: [WA]}"),
    ] {
        let files = package("");
        files.write("p/submissions/accepted/a.sh", SUM).write(format!("p/{file}"), text);
        assert_errors(&files, &[&format!("unread-rule {file}")]);
        assert_eq!(scores(&run(&files, &["sum.sh"])), [100.0]);
    }
}

#[test]
fn a_bound_on_the_time_limit_is_a_label_too() {
    let files = package(CURRENT);
    files.write("p/submissions/slow/a.sh", SUM);
    files.write("p/submissions/submissions.yaml", "slow: {use_for_time_limit: upper}");
    assert_errors(&files, &["weak-tests submissions/slow/a.sh"]);
}

#[test]
fn answer_validators_get_the_input_and_their_arguments() {
    let files = package(CURRENT);
    files.write("p/answer_validators/form.ctd", "INT(1, 99) NEWLINE");
    let validator = "read a b < $1; read sum; [ $sum -gt $a -a $sum -le ${2:-99} ] && exit 42";
    files.write("p/answer_validators/size.sh", validator);
    files.write("p/data/invalid_answer/1.in", "1 1\n").write("p/data/invalid_answer/1.ans", " 2\n");
    assert_errors(&files, &[]).says("lacks `name` in problem.yaml, `uuid`");
    assert!(codes(&list(&files)).is_empty());
    files.write("p/data/secret/b/test_group.yaml", "answer_validator_args: {size: ['9']}");
    files.write("p/data/invalid_answer/1.ans", "2\n");
    let errors = [
        "invalid-answer data/secret/b/10.ans",
        "invalid-answer-accepted data/invalid_answer/1.ans",
    ];
    assert_errors(&files, &errors);
}

#[test]
fn an_input_validator_has_the_tests_files_and_an_invalid_input_keeps_its_line_ends() {
    let files = package(CURRENT);
    files.write("p/data/invalid_input/crlf.in", "1 1\r\n");
    assert_errors(&files, &["invalid-input-accepted data/invalid_input/crlf.in"]);
    files.write("p/input_validators/v.sh", "grep -qx '[0-9 ]*' && ! grep -q bad extra && exit 42");
    assert_errors(files.write("p/data/secret/a/1.files/extra", "good"), &[]);
    files.write("p/data/secret/a/1.files/extra", "bad");
    assert_errors(&files, &["invalid-input data/secret/a/1.in"]);
}

#[test]
fn an_output_validator_sees_the_submission_which_cannot_plant_feedback() {
    let files = package(&format!("{CURRENT}type: scoring"));
    let validator = "[ -z \"$(ls -A $3)\" ] && grep -q mine *.sh && exit 42; exit 43";
    files.write("p/output_validator/v.sh", validator).write("mine.sh", "# mine");
    files.write("planter/main.sh", "# mine").write("planter/judge.in", "");
    for folder in ["feedback", ".judge/feedback"] {
        files.write(format!("planter/{folder}/score_multiplier.txt"), "0.5");
    }
    assert_eq!(scores(&run(&files, &["mine.sh", "planter", "sum.sh"])), [100.0, 100.0, 0.0]);
    files.write("p/output_validator/v.sh", "[ -f mine.sh ] && exit 42; exit 43");
    run(&files, &["mine.sh", "sum.sh"]).gives(&["AC", "WA"]);
}

#[test]
fn the_limits_on_code_and_on_compiling_are_obeyed() {
    let files = package("limits: {code: 1}");
    for (name, size) in [("fits.sh", 1024), ("long.sh", 1025)] {
        files.write(name, format!("{SUM}{}", "#".repeat(size - SUM.len())));
    }
    run(&files, &["fits.sh", "long.sh"]).gives(&["AC", "CE"]).says("it has 1025 bytes");
    run(files.write("a.c", crate::common::SUM_C), &["a.c"]).gives(&["AC"]);
    files.write("p/problem.yaml", "limits: {compilation_time: 0.001}");
    run(&files, &["a.c"]).gives(&["CE"]).says("this problem gives it 1 ms");
}

#[test]
fn a_submission_writes_files_only_where_the_package_allows_it() {
    let files = package("");
    files.write("p/data/sample/1.files/given", "");
    files.write("writer.sh", format!("set -e; echo > new; {SUM}"));
    files.write("editor.sh", format!("set -e; [ ! -f given ] || echo > given; {SUM}"));
    for (manifest, verdict) in [
        (String::new(), "AC"),
        (CURRENT.to_owned(), "RE"),
        (format!("{CURRENT}allow_file_writing: true"), "AC"),
    ] {
        files.write("p/problem.yaml", manifest);
        run(&files, &["writer.sh", "editor.sh", "sum.sh"]).gives(&[verdict, verdict, "AC"]);
    }
}
