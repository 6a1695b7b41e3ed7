//! What makes later builds or runs faster but takes seconds to make, such as a precompiled header.
//! It is made only once it has been wanted a few times, and nothing ever waits for it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Builder;
use crate::base::failure::Failure;
use crate::base::parallel::lock;
use crate::compile::cache::Lease;

/// An aid pays for itself after a few builds: this many in one command, or this many ever.
const WANTED_IN_ONE_COMMAND: u64 = 3;
const WANTED_EVER: u64 = 8;
/// A batch of this many programs is sure to want it, so its first build does not hold back.
const LARGE_BATCH: usize = 20;

#[derive(Default)]
pub struct Aids {
    /// How many builds of this command have gone without each aid.
    misses: Mutex<HashMap<blake3::Hash, u64>>,
    /// The programs in the largest batch of this command.
    batch: AtomicUsize,
    under_way: AtomicUsize,
}

impl Aids {
    pub fn expect_batch(&self, programs: usize) {
        self.batch.fetch_max(programs, Ordering::Relaxed);
    }

    pub fn batch(&self) -> usize {
        self.batch.load(Ordering::Relaxed)
    }

    pub fn is_batch_large(&self) -> bool {
        self.batch() >= LARGE_BATCH
    }

    pub fn is_one_under_way(&self) -> bool {
        self.under_way.load(Ordering::Relaxed) > 0
    }
}

impl Builder {
    /// The aid under `key`, if it is in the cache or is now worth making.
    pub(super) fn aid<T: Serialize + DeserializeOwned>(
        &self,
        key: blake3::Hash,
        make: impl FnOnce(&Path) -> Result<T, Failure>,
    ) -> Result<Option<(Lease, T)>, Failure> {
        match self.cache.existing(key)? {
            None if self.is_turn_to_make(key, self.aids.is_batch_large()) => {
                self.make_aid(key, make)
            }
            existing => Ok(existing),
        }
    }

    pub(super) fn make_aid<T: Serialize + DeserializeOwned>(
        &self,
        key: blake3::Hash,
        make: impl FnOnce(&Path) -> Result<T, Failure>,
    ) -> Result<Option<(Lease, T)>, Failure> {
        self.aids.under_way.fetch_add(1, Ordering::Relaxed);
        let made = self.cache.entry(key, self.sandbox.cancel(), make);
        self.aids.under_way.fetch_sub(1, Ordering::Relaxed);
        // It only saves time, so the build goes on without it.
        made.map(Some).or_else(|failure| Ok(failure.unless_interrupted().map(|_| None)?))
    }

    /// True for one build only; the others go on without the aid meanwhile.
    pub(super) fn is_turn_to_make(&self, key: blake3::Hash, is_sure: bool) -> bool {
        let mut misses = lock(&self.aids.misses);
        let here = misses.entry(key).or_default();
        *here += 1;
        // The tally across commands is the length of a file.
        let tally = self.cache.tools_folder().join(key.to_hex().as_str());
        let ever = fs::create_dir_all(self.cache.tools_folder())
            .and_then(|()| File::options().append(true).create(true).open(&tally))
            .and_then(|mut file| file.write_all(b".").and_then(|()| file.metadata()));
        if is_sure || ever.is_ok_and(|file| file.len() >= WANTED_EVER) {
            *here = WANTED_IN_ONE_COMMAND.max(*here);
        }
        let is_turn = *here == WANTED_IN_ONE_COMMAND;
        if is_turn {
            let _ = fs::remove_file(tally);
        }
        is_turn
    }
}
