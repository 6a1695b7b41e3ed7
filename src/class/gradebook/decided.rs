//! What the decisions about one grade say together.

use std::collections::HashSet;

use super::Decision;
use super::parts::{self, Field, Part};
use super::rounding::tidy;
use super::rubric::{Rubric, RubricItem};
use crate::base::units::decimal;
use crate::record::Moment;

#[derive(Default)]
pub struct Decided<'a> {
    /// All that no entry has replaced.
    pub parts: Vec<Part<'a>>,
    /// The fields whose values differ. Such a field has no value below.
    pub clashes: Vec<Field>,
    pub score: Option<f64>,
    /// With the points of `rubric`.
    pub adjust: Option<f64>,
    pub days_late: Option<u32>,
    pub due: Option<Moment>,
    pub file: Option<&'a str>,
    pub rubric: Vec<RubricItem<'a>>,
    /// For the student to read: each rubric item, and then each comment.
    pub comments: Vec<String>,
}

impl<'a> Decided<'a> {
    pub(super) fn of(rows: Vec<&'a Decision>, rubric: &Rubric<'a>) -> Self {
        let parts = parts::standing(rows);
        let of = |field| parts.iter().filter(move |it| it.field == field);
        let is_in_doubt = |part: &Part| match part.field {
            Field::Rubric => rubric.agreed(&part.value).is_none(),
            field => field.is_single() && of(field).next().is_some_and(|it| it.value != part.value),
        };
        let mut clashes = Vec::new();
        for part in &parts {
            if is_in_doubt(part) && !clashes.contains(&part.field) {
                clashes.push(part.field);
            }
        }
        let agreed =
            |field| of(field).next().filter(|_| !clashes.contains(&field)).map(|it| it.row);
        let mut seen = HashSet::new();
        let ids = of(Field::Rubric).filter(|it| seen.insert(&it.value));
        let items: Vec<_> = ids.filter_map(|it| rubric.agreed(&it.value).cloned()).collect();
        let points = items.iter().map(|it| it.points).filter(|&it| it != 0.0);
        let adjust = agreed(Field::Adjust).and_then(|it| it.adjust);
        let mut seen = HashSet::new();
        let comments = items.iter().map(item_as_comment).chain(of(Field::Comment).map(comment));
        Self {
            score: agreed(Field::Score).and_then(|it| it.score),
            adjust: adjust.into_iter().chain(points).reduce(|sum, it| tidy(sum + it)),
            days_late: agreed(Field::DaysLate).and_then(|it| it.days_late),
            due: agreed(Field::Due).and_then(|it| it.due),
            file: agreed(Field::File).and_then(|it| it.file.as_deref()),
            comments: comments.filter(|it| seen.insert(it.clone())).collect(),
            rubric: items,
            clashes,
            parts,
        }
    }

    pub fn changes_points(&self) -> bool {
        self.score.or(self.adjust).is_some()
    }

    /// `earned` is what stands without a decision.
    pub(super) fn apply(&self, earned: Option<f64>) -> Option<f64> {
        let points = self.score.or(earned).filter(|_| self.clashes.is_empty())?;
        Some(self.adjust.map_or(points, |adjust| tidy(points + adjust).max(0.0)))
    }
}

impl<'a> Part<'a> {
    /// For a comment that points at a line: any file's name, and the line's number.
    pub fn place(&self) -> Option<(Option<&'a str>, usize)> {
        let written = self.row.place.as_deref().filter(|_| self.field == Field::Comment)?;
        let (file, line) =
            written.rsplit_once(':').map_or((None, written), |it| (Some(it.0), it.1));
        Some((file, line.trim().parse().ok().filter(|&it| it > 0)?))
    }

    /// Whether it was decided about other sources than those with the hash `work`.
    pub fn is_about_other(&self, work: &str) -> bool {
        self.row.work.as_ref().is_some_and(|it| !it.eq_ignore_ascii_case(work))
    }
}

fn item_as_comment(item: &RubricItem) -> String {
    let sign = if item.points > 0.0 { "+" } else { "" };
    match item.points {
        0.0 => item.text.to_owned(),
        points => format!("{} ({sign}{})", item.text, decimal(points, 2)),
    }
}

fn comment(part: &Part) -> String {
    match part.place() {
        Some((Some(file), line)) => format!("{file}, line {line}: {}", part.value),
        Some((None, line)) => format!("Line {line}: {}", part.value),
        None => part.value.clone(),
    }
}
