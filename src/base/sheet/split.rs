//! Splits delimited text into cells that remember where they stood, which a CSV reader forgets.

use std::ops::Range;

use crate::base::text;

pub struct Cell {
    /// Without its quotes and the blanks around it.
    pub value: String,
    pub span: Range<usize>,
}

pub struct Row {
    pub line: u64,
    /// Never empty.
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.value)
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.value.as_str())
    }

    pub fn end(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.span.end)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum QuoteError {
    #[error("line {0}: a quote is never closed; close or remove it")]
    Unclosed(u64),
    #[error(
        "line {0}: text follows the quote that closes a cell, on line {1}. Add the quote that is \
         missing, or double each quote within the cell"
    )]
    TextFollows(u64, u64),
}

/// The rows that hold anything, and the first quote that would swallow other cells. Without
/// `counts_breaks`, each row is one line, as in a workbook.
pub fn split(text: &str, delimiter: char, counts_breaks: bool) -> (Vec<Row>, Option<QuoteError>) {
    let (mut rows, mut cells, mut fault) = (Vec::new(), Vec::new(), None);
    let (mut start, mut line, mut row_line) = (0, 1, 1);
    let ends = [delimiter, '\r', '\n'];
    loop {
        let rest = &text[start..];
        let bare_from = |at: usize| rest[at..].split(ends).next().unwrap_or_default();
        let (mut value, mut length) = (bare_from(0).to_owned(), bare_from(0).len());
        if let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"') {
            if let Some(close) = closing_quote(inside) {
                let (quoted, after) = (&inside[..close], rest.len() - inside.len() + close + 1);
                let breaks = quoted.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64;
                // Otherwise a cell such as `"Bob" Smith` is taken as it was typed.
                if bare_from(after).trim().is_empty() {
                    (value, length) =
                        (quoted.replace("\"\"", "\""), after + bare_from(after).len());
                    line += if counts_breaks { breaks } else { 0 };
                } else if quoted.contains(ends) {
                    fault.get_or_insert(QuoteError::TextFollows(line, line + breaks));
                }
            } else {
                fault.get_or_insert(QuoteError::Unclosed(line));
            }
        }
        let end = start + length;
        cells.push(Cell { value: text::composed(value.trim()), span: start..end });
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
        if !text[end..].starts_with(delimiter) {
            let row = Row { line: row_line, cells: std::mem::take(&mut cells) };
            if row.values().any(|value| !value.is_empty()) {
                rows.push(row);
            }
            line += 1;
            row_line = line;
        }
        if end == text.len() {
            return (rows, fault);
        }
    }
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + inside[from..].find('"')?;
        if !inside[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn what_a_csv_writer_wrote_reads_back(table in vec(vec("a[é,;\"\n\r ]{0,4}b", 3), 1..5)) {
            let mut writer = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
            table.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let rows = split(&text, ';', true).0;
            prop_assert_eq!(Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.values()))), table);
        }

        #[test]
        fn cells_lie_in_order_in_any_text(text in "[aé,\"\n\r ]{0,20}") {
            let mut last = 0;
            for cell in split(&text, ',', true).0.into_iter().flat_map(|row| row.cells) {
                prop_assert!(last <= cell.span.start && text.get(cell.span.clone()).is_some());
                last = cell.span.end;
            }
        }
    }
}
