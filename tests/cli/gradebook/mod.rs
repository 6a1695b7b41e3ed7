//! From judged scores to grades, and on to the LMS.

mod autograder;
mod cases;
mod decisions;
mod files;
mod kept;
mod labs;
mod late;
mod marks;
mod moodle;
mod preview;
mod scale;
mod uploads;

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::{Value, json};

use crate::common::{Outcome, Workspace};
use crate::records::{class, result};

const HEADER: &str = "student,problem,score,adjust,days_late,file,comment\n";

/// Each student has 80 on `add` and 100 on `mul`, and the fields that are given.
fn students(fields: &[(&str, Value)]) -> Value {
    let results = || vec![result("add", Some(80.0)), result("mul", Some(100.0))];
    let mut record = class(fields.iter().map(|(id, _)| (*id, "", results())));
    for (nth, (_, fields)) in fields.iter().enumerate() {
        let student = record["class"]["students"][nth].as_object_mut().unwrap();
        student.extend(fields.as_object().unwrap().clone());
    }
    record
}

fn plain(ids: &[&str]) -> Value {
    students(&ids.iter().map(|&id| (id, json!({}))).collect::<Vec<_>>())
}

fn drawn(files: &Workspace, record: &Value) -> Outcome {
    files.report(record, &["--format", "json"])
}

/// For each student, `ID GRADE GRADE = TOTAL`, with `-` for an empty one.
#[track_caller]
fn grades(outcome: &Outcome) -> Vec<String> {
    let record = outcome.exits(0).record();
    let shown = |value: &Value| value.as_f64().map_or("-".to_owned(), |it| it.to_string());
    let line = |student: &Value| {
        let results = record["results"].as_array().unwrap().iter();
        let own = results.filter(|result| result["student"] == student["id"]);
        let each: Vec<_> = own.map(|result| shown(result.get("grade").unwrap())).collect();
        let id = student["id"].as_str().unwrap();
        format!("{id} {} = {}", each.join(" "), shown(&student["total"]))
    };
    record["class"]["students"].as_array().unwrap().iter().map(line).collect()
}

/// The messages of one kind in the attention list, each after its student.
fn attention(outcome: &Outcome, kind: &str) -> Vec<String> {
    let record = outcome.record();
    let items = record["class"]["attention"].as_array().unwrap().iter();
    let told = items.filter(|item| item["kind"] == kind).map(|item| {
        format!("{}: {}", item["student"].as_str().unwrap_or(""), item["message"].as_str().unwrap())
    });
    told.collect()
}

fn unzipped(files: &Workspace, name: &str) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(files.path(name)).unwrap()).unwrap();
    let entries = (0..archive.len()).map(|nth| {
        let (mut entry, mut text) = (archive.by_index(nth).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (String::from_utf8(entry.name_raw().to_vec()).unwrap(), text)
    });
    entries.collect()
}
