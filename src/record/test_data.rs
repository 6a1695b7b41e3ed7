//! The start of each test's input and answer, kept once for a whole class.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::SubmissionResult;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestData {
    pub problem: String,
    pub name: String,
    /// Its start, as in the evidence of a failure.
    pub input: String,
    /// Of the whole input.
    pub input_bytes: u64,
    /// Its start.
    pub answer: String,
}

/// A result's first failure keeps its own input, and so do this many visible ones.
const VISIBLE_INPUTS_KEPT: usize = 3;

/// In a file, the evidence of any further failure leaves out an input that the class's tests hold.
/// In memory it is whole, so that a result can be drawn alone.
pub struct SharedInputs<'a>(HashMap<(&'a str, &'a str), &'a str>);

impl<'a> SharedInputs<'a> {
    pub fn of(tests: &'a [TestData]) -> Self {
        Self(tests.iter().map(|it| ((&*it.problem, &*it.name), &*it.input)).collect())
    }

    pub fn leave_out<'r>(&self, result: &'r SubmissionResult) -> Cow<'r, SubmissionResult> {
        let (mut stored, mut visible) = (Cow::Borrowed(result), 0);
        let tests = result.tests.iter().enumerate();
        let failures = tests.filter_map(|(at, test)| Some((at, test, test.evidence.as_ref()?)));
        for (nth, (at, test, evidence)) in failures.enumerate() {
            visible += usize::from(test.visible);
            let is_kept = nth == 0 || test.visible && visible <= VISIBLE_INPUTS_KEPT;
            let shared = self.0.get(&(&*result.problem, &*test.name)).copied();
            if !is_kept
                && shared == Some(&evidence.input)
                && let Some(evidence) = &mut stored.to_mut().tests[at].evidence
            {
                evidence.input = String::new();
            }
        }
        stored
    }

    pub fn put_back(&self, result: &mut SubmissionResult) {
        for test in &mut result.tests {
            if let Some(evidence) = test.evidence.as_mut().filter(|it| it.input.is_empty())
                && let Some(input) = self.0.get(&(&*result.problem, &*test.name))
            {
                evidence.input = (*input).to_owned();
            }
        }
    }
}
