//! `judge handout`, and judging on the kit that it writes.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::symlink;

use walkdir::WalkDir;

use crate::common::{Outcome, Workspace, each};
use crate::packages::SUM;

const CHECKER: &str = "read got < $2; read want < $3; [ ${got#+} = $want ] # CHECKER";

/// Hands out `p`, and gives a student's workspace with the kit unpacked in it.
fn hand_out(teacher: &Workspace, flags: &[&str]) -> (Outcome, Workspace) {
    let outcome = teacher.json(&[&["handout", "-p", "p", "--out", "kit.zip"], flags].concat());
    outcome.exits(0);
    let student = Workspace::new();
    let mut zip = zip::ZipArchive::new(File::open(teacher.path("kit.zip")).unwrap()).unwrap();
    zip.extract(student.path("")).unwrap();
    (outcome, student)
}

fn contents(files: &Workspace) -> BTreeMap<String, String> {
    let paths = WalkDir::new(files.path("")).into_iter().map(|it| it.unwrap().into_path());
    let name =
        |path: &std::path::Path| path.strip_prefix(files.path("")).unwrap().display().to_string();
    paths.filter(|it| it.is_file()).map(|it| (name(&it), files.read(&it))).collect()
}

#[track_caller]
fn assert_hides_secrets(student: &Workspace) {
    let all = format!("{:?}", contents(student));
    assert!(!all.to_uppercase().contains("SECRET"), "{all}");
}

#[test]
fn the_kit_judges_like_the_problem_and_hides_the_rest() {
    let teacher = Workspace::new();
    teacher.write("config.toml", "time_limit = 17\nignore_case = true\ncache_limit = '1GB' # SECRET\n[allowances.lab.shell]\nextra_time = 1");
    teacher.write(
        "p/problem.toml",
        "# SECRET\ncompare = 'contains'\nallowances = 'lab'\nfiles = ['rate.txt']\ngraders = ['lib/base.sh']
         forbid = ['eval']\npoints = 20\nreference = 'secret.sh'\nvisible = ['shown*']
         [[groups]]\nname = 'secret'\ntests = ['*']\npoints = 5",
    );
    teacher.tests("p/tests", &[("shown 1", "1", "Total 1111"), ("secret", "SECRET", "SECRET")]);
    teacher.write("p/tests/shown 1.args", "'1 0'").write("p/tests/shown 1.exit", "3");
    teacher
        .write("p/tests/shown 1.files/more.in", "100")
        .write("p/tests/secret.files/more.in", "SECRET");
    teacher.write("p/rate.txt", "1000").write("p/lib/base.sh", ". \"${0%/*}/solution.sh\"");
    teacher.write("p/statement.md", "![](img/a.png)").write("p/img/a.png", "");
    for name in
        ["secret.sh", "solutions/accepted/a.sh", "README.md", "img/b.png", "statement.solution.md"]
    {
        teacher.write(format!("p/{name}"), "# SECRET");
    }
    let (outcome, student) = hand_out(&teacher, &[]);
    assert_hides_secrets(&student);
    let listed = &outcome.record()["handout"]["problems"][0];
    assert_eq!(listed["hidden_tests"], 1);
    assert!(contents(&student).contains_key("p/img/a.png"));

    let right =
        "read n; echo \"n? total $((n + ${1/ /} + $(cat more.in) + $(cat rate.txt)))\"; exit 3";
    student.write("right.sh", right).write("sly.sh", format!("eval :; {right}"));
    let outcome = student.json(&["run", "right.sh", "sly.sh"]);
    let result = outcome.gives(&["AC", "CE"]).result();
    assert_eq!([&result["score"], &result["time_limit_ms"]], [20.0, 18_000.0]);
    student.judge(&["run", "right.sh"]).says("only the visible tests ran");
    let zip = teacher.path("kit.zip").display().to_string();
    student.judge(&["run", "right.sh", "-p", &zip]).exits(0).says("only the visible tests ran");
}

#[test]
fn a_checker_is_handed_out_only_when_asked_for() {
    let teacher = Workspace::new();
    teacher.tests("p", &[("sample", "1 2", "3"), ("2", "SECRET", "SECRET")]);
    teacher.write("p/problem.toml", "checker = 'check.sh'").write("p/check.sh", CHECKER);
    teacher.write("p/solution.h", "SECRET");
    for (flags, verdict) in [(&[][..], "JE"), (&["--with-checkers"], "AC")] {
        let (outcome, student) = hand_out(&teacher, flags);
        assert_hides_secrets(&student);
        let is_left_out = verdict == "JE";
        assert_eq!(outcome.stderr.contains("checker is left out"), is_left_out);
        assert_eq!(contents(&student).contains_key("p/check.sh"), !is_left_out);
        let judged = student.write("plus.sh", "echo +3").json(&["run", "plus.sh"]);
        assert_eq!(
            judged.gives(&[verdict]).stdout.contains("lacks the problem's checker"),
            is_left_out
        );
    }
}

#[test]
fn what_the_kit_cannot_check_is_neither_a_pass_nor_a_fail() {
    let judged = |teacher: &Workspace, scripts: &[&str], verdicts: &[&str]| {
        let student = hand_out(teacher, &[]).1;
        for (script, verdict) in scripts.iter().zip(verdicts) {
            student.write("a.sh", script).json(&["run", "a.sh"]).gives(&[verdict]);
        }
    };
    let teacher = Workspace::new();
    teacher.tests("p", &[("sample", "7\n", "prime\n"), ("2", "8\n", "not prime\n")]);
    teacher.write("p/problem.toml", "compare = 'contains'");
    let scripts = ["printf 'n? '; read n; echo prime", "echo not prime", "echo no"];
    judged(&teacher, &scripts, &["AC", "JE", "WA"]);

    teacher.write("p/problem.toml", "checker = 'check.sh'").write("p/check.sh", CHECKER);
    judged(&teacher, &["echo prime", "echo +prime", "exit 3"], &["AC", "JE", "RE"]);
    // The answer is only a hint for the checker.
    teacher.write("p/check.sh", "grep -q because $2");
    judged(&teacher, &["echo prime", "echo prime, because"], &["JE", "JE"]);
    teacher.write("p/problem.toml", "checker = 'check.sh'\nprotocol = 'score'");
    hand_out(&teacher, &[]).0.says("the kit has no tests");
}

#[test]
fn the_kit_compares_as_a_packages_format_does() {
    let teacher = Workspace::new();
    teacher.write("p/problem.yaml", "name: P\nvalidator_flags: float_absolute_tolerance 0.1");
    teacher.write("p/data/secret/1.in", "1").write("p/data/secret/1.ans", "1");
    teacher.write("p/.timelimit", "9");
    teacher.write("p/data/sample/1.in", "1").write("p/data/sample/1.ans", "100");
    let student = hand_out(&teacher, &[]).1;
    student.write("near.sh", "echo 100.05").write("far.sh", "echo 101.0");
    student.json(&["run", "near.sh", "far.sh"]).gives(&["AC", "WA"]);
}

#[test]
fn a_package_becomes_a_plain_problem_without_its_editorial() {
    let teacher = Workspace::new();
    teacher.write("p/problem.yaml", "name: Sum").write("p/.timelimit", "9");
    teacher.write("p/data/sample/1.in", "1 2").write("p/data/sample/1.ans", "SUM 3");
    teacher.write("p/problem_statement/problem.en.tex", "\\includegraphics{plus}");
    teacher.write("p/problem_statement/plus.png", "").write("p/attachments/big.in", "9 9");
    for name in [
        "data/secret/1.in",
        "data/secret/1.ans",
        "problem_statement/solution.en.tex",
        "problem_statement/trick.png",
    ] {
        teacher.write(format!("p/{name}"), "SECRET");
    }
    let (outcome, student) = hand_out(&teacher, &[]);
    assert_hides_secrets(&student);
    assert_eq!(
        outcome.record()["handout"]["problems"][0]["files"],
        serde_json::json!([
            "attachments/big.in",
            "problem_statement/plus.png",
            "problem_statement/problem.en.tex"
        ])
    );
    let judged = student.write("sum.sh", format!("echo sum; {SUM}")).json(&["run", "sum.sh"]);
    assert_eq!(each(&judged.gives(&["AC"]).result()["tests"], "name"), ["sample/1"]);
    assert_eq!(judged.result()["time_limit_ms"], 9000.0);
}

#[test]
fn nothing_is_written_that_would_leak_mislead_or_replace_another_file() {
    let teacher = Workspace::new();
    teacher.tests("p", &[("sample", "1 2", "3"), ("2", "SECRET", "SECRET")]).write("notes.md", "");
    let refused = |why| {
        teacher.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(2).says(why);
        assert!(!teacher.path("kit.zip").exists());
    };
    for (target, why) in [("2.out", "also a hidden test"), ("../notes.md", "leads outside")] {
        symlink(target, teacher.path("p/statement.md")).unwrap();
        refused(why);
        std::fs::remove_file(teacher.path("p/statement.md")).unwrap();
    }
    teacher.write("p/3.in", "");
    refused("cannot be judged");
    teacher.write("p/3.out", "").write("class.zip", "the class");
    teacher.judge(&["handout", "-p", "p", "--out", "class.zip"]).exits(2).says("no handout");
    assert_eq!(teacher.read("class.zip"), "the class");
    teacher.write("p/problem.toml", "visible = []");
    hand_out(&teacher, &[]).0.says("no test is visible");
}

#[test]
#[ignore = "needs python3"]
fn only_whole_visible_unit_test_files_are_handed_out() {
    let teacher = Workspace::new();
    let test = |name| {
        format!(
            "import unittest, bank\nclass T(unittest.TestCase):\n def test_{name}(self): assert bank.ok"
        )
    };
    teacher.write("p/test_open.py", test("open")).write("p/test_more.py", test("secret"));
    let settings = "module = 'bank'\nunit_tests = ['test_open.py', 'test_more.py']\nvisible = ['test_open.py']";
    let (_, student) = hand_out(teacher.write("p/problem.toml", settings), &[]);
    assert_hides_secrets(&student);
    let judged = student.write("mine.py", "ok = True").json(&["run", "mine.py"]);
    assert_eq!(each(&judged.gives(&["AC"]).result()["tests"], "verdict"), ["AC"]);
}
