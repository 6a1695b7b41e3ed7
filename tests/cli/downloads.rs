//! What each LMS's download and grade sheet say beyond the owner of a file.

use serde_json::{Value, json};

use crate::classes::{
    ADD, ONLY_ADD, SUB, USES_UTIL, class, grade, grid, students, upload_of, with_roster,
};
use crate::common::each;

fn field(students: &Value, name: &str) -> Value {
    students.as_array().unwrap().iter().map(|student| student[name].clone()).collect()
}

#[test]
fn canvas_loses_its_uuid_and_keeps_a_number_in_a_name() {
    let uuid = "5e91c7d2-0b3a-4f68-8c14-d27e6a90b5f3";
    let files = class(&[
        (&format!("kim_1_901_5551_add-{uuid}.sh"), USES_UTIL),
        (&format!("kim_1_901_5552_util-{uuid}.sh"), ADD),
        ("lee_1_LATE_902_5553_add.sh", SUB),
        ("park_903_5554_1_add.sh", ADD),
    ]);
    assert_eq!(
        grid(&grade(&files, &[])),
        ["901 100 problem_missing", "902 50 problem_missing", "903 100 problem_missing"]
    );
}

#[test]
fn a_name_that_ends_in_a_digit_makes_no_worksheet() {
    let files = class(&[("twostudent2_902_1_add.sh", ADD)]);
    let gradebook = |grade| {
        format!(
            "Student,ID,SIS User ID,Section,Lab (3),Current Score\n  Points Possible,,,,10,x\n\
             \"Two, Student 2\",902,,A,{grade},85\n"
        )
    };
    assert_eq!(upload_of(&files, gradebook("")), gradebook("10"));

    let files = class(&[("lab-s1/add.sh", ADD), ("lab-new/add.sh", ADD)]);
    let list =
        "identifier,github_username,github_id,name\nStudent 2026001,s1,1,\nStudent 2026002,,,\n";
    let outcome = with_roster(&files, list, &["-p", "problems/add", "--pattern", "lab-{student}"]);
    assert_eq!(grid(&outcome), ["Student 2026002 not_recognised", "new 100", "s1 100"]);
}

#[test]
fn blackboards_sheet_is_filled_in_its_own_column() {
    let files = class(&[
        ("Lab_st_1_attempt_2026-03-09-21-04-55_add.sh", ADD),
        ("Lab_st_2_attempt_2026-03-09-21-04-55_add.sh", SUB),
    ]);
    let sheet = |[one, two, four]: [&str; 3]| {
        format!(
            "Last Name\tFirst Name\tUsername\tStudent ID\tTotal [Total Pts: up to 99 Score] |1\t\
             Lab [Total Pts: 20 Score] |2\nA\tB\tst_1\t\t0\t{one}\nC\tD\tst_2\t7\t0\t{two}\n\
             E\tF\tst_3\t\t0\tNeeds Grading\nG\tH\tst_4\t\t0\t{four}\n"
        )
    };
    assert_eq!(upload_of(&files, sheet(["Needs Grading", "", ""])), sheet(["20", "10", "0"]));
    let letters = sheet([""; 3]).replace("20 Score", "20 Letter");
    with_roster(&files, letters, ONLY_ADD).exits(2).says("does not take points");
    let spanish = |grade| {
        format!(
            "Apellidos,Nombre,Usuario,Lab [Puntos totales: 5 Puntuación] |2\nA,B,st_1,{grade}\n"
        )
    };
    assert_eq!(upload_of(&files, spanish("")), spanish("5"));
}

#[test]
fn a_blackboard_receipt_tells_the_login_and_of_typed_work() {
    let form = "Submission Field:\nThere is no student submission text data for this assignment.\n";
    let files = class(&[
        ("Lab_st_1_attempt_2026-03-09-21-04-55_add.sh", ADD),
        (
            "Lab_st_1_attempt_2026-03-09-21-04-55.txt",
            &format!("Name: A (st_1)\n{form}\nComments:\nHi\n"),
        ),
        ("Lab_st_2_attempt_2026-03-10-01-00-00.txt", "Name: B (st_2)\nSubmission Field:\necho 3\n"),
    ]);
    let outcome = grade(&files, &[]);
    assert_eq!(grid(&outcome), ["st_1 100 problem_missing", "st_2 not_recognised not_recognised"]);
    assert_eq!(
        each(&students(&outcome), "handed_in"),
        ["2026-03-09T21:04:55", "2026-03-10T01:00:00"]
    );
}

#[test]
fn a_blackboard_groups_members_get_no_zero() {
    let files = class(&[
        ("Lab_s1_attempt_2026-03-09-21-04-55_add.sh", ADD),
        ("Lab_Team Red_attempt_2026-03-09-21-04-55_add.sh", SUB),
    ]);
    assert_eq!(upload_of(&files, "username\ns1\ns2\n"), "username,Grade\ns1,100\ns2,\n");
    let with_teams = upload_of(&files, "username,group\ns1,\ns2,Team Red\n");
    assert_eq!(with_teams, "username,group,Grade\ns1,,100\ns2,Team Red,50\n");
}

#[test]
fn brightspaces_newest_attempt_counts_under_a_pattern_too() {
    let files = class(&[
        ("index.html", "<html>"),
        ("1001-77 - Student One - Mar 9, 2026 904 PM/add.sh", SUB),
        ("1001-77 - Student One - Mar 10, 2026 815 AM/add.sh", ADD),
        ("1002-77 - Student Two - 9 March 2026 2110 - add.sh", ADD),
        ("1003-77 - Student Three - 9 Ventose 2026 2110/add.sh", SUB),
        ("1003-77 - Student Three - 8 Germinal 2026 2110/add.sh", ADD),
    ]);
    for pattern in [&[][..], &["--pattern", "{student}-* - {name} - *"]] {
        let outcome = grade(&files, &[ONLY_ADD, pattern].concat());
        assert_eq!(grid(&outcome), ["1001 100", "1002 100", "1003 several_candidates"]);
        assert_eq!(students(&outcome)[0]["handed_in"], "2026-03-10T08:15:00");
        assert_eq!(each(&outcome.record()["class"]["attention"], "kind"), ["several_candidates"]);
    }
}

#[test]
fn brightspaces_internal_number_is_not_taken_for_another_students() {
    let files = class(&[
        ("1002-77 - Student One - Mar 9, 2026 904 PM/add.sh", ADD),
        ("5-77 - Same Name - Mar 9, 2026 904 PM/add.sh", ADD),
    ]);
    let sheet = |[one, two]: [&str; 2]| {
        format!(
            "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:20>,\
             End-of-Line Indicator\n#1001,One,Student,{one},#\n#1002,Two,Student,{two},#\n\
             #1003,Name,Same,,#\n#1004,Name,Same,,#\n"
        )
    };
    with_roster(&files, sheet(["", ""]), ONLY_ADD).says("joined_by_name");
    assert_eq!(files.read("graded/upload.csv"), sheet(["20", ""]));
}

#[test]
fn only_what_was_handed_in_to_sakai_counts() {
    let files = class(&[
        ("Lab/One, A(s1)/Submission attachment(s)/add.sh", ADD),
        ("Lab/One, A(s1)/timestamp.txt", "2026-03-09T12:04:55.123Z"),
        ("Lab/One, A(s1)/comments.txt", "echo is fine"),
        ("Lab/Two, B(s2)/Feedback Attachment(s)/add.sh", ADD),
        ("Lab/Two, B(s2)/feedbackText.html", "<p>See me</p>"),
        ("Lab/Two, B(s2)/Two, B(s2)_submissionText.html", ""),
        ("Lab/Three, C(s3)/Three, C(s3)_submissionText.html", "<p>echo 3</p>"),
        ("Lab/Four, D(s4)_Submission attachment(s)_add.sh", ADD),
        ("Lab/Four, D(s4)_Feedback Attachment(s)add.sh", SUB),
    ]);
    let expected = ["s1 100", "s2 no_submission", "s3 not_recognised", "s4 100"];
    let outcome = grade(&files, ONLY_ADD);
    assert_eq!(grid(&outcome), expected);
    assert_eq!(students(&outcome)[0]["handed_in"], "2026-03-09T12:04:55.123Z");
    let by_pattern = grade(&files, &["-p", "problems/add", "--pattern", "{name}({student})*"]);
    assert_eq!(grid(&by_pattern), expected);

    let sheet = |scale, grade| {
        format!(
            "Lab,{scale}_GRADE_TYPE\n\nId. visible,Id.,Apellido,Nombre,nota,Fecha,Tarde\n7,s1,One,A,{grade},,\n"
        )
    };
    files.write("assignment.toml", "out_of = 100");
    assert_eq!(upload_of(&files, sheet("SCORE", "")), sheet("SCORE", "100"));
    with_roster(&files, sheet("LETTER", ""), ONLY_ADD).exits(2).says("not graded in points");
}

#[test]
fn a_translated_sakai_folder_counts_only_where_it_cannot_be_the_markers() {
    let files =
        class(&[("Lab/One, A(s1)/Adjuntos/add.sh", ADD), ("Lab/One, A(s1)/timestamp.txt", "")]);
    assert_eq!(grid(&grade(&files, ONLY_ADD)), ["s1 100"]);
    files.write("class/Lab/One, A(s1)/Respuesta/add.sh", SUB);
    assert_eq!(grid(grade(&files, ONLY_ADD).says("may be the marker's")), ["s1 not_recognised"]);
    files.write("class/Lab/Two, B(s2)/Respuesta/add.sh", ADD);
    assert_eq!(grid(&grade(&files, ONLY_ADD))[0], "s1 100");
}

#[test]
fn ilias_marks_late_files_and_numbers_repeated_ones() {
    let files = class(&[
        ("Lab_2/Lab_2.xlsx", "x"),
        ("Lab_2/Abgaben/One_A_s1_301/Verspaetete Abgabe - add.sh", ADD),
        ("Lab_2/Abgaben/Two_B_s2_302/add.sh", USES_UTIL),
        ("Lab_2/Abgaben/Two_B_s2_302/util.sh", SUB),
        ("Lab_2/Abgaben/Two_B_s2_302/util_(2).sh", ADD),
    ]);
    let outcome = grade(&files, ONLY_ADD);
    assert_eq!(grid(outcome.says("newest of 2 files")), ["s1 100", "s2 100"]);
    assert_eq!(field(&students(&outcome), "late"), json!([true, false]));
    let status = |update, mark| {
        format!("update;usr_id;login;status;mark\n{update};301;s1;notgraded;{mark}\n")
    };
    files.write("assignment.toml", "out_of = 100");
    assert_eq!(upload_of(&files, status(0, "")), status(1, "100"));
}

#[test]
fn a_teachers_own_folders_are_not_taken_for_iliass() {
    let files = class(&[("Kim_A_cs_2026001/add.sh", ADD), ("Lee_B_ee_2026002/add.sh", SUB)]);
    assert_eq!(grid(&grade(&files, ONLY_ADD)), ["Kim_A_cs_2026001 100", "Lee_B_ee_2026002 50"]);
}

#[test]
fn each_problem_has_its_own_newest_attempt() {
    let files = class(&[
        ("s1@example.edu_add_v9.sh", SUB),
        ("s1@example.edu_add_v10.sh", ADD),
        ("s1@example.edu_sub_v1.sh", SUB),
        ("s_2_add_2026-03-09-21-04.sh", ADD),
        ("s_2_add_2026-03-08-23-59.sh", SUB),
    ]);
    let outcome = grade(&files, &["--pattern", "{student}_{problem}_{attempt}"]);
    assert_eq!(grid(&outcome), ["s1@example.edu 100 100", "s_2 100 problem_missing"]);
    assert_eq!(field(&students(&outcome), "handed_in"), json!([null, "2026-03-09T21:04:00"]));
}

#[test]
fn the_roster_tells_where_an_id_ends_and_its_attempt_starts() {
    let files =
        class(&[("st_001_1_lab.sh", ADD), ("st_002_1_lab.sh", ADD), ("st_002_2_lab.sh", SUB)]);
    let more = ["-p", "problems/add", "--pattern", "{student}_{attempt}_*"];
    assert_eq!(grid(&with_roster(&files, "st_001\nst_002\n", &more)), ["st_001 100", "st_002 50"]);
}

#[test]
fn a_sheet_is_read_after_a_spreadsheet_has_rearranged_it() {
    let files = class(&[("s1/add.sh", ADD), ("11/add.sh", ADD)]);
    files.write("assignment.toml", "out_of = 100");
    for sheet in [
        "Lab,SCORE_GRADE_TYPE\nMy copy,,,,,\nLate submission,grade,ID,Display ID,Last Name\nLate,{},s1,s1,One\n",
        "Nombre,Id,Estado,Nota,Máximo\nOne,Participante11,Enviado – 1 hora después,{},100\n",
    ] {
        let outcome = with_roster(&files, sheet.replace("{}", ""), ONLY_ADD);
        assert_eq!(files.read("graded/upload.csv"), sheet.replace("{}", "100"));
        assert!(field(&students(&outcome), "late").as_array().unwrap().contains(&json!(true)));
    }
}
