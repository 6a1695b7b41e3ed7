//! What the teacher should know of marks that did not merge cleanly.

use std::path::Path;

use super::{Decided, Field, Row, Rubric};
use crate::base::text::{self, count};
use crate::record::{Attention, Concern};

const SETTLE: &str = "Choose one in the report";

/// `strays` say why each entry that fits no grade does not.
pub(super) fn notices(rows: &[Row], rubric: &Rubric, strays: &[String]) -> Vec<Attention> {
    let mut all = Vec::new();
    if let Some(first) = strays.first() {
        let message = format!(
            "{} of the markers cannot count here, as in {first}",
            count(strays.len(), "row")
        );
        all.push(Attention::new(Concern::PolicyDoubt, message));
    }
    for row in rows {
        for (name, decided) in row.decisions() {
            let mut add = |kind, message: String| {
                all.push(
                    Attention::new(kind, message).of_student(&row.student.id).on_problem(name),
                );
            };
            for &field in &decided.clashes {
                add(Concern::Clash, clash(field, decided, rubric));
            }
            if let Some(part) = decided.parts.iter().find(|it| it.row.has_vanished) {
                let file = part.row.sheet.display();
                let message = format!(
                    "another file has taken the place of {file}, but this decision still counts. To \
                     withdraw it, pass --decisions {file}, or take it back in the report"
                );
                add(Concern::PolicyDoubt, message);
            }
        }
    }
    all
}

fn clash(field: Field, decided: &Decided, rubric: &Rubric) -> String {
    let mut parts = decided.parts.iter().filter(|it| it.field == field);
    if field != Field::Rubric {
        let values = parts.map(|it| format!("{} in {}", it.value, text::file_name(&it.row.sheet)));
        return format!("`{}` is {}. {SETTLE}", field.title(), sorted(values));
    }
    let id = parts.find(|it| rubric.agreed(&it.value).is_none()).map_or("", |it| &it.value);
    let versions = rubric.versions(id);
    if versions.is_empty() {
        return format!(
            "the rubric has no item `{id}` now. Put it back, or take it off in the report"
        );
    }
    let versions = versions.iter().map(|it| {
        let file = text::file_name(it.sheet.unwrap_or(Path::new("the assignment")));
        format!("\"{}\" for {} in {file}", it.text, it.points)
    });
    format!("the rubric item `{id}` is {}. {SETTLE}", sorted(versions))
}

fn sorted(values: impl Iterator<Item = String>) -> String {
    Vec::from_iter(std::collections::BTreeSet::from_iter(values)).join(", but ")
}
