//! Runs a submission against an interactor.
//!
//! The judge relays all that they say. That gives a transcript, spares both a SIGPIPE, and lets it
//! decide when each learns that the other has gone:
//!
//! - End of file is passed on only once the speaker's end is recorded, or it is seen asleep.
//! - When the submission fails, the interactor first finishes with what it was already sent. If it
//!   ends without needing more, it ended first, however the two were scheduled.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};

use super::transcript::Transcript;
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::failure::Failure;
use crate::sandbox::{Command, Disturbance, Facts, Limit, Progress, Slot, Stopwatch};

use crate::base::units::ByteSize;

/// The relay's own delays must not cost a talkative submission its verdict, so the usual wall limit
/// ends only a dialogue in which both sides sleep. This multiple of it ends any.
const WALL_STRETCH: u32 = 4;
const QUIET_BEFORE_DEADLOCK: Duration = Duration::from_millis(250);
/// An interactor that is silent for longer is not taken to be answering queries.
const LONGEST_ANSWER: Duration = Duration::from_secs(1);
const LEAST_FLOOD: ByteSize = ByteSize::bytes(256);
const MOST_ANSWERED_PER_BYTE: f64 = 64.0;
const TICK: Duration = Duration::from_millis(50);
const MOST_PENDING_BYTES: usize = 1 << 20;

/// A dialogue is not kept, so only an endless one is too long.
const LEAST_OUTPUT_LIMIT: ByteSize = ByteSize::mib(64);

pub struct Outcome {
    pub submission: Facts,
    pub interactor: Facts,
    pub interactor_ended_first: bool,
    /// The interactor was still answering the submission's queries when the time ran out.
    pub was_flooded: bool,
    pub transcript: String,
    /// The end of what the submission sent.
    pub last_sent: Vec<u8>,
}

/// One of the two programs, and what it has said that the other has yet to get.
struct Side<'a, 'b> {
    slot: &'a mut Slot<'b>,
    mark: char,
    /// Until it has nothing more to give.
    stdout: Option<PipeReader>,
    pending: Vec<u8>,
    /// The last that it said, which the other may quote.
    recent: Vec<u8>,
    peer_stdin: Option<PipeWriter>,
    said: ByteSize,
    facts: Option<Facts>,
    sleep: Sleep,
    /// For a core, as of when it was last seen asleep.
    waited: Duration,
    is_stopping: bool,
}

/// Whether a side has been seen asleep since anything was last relayed.
#[derive(Clone, Copy, PartialEq)]
enum Sleep {
    Unknown,
    Asked,
    /// Asked before the last thing was relayed, so the answer will not count.
    AskedTooEarly,
    Seen,
}

pub fn run(
    (submission, mut submission_command): (&mut Slot, Command),
    (interactor, mut interactor_command): (&mut Slot, Command),
    cancel: &Cancel,
    rejects: impl Fn(&Facts) -> bool,
) -> Result<Outcome, Failure> {
    let (limits, patience) = (submission_command.limits, interactor_command.limits.wall);
    submission_command.limits.wall *= WALL_STRETCH;
    interactor_command.limits.cpu += limits.wall;
    interactor_command.limits.wall += submission_command.limits.wall * WALL_STRETCH;
    let (mut them, their_stdin) = Side::start(interactor, &interactor_command, '<')?;
    let (mut us, our_stdin) = Side::start(submission, &submission_command, '>')?;
    (us.peer_stdin, them.peer_stdin) = (Some(their_stdin), Some(our_stdin));

    let mut stopwatch = Stopwatch::start();
    let (mut last_word, mut submission_ended) = (Instant::now(), None);
    let mut transcript = Transcript::default();
    let (mut interactor_ended_first, mut stopped_for, mut was_flooded) = (false, None, false);
    while us.facts.is_none() || them.facts.is_none() {
        let [our_news, their_news] = wait(&us, &them, cancel)?;
        stopwatch.lap();
        let is_answering = last_word.elapsed() < LONGEST_ANSWER && us.floods(&them);
        if their_news && them.take_news()? {
            was_flooded |=
                is_answering && them.facts.as_ref().is_some_and(|it| it.passed == Some(Limit::Cpu));
            // It had not yet read end of file, so it was not reacting to the submission's end.
            interactor_ended_first = us.peer_stdin.is_some();
            if interactor_ended_first && them.facts.as_ref().is_some_and(&rejects) {
                us.stop()?;
            }
        }
        if our_news && us.take_news()? {
            submission_ended = Some(Instant::now());
        }
        if us.relay(&mut transcript)? | them.relay(&mut transcript)? {
            last_word = Instant::now();
            us.forget_sleep();
            them.forget_sleep();
        }

        if them.has_finished_speaking() && (them.facts.is_some() || them.idles()?) {
            them.peer_stdin = None;
        }
        if us.has_finished_speaking() && us.peer_stdin.is_some() {
            let may_hang_up = match &us.facts {
                Some(facts) => facts.succeeded() && stopped_for.is_none() || them.idles()?,
                None => us.idles()?,
            };
            us.peer_stdin.take_if(|_| may_hang_up);
        }
        let is_late = stopwatch.elapsed().saturating_sub(us.waited + them.waited) > limits.wall;
        if us.facts.is_none() && stopped_for.is_none() {
            let is_overdue = is_late && last_word.elapsed() > QUIET_BEFORE_DEADLOCK;
            if us.said > limits.output.max(LEAST_OUTPUT_LIMIT) {
                stopped_for = Some(Limit::Output);
            } else if is_overdue && us.idles()? & (them.facts.is_some() || them.idles()?) {
                stopped_for = Some(Limit::Wall);
            }
            if stopped_for.is_some() {
                us.stop()?;
            }
        }
        if let Some(ended) = submission_ended.filter(|_| them.facts.is_none()) {
            let has_failed =
                stopped_for.is_some() || !us.facts.as_ref().is_some_and(Facts::succeeded);
            let is_busy = is_answering && last_word > ended + QUIET_BEFORE_DEADLOCK;
            // Nothing that it could still say would save a submission that has failed.
            let is_hopeless = is_busy && has_failed && is_late;
            // One that is never seen asleep is ended by its own limits.
            if is_hopeless || ended.elapsed() > patience + them.waited && them.idles()? {
                was_flooded |= is_busy;
                them.stop()?;
            }
        }
    }
    us.relay(&mut transcript)?;
    them.relay(&mut transcript)?;
    let (mut submission, mut interactor) =
        (us.facts.unwrap_or_default(), them.facts.unwrap_or_default());
    // A side that waits for the other, or for the relay, is asleep, so its own clock runs on.
    let waited = submission.waited + interactor.waited;
    if submission.passed == Some(Limit::Wall) && waited > submission.wall / 4 {
        return Err(Disturbance::Starved.into());
    }
    submission.passed = submission.passed.or(stopped_for);
    interactor.passed = interactor.passed.or(them.is_stopping.then_some(Limit::Wall));
    if stopwatch.was_paused() {
        if [submission.passed, interactor.passed].contains(&Some(Limit::Wall)) {
            return Err(Disturbance::Paused.into());
        }
        submission.disturbance.get_or_insert(Disturbance::Paused);
    }
    let (transcript, last_sent) = (transcript.finish(), us.recent);

    Ok(Outcome {
        submission,
        interactor,
        interactor_ended_first,
        was_flooded,
        transcript,
        last_sent,
    })
}

/// Waits until there is something to do, and tells which sides have news.
fn wait(us: &Side, them: &Side, cancel: &Cancel) -> Result<[bool; 2], Failure> {
    let mut fds = vec![
        PollFd::new(cancel, PollFlags::IN),
        PollFd::new(&*us.slot, PollFlags::IN),
        PollFd::new(&*them.slot, PollFlags::IN),
    ];
    fds.extend(us.awaited_pipes().chain(them.awaited_pipes()));
    let timeout = Timespec::try_from(TICK).ok();
    rustix::io::retry_on_intr(|| poll(&mut fds, timeout.as_ref())).map_err(io::Error::from)?;
    let [cancelled, ours, theirs] = [0, 1, 2].map(|index| !fds[index].revents().is_empty());
    if cancelled || us.slot.is_given_up() { Err(Interrupted.into()) } else { Ok([ours, theirs]) }
}

impl<'a, 'b> Side<'a, 'b> {
    /// Also gives the program's stdin.
    fn start(
        slot: &'a mut Slot<'b>,
        command: &Command,
        mark: char,
    ) -> Result<(Self, PipeWriter), Failure> {
        let ((stdin, to_it), (from_it, its_stdout)) = (io::pipe()?, io::pipe()?);
        for ours in [to_it.as_fd(), from_it.as_fd()] {
            fcntl_setfl(ours, OFlags::NONBLOCK).map_err(io::Error::from)?;
        }
        slot.start(command, stdin.as_fd(), Some(its_stdout.as_fd()))?;
        let side = Self {
            slot,
            mark,
            stdout: Some(from_it),
            pending: Vec::new(),
            recent: Vec::new(),
            peer_stdin: None,
            said: ByteSize::default(),
            facts: None,
            sleep: Sleep::Unknown,
            waited: Duration::ZERO,
            is_stopping: false,
        };
        Ok((side, to_it))
    }

    /// Tells whether it has ended.
    fn take_news(&mut self) -> Result<bool, Failure> {
        match self.slot.progress()? {
            Progress::Idle { waited } => {
                self.sleep = if self.sleep == Sleep::Asked { Sleep::Seen } else { Sleep::Unknown };
                self.waited = waited;
            }
            Progress::Ended(facts) => self.facts = Some(facts),
        }
        Ok(self.facts.is_some())
    }

    /// Whether it is known to sleep. If not, its supervisor is asked to say when it does.
    fn idles(&mut self) -> Result<bool, Failure> {
        if self.sleep == Sleep::Unknown && self.facts.is_none() {
            self.sleep = Sleep::Asked;
            self.slot.report_idle()?;
        }
        Ok(self.sleep == Sleep::Seen)
    }

    /// Whether it has asked so much that the other side may just be behind. An interactor that
    /// talks without end, of its own accord, is the problem's failure.
    fn floods(&self, other: &Side) -> bool {
        self.said >= LEAST_FLOOD && other.said <= self.said.times(MOST_ANSWERED_PER_BYTE)
    }

    fn forget_sleep(&mut self) {
        self.sleep = match self.sleep {
            Sleep::Asked | Sleep::AskedTooEarly => Sleep::AskedTooEarly,
            Sleep::Unknown | Sleep::Seen => Sleep::Unknown,
        };
    }

    fn stop(&mut self) -> Result<(), Failure> {
        if self.facts.is_none() && !std::mem::replace(&mut self.is_stopping, true) {
            self.slot.stop()?;
        }
        Ok(())
    }

    fn awaited_pipes(&self) -> impl Iterator<Item = PollFd<'_>> {
        let stdout = self.stdout.as_ref().filter(|_| self.pending.len() < MOST_PENDING_BYTES);
        let peer_stdin = self.peer_stdin.as_ref().filter(|_| !self.pending.is_empty());
        let readable = stdout.map(|stdout| PollFd::new(stdout, PollFlags::IN));
        readable
            .into_iter()
            .chain(peer_stdin.map(|peer_stdin| PollFd::new(peer_stdin, PollFlags::OUT)))
    }

    fn has_finished_speaking(&self) -> bool {
        self.stdout.is_none() && self.pending.is_empty()
    }

    /// Moves what it can without waiting, and tells whether anything moved.
    fn relay(&mut self, transcript: &mut Transcript) -> io::Result<bool> {
        let mut moved = false;
        if let Some(stdout) =
            self.stdout.as_mut().filter(|_| self.pending.len() < MOST_PENDING_BYTES)
        {
            let mut buffer = [0; 16 << 10];
            match stdout.read(&mut buffer) {
                Ok(0) => self.stdout = None,
                Ok(count) => {
                    transcript.add(self.mark, &buffer[..count]);
                    self.pending.extend(&buffer[..count]);
                    if self.recent.len() > 2 * MOST_PENDING_BYTES {
                        self.recent.drain(..MOST_PENDING_BYTES / 2);
                    }
                    self.recent.extend(&buffer[..count]);
                    self.said = self.said + ByteSize::bytes(count as u64);
                    moved = true;
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        if !self.pending.is_empty() {
            let written =
                match self.peer_stdin.as_mut().map(|peer_stdin| peer_stdin.write(&self.pending)) {
                    Some(Ok(count)) => count,
                    Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => 0,
                    // Nobody listens any more.
                    Some(Err(_)) | None => self.pending.len(),
                };
            self.pending.drain(..written);
            moved |= written > 0;
        }
        Ok(moved)
    }
}
