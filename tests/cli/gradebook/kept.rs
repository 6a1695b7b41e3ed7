//! A grading keeps a copy of whatever it would lose.

use std::fs;

use walkdir::WalkDir;

use crate::classes::{ADD, SUB, class, grade};
use crate::common::{JUDGE, Outcome, Workspace};

const ROSTER: &[&str] = &["--roster", "roster.csv"];

fn graded() -> Workspace {
    let files = class(&[("s1/add.sh", ADD), ("s1/sub.sh", SUB), ("s2/add.sh", ADD)]);
    grade(files.write("roster.csv", "id,grade\ns1,\ns2,\n"), ROSTER).exits(0);
    files
}

#[test]
fn an_ordinary_regrade_keeps_nothing() {
    let files = graded();
    files.write("class/s2/add.sh", SUB).write("class/s3/add.sh", ADD);
    files.write("graded/feedback/notes.txt", "the teacher's");
    assert_eq!(grade(&files, ROSTER).exits(0).stderr, "");
    assert!(!files.path("graded/kept").exists());
}

#[test]
fn each_edited_file_is_copied_before_it_is_overwritten() {
    let files = graded();
    let edited = ["upload.csv", "grades.xlsx", "feedback/s1.html"];
    let redraw = ["report", "graded", "--out", "graded"];
    let regrade = [&["grade", "class", "--out", "graded"], ROSTER].concat();
    for (number, command) in [(1, &redraw[..]), (2, &regrade)] {
        edited
            .iter()
            .for_each(|name| _ = files.write(format!("graded/{name}"), format!("{number}")));
        files.judge(command).exits(0).says("warning: edited").says("decisions.csv");
        let kept = format!("graded/kept/{number}");
        assert_eq!(files.names_in(&kept), ["feedback", "grades.xlsx", "upload.csv"]);
        assert_eq!(
            edited.map(|name| files.read(format!("{kept}/{name}"))),
            [(); 3].map(|()| number.to_string())
        );
    }
    assert_eq!(files.read("graded/upload.csv"), "id,grade\ns1,200\ns2,100\n");
}

#[test]
fn an_edit_is_still_known_after_a_grading_that_left_the_file_alone() {
    let files = graded();
    grade(files.write("graded/upload.csv", "mine"), &[]).says("still holds the earlier grades");
    grade(&files, ROSTER).says("warning: edited");
    assert_eq!(files.read("graded/kept/1/upload.csv"), "mine");
}

#[test]
fn without_its_hashes_a_folder_is_copied_whole() {
    let files = graded();
    fs::remove_dir_all(files.write("graded/grades.csv", "mine").path("graded/.judge")).unwrap();
    grade(&files, ROSTER).exits(0).says("perhaps edited");
    assert_eq!(files.read("graded/kept/1/grades.csv"), "mine");
}

#[test]
fn grades_that_would_be_dropped_are_copied_first() {
    for (args, dropped) in [
        (&["class", "-p", "problems/add"][..], "1 problem (sub)"),
        (&["class", "--test", "1"], "1 test (add/2)"),
        (&["late"], "1 student (s1)"),
        (&["late", "--roster", "roster.csv"], "judged work of 1 student (s1)"),
    ] {
        let files = graded();
        let names = ["results.json", "grades.csv", "upload.csv", "feedback/s1.html"];
        let before = names.map(|name| files.read(format!("graded/{name}")));
        files.write("late/s2/add.sh", ADD);
        let outcome = files.judge(&[&["grade", "--out", "graded"], args].concat());
        outcome.exits(0).says("warning:").says(dropped).says("graded/kept/1");
        assert_eq!(names.map(|name| files.read(format!("graded/kept/1/{name}"))), before);
    }
}

#[test]
fn nothing_is_replaced_if_the_copy_cannot_be_made() {
    let files = graded();
    files.write("graded/kept", "in the way").write("graded/grades.csv", "mine");
    grade(&files, ROSTER).exits(2).says("nothing was replaced");
    assert_eq!(files.read("graded/grades.csv"), "mine");
}

const REDRAW: &[&str] = &["report", "graded", "--out", "graded"];

fn drafts(files: &Workspace) -> usize {
    let all = WalkDir::new(files.root()).into_iter().map(Result::unwrap);
    all.filter(|it| it.file_name().to_string_lossy().starts_with(".judge-draft-")).count()
}

#[track_caller]
fn assert_redraws_cleanly(files: &Workspace) {
    let outcome = files.write("decisions.csv", "student,adjust\ns2,1\n").judge(REDRAW);
    assert!(!outcome.exits(0).stderr.contains("edited"), "{}", outcome.stderr);
    assert_eq!((drafts(files), files.path("graded/kept/1").exists()), (0, false));
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_rename_leaves_no_draft_and_no_claim_of_an_edit() {
    let files = graded();
    // Each thread counts its own calls.
    let kill_at = |nth: u32| {
        let inject = format!("inject=/^rename:signal=KILL:when={nth}");
        let mut strace = files.program("strace");
        strace.args(["-f", "-o", "/dev/null", "-e", &inject, JUDGE]).args(REDRAW);
        assert_ne!(Outcome::of(&mut strace).code, 0);
        assert_ne!(drafts(&files), 0);
    };
    for kills in [&[1][..], &[2], &[3], &[4], &[4, 3, 4]] {
        for (round, nth) in kills.iter().enumerate() {
            files.write("decisions.csv", format!("student,adjust\ns1,-{nth}{round}\n"));
            kill_at(*nth);
        }
        assert_redraws_cleanly(&files);
    }
    files.write("graded/grades.csv", "mine");
    kill_at(1);
    files.judge(REDRAW).exits(0).says("edited, and now overwritten: grades.csv");
    assert_eq!((drafts(&files), &*files.read("graded/kept/1/grades.csv")), (0, "mine"));
}

#[test]
fn a_write_that_fails_halfway_leaves_no_claim_of_an_edit() {
    let files = graded();
    let mut limited = files.write("decisions.csv", "student,adjust\ns1,-5\n").program("bash");
    limited.args(["-c", "ulimit -f 40; exec \"$@\"", "-", JUDGE]).args(REDRAW);
    Outcome::of(&mut limited).exits(2).says("report.html");
    assert!(files.read("graded/upload.csv").contains("s1,195"));
    assert_redraws_cleanly(&files);
}

#[test]
fn drafts_are_removed_unless_a_command_is_writing_them() {
    let files = graded();
    for folder in [".", "feedback", ".judge", "kept"] {
        files.write(format!("graded/{folder}/.judge-draft-file"), "");
        files.write(format!("graded/{folder}/.judge-draft-folder/grades.csv"), "");
    }
    let live = fs::File::open(files.path("graded/.judge-draft-file")).unwrap();
    live.lock().unwrap();
    grade(&files, ROSTER).exits(0);
    assert_eq!(drafts(&files), 1);
    live.unlock().unwrap();
    assert_redraws_cleanly(&files);
}
