//! Everything particular to macOS, which offers level `none` only: limits and a process group.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group, setrlimit};

use super::blame::Evidence;
use super::monitor::{Launch, Reaped, Sample, wait_for};
use super::wire::Setup;
use super::{Facts, Level, scratch};
use crate::base::units::ByteSize;

pub const OPEN_FILES_FOLDER: &str = "/dev/fd";
const MOST_PROCESSES_READ: usize = 4096;

#[repr(C)]
struct Timebase {
    numerator: u32,
    denominator: u32,
}

unsafe extern "C" {
    fn mach_timebase_info(timebase: *mut Timebase) -> libc::c_int;
}

pub fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// There are no seals here. Each run has its own copy of its input, so it can harm only itself.
pub fn seal(_file: &File) -> io::Result<()> {
    Ok(())
}

pub fn cpu_model() -> Option<String> {
    let output = Command::new("/usr/sbin/sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
    Some(String::from_utf8_lossy(&output.ok()?.stdout).trim().to_owned())
}

pub fn reach_scratch(_level: Level, _handle: BorrowedFd, inside: &Path) -> PathBuf {
    inside.to_path_buf()
}

pub fn unlock_folder(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
}

pub fn remove_file(file: &Path) -> io::Result<()> {
    fs::remove_file(file)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn watch_writes(_folder: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
}

/// The limit is always set here, and always roomy.
pub fn process_allowance(_hard_limit: Option<u64>) -> Option<(u64, u64)> {
    None
}

/// At level `none` a program can read the problems anyway, so the command line is left as it is.
pub fn detach_arguments() {}

pub fn blank_command_line() {}

pub enum Namespaces {}

impl Namespaces {
    pub fn scratch(&self) -> PathBuf {
        match *self {}
    }
}

pub fn isolate(setup: &Setup) -> io::Result<Option<Namespaces>> {
    match setup.level {
        Level::None => Ok(None),
        Level::Basic | Level::Full => Err(io::Error::other("this is macOS")),
    }
}

pub struct Jail {
    /// CPU times come in ticks, which are not nanoseconds on Apple silicon.
    nanos_per_tick: f64,
    leader: i32,
}

impl Jail {
    pub fn new(_setup: &Setup, _: Option<Namespaces>, _scratch: &Path) -> io::Result<Self> {
        let mut timebase = Timebase { numerator: 1, denominator: 1 };
        // SAFETY: the pointer is to a live local with the layout of `mach_timebase_info_data_t`.
        unsafe { mach_timebase_info(&mut timebase) };
        let nanos_per_tick = f64::from(timebase.numerator) / f64::from(timebase.denominator);
        Ok(Self { nanos_per_tick, leader: 0 })
    }

    pub fn spawn(&mut self, launch: &Launch) -> io::Result<i32> {
        let text = |string: &CString| OsStr::from_bytes(string.as_bytes()).to_owned();
        let mut words = launch.words.iter().map(text);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).env_clear().process_group(0);
        for variable in &launch.env {
            let mut parts = variable.as_bytes().splitn(2, |&b| b == b'=').map(OsStr::from_bytes);
            command.env(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        }
        let [stdin, stdout, stderr] = launch.stdio.map(|fd| fd.try_clone_to_owned());
        command.stdin(stdin?).stdout(stdout?).stderr(stderr?);
        let rlimits = launch.rlimits.clone();
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        unsafe {
            command.pre_exec(move || {
                for &(resource, limit) in &rlimits {
                    setrlimit(resource, limit)?;
                }
                Ok(())
            })
        };
        self.leader = command.spawn()?.id() as i32;
        Ok(self.leader)
    }

    pub fn questions(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn answer(&mut self) {}

    pub fn reap(&mut self) -> Reaped {
        match wait_for(-1, libc::WNOHANG) {
            (0, ..) => Reaped::NoneYet,
            (..0, ..) => Reaped::NoneLeft,
            (pid, status, usage) => {
                let peak = ByteSize::bytes(usage.ru_maxrss.unsigned_abs());
                Reaped::Process { pid, status, peak }
            }
        }
    }

    /// Orphans go to launchd, so the supervisor would not wait for the rest of the group.
    pub fn end_watch(&mut self, _evidence: &mut Evidence) {
        let _ = Pid::from_raw(self.leader).map(|group| kill_process_group(group, Signal::KILL));
    }

    pub fn take_refusals(&mut self) -> Vec<super::Refusal> {
        Vec::new()
    }

    pub fn conclude(&mut self, _facts: &mut Facts) -> bool {
        true
    }

    fn tasks(&self) -> Vec<libc::proc_taskinfo> {
        let mut pids = vec![0; MOST_PROCESSES_READ];
        let capacity = size_of_val(pids.as_slice()) as i32;
        // SAFETY: the buffer holds `capacity` bytes.
        unsafe { libc::proc_listpgrppids(self.leader, pids.as_mut_ptr().cast(), capacity) };
        let read = |pid: i32| {
            // SAFETY: the struct is plain numbers, for which zero is valid.
            let mut task: libc::proc_taskinfo = unsafe { std::mem::zeroed() };
            let (buffer, size) = ((&raw mut task).cast(), size_of_val(&task) as i32);
            // SAFETY: the buffer holds `size` bytes.
            let filled =
                unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, buffer, size) };
            (filled == size).then_some(task)
        };
        pids.into_iter().filter(|&pid| pid > 0).filter_map(read).collect()
    }

    pub fn sample(&mut self, _peak: ByteSize) -> Sample {
        let tasks = self.tasks();
        let ticks: u64 = tasks.iter().map(|task| task.pti_total_user + task.pti_total_system).sum();
        Sample {
            cpu: Duration::from_nanos((ticks as f64 * self.nanos_per_tick) as u64),
            memory: tasks.iter().map(|task| ByteSize::bytes(task.pti_resident_size)).sum(),
            tasks: tasks.iter().map(|task| task.pti_threadnum.unsigned_abs()).sum(),
            is_runnable: tasks.iter().any(|task| task.pti_numrunning > 0),
            ..Sample::default()
        }
    }

    pub fn cpu_ever_seen(&self) -> Duration {
        Duration::ZERO
    }

    pub fn is_idle(&mut self) -> bool {
        self.tasks().iter().all(|task| task.pti_numrunning == 0)
    }

    pub fn wait_for(&self, _pipe: std::os::fd::BorrowedFd) -> super::keyboard::Wait {
        super::keyboard::Wait::Unseen
    }

    pub fn shares_a_disk(&self) -> bool {
        true
    }

    pub fn scratch_usage(&self, scratch: &Path) -> scratch::Usage {
        scratch::measure(scratch)
    }

    /// The only stray within reach is a leader that left its group.
    pub fn kill_all(&mut self) {
        let _ = Pid::from_raw(self.leader).map(|leader| kill_process(leader, Signal::KILL));
    }
}
