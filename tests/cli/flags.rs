//! Each command shows the shared flags that it obeys, and refuses the others.

use crate::common::{Outcome, Workspace};

#[test]
fn help_man_pages_and_completions_show_only_what_is_obeyed() {
    let files = Workspace::new();
    files.judge(&["man", "--out", "pages"]).exits(0);
    files.write("judge.bash", &files.judge(&["completions", "bash"]).stdout);
    for (command, shown, hidden) in [
        ("run", "--fail-fast", &[][..]),
        ("verify", "--shard", &["--fail-fast", "gradescope"]),
        ("report", "--report", &["--problems", "--jobs"]),
        ("compare", "--tolerance", &["--report", "--shard", "--config", "junit"]),
        ("answers", "--test", &["--format", "--shard", "--compare"]),
        ("list", "--time-limit", &["--report", "--sandbox", "junit"]),
        ("doctor", "--sandbox", &["--problems", "junit"]),
        ("completions", "--help", &["--time-limit", "--format"]),
    ] {
        let complete = format!(
            "source judge.bash; COMP_WORDS=(judge {command} --); COMP_CWORD=2
             _judge judge -- {command}; echo ${{COMPREPLY[*]}}"
        );
        for text in [
            files.judge(&[command, "--help"]).stdout,
            files.read(format!("pages/judge-{command}.1")).replace('\\', ""),
            Outcome::of(files.program("bash").args(["-c", &complete])).stdout,
        ] {
            assert!(text.contains(shown), "{command}: {text}");
            assert!(!hidden.iter().any(|word| text.contains(word)), "{command}: {text}");
        }
    }
}

#[test]
fn a_flag_that_is_not_obeyed_is_refused_on_either_side_of_the_name() {
    let files = Workspace::with_sum();
    files.write("work/sum.sh", "echo 3");
    for (command, flag) in [
        ("gradescope work -p sum --out x.json", "--test 1"),
        ("list", "--report json=x.json"),
        ("list", "--format csv"),
        ("list", "--output-limit 1MB"),
        ("similar work", "--format html"),
        ("verify", "--fail-fast"),
        ("verify", "--format gradescope"),
        ("harden", "--report gradescope=x.json"),
        ("compare sum/tests/1.out sum/tests/1.out", "--shard 1/9"),
        ("answers", "--format json"),
        ("completions bash", "--time-limit 3"),
        ("run work/sum.sh -i sum/tests/1.in", "--report json=x.json"),
        ("run work/sum.sh -i sum/tests/1.in", "--format junit"),
        ("run work/sum.sh -i sum/tests/1.in", "--test 1"),
        ("run work/sum.sh -i sum/tests/1.in", "--compare exact"),
        ("stress --cmd cat -p sum", "--language c"),
        ("grade work -p sum --dry-run", "--report json=x.json"),
        ("grade work -p sum --dry-run", "--shard 1/2"),
        ("grade work -p sum --dry-run", "--format csv"),
    ] {
        for line in [format!("{command} {flag}"), format!("{flag} {command}")] {
            let outcome = files.judge(&Vec::from_iter(line.split(' ')));
            outcome.exits(2).says(flag.split(' ').next().unwrap());
            assert!(outcome.stdout.is_empty() && !files.path("x.json").exists(), "{line}");
        }
    }
    files
        .judge(&["list", "--shard=1/2"])
        .says("does not take --shard, which is for grade, run, verify");
    files.judge(&["run", "--cmd", "cat", "-D", "LOCAL"]).exits(2).says("<SUBMISSION>");
}

#[test]
fn a_flag_works_before_the_name_and_run_needs_no_name() {
    let files = Workspace::with_sum();
    let outcome = files.judge(&["-t7", "--ignore-case", "--format", "json", "list", "-p", "sum"]);
    assert_eq!(outcome.exits(0).stderr, "");
    assert_eq!(outcome.record()["problems"][0]["time_limit_ms"].as_f64(), Some(7000.0));

    files.tests("list/tests", &[("1", "", "3\n")]).write("a.sh", "echo 3");
    files.json(&["a.sh", "-p", "list"]).gives(&["AC"]);
    files.json(&["-p", "list", "a.sh"]).gives(&["AC"]);
    files.json(&["-p", "list", "--cmd", "echo 4"]).gives(&["WA"]);
    files.judge(&["-p", "list", "verfy"]).exits(2).says("'verify'");
}

#[test]
fn the_help_groups_the_commands_by_who_uses_them() {
    let help = Workspace::new().judge(&["--help"]).stdout;
    for (audience, command) in
        [("contestant", "stress"), ("teacher", "similar"), ("setter", "verify")]
    {
        let group = help.split("\n\n").find(|it| it.contains(&format!("{audience}:\n"))).unwrap();
        assert!(group.contains(&format!("\n  {command} ")), "{help}");
    }
    assert!(!help.contains("__"), "{help}");
}
