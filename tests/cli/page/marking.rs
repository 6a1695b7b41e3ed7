//! Typing decisions beside the code, saving them, and having the judge apply them.

use serde_json::{Value, json};

use super::browser::Browser;
use super::{GRADE, graded_class};
use crate::common::Workspace;
use crate::records::{class, result};

const APPLY: &[&str] = &["report", "out", "--out", "out"];

const MARKS: &str = "out/marks/ana.csv";

pub fn totals(files: &Workspace) -> Vec<Value> {
    let record: Value = serde_json::from_str(&files.read("out/results.json")).unwrap();
    record["class"]["students"].as_array().unwrap().iter().map(|it| it["total"].clone()).collect()
}

#[test]
#[ignore = "needs chromium"]
fn what_is_typed_survives_a_reload_and_gives_the_grades_that_the_page_showed() {
    let files = graded_class();
    files.write("assignment.toml", "[late]\npercent_per_day = 10\n[manual]\nstyle = 10\n");
    let earlier = "Student;Problem;Score;Days late;Comment;Marker\r\n# agreed on Monday\r\n\
                   s1;style;9,5;;\"Neat; short\";Kim\r\ns2;div;70;;Appeal;Lee\r\ns3;;;2;;\r\n";
    files.write("decisions.csv", earlier).judge(GRADE).exits(0);
    let mut page = Browser::open(&files, "out/report.html");
    page.click("#grid a", "s2").shows("#mark-score", &["70"]).fill("#mark-score", "80,5");
    page.fill("#mark-manual-0-score", "7").shows("#total", &["Total 87.5 / 110"]);
    page.press("Ctrl+Enter").type_text("5").fill("#mark-adjust", "-1.5");
    page.says(".standing", "38.5 / 100 judged 50, late: −10 (20%), adjusted by −1.5");
    page.press("Escape").press("c").type_text("=jk, \"é\"\nnext").reload();
    page.shows("#mark-comment", &["=jk, \"é\" next"]).says("#saving", "5 unsaved");
    page.fill("#mark-whole-days_late", "1").shows("#total", &["Total 48.5 / 110"]);

    page.click("#tabs a", "Students").click("#grid a", "s8").says("#sources", "a < 0 ? -a : a");
    page.click("#sources .card:last-child button", "Grade this one")
        .fill("#mark-manual-0-score", "x");
    page.click("#save", "").says("main", "Nothing can be saved").click("#decisions a", "Omar");
    let saved = page.fill("#mark-manual-0-score", "1").save_marks(MARKS);
    assert!(!saved.contains("Neat") && !saved.contains("Appeal"), "{saved}");
    page.says("#saving", "Saved");

    files.judge(GRADE).exits(0);
    assert_eq!(
        json!(totals(&files)),
        json!([109.5, 87.5, 48.5, null, null, null, null, 101.0, null])
    );
    assert!(files.read("out/feedback/s3.html").contains(">=jk, &#34;é&#34;\nnext<"));
    page.reload().shows("#saving a", &[]).shows("#total", &["Total 101 / 110"]);
}

#[test]
#[ignore = "needs chromium"]
fn one_member_of_a_team_can_be_marked_and_what_is_in_doubt_can_be_settled() {
    let files = Workspace::new();
    let mut record = class(["007", "b", "c"].map(|id| (id, "", vec![result("add", Some(50.0))])));
    (0..2).for_each(|nth| record["class"]["students"][nth]["team"] = json!("Red"));
    files.write("decisions.csv", "student,problem,score\nRed,add,60\nc,add,10\n");
    files.report(&record, &["--out", "out"]).exits(0);
    let mut page = Browser::open(&files, "out/report.html");
    page.click("#grid a", "007").fill("#mark-score", "75").click("#next", "").click("#next", "");
    page.fill("#mark-score", "").save_marks(MARKS);
    files.judge(APPLY).exits(0);
    assert_eq!(json!(totals(&files)), json!([75.0, 60.0, 50.0]));

    files
        .write("decisions.csv", "student,problem,score\nRed,add,65\nc,add,10\n")
        .judge(APPLY)
        .exits(0);
    assert_eq!(json!(totals(&files)), json!([null, 65.0, 50.0]));
    page.visit("out/report.html#view=attention").click("#attention .button", "Settle");
    page.shows(".doubt button", &["Use 65, from decisions.csv", "Use 75, from ana.csv"]);
    page.click(".doubt button", "75").shows("#grade", &["75 / 100"]).save_marks(MARKS);
    record["results"][0]["sources"][0]["text"] = json!("other work");
    files.report(&record, &["--out", "out"]).exits(0).says("work changed");
    page.reload()
        .says(".doubt", "The work has changed")
        .click(".doubt button", "Keep it")
        .save_marks(MARKS);
    assert!(!files.judge(APPLY).exits(0).stdout.contains("Needs attention"));
    assert_eq!(json!(totals(&files)), json!([75.0, 65.0, 50.0]));
}

#[test]
#[ignore = "needs chromium"]
fn two_tabs_keep_each_others_entries_and_the_next_lab_starts_clean() {
    let files = Workspace::new();
    let lab = |problem| class(["a", "b"].map(|id| (id, "", vec![result(problem, Some(50.0))])));
    files.report(&lab("add"), &["--out", "out"]).exits(0);
    let mut page = Browser::open(&files, "out/report.html#view=result&student=a");
    let first = page.new_tab("out/report.html#view=result&student=b");
    page.fill("#mark-score", "20").switch_to(first).fill("#mark-score", "10").press("Escape");
    page.comes_to_say("#saving", "2 unsaved").save_marks(MARKS);
    files.judge(APPLY).exits(0);
    assert_eq!(json!(totals(&files)), json!([10.0, 20.0]));

    page.click("summary", "Whole").fill("#mark-whole-score", "1");
    std::fs::remove_dir_all(files.path("out")).unwrap();
    files.report(&lab("mul"), &["--out", "out"]).exits(0);
    page.reload().shows("#saving a", &[]).shows("#total", &["Total 50 / 100"]);
}
