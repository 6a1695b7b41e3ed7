//! Cuts out the lines around a difference.

use std::io;

use serde::{Deserialize, Serialize};

use super::position::{LINES_BEFORE, Position};
use super::stream::{PIECE, Pair, Stream};
use crate::base::units::ByteSize;

/// An input, an answer or an output up to this size is shown uncut.
pub const SHOWN_WHOLE: ByteSize = ByteSize::kib(4);
const LINES_AFTER: u64 = 3;
/// The characters shown of a long line.
const WIDTH: u64 = 60;
/// A difference up to this column is shown with the start of its line.
const NEAR_START: u64 = 44;
/// Bounds a line of wide characters, yet leaves room for `NEAR_START` of them.
const MAX_LINE_BYTES: usize = 180;

/// A few lines around a difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The number of the first line in `text`, from 1.
    pub first_line: u64,
    /// The lines with their own terminators, `\xNN` for bytes that are not UTF-8, and `…` at cuts.
    /// Control characters are left as they are.
    pub text: String,
    /// How many lines follow those.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_lines: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// The expected and the actual excerpt.
pub fn around(
    pair: &mut Pair,
    expected: &Position,
    actual: &Position,
) -> io::Result<(Excerpt, Excerpt)> {
    let hidden = |column| if column <= NEAR_START { 0 } else { column - 1 - WIDTH / 2 };
    // One window for both keeps equal lines equal in a diff, but it has to show both differences.
    let shared = hidden(actual.column);
    let fits = (shared + 1..=shared + NEAR_START).contains(&expected.column);
    Ok((
        cut(&mut pair.expected, expected, if fits { shared } else { hidden(expected.column) })?,
        cut(&mut pair.actual, actual, shared)?,
    ))
}

pub fn whole(pair: &mut Pair) -> io::Result<Option<(Excerpt, Excerpt)>> {
    let of = |stream: &mut Stream| {
        let text = stream.whole(SHOWN_WHOLE)?.and_then(|it| String::from_utf8(it).ok());
        io::Result::Ok(text.map(|text| Excerpt { first_line: 1, text, more_lines: 0 }))
    };
    Ok(of(&mut pair.expected)?.zip(of(&mut pair.actual)?))
}

fn cut(stream: &mut Stream, position: &Position, hidden: u64) -> io::Result<Excerpt> {
    let first_line = position.line.saturating_sub(LINES_BEFORE as u64).max(1);
    let mut text = String::new();
    stream.seek(position.context_start)?;
    for _ in first_line..=position.line + LINES_AFTER {
        let start = stream.offset();
        let (end, terminator) = find_line_end(stream)?;
        stream.seek(start)?;
        text += &window(stream, end, hidden)?;
        text += terminator;
        stream.seek(end + terminator.len() as u64)?;
    }
    let (mut more_lines, mut is_line_open) = (0, false);
    while let bytes @ [.., last] = stream.fill(1)? {
        (more_lines, is_line_open) =
            (more_lines + memchr::memchr_iter(b'\n', bytes).count() as u64, *last != b'\n');
        let length = bytes.len();
        stream.consume(length);
    }
    Ok(Excerpt { first_line, text, more_lines: more_lines + u64::from(is_line_open) })
}

/// The offset and the text of this line's terminator.
fn find_line_end(stream: &mut Stream) -> io::Result<(u64, &'static str)> {
    let mut last = None;
    while let piece @ [.., byte] = stream.line_piece()? {
        last = Some(*byte);
        if piece.len() < PIECE {
            break;
        }
    }
    Ok(match (last, stream.peek()?) {
        (_, None) => (stream.offset(), ""),
        (Some(b'\r'), _) => (stream.offset() - 1, "\r\n"),
        _ => (stream.offset(), "\n"),
    })
}

/// The characters that follow the first `hidden` ones, up to the offset `end`.
fn window(stream: &mut Stream, end: u64, hidden: u64) -> io::Result<String> {
    let mut text = String::new();
    let mut passed = 0;
    while stream.offset() < end {
        if passed == hidden + WIDTH || text.len() >= MAX_LINE_BYTES {
            text.push('…');
            break;
        }
        match stream.character()? {
            None => break,
            Some(_) if passed < hidden => text.extend((passed == 0).then_some('…')),
            Some(Ok(character)) => text.push(character),
            Some(Err(byte)) => text += &format!("\\x{byte:02X}"),
        }
        passed += 1;
    }
    Ok(text)
}
