//! Which assignment some grades or marks belong to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const MOST_TRAITS: usize = 256;

/// For each problem, some hashes by which it is known again. Two labs may both have a `p1`, and one
/// problem's tests change, so a problem is the same if its name and any one hash are. Where there is
/// no hash, as in the results of 0.1.0, the name decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, Vec<String>>);

impl Identity {
    pub fn of_names<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut identity = Self::default();
        names.for_each(|name| identity.add(name, &[]));
        identity
    }

    /// The inverse of [`Self::stamp`].
    pub fn of_stamp(stamp: &str) -> Self {
        let mut identity = Self::default();
        for mut words in stamp.split_whitespace().map(|it| it.split(':')) {
            let name = words.next().unwrap_or_default();
            identity.add(name, &Vec::from_iter(words.map(str::to_owned)));
        }
        identity
    }

    pub fn add(&mut self, problem: &str, traits: &[String]) {
        let word = problem.replace(|c: char| !c.is_alphanumeric() && !"-.".contains(c), "_");
        let own = self.0.entry(word).or_default();
        for hash in traits {
            if own.len() < MOST_TRAITS && !own.contains(hash) {
                own.push(hash.clone());
            }
        }
    }

    /// Takes in what an earlier state of the same assignment was known by.
    pub fn absorb(&mut self, earlier: &Self) {
        earlier.0.iter().for_each(|(name, traits)| self.add(name, traits));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn shares_a_problem_with(&self, other: &Self) -> bool {
        other.0.iter().any(|(name, theirs)| {
            self.0.get(name).is_some_and(|own| {
                own.is_empty() || theirs.is_empty() || theirs.iter().any(|it| own.contains(it))
            })
        })
    }

    /// A short form, for the `assignment` of each mark: `add:t1f3a9c02:p77e01b4d mul:...`.
    pub fn stamp(&self) -> String {
        let words = self.0.iter().map(|(name, traits)| {
            Vec::from_iter([name].into_iter().chain(traits.iter().take(3)).map(String::as_str))
                .join(":")
        });
        Vec::from_iter(words).join(" ")
    }
}
