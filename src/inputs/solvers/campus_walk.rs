//! boj-12850: count the closed walks of a given length on a fixed campus map.

use std::array;

use super::MAX_SIZE;
use super::reader::{InputError, Reader};

const MAX_STEPS: u32 = 1_000_000_000;
const MODULUS: u64 = 1_000_000_007;
const BUILDINGS: usize = 8;
const ROADS: [(usize, usize); 12] = [
    (0, 1),
    (0, 2),
    (1, 2),
    (1, 3),
    (2, 3),
    (2, 4),
    (3, 4),
    (3, 5),
    (4, 5),
    (4, 7),
    (5, 6),
    (6, 7),
];

/// Numbers of walks, by the building they end at.
type Counts = [u64; BUILDINGS];
type Algorithm = fn(steps: u32) -> u32;

pub const ALGORITHMS: &[(&str, Algorithm)] = &[("matrix-power", closed_walks)];

pub fn read(reader: &mut Reader) -> Result<u32, InputError> {
    let steps = reader.integer_line("the number of steps D", 1..=MAX_STEPS)?;
    reader.finish()?;
    Ok(steps)
}

pub fn generate(seed: u64, size: u8) -> String {
    // Striding by a large prime visits every value once before any comes up again.
    const STRIDE: u64 = 2_654_435_761;
    let scaled = u64::from(MAX_STEPS) * u64::from(size).pow(4) / u64::from(MAX_SIZE).pow(4);
    let most = scaled.max(100);
    format!("{}\n", most - seed % most * STRIDE % most)
}

fn closed_walks(mut steps: u32) -> u32 {
    let mut power = [[0; BUILDINGS]; BUILDINGS];
    for (a, b) in ROADS {
        power[a][b] = 1;
        power[b][a] = 1;
    }
    let mut walks: Counts = array::from_fn(|building| u64::from(building == 0));
    while steps > 0 {
        if steps % 2 == 1 {
            walks = multiply(&walks, &power);
        }
        power = power.map(|row| multiply(&row, &power));
        steps /= 2;
    }
    walks[0] as u32
}

fn multiply(row: &Counts, matrix: &[Counts; BUILDINGS]) -> Counts {
    // Eight products below 2^60 fit in 64 bits, so one reduction is enough.
    array::from_fn(|to| (0..BUILDINGS).map(|via| row[via] * matrix[via][to]).sum::<u64>() % MODULUS)
}
