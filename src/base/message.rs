//! Text that knows who may read it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    /// Students too.
    Anyone,
    /// Whoever runs the judge or wrote the problem. Only they can pass a flag or edit the settings.
    Staff,
}

/// A hint, or a remark on a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub reader: Reader,
    pub text: String,
}

/// Where a workflow says at once what its user should know.
#[derive(Clone, Copy)]
pub struct Remarks {
    pub note: fn(&str),
    pub warn: fn(&str),
}

/// What happened, and hints on what to do about it. It displays as the staff read it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub text: String,
    /// What students read in place of `text`, where that is for the staff alone.
    pub student_text: Option<String>,
    pub hints: Vec<Note>,
    /// It names a rule of the assignment that a source breaks.
    pub is_breach: bool,
}

impl Note {
    pub fn for_anyone(text: impl Into<String>) -> Self {
        Self { reader: Reader::Anyone, text: text.into() }
    }

    pub fn for_staff(text: impl Into<String>) -> Self {
        Self { reader: Reader::Staff, text: text.into() }
    }
}

impl Message {
    pub fn hint(mut self, text: impl Into<String>) -> Self {
        self.hints.push(Note::for_anyone(text));
        self
    }

    pub fn staff_hint(mut self, text: impl Into<String>) -> Self {
        self.hints.push(Note::for_staff(text));
        self
    }

    pub fn hint_texts(&self) -> Vec<String> {
        self.hints.iter().map(|hint| hint.text.clone()).collect()
    }

    /// From what a record keeps for the staff: the `whole` as it displays, and the hints in it.
    pub fn of_record(whole: &str, hints: &[String]) -> Self {
        let hints = Vec::from_iter(hints.iter().map(Note::for_staff));
        match whole.strip_suffix(&with_hints("", hints.iter())) {
            Some(text) => Self { hints, ..text.into() },
            None => whole.into(),
        }
    }

    /// Puts `context` in front, for every reader.
    pub fn after(mut self, context: &str) -> Self {
        for text in [&mut self.text].into_iter().chain(&mut self.student_text) {
            text.insert_str(0, context);
        }
        self
    }

    /// `None` if students read the same as the staff.
    pub fn for_students(&self) -> Option<String> {
        let hints = self.hints.iter().filter(|hint| hint.reader == Reader::Anyone);
        let text = with_hints(self.student_text.as_ref().unwrap_or(&self.text), hints);
        Some(text).filter(|text| *text != self.to_string())
    }
}

fn with_hints<'a>(text: &str, hints: impl Iterator<Item = &'a Note>) -> String {
    hints.fold(text.to_owned(), |text, hint| text + "\nhint: " + &hint.text)
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_hints(&self.text, self.hints.iter()))
    }
}
