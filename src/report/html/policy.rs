//! The assignment's rules and the rows of `decisions.csv`, which the page writes out again.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::name_and_key;
use crate::class::gradebook::{Decision, Gradebook};

#[derive(Serialize)]
pub struct Policy<'a> {
    manual: Vec<ManualColumn<'a>>,
    percent_per_day: f64,
    most_percent: f64,
    last_late_day: Option<u32>,
    rows: Vec<DecisionRow<'a>>,
    other_titles: &'a [String],
    remarks: &'a [String],
}

#[derive(Serialize)]
struct ManualColumn<'a> {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    worth: f64,
}

#[derive(Serialize)]
struct DecisionRow<'a> {
    cells: BTreeMap<&'static str, String>,
    other_cells: &'a [String],
    /// Several for a team, and none for a student of another shard.
    students: Vec<usize>,
    /// A position among the problems, then the manual columns, then the whole assignment.
    subject: Option<usize>,
}

impl<'a> Policy<'a> {
    pub fn of(book: &Gradebook<'a>) -> Self {
        let (assignment, decisions) = (&book.policy.assignment, &book.policy.decisions);
        let mut rows: Vec<_> = decisions.rows.iter().map(DecisionRow::of).collect();
        let by_line: HashMap<_, _> = decisions.rows.iter().map(|it| it.line).zip(0..).collect();
        for (student, row) in book.rows.iter().enumerate() {
            for (subject, (_, decided)) in row.decisions().enumerate() {
                for &at in decided.rows.iter().filter_map(|it| by_line.get(&it.line)) {
                    let row: &mut DecisionRow = &mut rows[at];
                    row.students.push(student);
                    row.subject = Some(subject);
                }
            }
        }
        let manual = assignment.manual.iter().map(|column| {
            let (name, key) = name_and_key(&column.name);
            ManualColumn { name, key, worth: column.worth }
        });
        Self {
            manual: manual.collect(),
            percent_per_day: assignment.late.percent_per_day,
            most_percent: assignment.late.most_percent.unwrap_or(100.0),
            last_late_day: assignment.last_late_day(),
            rows,
            other_titles: &decisions.other_titles,
            remarks: &decisions.remarks,
        }
    }
}

impl<'a> DecisionRow<'a> {
    fn of(row: &'a Decision) -> Self {
        let cells = [
            ("student", Some(row.student.clone())),
            ("problem", Some(row.problem.clone())),
            ("score", row.score.map(|it| it.to_string())),
            ("adjust", row.adjust.map(|it| it.to_string())),
            ("days_late", row.days_late.map(|it| it.to_string())),
            ("due", row.due.map(|it| it.to_string())),
            ("file", row.file.clone()),
            ("comment", row.comment.clone()),
            ("work", row.work.clone()),
        ];
        Self {
            cells: cells.map(|(title, cell)| (title, cell.unwrap_or_default())).into(),
            other_cells: &row.other_cells,
            students: Vec::new(),
            subject: None,
        }
    }
}
