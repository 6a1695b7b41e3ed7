//! What a JUnit test's annotations say of it: its cases, title, points and visibility.

use crate::language::lexer::{Kind, Token};
use crate::problem::{Listed, MOST_TESTS};

pub const GRADED_TEST: &str = "GradedTest";
const GRADED_ELEMENTS: [&str; 4] = ["name", "number", "max_score", "visibility"];
const WORDS_FOR_POINTS: [&str; 9] =
    ["point", "points", "pts", "score", "weight", "grade", "graded", "marks", "credit"];

pub struct Annotation<'a> {
    pub name: &'a str,
    pub arguments: &'a [Token<'a>],
}

impl<'a> Annotation<'a> {
    fn elements(&self) -> impl Iterator<Item = &'a str> {
        self.arguments.windows(2).filter(|it| it[1].text == "=").map(|it| it[0].text)
    }

    /// As it is written.
    fn value(&self, element: &str) -> Option<String> {
        let mut parts = self.arguments.split(|it| it.text == ",");
        parts
            .find_map(|part| match part {
                [name, sign, value @ ..] if sign.text == "=" => {
                    (name.text == element).then_some(value)
                }
                _ => (element == "value").then_some(part),
            })
            .map(|value| value.iter().map(|it| it.text).collect())
    }

    /// `Err` if only Java can work it out.
    fn text(&self, element: &str) -> Result<Option<String>, ()> {
        let literal = |it: String| serde_json::from_str(&it.replace("\"+\"", "")).map_err(drop);
        self.value(element).map(literal).transpose()
    }

    pub fn states_unread_points(&self) -> bool {
        if self.name == GRADED_TEST {
            return self.elements().any(|it| !GRADED_ELEMENTS.contains(&it));
        }
        let is_tag_of_points = |it: &Token| {
            it.kind == Kind::String
                && it.text.contains(char::is_numeric)
                && speaks_of_points(it.text)
        };
        // `@Point` could well be about geometry.
        self.name != "Point" && speaks_of_points(self.name)
            || self.elements().any(speaks_of_points)
            || self.name == "Tag" && self.arguments.iter().any(is_tag_of_points)
    }
}

fn speaks_of_points(name: &str) -> bool {
    let spaced =
        name.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it]));
    let spaced = spaced.collect::<String>().to_lowercase();
    spaced.split(|it: char| !it.is_alphabetic()).any(|it| WORDS_FOR_POINTS.contains(&it))
}

/// Also tells whether its points and its visibility are written out plainly.
pub fn described(marks: &[Annotation]) -> (Listed, bool) {
    let mark = |name: &str| marks.iter().find(|it| it.name == name);
    let title = mark("DisplayName").and_then(|it| it.text("value").ok()?);
    let Some(graded) = mark(GRADED_TEST) else {
        return (Listed { title, ..Listed::default() }, true);
    };
    let number = |it: String| it.trim_end_matches(['d', 'D', 'f', 'F']).parse().ok();
    let points = graded.value("max_score").map_or(Some(1.0), number);
    let visibility = graded.text("visibility");
    let is_plain = points.is_some() && visibility.is_ok();
    let is_shown = visibility.ok().flatten().map(|it| it == "visible");
    let listed = Listed {
        title: graded.text("name").ok().flatten().or(title),
        points,
        is_shown: is_shown == Some(true),
        is_hidden: is_shown == Some(false),
        ..Listed::default()
    };
    (listed, is_plain)
}

/// How many cases a method has, if one annotation lists or counts them.
pub fn cases(marks: &[Annotation]) -> Option<usize> {
    let gives_cases = |it: &&Annotation| it.name.contains("Source") || it.name == "RepeatedTest";
    let mut sources = marks.iter().filter(gives_cases);
    let (Some(source), None) = (sources.next(), sources.next()) else { return None };
    let count = match (source.name, source.arguments) {
        ("RepeatedTest", [count]) => count.text.parse().ok()?,
        ("ValueSource" | "CsvSource", arguments) => {
            let mut lists = arguments.split(|it| it.text == "{").skip(1);
            let (Some(list), None) = (lists.next(), lists.next()) else { return None };
            let list = list.split(|it| it.text == "}").next()?;
            let is_other_list =
                |it: &Token| matches!(it.text, "nullValues" | "useHeadersInDisplayName");
            if arguments.iter().any(is_other_list) {
                return None;
            }
            list.split(|it| it.text == ",").filter(|item| !item.is_empty()).count()
        }
        _ => return None,
    };
    (1..=MOST_TESTS).contains(&count).then_some(count)
}
