//! What task-maker adds to the format: labels, named subtasks, and more ways to list the tests.

use std::os::unix::fs::symlink;

use crate::common::{Workspace, each};
use crate::packages::{SMALL_SUM, SUM, assert_errors, assert_refused, run, scores, with_solutions};

const GEN: &str = "#ST: 40\n#STNAME: N<10\n1 1\n2 1\n#ST: 60 # all\n#STNAME: large\n30 1\n";

fn task() -> Workspace {
    let files = with_solutions();
    files.write("p/task.yaml.orig", "title: Sum\ntime_limit: 5\nmemory_limit: 64\n");
    files.write("p/gen/GEN", GEN).write("p/gen/generator.sh", "echo $1 $2");
    files.write("p/sol/solution.sh", SUM);
    files
}

#[test]
fn each_check_is_held_against_its_subtasks() {
    let files = task();
    let checker = "read got < $3; read want < $2
        case $got in $want) echo 1 ;; half) echo 0.5 ;; *) echo 0 ;; esac";
    files.write("p/check/checker.sh", checker);
    let half = "read a b; [ $a -lt 10 ] && echo $((a + b)) || echo half";
    for (name, checks, code) in [
        ("true1", "accepted: N<1?\r\n# @check-wrong-answer: l*", SMALL_SUM),
        ("true2", "partial-score: large */", half),
        ("true3", "runtime-error: *\n# @check-zero: N<10 large", "exit 1"),
        ("false1", "accepted: *", SMALL_SUM),
        ("false2", "zero: large", half),
        ("false3", "partial-score: large", SMALL_SUM),
        ("false4", "time-limit-exceeded: large", SMALL_SUM),
        ("weak", "wrong-answer: *", SMALL_SUM),
        ("unread1", "acepted: large", SUM),
        ("unread2", "accepted: lrage", SUM),
    ] {
        files.write(format!("p/sol/{name}.sh"), format!("# @check-{checks}\n{code}"));
    }
    let errors = [
        "unread-rule sol/unread1.sh",
        "unread-rule sol/unread2.sh",
        "weak-tests sol/weak.sh",
        "wrong-verdict sol/false1.sh",
        "wrong-verdict sol/false2.sh",
        "wrong-verdict sol/false3.sh",
        "wrong-verdict sol/false4.sh",
    ];
    assert_errors(&files, &errors).says("also passes subtask N<10");
    run(&files, &["sum.sh"]).exits(0);
}

#[test]
fn a_solution_with_no_label_is_shown_and_fails_nothing() {
    let files = task();
    files.write("p/sol/small.sh", SMALL_SUM).write("p/sol/broken.c", "not C");
    let results = assert_errors(&files, &[]).record()["results"].clone();
    assert_eq!(each(&results, "verdict"), ["AC", "CE", "WA"]);
    files.judge(&["verify", "-p", "p"]).says("small.sh").says("1 of 1 solution as labelled");
}

#[test]
fn a_subtask_has_the_tests_that_it_depends_on_and_validates_them() {
    let files = task();
    files.write("p/gen/GEN", GEN.replace("large\n", "large\n#STDEP: N<10\n"));
    files.write("large.sh", "echo 31");
    assert_eq!(scores(&run(&files, &["large.sh", "small.sh", "sum.sh"])), [0.0, 40.0, 100.0]);
    let validator =
        |refused| format!("[ $2,$TM_SUBTASK,$TM_SUBTASK_NAME,$TM_TESTCASE != {refused} ]");
    files.write("p/gen/validator.sh", validator("2,1,large,1"));
    assert_errors(&files, &["invalid-input"]).says("test 1 is rejected").says("of subtask large");
    files.write("p/gen/GEN", GEN.replace("large\n", "large\n#STDEP: none\n"));
    assert_refused(&files, "bad-package", "no subtask `none`");
}

#[test]
fn tools_read_the_files_that_task_maker_gives_them_and_notice_a_change() {
    let files = task();
    files.write("p/gen/GEN", "statement/first.txt\nlargest").write("p/gen/constraints.yaml", "9");
    files.write("p/gen/generator.sh", "[ -f $1 ] && cat $1 || echo $(cat constraints.yaml) 1");
    files.write("p/gen/validator.sh", "read a b < $1; [ $a -le $(cat constraints.yaml) ]");
    let score = || scores(&run(&files, &["small.sh"]))[0];
    files.write("p/statement/first.txt", "1 1\n");
    assert_eq!(score(), 100.0);
    files.write("p/gen/constraints.yaml", "50");
    assert_eq!(score(), 50.0);
    files.write("p/statement/first.txt", "20 1\n");
    assert_eq!(score(), 0.0);
    files
        .write("p/testo/italian.tex", "2 2\n")
        .write("p/gen/generator.sh", "cat testo/italian.tex");
    assert_eq!(score(), 100.0);
    files.write("p/gen/GEN", "../sum.sh").write("p/gen/generator.sh", "cat $1");
    run(&files, &["sum.sh"]).exits(2).says("generation-failed");
}

#[test]
fn links_reach_the_repository_and_two_system_tools() {
    let files = task();
    files.write("shared.h", "#define SUM(a, b) a + b\n").write(".hidden/secret.h", "");
    let solution = "#include <stdio.h>\n#include \"shared.h\"
        int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", SUM(a, b)); }";
    files.write("p/sol/solution.c", solution);
    symlink("../../shared.h", files.path("p/sol/shared.h")).unwrap();
    symlink("/bin/true", files.path("p/gen/validator.sh")).unwrap();
    std::fs::remove_file(files.path("p/gen/generator.sh")).unwrap();
    symlink("/bin/echo", files.path("p/gen/generator.sh")).unwrap();
    assert_refused(&files, "outside-package", "shared.h");
    assert_errors(files.write(".git/HEAD", ""), &[]);
    symlink("../../.hidden/secret.h", files.path("p/gen/secret.h")).unwrap();
    assert_refused(files.write("p/gen/generator.c", ""), "outside-package", "secret.h");
}

#[test]
fn cases_gen_names_generators_validators_and_constraints() {
    let files = task();
    let cases = ": GEN default gen/generator.sh A B\n: GEN twice gen/twice.sh A
        : VAL default gen/any.sh\n: VAL even gen/even.sh $ST_NAME $INPUT\n: CONSTRAINT 1 <= $B < 5
        : SUBTASK 30 small\n: CONSTRAINT $A<10\n1 1 # first\n: COPY gen/copied.txt
        : SUBTASK 70 all even\n: VAL even\n: RUN twice 20\n: GEN twice\n4\n";
    files.write("p/gen/twice.sh", "echo $1 $1").write("p/gen/copied.txt", "2 2\n");
    files.write("p/gen/any.sh", "[ $2 = 0 ]");
    files.write("p/gen/even.sh", "read a b < $2; [ $1 = alleven -a $((a % 2)) = 0 ]");
    assert_errors(files.write("p/gen/cases.gen", cases), &[]);
    assert_eq!(scores(&run(&files, &["small.sh"])), [30.0]);
    files.write("p/gen/cases.gen", format!("{cases}: STDEP small"));
    assert_errors(&files, &["invalid-input"]).says("test 0 is rejected by gen/even.sh");
    files.write("p/gen/cases.gen", cases.replace("1 1 #", "10 1 #"));
    assert_refused(&files, "bad-package", "breaks the constraint $A<10");
}

#[test]
fn gen_toml_makes_subtasks_of_groups_in_the_order_written() {
    let files = task();
    let list = "MOST = 30\nsamples = 1\n[group.edge]\ntestcases = ['$MOST 1']
        [subtask.zero]\nscore = 0\ninclude = ['samples']
        [subtask.small]\nMOST = 9\nscore = 40\nrepeat = 2\ntestcases = [['$MOST', '$#']]
        [subtask.all]\nscore = 60\ninclude = ['*']\n";
    files.write("p/task.toml", "time_limit = 5.0").write("p/gen/gen.toml", list);
    files.write("p/statement/p.input0.txt", "1 1\n");
    files.write("p/gen/validator.sh", "read a b < $1; [ -f gen.toml ] && [ $2 = all -o $a -le 9 ]");
    files.write(
        "p/sol/small.sh",
        format!("# @check-accepted: small\n# @check-zero: all\n{SMALL_SUM}"),
    );
    assert_errors(&files, &[]);
    let tests = run(&files, &["small.sh"]).result()["tests"].clone();
    assert_eq!(each(&tests, "verdict"), ["AC", "WA", "AC", "AC"]);
    assert!(tests[0]["visible"] == true && tests[2]["visible"] != true);
}

#[test]
fn a_score_type_is_obeyed_and_a_misspelt_rule_is_named() {
    let files = task();
    files.write("first.sh", "echo 2").write("p/task.yaml.orig", "score_type: sum");
    assert_eq!(scores(&run(&files, &["first.sh"])), [20.0]);
    files.write("p/task.yaml.orig", "score_tpye: sum\ncolour: red").write("p/check/check.sh", "");
    files.write("p/gen/GEN", GEN.replace("STNAME: large", "STNAM: large"));
    files.write("p/gen/valida.sh", "").write("p/gen/validator.sh", "exit 1");
    let places = ["check/check.sh", "gen/GEN", "gen/validator.sh", "task.yaml.orig"]
        .map(|it| format!("unread-rule {it}"));
    assert_errors(&files, &places.each_ref().map(String::as_str));
}
