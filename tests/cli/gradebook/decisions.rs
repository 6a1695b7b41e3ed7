//! `decisions.csv`: what its rows do, and how it is read.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{HEADER, attention, drawn, grades, plain, students, unzipped};
use crate::common::Workspace;
use crate::records::{class, result, small_class};

#[test]
fn an_override_escapes_the_penalty_and_an_adjustment_comes_last() {
    let files = Workspace::new();
    files.write("assignment.toml", "late.percent_per_day = 25");
    let rows = "s1,add,90,,,,\ns1,,,,2,,\n\
                s2,add,,5,1,,\n\
                s3,add,,-500,,,\ns3,,,-1.5,,,\n\
                s4,,50,+2,4,,\n\
                s5,,,-500,,,\n";
    files.write("decisions.csv", HEADER.to_owned() + rows);
    assert_eq!(
        grades(&drawn(&files, &plain(&["s1", "s2", "s3", "s4", "s5"]))),
        ["s1 90 50 = 140", "s2 65 100 = 165", "s3 0 100 = 98.5", "s4 0 0 = 52", "s5 80 100 = 0"]
    );
}

#[test]
fn every_report_shows_the_steps() {
    let files = Workspace::new();
    files.write("assignment.toml", "late.percent_per_day = 10");
    files.write("decisions.csv", HEADER.to_owned() + "s1,add,,+3,2,,Nice try");
    let record = plain(&["s1"]);
    files.report(&record, &["--out", "out"]).exits(0).says("s1 180 -16 (2 days) +3 167");
    for format in ["csv", "markdown", "gradescope"] {
        let outcome = files.report(&record, &["--format", format]);
        outcome.says("add: judged 80, 2 days late: -16 (20%), adjusted by +3").says("167");
    }
    let workbook = unzipped(&files, "out/grades.xlsx");
    assert!(workbook["xl/styles.xml"].contains(" / 200"), "the total's maximum");
    let breakdown = roxmltree::Document::parse(&workbook["xl/worksheets/sheet4.xml"]).unwrap();
    let row = breakdown.descendants().find(|node| node.attribute("r") == Some("2")).unwrap();
    let cells: Vec<_> =
        row.descendants().filter(|it| it.is_text()).flat_map(|it| it.text()).collect();
    assert_eq!(cells[..8], ["s1", "add", "100", "80", "2", "16", "3", "67"]);
    assert_eq!(cells[9], "Nice try");
}

#[test]
fn an_override_answers_an_open_item_until_it_is_withdrawn() {
    let files = Workspace::new();
    let mut open = result("add", None);
    (open["status"], open["verdict"]) = (json!("several_candidates"), json!(null));
    let mut record = class([("s1", "", vec![open])]);
    record["class"]["attention"] =
        json!([{"kind": "several_candidates", "student": "s1", "problem": "add", "message": "?"}]);
    let adjusted = drawn(files.write("decisions.csv", "student,problem,adjust\ns1,add,5"), &record);
    assert_eq!(grades(&adjusted), ["s1 - = -"]);
    let decided = drawn(files.write("decisions.csv", "student,problem,score\ns1,add,70"), &record);
    assert_eq!(grades(&decided), ["s1 70 = 70"]);
    assert_eq!(attention(&decided, "several_candidates").len(), 0);
    let withdrawn = drawn(files.write("decisions.csv", "student"), &decided.record());
    assert_eq!(grades(&withdrawn), ["s1 - = -"]);
    assert_eq!(attention(&withdrawn, "several_candidates").len(), 1);
}

#[test]
fn an_override_of_work_that_has_changed_needs_attention() {
    let (files, mut record) = (Workspace::new(), plain(&["s1"]));
    let work = drawn(&files, &record).result()["work"].as_str().unwrap().to_owned();
    files.write("decisions.csv", format!("student,problem,score,work\ns1,add,95,{work}\n"));
    record["results"][0]["sources"][0]["name"] = json!("sol-1.cpp");
    record["results"][1]["sources"][0]["text"] = json!("another problem's");
    assert_eq!(attention(&drawn(&files, &record), "work_changed").len(), 0);
    record["results"][0]["sources"][0]["text"] = json!("int main() {}");
    let outcome = drawn(&files, &record);
    let notice = attention(&outcome, "work_changed").remove(0);
    assert!(
        notice.contains("line 2") && notice.ends_with(outcome.result()["work"].as_str().unwrap())
    );
    assert_eq!(grades(&outcome), ["s1 95 100 = 195"]);
}

#[test]
fn a_student_is_found_by_any_id_and_a_team_by_its_name() {
    let files = Workspace::new();
    let record = students(&[
        ("0042", json!({})),
        ("7", json!({"other_ids": ["mseo@example.org"]})),
        ("8", json!({"team": "Team 7"})),
        ("9", json!({"team": "Team 7"})),
    ]);
    files.write(
        "decisions.csv",
        "student,problem,score\n42,ADD,1\nMSeo@example.org,add,2\nteam 7,add,3",
    );
    assert_eq!(
        grades(&drawn(&files, &record)),
        ["0042 1 100 = 101", "7 2 100 = 102", "8 3 100 = 103", "9 3 100 = 103"]
    );
}

#[test]
fn a_row_that_could_give_a_wrong_grade_is_an_error_with_its_line() {
    for (rows, complaint) in [
        ("s9,add,1\n\ns11,add,1", "line 4: no student has the id `s11`"),
        (
            "Mina Seo,add,1",
            "line 2: no student has the id `Mina Seo`. If you mean Mina Seo, write s10",
        ),
        ("s9,sub,1", "line 2: `sub` is no problem or manual column; there are add, mul"),
        (",add,1", "line 2: the row names no student"),
        ("s9,add,1\nS9,add,2", "line 3: it conflicts with line 2"),
        ("s9,,,-5,,,Absent\ns9,,,-5,,,No name", "give their sum"),
        ("s9,add,18/20", "line 2: `score` is `18/20`, which is not a number"),
        ("s9,add,NaN", "not a number"),
        ("s9,add,-5", "use `adjust`"),
        ("s9,add,\"1,250\"", "thousands or decimals"),
        ("s9,add,17,5,,,,", "line 2: the row has 8 cells"),
        ("s9,add,17,5,,,,Good", "line 2: the row has 8 cells"),
        ("s9,add,1,,,,\"Good\ns10,add,2", "line 2: a quote is never closed"),
        ("s9,add,1,,,,\"Good\ns10,add,2,,,,\"Slow, but right\"", "line 2: text follows the quote"),
        ("s9,add,1,,,,\"Good\ns10,add,2,,,,Off by 5\"", "line 2: a row about s10 lies within"),
    ] {
        let files = Workspace::new();
        files.write("decisions.csv", HEADER.to_owned() + rows);
        let outcome = files.report(&small_class(), &["--out", "out"]);
        outcome.exits(2).says("cannot use decisions.csv").says(complaint);
        assert!(!files.path("out").exists());
    }
    for (content, complaint) in [
        ("s9,add,18", "no `student` column"),
        ("student,problem,scores\ns9,add,18", "If you mean `score`"),
        ("student,problem,Grade\ns9,add,18", "If you mean `score`"),
        ("student,score,Score\ns9,1,2", "two columns are `score`"),
        ("student,Task,score\ns9,Lab 1,5", "line 1: the column `Task` would not be read"),
        ("student,Aufgabe,score\ns9,ADD,5", "line 2: the column `Aufgabe` names the problem"),
        ("student,problem,score,\ns10,mul,1,\ns9,,5,add", "line 3: the column `` names"),
        ("s9,add,5\nstudent,problem,score\ns10,add,5", "line 1: a row about s9 lies above"),
        ("student,score,comment\ns9,17,5", "`17,5` could be one number"),
        ("student;score\ns9;17,5\ns10;1.250", "line 3: `score` is `1.250`, which could be"),
    ] {
        let files = Workspace::new();
        files.write("decisions.csv", content).report(&small_class(), &[]).exits(2).says(complaint);
    }
}

#[test]
fn a_typed_comment_may_hold_commas_and_a_column_of_names_is_passed_over() {
    let files = Workspace::new();
    files.write(
        "decisions.csv",
        "Name,Student ID,Score,Comment\nOne,s1,17,Good, but slow, and late",
    );
    let student = &drawn(&files, &plain(&["s1"])).exits(0).record()["class"]["students"][0];
    assert_eq!(student["comments"], json!(["Good, but slow, and late"]));
    assert_eq!(student["total"], 17.0);
}

#[test]
fn what_only_resembles_a_slip_is_read_as_typed() {
    let files = Workspace::new();
    let rows = "Course,CS 1,2026\nstudent,problem,score,section,comment\n\
                s1,add,5,mul,\"Good\" work\ns2,,7,add,\"Try\n1,2,3\"\n";
    let outcome = drawn(files.write("decisions.csv", rows), &plain(&["s1", "s2"]));
    assert_eq!(grades(&outcome), ["s1 5 100 = 105", "s2 80 100 = 7"]);
    assert_eq!(outcome.result()["comments"], json!(["\"Good\" work"]));
    for rows in ["student;score\ns1;1,250", "student;score\ns1;1.250", "student,score\ns1,1.250"] {
        let outcome = drawn(files.write("decisions.csv", rows), &plain(&["s1"]));
        assert_eq!(grades(&outcome), ["s1 80 100 = 1.25"]);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 60, rng_seed: RngSeed::Fixed(1981), failure_persistence: None, ..Config::default()
    })]
    #[test]
    fn the_same_decisions_give_the_same_grades_however_they_are_saved(
        delimiter in prop::sample::select(vec![b',', b';', b'\t']),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        order in Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle(),
        [has_mark, is_utf16, has_commas, has_gaps, has_title, is_upper, is_quoted] in any::<[bool; 7]>(),
    ) {
        let table = [
            ["student", "problem", "score", "adjust", "days late", "comment"],
            ["s1", "add", "17.5", "", "", "좋아요; a, b\t\"c\""],
            ["s2", "", "", "-2.25", "1", ""],
        ];
        let mut text = String::from(if has_mark || is_utf16 { "\u{feff}" } else { "" });
        if has_title {
            text += &format!("Lab 2, decisions{line_end}");
        }
        for (nth, row) in table.iter().enumerate() {
            let cells = order.iter().map(|&column| match column {
                _ if nth == 0 && is_upper => row[column].to_uppercase(),
                2 | 3 if has_commas => row[column].replace('.', ","),
                _ => row[column].to_owned(),
            });
            let style = if is_quoted { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
            let mut writer =
                csv::WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(Vec::new());
            writer.write_record(cells).unwrap();
            text += &String::from_utf8(writer.into_inner().unwrap()).unwrap().replace('\n', line_end);
            if has_gaps {
                text += &format!("{line_end}{}{line_end}", char::from(delimiter).to_string().repeat(5));
            }
        }
        let bytes = match is_utf16 {
            true => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            false => text.into_bytes(),
        };
        let files = Workspace::new();
        files.write("assignment.toml", "late.percent_per_day = 10").write("decisions.csv", bytes);
        let outcome = drawn(&files, &plain(&["s1", "s2"]));
        prop_assert_eq!(grades(&outcome), ["s1 17.5 100 = 117.5", "s2 72 90 = 159.75"]);
        prop_assert_eq!(&outcome.result()["comments"][0], table[1][5]);
    }
}
