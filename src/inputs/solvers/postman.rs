//! boj-2842: visit every house from the post office. Its input format and generator.

use std::ops::RangeInclusive;

use super::landscape;
use super::reader::{InputError, Reader};
use super::window::{Grid, Moves};
use crate::base::random::Random;

const MAX_SIDE: u32 = 50;
const HEIGHTS: RangeInclusive<u32> = 1..=1_000_000;
const OFFICE: u8 = b'P';
const HOUSE: u8 = b'K';
const PASTURE: u8 = b'.';

pub fn read(reader: &mut Reader) -> Result<Grid, InputError> {
    let side = reader.integer_line("the size N", 2..=MAX_SIDE)? as usize;
    let map = read_map(reader, side)?;
    let heights = reader.square(side, "a height", HEIGHTS)?;
    reader.finish()?;
    // Steps can be retraced, so the office is just one more cell to connect.
    let required = (0..map.len()).filter(|&cell| map[cell] != PASTURE).collect();
    Ok(Grid { side, heights, required, moves: Moves::Eight })
}

fn read_map(reader: &mut Reader, side: usize) -> Result<Vec<u8>, InputError> {
    let mut map = Vec::with_capacity(side * side);
    let mut offices = 0;
    let expected = format!("a map row ({side} characters, each 'P', 'K' or '.')");
    let is_mark = |mark: &u8| [OFFICE, HOUSE, PASTURE].contains(mark);
    for _ in 0..side {
        let row =
            reader.word_line(&expected, |row| row.len() == side && row.iter().all(is_mark))?;
        offices += memchr::memchr_iter(OFFICE, row).count();
        if offices > 1 {
            return Err(reader.reject("exactly one 'P' in the map", "a second one"));
        }
        map.extend_from_slice(row);
    }
    if offices == 0 {
        return Err(reader.reject("exactly one 'P' in the map", "none"));
    }
    if !map.contains(&HOUSE) {
        return Err(reader.reject("at least one 'K' in the map", "none"));
    }
    Ok(map)
}

pub fn generate(seed: u64, size: u8) -> String {
    let mut random = Random::new(seed, size);
    let side = landscape::side(&mut random, size, MAX_SIDE as usize);
    let cells = side * side;

    // Mostly few houses: many would span all the heights and leave nothing to search for.
    let most_houses = random.pick(&[1, 2, 3, side, cells]);
    let office = random.index(cells);
    let mut map = vec![PASTURE; cells];
    map[office] = OFFICE;
    for _ in 0..=random.index(most_houses) {
        map[(office + 1 + random.index(cells - 1)) % cells] = HOUSE;
    }

    let map_lines: String =
        map.chunks(side).map(|row| String::from_utf8_lossy(row) + "\n").collect();
    format!("{side}\n{map_lines}{}", landscape::height_lines(&mut random, side, HEIGHTS))
}
