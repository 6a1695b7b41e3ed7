//! Finds where two programs agree, for a person to look at.

use std::collections::{HashMap, HashSet};

use super::shape::{Gram, LONG_GRAM, Shape, Symbol};
use crate::base::order::Order;
use crate::base::text;
use crate::record::{Lines, Match, SourceText};

/// Long stretches are paired first, so that an idiom does not take a part of one.
const SHORTEST_STRETCHES: [usize; 3] = [64, 24, 10];
/// The places of one n-gram that are tried, which bounds the work on repetitive code.
const MOST_PLACES: usize = 32;
const MOST_MATCHES: usize = 200;
const MOST_TEXTS: usize = 6;
const LONGEST_TEXT: usize = 200;

/// Stretches of equal symbols: where each starts in `a` and in `b`, and its length. None overlap.
fn stretches(a: &Shape, b: &Shape, counts: impl Fn(Gram) -> bool) -> Vec<(usize, usize, usize)> {
    let mut places = HashMap::<_, Vec<_>>::new();
    b.long_grams().enumerate().for_each(|(at, gram)| places.entry(gram).or_default().push(at));
    let grams: Vec<_> = a.long_grams().collect();
    let (a, b) = (&a.symbols, &b.symbols);
    let (mut taken_a, mut taken_b) = (vec![false; a.len()], vec![false; b.len()]);
    let mut found = Vec::new();
    for shortest in SHORTEST_STRETCHES {
        let mut at = 0;
        while at < grams.len() {
            let length_from = |other: usize| {
                let agrees = |&(x, y): &(usize, usize)| {
                    let is_in_same_files = a[x].file == a[at].file && b[y].file == b[other].file;
                    a[x].masked == b[y].masked && is_in_same_files && !taken_a[x] && !taken_b[y]
                };
                (at..a.len()).zip(other..b.len()).take_while(agrees).count()
            };
            let others =
                places.get(&grams[at]).map_or(&[][..], Vec::as_slice).iter().take(MOST_PLACES);
            let longest =
                others.map(|&other| (length_from(other), other)).rev().max_by_key(|it| it.0);
            let Some((length, other)) = longest.filter(|(length, _)| *length >= shortest) else {
                at += 1;
                continue;
            };
            taken_a[at..at + length].fill(true);
            taken_b[other..other + length].fill(true);
            // Starter code and common code are cut from its ends.
            let mut counted = (0..=length - LONG_GRAM).filter(|nth| counts(grams[at + nth]));
            if let Some(first) = counted.next() {
                let last = counted.next_back().unwrap_or(first);
                found.push((at + first, other + first, last - first + LONG_GRAM));
            }
            at += length;
        }
    }
    found.truncate(MOST_MATCHES);
    found.sort_unstable();
    found
}

pub fn matches(
    shapes: &[Shape; 2],
    sources: [&[SourceText]; 2],
    counts: impl Fn(Gram) -> bool,
) -> Vec<Match> {
    let lines = |side: usize, start: usize, length: usize| {
        let symbols = &shapes[side].symbols;
        let (first, last): (&Symbol, &Symbol) = (&symbols[start], &symbols[start + length - 1]);
        Lines { file: sources[side][first.file].name.clone(), first: first.line, last: last.line }
    };
    let found = stretches(&shapes[0], &shapes[1], counts).into_iter();
    found.map(|(a, b, length)| Match { a: lines(0, a, length), b: lines(1, b, length) }).collect()
}

/// The comments and strings of both that pass `is_rare`, longest first.
pub fn shared_text([a, b]: &[Shape; 2], is_rare: impl Fn(&str) -> bool) -> Vec<String> {
    let mut of_b: HashSet<_> = b.texts.iter().collect();
    let mut shared: Vec<_> = a.texts.iter().filter(|it| of_b.remove(it) && is_rare(it)).collect();
    shared.order_by_key(|it| std::cmp::Reverse(it.len()));
    shared.into_iter().take(MOST_TEXTS).map(|it| text::clip(it, LONGEST_TEXT)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::language::config::Config;

    const CODE: &str = "(main\\(\\)\\{|f\\(\\)\\{|if \\(a < 1\\) b = 2;|x\\+\\+;|[(){}#;\n]){0,60}";

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]
        #[test]
        fn stretches_are_equal_and_apart(shared in CODE, before in CODE, after in CODE) {
            let sources = [format!("{before}{shared}"), format!("{shared}{after}")]
                .map(|text| [SourceText { name: "a.c".into(), text }]);
            let [a, b] = sources.each_ref().map(|it| Shape::of(it, Config::built_in()));
            let (mut seen_a, mut seen_b) = (HashSet::new(), HashSet::new());
            for (x, y, length) in stretches(&a, &b, |_| true) {
                for nth in 0..length {
                    prop_assert_eq!(a.symbols[x + nth].masked, b.symbols[y + nth].masked);
                    prop_assert!(seen_a.insert(x + nth) && seen_b.insert(y + nth));
                }
            }
            if a.symbols.len() >= 10 {
                prop_assert_eq!(stretches(&a, &a, |_| true), [(0, 0, a.symbols.len())]);
            }
        }
    }
}
