//! Tells the cause of a difference. Hints are fixed texts, so they cannot leak a secret test.

use std::io;

use memchr::memmem;

use super::criteria::{Criteria, Spacing};
use super::fold::Folding;
use super::lenient;
use super::margin::Margin;
use super::number::Number;
use super::ordered::{self, Mismatch};
use super::rule::{Dialect, Mode, Rule};
use super::stream::{Offsets, Pair, is_space};
use super::unordered::{self, LineKey};
use crate::base::message::Note;

type Hint = Option<&'static str>;

/// How many bytes from the difference on are searched for a cause.
const NEARBY: usize = 256;

/// May leave the streams folded.
pub fn find(
    pair: &mut Pair,
    rule: &Rule,
    criteria: &Criteria,
    mismatch: &Mismatch,
    same_tokens: bool,
) -> io::Result<Vec<Note>> {
    let only = |text| Ok(vec![Note::for_anyone(text)]);
    if same_tokens {
        return only(spacing(pair, criteria, mismatch)?);
    }
    if let Some(hint) = encoding(pair)? {
        return only(hint);
    }
    let (expected, actual) = nearby(pair, mismatch.tokens.unwrap_or(mismatch.at))?;
    if let Some(hint) = invisible(expected, actual) {
        return only(hint);
    }
    let prompted =
        has_prompt(expected, actual) || may_have_prompt(actual) && lenient::holds_answer(pair);
    if !rule.is_unordered() && unordered::same_lines(pair, LineKey::Trimmed)? {
        return only("the lines are right but in another order");
    }
    pair.fold(Folding::Unicode)?;
    if ordered::agree(pair, criteria)?
        || rule.is_unordered() && unordered::same_lines(pair, LineKey::Trimmed)?
    {
        return Ok(letter_case(rule));
    }
    if prompted {
        let cause = "a prompt or label seems to come before the answer: print only the answer";
        return Ok(with_remedy(
            rule,
            cause,
            "compare = \"contains\" or \"numbers\" allows prompts",
        ));
    }
    // Without an order, the tokens that met need not belong together.
    let Some(starts) = mismatch.tokens.filter(|_| !rule.is_unordered()) else { return Ok(vec![]) };
    pair.seek(starts)?;
    let expected = Number::parse(pair.expected.token_piece()?);
    let actual = Number::parse(pair.actual.token_piece()?);
    Ok(expected.zip(actual).map(|(e, a)| numbers(rule, &e, &a)).unwrap_or_default())
}

pub fn letter_case(rule: &Rule) -> Vec<Note> {
    let mut hints =
        with_remedy(rule, "only the letter case differs", "to accept that, try --ignore-case");
    hints.truncate(if rule.mode == Mode::Exact { 1 } else { 2 });
    hints
}

/// Only the staff can change the comparison, and a package's own rule is not theirs to change.
fn with_remedy(rule: &Rule, cause: &str, remedy: &str) -> Vec<Note> {
    let remedy = (rule.dialect == Dialect::Own).then(|| Note::for_staff(remedy));
    [Note::for_anyone(cause)].into_iter().chain(remedy).collect()
}

fn spacing(pair: &mut Pair, criteria: &Criteria, mismatch: &Mismatch) -> io::Result<&'static str> {
    let by_lines = Criteria { spacing: Spacing::Lines, ..*criteria };
    if criteria.spacing == Spacing::Exact && ordered::agree(pair, &by_lines)? {
        let (expected, actual) = nearby(pair, mismatch.at)?;
        return Ok(line_ends(expected, actual));
    }
    let (expected, actual) = nearby(pair, Offsets::default())?;
    let has_lone_cr =
        |start: &[u8]| start.windows(2).any(|bytes| bytes[0] == b'\r' && !is_space(bytes[1]));
    Ok(if has_lone_cr(actual) {
        "only the spacing differs: a lone CR does not end a line"
    } else if has_lone_cr(expected) {
        "only the spacing differs: the expected output has a lone CR, which ends no line"
    } else {
        "only the spacing or the line breaks differ"
    })
}

fn nearby<'a>(pair: &'a mut Pair, at: Offsets) -> io::Result<(&'a [u8], &'a [u8])> {
    Ok((pair.expected.bytes_at(at.expected, NEARBY)?, pair.actual.bytes_at(at.actual, NEARBY)?))
}

/// Names a difference that `lines` would ignore, given the bytes from it on.
fn line_ends(expected: &[u8], actual: &[u8]) -> &'static str {
    match (expected, actual) {
        ([b'\n', ..], [b'\r', b'\n', ..]) => "line ends differ: the output has CRLF instead of LF",
        ([b'\r', b'\n', ..], [b'\n', ..]) => "line ends differ: the output has LF instead of CRLF",
        (b"\n" | b"\r\n", []) => "the last newline is missing",
        ([], [b'\n', ..] | [b'\r', b'\n', ..]) => "the output has an extra newline at the end",
        ([b'\n', ..] | [b'\r', b'\n', ..], []) => "newlines are missing at the end",
        _ => "trailing blanks differ at the end of a line",
    }
}

/// Looks at the first bytes of both streams.
pub fn encoding(pair: &mut Pair) -> io::Result<Hint> {
    let (expected, actual) = nearby(pair, Offsets::default())?;
    let is_utf16 = |start: &[u8]| {
        matches!(
            start,
            [0xFF, 0xFE, ..]
                | [0xFE, 0xFF, ..]
                | [1..=255, 0, 1..=255, 0, ..]
                | [0, 1..=255, 0, 1..=255, ..]
        )
    };
    let has_bom = |start: &[u8]| start.starts_with("\u{feff}".as_bytes());
    Ok(match (is_utf16(expected), is_utf16(actual), has_bom(expected), has_bom(actual)) {
        (false, true, ..) => Some("the output seems to be UTF-16: print UTF-8"),
        (true, false, ..) => Some("the expected output seems to be UTF-16"),
        (.., false, true) => Some("the output starts with a byte order mark (BOM)"),
        (.., true, false) => Some("the expected output starts with a byte order mark (BOM)"),
        _ => None,
    })
}

fn invisible(expected: &[u8], actual: &[u8]) -> Hint {
    let only_in_actual = |needle: &str| {
        let is_in = |bytes| memmem::find(bytes, needle.as_bytes()).is_some();
        is_in(first_token(actual)) && !is_in(expected)
    };
    [
        ("\0", "the output contains a NUL byte"),
        ("\u{a0}", "the output contains a no-break space, which is not whitespace"),
        ("\u{202f}", "the output contains a narrow no-break space, which is not whitespace"),
        ("\u{200b}", "the output contains a zero-width space"),
        ("\u{feff}", "the output contains a byte order mark (BOM)"),
    ]
    .into_iter()
    .find_map(|(needle, hint)| only_in_actual(needle).then_some(hint))
}

fn is_mark(byte: &u8) -> bool {
    b":?>=".contains(byte)
}

/// Whether the output has words and then a closing mark.
fn may_have_prompt(actual: &[u8]) -> bool {
    let first = actual.iter().find(|&&byte| !is_space(byte));
    first.is_some_and(|&byte| byte.is_ascii_alphabetic() || !byte.is_ascii() || byte == b'>')
        && actual.iter().any(is_mark)
}

/// Whether the token that was due comes after a prompt.
fn has_prompt(expected: &[u8], actual: &[u8]) -> bool {
    let answer = first_token(expected);
    // Where marks are expected too, they are part of the answer's format.
    let expects_marks = expected.iter().take_while(|&&byte| byte != b'\n').any(is_mark);
    let is_due = actual.split(is_mark).skip(1).any(|rest| first_token(rest) == answer);
    may_have_prompt(actual) && !expects_marks && !answer.is_empty() && is_due
}

fn first_token(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| is_space(byte)).find(|token| !token.is_empty()).unwrap_or_default()
}

pub fn numbers(rule: &Rule, expected: &Number, actual: &Number) -> Vec<Note> {
    let is_real = !expected.is_integer || !actual.is_integer;
    let cause = if Margin::default().admits(expected, actual) {
        "the numbers are equal but written differently"
    } else if is_real && Margin::ROUNDING.admits(expected, actual) {
        "the numbers are very close: check how many digits are printed, and how they are rounded"
    } else {
        return Vec::new();
    };
    match is_real && rule.absolute.is_none() {
        true => with_remedy(rule, cause, "to accept that, try --tolerance"),
        false => vec![Note::for_anyone(cause)],
    }
}
