//! CMS tasks in the Italian format.

mod task_maker;

use crate::common::Workspace;
use crate::packages::{SUM, assert_refused, codes, list, run, scores, with_solutions};

const STREAMS: &str = "infile: ''\noutfile: ''\n";

/// `small.sh` fails the last of its three tests.
fn task(settings: &str) -> Workspace {
    let workspace = with_solutions();
    workspace.write("p/task.yaml", format!("name: sum\ntime_limit: 5\nn_input: 3\n{settings}"));
    for (index, a) in [1, 2, 30].into_iter().enumerate() {
        workspace.write(format!("p/input/input{index}.txt"), format!("{a} 1\n"));
        workspace.write(format!("p/output/output{index}.txt"), format!("{}\n", a + 1));
    }
    workspace
}

#[test]
fn files_are_the_default_and_tests_share_the_total() {
    let workspace = task("total_value: 60");
    workspace.write("files.sh", format!("exec < input.txt > output.txt; {SUM}"));
    assert_eq!(scores(&run(&workspace, &["files.sh", "sum.sh"])), [60.0, 0.0]);
}

#[test]
fn subtasks_come_from_the_script_unless_the_settings_override_it() {
    let workspace = task(STREAMS);
    workspace.write("p/gen/GEN", "# a remark\r#ST: 30\r\n1\n# ST: 60\n2 # small\n#COPY: big.txt\n");
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [30.0, 90.0]);
    assert_eq!(codes(&list(&workspace)), ["unreachable-score"]);
    let scoring = "score_type: GroupMin\nscore_type_parameters: [[45, 2], [55, 1]]";
    workspace.write("p/task.yaml", workspace.read("p/task.yaml") + scoring);
    assert_eq!(scores(&run(&workspace, &["small.sh"])), [45.0]);
}

#[test]
fn a_checker_is_built_from_its_source_and_gives_partial_scores() {
    let workspace = task(STREAMS);
    workspace.script("p/check/checker", "\x7fELF for another machine");
    workspace.write("p/check/checker.sh", "echo 0.5; echo translate:partial >&2\n");
    assert_eq!(scores(run(&workspace, &["sum.sh"]).says("partially correct")), [50.0]);
}

#[test]
fn a_grader_is_built_with_the_submission_and_eval_is_defined() {
    let workspace = task(STREAMS);
    let grader = "#include <stdio.h>\n#include \"sum.h\"\n\
                  int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", sum(a, b)); }";
    workspace.write("p/sol/grader.c", grader).write("p/sol/sum.h", "int sum(int, int);");
    workspace.write(
        "a.c",
        "#include \"sum.h\"\n#ifdef EVAL\nint sum(int a, int b) { return a + b; }\n#endif",
    );
    run(&workspace, &["a.c", "sum.sh"]).gives(&["AC", "CE"]).says("no grader for shell");
}

#[test]
fn a_checkout_without_tests_generates_them() {
    let workspace = with_solutions();
    workspace.write("p/task.yaml", STREAMS).write("p/gen/GEN", "#COPY: gen/first.txt\n20 2\n");
    workspace.write("p/gen/first.txt", "1 1\n").write("p/gen/generator.sh", "echo $1 $2\n");
    workspace.write("p/sol/soluzione.sh", SUM);
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [50.0, 100.0]);
    assert_refused(
        workspace.write("p/gen/GEN", "#COPY: ../sum.sh"),
        "outside-package",
        "../sum.sh",
    );
    assert_refused(workspace.write("p/gen/GEN", "\n#ST: many"), "bad-package", "GEN:2");
}

#[test]
fn other_task_types_are_named() {
    assert_refused(&task("output_only: True"), "unsupported", "output-only");
    assert_refused(task("").write("p/check/manager.cpp", ""), "unsupported", "communication");
    assert_refused(task("").write("p/sol/manager.cpp", ""), "unsupported", "two-step");
    let terry = Workspace::new();
    terry.write("p/task.yaml", "name: sum\nmax_score: 10").write("p/managers/checker.py", "");
    assert_refused(terry.tests("p/statement", &[("1", "1 2", "3")]), "unsupported", "Terry");
    let threshold = "score_type: GroupThreshold\nscore_type_parameters: [[100, 3, 0.5]]";
    assert_refused(&task(threshold), "unsupported", "GroupThreshold");
}

#[test]
fn subtasks_may_be_maps() {
    let subtasks = "[{max_score: 25, testcases: 2, name: small}, [75, 1]]";
    let workspace =
        task(&format!("{STREAMS}score_type: GroupMin\nscore_type_parameters: {subtasks}"));
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [25.0, 100.0]);
}

#[test]
fn subtasks_may_pick_their_tests_by_name_and_scores_are_rounded_as_stated() {
    let subtasks = "[[25, '00[01]'], {max_score: 75, testcases: ['000', '002']}]";
    let workspace =
        task(&format!("{STREAMS}score_type: GroupMin\nscore_type_parameters: {subtasks}"));
    assert_eq!(scores(&run(&workspace, &["small.sh", "sum.sh"])), [25.0, 100.0]);
    let workspace = task(&format!("{STREAMS}score_precision: 1"));
    assert_eq!(scores(&run(&workspace, &["small.sh"])), [66.7]);
}

#[test]
fn a_kit_defines_eval_as_its_task_does() {
    let workspace = task(&format!("{STREAMS}public_testcases: all"));
    workspace.write("p/gen/GEN", "#ST: 0\n1\n#ST: 100\n2\n3\n");
    workspace.write("a.c", format!("#ifdef EVAL\n{}\n#endif", crate::common::SUM_C));
    workspace.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(0);
    workspace.json(&["run", "a.c", "-p", "kit.zip"]).gives(&["AC"]);
}
