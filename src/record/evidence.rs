//! What is kept of a failed test.

use serde::{Deserialize, Serialize};

use crate::compare::{Excerpt, Screen};

/// What a person needs to see why a test failed. Each part is short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The program's arguments, as a shell would take them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub arguments: String,
    /// The shell line that ran in place of the program.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// The first few of those that the test put in the program's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<DataFile>,
    /// A unit test has no input, and what it prints is not judged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unit_test: bool,
    /// All of it, or the start of a long one.
    pub input: String,
    /// The input is an interactor's secret, even in a visible test.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_input_secret: bool,
    /// How the answer is looked for, where the output need not be like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sought: Option<Sought>,
    /// Whole if both are short, and else around the first difference. Under a checker, there is only
    /// the start of the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<Excerpt>,
    /// All that it printed, where that was asked for or there is no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Its end.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// Its start and end: lines from the interactor begin with `<`, and from the submission with `>`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dialogue: String,
    /// What was printed and what was typed, if the input was handed over a line at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<Screen>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub name: String,
    /// Its start, or nothing if it is not text.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sought {
    Numbers,
    Text,
    Pattern,
}

impl Sought {
    /// What people read above such an answer.
    pub fn title(self) -> &'static str {
        match self {
            Self::Numbers => "Expected these numbers, among any prompts and labels",
            Self::Text => "Expected this text, among any prompts and labels",
            Self::Pattern => "The output must match this pattern, which is a regular expression",
        }
    }
}
