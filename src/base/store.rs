//! Writes a user's file whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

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
        return Ok(());
    }
    replace_then(path, |out| out.write_all(bytes), |_| Ok(()))
}

fn replace_then(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    settle: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let attempt = || {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        fs::create_dir_all(&folder)?;
        let mut builder = tempfile::Builder::new();
        let draft = builder
            .prefix(".judge-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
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
