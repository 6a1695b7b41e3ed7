//! The resource limits that a run is given, and the inherited ones that are too low for it.

use std::fmt;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::{Limits, os};
use crate::base::units::ByteSize;

/// A little more than the memory limit, so that endless recursion is over the limit every time
/// rather than sometimes a crash just under it.
const STACK_SLACK: ByteSize = ByteSize::mib(8);
const MOST_OPEN_FILES: u64 = 512;
/// For the judge itself. The second is the `OPEN_MAX` of macOS, which every version accepts.
const AMPLE_OPEN_FILES: [u64; 2] = [1 << 20, 10_240];
/// For each job, beside its run: a thread of the judge, and its warm supervisors.
const OWN_PROCESSES_PER_JOB: u64 = 16;

/// A limit that the judge inherits from its host, and cannot raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostLimit {
    AddressSpace,
    Data,
    Stack,
    FileSize,
    CpuTime,
    OpenFiles,
    Processes,
}

impl HostLimit {
    const ALL: [Self; 7] = [
        Self::AddressSpace,
        Self::Data,
        Self::Stack,
        Self::FileSize,
        Self::CpuTime,
        Self::OpenFiles,
        Self::Processes,
    ];

    /// Its resource, its name in words, its flag for `ulimit`, and its item in `limits.conf`.
    fn names(self) -> (Resource, &'static str, char, &'static str) {
        match self {
            Self::AddressSpace => (Resource::As, "address space", 'v', "as"),
            Self::Data => (Resource::Data, "data memory", 'd', "data"),
            Self::Stack => (Resource::Stack, "the stack", 's', "stack"),
            Self::FileSize => (Resource::Fsize, "file size", 'f', "fsize"),
            Self::CpuTime => (Resource::Cpu, "CPU time", 't', "cpu"),
            Self::OpenFiles => (Resource::Nofile, "open files", 'n', "nofile"),
            Self::Processes => (Resource::Nproc, "processes", 'u', "nproc"),
        }
    }

    fn hard(self) -> Option<u64> {
        getrlimit(self.names().0).maximum
    }

    fn show(self, amount: u64) -> String {
        match self {
            Self::CpuTime => format!("{amount} s"),
            Self::OpenFiles | Self::Processes => amount.to_string(),
            _ => ByteSize::bytes(amount).to_string(),
        }
    }
}

/// A host limit that is lower than what a run may need. Amounts are bytes, seconds or counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortfall {
    pub limit: HostLimit,
    /// `None` where the kernel refused a process, but no limit that the judge can read says why.
    pub allowed: Option<u64>,
    /// `None` where runs need no limit at all, as Java and Node reserve gigabytes.
    pub needed: Option<u64>,
}

impl Shortfall {
    pub fn remedy(&self) -> String {
        let (_, _, flag, item) = self.limit.names();
        let elsewhere = match self.limit {
            HostLimit::Processes => "try fewer jobs, or raise the container's limit on pids, or ",
            _ => "",
        };
        format!(
            "{elsewhere}start the judge without `ulimit -{flag}`, or have `{item}` raised in \
             /etc/security/limits.conf"
        )
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(allowed) = self.allowed.map(|amount| self.limit.show(amount)) else {
            return f.write_str("the host refused to start a process");
        };
        write!(f, "the host limits {} to {allowed}, and runs may need ", self.limit.names().1)?;
        f.write_str(&self.needed.map_or("more".to_owned(), |amount| self.limit.show(amount)))
    }
}

/// The hard limits, as they were when the judge started.
pub(super) struct Inherited {
    limits: Vec<(HostLimit, u64)>,
    /// The tightest limit on processes, and how many of those are taken by others.
    processes: Option<(u64, u64)>,
    jobs: u64,
}

impl Inherited {
    pub fn read(jobs: usize) -> Self {
        // On macOS the stack is always capped, so that is the platform's rule and no fault.
        let is_relevant = |limit: &HostLimit| match limit {
            HostLimit::Processes => false,
            HostLimit::Stack => cfg!(target_os = "linux"),
            _ => true,
        };
        let limits = HostLimit::ALL.into_iter().filter(is_relevant);
        Self {
            limits: limits.filter_map(|limit| Some((limit, limit.hard()?))).collect(),
            processes: os::process_allowance(HostLimit::Processes.hard()),
            jobs: jobs as u64,
        }
    }

    pub fn shortfalls(&self, run: &Limits) -> Vec<Shortfall> {
        let processes = self.processes.map(|(allowed, taken)| {
            let own = self.jobs * (u64::from(run.processes) + OWN_PROCESSES_PER_JOB);
            (HostLimit::Processes, allowed, Some(taken + own))
        });
        let others = self.limits.iter().map(|&(limit, allowed)| {
            let needed = match limit {
                HostLimit::Stack => Some(stack_bytes(run)),
                HostLimit::FileSize => Some(file_bytes(run)),
                HostLimit::CpuTime => Some(run.cpu.as_secs() + 1),
                HostLimit::OpenFiles => Some(MOST_OPEN_FILES),
                HostLimit::AddressSpace | HostLimit::Data | HostLimit::Processes => None,
            };
            (limit, allowed, needed)
        });
        (others.chain(processes))
            .filter(|&(_, allowed, needed)| needed.is_none_or(|needed| allowed < needed))
            .map(|(limit, allowed, needed)| Shortfall { limit, allowed: Some(allowed), needed })
            .collect()
    }
}

/// Raises each soft limit to the hard one, so that the caller's choices change no verdict. The
/// stack is left, as a larger one changes how threads and memory are laid out.
pub(super) fn lift_soft_limits() {
    for limit in HostLimit::ALL {
        match (limit, limit.hard()) {
            (HostLimit::Stack, _) => {}
            (HostLimit::OpenFiles, _) => lift_open_file_limit(),
            (_, hard) => _ = setrlimit(limit.names().0, Rlimit { current: hard, maximum: hard }),
        }
    }
}

/// Each warm slot and each cache entry in use holds a descriptor or two. macOS starts at 256, and
/// refuses a soft limit over a ceiling of its own, however high the hard one is.
pub fn lift_open_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let amounts = AMPLE_OPEN_FILES.map(|it| maximum.map_or(it, |hard| hard.min(it)));
    let mut higher = amounts.into_iter().filter(|&it| current.is_some_and(|soft| it > soft));
    higher.any(|it| setrlimit(Resource::Nofile, Rlimit { current: Some(it), maximum }).is_ok());
}

fn stack_bytes(run: &Limits) -> u64 {
    (run.memory + STACK_SLACK).as_kib() / 64 * (64 << 10)
}

fn file_bytes(run: &Limits) -> u64 {
    run.output.max(run.disk).as_bytes() + 1
}

/// `wanted`, or as near as the hard limit allows.
pub(super) fn fixed(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let amount = Some(getrlimit(resource).maximum.map_or(wanted, |ceiling| ceiling.min(wanted)));
    (resource, Rlimit { current: amount, maximum: amount })
}

pub(super) fn for_run(run: &Limits) -> Vec<(Resource, Rlimit)> {
    let (_, stack) = fixed(Resource::Stack, stack_bytes(run));
    vec![
        // Programs that lift their own stack limit must not fail; the memory limit still holds.
        (Resource::Stack, Rlimit { maximum: HostLimit::Stack.hard(), ..stack }),
        fixed(Resource::Fsize, file_bytes(run)),
        fixed(Resource::Nofile, MOST_OPEN_FILES),
        // Linux takes a limit of one byte to mean that no crash handler is to be started either.
        fixed(Resource::Core, 1),
        // Only a backstop, should the supervisor itself be killed.
        fixed(Resource::Cpu, run.cpu.as_secs() * 2 + 5),
    ]
}
