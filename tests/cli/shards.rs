//! `--shard`, and merging with `judge report`.

use serde_json::Value;

use crate::common::{Workspace, each};

const RIGHT: &str = "read a b; echo $((a + b))";
const RUN: &[&str] = &["run", "a.sh", "b.sh", "c.sh", "d.sh", "e.sh", "-p", "sum"];

/// A record without what differs from run to run.
pub fn steady(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|key, _| {
                !["cpu_ms", "wall_ms", "memory_kib", "hosts", "reused"].contains(&key.as_str())
            });
            fields.values_mut().for_each(|field| *field = steady(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = steady(item.take())),
        _ => {}
    }
    value
}

/// Half of the class is wrong in the same way, and one student is on the roster only.
pub fn workspace() -> Workspace {
    let files = Workspace::with_sum();
    for (index, name) in ["a", "b", "c", "d", "e", "f", "g", "h"].into_iter().enumerate() {
        let source = if index % 4 == 0 { RIGHT } else { "echo 3" };
        files.write(format!("{name}.sh"), source).write(format!("class/{name}/sum.sh"), source);
        files.write(format!("sum/solutions/wrong_answer/{name}.sh"), source);
    }
    files
        .write("sum/solutions/accepted/right.sh", RIGHT)
        .write("roster.csv", "id,grade\na,\nb,\nabsent,\n");
    files
}

/// Writes `1.json` and so on.
fn judge_shards(files: &Workspace, command: &[&str], count: usize) {
    for index in 1..=count {
        let (shard, out) = (format!("{index}/{count}"), format!("out{index}"));
        let out: &[&str] = if command[0] == "grade" { &["--out", &out] } else { &[] };
        files.write(
            format!("{index}.json"),
            files.json(&[command, out, &["--shard", &shard]].concat()).stdout,
        );
    }
}

#[test]
fn merged_shards_are_what_one_machine_makes() {
    let grade = ["grade", "class", "-p", "sum", "--roster", "roster.csv"];
    for (command, out) in
        [(RUN, &[][..]), (&["verify", "-p", "sum"], &[]), (&grade, &["--out", "whole"])]
    {
        let files = workspace();
        let whole = files.json(&[command, out].concat()).record();
        judge_shards(&files, command, 3);
        let merged = files
            .json(&["report", "3.json", "1.json", "2.json", "1.json", "--out", "merged"])
            .exits(0)
            .record();
        assert_eq!(each(&merged["hosts"], "cpu").len(), 3);
        assert_eq!(steady(merged), steady(whole));
        if command[0] == "grade" {
            for file in ["grades.csv", "upload.csv"] {
                assert_eq!(
                    files.read(format!("merged/{file}")),
                    files.read(format!("whole/{file}"))
                );
            }
        }
    }
}

#[test]
fn an_empty_shard_is_no_failure() {
    let files = workspace();
    let shards = ["1/2", "2/2"]
        .map(|shard| files.json(&["run", "a.sh", "-p", "sum", "--shard", shard]).exits(0).record());
    assert_eq!(shards.iter().map(|it| it["results"].as_array().unwrap().len()).sum::<usize>(), 1);
    files.judge(&["run", "a.sh", "--shard", "0/2"]).exits(2).says("from 1");
}

#[test]
fn shards_that_do_not_belong_together_are_named() {
    let files = workspace();
    judge_shards(&files, RUN, 3);
    files.judge(&["report", "1.json", "3.json"]).exits(2).says("missing shard 2/3");
    files.judge(&["report", "2.json"]).exits(2).says("missing shard 1/3, 3/3");
    let refused = |args: &[&str], why: &str| {
        files.write("odd.json", files.json(args).stdout);
        files
            .judge(&["report", "1.json", "odd.json", "3.json"])
            .exits(2)
            .says("odd.json")
            .says(why);
    };
    refused(&[RUN, &["--shard", "2/3", "-t3"]].concat(), "different limits for sum");
    refused(&[RUN, &["--shard", "2/4"]].concat(), "different numbers of shards");
    refused(&[RUN, &["--shard", "2/3", "f.sh"]].concat(), "different submissions");
    refused(RUN, "is no shard");
    files.write("sum/tests/2.out", "41\n");
    refused(&[RUN, &["--shard", "2/3"]].concat(), "different tests or checkers of sum");
}

#[test]
fn a_merge_tells_of_the_weakest_sandbox_and_of_differing_cpus() {
    let files = workspace();
    judge_shards(&files, RUN, 2);
    let mut other = files.json(&[RUN, &["--shard", "2/2", "--sandbox", "none"]].concat()).record();
    other["hosts"][0]["cpu"] = "Another CPU".into();
    files.write("2.json", other.to_string());
    let outcome = files.json(&["report", "1.json", "2.json"]);
    assert!(outcome.exits(0).stderr.contains("Another CPU"), "{outcome:?}");
    assert_eq!(outcome.record()["sandbox"], "none");
}

#[test]
fn shards_that_inferred_different_time_limits_are_held_to_the_lowest() {
    let files = Workspace::new();
    files.write("sum/problem.yaml", "name: Sum").write("sum/submissions/accepted/a.sh", RIGHT);
    files.write("sum/data/secret/1.in", "1 2\n").write("sum/data/secret/1.ans", "3\n");
    for name in ["a", "b", "c", "d", "e"] {
        files.write(format!("{name}.sh"), RIGHT);
    }
    judge_shards(&files, RUN, 2);
    // As a slower host would have it, with one program that needs the longer limit.
    let mut slower: Value = serde_json::from_str(&files.read("1.json")).unwrap();
    let limit = &mut slower["shard"]["problems"][0]["measured_limit_ms"];
    let lowest = limit.as_f64().unwrap();
    *limit = (lowest * 2.0).into();
    let results = slower["results"].as_array_mut().unwrap();
    results.iter_mut().for_each(|it| it["time_limit_ms"] = (lowest * 2.0).into());
    results[0]["tests"][0]["cpu_ms"] = (lowest * 1.5).into();
    let slow = results[0]["submission"].clone();
    let merged = files.write("1.json", slower.to_string()).json(&["report", "1.json", "2.json"]);
    for result in merged.exits(0).says("state `time_limit`").record()["results"].as_array().unwrap()
    {
        let verdict = if result["submission"] == slow { "JE" } else { "AC" };
        assert_eq!(
            (&result["verdict"], result["score"].is_null()),
            (&verdict.into(), verdict == "JE")
        );
    }
}
