//! At level `basic`, keeps a run from learning anything about a path outside its view.
//!
//! Landlock guards what is in a file, but not its size or whether it exists. So the tracer follows
//! each path that a run names, and one that leaves the view is not found, as at `full`. Another
//! thread could change the path after that look, so the supervisor makes every `stat` itself.
#![allow(non_upper_case_globals, reason = "`libc` names system calls as C does")]

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{FileType, OFlags};

use super::files::{READABLE_DEVICES, USER_FILES, WRITABLE_DEVICES};
use super::namespaces::STANDARD_LINKS;
use super::paths::{self, Name, SHARED_MEMORY_FOLDER, TEMPORARY_FOLDER, at, plain};
use super::policy::own_syscall;
use super::ptrace::Tracee;
use super::questions::{Answer, Call};
use super::tree::Tree;
use crate::sandbox::view::Grants;

const MOST_LINKS_FOLLOWED: u32 = 40;
const STATX_BYTES: usize = 256;
const DESCRIPTOR: Name = Name { folder: Some(0), path: None };

/// What a call does about the last part of its path.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Follows,
    /// It follows a link, unless this argument has `AT_SYMLINK_NOFOLLOW`.
    FollowsUnless(usize),
    /// This argument has the flags of `open`.
    Opens(usize),
    /// It looks at a link itself.
    Stays,
    /// It makes, moves or removes the name.
    Changes,
}

use End::{Changes, Follows, FollowsUnless, Opens, Stays};

#[rustfmt::skip]
const CALLS: &[(c_long, &[(Name, End)])] = &[
    (SYS_fstat, &[(DESCRIPTOR, Follows)]),
    (SYS_newfstatat, &[(at(0), FollowsUnless(3))]),
    (SYS_statx, &[(at(0), FollowsUnless(2))]),
    (SYS_openat, &[(at(0), Opens(2))]),
    (SYS_faccessat, &[(at(0), Follows)]),
    (SYS_faccessat2, &[(at(0), FollowsUnless(3))]),
    (SYS_readlinkat, &[(at(0), Stays)]),
    (SYS_statfs, &[(plain(0), Follows)]),
    (SYS_chdir, &[(plain(0), Follows)]),
    (SYS_execve, &[(plain(0), Follows)]),
    (SYS_execveat, &[(at(0), FollowsUnless(4))]),
    (SYS_truncate, &[(plain(0), Follows)]),
    (SYS_fchmodat, &[(at(0), Follows)]),
    (SYS_utimensat, &[(at(0), FollowsUnless(3))]),
    (SYS_mkdirat, &[(at(0), Changes)]),
    (SYS_mknodat, &[(at(0), Changes)]),
    (SYS_unlinkat, &[(at(0), Changes)]),
    (SYS_symlinkat, &[(at(1), Changes)]),
    (SYS_linkat, &[(at(0), Follows), (at(2), Changes)]),
    (SYS_renameat2, &[(at(0), Changes), (at(2), Changes)]),
    (super::calls::older::RENAMEAT, &[(at(0), Changes), (at(2), Changes)]),
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER_CALLS: &[(c_long, &[(Name, End)])] = &[
    (SYS_stat, &[(plain(0), Follows)]),
    (SYS_lstat, &[(plain(0), Stays)]),
    (SYS_open, &[(plain(0), Opens(1))]),
    (SYS_creat, &[(plain(0), Follows)]),
    (SYS_access, &[(plain(0), Follows)]),
    (SYS_readlink, &[(plain(0), Stays)]),
    (SYS_chmod, &[(plain(0), Follows)]),
    (SYS_mkdir, &[(plain(0), Changes)]),
    (SYS_rmdir, &[(plain(0), Changes)]),
    (SYS_mknod, &[(plain(0), Changes)]),
    (SYS_unlink, &[(plain(0), Changes)]),
    (SYS_symlink, &[(plain(1), Changes)]),
    (SYS_link, &[(plain(0), Stays), (plain(1), Changes)]),
    (SYS_rename, &[(plain(0), Changes), (plain(1), Changes)]),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, &[(Name, End)])] = &[];

/// The calls that the tracer must be shown.
pub fn calls() -> impl Iterator<Item = c_long> {
    CALLS.iter().chain(OLDER_CALLS).map(|it| it.0)
}

/// Where a path leads.
enum Found {
    /// A real path, with no link above its last part.
    Path(PathBuf),
    /// A link in `/proc` to a file that the run has open.
    Descriptor(PathBuf),
    Hidden {
        is_last: bool,
    },
}

pub struct Sight {
    tree: Tree,
    /// Everything below these is in view.
    open: HashSet<PathBuf>,
    /// The links and folders on the way to those.
    passed: HashSet<PathBuf>,
    /// The device and inode of the run's stdin, stdout and stderr.
    given: Vec<(u64, u64)>,
}

impl Sight {
    pub fn new(tree: Tree, scratch: &Path, grants: &Grants) -> Self {
        let fixed =
            READABLE_DEVICES.iter().chain(WRITABLE_DEVICES).chain(&USER_FILES).chain(&["/proc"]);
        let mut open: HashSet<_> = fixed.map(PathBuf::from).chain([scratch.into()]).collect();
        open.extend(grants.open.iter().map(PathBuf::from));
        let granted =
            grants.carved.iter().chain(&grants.passages).chain(grants.links.iter().map(|it| &it.0));
        let standard =
            STANDARD_LINKS.iter().map(|it| it.0).chain([TEMPORARY_FOLDER, SHARED_MEMORY_FOLDER]);
        let ends = granted
            .map(Path::new)
            .chain(standard.map(Path::new))
            .chain(open.iter().map(|it| &**it));
        let passed = ends.flat_map(Path::ancestors).map(PathBuf::from).collect();
        Self { tree, open, passed, given: Vec::new() }
    }

    pub fn give(&mut self, stdio: [BorrowedFd; 3]) {
        self.given =
            stdio.iter().flat_map(rustix::fs::fstat).map(|it| (it.st_dev, it.st_ino)).collect();
    }

    pub fn shows(&self, real_path: &Path) -> bool {
        self.passed.contains(real_path) || real_path.ancestors().any(|it| self.open.contains(it))
    }

    /// `None` if the call may go on.
    pub fn answer(&self, call: &Call) -> Option<Answer> {
        let (_, names) = CALLS.iter().chain(OLDER_CALLS).find(|it| it.0 == call.number)?;
        if let Some(buffer) = buffer_of(call) {
            return Some(paths::returned(self.stat(call, names[0], buffer)));
        }
        names.iter().find_map(|&(name, end)| {
            // The kernel meets any other error at the same point.
            let Found::Hidden { is_last } = self.find(call, name, end).ok()? else { return None };
            let writes = matches!(end, Opens(flags) if call.args[flags] as c_int & O_CREAT != 0);
            let errno = if is_last && (writes || end == Changes) { EACCES } else { ENOENT };
            Some(Answer::Return(-i64::from(errno)))
        })
    }

    fn stat(&self, call: &Call, (name, end): (Name, End), buffer: u64) -> io::Result<()> {
        let absent = || io::Error::from_raw_os_error(ENOENT);
        let file = match self.find(call, name, end)? {
            Found::Hidden { .. } => return Err(absent()),
            Found::Path(path) => {
                let (file, real_path) = paths::open(&path, OFlags::NOFOLLOW)?;
                Some(file).filter(|_| real_path == path).ok_or_else(absent)?
            }
            Found::Descriptor(link) => {
                let (file, real_path) = paths::open(&link, OFlags::empty())
                    .map_err(|_| io::Error::from_raw_os_error(EBADF))?;
                let facts = rustix::fs::fstat(&file)?;
                let is_named =
                    FileType::from_raw_mode(facts.st_mode).is_file() && facts.st_nlink > 0;
                let is_given = self.given.contains(&(facts.st_dev, facts.st_ino));
                Some(file)
                    .filter(|_| !is_named || is_given || self.shows(&real_path))
                    .ok_or_else(absent)?
            }
        };
        let (facts, length) = facts_of(call, &file)?;
        Tracee(call.tid)
            .write(buffer, &facts[..length])
            .map_err(|_| io::Error::from_raw_os_error(EFAULT))
    }

    fn find(&self, call: &Call, name: Name, end: End) -> io::Result<Found> {
        let has = |index: usize, flag: c_int| call.args[index] as c_int & flag != 0;
        let follows = match end {
            Follows => true,
            FollowsUnless(flags) => !has(flags, AT_SYMLINK_NOFOLLOW),
            Opens(flags) => !has(flags, O_NOFOLLOW),
            Stays | Changes => false,
        };
        let address = name.path.map_or(0, |index| call.args[index]);
        let path = if address == 0 { PathBuf::new() } else { paths::read_path(call, address)? };
        let start = match name.folder.map(|index| call.args[index] as c_int) {
            None | Some(AT_FDCWD) => format!("/proc/{}/cwd", call.tid),
            Some(fd) => format!("/proc/{}/fd/{fd}", call.tid),
        };
        if path.as_os_str().is_empty() {
            let may_be_empty = name.path.is_none()
                || matches!(end, FollowsUnless(flags) if has(flags, AT_EMPTY_PATH));
            return may_be_empty
                .then(|| Found::Descriptor(start.into()))
                .ok_or(io::Error::from_raw_os_error(ENOENT));
        }
        let start = if path.is_absolute() { "/".into() } else { fs::read_link(start)? };
        self.walk(call.tid, start, &path, follows)
    }

    /// Goes as the kernel would, but looks at nothing outside the view.
    fn walk(&self, tid: i32, mut here: PathBuf, path: &Path, follows: bool) -> io::Result<Found> {
        let (mut left, mut links_left) = (parts_backwards(path), MOST_LINKS_FOLLOWED);
        while let Some(part) = left.pop() {
            let is_last = left.is_empty();
            if part == "." || part == ".." {
                _ = part == ".." && here.pop();
                continue;
            }
            let is_own_process =
                here == Path::new("/proc") && (part == "self" || part == "thread-self");
            match is_own_process && (follows || !is_last) {
                true => here.push(tid.to_string()),
                false => here.push(&part),
            }
            let process = process_in(&here);
            let is_foreign = |pid| pid != tid && self.tree.holds(pid) != Some(true);
            let is_stranger = |pid| pid != self.tree.supervisor() && is_foreign(pid);
            if !self.shows(&here) || process.is_some_and(is_stranger) {
                return Ok(Found::Hidden { is_last });
            }
            if is_last && !follows {
                break;
            }
            let kind = fs::symlink_metadata(&here)?.file_type();
            if !kind.is_symlink() {
                if !is_last && !kind.is_dir() {
                    return Err(io::Error::from_raw_os_error(ENOTDIR));
                }
                continue;
            }
            if process.is_some_and(is_foreign) {
                return Ok(Found::Hidden { is_last: false });
            }
            if is_last && process.is_some() {
                return Ok(Found::Descriptor(here));
            }
            links_left = links_left.checked_sub(1).ok_or(io::Error::from_raw_os_error(ELOOP))?;
            let target = fs::read_link(&here)?;
            here.pop();
            if target.is_absolute() {
                here = "/".into();
            }
            left.extend(parts_backwards(&target));
        }
        Ok(if self.shows(&here) { Found::Path(here) } else { Found::Hidden { is_last: false } })
    }
}

/// A slash at the end becomes a last `.`, so that what is before it must be a folder.
fn parts_backwards(path: &Path) -> Vec<OsString> {
    let parts = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/').enumerate();
    let parts = parts.filter(|(nth, part)| *nth == 0 || !part.is_empty());
    parts
        .map(|(_, part)| OsStr::from_bytes(if part.is_empty() { b"." } else { part }).into())
        .collect()
}

fn process_in(path: &Path) -> Option<i32> {
    path.strip_prefix("/proc").ok()?.iter().next()?.to_str()?.parse().ok()
}

/// Where a call of the `stat` family wants its result.
fn buffer_of(call: &Call) -> Option<u64> {
    let index = match call.number {
        SYS_statx => 4,
        SYS_newfstatat => 2,
        SYS_fstat => 1,
        #[cfg(target_arch = "x86_64")]
        SYS_stat | SYS_lstat => 1,
        _ => return None,
    };
    Some(call.args[index])
}

/// What the call would have written, and its length.
fn facts_of(call: &Call, file: &OwnedFd) -> io::Result<([u8; STATX_BYTES], usize)> {
    let mut facts = [0; STATX_BYTES];
    let (fd, path, flags) =
        (file.as_raw_fd() as usize, c"".as_ptr() as usize, AT_EMPTY_PATH as usize);
    let buffer = facts.as_mut_ptr() as usize;
    let (number, args, length) = match call.number {
        SYS_statx => (SYS_statx, [fd, path, flags, call.args[3] as usize, buffer], STATX_BYTES),
        _ => (SYS_newfstatat, [fd, path, buffer, flags, 0], size_of::<stat>()),
    };
    // SAFETY: the path is a C string, and the buffer holds the larger of the two structs.
    unsafe { own_syscall(number, args) }?;
    Ok((facts, length))
}
