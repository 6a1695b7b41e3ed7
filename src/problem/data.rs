//! Reads test data as a clean file would read, leaving the original alone.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::SpooledTempFile;

use crate::base::units::ByteSize;
use crate::sandbox;

const CHUNK_BYTES: usize = 64 << 10;
const LARGEST_HELD_IN_MEMORY: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    /// Unless it is `binary`, a byte order mark, UTF-16 and other line ends than LF are undone.
    File {
        path: &'a Path,
        binary: bool,
    },
    Bytes(&'a [u8]),
}

impl Data<'_> {
    /// Errors name the file.
    pub fn copy_to(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => out.write_all(bytes),
            Self::File { path, binary } => copy_file(path, binary, out).map_err(|cause| {
                io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
            }),
        }
    }

    /// A copy to give a program as stdin: seekable, mappable and unchangeable.
    pub fn sealed(self) -> io::Result<File> {
        self.sealed_in(sandbox::anonymous_file()?)
    }

    /// Like [`Self::sealed`], in an anonymous file that is still empty.
    pub fn sealed_in(self, mut file: File) -> io::Result<File> {
        self.copy_to(&mut file)?;
        sandbox::seal(&file)?;
        file.rewind()?;
        Ok(file)
    }

    /// A copy to compare with.
    pub fn open(self) -> io::Result<SpooledTempFile> {
        let mut copy = SpooledTempFile::new(LARGEST_HELD_IN_MEMORY);
        self.copy_to(&mut copy)?;
        copy.rewind()?;
        Ok(copy)
    }

    /// As it is stored; zero if that cannot be told.
    pub fn size(self) -> ByteSize {
        ByteSize::bytes(match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { path, .. } => path.metadata().map_or(0, |metadata| metadata.len()),
        })
    }

    /// The first `most` bytes, or as many as can be read.
    pub fn start(self, most: usize) -> Vec<u8> {
        let mut bytes = vec![0; most];
        let mut rest = bytes.as_mut_slice();
        // Filling the slice ends the copy with an error.
        let _ = self.copy_to(&mut rest);
        let length = most - rest.len();
        bytes.truncate(length);
        bytes
    }

    pub fn digest(self) -> io::Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        self.copy_to(&mut hasher)?;
        Ok(hasher.finalize())
    }
}

fn copy_file(path: &Path, binary: bool, out: &mut impl Write) -> io::Result<()> {
    let mut file = File::open(path)?;
    if binary {
        return io::copy(&mut file, out).map(drop);
    }
    let chunk = (file.metadata()?.len() as usize).clamp(64, CHUNK_BYTES);
    let mut options = DecodeReaderBytesBuilder::new();
    options.utf8_passthru(true).strip_bom(true);
    copy_without_crlf(options.build_with_buffer(file, vec![0; chunk])?, out, chunk)
}

fn copy_without_crlf(mut text: impl Read, out: &mut impl Write, chunk: usize) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(chunk + 2);
    let mut ends_lines_with_cr = None;
    loop {
        let at_end = text.by_ref().take(chunk as u64 + 1).read_to_end(&mut buffer)? <= chunk;
        // Beside other line ends, a CR by itself is data. An editor may have added a last LF.
        let is_line_end = *ends_lines_with_cr.get_or_insert_with(|| {
            let start = buffer.trim_ascii_end();
            memchr::memchr(b'\n', start).is_none() && memchr::memchr(b'\r', start).is_some()
        });
        if memchr::memchr(b'\r', &buffer).is_some() {
            let mut kept = 0;
            for at in 0..buffer.len() {
                let is_dropped = buffer[at] == b'\r' && buffer.get(at + 1) == Some(&b'\n');
                buffer[kept] = buffer[at];
                kept += usize::from(!is_dropped);
            }
            buffer.truncate(kept);
        }
        // A CR at the end of the chunk waits to see what follows it.
        let ready = buffer.len() - usize::from(!at_end && buffer.last() == Some(&b'\r'));
        if is_line_end {
            buffer[..ready].iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
        out.write_all(&buffer[..ready])?;
        if at_end {
            return Ok(());
        }
        buffer.drain(..ready);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]
        #[test]
        fn crlf_becomes_lf_wherever_the_chunks_end(text in "[\r\na]{0,40}", chunk in 1..8usize) {
            let (text, mut out) = (format!("\n{text}"), Vec::new());
            copy_without_crlf(text.as_bytes(), &mut out, chunk).unwrap();
            prop_assert_eq!(out, text.replace("\r\n", "\n").into_bytes());
        }
    }
}
