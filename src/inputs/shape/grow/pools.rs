//! Which values the numbers of one grown input are drawn from.

use super::columns::{Column, Relation};
use super::roles::Role;
use super::{Bounds, Guess, Plan, Sizes, Spread, Variant};
use crate::inputs::shape::layout::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Pool {
    /// The samples' own values, up to `high`.
    Seen {
        high: i128,
    },
    Range {
        low: i128,
        high: i128,
        is_distinct: bool,
    },
}

/// A plan, with all that is left open decided.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub plan: &'a Plan,
    pub bounds: &'a Bounds,
    pub sizes: &'a Sizes,
    pub variant: Variant,
}

impl Pool {
    pub fn high(self) -> i128 {
        let (Self::Seen { high } | Self::Range { high, .. }) = self;
        high
    }
}

impl Plan {
    fn columns(&self) -> impl Iterator<Item = (Field, &Column)> {
        let roles = self.roles.iter().enumerate();
        roles.filter_map(
            |(at, it)| if let Role::Numbers(it) = it { Some((at, &**it)) } else { None },
        )
    }

    /// The fields that `--values-up-to` speaks of: the likeliest to be plain values that there are.
    pub fn valued_fields(&self, bounds: &Bounds) -> Vec<Field> {
        let Some(most) = bounds.values else { return Vec::new() };
        let is_permutation = |it: &Column| it.is_distinct && bounds.counts == Some(most);
        let columns = |holds: &dyn Fn(&Column) -> bool| {
            Vec::from_iter(self.columns().filter(|(_, it)| holds(it)).map(|(field, _)| field))
        };
        let settings = self.dimensions.iter().filter(|it| {
            bounds.of(&it.name).is_none()
                && matches!(&self.roles[it.field], Role::Setting { within, .. } if within.is_empty())
        });
        let likeliest_first = [
            columns(&|it| it.within.is_empty() && !it.is_code),
            columns(&|it| !it.is_index && !it.is_code && !is_permutation(it)),
            settings.map(|it| it.field).collect(),
            columns(&|it| it.is_code && most > 1 && it.lowest() == it.highest()),
        ];
        likeliest_first.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }
}

impl Recipe<'_> {
    /// How many values the order, or the lack of ties, runs over.
    pub fn stretch(&self, field: Field, column: &Column) -> usize {
        match self.plan.sites[field].repeats.last() {
            Some(row) if column.is_by_row => self.plan.rounds(row, self.sizes),
            _ => self.plan.occurrences(field, self.sizes),
        }
        .max(1)
    }

    pub fn pool(&self, field: Field, column: &Column) -> Pool {
        let Self { plan, bounds, sizes, variant } = *self;
        let count = self.stretch(field, column) as i128;
        let range = |low: i128, high: i128, is_distinct: bool| {
            // A later column may have to be higher.
            let is_exceeded =
                |(_, it): (_, &Column)| it.partner == Some((field, Relation::Above(1)));
            let high = (high - i128::from(plan.columns().any(is_exceeded))).max(low);
            Pool::Range { low, high, is_distinct: is_distinct && high - low + 1 >= count }
        };
        if let Some(most) = bounds.values.filter(|_| plan.valued_fields(bounds).contains(&field)) {
            let high = i128::from(most) * column.numbers.one();
            let low = if column.lowest() < 0 { -high } else { column.lowest().min(high) };
            let is_tight = high - low + 1 < count && low > 0;
            return range(if is_tight { 1 } else { low }, high, column.is_distinct);
        }
        let last_index = column.within.iter().map(|&it| sizes.values[it] - 1 + column.first).min();
        let last_index =
            last_index.map(|it| (it - i128::from(column.is_base_unknown)).max(column.first));
        let is_wide = variant.guess == Some(Guess::LargeValues) && column.may_be_larger();
        let is_distinct = column.is_distinct && variant.spread == Spread::Distinct;
        let most = bounds.values.map_or(i128::MAX, |it| i128::from(it) * column.numbers.one());
        match last_index {
            Some(last) if column.is_index && variant.spread >= Spread::Indices => {
                range(column.first, last, column.is_distinct)
            }
            Some(last) if is_wide || is_distinct && last - column.first + 1 >= count => {
                range(column.first, last.min(most), is_distinct)
            }
            _ if is_wide => range(column.lowest(), column.highest().max(plan.extent(sizes)), false),
            _ if is_distinct => {
                let has_room =
                    plan.columns().any(|(_, it)| it.partner == Some((field, Relation::Above(1))));
                let high = column.highest().max(column.lowest() + count - 1) + i128::from(has_room);
                range(column.lowest(), high.min(most), true)
            }
            _ => {
                Pool::Seen { high: column.highest().min(last_index.unwrap_or(i128::MAX)).min(most) }
            }
        }
    }

    /// The value of a whole number that is neither repeated nor a size.
    pub fn setting(&self, field: Field, within: &[Field], bounded: &[Field]) -> i128 {
        let Self { plan, bounds, sizes, variant } = *self;
        let mut value = sizes.values[field];
        let dimension = plan.dimensions.iter().find(|it| it.field == field);
        if dimension.is_some_and(|it| bounds.of(&it.name).is_some()) {
            return value;
        }
        let valued = plan.valued_fields(bounds);
        if let Some(most) = bounds.values.filter(|_| valued.contains(&field)) {
            // They keep their order, and their ties.
            let higher = valued.iter().filter(|&&other| sizes.values[other] > value).count();
            return (i128::from(most) - higher as i128).max(value.min(most.into()));
        }
        let size = within.iter().map(|&it| sizes.values[it]).min();
        if let Some(size) = size.filter(|_| variant.guess == Some(Guess::LargeSettings)) {
            value += size / 2;
        }
        let highs = plan.columns().filter(|(other, _)| bounded.contains(other));
        let value = highs.map(|(other, it)| self.pool(other, it).high()).fold(value, i128::max);
        let is_bound = !bounded.is_empty() && bounded.iter().any(|it| valued.contains(it));
        // A value that bounds others only by chance must not follow them past its own size.
        match size {
            Some(size) if is_bound && value > size => sizes.values[field].min(size),
            Some(size) => value.min(size),
            None => value,
        }
    }
}
