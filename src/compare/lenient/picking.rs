//! Under `contains`, which of the places where a line of the answer is found can count.

use std::io;
use std::ops::Range;

use super::Setting;
use super::layout::{Layout, MOST_OTHER_NUMBERS, Place, Survey};
use super::restating::Input;
use super::rivals::{LONGEST_RIVAL_BYTES, Rivals, is_in_word};
use super::scanner::{Kind, Lexeme};
use crate::compare::Rule;
use crate::compare::stream::Pair;

/// Why text that matches is not the program's result.
#[derive(Clone, Copy)]
pub enum Objection {
    Prompt,
    Restated,
    Crowded,
    Outdone,
    Listed,
}

pub struct Picking<'a> {
    setting: &'a Setting<'a>,
    rivals: Rivals,
    printed: Survey,
    /// The offsets of the words and numbers that only repeat the input.
    restated: Vec<u64>,
    /// The same output could be read as having no restatement.
    may_be_answer: bool,
    /// How many numbers of a stretch are no guesses.
    excused: u64,
    /// For each stretch, how many more only say a number of the input again.
    repeats: Vec<u64>,
    input: Vec<u8>,
}

impl Objection {
    pub fn reason(self) -> String {
        match self {
            Self::Prompt => "that text is only in a prompt, before the input was read".into(),
            Self::Restated => "that text is only where the output repeats the input".into(),
            Self::Crowded => format!(
                "a number among more than {MOST_OTHER_NUMBERS} others is taken for a guess: print \
                 fewer numbers around the result"
            ),
            Self::Outdone => "the output says more than that, and so gives another answer".into(),
            Self::Listed => "the output gives more than one answer".into(),
        }
    }
}

impl<'a> Picking<'a> {
    pub fn new(rule: &Rule, pair: &mut Pair, setting: &'a Setting) -> io::Result<Self> {
        let Setting { layout, dialogue, text } = setting;
        let wanted = Layout::default().survey(&mut pair.expected)?;
        let printed = layout.survey(&mut pair.actual)?;
        let answer = pair.expected.bytes_at(0, LONGEST_RIVAL_BYTES + 1)?;
        let answer = if answer.len() > LONGEST_RIVAL_BYTES { &[] } else { answer };
        let rivals = Rivals::new(rule, answer, dialogue.rivals);
        let input = Input::of(*dialogue, text, rule.folding, wanted.has_words)?;
        let mut restatements = input.unbroken_in(&printed.tokens);
        let mut excused = wanted.all_numbers() + restatements.first().map_or(0, Vec::len) as u64;
        if !wanted.has_words && has_just_these_numbers(pair, layout)? {
            (restatements, excused) = (Vec::new(), printed.all_numbers());
        }
        let mut may_be_answer = input.is_within(&wanted.tokens);
        if may_be_answer {
            restatements.truncate(1);
            // In `The absolute value of 7 is -7`, the 7 is not the result.
            let near = restatements.first().map_or(0..0, |it| setting.lines_around(it));
            let numbers =
                printed.tokens.iter().filter(|it| it.is_number && it.place == Place::Plain);
            let nearby = numbers.filter(|it| near.contains(&(it.start as usize))).count();
            may_be_answer = nearby as u64 <= wanted.all_numbers();
        }
        let repeats = input.repeats_in(&printed.tokens, layout);
        let (restated, input) = (restatements.concat(), rule.folding.applied(dialogue.input));
        Ok(Self { setting, rivals, printed, restated, may_be_answer, excused, repeats, input })
    }

    pub fn waits(&self) -> &[u64] {
        &self.setting.layout.waits
    }

    /// Stops setting the restatement aside, if it could be the answer. Tells whether it did.
    pub fn take_restatement_as_answer(&mut self) -> bool {
        self.may_be_answer && !std::mem::take(&mut self.restated).is_empty()
    }

    /// `line` was found at `found`.
    pub fn objection(
        &self,
        line: &[Lexeme],
        found: Range<u64>,
        is_last: bool,
    ) -> Option<Objection> {
        let Setting { layout, text, .. } = self.setting;
        let stretch = layout.stretch_of(found.start);
        let found = found.start as usize..found.end as usize;
        let is_bare = matches!(line, [only] if only.kind == Kind::Number);
        let is_early = is_bare && layout.awaits_input(found.start as u64);
        if is_bare && self.printed.is_crowded(stretch, self.excused + self.repeats[stretch]) {
            Some(Objection::Crowded)
        } else if self.is_restated(&found) {
            Some(Objection::Restated)
        } else if is_last && (is_early || self.is_inside_question(&found)) {
            Some(Objection::Prompt)
        } else {
            self.rivals.outdo(text, found).then_some(Objection::Outdone)
        }
    }

    /// For an output that has every line, the first of them at `start`.
    pub fn last_objection(&self, start: u64) -> Option<Objection> {
        let Setting { layout, text, .. } = self.setting;
        let stretch = layout.stretch(layout.stretch_of(start), text.len());
        let is_plain = |at: usize| layout.place(at as u64) == Place::Plain;
        let counts = |found: Range<usize>| is_plain(found.start) && !self.is_restated(&found);
        if self.rivals.longer_is_said(text, stretch.start, counts) {
            return Some(Objection::Outdone);
        }
        let end = stretch.clone().rfind(|&at| is_plain(at)).map_or(stretch.start, |at| at + 1);
        self.rivals.are_listed(&text[stretch.start..end], &self.input).then_some(Objection::Listed)
    }

    fn is_restated(&self, found: &Range<usize>) -> bool {
        let tokens = &self.printed.tokens;
        let [from, to] =
            [found.start, found.end].map(|at| tokens.partition_point(|it| it.start < at as u64));
        from < to
            && tokens[from..to].iter().all(|it| self.restated.binary_search(&it.start).is_ok())
    }

    /// An answer may still ask for the prompt itself, by its start or with its mark.
    fn is_inside_question(&self, found: &Range<usize>) -> bool {
        let Setting { layout, text, .. } = self.setting;
        layout.question_at(found.start as u64).is_some_and(|question| {
            found.end <= question.end
                && text[question.start..found.start].iter().any(is_in_word)
                && !b":?>".contains(&text[found.end - 1])
        })
    }
}

/// Whether the output's numbers are the answer's, apart from those in labels and prompts.
fn has_just_these_numbers(pair: &mut Pair, layout: &Layout) -> io::Result<bool> {
    let unbroken = Layout::default();
    let (mut answer, mut output) =
        (unbroken.tokens(&mut pair.expected)?, layout.tokens(&mut pair.actual)?);
    while let Some(number) = output.next_number()? {
        if number.place == Place::Plain
            && answer.next_number()?.is_none_or(|it| it.text != number.text)
        {
            return Ok(false);
        }
    }
    Ok(answer.next_number()?.is_none())
}
