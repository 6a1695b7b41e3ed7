//! ICPC packages, legacy and 2025-09.

mod stated_rules;

use std::os::unix::fs::symlink;

use crate::common::{Workspace, each};
use crate::packages::{SUM, assert_refused, codes, list, run, scores, with_solutions};

const CURRENT: &str = "problem_format_version: 2025-09\n";
const ACCEPT_SUM: &str = "read a b < $1; read got; [ $got = $((a + b)) ] && exit 42; exit 43\n";

/// A sample, and a group that `small.sh` passes before one that it fails.
fn package(manifest: &str) -> Workspace {
    let workspace = with_solutions();
    workspace.write("p/problem.yaml", manifest).write("p/.timelimit", "5\n");
    for (name, a) in [("sample/1", 1), ("secret/a/1", 2), ("secret/b/10", 20), ("secret/b/2", 3)] {
        workspace.write(format!("p/data/{name}.in"), format!("{a} 1\n"));
        workspace.write(format!("p/data/{name}.ans"), format!("{}\n", a + 1));
    }
    workspace
}

#[test]
fn a_pass_fail_problem_runs_every_test_in_byte_order() {
    let workspace = package("");
    let outcome = run(&workspace, &["small.sh", "sum.sh"]);
    assert_eq!(scores(outcome.gives(&["WA", "AC"])), [75.0, 100.0]);
    let names = each(&outcome.result()["tests"], "name");
    assert_eq!(names, ["sample/1", "secret/a/1", "secret/b/10", "secret/b/2"]);
}

#[test]
fn validator_flags_are_inherited_in_either_spelling() {
    for (file, setting) in [
        ("problem.yaml", "validator_flags: float_tolerance 1e-2"),
        ("data/testdata.yaml", "output_validator_flags: float_tolerance 1e-2"),
        ("data/test_group.yaml", "output_validator_args: [float_tolerance, 1e-2]"),
    ] {
        let workspace = package("");
        workspace.write("near.sh", "read a b; echo $((a + b)).001\n");
        run(&workspace, &["near.sh"]).gives(&["WA"]);
        run(workspace.write(format!("p/{file}"), setting), &["near.sh"]).gives(&["AC"]);
    }
}

#[test]
fn the_time_limit_comes_from_the_first_file_that_states_it() {
    let workspace = package("");
    let limit = || list(&workspace).record()["problems"][0]["time_limit_ms"].as_f64();
    assert_eq!(limit(), Some(5000.0));
    workspace.write("p/domjudge-problem.ini", "\u{feff}timelimit = '2.5'\r\n");
    assert_eq!(limit(), Some(2500.0));
    workspace.write("p/problem.yaml", "limits:\n  time_limit: 1.5\n");
    assert_eq!(limit(), Some(1500.0));
    assert_eq!(codes(&list(&workspace)), ["conflicting-limits"; 2]);
}

#[test]
fn a_missing_time_limit_is_inferred_and_that_is_said() {
    let workspace = package("");
    std::fs::remove_file(workspace.path("p/.timelimit")).unwrap();
    workspace.write("p/submissions/accepted/sum.sh", SUM);
    run(&workspace, &[]).gives(&["AC"]).says("was inferred from its solutions: 5 ×");
}

#[test]
fn a_legacy_checker_is_used_only_when_asked_for() {
    let workspace = package("");
    workspace.write("p/output_validators/lenient.sh", "exit 42\n");
    run(&workspace, &["small.sh"]).gives(&["WA"]).says("unused-file");
    run(workspace.write("p/problem.yaml", "validation: custom"), &["small.sh"]).gives(&["AC"]);
    assert_refused(&package("validation: custom"), "bad-package", "needs an output validator");
}

#[test]
fn a_checker_is_built_by_its_script_with_constants_as_written() {
    let workspace = package(&format!("{CURRENT}constants:\n  big: 1e9\n  n:\n    value: 42\n"));
    workspace.write("p/output_validator/build", "#!/bin/sh\ncp check run; chmod +x run\n");
    let check = "#!/bin/sh\n[ {{big}} = 1e9 ] && [ $4 = 42 ] && exit {{n.value}}\n";
    workspace.write("p/output_validator/check", check);
    workspace.write("p/data/test_group.yaml", "output_validator_args: ['{{n}}']");
    run(&workspace, &["small.sh"]).gives(&["AC"]);
}

#[test]
fn interactive_and_multi_pass_problems_are_judged() {
    let workspace = package(&format!("{CURRENT}type: interactive"));
    workspace.write("p/output_validator/talk.sh", format!("cat $1; {ACCEPT_SUM}"));
    run(&workspace, &["small.sh", "sum.sh"]).gives(&["WA", "AC"]);

    let workspace = package(&format!("{CURRENT}type: [multi-pass]"));
    let again = "grep -q '50 50' $1 || { echo 50 50 > $3/nextpass.in; exit 42; }\n";
    workspace.write("p/output_validator/twice.sh", format!("{again}{ACCEPT_SUM}"));
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [0.0, 100.0]);
}

#[test]
fn legacy_groups_are_folded_by_their_graders() {
    let workspace = package("type: scoring");
    let root = "on_reject: continue\ngrader_flags: ignore_sample always_accept\nrange: 0 100";
    workspace.write("p/data/testdata.yaml", root);
    workspace.write("p/data/secret/a/testdata.yaml", "accept_score: 30\ngrader_flags: min");
    workspace.write("p/data/secret/b/testdata.yaml", "accept_score: 60\ngrader_flags: min");
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [30.0, 90.0]);
    assert_eq!(codes(list(&workspace).exits(0)), ["unreachable-score"]);

    workspace.write("p/data/secret/b/testdata.yaml", "grading: custom\ngrader_flags: 70");
    workspace.write("p/graders/fixed.sh", "echo AC $1\n");
    assert_eq!(scores(&run(&workspace, &["sum.sh"])), [100.0]);
}

#[test]
fn current_groups_have_scores_and_requirements() {
    let workspace = package(&format!("{CURRENT}type: scoring"));
    workspace.write("p/data/secret/a/test_group.yaml", "max_score: 40\nrequire_pass: sample");
    workspace.write("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    workspace.write("no_sample.sh", "read a b; echo $((a == 1 ? 0 : a + b))\n");
    assert_eq!(
        scores(&run(&workspace, &["small.sh", "no_sample.sh", "sum.sh"])),
        [70.0, 60.0, 100.0]
    );
    workspace.write("p/data/secret/a/test_group.yaml", "max_score: 40\nrequire_pass: secret/c");
    assert_refused(&workspace, "bad-package", "there is no group secret/c");
}

#[test]
fn included_files_arguments_and_test_files_reach_the_submission() {
    let workspace = package(CURRENT);
    workspace.write("p/include/c/twice.h", "#define TWICE(x) (2 * (x))\n");
    workspace
        .write("p/data/sample/1.yaml", "args: [extra]")
        .write("p/data/sample/1.files/extra", "1");
    let source = "#include <stdio.h>\n#include \"twice.h\"\nint main(int n, char **args) {\n\
                  int x; fscanf(fopen(args[1], \"r\"), \"%d\", &x); printf(\"%d\", TWICE(x)); }";
    run(workspace.write("a.c", source), &["a.c", "--test", "sample"]).gives(&["AC"]);
}

#[test]
fn self_tests_are_not_judged_and_unpaired_files_are_errors() {
    let workspace = package(CURRENT);
    workspace.write("p/data/invalid_input/1.in", "x").write("p/data/sample/2.interaction", "");
    assert_eq!(each(&list(&workspace).exits(0).record()["problems"][0]["tests"], "name").len(), 4);
    workspace.write("p/data/secret/x.ans", "").write("p/data/secret/y.in", "");
    assert_eq!(codes(list(&workspace).exits(2)), ["missing-input", "missing-answer"]);
}

#[test]
fn links_must_stay_inside_the_package() {
    let workspace = package("");
    let link = |target, name| symlink(target, workspace.path("p/data/secret").join(name)).unwrap();
    link("a/1.in", "c.in");
    link("a/1.ans", "c.ans");
    run(&workspace, &["sum.sh"]).gives(&["AC"]).says("secret/c");
    link("../../../sum.sh", "d.in");
    assert_refused(&workspace, "outside-package", "d.in");
    link(".", "loop");
    list(&workspace).exits(2).says("a link to its parent");
}

#[test]
fn an_input_validator_that_links_outside_does_not_stop_judging() {
    let workspace = package("");
    workspace.write("p/input_validators/v/main.c", "");
    symlink("../../../sum.sh", workspace.path("p/input_validators/v/shared.h")).unwrap();
    run(&workspace, &["sum.sh"]).gives(&["AC"]).says("outside-package");
}

#[test]
fn faults_in_yaml_name_their_line() {
    assert_refused(&package("name: a\nlimits: b: c\n"), "bad-package", "problem.yaml:2");
    assert_refused(&package("name: a\nlimits:\n  memory: lots\n"), "bad-package", "problem.yaml:3");
    assert_refused(&package("validator_flags: fuzzy"), "bad-package", "unknown validator flag");
    let outcome = list(&package("name: a\ncolour: red\n"));
    assert_eq!(codes(outcome.exits(0).says("problem.yaml:2")), ["unknown-key"]);
}

#[test]
fn yaml_bombs_are_refused() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{}, ", n - 1).repeat(9));
    let aliases = format!("k0: &k0 [x]\n{}", (1..20).map(level).collect::<String>());
    for bomb in [aliases, format!("a: {}", "[".repeat(100_000)), "- ".repeat(100_000)] {
        assert_refused(&package(&bomb), "bad-package", "problem.yaml");
    }
}

#[test]
fn features_that_are_not_judged_are_named() {
    assert_refused(&package("type: submit-answer"), "unsupported", "submit-answer");
    assert_refused(&package("problem_format_version: 2031-01"), "unsupported", "2031-01");
    for (file, setting, named) in [
        ("data/secret/test_group.yaml", "static_validation_score: 10", "static validator"),
        ("domjudge-problem.ini", "special_compare = fuzzy", "`fuzzy`"),
    ] {
        assert_refused(package(CURRENT).write(format!("p/{file}"), setting), "unsupported", named);
    }
}

#[test]
fn invalid_names_count_as_absent_after_legacy() {
    for (manifest, verdict, warnings) in [(CURRENT, "AC", 3), ("", "WA", 0)] {
        let workspace = package(manifest);
        workspace.write("p/data/secret/2 (old).in", "1 1").write("p/data/secret/2 (old).ans", "3");
        workspace.write("p/data/secret/été/1.in", "1 1").write("p/data/secret/été/1.ans", "3");
        let outcome = run(&workspace, &["sum.sh"]);
        assert_eq!(codes(outcome.gives(&[verdict])), vec!["unused-file"; warnings]);
    }
    let workspace = package(CURRENT);
    workspace.write("p/output_validator/my check.sh", "exit 43");
    assert_refused(&workspace, "bad-package", "no source");
}

#[test]
fn only_what_is_no_program_is_passed_over_among_validators() {
    let workspace = package("validation: custom");
    workspace.write("p/output_validators/Makefile", "all:");
    workspace.write("p/output_validators/old/check.tmpl", "to do");
    run(&workspace, &["sum.sh"]).gives(&["JE"]);
    let outcome = run(workspace.write("p/output_validators/sum.sh", ACCEPT_SUM), &["sum.sh"]);
    assert_eq!(codes(outcome.gives(&["AC"])), ["unused-file"; 2]);
    run(workspace.write("p/output_validators/strict.sno", "END"), &["sum.sh"]).gives(&["JE"]);
}

#[test]
fn output_flags_may_name_their_validator() {
    let workspace = package("validation: custom");
    workspace.write("p/output_validators/mild.sh", "[ \"$4\" = mild ] && exit 42; exit 43");
    let flags =
        |map| workspace.write("p/data/testdata.yaml", format!("output_validator_flags: {map}"));
    run(flags("{name: mild, flags: mild}"), &["sum.sh"]).gives(&["AC"]);
    run(flags("{name: mild}"), &["sum.sh"]).gives(&["WA"]);
    workspace.write("p/output_validators/bare.sh", "[ $# = 3 ] && exit 42; exit 43");
    run(flags("{name: mild, flags: mild}"), &["sum.sh"]).gives(&["AC"]);
    run(flags("mild"), &["sum.sh"]).gives(&["WA"]);
    assert_refused(flags("{name: milt, flags: mild}"), "bad-package", "names none");
}
