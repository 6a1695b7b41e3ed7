//! Opens archives that nobody has vouched for: a problem's zip file as a tree of folders, and
//! students' zip and tar files through an [`Extraction`]. A [`Packer`] writes a zip file.
//!
//! Links are made last, after every file and folder, so nothing is ever written through one.

mod extract;
mod pack;
mod scan;

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use zip::result::ZipError;

use crate::base::units::ByteSize;
use crate::base::{paths, text};
pub use extract::{Extracted, Extraction, Treatment};
pub use pack::Packer;
use scan::{Entry, decode_name, open_zip, scan_zip};

const LONGEST_LINK: u64 = 4096;
const DEEPEST_ENTRY: usize = 64;

/// How much may be unpacked. One that is passed to several calls caps them together.
#[derive(Clone, Debug)]
pub struct Budget {
    most_entries: usize,
    most_bytes: ByteSize,
    largest_entry: ByteSize,
    entries: usize,
    bytes: u64,
}

/// Reads as a sentence after the archive's name.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("is not a zip file that can be read: {0}")]
    Unreadable(#[from] ZipError),
    #[error("is not a tar file that can be read: {0}")]
    UnreadableTar(io::Error),
    #[error("holds {0:?}, whose name is too long")]
    LongName(String),
    #[error("holds {0:?}, which leads outside it")]
    Outside(String),
    #[error("holds {0:?}, which is over {DEEPEST_ENTRY} folders deep")]
    TooDeep(String),
    #[error("holds {0:?} twice; if its names are not UTF-8, name their code page with --encoding")]
    Twice(String),
    #[error("holds over {0} files and folders")]
    TooManyEntries(usize),
    #[error("unpacks to over {0}")]
    TooLarge(ByteSize),
    #[error("holds {0:?}, which unpacks to over {1}")]
    EntryTooLarge(String, ByteSize),
    #[error("holds {0:?}, which is damaged: {1}")]
    Damaged(String, io::Error),
    /// The host's fault, such as a full disk, and not the archive's.
    #[error("holds {0:?}, which cannot be written: {1}")]
    Unwritable(String, io::Error),
}

impl Budget {
    /// Folders count as entries, whether the archive lists them or only implies them.
    pub fn new(most_entries: usize, most_bytes: ByteSize) -> Self {
        Self { most_entries, most_bytes, largest_entry: most_bytes, entries: 0, bytes: 0 }
    }

    /// For an archive of many people's files, so that one huge file affects only its owner.
    pub fn with_largest_entry(self, largest_entry: ByteSize) -> Self {
        Self { largest_entry, ..self }
    }

    fn spend_entry(&mut self) -> Result<(), ArchiveError> {
        self.entries += 1;
        if self.entries > self.most_entries {
            return Err(ArchiveError::TooManyEntries(self.most_entries));
        }
        Ok(())
    }

    fn admit(&self, name: &str, bytes: u64) -> Result<(), ArchiveError> {
        if self.largest_entry < self.most_bytes && bytes > self.largest_entry.as_bytes() {
            Err(ArchiveError::EntryTooLarge(name.to_owned(), self.largest_entry))
        } else if bytes > self.bytes_left() {
            Err(ArchiveError::TooLarge(self.most_bytes))
        } else {
            Ok(())
        }
    }

    fn bytes_left(&self) -> u64 {
        self.most_bytes.as_bytes().saturating_sub(self.bytes)
    }
}

/// Unpacks `zip` into `folder`, which must be new or empty. Names that are not UTF-8 are
/// in `encoding`. A link that leads outside refuses the archive. After an error the folder may hold
/// some of the files, but no link.
pub fn unpack(
    zip: &Path,
    folder: &Path,
    encoding: &'static Encoding,
    budget: &mut Budget,
) -> Result<(), ArchiveError> {
    fs::create_dir_all(folder).map_err(|cause| write_error(Path::new("."), cause))?;
    let mut pending_links = Vec::new();
    let is_wanted = |name: &str| !matches!(place_of(name), Ok(None));
    scan_zip(zip, encoding, &is_wanted, &mut |name, entry| {
        let Some(relative) = place_of(name)? else { return Ok(()) };
        if let Entry::Folder = entry {
            return make_folders(folder, &relative, budget);
        }
        budget.spend_entry()?;
        make_folders(folder, relative.parent().unwrap_or(Path::new("")), budget)?;
        match entry {
            Entry::File { content, size, is_program } => {
                write_file(content, size, &folder.join(&relative), name, is_program, budget)?;
            }
            Entry::Link(content) => {
                let target = decode_name(&start_of(content, LONGEST_LINK, name)?, encoding, false);
                pending_links.push((relative, PathBuf::from(target)));
            }
            Entry::Faulty(error) => return Err(error),
            _ => {}
        }
        Ok(())
    })?;
    make_links(folder, &pending_links).inspect_err(|_| {
        let made = pending_links.iter().map(|(link, _)| folder.join(link));
        made.filter(|link| link.is_symlink()).for_each(|link| drop(fs::remove_file(link)));
    })
}

/// The names of the files in `zip`, as [`unpack`] would give them, without unpacking any.
pub fn file_names(zip: &Path, encoding: &'static Encoding) -> Result<Vec<String>, ArchiveError> {
    let mut names = Vec::new();
    scan_zip(zip, encoding, &|_| false, &mut |name, _| {
        let is_file = !name.ends_with('/') && !paths::is_below_system_name(name);
        names.extend(is_file.then(|| name.to_owned()));
        Ok(())
    })?;
    Ok(names)
}

/// The contents of the wanted files in `zip`, which may come to `limit` in all.
pub fn read(
    zip: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    limit: ByteSize,
) -> Result<Vec<Vec<u8>>, ArchiveError> {
    let (mut files, mut left) = (Vec::new(), limit.as_bytes());
    scan_zip(zip, UTF_8, is_wanted, &mut |name, entry| match entry {
        Entry::File { content, .. } => {
            let bytes = start_of(content, left + 1, name)?;
            left = left.checked_sub(bytes.len() as u64).ok_or(ArchiveError::TooLarge(limit))?;
            files.push(bytes);
            Ok(())
        }
        Entry::Faulty(error) => Err(error),
        _ => Ok(()),
    })?;
    Ok(files)
}

pub fn comment(zip: &Path) -> Option<Vec<u8>> {
    Some(open_zip(zip).ok()?.comment().to_vec())
}

fn start_of(content: &mut dyn Read, most: u64, name: &str) -> Result<Vec<u8>, ArchiveError> {
    let mut bytes = Vec::new();
    let read = content.take(most).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| ArchiveError::Damaged(name.to_owned(), cause))
}

/// Where an entry goes, if it is wanted.
fn place_of(name: &str) -> Result<Option<PathBuf>, ArchiveError> {
    let parts: Vec<_> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let has_drive = matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    if parts.is_empty() {
        Ok(None)
    } else if name.starts_with('/') || has_drive || parts.contains(&"..") {
        Err(ArchiveError::Outside(name.to_owned()))
    } else if parts.len() > DEEPEST_ENTRY {
        Err(ArchiveError::TooDeep(text::clip(name, 80)))
    } else {
        Ok((!paths::is_below_system_name(name)).then(|| parts.iter().collect()))
    }
}

fn make_folders(base: &Path, relative: &Path, budget: &mut Budget) -> Result<(), ArchiveError> {
    let mut path = base.to_path_buf();
    for part in relative {
        path.push(part);
        if !path.is_dir() {
            budget.spend_entry()?;
            fs::create_dir(&path).map_err(|cause| write_error(relative, cause))?;
        }
    }
    Ok(())
}

/// The size that an entry states may be a lie, so the bytes are counted as they come.
fn write_file(
    content: &mut dyn Read,
    stated_size: u64,
    path: &Path,
    name: &str,
    is_executable: bool,
    budget: &mut Budget,
) -> Result<(), ArchiveError> {
    budget.admit(name, stated_size)?;
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(if is_executable { 0o755 } else { 0o644 });
    let mut file = options.open(path).map_err(|it| write_error(name.as_ref(), it))?;
    let copied = io::copy(
        &mut content.take(budget.bytes_left().min(budget.largest_entry.as_bytes()) + 1),
        &mut file,
    );
    let written = file.metadata().map_or(0, |metadata| metadata.len());
    let admitted = budget.admit(name, written);
    budget.bytes += written;
    let result = admitted.and(copied.map(drop).map_err(|cause| write_error(name.as_ref(), cause)));
    result.inspect_err(|_| drop(fs::remove_file(path)))
}

fn write_error(relative: &Path, cause: io::Error) -> ArchiveError {
    let name = relative.display().to_string();
    match cause.kind() {
        io::ErrorKind::AlreadyExists => ArchiveError::Twice(name),
        io::ErrorKind::InvalidFilename => ArchiveError::Damaged(name, cause),
        _ if cause.raw_os_error().is_none() => ArchiveError::Damaged(name, cause),
        _ => ArchiveError::Unwritable(name, cause),
    }
}

fn make_links(base: &Path, links: &[(PathBuf, PathBuf)]) -> Result<(), ArchiveError> {
    let outside = |link: &Path| ArchiveError::Outside(link.display().to_string());
    for (link, target) in links {
        let depth = link.iter().count() - 1;
        let ends_at = target.components().try_fold(depth, |depth, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        });
        ends_at.ok_or_else(|| outside(link))?;
        symlink(target, base.join(link)).map_err(|cause| write_error(link, cause))?;
    }
    // Links that each seem to stay inside can lead out through one another.
    let leads_out = |link: &Path| !paths::lies_in(&base.join(link), base);
    links.iter().find(|(link, _)| leads_out(link)).map_or(Ok(()), |(link, _)| Err(outside(link)))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::SimpleFileOptions;

    use super::*;

    /// Holds a file of 600 bytes and a link to it.
    fn sample(folder: &Path) -> PathBuf {
        let path = folder.join("sample.zip");
        let mut writer = zip::ZipWriter::new(fs::File::create(&path).unwrap());
        writer.start_file("file", SimpleFileOptions::default()).unwrap();
        writer.write_all(&[0; 600]).unwrap();
        writer.add_symlink("link", "file", SimpleFileOptions::default()).unwrap();
        writer.finish().unwrap();
        path
    }

    #[test]
    fn one_budget_caps_several_archives() {
        let folder = tempfile::tempdir().unwrap();
        let zip = sample(folder.path());
        let into =
            |name, budget: &mut Budget| unpack(&zip, &folder.path().join(name), UTF_8, budget);
        let mut few_bytes = Budget::new(100, ByteSize::kib(1));
        into("a", &mut few_bytes).unwrap();
        assert!(matches!(into("b", &mut few_bytes), Err(ArchiveError::TooLarge(_))));
        let mut few_entries = Budget::new(3, ByteSize::mib(1));
        into("c", &mut few_entries).unwrap();
        assert!(matches!(into("d", &mut few_entries), Err(ArchiveError::TooManyEntries(3))));
    }

    #[test]
    fn a_link_is_made_by_unpacking_and_never_by_extracting() {
        let folder = tempfile::tempdir().unwrap();
        let (zip, mut budget) = (sample(folder.path()), Budget::new(9, ByteSize::mib(1)));
        unpack(&zip, &folder.path().join("tree"), UTF_8, &mut budget).unwrap();
        assert!(folder.path().join("tree/link").is_symlink());
        let flat = folder.path().join("flat");
        let members =
            Extraction::new(&zip, UTF_8, &mut budget).into_folder(&flat, |_| Treatment::Take);
        assert!(matches!(members.unwrap()["link"], Extracted::Other));
        assert_eq!(flat.read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_name_is_decoded_before_it_is_split() {
        assert_eq!(decode_name(b"\x95\x5c\\a", encoding_rs::SHIFT_JIS, true), "表/a");
        let decomposed = "\u{1112}\u{1169}\u{11bc}".as_bytes();
        assert_eq!(decode_name(decomposed, encoding_rs::GBK, true), "홍");
    }
}
