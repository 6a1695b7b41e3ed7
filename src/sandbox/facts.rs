//! What a run did. Nothing here is a verdict.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Shortfall;
use crate::base::units::ByteSize;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub ending: Ending,
    /// The limit that the supervisor saw passed, during the run or at its end.
    pub passed: Option<Limit>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident memory of the whole tree.
    pub memory: ByteSize,
    /// The part of `memory` that is the capacity of its pipes and sockets.
    pub buffers: ByteSize,
    /// How long it was ready to run but had no core.
    pub waited: Duration,
    /// It comes only with a run that succeeded. A run that failed gives an error instead.
    pub disturbance: Option<Disturbance>,
    /// The start and the end of what it wrote to stderr.
    pub stderr: String,
    pub refused: Vec<Refusal>,
    pub typing: Box<Typing>,
}

/// How a run took the input that was typed to it. It is empty if the input was handed over whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Typing {
    /// The size of its stdout each time that it waited: for each line, and then for more.
    pub waits: Vec<u64>,
    /// The last of those waits came after the last line.
    pub wanted_more: bool,
    /// It watched its stdin, as an event loop does, rather than only reading it.
    pub was_polled: bool,
    /// The host does not show what it waits for, so it was stopped.
    pub is_unseen: bool,
}

impl Facts {
    pub fn exit_code(&self) -> Option<i32> {
        match (self.passed, self.ending) {
            (None, Ending::Exited(code)) => Some(code),
            _ => None,
        }
    }

    /// For when the host's part in a run matters even though the run succeeded.
    pub fn undisturbed(&self) -> Result<(), Disturbance> {
        self.disturbance.map_or(Ok(()), Err)
    }

    pub fn succeeded(&self) -> bool {
        self.exit_code() == Some(0)
    }
}

/// How the run's first process ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// By the supervisor, for a limit or on request.
    #[default]
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Processes,
}

/// Something that the program tried and the sandbox did not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    Network,
    NamedSocket,
    DatagramPair,
    OtherProcess,
    ProcessGroup,
    MemoryFile,
    SystemVIpc,
    MessageQueue,
    OutsideFile,
    SharedFolder,
    MoveBetweenFolders,
    /// A system call that no run may make, by name.
    Call(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Network => "a network socket",
            Self::NamedSocket => "a Unix socket with a name (`socketpair` works)",
            Self::DatagramPair => "a datagram socket (a `socketpair` of streams works)",
            Self::OtherProcess => "a call that signals, traces or changes another process",
            Self::ProcessGroup => "a new process group or session",
            Self::MemoryFile => "`memfd_create`",
            Self::SystemVIpc => "System V IPC (`shmget`, `semget`, `msgget`) below level `full`",
            Self::MessageQueue => "a POSIX message queue (`mq_open`)",
            Self::OutsideFile => "a change to a file outside the working folder",
            Self::SharedFolder => {
                "a file in /tmp or /dev/shm, where `tmpfile`, `sem_open`, `shm_open` and \
                 `multiprocessing` keep theirs"
            }
            Self::MoveBetweenFolders => "to rename or link a file from one folder to another",
            Self::Call(name) => return write!(f, "the system call `{name}`"),
        })
    }
}

/// Something that the host did during a run, and that could explain a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Disturbance {
    /// One of its processes got a signal that ends or stops it. Only tracing shows for certain that
    /// the run did not send that itself.
    Signalled {
        signal: i32,
        is_certain: bool,
    },
    Paused,
    /// It waited for a core for many times its wall limit.
    Starved,
    DiskFull,
    /// Its build or its scratch folder was deleted.
    FilesVanished,
    LowLimit(Shortfall),
}

impl Disturbance {
    pub fn remedy(self) -> Option<String> {
        match self {
            Self::Signalled { signal: libc::SIGKILL, .. } | Self::Starved => {
                Some("try again with fewer jobs".to_owned())
            }
            Self::DiskFull => Some("free some space, or set TMPDIR to another folder".to_owned()),
            Self::LowLimit(shortfall) => Some(shortfall.remedy()),
            Self::Signalled { .. } | Self::Paused | Self::FilesVanished => None,
        }
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Signalled { signal: libc::SIGKILL, .. } => {
                "the host killed the run, as it does when memory runs out"
            }
            Self::Signalled { signal, .. } => {
                return write!(f, "something outside the judge sent the run signal {signal}");
            }
            Self::Paused => "the host paused the run",
            Self::Starved => "the host was too busy to give the run a core",
            Self::DiskFull => "the disk that holds TMPDIR is full",
            Self::FilesVanished => "the run's files were deleted from the cache or from TMPDIR",
            Self::LowLimit(shortfall) => return shortfall.fmt(f),
        })
    }
}
