//! Moodle's grading worksheet, and teams.

use serde_json::json;

use crate::classes::{ADD, ONLY_ADD, SUB, class, grade, grid, students, upload_of, with_roster};
use crate::common::{Workspace, each};

fn one_hand_in() -> Workspace {
    class(&[("Student One_11_assignsubmission_file/add.sh", ADD)])
}

/// The cell in `column` of each row below the header.
fn column(upload: &str, column: usize) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(upload.as_bytes());
    reader.records().map(|row| row.unwrap()[column].to_owned()).collect()
}

#[test]
fn a_worksheet_gives_times_and_comments_in_any_language() {
    let files = one_hand_in();
    for (word, status, time) in [
        (
            "Participant ",
            "Submitted for grading - 1 day 2 hours late",
            "Monday, 9 March 2026, 9:04 PM",
        ),
        (
            "Participante",
            "Enviado para calificar - 1 día 2 horas después",
            "lunes, 9 de marzo de 2026, 21:04",
        ),
        ("参加者", "評定のために提出済み - 1 日 2 時間 遅く提出", "2026年 03月 9日(月曜日) 21:04"),
    ] {
        let worksheet = |grade| {
            format!(
                "a,b,c,d,e,f,g,h,i,j,k\n{word}11,Student One,one@example.edu,{status},{grade},8.00,y,\"{time}\",,-,\"Nice, \"\"A\"\"\"\n"
            )
        };
        let outcome = with_roster(&files, worksheet(""), ONLY_ADD);
        assert_eq!(column(&files.read("graded/upload.csv"), 4), ["8"]);
        let student = &students(&outcome)[0];
        assert_eq!(
            ["late", "seconds_late", "handed_in", "moodle_folder"].map(|it| student[it].clone()),
            [
                json!(true),
                json!(93_600),
                json!("2026-03-09T21:04:00"),
                json!("Student One_11_assignsubmission_file_")
            ]
        );
        assert_eq!(outcome.record()["class"]["roster"]["comments"][0]["text"], "Nice, \"A\"");
    }
}

#[test]
fn a_draft_a_reopened_attempt_and_an_extension_are_never_a_silent_zero() {
    let files = one_hand_in();
    let date = "9. maaliskuuta 2026, 21:04";
    for [draft, reopened, nothing, extended, overdue] in [
        [
            "Draft (not submitted)",
            "Reopened",
            "No submission",
            "Extension granted until: 1 January 2100, 9:00 AM",
            "Overdue by: 2 days",
        ],
        [
            "Luonnos (ei palautettu)",
            "Avattu uudelleen",
            "Ei palautusta",
            "Lisäaikaa 1. tammikuuta 2100, 09:00",
            "Myöhässä 2 päivää",
        ],
    ] {
        let rows = [
            (draft.to_owned(), date),
            (draft.to_owned(), date),
            (reopened.to_owned(), date),
            (format!("{nothing} - {extended}"), "-"),
            (format!("{nothing} - {overdue} - {extended}"), "-"),
            (format!("{nothing} - {overdue}"), "-"),
        ];
        let lines = rows.iter().zip(11..).map(|((status, time), id)| {
            format!("Osallistuja{id},Student One,\"{status}\",,10.00,y,\"{time}\",-\n")
        });
        let outcome =
            with_roster(&files, format!("a,b,c,d,e,f,g,h\n{}", String::from_iter(lines)), ONLY_ADD);
        assert_eq!(column(&files.read("graded/upload.csv"), 3), ["10", "", "", "", "0", "0"]);
        assert_eq!(
            each(&outcome.record()["class"]["attention"], "kind"),
            ["on_hold", "on_hold", "on_hold", "draft", "no_submission", "no_submission"]
        );
    }
}

#[test]
fn an_extension_or_an_override_is_the_students_own_due_time() {
    let worksheet = "Identifier,Full name,Status,Due date,Grade,Maximum Grade\n\
        Participant 11,Student One,\"Submitted - Extension granted until: 12 March 2026, 9:00 AM\",\"9 March 2026, 9:00 AM\",,10\n\
        Participant 12,Student Two,No submission,\"11 March 2026, 9:00 AM\",,10\n\
        Participant 13,Student Three,No submission,\"9 March 2026, 9:00 AM\",,10\n";
    let outcome = with_roster(&one_hand_in(), worksheet, ONLY_ADD);
    assert_eq!(
        each(&students(&outcome), "extension"),
        ["2026-03-12T09:00:00", "2026-03-11T09:00:00", "null"]
    );
    assert_eq!(grid(&outcome), ["11 100", "12 on_hold", "13 no_submission"]);
}

#[test]
fn a_list_of_logins_with_maxima_is_no_worksheet() {
    let files = class(&[("s1/add.sh", ADD)]);
    let list = |grade| format!("id,name,section,grade,out of\ns1,One,A,{grade},10\n");
    assert_eq!(upload_of(&files, list("")), list("10"));
}

fn team_class() -> Workspace {
    class(&[
        ("Team Red_12_assignsubmission_file/add.sh", ADD),
        ("Team Blue_13_assignsubmission_file/add.sh", SUB),
        ("Default group_assignsubmission_file/add.sh", "echo 0"),
    ])
}

fn team_worksheet(teams: &[&str]) -> String {
    let rows = teams
        .iter()
        .zip(11..)
        .map(|(team, id)| format!("Participant {id},Student {id},Submitted,{team},,10\n"));
    format!("Identifier,Full name,Status,Group,Grade,Maximum Grade\n{}", String::from_iter(rows))
}

#[test]
fn each_member_gets_the_one_result_of_the_team() {
    let files = team_class();
    let teams = ["Team_Red", "Team Blue", "Team_Red", "Default group"];
    let outcome = with_roster(&files, team_worksheet(&teams), ONLY_ADD);
    assert_eq!(grid(&outcome), ["11 100", "12 50", "13 100", "14 0"]);
    assert_eq!(each(&students(&outcome), "team"), teams);
    let results = &outcome.record()["results"];
    assert_eq!(results[0]["tests"], results[2]["tests"]);
    assert_eq!(grid(&grade(&files, ONLY_ADD)), ["12 100", "13 50", "Default group 0"]);
}

#[test]
fn teams_whose_folders_cannot_be_told_apart_get_no_grade() {
    let files = team_class();
    let outcome =
        with_roster(&files, team_worksheet(&["Team Red", "Team_Red", "Team Blue"]), ONLY_ADD);
    assert_eq!(column(&files.read("graded/upload.csv"), 4), ["", "", "5"]);
    assert!(grid(&outcome).contains(&"Team Red_12 100".to_owned()));
}

#[test]
fn a_groups_number_is_never_taken_for_a_students() {
    let files = team_class();
    let trimmed = "Identifier,Full name,Grade,Maximum Grade\nParticipant 12,Student One,,10\n";
    for roster in [trimmed, "id,name\n12,Student One\n", "12\n13\n"] {
        with_roster(&files, roster, ONLY_ADD).exits(2).says("group work");
    }
}

#[test]
fn blind_marking_has_no_names_to_check() {
    let files = class(&[("Participant_11_assignsubmission_file/add.sh", ADD)]);
    let worksheet = "Identifier,Status,Grade,Maximum Grade,Grade can be changed\nParticipant 11,Submitted,,10,Yes\n";
    assert_eq!(column(&upload_of(&files, worksheet), 2), ["10"]);
}

#[test]
fn the_other_members_of_a_canvas_group_wait_for_the_teacher() {
    let files = class(&[("teamred_101_9001_add.sh", ADD)]);
    let gradebook =
        "Student,ID,Section,Lab (3)\nPoints Possible,,,10\n\"One, A\",101,A,\n\"Two, B\",102,A,\n";
    assert_eq!(
        grid(with_roster(&files, gradebook, ONLY_ADD).says("Group column")),
        ["101 100", "102 on_hold"]
    );
}

#[test]
fn ids_that_clash_across_columns_stay_apart() {
    let files = class(&[("2/add.sh", ADD), ("7/add.sh", SUB)]);
    let outcome = with_roster(&files, "id,login\n1,2\n2,9\n3,7\n", ONLY_ADD);
    assert_eq!(grid(&outcome), ["2 100", "7 50", "9 no_submission"]);
    assert_eq!(column(&files.read("graded/upload.csv"), 2), ["100", "0", "50"]);
    with_roster(&files, "id,team\n2,7\n7,2\n", ONLY_ADD)
        .exits(2)
        .says("both a student's id and a team's name");
}
