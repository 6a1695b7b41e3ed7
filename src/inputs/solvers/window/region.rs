//! A connected set of cells that spreads through open ground a whole row at a time.

use std::hint::select_unpredictable;

use super::cells::{Cell, CellSet, MAX_SIDE, Moves};
use super::shortcuts::Shortcuts;

/// One bit for each row but the padding.
const REAL_ROWS: u128 = ((1 << MAX_SIDE) - 1) << 1;

pub struct Region {
    pub cells: CellSet,
    /// One bit for each row in which the region may be able to grow.
    stale_rows: u128,
}

impl Region {
    pub fn new(seed: Cell) -> Self {
        let mut cells = CellSet::EMPTY;
        cells.insert(seed);
        Self { cells, stale_rows: 0b111 << (seed.row() - 1) }
    }

    /// Makes the next spread look at a cell that has just opened.
    pub fn notice(&mut self, cell: Cell) {
        self.stale_rows |= 1 << cell.row();
    }

    /// Takes in every open cell within reach. Returns the effort, as the number of row visits.
    pub fn spread(&mut self, open: &CellSet, moves: Moves, shortcuts: &Shortcuts) -> usize {
        let mut visits = 0;
        let mut stale = std::mem::take(&mut self.stale_rows) & REAL_ROWS;
        let mut downwards = true;
        // Sweeping down and up in turn carries all the branches of the front along together.
        while stale != 0 {
            let mut row_bit: u128 =
                1 << if downwards { stale.trailing_zeros() } else { stale.ilog2() };
            let mut row = row_bit.trailing_zeros() as usize;
            while stale & row_bit != 0 {
                visits += 1;
                stale ^= row_bit;
                let unreached = open.rows[row] & !self.cells.rows[row];
                let seeds = self.cells.neighbours_in(row, moves) & unreached;
                if seeds != 0 {
                    let gained = fill_runs(seeds, unreached);
                    self.cells.rows[row] |= gained;
                    let touched = moves.across_rows(gained);
                    let leads_on =
                        |row: usize| touched & open.rows[row] & !self.cells.rows[row] != 0;
                    stale |= select_unpredictable(leads_on(row - 1), row_bit >> 1, 0);
                    stale |= select_unpredictable(leads_on(row + 1), row_bit << 1, 0);
                    if shortcuts.cover_any(row, gained) {
                        let rows = shortcuts.take(row, gained, &mut self.cells);
                        stale |= (rows | rows << 1 | rows >> 1) & REAL_ROWS;
                    }
                }
                (row, row_bit) =
                    if downwards { (row + 1, row_bit << 1) } else { (row - 1, row_bit >> 1) };
            }
            downwards = !downwards;
        }
        visits
    }
}

/// The runs of consecutive bits in `open` that hold a seed. The seeds must be open.
fn fill_runs(seeds: u128, open: u128) -> u128 {
    // An addition's carry runs through the high side of each run. The low side takes doubling.
    let mut filled = seeds | (open & !(open + seeds));
    if (filled >> 1) & open & !filled != 0 {
        let mut passable = open;
        for distance in [1, 2, 4, 8, 16, 32, 64] {
            filled |= (filled >> distance) & passable;
            passable &= passable >> distance;
        }
    }
    filled
}
