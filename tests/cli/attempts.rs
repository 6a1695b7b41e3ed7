//! Which of a student's attempts counts: in a download, and in a folder of git clones.

use crate::classes::{ADD, ONLY_ADD, SUB, USES_UTIL, class, grade, students, with_roster};
use crate::common::{Outcome, Workspace};

const RULES: &str = "due = 2026-03-09T23:59:00Z\n[late]\npercent_per_day = 10\n";
const HALF: &str = "echo 3";
const DATED: &[&str] = &["-p", "problems/add", "--pattern", "{student}_{attempt}"];

fn under<'a>(rule: &str, files: &'a Workspace) -> &'a Workspace {
    files.write("assignment.toml", format!("attempt = '{rule}'\n{RULES}"))
}

#[track_caller]
fn totals(outcome: &Outcome) -> String {
    let all = students(outcome.exits(0));
    let each = all.as_array().unwrap().iter().map(|it| it["total"].as_f64());
    Vec::from_iter(each.map(|it| it.map_or("-".to_owned(), |it| it.to_string()))).join(" ")
}

fn told_of(outcome: &Outcome, kind: &str) -> Vec<String> {
    let items = outcome.record()["class"]["attention"].take();
    let own = items.as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    own.map(|it| it["student"].as_str().unwrap().to_owned()).collect()
}

fn resubmissions() -> Workspace {
    class(&[
        ("s1_2026-03-09-10-00-00/add.sh", ADD),
        ("s1_2026-03-15-10-00-00/add.sh", ADD),
        ("s2_2026-03-09-10-00-00/add.sh", ADD),
        ("s2_2026-03-09-11-00-00/add.sh", "exit 1"),
        ("s3_2026-03-09-10-00-00/add.sh", HALF),
        ("s3_2026-03-10-10-00-00/add.sh", ADD),
        ("s4_2026-03-11-10-00-00/add.sh", ADD),
    ])
}

#[test]
fn each_rule_picks_its_attempt() {
    let files = resubmissions();
    let last = grade(files.write("assignment.toml", RULES), DATED);
    assert_eq!(totals(&last), "40 0 90 80");
    assert_eq!(told_of(&last, "better_attempt"), ["s1", "s2"]);
    assert_eq!(totals(&grade(under("on-time", &files), DATED)), "100 0 50 80");
    let best = grade(under("best", &files), DATED);
    assert_eq!(totals(&best), "100 100 90 80");
    assert_eq!(told_of(&best, "late"), ["s3", "s4"]);
    assert!(files.read("graded/feedback/s2.html").contains("2026-03-09 10:00:00"));
}

#[test]
fn a_grade_waits_when_a_later_rule_or_decision_asks_for_another_attempt() {
    let files = resubmissions();
    grade(under("on-time", &files), DATED).exits(0);
    files.write("decisions.csv", "student,due\ns3,2026-03-12 12:00");
    let redrawn = files.json(&["report", "graded"]);
    assert_eq!(totals(&redrawn), "100 0 - 80");
    assert_eq!(told_of(&redrawn, "needs_grading"), ["s3"]);
    assert_eq!(totals(&grade(&files, DATED)), "100 0 100 80");
}

#[test]
fn one_attempt_counts_for_all_problems_unless_each_has_its_own() {
    let files = class(&[
        ("s1_2026-03-09-10-00-00/add.sh", ADD),
        ("s1_2026-03-09-10-00-00/sub.sh", "exit 1"),
        ("s1_2026-03-09-11-00-00/add.sh", HALF),
        ("s1_2026-03-09-11-00-00/sub.sh", SUB),
        ("s2_2026-03-09-10-00-00/add.sh", ADD),
        ("s2_2026-03-09-11-00-00/sub.sh", "exit 1"),
    ]);
    let outcome = grade(under("best", &files), &DATED[2..]);
    assert_eq!(totals(&outcome), "150 -");
    assert_eq!(told_of(&outcome, "not_recognised"), ["s2"]);

    let files =
        class(&[("s1_add_2026-03-09-10-00-00.sh", ADD), ("s1_sub_2026-03-12-10-00-00.sh", SUB)]);
    let pattern = ["--pattern", "{student}_{problem}_{attempt}"];
    assert_eq!(totals(&grade(under("last", &files), &pattern)), "170");
}

#[test]
fn iliass_numbered_copies_are_attempts() {
    let files = class(&[
        ("Lab/Abgaben/One_A_s1_301/add.sh", ADD),
        ("Lab/Abgaben/One_A_s1_301/add_(2).sh", HALF),
        ("Lab/Abgaben/Two_B_s2_302/add.sh", USES_UTIL),
        ("Lab/Abgaben/Two_B_s2_302/util.sh", HALF),
        ("Lab/Abgaben/Two_B_s2_302/Verspaetete Abgabe - util_(2).sh", ADD),
    ]);
    for (rule, expected) in [("last", "50 90"), ("best", "100 90"), ("on-time", "50 50")] {
        let rules = format!("attempt = '{rule}'\n{RULES}most_percent = 10");
        assert_eq!(
            totals(&grade(files.write("assignment.toml", rules), ONLY_ADD)),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn shards_choose_the_attempts_that_one_machine_does() {
    let files = resubmissions();
    files.write("decisions.csv", "student,due\ns3,2026-03-12 12:00");
    for (rule, expected) in [("best", "100 100 100 80"), ("on-time", "100 0 100 80")] {
        for (shard, out) in [("1/2", "first"), ("2/2", "second")] {
            let command = [&["grade", "class", "--shard", shard, "--out", out], DATED].concat();
            under(rule, &files).judge(&command).exits(0);
        }
        assert_eq!(totals(&files.json(&["report", "first", "second", "--out", "all"])), expected);
    }
}

fn git(files: &Workspace, student: &str, time: &str, arguments: &[&str]) {
    let mut git = files.program("git");
    git.args([
        "-C",
        &format!("class/{student}"),
        "-c",
        "user.name=s",
        "-c",
        "user.email=s@example.invalid",
    ]);
    Outcome::of(git.args(arguments).env("GIT_COMMITTER_DATE", time)).exits(0);
}

/// Each commit is a day of March, and a program.
fn clones(histories: &[(&str, &[(u8, &str)])]) -> Workspace {
    let files = class(&[]);
    for (student, commits) in histories {
        for (day, program) in *commits {
            files.write(format!("class/{student}/add.sh"), program);
            for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "work"]] {
                git(&files, student, &format!("2026-03-{day:02}T10:00:00Z"), arguments);
            }
        }
    }
    files
}

#[test]
#[ignore = "needs git"]
fn a_commits_time_is_the_hand_ins_unless_the_roster_has_one() {
    let files = clones(&[
        ("broke", &[(8, HALF), (9, ADD), (14, "exit 1")]),
        ("fixed", &[(9, HALF), (11, "exit 1"), (12, ADD)]),
        ("punctual", &[(9, ADD)]),
    ]);
    git(&files, "broke", "", &["gc", "-q"]);
    files.write("class/punctual/.github/workflows/tests.yml", "");
    git(&files, "punctual", "", &["add", "."]);
    git(&files, "punctual", "2026-03-20T10:00:00Z", &["commit", "-qm", "the teacher's change"]);
    files.write("class/punctual/add.sh", HALF);
    let last = grade(under("last", &files), ONLY_ADD);
    assert_eq!(totals(&last), "0 70 50");
    assert_eq!(told_of(&last, "better_attempt"), ["broke"]);
    assert_eq!(totals(&grade(under("best", &files), ONLY_ADD)), "100 70 100");
    assert_eq!(totals(&grade(under("on-time", &files), ONLY_ADD)), "100 50 100");

    files.write("decisions.csv", "student,due\nfixed,2026-03-11 12:00");
    assert_eq!(totals(&files.json(&["report", "graded"])), "100 - 100");
    assert_eq!(totals(&grade(&files, ONLY_ADD)), "100 0 100");

    let roster =
        "id,Submitted at\nbroke,\nfixed,2026-03-09 10:00 UTC\npunctual,2026-03-11 10:00 UTC";
    assert_eq!(totals(&with_roster(under("last", &files), roster, ONLY_ADD)), "0 100 40");
}

#[test]
#[ignore = "needs git"]
fn nothing_in_a_repositorys_configuration_runs() {
    let files = clones(&[("s1", &[(9, ADD)]), ("s2", &[(9, ADD)])]);
    files.write("class/s1/.gitattributes", "* filter=own\nadd.sh export-ignore\n");
    files.write("class/s1/notes.txt", "text");
    git(&files, "s1", "", &["add", "."]);
    git(&files, "s1", "2026-03-09T11:00:00Z", &["commit", "-qm", "attributes"]);
    let touch = format!("touch {}; cat", files.path("ran").display());
    for key in ["filter.own.smudge", "core.fsmonitor", "core.pager", "tar.tar.command"] {
        git(&files, "s1", "", &["config", key, &touch]);
    }
    files.write("class/s2/.git/objects/info/alternates", "../../../s1/.git/objects\n");
    let outcome = grade(under("on-time", &files), ONLY_ADD);
    assert_eq!(totals(&outcome), "100 -");
    outcome.says("points outside itself");
    assert!(!files.path("ran").exists());
    // The control: git does run it when it opens that repository.
    git(&files, "s1", "", &["archive", "--output", "/dev/null", "--format=tar", "HEAD"]);
    assert!(files.path("ran").exists());
}

#[test]
#[ignore = "needs git"]
fn git_does_not_count_inside_a_download() {
    let files = clones(&[("Student One_11_assignsubmission_file", &[(9, ADD), (14, HALF)])]);
    assert_eq!(totals(&grade(under("on-time", &files), ONLY_ADD)), "50");
}
