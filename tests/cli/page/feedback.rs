//! The page that a student gets.

use serde_json::{Value, json};

use super::browser::Browser;
use crate::common::Workspace;
use crate::records::{class, failed_test, result};

/// Every text in it is long, and has nowhere to break.
pub fn long_winded(problem: &str) -> Value {
    let long = |tag: &str| format!("{}{tag}", "x".repeat(150));
    let mut result = result(problem, Some(20.0));
    let skipped = json!({"name": long("skipped"), "verdict": "SKIP"});
    result["tests"] = (0..30)
        .map(|nth| failed_test(&format!("t{nth}"), true, &long(&format!("t{nth}"))))
        .chain([skipped])
        .collect();
    result["groups"] = json!([{"name": "large", "verdict": "WA", "score": 0, "max_score": 80, "passed": 0, "tests": 31}]);
    let source =
        String::from_iter((1..=150).map(|nth| format!("int {};\n", long(&format!("v{nth}")))));
    result["sources"] = json!([{"name": long("file.c"), "text": source}]);
    result
}

#[test]
#[ignore = "needs chromium"]
fn it_fits_a_phone_and_explains_itself() {
    let (files, name) = (Workspace::new(), "Wolfe".repeat(20));
    let record = class([("s1", &*name, vec![long_winded(&name), result("mul", Some(100.0))])]);
    files.report(&record, &["--out", "out"]).exits(0);
    let mut page = Browser::open(&files, "out/feedback/s1.html");
    page.resize(390).fits().click("nav a", "mul").says(":target", "Next step. There is nothing");
    page.says("#problem-1", "Next step. Start with test t0");
    page.says("#problem-1", "A skipped test was not run").says("#problem-1", "groups of tests");
    page.shows(".evidence:has(.pair) .pair h4", &["Expected", "Your output"].repeat(30));
    let number =
        "getComputedStyle(document.querySelector('details span:nth-child(150)'), '::before')";
    assert_eq!(page.evaluate(&format!("{number}.content")), "\"150\"");
    let scrolls =
        "[...document.querySelectorAll('pre')].some((it) => it.scrollWidth > it.clientWidth)";
    assert_eq!(page.evaluate(scrolls), false);
}

#[test]
fn every_outcome_has_a_next_step() {
    let verdicts = ["AC", "WA", "PE", "TLE", "MLE", "OLE", "RE", "CE"].map(|it| ("verdict", it));
    let statuses = ["no_submission", "several_candidates", "unreadable_archive", "on_hold"];
    let outcomes = verdicts.into_iter().chain(statuses.map(|it| ("status", it)));
    let results = outcomes.map(|(field, value)| {
        let mut result = result(value, Some(0.0));
        (result["verdict"], result["tests"]) = (json!(null), json!([]));
        result[field] = json!(value);
        result
    });
    let files = Workspace::new();
    let results = results.chain([result("JE", None)]).collect();
    files.report(&class([("s1", "", results)]), &["--out", "out"]).exits(0);
    let page = files.read("out/feedback/s1.html");
    let steps = page.split("Next step.</b>").skip(1).map(|it| it.split('<').next().unwrap());
    assert_eq!(std::collections::HashSet::<_>::from_iter(steps).len(), 13, "{page}");
}

#[test]
fn staff_notes_and_a_hidden_tests_crash_stay_out_even_of_an_older_record() {
    let mut crashed = result("add", Some(0.0));
    crashed["notes"] = json!(["for all", "secret note", "secret: pass --encoding"]);
    crashed["staff_notes"] = json!(["secret note"]);
    crashed["tests"][0]["verdict"] = json!("RE");
    crashed["tests"][0]["evidence"]["stderr"] = json!("sol.cpp:2: secret");
    crashed["tests"][1]["message"] = json!(
        "crashed\nhint: secret, run it with --debug\nhint: secret in config.toml\nhint: flush"
    );
    let mut record = class([("s1", "", vec![crashed])]);
    record["class"]["students"][0]["notes"] = json!(["a.zip was unpacked", "secret classmate"]);
    record["class"]["students"][0]["staff_notes"] = json!(["secret classmate"]);
    let files = Workspace::new();
    files.report(&record, &["--out", "out"]).exits(0);
    let page = files.read("out/feedback/s1.html");
    assert!(!page.contains("secret") && !page.contains("class=\"fault\""), "{page}");
    assert!(["for all", "hint: flush", "was unpacked"].iter().all(|it| page.contains(it)));
}
