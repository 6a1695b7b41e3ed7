//! Tells whether a window connects the required cells, reusing the work done for the last window.

use super::cells::{Cell, CellSet};
use super::region::Region;
use super::shortcuts::Shortcuts;
use super::terrain::{Terrain, Window};

/// A survey costs about as much as one bad flood, so it waits until floods have cost more.
const VISITS_BETWEEN_SURVEYS: usize = 4_000;

pub struct Flood<'a> {
    terrain: &'a Terrain,
    window: Window,
    /// The cells inside `window`.
    open: CellSet,
    reached: Region,
    shortcuts: Shortcuts,
    visits_since_survey: usize,
    /// The last survey left out the levels below this, so its shortcuts outlast a rising bottom.
    survey_bottom: usize,
}

impl<'a> Flood<'a> {
    pub fn new(terrain: &'a Terrain) -> Self {
        let window = terrain.required_span;
        let mut flood = Self {
            terrain,
            window,
            open: CellSet::EMPTY,
            reached: Region::new(terrain.start),
            shortcuts: Shortcuts::NONE,
            visits_since_survey: 0,
            survey_bottom: 0,
        };
        flood.open_cells(terrain.cells(window.bottom, window.top + 1));
        flood
    }

    /// Floods `window`, which must contain the required span, and says if that reached every
    /// required cell. The flood resumes where it stopped unless a cell it had reached is now closed.
    pub fn connects(&mut self, window: Window) -> bool {
        let terrain = self.terrain;
        debug_assert!(
            window.bottom <= terrain.required_span.bottom
                && terrain.required_span.top <= window.top
        );
        let old = std::mem::replace(&mut self.window, window);
        self.open_cells(terrain.cells(window.bottom, old.bottom));
        self.open_cells(terrain.cells(old.top + 1, window.top + 1));
        let lost_low = self.close_cells(terrain.cells(old.bottom, window.bottom));
        let lost_high = self.close_cells(terrain.cells(window.top + 1, old.top + 1));
        if lost_low || lost_high {
            if self.visits_since_survey >= VISITS_BETWEEN_SURVEYS {
                self.survey();
            }
            self.reached = Region::new(terrain.start);
        }
        self.visits_since_survey += self.reached.spread(&self.open, terrain.moves, &self.shortcuts);
        terrain.required.is_subset(&self.reached.cells)
    }

    /// Whether the last flood came next to a cell of this level.
    pub fn borders(&self, level: usize) -> bool {
        let is_neighbour = |cell: &Cell| {
            self.reached.cells.neighbours_in(cell.row(), self.terrain.moves) & cell.bit() != 0
        };
        self.terrain.cells(level, level + 1).iter().any(is_neighbour)
    }

    fn open_cells(&mut self, cells: &[Cell]) {
        for &cell in cells {
            self.open.insert(cell);
            self.reached.notice(cell);
        }
    }

    /// Returns whether the flood had reached any of the cells.
    fn close_cells(&mut self, cells: &[Cell]) -> bool {
        let mut any_reached = false;
        for &cell in cells {
            self.open.remove(cell);
            self.shortcuts.close(cell);
            any_reached |= self.reached.cells.contains(cell);
        }
        any_reached
    }

    /// Looks for shortcuts in the ground that the last flood covered.
    fn survey(&mut self) {
        let terrain = self.terrain;
        let (bottom, last_bottom) = (self.window.bottom, terrain.required_span.bottom);
        self.survey_bottom = if bottom < self.survey_bottom {
            // Floods are slow before the shortcuts have expired: leaving so much out broke them up.
            bottom.midpoint(self.survey_bottom)
        } else {
            last_bottom - (last_bottom - bottom) / 8
        };
        let mut ground = self.open.clone();
        ground.keep_only(&self.reached.cells);
        for &cell in terrain.cells(bottom, self.survey_bottom) {
            ground.remove(cell);
        }
        self.shortcuts = Shortcuts::survey(ground, terrain.moves);
        self.visits_since_survey = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs::solvers::window::{Grid, Moves};

    /// A corridor at level 3 that snakes between walls at level 4. Level 0 is a dead end beside
    /// the start, level 1 another, and level 2 is one cell in the middle of the corridor.
    fn snake() -> Terrain {
        let side = 99;
        let height = |cell: usize| match (cell / side, cell % side) {
            (0, 1) => 0,
            (2, 1) => 1,
            (50, 50) => 2,
            (_, column) if column % 2 == 0 => 3,
            (row, column) if row == [side - 1, 0][column / 2 % 2] => 3,
            _ => 4,
        };
        let heights = (0..side * side).map(height).collect();
        Terrain::new(&Grid {
            side,
            heights,
            required: vec![0, side * side - 1],
            moves: Moves::Four,
        })
    }

    #[test]
    fn a_shortcut_saves_work_until_one_of_its_cells_closes() {
        let terrain = snake();
        let mut flood = Flood::new(&terrain);
        assert!(flood.connects(Window { bottom: 0, top: 3 }));
        let walked = std::mem::take(&mut flood.visits_since_survey);

        let mut ground = flood.open.clone();
        terrain.cells(0, 2).iter().for_each(|&cell| ground.remove(cell));
        flood.shortcuts = Shortcuts::survey(ground, terrain.moves);
        assert!(flood.connects(Window { bottom: 2, top: 3 }));
        assert!(flood.visits_since_survey < walked / 10);

        assert!(!flood.connects(Window { bottom: 3, top: 3 }));
    }
}
