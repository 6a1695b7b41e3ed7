//! Everything particular to Linux.

mod arguments;
mod backstop;
mod bpf;
mod calls;
mod deaths;
mod descriptors;
mod files;
mod gvisor;
mod host;
mod ipc;
mod jail;
mod leftovers;
mod listener;
mod memory;
mod mounts;
mod namespaces;
mod paths;
mod policy;
mod procfs;
mod ptrace;
mod questions;
mod sight;
mod spawn;
mod tracer;
mod tree;
mod waiting;
mod witness;

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

use super::Level;
use super::wire::Setup;
pub use arguments::{blank_command_line, detach_arguments};
pub use gvisor::hide_partial_statx;
pub use host::{cores, cpu_model, process_allowance};
pub use jail::Jail;
use namespaces::Namespaces;
use policy::own_syscall;

pub const OPEN_FILES_FOLDER: &str = "/proc/self/fd";
const WORKING_FOLDER: usize = libc::AT_FDCWD as usize;

/// A file with no name, so that a program holding it holds nothing of the host's.
pub fn anonymous_file() -> io::Result<File> {
    Ok(memfd_create(c"judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// Makes an anonymous file unchangeable.
pub fn seal(file: &File) -> io::Result<()> {
    Ok(fcntl_add_seals(file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?)
}

/// The judge's path to a scratch folder, which at `full` is in another mount namespace.
pub fn reach_scratch(level: Level, handle: BorrowedFd, inside: &Path) -> PathBuf {
    match level {
        Level::Full => format!("{OPEN_FILES_FOLDER}/{}/", handle.as_raw_fd()).into(),
        Level::Basic | Level::None => inside.to_path_buf(),
    }
}

/// Lets the owner into a folder that a run left with no permissions. Like the next two, it works
/// in a supervisor, whose filter holds up the plain call.
pub fn unlock_folder(folder: &Path) {
    if let Ok(path) = c_path(folder) {
        let args = [WORKING_FOLDER, path.as_ptr() as usize, 0o700, 0, 0];
        // SAFETY: `path` is a C string that outlives the call.
        let _ = unsafe { own_syscall(libc::SYS_fchmodat, args) };
    }
}

pub fn remove_file(file: &Path) -> io::Result<()> {
    let path = c_path(file)?;
    // SAFETY: `path` is a C string that outlives the call.
    unsafe { own_syscall(libc::SYS_unlinkat, [WORKING_FOLDER, path.as_ptr() as usize, 0, 0, 0]) }
        .map(drop)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (c_path(from)?, c_path(to)?);
    let args = [WORKING_FOLDER, from.as_ptr() as usize, WORKING_FOLDER, to.as_ptr() as usize, 0];
    // SAFETY: both paths are C strings that outlive the call.
    unsafe { own_syscall(libc::SYS_renameat2, args) }.map(drop)
}

/// Gives a file that has something to read once anything in `folder` has been made or written.
pub fn watch_writes(folder: &Path) -> io::Result<File> {
    let (path, flags) = (c_path(folder)?, libc::IN_NONBLOCK | libc::IN_CLOEXEC);
    // SAFETY: the call takes no pointers, and returns a new descriptor that nothing else owns.
    let events = unsafe {
        File::from_raw_fd(own_syscall(libc::SYS_inotify_init1, [flags as usize, 0, 0, 0, 0])? as i32)
    };
    let mask = (libc::IN_CREATE | libc::IN_MODIFY) as usize;
    let args = [events.as_raw_fd() as usize, path.as_ptr() as usize, mask, 0, 0];
    // SAFETY: `path` is a C string that outlives the call.
    unsafe { own_syscall(libc::SYS_inotify_add_watch, args) }.map(|_| events)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// Moves the supervisor into namespaces if its level has them.
pub fn isolate(setup: &Setup) -> io::Result<Option<Namespaces>> {
    // Under another name, it survives `killall judge` for long enough to end its run.
    rustix::thread::set_name(c"supervisor")?;
    // Runs inherit this, and so are the kernel's first choice when memory runs out.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    (setup.level == Level::Full).then(|| namespaces::enter(&setup.grants)).transpose()
}

fn kill(target: i32) {
    let args = [target as usize, libc::SIGKILL as usize, 0, 0, 0];
    // SAFETY: `kill` takes no pointers.
    let _ = unsafe { own_syscall(libc::SYS_kill, args) };
}
