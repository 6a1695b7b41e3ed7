//! The modes that look for the answer among other text, such as a beginner's prompts and labels.

mod contains;
mod numbers;
mod pattern;
mod scanner;

use super::fold::Folding;
use super::stream::{Offsets, Pair, Stream};
use super::{Complaint, Mode, Rule};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::units::ByteSize;

/// The most of an answer that is held in memory: one line for `contains`, or a whole pattern.
const LONGEST_SOUGHT: ByteSize = ByteSize::kib(256);

/// Fails if the answer could not tell a right output from a wrong one.
pub fn check_answer(rule: &Rule, answer: &mut Stream) -> Result<(), Failure> {
    let (asks_for_something, hint) = match rule.mode {
        Mode::Numbers => (numbers::holds_one(answer)?, "Put the expected numbers in it"),
        Mode::Contains => (contains::holds_a_line(answer)?, "Put the expected text in it"),
        Mode::Regex => (
            !pattern::Pattern::read(answer, rule)?.matches_empty_output(),
            "Make the pattern need at least one character",
        ),
        Mode::Lines | Mode::Tokens | Mode::Exact | Mode::Unordered => return Ok(()),
    };
    if asks_for_something {
        return Ok(());
    }
    let message = format!("under `{}`, empty output would satisfy the answer", rule.mode);
    Err(Failure::problem(message).staff_hint(format!("{hint}, or compare in another mode.")))
}

/// `None` means that the output is accepted.
pub fn complaint(rule: &Rule, pair: &mut Pair) -> Result<Option<Complaint>, Failure> {
    check_answer(rule, &mut pair.expected)?;
    match rule.mode {
        Mode::Numbers => numbers::complaint(rule, pair),
        Mode::Contains => contains::complaint(rule, pair),
        _ => pattern::complaint(rule, pair),
    }
}

/// Whether a small output holds each line of the answer, among other text.
pub fn holds_answer(pair: &mut Pair) -> bool {
    const SMALL: u64 = 1 << 16;
    let is_small = |it: &mut Stream| it.bytes_at(SMALL, 1).is_ok_and(<[u8]>::is_empty);
    is_small(&mut pair.expected) && is_small(&mut pair.actual) && contains::accepts(pair)
}

fn wrong_answer(at: Offsets, text: String, hints: Vec<Note>) -> Option<Complaint> {
    Some(Complaint { at, text, hints, layout_only: false })
}

/// Shows both streams as they are written, for quoting.
fn unfold(pair: &mut Pair) -> std::io::Result<()> {
    pair.fold(Folding::None)
}
