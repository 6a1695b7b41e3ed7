//! Notices changed files by polling, which sees a save by renaming like any other, on any file
//! system.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::base::cancel::Cancel;
use crate::base::paths;

const POLL: Duration = Duration::from_millis(100);
/// A large tree is looked at less often, so as not to disturb the timings.
const REST_PER_LOOK: u32 = 10;
const MOST_FILES: usize = 500_000;
/// How many polls a save gets to finish, or a vanished file to come back.
const SETTLING_POLLS: usize = 10;

/// A device and an inode.
pub type FileId = (u64, u64);

/// The files and folders to watch.
#[derive(Clone, Default)]
pub struct Watched {
    pub roots: Vec<PathBuf>,
    /// What the judge itself writes, by path or as an open file.
    pub own_paths: Vec<PathBuf>,
    pub own_files: Vec<FileId>,
}

#[derive(PartialEq)]
pub struct Snapshot(BTreeMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    id: FileId,
    size: u64,
    /// Of its status, which even a copy that keeps its dates moves.
    changed: (i64, i64),
}

pub fn id_of(metadata: &Metadata) -> FileId {
    (metadata.dev(), metadata.ino())
}

impl Watched {
    pub fn snapshot(&self) -> Snapshot {
        let existing = self.own_paths.iter().filter_map(|path| path.metadata().ok());
        let own: Vec<_> = existing.map(|it| id_of(&it)).chain(self.own_files.clone()).collect();
        // A report may be created during the walk, too late to be among those.
        let is_own_path = |path: &Path| {
            let namesakes = self.own_paths.iter().filter(|it| it.file_name() == path.file_name());
            namesakes.into_iter().any(|it| paths::is_same(it, path))
        };
        let entries = self.roots.iter().flat_map(|root| {
            WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
                let is_own = || entry.path().metadata().is_ok_and(|it| own.contains(&id_of(&it)));
                entry.depth() == 0
                    || !(is_dropping(entry.path()) || entry.file_type().is_dir() && is_own())
            })
        });
        let stamps = entries.flatten().take(MOST_FILES).filter_map(|entry| {
            let file = entry.path().metadata().ok().filter(Metadata::is_file)?;
            let changed = (file.ctime(), file.ctime_nsec());
            let stamp = Stamp { id: id_of(&file), size: file.len(), changed };
            let is_own = own.contains(&stamp.id) || is_own_path(entry.path());
            (!is_own).then(|| (entry.into_path(), stamp))
        });
        Snapshot(stamps.collect())
    }

    /// A file that is no longer as it was `before`; `None` once `stop` is thrown.
    pub fn wait_for_change(&self, before: &Snapshot, stop: &Cancel) -> Option<PathBuf> {
        let mut next_look = Instant::now();
        while !stop.is_cancelled() {
            let now = Instant::now();
            if now >= next_look {
                if let Some(path) = self.snapshot().difference(before) {
                    return Some(path.clone());
                }
                next_look = now + now.elapsed() * REST_PER_LOOK;
            }
            std::thread::sleep(POLL);
        }
        None
    }

    /// Waits a little for the files to be still, and for any of `before` to be back.
    pub fn settle(&self, before: &Snapshot, stop: &Cancel) {
        let mut last = self.snapshot();
        for _ in (0..SETTLING_POLLS).take_while(|_| !stop.is_cancelled()) {
            std::thread::sleep(POLL / 2);
            let now = self.snapshot();
            if now == last && before.0.keys().all(|path| now.0.contains_key(path)) {
                return;
            }
            last = now;
        }
    }
}

impl Snapshot {
    fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a PathBuf> {
        self.0.keys().chain(other.0.keys()).find(|path| self.0.get(*path) != other.0.get(*path))
    }
}

/// Vim makes `4913` to see whether it may write in a folder.
fn is_dropping(path: &Path) -> bool {
    paths::is_clutter_or_backup(path) || path.ends_with("4913")
}
