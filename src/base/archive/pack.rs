//! Writes a zip file. It holds no times, so the same files give the same bytes.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

/// A zip's headers are filled in afterwards, so it is put together in a temporary file.
pub struct Packer(ZipWriter<BufWriter<File>>);

fn options() -> SimpleFileOptions {
    SimpleFileOptions::default().last_modified_time(DateTime::default()).compression_level(Some(2))
}

impl Packer {
    /// [`super::comment`] reads the comment back.
    pub fn new(comment: &str) -> io::Result<Self> {
        let mut zip = ZipWriter::new(BufWriter::new(tempfile::tempfile()?));
        zip.set_comment(comment)?;
        Ok(Self(zip))
    }

    /// Gives the place to write the entry's content.
    pub fn start(&mut self, name: &str) -> io::Result<&mut dyn Write> {
        self.0.start_file(name, options())?;
        Ok(&mut self.0)
    }

    /// Like [`Self::start`], for an entry that is to be executable.
    pub fn start_script(&mut self, name: &str) -> io::Result<&mut dyn Write> {
        self.0.start_file(name, options().unix_permissions(0o755))?;
        Ok(&mut self.0)
    }

    pub fn add_empty_folder(&mut self, name: &str) -> io::Result<()> {
        Ok(self.0.add_directory(name, options().compression_level(None))?)
    }

    pub fn add_file(&mut self, name: &str, path: &Path) -> io::Result<()> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let mode = if metadata.permissions().mode() & 0o100 != 0 { 0o755 } else { 0o644 };
        let is_large = metadata.len() > u64::from(u32::MAX / 2);
        self.0.start_file(name, options().unix_permissions(mode).large_file(is_large))?;
        io::copy(&mut file, &mut self.0).map(drop)
    }

    /// Adds the files below `folder`, by their paths from there.
    pub fn add_files_in(&mut self, folder: &Path) -> io::Result<()> {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if let Ok(name) = entry.path().strip_prefix(folder)
                && entry.file_type().is_file()
            {
                self.add_file(&name.to_string_lossy(), entry.path())?;
            }
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        let mut packed = self.0.finish()?.into_inner()?;
        packed.rewind()?;
        io::copy(&mut packed, out).map(drop)
    }
}
