//! `assignment.toml`: the rules that hold for a whole class.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::rubric::{self, StatedItem};
use super::{AttemptRule, Mistake};
use crate::base::order::Order;
use crate::base::text;
use crate::record::Moment;

const MOST_POINTS: f64 = 1e9;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Assignment {
    pub title: Option<String>,
    #[serde(deserialize_with = "due")]
    pub due: Option<Moment>,
    /// For times with no offset, and for where a late day ends.
    #[serde(deserialize_with = "time_zone")]
    pub time_zone: Option<TimeZone>,
    /// The LMS's maximum, where its sheet states none.
    #[serde(deserialize_with = "out_of")]
    pub out_of: Option<f64>,
    pub attempt: AttemptRule,
    pub late: LateRule,
    /// In the file's order.
    #[serde(deserialize_with = "manual_columns")]
    pub manual: Vec<ManualColumn>,
    #[serde(deserialize_with = "rubric::stated")]
    pub rubric: Vec<StatedItem>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LateRule {
    #[serde(deserialize_with = "length")]
    pub grace: SignedDuration,
    #[serde(deserialize_with = "percent")]
    pub percent_per_day: f64,
    /// A cap on the sum of the days' percentages.
    #[serde(deserialize_with = "most_percent")]
    pub most_percent: Option<f64>,
    /// Later work scores nothing.
    #[serde(deserialize_with = "cutoff")]
    pub cutoff: Option<SignedDuration>,
}

impl LateRule {
    pub fn has_penalty(&self) -> bool {
        self.percent_per_day > 0.0 || self.cutoff.is_some()
    }
}

/// A column that only people fill in.
#[derive(Clone, Debug, PartialEq)]
pub struct ManualColumn {
    pub name: String,
    pub worth: f64,
}

impl Assignment {
    pub fn parse(content: &str) -> Result<Self, Mistake> {
        let parsed = text::parse_toml::<Self>(content);
        let assignment = parsed.map_err(|(line, message)| Mistake { line, message })?;
        if assignment.attempt == AttemptRule::OnTime && assignment.due.is_none() {
            let message =
                "attempt = \"on-time\" needs a `due`; add it above the first table".into();
            return Err(Mistake { line: None, message });
        }
        Ok(assignment)
    }
}

/// A value as it was typed, whether or not it has quotes.
fn typed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    })
}

fn due<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Moment>, D::Error> {
    let text = typed(deserializer)?;
    // A date alone could mean the start of that day or its end.
    Moment::from_iso(&text).map(Some).ok_or_else(|| {
        D::Error::custom(format!(
            "`{text}` is not a date with a time of day; write due = 2026-03-09T23:59:00+09:00, \
             with your own offset from UTC"
        ))
    })
}

fn time_zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<TimeZone>, D::Error> {
    let text = typed(deserializer)?;
    // The database's `EST` has no summer time, which nobody who types it means.
    let zone = TimeZone::get(&text.replace(' ', "_")).ok();
    let is_place = text.contains('/') || text.eq_ignore_ascii_case("UTC");
    zone.filter(|it| is_place && !it.is_unknown()).map(Some).ok_or_else(|| {
        D::Error::custom(format!(
            "`{text}` is not the name of a time zone; write its region and city, as in \
             \"America/New_York\""
        ))
    })
}

fn out_of<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let text = typed(deserializer)?;
    text.parse().ok().filter(|&it| it > 0.0 && it <= MOST_POINTS).map(Some).ok_or_else(|| {
        D::Error::custom(format!("`{text}` is not a maximum grade; write it as in out_of = 10"))
    })
}

fn most_percent<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    percent(deserializer).map(Some)
}

fn cutoff<'de, D: Deserializer<'de>>(from: D) -> Result<Option<SignedDuration>, D::Error> {
    length(from).map(Some)
}

fn length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SignedDuration, D::Error> {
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
        if ["", "grace", "percent_per_day", "most_percent", "cutoff"].contains(&name.as_str()) {
            let message = format!("`{name}` cannot be a manual column; late rules go under [late]");
            return Err(D::Error::custom(message));
        }
        if name == "out_of" {
            return Err(D::Error::custom("`out_of` cannot be a manual column; move it to the top"));
        }
        Ok(ManualColumn { name, worth: worth.into_inner().0 })
    });
    columns.collect()
}
