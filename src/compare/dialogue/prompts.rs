//! Finds the prompt that comes before each wait.
//!
//! A comparison may take too much for a prompt, since a prompt can still hold a result. An answer
//! that is written must not lose one. So each prompt also has a part that is surely only wording.

use std::ops::Range;

use memchr::memrchr;

use super::Dialogue;

const MARKS: [char; 5] = [':', '?', '>', '：', '？'];

pub struct Prompt {
    /// It ends at its wait, and is empty if nothing was asked there.
    pub range: Range<usize>,
    /// The end of `range`.
    pub wording: Range<usize>,
    /// The end of `wording` that asks for a line of input, and so cannot hold the final result.
    pub question: Range<usize>,
}

/// The last thing that was printed before a wait.
struct Candidate {
    range: Range<usize>,
    text: String,
    /// It was printed as a whole line, as `println` does.
    is_closed: bool,
}

impl Dialogue<'_> {
    /// One for each wait.
    pub(in crate::compare) fn prompts(self, output: &[u8]) -> Vec<Prompt> {
        let (mut prompts, mut from) = (Vec::new(), 0);
        let mut first: Option<Candidate> = None;
        for (at, typed) in self.turns(output.len()) {
            let last = Candidate::before(output, from..at);
            let is_opening = prompts.is_empty() && self.has_data();
            let wording = last.wording(is_opening, !typed.is_empty(), first.as_ref());
            let prompts_by_lines = first.as_ref().is_some_and(|it| it.is_closed);
            let is_prompt = !last.is_closed || prompts_by_lines && last.may_ask();
            let start = if is_prompt || wording.is_some() { last.range.start } else { at };
            let is_first_again = first.as_ref().is_some_and(|it| it.text == last.text)
                && !last.text.contains(char::is_numeric);
            let question = match wording {
                Some(start) if is_opening || is_first_again => start,
                Some(start) if !typed.is_empty() => last.last_clause().clamp(start, at),
                _ => at,
            };
            let (range, question) = (start..at, question..at);
            prompts.push(Prompt { range, wording: wording.unwrap_or(at)..at, question });
            first = first.or(Some(last).filter(|_| is_opening && wording.is_some()));
            from = at;
        }
        prompts
    }
}

impl Candidate {
    fn before(output: &[u8], stretch: Range<usize>) -> Self {
        let line_start = |end: usize| {
            memrchr(b'\n', &output[stretch.start..end]).map_or(0, |at| at + 1) + stretch.start
        };
        let text_from = |start: usize| String::from_utf8_lossy(&output[start..stretch.end]);
        let open = line_start(stretch.end);
        let end_of_text = stretch.start + output[stretch.start..open].trim_ascii_end().len();
        // A bare `>` belongs to the line above it.
        let is_closed =
            end_of_text > stretch.start && !text_from(open).contains(char::is_alphanumeric);
        let start = if is_closed { line_start(end_of_text) } else { open };
        let line = &output[start..if is_closed { end_of_text } else { stretch.end }];
        let text = String::from_utf8_lossy(line).into_owned();
        Self { range: start..stretch.end, text, is_closed }
    }

    /// Where its wording starts, if it has any. `first` asked for the first line.
    fn wording(&self, is_opening: bool, is_answered: bool, first: Option<&Self>) -> Option<usize> {
        let text = self.text.trim_end();
        if is_opening {
            let asks = !self.is_closed && !text.contains(char::is_numeric) || self.may_ask();
            return (asks && !text.is_empty()).then_some(self.range.start);
        }
        let from_end = |length: usize| self.range.end.saturating_sub(length).max(self.range.start);
        if let Some(first) = first.filter(|it| !self.is_closed && self.text.ends_with(&it.text)) {
            return Some(from_end(first.text.len()));
        }
        let is_like_first = first.is_some_and(|it| {
            it.is_closed == self.is_closed && it.first_word() == self.first_word()
        });
        let follows_first = first.is_some() && is_answered && !self.is_closed;
        if !text.ends_with(MARKS) && !((is_like_first || follows_first) && self.may_ask()) {
            return None;
        }
        // In `The sum is 7. Again?`, only the last sentence asks.
        let sentence = text.rfind(". ").max(text.rfind("! "));
        match sentence.filter(|&at| text[..at].contains(char::is_numeric)) {
            Some(at) => Some((self.range.start + at + 1).min(self.range.end)),
            None => Some(self.range.start),
        }
    }

    /// Where that starts, or else its end if it labels a value, as `Balance: 5 >` does.
    fn last_clause(&self) -> usize {
        let text = self.text.trim_end();
        let is_value =
            |it: &str| it.trim_start_matches([' ', '$', '-']).starts_with(char::is_numeric);
        if text.split([':', '=']).skip(1).any(is_value) {
            return self.range.end;
        }
        self.range.start
            + [". ", "! ", ", "].iter().filter_map(|it| text.rfind(it)).max().unwrap_or(0)
    }

    /// Whether it has words, and is not a value like `Left: 30` or `7 is odd`.
    fn may_ask(&self) -> bool {
        let text = self.text.trim();
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        let value = text.rsplit_once([':', '=']).map(|(_, it)| it.trim_matches([' ', '$', '.']));
        text.contains(char::is_alphabetic)
            && !value.is_some_and(is_number)
            && !text.split(' ').next().is_some_and(is_number)
    }

    fn first_word(&self) -> Option<&str> {
        self.text.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty())
    }
}
