//! Hands a program its input as a person would: one line each time that it waits for one.
//!
//! A line is typed only while every thread of the run sleeps and one of them sleeps on stdin. The
//! run can then print nothing more by itself, so the size of its stdout at that moment is the same
//! under any load.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};

use super::{Feeding, Typing, os};

const SHORTEST_PAUSE: Duration = Duration::from_micros(40);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// How long a program that reads stdin may go on with timers or other threads before it gets a
/// line anyway. One that outlasts this is taken never to rest, and is not waited for again.
pub const PATIENCE: Duration = Duration::from_millis(2100);
/// Its other threads may use this fraction of the time limit meanwhile.
const CPU_PATIENCE_DIVISOR: u32 = 4;

/// What `os` sees a run doing about its stdin.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(target_os = "macos", allow(dead_code))]
pub enum Wait {
    /// No thread is asleep on it.
    None,
    Reading {
        /// It waits in `poll`, `select` or `epoll` rather than in `read`.
        is_polling: bool,
        /// Nothing else is running, or about to.
        is_at_rest: bool,
    },
    /// The host does not show it.
    Unseen,
}

/// The time that a run has been charged for, which does not depend on the load.
#[derive(Clone, Copy)]
pub struct Spent {
    pub wall: Duration,
    pub cpu: Duration,
}

pub struct Keyboard {
    input: BufReader<File>,
    reader: PipeReader,
    /// `None` once the input has ended.
    writer: Option<PipeWriter>,
    feeding: Feeding,
    cpu_patience: Duration,
    /// The pipe had no room for all of the last line.
    is_mid_line: bool,
    restless_since: Option<Spent>,
    pause: Duration,
    next_look: Instant,
    is_out_of_patience: bool,
    /// The run has waited for the supervisor since this was last cleared.
    pub has_kept_waiting: bool,
    pub typing: Typing,
}

impl Keyboard {
    pub fn new(input: &OwnedFd, feeding: Feeding, cpu_limit: Duration) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfl(&writer, OFlags::NONBLOCK)?;
        Ok(Self {
            input: BufReader::new(input.try_clone()?.into()),
            reader,
            writer: Some(writer),
            feeding,
            cpu_patience: cpu_limit / CPU_PATIENCE_DIVISOR,
            is_mid_line: false,
            restless_since: None,
            pause: SHORTEST_PAUSE,
            next_look: Instant::now(),
            is_out_of_patience: false,
            has_kept_waiting: false,
            typing: Typing::default(),
        })
    }

    pub fn stdin(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }

    /// `None` once there is nothing left to do.
    pub fn next_look(&self) -> Option<Instant> {
        self.writer.as_ref().map(|_| self.next_look)
    }

    pub fn has_held_back(&self) -> bool {
        self.is_out_of_patience || self.restless_since.is_some()
    }

    /// Types a line if the run waits for one. Tells whether the run is to be stopped.
    pub fn look(
        &mut self,
        jail: &os::Jail,
        spent: Spent,
        printed: impl FnOnce() -> u64,
    ) -> io::Result<bool> {
        let is_unread = rustix::io::ioctl_fionread(&self.reader)? > 0;
        let wait = if is_unread { Wait::None } else { jail.wait_for(self.stdin()) };
        self.pause = (self.pause * 3 / 2).min(LONGEST_PAUSE);
        let mut is_to_stop = false;
        match wait {
            Wait::Unseen => (self.typing.is_unseen, is_to_stop) = (true, true),
            Wait::None => self.restless_since = None,
            Wait::Reading { is_polling, is_at_rest } => {
                self.typing.was_polled |= is_polling;
                if is_at_rest || self.has_waited_enough(spent) {
                    is_to_stop = self.answer(printed())?;
                    (self.pause, self.restless_since) = (SHORTEST_PAUSE, None);
                    self.has_kept_waiting = true;
                }
            }
        }
        self.next_look = Instant::now() + self.pause;
        Ok(is_to_stop)
    }

    fn has_waited_enough(&mut self, now: Spent) -> bool {
        let since = *self.restless_since.get_or_insert(now);
        self.is_out_of_patience |= now.wall.saturating_sub(since.wall) > PATIENCE
            || now.cpu.saturating_sub(since.cpu) > self.cpu_patience;
        self.is_out_of_patience
    }

    fn answer(&mut self, printed: u64) -> io::Result<bool> {
        if self.input.fill_buf()?.is_empty() {
            self.typing.waits.push(printed);
            self.typing.wanted_more = true;
            // The pipe stays open for a run that is stopped, or it would act on the end of input.
            let is_to_stop = self.feeding == Feeding::TypedThenStopped;
            self.writer.take_if(|_| !is_to_stop);
            return Ok(is_to_stop);
        }
        if !std::mem::replace(&mut self.is_mid_line, true) {
            self.typing.waits.push(printed);
        }
        while self.is_mid_line
            && let (Some(writer), rest @ [_, ..]) = (&mut self.writer, self.input.fill_buf()?)
        {
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let written = match writer.write(&rest[..length]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                written => written?,
            };
            self.is_mid_line = !rest[..written].ends_with(b"\n");
            self.input.consume(written);
        }
        Ok(false)
    }
}
