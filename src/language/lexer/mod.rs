//! Splits a source in any language into tokens, by that language's [`Syntax`].
//!
//! It never fails and takes linear time. Every character but ASCII white space lies in exactly one
//! token, and a string or comment that is not closed ends with its line or with the source.

mod code;
mod here_document;
mod outline;
mod syntax;
#[cfg(test)]
mod tests;
mod uses;

use std::collections::VecDeque;
use std::ops::Range;

pub use code::Code;
pub use outline::Outline;
use syntax::Quote;
pub use syntax::{Syntax, WordSet};
pub use uses::{Owner, Uses};

const OPERATORS: [&str; 24] = [
    "<<=", ">>=", "...", "->", "=>", "::", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>",
];
const LONGEST_TAG: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Name,
    Number,
    /// With its quotes. Code inside a string, as in `f"{x}"`, has tokens of its own.
    String,
    Comment,
    /// An operator, a bracket, or any other character.
    Symbol,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes.
    pub range: Range<usize>,
    /// Where it starts, from 1. A line ends with LF, CRLF or CR.
    pub line: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Keyword | Kind::Name)
    }
}

pub fn tokens<'a>(source: &'a str, syntax: &'a Syntax) -> impl Iterator<Item = Token<'a>> {
    let mut opens_text = [false; 256];
    let quotes = syntax.strings.iter().flat_map(|quote| quote.open.iter());
    let openers = quotes.chain(syntax.comments.iter().map(|comment| comment.open.as_str()));
    for first in openers.filter_map(|open| open.bytes().next()) {
        opens_text[usize::from(first)] = true;
    }
    Lexer {
        source,
        syntax,
        opens_text,
        at: 0,
        line: 1,
        follows_value: false,
        suspended: Vec::new(),
        announced: VecDeque::new(),
    }
}

struct Lexer<'a> {
    source: &'a str,
    syntax: &'a Syntax,
    /// Whether a string or a comment can start with each byte.
    opens_text: [bool; 256],
    at: usize,
    line: usize,
    follows_value: bool,
    /// The strings whose inner code is being read, innermost last.
    suspended: Vec<OpenString<'a>>,
    /// The here-documents that start on the next line.
    announced: VecDeque<OpenString<'a>>,
}

struct OpenString<'a> {
    quote: &'a Quote,
    close: String,
    /// The brackets that its inner code has opened.
    depth: usize,
    /// It has no escapes and no code, whatever its quote says.
    is_literal: bool,
    /// Its inner code lies between a shell's backquotes.
    is_backquoted: bool,
}

impl<'a> OpenString<'a> {
    fn new(quote: &'a Quote, close: String) -> Self {
        Self { quote, close, depth: 0, is_literal: false, is_backquoted: false }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let line_before = self.line;
        let rest = &self.source[self.at..];
        self.advance(rest.len() - rest.trim_ascii_start().len());
        if self.line > line_before {
            while self.suspended.pop_if(|string| !string.quote.multiline).is_some() {}
        }
        let (start, line, rest) = (self.at, self.line, &self.source[self.at..]);
        let first = rest.chars().next()?;
        let (kind, length) =
            match (line > line_before).then(|| self.announced.pop_front()).flatten() {
                Some(document) => match here_document::ending(rest, &document.close) {
                    Some(length) => (Kind::String, length),
                    None => (Kind::String, self.read_string(document, rest, 0)),
                },
                None => self.read(rest, first),
            };
        let text = &rest[..length];
        self.advance(length);
        self.follows_value = match kind {
            Kind::Comment => self.follows_value,
            Kind::Symbol => matches!(text, ")" | "]" | "++" | "--"),
            Kind::Keyword => false,
            Kind::Name | Kind::Number | Kind::String => true,
        };
        Some(Token { kind, text, range: start..self.at, line })
    }
}

impl<'a> Lexer<'a> {
    fn advance(&mut self, length: usize) {
        let bytes = self.source.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        self.line += (self.at..self.at + length).filter(ends_line).count();
        self.at += length;
    }

    /// The kind and length of the token that `rest` starts with.
    fn read(&mut self, rest: &'a str, first: char) -> (Kind, usize) {
        if let Some(string) = self.suspended.last_mut() {
            match first {
                '(' | '[' | '{' => string.depth += 1,
                ')' | ']' | '}' if string.depth > 0 => string.depth -= 1,
                _ => {
                    let ends_code = |it: &mut OpenString| match it.is_backquoted {
                        true => first == '`',
                        false => matches!(first, ')' | '}'),
                    };
                    if let Some(string) = self.suspended.pop_if(ends_code) {
                        return (Kind::String, self.read_string(string, rest, 1));
                    }
                }
            }
        }
        if self.opens_text[usize::from(rest.as_bytes()[0])] {
            // The `#` of `f"{x:#x}"` opens no comment.
            if let Some(length) = self.suspended.is_empty().then(|| self.comment(rest)).flatten() {
                return (Kind::Comment, length);
            }
            if let Some(length) = self.announce_document(rest) {
                return (Kind::Symbol, length);
            }
            if let Some((string, opening)) = self.open_string(rest) {
                return (Kind::String, self.read_string(string, rest, opening));
            }
        }
        if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            return (Kind::Number, number_length(rest));
        }
        if is_in_word(first) {
            let word = leading(rest, is_in_word);
            let is_keyword = self.syntax.keywords.contains(word);
            return (if is_keyword { Kind::Keyword } else { Kind::Name }, word.len());
        }
        (Kind::Symbol, self.symbol_length(rest).unwrap_or(first.len_utf8()))
    }

    fn symbol_length(&self, rest: &str) -> Option<usize> {
        match rest.as_bytes() {
            [b'\\', b'"' | b'\'' | b'\\', ..] => Some(2),
            [_, second, ..] if second.is_ascii_punctuation() => {
                let operators = self.syntax.operators.iter().chain(OPERATORS);
                operators.filter(|it| rest.starts_with(it)).map(str::len).max()
            }
            _ => None,
        }
    }

    fn comment(&self, rest: &str) -> Option<usize> {
        let follows_space =
            self.source[..self.at].chars().next_back().is_none_or(char::is_whitespace);
        let comment = self.syntax.comments.iter().find(|it| {
            !it.open.is_empty() && rest.starts_with(&it.open) && (follows_space || !it.after_space)
        })?;
        let (mut at, mut depth) = (comment.open.len(), 1);
        if comment.close.is_empty() {
            return Some(at + leading(&rest[at..], |c| c != '\n' && c != '\r').len());
        }
        while depth > 0 && at < rest.len() {
            if rest[at..].starts_with(&comment.close) {
                (at, depth) = (at + comment.close.len(), depth - 1);
            } else if comment.nests && rest[at..].starts_with(&comment.open) {
                (at, depth) = (at + comment.open.len(), depth + 1);
            } else {
                at += first_length(&rest[at..]);
            }
        }
        Some(at)
    }

    /// The length of the opening of a here-document, if one starts here.
    fn announce_document(&mut self, rest: &str) -> Option<usize> {
        let quote = self.syntax.strings.iter().find(|it| it.here_document)?;
        let opening =
            here_document::opening(&self.source[..self.at], rest, quote.open.iter().next()?)?;
        let document = OpenString::new(quote, opening.word.to_owned());
        self.announced.push_back(OpenString { is_literal: opening.is_literal, ..document });
        Some(opening.length)
    }

    /// The string that starts here, and the length of its opening.
    fn open_string(&self, rest: &str) -> Option<(OpenString<'a>, usize)> {
        let quotes = self
            .syntax
            .strings
            .iter()
            .filter(|it| !(it.here_document || it.after_operator && self.follows_value));
        let mut openers = quotes.flat_map(|quote| quote.open.iter().map(move |open| (quote, open)));
        openers.find_map(|(quote, open)| {
            if open.as_bytes().first() != rest.as_bytes().first() {
                return None;
            }
            let (inside, close) = after_opening(rest, open, &quote.close)?;
            let is_character =
                || inside.starts_with('\\') || inside[first_length(inside)..].starts_with(&close);
            (!quote.character || is_character())
                .then(|| (OpenString::new(quote, close), rest.len() - inside.len()))
        })
    }

    /// Reads on from `at`, to the string's end or to the start of code inside it.
    fn read_string(&mut self, string: OpenString<'a>, rest: &str, mut at: usize) -> usize {
        let Quote { escape, code, multiline, here_document, .. } = string.quote;
        let (escape, close) = (escape.as_deref().unwrap_or("\\"), string.close.as_str());
        let (escape, code) = if string.is_literal { ("", "") } else { (escape, code.as_str()) };
        while at < rest.len() {
            let here = &rest[at..];
            let escaped = here.strip_prefix(escape).filter(|_| !escape.is_empty());
            if let Some(escaped) = escaped.filter(|it| escape != close || it.starts_with(close)) {
                let length = if escaped.starts_with("\r\n") { 2 } else { first_length(escaped) };
                at += escape.len() + length;
            } else if !here_document && here.starts_with(close) {
                return at + close.len();
            } else if let Some(next_line) = here.strip_prefix('\n').filter(|_| *here_document)
                && let Some(length) = here_document::ending(next_line, close)
            {
                return at + 1 + length;
            } else if code == "$(" && here.starts_with('`') {
                self.suspended.push(OpenString { is_backquoted: true, ..string });
                return at + 1;
            } else if code == "{" && here.starts_with("{{") {
                at += 2;
            } else if !code.is_empty() && here.starts_with(code) {
                self.suspended.push(OpenString { is_backquoted: false, ..string });
                return at + code.len();
            } else if !multiline && here.starts_with(['\n', '\r']) {
                break;
            } else {
                at += first_length(here);
            }
        }
        at
    }
}

/// What follows `open` at the start of `rest`, and the text that will close it.
fn after_opening<'a>(rest: &'a str, open: &str, close: &str) -> Option<(&'a str, String)> {
    for placeholder in ["{tag}", "{#}"] {
        let Some((before, after)) = open.split_once(placeholder) else { continue };
        let rest = rest.strip_prefix(before)?;
        let is_in_tag = |byte: &u8| match placeholder {
            "{#}" => *byte == b'#',
            _ => byte.is_ascii_alphanumeric() || *byte == b'_',
        };
        let (tag, rest) =
            rest.split_at(rest.bytes().take(LONGEST_TAG).take_while(is_in_tag).count());
        let is_empty = before.is_empty() && after.is_empty();
        return Some((
            rest.strip_prefix(after).filter(|_| !is_empty)?,
            close.replace(placeholder, tag),
        ));
    }
    Some((rest.strip_prefix(open)?, close.to_owned()))
}

/// Takes in `0x1F`, `1e-9`, `10ULL` and `1'000`, but not the dots of `1..5` or `1.max(2)`.
fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let belongs = |&at: &usize| {
        let next = bytes.get(at + 1).copied().unwrap_or(b' ');
        match bytes[at] {
            b'.' => next != b'.' && !next.is_ascii_alphabetic(),
            b'\'' => next.is_ascii_digit() || is_hex && next.is_ascii_hexdigit(),
            b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E') && next.is_ascii_digit(),
            other => other.is_ascii_alphanumeric() || other == b'_',
        }
    };
    1 + (1..bytes.len()).take_while(belongs).count()
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn leading(text: &str, is_wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !is_wanted(c)).unwrap_or(text.len())]
}

fn first_length(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

/// The position of the bracket that closes the one at `open`.
pub fn closing(code: &[Token], open: usize) -> Option<usize> {
    let (opener, mut depth) = (code.get(open)?.text, 0_usize);
    let closer = if opener == "(" { ")" } else { "}" };
    (open..code.len()).find(|&at| {
        depth = (depth + usize::from(code[at].text == opener))
            .saturating_sub(usize::from(code[at].text == closer));
        depth == 0
    })
}
