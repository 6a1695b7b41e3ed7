//! A time as a download, a roster or a teacher gives it.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::tz::Offset;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// With the offset of the clock that it was read from. A time in UTC tells of no such clock.
    Exact(Timestamp, Option<Offset>),
    /// It names no zone, as most do not.
    Local(DateTime),
}

impl Moment {
    /// As in `2026-03-09T23:59`, with or without an offset. It needs its time of day.
    pub fn from_iso(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let clock = pieces.date().to_datetime(pieces.time()?);
        match pieces.offset() {
            None => Some(Self::Local(clock)),
            Some(PiecesOffset::Zulu) => Self::at_offset(clock, None),
            Some(_) => Self::at_offset(clock, pieces.to_numeric_offset()),
        }
    }

    /// `None` is UTC.
    pub fn at_offset(clock: DateTime, offset: Option<Offset>) -> Option<Self> {
        Some(Self::Exact(offset.unwrap_or(Offset::UTC).to_timestamp(clock).ok()?, offset))
    }

    /// `None` for a time with no zone.
    pub fn offset(self) -> Option<Offset> {
        match self {
            Self::Exact(_, offset) => Some(offset.unwrap_or(Offset::UTC)),
            Self::Local(_) => None,
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(instant, Some(offset)) => instant.display_with_offset(offset).fmt(f),
            Self::Exact(instant, None) => instant.fmt(f),
            Self::Local(clock) => clock.fmt(f),
        }
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::from_iso(&text).ok_or_else(|| D::Error::custom(format!("`{text}` is not a time")))
    }
}
