//! Finding a student, and keeping one's place.

use serde_json::json;

use super::browser::Browser;
use crate::common::{Workspace, eventually};
use crate::records::{class, result};

#[test]
#[ignore = "needs chromium"]
fn the_search_the_order_of_tests_and_the_scrolling_do_what_is_expected() {
    let files = Workspace::new();
    let results = || vec![result("add", Some(100.0)), result("mul", Some(50.0))];
    let mut record =
        class([("a1", "Ada King", results()), ("b2", "Bo Li", results()), ("c3", "", results())]);
    record["class"]["students"][0]["other_ids"] = json!(["ada@example.invalid"]);
    record["results"][3]["verdict"] = json!("TLE");
    record["results"][1]["tests"][0]["verdict"] = json!("AC");
    record["results"][2]["sources"][0]["text"] = json!("int a;\n".repeat(300));
    record["results"][5] = json!({
        "problem": "mul", "student": "c3", "submission": "", "status": "no_submission", "score": 0, "max_score": 100,
    });
    files.report(&record, &["--out", "out"]).exits(0);
    let mut page = Browser::open(&files, "out/report.html");
    for (query, id) in
        [("King, Ada", "a1"), ("Ada@example.invalid", "a1"), ("missing", "c3"), ("TLE", "b2")]
    {
        page.fill("#search", query).shows("#grid td.who", &[id]);
    }
    page.click("#grid a", "b2").shows(".standing h2", &["mul"]);
    page.click("#tabs a", "Tests").select("#test-order", "Lo");
    page.shows("#rates details:last-child a span:first-child", &["02", "01"]);

    let top = "document.getElementById('sources').scrollTop";
    page.visit("out/report.html#view=result&student=a1").click("#mark-score", "").press("Escape");
    page.press("j").press("PageDown");
    eventually("the code has scrolled", || page.evaluate(top).as_f64() > Some(400.0));
    let left = page.evaluate(&format!("new Promise((done) => setTimeout(() => done({top}), 500))"));
    assert_eq!(page.reload().evaluate(top), left);
    assert_eq!(page.press("k").back().evaluate(top), left);
}
