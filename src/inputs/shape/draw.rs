//! Writes one new input of a shape.

use std::cmp::Ordering;

use super::fields::{Kind, Rules};
use super::layout::{Field, Item, Length, Part};
use super::numbers::{self, Numbers, Reach};
use super::{Leeway, Shape};
use crate::base::random::Random;

const MOST_VALUES: usize = 400_000;
/// Only a validator's bound makes a list longer than this.
const LONGEST_USUAL_LIST: i128 = 60;

/// How one input differs from the next.
struct Style {
    reach: Reach,
    /// How many things a list has: the fewest, a few, or any number.
    longest: i128,
    /// Out of ten values, how many repeat an earlier one, and how many are the model's.
    ties: usize,
    kept: usize,
    is_negative: bool,
}

struct Writer<'a> {
    shape: &'a Shape,
    model: &'a [Vec<String>],
    random: &'a mut Random,
    leeway: &'a Leeway,
    style: Style,
    /// By field, what has been written.
    written: Vec<Vec<String>>,
    /// Each line's tokens, with the field of those that have one.
    lines: Vec<Vec<(Option<Field>, String)>>,
    values_left: usize,
    /// The rest of the permutation that is being written.
    unused: Vec<usize>,
}

/// Where a value lies in the innermost list or rows, and how long that is.
type Place = Option<(usize, usize)>;

/// `None` if the rules could not all be met this time.
pub fn input(
    shape: &Shape,
    model: &[Vec<String>],
    random: &mut Random,
    leeway: &Leeway,
) -> Option<String> {
    let style = Style {
        reach: random.pick(&[
            Reach::Small,
            Reach::Small,
            Reach::AsSeen,
            Reach::AsSeen,
            Reach::Beyond,
        ]),
        longest: random.pick(&[1, 2, 3, 3, 5, 5, LONGEST_USUAL_LIST]),
        ties: random.pick(&[0, 0, 3, 5, 5, 10]),
        kept: random.pick(&[0, 0, 0, 7]),
        is_negative: random.one_in(5),
    };
    let written = vec![Vec::new(); shape.fields.0.len()];
    let mut writer = Writer {
        shape,
        model,
        random,
        leeway,
        style,
        written,
        lines: Vec::new(),
        values_left: MOST_VALUES,
        unused: Vec::new(),
    };
    shape.parts.iter().try_for_each(|part| writer.part(part, None))?;
    writer.place_marks()?;
    let text =
        |line: &Vec<(_, String)>| Vec::from_iter(line.iter().map(|it| &*it.1)).join(" ") + "\n";
    Some(writer.lines.iter().map(text).collect())
}

impl Writer<'_> {
    fn part(&mut self, part: &Part, row: Place) -> Option<()> {
        let mut line = Vec::new();
        match part {
            Part::Line(items) => {
                for item in items {
                    match item {
                        Item::One(field) => line.push(self.value(*field, row)?),
                        Item::List(length, field) => {
                            let count = self.length(length, Some(*field))?;
                            for at in 0..count {
                                line.push(self.value(*field, Some((at, count)))?);
                            }
                            line.extend(closing(length));
                        }
                    }
                }
            }
            Part::Text(field) => line.push(self.value(*field, row)?),
            Part::Command(forms) => {
                let (word, fields) = &forms[self.random.index(forms.len())];
                line.push((None, word.clone()));
                for &field in fields {
                    line.push(self.value(field, None)?);
                }
            }
            Part::Rows(length, body) => {
                let count = self.length(length, part.fields().first().copied())?;
                for at in 0..count {
                    self.values_left = self.values_left.checked_sub(1)?;
                    body.iter().try_for_each(|part| self.part(part, Some((at, count))))?;
                }
                self.lines.extend(closing(length).map(|it| vec![it]));
                return Some(());
            }
        }
        self.lines.push(line);
        Some(())
    }

    /// `listed` is a field of what is to be repeated.
    fn length(&mut self, length: &Length, listed: Option<Field>) -> Option<usize> {
        match length {
            Length::Free | Length::Until(_) => {
                let in_model = listed.map_or(0, |field| self.model[field].len());
                Some(1 + self.random.index((self.style.longest as usize).min(in_model.max(3) * 2)))
            }
            stated => stated.stated(&|field| self.written[field].last()?.parse().ok()),
        }
    }

    fn value(&mut self, field: Field, place: Place) -> Option<(Option<Field>, String)> {
        self.values_left = self.values_left.checked_sub(1)?;
        let rules = &self.shape.fields.0[field];
        let pick = |random: &mut Random, known: &[String]| {
            known.get(random.index(known.len().max(1))).cloned()
        };
        let model = &self.model[field];
        let kept = model.get(self.written[field].len() % model.len().max(1));
        let kept = kept.filter(|_| self.random.index(10) < self.style.kept).map(String::as_str);
        let tie = self.earlier(field).filter(|_| self.random.index(10) < self.style.ties);
        let text = match (&rules.kind, place) {
            (Kind::Keywords(known), _) => {
                tie.filter(|it| known.contains(it)).or_else(|| pick(self.random, known))?
            }
            (Kind::Pattern(columns), _) => {
                columns.iter().map(|known| pick(self.random, known)).collect::<Option<_>>()?
            }
            (Kind::Numbers(_), Some((at, count))) if rules.is_permutation => {
                if at == 0 {
                    self.unused = (1..=count).collect();
                }
                self.unused.swap_remove(self.random.index(self.unused.len())).to_string()
            }
            (Kind::Numbers(numbers), Some((at, _))) if rules.is_vertex => {
                // Each edge joins a new vertex to an earlier one.
                let is_new = field > 0 && self.shape.fields.0[field - 1].is_vertex;
                let first = usize::from(*numbers.seen.start() > 0);
                (first + if is_new { at + 1 } else { self.random.index(at + 1) }).to_string()
            }
            (Kind::Numbers(numbers), _) => {
                let suggested = tie.as_deref().or(kept);
                numbers.text_of(self.number(field, rules, numbers, place, suggested)?)
            }
            (Kind::Words(words), _) => match rules.measured_by {
                Some(count) => {
                    let length = self.written[count].last()?.parse().ok()?;
                    self.values_left = self.values_left.checked_sub(length)?;
                    words.of_length(self.random, length, &rules.marks, self.style.ties > 3)
                }
                None => match tie {
                    Some(same) if self.random.one_in(2) => same,
                    near => words.draw(
                        self.random,
                        near.as_deref().or(kept),
                        self.style.reach == Reach::Beyond,
                    ),
                },
            },
        };
        self.written[field].push(text.clone());
        Some((Some(field), text))
    }

    /// Some value that this field, or one like it or just before it, already has.
    fn earlier(&mut self, field: Field) -> Option<String> {
        let fields = &self.shape.fields.0;
        let is_alike = |&other: &Field| {
            !self.written[other].is_empty()
                && (fields[other].pool == fields[field].pool
                    || other + 3 >= field && !fields[other].is_count)
        };
        let alike: Vec<_> = (0..fields.len()).filter(is_alike).collect();
        let known = &self.written[*alike.get(self.random.index(alike.len().max(1)))?];
        Some(known[self.random.index(known.len())].clone())
    }

    fn number(
        &mut self,
        field: Field,
        rules: &Rules,
        numbers: &Numbers,
        place: Place,
        suggested: Option<&str>,
    ) -> Option<i128> {
        let (style, leeway) = (&self.style, self.leeway);
        let (mut low, mut high) = numbers.range(style.reach, leeway.is_validated).into_inner();
        if rules.is_count {
            let (fewest, most) = numbers.allowed.clone().into_inner();
            let is_at_a_bound =
                leeway.is_validated && style.reach == Reach::Beyond && self.random.one_in(4);
            let bounds: Vec<_> = leeway
                .landmarks
                .iter()
                .filter(|it| (0..MOST_VALUES as i128).contains(it))
                .collect();
            if is_at_a_bound && !bounds.is_empty() {
                return Some(*self.random.pick(&bounds));
            }
            (low, high) = (fewest, most.min(style.longest).max(fewest));
        } else if style.is_negative && low < 0 {
            high = high.min(-1);
        }
        for &(order, other) in &rules.never {
            let is_new_list = other == field && place.is_none_or(|(at, _)| at == 0);
            let last = self.written[other].last().filter(|_| !is_new_list);
            let Some((digits, places)) = last.and_then(|it| numbers::read(it)) else { continue };
            let bound = digits.saturating_mul(numbers.one()) / 10i128.pow(places);
            match order {
                Ordering::Less => (low, high) = (low.max(bound), high.max(bound)),
                _ => high = high.min(bound),
            }
            // Small steps leave room for the rest of a sorted list.
            if let Some((at, count)) = place.filter(|_| other == field && low <= high) {
                let step = (high - low) / (count - at) as i128 + 1;
                match order {
                    Ordering::Less => high = high.min(low + step),
                    _ => low = low.max(high - step),
                }
            }
        }
        let near = suggested
            .and_then(|it| numbers.value_of(it))
            .map(|it| it + self.random.pick(&[0, 0, 0, 0, 0, 0, 1, -1]));
        let near = near.filter(|it| (low..=high).contains(it) && !rules.is_count);
        (low <= high).then(|| {
            near.unwrap_or_else(|| numbers.draw(self.random, low..=high, &leeway.landmarks))
        })
    }

    /// Puts each mark of a map in a cell of its own.
    fn place_marks(&mut self) -> Option<()> {
        for (field, rules) in self.shape.fields.0.iter().enumerate() {
            let mut rows: Vec<_> =
                self.lines.iter_mut().flatten().filter(|it| it.0 == Some(field)).collect();
            for mark in &rules.marks {
                let row = self.random.index(rows.len().max(1));
                let text = &mut rows.get_mut(row)?.1;
                let (at, old) =
                    text.char_indices().nth(self.random.index(text.chars().count().max(1)))?;
                text.replace_range(at..at + old.len_utf8(), &mark.to_string());
            }
        }
        Some(())
    }
}

fn closing(length: &Length) -> Option<(Option<Field>, String)> {
    if let Length::Until(closing) = length { Some((None, closing.clone())) } else { None }
}
