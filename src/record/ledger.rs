//! The hash of each file that the judge wrote into a folder of results, by which it can tell that
//! someone has edited one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::store;

const KEPT_FOLDER: &str = "kept";

/// Its names are relative to the folder of results.
pub struct Ledger {
    folder: PathBuf,
    file: PathBuf,
    hashes: BTreeMap<String, String>,
}

/// Who last wrote a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Judge,
    Someone,
    /// The ledger does not have it: an earlier release kept none, or the file is the teacher's own.
    Unknown,
}

fn hash(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_hex().to_string())
}

impl Ledger {
    /// One that is missing or damaged is empty, which errs towards keeping copies.
    pub(super) fn open(folder: &Path, file: PathBuf) -> Self {
        let hashes = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { folder: folder.to_owned(), file, hashes: hashes.unwrap_or_default() }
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
    pub fn keep<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> io::Result<PathBuf> {
        let kept = self.folder.join(KEPT_FOLDER);
        let numbers = fs::read_dir(&kept).into_iter().flatten().flatten();
        let numbers = numbers.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
        let kept = kept.join((u64::from(numbers.max().unwrap_or(0)) + 1).to_string());
        for name in names {
            let (original, copy) = (self.folder.join(name), kept.join(name));
            let made = fs::create_dir_all(copy.parent().unwrap_or(&kept));
            made.and_then(|()| fs::copy(&original, &copy)).map_err(|cause| {
                let (original, copy) = (original.display(), copy.display());
                io::Error::other(format!(
                    "cannot write {copy}, a copy of {original}, so nothing was replaced: {cause}"
                ))
            })?;
        }
        Ok(kept)
    }

    /// Takes these files, as they now are, to be the judge's.
    pub fn update<'a>(mut self, names: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
        for name in names {
            match hash(&self.folder.join(name)) {
                Some(hash) => self.hashes.insert(name.clone(), hash),
                None => self.hashes.remove(name),
            };
        }
        store::refresh(&self.file, &serde_json::to_vec(&self.hashes)?)
    }
}
