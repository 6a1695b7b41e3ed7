//! At level `basic`, the calls on files that Landlock would get wrong.
//!
//! It does not guard a file's mode or times, its early versions do not guard `truncate`, and its
//! first forbids every move between folders. The supervisor makes those calls for the run, on files
//! that it has opened and found to be in the scratch folder, so the run cannot swap them meanwhile.
//!
//! Landlock cannot give a run its own `/tmp` and `/dev/shm` either, so the calls with which the C
//! library keeps files there are sent to the scratch folder.
#![allow(non_upper_case_globals, reason = "`libc` names system calls as C does")]

use std::ffi::{CString, OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{Mode, OFlags};

use super::policy::{Walls, own_syscall};
use super::questions::{Answer, Call};
use super::sight::Sight;
use crate::sandbox::Refusal;

pub const SHARED_MEMORY_FOLDER: &str = "/dev/shm";
pub const TEMPORARY_FOLDER: &str = "/tmp";

/// Where a call's arguments name a file: the folder that it starts from, and the path.
#[derive(Clone, Copy)]
pub struct Name {
    pub folder: Option<usize>,
    pub path: Option<usize>,
}

pub const fn at(folder: usize) -> Name {
    Name { folder: Some(folder), path: Some(folder + 1) }
}

pub const fn plain(path: usize) -> Name {
    Name { folder: None, path: Some(path) }
}

enum Operation {
    Chmod(Name, u64),
    SetTimes(Name),
    Truncate(Name),
    Open(Name, c_int),
    Unlink(Name),
    Link(Name, Name),
    Rename(Name, Name, u64),
}

impl Operation {
    fn of(call: &Call) -> Option<Self> {
        Some(match call.number {
            SYS_fchmod => Self::Chmod(Name { folder: Some(0), path: None }, call.args[1]),
            SYS_fchmodat => Self::Chmod(at(0), call.args[2]),
            SYS_utimensat => Self::SetTimes(at(0)),
            SYS_truncate => Self::Truncate(plain(0)),
            SYS_openat => Self::Open(at(0), call.args[2] as c_int),
            SYS_unlinkat => Self::Unlink(at(0)),
            SYS_linkat => Self::Link(at(0), at(2)),
            SYS_renameat2 => Self::Rename(at(0), at(2), call.args[4]),
            super::calls::older::RENAMEAT => Self::Rename(at(0), at(2), 0),
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => Self::Chmod(plain(0), call.args[1]),
            #[cfg(target_arch = "x86_64")]
            SYS_open => Self::Open(plain(0), call.args[1] as c_int),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink => Self::Unlink(plain(0)),
            #[cfg(target_arch = "x86_64")]
            SYS_link => Self::Link(plain(0), plain(1)),
            #[cfg(target_arch = "x86_64")]
            SYS_rename => Self::Rename(plain(0), plain(1), 0),
            _ => return None,
        })
    }
}

pub struct Paths {
    scratch: PathBuf,
    walls: Walls,
}

impl Paths {
    pub fn new(scratch: PathBuf, walls: Walls) -> Self {
        Self { scratch, walls }
    }

    pub fn answer(&self, call: &Call) -> (Answer, Option<Refusal>) {
        let outcome = match Operation::of(call) {
            Some(Operation::Chmod(name, mode)) => self.change(call, name, true, |file| {
                let args = [AT_FDCWD as usize, file, mode as usize & 0o1777, 0, 0];
                // SAFETY: `file` is a C string.
                unsafe { own_syscall(SYS_fchmodat, args) }
            }),
            Some(Operation::SetTimes(name)) => self.set_times(call, name),
            Some(Operation::Truncate(name)) => self.change(call, name, true, |file| {
                // SAFETY: `file` is a C string.
                unsafe { own_syscall(SYS_truncate, [file, call.args[1] as usize, 0, 0, 0]) }
            }),
            Some(Operation::Link(from, to)) => {
                return (self.relink(call, SYS_linkat, [from, to], 0), None);
            }
            Some(Operation::Rename(from, to, flags)) => {
                return (self.relink(call, SYS_renameat2, [from, to], flags), None);
            }
            Some(Operation::Open(..) | Operation::Unlink(_)) | None => {
                return (Answer::Allow, None);
            }
        };
        match outcome {
            Ok(false) => (Answer::Return(-i64::from(EPERM)), Some(Refusal::OutsideFile)),
            done => (returned(done), None),
        }
    }

    /// Passes `act` the address of a path to the named file, and tells whether that was allowed.
    fn change(
        &self,
        call: &Call,
        name: Name,
        follows_links: bool,
        act: impl FnOnce(usize) -> io::Result<c_long>,
    ) -> io::Result<bool> {
        let flags = if follows_links { OFlags::empty() } else { OFlags::NOFOLLOW };
        let (file, real_path) = open(&locate(call, name)?, flags)?;
        if !real_path.starts_with(&self.scratch) {
            return Ok(false);
        }
        let path = CString::new(handle_path(&file))?;
        act(path.as_ptr() as usize).map(|_| true)
    }

    fn set_times(&self, call: &Call, name: Name) -> io::Result<bool> {
        let [_, path, address, flags, ..] = call.args;
        let mut times = [0; 2 * size_of::<timespec>()];
        if address != 0 && read_memory(call, address, &mut times)? < times.len() {
            return Err(io::Error::from_raw_os_error(EFAULT));
        }
        let times = if address == 0 { 0 } else { times.as_ptr() as usize };
        let name = Name { path: name.path.filter(|_| path != 0), ..name };
        self.change(call, name, flags as c_int & AT_SYMLINK_NOFOLLOW == 0, |file| {
            // SAFETY: `file` is a C string, and `times` is null or two live `timespec`s.
            unsafe { own_syscall(SYS_utimensat, [AT_FDCWD as usize, file, times, 0, 0]) }
        })
    }

    /// Renames or links within the scratch folder. Anything else is left to Landlock.
    fn relink(&self, call: &Call, number: c_long, names: [Name; 2], flags: u64) -> Answer {
        let entry = |name| {
            let path = locate(call, name).ok().filter(|_| self.walls.landlock == 1)?;
            let (folder, real_path) = open(path.parent()?, OFlags::DIRECTORY).ok()?;
            let name = CString::new(path.file_name()?.as_bytes()).ok()?;
            real_path.starts_with(&self.scratch).then_some((folder, name))
        };
        let [Some(from), Some(to)] = names.map(entry) else { return Answer::Allow };
        let [[a, b], [c, d]] = [&from, &to]
            .map(|(folder, name)| [folder.as_raw_fd() as usize, name.as_ptr() as usize]);
        let flags = flags as u32 & (RENAME_NOREPLACE | RENAME_EXCHANGE);
        // SAFETY: both names are C strings that outlive the call.
        returned(unsafe { own_syscall(number, [a, b, c, d, flags as usize]) })
    }

    /// Only a tracer can give this answer.
    pub fn redirect(&self, call: &Call, sight: &Sight) -> Option<Answer> {
        let is_librarys = |flags: c_int| {
            let has = |bits| flags & bits == bits;
            !has(O_PATH)
                && (has(O_TMPFILE) || has(O_CREAT | O_EXCL) || has(O_NOFOLLOW) && !has(O_DIRECTORY))
        };
        let names = match Operation::of(call)? {
            Operation::Open(name, flags) if is_librarys(flags) => vec![name],
            Operation::Unlink(name) => vec![name],
            Operation::Link(from, to) => vec![from, to],
            _ => return None,
        };
        let stand_in = |name: &Name| {
            let path = read_path(call, call.args[name.path?]).ok()?;
            let (folder, file) = (path.parent()?, path.file_name()?);
            let prefix = if path == Path::new(TEMPORARY_FOLDER) {
                return Some((name.path?, CString::new(self.scratch.as_os_str().as_bytes()).ok()?));
            } else if folder == Path::new(SHARED_MEMORY_FOLDER) {
                ".shm."
            } else if folder == Path::new(TEMPORARY_FOLDER) && !sight.shows(&path) {
                ".tmp."
            } else {
                return None;
            };
            let inside = self.scratch.join(OsString::from_iter([OsStr::new(prefix), file]));
            Some((name.path?, CString::new(inside.into_os_string().into_vec()).ok()?))
        };
        let paths: Vec<_> = names.iter().filter_map(stand_in).collect();
        (!paths.is_empty()).then_some(Answer::Redirect(paths))
    }
}

pub fn returned<T>(outcome: io::Result<T>) -> Answer {
    Answer::Return(outcome.map_or_else(|it| -i64::from(it.raw_os_error().unwrap_or(EINVAL)), |_| 0))
}

/// The supervisor's path to what the call names.
fn locate(call: &Call, name: Name) -> io::Result<PathBuf> {
    let own_folder = PathBuf::from(format!("/proc/{}", call.tid));
    let start = match name.folder.map(|index| call.args[index] as c_int) {
        None | Some(AT_FDCWD) => own_folder.join("cwd"),
        Some(fd) => own_folder.join(format!("fd/{fd}")),
    };
    let Some(index) = name.path else {
        let is_open = start.is_symlink();
        return if is_open { Ok(start) } else { Err(io::Error::from_raw_os_error(EBADF)) };
    };
    let path = read_path(call, call.args[index])?;
    // The C library reaches a descriptor this way, and to us `self` is the supervisor.
    Ok(match path.strip_prefix("/proc/self") {
        Ok(rest) => own_folder.join(rest),
        Err(_) if path.as_os_str().is_empty() => path,
        Err(_) => start.join(path),
    })
}

/// A handle that keeps hold of the file, and the file's real path.
pub fn open(path: &Path, flags: OFlags) -> io::Result<(OwnedFd, PathBuf)> {
    let file = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let real_path = fs::read_link(handle_path(&file))?;
    Ok((file, real_path))
}

fn handle_path(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

pub fn read_path(call: &Call, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; PATH_MAX as usize];
    let count = read_memory(call, address, &mut bytes)?;
    let end =
        memchr::memchr(0, &bytes[..count]).ok_or(io::Error::from_raw_os_error(ENAMETOOLONG))?;
    Ok(OsStr::from_bytes(&bytes[..end]).into())
}

fn read_memory(call: &Call, address: u64, bytes: &mut [u8]) -> io::Result<usize> {
    let memory = File::open(format!("/proc/{}/mem", call.tid))?;
    memory.read_at(bytes, address).map_err(|_| io::Error::from_raw_os_error(EFAULT))
}
