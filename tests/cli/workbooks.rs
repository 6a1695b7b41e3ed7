//! Rosters and decisions that are kept as `.xlsx` or `.ods` workbooks.

use crate::classes::{ADD, class, upload_of, with_roster, zip};
use crate::common::{Outcome, Workspace};
use crate::records::small_class;

/// The styles are a plain one, `0000`, a time, a percentage, points out of 20, and `0000-00`.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0000"/>
    <numFmt numFmtId="165" formatCode="General&quot; days / 20&quot;;[Red]0"/>
    <numFmt numFmtId="166" formatCode="0000\-00"/></numFmts>
    <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="9"/><xf numFmtId="165"/>
    <xf numFmtId="166"/></cellXfs></styleSheet>"#;
const STRINGS: &str = "<sst><si><t>student</t></si><si><t>score</t></si>\
    <si><r><t>山</t></r><r><t>田_x0021_</t></r><rPh><t>ヤマダ</t></rPh></si></sst>";

/// The rows are those of its second sheet, and the first is hidden.
fn xlsx(settings: &str, rows: &str) -> Vec<u8> {
    let workbook = format!(
        r#"<workbook xmlns:r="r">{settings}<sheets><sheet state="hidden" r:id="a"/><sheet r:id="b"/></sheets></workbook>"#
    );
    let links = r#"<Relationships><Relationship Id="a" Type="x/worksheet" Target="one.xml"/>
        <Relationship Id="b" Type="x/worksheet" Target="/xl/two.xml"/>
        <Relationship Type="x/styles" Target="styles.xml"/>
        <Relationship Type="x/sharedStrings" Target="strings.xml"/></Relationships>"#;
    zip(&[
        ("xl/workbook.xml", &*workbook),
        ("xl/_rels/workbook.xml.rels", links),
        ("xl/one.xml", "<worksheet><sheetData><row><c><v>1</v></c></row></sheetData></worksheet>"),
        ("xl/two.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        ("xl/styles.xml", STYLES),
        ("xl/strings.xml", STRINGS),
    ])
}

fn texts(cells: &[&str]) -> String {
    cells.iter().map(|it| format!(r#"<c t="inlineStr"><is><t>{it}</t></is></c>"#)).collect()
}

fn ods(rows: &str) -> Vec<u8> {
    zip(&[(
        "content.xml",
        format!("<content><spreadsheet><table>{rows}</table></spreadsheet></content>"),
    )])
}

fn decided(book: Vec<u8>) -> Outcome {
    Workspace::new()
        .write("book", book)
        .report(&small_class(), &["--decisions", "book", "--format", "csv"])
}

#[test]
fn an_excel_roster_is_uploaded_as_the_csv_that_it_shows() {
    let rows = format!(
        r#"<row>{}</row><row r="3">{}</row>
        <row><c s="1"><v>42</v></c><c t="s"><v>2</v></c><c s="2"><v>46090.875</v></c><c s="3"><v>0.07</v></c></row>
        <row r="6"><c><f>B1</f><v>2.026123456E9</v></c>{}<c r="D6"><v>0.30000000000000004</v></c></row>
        <row><c s="5"><v>202607</v></c><c t="str"><f>B1</f><v/></c></row><row r="99999"><c r="XFD99999" s="1"/></row>"#,
        texts(&["Lab 2, spring"]),
        texts(&["id", "name", "seen", "part"]),
        texts(&["=1+1"]),
    );
    let files = class(&[("0042/add.sh", ADD), ("2026123456/add.sh", ADD)]);
    let filled = "\u{feff}\"Lab 2, spring\",,,\r\n\r\nid,name,seen,part,Grade\r\n\
                  0042,山田!,2026-03-09 21:00:00,7%,100\r\n\r\n2026123456,'=1+1,,0.3,100\r\n2026-07,,,,0\r\n";
    assert_eq!(upload_of(&files, xlsx("", &rows)), filled);
    assert!(files.read("graded/results.json").contains("\"=1+1\""));
    let from_1904 = xlsx(r#"<workbookPr date1904="1"/>"#, &rows.replace("46090", "44628"));
    assert_eq!(upload_of(&files, from_1904), filled);
}

#[test]
fn a_libreoffice_roster_repeats_its_cells_and_leaves_out_notes() {
    let rows = r#"<table-row><table-cell><p>id</p></table-cell><covered-table-cell/><table-cell><p>name</p></table-cell></table-row>
        <table-row number-rows-repeated="2"><table-cell number-columns-repeated="16384"/></table-row>
        <table-row><table-cell value-type="float" value="42"><p>0042</p></table-cell>
        <table-cell number-columns-repeated="2"><annotation><p>absent</p></annotation><p>A<s/><span>B</span></p></table-cell></table-row>
        <table-row><table-cell value-type="float" value="2026123456"><p>2,03E+09</p></table-cell>
        <table-cell value-type="date" date-value="2026-03-09T21:00:00"><p>09.03.26</p></table-cell></table-row>
        <table-row number-rows-repeated="1048570"><table-cell number-columns-repeated="16384"/></table-row>"#;
    assert_eq!(
        upload_of(&class(&[("0042/add.sh", ADD)]), ods(rows)),
        "\u{feff}id,,name,Grade\r\n\r\n\r\n0042,A B,A B,100\r\n2026123456,2026-03-09 21:00:00,,0\r\n"
    );
}

fn scored(settings: &str, score: &str) -> Vec<u8> {
    let header = format!(r#"<c t="s"><v>0</v></c><c t="s"><v>1</v></c>{}"#, texts(&["comment"]));
    let first = format!(r#"<c><v>42</v></c><c/>{}"#, texts(&["- two\nlines"]));
    xlsx(
        settings,
        &format!("<row>{header}</row><row>{first}</row><row>{}{score}</row>", texts(&["s10"])),
    )
}

#[test]
fn decisions_take_a_formulas_value_with_all_its_decimals() {
    let outcome = decided(scored("", r#"<c s="4"><f>137/8</f><v>17.125</v></c>"#));
    outcome.exits(0).says("s10,Mina Seo,,100,17.125,").says(",'- two");
}

#[test]
fn a_workbook_that_could_give_a_wrong_grade_is_refused_with_the_cause() {
    let endless = r#"<table-row number-rows-repeated="1000000">
        <table-cell number-columns-repeated="16384"><p>x</p></table-cell></table-row>"#;
    let nested = "<row>".repeat(200_000) + &"</row>".repeat(200_000);
    for (book, complaint) in [
        (scored("", r#"<c s="3"><v>0.5</v></c>"#), "line 3: `score` is `50%`"),
        (scored("", r#"<c s="2"><v>46090</v></c>"#), "`score` is `2026-03-09`"),
        (scored("", r#"<c t="e"><f>A1</f><v>#REF!</v></c>"#), "`score` is `#REF!`"),
        (scored("", "<c><f>1+1</f><v/></c>"), "row 3 has a formula that was never calculated"),
        (
            scored(r#"<calcPr fullCalcOnLoad="1"/>"#, "<c><f>1+1</f><v>0</v></c>"),
            "never calculated",
        ),
        (scored("", r#"<c t="s"><v>9</v></c>"#), "damaged"),
        (xlsx("", &nested), "first sheet is empty"),
        (ods(endless), "over 2000000 cells"),
        (ods("<table-row>"), "damaged"),
        (zip(&[("a.csv", "student")]), "no workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".to_vec(), "Save it as .xlsx"),
    ] {
        decided(book).exits(2).says("cannot use book").says(complaint);
    }
    let long_id = xlsx("", "<row><c><v>20261234567890100</v></c></row>");
    with_roster(&class(&[("s1/add.sh", ADD)]), long_id, &[]).exits(2).says("rounded");
}

#[test]
fn the_judges_own_workbook_is_a_roster() {
    let files = class(&[("0042/add.sh", ADD)]);
    upload_of(&files, "0042,A_x0041_ <&>\n43,B");
    let upload = upload_of(&files, std::fs::read(files.path("graded/grades.xlsx")).unwrap());
    assert!(upload.contains("\r\n0042,A_x0041_ <&>,100,100,100,,\r\n43,B,0,0,100,"), "{upload}");
}
