//! Chooses the numbers of a grown input's lists and columns.

use std::cmp::Ordering;

use super::{Progress, Writer};
use crate::base::random::Random;
use crate::inputs::Arrangement;
use crate::inputs::shape::grow::columns::{Column, Relation};
use crate::inputs::shape::grow::pools::{Pool, Recipe};
use crate::inputs::shape::grow::roles::Role;
use crate::inputs::shape::grow::{Guess, Spread};
use crate::inputs::shape::layout::Field;

impl Writer<'_> {
    pub(super) fn number(&mut self, field: Field, column: &Column) -> i128 {
        let recipe = self.recipe;
        let find = || (recipe.pool(field, column), recipe.stretch(field, column));
        let (pool, count) = *self.fields[field].pool.get_or_insert_with(find);
        let at = self.fields[field].written % count;
        let value = match column.mirror {
            Some(diagonal) => {
                let (row, across) = (self.row, at % count.isqrt());
                let cell = (row.min(across) as u64) << 32 | row.max(across) as u64;
                let mut random = Random::new(Random::new(cell, 0).next() ^ recipe.variant.seed, 0);
                let is_equal = recipe.variant.arrangement == Arrangement::Equal;
                let off_diagonal = (0..count.min(20)).map(|_| any_of(pool, column, &mut random));
                let mut off_diagonal =
                    off_diagonal.filter(|&it| column.is_code || Some(it) != diagonal);
                match diagonal {
                    Some(value) if row == across => value,
                    _ => off_diagonal.next().filter(|_| !is_equal).unwrap_or(pool.high()),
                }
            }
            None => self.arranged(field, column, pool, (at, count)),
        };
        let value = match column.partner.filter(|_| recipe.variant.spread > Spread::Repeated) {
            Some((other, relation)) => self.related(value, other, relation, (column, pool)),
            None => value,
        };
        if Some(value) == column.closing { column.highest() } else { value }
    }

    /// The value `at` this place among `count`.
    fn arranged(
        &mut self,
        field: Field,
        column: &Column,
        pool: Pool,
        (at, count): (usize, usize),
    ) -> i128 {
        let Recipe { plan, variant, .. } = self.recipe;
        let kept_order = column.order.filter(|_| variant.guess != Some(Guess::Unsorted));
        let may_tie = !column.may_forbid_ties || variant.guess == Some(Guess::Ties);
        let rank = match (variant.arrangement, kept_order) {
            (Arrangement::Equal, _) if may_tie => {
                // The two ends of a range are as far apart as they can be.
                let is_start = |it: &Role| {
                    let Role::Numbers(later) = it else { return false };
                    later.partner.is_some_and(|(other, how)| {
                        other == field && !matches!(how, Relation::Below(_))
                    })
                };
                let is_low = plan.roles.iter().any(is_start)
                    || matches!(column.partner, Some((_, Relation::Below(_))));
                return if is_low { low_of(pool, column) } else { pool.high() };
            }
            (_, Some(Ordering::Less)) => Some(at),
            (_, Some(_)) => Some(count - 1 - at),
            _ if variant.guess == Some(Guess::Unsorted)
                && column.order == Some(Ordering::Greater) =>
            {
                Some(at)
            }
            (Arrangement::Sorted, _) if column.is_arranged() => Some(at),
            (Arrangement::Reversed, _) if column.is_arranged() || column.order.is_some() => {
                Some(count - 1 - at)
            }
            _ => None,
        };
        match (pool, rank) {
            (Pool::Seen { high }, None) if variant.spread == Spread::Repeated => {
                column.seen[self.fields[field].written % column.seen.len()].min(high)
            }
            (Pool::Seen { high }, Some(rank)) => {
                column.sorted[rank * column.sorted.len() / count].min(high)
            }
            (Pool::Range { low, high, is_distinct }, _) if is_distinct || rank.is_some() => {
                let rank = rank.unwrap_or_else(|| self.shuffled(field, at, count)) as i128;
                let (span, count) = (high - low + 1, count as i128);
                low + rank * span / count + between(0, span / count - 1, &mut self.random)
            }
            _ => any_of(pool, column, &mut self.random),
        }
    }

    fn shuffled(&mut self, field: Field, at: usize, count: usize) -> usize {
        let ranks = &mut self.fields[field].shuffled;
        if ranks.is_empty() {
            ranks.extend(0..count as u32);
        }
        ranks.swap(at, at + self.random.index(count - at));
        ranks[at] as usize
    }

    /// `value`, or another if that does not compare to an earlier column as it must.
    fn related(
        &mut self,
        value: i128,
        other: Field,
        relation: Relation,
        (column, pool): (&Column, Pool),
    ) -> i128 {
        let Progress { last, pool: others, .. } = self.fields[other];
        let low = low_of(pool, column);
        let high = match others {
            Some((others, _)) if !column.is_index => pool.high().max(others.high()),
            _ => pool.high(),
        };
        match relation {
            Relation::Above(gap) if value < last + gap => {
                between(last + gap, high, &mut self.random)
            }
            Relation::Below(gap) if value > last - gap => {
                between(low.min(last - gap), last - gap, &mut self.random)
            }
            Relation::Different if value == last => {
                if value < high {
                    value + 1
                } else {
                    low
                }
            }
            _ => value,
        }
    }
}

fn low_of(pool: Pool, column: &Column) -> i128 {
    match pool {
        Pool::Seen { high } => column.lowest().min(high),
        Pool::Range { low, .. } => low,
    }
}

fn any_of(pool: Pool, column: &Column, random: &mut Random) -> i128 {
    match pool {
        Pool::Seen { high } => random.pick(&column.seen).min(high),
        Pool::Range { low, high, .. } => between(low, high, random),
    }
}

/// `low` if there is nothing between them.
fn between(low: i128, high: i128, random: &mut Random) -> i128 {
    if high <= low {
        return low;
    }
    low + (i128::from(random.next() >> 1) << 63 | i128::from(random.next() >> 1)) % (high - low + 1)
}

/// By Fermat's test, which a composite next to a round number is most unlikely to pass.
pub fn prime_up_to(most: i128) -> i128 {
    let is_prime = |&number: &u128| {
        let power = |base: u128| {
            let bits = (0..u64::BITS).rev().map(|bit| (number - 1) >> bit & 1);
            bits.fold(1, |all, bit| all * all % number * if bit == 1 { base } else { 1 } % number)
        };
        [2, 3, 5, 7, 11, 13].into_iter().all(|base| number == base || power(base) == 1)
    };
    (2..=most.unsigned_abs()).rev().find(is_prime).map_or(most, |it| it as i128)
}
