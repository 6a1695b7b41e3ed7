//! `numbers`: the output has the answer's numbers in order, and others only inside prompts.
//!
//! A number in a prompt may be one of the answer's (`Case 1: 7`) or not (`Enter 2 numbers: 7`), so
//! every reading is followed at once. A reading is how many of the answer's numbers it has used.

use std::collections::VecDeque;
use std::io;

use super::scanner::{Kind, MINUS_SIGN, Scanner};
use super::{unfold, wrong_answer};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::compare::margin::Margin;
use crate::compare::message::quote_span;
use crate::compare::number::Number;
use crate::compare::stream::{Offsets, PIECE, Pair, Stream};
use crate::compare::{Complaint, Rule, hint, message};

/// One bit for each reading, from the one that has used the fewest numbers.
type Readings = u128;

#[derive(Clone)]
struct Found {
    text: Vec<u8>,
    start: u64,
    end: u64,
    is_in_prompt: bool,
}

struct Numbers<'s, 'a> {
    scanner: Scanner<'s, 'a>,
    /// Whether there was a letter since the line or the last prompt ended.
    is_after_letter: bool,
    /// Whether a prompt's mark comes before the line's end, once that is known.
    is_before_mark: Option<bool>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    all: u64,
    outside_prompts: u64,
}

/// Where the last reading failed.
struct Stop {
    expected: Option<Found>,
    actual: Option<Found>,
    /// How many of the answer's numbers came before.
    used: u64,
    /// Readings were dropped for lack of room, so one of them might have succeeded.
    is_in_doubt: bool,
}

pub fn holds_one(answer: &mut Stream) -> io::Result<bool> {
    Ok(Numbers::of(answer)?.next()?.is_some())
}

pub fn complaint(rule: &Rule, pair: &mut Pair) -> Result<Option<Complaint>, Failure> {
    let (wanted, printed) = (Count::of(&mut pair.expected)?.all, Count::of(&mut pair.actual)?);
    let Some(verdict) = follow(rule, pair, wanted, printed, true)? else { return Ok(None) };
    // Readings that are doomed by the counts alone still show best where the output went wrong.
    let Some(stop) = follow(rule, pair, wanted, printed, false)? else { return Ok(None) };
    if verdict.is_in_doubt {
        let message = "the output's prompts repeat too many of the answer's numbers to compare";
        return Err(Failure::problem(message).staff_hint("Compare in another mode."));
    }
    let hints = hints(rule, pair, &stop, wanted, printed)?;
    unfold(pair)?;
    let quote = |stream, found: &Option<Found>| {
        found.as_ref().map(|it| quote_span(stream, it.start, it.end)).transpose()
    };
    let (expected, actual) =
        (quote(&mut pair.expected, &stop.expected)?, quote(&mut pair.actual, &stop.actual)?);
    let which = if wanted > 1 {
        format!(" as number {} of {wanted}", stop.used + 1)
    } else {
        String::new()
    };
    let text = match (expected, actual) {
        (Some(expected), Some(actual)) => {
            let error = rule.absolute.and_then(|_| message::distance(&expected, &actual));
            let error = error.map(|it| format!(", off by {it}")).unwrap_or_default();
            format!("expected \"{expected}\"{which}, got \"{actual}\"{error}")
        }
        (Some(expected), None) => {
            format!("the output has no more numbers, expected \"{expected}\"{which}")
        }
        (None, actual) => format!("extra number \"{}\"", actual.unwrap_or_default()),
    };
    let start = |stream: &mut Stream, found: &Option<Found>| match found {
        Some(found) => Ok(found.start),
        None => stream.end_of_text(),
    };
    let at = Offsets {
        expected: start(&mut pair.expected, &stop.expected)?,
        actual: start(&mut pair.actual, &stop.actual)?,
    };
    Ok(wrong_answer(at, text, hints))
}

/// `None` if some reading uses all `wanted` numbers. With `prunes`, only those that still can are kept.
fn follow(
    rule: &Rule,
    pair: &mut Pair,
    wanted: u64,
    mut left: Count,
    prunes: bool,
) -> io::Result<Option<Stop>> {
    let (mut answer, mut output) =
        (Numbers::of(&mut pair.expected)?, Numbers::of(&mut pair.actual)?);
    let margins =
        [rule.relative, None].map(|it| Margin::new(rule.absolute, it).unwrap_or_default());
    // The number that each reading needs next. The first reading has used `fewest`.
    let mut needed = VecDeque::new();
    let (mut readings, mut fewest, mut is_in_doubt): (Readings, u64, bool) = (1, 0, false);
    loop {
        if readings.leading_zeros() == 0 && readings & 1 == 1 {
            (readings, is_in_doubt) = (readings & !1, true);
        }
        let unused = readings.trailing_zeros();
        while needed.len() <= readings.ilog2() as usize
            && let Some(number) = answer.next()?
        {
            needed.push_back(number);
        }
        needed.drain(..unused as usize);
        (readings, fewest) = (readings >> unused, fewest + u64::from(unused));

        let alive = || (0..=readings.ilog2()).filter(|bit| readings >> bit & 1 == 1);
        let used = |bit: u32| fewest + u64::from(bit);
        let stop = |actual, outside_prompts: u64| {
            let fitting = alive().find(|&bit| used(bit) + outside_prompts == wanted);
            let furthest = alive().rfind(|&bit| used(bit) < wanted);
            let bit = fitting.or(furthest).unwrap_or_default();
            let expected = needed.get(bit as usize).cloned();
            Stop { expected, actual, used: used(bit), is_in_doubt }
        };
        let Some(number) = output.next()? else {
            return Ok((used(readings.ilog2()) < wanted).then(|| stop(None, 0)));
        };
        let before = left.outside_prompts;
        left.all = left.all.saturating_sub(1);
        left.outside_prompts = before.saturating_sub(u64::from(!number.is_in_prompt));
        let can_finish = |bit| {
            !prunes || (used(bit) + left.outside_prompts..=used(bit) + left.all).contains(&wanted)
        };
        let mut next: Readings = 0;
        for bit in alive() {
            let fits = |it: &Found| agree(margins, &it.text, &number.text);
            next |= Readings::from(number.is_in_prompt && can_finish(bit)) << bit;
            if can_finish(bit + 1) && needed.get(bit as usize).is_some_and(fits) {
                next |= 2 << bit;
            }
        }
        if next == 0 {
            return Ok(Some(stop(Some(number), before)));
        }
        readings = next;
    }
}

/// Between two integers only the absolute margin holds, or a large one could be off by one.
fn agree([either, absolute]: [Margin; 2], expected: &[u8], actual: &[u8]) -> bool {
    expected == actual
        || Number::parse(expected).zip(Number::parse(actual)).is_some_and(|(expected, actual)| {
            let are_integers = expected.is_integer && actual.is_integer;
            if are_integers { absolute } else { either }.admits(&expected, &actual)
        })
}

fn hints(
    rule: &Rule,
    pair: &mut Pair,
    stop: &Stop,
    wanted: u64,
    printed: Count,
) -> io::Result<Vec<Note>> {
    let start = pair.actual.bytes_at(0, PIECE)?;
    let has_comma = start.windows(3).any(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']));
    let has_joined =
        start.windows(2).any(|it| it[0].is_ascii_alphabetic() && it[1].is_ascii_digit());
    let mut hints = Vec::new();
    if printed.outside_prompts > wanted {
        hints.push(Note::for_anyone(if has_comma {
            "a comma separates numbers: print 1000.5, not 1,000.5 or 1000,5"
        } else {
            "the output has too many numbers: print others only in a prompt, which is text that \
             ends in `:`, `?` or `>`"
        }));
    } else if printed.all < wanted && has_joined {
        hints.push(Note::for_anyone(
            "digits right after a letter are no number: put a space between",
        ));
    } else if let Some((expected, actual)) = stop.expected.as_ref().zip(stop.actual.as_ref())
        && let Some((expected, actual)) =
            Number::parse(&expected.text).zip(Number::parse(&actual.text))
    {
        hints = hint::numbers(rule, &expected, &actual);
    }
    if stop.expected.as_ref().is_some_and(|it| it.is_in_prompt) {
        hints.push(Note::for_staff(
            "every number of the answer is needed, even in a prompt: take prompts out of the answer",
        ));
    }
    Ok(hints)
}

impl<'s, 'a> Numbers<'s, 'a> {
    fn of(stream: &'s mut Stream<'a>) -> io::Result<Self> {
        let scanner = Scanner::from_start(stream)?;
        Ok(Self { scanner, is_after_letter: false, is_before_mark: None })
    }

    fn next(&mut self) -> io::Result<Option<Found>> {
        let ends_prompt_or_line = |byte| b":?>\n".contains(&byte);
        while self.scanner.advance()? {
            let Scanner { stream, lexeme, .. } = &mut self.scanner;
            match lexeme.kind {
                Kind::Word => self.is_after_letter = true,
                Kind::Other if ends_prompt_or_line(lexeme.text[0]) => {
                    (self.is_after_letter, self.is_before_mark) = (false, None);
                }
                Kind::Other => {}
                Kind::Number => {
                    if self.is_after_letter && self.is_before_mark.is_none() {
                        let end = stream.skip(|byte| !ends_prompt_or_line(byte))?;
                        self.is_before_mark = Some(end.is_some_and(|byte| byte != b'\n'));
                        stream.seek(lexeme.end)?;
                    }
                    let text = match lexeme.text.strip_prefix(MINUS_SIGN) {
                        Some(digits) => [b"-", digits].concat(),
                        None => lexeme.text.clone(),
                    };
                    let is_in_prompt = self.is_before_mark == Some(true);
                    return Ok(Some(Found {
                        text,
                        start: lexeme.start,
                        end: lexeme.end,
                        is_in_prompt,
                    }));
                }
            }
        }
        Ok(None)
    }
}

impl Count {
    fn of(stream: &mut Stream) -> io::Result<Self> {
        let (mut numbers, mut count) = (Numbers::of(stream)?, Self::default());
        while let Some(number) = numbers.next()? {
            count.all += 1;
            count.outside_prompts += u64::from(!number.is_in_prompt);
        }
        Ok(count)
    }
}
