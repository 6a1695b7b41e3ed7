//! Scores programs against each other by the n-grams that they share, each weighted by its rarity.

use std::collections::HashSet;
use std::ops::Range;

use super::shape::Gram;

/// What more programs have is common in a class of any size, which keeps the work linear.
const MOST_HOLDERS: usize = 500;
/// A majority of fewer than this may be one group that copied, unless it is nearly everybody.
const SMALLEST_MAJORITY: usize = 10;
/// A program weighs at least as much as this many rare n-grams, so a few tokens match nothing fully.
const LIGHTEST_PROGRAM: f64 = 2.0;

pub struct Index {
    /// The n-grams that count and that several programs have, in order, each with its holders.
    shared: Vec<(Gram, Range<usize>)>,
    holders: Vec<u32>,
    /// For each program, its places in `shared`.
    shared_by: Vec<Vec<u32>>,
    weights: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlap {
    /// From 0 to 1.
    pub score: f64,
    /// The shared n-grams that count.
    pub grams: usize,
}

fn is_common(holders: usize, programs: usize) -> bool {
    let is_nearly_all = holders >= 4 && holders * 5 > programs * 4;
    holders > MOST_HOLDERS
        || holders * 2 > programs && (holders >= SMALLEST_MAJORITY || is_nearly_all)
}

fn rarity(holders: usize, programs: usize) -> f64 {
    ((programs + 1) as f64 / holders as f64).ln()
}

impl Index {
    /// Takes each program's n-grams, without repeats.
    pub fn new(programs: impl Iterator<Item = Vec<Gram>>, starter: &HashSet<Gram>) -> Self {
        let (mut postings, mut count) = (Vec::new(), 0);
        for grams in programs {
            postings.extend(grams.into_iter().map(|gram| (gram, count as u32)));
            count += 1;
        }
        postings.sort_unstable();
        let mut index = Self {
            shared: Vec::new(),
            holders: Vec::new(),
            shared_by: vec![Vec::new(); count],
            weights: vec![0.0; count],
        };
        for of_gram in postings.chunk_by(|a, b| a.0 == b.0) {
            if !is_common(of_gram.len(), count) && !starter.contains(&of_gram[0].0) {
                index.add(of_gram);
            }
        }
        let lightest = LIGHTEST_PROGRAM * rarity(2, count);
        index.weights.iter_mut().for_each(|weight| *weight = weight.max(lightest));
        index
    }

    fn add(&mut self, of_gram: &[(Gram, u32)]) {
        let (weight, start) = (rarity(of_gram.len(), self.weights.len()), self.holders.len());
        for &(_, program) in of_gram {
            self.weights[program as usize] += weight;
            if of_gram.len() > 1 {
                self.shared_by[program as usize].push(self.shared.len() as u32);
                self.holders.push(program);
            }
        }
        if of_gram.len() > 1 {
            self.shared.push((of_gram[0].0, start..self.holders.len()));
        }
    }

    /// Whether an n-gram that two programs share adds to their score.
    pub fn counts(&self, gram: Gram) -> bool {
        self.shared.binary_search_by_key(&gram, |(gram, _)| *gram).is_ok()
    }

    /// The overlap of `own` with each later program. Its score is the mean of two shares of the
    /// common weight: that in the lighter program, and that in the geometric mean of both.
    pub fn overlaps_after(&self, own: usize) -> impl Iterator<Item = (usize, Overlap)> {
        let count = self.weights.len();
        let mut sums = vec![(0.0, 0); count - own - 1];
        for &place in &self.shared_by[own] {
            let holders = &self.holders[self.shared[place as usize].1.clone()];
            let weight = rarity(holders.len(), count);
            for &other in holders.iter().rev().take_while(|&&other| other as usize > own) {
                let (sum, grams) = &mut sums[other as usize - own - 1];
                (*sum, *grams) = (*sum + weight, *grams + 1);
            }
        }
        (own + 1..).zip(sums).map(move |(other, (sum, grams))| {
            let (a, b) = (self.weights[own], self.weights[other]);
            let score = (sum / a.min(b) + sum / (a * b).sqrt()) / 2.0;
            (other, Overlap { score: (score * 1e4).round() / 1e4, grams })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(100))]
        #[test]
        fn the_index_agrees_with_comparing_each_pair(
            programs in prop::collection::vec(prop::collection::btree_set(0..30u64, 0..25), 2..14),
            starter in prop::collection::hash_set(0..30u64, 0..4),
        ) {
            let count = programs.len();
            let weigh = |grams: &BTreeSet<Gram>| -> f64 {
                let own = grams.iter().filter(|gram| !starter.contains(gram));
                let holders = own.map(|gram| programs.iter().filter(|it| it.contains(gram)).count());
                holders.filter(|&it| !is_common(it, count)).map(|it| rarity(it, count)).sum()
            };
            let total = |index: usize| weigh(&programs[index]).max(LIGHTEST_PROGRAM * rarity(2, count));
            let index = Index::new(programs.iter().map(|it| it.iter().copied().collect()), &starter);
            for a in 0..count {
                prop_assert_eq!(index.overlaps_after(a).count(), count - a - 1);
                for (b, Overlap { score, .. }) in index.overlaps_after(a) {
                    let common = weigh(&(&programs[a] & &programs[b]));
                    let (x, y) = (total(a), total(b));
                    let expected = (common / x.min(y) + common / (x * y).sqrt()) / 2.0;
                    prop_assert!((score - expected).abs() < 1e-4 && (0.0..=1.0).contains(&score));
                }
            }
        }
    }
}
