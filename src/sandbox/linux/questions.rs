//! Answers the system calls that the filter cannot decide alone, or that are worth reporting.
#![allow(non_upper_case_globals, reason = "`libc` names system calls as C does")]

use std::ffi::CString;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use libc::*;

use super::calls::SIGNALLING;
use super::paths::Paths;
use super::policy::{self, Channel, Walls, own_syscall};
use super::sight::Sight;
use super::tree::Tree;
use crate::sandbox::Refusal;
use crate::sandbox::view::Grants;

/// A system call that a thread of the run is about to make.
pub struct Call {
    pub tid: i32,
    pub number: c_long,
    pub args: [u64; 6],
}

pub enum Answer {
    Allow,
    /// As `Allow`, and its result is to be passed to [`Questions::see_result`].
    AllowAndReport,
    /// The call is not made. A failure is a negated errno.
    Return(i64),
    /// The call is made with these paths in place of those at these arguments.
    Redirect(Vec<(usize, CString)>),
}

pub struct Questions {
    walls: Walls,
    tree: Tree,
    paths: Paths,
    sight: Sight,
    run: Record,
}

#[derive(Default)]
struct Record {
    refused: Vec<Refusal>,
    unaccepted: u64,
    has_bound: bool,
    has_datagram_pair: bool,
}

impl Questions {
    pub fn new(walls: Walls, tree: Tree, scratch: PathBuf, grants: &Grants) -> Self {
        let sight = Sight::new(tree, &scratch, grants);
        Self { walls, tree, paths: Paths::new(scratch, walls), sight, run: Record::default() }
    }

    pub fn begin(&mut self, stdio: [BorrowedFd; 3]) {
        if self.walls.channel == Channel::Tracer {
            self.sight.give(stdio);
        }
    }

    /// Connections that wait at a listening socket. Each has a buffer, though no process holds it.
    pub fn unaccepted(&self) -> u64 {
        self.run.unaccepted
    }

    /// What the run was refused since this was last called.
    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        std::mem::take(&mut self.run.refused)
    }

    /// Ends the run's record, and gives what it was refused.
    pub fn conclude(&mut self, stderr: &str) -> Vec<Refusal> {
        // Landlock tells nobody what it refuses, so without a tracer the run's complaint must do.
        if self.walls.is_basic() && self.walls.channel != Channel::Tracer {
            let signs = ["/tmp/", "/dev/shm", "tmpfile", "sem_open", "shm_open", "SemLock"];
            if stderr.contains("Permission denied") && signs.iter().any(|it| stderr.contains(it)) {
                self.note(Refusal::SharedFolder);
            }
            if self.walls.landlock == 1 && stderr.contains("Invalid cross-device link") {
                self.note(Refusal::MoveBetweenFolders);
            }
        }
        std::mem::take(&mut self.run).refused
    }

    pub fn answer(&mut self, call: &Call) -> Answer {
        let [first, second, ..] = call.args.map(|argument| argument as c_int);
        if let Some((refusal, errno)) = policy::refusal(call.number, self.walls) {
            return self.refuse(refusal, errno);
        }
        match call.number {
            SYS_socket if first != AF_UNIX => self.refuse(Refusal::Network, EACCES),
            SYS_socket if second & 0xf == SOCK_DGRAM => self.refuse(Refusal::DatagramPair, EACCES),
            // Anyone can fill a datagram socket that has a name, and then close their own.
            SYS_socketpair if second & 0xf == SOCK_DGRAM => {
                if !self.walls.guards_sockets || self.run.has_bound {
                    return self.refuse(Refusal::DatagramPair, EACCES);
                }
                self.run.has_datagram_pair = true;
                Answer::Allow
            }
            SYS_bind if self.run.has_datagram_pair => self.refuse(Refusal::NamedSocket, EACCES),
            SYS_bind => {
                self.run.has_bound = true;
                Answer::Allow
            }
            SYS_connect | SYS_accept | SYS_accept4 => Answer::AllowAndReport,
            SYS_setpgid | SYS_setsid if self.walls.channel != Channel::Tracer => {
                self.refuse(Refusal::ProcessGroup, 0)
            }
            SYS_setpgid if second <= 0 || self.tree.holds_group(second) => Answer::Allow,
            SYS_setpgid => Answer::Return(-i64::from(EPERM)),
            SYS_kill if first < 0 => self.signal_group(first),
            SYS_prlimit64 | SYS_sched_setaffinity => self.reach_process(first),
            number if SIGNALLING.contains(&number) => self.reach_process(first),
            _ => {
                if self.walls.channel == Channel::Tracer
                    && let Some(answer) =
                        self.paths.redirect(call, &self.sight).or_else(|| self.sight.answer(call))
                {
                    return answer;
                }
                let (answer, refusal) = self.paths.answer(call);
                refusal.into_iter().for_each(|refusal| self.note(refusal));
                answer
            }
        }
    }

    pub fn see_result(&mut self, call: &Call, result: i64) {
        match call.number {
            SYS_connect if result == 0 => self.run.unaccepted += 1,
            SYS_accept | SYS_accept4 if result >= 0 => {
                self.run.unaccepted = self.run.unaccepted.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn reach_process(&mut self, id: i32) -> Answer {
        match if id == 0 { Some(true) } else { self.tree.holds(id) } {
            Some(true) => Answer::Allow,
            Some(false) => self.refuse(Refusal::OtherProcess, EPERM),
            None => Answer::Return(-i64::from(ESRCH)),
        }
    }

    /// `target` is as `kill` takes it, so -1 means every process.
    fn signal_group(&mut self, target: i32) -> Answer {
        if target != -1 && self.tree.holds_group(target.saturating_neg()) {
            return Answer::Allow;
        }
        // SAFETY: `kill` takes no pointers, and signal 0 only asks whether the target exists.
        match unsafe { own_syscall(SYS_kill, [target as usize, 0, 0, 0, 0]) } {
            Err(error) if error.raw_os_error() == Some(ESRCH) => Answer::Return(-i64::from(ESRCH)),
            _ => self.refuse(Refusal::OtherProcess, EPERM),
        }
    }

    fn refuse(&mut self, refusal: Refusal, errno: c_int) -> Answer {
        self.note(refusal);
        Answer::Return(-i64::from(errno))
    }

    fn note(&mut self, refusal: Refusal) {
        if !self.run.refused.contains(&refusal) {
            self.run.refused.push(refusal);
        }
    }
}
