//! Splits delimited text into cells that remember where they stood, which a CSV reader forgets.

use std::ops::Range;

use crate::base::text;

pub struct Cell {
    /// Without its quotes and the blanks around it.
    pub value: String,
    pub span: Range<usize>,
}

pub struct Row {
    pub line: usize,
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

/// The rows that hold anything. The error is the line of a quote that is never closed.
pub fn split(text: &str, delimiter: char) -> Result<Vec<Row>, usize> {
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    let (mut start, mut line, mut row_line) = (0, 1, 1);
    loop {
        let rest = &text[start..];
        let (mut value, quoted_length) = match rest.trim_start_matches(' ').strip_prefix('"') {
            Some(inside) => {
                let close = closing_quote(inside).ok_or(line)?;
                line += inside[..close].matches('\n').count();
                (inside[..close].replace("\"\"", "\""), rest.len() - inside.len() + close + 1)
            }
            None => (String::new(), 0),
        };
        let bare = rest[quoted_length..].split([delimiter, '\r', '\n']).next().unwrap_or_default();
        value += bare;
        let end = start + quoted_length + bare.len();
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
            return Ok(rows);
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
            let rows = split(&text, ';').unwrap();
            prop_assert_eq!(Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.values()))), table);
        }

        #[test]
        fn cells_lie_in_order_in_any_text(text in "[aé,\"\n\r ]{0,20}") {
            let mut last = 0;
            for cell in split(&text, ',').into_iter().flatten().flat_map(|row| row.cells) {
                prop_assert!(last <= cell.span.start && text.get(cell.span.clone()).is_some());
                last = cell.span.end;
            }
        }
    }
}
