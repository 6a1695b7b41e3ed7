//! Finding each student's programs.

use std::os::unix::fs::symlink;

use crate::classes::{ADD, ONLY_ADD, SUB, class, grade, grid, zip};
use crate::common::{Outcome, SUM_C, each};

#[test]
fn a_moodle_download_is_read_in_each_of_its_forms() {
    let files = class(&[]);
    let nested =
        zip(&[("lab/ADD.sh", ADD), ("__MACOSX/lab/._sub.sh", "\0"), ("lab/sub.sh.txt", SUB)]);
    let entries = [
        ("Student One_11_assignsubmission_file_add.sh", ADD.as_bytes()),
        ("Student One_12_assignsubmission_file_/work.zip", &nested),
        (". Two_2_assignsubmission_file/sub/main.sh", SUB.as_bytes()),
        ("Student Four_14_assignsubmission_onlinetext/onlinetext.html", b"<p>echo</p>"),
    ];
    files.write("class", zip(&entries));
    let outcome = grade(&files, &[]);
    assert_eq!(
        grid(outcome.exits(0).says("without its .txt").says("work.zip was unpacked")),
        [
            "2 problem_missing 100",
            "11 100 problem_missing",
            "12 100 100",
            "14 not_recognised not_recognised"
        ]
    );
    let result = &outcome.record()["results"][4];
    assert_eq!(result["submission"], "Student One_12_assignsubmission_file_/work.zip/lab/ADD.sh");
    assert_eq!(result["sources"][0]["text"], ADD);
}

#[test]
fn canvas_names_give_lateness_and_lose_their_suffix() {
    let files = class(&[
        ("onestudent_LATE_901_551_add-1.sh", ADD),
        ("onestudent_LATE_901_552_sub-2.sh", SUB),
        ("two_student_902_553_add.sh", ADD),
        ("two_student_902_554_add-1.sh", SUB),
    ]);
    let outcome = grade(&files, &[]);
    assert_eq!(grid(&outcome), ["901 100 100", "902 several_candidates problem_missing"]);
    let attention = each(&outcome.record()["class"]["attention"], "kind");
    assert_eq!(attention, ["several_candidates", "problem_missing", "late"]);
}

#[test]
fn only_blackboards_newest_attempt_is_judged() {
    let files = class(&[
        ("Lab_2_a_1_attempt_2026-03-08-10-00-00_add.sh", SUB),
        ("Lab_2_a_1_attempt_2026-03-08-10-00-00_sub.sh", SUB),
        ("Lab_2_a_1_attempt_2026-03-09-21-04-55_add.sh", ADD),
        ("Lab_2_a_1_attempt_2026-03-09-21-04-55.txt", "Name: Student One (a_1)\n"),
        ("Lab_2_b_1_attempt_2026-03-09-21-04-55.txt", "Name: Student Two (b_1)\n"),
    ]);
    let outcome = grade(&files, &[]);
    assert_eq!(grid(&outcome), ["a_1 100 not_recognised", "b_1 no_submission no_submission"]);
    assert_eq!(
        each(&outcome.record()["class"]["students"], "name"),
        ["Student One", "Student Two"]
    );
}

#[test]
fn a_folder_per_problem_may_lie_in_a_wrapper() {
    let files =
        class(&[("lab/Add/s1.sh", ADD), ("lab/sub/S1_sub.sh", SUB), ("lab/sub/s2/main.sh", SUB)]);
    assert_eq!(grid(&grade(&files, &[])), ["S1 100 100", "s2 problem_missing 100"]);
}

#[test]
fn a_lone_student_is_no_wrapper() {
    let files = class(&[("s1/add/main.sh", ADD), ("s1/sub/main.sh", SUB)]);
    assert_eq!(grid(&grade(&files, &[])), ["s1 100 100"]);
}

#[test]
fn the_parts_of_one_program_are_not_students() {
    let main = "#include <stdio.h>\nint get(void); int plus(int, int);\n\
                int main(void) { int a = get(); printf(\"%d\", plus(a, get())); }";
    let files = class(&[
        ("s1/lab.c", main),
        (
            "s1/reader.c",
            "#include <stdio.h>\nint get(void) { int n; scanf(\"%d\", &n); return n; }",
        ),
        ("s1/sums/plus.c", "int plus(int a, int b) { return a + b; }"),
    ]);
    assert_eq!(grid(&grade(&files, ONLY_ADD)), ["s1 100"]);
    let alone = files.json(&["grade", "class/s1", "-p", "problems/add", "--out", "alone"]);
    assert_eq!(grid(&alone), ["s1 100"]);
    let wrapped = class(&[("lab/s1.c", SUM_C), ("lab/s2.c", "")]);
    assert_eq!(grid(&grade(&wrapped, ONLY_ADD)).len(), 2);
}

#[test]
fn a_pattern_names_students_and_problems() {
    let files = class(&[
        ("a_1_add.sh", ADD),
        ("a_1_SUB (1).sh", SUB),
        ("\u{1100}\u{1161}_add.sh", ADD),
        ("가_other.sh", SUB),
        ("s3_add.sh", ADD),
        ("s3-sub.sh", SUB),
    ]);
    grade(&files, &[]).exits(2).says("--pattern");
    grade(&files, &["--pattern", "{who}"]).exits(2).says("the fields are");
    for pattern in ["{student}_{problem}", "{student}_{problem}.{ext}"] {
        let outcome = grade(&files, &["--pattern", pattern]);
        assert_eq!(
            grid(outcome.says("s3-sub.sh names no student")),
            ["a_1 100 100", "s3 100 not_recognised", "가 100 not_recognised"]
        );
    }
}

#[test]
fn folders_that_differ_only_in_case_are_two_students() {
    let files = class(&[("s1/add.sh", ADD), ("S1/add.sh", SUB)]);
    assert_eq!(grid(grade(&files, ONLY_ADD).says("different students")), ["S1 50", "s1 100"]);
}

#[test]
fn a_project_is_built_from_the_files_that_it_uses() {
    let main = "#include <stdio.h>\n#include \"Calc.h\"\nint main(void) {\n long a, b;\n \
                scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", plus(a, b)); }\n";
    let files = class(&[
        ("s1/lab/src/main.c", main),
        ("s1/lab/include/calc.h", "long plus(long, long);\n"),
        ("s1/lab/src/sums.c", "long plus(long a, long b) { return a + b; }\n"),
        ("s1/lab/src/scratch.c", "this is not C"),
        ("s1/lab/test_sums.c", "int main(void) { return 1; }"),
        ("s1/lab/cmake-build-debug/CMakeFiles/id.c", "int main(void) { return 1; }"),
        ("s1/lab/build.sh", "exit 1"),
        ("s1/lab/config.toml", "[languages.c]\nrun = 'false {main}'"),
        ("s2/add.c", SUM_C),
        ("s2/main.c", "int main(void) { return 1; }"),
        ("s3/first.sh", ADD),
        ("s3/second.sh", SUB),
        ("s4/test.sh", ADD),
        ("s5/add.sh", ADD),
        ("s5/backup/add.sh", ADD),
    ]);
    let expected = ["s1 100", "s2 100", "s3 several_candidates", "s4 100", "s5 100"];
    assert_eq!(grid(&grade(&files, ONLY_ADD)), expected);
}

#[test]
fn a_helper_never_displaces_the_solution() {
    let files = class(&[
        ("s1/add.sh", ADD),
        ("s1/test_add.sh", "source add.sh"),
        ("s1/run.sh", "bash add.sh"),
        ("s2/add.sh", ADD),
        ("s2/check.sh", "source add.sh"),
    ]);
    assert_eq!(grid(&grade(&files, ONLY_ADD)), ["s1 100", "s2 several_candidates"]);
}

#[test]
fn an_executable_is_judged_only_where_there_is_no_source() {
    let files =
        class(&[("s1/add.sh", "echo 0"), ("s2/add.pas", "begin end."), ("s3/notes.pdf", "")]);
    files.write("right.c", SUM_C);
    for copy in ["class/s1/add", "class/s2/add", "class/s3/add"] {
        Outcome::of(files.program("cc").args(["right.c", "-o", copy])).exits(0);
    }
    assert_eq!(
        grid(&grade(&files, &[])),
        ["s1 0 problem_missing", "s2 not_recognised problem_missing", "s3 100 problem_missing"]
    );
}

#[test]
fn a_bad_entry_of_the_whole_download_affects_one_student() {
    let files = class(&[]);
    let entries = [
        ("s1/add.sh", ADD),
        ("s2/../../../add.sh", ADD),
        ("../../up/add.sh", ADD),
        ("s3/add.sh", ADD),
    ];
    let outcome = grade(files.write("class", zip(&entries)), ONLY_ADD);
    assert_eq!(
        grid(outcome.exits(0).says("leads outside")),
        ["s1 100", "s2 not_recognised", "s3 100"]
    );
}

#[test]
fn a_bad_archive_affects_one_student() {
    let files = class(&[("s1.zip", "damaged"), ("s2/work.rar", "Rar!"), ("s6/add.sh", ADD)]);
    let deep = (0..3).fold(zip(&[("add.sh", ADD)]), |inner, _| zip(&[("inner.zip", inner)]));
    let names: Vec<_> = (0..200).map(|nth| format!("{nth}/{}x", "d/".repeat(60))).collect();
    files.write("class/s3.zip", zip(&[("../add.sh", ADD)])).write("class/s4.zip", deep);
    files.write("class/s5.zip", zip(&Vec::from_iter(names.iter().map(|name| (&**name, "")))));
    let outcome = grade(&files, ONLY_ADD);
    outcome.exits(0).says("leads outside").says("archives deep").says("over 10000 files");
    let unreadable = (1..=5).map(|nth| format!("s{nth} unreadable_archive"));
    assert_eq!(grid(&outcome), Vec::from_iter(unreadable.chain(["s6 100".to_owned()])));
}

#[test]
fn links_are_never_followed() {
    let files = class(&[("s1/add.sh", ADD), ("s2/README.md", "")]);
    symlink("../s1/add.sh", files.path("class/s2/add.sh")).unwrap();
    symlink("s1", files.path("class/s3")).unwrap();
    let outcome = grade(&files, ONLY_ADD);
    assert_eq!(
        grid(outcome.says("is a link")),
        ["s1 100", "s2 not_recognised", "s3 not_recognised"]
    );
}

#[test]
fn the_class_folder_may_hold_the_problems_and_the_output() {
    let files = class(&[]);
    files.write("s1/add.sh", ADD).write("s2/sub.sh", SUB).write("problems/add/ref.sh", ADD);
    for out in ["graded", "graded", "again"] {
        let outcome = files.json(&["grade", ".", "--out", out]);
        assert_eq!(grid(&outcome), ["s1 100 problem_missing", "s2 problem_missing 100"]);
    }
    files.write("config.toml", "").judge(&["grade", ".", "--dry-run"]).exits(2).says("--config");
}

#[test]
fn a_students_tests_are_no_problem() {
    let files = class(&[("s1/add/add.sh", ADD), ("s2/add.sh", ADD)]);
    files.tests("class/s1/add/tests", &[("1", "1 1\n", "9\n")]);
    std::fs::rename(files.path("problems"), files.path("tasks")).unwrap();
    let results = &grade(&files, &[]).record()["results"];
    assert_eq!(each(results, "problem"), ["add", "sub", "add", "sub"]);
}
