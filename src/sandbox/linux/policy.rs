//! Which system calls a run may make.
//!
//! Installing a filter costs as much as a small test, so the supervisor installs it on itself once
//! and every run inherits it. The supervisor's own few forbidden calls carry a random pass in
//! their unused sixth argument; no run can read the filter or the supervisor's memory to learn it.

use std::io::{self, Read};
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering};

use libc::*;

use super::bpf::Action::{self, Allow, Fail, Notify, Pretend, Trace};
use super::bpf::{self, Rule, has, is, masked};
use super::calls::{self, older};
use super::listener::Listener;
use super::{sight, witness};
use crate::sandbox::{Level, Refusal};

static PASS: AtomicU64 = AtomicU64::new(0);

const NEW_NAMESPACES: c_int = CLONE_NEWNS
    | CLONE_NEWCGROUP
    | CLONE_NEWUTS
    | CLONE_NEWIPC
    | CLONE_NEWUSER
    | CLONE_NEWPID
    | CLONE_NEWNET;
const F_SETOWN_EX: c_int = 15;
const F_SET_RW_HINT: c_int = 1036;
const SOCKET_TYPE: c_int = 0xf;
/// `PR_SVE_SET_VL`, `PR_SVE_GET_VL`, `PR_GET_TAGGED_ADDR_CTRL` and `PR_SME_GET_VL`. A JVM on
/// aarch64 sizes its vectors with these. Other processors refuse them as unknown.
const ARM_PRCTLS: [c_int; 4] = [50, 51, 56, 64];
const LANDLOCK_WITH_TRUNCATE: u32 = 3;
const LANDLOCK_WITH_SIGNALS: u32 = 6;

/// How a call reaches the supervisor.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Tracer,
    /// A signal can make a call fail with EINTR while it waits here. So at `full`, only calls that
    /// are refused anyway do.
    Listener,
    /// Each question gets the answer that is safe without thought.
    None,
}

/// What guards a run apart from the filter, which has to make up the rest.
#[derive(Clone, Copy)]
pub struct Walls {
    pub level: Level,
    /// The version of Landlock that is applied, or 0.
    pub landlock: u32,
    pub channel: Channel,
    /// No socket of the host can be reached by its name.
    pub guards_sockets: bool,
    pub has_message_queues: bool,
}

impl Walls {
    pub fn is_basic(self) -> bool {
        self.level == Level::Basic
    }

    fn ask_or(self, action: Action) -> Action {
        match self.channel {
            Channel::Tracer => Trace,
            Channel::Listener => Notify,
            Channel::None => action,
        }
    }

    /// For a call that is safe, but that a tracer has a use for.
    fn show(self) -> Action {
        if self.channel == Channel::Tracer { Trace } else { Allow }
    }

    /// Without a network namespace, only a tracer can count the buffers of waiting connections.
    fn allows_named_sockets(self) -> bool {
        self.guards_sockets && (!self.is_basic() || self.channel == Channel::Tracer)
    }
}

/// Every call that is refused whatever its arguments, with its error.
fn refusals(walls: Walls) -> impl Iterator<Item = (c_long, Refusal, c_int)> {
    let groups: [(bool, &[c_long], _, _); 5] = [
        (true, calls::TRACING, Refusal::OtherProcess, EPERM),
        (true, &[SYS_memfd_create], Refusal::MemoryFile, ENOSYS),
        (walls.is_basic(), calls::SYSTEM_V_IPC, Refusal::SystemVIpc, ENOSYS),
        (!walls.has_message_queues, calls::MESSAGE_QUEUES, Refusal::MessageQueue, ENOSYS),
        (!walls.allows_named_sockets(), &[SYS_bind], Refusal::NamedSocket, EACCES),
    ];
    let grouped = groups.into_iter().filter(|(applies, ..)| *applies).flat_map(
        |(_, calls, refusal, errno)| calls.iter().map(move |&call| (call, refusal.clone(), errno)),
    );
    let named = calls::FORBIDDEN.iter();
    grouped.chain(named.map(|&(call, name, errno)| (call, Refusal::Call(name.into()), errno)))
}

pub fn refusal(call: c_long, walls: Walls) -> Option<(Refusal, c_int)> {
    refusals(walls).find(|(refused, ..)| *refused == call).map(|(_, why, errno)| (why, errno))
}

fn each(groups: &[&[c_long]], action: Action) -> Vec<Rule> {
    groups.concat().into_iter().map(|call| Rule::always(call, action)).collect()
}

fn rules(walls: Walls) -> Vec<Rule> {
    let refused =
        refusals(walls).map(|(call, _, errno)| Rule::always(call, walls.ask_or(Fail(errno))));
    let mut rules: Vec<_> = refused.collect();
    rules.extend(process_rules(walls));
    rules.extend(file_rules(walls));
    rules.extend(socket_rules(walls));
    // Unless they were refused above, these reach only the supervisor's own IPC namespace.
    rules.extend(each(&[calls::SYSTEM_V_IPC, calls::MESSAGE_QUEUES], Allow));
    rules.extend(each(&[calls::PRETENDED], Pretend));
    rules.extend(each(&[calls::UNSUPPORTED], Fail(EOPNOTSUPP)));
    rules
}

fn process_rules(walls: Walls) -> Vec<Rule> {
    let harmless_prctls = [
        PR_SET_NAME,
        PR_GET_NAME,
        PR_GET_DUMPABLE,
        PR_CAPBSET_READ,
        PR_SET_VMA,
        PR_GET_PDEATHSIG,
        PR_SET_CHILD_SUBREAPER,
        PR_GET_CHILD_SUBREAPER,
        PR_SET_TIMERSLACK,
        PR_GET_TIMERSLACK,
        PR_SET_NO_NEW_PRIVS,
        PR_GET_NO_NEW_PRIVS,
    ];
    let is_traced = walls.channel == Channel::Tracer;
    // With a pid namespace or a tracer, every process of the run can be ended wherever it went.
    // Otherwise the run has to stay in its process group, and die with its supervisor.
    let may_stray = !walls.is_basic() || is_traced;
    let mut rules = vec![
        Rule::always(SYS_clone, Fail(EPERM))
            // Only one table of open files is looked at for each process.
            .unless([masked(0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD)], Fail(EPERM))
            .unless([masked(0, NEW_NAMESPACES | CLONE_UNTRACED, 0)], Allow),
        Rule::always(SYS_close_range, Allow)
            .unless([has(2, CLOSE_RANGE_UNSHARE as c_int)], Fail(ENOSYS)),
        Rule::always(SYS_prctl, Fail(EINVAL))
            .unless_any(0, &harmless_prctls, Allow)
            .unless_any(0, &ARM_PRCTLS, Allow)
            .unless([is(0, PR_SET_PDEATHSIG)], if may_stray { walls.show() } else { Pretend }),
        Rule::always(SYS_timer_create, walls.show()),
    ];
    if !walls.is_basic() {
        // The only process in sight that is not the run's is the supervisor. As the init of its
        // namespace, it gets no signal from inside.
        rules.extend(each(&[calls::SIGNALLING, &[SYS_setpgid, SYS_setsid]], Allow));
        rules.extend(
            [SYS_prlimit64, SYS_sched_setaffinity].map(|call| {
                Rule::always(call, Allow).unless([is(0, 1)], walls.ask_or(Fail(EPERM)))
            }),
        );
        return rules;
    }
    let is_scoped = walls.landlock >= LANDLOCK_WITH_SIGNALS;
    let signalling = if is_scoped { walls.show() } else { walls.ask_or(Fail(EPERM)) };
    rules.extend(each(&[calls::SIGNALLING], signalling));
    rules.extend([
        Rule::always(SYS_setsid, if is_traced { Allow } else { walls.ask_or(Pretend) }),
        Rule::always(SYS_setpgid, walls.ask_or(Pretend)),
        Rule::always(SYS_prlimit64, walls.ask_or(Fail(EPERM)))
            .unless([is(0, 0), is(2, 0)], Allow)
            .unless([is(0, 0), is(1, RLIMIT_CPU as c_int)], walls.show())
            .unless([is(0, 0)], Allow),
        Rule::always(SYS_sched_setaffinity, walls.ask_or(Pretend)).unless([is(0, 0)], Allow),
    ]);
    rules
}

fn file_rules(walls: Walls) -> Vec<Rule> {
    let harmless_ioctls =
        [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|request| request as c_int);
    let harmful_fcntls = [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY, F_SETPIPE_SZ, F_SET_RW_HINT];
    let mut rules = vec![
        Rule::always(SYS_ioctl, Fail(ENOTTY)).unless_any(1, &harmless_ioctls, Allow),
        Rule::always(SYS_fcntl, Allow).unless_any(1, &harmful_fcntls, Fail(EPERM)),
        Rule::always(SYS_unlinkat, walls.show()).unless([has(2, AT_REMOVEDIR)], Allow),
    ];
    for (call, flags) in older::OPEN.map(|call| (call, 1)).into_iter().chain([(SYS_openat, 2)]) {
        // Before its third version, Landlock lets a file that is opened to read be truncated.
        let truncates = |mode| [masked(flags, O_ACCMODE | O_TRUNC, mode | O_TRUNC)];
        let rule = Rule::always(call, Allow)
            .unless(truncates(O_RDONLY), Fail(EACCES))
            .unless(truncates(O_ACCMODE), Fail(EACCES))
            .unless([has(flags, O_PATH)], Allow);
        // These are how the C library opens its files in /tmp and /dev/shm.
        rules.push(
            rule.unless([has(flags, O_TMPFILE)], walls.show())
                .unless([has(flags, O_CREAT | O_EXCL)], walls.show())
                .unless([masked(flags, O_NOFOLLOW | O_DIRECTORY, O_NOFOLLOW)], walls.show()),
        );
    }
    // At `full`, every mount but the scratch folder is read-only, and that guards attributes too.
    let unless_full = |action| if walls.is_basic() { action } else { Allow };
    let lacks_truncate = walls.landlock < LANDLOCK_WITH_TRUNCATE;
    let groups: [(&[&[c_long]], _); 5] = [
        (
            &[calls::CHANGING_MODE_OR_TIMES, older::CHANGING_MODE],
            unless_full(walls.ask_or(Pretend)),
        ),
        (&[calls::CHANGING_OWNER, older::CHANGING_OWNER_OR_TIMES], unless_full(Pretend)),
        (
            &[&[SYS_truncate]],
            if lacks_truncate { unless_full(walls.ask_or(Fail(EPERM))) } else { Allow },
        ),
        (&[&[SYS_linkat], older::LINKING], walls.show()),
        (
            &[&[SYS_renameat2], older::RENAMING],
            if walls.landlock == 1 { walls.show() } else { Allow },
        ),
    ];
    rules.extend(groups.into_iter().flat_map(|(calls, action)| each(calls, action)));
    rules
}

fn socket_rules(walls: Walls) -> Vec<Rule> {
    let refuse = walls.ask_or(Fail(EACCES));
    let is_named = walls.allows_named_sockets();
    let of_type = |kind| [is(0, AF_UNIX), masked(1, SOCKET_TYPE, kind)];
    let connected = |rule: Rule| {
        rule.unless(of_type(SOCK_STREAM), Allow).unless(of_type(SOCK_SEQPACKET), Allow)
    };
    // A datagram socket, even one of a pair, can send to any name.
    let (datagram, datagram_pair) = match is_named {
        true if walls.is_basic() => (refuse, Trace),
        true => (Allow, Allow),
        false if walls.guards_sockets => (refuse, Allow),
        false => (refuse, refuse),
    };
    // The rest keep a socket's buffers as they are.
    let harmless_options = [SO_RCVTIMEO, SO_SNDTIMEO, SO_RCVLOWAT, SO_REUSEADDR, SO_LINGER];
    let mut rules = vec![
        connected(Rule::always(SYS_socket, refuse)).unless(of_type(SOCK_DGRAM), datagram),
        connected(Rule::always(SYS_socketpair, Fail(EOPNOTSUPP)))
            .unless(of_type(SOCK_DGRAM), datagram_pair),
        Rule::always(SYS_setsockopt, Pretend)
            .unless_any(2, &harmless_options, Allow)
            .unless([is(2, SO_PASSCRED)], if walls.is_basic() { Pretend } else { Allow }),
    ];
    // The C library tries to connect for every name lookup, which is not worth reporting.
    let named = if is_named { walls.show() } else { Fail(EACCES) };
    rules.extend(each(&[&[SYS_bind, SYS_connect, SYS_accept, SYS_accept4]], named));
    rules
}

/// Filters this process and all that it starts. Where `walls` name a listener that the host cannot
/// give, they are changed to do without.
pub fn install(walls: &mut Walls) -> io::Result<Option<Listener>> {
    let mut pass = [0; 8];
    std::fs::File::open("/dev/urandom")?.read_exact(&mut pass)?;
    PASS.store(u64::from_ne_bytes(pass), Ordering::Relaxed);
    let assemble = |walls| {
        let allowed = [calls::ALLOWED, older::ALLOWED].concat();
        bpf::allow_list(&allowed, PASS.load(Ordering::Relaxed), &rules(walls))
    };
    if walls.channel == Channel::Listener {
        // A filter cannot be taken back. At `full`, one whose listener is closed still refuses all
        // that it should, but `basic` needs answers, so there an empty filter is tried first.
        let is_promising = !walls.is_basic()
            || listen(&bpf::addition(&[])).is_ok_and(|listener| listener.works(true));
        match is_promising.then(|| listen(&assemble(*walls))) {
            Some(Ok(listener)) => return Ok(Some(listener).filter(|it| it.works(false))),
            // An outer sandbox has the one listener that the kernel allows, as under WSL2.
            _ => walls.channel = Channel::None,
        }
        if walls.is_basic() && walls.landlock < LANDLOCK_WITH_SIGNALS {
            return Err(io::Error::other(
                "programs could not signal themselves, as this host offers neither ptrace, nor a \
                 seccomp listener, nor the Landlock of Linux 6.12",
            ));
        }
    }
    load(&assemble(*walls), 0).map(|_| None)
}

/// A second filter for one traced run, which shows its tracer the calls that a witness needs. At
/// `basic` it also shows every call on a path, which the first cannot, as the supervisor makes them too.
pub fn for_tracing(walls: Walls, launch: &crate::sandbox::monitor::Launch) -> Vec<sock_filter> {
    let mut rules = witness::failing_rules(launch.traced.as_deref().unwrap_or_default());
    if walls.channel != Channel::Tracer {
        rules.extend(witness::signalling_rules());
    } else if !launch.is_compiler {
        rules.extend(sight::calls().map(|call| Rule::always(call, Trace)));
    }
    bpf::addition(&rules)
}

fn listen(code: &[sock_filter]) -> io::Result<Listener> {
    let listener = load(code, SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
    // SAFETY: with this flag the call returns a new descriptor, which nothing else owns.
    Ok(Listener(unsafe { OwnedFd::from_raw_fd(listener as c_int) }))
}

/// It does not allocate.
pub fn load(code: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program = sock_fprog { len: code.len() as u16, filter: code.as_ptr().cast_mut() };
    // Without this flag, kernels before 5.16 slow the program down with speculation barriers.
    let flags = (flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW) as usize;
    let args = [SECCOMP_SET_MODE_FILTER as usize, flags, &raw const program as usize, 0, 0];
    // SAFETY: `program` and the code that it points to outlive the call, which only copies them.
    unsafe { own_syscall(SYS_seccomp, args) }
}

/// Makes a system call that the filter lets through whatever it is. It does not allocate.
///
/// # Safety
///
/// The arguments must be valid for the call, which must not use a sixth.
pub unsafe fn own_syscall(call: c_long, [a, b, c, d, e]: [usize; 5]) -> io::Result<c_long> {
    // SAFETY: the caller vouches for the arguments.
    match unsafe { syscall(call, a, b, c, d, e, PASS.load(Ordering::Relaxed)) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result),
    }
}
