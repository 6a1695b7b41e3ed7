//! Turns a workbook's first visible sheet into the CSV that a spreadsheet would save.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use roxmltree::{Document, Node, ParsingOptions};

use super::{LARGEST_SHEET, guarded, is_number, line, ods, xlsx};
use crate::base::{archive, text};

pub const ADVICE: &str = "Save it as .xlsx, .ods or CSV, with no password";
/// As many as Excel has.
const MOST_ROWS: usize = 1 << 20;
/// In the filled rows, each as long as the longest.
const MOST_CELLS: usize = 2_000_000;
const MOST_XML_NODES: u32 = 8_000_000;

/// The cells that hold anything, by row and column, both from 0.
#[derive(Default)]
pub struct Grid {
    rows: BTreeMap<usize, Vec<String>>,
    width: usize,
    bytes: u64,
}

impl Grid {
    pub fn set(&mut self, row: usize, column: usize, value: &str) -> anyhow::Result<()> {
        if value.is_empty() {
            return Ok(());
        }
        self.width = self.width.max(column.saturating_add(1));
        self.bytes += value.len() as u64;
        let height = self.rows.len() + usize::from(!self.rows.contains_key(&row));
        ensure!(
            row < MOST_ROWS
                && self.width.saturating_mul(height) <= MOST_CELLS
                && self.bytes <= LARGEST_SHEET.as_bytes(),
            "its first sheet has over {MOST_CELLS} cells or {LARGEST_SHEET} of text. Copy the table \
             into a new workbook"
        );
        let cells = self.rows.entry(row).or_default();
        cells.resize(cells.len().max(column + 1), String::new());
        // Text that was safe in the workbook must not become a formula in `upload.csv`.
        cells[column] =
            if value == "-" || is_number(value) { value.into() } else { guarded(value) };
        Ok(())
    }
}

pub fn as_csv(path: &Path) -> anyhow::Result<String> {
    let mut grid = Grid::default();
    match (part(path, "xl/workbook.xml")?, part(path, "content.xml")?) {
        (Some(workbook), _) => xlsx::read(path, &workbook, &mut grid)?,
        (_, Some(content)) => ods::read(&content, &mut grid)?,
        _ => bail!("it is a zip file, but no workbook that can be read. {ADVICE}"),
    }
    ensure!(!grid.rows.is_empty(), "its first sheet is empty. Move the table's sheet to the front");
    let (mut csv, mut written) = (String::new(), 0);
    for (row, mut cells) in grid.rows {
        cells.resize(grid.width, String::new());
        csv.extend(["\r\n".repeat(row - written), line(&cells)]);
        written = row;
    }
    Ok(csv + "\r\n")
}

/// The text of one file in the workbook.
pub fn part(path: &Path, name: &str) -> anyhow::Result<Option<String>> {
    let found = archive::read(path, &|it| it.eq_ignore_ascii_case(name), LARGEST_SHEET);
    let found = found.map_err(|error| anyhow!("it {error}. Copy the table into a new workbook"))?;
    Ok(found.first().map(|bytes| text::utf8(bytes).into_owned()))
}

pub fn parse(xml: &str) -> anyhow::Result<Document<'_>> {
    let options = ParsingOptions { nodes_limit: MOST_XML_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).ok();
    document.with_context(|| format!("it is damaged or too large, or has a password. {ADVICE}"))
}

/// The elements below `node` with that name, in any namespace.
pub fn all<'a>(node: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |it| it.has_tag_name(name))
}

/// In any namespace. It is empty if it is absent.
pub fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> &'a str {
    node.attributes().find(|it| it.name() == name).map_or("", |it| it.value())
}

/// A number as it is stored, cut to the 15 digits that a spreadsheet keeps. A longer one was rounded,
/// which its exponent tells.
pub fn plain_number(stored: f64) -> String {
    let kept = format!("{stored:.14e}").parse().unwrap_or(stored);
    if kept.abs() < 1e15 { kept.to_string() } else { format!("{kept:E}").replace('E', "E+") }
}

pub fn uncalculated(row: usize) -> anyhow::Error {
    anyhow!(
        "row {} has a formula that was never calculated. Open the file in a spreadsheet, \
         recalculate it, and save it",
        row.saturating_add(1)
    )
}
