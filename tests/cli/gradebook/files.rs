//! Which assignment and decisions `grade` and `report` use.

use std::fs;

use super::{HEADER, attention, grades};
use crate::classes::{ADD, SUB, class, grade};
use crate::common::{Outcome, Workspace};

const BONUS: &str = "student,adjust\ns1,7\n";

fn two_students() -> Workspace {
    class(&[("s1/add.sh", ADD), ("s2/sub.sh", SUB)])
}

fn inside(files: &Workspace, folder: &str, args: &[&str]) -> Outcome {
    Outcome::of(files.command(args).args(["--format", "json"]).current_dir(files.path(folder)))
}

#[test]
fn decisions_last_through_a_regrade_and_a_change_needs_no_judging() {
    let files = two_students();
    for _ in 0..2 {
        let outcome = grade(files.write("decisions.csv", BONUS), &[]);
        assert_eq!(grades(outcome.says("using decisions.csv"))[0], "s1 100 0 = 107");
    }
    fs::remove_dir_all(files.path("problems")).unwrap();
    files.write("decisions.csv", "student,adjust\ns1,-7\n");
    files.judge(&["report", "graded"]).exits(0).says("add --out graded");
    files.judge(&["report", "graded", "--out", "graded"]).exits(0);
    assert!(files.read("graded/grades.csv").contains("s1,,100,0,93,"));
    assert!(!files.path("graded/kept").exists());
}

#[test]
fn a_file_that_earlier_grades_used_is_never_silently_left_out() {
    let files = two_students();
    files.write("mine/d.csv", BONUS).write("assignment.toml", "title = 'Lab 2'");
    grade(&files, &["--decisions", "mine/d.csv"]).exits(0);
    assert_eq!(grades(grade(&files, &[]).says("using mine/d.csv"))[0], "s1 100 0 = 107");
    let before = files.read("graded/grades.csv");
    for name in ["mine/d.csv", "assignment.toml"] {
        fs::rename(files.path(name), files.path("away")).unwrap();
        grade(&files, &[]).exits(2).says(&format!("the earlier grades used {name}"));
        files.judge(&["report", "graded"]).exits(2).says(name);
        fs::rename(files.path("away"), files.path(name)).unwrap();
    }
    assert_eq!(files.read("graded/grades.csv"), before);
    grade(files.write("none", ""), &["--decisions", "none"]).exits(0);
    fs::remove_file(files.path("none")).unwrap();
    assert_eq!(grades(&grade(&files, &[]))[0], "s1 100 0 = 100");
}

#[test]
fn a_students_own_decisions_are_not_used() {
    let files = two_students();
    files.write("class/decisions.csv", BONUS).write("class/s1/decisions.csv", BONUS);
    let grading = ["grade", ".", "-p", "../problems", "--out", "../graded"];
    for (folder, args) in [
        ("class", &grading[..]),
        ("class", &["report", "../graded"]),
        ("class/s1", &["report", "../../graded"]),
    ] {
        let outcome = inside(&files, folder, args);
        assert!(grades(outcome.says("lies among the students' work"))[0].ends_with("= 100"));
    }
    let named = inside(&files, "class", &["report", "../graded", "--decisions", "decisions.csv"]);
    assert!(grades(&named)[0].ends_with("= 107"));
}

#[test]
fn a_mistake_is_found_before_anything_is_judged() {
    let files = two_students();
    grade(files.write("decisions.csv", "student,score\ns3,1"), &[]).exits(2).says("line 2");
    assert!(!files.path("graded").exists());
    fs::rename(files.path("decisions.csv"), files.path("Decisions.csv.txt")).unwrap();
    grade(&files, &[]).exits(0).says("Decisions.csv.txt is not used");
}

#[test]
fn merged_shards_give_the_grades_of_one_machine() {
    let files = two_students();
    files.write("decisions.csv", "student,adjust\ns1,7\ns2,-1\n");
    for (shard, out) in [("1/2", "a"), ("2/2", "b")] {
        files.judge(&["grade", "class", "--shard", shard, "--out", out]).exits(0);
    }
    assert_eq!(grades(&files.json(&["report", "a", "b"])), ["s1 100 0 = 107", "s2 0 100 = 99"]);
}

#[test]
fn a_changed_file_leaves_the_grade_empty_until_it_is_judged() {
    let files = class(&[("s1/add.sh", SUB), ("s1/add_v2.sh", ADD), ("s2/sub.sh", SUB)]);
    assert_eq!(grades(&grade(&files, &[])), ["s1 - 0 = -", "s2 0 100 = 100"]);
    let report = || files.json(&["report", "graded"]);
    files.write("mail/late.sh", ADD);
    files
        .write("decisions.csv", format!("{HEADER}s1,add,,,,add_v2.sh,\ns2,add,,,,mail/late.sh,\n"));
    assert_eq!(grades(&report()), ["s1 - 0 = -", "s2 - 100 = -"]);
    assert_eq!(attention(&report(), "needs_grading").len(), 2);
    for outcome in [grade(&files, &[]), report()] {
        assert_eq!(grades(&outcome), ["s1 100 0 = 100", "s2 100 100 = 200"]);
    }
    files.write("decisions.csv", format!("{HEADER}s1,add,,,,add.sh,\ns2,add,,,,,\n"));
    assert_eq!(grades(&report()), ["s1 - 0 = -", "s2 - 100 = -"]);
    assert_eq!(grades(&grade(&files, &[])), ["s1 50 0 = 50", "s2 0 100 = 100"]);
}

#[test]
fn files_that_came_by_mail_do_not_make_the_teachers_folder_look_like_the_class() {
    let files = class(&[("s1/add.sh", SUB)]);
    files.write("mail/add.sh", ADD).write("decisions.csv", "student,file\ns1,mail/add.sh");
    grade(&files, &["-p", "problems/add"]).exits(0);
    assert_eq!(grades(&files.json(&["report", "graded"])), ["s1 100 = 100"]);
    files
        .write("decisions.csv", "")
        .judge(&["report", "graded"])
        .says("decisions.csv is empty now");
}

#[test]
fn the_hash_of_work_covers_what_the_results_cut_short() {
    let long = |end: &str| format!("{ADD}#{}{end}\n", "x".repeat(70_000));
    let files =
        class(&[("s1/add.sh", &long("a")), ("s2/add.sh", &long("b")), ("s3/add.sh", &long("a"))]);
    let works =
        crate::common::each(&grade(&files, &["-p", "problems/add"]).record()["results"], "work");
    assert!(works[0] != works[1] && works[0] == works[2], "{works:?}");
}

#[test]
fn grade_exits_2_only_while_the_problem_leaves_a_grade_empty() {
    let files = class(&[("s1/add.sh", ADD), ("s2/add_a.sh", ADD), ("s2/add_b.sh", SUB)]);
    files.write("problems/add/solutions/accepted/add.sh", ADD);
    files.write("assignment.toml", "[manual]\nstyle = 5");
    assert_eq!(grades(&grade(&files, &[])), ["s1 100 0 = -", "s2 - 0 = -"]);
    grade(files.write("problems/add/2.out", "6\n"), &[]).exits(2).says("reference_failed");
    files.judge(&["gradescope", "class/s1", "--out", "one.json"]).exits(2);
    files.judge(&["report", "graded"]).exits(0);
    for row in ["s1,add,90", "s1,,90"] {
        grade(files.write("decisions.csv", format!("student,problem,score\n{row}")), &[]).exits(0);
    }
}
