//! The hash of each file that the judge wrote into a folder of results, by which it can tell that
//! someone has edited one.
//!
//! A hash is noted as pending before its file is put in place, so that a kill cannot come between.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::base::store;

const KEPT_FOLDER: &str = "kept";
const SETTLED_FILE: &str = "ledger.json";
/// Each line is a name and a hash, as JSON.
const PENDING_FILE: &str = "ledger.pending";

/// Its names are relative to the folder of results.
pub struct Ledger {
    folder: PathBuf,
    /// The folder of its own two files.
    work: PathBuf,
    hashes: BTreeMap<String, String>,
}

/// Who last wrote a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Judge,
    Someone,
    /// The ledger does not have it: its hashes were lost, or the file is the teacher's own.
    Unknown,
}

fn hash(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_hex().to_string())
}

impl Ledger {
    /// One that is missing or damaged is empty, which errs towards keeping copies.
    pub(super) fn open(folder: &Path, work: PathBuf) -> Self {
        store::sweep(&folder.join(KEPT_FOLDER));
        let bytes = fs::read(work.join(SETTLED_FILE)).unwrap_or_default();
        let hashes = serde_json::from_slice(&bytes).unwrap_or_default();
        let mut ledger = Self { folder: folder.to_owned(), work, hashes };
        ledger.take_pending();
        ledger
    }

    /// Takes each pending hash whose file did reach its place.
    fn take_pending(&mut self) {
        let pending = fs::read(self.work.join(PENDING_FILE)).unwrap_or_default();
        let lines = pending.split(|&byte| byte == b'\n');
        for (name, written) in lines.flat_map(serde_json::from_slice::<(String, String)>) {
            if hash(&self.folder.join(&name)).as_ref() == Some(&written) {
                self.hashes.insert(name, written);
            }
        }
    }

    /// `None` if there is no such file.
    pub fn author(&self, name: &str) -> Option<Author> {
        let path = self.folder.join(name);
        path.is_file().then(|| match self.hashes.get(name) {
            None => Author::Unknown,
            Some(written) if hash(&path).as_ref() == Some(written) => Author::Judge,
            Some(_) => Author::Someone,
        })
    }

    /// Copies these files into a new folder `kept/N`, and returns that.
    pub fn keep(&self, names: &[&str]) -> io::Result<PathBuf> {
        let all = self.folder.join(KEPT_FOLDER);
        let numbers = fs::read_dir(&all).into_iter().flatten().flatten();
        let numbers = numbers.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
        let kept = all.join((u64::from(numbers.max().unwrap_or(0)) + 1).to_string());
        let attempt = || {
            let (draft, _lock) = store::draft_folder(&all)?;
            for name in names {
                let copy = draft.path().join(name);
                fs::create_dir_all(copy.parent().unwrap_or(draft.path()))?;
                fs::copy(self.folder.join(name), copy)?;
            }
            fs::rename(&draft, &kept)
        };
        attempt().map_err(|cause| {
            let kept = kept.display();
            io::Error::other(format!("cannot write {kept}, so nothing was replaced: {cause}"))
        })?;
        Ok(kept)
    }

    /// As [`store::replace`].
    pub fn replace(
        &self,
        name: &str,
        write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        store::replace(&self.folder.join(name), |out| {
            let mut hashing = BufWriter::with_capacity(1 << 16, Hashing(out, Default::default()));
            write(&mut hashing).and_then(|()| hashing.flush())?;
            self.note(name, hashing.get_ref().1.finalize())
        })
    }

    /// As [`store::refresh`].
    pub fn refresh(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.note(name, blake3::hash(bytes))?;
        store::refresh(&self.folder.join(name), bytes)
    }

    fn note(&self, name: &str, hash: blake3::Hash) -> io::Result<()> {
        let hash = hash.to_hex();
        if self.hashes.get(name).is_some_and(|known| **known == *hash) {
            return Ok(());
        }
        // The line end comes first, in case a full disk tore the line before.
        let line = format!("\n{}", serde_json::to_string(&(name, &*hash))?);
        let pending = File::options().append(true).create(true).open(self.work.join(PENDING_FILE));
        pending?.write_all(line.as_bytes())
    }

    /// Moves what is pending into the ledger proper.
    pub fn settle(mut self) -> io::Result<()> {
        self.take_pending();
        self.hashes.retain(|name, _| self.folder.join(name).exists());
        store::refresh(&self.work.join(SETTLED_FILE), &serde_json::to_vec(&self.hashes)?)?;
        let _ = fs::remove_file(self.work.join(PENDING_FILE));
        Ok(())
    }
}

struct Hashing<'a>(&'a mut dyn Write, blake3::Hasher);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| _ = self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
