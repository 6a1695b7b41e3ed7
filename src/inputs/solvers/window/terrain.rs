//! A grid's cells, grouped into levels of equal height.

use super::cells::{Cell, CellSet, Moves};

/// A square grid, as a problem's input gives it.
pub struct Grid {
    /// At most [`super::cells::MAX_SIDE`].
    pub side: usize,
    /// In reading order.
    pub heights: Vec<u32>,
    /// The cells to connect, as indices into `heights`. Never empty.
    pub required: Vec<usize>,
    pub moves: Moves,
}

/// A range of levels, both ends included. Level 0 is the lowest height in the grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    pub bottom: usize,
    pub top: usize,
}

pub struct Terrain {
    pub moves: Moves,
    /// The required cell that floods start from.
    pub start: Cell,
    pub required: CellSet,
    /// The levels of the required cells. Every window worth trying contains it.
    pub required_span: Window,
    level_heights: Vec<u32>,
    /// Where each level begins in `cells_by_height`, and where the last one ends.
    level_starts: Vec<usize>,
    cells_by_height: Vec<Cell>,
}

impl Terrain {
    pub fn new(grid: &Grid) -> Self {
        let mut keys: Vec<_> = (0..)
            .zip(&grid.heights)
            .map(|(index, &height)| u64::from(height) << 32 | index)
            .collect();
        keys.sort_unstable();
        let cells_by_height: Vec<_> =
            keys.iter().map(|&key| grid.cell(key as u32 as usize)).collect();
        let mut level_heights = Vec::new();
        let mut level_starts = Vec::new();
        for (position, key) in keys.iter().enumerate() {
            let height = (key >> 32) as u32;
            if level_heights.last() != Some(&height) {
                level_heights.push(height);
                level_starts.push(position);
            }
        }
        level_starts.push(cells_by_height.len());

        let mut required = CellSet::EMPTY;
        let (mut lowest, mut highest) = (u32::MAX, 0);
        for &index in &grid.required {
            required.insert(grid.cell(index));
            lowest = lowest.min(grid.heights[index]);
            highest = highest.max(grid.heights[index]);
        }
        let level_of = |height| level_heights.partition_point(|&other| other < height);
        let required_span = Window { bottom: level_of(lowest), top: level_of(highest) };

        let start = grid.cell(grid.required[0]);
        Self {
            moves: grid.moves,
            start,
            required,
            required_span,
            level_heights,
            level_starts,
            cells_by_height,
        }
    }

    pub fn level_count(&self) -> usize {
        self.level_heights.len()
    }

    /// The difference between the window's highest and lowest height.
    pub fn width(&self, window: Window) -> u32 {
        self.level_heights[window.top] - self.level_heights[window.bottom]
    }

    /// The window from `bottom` up that holds the most levels within `width`.
    pub fn window_from(&self, bottom: usize, width: u32) -> Window {
        let ceiling = self.level_heights[bottom] + width;
        Window { bottom, top: self.level_heights.partition_point(|&height| height <= ceiling) - 1 }
    }

    /// The cells from level `first` up to but excluding level `end`; none if those are reversed.
    pub fn cells(&self, first: usize, end: usize) -> &[Cell] {
        &self.cells_by_height[self.level_starts[first]..self.level_starts[end.max(first)]]
    }
}

impl Grid {
    fn cell(&self, index: usize) -> Cell {
        Cell::new(index / self.side + 1, index % self.side)
    }
}
