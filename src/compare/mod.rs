//! Decides whether two byte streams agree, and where they first differ.
//!
//! Time is linear, and only a lenient mode holds an output in memory. In the strict modes, accepting takes one pass unless lines
//! are reordered, and explaining a difference takes a few more.

mod criteria;
mod dialogue;
mod excerpt;
mod fold;
mod hint;
mod icpc;
mod lenient;
mod margin;
mod message;
mod number;
mod ordered;
mod position;
mod rule;
mod skim;
mod stream;
#[cfg(test)]
mod tests;
mod tolerance;
mod unordered;

use std::io::{self, Cursor, Read, Seek};

use crate::base::failure::Failure;
use crate::base::message::{Message, Note};
use crate::base::units::ByteSize;
use criteria::{Criteria, Spacing};
pub use dialogue::{Dialogue, Part, Piece, Screen};
pub use excerpt::{Excerpt, SHOWN_WHOLE};
use fold::Folding;
pub use lenient::{Answers, LONGEST_RIVAL_BYTES};
use position::Position;
use rule::Dialect;
pub use rule::{Mode, Rule, RuleError, Stated};
use stream::{Offsets, Pair, Stream};
pub use tolerance::Tolerance;
use unordered::LineKey;

/// A longer output is compared as it is, with its prompts and escape codes.
const LONGEST_DIALOGUE: ByteSize = ByteSize::mib(256);

/// Why an output is not accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The right tokens in the wrong layout. Never set by the rules of formats that have no PE.
    pub layout_only: bool,
    /// The line of the first difference in the output, from 1.
    pub line: u64,
    /// The first differing character of that line, from 1. A byte that is not UTF-8 counts as one.
    pub column: u64,
    /// The same place as an offset, unless the fault is only that something is missing. Under
    /// `numbers` and `contains`, all three leave escape codes out.
    pub offset: Option<u64>,
    /// One printable line that says what differs.
    pub message: String,
    /// The likely cause, and what the staff could do about it. They never quote the data, so they
    /// can be shown for a secret test.
    pub hints: Vec<Note>,
    /// The expected lines around the difference.
    pub expected: Excerpt,
    /// The output's lines around the difference.
    pub actual: Excerpt,
    /// All of the answer and of the output, if both are short.
    pub whole: Option<(Excerpt, Excerpt)>,
}

/// What one mode has to say against an output.
struct Complaint {
    at: Offsets,
    text: String,
    hints: Vec<Note>,
    layout_only: bool,
    /// The output is wrong at `at`, rather than lacking something anywhere after it.
    is_placed: bool,
}

impl Complaint {
    fn unplaced(self) -> Self {
        Self { is_placed: false, ..self }
    }
}

impl Difference {
    /// The message with its hints.
    pub fn explanation(&self) -> Message {
        Message { hints: self.hints.clone(), ..Message::from(&self.message) }
    }
}

/// Fails, as the problem's fault, if `answer` cannot serve under this rule.
pub fn check_answer(rule: &Rule, answer: &mut (impl Read + Seek)) -> Result<(), Failure> {
    lenient::check_answer(rule, &mut Stream::new(answer)?)
}

/// Compares both streams from their starts. `None` means that `actual` is accepted.
pub fn compare<E: Read + Seek, A: Read + Seek>(
    rule: &Rule,
    expected: &mut E,
    actual: &mut A,
) -> Result<Option<Difference>, Failure> {
    compare_in(rule, expected, actual, Dialogue::default())
}

/// Like [`compare`], for an output whose dialogue is known.
pub fn compare_in<E: Read + Seek, A: Read + Seek>(
    rule: &Rule,
    expected: &mut E,
    actual: &mut A,
    dialogue: Dialogue,
) -> Result<Option<Difference>, Failure> {
    compare_pair(
        rule,
        Pair { expected: Stream::new(expected)?, actual: Stream::new(actual)? },
        dialogue,
    )
}

fn compare_pair(
    rule: &Rule,
    mut pair: Pair,
    dialogue: Dialogue,
) -> Result<Option<Difference>, Failure> {
    let has_escapes = |stream: &mut Stream| {
        stream
            .seek(0)
            .and_then(|()| stream.skip(|byte| byte != dialogue::ESCAPE))
            .map(|it| it.is_some())
    };
    let is_known =
        !(dialogue.input.is_empty() && dialogue.waits.is_empty() && dialogue.rivals.is_empty());
    if rule.reads_dialogue()
        && (is_known || has_escapes(&mut pair.actual)? || has_escapes(&mut pair.expected)?)
        && let Some(answer) = pair.expected.whole(LONGEST_DIALOGUE)?
        && let Some(output) = pair.actual.whole(LONGEST_DIALOGUE)?
    {
        let answer = dialogue::without_escapes(&answer, Dialogue::default()).0;
        let (output, waits) = dialogue::without_escapes(&output, dialogue);
        let (mut expected, mut actual) = (Cursor::new(&answer), Cursor::new(&output));
        let pair =
            Pair { expected: Stream::new(&mut expected)?, actual: Stream::new(&mut actual)? };
        return difference(rule, pair, &output, Dialogue { waits: &waits, ..dialogue });
    }
    difference(rule, pair, &[], Dialogue::default())
}

fn difference(
    rule: &Rule,
    mut pair: Pair,
    output: &[u8],
    dialogue: Dialogue,
) -> Result<Option<Difference>, Failure> {
    // Tokens in order are compared in either case of A to Z with no need to fold the streams.
    if rule.folding == Folding::Unicode || rule.is_lenient() || rule.is_unordered() {
        pair.fold(rule.folding)?;
    }
    let complaint = match rule.is_lenient() {
        true => lenient::complaint(rule, &mut pair, output, dialogue)?,
        false => strict_complaint(rule, &mut pair)?,
    };
    Ok(complaint.map(|it| locate(&mut pair, it)).transpose()?)
}

fn strict_complaint(rule: &Rule, pair: &mut Pair) -> io::Result<Option<Complaint>> {
    let criteria = Criteria::of(rule);
    let Some(mismatch) = ordered::first_mismatch(pair, &criteria)? else { return Ok(None) };
    if rule.is_unordered() && unordered::same_lines(pair, LineKey::Trimmed)? {
        return Ok(None);
    }
    let any_spacing = Criteria { spacing: Spacing::Any, ..criteria };
    let same_tokens = criteria.spacing != Spacing::Any && ordered::agree(pair, &any_spacing)?
        || rule.is_unordered() && unordered::same_lines(pair, LineKey::Tokens)?;
    let odd = rule.is_unordered().then(|| unordered::odd_lines(pair)).transpose()?;
    let hints = hint::find(pair, rule, &criteria, &mismatch, same_tokens)?;

    pair.fold(Folding::None)?;
    let mut at = mismatch.at;
    let text = match odd {
        Some(odd) => {
            at.expected = odd.missing.unwrap_or(at.expected);
            at.actual = odd.surplus.unwrap_or(at.actual);
            message::for_odd_lines(pair, &odd)?
        }
        None => message::for_mismatch(pair, &criteria, &mismatch)?,
    };
    Ok(Some(Complaint {
        at,
        text,
        hints,
        layout_only: same_tokens && rule.dialect == Dialect::Own,
        is_placed: true,
    }))
}

fn locate(pair: &mut Pair, complaint: Complaint) -> io::Result<Difference> {
    let Complaint { at, text, mut hints, layout_only, is_placed } = complaint;
    let in_expected = Position::find(&mut pair.expected, at.expected)?;
    let in_actual = Position::find(&mut pair.actual, at.actual)?;
    let Position { line, column, .. } = in_actual;
    let message = if pair.actual.bytes_at(0, 1)?.is_empty() {
        "no output at all".to_owned()
    } else {
        format!("line {line}, column {column}: {text}")
    };
    if let Some(hint) = hint::encoding(pair)?.filter(|_| hints.is_empty()) {
        hints.push(Note::for_anyone(hint));
    }
    let (expected, actual) = excerpt::around(pair, &in_expected, &in_actual)?;
    let offset = is_placed.then_some(at.actual);
    let whole = excerpt::whole(pair)?;
    Ok(Difference { layout_only, line, column, offset, message, hints, expected, actual, whole })
}
