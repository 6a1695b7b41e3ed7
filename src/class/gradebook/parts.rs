//! Merges what several people decided about one grade, in any order.
//!
//! A row is taken apart into its values, so that an entry can replace one and leave the rest. What
//! no entry replaces stands, and two values of one field that both stand are a clash.

use std::collections::HashSet;

use super::{Decision, work};
use crate::base::order::Order;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Score,
    Adjust,
    DaysLate,
    Due,
    File,
    Comment,
    Rubric,
}

/// One value of a row.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    pub row: &'a Decision,
    pub field: Field,
    pub value: String,
    /// What `replaces` calls it.
    pub id: String,
}

impl Field {
    /// That of its column.
    pub fn title(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Adjust => "adjust",
            Self::DaysLate => "days_late",
            Self::Due => "due",
            Self::File => "file",
            Self::Comment => "comment",
            Self::Rubric => "rubric",
        }
    }

    /// Comments and rubric items add up. Of any other field, a grade has one value.
    pub fn is_single(self) -> bool {
        !matches!(self, Self::Comment | Self::Rubric)
    }

    pub fn is_points(self) -> bool {
        matches!(self, Self::Score | Self::Adjust | Self::Rubric)
    }
}

impl Decision {
    fn parts(&self) -> Vec<Part<'_>> {
        let values = [
            (Field::Score, self.score.map(|it| it.to_string())),
            (Field::Adjust, self.adjust.map(|it| it.to_string())),
            (Field::DaysLate, self.days_late.map(|it| it.to_string())),
            (Field::Due, self.due.map(|it| it.to_string())),
            (Field::File, self.file.clone()),
            (Field::Comment, self.comment.clone()),
        ];
        let values = values.into_iter().filter_map(|(field, value)| Some((field, value?)));
        let items = self.rubric.iter().map(|id| (Field::Rubric, id.clone()));
        let values: Vec<_> = values.chain(items).collect();
        let is_named = !self.id.is_empty() && values.len() == 1;
        let parts = values.into_iter().map(|(field, value)| {
            // It is only looked for within one grade, so the student's spelling may change.
            let derived = || work::of_parts([&self.id, field.title(), &value].into_iter());
            let id = if is_named { self.id.clone() } else { derived() };
            Part { row: self, field, value, id }
        });
        parts.collect()
    }
}

/// The ids that any of `rows` replaces.
pub(super) fn replaced<'a>(rows: &[&'a Decision]) -> HashSet<&'a str> {
    let others = |row: &&'a Decision| {
        let own = &row.id;
        row.replaces.iter().filter(move |it| *it != own).map(String::as_str)
    };
    rows.iter().flat_map(others).collect()
}

/// Typed rows keep their order. The page's entries follow by id, which starts with the time.
pub(super) fn standing(mut rows: Vec<&Decision>) -> Vec<Part<'_>> {
    let replaced = replaced(&rows);
    rows.retain(|row| !replaced.contains(&*row.id));
    rows.order_by(|a, b| a.id.cmp(&b.id));
    let parts = rows.into_iter().flat_map(Decision::parts);
    parts.filter(|part| !replaced.contains(&*part.id)).collect()
}
