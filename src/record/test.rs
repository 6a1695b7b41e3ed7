//! The result of one test.

use super::{Crash, Evidence, Kib, Millis};
use crate::base::failure::{Blame, Failure};
use crate::base::message::Message;
use crate::base::verdict::Verdict;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The teacher's advice, kept only where the program failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Its points come on top of the maximum.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bonus: bool,
    pub verdict: Verdict,
    pub cpu_ms: Option<Millis>,
    pub wall_ms: Option<Millis>,
    pub memory_kib: Option<Kib>,
    #[serde(default)]
    pub message: String,
    /// Those with which `message` ends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// What students read in place of `message`, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_message: Option<String>,
    /// Whose failure a judge error is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    #[serde(default)]
    pub reused: bool,
    /// Students may see its data.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub visible: bool,
    /// Set when a checker gave it something other than all or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// The judge ended the run, so its figures are only a lower bound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_stopped: bool,
    /// A signal ended the run, which leaves no report of its own.
    #[serde(skip)]
    pub was_signalled: bool,
    /// Another run of the same test earned other points.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    /// The same for rejected outputs with the same tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash: Option<Box<Crash>>,
    /// Kept for every failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// Of the test's worth, from 0 to 1.
    Fraction(f64),
    Points(f64),
}

impl TestResult {
    /// A result with no figures.
    pub fn new(name: &str, verdict: Verdict, message: impl Into<Message>) -> Self {
        let message = message.into();
        Self {
            name: name.to_owned(),
            title: None,
            hint: None,
            bonus: false,
            verdict,
            cpu_ms: None,
            wall_ms: None,
            memory_kib: None,
            message: message.to_string(),
            hints: message.hint_texts(),
            student_message: message.for_students(),
            blame: None,
            reused: false,
            visible: false,
            credit: None,
            was_stopped: false,
            was_signalled: false,
            varies: false,
            output_hash: None,
            crash: None,
            evidence: None,
        }
    }

    pub fn explanation(&self) -> Message {
        Message::of_record(&self.message, &self.hints)
    }

    /// What a scorer or a checker gave it, where that is a number of points.
    pub fn points(&self) -> Option<f64> {
        if let Some(Credit::Points(points)) = self.credit { Some(points) } else { None }
    }

    /// What follows its name wherever that is shown to people. It may be empty.
    pub fn caption(&self) -> String {
        let parts = self.title.as_deref().into_iter().chain(self.bonus.then_some("(bonus)"));
        Vec::from_iter(parts).join(" ")
    }

    /// What a judge error was.
    pub fn failure(self) -> Failure {
        Failure { blame: self.blame.unwrap_or(Blame::Problem), message: self.explanation() }
    }

    /// Its message as that of the whole submission.
    pub fn as_reason(&self) -> Message {
        self.explanation().after(&format!("test {}: ", self.name))
    }

    /// Drops whatever a run of it showed, so that the result is the same had it never started.
    pub fn skip(&mut self, reason: String) {
        *self = Self {
            title: self.title.take(),
            bonus: self.bonus,
            visible: self.visible,
            ..Self::new(&self.name, Verdict::Skip, reason)
        };
    }
}
