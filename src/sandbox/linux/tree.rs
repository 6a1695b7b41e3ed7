//! Finds the supervisor's descendants, and keeps the books on their CPU time.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::time::Duration;

use super::procfs::{Process, Use, numbered_entries, read};

/// A tree is not followed past this size, which is far over any process limit.
const MOST_PROCESSES_READ: usize = 20_000;
/// One sample can miss a child that is being reaped, but two in a row do not.
const SAMPLES_THAT_SHOW_A_LOSS: u32 = 2;

#[derive(Clone, Copy)]
pub struct Tree {
    supervisor: i32,
    /// The kernel lists each thread's children; without that all of `/proc` is searched.
    lists_children: bool,
}

impl Tree {
    pub fn new() -> io::Result<Self> {
        let supervisor = rustix::process::getpid().as_raw_pid();
        fs::metadata(format!("/proc/{supervisor}/stat"))?;
        let lists_children = fs::exists(format!("/proc/{supervisor}/task/{supervisor}/children"))?;
        Ok(Self { supervisor, lists_children })
    }

    pub fn supervisor(&self) -> i32 {
        self.supervisor
    }

    /// Parents come first, so a child reaped meanwhile is missed once rather than counted twice.
    pub fn processes(&self) -> Vec<Process> {
        let mut by_parent: HashMap<i32, Vec<(i32, i32)>> = HashMap::new();
        if !self.lists_children {
            for process in numbered_entries("/proc").into_iter().filter_map(Process::read) {
                by_parent.entry(process.parent).or_default().push((process.pid, process.parent));
            }
        }
        let mut children_of = |pid: i32, threads: &[i32]| {
            let mut children = by_parent.remove(&pid).unwrap_or_default();
            for &tid in threads.iter().filter(|_| self.lists_children) {
                let list = read(format!("/proc/{pid}/task/{tid}/children"));
                children.extend(list.split_whitespace().flat_map(str::parse).map(|it| (it, tid)));
            }
            children
        };
        let mut pending = children_of(self.supervisor, &[self.supervisor]);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        while let Some((pid, parent_thread)) =
            pending.pop().filter(|_| found.len() < MOST_PROCESSES_READ)
        {
            if let Some(process) = seen.insert(pid).then(|| Process::read(pid)).flatten() {
                pending.extend(children_of(pid, &process.threads));
                found.push(Process { parent_thread, ..process });
            }
        }
        found
    }

    /// Whether a process or thread is the run's. `None` if there is none with that id.
    pub fn holds(&self, id: i32) -> Option<bool> {
        let lineage = std::iter::successors(Process::read(id), |child| Process::read(child.parent));
        let mut parents = lineage.take(MOST_PROCESSES_READ).map(|it| it.parent).peekable();
        parents.peek()?;
        Some(parents.any(|parent| parent == self.supervisor))
    }

    pub fn holds_group(&self, group: i32) -> bool {
        self.holds(group) == Some(true) || self.processes().iter().any(|it| it.group == group)
    }
}

/// What each process of a run was last seen to have used. The kernel keeps no such record of a
/// child whose parent ignores SIGCHLD.
#[derive(Default)]
pub struct Ledger {
    by_process: HashMap<(i32, u64), Use>,
    total: Use,
    /// By thread: the nanoseconds that it had waited for a core.
    waits: HashMap<i32, u64>,
    reaped_page_faults: u64,
    samples_with_a_loss: u32,
    has_lost_children: bool,
}

impl Ledger {
    pub fn enter(&mut self, process: &Process) {
        let seen = self.by_process.entry((process.pid, process.started)).or_default();
        let more = Use {
            cpu: process.own.cpu.saturating_sub(seen.cpu),
            page_faults: process.own.page_faults.saturating_sub(seen.page_faults),
        };
        *seen = [*seen, more].into_iter().sum();
        self.total = [self.total, more].into_iter().sum();
    }

    pub fn enter_reaped(&mut self, page_faults: u64) {
        self.reaped_page_faults += page_faults;
    }

    /// Enters a whole sample, and gives what the kernel has on record for those processes.
    pub fn enter_all(&mut self, processes: &[Process]) -> Use {
        processes.iter().for_each(|process| self.enter(process));
        let live: Use = processes.iter().flat_map(|it| [it.own, it.of_reaped_children]).sum();
        let is_short = live.page_faults + self.reaped_page_faults < self.total.page_faults;
        self.samples_with_a_loss = if is_short { self.samples_with_a_loss + 1 } else { 0 };
        self.has_lost_children |= self.samples_with_a_loss >= SAMPLES_THAT_SHOW_A_LOSS
            || processes.iter().any(|process| process.ignores_children);
        live
    }

    /// The longest that any thread has waited for a core since the last call.
    pub fn newly_waited(&mut self, processes: &[Process]) -> Duration {
        let earlier = std::mem::take(&mut self.waits);
        self.waits.extend(processes.iter().flat_map(|it| &it.threads).filter_map(|&tid| {
            let counts = read(format!("/proc/{tid}/task/{tid}/schedstat"));
            Some((tid, counts.split(' ').nth(1)?.parse::<u64>().ok()?))
        }));
        let growth = |(tid, now): (&i32, &u64)| now.saturating_sub(*earlier.get(tid).unwrap_or(&0));
        Duration::from_nanos(self.waits.iter().map(growth).max().unwrap_or(0))
    }

    /// Whether the kernel drops what the run's children use, as they end.
    pub fn has_lost_children(&self) -> bool {
        self.has_lost_children
    }

    pub fn total(&self) -> Use {
        self.total
    }

    /// All the run's page faults so far, given those on record for its live processes.
    pub fn page_faults(&self, live: u64) -> u64 {
        self.total.page_faults.max(live + self.reaped_page_faults)
    }
}
