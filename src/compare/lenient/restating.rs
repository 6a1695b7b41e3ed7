//! Finds where an output repeats its whole input, as `The larger of 3 and 9` does.
//!
//! A restatement is given as the offsets of its tokens, in rising order.

use std::collections::{HashMap, HashSet};
use std::io;

use super::layout::{Layout, Place, Survey, Token};
use crate::compare::Dialogue;
use crate::compare::fold::Folding;

const LARGEST_INPUT_BYTES: usize = 256 << 10;
/// Bounds the search for an unbroken restatement, in tokens looked at.
const MOST_STEPS: usize = 5_000_000;

/// `3` may be restated as `3.00`.
#[derive(PartialEq, Eq, Hash)]
enum Value<'a> {
    Number(u64),
    Word(&'a [u8]),
}

/// The input's tokens, each with the offset in the output before which it was not yet typed.
pub struct Input(Vec<(Token, u64)>);

fn value(token: &Token) -> Value<'_> {
    let text = str::from_utf8(&token.text).ok().filter(|_| token.is_number);
    match text.and_then(|it| it.parse::<f64>().ok()) {
        Some(number) => Value::Number((number + 0.0).to_bits()),
        None => Value::Word(&token.text),
    }
}

fn repeats(printed: &Token, (typed, from): &(Token, u64)) -> bool {
    printed.start >= *from && value(printed) == value(typed)
}

impl Input {
    pub fn of(
        dialogue: Dialogue,
        output: &[u8],
        folding: Folding,
        with_words: bool,
    ) -> io::Result<Self> {
        let mut tokens = Vec::new();
        if dialogue.input.len() <= LARGEST_INPUT_BYTES {
            for (from, line) in dialogue.lines(output.len()) {
                let on_line = Survey::of_text(&folding.applied(line))?.tokens.into_iter();
                let wanted = on_line.filter(|it| with_words || it.is_number);
                tokens.extend(wanted.map(|it| (it, from as u64)));
            }
        }
        Ok(Self(tokens))
    }

    /// The ways in which these numbers may restate it, with results before, after or among them.
    ///
    /// Only the earliest and the latest way count. In `3 9 swapped is 3 9`, another would leave `9 3`.
    pub fn among(&self, numbers: &[&Token]) -> Vec<Vec<u64>> {
        let plain: Vec<_> = numbers.iter().copied().filter(|it| it.place == Place::Plain).collect();
        let mut ways = Vec::new();
        for printed in [&plain[..], numbers] {
            if ways.is_empty() {
                ways.extend(in_order(self.0.iter(), printed.iter()));
                ways.extend(in_order(self.0.iter().rev(), printed.iter().rev()));
            }
        }
        if ways.is_empty() {
            ways.extend([&plain[..], numbers].into_iter().filter_map(|it| self.in_any_order(it)));
        }
        ways.retain(|way| !way.is_empty());
        ways.iter_mut().for_each(|way| way.sort_unstable());
        ways.dedup();
        ways
    }

    fn in_any_order(&self, printed: &[&Token]) -> Option<Vec<u64>> {
        let mut typed: HashMap<_, Vec<u64>> = HashMap::new();
        for (token, from) in self.0.iter().rev() {
            typed.entry(value(token)).or_default().push(*from);
        }
        let found = printed.iter().filter_map(|token| {
            typed.get_mut(&value(token))?.pop_if(|from| *from <= token.start).map(|_| token.start)
        });
        Some(Vec::from_iter(found)).filter(|it| it.len() == self.0.len())
    }

    /// Each time that the output restates it outside prompts, with no other number in between.
    pub fn unbroken_in(&self, output: &[Token]) -> Vec<Vec<u64>> {
        let printed: Vec<_> =
            output.iter().filter(|it| matches!(it.place, Place::Plain | Place::Label)).collect();
        let (mut found, mut way, mut at, mut first) = (Vec::new(), Vec::new(), 0, 0);
        for _ in 0..MOST_STEPS {
            let (Some(token), Some(typed)) = (printed.get(at), self.0.get(way.len())) else {
                break;
            };
            if repeats(token, typed) {
                first = if way.is_empty() { at } else { first };
                way.push(token.start);
            } else if !way.is_empty() && token.is_number && token.place == Place::Plain {
                way.clear();
                at = first;
            }
            if way.len() == self.0.len() {
                found.push(std::mem::take(&mut way));
            }
            at += 1;
        }
        found
    }

    /// For each stretch, how often it says one of these numbers that it has said before, as each row
    /// of a times table does.
    pub fn repeats_in(&self, output: &[Token], layout: &Layout) -> Vec<u64> {
        let typed: HashSet<_> = self.0.iter().map(|(token, _)| value(token)).collect();
        let (mut said, mut repeats) = (HashSet::new(), vec![0; layout.waits.len() + 1]);
        for number in output.iter().filter(|it| it.is_number && typed.contains(&value(it))) {
            let stretch = layout.stretch_of(number.start);
            repeats[stretch] += u64::from(!said.insert((stretch, value(number))));
        }
        repeats
    }

    /// Whether the answer holds all of it, so that a restatement could be the answer itself.
    pub fn is_within(&self, answer: &[Token]) -> bool {
        let mut held: HashMap<_, isize> = HashMap::new();
        answer.iter().for_each(|token| *held.entry(value(token)).or_default() += 1);
        self.0.iter().for_each(|(token, _)| *held.entry(value(token)).or_default() -= 1);
        held.values().all(|&left| left >= 0)
    }
}

fn in_order<'a>(
    typed: impl Iterator<Item = &'a (Token, u64)>,
    mut printed: impl Iterator<Item = &'a &'a Token>,
) -> Option<Vec<u64>> {
    typed.map(|typed| Some(printed.find(|it| repeats(it, typed))?.start)).collect()
}
