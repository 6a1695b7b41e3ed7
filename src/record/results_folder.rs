//! The right to write a folder of results, which one command has at a time.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Journal, Ledger, Record, stored};
use crate::base::message::Remarks;
use crate::base::{paths, store};

pub const UPLOAD_FILE: &str = "upload.csv";
/// For the lock, the journal, the ledger, the origin and the shards of a Slurm run.
const WORK_FOLDER: &str = ".judge";
const LOCK_FILE: &str = "lock";
/// Two real paths with a NUL between them. They stay out of the record, which people pass on.
const ORIGIN_FILE: &str = "origin";

pub struct ResultsFolder {
    path: PathBuf,
    /// The claim made it.
    is_new: bool,
    _lock: File,
    /// While it is held, other commands wait instead of failing.
    gate: Option<File>,
}

impl ResultsFolder {
    /// Makes the folder if need be. If nothing is then written, no trace of the claim stays.
    pub fn claim(path: &Path) -> io::Result<Self> {
        let mut folder = Self::claim_briefly(path)?;
        folder.gate = None;
        Ok(folder)
    }

    /// For work that is soon over, and that nobody asked for just now.
    pub fn claim_briefly(path: &Path) -> io::Result<Self> {
        let name = path.display();
        let cannot = |cause| {
            io::Error::other(format!(
                "cannot write in {name}; name another folder with --out: {cause}"
            ))
        };
        let (is_new, work) = (!path.exists(), path.join(WORK_FOLDER));
        let lock = fs::create_dir_all(&work)
            .and_then(|()| tempfile::tempfile_in(path))
            .and_then(|_| File::create(work.join(LOCK_FILE)))
            .map_err(cannot)?;
        store::sweep(&work);
        let gate = File::open(&work).ok().filter(|it| it.lock().is_ok());
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_path_buf(), is_new, _lock: lock, gate }),
            Err(TryLockError::Error(cause)) => Err(cannot(cause)),
            Err(TryLockError::WouldBlock) => Err(io::Error::new(
                io::ErrorKind::ResourceBusy,
                format!(
                    "{name} is in use: another `judge grade` or `judge report` is writing there. Wait for it, or name another folder"
                ),
            )),
        }
    }

    /// Whether `grade` or `report` has written there.
    pub fn is_at(path: &Path) -> bool {
        path.join(WORK_FOLDER).is_dir()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// One of the judge's own files, for the folder at `path`.
    pub fn work_file(path: &Path, name: &str) -> PathBuf {
        path.join(WORK_FOLDER).join(name)
    }

    /// Where Slurm's tasks for the folder at `path` write their logs and results.
    pub fn shards_in(path: &Path) -> PathBuf {
        path.join(WORK_FOLDER).join("shards")
    }

    pub fn shard_in(path: &Path, index: u32) -> PathBuf {
        Self::shards_in(path).join(index.to_string())
    }

    /// With `fresh`, it starts empty.
    pub fn journal(&self, fresh: bool) -> io::Result<Journal> {
        let path = self.path.join(WORK_FOLDER).join("journal");
        let emptied = if fresh { File::create(&path).map(drop) } else { Ok(()) };
        let opened = emptied.and_then(|()| Journal::open(&path));
        opened
            .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", path.display())))
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::open(&self.path, self.path.join(WORK_FOLDER))
    }

    /// Notes where the folder is now, and `home`, from which its record's paths start.
    pub fn note_origin(&self, home: Option<&Path>) -> io::Result<()> {
        let place = paths::real(&self.path)?;
        let both = home.map(|home| [&place, home].map(|it| it.as_os_str().as_bytes()).join(&0));
        store::refresh(&self.path.join(WORK_FOLDER).join(ORIGIN_FILE), &both.unwrap_or_default())
    }

    /// Where the folder at `path` was when it was last written, and its home at that time.
    pub fn origin(path: &Path) -> Option<[PathBuf; 2]> {
        let both = fs::read(path.join(WORK_FOLDER).join(ORIGIN_FILE)).ok()?;
        let each = both.split(|&byte| byte == 0).map(|it| OsStr::from_bytes(it).into());
        Vec::from_iter(each).try_into().ok()
    }

    /// The record that is there. One that cannot be read is moved aside, so that writing a new one
    /// loses nothing.
    pub fn earlier(&self, remarks: Remarks) -> io::Result<Option<Record>> {
        let path = self.path.join(stored::FILE_NAME);
        path.exists().then(|| stored::read(&path)).transpose().or_else(|cause| {
            let names = (1..).map(|nth| path.with_extension(format!("unreadable-{nth}.json")));
            let aside = names.into_iter().find(|name| !name.exists()).unwrap_or_default();
            fs::rename(&path, &aside)?;
            (remarks.note)(&format!("{cause}. It is kept as {}", aside.display()));
            Ok(None)
        })
    }
}

impl Drop for ResultsFolder {
    fn drop(&mut self) {
        let work = self.path.join(WORK_FOLDER);
        if fs::read_dir(&work).is_ok_and(|entries| entries.count() == 1) {
            let _ = fs::remove_file(work.join(LOCK_FILE)).and_then(|()| fs::remove_dir(work));
            let _ = self.is_new.then(|| fs::remove_dir(&self.path));
        }
    }
}
