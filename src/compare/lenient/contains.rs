//! `contains`: each line of the answer is somewhere in the output, in order, on word boundaries.
//!
//! Lines are sought as whole words and numbers, by the method of Knuth, Morris and Pratt, so the
//! output is read once.

use std::io;

use memchr::memmem;

use super::scanner::{Kind, Lexeme, Scanner};
use super::{LONGEST_SOUGHT, unfold, wrong_answer};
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
    matches!(first_missing(pair, Blanks::Count), Ok(None))
}

pub fn complaint(rule: &Rule, pair: &mut Pair) -> Result<Option<Complaint>, Failure> {
    let Some(missing) = first_missing(pair, Blanks::Count)? else { return Ok(None) };
    let hints = hints(rule, pair, &missing)?;
    unfold(pair)?;
    let Missing { line, from, nearest: (matched, end) } = missing;
    let (start, parting) = (line[0].start, line[matched].start);
    let expected = match matched {
        0 => quote_span(&mut pair.expected, start, line[line.len() - 1].end)?,
        _ => quote_line(&mut pair.expected, start, parting)?,
    };
    let text = match (matched, from) {
        (0, 0) => format!("the output does not contain \"{expected}\""),
        (0, _) => format!("the output from here on does not contain \"{expected}\""),
        _ => {
            let actual = quote_line(&mut pair.actual, end.saturating_sub(parting - start), end)?;
            format!("the output does not contain \"{expected}\"; the nearest is \"{actual}\"")
        }
    };
    let actual = if matched == 0 { from } else { end };
    Ok(wrong_answer(Offsets { expected: parting, actual }, text, hints))
}

fn first_missing(pair: &mut Pair, blanks: Blanks) -> Result<Option<Missing>, Failure> {
    let mut answer = Scanner::from_start(&mut pair.expected)?;
    let mut output = Scanner::from_start(&mut pair.actual)?;
    while let Some(line) = next_line(&mut answer, blanks)? {
        let from = output.stream.offset();
        if let Some(nearest) = seek(&line, &mut output, blanks)? {
            return Ok(Some(Missing { line, from, nearest }));
        }
    }
    Ok(None)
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

/// Reads the output to the end of the first occurrence of `line`. If there is none, gives the nearest.
fn seek(line: &[Lexeme], output: &mut Scanner, blanks: Blanks) -> io::Result<Option<(usize, u64)>> {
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
            return Ok(None);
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
    if seek(&missing.line, &mut Scanner::from_start(&mut pair.actual)?, Blanks::Count)?.is_none() {
        return only("that text is in the output, but too early or too few times");
    }
    let sought: Vec<u8> = missing.line.iter().flat_map(|it| it.text.iter().copied()).collect();
    if memmem::find(pair.actual.bytes_at(missing.from, PIECE)?, &sought).is_some() {
        return only("that text is there only as part of a longer word or another number");
    }
    if matches!(first_missing(pair, Blanks::Skip), Ok(None)) {
        return only("only the spacing or the line breaks differ");
    }
    pair.fold(Folding::Unicode)?;
    Ok(if accepts(pair) { hint::letter_case(rule) } else { Vec::new() })
}
