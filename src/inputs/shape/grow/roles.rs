//! What each field of a layout is for, as far as the samples show.

use std::collections::BTreeSet;

use super::Plan;
use super::columns::Column;
use super::graphs::End;
use super::letters::Letters;
use super::sites::{self, Site};
use super::sizes::{Dimension, Scope};
use crate::inputs::shape::fields::{self, Fields, Kind, Sighting};
use crate::inputs::shape::kinds::KindOrder;
use crate::inputs::shape::layout::{Cursor, Field, Item, Length, Line, Part};
use crate::inputs::shape::{Spelling, infer, values_of};

/// With more and no count, a word is a name in a form rather than the data.
const MOST_FIELDS_BESIDE_A_WORD: usize = 3;
/// Two numbers to a row are more often a range than a query's type and its argument.
const ROWS_THAT_SHOW_SHORT_QUERIES: usize = 5;
const MOST_SHORT_TYPES: usize = 3;

pub enum Role {
    /// A count, or a number that bounds indices.
    Size,
    /// Any other whole number that is not repeated.
    Setting {
        /// The sizes that it is never above.
        within: Vec<Field>,
        /// The repeated fields that are never above it.
        bounds: Vec<Field>,
    },
    /// Only what the samples have.
    Copied,
    Numbers(Box<Column>),
    End(End),
    /// Of each vertex of a tree in turn. `first` is the lowest vertex, and `root` what a root has.
    Parent {
        first: i128,
        root: Option<i128>,
    },
    Letters(Letters),
    /// A word in a list, which differs from the others.
    Name,
}

/// The samples, read by one layout.
pub struct Study<'a> {
    /// These three are by field.
    pub seen: Vec<Vec<Sighting<'a>>>,
    pub sites: Vec<Site>,
    pub fields: Fields,
    kinds: KindOrder,
    cases: Option<Length>,
    commands: Vec<String>,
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
            && length.field().is_some_and(|count| own.iter().all(|&it| self.is_within(it, count)));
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
            let is_likely = match is_numbered {
                true if width == 2 => {
                    types.len() <= MOST_SHORT_TYPES
                        && (texts.len() >= ROWS_THAT_SHOW_SHORT_QUERIES.max(2 * types.len())
                            || types.len() < texts.len() && !self.is_pair_of_indices(first))
                }
                true => {
                    texts.len() > types.len() && types.len() <= MOST_SHORT_TYPES + 1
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

    /// `None` if the layout leaves open what would have to grow, or how.
    pub(super) fn plan(&self, parts: &[Part], spelling: Spelling) -> Option<Plan> {
        let all = 0..self.sites.len();
        let is_repeated = |&field: &Field| !self.sites[field].is_single();
        let is_menu = parts.iter().any(|it| matches!(it, Part::Command(_)));
        if is_menu || all.clone().filter(is_repeated).any(|it| self.kinds.is_mixed(it)) {
            return None;
        }
        let mut roles: Vec<_> = all.clone().map(|_| Role::Copied).collect();
        let mut sizes = self.sizes();
        self.find_graphs(&mut roles, &mut sizes);
        for field in all.clone() {
            if matches!(roles[field], Role::Copied) {
                roles[field] = self.role_of(field, &sizes, &roles)?;
            }
        }
        for field in all.clone() {
            let is_bounded = |&other: &Field| {
                matches!(roles[other], Role::Numbers(_)) && self.is_within(other, field)
            };
            let bounded = all.clone().filter(is_bounded).collect();
            if let Role::Setting { bounds, .. } = &mut roles[field] {
                *bounds = bounded;
            }
        }
        let first_size = sizes.iter().find(|&&it| self.singles_before(it + 1).any(|own| own == it));
        let typical = first_size.and_then(|&it| self.integers(it)).unwrap_or_default();
        let typical = (0..typical.len()).max_by_key(|&at| typical[at]).unwrap_or(0);
        let dimensions = self.dimensions(&roles, &sizes, typical)?;
        Some(Plan {
            cost: 0,
            parts: parts.to_vec(),
            spelling,
            cases: self.cases.clone(),
            dimensions,
            sites: self.sites.clone(),
            roles,
            texts: all.map(|it| self.texts(it).into_iter().map(str::to_owned).collect()).collect(),
            typical,
            commands: self.commands.clone(),
            disordered: Vec::new(),
        })
    }

    /// The single fields that grow, apart from those that only a graph shows.
    fn sizes(&self) -> BTreeSet<Field> {
        let singles: Vec<_> = self.singles_before(self.sites.len()).collect();
        let mut sizes: BTreeSet<_> =
            singles.iter().copied().filter(|&it| self.fields.0[it].is_count).collect();
        let indexed_by = |size: Field| {
            let is_index = |&it: &Field| !self.sites[it].is_single() && self.is_within(it, size);
            (0..self.sites.len()).filter(is_index).count()
        };
        // Of two numbers that always state a word's length, either may be the one that means to.
        for measure in self.fields.0.iter().filter_map(|it| it.measured_by) {
            let is_twin = |&&it: &&Field| it < measure && self.texts(it) == self.texts(measure);
            sizes.extend(singles.iter().filter(is_twin));
        }
        if let Some(&first) = singles.first() {
            let is_word = matches!(self.fields.0[first].kind, Kind::Words(_));
            let is_alone = self.sites.len() == 1 && self.integers(first).is_some();
            if is_alone || !sizes.is_empty() && indexed_by(first) > usize::from(is_word) {
                sizes.insert(first);
            }
        }
        sizes
    }

    /// `roles` has those of the fields before it.
    fn role_of(&self, field: Field, sizes: &BTreeSet<Field>, roles: &[Role]) -> Option<Role> {
        let (rules, site, texts) = (&self.fields.0[field], &self.sites[field], self.texts(field));
        let is_word = matches!(rules.kind, Kind::Words(_));
        let counts_cases = self.cases.as_ref().and_then(Length::field) == Some(field);
        // As in a list of test cases that are each a word or two.
        let fills_rows = site.line == [field]
            && site.repeats.len() == 1
            && (1..self.sites.len())
                .all(|it| self.integers(it).is_none() && self.sites[it].line.len() == 1)
            && site.is_counted_by(0);
        Some(if rules.measured_by.is_some() || is_word && (site.is_single() || fills_rows) {
            match Letters::learn(self, field) {
                Some(letters) => Role::Letters(letters),
                None if rules.measured_by.is_some() || sizes.contains(&field) => return None,
                None => Role::Copied,
            }
        } else if sizes.contains(&field) || counts_cases {
            Role::Size
        } else if site.is_single() && self.integers(field).is_some() {
            let within = sizes.iter().copied().filter(|&size| self.is_within(field, size));
            Role::Setting { within: within.collect(), bounds: Vec::new() }
        } else if site.is_single() || rules.is_count {
            Role::Copied
        } else if is_word {
            let is_distinct = BTreeSet::from_iter(&texts).len() == texts.len();
            if is_distinct { Role::Name } else { Role::Copied }
        } else {
            Column::learn(self, field, sizes, roles)
                .map_or(Role::Copied, |it| Role::Numbers(it.into()))
        })
    }

    /// What a user can give a bound to. `None` if a list that nothing counts follows a number.
    fn dimensions(
        &self,
        roles: &[Role],
        sizes: &BTreeSet<Field>,
        typical: usize,
    ) -> Option<Vec<Dimension>> {
        let mut found = Vec::new();
        for (field, (role, site)) in roles.iter().zip(&self.sites).enumerate() {
            let text = self.seen[field].get(typical).unwrap_or(&self.seen[field][0]).value.text;
            let (number, length) = (text.parse().unwrap_or(0), text.chars().count() as i128);
            let open = site.repeats.first().filter(|it| it.first == field).map(|it| &it.length);
            found.push(match (role, open) {
                (_, Some(Length::Free))
                    if self.singles_before(field).any(|it| self.integers(it).is_some()) =>
                {
                    return None;
                }
                (_, Some(Length::Free | Length::Until(_))) => {
                    (field, Scope::Size, self.lists(field)[0].len() as i128)
                }
                (Role::Size, _) if !sizes.contains(&field) => (field, Scope::Cases, 1),
                (Role::Size, _) => (field, Scope::Size, number),
                (Role::Setting { within, .. }, _) if within.is_empty() => {
                    (field, Scope::Setting, number)
                }
                (Role::Setting { .. }, _) => (field, Scope::BoundedSetting, number),
                (Role::Letters(it), _) if it.length.is_none() => {
                    let is_size = sizes.contains(&field)
                        || sizes.is_empty() && roles.len() <= MOST_FIELDS_BESIDE_A_WORD;
                    (field, if is_size { Scope::Size } else { Scope::Word }, length)
                }
                _ => continue,
            });
        }
        Some(Dimension::named(found)).filter(|it| !it.is_empty())
    }
}
