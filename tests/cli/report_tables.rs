//! A class's grades on the terminal and in spreadsheets.

use std::io::Read;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::common::Workspace;
use crate::records::{class, result, small_class};

#[test]
fn six_problems_and_hangul_names_fit_eighty_columns() {
    let results = |score| (0..6).map(|nth| result(&format!("boj-1285{nth}"), score)).collect();
    let mut record = class([
        ("2026123456", "남궁민수", results(Some(200.0 / 3.0))),
        ("2026123457", "홍길동", results(None)),
    ]);
    record["class"]["attention"] =
        json!(vec![json!({"kind": "late", "student": "2026123456", "message": ""}); 30]);
    record["class"]["changes"] =
        json!([{"student": "2026123456", "problem": "boj-12850", "before": 50, "after": 66.67}]);
    let outcome = Workspace::new().report(&record, &[]);
    outcome.exits(0).says("#6 boj-12855").says("late (30)").says("and 25 more");
    outcome
        .says("50 → 66.67")
        .says("1 grade is not final")
        .says("0 of 18 tests reused · sandbox: full");
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert!(lines.iter().all(|line| line.width() <= 80), "{}", outcome.stdout);
    assert_eq!([lines[2].width(), lines[3].width()], [lines[0].width(); 2]);
    assert!(lines[2].ends_with("400") && lines[3].ends_with('-'), "{}", outcome.stdout);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let workspace = Workspace::new();
    let outcome = workspace.report(&small_class(), &[]);
    outcome.exits(0).says("\\x1b[31m\\u{202e}");
}

#[test]
fn the_csv_opens_in_excel_and_a_judge_error_is_no_zero() {
    let workspace = Workspace::new();
    let printed = workspace.report(&small_class(), &["--out", "out", "--format", "csv"]).stdout;
    let lines: Vec<_> = printed.lines().collect();
    assert_eq!(lines[0], "student,name,add,mul,total,max_total,late,remarks");
    assert_eq!(lines[1], "0042,홍길동,100,12.5,112.5,200,,");
    assert_eq!(lines[2], "s10,Mina Seo,,100,,200,,add: judge error");
    assert!(lines[3].starts_with("s9,\"'=1+1;'@x"), "{printed}");
    assert_eq!(
        workspace.read("out/grades.csv"),
        format!("\u{feff}{}", printed.replace('\n', "\r\n"))
    );
}

/// The type and the text of a cell, where `n` is a number.
fn cell(sheet: &str, place: &str) -> Option<(String, String)> {
    let document = roxmltree::Document::parse(sheet).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("f")), "a formula");
    let cell = document.descendants().find(|node| node.attribute("r") == Some(place))?;
    let text = cell.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
    Some((cell.attribute("t").unwrap_or("n").to_owned(), text.collect()))
}

#[test]
fn the_workbook_has_ids_as_text_and_scores_as_numbers() {
    let workspace = Workspace::new();
    let mut record = small_class();
    record["results"][0]["tests"][0]["message"] = json!("😀".repeat(40_000));
    workspace.report(&record, &["--out", "out"]).exits(0);
    let file = std::fs::File::open(workspace.path("out/grades.xlsx")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let [grades, tests, attention] = [1, 2, 3].map(|nth| {
        let mut sheet = String::new();
        let name = format!("xl/worksheets/sheet{nth}.xml");
        archive.by_name(&name).unwrap().read_to_string(&mut sheet).unwrap();
        sheet
    });
    let text = |text: &str| Some(("inlineStr".to_owned(), text.to_owned()));
    assert_eq!(cell(&grades, "A2"), text("0042"));
    assert_eq!(cell(&grades, "E2"), Some(("n".into(), "112.5".into())));
    assert_eq!([cell(&grades, "C3"), cell(&grades, "E3")], [None, None]);
    assert!(
        cell(&grades, "B4")
            .is_some_and(|(kind, name)| kind == "inlineStr" && name.starts_with("=1+1"))
    );
    assert_eq!([cell(&tests, "D3"), cell(&tests, "E3")], [text("01"), text("WA")]);
    assert!(cell(&tests, "I2").unwrap().1.encode_utf16().count() <= 32_767);
    assert_eq!(cell(&attention, "D2"), text("the checker crashed"));
}
