//! Finds sequences of tokens in a source, outside its comments and strings.

use super::{Kind, Syntax, Token, tokens};

pub struct Code<'a> {
    pub(super) source: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) syntax: &'a Syntax,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str, syntax: &'a Syntax) -> Self {
        Self {
            source,
            tokens: tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect(),
            syntax,
        }
    }

    /// The lines on which the tokens of `phrase` start to follow each other, however they are spaced.
    pub fn lines_with(&self, phrase: &str) -> impl Iterator<Item = usize> {
        self.starts_of(phrase).map(|at| self.tokens[at].line)
    }

    /// Like [`Self::lines_with`], but strings count too, as a shell's hold its variables.
    pub fn mentions(&self, phrase: &str) -> bool {
        let mut strings = self.tokens.iter().filter(|it| it.kind == Kind::String);
        let is_plain_word = phrase.chars().all(char::is_lowercase);
        self.starts_of(phrase).next().is_some()
            || !is_plain_word && strings.any(|it| it.text.contains(phrase))
    }

    pub(super) fn starts_of(&self, phrase: &str) -> impl Iterator<Item = usize> {
        let wanted: Vec<_> =
            tokens(phrase, self.syntax).map(|token| token.text.to_owned()).collect();
        let windows = self.tokens.windows(wanted.len().max(1)).enumerate();
        windows
            .filter(move |(_, run)| run.iter().map(|token| token.text).eq(&wanted))
            .map(|(at, _)| at)
    }
}
