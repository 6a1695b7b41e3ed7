//! The command line: the only code that prints or picks an exit code. It is not a library interface.

mod add;
mod answers;
mod autograder;
mod checktestdata;
mod class;
mod compare;
mod doctor;
mod export;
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
mod new;
mod output;
mod programs;
mod progress;
mod report;
mod review;
mod run;
mod session;
mod similar;
mod solve;
mod stress;
mod total;
mod try_input;
mod usage;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::verdict::Verdict;
use crate::compile::{CHECKTESTDATA_COMMAND, GENERATE_COMMAND, VALIDATE_COMMAND};
use crate::sandbox;
use flags::Flags;

// Defining every command would take a tenth of a small run, so only the one that is asked for is.
/// Turns problem folders and submissions into a verdict table, sandboxed, without root.
///
/// With no command, it is `judge run`, so `judge sol.cpp` judges that file.
#[derive(Parser)]
#[command(name = "judge", version, max_term_width = 100, defer = true)]
enum Command {
    Grade(grade::Args),
    Review(review::Args),
    Report(report::Args),
    Total(total::Args),
    Similar(similar::Args),
    Handout(handout::Args),
    Autograder(autograder::Args),
    Gradescope(grade::gradescope::Args),
    Run(run::Args),
    Add(add::Args),
    Stress(stress::Args),
    Compare(compare::Args),
    Listen(listen::Args),
    Solve(solve::Args),
    New(new::Args),
    Verify(verify::Args),
    Harden(harden::Args),
    Generate(generate::Args),
    Answers(answers::Args),
    Export(export::Args),
    Init(init::Args),
    List(list::Args),
    Doctor(doctor::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    fn run(self, flags: &Flags) -> anyhow::Result<Exit> {
        match self {
            Self::Grade(args) => args.run(flags),
            Self::Review(args) => args.run(flags),
            Self::Report(args) => args.run(flags),
            Self::Total(args) => args.run(flags),
            Self::Similar(args) => args.run(flags),
            Self::Handout(args) => args.run(flags),
            Self::Autograder(args) => args.run(flags),
            Self::Gradescope(args) => args.run(flags),
            Self::Run(args) => args.run(flags),
            Self::Add(args) => args.run(flags),
            Self::Stress(args) => args.run(flags),
            Self::Compare(args) => args.run(flags),
            Self::Listen(args) => args.run(),
            Self::Solve(args) => args.run(),
            Self::New(args) => args.run(flags),
            Self::Verify(args) => args.run(flags),
            Self::Harden(args) => args.run(flags),
            Self::Generate(args) => args.run(flags),
            Self::Answers(args) => args.run(flags),
            Self::Export(args) => args.run(flags),
            Self::Init(args) => args.run(),
            Self::List(args) => args.run(flags),
            Self::Doctor(args) => args.run(flags),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

/// What the judge starts inside the sandbox, as a built-in validator or generator.
#[derive(Parser)]
#[command(name = "judge", defer = true)]
enum Internal {
    #[command(name = VALIDATE_COMMAND)]
    Validate(solve::ValidateArgs),
    #[command(name = CHECKTESTDATA_COMMAND)]
    Checktestdata(checktestdata::Args),
    #[command(name = GENERATE_COMMAND)]
    Generate(solve::GenerateArgs),
}

/// The exit codes, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    Failure = 1,
    Error = 2,
    Interrupted = 130,
}

impl Exit {
    fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ac => Self::Success,
            Verdict::Je => Self::Error,
            _ => Self::Failure,
        }
    }

    fn error_if(has_failed: bool) -> Self {
        if has_failed { Self::Error } else { Self::Success }
    }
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
    let words: Vec<_> = std::env::args_os().collect();
    let first = words.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    if !<Internal as clap::Subcommand>::has_subcommand(first) {
        let (command, flags) = usage::parse(words);
        return command.run(&flags);
    }
    match Internal::parse_from(words) {
        Internal::Validate(args) => args.run(),
        Internal::Checktestdata(args) => args.run(),
        Internal::Generate(args) => args.run(),
    }
}

fn is_interruption(error: &anyhow::Error) -> bool {
    error.is::<Interrupted>()
        || error.downcast_ref::<Failure>().is_some_and(|it| it.blame == Blame::Interrupted)
        || matches!(error.downcast_ref(), Some(sandbox::Error::Interrupted))
}
