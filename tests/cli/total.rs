//! `judge total`

use serde_json::{Value, json};

use crate::common::Workspace;
use crate::records::{class, result};

/// Saves a lab of one problem out of 100. Each student has an id, a score and other fields.
fn lab(files: &Workspace, folder: &str, students: &[(&str, Option<f64>, Value)]) {
    let mut record = class(students.iter().map(|it| (it.0, "", vec![result("add", it.1)])));
    for (nth, (.., fields)) in students.iter().enumerate() {
        let student = record["class"]["students"][nth].as_object_mut().unwrap();
        student.extend(fields.as_object().cloned().unwrap_or_default());
    }
    files.report(&record, &["--out", folder]).exits(0);
}

fn three_labs() -> Workspace {
    let (files, plain) = (Workspace::new(), |id, score| (id, score, Value::Null));
    lab(&files, "a", &[plain("s1", Some(80.0)), plain("s2", Some(50.0)), plain("s3", Some(10.0))]);
    lab(&files, "b", &[plain("s1", Some(60.0)), plain("s3", None)]);
    lab(&files, "c", &[plain("s1", Some(100.0)), plain("S2", Some(70.0)), plain("s3", Some(30.0))]);
    files
}

#[track_caller]
fn sheet(files: &Workspace, arguments: &[&str]) -> Vec<String> {
    let outcome = files.judge(&[&["total", "--format", "csv"], arguments].concat());
    outcome.exits(0).stdout.lines().map(String::from).collect()
}

#[test]
fn a_missed_lab_is_zero_and_an_empty_grade_leaves_the_total_empty() {
    let files = three_labs();
    assert_eq!(
        sheet(&files, &["a", "b", "c", "--out", "term"]),
        ["student,name,a,b,c,total", "s1,,80,60,100,240", "s2,,50,0,70,120", "s3,,10,,30,"]
    );
    assert!(files.read("term/grades.csv").contains("s2,,50,0,70,120\r\n"));
    files.judge(&["total", "a", "b", "c"]).exits(0).says("the total waits for b").says("240");
    // The workbook reads back as a roster.
    let again = ["a", "--roster", "term/grades.xlsx", "--out", "again"];
    sheet(&files, &again);
    assert!(files.read("again/upload.csv").contains("s1,,80,60,100,80"));
}

#[test]
fn weights_multiply_and_the_least_share_is_dropped() {
    let files = three_labs();
    assert_eq!(sheet(&files, &["a", "b", "c", "--weights", "1,0.5,2"])[1], "s1,,80,60,100,310");
    assert_eq!(
        sheet(&files, &["a", "b", "c", "--drop-lowest", "1"])[1..],
        ["s1,,80,60,100,180", "s2,,50,0,70,120", "s3,,10,,30,"]
    );
    assert_eq!(
        sheet(&files, &["a", "c", "b", "--weights", "1,1,0"])[3],
        "s3,,10,30,,40",
        "a lab that does not count holds nothing"
    );
    let json = files.json(&["total", "a", "b", "--weights", "1,3", "--drop-lowest", "1"]).record();
    let first = &json["students"][0];
    assert_eq!([&first["total"], &first["max_total"]], [80.0, 100.0]);
    assert_eq!(first["grades"][1]["dropped"], true);
}

#[test]
fn free_late_days_are_spent_in_order_where_they_win_points_back() {
    let files = Workspace::new();
    files.write("assignment.toml", "[late]\npercent_per_day = 10");
    let late = |days: u64| json!({"late": true, "seconds_late": days * 86_400 - 1});
    lab(&files, "a", &[("s1", Some(100.0), late(2)), ("s2", Some(0.0), late(3))]);
    lab(&files, "b", &[("s1", Some(100.0), late(2)), ("s2", Some(100.0), late(3))]);
    assert_eq!(sheet(&files, &["a", "b"])[1..], ["s1,,80,80,160", "s2,,0,70,70"]);
    assert_eq!(
        sheet(&files, &["a", "b", "--free-late-days", "3"])[1..],
        ["s1,,100,90,190", "s2,,0,100,100"]
    );
}

#[test]
fn moodles_numbers_never_join_two_labs() {
    let files = Workspace::new();
    let student = |number: &str, name: &str, address: &[&str]| {
        let whole = format!("Participant {number}");
        let ids = [&[&*whole], address].concat();
        json!({"name": name, "other_ids": ids})
    };
    let (ann, bob) =
        (|number| student(number, "Ann", &["a@x.org"]), |number| student(number, "Bob", &[]));
    lab(&files, "a", &[("11", Some(1.0), ann("11")), ("12", Some(2.0), bob("12"))]);
    lab(&files, "b", &[("11", Some(20.0), bob("11")), ("12", Some(10.0), ann("12"))]);
    assert_eq!(sheet(&files, &["a", "b"])[1..], ["Bob,Bob,2,20,22", "a@x.org,Ann,1,10,11"]);
    lab(&files, "c", &[("11", Some(1.0), bob("11")), ("12", Some(2.0), bob("12"))]);
    files.judge(&["total", "a", "c"]).exits(2).says("Bob cannot be told from others");
}

#[test]
fn a_roster_is_filled_in_on_its_own_scale() {
    let files = three_labs();
    let roster = |cells: [&str; 4]| {
        let rows = cells.iter().zip(1..).map(|(cell, nth)| format!("N,{nth}0,s{nth},A,{cell}\n"));
        format!(
            "Student,ID,SIS Login ID,Section,Labs (7)\nPoints Possible,,,,30\n{}",
            String::from_iter(rows)
        )
    };
    files.write("canvas.csv", roster(["", "EX", "5", ""]));
    sheet(&files, &["a", "b", "c", "--roster", "canvas.csv", "--out", "term"]);
    assert_eq!(files.read("term/upload.csv"), roster(["24", "EX", "5", "0"]));
}

#[test]
fn an_excused_lab_counts_neither_way() {
    let files = three_labs();
    let mut record: Value = serde_json::from_str(&files.read("a/results.json")).unwrap();
    record["class"]["roster"] = json!({"cells": [{"student": "s2", "original": "EX"}]});
    files.write("a/results.json", record.to_string());
    let lines = sheet(&files, &["a", "c"]);
    assert_eq!(
        lines[..3],
        ["student,name,a,c,total,max_total", "s1,,80,100,180,200", "s2,,EX,70,70,100"]
    );
}

#[test]
fn what_cannot_be_meant_is_refused() {
    let files = three_labs();
    for (arguments, complaint) in [
        (&["a", "b", "--weights", "1"][..], "give one for each"),
        (&["a", "b", "--weights", "1,nan"], "not negative"),
        (&["a", "b", "--drop-lowest", "2"], "would leave none"),
        (&["a", "./a"], "named twice"),
        (&["a", "b", "--out", "c"], "holds the grades of one lab"),
    ] {
        files.judge(&[&["total"], arguments].concat()).exits(2).says(complaint);
    }
}
