//! Makes numbers small and words plain.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::document::{Document, Place};
use super::{Edit, Edits, chunks, edit};

/// In a wider table, the columns are not each a quantity of their own.
const WIDEST_RECORD: usize = 4;
/// Up to this magnitude, every lower one is tried.
const SMALL: i128 = 10;

type Group = Arc<Vec<(Place, i128)>>;

/// Numbers that may be of one kind: all below the first line, a block's, or a column's.
fn groups(document: &Document) -> impl Iterator<Item = Group> + Send {
    let body = document.lines.len().min(1)..document.lines.len();
    let parts = document.blocks().into_iter().flat_map(|block| {
        let width = document.lines[block.start].len();
        let columns = if block.len() > 1 && width <= WIDEST_RECORD { width } else { 0 };
        [None].into_iter().chain((0..columns).map(Some)).map(move |it| (block.clone(), it))
    });
    [(body, None)].into_iter().chain(parts).filter_map(|(lines, column)| {
        let numbers = document.numbers(lines);
        let group: Vec<_> =
            numbers.filter(|((_, at), _)| column.is_none_or(|it| it == *at)).collect();
        (group.len() > 1).then(|| Arc::new(group))
    })
}

fn map<'a>(group: &Group, new_value: impl Fn(i128) -> i128 + Send + 'a) -> Edit<'a> {
    let group = Arc::clone(group);
    edit(move |edited| group.iter().for_each(|&(place, old)| edited.set(place, new_value(old))))
}

/// Changes a whole group in ways that keep its order: ranks, a shift, a scale, or merging values.
pub fn compress(document: &Document) -> Edits<'_> {
    Box::new(groups(document).flat_map(|group| {
        let distinct: BTreeSet<_> = group.iter().map(|&(_, value)| value).collect();
        let sorted: Arc<Vec<_>> = Arc::new(distinct.into_iter().collect());
        let (least, count) = (sorted[0], sorted.len());
        let below = move |sorted: &[i128], value| sorted.partition_point(|&it| it < value) as i128;
        let mut whole = Vec::new();
        for first in [0, 1, -below(&sorted, 0)] {
            let sorted = Arc::clone(&sorted);
            whole.push(map(&group, move |value| first + below(&sorted, value)));
        }
        for first in [0, 1] {
            whole.push(map(&group, move |it| it.saturating_sub(least).saturating_add(first)));
            for divisor in [1000, 10, 2] {
                whole.push(map(&group, move |it| (it - first) / divisor + first));
            }
        }
        // Closes the gaps below a run of values, so that they merge and all above move down.
        let merges = chunks(count - 1).filter(|gaps| !gaps.is_empty()).map(move |gaps| {
            let (low, high) = (sorted[gaps.start], sorted[gaps.end]);
            map(&group, move |it| it.saturating_sub(it.clamp(low, high).saturating_sub(low)))
        });
        whole.into_iter().chain(merges)
    }))
}

/// Gives stretches of a group its plainest value.
pub fn flatten(document: &Document) -> Edits<'_> {
    Box::new(groups(document).take(1).flat_map(|group| {
        let plainest = group.iter().map(|&(_, value)| value).min_by_key(|it| it.abs()).unwrap_or(0);
        chunks(group.len()).filter(|stretch| stretch.len() > 2).map(move |stretch| {
            let group = Arc::clone(&group);
            edit(move |edited| group[stretch].iter().for_each(|it| edited.set(it.0, plainest)))
        })
    }))
}

/// Moves one number toward zero.
pub fn lower(document: &Document) -> Edits<'_> {
    let integers = document.numbers(document.all()).flat_map(|(place, value)| {
        lower_values(value).map(move |lower| edit(move |edited| edited.set(place, lower)))
    });
    let decimals = document.words().filter(|(_, word)| word.parse::<f64>().is_ok());
    let rounded = decimals.flat_map(|(place, word)| {
        let whole = word.split('.').next().filter(|it| !it.is_empty()).unwrap_or("0");
        ["0", "1", "-1", whole].map(|plain| edit(move |edited| edited.set(place, plain)))
    });
    Box::new(integers.chain(rounded))
}

/// Lowest first: the small ones, then halvings, then ever smaller steps down.
fn lower_values(value: i128) -> impl Iterator<Item = i128> + Send {
    let magnitude = value.abs();
    let halvings = (1..i128::BITS).map(|bits| magnitude >> bits).take_while(|&part| part > 0);
    let steps = halvings.flat_map(|part| [part, magnitude - part]);
    let magnitudes: BTreeSet<_> = (0..SMALL.min(magnitude)).chain(steps).collect();
    let positive = (value < 0).then_some([1, magnitude]).into_iter().flatten();
    magnitudes.into_iter().map(move |it| it * value.signum()).chain(positive)
}

/// Turns stretches of a word into the commonest character.
pub fn plain_characters(document: &Document) -> Edits<'_> {
    let Some(background) = document.background() else { return Box::new(std::iter::empty()) };
    Box::new(document.words().flat_map(move |(place, word)| {
        chunks(word.chars().count()).map(move |stretch| {
            edit(move |edited| {
                let plain = |(at, own)| if stretch.contains(&at) { background } else { own };
                edited.set(place, word.chars().enumerate().map(plain).collect::<String>());
            })
        })
    }))
}
