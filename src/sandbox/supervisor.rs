//! The supervisor's life: set up once, then serve runs until the judge goes.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use super::monitor::Monitor;
use super::wire::{self, Reply, Request, Setup};
use super::{Staging, os, rlimits, step};

/// The hidden argument that makes the binary a supervisor.
pub const SUPERVISE_COMMAND: &str = "__supervise";
/// The hidden argument at which the binary does nothing, as a trial program.
pub const PROBE_COMMAND: &str = "__probe";

/// Serves the judge at the other end of stdin. Call it first thing, while there is one thread.
pub fn supervise() -> io::Result<()> {
    rlimits::lift_soft_limits();
    close_inherited_files();
    reset_signals();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (setup, _) = wire::receive::<Setup>(&socket)?;
    let result = serve(&socket, &setup);
    if let Err(error) = &result {
        wire::send(&socket, &Reply::Failed(error.to_string()), &[])?;
    }
    result
}

fn serve(socket: &UnixStream, setup: &Setup) -> io::Result<()> {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let namespaces = os::isolate(setup)?;
    let (scratch, _staging) = match &namespaces {
        Some(namespaces) => (namespaces.scratch(), None),
        None => step("making a scratch folder", stage_scratch(Path::new(&setup.temp_folder)))
            .map(|(path, staging)| (path, Some(staging)))?,
    };
    std::env::set_current_dir(&scratch)?;
    let (child_ended, notifier) = UnixStream::pair()?;
    child_ended.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
    let mut jail = os::Jail::new(setup, namespaces, &scratch)?;

    let ready = Reply::Ready { scratch: scratch.clone().into() };
    wire::send(socket, &ready, &[File::open(".")?.as_fd()])?;
    loop {
        match wire::receive(socket) {
            Ok((Request::Run { command, shortfalls }, stdio)) => {
                let monitor = Monitor {
                    jail: &mut jail,
                    socket,
                    child_ended: &child_ended,
                    scratch: &scratch,
                };
                wire::send(socket, &monitor.run(&command, &shortfalls, stdio)?, &[])?;
            }
            // These crossed with the end of the run they were meant for.
            Ok((Request::Stop | Request::ReportIdle | Request::Lap(_), _)) => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

/// A scratch folder on the host's disk. The run gets an inner folder, as the outer one is locked.
fn stage_scratch(temp_folder: &Path) -> io::Result<(PathBuf, Staging)> {
    let staging = Staging::within(temp_folder)?;
    let path = staging.path().join("run");
    fs::DirBuilder::new().mode(0o700).create(&path)?;
    Ok((path.canonicalize()?, staging))
}

/// Whatever the judge's caller left open would otherwise reach every program.
fn close_inherited_files() {
    let listing = fs::read_dir(os::OPEN_FILES_FOLDER).into_iter().flatten().flatten();
    let open: Vec<i32> = listing.filter_map(|e| e.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: nothing in this fresh process owns a descriptor above stderr yet.
        unsafe { libc::close(fd) };
    }
}

/// Ignored and blocked signals survive `exec`, so the caller's choices would change verdicts.
fn reset_signals() {
    for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
        // SAFETY: the default disposition runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: an all-zero `sigset_t` is the empty set, and the old mask is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
}
