//! Says how an input was laid out, for the user to hold against the statement.

use std::cmp::Ordering;

use super::columns::{Column, Relation};
use super::pools::{Pool, Recipe};
use super::roles::Role;
use super::sizes::Scope;
use crate::base::text::clip;
use crate::base::units::grouped;
use crate::inputs::shape::layout::{Field, Item, Length, Part};

const MOST_LETTERS_SHOWN: usize = 30;
const INDENT: &str = "  ";

impl Recipe<'_> {
    /// A line for each kind of line that the input has.
    pub fn outline(&self) -> Vec<String> {
        let parts = self.plan.parts.iter();
        parts.flat_map(|part| self.lines(part, self.plan.cases.is_some())).collect()
    }

    fn lines(&self, part: &Part, is_cases: bool) -> Vec<String> {
        let joined = |fields: &[Field]| {
            Vec::from_iter(fields.iter().filter_map(|&it| self.value(it, false))).join("; ")
        };
        match part {
            Part::Line(items) if items.is_empty() => vec!["an empty line".to_owned()],
            Part::Line(items) => {
                let item = |item: &Item| match item {
                    Item::One(field) => self.value(*field, false),
                    Item::List(length, field) => Some(format!(
                        "{} {}",
                        self.length(length, *field),
                        self.value(*field, true)?
                    )),
                };
                vec![Vec::from_iter(items.iter().filter_map(item)).join("; ")]
            }
            Part::Text(field) => vec![joined(&[*field])],
            Part::Command(forms) => {
                let form = |(word, fields): &(String, Vec<Field>)| match &fields[..] {
                    [] => format!("`{word}`"),
                    fields => format!("`{word}`; {}", joined(fields)),
                };
                forms.iter().map(form).collect()
            }
            Part::Rows(length, body) => {
                let count = self.length(length, part.fields().first().copied().unwrap_or(0));
                let inner: Vec<_> = body.iter().flat_map(|part| self.lines(part, false)).collect();
                let title = match (&body[..], &inner[..]) {
                    _ if is_cases && length.field().is_none() => "one test case:".to_owned(),
                    _ if is_cases => format!("{count} test cases:"),
                    ([Part::Command(_)], _) => format!("{count} lines, each one of:"),
                    (_, [line]) => return vec![format!("{count} lines: {line}")],
                    _ => format!("{count} times:"),
                };
                [title].into_iter().chain(inner.iter().map(|it| format!("{INDENT}{it}"))).collect()
            }
        }
    }

    fn name(&self, field: Field) -> &str {
        self.plan.dimensions.iter().find(|it| it.field == field).map_or("that many", |it| &it.name)
    }

    fn named(&self, field: Field, value: i128) -> String {
        format!("{} = {}", self.name(field), grouped(value))
    }

    fn length(&self, length: &Length, first: Field) -> String {
        match *length {
            Length::Count(count) => self.name(count).to_owned(),
            Length::CountLessOne(count) => format!("{} - 1", self.name(count)),
            Length::Scaled { count, times: 1, more } => {
                format!("{} {} {}", self.name(count), if more < 0 { '-' } else { '+' }, more.abs())
            }
            Length::Scaled { count, times, .. } => format!("{times}{}", self.name(count)),
            Length::Fixed(count) => count.to_string(),
            Length::Free | Length::Until(_) if self.sizes.values[first] == 0 => "a few".to_owned(),
            Length::Free | Length::Until(_) => self.named(first, self.sizes.values[first]),
        }
    }

    /// `None` for the second end of an edge.
    fn value(&self, field: Field, is_plural: bool) -> Option<String> {
        let noun = |noun: &str| if is_plural { format!("{noun}s") } else { format!("a {noun}") };
        let size = self.sizes.values[field];
        let dimension = self.plan.dimensions.iter().find(|it| it.field == field);
        let is_typical =
            |value| dimension.is_some_and(|it| it.typical == value && it.scope != Scope::Size);
        Some(match &self.plan.roles[field] {
            Role::Size => self.named(field, size),
            Role::Setting { within, bounds } => match self.setting(field, within, bounds) {
                value if is_typical(value) => {
                    format!("{} as in a sample", self.named(field, value))
                }
                value => self.named(field, value),
            },
            Role::Copied => format!("{} from the samples", noun("value")),
            Role::Name => format!("{} like the samples'", noun("word")),
            Role::End(end) if end.is_second => return None,
            Role::End(end) => {
                let kind = if end.is_tree { "tree" } else { "graph" };
                format!("an edge of a {kind} on {} vertices", self.name(end.vertices))
            }
            Role::Parent { .. } => format!("{} in a tree", noun("parent")),
            Role::Letters(letters) if letters.length.is_none() && is_typical(size) => {
                format!("{} like the samples' (length {})", noun("word"), self.named(field, size))
            }
            Role::Letters(letters) => {
                let mut alphabet = letters.sorted.clone();
                alphabet.dedup();
                let length = letters
                    .length
                    .map_or_else(|| self.named(field, size), |it| self.name(it).to_owned());
                let alphabet = clip(&String::from_iter(alphabet), MOST_LETTERS_SHOWN);
                let marks: String =
                    letters.marks.iter().map(|it| format!(", one {it} in all")).collect();
                let wall = letters.wall.map(|it| format!(", {it} all around")).unwrap_or_default();
                let balance = if letters.is_balanced { ", balanced" } else { "" };
                format!("{length} characters of `{alphabet}`{marks}{wall}{balance}")
            }
            Role::Numbers(column) => format!("{} {}", noun("number"), self.rules(field, column)),
        })
    }

    fn rules(&self, field: Field, column: &Column) -> String {
        let shown = |value: i128| match column.numbers.one() {
            1 => grouped(value),
            _ => column.numbers.text_of(value),
        };
        let pool = self.pool(field, column);
        let range = match pool {
            Pool::Seen { high } => format!(
                "from the samples ({} to {})",
                shown(column.lowest().min(high)),
                shown(high)
            ),
            Pool::Range { low, high, .. } => format!("from {} to {}", shown(low), shown(high)),
        };
        let rules = [
            matches!(pool, Pool::Range { is_distinct: true, .. }).then_some("all different"),
            column.order.map(|it| if it == Ordering::Less { "rising" } else { "falling" }),
            column.mirror.map(|_| "symmetric"),
            column.partner.map(|(other, relation)| match (relation, other + 1 == field) {
                (Relation::Above(_), true) => "not below the last",
                (Relation::Above(_), false) => "not below the last but one",
                (Relation::Below(_), true) => "not above the last",
                (Relation::Below(_), false) => "not above the last but one",
                (Relation::Different, true) => "unlike the last",
                (Relation::Different, false) => "unlike the last but one",
            }),
        ];
        rules.into_iter().flatten().fold(range, |all, rule| all + ", " + rule)
    }
}
