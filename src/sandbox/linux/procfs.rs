//! Reads processes from `/proc`.

use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

use crate::base::units::ByteSize;

/// The unit of the times in `/proc`, which is fixed on both of our architectures.
const TICK: Duration = Duration::from_millis(10);
const PF_FORKNOEXEC: u64 = 0x40;

/// What a process has used.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub cpu: Duration,
    pub page_faults: u64,
}

impl std::iter::Sum for Use {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |total, part| Self {
            cpu: total.cpu + part.cpu,
            page_faults: total.page_faults + part.page_faults,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Runnable,
    Asleep,
    /// It waits for the disk, or for the child of its `vfork`.
    Blocked,
    Stopped,
    HeldByTracer,
    Ended,
}

pub struct Process {
    pub pid: i32,
    pub parent: i32,
    /// The thread of the parent that started it, where that is known.
    pub parent_thread: i32,
    pub group: i32,
    /// With the pid, this tells it from a later process that gets the same pid.
    pub started: u64,
    /// Of its first thread.
    pub state: State,
    /// Its wait status, while it is a zombie.
    pub status: Option<i32>,
    /// It has not called `exec` since it was forked, so it may share private pages with another.
    pub is_a_copy: bool,
    pub ignores_children: bool,
    pub threads: Vec<i32>,
    pub own: Use,
    pub of_reaped_children: Use,
}

impl Process {
    pub fn read(pid: i32) -> Option<Self> {
        let stat = Stat::read(&format!("/proc/{pid}"));
        let field = stat.numbers();
        let (is_alone, state) = (field(20)? <= 1, stat.state());
        Some(Self {
            pid,
            parent: field(4)? as i32,
            parent_thread: field(4)? as i32,
            group: field(5)? as i32,
            started: field(22)?,
            state,
            status: (is_alone && state == State::Ended).then(|| field(52).unwrap_or(0) as i32),
            is_a_copy: field(9)? & PF_FORKNOEXEC != 0,
            ignores_children: field(33)? & 1 << (libc::SIGCHLD - 1) != 0,
            threads: if is_alone {
                vec![pid]
            } else {
                numbered_entries(&format!("/proc/{pid}/task"))
            },
            own: Use { cpu: cpu(pid).unwrap_or_default(), page_faults: field(10)? + field(12)? },
            of_reaped_children: Use {
                cpu: TICK * u32::try_from(field(16)? + field(17)?).ok()?,
                page_faults: field(11)? + field(13)?,
            },
        })
    }

    /// A first thread that has ended shows no memory and no files, though the others live on.
    pub fn live_folder(&self) -> String {
        format!("/proc/{}/task/{}", self.pid, self.threads.last().unwrap_or(&self.pid))
    }

    pub fn thread_states(&self) -> impl Iterator<Item = (i32, State)> {
        let state = |tid| if tid == self.pid { self.state } else { thread_state(tid) };
        self.threads.iter().map(move |&tid| (tid, state(tid)))
    }
}

pub fn thread_state(tid: i32) -> State {
    Stat::read(&format!("/proc/{tid}/task/{tid}")).state()
}

/// The process that a thread belongs to.
pub fn process_of(tid: i32) -> Option<i32> {
    value(&read(format!("/proc/{tid}/status")), "Tgid:")?.parse().ok()
}

fn cpu(pid: i32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both pointers are to live locals.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec.unsigned_abs(), time.tv_nsec as u32))
}

/// The part of a `stat` file after the program's name, which may hold anything.
pub struct Stat(String);

impl Stat {
    pub fn read(folder: &str) -> Self {
        let text = read(format!("{folder}/stat"));
        Self(text.rsplit_once(") ").map(|(_, rest)| rest.trim_end().to_owned()).unwrap_or_default())
    }

    /// Fields are numbered as in proc(5), where the state is the third.
    pub fn numbers(&self) -> impl Fn(usize) -> Option<u64> {
        let fields: Vec<_> = self.0.split(' ').collect();
        move |number| fields.get(number - 3)?.parse().ok()
    }

    fn state(&self) -> State {
        match self.0.chars().next() {
            Some('R') => State::Runnable,
            Some('D') => State::Blocked,
            Some('T') => State::Stopped,
            Some('t') => State::HeldByTracer,
            Some('Z' | 'X') | None => State::Ended,
            Some(_) => State::Asleep,
        }
    }
}

/// Empty if the process has gone. A program chooses its own name, so these files need not be UTF-8.
pub fn read(path: impl AsRef<std::path::Path>) -> String {
    let mut bytes = Vec::with_capacity(2048);
    let _ = File::open(path).and_then(|file| file.take(16 << 20).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The rest of the line that starts with `key`.
pub fn value<'a>(table: &'a str, key: &str) -> Option<&'a str> {
    table.lines().find_map(|line| line.strip_prefix(key)).map(str::trim)
}

pub fn size(table: &str, key: &str) -> Option<ByteSize> {
    value(table, key)?.strip_suffix(" kB")?.parse().ok().map(ByteSize::kib)
}

pub fn numbered_entries(folder: &str) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
