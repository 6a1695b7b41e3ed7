//! A student's several attempts at a problem, of which one counts.

use serde::{Deserialize, Serialize};

use super::Moment;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    /// Oldest first.
    pub all: Vec<Attempt>,
    /// The place of the one that the result is of.
    pub counted: usize,
    /// The problem has attempts of its own. Otherwise one attempt counts for all the problems.
    pub are_separate: bool,
    /// In a git repository, the times of the newest commits, of which at most two are attempts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<Moment>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// For people: its number, its time or its commit.
    pub name: String,
    pub handed_in: Option<Moment>,
    /// The time as it was written, where it has no single reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread_time: Option<String>,
    /// The LMS marks late files one by one, and marked none of these.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_no_late_mark: bool,
    /// One that could not have counted is not.
    pub is_judged: bool,
    pub score: Option<f64>,
}
