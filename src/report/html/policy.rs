//! The assignment's rules and the decisions that stand, to which the page adds its entries.

use std::path::Path;

use serde::Serialize;

use super::name_and_key;
use crate::base::text;
use crate::class::gradebook::{Gradebook, Part};
use crate::class::marks;
use crate::record::Identity;
use crate::report::inert::document;

#[derive(Serialize)]
pub struct Policy<'a> {
    manual: Vec<ManualColumn<'a>>,
    percent_per_day: f64,
    most_percent: f64,
    last_late_day: Option<u32>,
    assignment: Identity,
    stamp: String,
    /// The columns of a file of marks.
    titles: &'static [&'static str],
    marks: Vec<Mark<'a>>,
    rubric: Vec<Version<'a>>,
    /// Every entry that the judge has read, even if another has replaced it.
    known: Vec<&'a str>,
    passed_over: Vec<String>,
}

#[derive(Serialize)]
struct ManualColumn<'a> {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    worth: f64,
}

#[derive(Serialize)]
struct Mark<'a> {
    student: usize,
    /// A position among the problems, then the manual columns, then the whole assignment.
    subject: usize,
    field: &'static str,
    value: &'a str,
    id: &'a str,
    by: String,
    work: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<&'a str>,
}

/// Of a rubric item.
#[derive(Serialize)]
struct Version<'a> {
    item: &'a str,
    text: &'a str,
    points: f64,
    problem: &'a str,
    id: &'a str,
    by: String,
}

impl<'a> Policy<'a> {
    pub fn of(book: &'a Gradebook) -> Self {
        let assignment = &book.policy.assignment;
        let mut marks = Vec::new();
        for (student, row) in book.rows.iter().enumerate() {
            for (subject, (_, decided)) in row.decisions().enumerate() {
                marks.extend(decided.parts.iter().map(|part| Mark::of(student, subject, part)));
            }
        }
        let manual = assignment.manual.iter().map(|column| {
            let (name, key) = name_and_key(&column.name);
            ManualColumn { name, key, worth: column.worth }
        });
        let rubric = book.rubric.0.iter().map(|it| Version {
            item: it.id,
            text: it.text,
            points: it.points,
            problem: it.problem,
            id: &it.version,
            by: author(it.sheet.unwrap_or(Path::new("the assignment"))),
        });
        let rows =
            book.policy.sheets.iter().flat_map(|sheet| sheet.rows.iter().chain(&sheet.items));
        let identity = book.record.identity();
        Self {
            manual: manual.collect(),
            percent_per_day: assignment.late.percent_per_day,
            most_percent: assignment.late.most_percent.unwrap_or(100.0),
            last_late_day: assignment.last_late_day(),
            stamp: identity.stamp(),
            assignment: identity,
            titles: &marks::TITLES,
            marks,
            rubric: rubric.collect(),
            known: rows.map(|row| row.id.as_str()).filter(|id| !id.is_empty()).collect(),
            passed_over: book.policy.passed_over.iter().map(|it| document(it)).collect(),
        }
    }
}

fn author(sheet: &Path) -> String {
    document(&text::file_name(sheet))
}

impl<'a> Mark<'a> {
    fn of(student: usize, subject: usize, part: &'a Part) -> Self {
        let is_placed = part.place().is_some();
        Self {
            student,
            subject,
            field: part.field.title(),
            value: &part.value,
            id: &part.id,
            by: author(&part.row.sheet),
            work: part.row.work.as_deref().unwrap_or_default(),
            line: part.row.place.as_deref().filter(|_| is_placed),
        }
    }
}
