//! Lines up the expected and the actual output around their first difference, for people.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::inert;
use crate::compare::Excerpt;

const DEADLINE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Both,
    Expected,
    Actual,
}

#[derive(Debug, PartialEq)]
pub struct Line {
    pub side: Side,
    pub number: u64,
    /// Safe to show.
    pub text: String,
}

impl Side {
    pub fn sign(self) -> char {
        match self {
            Self::Both => ' ',
            Self::Expected => '-',
            Self::Actual => '+',
        }
    }
}

/// Such as `95 more lines`, where the excerpt is not the end.
pub fn rest(excerpt: &Excerpt) -> Option<String> {
    (excerpt.more_lines > 0)
        .then(|| crate::base::text::count(excerpt.more_lines as usize, "more line"))
}

pub fn lines(expected: &Excerpt, actual: &Excerpt) -> Vec<Line> {
    let [old, new] = [expected, actual].map(|it| it.text.split_inclusive('\n').collect::<Vec<_>>());
    // Line ends count only where they are all that differs.
    let trimmed =
        |lines: &[&'_ str]| lines.iter().map(|it| it.trim_end().to_owned()).collect::<Vec<_>>();
    let ends_matter = trimmed(&old) == trimmed(&new);
    let shown = |lines: &[&str]| -> Vec<String> {
        let show = |line: &&str| match line.strip_suffix('\n') {
            _ if !ends_matter => inert::revealed(line.trim_end_matches([' ', '\t', '\r', '\n'])),
            Some(body) => inert::revealed(body) + "⏎",
            None => inert::revealed(line),
        };
        lines.iter().map(show).collect()
    };
    let (old, new) = (shown(&old), shown(&new));
    let [old, new] = [&old, &new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DEADLINE).diff_slices(&old, &new);
    let line = |change: similar::Change<&str>| {
        let (side, excerpt, index) = match change.tag() {
            ChangeTag::Equal => (Side::Both, actual, change.new_index()),
            ChangeTag::Delete => (Side::Expected, expected, change.old_index()),
            ChangeTag::Insert => (Side::Actual, actual, change.new_index()),
        };
        let number = excerpt.first_line.saturating_add(index.unwrap_or(0) as u64);
        Line { side, number, text: change.value().to_owned() }
    };
    diff.iter_all_changes().map(line).collect()
}
