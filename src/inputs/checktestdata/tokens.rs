//! Cuts a script into words, literals and symbols.

use std::ops::Range;

use super::integer::Integer;
use super::real::{Notation, Real};
use super::value::Value;
use super::{Error, Result};

/// Longer ones first.
const SYMBOLS: &[&str] = &[
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "=", "+", "-", "*", "/", "%", "^", "(", ")",
    "[", "]", ",",
];

pub struct Token {
    /// `None` for a word or a symbol.
    pub literal: Option<Value>,
    pub span: Range<usize>,
    pub line: u32,
}

pub fn split(script: &str) -> Result<Vec<Token>> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = script[at..].chars().next() {
        let rest = &script[at..];
        let (length, literal) = match first {
            '#' => (rest.find('\n').unwrap_or(rest.len()), None),
            _ if first.is_whitespace() => (first.len_utf8(), None),
            _ => token(rest, first).map_err(|error| error.at_line(line))?,
        };
        if first != '#' && !first.is_whitespace() {
            tokens.push(Token { literal, span: at..at + length, line });
        }
        line += rest[..length].matches('\n').count() as u32;
        at += length;
    }
    Ok(tokens)
}

/// The length of the token that `text` starts with, and its value.
fn token(text: &str, first: char) -> Result<(usize, Option<Value>)> {
    let bytes = text.as_bytes();
    match first {
        '"' => string(bytes).map(|(length, value)| (length, Some(value))),
        '0'..='9' => number(bytes).map(|(length, value)| (length, Some(value))),
        'a'..='z' | 'A'..='Z' => Ok((
            bytes.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count(),
            None,
        )),
        _ => match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => Ok((symbol.len(), None)),
            None if "'“”‘’".contains(first) => {
                Err(Error::script(format!("{first} cannot start a string; use a plain \"")))
            }
            None => Err(Error::script(format!("{first:?} has no meaning here"))),
        },
    }
}

pub fn leading_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|it| it.is_ascii_digit()).count()]
}

/// Unlike a number in the input, this may end in a point, as `2.` does.
fn number(text: &[u8]) -> Result<(usize, Value)> {
    let mut notation = Notation { whole: leading_digits(text), ..Notation::default() };
    let mut at = notation.whole.len();
    if text.get(at) == Some(&b'.') {
        notation.decimals = leading_digits(&text[at + 1..]);
        at += 1 + notation.decimals.len();
    }
    if let Some(b'e' | b'E') = text.get(at) {
        let start = at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-')));
        notation.exponent = leading_digits(&text[start..]);
        notation.exponent_is_negative = text[start - 1] == b'-';
        if !notation.exponent.is_empty() {
            at = start + notation.exponent.len();
        }
    }
    if at == notation.whole.len() {
        return Ok((at, Value::Integer(Integer::from_digits(notation.whole, false)?)));
    }
    Ok((at, Real::written(notation)?.into()))
}

fn string(text: &[u8]) -> Result<(usize, Value)> {
    let (mut bytes, mut at) = (Vec::new(), 1);
    loop {
        let (length, byte) = match text[at..] {
            [] => return Err(Error::script("this string has no closing \"")),
            [b'"', ..] => return Ok((at + 1, Value::Text(bytes.into()))),
            [b'\\', b'0'..=b'7', ..] => {
                let digits =
                    text[at + 1..].iter().take(3).take_while(|it| matches!(it, b'0'..=b'7'));
                let code = digits.clone().fold(0, |code, digit| code * 8 + u32::from(digit - b'0'));
                let byte = u8::try_from(code)
                    .map_err(|_| Error::script(format!("the escape \\{code:o} is over \\377")))?;
                (1 + digits.count(), Some(byte))
            }
            [b'\\', b'\n', ..] => (2, None),
            [b'\\', b'n', ..] => (2, Some(b'\n')),
            [b'\\', b't', ..] => (2, Some(b'\t')),
            [b'\\', b'r', ..] => (2, Some(b'\r')),
            [b'\\', b'b', ..] => (2, Some(8)),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (2, Some(byte)),
            [byte, ..] => (1, Some(byte)),
        };
        bytes.extend(byte);
        at += length;
    }
}
