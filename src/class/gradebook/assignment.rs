//! `assignment.toml`: the rules that hold for a whole class.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::Mistake;
use crate::base::order::Order;
use crate::base::text;

const MOST_POINTS: f64 = 1e9;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Assignment {
    pub title: Option<String>,
    pub due: Option<Due>,
    pub late: LateRule,
    /// In the file's order.
    #[serde(deserialize_with = "manual_columns")]
    pub manual: Vec<ManualColumn>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    pub clock: DateTime,
    /// Without it, only times that have no zone either can be compared with this one.
    pub offset: Option<Offset>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LateRule {
    #[serde(deserialize_with = "grace")]
    pub grace: SignedDuration,
    #[serde(deserialize_with = "percent")]
    pub percent_per_day: f64,
}

/// A column that only people fill in.
#[derive(Clone, Debug, PartialEq)]
pub struct ManualColumn {
    pub name: String,
    pub worth: f64,
}

impl Assignment {
    pub fn parse(content: &str) -> Result<Self, Mistake> {
        text::parse_toml(content).map_err(|(line, message)| Mistake { line, message })
    }
}

/// A value as it was typed, whether or not it has quotes.
fn typed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    })
}

impl<'de> Deserialize<'de> for Due {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = typed(deserializer)?;
        // A date alone could mean the start of that day or its end.
        let due = Pieces::parse(&text).ok().and_then(|pieces| {
            let clock = pieces.date().to_datetime(pieces.time()?);
            Some(Self { clock, offset: pieces.to_numeric_offset() })
        });
        due.ok_or_else(|| {
            D::Error::custom(format!(
                "`{text}` is not a date with a time of day; write due = 2026-03-09T23:59:00+09:00, \
                 with your own offset from UTC"
            ))
        })
    }
}

fn grace<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SignedDuration, D::Error> {
    let text = typed(deserializer)?;
    let span = if text == "0" { Ok(jiff::Span::new()) } else { text.to_lowercase().parse() };
    let days_of_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
    let length = span.and_then(|span: jiff::Span| span.to_duration(days_of_24_hours));
    length.ok().filter(|length| !length.is_negative()).ok_or_else(|| {
        D::Error::custom(format!(
            "`{text}` is not a length of time with its unit; write \"15m\", \"2h\" or \"1d\""
        ))
    })
}

fn percent<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let text = typed(deserializer)?;
    let number = text.trim_end_matches(['%', ' ']).parse().ok();
    number.filter(|it| (0.0..=100.0).contains(it)).ok_or_else(|| {
        D::Error::custom(format!("`{text}` is not a percentage; write a number from 0 to 100"))
    })
}

struct Worth(f64);

impl<'de> Deserialize<'de> for Worth {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = typed(deserializer)?;
        let worth = text.parse().ok().filter(|it| (0.0..=MOST_POINTS).contains(it));
        worth.map(Self).ok_or_else(|| {
            D::Error::custom(format!(
                "`{text}` is not what a manual column is worth; write its points, as in style = 10"
            ))
        })
    }
}

fn manual_columns<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<ManualColumn>, D::Error> {
    let mut columns = Vec::from_iter(BTreeMap::<String, Spanned<Worth>>::deserialize(from)?);
    columns.order_by_key(|(_, worth)| worth.span().start);
    let columns = columns.into_iter().map(|(name, worth)| {
        let name = text::composed(name.trim());
        // TOML puts a key that is added at the end of the file into its last table.
        if ["", "grace", "percent_per_day"].contains(&name.as_str()) {
            let message = format!("`{name}` cannot be a manual column; late rules go under [late]");
            return Err(D::Error::custom(message));
        }
        Ok(ManualColumn { name, worth: worth.into_inner().0 })
    });
    columns.collect()
}
