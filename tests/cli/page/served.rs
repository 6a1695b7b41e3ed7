//! Marking under `judge review`.

use serde_json::json;

use super::browser::Browser;
use super::graded_class;
use super::marking::totals;
use crate::common::eventually;
use crate::review::Server;

#[test]
#[ignore = "needs chromium"]
fn the_rubric_a_comment_on_a_line_and_a_chosen_file_reach_the_grades() {
    let files = graded_class();
    files.write("assignment.toml", "[[rubric]]\nid = 'names'\ntext = 'Poor names'\npoints = -1\n");
    let server = Server::start(&files, "out", "kim");
    let mut page = Browser::open(&files, &server.address);
    page.click("#grid a", "s2").press("1").shows("#grade", &["49 / 100"]);
    page.fill("#mark-comment", "Lost sign").fill("#mark-adjust", "-5").click("#make-item", "");
    page.shows("#mark-comment", &[""]).shows("#grade", &["44 / 100"]);
    page.press("j").press("2").shows("[aria-pressed=true]", &["2 Lost sign −5"]);
    page.click_at("[data-line='7']", "printf", "9", 1).type_text("Here").press("Escape");
    let link = page.evaluate("[...document.links].find((it) => it.text === 'Whole input').href");
    assert_eq!(page.evaluate(&format!("fetch({link}).then((it) => it.text())")), "-6000 2\n");

    page.click("#tabs a", "Rubric").shows("#rubric summary", &["1 use", "2 uses"]);
    page.says("#unmarked", "div: 7 unmarked Ada (s1) Łukasz (s4)");
    page.fill("#rubric li:first-child textarea", "Vague")
        .fill("#rubric li:last-child input", "-10");
    page.click("#unmarked a", "Omar").click("#sources button", "Grade this one");
    page.comes_to_say(".standing", "wrong answer").click("#sources summary", "1 file not judged");
    page.click("#sources button", "Grade this one").comes_to_say("#grade", "100 / 100");
    let all = totals(&files);
    assert_eq!(json!([all[1], all[2], all[7]]), json!([39.0, 40.0, 100.0]));
    assert!(files.read("out/feedback/s2.html").contains("Vague (-1)"));
    page.visit("out/feedback/s3.html").shows("[data-line='7'] + .line-comment", &["Here"]);
}

#[test]
#[ignore = "needs chromium"]
fn an_entry_outlasts_the_server_and_a_clash_with_another_marker_is_settled() {
    let files = graded_class();
    let (kim, lee) = (Server::start(&files, "out", "kim"), Server::start(&files, "out", "lee"));
    let mut page = Browser::open(&files, &format!("{}#view=result&student=s2", kim.address));
    drop(kim);
    page.fill("#mark-score", "70")
        .comes_to_say("#saving", "not running; 1 unsaved, kept in this browser");
    page.new_tab(&format!("{}#view=result&student=s2", lee.address));
    page.fill("#mark-score", "60").comes_to_say("#saving", "Saved as lee");

    let kim = Server::start(&files, "out", "kim");
    page.new_tab(&format!("{}#view=result&student=s2", kim.address));
    page.comes_to_say(".doubt", "Use 70, from kim.csv").says(".doubt", "Use 60, from lee.csv");
    assert!(totals(&files)[1].is_null());
    page.click(".doubt button", "70");
    eventually("it is settled", || totals(&files)[1] == 70.0);
    assert!(!files.read("out/marks/lee.csv").contains(",70,"));
}

#[test]
#[ignore = "needs chromium"]
fn an_extension_is_typed_beside_the_days_late() {
    let files = graded_class();
    files.write("assignment.toml", "due = 2026-03-09T23:59:00\n[late]\npercent_per_day = 10\n");
    let rows = (1..=9).map(|nth| format!("s{nth},2026-03-11 10:00\n"));
    files.write("roster.csv", format!("id,Submitted at\n{}", String::from_iter(rows)));
    files.judge(super::GRADE).exits(0);
    let server = Server::start(&files, "out", "kim");
    let mut page = Browser::open(&files, &format!("{}#view=result&student=s1", server.address));
    page.shows("#grade", &["80 / 100"]).click("#marking summary", "Whole assignment");
    page.fill("#mark-whole-due", "2026-02-30 9:00").says("#marking", "Write a date and a time");
    page.fill("#mark-whole-due", "2026-03-11 9:00")
        .press("Escape")
        .comes_to_say("#grade", "90 / 100");
    assert_eq!(totals(&files)[0], 90.0);
}
