//! `--roster` and `upload.csv`.

use crate::classes::{ADD, SUB, class, grid, with_roster};
use crate::common::{Workspace, each};

fn moodle_class() -> Workspace {
    class(&[
        ("One_11_assignsubmission_file/add.sh", ADD),
        ("Two_12_assignsubmission_file/x.sh", ADD),
    ])
}

#[test]
fn a_moodle_worksheet_changes_only_in_its_grades_and_comments() {
    let worksheet = |[one, on_one, three, on_three]: [&str; 4]| {
        format!(
            "\u{feff}Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Feedback comments\"\r\n\
             \"Participant 11\",\"Student One\",\"Submitted for grading - 2 hours late\",{one},15.00,\"a,\n\"\"b\"\"{on_one}\"\r\n\
             \"Participant 12\",\"Student Two\",Submitted,3.00,15.00,\r\n\
             \"Participant 13\",\"Student Three\",\"No submission\",{three},15.00,{on_three}\r\n\
             \"Participant 14\",\"Student Four\",Submitted,,15.00,\r\n"
        )
    };
    let files = moodle_class();
    let student = &with_roster(&files, worksheet([""; 4]), &[]).record()["class"]["students"][0];
    assert_eq!((&student["name"], &student["late"]), (&"Student One".into(), &true.into()));
    let on_one = " [Results: add 100/100; sub 0/100 (problem missing); total 100/200]";
    let on_three =
        "\"[Results: add 0/100 (no submission); sub 0/100 (no submission); total 0/200]\"";
    assert_eq!(files.read("graded/upload.csv"), worksheet(["7.5", on_one, "0", on_three]));
}

#[test]
fn a_translated_worksheet_may_have_its_grade_column_named() {
    let worksheet = |grade| {
        format!("ID,Name,Status,Bewertung,Bestwertung\nTeilnehmer/in11,One,x,{grade},\"15,00\"\n")
    };
    let files = moodle_class();
    for column in [&[][..], &["--grade-column", "Bewertung"]] {
        with_roster(&files, worksheet(""), column).says("not_on_roster");
        assert_eq!(files.read("graded/upload.csv"), worksheet("\"7,5\""));
    }
}

#[test]
fn a_canvas_gradebook_keeps_an_excuse() {
    let gradebook = |one| {
        format!(
            "Student;ID;SIS User ID;Section;Lab 1 (31);Lab 2 (32);Current Score\n\
             ;;;;;Manual Posting;\n    Points Possible;;;;5;20;(read only)\n\
             One, Student;901;s1;A;1;{one};20\nTwo, Student;902;s2;A;2;EX;40\n"
        )
    };
    let files = class(&[("onestudent_901_1_add.sh", ADD), ("onestudent_901_2_sub.sh", SUB)]);
    with_roster(&files, gradebook(""), &[]).exits(2).says("Lab 1 (31), Lab 2 (32)");
    with_roster(&files, gradebook(""), &["--grade-column", "lab 2"]).exits(0);
    assert_eq!(files.read("graded/upload.csv"), gradebook("20"));
}

#[test]
fn a_plain_list_gains_a_column_in_its_own_encoding() {
    let files = class(&[("0042/add.sh", ADD)]);
    let (list, filled) = (
        "1반\r\n\r\n학번\t이름\r\n42\t학생\r\n43\r\n",
        "1반\r\n\r\n학번\t이름\tGrade\r\n42\t학생\t100\r\n43\t\t0\r\n",
    );
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let korean = |text: &str| encoding_rs::EUC_KR.encode(text).0.into_owned();
    with_roster(&files, korean(list), &[]).exits(2).says("--encoding");
    let encoders: [fn(&str) -> Vec<u8>; 2] = [utf16, korean];
    for encode in encoders {
        let outcome = with_roster(&files, encode(list), &["--encoding", "cp949"]);
        assert_eq!(each(&outcome.record()["class"]["students"], "name"), ["학생", ""]);
        assert_eq!(std::fs::read(files.path("graded/upload.csv")).unwrap(), encode(filled));
    }
}

#[test]
fn namesakes_are_joined_by_id() {
    let files = class(&[("S2/add.sh", ADD)]);
    let outcome = with_roster(&files, "s1,Same Name\ns2,Same Name", &["-p", "problems/add"]);
    assert_eq!(grid(&outcome), ["S2 100", "s1 no_submission"]);
    assert_eq!(files.read("graded/upload.csv"), "s1,Same Name,0\ns2,Same Name,100");
}

#[test]
fn a_roster_that_would_give_wrong_grades_is_refused() {
    let files = class(&[("s1/add.sh", ADD)]);
    for (roster, complaint) in [
        ("t1\nt2\n", "no id in roster.csv"),
        ("s1\ns2\ns1\n", "lines 1 and 3"),
        ("id\ns1\n2.02E+11\n", "rounded"),
        ("id,name\ns1,\"One\n", "line 2: a quote is never closed"),
        ("id,name\ns1,\"One\ns2,\"Two\"\n", "line 2: text follows the quote"),
        ("Username,Lab [Punkte: 1.000 Punkte] |7\ns1,\n", "thousands or decimals"),
        ("", "lists no student"),
    ] {
        with_roster(&files, roster, &[]).exits(2).says(complaint);
    }
    assert!(!files.path("graded").exists());
}
