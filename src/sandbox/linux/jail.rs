//! The walls that a supervisor has built, and its books on the current run.

use std::cell::OnceCell;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{DumpableBehavior, getpid, set_child_subreaper, set_dumpable_behavior};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::backstop::{Backstop, ZOMBIES_PER_TASK};
use super::deaths::Deaths;
use super::descriptors::{Descriptors, Held};
use super::files::{self, LANDLOCK_WITH_SOCKETS, Landlock};
use super::leftovers::{self, SideMount};
use super::listener::Listener;
use super::memory::{self, Memory};
use super::namespaces::Namespaces;
use super::policy::{self, Channel, Walls};
use super::procfs::{Process, State, process_of};
use super::questions::Questions;
use super::spawn::{Confinement, Spawner};
use super::tracer::{self, Tracer};
use super::tree::{Ledger, Tree};
use super::witness::Witness;
use super::{ipc, kill, unlock_folder, waiting};
use crate::base::units::ByteSize;
use crate::sandbox::blame::Evidence;
use crate::sandbox::keyboard::Wait;
use crate::sandbox::monitor::{Launch, Reaped, Sample, wait_for};
use crate::sandbox::wire::Setup;
use crate::sandbox::{Facts, Level, scratch, step};

const WAIT_FLAGS: i32 = libc::WNOHANG | libc::__WALL;
/// The kernel's counts of resident pages are approximate.
const COUNTER_DRIFT: ByteSize = ByteSize::kib(512);
/// One fault maps many pages of a file, so the count of faults misses about this much.
const MAPPED_LIBRARIES: ByteSize = ByteSize::mib(1);
const SAMPLES_PER_OPEN_FILE_SEARCH: u32 = 4;
/// A run can stop or end processes without a break, and the supervisor has other duties.
const WAITS_IN_A_ROW: u64 = 32;

pub struct Jail {
    walls: Walls,
    landlock: Option<Landlock>,
    listener: Option<Listener>,
    questions: Questions,
    can_trace: OnceCell<bool>,
    backstop: Option<Backstop>,
    scratch: (PathBuf, File),
    side_mounts: Vec<SideMount>,
    spawner: Spawner,
    tree: Tree,
    descriptors: Descriptors,
    own_peak: ByteSize,
    page_bytes: u64,
    run: Books,
}

#[derive(Default)]
struct Books {
    leader: i32,
    process_cap: u32,
    is_ending: bool,
    samples: u32,
    waits: u64,
    tracer: Tracer,
    ledger: Ledger,
    memory: Memory,
    held: Held,
    deaths: Deaths,
}

impl Jail {
    pub fn new(setup: &Setup, namespaces: Option<Namespaces>, scratch: &Path) -> io::Result<Self> {
        let level = setup.level;
        // gVisor has no subreapers. At `full` the supervisor is an init, and `none` promises nothing.
        let reaping = step("becoming a subreaper", set_child_subreaper(Some(getpid())));
        // Its tracing lacks what a witness needs, too.
        let can_trace = if reaping.is_ok() { OnceCell::new() } else { OnceCell::from(false) };
        if level == Level::Basic {
            reaping?;
        }
        // Huge pages would make the memory figure depend on a host setting.
        let _ = thread::disable_transparent_huge_pages(true);
        let mut writable = vec![scratch.to_path_buf()];
        writable.extend(
            namespaces.iter().flat_map(|it| it.temporary.iter().chain(&it.queues)).cloned(),
        );
        let side_mounts = writable[1..].iter().map(|path| SideMount::watch(path));
        let side_mounts = step("watching a mount", side_mounts.collect::<io::Result<_>>())?;

        let mut walls = Walls {
            level,
            landlock: 0,
            channel: Channel::None,
            guards_sockets: level == Level::Full && !setup.grants.has_user_folders,
            has_message_queues: namespaces.as_ref().is_some_and(|it| it.queues.is_some()),
        };
        let (mut landlock, mut listener) = (None, None);
        if level != Level::None {
            give_up_privileges()?;
            landlock = files::landlock(setup, &writable)?;
            walls.landlock = landlock.as_ref().map_or(0, |landlock| landlock.version);
            walls.guards_sockets |= walls.landlock >= LANDLOCK_WITH_SOCKETS;
            let traces = walls.is_basic() && *can_trace.get_or_init(tracer::is_possible);
            walls.channel = if traces { Channel::Tracer } else { Channel::Listener };
            listener = step("installing the seccomp filter", policy::install(&mut walls))?;
        }
        let tree = step("reading /proc", Tree::new())?;
        // SAFETY: `sysconf` takes no pointers.
        let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.unsigned_abs();
        Ok(Self {
            walls,
            landlock,
            listener,
            questions: Questions::new(walls, tree, scratch.into(), &setup.grants),
            can_trace,
            backstop: namespaces.map(|namespaces| namespaces.backstop),
            scratch: (scratch.into(), File::open(scratch)?),
            side_mounts,
            spawner: Spawner::new(),
            tree,
            descriptors: Descriptors::new(level == Level::Full, page_bytes),
            own_peak: ByteSize::default(),
            page_bytes,
            run: Books::default(),
        })
    }

    fn can_trace(&self) -> bool {
        *self.can_trace.get_or_init(tracer::is_possible)
    }

    /// Starts a program as the leader of a new process group.
    pub fn spawn(&mut self, launch: &Launch) -> io::Result<i32> {
        self.run = Books { process_cap: launch.process_cap, ..Books::default() };
        let low_limits = launch.traced.as_ref().filter(|_| self.can_trace());
        let is_traced = low_limits.is_some() || self.walls.channel == Channel::Tracer;
        self.run.tracer.witness = is_traced.then(|| Witness::new(low_limits.is_some()));
        self.questions.begin(launch.stdio);
        let confinement = Confinement {
            ruleset: self.landlock.as_ref().map(|landlock| landlock.ruleset.as_fd()),
            filter: is_traced.then(|| policy::for_tracing(self.walls, launch)),
            process_limit: self.backstop.as_mut().and_then(|it| it.set(launch.process_cap)),
        };
        let tracer = Some(&mut self.run.tracer).filter(|_| is_traced);
        self.run.leader = self.spawner.spawn(launch, &confinement, tracer)?;
        Ok(self.run.leader)
    }

    /// Readable while a program waits for [`Self::answer`].
    pub fn questions(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn answer(&mut self) {
        if let Some(listener) = &self.listener {
            listener.serve(&mut self.questions);
        }
    }

    /// Collects one ended process, and on the way lets traced threads go on.
    pub fn reap(&mut self) -> Reaped {
        loop {
            self.run.waits += 1;
            if self.run.waits.is_multiple_of(WAITS_IN_A_ROW) {
                return Reaped::Interrupted;
            }
            let Some((pid, is_a_process)) = self.next_to_reap() else { return Reaped::NoneYet };
            let (pid, status, usage) = match wait_for(pid, WAIT_FLAGS) {
                (0, ..) if pid == -1 => return Reaped::NoneYet,
                (..0, ..) if pid == -1 => return Reaped::NoneLeft,
                (..=0, ..) => continue,
                news => news,
            };
            let run = &mut self.run;
            if !libc::WIFSTOPPED(status) {
                run.tracer.forget(pid);
                return self.enter_ended(pid, is_a_process, status, &usage);
            }
            let is_new = run.tracer.meet(pid, status);
            if run.is_ending {
                kill(pid);
            } else if is_new && run.tracer.has_more_threads_than(run.process_cap) {
                return Reaped::OverProcessCap;
            } else {
                let is_asked = self.walls.channel == Channel::Tracer;
                run.tracer.resume(pid, status, Some(&mut self.questions).filter(|_| is_asked));
            }
        }
    }

    /// A target for `wait4`, and whether it is an ended process rather than a thread. What a traced
    /// process used is read first, as its parent may have the kernel drop that.
    fn next_to_reap(&mut self) -> Option<(i32, bool)> {
        if !self.run.tracer.is_active() {
            return Some((-1, true));
        }
        // SAFETY: `siginfo_t` is plain numbers, and `waitid` fills in the fields of SIGCHLD or none.
        let (outcome, pid, code) = unsafe {
            let mut news: libc::siginfo_t = std::mem::zeroed();
            let flags = libc::WEXITED | libc::WNOWAIT | WAIT_FLAGS;
            (libc::waitid(libc::P_ALL, 0, &mut news, flags), news.si_pid(), news.si_code)
        };
        match pid {
            _ if outcome == -1 => return Some((-1, false)),
            0 => return None,
            _ if pid == self.run.leader => return Some((pid, true)),
            _ if code == libc::CLD_TRAPPED => return Some((pid, false)),
            _ => {}
        }
        let process = Process::read(pid).filter(|_| process_of(pid) == Some(pid));
        process.iter().for_each(|process| self.run.ledger.enter(process));
        Some((pid, process.is_some()))
    }

    fn enter_ended(
        &mut self,
        pid: i32,
        is_a_process: bool,
        status: i32,
        usage: &libc::rusage,
    ) -> Reaped {
        let run = &mut self.run;
        let faults = (usage.ru_minflt + usage.ru_majflt).unsigned_abs();
        // A tracer also sees the end of processes that their own parents will reap.
        if pid == run.leader || !run.tracer.is_active() {
            run.ledger.enter_reaped(faults);
        }
        if is_a_process {
            run.deaths.note(status);
            if let Some(witness) = &mut run.tracer.witness
                && libc::WIFSIGNALED(status)
                && libc::WTERMSIG(status) == libc::SIGKILL
            {
                witness.see_killed(pid);
            }
        }
        Reaped::Process { pid, status, peak: self.peak_memory(usage, faults) }
    }

    /// A program starts in the supervisor's memory, and the kernel gives it that peak if its own
    /// stays lower. Then its page faults tell how much it touched, as huge pages are off.
    fn peak_memory(&mut self, usage: &libc::rusage, faults: u64) -> ByteSize {
        let reported = ByteSize::kib(usage.ru_maxrss.unsigned_abs());
        if reported > self.own_peak {
            self.own_peak = memory::own_peak() + COUNTER_DRIFT;
        }
        let touched = self.pages(faults) + MAPPED_LIBRARIES;
        if reported > self.own_peak { reported } else { reported.min(touched) }
    }

    fn pages(&self, count: u64) -> ByteSize {
        ByteSize::bytes(count.saturating_mul(self.page_bytes))
    }

    /// Memory that is no higher than `peak` may be given roughly.
    pub fn sample(&mut self, peak: ByteSize) -> Sample {
        let processes = self.tree.processes();
        let on_record = self.run.ledger.enter_all(&processes);
        if self.run.tracer.witness.is_none() {
            self.run.deaths.watch(&processes, self.run.leader);
            // Only a tracer gets to see what such children used.
            if self.run.ledger.has_lost_children() {
                for &tid in processes.iter().flat_map(|process| &process.threads) {
                    let _ = self.run.tracer.seize(tid);
                }
            }
        }
        let (zombies, live): (Vec<_>, Vec<_>) =
            processes.into_iter().partition(|process| process.status.is_some());
        let (is_runnable, is_stopped) = self.activity(&live);
        let touched = self.pages(self.run.ledger.page_faults(on_record.page_faults));
        let segments = self.system_v_memory();
        let run = &mut self.run;
        run.samples += 1;
        if run.samples.is_multiple_of(SAMPLES_PER_OPEN_FILE_SEARCH) {
            run.held = self.descriptors.measure(&live, self.questions.unaccepted());
        }
        let room = ByteSize::bytes(peak.as_bytes().saturating_sub(run.held.buffers.as_bytes()));
        let threads: usize = live.iter().map(|process| process.threads.len()).sum();
        Sample {
            cpu: on_record.cpu,
            memory: run.memory.measure(&live, touched, segments, room) + run.held.buffers,
            buffers: run.held.buffers,
            tasks: threads as u32 + zombies.len() as u32 / ZOMBIES_PER_TASK,
            unlinked: run.held.unlinked,
            is_runnable,
            newly_waited: if is_runnable { Duration::ZERO } else { run.ledger.newly_waited(&live) },
            is_stopped,
        }
    }

    /// Whether some thread waits for nothing but the host, and if not, whether one is stopped.
    fn activity(&self, live: &[Process]) -> (bool, bool) {
        let mut is_stopped = false;
        let is_runnable = live.iter().any(|process| {
            process.thread_states().any(|(tid, state)| match state {
                State::Runnable => true,
                // Otherwise it may be waiting in `vfork`, for a child that sleeps.
                State::Blocked => {
                    process.threads.len() == 1 && !live.iter().any(|it| it.parent == process.pid)
                }
                State::HeldByTracer if !self.run.tracer.is_stopped(tid) => {
                    self.run.tracer.is_active()
                }
                State::HeldByTracer | State::Stopped => {
                    is_stopped = true;
                    false
                }
                State::Asleep | State::Ended => false,
            })
        });
        // With none alive, the run has ended and waits for its supervisor.
        (is_runnable || live.is_empty(), is_stopped)
    }

    fn system_v_memory(&self) -> ByteSize {
        if self.walls.level == Level::Full {
            ipc::held(self.page_bytes)
        } else {
            ByteSize::default()
        }
    }

    /// The last figure of every process that has been seen, ended or not.
    pub fn cpu_ever_seen(&self) -> Duration {
        self.run.ledger.total().cpu
    }

    pub fn take_refusals(&mut self) -> Vec<crate::sandbox::Refusal> {
        self.questions.take_refusals()
    }

    pub fn is_idle(&mut self) -> bool {
        let processes = self.tree.processes();
        let states = processes.iter().flat_map(Process::thread_states).map(|(_, state)| state);
        let mut live = states.filter(|&state| state != State::Ended).peekable();
        live.peek().is_some() && live.all(|state| state == State::Asleep)
    }

    pub fn wait_for(&self, pipe: BorrowedFd) -> Wait {
        waiting::wait_for(self.tree, pipe)
    }

    /// Whether the scratch folder is on a disk of the host's.
    pub fn shares_a_disk(&self) -> bool {
        self.walls.level != Level::Full
    }

    pub fn scratch_usage(&self, scratch: &Path) -> scratch::Usage {
        if self.shares_a_disk() {
            return scratch::measure(scratch);
        }
        let elsewhere = self.side_mounts.iter().map(SideMount::usage);
        elsewhere.fold(leftovers::usage(&self.scratch.1), |total, part| scratch::Usage {
            size: total.size + part.size,
            entries: total.entries + part.entries,
        })
    }

    /// Reports what the host did to the run. Whatever dies from now on, the supervisor has killed.
    pub fn end_watch(&mut self, evidence: &mut Evidence) {
        self.run.is_ending = true;
        match &mut self.run.tracer.witness {
            Some(witness) => witness.report(evidence),
            None => evidence.signal = self.run.deaths.signal(),
        }
    }

    pub fn kill_all(&mut self) {
        if self.walls.level == Level::Full && getpid().is_init() {
            // The pid namespace holds nothing else, and no fork can outrun this.
            return kill(-1);
        }
        // At `basic`, a run that is not traced cannot leave its group.
        kill(-self.run.leader);
        self.run.tracer.kill_all();
        if self.walls.level == Level::None {
            self.tree.processes().iter().for_each(|process| kill(process.pid));
        }
    }

    /// Adds what only the ended run's books show, and tells whether another run may follow it.
    pub fn conclude(&mut self, facts: &mut Facts) -> bool {
        if self.walls.level != Level::None {
            unlock_folder(&self.scratch.0);
            facts.refused = self.questions.conclude(&facts.stderr);
        }
        let (touched, segments) =
            (self.pages(self.run.ledger.page_faults(0)), self.system_v_memory());
        facts.memory = facts.memory.max(self.run.memory.shared(touched) + segments);
        segments == ByteSize::default() && self.side_mounts.iter().all(SideMount::is_untouched)
    }
}

fn give_up_privileges() -> io::Result<()> {
    // Otherwise user 0 is offered capabilities at each `exec`. It gets none, but the offer alone
    // makes its addresses random again. Other users can neither set this bit nor need it.
    let _ = thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT);
    let none = CapabilitySet::empty();
    let no_capabilities = CapabilitySets { effective: none, permitted: none, inheritable: none };
    step("dropping capabilities", thread::set_capabilities(None, no_capabilities))?;
    step("forbidding new privileges", thread::set_no_new_privs(true))?;
    step("hiding the supervisor", set_dumpable_behavior(DumpableBehavior::NotDumpable))
}
