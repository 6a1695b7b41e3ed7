//! What each field of a layout is for, as far as the samples show.

use std::collections::BTreeSet;

use super::Plan;
use super::columns::Column;
use super::graphs::End;
use super::letters::Letters;
use super::sizes::{Dimension, Scope};
use super::study::Study;
use crate::inputs::shape::Spelling;
use crate::inputs::shape::fields::Kind;
use crate::inputs::shape::layout::{Field, Length, Part};

/// With more and no count, a word is a name in a form rather than the data.
const MOST_FIELDS_BESIDE_A_WORD: usize = 3;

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

impl Study<'_> {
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
        // A setting of 0 or 1 often makes a problem trivial.
        let settings = |at: usize| {
            let singles = all.clone().filter(|&it| matches!(roles[it], Role::Setting { .. }));
            singles
                .filter_map(|it| self.integers(it)?.get(at).copied())
                .fold(0, i128::saturating_add)
        };
        let typical = (0..typical.len()).max_by_key(|&at| (typical[at], settings(at))).unwrap_or(0);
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
