//! Reads Excel's workbooks (ECMA-376, part 1).

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use regex::{Captures, Regex};
use roxmltree::Node;

use super::workbook::{ADVICE, Grid, all, attribute, parse, part, plain_number, uncalculated};

/// `_x000D_` stands for a character in a cell's text.
pub static CHARACTER_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("_x([[:xdigit:]]{4})_").expect("it is valid"));
/// The words, colours, conditions and padding in a number format, and its cases after the first.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"]*"|\[[^\]]*\]|[_*].|\\[^-]|\\|;.*|general"#).expect("it is valid")
});
/// Excel allows no more.
const LONGEST_FORMAT: usize = 255;

pub fn read(path: &Path, workbook: &str, grid: &mut Grid) -> anyhow::Result<()> {
    let links = part(path, "xl/_rels/workbook.xml.rels")?.unwrap_or_default();
    let (workbook, links) = (parse(workbook)?, parse(&links)?);
    let links_to = |kind| {
        all(links.root(), "Relationship").filter(move |it| attribute(*it, "Type").ends_with(kind))
    };
    let follow = |link: Option<Node>| {
        let target = link.map_or("", |it| it.attribute("Target").unwrap_or_default());
        let name = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
        anyhow::Ok(part(path, &name)?.unwrap_or_else(|| "<absent/>".to_owned()))
    };
    let sheets: HashMap<_, _> =
        links_to("/worksheet").map(|it| (attribute(it, "Id"), it)).collect();
    let mut visible = all(workbook.root(), "sheet")
        .filter(|it| ["", "visible"].contains(&attribute(*it, "state")));
    let sheet = follow(visible.find_map(|it| sheets.get(attribute(it, "id")).copied()))?;
    let strings = follow(links_to("/sharedStrings").next())?;
    let strings: Vec<_> = all(parse(&strings)?.root(), "si").map(text_of).collect();
    let formats = formats(parse(&follow(links_to("/styles").next())?)?.root());
    let is_set = |element, name| {
        all(workbook.root(), element).any(|it| ["1", "true"].contains(&attribute(it, name)))
    };
    let epoch =
        if is_set("workbookPr", "date1904") { date(1904, 1, 1) } else { date(1899, 12, 30) };
    // A library that cannot calculate writes 0, and asks the spreadsheet to do it.
    let placeholder = is_set("calcPr", "fullCalcOnLoad").then_some("0");

    let (sheet, mut next_row) = (parse(&sheet)?, 0);
    for cells in
        all(sheet.root(), "sheetData").take(1).flat_map(|it| it.children()).filter(Node::is_element)
    {
        let row =
            attribute(cells, "r").parse().map_or(next_row, |it: u32| it.saturating_sub(1) as usize);
        let mut next_column = 0;
        for cell in cells.children().filter(|it| it.has_tag_name("c")) {
            let column = column_in(attribute(cell, "r")).unwrap_or(next_column);
            let (kind, stored) = (attribute(cell, "t"), all(cell, "v").find_map(|it| it.text()));
            if all(cell, "f").any(|_| stored.map_or(kind != "str", |_| stored == placeholder)) {
                return Err(uncalculated(row));
            }
            let value = match (kind, stored.unwrap_or_default()) {
                ("inlineStr", _) => text_of(cell),
                (_, "") => String::new(),
                ("s", index) => {
                    (index.trim().parse().ok().and_then(|it: usize| strings.get(it)).cloned())
                        .with_context(|| format!("it is damaged. {ADVICE}"))?
                }
                ("b", truth) => if truth == "0" { "FALSE" } else { "TRUE" }.to_owned(),
                ("" | "n", number) => {
                    let format = formats.get(attribute(cell, "s").parse().unwrap_or(0));
                    shown(number, format.map_or("", String::as_str), epoch.into())
                        .unwrap_or(number.into())
                }
                (_, text) => text.to_owned(),
            };
            grid.set(row, column, &value)?;
            next_column = column + 1;
        }
        next_row = row + 1;
    }
    Ok(())
}

/// 1 for `B7`.
fn column_in(place: &str) -> Option<usize> {
    let letters = place.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}

/// Without the guide to pronunciation that Japanese text carries.
fn text_of(string: Node) -> String {
    let runs = all(string, "t").filter(|it| it.parent().is_some_and(|it| !it.has_tag_name("rPh")));
    let text: String = runs.filter_map(|it| it.text()).collect();
    let character = |code: &Captures| {
        String::from_iter(u32::from_str_radix(&code[1], 16).ok().and_then(char::from_u32))
    };
    CHARACTER_CODE.replace_all(&text, character).into_owned()
}

/// The number format of each style, in lower case and without decoration.
fn formats(styles: Node) -> Vec<String> {
    let own = all(styles, "numFmts").take(1).flat_map(|it| all(it, "numFmt"));
    let own: HashMap<_, _> =
        own.map(|it| (attribute(it, "numFmtId"), attribute(it, "formatCode"))).collect();
    let each = all(styles, "cellXfs").take(1).flat_map(|it| all(it, "xf")).map(|style| {
        let id = attribute(style, "numFmtId");
        let code = match (own.get(id), id.parse()) {
            (Some(code), _) if code.len() <= LONGEST_FORMAT => code,
            (_, Ok(9 | 10)) => "%",
            (_, Ok(14..=22 | 27..=36 | 45..=47 | 50..=58)) => "y",
            _ => "",
        };
        DECORATION.replace_all(&code.to_lowercase(), "").into_owned()
    });
    each.collect()
}

/// A number keeps its own decimals, and takes from its format only what changes its meaning.
fn shown(stored: &str, format: &str, epoch: DateTime) -> Option<String> {
    let value: f64 = stored.trim().parse().ok()?;
    let plain = plain_number(value);
    if format.contains(['y', 'm', 'd', 'h', 's']) {
        let seconds = SignedDuration::from_secs((value * 86_400.0).round() as i64);
        let time = epoch.checked_add(seconds).ok()?;
        let time = if value < 1.0 { time.time().to_string() } else { time.to_string() };
        let is_day = value.fract() == 0.0 && !format.contains('h');
        Some(if is_day { time.replace("T00:00:00", "") } else { time.replace('T', " ") })
    } else if format.contains('%') {
        Some(plain_number(value * 100.0) + "%")
    } else if format.chars().all(|c| "0-".contains(c))
        && plain.bytes().all(|it| it.is_ascii_digit())
    {
        // An id such as `0042` or `2026-0042`, which is filled in from the right.
        let mut digits = plain.chars().rev();
        let fill = |c| if c == '0' { digits.next().unwrap_or(c) } else { c };
        let mut filled: Vec<_> = format.chars().rev().map(fill).collect();
        filled.extend(digits);
        Some(filled.into_iter().rev().collect())
    } else {
        Some(plain)
    }
}
