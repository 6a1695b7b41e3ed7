//! Tables as people save them: CSV in any dialect, or the first sheet of a workbook.

mod number;
mod ods;
mod split;
mod workbook;
mod xlsx;

use std::path::Path;

use anyhow::{bail, ensure};
use encoding_rs::{Encoding, UTF_8};

use crate::base::text;
use crate::base::units::ByteSize;
pub use number::{NumberError, is_number, number};
pub use split::{Row, split};
pub use xlsx::CHARACTER_CODE;

const LARGEST_SHEET: ByteSize = ByteSize::mib(64);
/// How far down a header may lie.
pub const MOST_TITLE_ROWS: usize = 20;
const ZIP_START: &[u8] = b"PK\x03\x04";
/// The container of an `.xls` file, and of an `.xlsx` file with a password.
const COMPOUND_FILE_START: &[u8] = b"\xd0\xcf\x11\xe0";
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// A table as CSV text, and how to write that text back.
pub struct Sheet {
    pub text: String,
    pub encoding: &'static Encoding,
    pub has_byte_order_mark: bool,
    is_workbook: bool,
}

pub struct Table {
    /// Those that hold anything.
    pub rows: Vec<Row>,
    pub delimiter: char,
    /// For [`number`].
    pub decimal_marks: &'static str,
}

impl From<&str> for Sheet {
    fn from(text: &str) -> Self {
        Self { text: text.into(), encoding: UTF_8, has_byte_order_mark: false, is_workbook: false }
    }
}

impl Sheet {
    /// Goes by the file's content, whatever its name.
    pub fn read(path: &Path, code_page: &'static Encoding) -> anyhow::Result<Self> {
        let bytes = text::read_bytes(path, LARGEST_SHEET)?;
        if bytes.starts_with(ZIP_START) {
            let text = workbook::as_csv(path)?;
            return Ok(Self {
                text,
                encoding: UTF_8,
                has_byte_order_mark: true,
                is_workbook: true,
            });
        } else if bytes.starts_with(COMPOUND_FILE_START) {
            bail!("it is an old .xls workbook, or has a password. {}", workbook::ADVICE);
        }
        let text::Decoded { text, encoding, is_malformed } = text::decode(&bytes, code_page);
        ensure!(
            !is_malformed && !text.contains('\0'),
            "it is not {} text. Save it as CSV UTF-8, or name its code page with --encoding",
            encoding.name()
        );
        let has_byte_order_mark = Encoding::for_bom(&bytes).is_some();
        Ok(Self { text: text.into_owned(), encoding, has_byte_order_mark, is_workbook: false })
    }

    /// The delimiter is the one that reveals the widest header, or else that splits the most rows.
    /// On a tie the last wins, since names hold commas more often than the others.
    pub fn table(&self, header_width: &dyn Fn(&[Row]) -> Option<usize>) -> anyhow::Result<Table> {
        let fit = |&delimiter: &char| {
            let (rows, _) = split(&self.text, delimiter, true);
            let divided = rows.iter().filter(|row| row.cells.len() > 1).count();
            (header_width(&rows).filter(|&it| it > 1), divided, divided == 0 && delimiter == ',')
        };
        let delimiters = [',', ';', '\t'].into_iter().filter(|_| !self.is_workbook);
        let delimiter = delimiters.max_by_key(fit).unwrap_or(',');
        let (mut rows, fault) = split(&self.text, delimiter, !self.is_workbook);
        fault.map_or(Ok(()), Err)?;
        rows.retain(|row| !row.get(0).starts_with("sep="));
        // Spreadsheets write semicolons where the decimal mark is a comma, but people type them too.
        let has_comma = |cell: &str| cell.contains(',') && is_number(cell);
        let decimal_marks = match delimiter {
            ';' if rows.iter().flat_map(Row::values).any(has_comma) => ",",
            ';' => ".,",
            _ => ".",
        };
        Ok(Table { rows, delimiter, decimal_marks })
    }
}

/// A column's title without letter case, spaces or punctuation.
pub fn key(title: &str) -> String {
    text::folded(title).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// One row of CSV, without its line end.
pub fn line(cells: &[String]) -> String {
    let quoted = cells.iter().map(|cell| match cell.contains([',', '"', '\n', '\r']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    });
    quoted.collect::<Vec<_>>().join(",")
}

/// Text that a spreadsheet will not take for a formula. Where the decimal mark is a comma, Excel
/// starts a new cell at each semicolon.
pub fn guarded(text: &str) -> String {
    let pieces = text.split_inclusive(';').map(|piece| {
        let start = piece.trim_start_matches(|c: char| c == '"' || c.is_whitespace());
        format!("{}{piece}", if start.starts_with(FORMULA_STARTS) { "'" } else { "" })
    });
    pieces.collect()
}

/// A cell without the marks of [`guarded`].
pub fn unguarded(cell: &str) -> String {
    let pieces = cell.split_inclusive(';').map(|piece| {
        piece.strip_prefix('\'').filter(|rest| guarded(rest) == piece).unwrap_or(piece)
    });
    pieces.collect()
}
