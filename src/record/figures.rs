//! Times and sizes, in the units in which they are stored.

use crate::base::units::ByteSize;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A time, stored as milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Millis(pub Duration);

impl From<Duration> for Millis {
    /// Rounds to what is stored, so that a record reads back as it was.
    fn from(time: Duration) -> Self {
        Self(Duration::from_micros(time.as_micros() as u64))
    }
}

impl From<Millis> for f64 {
    fn from(time: Millis) -> Self {
        time.0.as_micros() as f64 / 1000.0
    }
}

impl TryFrom<f64> for Millis {
    type Error = &'static str;

    fn try_from(millis: f64) -> Result<Self, Self::Error> {
        let time = Duration::from_micros((millis * 1000.0).round() as u64);
        (millis >= 0.0).then_some(Self(time)).ok_or("a time is negative")
    }
}

/// A size, stored as KiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kib(u64);

impl From<ByteSize> for Kib {
    fn from(size: ByteSize) -> Self {
        Self(size.as_kib())
    }
}

impl Kib {
    pub fn size(self) -> ByteSize {
        ByteSize::kib(self.0)
    }
}
