//! The words, or lines of text, that a field may hold.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Stretch;
use crate::base::random::Random;

/// With so many different letters, the whole alphabet is taken to be allowed, and likewise digits.
const LETTERS_OF_AN_ALPHABET: usize = 7;
const DIGITS_OF_A_NUMBER: usize = 4;
/// How many times as long as the tests' longest a new word may be.
const GROWTH: usize = 3;
const WORDS_THAT_SHOW_A_LENGTH: usize = 4;
const TRIES_OF_A_WORD: usize = 20;
/// The ends of the ranges that programs test for.
const EDGES: [char; 8] = ['a', 'z', 'A', 'Z', '0', '9', 'y', 'u'];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Alphabet {
    /// Before the first character, and after the last.
    End,
    Lower,
    Upper,
    Digit,
    /// Kept apart, so that a number gets no leading zero.
    Zero,
    Symbol(char),
}

pub struct Words {
    alphabet: Vec<char>,
    /// Which kinds of character follow each other in the tests. So a double space, an empty line or a
    /// capital within a word comes only where a test has one.
    neighbours: BTreeSet<(Alphabet, Alphabet)>,
    longest_seen: usize,
    lengths: RangeInclusive<usize>,
    examples: Vec<String>,
}

fn class(character: char) -> Alphabet {
    match character {
        '0' => Alphabet::Zero,
        '1'..='9' => Alphabet::Digit,
        _ if character.is_uppercase() => Alphabet::Upper,
        _ if character.is_alphabetic() => Alphabet::Lower,
        _ => Alphabet::Symbol(character),
    }
}

fn neighbours(text: &str) -> impl Iterator<Item = (Alphabet, Alphabet)> {
    let classes = || text.chars().map(class);
    [Alphabet::End].into_iter().chain(classes()).zip(classes().chain([Alphabet::End]))
}

impl Words {
    /// With `is_measured`, another value states each word's length.
    pub fn learn(texts: &[&str], is_measured: bool) -> Self {
        let mut alphabet: BTreeSet<_> = texts.iter().flat_map(|text| text.chars()).collect();
        let letters: BTreeSet<_> = alphabet
            .iter()
            .filter(|it| it.is_ascii_alphabetic())
            .map(char::to_ascii_lowercase)
            .collect();
        let is_open = letters.len() >= LETTERS_OF_AN_ALPHABET && letters.iter().any(|&it| it > 'f');
        let has_many_digits =
            alphabet.iter().filter(|it| it.is_ascii_digit()).count() >= DIGITS_OF_A_NUMBER;
        for (range, is_open) in
            [('a'..='z', is_open), ('A'..='Z', is_open), ('0'..='9', has_many_digits)]
        {
            if is_open && alphabet.iter().any(|it| range.contains(it)) {
                alphabet.extend(range);
            }
        }
        let mut pairs: BTreeSet<_> = texts.iter().flat_map(|text| neighbours(text)).collect();
        let is_map = is_measured && !is_open;
        if is_map
            || alphabet.len() <= 2
                && !alphabet.contains(&' ')
                && pairs.contains(&(Alphabet::End, Alphabet::Zero))
        {
            let classes: Vec<_> =
                alphabet.iter().map(|&it| class(it)).chain([Alphabet::End]).collect();
            pairs.extend(classes.iter().flat_map(|&a| classes.iter().map(move |&b| (a, b))));
        }
        let seen = || texts.iter().map(|text| text.chars().count());
        let (shortest, longest) = (seen().min().unwrap_or(0), seen().max().unwrap_or(0));
        let is_fixed =
            shortest == longest && (longest == 1 || texts.len() >= WORDS_THAT_SHOW_A_LENGTH);
        let lengths = match is_fixed && !is_measured {
            true => longest..=longest,
            false => shortest.min(1)..=(longest * GROWTH).max(12),
        };
        let examples = texts.iter().map(|text| text.to_string()).collect();
        Self {
            alphabet: alphabet.into_iter().collect(),
            neighbours: pairs,
            longest_seen: longest,
            lengths,
            examples,
        }
    }

    pub fn stretch_of(&self, text: &str) -> Option<Stretch> {
        let length = text.chars().count();
        let fits = self.lengths.contains(&length)
            && text.chars().all(|it| self.alphabet.binary_search(&it).is_ok())
            && neighbours(text).all(|pair| self.neighbours.contains(&pair));
        fits.then_some(Stretch { has_new_zero: false, is_larger: length > self.longest_seen })
    }

    /// A word of exactly this length. It has only a few different characters if `is_plain`.
    pub fn of_length(
        &self,
        random: &mut Random,
        length: usize,
        without: &[char],
        is_plain: bool,
    ) -> String {
        let mut choices: Vec<_> =
            self.alphabet.iter().filter(|it| !without.contains(it)).copied().collect();
        if choices.is_empty() {
            choices.clone_from(&self.alphabet);
        }
        if is_plain {
            choices = (0..=random.index(2)).map(|_| random.pick(&choices)).collect();
        }
        (0..length).map(|_| random.pick(&choices)).collect()
    }

    /// One of the tests' words, or `model`, after a few changes.
    pub fn draw(&self, random: &mut Random, model: Option<&str>, may_grow: bool) -> String {
        let example =
            |random: &mut Random| self.examples[random.index(self.examples.len())].as_str();
        let attempt = |_| {
            let mut text = model.unwrap_or_else(|| example(random)).to_owned();
            for _ in 0..=random.index(3) {
                let other = example(random);
                text = self.changed(random, &text, other);
            }
            self.stretch_of(&text).filter(|it| may_grow || !it.is_larger).map(|_| text)
        };
        (0..TRIES_OF_A_WORD).find_map(attempt).unwrap_or_else(|| self.examples[0].clone())
    }

    fn changed(&self, random: &mut Random, text: &str, other: &str) -> String {
        let mut words: Vec<_> = text.split(' ').map(str::to_owned).collect();
        let (at, count) = (random.index(words.len()), words.len());
        let has_spaces = self.alphabet.contains(&' ');
        match random.index(if has_spaces { 12 } else { 6 }) {
            0..6 => words[at] = self.changed_word(random, &words[at]),
            6 => words.insert(random.index(count + 1), words[at].clone()),
            7 => words = vec![words.swap_remove(at)],
            8 => drop(words.drain(..at)),
            9 => words.extend(other.split(' ').map(str::to_owned)),
            10 => words.swap(at, random.pick(&[0, count - 1])),
            _ => {
                // As long as another word, for a tie. An empty word makes a double space.
                let length = if random.one_in(4) { 0 } else { words[at].chars().count() };
                words.insert(random.index(count + 1), self.of_letters(random, length));
            }
        }
        words.join(" ")
    }

    fn of_letters(&self, random: &mut Random, length: usize) -> String {
        let like = class(random.pick(&self.alphabet));
        let others: Vec<_> =
            self.alphabet.iter().filter(|&&it| class(it) != like).copied().collect();
        let is_plain = random.one_in(2);
        self.of_length(random, length, &others, is_plain)
    }

    fn changed_word(&self, random: &mut Random, word: &str) -> String {
        let mut letters: Vec<_> = word.chars().collect();
        let edge =
            Some(random.pick(&EDGES)).filter(|it| self.alphabet.contains(it) && random.one_in(2));
        let new = edge.unwrap_or_else(|| random.pick(&self.alphabet));
        let Some(last) = letters.len().checked_sub(1) else { return new.to_string() };
        let anywhere = random.index(last + 1);
        let at = random.pick(&[0, last, anywhere, anywhere]);
        match random.index(12) {
            0 | 1 => letters[at] = new,
            2 => letters.insert(at + random.index(2), new),
            3 => letters.insert(at, letters[at]),
            4 => letters = vec![random.pick(&[letters[at], new])],
            5 => letters.truncate(at.max(1) + 1),
            6 => drop(letters.remove(at)),
            7 => {
                letters.truncate(at + 1);
                let mirrored: Vec<_> =
                    letters.iter().rev().skip(random.index(2)).copied().collect();
                letters.extend(mirrored);
            }
            8 => letters.extend_from_within(..),
            9 if letters[at].is_ascii_lowercase() => letters[at].make_ascii_uppercase(),
            9 => letters[at].make_ascii_lowercase(),
            10 => letters.reverse(),
            _ => {
                let length = 1 + random.index(2 * last + 2);
                return self.of_letters(random, length);
            }
        }
        letters.into_iter().collect()
    }
}

/// A word such as `12:30`, cut where its digits start and end.
pub fn pieces(word: &str) -> Vec<&str> {
    let mut rest = word;
    let next = || {
        let is_digit = rest.chars().next()?.is_ascii_digit();
        let (piece, after) = rest
            .split_at(rest.find(|c: char| c.is_ascii_digit() != is_digit).unwrap_or(rest.len()));
        rest = after;
        Some(piece)
    };
    std::iter::from_fn(next).collect()
}

/// For words that are numbers between the same marks, such as dates: what each piece has been.
pub fn pattern(texts: &[&str]) -> Option<Vec<Vec<String>>> {
    let cut: Vec<_> = texts.iter().map(|text| pieces(text)).collect();
    let first =
        cut.first().filter(|it| it.len() > 1 && cut.iter().all(|other| other.len() == it.len()))?;
    let is_number = |piece: &str| piece.starts_with(|c: char| c.is_ascii_digit());
    let is_alike = |other: &Vec<&str>| {
        first.iter().zip(other).all(|(a, b)| match is_number(a) {
            true => is_number(b),
            false => !is_number(b) && (a == b || a.len() == 1 && b.len() == 1),
        })
    };
    let column = |at: usize| cut.iter().map(|pieces| pieces[at].to_owned()).collect();
    cut.iter().all(is_alike).then(|| (0..first.len()).map(column).collect())
}
