//! The narrowest window of heights within which a grid's required cells are connected.
//!
//! The algorithms differ only in which windows they try. All of them ask a [`flood::Flood`].

mod best_first;
mod bisect;
mod cells;
mod flood;
mod region;
mod shortcuts;
mod terrain;
mod two_pointers;

pub use cells::Moves;
pub use terrain::{Grid, Terrain};

type Algorithm = fn(&Terrain) -> u32;

/// Fastest first.
pub const ALGORITHMS: &[(&str, Algorithm)] = &[
    ("two-pointers", two_pointers::narrowest),
    ("bisect", bisect::narrowest),
    ("best-first", best_first::narrowest),
];
