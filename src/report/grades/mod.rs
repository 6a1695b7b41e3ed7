//! The gradebook: a row for each student, with the same columns in every spreadsheet format.

pub mod csv;
pub mod term;
mod workbook;
pub mod xlsx;

use super::steps;
use crate::base::verdict::Verdict;
use crate::class::gradebook::{Cell, Gradebook, Row};
use crate::record::Concern;

const BEFORE_SCORES: [&str; 2] = ["student", "name"];
const AFTER_SCORES: [&str; 4] = ["total", "max_total", "late", "remarks"];
/// Only where there are rules or decisions.
const STEPS: [&str; 5] = ["judged", "days_late", "penalty", "adjusted", "comments"];

enum Value {
    Text(String),
    /// `None` is an empty cell, never a zero.
    Number(Option<f64>),
    /// Points, and the most that there are.
    OutOf(Option<f64>, f64),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

fn header(book: &Gradebook) -> Vec<String> {
    let steps = if book.policy.has_effect() { &STEPS[..] } else { &[] };
    // A script that looks for `total` must not find a problem of that name.
    let title = |name: &str, kind: &str| {
        let is_taken =
            [&BEFORE_SCORES, &AFTER_SCORES[..], steps].iter().any(|it| it.contains(&name));
        if is_taken { format!("{name} ({kind})") } else { name.to_owned() }
    };
    let titles = BEFORE_SCORES.map(String::from).into_iter();
    titles
        .chain(book.problems.iter().map(|name| title(name, "problem")))
        .chain(book.policy.assignment.manual.iter().map(|column| title(&column.name, "manual")))
        .chain(AFTER_SCORES.iter().chain(steps).map(|&title| title.to_owned()))
        .collect()
}

fn values(book: &Gradebook, row: &Row) -> Vec<Value> {
    let mut values = vec![row.student.id.as_str().into(), row.student.name.as_str().into()];
    values.extend(row.cells.iter().map(|cell| Value::OutOf(cell.grade, cell.result.max_score)));
    values.extend(row.manual.iter().map(|cell| Value::OutOf(cell.grade, cell.worth)));
    values.extend([
        Value::OutOf(row.total, row.max_total),
        Value::Number(Some(row.max_total)),
        yes_or_empty(row.lateness.is_late()),
        Value::Text(Vec::from_iter(outcomes(row).into_iter().chain(steps::of_row(row))).join("; ")),
    ]);
    if book.policy.has_effect() {
        values.extend([
            Value::OutOf(row.judged(), row.best_judged()),
            Value::Number(row.lateness.days().map(f64::from)),
            Value::Number(row.penalty()),
            Value::Number(row.adjusted()),
            Value::Text(steps::comments(row).join("; ")),
        ]);
    }
    values
}

fn yes_or_empty(is_so: bool) -> Value {
    if is_so { "yes" } else { "" }.into()
}

/// Why a score is empty, or zero with no test run.
fn outcomes(row: &Row) -> Vec<String> {
    let reason = |cell: &Cell| match cell.result.verdict {
        None => Some(cell.result.status.meaning()),
        Some(_) if cell.result.doubt.is_some() => {
            cell.result.doubt.as_ref().map(|it| it.kind.meaning())
        }
        Some(Verdict::Je | Verdict::Ce) => Some(cell.result.outcome()),
        Some(_) if cell.result.lacks_sum() => Some(Concern::NoSum.meaning()),
        Some(_) if cell.result.score.is_none() => Some("the reference fails too"),
        Some(_) => cell.is_cost().then_some("lower is better"),
    };
    let first = row.cells.first().and_then(reason);
    if let Some(shared) = first.filter(|_| row.cells.iter().all(|it| reason(it) == first)) {
        return vec![shared.to_owned()];
    }
    let each = row.cells.iter();
    each.filter_map(|it| Some(format!("{}: {}", it.result.problem, reason(it)?))).collect()
}
