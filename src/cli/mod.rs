//! The command line: the only code that prints or picks an exit code. It is not a library interface.

mod add;
mod answers;
mod autograder;
mod checktestdata;
mod class;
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
mod new;
mod output;
mod programs;
mod progress;
mod report;
mod run;
mod session;
mod similar;
mod solve;
mod stress;
mod try_input;
mod usage;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::compile::{CHECKTESTDATA_COMMAND, GENERATE_COMMAND, VALIDATE_COMMAND};
use crate::sandbox;
use flags::*;

// Each command with the shared flags that it obeys. Defining them all would take a tenth of a
// small run, so only the one that is asked for is defined.
/// Turns problem folders and submissions into a verdict table, sandboxed, without root.
///
/// With no command, it is `judge run`, so `judge sol.cpp` judges that file.
#[derive(Parser)]
#[command(name = "judge", version, max_term_width = 100, defer = true)]
#[rustfmt::skip]
enum Command {
    Run {
        #[command(flatten)] args: run::Args,
        #[command(flatten)] judging: Judging,
    },
    Add {
        #[command(flatten)] args: add::Args,
        #[command(flatten)] running: Running,
        #[command(flatten)] printing: Printing,
    },
    Stress {
        #[command(flatten)] args: stress::Args,
        #[command(flatten)] checking: Checking,
        #[command(flatten)] filter: Filter,
        #[command(flatten)] reports: Reports<true>,
    },
    Compare {
        #[command(flatten)] args: compare::Args,
        #[command(flatten)] comparison: Comparison,
        #[command(flatten)] printing: Printing,
    },
    Listen(listen::Args),
    Solve(solve::Args),
    Grade {
        #[command(flatten)] args: grade::Args,
        #[command(flatten)] judging: Judging,
    },
    Report {
        #[command(flatten)] args: report::Args,
        #[command(flatten)] settings: Settings,
        #[command(flatten)] reports: Reports<true>,
    },
    Similar {
        #[command(flatten)] args: similar::Args,
        #[command(flatten)] search: Search,
        #[command(flatten)] printing: Printing<true>,
    },
    Handout {
        #[command(flatten)] args: handout::Args,
        #[command(flatten)] checking: Checking,
        #[command(flatten)] printing: Printing,
    },
    Autograder {
        #[command(flatten)] args: autograder::Args,
        #[command(flatten)] search: Search,
        #[command(flatten)] isolation: Isolation,
        #[command(flatten)] printing: Printing,
    },
    Gradescope {
        #[command(flatten)] args: grade::gradescope::Args,
        #[command(flatten)] checking: Checking,
        #[command(flatten)] reports: Reports<true>,
    },
    New {
        #[command(flatten)] args: new::Args,
        #[command(flatten)] printing: Printing,
    },
    Verify {
        #[command(flatten)] args: verify::Args,
        #[command(flatten)] checking: Checking,
        #[command(flatten)] filter: Filter,
        #[command(flatten)] part: Part,
        #[command(flatten)] reports: Reports<false>,
    },
    Harden {
        #[command(flatten)] args: harden::Args,
        #[command(flatten)] checking: Checking,
        #[command(flatten)] reports: Reports<false>,
    },
    Generate {
        #[command(flatten)] args: generate::Args,
        #[command(flatten)] running: Running,
        #[command(flatten)] filter: Filter,
    },
    Answers {
        #[command(flatten)] args: answers::Args,
        #[command(flatten)] running: Running,
        #[command(flatten)] filter: Filter,
    },
    Init(init::Args),
    List {
        #[command(flatten)] args: list::Args,
        #[command(flatten)] limited: Limited,
        #[command(flatten)] comparison: Comparison,
        #[command(flatten)] filter: Filter,
        #[command(flatten)] printing: Printing,
    },
    Doctor {
        #[command(flatten)] args: doctor::Args,
        #[command(flatten)] file: ConfigFile,
        #[command(flatten)] host: Host,
        #[command(flatten)] printing: Printing,
    },
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Run { args, judging } => args.run(&judging.flags()),
            Self::Add { args, running, printing: Printing { format } } => {
                args.run(&Flags { format, ..running.flags() })
            }
            Self::Stress { args, checking, filter: Filter { test }, reports } => {
                args.run(&reports.with(Flags { test, ..checking.flags() }))
            }
            Self::Compare { args, comparison, printing: Printing { format } } => {
                args.run(&Flags { comparison, format, ..Flags::default() })
            }
            Self::Listen(args) => args.run(),
            Self::Solve(args) => args.run(),
            Self::Grade { args, judging } => args.run(&judging.flags()),
            Self::Report { args, settings, reports } => args.run(&reports.with(settings.flags())),
            Self::Similar { args, search, printing: Printing { format } } => {
                args.run(&Flags { format, ..search.flags() })
            }
            Self::Handout { args, checking, printing: Printing { format } } => {
                args.run(&Flags { format, ..checking.flags() })
            }
            Self::Autograder { args, search, isolation, printing: Printing { format } } => {
                args.run(&Flags { sandbox: isolation.sandbox, format, ..search.flags() })
            }
            Self::Gradescope { args, checking, reports } => {
                args.run(&reports.with(checking.flags()))
            }
            Self::New { args, printing: Printing { format } } => {
                args.run(&Flags { format, ..Flags::default() })
            }
            Self::Verify { args, checking, filter: Filter { test }, part, reports } => {
                args.run(&reports.with(Flags { test, shard: part.shard, ..checking.flags() }))
            }
            Self::Harden { args, checking, reports } => args.run(&reports.with(checking.flags())),
            Self::Generate { args, running, filter: Filter { test } } => {
                args.run(&Flags { test, ..running.flags() })
            }
            Self::Answers { args, running, filter: Filter { test } } => {
                args.run(&Flags { test, ..running.flags() })
            }
            Self::Init(args) => args.run(),
            Self::List { args, limited, comparison, filter, printing: Printing { format } } => {
                args.run(&Flags { comparison, test: filter.test, format, ..limited.flags() })
            }
            Self::Doctor { args, file, host, printing: Printing { format } } => {
                args.run(&host.with(Flags { config: file.config, format, ..Flags::default() }))
            }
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
        return usage::parse(words).run();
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
