//! Reads input tokens, either in any layout (to solve) or in the exact one (to validate).

use std::ops::RangeInclusive;

/// How many characters of the offending text an error quotes.
const QUOTED_CHARS: usize = 24;

/// Where and how an input departs from its problem's format.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: expected {expected}, found {found}")]
pub struct InputError {
    line: usize,
    expected: String,
    found: String,
}

type Result<T> = std::result::Result<T, InputError>;
type Allowed = RangeInclusive<u32>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Any run of blanks separates tokens.
    Lenient,
    /// Single spaces, LF after every line, no leading zeros.
    Strict,
}

pub struct Reader<'a> {
    input: &'a [u8],
    position: usize,
    layout: Layout,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a [u8], layout: Layout) -> Self {
        Self { input, position: 0, layout }
    }

    /// A line that holds one integer.
    pub fn integer_line(&mut self, what: &str, range: Allowed) -> Result<u32> {
        self.integer_then(b'\n', what, &range)
    }

    /// `side` lines of `side` integers, in reading order.
    pub fn square(&mut self, side: usize, what: &str, range: Allowed) -> Result<Vec<u32>> {
        let mut values = Vec::with_capacity(side * side);
        for _ in 0..side {
            for column in 1..=side {
                let separator = if column == side { b'\n' } else { b' ' };
                values.push(match self.plain_integer_then(separator, &range) {
                    Some(value) => value,
                    None => self.integer_then(separator, what, &range)?,
                });
            }
        }
        Ok(values)
    }

    /// A line that holds one word. It is an error unless it `fits`.
    pub fn word_line(
        &mut self,
        expected: &str,
        fits: impl FnOnce(&[u8]) -> bool,
    ) -> Result<&'a [u8]> {
        let word = self.peek_token();
        if !fits(word) {
            return Err(self.unexpected(expected.to_owned()));
        }
        self.position += word.len();
        self.separator(b'\n')?;
        Ok(word)
    }

    /// Checks that nothing is left.
    pub fn finish(&mut self) -> Result<()> {
        self.skip_optional_blanks();
        match self.rest() {
            [] => Ok(()),
            _ => Err(self.unexpected("the end of the input".to_owned())),
        }
    }

    /// An error about what has been read so far, placed on the line of the last token.
    pub fn reject(&self, expected: &str, found: &str) -> InputError {
        let line = line_after(self.input[..self.position].trim_ascii_end());
        InputError { line, expected: expected.to_owned(), found: found.to_owned() }
    }

    /// The common case, which is right in either layout: a canonical integer of up to seven digits
    /// and its separator. Works on all digits at once, as a branch on their count mispredicts.
    fn plain_integer_then(&mut self, separator: u8, range: &Allowed) -> Option<u32> {
        const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let bytes = self.rest().first_chunk::<8>()?;
        let digits = u64::from_le_bytes(*bytes) ^ (EACH_BYTE * u64::from(b'0'));
        let above_nine = (digits | digits.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xf0);
        let length = above_nine.trailing_zeros() as usize / 8;
        if length == 0 || bytes.get(length) != Some(&separator) {
            return None;
        }
        let padded = digits << (64 - 8 * length);
        let pairs = (padded * 10 + (padded >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let value = (fours * 10_000 + (fours >> 32)) as u32;
        if has_leading_zero(&bytes[..length]) || !range.contains(&value) {
            return None;
        }
        self.position += length + 1;
        Some(value)
    }

    fn integer_then(&mut self, separator: u8, what: &str, range: &Allowed) -> Result<u32> {
        let token = self.peek_token();
        let Some(value) = decimal(token).filter(|value| range.contains(value)) else {
            let (least, most) = (range.start(), range.end());
            return Err(self.unexpected(format!("{what} (an integer from {least} to {most})")));
        };
        if self.layout == Layout::Strict && has_leading_zero(token) {
            return Err(self.unexpected(format!("{what} without leading zeros")));
        }
        self.position += token.len();
        self.separator(separator)?;
        Ok(value)
    }

    fn separator(&mut self, separator: u8) -> Result<()> {
        if self.rest().first() == Some(&separator) {
            self.position += 1;
        } else if self.layout == Layout::Strict {
            let name = if separator == b' ' { "a space" } else { "the end of the line" };
            return Err(self.unexpected(name.to_owned()));
        }
        Ok(())
    }

    fn peek_token(&mut self) -> &'a [u8] {
        self.skip_optional_blanks();
        leading_token(self.rest())
    }

    fn skip_optional_blanks(&mut self) {
        if self.layout == Layout::Lenient {
            while let Some(length) = leading_blank(self.rest()) {
                self.position += length;
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.input[self.position..]
    }

    #[cold]
    fn unexpected(&self, expected: String) -> InputError {
        let rest = self.rest();
        let found = match rest {
            [] => return self.reject(&expected, "the end of the input"),
            [b'\n', ..] => "the end of the line".to_owned(),
            [b' ', ..] => "a space".to_owned(),
            _ => quote(
                leading_blank(rest).map_or_else(|| leading_token(rest), |length| &rest[..length]),
            ),
        };
        InputError { line: line_after(&self.input[..self.position]), expected, found }
    }
}

fn line_after(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count() + 1
}

/// The length in bytes of the blank that `text` starts with, counting those that web pages and
/// editors slip into pasted text.
fn leading_blank(text: &[u8]) -> Option<usize> {
    match text {
        [b' ' | b'\t'..=b'\r', ..] => Some(1),
        [] | [..=0x7f, ..] => None,
        _ => {
            let first = text[..text.len().min(3)].utf8_chunks().next()?.valid().chars().next()?;
            let zero_width = matches!(first, '\u{200b}' | '\u{feff}');
            (first.is_whitespace() || zero_width).then_some(first.len_utf8())
        }
    }
}

fn leading_token(text: &[u8]) -> &[u8] {
    let end = (0..text.len()).find(|&end| leading_blank(&text[end..]).is_some());
    &text[..end.unwrap_or(text.len())]
}

fn decimal(token: &[u8]) -> Option<u32> {
    let append =
        |value: u32, &byte: &u8| value.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    token.iter().try_fold(0, append).filter(|_| !token.is_empty())
}

fn has_leading_zero(digits: &[u8]) -> bool {
    matches!(digits, [b'0', _, ..])
}

fn quote(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let shown: String = text.chars().take(QUOTED_CHARS).collect();
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    format!("{shown:?}{ellipsis}")
}
