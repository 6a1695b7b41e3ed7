//! `regex`: the answer is a regular expression that is found in the output.

use regex::bytes::{Regex, RegexBuilder};

use super::{LONGEST_SOUGHT, unfold, wrong_answer};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::units::ByteSize;
use crate::compare::fold::Folding;
use crate::compare::stream::{Offsets, PIECE, Pair, Stream};
use crate::compare::{Complaint, Rule, hint};

/// The search needs the whole output in memory.
const LONGEST_OUTPUT: ByteSize = ByteSize::mib(256);
/// The most characters of a pattern that are quoted.
const QUOTED: usize = 40;
/// A longer pattern is too slow to compile piece by piece for the sake of an explanation.
const LONGEST_EXPLAINED: usize = 2000;

pub struct Pattern {
    text: String,
    ignores_case: bool,
    regex: Regex,
}

impl Pattern {
    pub fn read(answer: &mut Stream, rule: &Rule) -> Result<Self, Failure> {
        let bad = |why: &str| {
            Failure::problem(format!("the answer is no regular expression: {why}"))
                .staff_hint(r"Correct it. To match one of \.+*?()|[]{}^$ itself, put \ before it.")
        };
        // Folding would turn `\D` into `\d`.
        answer.fold(Folding::None)?;
        let bytes = answer.whole(LONGEST_SOUGHT)?;
        let bytes = bytes.ok_or_else(|| bad(&format!("it is over {LONGEST_SOUGHT}")))?;
        let text = str::from_utf8(less_last_newline(&bytes)).map_err(|_| bad("it is not UTF-8"))?;
        let ignores_case = rule.folding != Folding::None;
        let regex = compile(text, ignores_case).map_err(|error| {
            // The lines before the last one repeat the pattern.
            let said = error.to_string();
            bad(said.lines().last().unwrap_or_default().trim_start_matches("error: "))
        })?;
        Ok(Self { text: text.to_owned(), ignores_case, regex })
    }

    pub fn matches_empty_output(&self) -> bool {
        self.regex.is_match(b"")
    }

    /// A long start of the pattern that is found in `output`: its length, and where its match ends.
    fn found_start(&self, output: &[u8]) -> Option<(usize, usize)> {
        let (mut low, mut high, mut found) = (0, self.text.len().min(LONGEST_EXPLAINED), None);
        while low + 1 < high {
            let middle = low.midpoint(high);
            let valid = (low + 1..=middle).rev().find_map(|length| {
                Some((length, compile(self.text.get(..length)?, self.ignores_case).ok()?))
            });
            match valid.map(|(length, regex)| (length, regex.find(output))) {
                Some((length, None)) => high = length,
                Some((length, Some(it))) if !it.is_empty() => {
                    (low, found) = (middle, Some((length, it.end())));
                }
                _ => low = middle,
            }
        }
        found
    }

    fn hints(&self, rule: &Rule, output: &[u8]) -> Vec<Note> {
        let is_found_as = |text: &str| {
            compile(text, self.ignores_case).is_ok_and(|regex| is_found(&regex, output))
        };
        if is_found_as(&format!("(?i){}", self.text)) {
            hint::letter_case(rule)
        } else if is_found_as(&format!("(?m){}", self.text)) {
            vec![Note::for_staff("`^` and `$` mean the ends of a line only after `(?m)`")]
        } else if is_found_as(&regex::escape(&self.text)) {
            vec![Note::for_staff(
                r"the output holds the answer as plain text: put \ before its special characters",
            )]
        } else {
            Vec::new()
        }
    }
}

pub fn complaint(rule: &Rule, pair: &mut Pair) -> Result<Option<Complaint>, Failure> {
    unfold(pair)?;
    let pattern = Pattern::read(&mut pair.expected, rule)?;
    let output = pair.actual.whole(LONGEST_OUTPUT)?.ok_or_else(|| {
        Failure::problem(format!("the output is over {LONGEST_OUTPUT}, too long for `regex`"))
            .staff_hint("Lower the output limit, or compare in another mode.")
    })?;
    if is_found(&pattern.regex, &output) {
        return Ok(None);
    }
    let start = &output[..output.len().min(PIECE)];
    let (at, text) = match pattern.found_start(start) {
        Some((length, end)) => {
            let (found, rest) = pattern.text.split_at(length);
            let hidden = found.char_indices().rev().nth(QUOTED - 1).map_or(0, |(at, _)| at);
            let (cut, found) = (if hidden > 0 { "…" } else { "" }, quote(&found[hidden..]));
            (
                Offsets { expected: length as u64, actual: end as u64 },
                format!(
                    "the output matches /{cut}{found}/, but not the /{}/ that follows",
                    quote(rest)
                ),
            )
        }
        None => (
            Offsets::default(),
            format!("nothing in the output matches /{}/", quote(&pattern.text)),
        ),
    };
    let is_whole = start.len() == output.len();
    let hints = if is_whole { pattern.hints(rule, start) } else { Vec::new() };
    Ok(wrong_answer(at, text, hints).map(|it| if at.actual == 0 { it.unplaced() } else { it }))
}

fn compile(text: &str, ignores_case: bool) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).case_insensitive(ignores_case).build()
}

/// As in Python and Perl, `$` also matches before the output's last newline.
fn is_found(regex: &Regex, output: &[u8]) -> bool {
    regex.is_match(output) || regex.is_match(less_last_newline(output))
}

fn less_last_newline(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes)
}

/// Backslashes stay single, as the pattern has them.
fn quote(pattern: &str) -> String {
    let shown = pattern.chars().take(QUOTED).map(|character| match character {
        '\\' | '"' | '\'' => character.to_string(),
        _ => character.escape_debug().to_string(),
    });
    shown.collect::<String>() + if pattern.chars().nth(QUOTED).is_some() { "…" } else { "" }
}
