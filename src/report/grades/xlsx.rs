//! The gradebook as an Excel workbook, with each test's result and what needs attention.

use std::io::{self, Write};

use super::workbook::Workbook;
use super::{Value, yes_or_empty};
use crate::class::gradebook::{Decided, Gradebook};
use crate::record::{Attention, SubmissionResult, TestResult};

const TEST_TITLES: [&str; 9] =
    ["student", "name", "problem", "test", "verdict", "cpu_ms", "memory_kib", "reused", "message"];
pub(super) const ATTENTION_TITLES: [&str; 4] = ["kind", "student", "problem", "message"];
const STEP_TITLES: [&str; 12] = [
    "student",
    "name",
    "problem",
    "maximum",
    "judged",
    "days_late",
    "penalty",
    "override",
    "adjust",
    "grade",
    "work",
    "comments",
];

pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    let (mut workbook, header) = (Workbook::new()?, super::header(book));
    let titles: Vec<_> = header.iter().map(String::as_str).collect();
    workbook.add("Grades", &titles, &mut book.rows.iter().map(|row| super::values(book, row)))?;
    workbook.add("Tests", &TEST_TITLES, &mut test_rows(book))?;
    workbook.add("Attention", &ATTENTION_TITLES, &mut attention_rows(&book.attention))?;
    workbook.add("Breakdown", &STEP_TITLES, &mut step_rows(book))?;
    workbook.finish(out)
}

fn test_rows(book: &Gradebook) -> impl Iterator<Item = Vec<Value>> {
    book.rows.iter().flat_map(|row| {
        row.cells.iter().map(|cell| cell.result).flat_map(move |result| {
            // Work with no tests still gets a row, which says why.
            let tests =
                result.tests.iter().map(Some).chain(result.tests.is_empty().then_some(None));
            tests.map(move |test| {
                let names = [&row.student.id, &row.student.name, &result.problem];
                let names = names.map(|name| Value::from(name.as_str()));
                names.into_iter().chain(outcome(result, test)).collect()
            })
        })
    })
}

fn outcome(result: &SubmissionResult, test: Option<&TestResult>) -> [Value; 6] {
    let verdict = test.map(|test| test.verdict).or(result.verdict);
    [
        test.map_or("", |test| &test.name).into(),
        Value::Text(
            verdict.map_or_else(|| result.status.meaning().to_owned(), |it| it.to_string()),
        ),
        Value::Number(test.and_then(|test| test.cpu_ms).map(f64::from)),
        Value::Number(test.and_then(|test| test.memory_kib).map(|it| it.size().as_kib() as f64)),
        yes_or_empty(test.is_some_and(|test| test.reused)),
        test.map_or(&result.message, |test| &test.message).as_str().into(),
    ]
}

/// A row for each grade, and one with no `problem` for each student's total.
fn step_rows(book: &Gradebook) -> impl Iterator<Item = Vec<Value>> {
    book.rows.iter().flat_map(|row| {
        let line = |name: &str, first: [Option<f64>; 4], decided: &Decided, grade, work: &str| {
            let texts = [&row.student.id, &row.student.name, name].map(Value::from);
            let numbers = first.into_iter().chain([decided.score, decided.adjust, grade]);
            let last = [work.into(), Value::Text(decided.comments.join("\n"))];
            texts.into_iter().chain(numbers.map(Value::Number)).chain(last).collect()
        };
        let cells = row.cells.iter().map(|cell| {
            let (result, days) = (cell.result, cell.lateness.days().map(f64::from));
            let first =
                [Some(result.max_score), result.score, days, cell.penalty.map(|it| it.points)];
            line(&result.problem, first, &cell.decided, cell.grade, &cell.work)
        });
        let manual = row.manual.iter().map(|cell| {
            let first = [Some(cell.worth), None, None, None];
            line(cell.name, first, &cell.decided, cell.grade, &row.work)
        });
        let days = row.lateness.days().map(f64::from);
        let first = [Some(row.max_total), row.judged(), days, row.penalty()];
        let total = line("", first, &row.decided, row.total, &row.work);
        cells.chain(manual).chain([total]).collect::<Vec<_>>()
    })
}

pub(super) fn attention_rows(items: &[Attention]) -> impl Iterator<Item = Vec<Value>> {
    items.iter().map(|item| {
        let [student, problem] =
            [&item.student, &item.problem].map(|it| it.as_deref().unwrap_or(""));
        [item.kind.meaning(), student, problem, &item.message].map(Value::from).into()
    })
}
