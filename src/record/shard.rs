//! One machine's part of the work, and what it takes to put the parts together.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Millis;

pub const MOST_SHARDS: u32 = 10_000;

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardInfo {
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of the list of all the work, the other shards' included.
    pub work: String,
    /// Where each of this record's results stands among all.
    pub positions: Vec<usize>,
    pub problems: Vec<ProblemStamp>,
}

/// Hashes of what a problem was when a shard was judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProblemStamp {
    pub name: String,
    pub tests: String,
    pub limits: String,
    /// Set if the time limit came from timing the problem's solutions here. `limits` is without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_limit_ms: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub shard: u32,
    pub host: String,
    pub cpu: String,
}

impl Shard {
    /// Whether the work of this name is this shard's. The name alone decides, so adding other work
    /// moves nothing. Changing the hash would make shards of two versions miss work between them.
    pub fn owns(self, name: &[&str]) -> bool {
        let hash = blake3::hash(name.join("\0").as_bytes());
        let number =
            hash.as_bytes()[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        number % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text
            .split_once('/')
            .and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        match parts {
            Some((index, count)) if (1..=count).contains(&index) && count <= MOST_SHARDS => {
                Ok(Self { index, count })
            }
            _ => {
                Err(format!("write I/N, where I counts from 1 to N and N is at most {MOST_SHARDS}"))
            }
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
