//! Each lab's results keep to that lab's assignment and decisions.

use std::fs;

use super::grades;
use crate::classes::ADD;
use crate::common::{Outcome, Workspace};

const GRADE: &str = "grade class --out graded";

/// Their one student earns 100, and each lab's decisions add its number.
fn labs() -> Workspace {
    let files = Workspace::new();
    for lab in [2, 3] {
        files.tests(&format!("lab{lab}/problems/add"), &[("1", "1 2\n", "3\n")]);
        files.write(format!("lab{lab}/class/s1/add.sh"), ADD);
        decide(&files, &format!("lab{lab}"), lab);
    }
    files
}

fn decide(files: &Workspace, folder: &str, points: u32) {
    files.write(format!("{folder}/decisions.csv"), format!("student,adjust\ns1,{points}\n"));
}

fn judge(files: &Workspace, folder: &str, line: &str) -> Outcome {
    let mut command = files.command(&line.split(' ').collect::<Vec<_>>());
    Outcome::of(command.args(["--format", "json"]).current_dir(files.path(folder)))
}

#[track_caller]
fn gives(files: &Workspace, folder: &str, line: &str, total: u32) {
    assert_eq!(grades(&judge(files, folder, line)), [format!("s1 100 = {total}")], "{line}");
}

#[test]
fn a_labs_own_files_are_used_wherever_the_command_runs() {
    let files = labs();
    gives(&files, "lab2", GRADE, 102);
    decide(&files, "lab2", 20);
    for (folder, line) in [
        ("lab3", "report ../lab2/graded --out ../lab2/graded"),
        ("lab3", "report ../lab2/graded/results.json --out copy"),
        ("lab3", "report copy --out copy"),
        ("lab3", "grade ../lab2/class -p ../lab2/problems --out ../lab2/graded"),
        ("lab3", "report ../lab2/graded --decisions ../lab2/decisions.csv --out ../lab2/graded"),
        ("", "report lab2/graded --out lab2/graded"),
        ("lab2/graded", "report . --out ."),
    ] {
        gives(&files, folder, line, 120);
    }
    assert!(files.read("lab2/graded/results.json").contains("\"decisions\": \"decisions.csv\""));
}

#[test]
fn a_file_that_a_lab_lacks_is_not_taken_from_another() {
    let files = labs();
    fs::remove_file(files.path("lab2/decisions.csv")).unwrap();
    gives(&files, "lab2", GRADE, 100);
    let redraw = "report ../lab2/graded --out ../lab2/graded";
    judge(&files, "lab3", redraw).exits(2).says("may belong to other grades").says("--decisions");
    decide(&files, "lab2", 20);
    gives(&files, "lab3", redraw, 120);
}

#[test]
fn the_files_follow_a_lab_that_is_copied_or_renamed() {
    let files = labs();
    gives(&files, "lab2", GRADE, 102);
    Outcome::of(files.program("cp").args(["-R", "lab2", "copy"])).exits(0);
    decide(&files, "copy", 30);
    gives(&files, "lab3", "report ../copy/graded", 130);
    fs::rename(files.path("lab2"), files.path("old")).unwrap();
    decide(&files, "old", 40);
    gives(&files, "lab3", "report ../old/graded", 140);
}

#[test]
fn results_that_move_into_another_lab_keep_their_files_or_ask() {
    for place in ["graded", "last-week"] {
        let files = labs();
        gives(&files, "lab2", GRADE, 102);
        fs::rename(files.path("lab2/graded"), files.path("lab3").join(place)).unwrap();
        gives(&files, "lab3", &format!("report {place}"), 102);
        decide(&files, "lab2", 20);
        judge(&files, "lab3", &format!("report {place}")).exits(2).says("--decisions");
    }
}

#[test]
fn another_lab_that_reuses_a_folder_must_name_its_files() {
    let files = labs();
    gives(&files, "lab2", "grade class --out ../graded", 102);
    judge(&files, "lab3", "grade class --out ../graded").exits(2).says("--decisions");
    gives(&files, "lab3", "grade class --out ../graded --decisions decisions.csv", 103);
    gives(&files, "lab2", "report ../graded", 103);
}
