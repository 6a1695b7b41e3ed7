//! `contains`: each line of the answer is somewhere in the output, in order, on word boundaries.
//!
//! Lines are sought as whole words and numbers, by the method of Knuth, Morris and Pratt, so the
//! output is read once.

use std::io;
use std::ops::Range;

use memchr::memmem;

use super::picking::{Objection, Picking};
use super::scanner::{Kind, Lexeme, Scanner};
use super::{LONGEST_SOUGHT, Setting, unfold, wrong_answer};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::compare::fold::Folding;
use crate::compare::message::{quote_line, quote_span};
use crate::compare::stream::{Offsets, PIECE, Pair, Stream, is_space};
use crate::compare::{Complaint, Rule, hint};

#[derive(Clone, Copy, PartialEq)]
enum Blanks {
    Count,
    /// Only to find a hint.
    Skip,
}

/// A line of the answer that the rest of the output lacks.
struct Missing {
    line: Vec<Lexeme>,
    /// Where the search for it began.
    from: u64,
    /// The longest start of it that was found: how many lexemes, and where they end.
    nearest: (usize, u64),
    /// Why it did not count where it was found.
    objection: Option<Objection>,
}

/// Also fails for a line that is too long to look for.
pub fn holds_a_line(answer: &mut Stream) -> Result<bool, Failure> {
    let (mut scanner, mut holds_one) = (Scanner::from_start(answer)?, false);
    while next_line(&mut scanner, Blanks::Count)?.is_some() {
        holds_one = true;
    }
    Ok(holds_one)
}

pub fn accepts(pair: &mut Pair) -> bool {
    matches!(search(pair, Blanks::Count, None), Ok(Ok(_)))
}

pub fn complaint(
    rule: &Rule,
    pair: &mut Pair,
    setting: &Setting,
) -> Result<Option<Complaint>, Failure> {
    let mut picking = Picking::new(rule, pair, setting)?;
    let mut found = search(pair, Blanks::Count, Some(&picking))?;
    if found.is_err() && picking.take_restatement_as_answer() {
        found = search(pair, Blanks::Count, Some(&picking))?;
    }
    let missing = match found {
        Ok(start) => {
            let Some(objection) = picking.last_objection(start) else { return Ok(None) };
            let at = Offsets { expected: 0, actual: start };
            return Ok(wrong_answer(at, objection.reason(), Vec::new()).map(Complaint::unplaced));
        }
        Err(missing) => missing,
    };
    let hints = hints(rule, pair, &missing)?;
    unfold(pair)?;
    let Missing { line, from, nearest: (matched, end), objection } = missing;
    let (start, parting) = (line[0].start, line[matched].start);
    let expected = match matched {
        0 => quote_span(&mut pair.expected, start, line[line.len() - 1].end)?,
        _ => quote_line(&mut pair.expected, start, parting)?,
    };
    let text = match (matched, from) {
        (0, _) if objection.is_some() => {
            format!("the output does not give \"{expected}\" as its result")
        }
        (0, 0) => format!("the output does not contain \"{expected}\""),
        (0, _) => format!("the output from here on does not contain \"{expected}\""),
        _ => {
            let actual = quote_line(&mut pair.actual, end.saturating_sub(parting - start), end)?;
            format!("the output does not contain \"{expected}\"; the nearest is \"{actual}\"")
        }
    };
    let actual = if matched == 0 { from } else { end };
    let complaint = wrong_answer(Offsets { expected: parting, actual }, text, hints);
    Ok(complaint.map(|it| if matched == 0 { it.unplaced() } else { it }))
}

/// Where the answer's first line was found, or else the first line that is missing.
fn search(
    pair: &mut Pair,
    blanks: Blanks,
    picking: Option<&Picking>,
) -> Result<Result<u64, Missing>, Failure> {
    let mut answer = Scanner::from_start(&mut pair.expected)?;
    let mut output = Scanner::with_breaks(&mut pair.actual, picking.map_or(&[], Picking::waits))?;
    let (mut next, mut start) = (next_line(&mut answer, blanks)?, None);
    while let Some(line) = next {
        next = next_line(&mut answer, blanks)?;
        let (from, mut objection) = (output.stream.offset(), None);
        let mut counts = |found: Range<u64>| {
            objection = picking.and_then(|it| it.objection(&line, found.clone(), next.is_none()));
            start = start.or(objection.is_none().then_some(found.start));
            objection.is_none()
        };
        if let Some(nearest) = seek(&line, &mut output, blanks, &mut counts)? {
            return Ok(Err(Missing { line, from, nearest, objection }));
        }
    }
    Ok(Ok(start.unwrap_or(0)))
}

/// The next line that is not blank, without the blanks at its ends.
fn next_line(answer: &mut Scanner, blanks: Blanks) -> Result<Option<Vec<Lexeme>>, Failure> {
    let mut line: Vec<Lexeme> = Vec::new();
    while answer.advance()? {
        let lexeme = &answer.lexeme;
        if is_blank(lexeme) && (line.is_empty() || blanks == Blanks::Skip && lexeme.text != b"\n") {
            continue;
        }
        if lexeme.text == b"\n" {
            break;
        }
        if line.first().is_some_and(|first| lexeme.end - first.start > LONGEST_SOUGHT.as_bytes()) {
            let message =
                format!("the answer has a line of over {LONGEST_SOUGHT}, too long for `contains`");
            return Err(
                Failure::problem(message).staff_hint("Split it, or compare in another mode.")
            );
        }
        line.push(lexeme.clone());
    }
    let length = line.iter().rposition(|it| !is_blank(it)).map_or(0, |last| last + 1);
    line.truncate(length);
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// Reads the output to the end of the first occurrence of `line` that `counts`. If there is none,
/// gives the nearest.
fn seek(
    line: &[Lexeme],
    output: &mut Scanner,
    blanks: Blanks,
    counts: &mut dyn FnMut(Range<u64>) -> bool,
) -> io::Result<Option<(usize, u64)>> {
    let length = line[line.len() - 1].end - line[0].start;
    // For each start of the line, the length of the longest shorter one that also ends it.
    let mut borders = vec![0];
    let step = |borders: &[usize], mut matched: usize, next: &Lexeme| {
        let is_next = |it: &Lexeme| {
            it.text == next.text && (blanks == Blanks::Skip || it.is_joined == next.is_joined)
        };
        while matched > 0 && !is_next(&line[matched]) {
            matched = borders[matched - 1];
        }
        matched + usize::from(is_next(&line[matched]))
    };
    for lexeme in &line[1..] {
        borders.push(step(&borders, borders[borders.len() - 1], lexeme));
    }
    let (mut matched, mut nearest) = (0, (0, 0));
    while output.advance()? {
        if blanks == Blanks::Skip && is_blank(&output.lexeme) {
            continue;
        }
        matched = step(&borders, matched, &output.lexeme);
        if matched == line.len() {
            if counts(output.lexeme.end.saturating_sub(length)..output.lexeme.end) {
                return Ok(None);
            }
            (matched, nearest) = (borders[matched - 1], (0, 0));
            continue;
        }
        // The later of two equals is more likely the result than a prompt.
        if matched >= nearest.0 {
            nearest = (matched, output.lexeme.end);
        }
    }
    Ok(Some(nearest))
}

fn is_blank(lexeme: &Lexeme) -> bool {
    lexeme.kind == Kind::Other && is_space(lexeme.text[0])
}

fn hints(rule: &Rule, pair: &mut Pair, missing: &Missing) -> io::Result<Vec<Note>> {
    let only = |text| Ok(vec![Note::for_anyone(text)]);
    if let Some(objection) = missing.objection {
        return Ok(vec![Note::for_anyone(objection.reason())]);
    }
    let mut output = Scanner::from_start(&mut pair.actual)?;
    if seek(&missing.line, &mut output, Blanks::Count, &mut |_| true)?.is_none() {
        return only("that text is in the output, but too early or too few times");
    }
    let sought: Vec<u8> = missing.line.iter().flat_map(|it| it.text.iter().copied()).collect();
    if memmem::find(pair.actual.bytes_at(missing.from, PIECE)?, &sought).is_some() {
        return only("that text is there only as part of a longer word or another number");
    }
    if matches!(search(pair, Blanks::Skip, None), Ok(Ok(_))) {
        return only("only the spacing or the line breaks differ");
    }
    pair.fold(Folding::Unicode)?;
    Ok(if accepts(pair) { hint::letter_case(rule) } else { Vec::new() })
}
