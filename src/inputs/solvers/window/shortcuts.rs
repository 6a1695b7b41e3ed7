//! Winding stretches of open ground that a flood crosses in one move.
//!
//! A corridor costs a flood one row visit per vertical step, thousands in a maze, and the flood
//! restarts for nearly every window. A shortcut is a set of cells known to be connected, so
//! reaching one of them reaches them all.

use super::cells::{Cell, CellSet, MAX_SIDE, Moves};
use super::region::Region;

/// Taking a shortcut costs a pass over the rows, so shorter stretches are cheaper to walk.
const LEAST_VISITS_SAVED: usize = 100;

struct Shortcut {
    cells: CellSet,
    occupied_rows: u128,
}

pub struct Shortcuts {
    stretches: Vec<Shortcut>,
    /// The union of the stretches.
    covered: CellSet,
}

impl Shortcuts {
    pub const NONE: Self = Self { stretches: Vec::new(), covered: CellSet::EMPTY };

    /// Finds connected parts of `ground` that are slow to flood.
    pub fn survey(mut ground: CellSet, moves: Moves) -> Self {
        let (mut found, none) = (Self::NONE, Self::NONE);
        // A part worth keeping is large, so the odd one that this sampling misses matters little,
        // and most of the thousands of specks in rough ground are never looked at.
        for seed in sample_cells() {
            if !ground.contains(seed) {
                continue;
            }
            let mut part = Region::new(seed);
            let visits = part.spread(&ground, moves, &none);
            ground.remove_all(&part.cells);
            if visits >= LEAST_VISITS_SAVED {
                found.covered.insert_all(&part.cells);
                found.stretches.push(Shortcut {
                    occupied_rows: part.cells.occupied_rows(),
                    cells: part.cells,
                });
            }
        }
        found
    }

    pub fn cover_any(&self, row: usize, bits: u128) -> bool {
        self.covered.rows[row] & bits != 0
    }

    /// Adds the shortcuts through these cells of `row` to `reached`, and returns their rows.
    #[cold]
    pub fn take(&self, row: usize, bits: u128, reached: &mut CellSet) -> u128 {
        let mut rows = 0;
        for stretch in self.stretches.iter().filter(|stretch| stretch.cells.rows[row] & bits != 0) {
            reached.insert_all(&stretch.cells);
            rows |= stretch.occupied_rows;
        }
        rows
    }

    /// Forgets the shortcut through a cell that has closed, as it may have fallen apart.
    pub fn close(&mut self, cell: Cell) {
        if self.covered.contains(cell)
            && let Some(index) =
                self.stretches.iter().position(|stretch| stretch.cells.contains(cell))
        {
            self.covered.remove_all(&self.stretches.swap_remove(index).cells);
        }
    }
}

/// Cells spread over the grid, by a stride that does not line up with rows or columns.
fn sample_cells() -> impl Iterator<Item = Cell> {
    (0..MAX_SIDE * MAX_SIDE)
        .step_by(61)
        .map(|index| Cell::new(index / MAX_SIDE + 1, index % MAX_SIDE))
}
