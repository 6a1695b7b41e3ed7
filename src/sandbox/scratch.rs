//! Measures and empties a scratch folder, whatever a run has left in it, and watches its disk.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::os;
use crate::base::units::ByteSize;

pub const MOST_ENTRIES: u64 = 10_000;
const LEAST_FREE_SPACE: ByteSize = ByteSize::mib(4);
const LEAST_FREE_INODES: u64 = 16;
const SMALL_DISK: ByteSize = ByteSize::mib(64);

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub size: ByteSize,
    pub entries: u64,
}

/// Watches the host's disk under a scratch folder that is no mount of its own.
pub struct DiskWatch {
    /// Set for a disk so small that a run can fill it, and delete the file, between two looks. It
    /// becomes readable when the run writes a file.
    writes: Option<io::Result<fs::File>>,
    was_all_but_full: bool,
    /// It had less room than a run may use.
    was_tight: bool,
    pub has_vanished: bool,
}

impl DiskWatch {
    /// Call it before the run starts.
    pub fn start(folder: &Path) -> Self {
        let is_small = rustix::fs::statvfs(folder).is_ok_and(|disk| free_space(&disk) < SMALL_DISK);
        Self {
            writes: is_small.then(|| os::watch_writes(folder)),
            was_all_but_full: false,
            was_tight: false,
            has_vanished: false,
        }
    }

    pub fn look(&mut self, folder: &Path, files: Usage, allowance: ByteSize) {
        let Ok(disk) = rustix::fs::statvfs(folder) else {
            self.has_vanished = true;
            return;
        };
        let free = free_space(&disk);
        // Some file systems keep no count of inodes.
        let lacks_inodes = disk.f_files > 0 && disk.f_favail < LEAST_FREE_INODES;
        self.was_tight |= free + files.size < allowance;
        let could_fill_unseen = self.writes.as_mut().is_some_and(|writes| match writes {
            Ok(events) => events.read(&mut [0; 1024]).is_ok(),
            Err(_) => true,
        });
        self.was_all_but_full |= free < LEAST_FREE_SPACE || lacks_inodes || could_fill_unseen;
    }

    /// A quota does not show in the free space, so only the run's own complaint tells of it.
    pub fn was_full(&self, stderr: &str) -> bool {
        self.was_all_but_full
            || self.was_tight && stderr.contains("No space left on device")
            || stderr.contains("Disk quota exceeded")
    }
}

fn free_space(disk: &rustix::fs::StatVfs) -> ByteSize {
    ByteSize::bytes(disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub fn allocated(metadata: &fs::Metadata) -> ByteSize {
    ByteSize::bytes(metadata.blocks().saturating_mul(512))
}

/// Walks the folder. What is nested too deeply to walk counts as too many entries.
pub fn measure(folder: &Path) -> Usage {
    let mut usage = Usage::default();
    let mut pending = vec![folder.to_path_buf()];
    while let Some(folder) = pending.pop().filter(|_| usage.entries <= MOST_ENTRIES) {
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::InvalidFilename => {
                return Usage { entries: u64::MAX, ..usage };
            }
            Err(_) => continue,
        };
        for entry in entries.flatten().take(MOST_ENTRIES as usize + 1) {
            usage.entries += 1;
            let Ok(metadata) = entry.metadata() else { continue };
            usage.size = usage.size + allocated(&metadata);
            if metadata.is_dir() {
                if metadata.mode() & 0o500 != 0o500 {
                    os::unlock_folder(&entry.path());
                }
                pending.push(entry.path());
            }
        }
    }
    usage
}

/// Removes everything in `folder`. Nested folders are moved up to the top rather than entered, so
/// that no depth can exhaust paths, descriptors or the stack.
pub fn empty(folder: &Path) -> io::Result<()> {
    os::unlock_folder(folder);
    let mut pending = remove_files(folder)?;
    let mut free_names = (0u64..).map(|n| folder.join(n.to_string()));
    while let Some(doomed) = pending.pop() {
        for inner in remove_files(&doomed)? {
            if fs::remove_dir(&inner).is_err()
                && let Some(top) = free_names.find(|path| !path.exists())
            {
                os::rename(&inner, &top)?;
                pending.push(top);
            }
        }
        fs::remove_dir(doomed)?;
    }
    Ok(())
}

/// Gives the folders that remain.
fn remove_files(folder: &Path) -> io::Result<Vec<std::path::PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            os::unlock_folder(&entry.path());
            folders.push(entry.path());
        } else {
            os::remove_file(&entry.path())?;
        }
    }
    Ok(folders)
}
