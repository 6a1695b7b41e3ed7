//! Splits text into words, numbers and single other characters.

use std::io;

use crate::compare::stream::{PIECE, Stream};

pub const MINUS_SIGN: &[u8] = "\u{2212}".as_bytes();
/// Stands for a byte that is not UTF-8, which is most likely part of a letter in some code page.
const UNKNOWN_LETTER: char = '\u{4e00}';

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// Letters, with any digits that are joined to them.
    Word,
    Number,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Lexeme {
    pub kind: Kind,
    /// The start of a very long one is replaced by its hash.
    pub text: Vec<u8>,
    pub start: u64,
    pub end: u64,
    /// Whether there is no word boundary before it, and after it.
    pub is_joined: [bool; 2],
}

pub struct Scanner<'s, 'a> {
    pub stream: &'s mut Stream<'a>,
    previous: char,
    /// The offsets still ahead at which the text starts anew, as it does after a read.
    breaks: &'s [u64],
    /// The one that [`Self::advance`] last read.
    pub lexeme: Lexeme,
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub fn from_start(stream: &'s mut Stream<'a>) -> io::Result<Self> {
        Self::with_breaks(stream, &[])
    }

    pub fn with_breaks(stream: &'s mut Stream<'a>, breaks: &'s [u64]) -> io::Result<Self> {
        stream.seek(0)?;
        Ok(Self { stream, previous: '\n', breaks, lexeme: Lexeme::default() })
    }

    /// Gives `false` at the end of the stream.
    pub fn advance(&mut self) -> io::Result<bool> {
        while let [next, later @ ..] = self.breaks
            && *next <= self.stream.offset()
        {
            (self.previous, self.breaks) = ('\n', later);
        }
        let Some((first, length)) = self.peek()? else { return Ok(false) };
        self.lexeme.text.clear();
        self.lexeme.start = self.stream.offset();
        self.lexeme.is_joined[0] = joins(self.previous) && joins(first);
        self.lexeme.kind = if self.pass_number()? {
            Kind::Number
        } else if first.is_alphabetic() {
            self.pass_word()?;
            Kind::Word
        } else {
            self.take(length, first)?;
            Kind::Other
        };
        self.lexeme.end = self.stream.offset();
        let next = self.peek()?;
        self.lexeme.is_joined[1] = joins(self.previous) && next.is_some_and(|it| joins(it.0));
        Ok(true)
    }

    /// Passes `[-] (1 | .5 | 1.5) [(e|E) [+-] digits]`, if that is next.
    fn pass_number(&mut self) -> io::Result<bool> {
        let previous = self.previous;
        let ahead = self.ahead(MINUS_SIGN.len() + 2)?;
        let sign = match ahead {
            _ if previous.is_ascii_digit() => 0,
            [b'-', ..] => 1,
            _ if ahead.starts_with(MINUS_SIGN) => MINUS_SIGN.len(),
            _ => 0,
        };
        // A point that ends a sentence, or a row of dots, does not start a number.
        let may_start_with_point = sign > 0 || !(previous.is_alphanumeric() || previous == '.');
        match ahead[sign..] {
            [b'0'..=b'9', ..] => {}
            [b'.', b'0'..=b'9', ..] if may_start_with_point => {}
            _ => return Ok(false),
        }
        self.take_with_digits(sign)?;
        if let [b'.', b'0'..=b'9', ..] = self.ahead(2)? {
            self.take_with_digits(1)?;
        }
        match self.ahead(3)? {
            [b'e' | b'E', b'0'..=b'9', ..] => self.take_with_digits(1)?,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => self.take_with_digits(2)?,
            _ => {}
        }
        Ok(true)
    }

    fn pass_word(&mut self) -> io::Result<()> {
        while let Some((next, length)) = self.peek()? {
            let is_inner_point =
                self.previous.is_ascii_digit() && matches!(self.ahead(2)?, [b'.', b'0'..=b'9', ..]);
            if next.is_alphabetic() || next.is_ascii_digit() && joins(self.previous) {
                self.take(length, next)?;
            } else if is_inner_point {
                self.take_with_digits(1)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// `least` or more bytes, unless the stream ends or a break comes first.
    #[inline]
    fn ahead(&mut self, least: usize) -> io::Result<&[u8]> {
        let room = self.breaks.first().map_or(u64::MAX, |next| next - self.stream.offset());
        let bytes = self.stream.fill(least)?;
        Ok(&bytes[..room.min(bytes.len() as u64) as usize])
    }

    /// The next character and its length in bytes.
    #[inline]
    fn peek(&mut self) -> io::Result<Option<(char, usize)>> {
        Ok(match self.ahead(4)? {
            [byte @ ..0x80, ..] => Some((char::from(*byte), 1)),
            bytes => bytes[..bytes.len().min(4)].utf8_chunks().next().map(|chunk| {
                chunk.valid().chars().next().map_or((UNKNOWN_LETTER, 1), |it| (it, it.len_utf8()))
            }),
        })
    }

    /// Takes `lead` bytes and all the digits after them.
    fn take_with_digits(&mut self, lead: usize) -> io::Result<()> {
        self.take(lead, '0')?;
        while let [b'0'..=b'9', ..] = self.ahead(1)? {
            self.take(1, '0')?;
        }
        Ok(())
    }

    /// Takes `length` bytes, of which `last` stands for the last character.
    #[inline]
    fn take(&mut self, length: usize, last: char) -> io::Result<()> {
        let text = &mut self.lexeme.text;
        if text.len() >= PIECE {
            *text = format!("#{}", blake3::hash(text)).into_bytes();
        }
        text.extend_from_slice(&self.stream.fill(length)?[..length]);
        self.stream.consume(length);
        self.previous = last;
        Ok(())
    }
}

/// Scripts without letter case, such as Chinese, put no space between a word and a number.
fn joins(character: char) -> bool {
    matches!(character, '0'..='9' | '_') || character.is_lowercase() || character.is_uppercase()
}
