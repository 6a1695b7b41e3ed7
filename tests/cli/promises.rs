//! What was written for or by release 0.1.0 still works. That release made the fixture's records and
//! its folder `graded`, and gave the exit codes in `commands.txt`. Never make them again.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::common::{REPOSITORY, Workspace};
use crate::library::holds;

fn release() -> Workspace {
    let (files, root) =
        (Workspace::new(), Path::new(REPOSITORY).join("tests/fixtures/release-0.1.0"));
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
            let is_kept = |then: &Value| all.iter().any(|now| now["code"] == then["code"]);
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
