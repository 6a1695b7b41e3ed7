//! The part of a record that only `stress` fills in.

use serde::{Deserialize, Serialize};

use super::Millis;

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
}

/// The generator's call, and what it printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub call: String,
    pub input: String,
}
