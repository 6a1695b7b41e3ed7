//! Why a program that was judged has no score yet.

use serde::{Deserialize, Serialize};

use super::{Concern, SubmissionResult, TestResult};
use crate::base::text;
use crate::language::diagnosis::lacks::{self, Lack};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub kind: Concern,
    /// For the teacher, as it may name hidden tests.
    pub message: String,
    /// The score that it would have had.
    #[serde(default)]
    pub withheld: Option<f64>,
}

impl Doubt {
    pub fn new(kind: Concern, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), withheld: None }
    }

    /// Whether the grading machine is to be mended, rather than a score to be decided.
    pub fn is_of_machine(&self) -> bool {
        matches!(
            self.kind,
            Concern::MissingLibrary | Concern::SourceCodePage | Concern::AnswerCodePage
        )
    }
}

impl TestResult {
    /// The modules and headers that it failed for want of.
    pub fn lacks(&self) -> Vec<Lack<'_>> {
        let texts = [&self.message].into_iter().chain(self.evidence.as_ref().map(|it| &it.stderr));
        texts.filter(|_| self.verdict.is_failure()).flat_map(|it| lacks::in_text(it)).collect()
    }
}

impl SubmissionResult {
    /// Takes its score, if it has one.
    pub fn hold(&mut self, doubt: Doubt) {
        let Some(score) = self.score.take() else { return };
        let cause = match doubt.kind {
            Concern::ScoreVaries => "it does not behave the same on every run of a test",
            Concern::MissingLibrary => "it needs a library that the grading machine lacks",
            Concern::SourceCodePage => "its source is not saved as UTF-8",
            Concern::AnswerCodePage => "the answer of a test is not saved as UTF-8",
            _ => "your teacher has to check that it keeps to the problem's rules",
        };
        self.notes.push(format!("{cause}, so there is no score yet"));
        self.doubt = Some(Doubt { withheld: Some(score), ..doubt });
    }

    /// The doubt that follows from tests whose verdict changed from run to run.
    pub fn variation(&self) -> Option<Doubt> {
        let names: Vec<_> = self.tests.iter().filter(|it| it.varies).map(|it| &it.name).collect();
        let (count, list) = (text::count(names.len(), "test"), text::list(&names));
        let message = format!("its verdict changes from run to run on {count} ({list})");
        (!names.is_empty()).then(|| Doubt::new(Concern::ScoreVaries, message))
    }
}
