//! One process of a driver, and the judge's end of its socket.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::compare::Excerpt;
use crate::compile::unit::Suite;
use crate::compile::unit::protocol::{OutcomeKind, Report};
use crate::engine::Engine;
use crate::engine::running::{evidence, tools};
use crate::sandbox::{self, Addresses, Facts, Lap, Limit, Limits, Progress, Slot};

const LONGEST_LINE: usize = 64 << 10;
/// How soon a cancellation is noticed.
const LONGEST_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

pub struct Driver<'s, 'a> {
    pub slot: &'s mut Slot<'a>,
    /// `None` once the other end is closed.
    socket: Option<UnixStream>,
    unread: Vec<u8>,
    secret: String,
    stdout: File,
    /// It waits for the byte that lets it go on.
    is_waiting: bool,
    is_running: bool,
}

pub enum News {
    Said(Report),
    /// Something other than the driver wrote to its socket.
    Forged,
    Ended(Facts),
}

impl<'s, 'a> Driver<'s, 'a> {
    /// Starts it and waits until its framework is ready. No code of the submission's has run by then,
    /// so no failure is the submission's. `whole` must cover all laps, and `first` is for this one.
    pub fn start(
        engine: &Engine,
        slot: &'s mut Slot<'a>,
        suite: Suite,
        plan: &[(&str, &str)],
        [whole, first]: [Limits; 2],
    ) -> Result<Self, Failure> {
        let secret = [0, 1].map(|it| format!("{:016x}", RandomState::new().hash_one(it))).concat();
        let (mut socket, theirs) = UnixStream::pair()?;
        let stdout = sandbox::anonymous_file()?;
        let mut command = suite.launch.program.command::<&str>([], whole);
        command.addresses = Addresses::Fixed;
        slot.start(&command, theirs.as_fd(), Some(stdout.as_fd()))?;
        drop(theirs);
        let ended = match slot.lap(first)? {
            Lap::GoesOn(_) => None,
            Lap::Last(facts) => Some(facts),
        };
        // If it is gone, its facts say why.
        let _ = socket.write_all(suite.plan(&[&[("secret", &*secret)], plan].concat()).as_bytes());
        let (socket, is_running) = (Some(socket), ended.is_none());
        let mut driver = Self {
            slot,
            socket,
            unread: Vec::new(),
            secret,
            stdout,
            is_waiting: false,
            is_running,
        };

        let framework = suite.file.framework;
        let failure = match ended.map_or_else(|| driver.next(), |it| Ok(News::Ended(it)))? {
            News::Said(Report::Ready) => return Ok(driver),
            News::Said(Report::Abort(outcome)) if outcome.kind == OutcomeKind::Missing => {
                engine.builder.missing(framework, &outcome.message)
            }
            News::Said(Report::Abort(outcome)) => {
                Failure::problem(format!("{framework} did not start: {}", outcome.message))
            }
            News::Said(_) | News::Forged => Failure::host(format!("{framework} is out of step")),
            News::Ended(facts) => {
                let complaint = tools::complaint(&facts, &first);
                match facts.passed {
                    Some(Limit::Memory | Limit::Processes) => Failure::problem(format!(
                        "{framework} cannot start within the limits: it {complaint}"
                    )),
                    _ => Failure::host(format!("{framework} did not start: it {complaint}")),
                }
            }
        };
        let _ = driver.stop();
        Err(failure)
    }

    /// Lets it go on, until it has something to say or has ended.
    pub fn next(&mut self) -> Result<News, Failure> {
        if let Some(socket) = self.socket.as_mut().filter(|_| std::mem::take(&mut self.is_waiting))
        {
            let _ = socket.write_all(b"\n");
        }
        loop {
            if let Some(end) = self.unread.iter().position(|&it| it == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                let report = Report::read(&String::from_utf8_lossy(&line[..end]), &self.secret);
                self.is_waiting = true;
                return Ok(report.map_or(News::Forged, News::Said));
            }
            if self.unread.len() > LONGEST_LINE {
                return Ok(News::Forged);
            }
            let [has_ended, has_spoken] = self.wait()?;
            if has_ended && let Progress::Ended(facts) = self.slot.progress()? {
                self.is_running = false;
                return Ok(News::Ended(facts));
            }
            if has_spoken {
                self.read()?;
            }
        }
    }

    fn wait(&self) -> Result<[bool; 2], Failure> {
        let sources = [self.slot.as_fd()].into_iter().chain(self.socket.iter().map(AsFd::as_fd));
        let mut fds: Vec<_> =
            sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| poll(&mut fds, Some(&LONGEST_WAIT)))
            .map_err(io::Error::from)?;
        if self.slot.is_given_up() {
            return Err(Interrupted.into());
        }
        Ok([0, 1].map(|index| fds.get(index).is_some_and(|it| !it.revents().is_empty())))
    }

    fn read(&mut self) -> io::Result<()> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        let mut buffer = [0; 8 << 10];
        match socket.read(&mut buffer) {
            Ok(count @ 1..) => self.unread.extend(&buffer[..count]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() != ErrorKind::ConnectionReset => return Err(error),
            _ => self.socket = None,
        }
        Ok(())
    }

    pub fn lap(&mut self, limits: Limits) -> Result<Lap, Failure> {
        let lap = self.slot.lap(limits)?;
        self.is_running = matches!(lap, Lap::GoesOn(_));
        Ok(lap)
    }

    /// The start of what it has printed since this was last called. The output limit starts anew.
    pub fn take_output(&mut self) -> io::Result<Excerpt> {
        let start = evidence::start_of_output(&mut self.stdout)?;
        self.stdout.set_len(0)?;
        self.stdout.rewind()?;
        Ok(start)
    }

    /// Fails if the host had a part in the run.
    pub fn stop(&mut self) -> Result<Facts, sandbox::Error> {
        if std::mem::take(&mut self.is_running) {
            self.slot.stop()?;
            loop {
                if let Progress::Ended(facts) = self.slot.progress()? {
                    return Ok(facts);
                }
            }
        }
        Ok(Facts::default())
    }
}
