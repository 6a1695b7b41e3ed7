//! Runs a test's shell line in the workspace, and tells whose failure it is if the line fails.

use std::fs::File;
use std::path::Path;

use super::{Runner, evidence, tools};
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compile::shell::{self, NOTE_OF_LACK, Shell};
use crate::engine::{Case, Ruling};
use crate::language::diagnosis::crash;
use crate::problem::{Origin, ShellLine, commands_in, paths_in, python_library};
use crate::sandbox::{Command, Facts, Limits, Slot};

const LONGEST_QUOTE: usize = 300;
/// A shell gives more than this for a command that a signal ended.
const HIGHEST_OWN_STATUS: i32 = 128;
const INSTALLERS: &str = "pip pip3 apt apt-get conda npm yarn";
const DOWNLOADERS: &str = "curl wget git npx mvn gradle dotnet cargo go poetry pipenv uv";
const SIGNS_OF_LACK: [&str; 7] = [
    "No module named",
    "Cannot find module",
    "Cannot find package",
    "not found",
    "No such file",
    "cannot find -l",
    "cannot open",
];
const SIGNS_OF_NO_NETWORK: [&str; 9] = [
    "Couldn't connect",
    "Could not resolve",
    "Couldn't resolve",
    "failure in name resolution",
    "Network is unreachable",
    "No matching distribution",
    "EAI_AGAIN",
    "UnknownHostException",
    "Unable to load the service index",
];
/// They are in many a setup, and are not what it installs.
const IDLE_WORDS: &str = "sudo install python python3 pip pip3 apt apt-get npm update upgrade user \
    echo then bash file make test run main name";

impl<'a> Runner<'a> {
    fn shell(&self) -> Result<&Shell, Failure> {
        self.shell.as_ref().ok_or(Failure::host("the shell was not set up"))
    }

    pub(super) fn slot_for_line(&self, case: Case) -> Result<Slot<'a>, Failure> {
        let shell = self.shell()?;
        let mut slot = self.engine.builder.sandbox.slot(&shell.program.view)?;
        self.program.workspace.lay(&mut slot, !case.test.visible)?;
        if let Some((name, folder)) = &shell.libraries {
            slot.vacate(name)?;
            slot.link(name, folder)?;
        }
        Ok(slot)
    }

    pub(super) fn command_of_line(
        &self,
        case: Case,
        line: &ShellLine,
        limits: Limits,
    ) -> Result<Command, Failure> {
        // GitHub runs a line with dash, whose `echo` reads escapes.
        let escapes = if line.is_classrooms { "-O" } else { "+O" };
        let words = ["--norc", escapes, "xpg_echo", "-c", &line.whole(), "bash"];
        let mut command = self.shell()?.program.command(words, limits);
        // With an output to judge, a program may end as it likes.
        if case.test.answer.origin == Origin::Unchecked {
            let own = case.test.files.iter().map(|it| it.0.as_path());
            let files = self.job.problem.package().teachers_files().chain(own);
            let scripts = files.filter(|it| it.extension() == Some("py".as_ref()));
            command.env.push(format!("JUDGE_TESTS={}", shell::joined(scripts)));
        }
        Ok(command)
    }

    /// Fails if the line called a program that this machine lacks, whatever its outcome.
    pub(super) fn check_programs(&self, slot: &Slot) -> Result<(), Failure> {
        let Some(mut note) = slot.collect(NOTE_OF_LACK)? else { return Ok(()) };
        let name = tools::start_of_text(&mut note)?;
        match self.shell()?.lacking.contains(&name) {
            true => self.engine.builder.toolchains.find(&name).map(drop),
            false => Ok(()),
        }
    }

    /// Fails if the run shows that it lacks what the network would have brought.
    pub(super) fn check_libraries(
        &self,
        line: &ShellLine,
        facts: &Facts,
        output: &mut File,
    ) -> Result<(), Failure> {
        let printed = tools::end_of_text(output)?;
        let scripts = self.job.problem.package().scripts();
        let is_setup = |name: &Path| {
            let name = text::file_name(name);
            name.starts_with("requirements")
                || name == "package.json"
                || name.ends_with(".sh") && line.preparations().any(|it| it.contains(&name))
        };
        let scripts = scripts.iter().filter(|it| is_setup(it.0)).map(|it| it.1.as_str());
        let script = Vec::from_iter(scripts.chain([&*line.whole()]).map(str::to_owned)).join("\n");
        let said = facts.stderr.lines().chain(printed.lines());
        let Some(sign) = sign_of_lack(&script, &self.installed_by(&script), said) else {
            return Ok(());
        };
        let message = format!(
            "the test needs something that this machine lacks, and a run has no network: {}",
            text::clip(sign.trim(), LONGEST_QUOTE)
        );
        Err(Failure::missing_tool(message).staff_hint(
            "install it here, or put it in the problem's folder and name it in `files`",
        ))
    }

    /// The words that may name what `script` would install or download.
    fn installed_by(&self, script: &str) -> Vec<String> {
        let commands = commands_in(script);
        let fetches =
            commands.iter().filter(|it| calls(it, INSTALLERS) || calls(it, "curl wget git"));
        let mut named = Vec::from_iter(fetches.flat_map(|it| &it[1..]).cloned()).join(" ");
        for (name, list) in self.job.problem.package().scripts() {
            let name = text::file_name(name);
            if name.starts_with("requirements") {
                named += &format!(" {list}");
            } else if let Ok(list) = serde_json::from_str::<serde_json::Value>(&list) {
                let needs = ["dependencies", "devDependencies"].map(|key| list[key].as_object());
                named.extend(
                    needs.into_iter().flatten().flat_map(|it| it.keys()).map(|it| format!(" {it}")),
                );
            }
        }
        let words = paths_in(&named).filter_map(|it| it.rsplit('/').next());
        let words =
            words.map(|it| bare(it.trim_start_matches("python3-").trim_end_matches("-dev")));
        words.filter(|it| it.len() > 2 && IDLE_WORDS.split(' ').all(|idle| idle != it)).collect()
    }
}

fn calls(words: &[String], names: &str) -> bool {
    let name = if words.get(1).is_some_and(|it| it == "-m") { words.get(2) } else { words.first() };
    name.is_some_and(|name| names.split(' ').any(|it| it == name))
}

/// A package, its module and its header differ in case, punctuation and a leading `lib`.
fn bare(word: &str) -> String {
    let word = word.to_lowercase().replace('-', "_");
    word.trim_start_matches("lib")
        .trim_start_matches('_')
        .split('.')
        .next()
        .unwrap_or_default()
        .into()
}

fn sign_of_lack<'a>(
    script: &str,
    installed: &[String],
    mut said: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let fetches =
        commands_in(script).iter().any(|it| calls(it, DOWNLOADERS) || calls(it, INSTALLERS));
    said.find(|line| {
        let module = line.split_once("No module named ").map(|it| it.1.trim_matches('\''));
        let paths = paths_in(line).filter(|it| !it.contains("-packages/"));
        let mut words = paths.flat_map(|it| it.split('/')).map(bare);
        module.is_some_and(|it| it == "pytest" || python_library(it).is_some())
            || fetches && SIGNS_OF_NO_NETWORK.iter().any(|it| line.contains(it))
            || SIGNS_OF_LACK.iter().any(|it| line.contains(it))
                && words.any(|it| installed.contains(&it))
    })
}

/// A line reports a wrong result by its status, so that is a crash only if it looks like one.
pub(super) fn as_failure_of_line(
    mut failure: Ruling,
    facts: &Facts,
    stdout: &mut File,
) -> std::io::Result<Ruling> {
    let has_exited = facts.exit_code().is_some_and(|it| it <= HIGHEST_OWN_STATUS);
    let has_crashed = crash::read(&facts.stderr).is_some_and(|it| !it.what.contains("Assertion"));
    if failure.verdict == Verdict::Re && has_exited && facts.passed.is_none() && !has_crashed {
        failure.verdict = Verdict::Wa;
    }
    failure.evidence.actual = Some(evidence::start_of_output(stdout)?);
    Ok(failure)
}

pub(super) fn quoted(line: &ShellLine) -> String {
    format!("the test runs: {}", text::clip(&line.text, LONGEST_QUOTE))
}
