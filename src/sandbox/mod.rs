//! Runs a command under limits and returns facts about the run.
//!
//! Three kinds of process take part:
//!
//! - The **judge** holds a pool of [`Slot`]s and is never confined.
//! - Each slot has a **supervisor**: the `judge` binary again, single-threaded and small, since a
//!   child inherits its spawner's memory peak. It builds the costly walls once, for one [`View`]
//!   of the files, then starts, measures and ends one run after another.
//! - The **program** and all its descendants, which are dead before the supervisor reports.
//!
//! A supervisor that loses its socket to the judge ends the run and exits, so no run outlives the
//! judge however the judge ends. All that is particular to a kernel lies behind `os`.
#![allow(unsafe_code)]

mod blame;
mod clock;
mod facts;
mod keyboard;
mod monitor;
mod pace;
mod pool;
mod probe;
mod rlimits;
mod scratch;
mod slot;
mod staging;
mod stderr;
mod supervisor;
mod view;
mod wire;

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod os;
#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod os;

use std::process::ExitCode;
use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::base::cancel::{Cancel, Interrupted};
use crate::base::failure::{Blame, Failure};
use crate::base::units::ByteSize;
pub use clock::Stopwatch;
pub use facts::{Disturbance, Ending, Facts, Limit, Refusal, Typing};
pub use os::{anonymous_file, cpu_model, seal};
pub use pool::Sandbox;
pub use rlimits::{HostLimit, Shortfall, lift_open_file_limit};
pub use slot::{Lap, Parked, Progress, Slot};
pub use staging::Staging;
use supervisor::{PROBE_COMMAND, SUPERVISE_COMMAND};
pub use view::{Exposure, View};

/// Whether this kernel can show that a program waits for input.
pub const SEES_WAITING: bool = cfg!(target_os = "linux");

/// How strongly runs are isolated, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    None,
    Basic,
    Full,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Basic => "basic",
            Self::Full => "full",
        })
    }
}

/// What one run may use, over its whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    /// Pauses and time spent waiting for a core are not counted.
    pub wall: Duration,
    pub memory: ByteSize,
    pub output: ByteSize,
    /// For the files that the run makes in its scratch folder.
    pub disk: ByteSize,
    /// Processes and threads together.
    pub processes: u32,
}

/// A program to start, with its whole environment apart from `HOME` and `TMPDIR`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The first is the program's path.
    pub words: Vec<std::ffi::OsString>,
    pub env: Vec<String>,
    pub limits: Limits,
    pub scrutiny: Scrutiny,
    pub addresses: Addresses,
    pub feeding: Feeding,
}

/// How a program gets the file that is given as its stdin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feeding {
    /// The file itself is its stdin.
    Whole,
    /// Through a pipe, a line each time that it waits. After the last line the pipe is closed.
    Typed,
    /// Likewise, but a program that waits after the last line is ended, as if with status 0.
    TypedThenStopped,
}

/// Where a program's stack, heap and libraries lie in its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addresses {
    /// As the host chooses, which protects a program that reads what a submission wrote.
    Random,
    /// The same on every run, where the host allows that. Unset memory is full of stale addresses,
    /// so a submission that reads it would otherwise get a new score each time.
    Fixed,
}

/// How closely a run is watched, to tell what the host did to it from what it did to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scrutiny {
    /// It may go untraced. A signal whose sender is unknown is then taken to be the host's.
    Usual,
    /// It is traced where the host allows that.
    Traced,
    /// As `Traced`, for a compiler that runs none of a submission's code. It looks up thousands of
    /// paths and tells the size of none, so at `basic` those are not followed.
    Compiler,
    /// As `Traced`, for a program that has had such a signal before. Where tracing is not possible,
    /// one that comes again is taken to be its own.
    Repeat,
}

/// A failure of the sandbox itself, which says nothing about the program.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot start {program}: {cause}")]
    Start { program: String, cause: String },
    #[error("{0}")]
    Setup(String),
    /// The run failed, and the host may be why.
    #[error("{0}")]
    Disturbed(Disturbance),
    #[error("this host cannot give sandbox level `{level}`: {cause}\n{advice}")]
    Unavailable { level: Level, cause: String, advice: &'static str },
    #[error("the sandbox failed: {0}")]
    Io(#[from] io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Interrupted => Interrupted.into(),
            Error::Start { .. } => Self::problem(error.to_string()),
            Error::Disturbed(disturbance) => disturbance.into(),
            other => Self::host(other.to_string()),
        }
    }
}

impl From<Disturbance> for Failure {
    fn from(disturbance: Disturbance) -> Self {
        let failure = Self::host(disturbance.to_string());
        disturbance.remedy().into_iter().fold(failure, Self::staff_hint)
    }
}

/// Makes an attempt, and a second one if the host made that fail.
pub fn retried<T>(attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
    attempt().or_else(|failure| match failure.blame {
        Blame::Host => attempt(),
        _ => Err(failure),
    })
}

/// The first thing that the `judge` binary does, while it has one thread. If it was started as one
/// of the sandbox's own processes, this does that work and gives the exit code.
pub fn enter_main() -> Option<ExitCode> {
    match std::env::args_os().nth(1).as_ref().and_then(|word| word.to_str()) {
        Some(SUPERVISE_COMMAND) => return Some(u8::from(supervisor::supervise().is_err()).into()),
        Some(PROBE_COMMAND) => {}
        Some(staging::SWEEP_COMMAND) => staging::sweep_after_the_judge(),
        _ => {
            os::detach_arguments();
            #[cfg(target_os = "linux")]
            os::hide_partial_statx();
            rlimits::lift_soft_limits();
            // SAFETY: ignoring a signal runs no code of ours. A write past `ulimit -f` then fails,
            // where it would have killed the judge.
            unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
            let _ = std::env::current_exe().map(|binary| staging::SWEEPER_BINARY.set(binary));
            return None;
        }
    }
    Some(ExitCode::SUCCESS)
}

/// Names the step that failed, since a bare errno does not.
fn step<T, E: fmt::Display>(name: &str, result: Result<T, E>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{name}: {error}")))
}
