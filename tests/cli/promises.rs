//! What was written for or by release 0.1.0 still works. Its first build, 92e6376, and its last,
//! e436d0d, each made the records and the folder `graded` of one fixture. Never make them again.
//! To keep the fixtures small, most pages were left out of `graded`, and hosts were renamed.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::common::{Outcome, REPOSITORY, Workspace};
use crate::library::holds;

fn release() -> Workspace {
    fixture("release-0.1.0")
}

fn last_build() -> Workspace {
    fixture("release-0.1.0-e436d0d")
}

fn fixture(name: &str) -> Workspace {
    let (files, root) = (Workspace::new(), Path::new(REPOSITORY).join("tests/fixtures").join(name));
    for entry in
        WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.path().is_file())
    {
        files.write(entry.path().strip_prefix(&root).unwrap(), fs::read(entry.path()).unwrap());
    }
    files
}

fn stored(files: &Workspace, path: &str) -> Value {
    serde_json::from_str(&files.read(path)).unwrap()
}

/// Every field is still there. Its value is the same, unless it is a measurement or prose.
#[track_caller]
fn assert_like(now: &Value, then: &Value, path: &str) {
    const FREE: &[&str] = &[
        "cpu_ms",
        "wall_ms",
        "hunt_ms",
        "memory_kib",
        "sandbox",
        "message",
        "hint",
        "output_hash",
        "reused",
    ];
    match then {
        Value::Object(fields) => {
            for (key, then) in fields {
                let now = now.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                if !FREE.contains(&key.as_str()) {
                    assert_like(now, then, &format!("{path}.{key}"));
                }
            }
        }
        // Later releases may have more to remark on.
        Value::Array(items) if path.ends_with(".findings") || path.ends_with(".notes") => {
            let all = now.as_array().unwrap();
            // A note is text alone, and a finding is known by its code.
            let key = |item: &Value| item.get("code").unwrap_or(item).clone();
            let is_kept = |then: &Value| all.iter().any(|now| key(now) == key(then));
            assert!(items.iter().all(is_kept), "{path}: {now:#}");
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().unwrap().len(), items.len(), "{path}: {now:#}");
            for (index, then) in items.iter().enumerate() {
                assert_like(&now[index], then, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn records_open_whole_and_draw_in_every_format() {
    let files = release();
    for path in ["records/run.json", "records/verify.json", "graded/results.json"] {
        let redrawn = files.json(&["report", path]).exits(0).record();
        assert!(holds(&redrawn, &stored(&files, path)), "{path}: {redrawn:#}");
        for format in ["table", "csv", "junit", "markdown", "github", "html"] {
            files.judge(&["report", path, "--format", format]).exits(0).says("sum");
        }
    }
}

#[test]
fn shards_merge_into_the_whole() {
    let files = release();
    files
        .judge(&["report", "records/shard-2.json", "records/shard-1.json", "--out", "all"])
        .exits(0);
    assert_like(&stored(&files, "all/results.json"), &stored(&files, "graded/results.json"), "");
    assert_eq!(files.read("all/upload.csv"), files.read("graded/upload.csv"));
}

#[test]
fn a_results_folder_regrades() {
    let files = release();
    let (record, upload) = (stored(&files, "graded/results.json"), files.read("graded/upload.csv"));
    let regrade = ["grade", "class", "--roster", "roster.csv", "--out", "graded"];
    assert_like(&files.json(&regrade).exits(0).record(), &record, "");
    assert_eq!(files.read("graded/upload.csv"), upload);
    files.write("class/s02/add.sh", files.read("class/s01/sum.script")).judge(&regrade).exits(0);
    assert_eq!(files.read("graded/upload.csv"), upload.replace("s02,90", "s02,150"));
}

#[test]
fn the_last_builds_records_open_whole_and_draw_in_every_format() {
    let files = last_build();
    let records = ["run", "more", "verify", "stress", "harden"];
    let paths = records.map(|name| format!("records/{name}.json"));
    for path in paths.iter().map(String::as_str).chain(["graded/results.json"]) {
        let redrawn = files.json(&["report", path]).exits(0).record();
        assert!(holds(&redrawn, &stored(&files, path)), "{path}: {redrawn:#}");
        for format in ["table", "csv", "junit", "markdown", "github", "html"] {
            files.judge(&["report", path, "--format", format]).exits(0);
        }
    }
    let merge = ["report", "records/shard-2.json", "records/shard-1.json", "--out", "all"];
    files.judge(&merge).exits(0);
    assert_like(&stored(&files, "all/results.json"), &stored(&files, "graded/results.json"), "");
    assert_eq!(files.read("all/upload.csv"), files.read("graded/upload.csv"));
}

#[test]
fn the_last_builds_folder_keeps_its_grades_when_it_is_moved_redrawn_and_regraded() {
    for place in ["graded", "archive/lab2", "../outside"] {
        let files = last_build();
        let sheets = |at| ["grades.csv", "upload.csv"].map(|it| files.read(format!("{at}/{it}")));
        let (record, before) = (stored(&files, "graded/results.json"), sheets("graded"));
        fs::create_dir(files.path("archive")).unwrap();
        fs::rename(files.path("graded"), files.path(place)).unwrap();
        let redraw = ["report", place, "--out", place];
        for command in [&redraw[..], &["grade", "class", "--roster", "roster.csv", "--out", place]]
        {
            assert_like(&files.json(command).exits(0).record(), &record, place);
            // Grading again calls a broken rule by its name.
            assert_eq!(sheets(place).map(|it| it.replace("rule broken", "compile error")), before);
            assert!(!files.path(place).join("kept").exists());
        }
        files.write("decisions.csv", files.read("decisions.csv") + "105,style,3,,,,,\n");
        assert_eq!(files.json(&redraw).exits(0).record()["class"]["students"][4]["total"], 3.0);
    }
}

#[test]
fn the_last_builds_folder_never_takes_another_labs_rules() {
    let files = last_build();
    files.write("../lab3/assignment.toml", "title = 'Lab 3'");
    files.write("../lab3/decisions.csv", "student,score\n101,7\n");
    let redraw = || {
        let mut command = files.command(&["report", "../work/graded", "--format", "json"]);
        Outcome::of(command.current_dir(files.path("../lab3")))
    };
    assert!(holds(&redraw().exits(0).record(), &stored(&files, "graded/results.json")));
    fs::remove_file(files.path("decisions.csv")).unwrap();
    redraw().exits(2).says("may belong to other grades");
}

#[test]
fn every_key_of_the_last_builds_settings_gives_the_same_json() {
    let files = last_build();
    for (name, line) in [
        ("run", "run problems/sum/solutions/wrong_answer/small.sh mail/twice.sh"),
        ("more", "run -p more"),
        ("verify", "verify"),
        ("list", "list"),
        ("dry-run", "grade class --roster roster.csv --dry-run"),
        ("similar", "similar class -p problems"),
        ("compare", "compare problems/sum/tests/small/1.out problems/sum/tests/small/2.out"),
    ] {
        let now = files.json(&line.split(' ').collect::<Vec<_>>()).record();
        assert_like(&now, &stored(&files, &format!("records/{name}.json")), name);
    }
    let student = "class/Student Two_102_assignsubmission_file_";
    files.judge(&["gradescope", student, "--out", "now.json"]).exits(0);
    let [now, then] = ["now.json", "records/gradescope.json"].map(|it| stored(&files, it));
    assert_eq!((&now["score"], &now["extra_data"]), (&then["score"], &then["extra_data"]));
}

#[test]
#[ignore = "needs python3, make and valgrind"]
fn the_last_builds_keys_for_other_tools_give_the_same_scores() {
    let outcome = last_build().json(&["run", "work/my_bank.py", "work/leak", "-p", "tools"]);
    let record = outcome.exits(1).gives(&["WA", "RE"]).record();
    assert_eq!([&record["results"][0]["score"], &record["results"][1]["score"]], [50.0, 50.0]);
}

#[test]
fn every_key_of_the_settings_gives_the_same_json() {
    let files = release();
    for (name, line) in [
        ("run", "run class/s01/sum.script class/s02/add.sh class/s02/twice.sh class/s02/echo.sh"),
        ("verify", "verify"),
        ("list", "list"),
        ("dry-run", "grade class --dry-run"),
        ("compare", "compare roster.csv config.toml"),
        ("stress", "stress problems/sum/solutions/accepted/sum.sh -p problems/sum --runs 2"),
    ] {
        let now = files.json(&line.split(' ').collect::<Vec<_>>()).record();
        assert_like(&now, &stored(&files, &format!("records/{name}.json")), name);
    }
}

/// Each line is an exit code and arguments. With `--help` last, the flags before it are only parsed.
#[test]
fn the_commands_that_the_manual_showed_still_work() {
    let files = release();
    for line in files.read("commands.txt").lines() {
        let words: Vec<_> = line.split(' ').collect();
        let outcome = files.judge(&words[1..]);
        assert_eq!(outcome.code.to_string(), words[0], "{line}\n{outcome:#?}");
    }
}
