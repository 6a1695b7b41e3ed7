//! Sets of grid cells, stored as one 128-bit word per row.

/// The largest side a grid may have.
pub const MAX_SIDE: usize = 100;

/// An empty row above and below the grid gives every real row two neighbours.
const PADDED_ROWS: usize = MAX_SIDE + 2;

/// Which cells count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    /// Those that share an edge.
    Four,
    /// Those that share an edge or a corner.
    Eight,
}

impl Moves {
    /// The cells of the next row, up or down, that are neighbours of `bits`.
    pub fn across_rows(self, bits: u128) -> u128 {
        match self {
            Self::Four => bits,
            Self::Eight => bits | sideways(bits),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    row: u8,
    column: u8,
}

impl Cell {
    /// Rows count from 1, columns from 0.
    pub fn new(row: usize, column: usize) -> Self {
        debug_assert!((1..=MAX_SIDE).contains(&row) && column < MAX_SIDE);
        Self { row: row as u8, column: column as u8 }
    }

    pub fn row(self) -> usize {
        usize::from(self.row)
    }

    pub fn bit(self) -> u128 {
        1 << self.column
    }
}

#[derive(Clone)]
pub struct CellSet {
    pub rows: [u128; PADDED_ROWS],
}

impl CellSet {
    pub const EMPTY: Self = Self { rows: [0; PADDED_ROWS] };

    pub fn contains(&self, cell: Cell) -> bool {
        self.rows[cell.row()] & cell.bit() != 0
    }

    pub fn insert(&mut self, cell: Cell) {
        self.rows[cell.row()] |= cell.bit();
    }

    pub fn remove(&mut self, cell: Cell) {
        self.rows[cell.row()] &= !cell.bit();
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, other)| *row |= other);
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, other)| *row &= !other);
    }

    pub fn keep_only(&mut self, other: &Self) {
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, other)| *row &= other);
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.rows.iter().zip(&other.rows).all(|(row, other)| row & !other == 0)
    }

    /// One bit for each row that holds a cell.
    pub fn occupied_rows(&self) -> u128 {
        self.rows.iter().rev().fold(0, |occupied, &bits| occupied << 1 | u128::from(bits != 0))
    }

    /// The cells of `row` that are one move away from a cell of this set.
    pub fn neighbours_in(&self, row: usize, moves: Moves) -> u128 {
        moves.across_rows(self.rows[row - 1] | self.rows[row + 1]) | sideways(self.rows[row])
    }
}

fn sideways(bits: u128) -> u128 {
    bits << 1 | bits >> 1
}
