//! Several markers, a rubric, and keeping each lab's marks to that lab.

use std::fs;

use super::{attention, drawn, grades, plain};
use crate::classes::{ADD, SUB, class, grade};
use crate::common::{Outcome, Workspace};

const MARKS: &str = "assignment,id,replaces,student,problem,score,comment,line\n";

fn graded() -> Workspace {
    let files = class(&[("s1/add.sh", ADD), ("s2/sub.sh", SUB)]);
    grade(&files, &[]).exits(0);
    files
}

fn redraw(files: &Workspace, more: &[&str]) -> Outcome {
    files.json(&[&["report", "graded", "--out", "graded"], more].concat())
}

#[test]
fn marks_merge_whatever_their_names_and_a_clash_names_both_values() {
    for [first, second] in [["a.csv", "b (1).CSV"], ["z", "mail/a.csv"]] {
        let files = graded();
        files.write(
            format!("graded/marks/{first}"),
            format!("{MARKS}add,m1,,s1,add,10\nadd,m2,,s2,add,20\n"),
        );
        files.write(
            format!("graded/marks/{second}"),
            format!("{MARKS}add,m3,m1,s1,add,30\nadd,m4,,s2,add,40\n"),
        );
        let outcome = redraw(&files, &[]);
        assert_eq!(grades(&outcome), ["s1 30 0 = 30", "s2 - 100 = -"]);
        let [clash] = &attention(&outcome, "clash")[..] else { panic!("one clash") };
        assert!(clash.contains("20 in") && clash.contains("40 in"), "{clash}");
        assert_eq!(grades(&grade(&files, &[])), grades(&outcome));
        files.judge(&["report", "graded", "--out", "copy"]).exits(0);
        assert_eq!(grades(&files.json(&["report", "copy"])), grades(&outcome));
    }
}

#[test]
fn several_files_of_decisions_count_and_are_remembered() {
    let files = graded();
    files
        .write("a.csv", "student,problem,score\ns1,add,80\n")
        .write("b.csv", "student;problem;score\ns2;add;60\n");
    for flags in [&["--decisions", "a.csv", "--decisions", "b.csv"][..], &[]] {
        assert_eq!(grades(&redraw(&files, flags)), ["s1 80 0 = 80", "s2 60 100 = 160"]);
    }
    files.write("b.csv", "student,problem,score\ns2,add,60\ns1,add,70\n");
    assert_eq!(grades(&redraw(&files, &[]))[0], "s1 - 0 = -");
}

#[test]
fn the_decisions_of_a_file_that_another_replaces_stand_until_that_is_named() {
    let files = graded();
    for row in ["s1,add,80", "s2,add,50", "s2,add,60"] {
        redraw(files.write("decisions.csv", format!("student,problem,score\n{row}\n")), &[])
            .exits(0);
    }
    let outcome = grade(&files, &[]);
    assert_eq!(grades(&outcome), ["s1 80 0 = 80", "s2 60 100 = 160"]);
    assert!(attention(&outcome, "policy_doubt")[0].starts_with("s1: another file has taken"));
    for flags in [&["--decisions", "decisions.csv"][..], &[]] {
        assert_eq!(grades(&redraw(&files, flags)), ["s1 100 0 = 100", "s2 60 100 = 160"]);
    }
}

#[test]
fn a_deleted_row_no_longer_counts_and_nothing_is_lost() {
    let files = graded();
    let with =
        |rows| redraw(files.write("decisions.csv", format!("student,problem,score\n{rows}")), &[]);
    with("s1,add,80\ns2,add,50\n").exits(0);
    fs::remove_file(files.path("decisions.csv")).unwrap();
    redraw(&files, &[]).exits(2).says("not there now");
    let outcome = with("s2,add,50\ns2,sub,7\n");
    assert_eq!(
        grades(outcome.says("about s1 no longer counts")),
        ["s1 100 0 = 100", "s2 50 7 = 57"]
    );
    let copy = fs::read_dir(files.path("graded/kept")).unwrap().next().unwrap().unwrap().path();
    assert!(files.read(copy).contains("s1,add,80"));
    assert_eq!(grades(&with("")), ["s1 100 0 = 100", "s2 0 100 = 100"]);
    assert!(!redraw(&files, &[]).stderr.contains("no longer counts"));
}

#[test]
fn no_download_is_passed_over() {
    let files = graded();
    files.write("marks-x (2).csv", format!("{MARKS}add,m1,,s1,add,10\nmul,m2,,s2,,0\n"));
    assert_eq!(grades(&redraw(&files, &[])), ["s1 10 0 = 10", "s2 0 100 = 100"]);
    fs::remove_file(files.path("marks-x (2).csv")).unwrap();
    files.write("decisions (1).csv", "student,adjust\ns2,5\n");
    redraw(&files, &[]).exits(2).says("decisions (1).csv").says("marks/");
    fs::rename(files.path("decisions (1).csv"), files.path("graded/marks/decisions (1).csv"))
        .unwrap();
    assert_eq!(grades(&redraw(&files, &[])), ["s1 10 0 = 10", "s2 0 100 = 105"]);
}

/// Both have a problem `p1`, on which `s1` earns 100.
fn two_labs() -> Workspace {
    let files = Workspace::new();
    files.tests("lab1/p1", &[("1", "3 2\n", "5\n")]).write("in1/s1/p1.sh", ADD);
    files.tests("lab2/p1", &[("1", "3 2\n", "1\n")]).write("in2/s1/p1.sh", SUB);
    files
}

fn lab(files: &Workspace, number: u32, out: &str, more: &[&str]) -> Outcome {
    let (class, problems) = (format!("in{number}"), format!("lab{number}"));
    files.json(&[&["grade", &class, "-p", &problems, "--out", out], more].concat())
}

#[test]
fn a_file_that_no_flag_names_stays_with_its_first_problems() {
    for (name, content, flag) in [
        ("decisions.csv", "student,adjust\ns1,-20\n", "--decisions"),
        ("assignment.toml", "[manual]\nstyle = 1\n", "--assignment"),
    ] {
        let files = two_labs();
        let first = grades(&lab(files.write(name, content), 1, "one", &[]));
        assert_ne!(first, ["s1 100 = 100"]);
        assert_eq!(grades(&lab(&files, 1, "again", &[])), first);
        for out in ["one", "two"] {
            lab(&files, 2, out, &[]).exits(2).says(name).says("To start a new lab");
        }
        assert_eq!(grades(&lab(files.write(name, ""), 2, "one", &[])), ["s1 100 = 100"]);
        lab(files.write(name, content), 2, "two", &[]).exits(2);
        for flags in [&[flag, name][..], &[]] {
            assert_eq!(grades(&lab(&files, 2, "two", flags)), first);
        }
    }
}

#[test]
fn marks_outlast_any_change_of_the_tests_but_not_a_new_lab() {
    let files = two_labs();
    let known_by = lab(&files, 1, "out", &[]).record()["class"]["assignment"]["p1"][0].take();
    files.write(
        "out/marks/kim.csv",
        format!("{MARKS}p1:{},m1,,s1,p1,7\n", known_by.as_str().unwrap()),
    );
    assert_eq!(
        grades(&lab(files.tests("lab1/p1", &[("1", "9 9\n", "18\n")]), 1, "out", &[])),
        ["s1 7 = 7"]
    );
    assert_eq!(grades(lab(&files, 2, "out", &[]).says("for another assignment")), ["s1 100 = 100"]);
    assert_eq!(grades(&lab(&files, 2, "out", &["--decisions", "out/marks/kim.csv"])), ["s1 7 = 7"]);
    files.write("out/marks/typed.csv", "student,score\ns1,3\n");
    lab(&files, 1, "out", &[]).exits(2).says("typed.csv belongs to the earlier grades");
}

#[test]
fn with_no_rubric_a_column_of_that_name_is_the_teachers_own() {
    let files = Workspace::new();
    files.write("decisions.csv", "student,problem,adjust,rubric\ns1,add,-1,poor style\n");
    files.report(&plain(&["s1"]), &["--out", "out"]).exits(0);
    assert!(files.read("out/grades.csv").contains("s1,,79,100,179,"));
    assert!(files.read("out/results.json").contains("has no [[rubric]]"));
}

#[test]
fn a_student_reads_each_rubric_item_and_finds_a_comment_under_its_line() {
    let files = Workspace::new();
    files.write(
        "assignment.toml",
        "[[rubric]]\nid = 'names'\ntext = 'Poor <names>'\npoints = -1\nproblem = 'add'",
    );
    files.write(
        "decisions.csv",
        "student,problem,rubric,comment,line\ns1,add,names,Unused header,1\n",
    );
    files.report(&plain(&["s1"]), &["--out", "out"]).exits(0);
    let page = files.read("out/feedback/s1.html");
    assert!(page.contains("Poor &#60;names&#62; (-1)"), "{page}");
    assert!(
        page.contains("<span class=\"line-comment\">Unused header</span><span data-line=\"2\"")
    );
    assert!(files.read("out/grades.csv").contains("s1,,79,100,179,"));
    for (row, cause) in
        [("s1,add,nmes", "no rubric item; there are names"), ("s1,mul,names", "is for add")]
    {
        files.write("decisions.csv", format!("student,problem,rubric\n{row}\n"));
        drawn(&files, &plain(&["s1"])).exits(2).says("line 2").says(cause);
    }
}
