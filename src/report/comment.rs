//! The comment cell of a Moodle worksheet.

use super::{inert, steps};
use crate::base::verdict::Verdict;
use crate::class::gradebook::Row;
use crate::record::Scale;

/// A worksheet that is downloaded after an upload holds the earlier line, which is known by this.
const OPENING: &str = "[Results: ";

/// `existing`, then the line of results if `has_grade`, then the teacher's comments. `None` if that
/// changes nothing.
pub fn filled(existing: &str, row: &Row, has_grade: bool) -> Option<String> {
    let mut text = existing.to_owned();
    let append = |text: &mut String, more: &str| {
        if !text.is_empty() && !text.ends_with(char::is_whitespace) {
            text.push(' ');
        }
        *text += more;
    };
    if has_grade {
        let line =
            format!("{OPENING}{}]", as_html(&results(row).replace('[', "(").replace(']', ")")));
        let earlier = text.find(OPENING).and_then(|at| Some(at..=at + text[at..].find(']')?));
        match earlier {
            Some(span) => text.replace_range(span, &line),
            None => append(&mut text, &line),
        }
    }
    for comment in steps::comments(row) {
        let html = as_html(&comment);
        if !existing.contains(&html) && !existing.contains(&comment) {
            append(&mut text, &html);
        }
    }
    (text != existing).then_some(text)
}

fn results(row: &Row) -> String {
    let out_of = |grade: Option<f64>, maximum: f64| match grade {
        None => "not graded".to_owned(),
        Some(grade) if maximum <= 0.0 => steps::shown(grade, maximum),
        Some(grade) => format!("{}/{}", steps::shown(grade, maximum), steps::shown(maximum, 0.0)),
    };
    let part = |name: &str, points: String, remarks: Vec<String>| match remarks.is_empty() {
        true => format!("{name} {points}"),
        false => format!("{name} {points} ({})", remarks.join(", ")),
    };
    let cells = row.cells.iter().map(|cell| {
        let result = cell.result;
        let outcome = match result.verdict {
            Some(Verdict::Ac) => None,
            _ => Some(result.outcome().to_owned()),
        };
        let maximum = if cell.scale == Scale::NoMaximum { 0.0 } else { result.max_score };
        let remarks = outcome.into_iter().chain(steps::of_cell(cell)).collect();
        part(&result.problem, out_of(cell.grade, maximum), remarks)
    });
    let manual = row.manual.iter().map(|it| part(it.name, out_of(it.grade, it.worth), Vec::new()));
    let total = part("total", out_of(row.total, row.max_total), steps::of_total(row));
    cells.chain(manual).chain([total]).collect::<Vec<_>>().join("; ")
}

/// Moodle shows the cell as HTML. Only what would start a tag or an entity is escaped, so that the
/// file stays easy to read.
fn as_html(text: &str) -> String {
    let text = inert::document(text);
    let mut html = String::new();
    for (at, c) in text.char_indices() {
        let next = text[at + c.len_utf8()..].chars().next();
        let is_joined = next.is_some_and(|it| it.is_ascii_alphabetic() || "/!?#".contains(it));
        match c {
            '<' if is_joined => html += "&lt;",
            '&' if is_joined => html += "&amp;",
            _ => html.push(c),
        }
    }
    html
}
