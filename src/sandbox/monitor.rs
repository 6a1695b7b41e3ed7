//! One run, inside the supervisor: start it, watch it, end its whole tree, and add up its use.

use std::ffi::{CString, OsString};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, OFlags, fcntl_setfl, fstat};
use rustix::process::{Resource, Rlimit};

use super::blame::{self, Evidence};
use super::clock::{Stopwatch, WallTime};
use super::keyboard::{Keyboard, PATIENCE, Spent};
use super::scratch::{self, DiskWatch};
use super::stderr::Stderr;
use super::wire::{self, Reply, Request};
use super::{
    Addresses, Command, Ending, Facts, Feeding, HostLimit, Limit, Limits, Scrutiny, Shortfall, os,
    rlimits,
};
use crate::base::units::ByteSize;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(2);
/// A costly sample lengthens the interval up to this, to keep the supervisor off the cores.
const LONGEST_SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
const PAUSE_PER_SAMPLE_COST: u32 = 32;
/// A run that waits for a core for this many times its wall limit is given up, as the host's fault.
const LONGEST_WALL_STRETCH: u32 = 16;
/// Debug output is no fault under a tight output limit, but endless debug output is.
const LEAST_STDERR_ALLOWANCE: ByteSize = ByteSize::mib(64);
/// OpenMP and NumPy would start a thread for each core, whose CPU time all counts.
const THREAD_POOLS: [&str; 2] = ["OMP_NUM_THREADS=2", "OPENBLAS_NUM_THREADS=2"];

/// What `os` needs to start a program.
#[cfg_attr(target_os = "macos", allow(dead_code))]
pub struct Launch<'a> {
    pub words: Vec<CString>,
    pub env: Vec<CString>,
    pub stdio: [BorrowedFd<'a>; 3],
    pub rlimits: Vec<(Resource, Rlimit)>,
    pub process_cap: u32,
    pub addresses: Addresses,
    /// If the run is to be traced, the host's limits that it may run into.
    pub traced: Option<Vec<HostLimit>>,
    #[cfg(target_os = "linux")]
    pub is_compiler: bool,
}

/// The live processes of a run at one moment.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Includes the children that they have waited for.
    pub cpu: Duration,
    pub memory: ByteSize,
    /// The part of `memory` that is the capacity of pipes and sockets.
    pub buffers: ByteSize,
    pub tasks: u32,
    /// Held in files that were deleted but are still open.
    pub unlinked: ByteSize,
    /// Some thread is running, or waits for a core or the disk.
    pub is_runnable: bool,
    /// By the kernel's count, the longest that a thread has waited for a core since this was given.
    pub newly_waited: Duration,
    /// Some process was stopped by a signal.
    pub is_stopped: bool,
}

/// What `os` finds when it looks for a process that has ended.
#[cfg_attr(target_os = "macos", allow(dead_code))]
pub enum Reaped {
    Process {
        pid: i32,
        status: i32,
        peak: ByteSize,
    },
    /// None has ended, but there may be more to do at once.
    Interrupted,
    OverProcessCap,
    NoneYet,
    NoneLeft,
}

pub struct Monitor<'a> {
    pub jail: &'a mut os::Jail,
    pub socket: &'a UnixStream,
    pub child_ended: &'a UnixStream,
    pub scratch: &'a Path,
}

struct Run {
    leader: i32,
    limits: Limits,
    stopwatch: Stopwatch,
    wall: WallTime,
    /// Kept only if it is a file, whose size tells how much was printed.
    stdout: Option<OwnedFd>,
    stderr: Stderr,
    keyboard: Option<Keyboard>,
    disk: Option<DiskWatch>,
    /// The supervisor's children had used this much before the run.
    earlier_cpu: Duration,
    /// When the present lap began, and what the run had used by then.
    lap_start: Instant,
    lapped_cpu: Duration,
    report_idle: bool,
    facts: Facts,
    evidence: Evidence,
}

impl Monitor<'_> {
    pub fn run(
        mut self,
        command: &Command,
        shortfalls: &[Shortfall],
        stdio: Vec<OwnedFd>,
    ) -> io::Result<Reply> {
        let stdin = stdio.first().ok_or_else(|| io::Error::other("a run came without stdin"))?;
        let (stderr_reader, stderr_writer) = io::pipe()?;
        fcntl_setfl(&stderr_reader, OFlags::NONBLOCK)?;
        let stdout = stdio.get(1).map_or(stderr_writer.as_fd(), AsFd::as_fd);
        let keyboard = (command.feeding != Feeding::Whole)
            .then(|| Keyboard::new(stdin, command.feeding, command.limits.cpu))
            .transpose()?;
        let stdin = keyboard.as_ref().map_or(stdin.as_fd(), Keyboard::stdin);
        let launch = self.launch(command, shortfalls, [stdin, stdout, stderr_writer.as_fd()])?;

        let disk = self.jail.shares_a_disk().then(|| DiskWatch::start(self.scratch));
        let (started, stopwatch) = (Instant::now(), Stopwatch::start());
        let leader = match self.jail.spawn(&launch) {
            Ok(leader) => leader,
            Err(error) => {
                return Ok(Reply::NotStarted { errno: error.raw_os_error().ok_or(error)? });
            }
        };
        // The other end of a pipe must see it close when the program closes it.
        let is_file =
            |fd: &OwnedFd| fstat(fd).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_file());
        let mut run = Run {
            leader,
            limits: command.limits,
            stopwatch,
            wall: WallTime::default(),
            stdout: stdio.into_iter().nth(1).filter(is_file),
            stderr: Stderr::new(stderr_reader),
            keyboard,
            disk,
            earlier_cpu: reaped_cpu(),
            lap_start: started,
            lapped_cpu: Duration::ZERO,
            report_idle: false,
            facts: Facts::default(),
            evidence: Evidence::default(),
        };
        let watched = self.watch(&mut run);
        run.facts.wall = run.lap_start.elapsed();
        run.stopwatch.lap();
        self.jail.end_watch(&mut run.evidence);
        self.end_tree(&mut run);
        watched?;
        Ok(self.conclude(run, shortfalls))
    }

    fn launch<'a>(
        &self,
        command: &Command,
        shortfalls: &[Shortfall],
        stdio: [BorrowedFd<'a>; 3],
    ) -> io::Result<Launch<'a>> {
        let folders = ["HOME=", "TMPDIR="].map(|name| {
            let mut variable = OsString::from(name);
            variable.push(self.scratch);
            variable
        });
        let pools = THREAD_POOLS.into_iter().filter(|default| {
            let name = default.split('=').next();
            !command.env.iter().any(|variable| variable.split('=').next() == name)
        });
        let env = command.env.iter().map(String::as_str).chain(pools).map(OsString::from);
        let c_string = |text: OsString| CString::new(text.into_vec());
        let is_traced = command.scrutiny != Scrutiny::Usual || !shortfalls.is_empty();
        Ok(Launch {
            words: command.words.iter().cloned().map(c_string).collect::<Result<_, _>>()?,
            env: env.chain(folders).map(c_string).collect::<Result<_, _>>()?,
            stdio,
            rlimits: rlimits::for_run(&command.limits),
            process_cap: command.limits.processes,
            addresses: command.addresses,
            traced: is_traced.then(|| shortfalls.iter().map(|it| it.limit).collect()),
            #[cfg(target_os = "linux")]
            is_compiler: command.scrutiny == Scrutiny::Compiler,
        })
    }

    /// Returns when the run is over or must be.
    fn watch(&mut self, run: &mut Run) -> io::Result<()> {
        let mut next_sample = Instant::now() + SAMPLE_INTERVAL;
        let mut has_more_to_reap = false;
        loop {
            let next_look = run.keyboard.as_ref().and_then(Keyboard::next_look);
            let next_duty = next_look.map_or(next_sample, |look| look.min(next_sample));
            let deadline = if has_more_to_reap { Instant::now() } else { next_duty };
            let [from_judge, child_ended, stderr, question] = self.wait(run, deadline)?;
            if stderr {
                run.stderr.read_some();
            }
            if question {
                self.jail.answer();
            }
            if child_ended || has_more_to_reap {
                let _ = self.child_ended.read(&mut [0; 256]);
                has_more_to_reap = self.reap(run);
                if run.facts.ending != Ending::Stopped || run.facts.passed.is_some() {
                    return Ok(());
                }
            }
            if from_judge {
                match wire::receive(self.socket)?.0 {
                    Request::ReportIdle => run.report_idle = true,
                    Request::Lap(limits) => {
                        run.facts.passed = self.sample(run);
                        if run.facts.passed.is_some() {
                            return Ok(());
                        }
                        wire::send(self.socket, &Reply::Lap(self.lap(run, limits)), &[])?;
                    }
                    Request::Stop | Request::Run { .. } => return Ok(()),
                }
            }
            if next_look.is_some() && Instant::now() >= next_duty && self.attend(run)? {
                run.facts.ending = Ending::Exited(0);
                return Ok(());
            }
            let now = Instant::now();
            if now >= next_sample {
                run.facts.passed = self.sample(run);
                if run.facts.passed.is_some() {
                    return Ok(());
                }
                if run.report_idle && self.jail.is_idle() {
                    run.report_idle = false;
                    let waited = run.wall.waited(run.facts.cpu);
                    wire::send(self.socket, &Reply::Idle { waited }, &[])?;
                }
                let pause = (now.elapsed() * PAUSE_PER_SAMPLE_COST)
                    .clamp(SAMPLE_INTERVAL, LONGEST_SAMPLE_INTERVAL);
                next_sample = Instant::now() + pause;
            }
        }
    }

    /// Types a line if the run waits for one, and tells whether the run is over.
    fn attend(&self, run: &mut Run) -> io::Result<bool> {
        let spent = Spent { wall: run.wall.charged(run.facts.cpu), cpu: run.facts.cpu };
        let Some(keyboard) = &mut run.keyboard else { return Ok(false) };
        keyboard.look(self.jail, spent, || size_of_file(run.stdout.as_ref()))
    }

    fn wait(&self, run: &Run, deadline: Instant) -> io::Result<[bool; 4]> {
        let always = [self.socket.as_fd(), self.child_ended.as_fd(), run.stderr.pipe.as_fd()];
        let mut fds: Vec<_> = (always.into_iter().chain(self.jail.questions()))
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))
            .collect();
        let timeout = Timespec::try_from(deadline.saturating_duration_since(Instant::now()));
        match poll(&mut fds, Some(&timeout.map_err(io::Error::other)?)) {
            Ok(_) => {
                Ok([0, 1, 2, 3].map(|i| fds.get(i).is_some_and(|fd| !fd.revents().is_empty())))
            }
            Err(rustix::io::Errno::INTR) => Ok([false, true, false, false]),
            Err(error) => Err(error.into()),
        }
    }

    /// Collects ended processes, orphans included, and tells whether it left off with more to do.
    fn reap(&mut self, run: &mut Run) -> bool {
        loop {
            match self.jail.reap() {
                Reaped::Process { pid, status, peak } => {
                    run.facts.memory = run.facts.memory.max(peak);
                    if pid == run.leader {
                        run.facts.ending = if libc::WIFEXITED(status) {
                            Ending::Exited(libc::WEXITSTATUS(status))
                        } else {
                            Ending::Signalled(libc::WTERMSIG(status))
                        };
                        return false;
                    }
                }
                Reaped::OverProcessCap => {
                    run.facts.passed = Some(Limit::Processes);
                    return false;
                }
                Reaped::Interrupted => return true,
                Reaped::NoneYet | Reaped::NoneLeft => return false,
            }
        }
    }

    fn end_tree(&mut self, run: &mut Run) {
        loop {
            match self.jail.reap() {
                Reaped::NoneLeft => break,
                Reaped::Process { peak, .. } => run.facts.memory = run.facts.memory.max(peak),
                Reaped::NoneYet => {
                    self.jail.kill_all();
                    std::thread::sleep(Duration::from_micros(100));
                }
                Reaped::Interrupted | Reaped::OverProcessCap => self.jail.kill_all(),
            }
        }
    }

    /// Measures the run and gives the limit that it has passed, if any.
    fn sample(&mut self, run: &mut Run) -> Option<Limit> {
        let mut sample = self.jail.sample(run.facts.memory);
        // To wait for a line is to wait for the host.
        sample.is_runnable |=
            run.keyboard.as_mut().is_some_and(|it| std::mem::take(&mut it.has_kept_waiting));
        let cpu = reaped_cpu().saturating_sub(run.earlier_cpu) + sample.cpu;
        run.note_cpu(cpu.max(self.jail.cpu_ever_seen()));
        if sample.memory > run.facts.memory {
            (run.facts.memory, run.facts.buffers) = (sample.memory, sample.buffers);
        }
        run.wall.add(run.stopwatch.lap(), &sample);
        run.evidence.was_left_stopped = sample.is_stopped;
        if sample.tasks > run.limits.processes {
            return Some(Limit::Processes);
        }
        let files = self.measure_files(run, sample.unlinked);
        run.passed_limit(files).or_else(|| run.is_out_of_wall_time().then_some(Limit::Wall))
    }

    /// Gives the facts so far, and measures from here on as if the run had just started.
    fn lap(&mut self, run: &mut Run, limits: Limits) -> Facts {
        while run.stderr.read_some() && run.stderr.size < LEAST_STDERR_ALLOWANCE {}
        let mut facts = std::mem::take(&mut run.facts);
        facts.stderr = run.stderr.take_text();
        facts.refused = self.jail.take_refusals();
        facts.waited = std::mem::take(&mut run.wall).waited(facts.cpu);
        facts.wall = std::mem::replace(&mut run.lap_start, Instant::now()).elapsed();
        run.evidence.was_paused |= run.stopwatch.was_paused();
        (run.limits, run.stopwatch) = (limits, Stopwatch::start());
        run.lapped_cpu += facts.cpu;
        run.stderr.size = ByteSize::default();
        facts
    }

    fn measure_files(&self, run: &mut Run, unlinked: ByteSize) -> scratch::Usage {
        let mut files = self.jail.scratch_usage(self.scratch);
        files.size = files.size + unlinked;
        if let Some(disk) = &mut run.disk {
            disk.look(self.scratch, files, run.limits.disk);
        }
        files
    }

    fn conclude(self, mut run: Run, shortfalls: &[Shortfall]) -> Reply {
        while run.stderr.read_some() {}
        run.facts.stderr = run.stderr.take_text();
        run.facts.typing = run.keyboard.take().map(|it| it.typing.into()).unwrap_or_default();
        let is_reusable = self.jail.conclude(&mut run.facts);
        let cpu = reaped_cpu().saturating_sub(run.earlier_cpu).max(self.jail.cpu_ever_seen());
        run.note_cpu(cpu);
        run.facts.waited = run.wall.waited(run.facts.cpu);
        let files = self.measure_files(&mut run, ByteSize::default());

        let host_file_size = shortfalls.iter().find(|it| it.limit == HostLimit::FileSize);
        let file_too_large =
            run.facts.ending == Ending::Signalled(libc::SIGXFSZ) && host_file_size.is_none();
        run.facts.passed = (run.facts.passed)
            .or_else(|| run.passed_limit(files))
            .or(file_too_large.then_some(Limit::Disk));

        let printed = Some(run.printed().as_bytes());
        let Run { mut facts, mut evidence, disk, stopwatch, .. } = run;
        evidence.was_paused |= stopwatch.was_paused();
        evidence.printed_to_the_limit = host_file_size.is_some_and(|it| it.allowed == printed);
        if let Some(disk) = disk {
            evidence.disk_was_full = disk.was_full(&facts.stderr);
            evidence.scratch_vanished = disk.has_vanished;
        }
        facts.disturbance = blame::disturbance(&facts, &evidence, shortfalls);
        let is_reusable = is_reusable && !evidence.scratch_vanished;
        Reply::Ended { facts, left_files: files.entries > 0, is_reusable }
    }
}

impl Run {
    fn note_cpu(&mut self, since_start: Duration) {
        self.facts.cpu = self.facts.cpu.max(since_start.saturating_sub(self.lapped_cpu));
    }

    fn printed(&self) -> ByteSize {
        ByteSize::bytes(size_of_file(self.stdout.as_ref()))
    }

    fn passed_limit(&self, files: scratch::Usage) -> Option<Limit> {
        if self.facts.memory > self.limits.memory {
            Some(Limit::Memory)
        } else if self.printed() > self.limits.output
            || self.stderr.size > self.limits.output.max(LEAST_STDERR_ALLOWANCE)
        {
            Some(Limit::Output)
        } else if files.size > self.limits.disk || files.entries > scratch::MOST_ENTRIES {
            Some(Limit::Disk)
        } else {
            (self.facts.cpu > self.limits.cpu).then_some(Limit::Cpu)
        }
    }

    fn is_out_of_wall_time(&mut self) -> bool {
        // The time in which a line is held back from a restless run is the supervisor's choice.
        let is_held_back = self.keyboard.as_ref().is_some_and(Keyboard::has_held_back);
        let limit = self.limits.wall + if is_held_back { PATIENCE } else { Duration::ZERO };
        let is_over = self.wall.charged(self.facts.cpu) > limit;
        self.evidence.was_starved =
            !is_over && self.stopwatch.elapsed() > limit * LONGEST_WALL_STRETCH;
        is_over || self.evidence.was_starved
    }
}

fn size_of_file(file: Option<&OwnedFd>) -> u64 {
    file.and_then(|file| fstat(file).ok()).map_or(0, |stat| stat.st_size.unsigned_abs())
}

/// The CPU time of every process that the supervisor has reaped, with their own reaped children.
fn reaped_cpu() -> Duration {
    // SAFETY: `rusage` is plain numbers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    let times = [usage.ru_utime, usage.ru_stime].map(|time| {
        Duration::from_secs(time.tv_sec.unsigned_abs()) + Duration::from_micros(time.tv_usec as u64)
    });
    times.into_iter().sum()
}

/// `wait4`: the process with its status and its use, or 0 if none is ready, or -1 if none is left.
pub fn wait_for(pid: i32, flags: i32) -> (i32, i32, libc::rusage) {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    loop {
        // SAFETY: both pointers are to live locals.
        let found = unsafe { libc::wait4(pid, &mut status, flags, &mut usage) };
        if found != -1 || io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return (found, status, usage);
        }
    }
}
