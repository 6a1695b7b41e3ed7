//! Level `full`: namespaces of its own for the supervisor, and a root made of granted paths.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_change, mount_move,
    mount_remount, unmount,
};
use rustix::process::{Signal, WaitOptions, getegid, geteuid, pivot_root};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::backstop::Backstop;
use super::files::{READABLE_DEVICES, USER_FILES, WRITABLE_DEVICES};
use super::mounts;
use crate::sandbox::step;
use crate::sandbox::view::Grants;

const SCRATCH: &str = "/judge-scratch";
/// Landlock finds a POSIX message queue only below a mount of their file system.
const QUEUES: &str = "/judge-queues";
/// Both lead to the scratch folder, unless something that was granted lies below.
const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];
/// Where the host's root stays while the new one is put together.
const HOST: &str = "/judge-host";
/// A hard stop far above the sampled limit of any run.
const SCRATCH_OPTIONS: &std::ffi::CStr = c"size=4g,nr_inodes=20000,mode=700";
pub const STANDARD_LINKS: &[(&str, &str)] = &[
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

pub struct Namespaces {
    pub backstop: Backstop,
    /// The writable mounts other than the scratch folder. They are not emptied between runs.
    pub temporary: Vec<PathBuf>,
    pub queues: Option<PathBuf>,
}

impl Namespaces {
    pub fn scratch(&self) -> PathBuf {
        SCRATCH.into()
    }
}

/// Returns in a new process, the init of its pid namespace.
pub fn enter(grants: &Grants) -> io::Result<Namespaces> {
    let (uid, gid) = (geteuid().as_raw(), getegid().as_raw());
    let flags = UnshareFlags::NEWUSER
        | UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC;
    // SAFETY: the descriptor table is not among the things unshared, and there is one thread.
    step("creating a user namespace", unsafe { unshare_unsafe(flags) })?;
    step("writing the user namespace's id map", map_ids(uid, gid))?;
    step("starting a pid namespace", become_init())?;
    let backstop = Backstop::new();
    step("mounting a new root", change_root())?;
    // The kernel allows a new /proc only while the host's is still in view.
    step("mounting /proc", mount_new("proc", "/proc", MountFlags::RDONLY, c""))?;
    step(
        "mounting the scratch folder",
        mount_new("tmpfs", SCRATCH, MountFlags::empty(), SCRATCH_OPTIONS),
    )?;
    let queues = mount_new("mqueue", QUEUES, MountFlags::empty(), c"").ok().map(|()| QUEUES.into());
    populate(grants)?;
    step("describing the user", describe_user(uid, gid))?;
    let mut temporary = Vec::new();
    for folder in TEMPORARY_FOLDERS.map(Path::new) {
        temporary
            .extend(step("mounting a temporary folder", open_temporary_folder(folder, grants))?);
    }
    step("closing the new root", close_root())?;
    Ok(Namespaces { backstop, temporary, queues })
}

fn map_ids(uid: u32, gid: u32) -> io::Result<()> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{uid} {uid} 1"))?;
    fs::write("/proc/self/gid_map", format!("{gid} {gid} 1"))
}

/// Only a child can enter the new pid namespace. The parent stays to stand for it, and when either
/// dies the kernel ends everything inside.
fn become_init() -> io::Result<()> {
    // SAFETY: there is one thread, so the child may go on as this process would have.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?),
        _ => {
            let _ = rustix::io::retry_on_intr(|| rustix::process::wait(WaitOptions::empty()));
            std::process::exit(0)
        }
    }
}

fn change_root() -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // Any folder will do for a moment, and this one exists everywhere.
    let stage = Path::new("/dev");
    mount("tmpfs", stage, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"mode=755")?;
    let host = below(stage, Path::new(HOST));
    fs::create_dir(&host)?;
    pivot_root(stage, &host)?;
    std::env::set_current_dir("/")
}

fn mount_new(kind: &str, at: &str, flags: MountFlags, options: &std::ffi::CStr) -> io::Result<()> {
    fs::create_dir(at)?;
    Ok(mount(kind, at, kind, flags | MountFlags::NOSUID | MountFlags::NODEV, options)?)
}

fn populate(grants: &Grants) -> io::Result<()> {
    for folder in grants.carved.iter().chain(&grants.passages) {
        fs::create_dir_all(folder)?;
    }
    let devices = READABLE_DEVICES.iter().chain(WRITABLE_DEVICES).map(Path::new);
    for path in grants.open.iter().map(Path::new).chain(devices) {
        match mounts::bind_read_only(&below(Path::new(HOST), path), path) {
            // It went away since it was granted, so there is nothing to show.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            bound => step(&format!("mounting {}", path.display()), bound)?,
        }
    }
    let granted = grants.links.iter().map(|(link, target)| (Path::new(link), Path::new(target)));
    let standard = STANDARD_LINKS.iter().map(|(link, target)| (Path::new(link), Path::new(target)));
    for (link, target) in granted.chain(standard) {
        // A granted path may have taken the name.
        if fs::symlink_metadata(link).is_err() {
            fs::create_dir_all(link.parent().unwrap_or(link))?;
            symlink(target, link)?;
        }
    }
    Ok(())
}

fn describe_user(uid: u32, gid: u32) -> io::Result<()> {
    let lines = [format!("user:x:{uid}:{gid}::{SCRATCH}:/bin/sh\n"), format!("user:x:{gid}:\n")];
    for (file, line) in USER_FILES.into_iter().zip(lines) {
        if fs::symlink_metadata(file).is_err() {
            fs::create_dir_all("/etc")?;
            fs::write(file, line)?;
        }
    }
    Ok(())
}

/// Makes `folder` writable, and gives it if that took a mount of its own.
fn open_temporary_folder(folder: &Path, grants: &Grants) -> io::Result<Option<PathBuf>> {
    let root_device = fs::metadata("/")?.dev();
    let is_ours = |path: &Path| fs::symlink_metadata(path).is_ok_and(|it| it.dev() == root_device);
    if fs::symlink_metadata(folder).is_err() && folder.parent().is_some_and(is_ours) {
        return symlink(SCRATCH, folder).map(|()| None);
    }
    // Landlock's right to write here would reach the sockets and pipes in a user's folder below.
    if !is_ours(folder) || folder.is_symlink() || grants.has_user_folders {
        return Ok(None);
    }
    const STAGE: &str = "/judge-stage";
    mount_new("tmpfs", STAGE, MountFlags::empty(), SCRATCH_OPTIONS)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let copy = Path::new(STAGE).join(entry.file_name());
        match fs::read_link(entry.path()) {
            Ok(target) => symlink(target, copy)?,
            Err(_) => mounts::bind_read_only(&entry.path(), &copy)?,
        }
    }
    mount_move(STAGE, folder)?;
    fs::remove_dir(STAGE)?;
    Ok(Some(folder.into()))
}

fn close_root() -> io::Result<()> {
    unmount(HOST, UnmountFlags::DETACH)?;
    fs::remove_dir(HOST)?;
    let flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount_remount("/", flags, "")?)
}

fn below(root: &Path, absolute: &Path) -> PathBuf {
    root.join(absolute.strip_prefix("/").unwrap_or(absolute))
}
