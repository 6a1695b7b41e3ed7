//! Says in one printable line what differs.

use std::io;

use super::criteria::Criteria;
use super::number::Number;
use super::ordered::Mismatch;
use super::stream::{Character, Offsets, Pair, Stream, is_space};
use super::unordered::OddLines;

/// The most bytes of a token that are quoted before its first difference.
const LEAD: u64 = 20;
/// A quotation is cut at this many bytes, once it has shown the difference.
const LENGTH: usize = 40;

/// Where a quotation stops.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Token,
    /// Blanks, then one token or the line's end.
    Gap,
    Line,
    Until(u64),
}

pub fn for_mismatch(
    pair: &mut Pair,
    criteria: &Criteria,
    mismatch: &Mismatch,
) -> io::Result<String> {
    let at = mismatch.at;
    let (from, extent) = mismatch.tokens.map_or((at, Extent::Gap), |from| (from, Extent::Token));
    let expected = quote(&mut pair.expected, from.expected, at.expected, extent)?;
    let actual = quote(&mut pair.actual, from.actual, at.actual, extent)?;
    let error = match mismatch.tokens {
        Some(starts) => numeric_error(pair, criteria, starts)?,
        None => None,
    };
    Ok(match (expected.as_str(), actual.as_str(), error) {
        (_, "", _) => format!("output ended early, expected \"{expected}\""),
        ("", _, _) => format!("extra output \"{actual}\""),
        (r"\n", _, _) if !actual.ends_with(r"\n") => {
            format!("expected the end of the line, got \"{actual}\"")
        }
        (_, r"\n", _) if !expected.ends_with(r"\n") => {
            format!("expected \"{expected}\", got the end of the line")
        }
        (_, _, None) => format!("expected \"{expected}\", got \"{actual}\""),
        (_, _, Some(error)) => format!("expected \"{expected}\", got \"{actual}\", off by {error}"),
    })
}

pub fn for_odd_lines(pair: &mut Pair, odd: &OddLines) -> io::Result<String> {
    let line = |stream, at: Option<u64>| at.map(|at| quote(stream, at, at, Extent::Line));
    let missing = line(&mut pair.expected, odd.missing).transpose()?;
    let surplus = line(&mut pair.actual, odd.surplus).transpose()?;
    Ok(match (missing, surplus) {
        (Some(missing), Some(surplus)) => {
            format!("extra line \"{surplus}\", missing line \"{missing}\"")
        }
        (Some(missing), None) => format!("missing line \"{missing}\""),
        (None, Some(surplus)) => format!("extra line \"{surplus}\""),
        (None, None) => "the lines differ, in whatever order".to_owned(),
    })
}

/// How far apart two numbers under a tolerance are, to three digits, if a float can tell.
fn numeric_error(
    pair: &mut Pair,
    criteria: &Criteria,
    starts: Offsets,
) -> io::Result<Option<super::Tolerance>> {
    pair.seek(starts)?;
    let (expected, actual) = (pair.expected.token_piece()?, pair.actual.token_piece()?);
    let error = || {
        criteria.margin_for(&Number::parse(expected)?, &Number::parse(actual)?)?;
        distance(str::from_utf8(expected).ok()?, str::from_utf8(actual).ok()?)
    };
    Ok(error())
}

pub fn distance(expected: &str, actual: &str) -> Option<super::Tolerance> {
    let error = (expected.parse::<f64>().ok()? - actual.parse::<f64>().ok()?).abs();
    format!("{error:.2e}").parse().ok().filter(|_| error > 0.0)
}

pub fn quote_span(stream: &mut Stream, start: u64, end: u64) -> io::Result<String> {
    quote(stream, start, start, Extent::Until(end))
}

pub fn quote_line(stream: &mut Stream, start: u64, focus: u64) -> io::Result<String> {
    quote(stream, start, focus, Extent::Line)
}

/// Escapes the text from `start`, cut so that it is short and shows the byte at `focus`.
fn quote(stream: &mut Stream, start: u64, focus: u64, mut extent: Extent) -> io::Result<String> {
    let mut text = String::new();
    stream.seek(start.max(focus.saturating_sub(LEAD)))?;
    if stream.offset() > start {
        text.push('…');
        // At most three bytes continue a character that began before the cut.
        let continues = |byte: &&u8| (0x80..0xC0).contains(*byte);
        let partial = stream.fill(3)?.iter().take(3).take_while(continues).count();
        stream.consume(partial);
    }
    while let Some(byte) = stream.peek()? {
        match extent {
            Extent::Until(end) if stream.offset() >= end => break,
            Extent::Token if is_space(byte) => break,
            Extent::Line if matches!(stream.fill(2)?, [b'\n', ..] | [b'\r', b'\n', ..]) => break,
            Extent::Gap if byte == b'\n' => return Ok(text + r"\n"),
            Extent::Gap if !is_space(byte) => extent = Extent::Token,
            _ => {}
        }
        if text.len() >= LENGTH && stream.offset() > focus {
            text.push('…');
            break;
        }
        text.extend(stream.character()?.map(escape));
    }
    Ok(text)
}

fn escape(character: Character) -> String {
    match character {
        Ok('\'') => "'".to_owned(),
        // The Hangul fillers and the blank Braille cell count as printable, but show nothing.
        Ok(blank @ ('\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}')) => {
            blank.escape_unicode().to_string()
        }
        Ok(character) => character.escape_debug().to_string(),
        Err(byte) => format!("\\x{byte:02X}"),
    }
}
