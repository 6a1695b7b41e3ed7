//! The part of a record that only `stress` fills in.

use serde::{Deserialize, Serialize};

use super::{Kib, Millis};
use crate::base::verdict::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stress {
    pub seed: u64,
    /// Up to and including the one that failed.
    pub rounds: u64,
    /// Of the sizes that the generator was given in those rounds.
    #[serde(default)]
    pub largest_size: u8,
    pub hunt_ms: Millis,
    pub trusted: Option<String>,
    /// It repeats the run.
    pub command: String,
    /// The files that the find was saved as.
    pub saved: Vec<String>,
    pub find: Option<Find>,
    /// The round in which some other program than the submission failed.
    pub faulty_round: Option<Round>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub largest: Option<Largest>,
}

/// The runs on the largest inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Largest {
    /// For people: what the inputs were made from, and a line for each kind of line that they have.
    pub source: String,
    pub layout: Vec<String>,
    /// Of inputs that were grown from samples, as is `size`.
    pub counts: Vec<Count>,
    /// The counts are lower than their bounds, to keep the input within the limit on its size.
    pub capped: bool,
    pub runs: Vec<LargeRun>,
    /// The `n` of `growth`.
    pub size: Option<u64>,
    pub growth: Option<Growth>,
    /// The file that holds the input which failed, or which left a doubt.
    pub kept: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub name: String,
    pub value: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LargeRun {
    pub name: String,
    pub bytes: usize,
    /// `None` is no pass, since the output is not checked.
    pub failure: Option<Verdict>,
    pub cpu_ms: Option<Millis>,
    pub memory_kib: Option<Kib>,
    /// Why the input is taken to break the problem's rules.
    pub left_out: Option<String>,
}

/// The time grows as a power of the size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// `None` is steeper than the third.
    pub power: Option<f64>,
    /// How long the run that was stopped would have taken.
    pub projected_ms: Option<Millis>,
}

impl LargeRun {
    /// For an input that was not even run.
    pub fn left_out(name: &str, bytes: usize, why: String) -> Self {
        let (name, left_out) = (name.to_owned(), Some(why));
        Self { name, bytes, failure: None, cpu_ms: None, memory_kib: None, left_out }
    }
}

/// An input that the submission fails on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub input: String,
    pub expected: String,
    pub output: Option<String>,
    /// The generator's call that it was shrunk from. Empty if it was modelled on the tests.
    #[serde(default)]
    pub call: String,
    /// Whether a validator has accepted it. An old record may not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validated: Option<bool>,
    pub generator_seed: u64,
    pub generator_size: u8,
    pub original_bytes: usize,
    /// It is no longer as the generator printed it.
    #[serde(default)]
    pub was_edited: bool,
    pub shrinking: Shrinking,
    pub edits_tried: u64,
    pub ran_out_of_time: bool,
    pub shrink_ms: Millis,
}

/// Whether edits were tried, or why only smaller sizes were searched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shrinking {
    ByEditing,
    NoValidator,
    NotText,
    /// It is one of the largest inputs.
    NotWanted,
}

/// The generator's call, and what it printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub call: String,
    pub input: String,
}
