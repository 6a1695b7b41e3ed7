//! Goes through the entries of a zip or tar file, which is told by its content.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use super::{ArchiveError, decoded_names, open};
use crate::base::text;
use crate::base::units::ByteSize;

const GZIP_START: &[u8] = b"\x1f\x8b";
const TAR_MARK: (usize, &[u8]) = (257, b"ustar");
/// The library holds an entry's headers in memory, however long they claim to be.
const LONGEST_TAR_HEADERS: ByteSize = ByteSize::mib(1);
const MOST_TAR_ENTRIES: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    Tar,
    GzippedTar,
}

pub enum Entry<'a> {
    Folder,
    /// With the size that it states.
    File(&'a mut dyn Read, u64),
    /// A link or a special file.
    Other,
    /// It was not wanted.
    Unread,
    Faulty(ArchiveError),
}

pub struct Archive<'a> {
    pub path: &'a Path,
    pub format: Format,
    /// Of the names that are not UTF-8.
    pub encoding: &'static Encoding,
    /// A tar file has no index, so even unwanted entries must be read through.
    pub longest_tar: ByteSize,
}

type Visit<'v> = dyn FnMut(&str, Entry) -> Result<(), ArchiveError> + 'v;

impl Format {
    pub fn of(path: &Path) -> Self {
        let mut start = Vec::new();
        // Opening a named pipe would wait for ever. What cannot be read fails later, as a zip.
        if path.is_file() {
            let _ = File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
        }
        let (at, mark) = TAR_MARK;
        let is_named_tar = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tar"));
        if start.starts_with(GZIP_START) {
            Self::GzippedTar
        } else if start.starts_with(b"PK\x03\x04") {
            Self::Zip
        } else if start.get(at..).is_some_and(|rest| rest.starts_with(mark)) || is_named_tar {
            Self::Tar
        } else {
            Self::Zip
        }
    }
}

impl Archive<'_> {
    /// A folder's name ends in `/`.
    pub fn scan(
        &self,
        is_wanted: &dyn Fn(&str) -> bool,
        visit: &mut Visit,
    ) -> Result<(), ArchiveError> {
        if self.format == Format::Zip {
            return self.scan_zip(is_wanted, visit);
        }
        let file = BufReader::new(File::open(self.path).map_err(ArchiveError::UnreadableTar)?);
        if self.format == Format::GzippedTar {
            self.scan_tar(MultiGzDecoder::new(file), is_wanted, visit)
        } else {
            self.scan_tar(file, is_wanted, visit)
        }
    }

    fn scan_zip(
        &self,
        is_wanted: &dyn Fn(&str) -> bool,
        visit: &mut Visit,
    ) -> Result<(), ArchiveError> {
        let mut archive = open(self.path)?;
        for (index, name) in decoded_names(&archive, self.encoding)?.iter().enumerate() {
            if !is_wanted(name) {
                visit(name, Entry::Unread)?;
            } else if name.ends_with('/') {
                visit(name, Entry::Folder)?;
            } else {
                match archive.by_index(index) {
                    Ok(entry) if entry.is_symlink() => visit(name, Entry::Other)?,
                    Ok(mut entry) => {
                        let size = entry.size();
                        visit(name, Entry::File(&mut entry, size))?;
                    }
                    Err(error) => visit(name, Entry::Faulty(error.into()))?,
                }
            }
        }
        Ok(())
    }

    fn scan_tar(
        &self,
        stream: impl Read,
        is_wanted: &dyn Fn(&str) -> bool,
        visit: &mut Visit,
    ) -> Result<(), ArchiveError> {
        let end = Cell::new(LONGEST_TAR_HEADERS.as_bytes());
        let mut archive = tar::Archive::new(Bounded { stream, position: 0, end: &end });
        for (nth, entry) in archive.entries().map_err(ArchiveError::UnreadableTar)?.enumerate() {
            let mut entry = entry.map_err(ArchiveError::UnreadableTar)?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            let entry_end = entry.raw_file_position().saturating_add(size);
            if entry_end > self.longest_tar.as_bytes() {
                return Err(ArchiveError::TooLarge(self.longest_tar));
            } else if nth == MOST_TAR_ENTRIES {
                return Err(ArchiveError::TooManyEntries(MOST_TAR_ENTRIES));
            }
            // The holes of a sparse file are not in the stream.
            let stored =
                if kind.is_gnu_sparse() { entry.header().entry_size().unwrap_or(0) } else { size };
            end.set(entry.raw_file_position() + stored.min(size) + LONGEST_TAR_HEADERS.as_bytes());

            let raw = entry.path_bytes();
            let decoded = text::decode(&raw, self.encoding).text;
            let mut name = text::composed(&decoded).replace('\\', "/");
            if kind.is_dir() && !name.ends_with('/') {
                name.push('/');
            }
            if kind.is_pax_global_extensions() {
                continue;
            } else if !is_wanted(&name) {
                visit(&name, Entry::Unread)?;
            } else if name.ends_with('/') {
                visit(&name, Entry::Folder)?;
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                visit(&name, Entry::File(&mut entry, size))?;
            } else {
                visit(&name, Entry::Other)?;
            }
        }
        // The checksum of a gzip stream comes after its last byte.
        let rest = io::copy(&mut archive.into_inner(), &mut io::sink());
        rest.map(drop).map_err(ArchiveError::UnreadableTar)
    }
}

/// Fails once it has been read past `end`, which its owner moves on from entry to entry.
struct Bounded<'a, R> {
    stream: R,
    position: u64,
    end: &'a Cell<u64>,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position > self.end.get() {
            return Err(io::Error::other(format!(
                "it has over {LONGEST_TAR_HEADERS} between two files"
            )));
        }
        let count = self.stream.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
