//! Reads an output's words and numbers, each with the place that it has in the dialogue.

use std::io::{self, Cursor};
use std::ops::Range;

use super::scanner::{Kind, MINUS_SIGN, Scanner};
use crate::compare::Dialogue;
use crate::compare::dialogue::Prompt;
use crate::compare::stream::Stream;

/// A bare number is not picked out of a stretch of output with more others than this.
pub const MOST_OTHER_NUMBERS: u64 = 20;
/// A restated input is not looked for among more words and numbers than this.
const MOST_TOKENS_HELD: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Plain,
    /// In text that starts with a letter and ends in `:`, `?` or `>`, but that no read follows.
    Label,
    Prompt,
    /// Printed before any of the input was read.
    Opening,
}

/// A word or a number. Only a number is ever in a label.
#[derive(Clone)]
pub struct Token {
    pub text: Vec<u8>,
    pub start: u64,
    pub end: u64,
    pub is_number: bool,
    pub place: Place,
}

/// Where an output waited and prompted. The default is that of an answer.
#[derive(Default)]
pub struct Layout {
    pub waits: Vec<u64>,
    prompts: Vec<Prompt>,
    opening: u64,
}

/// What one pass over a text shows.
pub struct Survey {
    /// For each stretch between waits.
    pub numbers: Vec<u64>,
    pub plain_numbers: u64,
    pub has_words: bool,
    /// Empty if there are too many.
    pub tokens: Vec<Token>,
}

pub struct Tokens<'s, 'a> {
    scanner: Scanner<'s, 'a>,
    layout: &'s Layout,
    /// Whether there was a letter since the line, the last label or the last prompt ended.
    is_after_letter: bool,
    /// Whether a label's mark comes before the line's end, once that is known.
    is_before_mark: Option<bool>,
}

impl Layout {
    pub fn of(output: &[u8], dialogue: Dialogue) -> Self {
        let prompts = dialogue.prompts(output);
        let waits: Vec<_> = prompts.iter().map(|it| it.range.end as u64).collect();
        let opening = waits.first().copied().filter(|_| dialogue.has_data()).unwrap_or(0);
        Self { waits, prompts, opening }
    }

    /// The number of waits before this offset.
    pub fn stretch_of(&self, at: u64) -> usize {
        self.waits.partition_point(|&wait| wait <= at)
    }

    pub fn stretch(&self, index: usize, length: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.waits[before] as usize);
        start..self.waits.get(index).map_or(length, |&wait| wait as usize)
    }

    pub fn place(&self, at: u64) -> Place {
        match self.prompts.get(self.stretch_of(at)) {
            _ if at < self.opening => Place::Opening,
            Some(prompt) if prompt.range.contains(&(at as usize)) => Place::Prompt,
            _ => Place::Plain,
        }
    }

    /// The request for input that this offset lies in.
    pub fn question_at(&self, at: u64) -> Option<&Range<usize>> {
        let prompt = self.prompts.get(self.stretch_of(at))?;
        Some(&prompt.question).filter(|it| it.contains(&(at as usize)))
    }

    /// Whether a number here comes too early to be the final result.
    pub fn awaits_input(&self, at: u64) -> bool {
        at < self.opening || self.question_at(at).is_some()
    }

    pub fn tokens<'s, 'a>(&'s self, stream: &'s mut Stream<'a>) -> io::Result<Tokens<'s, 'a>> {
        let scanner = Scanner::with_breaks(stream, &self.waits)?;
        Ok(Tokens { scanner, layout: self, is_after_letter: false, is_before_mark: None })
    }

    pub fn survey(&self, stream: &mut Stream) -> io::Result<Survey> {
        let (mut tokens, numbers) = (self.tokens(stream)?, vec![0; self.waits.len() + 1]);
        let mut survey = Survey { numbers, plain_numbers: 0, has_words: false, tokens: Vec::new() };
        while let Some(token) = tokens.next()? {
            survey.numbers[self.stretch_of(token.start)] += u64::from(token.is_number);
            survey.plain_numbers += u64::from(token.is_number && token.place == Place::Plain);
            survey.has_words |= !token.is_number;
            if survey.tokens.len() <= MOST_TOKENS_HELD {
                survey.tokens.push(token);
            }
        }
        if survey.tokens.len() > MOST_TOKENS_HELD {
            survey.tokens = Vec::new();
        }
        Ok(survey)
    }
}

impl Survey {
    /// Of a text that is no output.
    pub fn of_text(text: &[u8]) -> io::Result<Self> {
        Layout::default().survey(&mut Stream::new(&mut Cursor::new(text))?)
    }

    pub fn all_numbers(&self) -> u64 {
        self.numbers.iter().sum()
    }

    /// Whether a stretch holds a list of guesses, when `excused` of its numbers may have a reason.
    pub fn is_crowded(&self, stretch: usize, excused: u64) -> bool {
        self.numbers[stretch] > excused + MOST_OTHER_NUMBERS
    }
}

impl Tokens<'_, '_> {
    pub fn next_number(&mut self) -> io::Result<Option<Token>> {
        self.advance(false)
    }

    fn next(&mut self) -> io::Result<Option<Token>> {
        self.advance(true)
    }

    fn advance(&mut self, gives_words: bool) -> io::Result<Option<Token>> {
        let ends_label_or_line = |byte| b":?>\n".contains(&byte);
        while self.scanner.advance()? {
            let Scanner { stream, lexeme, .. } = &mut self.scanner;
            let (start, end, is_number) = (lexeme.start, lexeme.end, lexeme.kind == Kind::Number);
            if self.layout.waits.binary_search(&start).is_ok()
                || lexeme.kind == Kind::Other && ends_label_or_line(lexeme.text[0])
            {
                (self.is_after_letter, self.is_before_mark) = (false, None);
            }
            self.is_after_letter |= lexeme.kind == Kind::Word;
            if !(is_number || gives_words && lexeme.kind == Kind::Word) {
                continue;
            }
            let mut place = self.layout.place(start);
            if is_number && place == Place::Plain && self.is_after_letter {
                if self.is_before_mark.is_none() {
                    let mark = stream.skip(|byte| !ends_label_or_line(byte))?;
                    self.is_before_mark = Some(mark.is_some_and(|byte| byte != b'\n'));
                    stream.seek(end)?;
                }
                place = if self.is_before_mark == Some(true) { Place::Label } else { place };
            }
            let text = match lexeme.text.strip_prefix(MINUS_SIGN) {
                Some(digits) => [b"-", digits].concat(),
                None => lexeme.text.clone(),
            };
            return Ok(Some(Token { text, start, end, is_number, place }));
        }
        Ok(None)
    }
}
