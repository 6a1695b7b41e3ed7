//! Random squares of heights, for the generators of both grid problems.

use std::ops::RangeInclusive;

use super::MAX_SIZE;
use crate::base::random::Random;

/// A side that grows with `size`, from 2 or 3 up to exactly `max_side`.
pub fn side(random: &mut Random, size: u8, max_side: usize) -> usize {
    // Rounding up leaves 3x3, where most mistakes cannot show, to size 1 alone.
    let side = 3 + ((max_side - 3) * usize::from(size - 1)).div_ceil(usize::from(MAX_SIZE - 1));
    if size < MAX_SIZE && random.one_in(8) { side - 1 } else { side }
}

/// `side` lines of `side` heights, in a random shape and a random part of `allowed`.
pub fn height_lines(random: &mut Random, side: usize, allowed: RangeInclusive<u32>) -> String {
    let (least, most) = allowed.into_inner();
    // Narrow spans give ties and readable counterexamples; wide ones reach the limits.
    let span = random.pick(&[8, 8, 30, most - least]);
    let base = if random.one_in(4) { most - span } else { least };
    let shapes = [noise, noise, noise, slope, maze];
    let shape = random.pick(&shapes);
    let heights: Vec<_> =
        shape(random, side, span).iter().map(|height| (base + height).to_string()).collect();
    heights.chunks(side).map(|row| row.join(" ") + "\n").collect()
}

fn noise(random: &mut Random, side: usize, span: u32) -> Vec<u32> {
    (0..side * side).map(|_| random.within(0..=span)).collect()
}

/// Rough ground that rises towards the top right, across the way between the walk's corners.
fn slope(random: &mut Random, side: usize, span: u32) -> Vec<u32> {
    let rise = span / 2;
    let height = |cell: usize| {
        let distance = cell % side + (side - 1 - cell / side);
        rise * distance as u32 / (2 * side as u32 - 2) + random.within(0..=span - rise)
    };
    (0..side * side).map(height).collect()
}

/// Winding corridors of middling height between walls that are higher or lower.
fn maze(random: &mut Random, side: usize, span: u32) -> Vec<u32> {
    let third = span / 3;
    let corridors = corridors(random, side);
    let height = |is_corridor| {
        let band = if is_corridor {
            third..=span - third
        } else if random.one_in(2) {
            0..=third - 1
        } else {
            span - third + 1..=span
        };
        random.within(band)
    };
    corridors.into_iter().map(height).collect()
}

/// Digs a tree of corridors from the first cell, depth first so that they are long.
fn corridors(random: &mut Random, side: usize) -> Vec<bool> {
    let mut dug = vec![false; side * side];
    dug[0] = true;
    let mut trail = vec![(0_usize, 0_usize)];
    while let Some(&(row, column)) = trail.last() {
        let mut rooms = vec![
            (row + 2, column),
            (row, column + 2),
            (row.wrapping_sub(2), column),
            (row, column.wrapping_sub(2)),
        ];
        rooms.retain(|&(row, column)| row < side && column < side && !dug[row * side + column]);
        if rooms.is_empty() {
            trail.pop();
            continue;
        }
        let (next_row, next_column) = random.pick(&rooms);
        dug[(row + next_row) / 2 * side + (column + next_column) / 2] = true;
        dug[next_row * side + next_column] = true;
        trail.push((next_row, next_column));
    }
    // On an even side the last corner lies off the lattice of rooms.
    dug[side * side - 2..].fill(true);
    dug
}
