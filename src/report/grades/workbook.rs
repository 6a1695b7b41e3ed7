//! Writes tables as an `.xlsx` workbook (ECMA-376, part 1): a zip of XML parts.

use std::io::{self, BufWriter, Write};

use super::Value;
use crate::base::archive::Packer;
use crate::base::sheet;
use crate::base::text::clip;
use crate::base::units::decimal;
use crate::base::xml::{DECLARATION, escaped};
use crate::report::inert;

/// Excel's limit, less the header.
const ROWS_IN_A_SHEET: usize = 1_048_575;
const COLUMNS_IN_A_SHEET: usize = 16_384;
/// Excel holds 32,767 UTF-16 units, and a character takes up to two.
const LONGEST_CELL: usize = 16_000;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
/// Places in the list of styles, which [`Workbook::maxima`] continues.
const PLAIN: usize = 0;
/// The text format keeps an id's zeros even after its cell is edited.
const ID: usize = 1;
const HEADING: usize = 2;
const FIRST_OUT_OF: usize = 3;
/// The formats below this are Excel's own.
const FIRST_FORMAT: usize = 164;

pub struct Workbook {
    packer: Packer,
    rows_in_a_sheet: usize,
    /// Each sheet's name, and the range of its filter.
    sheets: Vec<(String, String)>,
    /// Each has a style that shows `18 / 20`, while the cell's value stays the number 18.
    maxima: Vec<String>,
}

impl Workbook {
    pub fn new() -> io::Result<Self> {
        let packer = Packer::new("")?;
        Ok(Self { packer, rows_in_a_sheet: ROWS_IN_A_SHEET, sheets: vec![], maxima: vec![] })
    }

    /// Rows that do not fit go on in `name 2`, `name 3` and so on.
    pub fn add(
        &mut self,
        name: &str,
        titles: &[&str],
        rows: &mut dyn Iterator<Item = Vec<Value>>,
    ) -> io::Result<()> {
        if titles.len() > COLUMNS_IN_A_SHEET {
            return Err(io::Error::other("there are more columns than a sheet holds"));
        }
        let (mut rows, first) = (rows.peekable(), self.sheets.len());
        let letters: Vec<_> = (0..titles.len()).map(column_letters).collect();
        while self.sheets.len() == first || rows.peek().is_some() {
            let nth = self.sheets.len() + 1;
            let mut out =
                BufWriter::new(self.packer.start(&format!("xl/worksheets/sheet{nth}.xml"))?);
            write!(
                out,
                r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0"><pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/></sheetView></sheetViews><cols>"#
            )?;
            for (title, at) in titles.iter().zip(1..) {
                let width = column_width(title);
                write!(out, r#"<col min="{at}" max="{at}" width="{width}" customWidth="1"/>"#)?;
            }
            write!(out, "</cols><sheetData>")?;
            let (header, mut row) = (titles.iter().map(|&it| it.into()).collect(), 0);
            for values in [header].into_iter().chain(rows.by_ref().take(self.rows_in_a_sheet)) {
                row += 1;
                write!(out, r#"<row r="{row}">"#)?;
                for ((value, title), column) in values.iter().zip(titles).zip(&letters) {
                    let style = match value {
                        _ if row == 1 => HEADING,
                        Value::OutOf(_, most) if *most > 0.0 => out_of(*most, &mut self.maxima),
                        _ if *title == "student" => ID,
                        _ => PLAIN,
                    };
                    if let Some(rest) = typed_content(value) {
                        write!(out, r#"<c r="{column}{row}" s="{style}"{rest}</c>"#)?;
                    }
                }
                write!(out, "</row>")?;
            }
            let range = format!("$A$1:${}${row}", letters.last().map_or("A", String::as_str));
            write!(
                out,
                r#"</sheetData><autoFilter ref="{}"/></worksheet>"#,
                range.replace('$', "")
            )?;
            out.into_inner()?;
            let part = nth - first;
            self.sheets
                .push((if part == 1 { name.into() } else { format!("{name} {part}") }, range));
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        let relations = format!("{SCHEMAS}/officeDocument/2006/relationships");
        let link = |id: usize, kind: &str, target: &str| {
            format!(r#"<Relationship Id="rId{id}" Type="{relations}/{kind}" Target="{target}"/>"#)
        };
        let links = |all: &str| {
            format!(
                r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#
            )
        };
        let typed = |part: &str, kind: &str| {
            format!(
                r#"<Override PartName="/xl/{part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>"#
            )
        };
        let mut types = typed("workbook.xml", "sheet.main") + &typed("styles.xml", "styles");
        let mut parts = link(self.sheets.len() + 1, "styles", "styles.xml");
        let (mut sheets, mut filters) = (String::new(), String::new());
        for (at, (name, range)) in self.sheets.iter().enumerate() {
            let (id, part) = (at + 1, format!("worksheets/sheet{}.xml", at + 1));
            types += &typed(&part, "worksheet");
            parts += &link(id, "worksheet", &part);
            sheets += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="rId{id}"/>"#);
            filters += &format!(
                r#"<definedName name="_xlnm._FilterDatabase" localSheetId="{at}" hidden="1">'{name}'!{range}</definedName>"#
            );
        }
        let types = format!(
            r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{types}</Types>"#
        );
        let workbook = format!(
            r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{relations}"><bookViews><workbookView/></bookViews><sheets>{sheets}</sheets><definedNames>{filters}</definedNames></workbook>"#
        );
        for (name, xml) in [
            ("[Content_Types].xml", types),
            ("_rels/.rels", links(&link(1, "officeDocument", "xl/workbook.xml"))),
            ("xl/workbook.xml", workbook),
            ("xl/_rels/workbook.xml.rels", links(&parts)),
            ("xl/styles.xml", styles(&self.maxima)),
        ] {
            write!(self.packer.start(name)?, "{DECLARATION}{xml}")?;
        }
        self.packer.finish(out)
    }
}

/// What follows a cell's style in its XML. An empty cell has none.
fn typed_content(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) | Value::OutOf(number, _) => {
            number.filter(|it| it.is_finite()).map(|it| format!("><v>{it}</v>"))
        }
        Value::Text(text) if text.is_empty() => None,
        Value::Text(text) => {
            let text = escaped(&clip(&inert::document(text), LONGEST_CELL));
            let text = sheet::CHARACTER_CODE.replace_all(&text, "_x005F$0");
            Some(format!(r#" t="inlineStr"><is><t xml:space="preserve">{text}</t></is>"#))
        }
    }
}

fn out_of(maximum: f64, maxima: &mut Vec<String>) -> usize {
    let maximum = decimal(maximum, 2);
    let at = maxima.iter().position(|it| *it == maximum).unwrap_or(maxima.len());
    maxima.extend((at == maxima.len()).then_some(maximum));
    FIRST_OUT_OF + at
}

fn styles(maxima: &[String]) -> String {
    let (mut formats, mut styles) = (String::new(), String::new());
    for (maximum, id) in maxima.iter().zip(FIRST_FORMAT..) {
        formats +=
            &format!(r#"<numFmt numFmtId="{id}" formatCode="General&quot; / {maximum}&quot;"/>"#);
        styles += &format!(
            r#"<xf numFmtId="{id}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>"#
        );
    }
    // Excel takes an empty list for damage.
    format!(include_str!("styles.xml"), formats = formats, styles = styles)
        .replace("<numFmts></numFmts>", "")
}

/// `A` to `Z`, then `AA`.
fn column_letters(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn column_width(title: &str) -> usize {
    match title {
        "message" | "remarks" | "comments" => 70,
        "student" | "name" | "problem" | "test" | "kind" => 20,
        // With room for the filter's button.
        _ => (title.len() + 5).clamp(15, 30),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_beyond_the_limit_go_on_in_further_sheets() {
        for (rows, sheets) in [(0, "T"), (2, "T"), (4, "T,T 2"), (5, "T,T 2,T 3")] {
            let mut workbook = Workbook { rows_in_a_sheet: 2, ..Workbook::new().unwrap() };
            workbook.add("T", &["a"], &mut (0..rows).map(|_| vec!["x".into()])).unwrap();
            assert_eq!(
                Vec::from_iter(workbook.sheets.into_iter().map(|it| it.0)).join(","),
                sheets
            );
        }
        assert_eq!([0, 25, 26, 701, 702].map(column_letters), ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
