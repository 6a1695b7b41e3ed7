//! Finds sequences of tokens in a source, outside its comments and strings.

use super::{Kind, Syntax, Token, tokens};

pub struct Code<'a> {
    tokens: Vec<Token<'a>>,
    syntax: &'a Syntax,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str, syntax: &'a Syntax) -> Self {
        Self {
            tokens: tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect(),
            syntax,
        }
    }

    /// The lines on which the tokens of `phrase` start to follow each other, however they are spaced.
    pub fn lines_with(&self, phrase: &str) -> impl Iterator<Item = usize> {
        let wanted: Vec<_> =
            tokens(phrase, self.syntax).map(|token| token.text.to_owned()).collect();
        let windows = self.tokens.windows(wanted.len().max(1));
        windows
            .filter(move |run| run.iter().map(|token| token.text).eq(&wanted))
            .map(|run| run[0].line)
    }
}
