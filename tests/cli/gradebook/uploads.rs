//! Each system gets the file that it imports, on its own scale.

use serde_json::json;

use super::{attention, students, unzipped};
use crate::classes::{ADD, ONLY_ADD, class, grade, grid, upload_of, with_roster};
use crate::common::Workspace;

const SAKAI_HEADER: &str =
    "Display ID,ID,Last Name,First Name,grade,Submission date,Late submission";
const CANVAS_HEADER: &str = "Student,ID,SIS Login ID,Section,Lab (7)";

#[test]
fn sakai_gets_a_zip_whose_students_start_on_the_fourth_row() {
    let files = class(&[("Lab/One, A(s1)/Submission attachment(s)/add.sh", ADD)]);
    let roster = format!("Lab,SCORE_GRADE_TYPE\n{SAKAI_HEADER}\ns1,s1,One,A,,,\n");
    let outcome = with_roster(&files, &roster, ONLY_ADD);
    assert!(attention(&outcome, "not_uploaded")[0].contains("out_of"));
    assert_eq!(files.read("graded/upload.csv"), roster);

    files.write("assignment.toml", "out_of = 15");
    with_roster(&files, &roster, ONLY_ADD).exits(0).says("Upload All");
    let zip = unzipped(&files, "graded/upload.zip");
    assert_eq!(zip["assignment/grades.csv"].lines().nth(3), Some("s1,s1,One,A,15,,"));
}

#[test]
fn ilias_gets_a_zip_with_the_sheet_and_a_students_folder() {
    let files = class(&[("Lab/Submissions/One_A_s1_301/add.sh", ADD)]);
    files.write("assignment.toml", "out_of = 15");
    let roster = "update,usr_id,login,lastname,firstname,status,mark\n0,301,s1,One,A,notgraded,\n";
    let upload = upload_of(&files, roster);
    assert!(upload.ends_with("1,301,s1,One,A,notgraded,15\n"));
    let expected = [("One_A_s1_301/".into(), String::new()), ("status.csv".into(), upload)];
    assert_eq!(unzipped(&files, "graded/upload.zip"), expected.into());
}

#[test]
fn a_list_may_state_its_maximum_in_a_title_or_a_column() {
    let files = class(&[("s1/add.sh", ADD)]);
    for (roster, filled) in [
        ("id,Grade (out of 20)\ns1,", "s1,20"),
        ("id;Score /2,5\ns1;", "s1;2,5"),
        ("id,Points [15]\ns1,", "s1,15"),
        ("id,Grade,Max\ns1,,30", "s1,30,30"),
        ("Lab 2 (out of 40)\nid,Grade\ns1,", "s1,40"),
        ("Lab 2 (2026), due 9/3\nid,Grade\ns1,", "s1,100"),
    ] {
        assert_eq!(upload_of(&files, roster).lines().last(), Some(filled), "{roster}");
    }
}

#[test]
fn canvas_teams_whose_names_come_out_alike_are_told_apart_and_their_column_is_dropped() {
    let files = class(&[("team11_1_901_add.sh", ADD), ("team11_3_902_add.sh", "echo 3")]);
    let rows = |cells: [&str; 5]| {
        let [maximum, a, b, c, d] = cells;
        format!(
            "Points Possible,,,,10{maximum}\nAa,1,a,S,{a}\nBb,2,b,S,{b}\nCc,3,c,S,{c}\nDd,4,d,S,{d}\n"
        )
    };
    let teams = rows([",", ",Team 1.1", ",Team 1.1", ",Team 11", ",Team 11"]);
    assert_eq!(
        upload_of(&files, format!("{CANVAS_HEADER},Group\n{teams}")),
        format!("{CANVAS_HEADER}\n{}", rows(["", "10", "10", "5", "5"]))
    );
}

#[test]
fn a_canvas_team_of_whose_name_nothing_is_left_gives_no_zeros() {
    let files = class(&[("_1_901_add.sh", ADD)]);
    let roster = format!("{CANVAS_HEADER}\nPoints Possible,,,,10\nAa,1,a,S,\nBb,2,b,S,\n");
    assert_eq!(grid(&with_roster(&files, roster, ONLY_ADD)), ["1 100", "2 on_hold"]);
}

#[test]
fn a_teams_page_is_left_out_where_its_number_is_a_participants() {
    let files = Workspace::new();
    let member = |team, number| json!({"team": team, "moodle_folder": format!("{team}_{number}_assignsubmission_file_")});
    let record = students(&[("11", member("A", 12)), ("12", member("B", 58))]);
    files.report(&record, &["--out", "out"]).exits(0).says("no page for A");
    let pages = Vec::from_iter(unzipped(&files, "out/feedback.zip").into_keys());
    assert_eq!(pages, ["B_58_assignsubmission_file_/feedback.html"]);

    let zipped = |folder: &str| {
        let files = class(&[(&format!("{folder}/add.sh"), ADD)]);
        let notices = attention(&grade(&files, ONLY_ADD), "pages_withheld").len();
        (files.path("graded/feedback.zip").exists(), notices)
    };
    assert_eq!(zipped("Grace Hopper_12_assignsubmission_file"), (false, 1));
    // Neither a version before 4.1 nor blind marking puts a group's number beside these.
    assert_eq!(zipped("Grace Hopper_12_assignsubmission_file_"), (true, 0));
    assert_eq!(zipped("Participant_12_assignsubmission_file"), (true, 0));
}

#[test]
fn a_canvas_hand_in_named_like_its_sender_is_a_teams_only_if_the_roster_says_so() {
    let files = class(&[("kimmin_1_901_add.sh", ADD)]);
    let rows = |a, b| format!("Points Possible,,,,10\n\"Kim, Min\",1,a,S,{a}\nBb,2,b,S,{b}\n");
    let roster = format!("{CANVAS_HEADER}\n{}", rows("", ""));
    assert_eq!(grid(&with_roster(&files, roster, ONLY_ADD)), ["1 100", "2 no_submission"]);
    let roster = format!("{CANVAS_HEADER},Group\n{}", rows(",Kim Min", ",Kim Min"));
    assert_eq!(grid(&with_roster(&files, roster, ONLY_ADD)), ["1 100", "2 100"]);
}

#[test]
fn a_team_named_like_part_of_the_participant_with_its_number_is_not_that_participant() {
    let files = class(&[("Kim_11_assignsubmission_file/add.sh", ADD)]);
    let roster = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Kim Min,,10\n";
    with_roster(&files, roster, ONLY_ADD).exits(2).says("add a Group column");
}

#[test]
fn links_to_attached_files_are_not_typed_work() {
    for (field, sub) in [
        ("<br><p><a href=\"files/1\">add.sh</a>&nbsp;</p>", "problem_missing"),
        ("<p><a href=\"https://example.org/sub\">my repository</a></p>", "not_recognised"),
        ("<p>read a b</p>", "not_recognised"),
    ] {
        let receipt = format!("Name: A (s1)\nSubmission Field:\n{field}\n\nComments:\n");
        let files = class(&[
            ("Lab_s1_attempt_2026-03-09-21-04-55_add.sh", ADD),
            ("Lab_s1_attempt_2026-03-09-21-04-55.txt", &receipt),
        ]);
        assert_eq!(grid(&grade(&files, &[])), [format!("s1 100 {sub}")], "{field}");
    }
}

#[test]
fn github_classrooms_sheet_is_joined_on_the_repository_and_gives_the_times() {
    let files = class(&[("lab-a/add.sh", ADD), ("lab-b/add.sh", ADD), ("lab-c/add.sh", ADD)]);
    files.write("assignment.toml", "due = 2026-03-09T23:59:00Z\n[late]\npercent_per_day = 10");
    let roster = "assignment_name,github_username,student_repository_name,submission_timestamp\n\
                  Lab,a,lab-a,2026-03-09 10:00:00 UTC\nLab,b,lab-b,2026-03-11 10:00:00 UTC\n\
                  Lab,c,lab-c,09/03/2026 10:00\n";
    let outcome = with_roster(&files, roster, ONLY_ADD);
    assert_eq!(super::grades(&outcome), ["lab-a 100 = 100", "lab-b 80 = 80", "lab-c - = -"]);
    assert_eq!(outcome.record()["class"]["students"][0]["name"], "");
    assert!(attention(&outcome, "lateness_unknown")[0].contains("`09/03/2026 10:00`"));
    let outcome = with_roster(&files, "id,Submitted at\nlab-a,46096.375", ONLY_ADD);
    assert!(attention(&outcome, "lateness_unknown")[0].contains("`46096.375` cannot be read"));
}
