//! The modes that look for the answer among other text, such as a beginner's prompts and labels.

mod contains;
mod layout;
mod numbers;
mod pattern;
mod picking;
mod restating;
mod rivals;
mod scanner;

use std::ops::Range;

use super::criteria::Criteria;
use super::fold::Folding;
use super::stream::{Offsets, Pair, Stream};
use super::{Complaint, Dialogue, Mode, Rule, ordered};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::units::ByteSize;
use layout::Layout;
pub use rivals::{Answers, LONGEST_RIVAL_BYTES};

/// The most of an answer that is held in memory: one line for `contains`, or a whole pattern.
const LONGEST_SOUGHT: ByteSize = ByteSize::kib(256);

/// An output within its dialogue.
struct Setting<'a> {
    dialogue: Dialogue<'a>,
    layout: Layout,
    /// The output in the letter case of the comparison. It may be left out if there is no dialogue.
    text: &'a [u8],
}

impl Setting<'_> {
    /// The lines that hold these offsets, and all after them if no read follows.
    fn lines_around(&self, offsets: &[u64]) -> Range<usize> {
        let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1]);
        let start = memchr::memrchr(b'\n', &self.text[..first]).map_or(0, |at| at + 1);
        let is_read_later = self.layout.stretch_of(last) < self.layout.waits.len();
        let end = memchr::memchr(b'\n', &self.text[last as usize..]).filter(|_| is_read_later);
        start..end.map_or(self.text.len(), |at| last as usize + at)
    }
}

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

/// `None` means that the output is accepted. `output` is what `pair` reads, if there is a dialogue.
pub fn complaint(
    rule: &Rule,
    pair: &mut Pair,
    output: &[u8],
    dialogue: Dialogue,
) -> Result<Option<Complaint>, Failure> {
    check_answer(rule, &mut pair.expected)?;
    if rule.mode == Mode::Regex {
        return pattern::complaint(rule, pair);
    }
    // An answer that is a whole output, prompts and all, accepts that output.
    if ordered::agree(pair, &Criteria::of(&Rule::default()))? {
        return Ok(None);
    }
    let (layout, text) = (Layout::of(output, dialogue), &rule.folding.applied(output));
    let setting = Setting { dialogue, layout, text };
    match rule.mode {
        Mode::Numbers => numbers::complaint(rule, pair, &setting),
        _ => contains::complaint(rule, pair, &setting),
    }
}

/// Whether a small output holds each line of the answer, among other text.
pub fn holds_answer(pair: &mut Pair) -> bool {
    const SMALL: u64 = 1 << 16;
    let is_small = |it: &mut Stream| it.bytes_at(SMALL, 1).is_ok_and(<[u8]>::is_empty);
    is_small(&mut pair.expected) && is_small(&mut pair.actual) && contains::accepts(pair)
}

fn wrong_answer(at: Offsets, text: String, hints: Vec<Note>) -> Option<Complaint> {
    Some(Complaint { at, text, hints, layout_only: false, is_placed: true })
}

/// Shows both streams as they are written, for quoting.
fn unfold(pair: &mut Pair) -> std::io::Result<()> {
    pair.fold(Folding::None)
}
