//! Folders of results, each under the hash of all that shaped it.
//!
//! An entry is `KEY/files`, `KEY/entry.json` and `KEY.lock`. Users of an entry hold its lock shared;
//! its maker and its remover hold it alone. `entry.json` is written last, so an entry without one is
//! a maker's remains.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::base::cancel::{Cancel, Interrupted};
use crate::base::failure::Failure;
use crate::base::paths;
use crate::base::units::ByteSize;
use crate::sandbox::Staging;

const ENTRIES_FOLDER: &str = "entries";
const ENTRY_FILE: &str = "entry.json";
const FRESH_START_FILE: &str = "fresh-start";
const LOCK_RETRY: Duration = Duration::from_millis(5);
const DISCARD_ATTEMPTS: u32 = 200;
/// What an entry's folders and small files take on disk.
const ENTRY_OVERHEAD: ByteSize = ByteSize::kib(16);

pub struct Cache {
    root: PathBuf,
    limit: ByteSize,
    added_since_trim: AtomicU64,
    _stand_in: Option<Staging>,
}

/// Keeps an entry from being removed.
#[derive(Debug)]
pub struct Lease {
    folder: PathBuf,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    size: ByteSize,
    value: T,
}

impl Lease {
    pub fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    /// A lease keeps out other judges, but not a disk cleaner.
    pub fn is_whole(&self) -> bool {
        read_whole::<IgnoredAny>(&self.folder).is_some()
    }
}

impl Cache {
    /// In `JUDGE_CACHE_DIR`, else the platform's cache folder, else a folder for this command alone.
    pub fn open(limit: ByteSize) -> io::Result<Self> {
        let create = |root: PathBuf| {
            DirBuilder::new().recursive(true).mode(0o700).create(root.join(ENTRIES_FOLDER))?;
            rustix::fs::access(root.join(ENTRIES_FOLDER), rustix::fs::Access::WRITE_OK)?;
            paths::real(&root)
        };
        let mut stand_in = None;
        let root = match std::env::var_os("JUDGE_CACHE_DIR").filter(|named| !named.is_empty()) {
            Some(named) => create(named.clone().into()).map_err(|cause: io::Error| {
                let advice = "set JUDGE_CACHE_DIR to a folder that you may write";
                io::Error::other(format!(
                    "cannot use {} as the cache: {cause}; {advice}",
                    named.display()
                ))
            })?,
            None => match dirs::cache_dir().map(|folder| create(folder.join("judge"))) {
                Some(Ok(root)) => root,
                _ => create(stand_in.insert(Staging::new()?).path().into())?,
            },
        };
        Ok(Self { root, limit, added_since_trim: AtomicU64::new(0), _stand_in: stand_in })
    }

    #[cfg(test)]
    pub fn temporary() -> Self {
        let folder = Staging::new().unwrap();
        let (root, limit) = (folder.path().into(), ByteSize::mib(1));
        Self { root, limit, added_since_trim: AtomicU64::new(0), _stand_in: Some(folder) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn tools_folder(&self) -> PathBuf {
        self.root.join("tools")
    }

    fn folder(&self, key: blake3::Hash) -> PathBuf {
        self.root.join(ENTRIES_FOLDER).join(&key.to_hex()[..32])
    }

    /// From now on [`Self::discard_if_stale`] removes what was made earlier, in every process that
    /// shares this cache.
    pub fn start_afresh(&self) -> io::Result<()> {
        fs::write(self.root.join(FRESH_START_FILE), "\n")
    }

    /// Removes an entry that nobody is using, if it is from before the last fresh start.
    pub fn discard_if_stale(&self, key: blake3::Hash) {
        let start = self.root.join(FRESH_START_FILE).metadata().and_then(|it| it.modified());
        self.discard_if_older(key, start.ok());
    }

    /// Removes an entry that nobody is using, if it was made by the time `start`.
    pub fn discard_if_older(&self, key: blake3::Hash, start: Option<std::time::SystemTime>) {
        let folder = self.folder(key);
        let written = |file: PathBuf| file.metadata().and_then(|it| it.modified()).ok();
        let is_stale = || written(folder.join(ENTRY_FILE)).is_some_and(|made| Some(made) <= start);
        // Whoever else holds it has only just read it, and lets go at once.
        for _ in 0..DISCARD_ATTEMPTS {
            match lock(&folder, File::try_lock) {
                _ if !is_stale() => return,
                Ok(Some(_unused)) => return drop(remove(&folder)),
                _ => std::thread::sleep(LOCK_RETRY),
            }
        }
    }

    /// The entry, if it is there now.
    pub fn existing<T: DeserializeOwned>(
        &self,
        key: blake3::Hash,
    ) -> io::Result<Option<(Lease, T)>> {
        let folder = self.folder(key);
        if !folder.exists() {
            return Ok(None);
        }
        let Some(lock) = lock(&folder, File::try_lock_shared)? else { return Ok(None) };
        let Some(value) = read_whole(&folder) else { return Ok(None) };
        lock.set_modified(SystemTime::now())?;
        Ok(Some((Lease { folder, _lock: lock }, value)))
    }

    /// The entry, made by `make` in the folder it is given unless someone else makes it first.
    /// An error is never kept.
    pub fn entry<T: Serialize + DeserializeOwned>(
        &self,
        key: blake3::Hash,
        cancel: &Cancel,
        make: impl FnOnce(&Path) -> Result<T, Failure>,
    ) -> Result<(Lease, T), Failure> {
        let folder = self.folder(key);
        let in_cache =
            |cause| io::Error::other(format!("the cache at {}: {cause}", self.root.display()));
        let lock = loop {
            if let Some(found) = self.existing(key).map_err(in_cache)? {
                return Ok(found);
            }
            match lock(&folder, File::try_lock).map_err(in_cache)? {
                Some(lock) if read_whole::<T>(&folder).is_none() => break lock,
                _ if cancel.is_cancelled() => return Err(Interrupted.into()),
                held => drop(held),
            }
            std::thread::sleep(LOCK_RETRY);
        };
        let _ = fs::remove_dir_all(&folder);
        let files = folder.join("files");
        fs::create_dir_all(&files).map_err(in_cache)?;
        let value = make(&files).inspect_err(|_| drop(remove(&folder)))?;
        let entry = Entry { size: size_of_files(&folder), value };
        if !files.exists() || lock.metadata()?.nlink() == 0 {
            return Err(in_cache(io::Error::other("it was deleted while in use")).into());
        }
        let json = serde_json::to_vec(&entry).map_err(io::Error::from)?;
        fs::write(folder.join(ENTRY_FILE), json).map_err(in_cache)?;
        // Trimming takes the oldest first, so it would reach this one last during the changeover.
        lock.set_modified(SystemTime::now()).and_then(|()| lock.lock_shared()).map_err(in_cache)?;

        let added = (entry.size + ENTRY_OVERHEAD).as_bytes();
        if self.added_since_trim.fetch_add(added, Ordering::Relaxed) > self.limit.as_bytes() / 10 {
            self.trim();
        }
        Ok((Lease { folder, _lock: lock }, entry.value))
    }

    /// A folder whose files may change, for this process alone. `None` if another has it.
    pub fn own_folder(&self, key: blake3::Hash, is_emptied: bool) -> io::Result<Option<Lease>> {
        let folder = self.folder(key);
        let Some(lock) = lock(&folder, File::try_lock)? else { return Ok(None) };
        if is_emptied && folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("files"))?;
        lock.set_modified(SystemTime::now())?;
        Ok(Some(Lease { folder, _lock: lock }))
    }

    /// Removes the least recently used entries, as far as is needed to fit the limit.
    fn trim(&self) {
        self.added_since_trim.store(0, Ordering::Relaxed);
        let listing = fs::read_dir(self.root.join(ENTRIES_FOLDER)).into_iter().flatten().flatten();
        let mut entries: Vec<_> = (listing
            .filter(|file| file.path().extension() == Some("lock".as_ref())))
        .filter_map(|file| {
            Some((file.metadata().ok()?.modified().ok()?, file.path().with_extension("")))
        })
        .collect();
        entries.sort();
        let mut kept = ByteSize::default();
        for (_, folder) in entries.iter().rev() {
            let recorded = read::<IgnoredAny>(folder).map(|entry| entry.size);
            kept = kept + recorded.unwrap_or_else(|| size_of_files(folder)) + ENTRY_OVERHEAD;
            if kept > self.limit
                && let Ok(Some(_unused)) = lock(folder, File::try_lock)
            {
                let _ = remove(folder);
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.added_since_trim.get_mut() > 0 {
            self.trim();
        }
    }
}

/// `None` if someone holds the lock, or has just removed it.
fn lock(folder: &Path, take: fn(&File) -> Result<(), TryLockError>) -> io::Result<Option<File>> {
    let path = folder.with_extension("lock");
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(&path);
    let file = open().or_else(|_| {
        // The whole cache may have been deleted since it was opened.
        DirBuilder::new().recursive(true).mode(0o700).create(folder.parent().unwrap_or(folder))?;
        open()
    })?;
    match take(&file) {
        Ok(()) => Ok((file.metadata()?.nlink() > 0).then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn remove(folder: &Path) -> io::Result<()> {
    let _ = fs::remove_dir_all(folder);
    fs::remove_file(folder.with_extension("lock"))
}

fn read<T: DeserializeOwned>(folder: &Path) -> Option<Entry<T>> {
    serde_json::from_slice(&fs::read(folder.join(ENTRY_FILE)).ok()?).ok()
}

/// A crash or a cleaning tool can leave an entry with files missing or cut short.
fn read_whole<T: DeserializeOwned>(folder: &Path) -> Option<T> {
    let is_whole = |size| folder.join("files").exists() && size == size_of_files(folder);
    read(folder).filter(|entry| is_whole(entry.size)).map(|entry| entry.value)
}

fn size_of_files(folder: &Path) -> ByteSize {
    let files = WalkDir::new(folder.join("files")).into_iter().flatten();
    let sizes =
        files.filter(|entry| entry.file_type().is_file()).filter_map(|it| it.metadata().ok());
    sizes.map(|metadata| ByteSize::bytes(metadata.len())).sum()
}
