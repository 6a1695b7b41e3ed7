//! The judge's end of a supervisor.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::pace::Pace;
use super::wire::{self, Reply, Request, Setup};
use super::{
    Command, Disturbance, Error, Facts, Level, Limits, SUPERVISE_COMMAND, Sandbox, Scrutiny, View,
    os, scratch, staging,
};
use crate::base::units::ByteSize;

pub(super) struct Supervisor {
    pub view: View,
    child: Child,
    socket: UnixStream,
    /// The scratch folder as the judge reaches it, and as the program does.
    scratch: PathBuf,
    scratch_inside: PathBuf,
    _scratch_handle: OwnedFd,
    pace: Pace,
}

impl Supervisor {
    pub fn start(sandbox: &Sandbox, level: Level, view: &View) -> Result<Self, Error> {
        let (socket, theirs) = UnixStream::pair()?;
        // Its own process group keeps it alive to clean up when the judge's whole group is killed.
        let mut child = process::Command::new(sandbox.binary())
            .arg(SUPERVISE_COMMAND)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let setup = Setup {
            level,
            grants: (*view.grants).clone(),
            builds: sandbox
                .exposure()
                .builds
                .clone()
                .filter(|_| !sandbox.is_probed())
                .map(Into::into),
            temp_folder: std::path::absolute(std::env::temp_dir())?.into(),
        };
        let failure = match wire::send(&socket, &setup, &[]).and_then(|()| wire::receive(&socket)) {
            Ok((Reply::Ready { scratch }, mut fds)) if !fds.is_empty() => {
                let (handle, scratch_inside) = (fds.remove(0), PathBuf::from(scratch));
                return Ok(Self {
                    view: view.clone(),
                    child,
                    socket,
                    scratch: os::reach_scratch(level, handle.as_fd(), &scratch_inside),
                    scratch_inside,
                    _scratch_handle: handle,
                    pace: Pace::default(),
                });
            }
            Ok((Reply::Failed(cause), _)) => Error::Setup(cause),
            Ok(_) => Error::Setup("the supervisor sent no scratch folder".to_owned()),
            Err(error) => io::Error::other(format!("the supervisor did not start: {error}")).into(),
        };
        drop(socket);
        child.wait()?;
        Err(failure)
    }

    /// An idle supervisor sends nothing, so its socket is readable only once it has gone.
    pub fn is_alive(&mut self) -> bool {
        let is_alive = !is_readable(&self.socket);
        if !is_alive {
            let _ = self.child.wait();
        }
        is_alive
    }

    /// Closes the socket, at which the supervisor ends any run, cleans up and exits.
    pub fn dismiss(self) -> Child {
        self.child
    }
}

fn is_readable(socket: &UnixStream) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}

/// News of a started run.
pub enum Progress {
    /// With the time that it has waited for a core so far.
    Idle {
        waited: Duration,
    },
    Ended(Facts),
}

/// The facts of a stretch of a run.
pub enum Lap {
    GoesOn(Facts),
    Last(Facts),
}

/// A slot whose program goes on between uses. It ends if this is dropped.
pub struct Parked(Supervisor);

impl Sandbox {
    pub fn resume(&self, parked: Parked) -> Slot<'_> {
        let mut slot = Slot::new(self, parked.0);
        slot.discard();
        slot
    }

    pub fn end(&self, parked: Parked) {
        self.let_go(parked.0);
    }
}

/// A sandbox for one run at a time. Its scratch folder, where runs start, lasts as long as it does.
pub struct Slot<'a> {
    sandbox: &'a Sandbox,
    /// Taken only on drop.
    supervisor: Option<Supervisor>,
    /// The program being run; still set on drop if the run or the supervisor went wrong.
    running: Option<String>,
    scrutiny: Scrutiny,
    dirty: bool,
    is_reusable: bool,
    placed: ByteSize,
}

impl<'a> Slot<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, supervisor: Supervisor) -> Self {
        Self {
            sandbox,
            supervisor: Some(supervisor),
            running: None,
            scrutiny: Scrutiny::Usual,
            dirty: false,
            is_reusable: true,
            placed: ByteSize::default(),
        }
    }

    fn supervisor(&self) -> &Supervisor {
        self.supervisor.as_ref().expect("a slot has its supervisor until it is dropped")
    }

    /// The scratch folder. Anything in it may have been put there by a run.
    pub fn scratch(&self) -> &Path {
        &self.supervisor().scratch
    }

    /// The scratch folder's path as the program sees it.
    pub fn scratch_inside(&self) -> &Path {
        &self.supervisor().scratch_inside
    }

    /// An empty file for the next run's stdin or stdout.
    pub fn anonymous_file(&mut self) -> io::Result<File> {
        self.supervisor.as_mut().map_or_else(super::anonymous_file, |it| it.pace.anonymous_file())
    }

    /// Makes a folder in the scratch folder, before any run.
    pub fn make_folder(&mut self, name: impl AsRef<Path>) -> io::Result<()> {
        self.dirty = true;
        fs::create_dir_all(self.scratch().join(name))
    }

    /// Puts a file in the scratch folder. It does not count against the run.
    pub fn place(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let name = name.as_ref();
        self.make_folder(name.parent().unwrap_or(name))?;
        let path = self.scratch().join(name);
        // Whatever has the name is replaced rather than written through.
        let _ = fs::remove_file(&path);
        let mut file = File::options().write(true).create_new(true).mode(0o755).open(path)?;
        write(&mut file)?;
        self.placed = self.placed + scratch::allocated(&file.metadata()?);
        Ok(())
    }

    /// Makes `name` a link to something that runs may read, before any run.
    pub fn link(&mut self, name: impl AsRef<Path>, target: &Path) -> io::Result<()> {
        let name = name.as_ref();
        self.make_folder(name.parent().unwrap_or(name))?;
        std::os::unix::fs::symlink(target, self.scratch().join(name))
    }

    /// Takes the permission to write away from the scratch folder and its files. That is a rule for
    /// the next run, and no wall: a run may own them.
    pub fn make_read_only(&mut self) -> io::Result<()> {
        self.dirty = true;
        for entry in walkdir::WalkDir::new(self.scratch()) {
            let entry = entry?;
            if entry.depth() == 0 || !entry.path_is_symlink() {
                fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o500))?;
            }
        }
        Ok(())
    }

    /// Empties the scratch folder. Whatever is running must be the judge's own, and idle.
    pub fn clear(&mut self) -> io::Result<()> {
        self.placed = ByteSize::default();
        scratch::empty(self.scratch())
    }

    /// Sets it aside with its program still running.
    pub fn park(mut self) -> Option<Parked> {
        self.supervisor.take().map(Parked)
    }

    /// Deletes a file that a run left.
    pub fn remove(&mut self, name: impl AsRef<Path>) -> io::Result<()> {
        if self.collect(&name)?.is_some() {
            fs::remove_file(self.scratch().join(name))?;
        }
        Ok(())
    }

    /// Deletes whatever a run left at `name`, or in the place of a folder above it, so that
    /// [`Self::place`] follows no link of the run's.
    pub fn vacate(&mut self, name: impl AsRef<Path>) -> io::Result<()> {
        let (mut path, whole) = (self.scratch().to_path_buf(), self.scratch().join(&name));
        for component in name.as_ref().components() {
            path.push(component);
            match path.symlink_metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => break,
                Err(error) => return Err(error),
                Ok(found) if !found.is_dir() => return fs::remove_file(path),
                Ok(_) if path == whole => return fs::remove_dir_all(path),
                Ok(_) => {}
            }
        }
        Ok(())
    }

    /// Opens what a run left under `name`, if that is a plain file reached through no link.
    pub fn collect(&self, name: impl AsRef<Path>) -> io::Result<Option<File>> {
        // Every process of the run is dead, so nothing changes between the look and the open.
        let mut path = self.scratch().to_path_buf();
        for component in name.as_ref().components() {
            path.push(component);
            if path.is_symlink() {
                return Ok(None);
            }
        }
        match path.is_file().then(|| File::open(&path)) {
            Some(Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            opened => opened.transpose(),
        }
    }

    /// Runs a command to its end. Without `stdin` it reads nothing; without `stdout` that joins
    /// stderr. Both must be pipes or anonymous files, as a program can change a file it holds.
    ///
    /// A failure that the host could explain is [`Error::Disturbed`], never facts to judge.
    pub fn run(
        &mut self,
        command: &Command,
        stdin: Option<&File>,
        stdout: Option<&File>,
    ) -> Result<Facts, Error> {
        let printing = stdout.map(File::as_fd);
        match stdin {
            Some(stdin) => self.start(command, stdin.as_fd(), printing)?,
            None => self.start(command, io::pipe()?.0.as_fd(), printing)?,
        }
        if let Some(Supervisor { pace, socket, .. }) = &mut self.supervisor {
            pace.await_brief_run(|| is_readable(socket));
        }
        loop {
            let Progress::Ended(facts) = self.progress()? else { continue };
            if let Some(supervisor) =
                self.supervisor.as_mut().filter(|_| self.sandbox.has_spare_core)
            {
                supervisor.pace.note_run(facts.wall, [stdin, stdout]);
            }
            return Ok(facts);
        }
    }

    pub fn start(
        &mut self,
        command: &Command,
        stdin: BorrowedFd,
        stdout: Option<BorrowedFd>,
    ) -> Result<(), Error> {
        let mut command = command.clone();
        let shortfalls = self.sandbox.shortfalls(&command.limits);
        command.limits = self.widened(command.limits);
        if command.scrutiny == Scrutiny::Usual && self.sandbox.suspects(&self.supervisor().view) {
            command.scrutiny = Scrutiny::Repeat;
        }
        self.scrutiny = command.scrutiny;
        self.running =
            Some(command.words.first().cloned().unwrap_or_default().display().to_string());
        let fds: Vec<_> = [Some(stdin), stdout].into_iter().flatten().collect();
        Ok(wire::send(&self.supervisor().socket, &Request::Run { command, shortfalls }, &fds)?)
    }

    fn widened(&self, limits: Limits) -> Limits {
        Limits { disk: limits.disk + self.placed, ..self.sandbox.widened(limits) }
    }

    /// Waits for news of the started run. The slot's descriptor is readable when there is some.
    pub fn progress(&mut self) -> Result<Progress, Error> {
        let reply = self.reply()?;
        self.progress_in(reply)
    }

    /// Gives what the started run has used since its start or its last lap, and holds it to
    /// `limits` from here on. Those it was started with must cover all laps together.
    pub fn lap(&mut self, limits: Limits) -> Result<Lap, Error> {
        wire::send(&self.supervisor().socket, &Request::Lap(self.widened(limits)), &[])?;
        loop {
            match self.reply()? {
                Reply::Lap(facts) => return Ok(Lap::GoesOn(facts)),
                reply => match self.progress_in(reply)? {
                    Progress::Ended(facts) => return Ok(Lap::Last(facts)),
                    Progress::Idle { .. } => {}
                },
            }
        }
    }

    fn reply(&self) -> Result<Reply, Error> {
        let socket = &self.supervisor().socket;
        let mut fds =
            [PollFd::new(&self.sandbox.cancel, PollFlags::IN), PollFd::new(socket, PollFlags::IN)];
        let timeout = || self.sandbox.time_left().and_then(|left| Timespec::try_from(left).ok());
        let ready =
            retry_on_intr(|| poll(&mut fds, timeout().as_ref())).map_err(io::Error::from)?;
        if ready == 0 || !fds[0].revents().is_empty() {
            return Err(Error::Interrupted);
        }
        Ok(super::step("the supervisor was lost", wire::receive(socket))?.0)
    }

    fn progress_in(&mut self, reply: Reply) -> Result<Progress, Error> {
        match reply {
            Reply::Idle { waited } => Ok(Progress::Idle { waited }),
            Reply::Ended { facts, left_files, is_reusable } => {
                self.running = None;
                self.dirty |= left_files;
                self.is_reusable &= is_reusable;
                self.unless_disturbed(facts).map(Progress::Ended)
            }
            Reply::NotStarted { errno } => Err(self.failure_to_start(errno)),
            Reply::Failed(cause) => Err(io::Error::other(cause).into()),
            Reply::Ready { .. } | Reply::Lap(_) => {
                Err(io::Error::other("the supervisor is out of step").into())
            }
        }
    }

    fn unless_disturbed(&self, mut facts: Facts) -> Result<Facts, Error> {
        if let Some(Disturbance::Signalled { is_certain: false, .. }) = facts.disturbance {
            match self.scrutiny {
                Scrutiny::Usual => self.sandbox.suspect(&self.supervisor().view),
                Scrutiny::Traced | Scrutiny::Compiler => {}
                Scrutiny::Repeat => facts.disturbance = None,
            }
        }
        if !self.supervisor().view.is_intact() {
            facts.disturbance = Some(Disturbance::FilesVanished);
        }
        match facts.disturbance {
            Some(disturbance) if !facts.succeeded() => Err(Error::Disturbed(disturbance)),
            _ => Ok(facts),
        }
    }

    fn failure_to_start(&self, errno: i32) -> Error {
        let program = self.running.clone().unwrap_or_default();
        let cause = io::Error::from_raw_os_error(errno).to_string();
        if !self.supervisor().view.is_intact() {
            Error::Disturbed(Disturbance::FilesVanished)
        } else if [libc::EAGAIN, libc::ENOMEM, libc::EMFILE, libc::ENFILE].contains(&errno) {
            io::Error::other(format!("the host has no room to start {program}: {cause}")).into()
        } else {
            Error::Start { program, cause }
        }
    }

    /// Whether the started run is to be given up, as its work was cancelled or is past its deadline.
    pub fn is_given_up(&self) -> bool {
        self.sandbox.is_stopped()
    }

    /// Ends the started run. Its facts still arrive.
    pub fn stop(&mut self) -> Result<(), Error> {
        Ok(wire::send(&self.supervisor().socket, &Request::Stop, &[])?)
    }

    /// Asks for [`Progress::Idle`] once every thread of the started run sleeps.
    pub fn report_idle(&mut self) -> Result<(), Error> {
        Ok(wire::send(&self.supervisor().socket, &Request::ReportIdle, &[])?)
    }

    /// Keeps the slot from being used again.
    pub(super) fn discard(&mut self) {
        self.running.get_or_insert_default();
    }
}

impl AsFd for Slot<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.supervisor().socket.as_fd()
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let Some(supervisor) = self.supervisor.take() else { return };
        if self.running.is_some() {
            // A supervisor that was killed leaves its scratch folder behind.
            if !supervisor.dismiss().wait().is_ok_and(|status| status.code().is_some()) {
                staging::sweep();
            }
            self.sandbox.drop_dead_supervisors();
        } else if self.is_reusable && (!self.dirty || scratch::empty(&supervisor.scratch).is_ok()) {
            self.sandbox.take_back(supervisor);
        } else {
            self.sandbox.let_go(supervisor);
        }
    }
}
