//! Saves time between runs that are over within a millisecond, where the judge has a core to spare.

use std::fs::File;
use std::time::{Duration, Instant};

const BRIEF_RUN: Duration = Duration::from_millis(1);
const LARGEST_FILE_KEPT: u64 = 64 << 10;

/// What a slot's last run says of its next.
#[derive(Default)]
pub(super) struct Pace {
    is_brisk: bool,
    /// The last run's streams. Freeing them takes a while, so it is left until the next run goes on.
    streams: Vec<File>,
}

impl Pace {
    pub fn after(wall: Duration, streams: [Option<&File>; 2]) -> Self {
        let is_brisk = wall < BRIEF_RUN;
        // A pipe must close when its owner closes it.
        let is_small_file = |file: &&File| {
            file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE_KEPT)
        };
        let kept = streams.into_iter().flatten().filter(|_| is_brisk).filter(is_small_file);
        Self { is_brisk, streams: kept.flat_map(File::try_clone).collect() }
    }

    /// Stays awake for as long as a brief run takes, since waking a core costs a tenth of that.
    pub fn await_brief_run(self, mut has_news: impl FnMut() -> bool) {
        drop(self.streams);
        let start = Instant::now();
        while self.is_brisk && start.elapsed() < BRIEF_RUN && !has_news() {
            std::thread::yield_now();
        }
    }
}
