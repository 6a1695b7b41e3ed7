//! boj-1981: walk between opposite corners of an array. Its input format and generator.

use std::ops::RangeInclusive;

use super::landscape;
use super::reader::{InputError, Reader};
use super::window::{Grid, Moves};
use crate::base::random::Random;

const MAX_SIDE: u32 = 100;
const VALUES: RangeInclusive<u32> = 0..=200;

pub fn read(reader: &mut Reader) -> Result<Grid, InputError> {
    let side = reader.integer_line("the size n", 2..=MAX_SIDE)? as usize;
    let heights = reader.square(side, "an array value", VALUES)?;
    reader.finish()?;
    Ok(Grid { side, heights, required: vec![0, side * side - 1], moves: Moves::Four })
}

pub fn generate(seed: u64, size: u8) -> String {
    let mut random = Random::new(seed, size);
    let side = landscape::side(&mut random, size, MAX_SIDE as usize);
    format!("{side}\n{}", landscape::height_lines(&mut random, side, VALUES))
}
