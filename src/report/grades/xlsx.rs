//! The gradebook as an Excel workbook, with each test's result and what needs attention.

use std::io::{self, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rust_xlsxwriter::{Format, FormatBorder, Workbook, XlsxError};

use super::{Value, yes_or_empty};
use crate::base::text::clip;
use crate::base::units::decimal;
use crate::class::gradebook::{Decided, Gradebook};
use crate::record::{SubmissionResult, TestResult};
use crate::report::inert;

/// Excel's limit, less the header.
const ROWS_IN_A_SHEET: u32 = 1_048_575;
const COLUMNS_IN_A_SHEET: usize = 16_384;
/// Excel holds 32,767 UTF-16 units, and a character takes up to two.
const LONGEST_CELL: usize = 16_000;

const TEST_TITLES: [&str; 9] =
    ["student", "name", "problem", "test", "verdict", "cpu_ms", "memory_kib", "reused", "message"];
const ATTENTION_TITLES: [&str; 4] = ["kind", "student", "problem", "message"];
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
    let mut file = tempfile::tempfile()?;
    // The library panics when a write to one of its temporary files fails.
    catch_unwind(AssertUnwindSafe(|| workbook(book)?.save_to_writer(&mut file)))
        .map_err(|_| io::Error::other("the temporary folder may be full"))?
        .map_err(io::Error::other)?;
    file.rewind()?;
    io::copy(&mut file, out).map(drop)
}

fn workbook(book: &Gradebook) -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    let grades = book.rows.iter().map(|row| super::values(book, row));
    add_sheets(&mut workbook, "Grades", &super::header(book), grades, ROWS_IN_A_SHEET)?;
    add_sheets(&mut workbook, "Tests", &TEST_TITLES, test_rows(book), ROWS_IN_A_SHEET)?;
    add_sheets(
        &mut workbook,
        "Attention",
        &ATTENTION_TITLES,
        attention_rows(book),
        ROWS_IN_A_SHEET,
    )?;
    add_sheets(&mut workbook, "Breakdown", &STEP_TITLES, step_rows(book), ROWS_IN_A_SHEET)?;
    Ok(workbook)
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

fn attention_rows(book: &Gradebook) -> impl Iterator<Item = Vec<Value>> {
    book.attention.iter().map(|item| {
        let [student, problem] =
            [&item.student, &item.problem].map(|it| it.as_deref().unwrap_or(""));
        [item.kind.meaning(), student, problem, &item.message].map(Value::from).into()
    })
}

/// Rows that do not fit go on in `name 2`, `name 3` and so on.
fn add_sheets(
    workbook: &mut Workbook,
    name: &str,
    titles: &[impl AsRef<str>],
    rows: impl Iterator<Item = Vec<Value>>,
    rows_in_a_sheet: u32,
) -> Result<(), XlsxError> {
    if titles.len() > COLUMNS_IN_A_SHEET {
        return Err(XlsxError::RowColumnLimitError);
    }
    // The text format keeps an id's zeros even after its cell is edited.
    let text = Format::new().set_num_format("@");
    let heading = text
        .clone()
        .set_bold()
        .set_background_color(0xE8_ECF4)
        .set_border_bottom(FormatBorder::Thin);
    let mut rows = rows.peekable();
    for part in 1.. {
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(if part == 1 { name.to_owned() } else { format!("{name} {part}") })?;
        sheet.set_freeze_panes(1, 1)?;
        for (title, column) in titles.iter().map(AsRef::as_ref).zip(0..) {
            sheet.set_column_width(column, column_width(title))?;
            sheet.write_string_with_format(0, column, cell_text(title), &heading)?;
        }
        let mut last_row = 0;
        for (row, values) in (1..=rows_in_a_sheet).zip(&mut rows) {
            last_row = row;
            for (value, column) in values.iter().zip(0..).take(titles.len()) {
                match value {
                    Value::Number(Some(number)) => sheet.write_number(row, column, *number)?,
                    Value::OutOf(Some(points), maximum) => {
                        sheet.write_number_with_format(row, column, *points, &out_of(*maximum))?
                    }
                    Value::Number(None) | Value::OutOf(None, _) => continue,
                    Value::Text(words) if words.is_empty() => continue,
                    Value::Text(id) if titles[usize::from(column)].as_ref() == "student" => {
                        sheet.write_string_with_format(row, column, cell_text(id), &text)?
                    }
                    Value::Text(words) => sheet.write_string(row, column, cell_text(words))?,
                };
            }
        }
        sheet.autofilter(0, 0, last_row, titles.len().saturating_sub(1) as u16)?;
        if rows.peek().is_none() {
            break;
        }
    }
    Ok(())
}

/// Shows `18 / 20`, while the cell's value stays the number 18.
fn out_of(maximum: f64) -> Format {
    match maximum > 0.0 {
        true => Format::new().set_num_format(format!("General\" / {}\"", decimal(maximum, 2))),
        false => Format::new(),
    }
}

fn cell_text(text: &str) -> String {
    clip(&inert::document(text), LONGEST_CELL)
}

fn column_width(title: &str) -> f64 {
    match title {
        "message" | "remarks" | "comments" => 70.0,
        "student" | "name" | "problem" | "test" | "kind" => 20.0,
        // With room for the filter's button.
        _ => (title.len() + 4).clamp(15, 30) as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_beyond_the_limit_go_on_in_further_sheets() {
        for (rows, sheets) in [(0, "T"), (2, "T"), (4, "T,T 2"), (5, "T,T 2,T 3")] {
            let mut workbook = Workbook::new();
            add_sheets(&mut workbook, "T", &["a"], (0..rows).map(|_| vec!["x".into()]), 2).unwrap();
            let names: Vec<_> = workbook.worksheets().iter().map(|sheet| sheet.name()).collect();
            assert_eq!(names.join(","), sheets);
        }
    }
}
