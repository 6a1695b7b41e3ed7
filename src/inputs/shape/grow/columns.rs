//! The rules that the samples keep to in a list or a column of numbers.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::roles::Role;
use super::study::Study;
use crate::inputs::shape::layout::{Field, Length};
use crate::inputs::shape::numbers::{self, Numbers};

/// So few small values among so many are codes, such as 0 and 1.
const LARGEST_CODE: i128 = 3;
const VALUES_THAT_SHOW_CODES: usize = 6;
/// The weights of a few edges differ by chance.
const WEIGHTS_THAT_SHOW_A_RULE: usize = 12;
const SHORTEST_PERMUTATION: usize = 4;
const ROWS_THAT_SHOW_A_DESCENT: usize = 3;

/// All values are in units of the last decimal place.
pub struct Column {
    pub numbers: Numbers,
    /// As the samples have them, and in rising order.
    pub seen: Vec<i128>,
    pub sorted: Vec<i128>,
    /// The sizes that it is never above.
    pub within: Vec<Field>,
    /// It points into something else than its own list.
    pub is_index: bool,
    /// The lowest index.
    pub first: i128,
    /// No sample shows whether it counts from 0 or from 1, so it has neither end.
    pub is_base_unknown: bool,
    pub is_code: bool,
    pub is_distinct: bool,
    /// It looks like a permutation, or like part of a point that no other row has.
    pub may_forbid_ties: bool,
    /// How each value compares to the next.
    pub order: Option<Ordering>,
    /// The order, or the lack of ties, holds for each row of a table rather than for all of it.
    pub is_by_row: bool,
    /// An earlier column of its row, and how it always compares to that.
    pub partner: Option<(Field, Relation)>,
    /// It is a square table that equals its mirror image, with what its diagonal always holds.
    pub mirror: Option<Option<i128>>,
    /// The value that would end its list.
    pub closing: Option<i128>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// By at least so much.
    Above(i128),
    Below(i128),
    Different,
}

fn has_no_ties<T: Ord>(values: &[T]) -> bool {
    BTreeSet::from_iter(values).len() == values.len()
}

impl Column {
    /// `None` unless the field holds numbers. `roles` has those of the fields before it.
    pub fn learn(
        study: &Study,
        field: Field,
        sizes: &BTreeSet<Field>,
        roles: &[Role],
    ) -> Option<Self> {
        let (site, texts) = (&study.sites[field], study.texts(field));
        let numbers = Numbers::learn(&texts, numbers::Role::Other)?;
        let seen: Vec<_> = texts.iter().map(|it| numbers.value_of(it)).collect::<Option<_>>()?;
        let mut sorted = seen.clone();
        sorted.sort_unstable();
        let lists: Vec<_> = study.lists(field).into_iter().map(|it| &seen[it]).collect();
        let kinds = BTreeSet::from_iter(&seen);
        let is_code = kinds.iter().all(|it| it.abs() <= LARGEST_CODE)
            && (seen.len() >= VALUES_THAT_SHOW_CODES.max(3 * kinds.len())
                || sorted[0] == 0 && kinds.last() == Some(&&1) && seen.len() > 2);

        let mut within: Vec<_> =
            sizes.iter().copied().filter(|&size| study.is_within(field, size)).collect();
        let is_other = |size: &Field| !site.is_counted_by(*size);
        let is_weight = site.line.first().is_some_and(|&it| matches!(roles[it], Role::End(_)));
        // A list beside another of another length lies within that only by chance.
        let is_index = !is_code
            && !is_weight
            && within.iter().any(is_other)
            && (!site.is_in_list
                || site.repeats.len() == 1
                    && within.iter().any(|it| {
                        is_other(it) && *it < site.repeats[0].length.field().unwrap_or(0)
                    }));
        if is_index {
            within.retain(is_other);
        }
        let mut is_distinct = lists.iter().all(|it| has_no_ties(it))
            && lists.iter().any(|it| it.len() > 1)
            && !(is_weight && seen.len() < WEIGHTS_THAT_SHOW_A_RULE)
            && !(is_index && site.line.len() > 1);
        let is_permutation = is_distinct
            && !within.is_empty()
            && (is_index || lists.iter().any(|it| it.len() >= SHORTEST_PERMUTATION));
        let is_by_row = site.repeats.len() > 1 && is_permutation;
        if site.repeats.len() > 1 && !is_by_row {
            is_distinct &= study.sample_values(field).iter().all(|it| has_no_ties(it));
        }
        let is_point = !is_index && !is_weight && !is_code && study.has_distinct_rows(field);
        is_distinct |= is_point && site.line.first() == Some(&field);

        let steps: Vec<_> = (lists.iter().flat_map(|it| it.windows(2)))
            .map(|pair| pair[0].cmp(&pair[1]))
            .filter(|it| it.is_ne())
            .collect();
        let is_ordered = steps.len() >= 2 + usize::from(site.line.len() > 1)
            && steps.iter().all(|it| *it == steps[0]);
        let has_order = is_ordered && !is_weight && site.repeats.len() == 1 && !site.is_in_command;
        let closing = site.repeats.iter().find_map(|it| match &it.length {
            Length::Until(closing) => numbers.value_of(closing.split(' ').next()?),
            _ => None,
        });
        let reaches_end = (study.seen[field].iter().zip(&seen))
            .any(|(it, &value)| within.iter().any(|&size| study.size_at(it, size) == Some(value)));
        let is_base_unknown = sorted[0] > 0 && !reaches_end;
        let counts_from_zero = |it: &Role| match it {
            Role::End(end) => end.first == 0,
            Role::Numbers(other) => other.is_index && other.first == 0,
            _ => false,
        };
        let is_from_zero =
            sorted[0] <= 0 || is_base_unknown && is_distinct && roles.iter().any(counts_from_zero);
        let mut column = Self {
            first: i128::from(!is_from_zero),
            is_base_unknown: is_base_unknown && !is_distinct,
            order: steps
                .first()
                .copied()
                .filter(|_| has_order && !(is_index && site.line.len() > 1)),
            may_forbid_ties: is_permutation || is_point,
            mirror: study.mirror_of(field, &seen),
            partner: None,
            numbers,
            seen,
            sorted,
            within,
            is_index,
            is_code,
            is_distinct,
            is_by_row,
            closing,
        };
        column.is_distinct &= column.mirror.is_none();
        // The corners of a rectangle are two columns apart.
        let apart: &[usize] = if site.line.len() >= 4 { &[2, 1] } else { &[1] };
        let others = apart.iter().filter_map(|it| field.checked_sub(*it));
        column.partner =
            others.filter(|it| site.line.contains(it) && !site.is_in_list).find_map(|other| {
                match &roles[other] {
                    Role::Numbers(earlier) => Some((other, column.relation_to(earlier)?)),
                    _ => None,
                }
            });
        Some(column)
    }

    fn relation_to(&self, earlier: &Self) -> Option<Relation> {
        let is_alike = self.is_index == earlier.is_index
            && !self.is_code
            && !earlier.is_code
            && self.numbers.one() == earlier.numbers.one();
        let gaps = || self.seen.iter().zip(&earlier.seen).map(|(own, other)| own - other);
        let (least, most) = (gaps().min()?, gaps().max()?);
        match () {
            () if !is_alike => None,
            () if least >= 0 && (self.is_index || self.seen.len() > 1) => {
                Some(Relation::Above(least.min(1)))
            }
            () if most <= 0 && self.seen.len() >= ROWS_THAT_SHOW_A_DESCENT => {
                Some(Relation::Below((-most).min(1)))
            }
            () => (self.is_index && gaps().all(|it| it != 0)).then_some(Relation::Different),
        }
    }

    /// Whether it is sorted or reversed where an input is.
    pub fn is_arranged(&self) -> bool {
        !self.is_index && self.mirror.is_none()
    }

    /// Whether only the few values of the samples keep it from having many different ones.
    pub fn may_be_larger(&self) -> bool {
        !self.is_index && !self.is_code && !self.is_distinct
    }

    pub fn lowest(&self) -> i128 {
        self.sorted[0]
    }

    pub fn highest(&self) -> i128 {
        self.sorted[self.sorted.len() - 1]
    }
}

impl Study<'_> {
    fn sample_values(&self, field: Field) -> Vec<Vec<&str>> {
        let samples = self.seen[field].chunk_by(|a, b| a.example == b.example);
        samples.map(|seen| seen.iter().map(|it| it.value.text).collect()).collect()
    }

    /// Whether it is one of several columns of numbers, in rows that all differ.
    fn has_distinct_rows(&self, field: Field) -> bool {
        let site = &self.sites[field];
        let is_number = |&it: &Field| self.texts(it).iter().all(|it| numbers::read(it).is_some());
        let columns: Vec<_> = site.line.iter().map(|&it| self.texts(it)).collect();
        let row = |at: usize| Vec::from_iter(columns.iter().map(|column| column[at]));
        site.line.len() > 1
            && !site.is_in_list
            && !site.is_in_command
            && site.line.iter().all(is_number)
            && self.lists(field).iter().any(|it| it.len() > 1)
            && self.lists(field).into_iter().all(|it| has_no_ties(&Vec::from_iter(it.map(row))))
    }

    fn mirror_of(&self, field: Field, values: &[i128]) -> Option<Option<i128>> {
        let [rows, columns] = &self.sites[field].repeats[..] else { return None };
        if rows.length != columns.length || !self.sites[field].is_in_list {
            return None;
        }
        let (lines, mut diagonal) = (self.lists(field), BTreeSet::new());
        let mut rest = &lines[..];
        while let Some(first) = rest.first() {
            let table = rest.split_off(..first.len())?;
            let cell = |row: usize, column: usize| values.get(table[row].start + column);
            for row in 0..table.len() {
                diagonal.extend(cell(row, row).copied());
                (0..row).all(|column| cell(row, column) == cell(column, row)).then_some(())?;
            }
        }
        let constant = diagonal.first().copied().filter(|_| diagonal.len() == 1);
        (lines.len() > 2).then_some(constant)
    }
}
