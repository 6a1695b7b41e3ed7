//! The frameworks of unit tests, and their tables in `config.toml`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::units::{ByteSize, Written};

/// What runs a file of unit tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Pytest,
    Unittest,
    /// The graded cells of a source notebook.
    Nbgrader,
    Junit4,
    Junit5,
    Unity,
    Catch2,
    Doctest,
    GoogleTest,
    /// A C or C++ program that uses none.
    Plain,
    /// `node:test`.
    Node,
    Jest,
}

/// Written as a table, or as the list of its `paths` alone.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct FrameworkSettings {
    /// Where it is installed.
    pub paths: Vec<PathBuf>,
    /// Debian's and Ubuntu's.
    pub package: Option<String>,
    /// What it gets, on top of a test's time, to start and load a file or to set up a class.
    pub start_time: Written<Duration>,
    /// What it gets on top of a test's memory.
    pub extra_memory: Written<ByteSize>,
}

impl Framework {
    /// Its id in `[languages]`.
    pub fn language(self) -> &'static str {
        match self {
            Self::Pytest | Self::Unittest | Self::Nbgrader => "python",
            Self::Junit4 | Self::Junit5 => "java",
            Self::Unity | Self::Plain => "c",
            Self::Catch2 | Self::Doctest | Self::GoogleTest => "cpp",
            Self::Node | Self::Jest => "javascript",
        }
    }
}

impl fmt::Display for Framework {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl<'de> Deserialize<'de> for FrameworkSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TableOrPaths)
    }
}

struct TableOrPaths;

impl<'de> Visitor<'de> for TableOrPaths {
    type Value = FrameworkSettings;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table, or a list of paths")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        let paths = Vec::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(FrameworkSettings { paths, ..FrameworkSettings::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        FrameworkSettings::deserialize(MapAccessDeserializer::new(table))
    }
}
