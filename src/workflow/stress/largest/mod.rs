//! Answers "will it be too slow?" by running a submission on the largest inputs.

mod belief;
mod generated;
mod grown;
mod growth;
mod reading;

use std::path::Path;

use super::{Example, Halt, Options, Programs, Step};
use crate::base::store;
use crate::base::verdict::Verdict;
use crate::record::{Find, LargeRun, Largest, Shrinking, TestResult};
use crate::workflow::draw::Draft;
pub use grown::Sample;

/// In the cache. Each hunt replaces that of the last.
const KEPT_INPUT: &str = "stress.in";

/// A failure on an input that is not to be shrunk, since its size is the point.
pub struct Failed {
    pub example: Example,
    /// The generator's call, if one made it.
    call: String,
    is_validated: bool,
    /// It is too slow, and a smaller input of the kind is not.
    pub is_due_to_size: bool,
}

type Ending = Result<Option<Failed>, Halt>;

/// The runs of one submission, and what is known of them so far.
struct Trial<'a> {
    programs: &'a Programs<'a>,
    options: &'a Options,
    tell: &'a (dyn Fn(Step) + Sync),
    report: Largest,
}

pub fn run<'a>(
    programs: &'a Programs<'a>,
    options: &'a Options,
    tell: &'a (dyn Fn(Step) + Sync),
) -> (Largest, Ending) {
    let mut trial = Trial { programs, options, tell, report: Largest::default() };
    let ending = match programs.inputs.has_generator() {
        true => trial.generated(),
        false => programs.samples().and_then(|samples| trial.grown(&samples, "sample")),
    };
    (trial.report, ending)
}

impl Trial<'_> {
    /// Runs the submission on one of the largest inputs, for the report.
    fn measure(&mut self, name: &str, draft: &Draft) -> Result<TestResult, Halt> {
        (self.tell)(Step::Largest { name: name.to_owned() });
        let result = self.programs.measure(draft)?;
        self.report.runs.push(LargeRun {
            name: name.to_owned(),
            bytes: draft.input.len(),
            failure: Some(result.verdict).filter(|it| *it != Verdict::Ac),
            cpu_ms: result.cpu_ms,
            memory_kib: result.memory_kib,
            left_out: None,
        });
        Ok(result)
    }
}

impl Failed {
    fn new(draft: Draft, result: TestResult, is_validated: bool) -> Self {
        let example = Example { draft, answer: None, result };
        Self { example, call: String::new(), is_validated, is_due_to_size: false }
    }

    pub fn find(&self) -> Find {
        Find {
            input: self.example.draft.text().into_owned(),
            expected: String::new(),
            output: None,
            call: self.call.clone(),
            validated: Some(self.is_validated),
            generator_seed: 0,
            generator_size: 0,
            original_bytes: self.example.draft.input.len(),
            was_edited: false,
            shrinking: Shrinking::NotWanted,
            edits_tried: 0,
            ran_out_of_time: false,
            shrink_ms: std::time::Duration::ZERO.into(),
        }
    }
}

/// Puts an input that is too large to show where the user can get it. Gives its path.
pub fn keep(cache: &Path, input: &[u8]) -> std::io::Result<String> {
    let path = cache.join(KEPT_INPUT);
    store::refresh(&path, input).map(|()| path.display().to_string())
}
