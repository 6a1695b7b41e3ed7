//! Saves time between runs that are over within a millisecond, where the judge has a core to spare.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use super::anonymous_file;

const BRIEF_RUN: Duration = Duration::from_millis(1);
/// Stdin and stdout.
const STREAMS: usize = 2;
const LARGEST_FILE_KEPT: u64 = 64 << 10;

/// What a slot's last run says of its next.
#[derive(Default)]
pub(super) struct Pace {
    is_brisk: bool,
    /// The last run's streams. Freeing them takes a while, so it is left until the next run goes on.
    streams: Vec<File>,
    /// Made while the last run went on, for the next one's streams.
    spares: Vec<File>,
}

impl Pace {
    pub fn anonymous_file(&mut self) -> io::Result<File> {
        self.spares.pop().map_or_else(anonymous_file, Ok)
    }

    pub fn note_run(&mut self, wall: Duration, streams: [Option<&File>; STREAMS]) {
        let is_brisk = wall < BRIEF_RUN;
        // A pipe must close when its owner closes it.
        let is_small_file = |file: &&File| {
            file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE_KEPT)
        };
        let kept = streams.into_iter().flatten().filter(|_| is_brisk).filter(is_small_file);
        (self.is_brisk, self.streams) = (is_brisk, kept.flat_map(File::try_clone).collect());
    }

    /// Stays awake for as long as a brief run takes, since waking a core costs a tenth of that.
    pub fn await_brief_run(&mut self, mut has_news: impl FnMut() -> bool) {
        if !std::mem::take(&mut self.is_brisk) {
            return;
        }
        let start = Instant::now();
        self.streams.clear();
        self.spares.extend((self.spares.len()..STREAMS).flat_map(|_| anonymous_file()));
        while start.elapsed() < BRIEF_RUN && !has_news() {
            std::thread::yield_now();
        }
    }
}
