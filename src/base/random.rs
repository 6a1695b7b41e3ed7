//! A small random number generator (SplitMix64), so that a seed means the same input everywhere.

use std::ops::RangeInclusive;

pub struct Random {
    state: u64,
}

impl Random {
    /// Each size gets its own stream, so one seed does not pick the same shape at every size.
    pub fn new(seed: u64, size: u8) -> Self {
        Self { state: seed ^ u64::from(size).rotate_right(8) }
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        let choices = u64::from(range.end() - range.start()) + 1;
        range.start() + (self.next() % choices) as u32
    }

    pub fn index(&mut self, length: usize) -> usize {
        (self.next() % length as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.index(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    pub fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
