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
    write_table(book, "\n", out)
}

/// Without the byte order mark, Excel reads names in the local code page.
pub fn write_for_excel(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    write_table(book, "\r\n", out)
}

fn write_table(book: &Gradebook, line_end: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut write_row = |cells: Vec<String>| write!(out, "{}{line_end}", sheet::line(&cells));
    write_row(super::header(book).iter().map(|title| text_cell(title)).collect())?;
    for row in &book.rows {
        write_row(Vec::from_iter(super::values(book, row).iter().map(|value| match value {
            Value::Text(text) => text_cell(text),
            Value::Number(number) => number.map(|it| decimal(it, PLACES)).unwrap_or_default(),
            Value::OutOf(points, maximum) => {
                points.map(|it| rounded(it, *maximum, PLACES).to_string()).unwrap_or_default()
            }
        })))?;
    }
    Ok(())
}
