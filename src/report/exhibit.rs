//! A test's evidence as the parts that a page shows, each safe to put there.

use serde::Serialize;

use super::diff::{self, Side};
use super::inert::document;
use crate::compare::{Excerpt, Part, Piece};
use crate::record::{Evidence, Sought};

/// A text that is empty is not shown, but an output of no lines is shown as that.
#[derive(Default, Serialize)]
pub struct Exhibits {
    /// What the test gave the program beside its input, each under its title.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<(String, String)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unit_test: bool,
    /// The run as it looked when typed. It stands in place of the output, unless that is compared
    /// line by line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub screen: Vec<Piece>,
    /// The title of `expected`, where the output need not be like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sought: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dialogue: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Vec<OutputLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Vec<OutputLine>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}

/// A line, cut around the words in which it differs from its counterpart.
#[derive(Debug, PartialEq, Serialize)]
pub struct OutputLine {
    pub number: u64,
    pub before: String,
    /// `None` if the other output has this line too.
    pub differing: Option<String>,
    pub after: String,
}

/// They set typed text apart where there is no colour.
pub const TYPED: [&str; 2] = ["‹", "›"];

/// What a test gave the program beside its input, each under its title.
pub fn given(evidence: &Evidence) -> impl Iterator<Item = (String, &str)> {
    let words = [("Command", &evidence.command), ("Arguments", &evidence.arguments)];
    let words = words.into_iter().filter(|it| !it.1.is_empty());
    let files = evidence.files.iter().map(|file| {
        let text = if file.text.is_empty() { "(empty, or not text)" } else { &file.text };
        (format!("File {}", file.name), text)
    });
    words.map(|(title, text)| (title.to_owned(), text.as_str())).chain(files)
}

impl Exhibits {
    pub fn of(evidence: &Evidence) -> Self {
        let (expected, output) = match (&evidence.expected, &evidence.actual) {
            (Some(expected), Some(actual)) if evidence.sought.is_none() => {
                let [expected, output] = side_by_side(expected, actual);
                (Some(expected), Some(output))
            }
            (expected, actual) => {
                let is_telling = |it: &&Excerpt| {
                    evidence.screen.is_none() && !(evidence.is_unit_test && it.text.is_empty())
                };
                (expected.as_ref().map(unmarked), actual.as_ref().filter(is_telling).map(unmarked))
            }
        };
        let pieces = evidence.screen.iter().flat_map(|it| &it.pieces).map(|piece| {
            let line_end = if piece.text.ends_with('\n') { "\n" } else { "" };
            Piece { kind: piece.kind, text: document(&piece.text) + line_end }
        });
        Self {
            given: given(evidence)
                .map(|(title, text)| (document(&title), document(text)))
                .collect(),
            is_unit_test: evidence.is_unit_test,
            screen: pieces.collect(),
            sought: evidence.sought.map(Sought::title),
            input: document(&evidence.input),
            dialogue: document(&evidence.dialogue),
            expected,
            output,
            stderr: document(&evidence.stderr),
        }
    }

    pub fn expected_title(&self) -> &'static str {
        self.sought.unwrap_or("Expected")
    }

    /// Each part with the title under which a student reads it, for where there is only plain text.
    pub fn as_text(&self) -> Vec<(&str, String)> {
        let numbered = |lines: &Option<Vec<OutputLine>>| match lines.as_deref() {
            None => String::new(),
            Some([]) => "(nothing)".to_owned(),
            Some(lines) => Vec::from_iter(lines.iter().map(OutputLine::numbered)).join("\n"),
        };
        let screen = self.screen.iter().map(|Piece { kind, text }| {
            let line = text.trim_end_matches('\n');
            match kind {
                Part::Typed => TYPED.join(line) + &text[line.len()..],
                Part::Wrong => format!("»{line}«{}", &text[line.len()..]),
                _ => text.clone(),
            }
        });
        let parts = [
            ("Input", self.input.clone()),
            ("Dialogue (< interactor, > your program)", self.dialogue.clone()),
            ("On the screen (‹typed›, »wrong«)", screen.collect()),
            (self.expected_title(), numbered(&self.expected)),
            ("Your output", numbered(&self.output)),
            ("Error output", self.stderr.clone()),
        ];
        let given = self.given.iter().map(|(title, text)| (title.as_str(), text.clone()));
        given.chain(parts).filter(|(_, text)| !text.is_empty()).collect()
    }
}

impl OutputLine {
    fn plain(number: u64, text: String) -> Self {
        Self { number, before: text, differing: None, after: String::new() }
    }

    /// Marks the words between those that it shares with `other` at its start and at its end.
    fn against(number: u64, text: &str, other: &str) -> Self {
        let [own, other] = [text, other].map(|it| Vec::from_iter(it.split_inclusive(' ')));
        let start = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
        let rests = own[start..].iter().rev().zip(other[start..].iter().rev());
        let end = own.len() - rests.take_while(|(a, b)| a == b).count();
        let middle = own[start..end].concat();
        let differing = middle.strip_suffix(' ').filter(|it| !it.is_empty()).unwrap_or(&middle);
        Self {
            number,
            before: own[..start].concat(),
            after: middle[differing.len()..].to_owned() + &own[end..].concat(),
            differing: Some(differing.to_owned()),
        }
    }

    fn numbered(&self) -> String {
        let Self { number, before, differing, after } = self;
        format!("{number:>4} | {before}{}{after}", differing.as_deref().unwrap_or_default())
    }
}

fn unmarked(excerpt: &Excerpt) -> Vec<OutputLine> {
    let lines = excerpt.text.lines().zip(0..);
    let number = |nth| excerpt.first_line.saturating_add(nth);
    lines.map(|(line, nth)| OutputLine::plain(number(nth), document(line))).collect()
}

fn side_by_side(expected: &Excerpt, actual: &Excerpt) -> [Vec<OutputLine>; 2] {
    let lines = diff::lines(expected, actual);
    [(expected, Side::Expected), (actual, Side::Actual)].map(|(excerpt, side)| {
        let mut shown = Vec::new();
        for stretch in lines.chunk_by(|a, b| (a.side == Side::Both) == (b.side == Side::Both)) {
            let (own, others): (Vec<_>, Vec<_>) =
                stretch.iter().partition(|it| it.side == side || it.side == Side::Both);
            for (nth, line) in own.into_iter().enumerate() {
                let number = excerpt.first_line.saturating_add(shown.len() as u64);
                let other = others.get(nth).map_or("", |it| &it.text);
                shown.push(match line.side {
                    Side::Both => OutputLine::plain(number, line.text.clone()),
                    _ => OutputLine::against(number, &line.text, other),
                });
            }
        }
        let next = excerpt.first_line.saturating_add(shown.len() as u64);
        shown.extend(diff::rest(excerpt).map(|rest| OutputLine::plain(next, format!("… {rest}"))));
        shown
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn each_side_keeps_its_own_lines_and_numbers(
            texts in prop::array::uniform2("(([ab3-]{1,2} ){0,3}[ab3]\n){0,5}"),
            first_lines in prop::array::uniform2(1..99_u64),
        ) {
            let excerpts = [0, 1]
                .map(|nth| Excerpt { first_line: first_lines[nth], text: texts[nth].clone(), more_lines: 0 });
            prop_assume!(texts[0] != texts[1]);
            let sides = side_by_side(&excerpts[0], &excerpts[1]);
            prop_assert!(sides.iter().flatten().any(|line| line.differing.is_some()));
            for (side, excerpt) in sides.iter().zip(&excerpts) {
                let numbered = |lines: &[_]| Vec::from_iter(lines.iter().map(OutputLine::numbered));
                prop_assert_eq!(numbered(side), numbered(&unmarked(excerpt)));
            }
        }
    }
}
