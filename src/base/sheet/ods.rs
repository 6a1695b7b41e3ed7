//! Reads LibreOffice's workbooks (OpenDocument 1.3, part 3).

use std::collections::HashSet;

use roxmltree::Node;

use super::workbook::{Grid, all, attribute, parse, plain_number, uncalculated};

/// A longer run of spaces is cut short.
const MOST_SPACES: usize = 32;

pub fn read(content: &str, grid: &mut Grid) -> anyhow::Result<()> {
    let document = parse(content)?;
    let hiding =
        all(document.root(), "table-properties").filter(|it| attribute(*it, "display") == "false");
    let hiding: HashSet<_> =
        hiding.filter_map(|it| Some(attribute(it.parent()?, "name"))).collect();
    let tables = all(document.root(), "spreadsheet").take(1).flat_map(|it| all(it, "table"));
    let first = tables.filter(|it| !hiding.contains(attribute(*it, "style-name"))).take(1);
    let mut row = 0;
    for cells in first.flat_map(|it| all(it, "table-row")) {
        let (height, mut column) = (count(cells, "number-rows-repeated"), 0);
        for cell in cells.children().filter(|it| it.tag_name().name().ends_with("table-cell")) {
            let (width, value) = (count(cell, "number-columns-repeated"), value_of(cell));
            // Most sheets end in millions of repeated empty cells.
            if !value.is_empty() {
                for row in row..row + height {
                    (column..column + width).try_for_each(|it| grid.set(row, it, &value))?;
                }
            } else if !attribute(cell, "formula").is_empty() && !cell.has_children() {
                return Err(uncalculated(row));
            }
            column += width;
        }
        row += height;
    }
    Ok(())
}

fn count(node: Node, name: &str) -> usize {
    attribute(node, name).parse::<u32>().map_or(1, |it| it.max(1) as usize)
}

fn value_of(cell: Node) -> String {
    // A note on the cell has paragraphs too, but further down.
    let paragraphs = cell.children().filter(|it| it.has_tag_name("p"));
    let shown = Vec::from_iter(paragraphs.map(text_of)).join("\n");
    let digits = shown.replace('-', "");
    match (attribute(cell, "value-type"), attribute(cell, "value").parse::<f64>()) {
        ("date", _) => attribute(cell, "date-value").replace('T', " "),
        ("percentage", Ok(value)) => plain_number(value * 100.0) + "%",
        // An id such as `0042` or `2026-0042`.
        (_, Ok(value))
            if value < 1e15 && digits.parse::<u64>().is_ok_and(|it| it as f64 == value) =>
        {
            shown
        }
        ("float" | "currency", Ok(value)) if !shown.starts_with("Err:") => plain_number(value),
        _ if shown.is_empty() => attribute(cell, "string-value").to_owned(),
        _ => shown,
    }
}

fn text_of(paragraph: Node) -> String {
    let pieces = paragraph.descendants().map(|node| match node.tag_name().name() {
        "" if node.is_text() => node.text().unwrap_or_default().to_owned(),
        "s" => " ".repeat(count(node, "c").min(MOST_SPACES)),
        "tab" => "\t".to_owned(),
        "line-break" => "\n".to_owned(),
        _ => String::new(),
    });
    pieces.collect()
}
