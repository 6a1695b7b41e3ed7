//! `assignment.toml`: lateness and manual columns.

use serde_json::json;

use super::{HEADER, attention, drawn, grades, plain, students};
use crate::common::Workspace;

const RULES: &str =
    "due = 2026-03-09T23:59:00+09:00\n[late]\ngrace = '15m'\npercent_per_day = 10\n";

#[test]
fn days_are_counted_from_the_due_time_and_rounded_up() {
    let files = Workspace::new();
    files.write("assignment.toml", RULES);
    for (fields, total) in [
        (json!({"handed_in": "2026-03-09T23:59:00"}), 180),
        (json!({"handed_in": "2026-03-10T00:14:00", "late": true}), 180),
        (json!({"handed_in": "2026-03-10T00:14:01"}), 162),
        (json!({"handed_in": "2026-03-10T23:59:00"}), 162),
        (json!({"handed_in": "2026-03-10T23:59:01"}), 144),
        (json!({"handed_in": "2026-03-09T15:14:00Z"}), 180),
        (json!({"handed_in": "2026-03-09T15:15:00Z"}), 162),
        (json!({"handed_in": "2026-06-01T12:00:00"}), 0),
        (json!({"handed_in": "2026-03-13T09:00:00", "extension": "2026-03-12T12:00:00"}), 162),
        (json!({"late": true, "seconds_late": 90_000}), 144),
    ] {
        let outcome = drawn(&files, &students(&[("s1", fields.clone())]));
        assert!(grades(&outcome)[0].ends_with(&format!("= {total}")), "{fields}: {outcome:?}");
        assert_eq!(outcome.result()["score"], 80.0);
        assert_eq!(attention(&outcome, "late").len(), usize::from(total < 180), "{fields}");
    }
}

#[test]
fn lateness_of_an_unknown_amount_waits_for_the_row_that_it_asks_for() {
    let files = Workspace::new();
    let record = students(&[("s1", json!({"late": true})), ("s2", json!({}))]);
    assert_eq!(grades(&drawn(&files, &record)), ["s1 80 100 = 180", "s2 80 100 = 180"]);
    let outcome = drawn(files.write("assignment.toml", RULES), &record);
    assert_eq!(grades(&outcome), ["s1 - - = -", "s2 80 100 = 180"]);
    let asked = attention(&outcome, "lateness_unknown").remove(0);
    let row = asked.lines().last().unwrap();
    files.report(&record, &[]).says(row);
    files.write("decisions.csv", HEADER.to_owned() + &row.replace("DAYS", "3"));
    // What the earlier drawing added to its record is not taken for judged data.
    let outcome = drawn(&files, &outcome.record());
    assert_eq!(grades(&outcome)[0], "s1 56 70 = 126");
    assert_eq!(attention(&outcome, "lateness_unknown"), [""; 0]);
    assert_eq!(attention(&outcome, "late"), ["s1: 3 days late; 54 deducted"]);
}

#[test]
fn a_time_with_a_zone_is_never_compared_with_one_without() {
    let files = Workspace::new();
    files.write("assignment.toml", RULES.replace("+09:00", ""));
    let record = students(&[
        ("s1", json!({"handed_in": "2026-03-09T20:00:00Z"})),
        ("s2", json!({"handed_in": "2026-03-10T20:00:00"})),
    ]);
    let outcome = drawn(&files, &record);
    assert_eq!(grades(&outcome), ["s1 - - = -", "s2 72 90 = 162"]);
    outcome.says("`due` has no offset");
}

#[test]
fn a_deduction_never_improves_a_cost() {
    let files = Workspace::new();
    let mut record = students(&[("s1", json!({"seconds_late": 3600}))]);
    record["results"][0]["scale"] = json!("lower_is_better");
    assert_eq!(grades(&drawn(files.write("assignment.toml", RULES), &record)), ["s1 - 90 = -"]);
}

#[test]
fn a_total_waits_for_its_manual_columns_which_have_no_penalty() {
    let files = Workspace::new();
    files.write("assignment.toml", format!("{RULES}[manual]\nstyle = 10\ndemo = 5\n"));
    files.write(
        "decisions.csv",
        "student,problem,score,days_late\ns1,style,8\ns1,demo,5\ns1,,,1\ns2,demo,0",
    );
    let outcome = files.report(&plain(&["s1", "s2"]), &["--format", "csv"]);
    assert_eq!(
        Vec::from_iter(outcome.exits(0).stdout.lines()),
        [
            "student,name,add,mul,style,demo,total,max_total,late,remarks,judged,days_late,penalty,adjusted,comments",
            "s1,,72,90,8,5,175,215,yes,\"add: judged 80, 1 day late: -8 (10%); mul: judged 100, 1 day late: -10 (10%)\",180,1,18,0,",
            "s2,,80,100,,0,,215,,style: not filled in,180,0,0,,",
        ]
    );
    files.report(&plain(&["s1", "s2"]), &[]).says("s2,style,POINTS,,,,");
}

#[test]
fn an_assignment_is_read_as_people_type_it() {
    let record = students(&[("s1", json!({"handed_in": "2026-03-10T01:00:00"}))]);
    for (from, to) in [
        ("\n", "\r\n"),
        ("due", "\u{feff}due"),
        ("T23:59:00", " 23:59"),
        ("2026-03-09T23:59:00+09:00", "'2026-03-09 23:59+09:00'"),
        ("15m", "15 minutes"),
        ("'15m'", "0"),
        ("= 10", "= '10 %'"),
        ("= 10", "= 10.0"),
    ] {
        let files = Workspace::new();
        files.write("assignment.toml", RULES.replace(from, to));
        assert_eq!(grades(&drawn(&files, &record)), ["s1 72 90 = 162"], "{to}");
    }
}

#[test]
fn an_unclear_assignment_is_refused_with_its_cause() {
    for (content, complaint) in [
        ("title = 'x'\ndue = 2026-03-09", "line 2: `2026-03-09` is not a date with a time of day"),
        ("[late]\ngrace = 15", "line 2: `15` is not a length of time"),
        ("[late]\npercent_per_day = -10", "line 2: `-10` is not a percentage"),
        ("time_zone = 'EST'", "line 1: `EST` is not the name of a time zone"),
        ("out_of = 0", "line 1: `0` is not a maximum grade"),
        ("[late]\ncutoff = 5", "line 2: `5` is not a length of time"),
        ("[late]\npercent = 10", "line 2: unknown key `percent`"),
        ("[manual]\nstyle = nan", "line 2: `nan` is not what a manual column is worth"),
        ("[manual]\nstyle = 5\npercent_per_day = 10", "late rules go under [late]"),
        ("[manual]\nAdd = 5", "`Add` needs a name of its own"),
    ] {
        let files = Workspace::new();
        let outcome =
            files.write("assignment.toml", content).report(&plain(&["s1"]), &["--out", "out"]);
        outcome.exits(2).says("cannot use assignment.toml").says(complaint);
        assert!(!files.path("out").exists());
    }
}
