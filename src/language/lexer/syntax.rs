//! How a language is written: a `[syntax.NAME]` table of `config.toml`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Syntax {
    pub(super) comments: Vec<Comment>,
    /// The first that fits is taken, so `"""` comes before `"`.
    pub(super) strings: Vec<Quote>,
    pub(super) keywords: WordSet,
    /// Beyond those that most languages share.
    pub(super) operators: WordSet,
    /// The words that start a statement which brings in other code.
    pub imports: WordSet,
    /// The function that starts a program. Without one, it starts at the top of its file.
    pub main: Option<String>,
    /// Code that draws the random numbers which a problem's `seed` steadies.
    pub chance: WordSet,
    /// Code that reads a clock.
    pub clocks: WordSet,
    /// Any other code that can make two runs differ, such as a thread.
    pub disorder: WordSet,
    /// Code that runs what a string names, where `forbid` cannot see it.
    pub evaluators: WordSet,
    /// For mutants: each integer type and a narrower one, widest first.
    pub narrower: Vec<Narrowing>,
    /// For mutants: what takes the place of a statement that is dropped.
    pub empty_statement: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Narrowing {
    pub from: String,
    pub to: String,
    /// How each of the two is written in a format string.
    pub format: Option<[String; 2]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Comment {
    pub open: String,
    /// Without it, the comment ends with its line.
    pub close: String,
    pub nests: bool,
    /// It opens only at the start of a word, so that a shell's `$#` is code.
    pub after_space: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Quote {
    /// Each way to open it. `{tag}` is a word and `{#}` a row of hashes, to be repeated in `close`.
    pub open: WordSet,
    pub close: String,
    /// A backslash unless stated. It may be empty, or equal `close` where that is doubled.
    pub escape: Option<String>,
    pub multiline: bool,
    /// What starts code inside it, such as `${`. The matching bracket ends that.
    pub code: String,
    /// It holds one character, so that Rust's lifetime `'a` is none.
    pub character: bool,
    /// It cannot follow a value, so that JavaScript's division is no regular expression.
    pub after_operator: bool,
    /// A word follows its opening. It is the lines after that line, up to one with just the word.
    pub here_document: bool,
}

/// Words that are written as one string, with spaces between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct WordSet(BTreeSet<String>);

impl From<String> for WordSet {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

impl WordSet {
    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}
