//! Writes the files of one test so that a kill leaves it whole, absent or in error, and never wrong.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::{store, text};
use crate::problem::{Data, UNFINISHED_EXTENSION};

/// Replaces files of one test, of which the last is its answer. That goes first and comes back
/// last, so it never lies beside another input.
pub fn put(files: &[(&Path, Data)]) -> io::Result<()> {
    if let [_, .., (answer, _)] = files
        && answer.symlink_metadata().is_ok()
    {
        fs::remove_file(answer)?;
    }
    files.iter().try_for_each(|(path, data)| store::replace(path, |mut out| data.copy_to(&mut out)))
}

/// Where a new test goes, and what comes before its number.
pub struct Place {
    pub folder: PathBuf,
    pub prefix: String,
    pub answer_extension: &'static str,
}

/// A test that is being written. It is taken back when dropped, and until then a marker beside
/// it makes it an error of its problem.
pub struct Unfinished {
    pub marker: PathBuf,
    /// Its input comes first.
    pub files: Vec<PathBuf>,
    new_folders: Vec<PathBuf>,
}

impl Place {
    pub fn new(folder: &Path, prefix: &str) -> Self {
        Self { folder: folder.into(), prefix: prefix.into(), answer_extension: "out" }
    }

    /// `companions` are another test's arguments, exit status and files, which are copied.
    pub fn write(
        &self,
        input: &[u8],
        companions: &[PathBuf],
        answer: Option<&[u8]>,
    ) -> io::Result<Unfinished> {
        let attempt = || {
            let mut test = self.claim()?;
            put(&[(&test.add("in"), Data::Bytes(input))])?;
            for original in companions {
                copy(
                    original,
                    &test.add(&original.extension().unwrap_or_default().to_string_lossy()),
                )?;
            }
            if let Some(answer) = answer {
                put(&[(&test.add(self.answer_extension), Data::Bytes(answer))])?;
            }
            Ok(test)
        };
        attempt().map_err(|cause: io::Error| {
            io::Error::new(
                cause.kind(),
                format!("cannot save a test in {}: {cause}", self.folder.display()),
            )
        })
    }

    /// Takes the first number that no file in the folder bears.
    fn claim(&self) -> io::Result<Unfinished> {
        let new_folders =
            self.folder.ancestors().take_while(|it| !it.exists()).map(Path::to_owned).collect();
        fs::create_dir_all(&self.folder)?;
        // A stray `stress-1.ans` would pair with a new input just as well.
        let stem =
            |entry: fs::DirEntry| text::folded(&text::file_name(&entry.path().with_extension("")));
        let taken: HashSet<_> = fs::read_dir(&self.folder)?.flatten().map(stem).collect();
        let names = (1..u32::MAX).map(|number| format!("{}{number}", self.prefix));
        for name in names.filter(|name| !taken.contains(&text::folded(name))) {
            let marker = self.folder.join(format!("{name}.{UNFINISHED_EXTENSION}"));
            match File::create_new(&marker) {
                // Another judge may have saved its test since the folder was read.
                Ok(_) if marker.with_extension("in").exists() => fs::remove_file(marker)?,
                Ok(_) => return Ok(Unfinished { marker, files: Vec::new(), new_folders }),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }
}

impl Unfinished {
    /// Gives its files.
    pub fn finish(mut self) -> io::Result<Vec<PathBuf>> {
        fs::remove_file(&self.marker)?;
        Ok(std::mem::take(&mut self.files))
    }

    fn add(&mut self, extension: &str) -> PathBuf {
        self.files.push(self.marker.with_extension(extension));
        self.marker.with_extension(extension)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if self.marker.exists() {
            for path in self.files.iter().rev().chain([&self.marker]) {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            }
            self.new_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        }
    }
}

fn copy(original: &Path, copy: &Path) -> io::Result<()> {
    for entry in WalkDir::new(original).follow_links(true) {
        let entry = entry?;
        let inside = entry.path().strip_prefix(original).map_err(io::Error::other)?;
        let target: PathBuf = copy.iter().chain(inside).collect();
        match entry.file_type().is_dir() {
            true => fs::create_dir(target)?,
            false => drop(fs::copy(entry.path(), target)?),
        }
    }
    Ok(())
}
