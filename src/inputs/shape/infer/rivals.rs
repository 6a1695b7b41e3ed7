//! The bolder search, for a caller that can put each layout to the test.

use std::collections::BTreeMap;

use super::{
    COUNTS_TRIED, MOST_BODIES, MOST_PARTS_IN_A_ROW, Search, State, believable_counts, cost,
};
use crate::base::order::Order;
use crate::inputs::shape::layout::{Item, Length, Line, Part};

/// In values read.
const MOST_STEPS: usize = 2_000_000;
const MOST_PARTS_IN_A_CASE: usize = 6;
/// Of the ways to read the examples up to some line, only the cheapest so many are followed.
const MOST_WAYS_TO_A_LINE: usize = 6;

/// The best layout and those that come close, cheapest first. A few samples often allow several.
pub fn rival_layouts(examples: &[Vec<Line>]) -> Vec<(usize, Vec<Part>)> {
    let mut found = cheapest_first(examples, MOST_PARTS_IN_A_ROW);
    if found.first().is_none_or(|(cost, _)| *cost > cost::PLAIN_LAYOUT) {
        let longer = cheapest_first(examples, MOST_PARTS_IN_A_CASE).into_iter();
        found.extend(Vec::from_iter(longer.filter(|it| !found.contains(it))));
        found.order_by_key(|(cost, _)| *cost);
    }
    found
}

fn cheapest_first(examples: &[Vec<Line>], parts_in_a_case: usize) -> Vec<(usize, Vec<Part>)> {
    let mut search = Search { steps_left: MOST_STEPS, is_bold: true, parts_in_a_case, best: None };
    let mut open = BTreeMap::from([(0, vec![State::at_start(examples)])]);
    let (mut found, mut visits) = (Vec::<(usize, _)>::new(), BTreeMap::new());
    while let Some((cost, states)) = open.pop_first()
        && found.first().is_none_or(|(best, _)| cost <= best + cost::RIVAL)
    {
        for state in states {
            let place: Vec<_> = state.cursors.iter().map(|it| it.rest.len()).collect();
            if place.iter().all(|&left| left == 0) {
                found.push((cost, state.parts));
                continue;
            }
            let visits = visits.entry(place).or_insert(0);
            *visits += 1;
            if *visits <= MOST_WAYS_TO_A_LINE {
                let next = search.successors(&state, 0, None).into_iter();
                next.for_each(|it| open.entry(it.cost).or_default().push(it));
            }
        }
    }
    found
}

/// A row of several lines counts its own lists.
pub(super) fn is_record_or_case(body: &State) -> bool {
    let mut counts = body.parts.iter().flat_map(Part::lengths).filter_map(Length::field);
    body.parts.len() == 1 || counts.all(|count| count >= body.first_own)
}

/// Keeps the cheapest few of those that end at each line, since the cheapest of all are the shortest.
pub(super) fn thin_out(bodies: &mut Vec<State>) {
    let mut ways = BTreeMap::new();
    bodies.retain(|body| {
        let ways =
            ways.entry(Vec::from_iter(body.cursors.iter().map(|it| it.rest.len()))).or_insert(0);
        *ways += 1;
        *ways <= MOST_WAYS_TO_A_LINE
    });
    bodies.truncate(MOST_WAYS_TO_A_LINE * MOST_BODIES);
}

/// The counts that are not believable by themselves, and lengths such as `n - 1` and `2n`.
pub(super) fn weak_lengths(state: &State, is_in_rows: bool) -> Vec<Length> {
    let (believable, mut lengths) = (believable_counts(state, is_in_rows), Vec::new());
    for &count in state.singles.iter().rev().take(COUNTS_TRIED).filter(|&&it| it >= state.first_own)
    {
        if !believable.contains(&count) {
            lengths.push(Length::Count(count));
        }
        let scaled = |(times, more)| Length::Scaled { count, times, more };
        lengths.extend([(1, -1), (1, 1), (2, 0)].map(scaled));
    }
    lengths
}

pub(super) fn weak_lists(state: &State, is_in_rows: bool) -> impl Iterator<Item = (Part, usize)> {
    let list = |length| Part::Line(vec![Item::List(length, state.next_field)]);
    let cost = cost::LINE + cost::ITEM + cost::WEAK_COUNT;
    weak_lengths(state, is_in_rows).into_iter().map(move |length| (list(length), cost))
}

/// What it costs that statements seldom put a list on one line with other values.
pub(super) fn oddity(part: &Part, state: &State, is_in_rows: bool) -> usize {
    let Part::Line(items) = part else { return 0 };
    let [.., Item::One(before), Item::List(Length::Count(count), _)] = items[..] else { return 0 };
    match count == before {
        true if is_in_rows => 0,
        true if state.cursors.iter().all(|it| it.rest.len() == 1) && state.parts.is_empty() => 0,
        true => cost::WEAK_COUNT,
        false => 2 * cost::WEAK_COUNT,
    }
}
