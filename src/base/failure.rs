//! Why some work gave no result, and whose failure that is.

use std::io;

use serde::{Deserialize, Serialize};

use crate::base::cancel::Interrupted;
use crate::base::message::Message;

/// Only the submission's own failure is a grade, and only that is ever stored for reuse.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    /// The source that was being built.
    Submission,
    /// Its data, its settings or one of its own programs.
    Problem,
    /// A compiler, an interpreter or a library is not installed.
    MissingTool,
    /// The machine, or the judge itself.
    Host,
    Interrupted,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub blame: Blame,
    pub message: Message,
}

impl Failure {
    pub fn submission(message: impl Into<Message>) -> Self {
        Self { blame: Blame::Submission, message: message.into() }
    }

    /// The submission breaks a rule of its assignment, and so is not run.
    pub fn breach(text: impl Into<String>) -> Self {
        Self::submission(Message { is_breach: true, ..Message::from(text) })
    }

    pub fn problem(message: impl Into<Message>) -> Self {
        Self { blame: Blame::Problem, message: message.into() }
    }

    pub fn missing_tool(message: impl Into<Message>) -> Self {
        Self { blame: Blame::MissingTool, message: message.into() }
    }

    pub fn host(message: impl Into<Message>) -> Self {
        Self { blame: Blame::Host, message: message.into() }
    }

    pub fn staff_hint(self, text: impl Into<String>) -> Self {
        Self { message: self.message.staff_hint(text), ..self }
    }

    /// For a program that belongs to the problem, whose own fault is therefore the problem's.
    pub fn of_problems_program(self, context: &str) -> Self {
        let blame = if self.blame == Blame::Submission { Blame::Problem } else { self.blame };
        Self { blame, message: self.message.after(context) }
    }

    /// An interruption is passed on, and never reported as a result.
    pub fn unless_interrupted(self) -> Result<Self, Interrupted> {
        if self.blame == Blame::Interrupted { Err(Interrupted) } else { Ok(self) }
    }
}

impl From<Interrupted> for Failure {
    fn from(interrupted: Interrupted) -> Self {
        Self { blame: Blame::Interrupted, message: interrupted.to_string().into() }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::host(error.to_string())
    }
}
