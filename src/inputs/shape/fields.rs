//! What each field may hold, and how it relates to the fields before it.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::layout::{Field, Item, Length, Part, Value};
use super::numbers::{self, Numbers, Role};
use super::words::{self, Words};
use super::{Stretch, infer};

pub const MOST_KEYWORDS: usize = 8;
/// So many examples are asked whether two values may change places, where no order is at stake.
const MOST_PROBES: usize = 5;
/// In a list, so many values must be at most its count before they are taken for indices.
const LEAST_INDICES: usize = 6;

/// Whether an example, by its position, has the same answer when these two values change places.
type Probe<'p, 'a> = &'p dyn Fn(usize, [&'a str; 2]) -> bool;

pub enum Kind {
    /// Only what the tests have.
    Keywords(Vec<String>),
    /// Each piece is one that the tests have in its place.
    Pattern(Vec<Vec<String>>),
    Numbers(Numbers),
    Words(Words),
}

pub struct Rules {
    pub kind: Kind,
    pub is_count: bool,
    /// Fields with the same pool may change places, and so hold the same sort of value.
    pub pool: Field,
    /// It is never less, or never greater, than the last value of these fields, which may be its own.
    pub never: Vec<(Ordering, Field)>,
    /// This field states its length.
    pub measured_by: Option<Field>,
    /// Each list of it holds each number up to its length once.
    pub is_permutation: bool,
    /// The characters that each test has exactly once in it, such as the start on a map.
    pub marks: Vec<char>,
    /// It is one end of a tree's edge.
    pub is_vertex: bool,
}

pub struct Fields(pub Vec<Rules>);

/// A value in an example, with the last value before it in each field.
pub struct Sighting<'a> {
    pub example: usize,
    pub value: Value<'a>,
    pub before: Vec<Option<&'a str>>,
    follows: Option<Field>,
}

fn real(text: &str) -> Option<f64> {
    numbers::read(text).map(|(digits, places)| digits as f64 / 10f64.powi(places as i32))
}

pub fn compare(a: &str, b: &str) -> Option<Ordering> {
    real(a)?.partial_cmp(&real(b)?)
}

/// Calls `see` with each value, and the last value before it in each field.
fn replay<'a>(
    values: &[Value<'a>],
    fields: usize,
    mut see: impl FnMut(usize, &[Option<&'a str>]) -> Option<()>,
) -> Option<()> {
    let mut before = vec![None; fields];
    for (at, value) in values.iter().enumerate() {
        if value.position.is_none_or(|it| it == 0) {
            before[value.field] = None;
        }
        see(at, &before)?;
        before[value.field] = Some(value.text);
    }
    Some(())
}

/// By field.
pub fn sightings<'a>(examples: &[Vec<Value<'a>>], fields: usize) -> Vec<Vec<Sighting<'a>>> {
    let mut sightings: Vec<Vec<Sighting>> = (0..fields).map(|_| Vec::new()).collect();
    for (example, values) in examples.iter().enumerate() {
        replay(values, fields, |at, before| {
            let follows = at.checked_sub(1).map(|it| values[it].field);
            let (value, before) = (values[at], before[..=values[at].field].to_vec());
            sightings[value.field].push(Sighting { example, value, before, follows });
            Some(())
        });
    }
    sightings
}

impl Fields {
    pub fn learn<'a>(parts: &[Part], examples: &[Vec<Value<'a>>], probe: Probe<'_, 'a>) -> Self {
        let count = parts.iter().flat_map(Part::fields).count();
        let sightings = sightings(examples, count);
        let measured_by: Vec<_> = sightings
            .iter()
            .zip(singles_in_reach(parts, &[]))
            .map(|(seen, singles)| measure_of(seen, &singles))
            .collect();
        let stated = parts.iter().flat_map(Part::lengths).filter_map(Length::field);
        let counts: BTreeSet<_> = stated.chain(measured_by.iter().flatten().copied()).collect();
        let vertices = vertices(parts);

        let mut all: Vec<Rules> = Vec::new();
        let mut is_datum = vec![false; count];
        for (field, seen) in sightings.iter().enumerate() {
            let is_count = counts.contains(&field);
            let is_permutation = !is_count && is_permutation(seen);
            let mut rules = Rules {
                kind: Kind::Keywords(Vec::new()),
                is_count,
                pool: field,
                never: Vec::new(),
                measured_by: measured_by[field],
                is_permutation,
                marks: measured_by[field].map(|_| marks(seen, examples.len())).unwrap_or_default(),
                is_vertex: vertices.contains(&field),
            };
            let bounds =
                counts.range(..field).filter(|&&count| !is_count && is_bounded_by(seen, count));
            rules.never.extend(bounds.map(|&count| (Ordering::Greater, count)));
            let is_index = !rules.never.is_empty();
            let neighbour = seen.first().and_then(|it| it.follows).filter(|&it| {
                it < field
                    && !counts.contains(&it)
                    && seen.iter().all(|own| own.follows == Some(it))
            });
            for other in
                neighbour.into_iter().chain([field]).filter(|_| !is_count && !is_permutation)
            {
                let order = order(seen, other, examples.len());
                let probes = if order.is_some() { examples.len() } else { MOST_PROBES };
                if may_change_places(seen, other, probe, probes) {
                    rules.pool = all.get(other).map_or(rules.pool, |it| it.pool);
                    is_datum[rules.pool] = !is_index;
                } else {
                    rules.never.extend(order.map(|it| (it, other)));
                }
            }
            all.push(rules);
        }
        for field in 0..count {
            let pool = all[field].pool;
            let pooled = (0..count).filter(|&other| all[other].pool == pool);
            let texts: Vec<_> =
                pooled.flat_map(|it| &sightings[it]).map(|it| it.value.text).collect();
            let role = match (all[field].is_count, is_datum[pool]) {
                (true, _) => Role::Count,
                (false, true) => Role::Datum,
                (false, false) => Role::Other,
            };
            all[field].kind = kind_of(&texts, role, all[field].measured_by.is_some());
        }
        Self(all)
    }

    /// Keeps the first value as it is in `model`, unless it counts something.
    pub fn hold_first(&mut self, model: &[Vec<String>]) {
        if let Some(first) = self.0.first_mut().filter(|it| !it.is_count && model[0].len() == 1) {
            first.kind = Kind::Keywords(model[0].clone());
        }
    }

    /// `None` if some value breaks a rule.
    pub fn stretch_of(&self, values: &[Value]) -> Option<Stretch> {
        let mut all = Stretch::default();
        replay(values, self.0.len(), |at, before| {
            let (text, rules) = (values[at].text, &self.0[values[at].field]);
            let is_in_order = (rules.never.iter()).all(|&(order, other)| {
                before[other].is_none_or(|it| compare(text, it) != Some(order))
            });
            let has_its_length = (rules.measured_by).is_none_or(|it| {
                before[it].and_then(|it| it.parse().ok()) == Some(text.chars().count())
            });
            let own = rules.kind.stretch_of(text).filter(|_| is_in_order && has_its_length)?;
            all.has_new_zero |= own.has_new_zero;
            all.is_larger |= own.is_larger;
            Some(())
        })?;
        let holds = |(field, rules): (Field, &Rules)| {
            let own: Vec<_> = values.iter().filter(|it| it.field == field).copied().collect();
            rules.marks.iter().all(|&mark| occurrences(own.iter().map(|it| it.text), mark) == 1)
                && (!rules.is_permutation || lists(&own).all(is_one_permutation))
        };
        let ends: Vec<_> = values.iter().filter(|it| self.0[it.field].is_vertex).copied().collect();
        (self.0.iter().enumerate().all(holds) && has_no_cycle(&ends)).then_some(all)
    }
}

impl Kind {
    fn stretch_of(&self, text: &str) -> Option<Stretch> {
        let is_among = |known: &[String], text: &str| known.iter().any(|it| it == text);
        match self {
            Self::Keywords(known) => is_among(known, text).then(Stretch::default),
            Self::Pattern(columns) => {
                let pieces = words::pieces(text);
                let fits = pieces.iter().zip(columns).all(|(piece, known)| is_among(known, piece));
                (fits && pieces.len() == columns.len()).then(Stretch::default)
            }
            Self::Numbers(numbers) => numbers.stretch_of(text),
            Self::Words(words) => words.stretch_of(text),
        }
    }
}

fn kind_of(texts: &[&str], role: Role, is_measured: bool) -> Kind {
    let distinct: BTreeSet<_> = texts.iter().copied().collect();
    let keywords = || Kind::Keywords(distinct.iter().map(|it| it.to_string()).collect());
    let is_of_bits = texts.iter().all(|text| text.bytes().all(|byte| matches!(byte, b'0' | b'1')));
    let is_bit_string =
        is_of_bits && texts.iter().any(|it| it.len() > 2 && it.matches('1').count() > 1);
    let is_constant = distinct.len() == 1 && (texts.len() > 1 && role != Role::Datum);
    match Numbers::learn(texts, role).filter(|_| !is_measured && !is_bit_string) {
        Some(numbers) if role == Role::Count => Kind::Numbers(numbers),
        Some(_) if is_constant || is_of_bits && texts.len() > 3 => keywords(),
        Some(numbers) => Kind::Numbers(numbers),
        None if is_measured => Kind::Words(Words::learn(texts, true)),
        None if distinct.len() <= MOST_KEYWORDS && texts.len() >= 2 * distinct.len() => keywords(),
        None => words::pattern(texts)
            .map_or_else(|| Kind::Words(Words::learn(texts, false)), Kind::Pattern),
    }
}

/// For each field in turn, the earlier ones that have one value there. `outer` are those before `parts`.
fn singles_in_reach(parts: &[Part], outer: &[Field]) -> Vec<Vec<Field>> {
    let (mut singles, mut all) = (outer.to_vec(), Vec::new());
    for part in parts {
        match part {
            Part::Line(items) => {
                for item in items {
                    all.push(singles.clone());
                    singles.extend(if let Item::One(field) = item { Some(field) } else { None });
                }
            }
            Part::Rows(_, body) => all.extend(singles_in_reach(body, &singles)),
            _ => all.extend(part.fields().iter().map(|_| singles.clone())),
        }
    }
    all
}

/// The one of `singles` that always states the length of this field's words.
fn measure_of(seen: &[Sighting], singles: &[Field]) -> Option<Field> {
    let lengths: Vec<_> = seen.iter().map(|it| it.value.text.chars().count()).collect();
    let has_words = seen.iter().any(|it| numbers::read(it.value.text).is_none());
    let states = |field: &Field| {
        seen.iter().zip(&lengths).all(|(it, length)| it.before[*field] == Some(&length.to_string()))
    };
    let is_believable =
        infer::is_evidence(&lengths) && (has_words || lengths.iter().any(|&it| it > 3));
    singles.iter().copied().rev().find(states).filter(|_| is_believable)
}

/// Lists such as `1 2 3` lie within their counts only because they were easy to type.
fn is_bounded_by(seen: &[Sighting], count: Field) -> bool {
    let is_within = |it: &Sighting| {
        let value = it.value.text.parse::<u64>().ok();
        value
            .zip(it.before[count].and_then(|it| it.parse().ok()))
            .is_some_and(|(value, count)| value <= count)
    };
    let is_list = seen.iter().any(|it| it.value.position > Some(0));
    let is_column = seen.iter().all(|it| it.follows != Some(it.value.field));
    let is_believable =
        || seen.len() >= LEAST_INDICES && order(seen, seen[0].value.field, 1).is_none();
    !seen.is_empty() && seen.iter().all(is_within) && (!is_list || is_column || is_believable())
}

/// Each value with the last one of `other` before it, where both are numbers and they differ.
fn unequal_pairs<'s, 'a>(
    seen: &'s [Sighting<'a>],
    other: Field,
) -> impl Iterator<Item = (usize, [&'a str; 2], Ordering)> + 's {
    seen.iter().filter_map(move |it| {
        let (earlier, own) = (it.before[other]?, it.value.text);
        Some((it.example, [earlier, own], compare(own, earlier).filter(|it| it.is_ne())?))
    })
}

fn may_change_places<'a>(
    seen: &[Sighting<'a>],
    other: Field,
    probe: Probe<'_, 'a>,
    probes: usize,
) -> bool {
    let mut pairs: Vec<_> = unequal_pairs(seen, other).collect();
    let ends = [pairs.first().copied(), pairs.last().copied()];
    pairs.dedup_by_key(|(example, ..)| *example);
    pairs.truncate(probes);
    pairs.extend(ends.into_iter().flatten());
    !pairs.is_empty() && pairs.into_iter().all(|(example, texts, _)| probe(example, texts))
}

/// How a value never compares to the last one of `other`, if the tests say enough of that.
fn order(seen: &[Sighting], other: Field, examples: usize) -> Option<Ordering> {
    let orders: Vec<_> = unequal_pairs(seen, other).map(|(.., order)| order).collect();
    let first = *orders.first()?;
    let least = if seen[0].value.field == other { 2 } else { examples.min(2) };
    (orders.len() >= least && orders.iter().all(|it| *it == first)).then(|| first.reverse())
}

pub fn lists<'v, 'a>(values: &'v [Value<'a>]) -> impl Iterator<Item = &'v [Value<'a>]> {
    values.chunk_by(|_, next| next.position > Some(0))
}

fn is_one_permutation(list: &[Value]) -> bool {
    let distinct: BTreeSet<_> =
        list.iter().filter_map(|it| it.text.parse::<usize>().ok()).collect();
    distinct.into_iter().eq(1..=list.len())
}

fn is_permutation(seen: &[Sighting]) -> bool {
    let values: Vec<_> = seen.iter().map(|it| it.value).collect();
    lists(&values).all(is_one_permutation)
        && lists(&values).any(|list| list.len() > 3)
        && order(seen, values[0].field, 1).is_none()
}

fn occurrences<'a>(texts: impl Iterator<Item = &'a str>, mark: char) -> usize {
    texts.map(|text| text.matches(mark).count()).sum()
}

/// Only a map, which has several rows, has marks.
fn marks(seen: &[Sighting], examples: usize) -> Vec<char> {
    let is_map = seen.iter().any(|it| it.value.position > Some(0));
    let all: BTreeSet<_> =
        seen.iter().filter(|_| is_map).flat_map(|it| it.value.text.chars()).collect();
    let is_mark = |&mark: &char| {
        let texts =
            |example| seen.iter().filter(move |it| it.example == example).map(|it| it.value.text);
        all.len() <= MOST_KEYWORDS && (0..examples).all(|it| occurrences(texts(it), mark) == 1)
    };
    all.iter().copied().filter(is_mark).collect()
}

fn vertices(parts: &[Part]) -> Vec<Field> {
    let of_part = |part: &Part| match part {
        Part::Rows(Length::CountLessOne(_), _) => part.fields().into_iter().take(2).collect(),
        Part::Rows(_, body) => vertices(body),
        _ => Vec::new(),
    };
    parts.iter().flat_map(of_part).collect()
}

/// `ends` has the two vertices of each edge in turn.
fn has_no_cycle(ends: &[Value]) -> bool {
    let mut parents = std::collections::HashMap::new();
    ends.chunks_exact(2).all(|edge| {
        if edge[0].position == Some(0) {
            parents.clear();
        }
        let [a, b] = [edge[0].text, edge[1].text].map(|it| {
            std::iter::successors(Some(it), |it| parents.get(it).copied()).last().unwrap_or(it)
        });
        a != b && parents.insert(a, b).is_none()
    })
}
