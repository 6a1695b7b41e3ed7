//! `judge init`, the completions, the man pages and the help.

use crate::common::{Outcome, Workspace};

#[test]
fn a_new_workspace_judges_at_once_and_is_never_overwritten() {
    let files = Workspace::new();
    files.judge(&["init", "demo"]).exits(0);
    Outcome::of(files.command(&[]).current_dir(files.path("demo"))).exits(0).says("3 AC");
    files.write("demo/config.toml", "time_limit = 3").judge(&["init", "demo"]).exits(0);
    files.write("demo/problems/boj-1981/problem.toml", "# mine");
    files.judge(&["init", "demo"]).exits(2).says("boj-1981/problem.toml");
    assert_eq!(
        [files.read("demo/config.toml"), files.read("demo/problems/boj-1981/problem.toml")],
        ["time_limit = 3", "# mine"]
    );
}

#[test]
fn bash_completes_commands_but_not_the_hidden_ones() {
    let files = Workspace::new();
    files.write("judge.bash", &files.judge(&["completions", "bash"]).exits(0).stdout);
    let complete = "source judge.bash; COMP_WORDS=(judge ''); COMP_CWORD=1; _judge judge '' judge; echo ${COMPREPLY[*]}";
    let offered = Outcome::of(files.program("bash").args(["-c", complete]));
    assert!(!offered.says("verify").says("--time-limit").stdout.contains("__"));
}

#[test]
fn every_command_has_a_man_page_and_examples() {
    let files = Workspace::new();
    files.judge(&["man"]).exits(0).says(".TH judge 1");
    files.judge(&["man", "--out", "pages"]).exits(0);
    let help = files.judge(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| !line.starts_with("For "))
        .take_while(|line| *line != "Options:");
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() >= 12, "{help}");
    for command in commands {
        files.judge(&[command, "--help"]).exits(0).says("Examples:");
        assert!(files.read(format!("pages/judge-{command}.1")).contains("Examples"));
    }
}
