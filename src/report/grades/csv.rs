//! The gradebook as CSV.

use std::io::{self, Write};

use super::Value;
use crate::base::sheet;
use crate::base::units::decimal;
use crate::class::gradebook::{Gradebook, rounded};
use crate::report::csv::text_cell;

/// Enough that the columns add up to the total even where a problem is worth one point.
const PLACES: i32 = 4;

pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    write_book(book, false, out)
}

pub fn write_for_excel(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    write_book(book, true, out)
}

fn write_book(book: &Gradebook, is_for_excel: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = book.rows.iter().map(|row| super::values(book, row));
    write_table(&super::header(book), &mut rows, is_for_excel, out)
}

pub(super) fn write_table(
    header: &[String],
    rows: &mut dyn Iterator<Item = Vec<Value>>,
    is_for_excel: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Without the byte order mark, Excel reads names in the local code page.
    let (mark, line_end) = if is_for_excel { ("\u{feff}", "\r\n") } else { ("", "\n") };
    out.write_all(mark.as_bytes())?;
    let mut write_row = |cells: Vec<String>| write!(out, "{}{line_end}", sheet::line(&cells));
    write_row(header.iter().map(|title| text_cell(title)).collect())?;
    for row in rows {
        write_row(Vec::from_iter(row.iter().map(|value| match value {
            Value::Text(text) => text_cell(text),
            Value::Number(number) => number.map(|it| decimal(it, PLACES)).unwrap_or_default(),
            Value::OutOf(points, maximum) => {
                points.map(|it| rounded(it, *maximum, PLACES).to_string()).unwrap_or_default()
            }
        })))?;
    }
    Ok(())
}
