//! Reduces a program to what a disguise leaves alone: its tokens, without names, literals, comments,
//! imports or layout.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::unused;
use crate::language::config::Config;
use crate::language::lexer::{self, Kind, Syntax, Token};
use crate::record::SourceText;

/// The length of an n-gram of masked tokens.
pub const LONG_GRAM: usize = 8;
/// The length of an n-gram that keeps numbers and the names of members and library types.
const SHORT_GRAM: usize = 4;
/// What can be added or removed without changing a beginner's program.
const OPTIONAL: [&str; 11] = [
    "{",
    "}",
    ";",
    "public",
    "private",
    "protected",
    "static",
    "final",
    "const",
    "register",
    "inline",
];
const SHORTEST_TELLING_TEXT: usize = 10;

/// The hash of some tokens in a row.
pub type Gram = u64;

pub struct Symbol {
    pub masked: u64,
    detailed: u64,
    /// The index of its source.
    pub file: usize,
    pub line: usize,
}

pub struct Shape<'a> {
    pub symbols: Vec<Symbol>,
    /// Its comments and strings, but for short ones.
    pub texts: Vec<&'a str>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn gram(symbols: impl Iterator<Item = u64>) -> Gram {
    symbols
        .fold(0, |gram, symbol| (gram.rotate_left(23) ^ symbol).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl<'a> Shape<'a> {
    /// Without the functions that are never called.
    pub fn of(sources: &'a [SourceText], config: &'a Config) -> Self {
        let mut mains = sources.iter().map(|it| config.syntax_of(it.name.as_ref()).main.as_deref());
        Self::reached_from(mains.next().flatten(), sources, config)
    }

    /// Without a `main`, all of it is taken.
    pub fn reached_from(main: Option<&str>, sources: &'a [SourceText], config: &'a Config) -> Self {
        let (mut code, mut files, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for (file, source) in sources.iter().enumerate() {
            let syntax = config.syntax_of(source.name.as_ref());
            let all = lexer::tokens(&source.text, syntax).inspect(|token| {
                let is_text = matches!(token.kind, Kind::Comment | Kind::String);
                let letters = || token.text.chars().filter(|c| c.is_alphanumeric());
                if is_text && letters().nth(SHORTEST_TELLING_TEXT - 1).is_some() {
                    texts.push(token.text.trim());
                }
            });
            // A character that is not ASCII is no code here, but a space or a quote that was pasted.
            let is_code = |it: &Token| {
                it.kind != Kind::Comment && (it.kind != Kind::Symbol || it.text.is_ascii())
            };
            let all: Vec<_> = all.filter(is_code).collect();
            for statement in all.chunk_by(|a, b| a.line == b.line && a.text != ";") {
                if !is_beside_the_point(statement, syntax) {
                    code.extend_from_slice(statement);
                }
            }
            files.resize(code.len(), file);
        }
        let is_unused = unused::functions(&code, main);
        let own_types: HashSet<_> = code
            .windows(2)
            .filter(|it| matches!(it[0].text, "class" | "struct" | "enum"))
            .map(|it| it[1].text)
            .collect();
        let [name, number, string] = ["a name", "a number", "a string"].map(hash);
        let kept = code
            .iter()
            .enumerate()
            .filter(|(at, it)| !is_unused[*at] && !OPTIONAL.contains(&it.text));
        let symbols = kept.map(|(at, token)| {
            let is_member = at > 0 && matches!(code[at - 1].text, "." | "->");
            let is_library_type = token.text.starts_with(char::is_uppercase)
                && token.text.contains(char::is_lowercase)
                && !own_types.contains(token.text);
            let (masked, detailed) = match token.kind {
                Kind::Name if is_member || is_library_type => (name, hash(token.text)),
                Kind::Name => (name, name),
                Kind::Number => (number, hash(token.text)),
                Kind::String => (string, string),
                _ => (hash(token.text), hash(token.text)),
            };
            Symbol { masked, detailed, file: files[at], line: token.line }
        });
        Self { symbols: symbols.collect(), texts }
    }

    /// The one that starts at each symbol.
    pub fn long_grams(&self) -> impl Iterator<Item = Gram> {
        self.symbols.windows(LONG_GRAM).map(|row| gram(row.iter().map(|it| it.masked)))
    }

    /// Each once, in order of value.
    pub fn grams(&self) -> Vec<Gram> {
        let short =
            self.symbols.windows(SHORT_GRAM).map(|row| gram(row.iter().map(|it| it.detailed)));
        let mut grams: Vec<_> = self.long_grams().chain(short).collect();
        grams.sort_unstable();
        grams.dedup();
        grams
    }
}

/// Whether it is an import or a docstring.
fn is_beside_the_point(statement: &[Token], syntax: &Syntax) -> bool {
    match statement {
        [only] if only.kind == Kind::String => syntax.main.is_none(),
        [first, second, ..] => {
            let word = if first.text == "#" { second } else { first };
            (syntax.imports.contains(word.text) || matches!(word.text, "package" | "using"))
                && !matches!(second.text, "=" | "(")
        }
        _ => false,
    }
}
