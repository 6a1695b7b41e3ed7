//! Writes one grown input.

mod numbers;

use std::fmt::Write;

use super::Spread;
use super::graphs::{self, End};
use super::letters::{self, Letters};
use super::pools::{Pool, Recipe};
use super::roles::Role;
use super::sites::Repeat;
use super::sizes::Scope;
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
                numbers::prime_up_to(sizes.values[field])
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
}
