//! Buffered reading with bounded lookahead and cheap seeks to bytes that are still in memory.

use std::io::{self, Read, Seek, SeekFrom};

use super::fold::Folding;
use crate::base::units::ByteSize;

/// The most of one token or line that is looked at in one go.
pub const PIECE: usize = 64 * 1024;
/// Most outputs are tiny, so the buffer starts small and grows each time it fills.
const FIRST_BUFFER: usize = 512;
const LARGEST_BUFFER: usize = 2 * PIECE;

/// Unlike `u8::is_ascii_whitespace`, this includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whitespace that does not end a line.
pub fn is_blank(byte: u8) -> bool {
    is_space(byte) && byte != b'\n'
}

/// A character, or one byte that is not UTF-8.
pub type Character = Result<char, u8>;

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub struct Stream<'a> {
    source: &'a mut dyn Source,
    buffer: Vec<u8>,
    /// The offset in the source of the buffer's first byte.
    base: u64,
    /// `buffer[next..filled]` is read but not consumed.
    next: usize,
    filled: usize,
    exhausted: bool,
    folding: Folding,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a mut (impl Read + Seek)) -> io::Result<Self> {
        source.rewind()?;
        let buffer = vec![0; FIRST_BUFFER];
        Ok(Self {
            source,
            buffer,
            base: 0,
            next: 0,
            filled: 0,
            exhausted: false,
            folding: Folding::None,
        })
    }

    /// Changes how letters read from now on. The stream must be moved before it is read again.
    pub fn fold(&mut self, folding: Folding) -> io::Result<()> {
        if std::mem::replace(&mut self.folding, folding) != folding {
            self.source.rewind()?;
            (self.base, self.next, self.filled, self.exhausted) = (0, 0, 0, false);
        }
        Ok(())
    }

    pub fn offset(&self) -> u64 {
        self.base + self.next as u64
    }

    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        if (self.base..=self.base + self.filled as u64).contains(&offset) {
            self.next = (offset - self.base) as usize;
        } else {
            self.source.seek(SeekFrom::Start(offset))?;
            (self.base, self.next, self.filled, self.exhausted) = (offset, 0, 0, false);
        }
        Ok(())
    }

    pub fn consume(&mut self, count: usize) {
        self.next += count;
    }

    /// All the buffered bytes: `least` or more unless the stream ends. `least` is at most a piece.
    #[inline]
    pub fn fill(&mut self, least: usize) -> io::Result<&[u8]> {
        while self.filled - self.next < least && !self.exhausted {
            self.read_more()?;
        }
        Ok(&self.buffer[self.next..self.filled])
    }

    fn read_more(&mut self) -> io::Result<()> {
        if self.filled == self.buffer.len() {
            self.buffer.copy_within(self.next.., 0);
            (self.base, self.filled, self.next) = (self.offset(), self.filled - self.next, 0);
            self.buffer.resize((self.buffer.len() * 16).min(LARGEST_BUFFER), 0);
        }
        let (offset, room) = (self.base + self.filled as u64, &mut self.buffer[self.filled..]);
        let read = match self.folding {
            Folding::None => self.source.read(room),
            folding => folding.read_at(self.source, offset, room),
        };
        match read {
            Ok(0) => self.exhausted = true,
            Ok(count) => self.filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.fill(1)?.first().copied())
    }

    /// Moves to `offset` and shows the next `count` bytes, or as many as there are.
    pub fn bytes_at(&mut self, offset: u64, count: usize) -> io::Result<&[u8]> {
        self.seek(offset)?;
        let bytes = self.fill(count)?;
        Ok(&bytes[..count.min(bytes.len())])
    }

    /// All of it from its start, or `None` if that is more than `most`.
    pub fn whole(&mut self, most: ByteSize) -> io::Result<Option<Vec<u8>>> {
        if !self.bytes_at(most.as_bytes(), 1)?.is_empty() {
            return Ok(None);
        }
        self.seek(0)?;
        let mut whole = Vec::new();
        while let bytes @ [_, ..] = self.fill(1)? {
            whole.extend_from_slice(bytes);
            self.next = self.filled;
        }
        Ok(Some(whole))
    }

    /// The offset after the last byte that is not whitespace.
    pub fn end_of_text(&mut self) -> io::Result<u64> {
        self.seek(0)?;
        let mut end = 0;
        while self.skip(is_space)?.is_some() {
            self.skip(|byte| !is_space(byte))?;
            end = self.offset();
        }
        Ok(end)
    }

    /// Consumes the bytes that pass the test, and shows the one after them.
    pub fn skip(&mut self, test: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let bytes = self.fill(1)?;
            let count = bytes.iter().take_while(|&&byte| test(byte)).count();
            let (stop, ended) = (bytes.get(count).copied(), bytes.is_empty());
            self.consume(count);
            if stop.is_some() || ended {
                return Ok(stop);
            }
        }
    }

    /// Consumes up to the next whitespace. The token may go on if the result is a whole `PIECE`.
    pub fn token_piece(&mut self) -> io::Result<&[u8]> {
        self.piece(|bytes| bytes.iter().position(|&byte| is_space(byte)))
    }

    /// Consumes up to the next LF. The line may go on if the result is a whole `PIECE`.
    pub fn line_piece(&mut self) -> io::Result<&[u8]> {
        self.piece(|bytes| memchr::memchr(b'\n', bytes))
    }

    fn piece(&mut self, find_end: impl Fn(&[u8]) -> Option<usize>) -> io::Result<&[u8]> {
        let mut length = 0;
        while length < PIECE {
            let bytes = self.fill(length + 1)?;
            let unseen = &bytes[length..bytes.len().min(PIECE)];
            let end = find_end(unseen);
            length += end.unwrap_or(unseen.len());
            if end.is_some() || unseen.is_empty() {
                break;
            }
        }
        self.consume(length);
        Ok(&self.buffer[self.next - length..self.next])
    }

    pub fn character(&mut self) -> io::Result<Option<Character>> {
        let bytes = self.fill(4)?;
        let Some(chunk) = bytes[..bytes.len().min(4)].utf8_chunks().next() else { return Ok(None) };
        let character = chunk.valid().chars().next().ok_or(bytes[0]);
        self.consume(character.map_or(1, char::len_utf8));
        Ok(Some(character))
    }
}

/// One place in each stream.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Offsets {
    pub expected: u64,
    pub actual: u64,
}

impl Offsets {
    pub fn plus(self, count: u64) -> Self {
        Self { expected: self.expected + count, actual: self.actual + count }
    }
}

pub struct Pair<'a> {
    pub expected: Stream<'a>,
    pub actual: Stream<'a>,
}

impl Pair<'_> {
    pub fn offsets(&self) -> Offsets {
        Offsets { expected: self.expected.offset(), actual: self.actual.offset() }
    }

    pub fn seek(&mut self, to: Offsets) -> io::Result<()> {
        self.expected.seek(to.expected)?;
        self.actual.seek(to.actual)
    }

    pub fn fold(&mut self, folding: Folding) -> io::Result<()> {
        self.expected.fold(folding)?;
        self.actual.fold(folding)
    }

    pub fn consume(&mut self, expected: usize, actual: usize) {
        self.expected.consume(expected);
        self.actual.consume(actual);
    }

    /// Consumes from both streams what `common` counts in their next bytes, until it counts none.
    pub fn skip_common(&mut self, common: impl Fn(&[u8], &[u8]) -> usize) -> io::Result<()> {
        loop {
            match common(self.expected.fill(1)?, self.actual.fill(1)?) {
                0 => return Ok(()),
                count => self.consume(count, count),
            }
        }
    }
}
