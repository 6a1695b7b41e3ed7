//! The variables of a running script. Each is an array, and a plain `n` is its empty index.

use std::collections::{BTreeMap, HashMap};

use super::integer::Integer;
use super::syntax::Name;
use super::value::Value;

/// How many unset places a new index may leave before it, and still be stored in the list.
const LARGEST_GAP: usize = 16;

#[derive(Default)]
struct Array {
    plain: Option<Value>,
    /// For the usual indices: 0, 1, 2 and so on.
    listed: Vec<Option<Value>>,
    others: HashMap<Box<[Integer]>, Value>,
    len: usize,
    /// How often each value occurs. It is kept from the first `INARRAY` on.
    occurrences: Option<BTreeMap<Value, usize>>,
}

fn position(index: &[Integer]) -> Option<usize> {
    let [Integer::Small(position)] = index else { return None };
    usize::try_from(*position).ok()
}

impl Array {
    #[inline]
    fn get(&self, index: &[Integer]) -> Option<&Value> {
        if index.is_empty() {
            return self.plain.as_ref();
        }
        match position(index).and_then(|it| self.listed.get(it)) {
            Some(place) => place.as_ref(),
            None => self.others.get(index),
        }
    }

    fn replace(&mut self, index: &[Integer], value: Option<Value>) -> Option<Value> {
        self.len += usize::from(value.is_some());
        if let (Some(occurrences), Some(value)) = (&mut self.occurrences, &value) {
            *occurrences.entry(value.clone()).or_default() += 1;
        }
        // The list stops growing once there are others, so that no index is ever in both.
        let room = self.listed.len() + if self.others.is_empty() { LARGEST_GAP } else { 0 };
        let old = match (position(index).filter(|&it| it < room), value) {
            (_, value) if index.is_empty() => std::mem::replace(&mut self.plain, value),
            (Some(position), value) => {
                self.listed.resize(self.listed.len().max(position + 1), None);
                std::mem::replace(&mut self.listed[position], value)
            }
            (None, Some(value)) => self.others.insert(index.into(), value),
            (None, None) => self.others.remove(index),
        };
        self.len -= usize::from(old.is_some());
        if let (Some(occurrences), Some(old)) = (&mut self.occurrences, &old) {
            match occurrences.get_mut(old) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(occurrences.remove(old)),
            }
        }
        old
    }

    fn for_each<'a>(&'a self, mut visit: impl FnMut(&[Integer], &'a Value)) {
        self.plain.iter().for_each(|value| visit(&[], value));
        for (position, value) in (0..).zip(&self.listed) {
            value.iter().for_each(|value| visit(&[Integer::Small(position)], value));
        }
        self.others.iter().for_each(|(index, value)| visit(index, value));
    }
}

enum Change {
    Set(Name, Box<[Integer]>, Option<Value>),
    Unset(Name, Box<Array>),
}

pub enum Uniqueness {
    Unique,
    DifferentIndices,
    Repeated(Vec<Value>),
}

pub struct Variables {
    arrays: Vec<Array>,
    stored: usize,
    /// What each change replaced. It is kept only while generating, which may go back.
    changes: Option<Vec<Change>>,
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self { arrays: (0..count).map(|_| Array::default()).collect(), stored: 0, changes: None }
    }

    /// How many values are held, old ones included.
    pub fn stored(&self) -> usize {
        self.stored + self.changes.as_ref().map_or(0, Vec::len)
    }

    pub fn len_of(&self, name: Name) -> usize {
        self.arrays[name].len
    }

    #[inline]
    pub fn get(&self, name: Name, index: &[Integer]) -> Option<&Value> {
        self.arrays[name].get(index)
    }

    pub fn set(&mut self, name: Name, index: &[Integer], value: Value) {
        let old = self.arrays[name].replace(index, Some(value));
        self.stored += usize::from(old.is_none());
        if let Some(changes) = &mut self.changes {
            changes.push(Change::Set(name, index.into(), old));
        }
    }

    pub fn unset(&mut self, name: Name) {
        let old = std::mem::take(&mut self.arrays[name]);
        self.stored -= old.len;
        if let Some(changes) = self.changes.as_mut().filter(|_| old.len > 0) {
            changes.push(Change::Unset(name, Box::new(old)));
        }
    }

    /// A moment that `restore` can go back to.
    pub fn mark(&mut self) -> usize {
        self.changes.get_or_insert_default().len()
    }

    pub fn restore(&mut self, mark: usize) {
        for change in self.changes.iter_mut().flat_map(|changes| changes.drain(mark..).rev()) {
            match change {
                Change::Set(name, index, old) => {
                    self.stored -= usize::from(old.is_none());
                    self.arrays[name].replace(&index, old);
                }
                Change::Unset(name, old) => {
                    self.stored += old.len;
                    self.arrays[name] = *old;
                }
            }
        }
    }

    pub fn contains(&mut self, name: Name, value: &Value) -> bool {
        let array = &mut self.arrays[name];
        if array.occurrences.is_none() {
            let mut occurrences = BTreeMap::new();
            array.for_each(|_, value| *occurrences.entry(value.clone()).or_default() += 1);
            array.occurrences = Some(occurrences);
        }
        array.occurrences.as_ref().is_some_and(|it| it.contains_key(value))
    }

    /// Whether the tuples that these arrays hold at each index all differ.
    pub fn uniqueness(&self, names: &[Name]) -> Uniqueness {
        let Some(first) = names.first().map(|&name| &self.arrays[name]) else {
            return Uniqueness::Unique;
        };
        let mut values = Vec::with_capacity(first.len);
        first
            .for_each(|index, _| values.extend(names.iter().filter_map(|&it| self.get(it, index))));
        if names.iter().any(|&name| self.len_of(name) != first.len)
            || values.len() != first.len * names.len()
        {
            return Uniqueness::DifferentIndices;
        }
        let mut tuples: Vec<_> = values.chunks(names.len()).collect();
        tuples.sort_unstable();
        match tuples.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Uniqueness::Repeated(pair[0].iter().copied().cloned().collect()),
            None => Uniqueness::Unique,
        }
    }
}
