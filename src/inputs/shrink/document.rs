//! An input as lines of tokens.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// A line, and a token in it.
pub type Place = (usize, usize);

#[derive(Clone, Debug)]
pub struct Document {
    pub lines: Vec<Vec<String>>,
}

/// Every step lowers it, so shrinking ends.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    tokens_and_lines: usize,
    bytes: usize,
    magnitude: u128,
    /// Characters of words that are not the commonest one.
    marks: usize,
}

/// Only as it would be printed, so that a row of bits such as `0011` keeps its zeros.
pub fn number(token: &str) -> Option<i128> {
    let digits = token.strip_prefix('-').unwrap_or(token);
    let is_plain = token == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
    token.parse().ok().filter(|value| is_plain && *value > i128::MIN)
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let tokens = |line: &str| line.split_ascii_whitespace().map(str::to_owned).collect();
        Self { lines: text.lines().map(tokens).collect() }
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| line.join(" ") + "\n").collect()
    }

    pub fn weight(&self) -> Weight {
        let tokens = || self.lines.iter().flatten();
        let characters = self.word_characters();
        Weight {
            tokens_and_lines: tokens().count() + self.lines.len(),
            bytes: tokens().map(String::len).sum(),
            magnitude: (tokens().filter_map(|token| number(token)))
                .fold(0, |sum, value| value.unsigned_abs().saturating_add(sum)),
            marks: characters.values().sum::<usize>() - characters.values().max().unwrap_or(&0),
        }
    }

    pub fn tokens(&self, lines: Range<usize>) -> impl Iterator<Item = (Place, &str)> + Send {
        lines.flat_map(|line| {
            let tokens = self.lines[line].iter().enumerate();
            tokens.map(move |(at, token)| ((line, at), token.as_str()))
        })
    }

    pub fn numbers(&self, lines: Range<usize>) -> impl Iterator<Item = (Place, i128)> + Send {
        self.tokens(lines).filter_map(|(place, token)| Some((place, number(token)?)))
    }

    /// The tokens that are not numbers.
    pub fn words(&self) -> impl Iterator<Item = (Place, &str)> + Send {
        self.tokens(self.all()).filter(|(_, token)| number(token).is_none())
    }

    pub fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub fn set(&mut self, (line, at): Place, token: impl ToString) {
        if let Some(old) = self.lines.get_mut(line).and_then(|line| line.get_mut(at)) {
            *old = token.to_string();
        }
    }

    /// The runs of lines that have equally many tokens.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let runs = self.lines.chunk_by(|a, b| a.len() == b.len());
        runs.map(|run| {
            end += run.len();
            end - run.len()..end
        })
        .collect()
    }

    /// The commonest character of its words, such as the empty cell of a map.
    pub fn background(&self) -> Option<char> {
        let characters = self.word_characters().into_iter();
        characters.min_by_key(|&(_, count)| Reverse(count)).map(|(character, _)| character)
    }

    fn word_characters(&self) -> BTreeMap<char, usize> {
        let mut counts = BTreeMap::new();
        for character in self.words().flat_map(|(_, word)| word.chars()) {
            *counts.entry(character).or_default() += 1;
        }
        counts
    }
}
