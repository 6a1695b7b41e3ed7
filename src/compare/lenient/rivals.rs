//! Under `contains`, tells an answer from those of the problem's other tests.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem;

use crate::base::order::Order;
use crate::compare::{Mode, Rule};

/// A longer answer is not mistaken for another.
pub const LONGEST_RIVAL_BYTES: usize = 4 << 10;
/// The shortest answers are kept, up to this size in all.
const MOST_BYTES: usize = 256 << 10;
const MOST_LINES_OF_GUESSES: usize = 1000;

/// The different answers of a problem.
#[derive(Default)]
pub struct Answers(Vec<Vec<u8>>);

/// An answer and its rivals, as lines in the letter case of the comparison.
pub struct Rivals {
    own: Vec<Vec<u8>>,
    others: Vec<Vec<Vec<u8>>>,
}

impl Answers {
    pub fn new(answers: impl Iterator<Item = Vec<u8>>) -> Self {
        let distinct: BTreeSet<_> = answers.filter(|it| it.len() <= LONGEST_RIVAL_BYTES).collect();
        let (mut answers, mut bytes) = (Vec::from_iter(distinct), 0);
        answers.order_by_key(Vec::len);
        answers.retain(|answer| {
            bytes += answer.len();
            bytes <= MOST_BYTES
        });
        Self(answers)
    }

    /// Those that can change the verdict of a test with this answer.
    pub fn rivals_of(&self, rule: &Rule, answer: &[u8]) -> Vec<&[u8]> {
        if rule.mode != Mode::Contains || answer.len() > LONGEST_RIVAL_BYTES {
            return Vec::new();
        }
        let own = lines(rule, answer);
        let is_rival = |other: &&[u8]| {
            let other = lines(rule, other);
            other != own && is_phrase(&own) && is_phrase(&other) || says_more(&other, &own)
        };
        self.0.iter().map(Vec::as_slice).filter(is_rival).collect()
    }

    /// Those that hold this answer, as `not prime` holds `prime`.
    pub fn longer_than(&self, rule: &Rule, answer: &[u8]) -> Vec<&[u8]> {
        let (mut rivals, own) = (self.rivals_of(rule, answer), lines(rule, answer));
        rivals.retain(|other| says_more(&lines(rule, other), &own));
        rivals
    }
}

impl Rivals {
    pub fn new(rule: &Rule, answer: &[u8], others: &[&[u8]]) -> Self {
        Self { own: lines(rule, answer), others: others.iter().map(|it| lines(rule, it)).collect() }
    }

    /// Whether a line that was found is only part of a longer one, as in `not prime`.
    pub fn outdo(&self, output: &[u8], found: Range<usize>) -> bool {
        let Some(line) = output.get(found.clone()) else { return false };
        let mut longer = self.others.iter().flatten().chain(&self.own);
        longer.any(|long| {
            let mut starts = places(long, line).filter_map(|at| found.start.checked_sub(at));
            long.len() > line.len() && starts.any(|start| stands_at(output, start, long))
        })
    }

    /// Whether the output goes on to give a longer answer that holds this one. `counts` tells
    /// whether some text of the output is a result.
    pub fn longer_is_said(
        &self,
        output: &[u8],
        from: usize,
        counts: impl Fn(Range<usize>) -> bool,
    ) -> bool {
        self.others.iter().filter(|other| extends(other, &self.own)).any(|other| {
            let find = |from: usize, line: &Vec<u8>| {
                let found = places(&output[from..], line).map(|at| from + at);
                found.map(|at| at..at + line.len()).find(|it| counts(it.clone())).map(|it| it.end)
            };
            other.iter().try_fold(from, find).is_some()
        })
    }

    /// Whether a line of `text` is nothing but answers, such as `odd` or `yes no`, and one of them is
    /// neither this test's nor a part of its input.
    pub fn are_listed(&self, text: &[u8], input: &[u8]) -> bool {
        let others = self.others.iter().filter(|it| is_phrase(&self.own) && is_phrase(it));
        let mut phrases: Vec<_> = others.flatten().filter(|it| !holds(input, it)).collect();
        phrases.extend(&self.own);
        phrases.order_by_key(|it| usize::MAX - it.len());
        let is_list = |mut line: &[u8]| {
            let mut has_other = false;
            while let Some(at) = line.iter().position(is_in_word) {
                let Some(phrase) = phrases.iter().find(|it| stands_at(line, at, it)) else {
                    return false;
                };
                has_other |= !self.own.iter().any(|own| holds(own, phrase));
                line = &line[at + phrase.len()..];
            }
            has_other
        };
        text.split(|&byte| byte == b'\n').take(MOST_LINES_OF_GUESSES).any(is_list)
    }
}

fn lines(rule: &Rule, answer: &[u8]) -> Vec<Vec<u8>> {
    let answer = rule.folding.applied(answer);
    let lines = answer.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(<[u8]>::to_vec).collect()
}

/// One line with no number, such as `even`.
fn is_phrase(answer: &[Vec<u8>]) -> bool {
    matches!(answer, [line] if !line.iter().any(u8::is_ascii_digit))
}

fn says_more(other: &[Vec<u8>], own: &[Vec<u8>]) -> bool {
    extends(other, own)
        || other.iter().any(|long| own.iter().any(|it| long != it && holds(long, it)))
}

/// Whether `long` holds `short`, line for line from its start or from its end. A single last line
/// does not count, as one test may ask for a final result and another for the steps before it too.
fn extends(long: &[Vec<u8>], short: &[Vec<u8>]) -> bool {
    let fits = |long: &[Vec<u8>]| long.iter().zip(short).all(|(long, short)| holds(long, short));
    long != short
        && long
            .len()
            .checked_sub(short.len())
            .is_some_and(|more| fits(long) || short.len() > 1 && fits(&long[more..]))
}

fn holds(text: &[u8], part: &[u8]) -> bool {
    places(text, part).next().is_some()
}

fn places<'a>(text: &'a [u8], part: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    memmem::find_iter(text, part).filter(move |&at| stands_at(text, at, part))
}

/// Whether `part` is at this offset, and not as a piece of a longer word or another number.
fn stands_at(text: &[u8], at: usize, part: &[u8]) -> bool {
    let Some(after) = text[at..].strip_prefix(part) else { return false };
    let is_cut = |left: &[u8], right: &[u8]| match (left, right) {
        ([.., b'0'..=b'9'], [b'.', b'0'..=b'9', ..]) | ([.., b'-' | b'.'], [b'0'..=b'9', ..]) => {
            true
        }
        ([.., last], [first, ..]) => last.is_ascii_alphanumeric() && first.is_ascii_alphanumeric(),
        _ => false,
    };
    !is_cut(&text[..at], part) && !is_cut(part, after)
}

pub fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}
