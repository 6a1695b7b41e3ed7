//! Goes through the entries of a zip or tar file, which is told by its content.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::ArchiveError;
use crate::base::text;
use crate::base::units::ByteSize;

const UTF_8_NAME_FLAG: u16 = 1 << 11;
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
    /// The size is the one that it states.
    File {
        content: &'a mut dyn Read,
        size: u64,
        is_program: bool,
    },
    /// A zip's link, whose content is its target.
    Link(&'a mut dyn Read),
    /// A tar file's link or special file.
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
            return scan_zip(self.path, self.encoding, is_wanted, visit);
        }
        let mut file = BufReader::new(File::open(self.path).map_err(ArchiveError::UnreadableTar)?);
        if self.format == Format::GzippedTar {
            self.scan_tar(&mut MultiGzDecoder::new(file), is_wanted, visit)
        } else {
            self.scan_tar(&mut file, is_wanted, visit)
        }
    }

    fn scan_tar(
        &self,
        stream: &mut dyn Read,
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

            let mut name = decode_name(&entry.path_bytes(), self.encoding, false);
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
                visit(&name, Entry::File { content: &mut entry, size, is_program: false })?;
            } else {
                visit(&name, Entry::Other)?;
            }
        }
        // The checksum of a gzip stream comes after its last byte.
        let rest = io::copy(&mut archive.into_inner(), &mut io::sink());
        rest.map(drop).map_err(ArchiveError::UnreadableTar)
    }
}

pub fn open_zip(path: &Path) -> Result<ZipArchive<BufReader<File>>, ZipError> {
    // Opening a named pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file").into());
    }
    ZipArchive::new(BufReader::new(File::open(path)?))
}

pub fn scan_zip(
    path: &Path,
    encoding: &'static Encoding,
    is_wanted: &dyn Fn(&str) -> bool,
    visit: &mut Visit,
) -> Result<(), ArchiveError> {
    let mut archive = open_zip(path)?;
    let mut entries = (0..archive.len()).flat_map(|index| archive.by_index_data(index));
    let uses_code_page = entries.any(|it| str::from_utf8(it.name_raw()).is_err());
    for index in 0..archive.len() {
        let listed = archive.by_index_data(index)?;
        let is_flagged = listed.flags().as_u16() & UTF_8_NAME_FLAG != 0;
        let name = &decode_name(listed.name_raw(), encoding, uses_code_page && !is_flagged);
        if !is_wanted(name) {
            visit(name, Entry::Unread)?;
        } else if name.ends_with('/') {
            visit(name, Entry::Folder)?;
        } else {
            match archive.by_index(index) {
                Ok(mut entry) if entry.is_symlink() => visit(name, Entry::Link(&mut entry))?,
                Ok(mut entry) => {
                    let is_program = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
                    visit(
                        name,
                        Entry::File { size: entry.size(), is_program, content: &mut entry },
                    )?;
                }
                Err(error) => visit(name, Entry::Faulty(error.into()))?,
            }
        }
    }
    Ok(())
}

/// A name that is valid UTF-8 is taken as such, since many packers do not flag it. But some pairs of
/// bytes in an Asian code page are valid too, so there `others_use_code_page` decides.
pub fn decode_name(raw: &[u8], code_page: &'static Encoding, others_use_code_page: bool) -> String {
    let is_in_pairs = !code_page.is_single_byte() && raw.iter().all(|&byte| byte < 0xe0);
    let is_utf8 = str::from_utf8(raw).is_ok() && !(others_use_code_page && is_in_pairs);
    let name = if is_utf8 { UTF_8 } else { code_page }.decode_without_bom_handling(raw).0;
    // The second byte of a character can look like a backslash, so this comes after decoding.
    text::composed(&name).replace('\\', "/")
}

/// Fails once it has been read past `end`, which its owner moves on from entry to entry.
struct Bounded<'a> {
    stream: &'a mut dyn Read,
    position: u64,
    end: &'a Cell<u64>,
}

impl Read for Bounded<'_> {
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
