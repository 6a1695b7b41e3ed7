//! The rubric: the items of `assignment.toml`, and those that markers made or changed in the page.

use std::collections::HashSet;
use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Policy, parts, work};
use crate::base::order::Order;
use crate::base::text;

/// A `[[rubric]]` table.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatedItem {
    id: String,
    text: String,
    #[serde(default)]
    points: f64,
    #[serde(default)]
    problem: String,
}

/// One version of an item. Two that stand at once are a clash, unless they agree.
#[derive(Clone, Debug)]
pub struct RubricItem<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub points: f64,
    /// Empty if it is for any.
    pub problem: &'a str,
    /// What `replaces` calls this version.
    pub version: String,
    /// `None` for the assignment's own.
    pub sheet: Option<&'a Path>,
}

#[derive(Default)]
pub struct Rubric<'a>(pub Vec<RubricItem<'a>>);

/// As a cell lists them.
pub(super) fn ids_in(cell: &str) -> Vec<String> {
    let ids = cell.split(|c: char| c.is_whitespace() || ",;".contains(c));
    ids.filter(|it| !it.is_empty()).map(text::folded).collect()
}

pub(super) fn stated<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<StatedItem>, D::Error> {
    let (mut items, mut seen) = (Vec::<StatedItem>::deserialize(from)?, HashSet::new());
    for item in &mut items {
        let refuse = |why| D::Error::custom(format!("the rubric item `{}` {why}", item.id));
        let Ok([id]) = <[String; 1]>::try_from(ids_in(&item.id)) else {
            return Err(refuse("needs an id of one word"));
        };
        if !seen.insert(id.clone()) {
            return Err(refuse("is there twice; give each its own id"));
        } else if item.text.trim().is_empty() {
            return Err(refuse("needs a text, which students read"));
        } else if !item.points.is_finite() {
            return Err(refuse("needs a number for its points, such as -1"));
        }
        item.id = id;
    }
    Ok(items)
}

impl Policy {
    /// Where there is no rubric, a typed column of that name is the teacher's own.
    pub fn pass_over_own_rubrics(&mut self) {
        if !Rubric::of(self).0.is_empty() {
            return;
        }
        for row in self.sheets.iter_mut().flat_map(|it| &mut it.rows).filter(|it| it.id.is_empty())
        {
            self.has_own_rubrics |= !std::mem::take(&mut row.rubric).is_empty();
        }
    }
}

impl<'a> Rubric<'a> {
    /// An item keeps its place when it is changed, since the page's keys go by place.
    pub(super) fn of(policy: &'a Policy) -> Self {
        let stated = policy.assignment.rubric.iter().map(|it| {
            let (id, text, points) = (&*it.id, it.text.trim(), it.points);
            let version = work::of_parts([id, text, &points.to_string()].into_iter());
            RubricItem { id, text, points, problem: &it.problem, version, sheet: None }
        });
        let mut rows: Vec<_> = policy.sheets.iter().flat_map(|sheet| &sheet.items).collect();
        rows.order_by(|a, b| a.id.cmp(&b.id));
        let made = rows.iter().filter_map(|&row| {
            Some(RubricItem {
                id: row.rubric.first()?,
                text: row.comment.as_deref()?,
                points: row.adjust.unwrap_or_default(),
                problem: &row.problem,
                version: row.id.clone(),
                sheet: Some(&row.sheet),
            })
        });
        let mut items: Vec<_> = stated.chain(made).collect();
        let places: Vec<_> = items.iter().map(|it| it.id).collect();
        let replaced = parts::replaced(&rows);
        items.retain(|it| !replaced.contains(&*it.version));
        items.order_by_key(|item| places.iter().position(|id| *id == item.id));
        Self(items)
    }

    pub fn versions(&self, id: &str) -> Vec<&RubricItem<'a>> {
        self.0.iter().filter(|item| item.id == id).collect()
    }

    /// `None` if there is no such item, or if its versions differ.
    pub fn agreed(&self, id: &str) -> Option<&RubricItem<'a>> {
        let versions = self.versions(id);
        let first = *versions.first()?;
        versions
            .iter()
            .all(|it| (it.text, it.points) == (first.text, first.points))
            .then_some(first)
    }
}
