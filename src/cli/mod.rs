//! The command line: the only code that prints or picks an exit code. It is not a library interface.

mod add;
mod answers;
mod autograder;
mod checktestdata;
mod command;
mod compare;
mod doctor;
mod flags;
mod generate;
mod grade;
mod handout;
mod harden;
mod init;
mod interrupt;
mod list;
mod listen;
mod manual;
mod matching;
mod new;
mod out_folder;
mod output;
mod policy;
mod programs;
mod progress;
mod report;
mod run;
mod session;
mod similar;
mod solve;
mod stress;
mod try_input;
mod verify;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::compile::{CHECKTESTDATA_COMMAND, GENERATE_COMMAND, VALIDATE_COMMAND};
use crate::report::Format;
use crate::sandbox;
use command::Command;
use flags::Flags;

/// Turns problem folders and submissions into a verdict table, sandboxed, without root.
///
/// With no command, it is `judge run`, so `judge sol.cpp` judges that file.
#[derive(Parser)]
#[command(name = "judge", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(flatten)]
    flags: Flags,
}

const EXAMPLES: &str = "Examples:
  judge                       Judge each problem's reference solution
  judge my_1981.cpp           Build it, find its problem, judge it
  judge doctor                See what this machine can enforce and compile

Exit codes: 0 all is well, 1 a submission or a check failed, 2 bad usage, bad data or a judge error,
130 interrupted.";

/// Each command's name, what it does, and the groups of shared flags that it obeys.
#[rustfmt::skip]
fn commands() -> Vec<Command> {
    use flags::*;
    const JUDGING: &[Group] = &[PROBLEMS, TEST, LIMITS, COMPARISON, PROGRAMS, REPORTS];
    vec![
        Command::new("run", run::Args::run, &[JUDGING, &[SHARD, FAIL_FAST]].concat()),
        Command::new("add", add::Args::run, &[PROBLEMS, LIMITS, PROGRAMS, JSON]),
        Command::new("grade", grade::Args::run, &[JUDGING, &[SHARD, FAIL_FAST]].concat()),
        Command::new("handout", handout::Args::run, &[PROBLEMS, LIMITS, COMPARISON, PROGRAMS, JSON]),
        Command::new("verify", verify::Args::run, &[JUDGING, &[SHARD]].concat()),
        Command::new("harden", harden::Args::run, &[PROBLEMS, LIMITS, COMPARISON, PROGRAMS, REPORTS]),
        Command::new("report", report::Args::run, &[REPORTS, ENCODING]),
        Command::new("autograder", autograder::Args::run, &[PROBLEMS, SANDBOX, JSON]),
        Command::new("gradescope", grade::gradescope::Args::run, &[PROBLEMS, LIMITS, COMPARISON, PROGRAMS, REPORTS]),
        Command::new("similar", similar::Args::run, &[PROBLEMS, JSON]).printing(Format::Csv),
        Command::new("stress", stress::Args::run, JUDGING),
        Command::new("compare", compare::Args::run, &[COMPARISON, JSON]),
        Command::new("solve", |args: &solve::Args, _| args.run(), &[]),
        Command::new("answers", answers::Args::run, &[PROBLEMS, TEST, LIMITS, PROGRAMS]),
        Command::new("generate", generate::Args::run, &[PROBLEMS, TEST, LIMITS, PROGRAMS]),
        Command::new("list", list::Args::run, &[PROBLEMS, TEST, TIME, MEMORY, COMPARISON, JSON]),
        Command::new("listen", |args: &listen::Args, _| args.run(), &[]),
        Command::new("doctor", doctor::Args::run, &[PROGRAMS, JSON]),
        Command::new("new", new::Args::run, &[JSON]),
        Command::new("init", |args: &init::Args, _| args.run(), &[]),
        Command::new("completions", |args: &manual::CompletionsArgs, _| args.run(), &[]),
        Command::new("man", |args: &manual::ManArgs, _| args.run(), &[]),
        Command::new(VALIDATE_COMMAND, |args: &solve::ValidateArgs, _| args.run(), &[]),
        Command::new(CHECKTESTDATA_COMMAND, |args: &checktestdata::Args, _| args.run(), &[]),
        Command::new(GENERATE_COMMAND, |args: &solve::GenerateArgs, _| args.run(), &[]),
    ]
}

/// The exit codes, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    Failure = 1,
    Error = 2,
    Interrupted = 130,
}

/// The `judge` binary.
pub fn main() -> ExitCode {
    // A supervisor has to stay small, so it comes before even the parsing of arguments.
    if let Some(exit) = sandbox::enter_main() {
        return exit;
    }
    let exit = parse_and_run().unwrap_or_else(|error| {
        if is_interruption(&error) {
            output::say("interrupted\n");
            return Exit::Interrupted;
        }
        output::complain(&error);
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn parse_and_run() -> anyhow::Result<Exit> {
    let (root, commands) = (Cli::command(), commands());
    let mut words: Vec<_> = std::env::args_os().collect();
    // Defining every command takes a tenth of a small run, and a tip could suggest a hidden one.
    let first = commands.iter().find(|it| words.get(1).is_some_and(|word| word == it.name()));
    let is_known = |it: &&Command| first.map_or(!it.is_hidden(), |first| first.name() == it.name());
    let definitions =
        commands.iter().filter(is_known).map(|command| command.definition(root.get_arguments()));
    let mut parser = root.clone().subcommands(definitions);
    let matches = parser.try_get_matches_from_mut(&words).unwrap_or_else(|error| {
        let is_file = |word: &std::ffi::OsString| {
            Path::new(word).exists() || Path::new(word).extension().is_some()
        };
        let has_command = words[1..].iter().any(|word| commands.iter().any(|it| word == it.name()));
        let is_unknown =
            matches!(error.kind(), ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument);
        let unknown_word =
            error.get(clap::error::ContextKind::InvalidSubcommand).map(|it| it.to_string().into());
        if !is_unknown
            || has_command
            || !unknown_word.map_or_else(|| words[1..].iter().any(is_file), |it| is_file(&it))
        {
            error.exit();
        }
        words.insert(1, "run".into());
        parser.get_matches_from(&words)
    });
    let Cli { flags } = Cli::from_arg_matches(&matches)?;
    let asked = matches.subcommand();
    match asked.and_then(|(name, own)| Some((commands.iter().find(|it| it.name() == name)?, own))) {
        Some((command, own)) => command.run(root.get_arguments(), own, &flags),
        None => run::Args::default().run(&flags),
    }
}

fn is_interruption(error: &anyhow::Error) -> bool {
    error.is::<Interrupted>()
        || matches!(error.downcast_ref(), Some(crate::class::slurm::SlurmError::Interrupted(_)))
        || error.downcast_ref::<Failure>().is_some_and(|it| it.blame == Blame::Interrupted)
        || matches!(error.downcast_ref(), Some(sandbox::Error::Interrupted))
}
