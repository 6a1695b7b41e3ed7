//! `numbers`: the output has the answer's numbers in order, and others only inside prompts or
//! where it restates the input.
//!
//! A number in a prompt may be one of the answer's (`Case 1: 7`) or not (`Enter 2 numbers: 7`), so
//! every reading is followed at once. A reading is how many of the answer's numbers it has used.

use std::collections::VecDeque;
use std::io;

use super::layout::{Layout, Place, Survey, Token};
use super::picking::Objection;
use super::restating::Input;
use super::{Setting, unfold, wrong_answer};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::compare::margin::Margin;
use crate::compare::message::quote_span;
use crate::compare::number::Number;
use crate::compare::stream::{Offsets, PIECE, Pair, Stream};
use crate::compare::{Complaint, Rule, hint, message};

/// One bit for each reading, from the one that has used the fewest numbers.
type Readings = u128;

/// Which of the output's numbers may be the answer's.
struct Choice<'a> {
    printed: &'a Survey,
    /// The offsets of those that are left out, such as a restated input.
    skipped: Vec<u64>,
    /// The answer's last number may be in a label or a prompt.
    may_end_in_prompt: bool,
}

#[derive(Clone, Copy, Default)]
struct Count {
    all: u64,
    outside_prompts: u64,
}

/// Where the last reading failed.
struct Stop {
    expected: Option<Token>,
    actual: Option<Token>,
    /// How many of the answer's numbers came before.
    used: u64,
    /// Readings were dropped for lack of room, so one of them might have succeeded.
    is_in_doubt: bool,
}

pub fn holds_one(answer: &mut Stream) -> io::Result<bool> {
    Ok(Layout::default().tokens(answer)?.next_number()?.is_some())
}

pub fn complaint(
    rule: &Rule,
    pair: &mut Pair,
    setting: &Setting,
) -> Result<Option<Complaint>, Failure> {
    let Setting { dialogue, layout, text } = setting;
    let wanted = Layout::default().survey(&mut pair.expected)?.all_numbers();
    let printed = layout.survey(&mut pair.actual)?;
    let numbers: Vec<_> = printed.tokens.iter().filter(|it| it.is_number).collect();
    let restatements = Input::of(*dialogue, text, rule.folding, false)?.among(&numbers);
    // `The larger of 3 and 9 is:` has the 9 in a label, but only as part of the input.
    let whole = Choice::new(&printed, Vec::new(), restatements.is_empty());
    let Some(verdict) = follow(rule, pair, layout, wanted, &whole, true)? else { return Ok(None) };
    let restated: Vec<_> =
        restatements.into_iter().map(|it| Choice::new(&printed, it, true)).collect();
    let exact: Vec<_> = exact_choices(&printed, wanted).collect();
    for choice in restated.iter().chain(&exact) {
        if follow(rule, pair, layout, wanted, choice, true)?.is_none() {
            return Ok(None);
        }
    }
    let likeliest = restated.first().filter(|_| printed.all_numbers() > wanted).unwrap_or(&whole);
    // Readings that are doomed by the counts alone still show best where the output went wrong.
    let Some(stop) = follow(rule, pair, layout, wanted, likeliest, false)? else { return Ok(None) };
    if verdict.is_in_doubt {
        let message = "the output's prompts repeat too many of the answer's numbers to compare";
        return Err(Failure::problem(message).staff_hint("Compare in another mode."));
    }
    let hints = hints(rule, pair, &stop, wanted, likeliest)?;
    unfold(pair)?;
    let quote = |stream, found: &Option<Token>| {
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
    let start = |stream: &mut Stream, found: &Option<Token>| match found {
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
    layout: &Layout,
    wanted: u64,
    choice: &Choice,
    prunes: bool,
) -> io::Result<Option<Stop>> {
    let (unbroken, mut left) = (Layout::default(), choice.count());
    let (mut answer, mut output) =
        (unbroken.tokens(&mut pair.expected)?, layout.tokens(&mut pair.actual)?);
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
            && let Some(number) = answer.next_number()?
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
        let Some(number) = output.next_number()? else {
            return Ok((used(readings.ilog2()) < wanted).then(|| stop(None, 0)));
        };
        if choice.skips(&number) {
            continue;
        }
        let is_in_prompt = number.place != Place::Plain;
        let is_guess = is_in_prompt && choice.is_crowded(layout.stretch_of(number.start), wanted);
        let may_end =
            !is_in_prompt || choice.may_end_in_prompt && !layout.awaits_input(number.start);
        let before = left.outside_prompts;
        left.all = left.all.saturating_sub(1);
        left.outside_prompts = before.saturating_sub(u64::from(!is_in_prompt));
        let can_finish = |bit| {
            !prunes || (used(bit) + left.outside_prompts..=used(bit) + left.all).contains(&wanted)
        };
        let mut next: Readings = 0;
        for bit in alive() {
            let fits = |it: &Token| {
                !(is_guess && it.place == Place::Plain)
                    && (may_end || used(bit + 1) < wanted)
                    && agree(margins, &it.text, &number.text)
            };
            next |= Readings::from(is_in_prompt && can_finish(bit)) << bit;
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
    choice: &Choice,
) -> io::Result<Vec<Note>> {
    let printed = choice.count();
    let start = pair.actual.bytes_at(0, PIECE)?;
    let has_comma = start.windows(3).any(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']));
    let has_joined =
        start.windows(2).any(|it| it[0].is_ascii_alphabetic() && it[1].is_ascii_digit());
    let mut hints = Vec::new();
    if printed.outside_prompts > wanted {
        hints.push(Note::for_anyone(if has_comma {
            "a comma separates numbers: print 1000.5, not 1,000.5 or 1000,5"
        } else {
            "the output has too many numbers: print others only in a prompt, or in a label that \
             ends in `:`, `?` or `>`"
        }));
    } else if stop.actual.is_none()
        && (0..choice.printed.numbers.len()).any(|it| choice.is_crowded(it, wanted))
    {
        hints.push(Note::for_anyone(Objection::Crowded.reason()));
    } else if stop.actual.is_none() && !choice.skipped.is_empty() {
        hints.push(Note::for_anyone("numbers that only repeat the input are not the result"));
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
    if stop.expected.as_ref().is_some_and(|it| it.place != Place::Plain) {
        hints.push(Note::for_staff(
            "every number of the answer is needed, even in a prompt: take prompts out of the answer",
        ));
    }
    Ok(hints)
}

impl<'a> Choice<'a> {
    fn new(printed: &'a Survey, skipped: Vec<u64>, may_end_in_prompt: bool) -> Self {
        Self { printed, skipped, may_end_in_prompt }
    }

    fn skips(&self, number: &Token) -> bool {
        self.skipped.binary_search(&number.start).is_ok()
    }

    fn count(&self) -> Count {
        let skipped = self.printed.tokens.iter().filter(|it| self.skips(it));
        let plain = skipped.filter(|it| it.place == Place::Plain).count() as u64;
        Count {
            all: self.printed.all_numbers() - self.skipped.len() as u64,
            outside_prompts: self.printed.plain_numbers - plain,
        }
    }

    fn is_crowded(&self, stretch: usize, wanted: u64) -> bool {
        self.printed.is_crowded(stretch, wanted + self.skipped.len() as u64)
    }
}

/// The choices under which the output's numbers are all the answer's, so that they pass even where
/// they equal the input. What is printed before a pause is a prompt, but may be just that.
fn exact_choices(printed: &Survey, wanted: u64) -> impl Iterator<Item = Choice<'_>> {
    let numbers = || printed.tokens.iter().filter(|it| it.is_number);
    let ends_in_label = numbers().next_back().is_some_and(|it| it.place == Place::Label);
    let left_out: [&[Place]; 2] = [&[Place::Opening, Place::Label], &[Place::Opening]];
    let choices = left_out.into_iter().take(if ends_in_label { 1 } else { 2 }).map(move |places| {
        let skipped = numbers().filter(|it| places.contains(&it.place)).map(|it| it.start);
        Choice::new(printed, skipped.collect(), true)
    });
    choices.filter(move |choice| choice.count().all == wanted)
}
