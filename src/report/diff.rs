//! Lines up the expected and the actual output around their first difference, for people.

use std::time::{Duration, Instant};

use similar::DiffTag;
use similar::algorithms::{Capture, Replace, myers};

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
    // `TextDiff` would compile all of the library's algorithms into a first build.
    let mut steps = Replace::new(Capture::new());
    let deadline = Some(Instant::now() + DEADLINE);
    let Ok(()) =
        myers::diff_deadline_raw(&mut steps, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let line = |side, excerpt: &Excerpt, lines: &[String], index: usize| {
        let number = excerpt.first_line.saturating_add(index as u64);
        Line { side, number, text: lines[index].clone() }
    };
    let mut lines = Vec::new();
    for step in steps.into_inner().ops() {
        let side = if step.tag() == DiffTag::Equal { Side::Both } else { Side::Actual };
        if side != Side::Both {
            lines.extend(step.old_range().map(|at| line(Side::Expected, expected, &old, at)));
        }
        lines.extend(step.new_range().map(|at| line(side, actual, &new, at)));
    }
    lines
}
