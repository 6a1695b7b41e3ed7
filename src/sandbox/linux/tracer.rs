//! Follows every thread of a run with `ptrace`.
//!
//! A call that waits for a seccomp listener fails with EINTR when a signal comes, but one that waits
//! for a tracer does not. A tracer also learns of each new thread before that runs, sees each process
//! end, and takes the whole run with it when it dies.

use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::io;

use super::procfs::{State, thread_state};
use super::ptrace::{Registers, Tracee, WORD_BYTES};
use super::questions::{Answer, Call, Questions};
use super::witness::Witness;
use super::{kill, spawn};
use crate::sandbox::monitor::wait_for;

const SYSTEM_CALL_RETURN: i32 = libc::SIGTRAP | 0x80;
const EVENT_STOP: i32 = 128;
/// A function may use this much below its stack pointer.
const RED_ZONE_BYTES: u64 = 128;

/// Whether this process may trace its children. Yama, a container or another tracer can forbid it.
pub fn is_possible() -> bool {
    // SAFETY: the child only waits to be killed, and makes only system calls until then.
    let child = unsafe {
        spawn::while_dumpable(|| match libc::fork() {
            0 => {
                let _ = spawn::die_with_parent();
                loop {
                    libc::pause();
                }
            }
            child => (child > 0).then(|| (child, Tracee(child).seize().is_ok())),
        })
    };
    child.is_some_and(|(pid, is_traced)| {
        kill(pid);
        while let (1.., status, _) = wait_for(pid, libc::__WALL)
            && libc::WIFSTOPPED(status)
        {}
        is_traced
    })
}

#[derive(Default)]
pub struct Tracer {
    /// A thread's id is not given out again until we have seen it end, so these are safe to kill.
    threads: HashSet<i32>,
    /// Those that a signal has stopped, as opposed to those that wait for us.
    stopped: HashSet<i32>,
    /// The calls whose return is awaited, as they were made, and the arguments that we changed.
    under_way: HashMap<i32, (Call, Vec<usize>)>,
    /// Present if the run was traced from its start.
    pub witness: Option<Witness>,
}

impl Tracer {
    pub fn seize(&mut self, tid: i32) -> io::Result<()> {
        if !self.threads.contains(&tid) {
            Tracee(tid).seize()?;
            self.threads.insert(tid);
        }
        Ok(())
    }

    pub fn is_active(&self) -> bool {
        !self.threads.is_empty()
    }

    pub fn is_stopped(&self, tid: i32) -> bool {
        self.stopped.contains(&tid)
    }

    pub fn has_more_threads_than(&self, cap: u32) -> bool {
        // Some may have ended without our having seen that yet.
        let live = self.threads.iter().filter(|&&tid| thread_state(tid) != State::Ended);
        self.threads.len() > cap as usize && live.count() > cap as usize
    }

    pub fn kill_all(&self) {
        self.threads.iter().copied().for_each(kill);
    }

    pub fn forget(&mut self, tid: i32) {
        self.threads.remove(&tid);
        self.stopped.remove(&tid);
        self.under_way.remove(&tid);
    }

    /// Notes a thread that has stopped for us, and tells whether it is a new one.
    pub fn meet(&mut self, tid: i32, status: i32) -> bool {
        // A thread that calls `exec` takes over its process's id, and its own is never seen to end.
        if is_exec(status)
            && let Some(former) = Tracee(tid).former_id()
        {
            self.forget(former);
            self.under_way.remove(&tid);
            self.threads.insert(tid);
        }
        self.stopped.remove(&tid);
        self.threads.insert(tid)
    }

    /// Deals with the reason for a thread's stop, and lets it go on.
    pub fn resume(&mut self, tid: i32, status: i32, questions: Option<&mut Questions>) {
        let (tracee, signal) = (Tracee(tid), libc::WSTOPSIG(status));
        let mut delivered = 0;
        match status >> 16 {
            0 if signal == SYSTEM_CALL_RETURN => self.finish_call(tracee, questions),
            0 => {
                delivered = signal;
                if let Some(registers) = tracee.registers() {
                    if let Some(witness) = &mut self.witness {
                        witness.see_signal(tracee, signal, registers.stack_pointer());
                    }
                    registers.undo_interruption(tracee);
                }
            }
            libc::PTRACE_EVENT_SECCOMP => {
                // A call that could not be refused must not go ahead.
                self.begin_call(tracee, questions).unwrap_or_else(|| kill(tid));
            }
            EVENT_STOP if signal != libc::SIGTRAP => {
                self.stopped.insert(tid);
                return tracee.leave_stopped();
            }
            _ => {}
        }
        tracee.resume(delivered, self.under_way.contains_key(&tid));
    }

    fn begin_call(&mut self, tracee: Tracee, questions: Option<&mut Questions>) -> Option<()> {
        let mut registers = tracee.registers()?;
        let args = registers.arguments().map(|argument| *argument);
        let call = Call { tid: tracee.0, number: registers.call(), args };
        let changed = match questions.map_or(Answer::Allow, |it| it.answer(&call)) {
            Answer::Return(result) => return registers.skip_call(tracee, result).ok(),
            Answer::Redirect(paths) => {
                Some(redirect(tracee, registers, &paths).unwrap_or_default())
            }
            Answer::AllowAndReport => Some(Vec::new()),
            Answer::Allow => None,
        };
        let wants_result = self.witness.as_mut().is_some_and(|witness| witness.see_call(&call));
        if wants_result || changed.is_some() {
            self.under_way.insert(tracee.0, (call, changed.unwrap_or_default()));
        }
        Some(())
    }

    fn finish_call(&mut self, tracee: Tracee, questions: Option<&mut Questions>) {
        let (Some((call, changed)), Some(mut registers)) =
            (self.under_way.remove(&tracee.0), tracee.registers())
        else {
            return;
        };
        if let Some(witness) = &mut self.witness {
            witness.see_result(&call, registers.result());
        }
        if let Some(questions) = questions {
            questions.see_result(&call, registers.result());
        }
        if !changed.is_empty() {
            changed.iter().for_each(|&index| *registers.arguments()[index] = call.args[index]);
            let _ = tracee.set_registers(registers);
        }
    }
}

pub fn is_exec(status: i32) -> bool {
    status >> 16 == libc::PTRACE_EVENT_EXEC
}

/// Gives a call other paths, which are put below its stack. Landlock still checks them.
fn redirect(
    tracee: Tracee,
    mut registers: Registers,
    paths: &[(usize, CString)],
) -> Option<Vec<usize>> {
    let mut address = registers.stack_pointer().checked_sub(RED_ZONE_BYTES)?;
    for (index, path) in paths {
        address = address
            .checked_sub(path.as_bytes_with_nul().len().next_multiple_of(WORD_BYTES) as u64)?;
        tracee.write(address, path.as_bytes_with_nul()).ok()?;
        *registers.arguments()[*index] = address;
    }
    tracee.set_registers(registers).ok()?;
    Some(paths.iter().map(|(index, _)| *index).collect())
}
