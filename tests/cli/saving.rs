//! What holds for every command that makes an answer or saves a test.

use crate::common::{JUDGE, Outcome, Workspace};

const DOUBLE: &str = "read n; echo $((n * 2))";
const REFERENCE: &str = "p/solutions/accepted/a.sh";
const WRONG: &str = "p/solutions/wrong_answer/b.sh";
/// Each saves one test, under its prefix.
const SAVERS: [(&str, &[&str]); 3] = [
    ("added", &["add", "p", "--input=case"]),
    ("stress", &["stress", WRONG, "-p", "p", "--runs=40", "--save"]),
    ("harden", &["harden", "-p", "p", "--mutants=0", "--runs=10", "--save"]),
];

/// The tests in `folder` double 1 and 2, and the wrong solution fails from 10 on.
fn problem(folder: &str, settings: &str) -> Workspace {
    let files = Workspace::new();
    files.tests(&format!("p/{folder}"), &[("a1", "1\n", "2\n"), ("a2", "2\n", "4\n")]);
    files.write("p/problem.toml", format!("generator = 'gen.sh'\n{settings}"));
    files.write("p/gen.sh", "echo $(($1 % 40 + 10))").write("case", "10\n");
    files.write(REFERENCE, DOUBLE).write(WRONG, "read n; echo $((n < 10 ? n * 2 : 0))");
    files
}

fn files_in(files: &Workspace, folder: &str) -> usize {
    files.path(folder).read_dir().unwrap().count()
}

#[test]
fn a_new_test_is_hidden_and_in_a_group_or_is_refused() {
    let groups = |pattern: &str| {
        format!(
            "visible = ['public']\n[[groups]]\nname = 'g'\npoints = 1\ntests = ['public', '{pattern}']"
        )
    };
    for (prefix, args) in SAVERS {
        let files = problem("tests/hidden", &groups("hidden/a?"));
        files.tests("p/tests/public", &[("1", "3\n", "6\n")]);
        files.judge(args).exits(2).says(&format!("\"hidden/{prefix}-*\""));
        assert_eq!([files_in(&files, "p/tests"), files_in(&files, "p/tests/hidden")], [2, 4]);

        files.write("p/problem.toml", format!("generator = 'gen.sh'\n{}", groups("hidden")));
        files.judge(args).says("joins group `g`");
        assert!(files.path(format!("p/tests/hidden/{prefix}-1.out")).exists());
        files.json(&["run", REFERENCE, WRONG, "-p", "p"]).gives(&["AC", "WA"]);
    }
}

#[test]
fn a_problem_of_samples_gets_a_hidden_test_unless_all_are_to_be_seen() {
    let files = problem("samples", "");
    files.judge(SAVERS[0].1).exits(0).says("p/tests/added-1.in");
    problem("tests", "visible = ['*']").judge(SAVERS[0].1).exits(0).says("students will see it");
}

#[test]
fn a_new_test_has_its_models_arguments_files_and_status() {
    for (prefix, args) in SAVERS {
        let files = problem("tests", "");
        for test in ["p/tests/a1", "p/tests/a2"] {
            files.write(format!("{test}.args"), "f").write(format!("{test}.exit"), "3");
            files.write(format!("{test}.files/f"), "2");
        }
        files.write(REFERENCE, "read n; echo $((n * $(cat $1))); exit 3");
        files.write(WRONG, "read n; echo $((n < 10 ? n * 2 : 0)); exit 3");
        files.judge(args).says(&format!("{prefix}-1.args"));
        files.json(&["run", REFERENCE, WRONG, "-p", "p"]).gives(&["AC", "WA"]);
    }
}

#[test]
fn every_answer_leaves_out_the_prompt() {
    let others: [(_, &[_]); 2] = [("asked", &["answers"]), ("made", &["generate"])];
    for (prefix, args) in SAVERS.into_iter().chain(others) {
        let listed = if prefix == "made" { "[generate]\nmade-1 = 'gen.sh 1'" } else { "" };
        let files = problem("tests", &format!("compare = 'contains'\n{listed}"));
        files.write(REFERENCE, format!("echo -n 'Number? '; {DOUBLE}"));
        if prefix == "asked" {
            files.write("p/tests/asked-1.in", "7\n");
        }
        files.judge(args);
        let [input, answer] =
            ["in", "out"].map(|it| files.read(format!("p/tests/{prefix}-1.{it}")));
        assert_eq!(answer, format!("{}\n", input.trim().parse::<u32>().unwrap() * 2));
    }
}

#[test]
fn no_answer_comes_from_a_reference_that_varies() {
    for clock in ["%N", "%s"] {
        let files = problem("tests", "");
        files.write(REFERENCE, format!("read n; ((n < 10)) && echo $((n * 2)) || date +{clock}"));
        for (_, args) in &SAVERS[..2] {
            files.judge(args).exits(2).says("varies from run to run");
        }
        files.write("p/tests/b.in", "10\n").judge(&["answers"]).exits(2).says("varies");
        files.write("p/problem.toml", "[generate]\nb = 'gen.sh 0'");
        files.judge(&["generate"]).exits(2).says("varies");
        assert_eq!(files_in(&files, "p/tests"), 5);
    }
    let files = problem("tests", "checker = 'check.sh'");
    files.write("p/check.sh", "exit 0").write(REFERENCE, "date +%N").judge(SAVERS[0].1).exits(0);
}

#[test]
fn an_answer_is_held_to_the_reference_and_none_is_made_up() {
    let files = problem("tests", "checker = 'check.sh'");
    files.write("p/check.sh", "cmp -s $2 $3").write("answer", "21\n");
    files.judge(&["add", "p", "--input=case", "--answer=answer"]).exits(2).says("gets WA on it");
    std::fs::remove_file(files.path(REFERENCE)).unwrap();
    files.write(WRONG, "exit 1").judge(SAVERS[1].1).exits(1).says("it has no answer");
    assert!(files.path("p/tests/stress-1.in").exists() && files_in(&files, "p/tests") == 5);
}

#[test]
fn stress_saves_into_a_problem_below_the_folder_and_needs_one_for_a_bare_save() {
    let files = problem("tests", "");
    let outcome = files.json(&["stress", WRONG, "--save", "--runs=9", "-p", "p"]);
    assert!(outcome.exits(1).record()["stress"]["command"].as_str().unwrap().contains("--runs=9"));
    files.judge(&["stress", WRONG, "-p", "p", "--save=."]).exits(1).says("p/tests/stress-2.in");
    Workspace::new()
        .judge(&["stress", "--cmd=cat", "--gen=echo", "--save"])
        .exits(2)
        .says("name a folder");
}

#[test]
fn a_half_saved_test_is_an_error_that_answers_does_not_complete() {
    let files = problem("tests", "");
    files.write("p/tests/added-1.in", "5\n").write("p/tests/added-1.unfinished", "");
    for command in ["run", "answers"] {
        files.judge(&[command, "-p", "p"]).exits(2).says("stopped while it saved test added-1");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_step_leaves_no_wrong_test() {
    for args in [SAVERS[0].1, &["generate"]] {
        let was_killed = |step: &u32| {
            let files = problem("tests", "[generate]\nb = 'gen.sh 1'");
            for test in ["a1", "a2", "b"] {
                files.write(format!("p/tests/{test}.args"), "2");
            }
            files.write("p/tests/b.in", "11\n");
            files.write(REFERENCE, "read n; echo $((n * ${1:-3}))").judge(&["generate"]).exits(0);
            if args == ["generate"] {
                std::fs::remove_dir_all(files.path("p/tests")).unwrap();
                files.judge(args).exits(0);
                files.write("p/gen.sh", "echo 77");
            }
            let kill = format!("inject=rename,renameat,renameat2:signal=KILL:when={step}");
            let mut strace = files.program("strace");
            let outcome =
                Outcome::of(strace.args(["-o", "/dev/null", "-e", &kill, JUDGE]).args(args));
            assert_ne!(files.judge(&["run", "-p", "p"]).code, 1, "killed at step {step}");
            if args == ["generate"] {
                files.judge(args).exits(0);
            }
            outcome.code != 0
        };
        assert!((2..19).contains(&(1..20).take_while(was_killed).count()));
    }
}

#[test]
fn a_new_test_joins_each_group_whose_constraints_it_meets() {
    let groups = "validator = 'v.sh'
        [[groups]]\nname = 'tiny'\npoints = 1\ntests = ['a1']\nvalidator_args = '5'
        [[groups]]\nname = 'small'\npoints = 2\ntests = [ # kept\n'a2']\nvalidator_args = '60'
        [[groups]]\nname = 'all'\npoints = 4\ntests = ['a1', 'a2']";
    for (_, args) in SAVERS {
        let files = problem("tests", groups);
        files.write("p/v.sh", "read n; [ $n -ge 0 -a $n -le ${1:-99} ]");
        files.judge(args).says("joins group `small`");
        assert!(files.read("p/problem.toml").contains("# kept"));
        assert_eq!(files.json(&["run", WRONG, "-p", "p"]).result()["score"], 1.0);
    }
}

#[test]
fn a_package_gets_a_copy_in_each_folder_whose_constraints_are_met() {
    let files = Workspace::new();
    files.write("p/problem.yaml", "type: scoring").write("p/.timelimit", "5").write("case", "10\n");
    files.write("p/input_validators/v.sh", "read n; [ $n -le $1 ] && exit 42");
    files.write("p/submissions/accepted/a.sh", DOUBLE);
    for (group, most) in [("a", 20), ("b", 99), ("c", 5)] {
        let write = |name, text: &str| files.write(format!("p/data/secret/{group}/{name}"), text);
        write("testdata.yaml", &format!("input_validator_flags: {most}"));
        write("1.in", "1\n");
        write("1.ans", "2\n");
    }
    files.judge(SAVERS[0].1).exits(0);
    let has_copy = |group| files.path(format!("p/data/secret/{group}/added-1.ans")).exists();
    assert_eq!(["a", "b", "c"].map(has_copy), [true, true, false]);
    files.write("case", "100\n").judge(SAVERS[0].1).exits(2).says("fits no group");
}
