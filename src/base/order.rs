//! Stable sorting that is compiled once.
//!
//! The standard sort is compiled afresh for each closure, which adds seconds to a first build.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// For a key that is costly to work out.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        for (a, b) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that put `count` items in order, given how the items at two places compare.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<_> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..count {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = Random::new(1, 0);
        for count in 0..60 {
            let mut expected: Vec<_> = (0..count).map(|place| (random.index(9), place)).collect();
            let (mut plain, mut cached) = (expected.clone(), expected.clone());
            expected.sort_by_key(|it| it.0);
            plain.order_by_key(|it| it.0);
            cached.order_by_cached_key(|it| it.0);
            assert_eq!((&plain, &cached), (&expected, &expected));
        }
    }
}
