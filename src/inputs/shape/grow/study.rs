//! What the samples hold, when they are read by one layout.

use std::collections::BTreeSet;

use super::sites::{self, Site};
use crate::inputs::shape::fields::{self, Fields, Kind, Sighting};
use crate::inputs::shape::kinds::KindOrder;
use crate::inputs::shape::layout::{Cursor, Field, Item, Length, Line, Part};
use crate::inputs::shape::{infer, values_of};

/// Two numbers to a row are more often a range than a query's type and its argument.
const ROWS_THAT_SHOW_SHORT_QUERIES: usize = 5;
const MOST_SHORT_TYPES: usize = 3;

pub struct Study<'a> {
    /// These three are by field.
    pub seen: Vec<Vec<Sighting<'a>>>,
    pub sites: Vec<Site>,
    pub fields: Fields,
    pub kinds: KindOrder,
    pub cases: Option<Length>,
    pub commands: Vec<String>,
}

impl<'a> Study<'a> {
    pub fn of(parts: &[Part], samples: &'a [String]) -> Option<Self> {
        let values: Vec<_> =
            samples.iter().map(|it| values_of(parts, it)).collect::<Option<_>>()?;
        let fields = Fields::learn(parts, &values, &|_, _| false);
        let mut commands = Vec::new();
        for lines in samples.iter().map(|it| Line::all(it)) {
            let mut cursor = Cursor::new(&lines);
            cursor.commands = Some(Vec::new());
            parts.iter().try_for_each(|part| cursor.read(part, &mut Vec::new()))?;
            commands.extend(cursor.commands.into_iter().flatten().map(str::to_owned));
        }
        let mut study = Self {
            seen: fields::sightings(&values, fields.0.len()),
            sites: Vec::new(),
            kinds: KindOrder::learn(&fields, samples, &values),
            fields,
            cases: None,
            commands,
        };
        study.cases = study.cases_in(parts);
        study.sites = sites::of(parts, study.cases.is_some());
        study.seen.iter().all(|it| !it.is_empty()).then_some(study)
    }

    /// Rows are test cases if they are all of the input, and each has a count of its own.
    fn cases_in(&self, parts: &[Part]) -> Option<Length> {
        let (length, body) = match parts {
            [Part::Line(head), Part::Rows(length @ Length::Count(_), body)] if head.len() == 1 => {
                (length, body)
            }
            [Part::Rows(length @ (Length::Free | Length::Until(_)), body)] => (length, body),
            _ => return None,
        };
        let own: Vec<_> = body.iter().flat_map(Part::fields).collect();
        let is_adjacency = matches!(body[..], [Part::Line(_)])
            && length
                .field()
                .zip(own.last())
                .is_some_and(|(count, &list)| self.is_within(list, count));
        (own.iter().any(|&it| self.fields.0[it].is_count) && !is_adjacency).then(|| length.clone())
    }

    pub fn texts(&self, field: Field) -> Vec<&'a str> {
        self.seen[field].iter().map(|it| it.value.text).collect()
    }

    /// `None` unless all of its values are whole numbers.
    pub fn integers(&self, field: Field) -> Option<Vec<i128>> {
        let is_text = matches!(self.fields.0[field].kind, Kind::Words(_));
        self.texts(field).iter().map(|it| it.parse().ok().filter(|_| !is_text)).collect()
    }

    /// What an earlier field stood at when a value was seen: its number, or its word's length.
    pub fn size_at(&self, sighting: &Sighting, size: Field) -> Option<i128> {
        let text = (*sighting.before.get(size)?)?;
        match self.fields.0[size].kind {
            Kind::Words(_) => Some(text.chars().count() as i128),
            _ => text.parse().ok(),
        }
    }

    /// Whether each value could be an index into `size` things.
    pub fn is_within(&self, field: Field, size: Field) -> bool {
        let fits = |(it, value): (&Sighting, i128)| {
            self.size_at(it, size).is_some_and(|size| (0..=size).contains(&value))
        };
        size < field
            && self.integers(field).is_some_and(|it| self.seen[field].iter().zip(it).all(fits))
    }

    /// Where each of its lists lies among its sightings.
    pub fn lists(&self, field: Field) -> Vec<std::ops::Range<usize>> {
        let goes_on =
            |a: &Sighting, b: &Sighting| a.example == b.example && b.value.position != Some(0);
        let lengths = self.seen[field].chunk_by(goes_on).map(<[_]>::len);
        lengths.scan(0, |at, length| Some(std::mem::replace(at, *at + length)..*at)).collect()
    }

    /// The first and the last value of a list, in each sample that has one with different ends.
    pub fn ends_of_lists(&self, field: Field) -> Vec<(usize, [&'a str; 2])> {
        let (seen, texts) = (&self.seen[field], self.texts(field));
        let lists = self.lists(field).into_iter();
        let mut ends: Vec<_> = lists
            .map(|it| (seen[it.start].example, [texts[it.start], texts[it.end - 1]]))
            .collect();
        ends.retain(|(_, [first, last])| first != last);
        ends.dedup_by_key(|(example, _)| *example);
        ends
    }

    /// The fields before `field` that are not repeated, apart from the count of test cases.
    pub fn singles_before(&self, field: Field) -> impl Iterator<Item = Field> {
        let cases = self.cases.as_ref().and_then(Length::field);
        (0..field).filter(move |&it| self.sites[it].is_single() && Some(it) != cases)
    }

    /// The layout, with rows such as `1 i x` and `2 l r` read as commands, though they are as wide.
    pub fn with_typed_queries(&self, parts: &[Part]) -> Vec<Part> {
        let mut parts: Vec<_> = parts.iter().map(|part| self.typed(part)).collect();
        sites::renumber(&mut parts);
        parts
    }

    fn typed(&self, part: &Part) -> Part {
        let Part::Rows(length, body) = part else { return part.clone() };
        let mut body: Vec<_> = body.iter().map(|part| self.typed(part)).collect();
        if let [Part::Line(items)] = &body[..]
            && let [Item::One(first), .., Item::One(_)] = items[..]
            && !self.sites[first].is_single()
        {
            let (texts, width) = (self.texts(first), items.len());
            let types = Vec::from_iter(BTreeSet::from_iter(texts.iter().copied()));
            let is_numbered = self.integers(first).is_some();
            let follows_list = (0..first).any(|it| !self.sites[it].is_single());
            let is_likely = match is_numbered {
                true if width == 2 => {
                    types.len() <= MOST_SHORT_TYPES
                        && (texts.len() >= ROWS_THAT_SHOW_SHORT_QUERIES.max(2 * types.len())
                            || types.len() < texts.len() && !self.is_pair_of_indices(first))
                }
                true => {
                    texts.len() > types.len()
                        && types.len() <= MOST_SHORT_TYPES + usize::from(follows_list)
                        || types.len() == 2 && first > 2
                }
                false if self.integers(first + 1).is_some() => {
                    texts.len() > types.len() || types.len() == 2
                }
                false => texts.len() >= 2 * types.len(),
            };
            if is_likely && infer::are_types(&types) && !self.is_connected_graph(first) {
                let form = |word: &&str| (word.to_string(), vec![Field::MAX; width - 1]);
                body = vec![Part::Command(types.iter().map(form).collect())];
            }
        }
        Part::Rows(length.clone(), body)
    }
}
