//! Sizes and times as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

/// An amount of memory or data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ByteSize(u64);

impl ByteSize {
    pub const fn bytes(count: u64) -> Self {
        Self(count)
    }

    pub const fn kib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 10))
    }

    pub const fn mib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 20))
    }

    pub const fn as_bytes(self) -> u64 {
        self.0
    }

    pub const fn as_kib(self) -> u64 {
        self.0 >> 10
    }

    pub const fn as_mib(self) -> u64 {
        self.0 >> 20
    }

    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as u64)
    }
}

impl std::ops::Add for ByteSize {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::iter::Sum for ByteSize {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self(0), |total, size| total + size)
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mib = self.0 as f64 / f64::from(1 << 20);
        match self.0 {
            ..1024 => write!(f, "{} B", self.0),
            1024..0x10_0000 => write!(f, "{} KB", self.as_kib()),
            0x2_8000_0000.. => write!(f, "{} GB", decimal(mib / 1024.0, 1)),
            _ => write!(f, "{} MB", decimal(mib, if mib < 100.0 { 1 } else { 0 })),
        }
    }
}

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = number_and_unit(text).and_then(|(number, unit)| {
            let shift = match unit.as_str() {
                "b" => 0,
                "k" | "kb" | "kib" => 10,
                "" | "m" | "mb" | "mib" | "megabytes" => 20,
                "g" | "gb" | "gib" => 30,
                _ => return None,
            };
            Some(number * f64::from(1 << shift))
        });
        match bytes {
            Some(bytes) if (1.0..=LARGEST_SIZE.0 as f64).contains(&bytes) => Ok(Self(bytes as u64)),
            Some(_) => Err(format!("{text:?} is out of range: a size is from 1 B to 1024 GB")),
            None => Err(format!("{text:?} is not a size: write 256MB, 1g or a number of MiB")),
        }
    }
}

const LARGEST_SIZE: ByteSize = ByteSize::mib(1 << 20);
const LONGEST_SECONDS: f64 = 86_400.0;

/// Reads `1s`, `1.5s`, `500ms` or a bare number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let seconds = number_and_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(number),
        "ms" => Some(number / 1000.0),
        "min" => Some(number * 60.0),
        _ => None,
    });
    match seconds {
        Some(seconds) if (0.001..=LONGEST_SECONDS).contains(&seconds) => {
            Ok(Duration::from_micros((seconds * 1e6).round() as u64))
        }
        Some(_) => Err(format!("{text:?} is out of range: a time is from 1 ms to 24 hours")),
        None => {
            Err(format!("{text:?} is not a time: write 1s, 1.5s, 500ms or a number of seconds"))
        }
    }
}

fn number_and_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    Some((number.trim_end().parse().ok()?, text[number.len()..].to_ascii_lowercase()))
}

/// A time to about three digits, such as `1.2 ms` or `1.5 s`.
pub fn show_time(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms if ms < 10.0 => format!("{} ms", decimal(ms, 1)),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms => format!("{} s", decimal(ms / 1000.0, 2)),
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let mut text = number.into().to_string();
    let sign = usize::from(text.starts_with('-'));
    for at in (sign + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A number with at most `places` decimals and no zeros at the end.
pub fn decimal(number: f64, places: i32) -> String {
    let scale = 10f64.powi(places);
    // Adding zero turns -0 into 0.
    ((number * scale).round() / scale + 0.0).to_string()
}

/// A time or size in a settings file, where it may be a string or a bare number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Written<T>(pub T);

fn scalar_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number, or a string such as \"1s\" or \"256MB\"")]
    enum Scalar {
        Number(f64),
        Text(String),
    }
    Ok(match Scalar::deserialize(deserializer)? {
        Scalar::Number(number) => number.to_string(),
        Scalar::Text(text) => text,
    })
}

impl<'de> Deserialize<'de> for Written<Duration> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_time(&scalar_text(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Written<ByteSize> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar_text(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_people_write_them() {
        for text in ["256MB", "256 MiB", "256", " 256m ", "0.25g", "262144 kB", "256\u{a0}MB"] {
            assert_eq!(text.parse(), Ok(ByteSize::mib(256)), "{text}");
        }
        for text in ["", "MB", "0", "-1", "1e30", "nan", "inf", "12 parsecs", "1,5g"] {
            assert!(text.parse::<ByteSize>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_read_as_people_write_them() {
        for text in ["1.5s", "1500ms", "1.5", "1.5 S", "1.5 seconds"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "s", "0", "-1s", "1e99", "nan", "1m", "1,5s"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_are_shown_briefly() {
        assert_eq!(show_time(Duration::from_micros(1240)), "1.2 ms");
        assert_eq!(show_time(Duration::from_micros(999_900)), "1 s");
        assert_eq!(ByteSize::kib(3400).to_string(), "3.3 MB");
        assert_eq!(ByteSize::mib(256).to_string(), "256 MB");
    }
}
