//! The gradebook as CSV.

use std::io::{self, Write};

use csv::{Terminator, WriterBuilder};

use super::Value;
use crate::base::units::decimal;
use crate::class::gradebook::{Gradebook, rounded};
use crate::report::csv::text_cell;

/// Enough that the columns add up to the total even where a problem is worth one point.
const PLACES: i32 = 4;

pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&table(book, Terminator::Any(b'\n'))?)
}

/// Without the byte order mark, Excel reads names in the local code page.
pub fn write_for_excel(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    out.write_all(&table(book, Terminator::CRLF)?)
}

/// Made in memory, since the CSV writer's errors hide a closed pipe.
fn table(book: &Gradebook, line_end: Terminator) -> io::Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().terminator(line_end).from_writer(Vec::new());
    writer.write_record(super::header(book).iter().map(|title| guarded(title)))?;
    for row in &book.rows {
        writer.write_record(super::values(book, row).iter().map(|value| match value {
            Value::Text(text) => guarded(text),
            Value::Number(number) => number.map(|it| decimal(it, PLACES)).unwrap_or_default(),
            Value::OutOf(points, maximum) => {
                points.map(|it| rounded(it, *maximum, PLACES).to_string()).unwrap_or_default()
            }
        }))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// Where the decimal mark is a comma, Excel starts a new cell at each semicolon.
fn guarded(text: &str) -> String {
    let is_padding = |c: char| c == '"' || c.is_whitespace();
    let mut cell = String::new();
    for piece in text_cell(text).split_inclusive(';') {
        if !cell.is_empty()
            && piece.trim_start_matches(is_padding).starts_with(['=', '+', '-', '@'])
        {
            cell.push('\'');
        }
        cell += piece;
    }
    cell
}
