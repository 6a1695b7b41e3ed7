//! Writes one grown input.

use std::cmp::Ordering;
use std::fmt::Write;

use super::columns::{Column, Relation};
use super::graphs::{self, End};
use super::letters::{self, Letters};
use super::pools::{Pool, Recipe};
use super::roles::Role;
use super::sites::Repeat;
use super::sizes::Scope;
use super::{Guess, Spread};
use crate::base::random::Random;
use crate::inputs::Arrangement;
use crate::inputs::shape::layout::{Field, Item, Length, Part};

struct Writer<'a> {
    recipe: Recipe<'a>,
    random: Random,
    text: String,
    fields: Vec<Progress>,
    edges: Vec<[usize; 2]>,
    commands_written: usize,
    /// In the innermost rows.
    row: usize,
}

/// How far one field has got.
#[derive(Clone, Default)]
struct Progress {
    written: usize,
    last: i128,
    /// For a column: its pool, and how many values its order runs over.
    pool: Option<(Pool, usize)>,
    shuffled: Vec<u32>,
}

impl Recipe<'_> {
    pub fn input(self) -> String {
        let mut writer = Writer {
            recipe: self,
            random: Random::new(self.variant.seed, 0),
            text: String::new(),
            fields: vec![Progress::default(); self.plan.roles.len()],
            edges: Vec::new(),
            commands_written: 0,
            row: 0,
        };
        for part in &self.plan.parts {
            writer.part(part, self.plan.cases.is_some());
        }
        match self.plan.spelling.separator {
            " " => writer.text,
            _ => self.plan.spelling.spelled(&writer.text),
        }
    }
}

impl Writer<'_> {
    fn part(&mut self, part: &Part, is_cases: bool) {
        match part {
            Part::Line(items) => {
                for item in items {
                    match item {
                        Item::One(field) => self.value(*field),
                        Item::List(length, field) => {
                            (0..self.rounds(length, *field)).for_each(|_| self.value(*field));
                            self.close(length, ' ');
                        }
                    }
                }
            }
            Part::Text(field) => self.value(*field),
            Part::Command(forms) => {
                // In the samples' order, so that nothing is taken out before it is put in.
                let words = &self.recipe.plan.commands;
                let form = (0..words.len()).find_map(|_| {
                    self.commands_written += 1;
                    forms.iter().find(|it| it.0 == words[(self.commands_written - 1) % words.len()])
                });
                let (word, fields) = form.unwrap_or(&forms[0]);
                let _ = write!(self.text, "{word} ");
                fields.iter().for_each(|&field| self.value(field));
            }
            Part::Rows(length, body) => {
                let rows = match length.field() {
                    None if is_cases => 1,
                    _ => self.rounds(length, part.fields().first().copied().unwrap_or(0)),
                };
                for row in 0..rows {
                    for part in body {
                        self.row = row;
                        self.part(part, false);
                    }
                }
                return self.close(length, '\n');
            }
        }
        if self.text.ends_with(' ') {
            self.text.pop();
        }
        self.text.push('\n');
    }

    fn close(&mut self, length: &Length, end: char) {
        if let Length::Until(closing) = length {
            let _ = write!(self.text, "{closing}{end}");
        }
    }

    fn rounds(&self, length: &Length, first: Field) -> usize {
        let open = || {
            self.recipe.plan.rounds(&Repeat { length: length.clone(), first }, self.recipe.sizes)
        };
        length.stated(&|count| self.fields[count].last.try_into().ok()).unwrap_or_else(open)
    }

    fn value(&mut self, field: Field) {
        let Recipe { plan, sizes, variant, .. } = self.recipe;
        let texts = &plan.texts[field];
        let number = match &plan.roles[field] {
            Role::Size if variant.arrangement == Arrangement::Prime => {
                prime_up_to(sizes.values[field])
            }
            Role::Size => sizes.values[field],
            Role::Setting { within, bounds } => self.recipe.setting(field, within, bounds),
            Role::End(end) => self.vertex(field, end),
            Role::Parent { first, root } => {
                let at = self.fields[field].written % plan.occurrences(field, sizes);
                match at + usize::from(root.is_none()) {
                    0 => root.unwrap_or(0),
                    vertex => {
                        first
                            + graphs::parent_of(vertex, variant.arrangement, &mut self.random)
                                as i128
                    }
                }
            }
            Role::Numbers(column) => {
                let value = self.number(field, column);
                if column.numbers.one() > 1 {
                    return self.put(field, value, &column.numbers.text_of(value));
                }
                value
            }
            Role::Letters(letters) => {
                let word = self.word(field, letters);
                return self.put(field, 0, &word);
            }
            Role::Name if variant.spread == Spread::Distinct => {
                let name = letters::name_like(texts, &mut self.random);
                return self.put(field, 0, &name);
            }
            Role::Copied | Role::Name => {
                let is_single = plan.sites[field].is_single();
                let text =
                    &texts[if is_single { plan.typical } else { self.fields[field].written }
                        % texts.len()];
                return self.put(field, text.parse().unwrap_or(0), text);
            }
        };
        match i64::try_from(number) {
            Ok(quicker) => self.put(field, number, &quicker),
            Err(_) => self.put(field, number, &number),
        }
    }

    fn put(&mut self, field: Field, value: i128, text: &dyn std::fmt::Display) {
        let _ = write!(self.text, "{text} ");
        self.fields[field].last = value;
        self.fields[field].written += 1;
    }

    fn vertex(&mut self, field: Field, end: &End) -> i128 {
        let Recipe { plan, sizes, variant, .. } = self.recipe;
        if self.row == 0 && !end.is_second {
            let counts = (sizes.values[end.vertices] as usize, plan.occurrences(field, sizes));
            self.edges = graphs::edges(counts, variant.arrangement, &mut self.random);
        }
        let edge = self.edges.get(self.row).copied().unwrap_or_default();
        end.first + edge[usize::from(end.is_second != end.is_flipped)] as i128
    }

    fn word(&mut self, field: Field, letters: &Letters) -> String {
        let Recipe { plan, sizes, variant, .. } = self.recipe;
        let stays = |it: &super::Dimension| {
            it.field == field && it.scope == Scope::Word && it.typical == sizes.values[field]
        };
        if plan.dimensions.iter().any(stays) {
            let texts = &plan.texts[field];
            return match plan.sites[field].is_single() {
                true => texts[plan.typical % texts.len()].clone(),
                false if letters.is_balanced => texts[self.row % texts.len()].clone(),
                false => letters::name_like(texts, &mut self.random),
            };
        }
        let length = letters.length.map_or(sizes.values[field], |it| self.fields[it].last);
        let mut word = letters.word(length as usize, variant.arrangement, &mut self.random);
        if !plan.sites[field].is_single() {
            letters.frame(&mut word, self.row, plan.occurrences(field, sizes));
        }
        word.into_iter().collect()
    }

    fn number(&mut self, field: Field, column: &Column) -> i128 {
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
fn prime_up_to(most: i128) -> i128 {
    let is_prime = |&number: &u128| {
        let power = |base: u128| {
            let bits = (0..u64::BITS).rev().map(|bit| (number - 1) >> bit & 1);
            bits.fold(1, |all, bit| all * all % number * if bit == 1 { base } else { 1 } % number)
        };
        [2, 3, 5, 7, 11, 13].into_iter().all(|base| number == base || power(base) == 1)
    };
    (2..=most.unsigned_abs()).rev().find(is_prime).map_or(most, |it| it as i128)
}
