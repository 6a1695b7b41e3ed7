//! Writes a user's file whole or not at all.
//!
//! A file is written as a draft beside its place, and then renamed. A draft is locked while it is
//! written, so the next command that writes in that folder can remove one that a kill left behind.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{Builder, TempDir};

use super::parallel::lock;

const DRAFT_PREFIX: &str = ".judge-draft-";

/// Until it succeeds, whatever was at `path` stays as it was. Errors name the file.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace_then(path, write, File::sync_data)
}

/// Like [`replace`], for the many small files that can be made again. One that already holds
/// `bytes` is left alone, and the disk is not waited for: the next call mends what a power cut lost.
pub fn refresh(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let is_as_long = path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    if is_as_long && fs::read(path).is_ok_and(|old| old == bytes) {
        sweep(&folder_of(path));
        return Ok(());
    }
    replace_then(path, |out| out.write_all(bytes), |_| Ok(()))
}

/// A folder in `parent` to fill and then rename. Keep the lock until then.
pub fn draft_folder(parent: &Path) -> io::Result<(TempDir, File)> {
    locked_draft(parent, 0o777, |builder| builder.tempdir_in(parent))
}

/// Removes the drafts that no living command holds. It looks into each folder once.
pub fn sweep(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !lock(&SWEPT).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|it| it.is_file() || it.is_dir())
            && let Ok(draft) = File::open(entry.path())
            && draft.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

fn locked_draft<Draft: AsRef<Path>>(
    folder: &Path,
    mode: u32,
    make: impl Fn(&Builder) -> io::Result<Draft>,
) -> io::Result<(Draft, File)> {
    fs::create_dir_all(folder)?;
    sweep(folder);
    loop {
        let draft =
            make(Builder::new().prefix(DRAFT_PREFIX).permissions(Permissions::from_mode(mode)))?;
        // Where locks do not work, no sweep gets one either.
        let held = File::open(&draft).inspect(|held| _ = held.lock());
        // Another command's sweep may have taken it before it was locked.
        if draft.as_ref().exists() {
            return Ok((draft, held?));
        }
    }
}

fn replace_then(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    settle: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let attempt = || {
        let folder = folder_of(path);
        let (draft, _lock) = locked_draft(&folder, 0o666, |builder| builder.tempfile_in(&folder))?;
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out)?;
        settle(out.into_inner()?)?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause: io::Error| {
        io::Error::new(cause.kind(), format!("cannot write {}: {cause}", path.display()))
    })
}
