//! Runs a program to see what it does, with no answer to hold it to.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use super::{Attempt, Mode, Output, Runner, evidence};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::verdict::Verdict;
use crate::compile::UNBUFFERED;
use crate::engine::{Case, Ruling};
use crate::record::TestResult;
use crate::sandbox::{self, Feeding};

/// A person may take long to type.
const TYPING_TIME: Duration = Duration::from_secs(24 * 3600);

/// A run whose output nobody has checked.
pub struct Observed {
    /// Its verdict is AC if the program ended cleanly, which is no pass.
    pub result: TestResult,
    /// Rewound.
    pub output: Option<File>,
    pub stderr: String,
}

impl Runner<'_> {
    pub fn observe(&self, case: Case) -> Result<Observed, Interrupted> {
        let run = |runner: &Self, mode| {
            let (facts, output) = runner.run_batch(case, case.input, mode)?;
            let (mut decision, mut output) = match output {
                Output::Whole(output, _) => (Ruling::new(Verdict::Ac, ""), Some(output)),
                Output::Failed(failure, output) => (*failure, output),
            };
            output = output.map(|mut it| case.echoed(&mut it, &facts.typing.waits)).transpose()?;
            decision.evidence.output =
                Some(output.as_mut().map(evidence::whole_output).transpose()?.unwrap_or_default());
            output.as_mut().map(File::rewind).transpose()?;
            Ok((Attempt { facts, decision }, output))
        };
        self.observed(case, self.unaffected_by_host(case, run, |(attempt, _)| &attempt.facts))
    }

    /// How many lines it asks for, when it is handed one at a time. `None` if it fails, or if the host
    /// does not show that.
    pub fn lines_read(&self, case: Case) -> Result<Option<usize>, Failure> {
        if !sandbox::SEES_WAITING {
            return Ok(None);
        }
        let run = |runner: &Self, mode| runner.run_fed(case, case.input, Feeding::Typed, mode);
        let (facts, output) = self.unaffected_by_host(case, run, |(facts, _)| facts)?;
        let is_telling = matches!(output, Output::Whole(..)) && !facts.typing.is_unseen;
        Ok(is_telling.then_some(facts.typing.waits.len()))
    }

    /// Like [`Self::observe`], for a program that a person talks to through two pipes.
    pub fn attend(&self, case: Case, stdin: &File, stdout: &File) -> Result<Observed, Interrupted> {
        let run = || {
            let (mut slot, mut command, mut limits) = self.set_up(case, Mode::Headroom(1.0))?;
            (command.limits.wall, limits.wall) = (TYPING_TIME, TYPING_TIME);
            command.env.extend(UNBUFFERED.map(str::to_owned));
            let facts = slot.run(&command, Some(stdin), Some(stdout))?;
            let decision =
                self.own_failure(case, &facts, &limits).unwrap_or(Ruling::new(Verdict::Ac, ""));
            Ok((Attempt { facts, decision }, None))
        };
        self.observed(case, run())
    }

    fn observed(
        &self,
        case: Case,
        run: Result<(Attempt, Option<File>), Failure>,
    ) -> Result<Observed, Interrupted> {
        let (attempt, output) =
            run.map_or_else(|it| (Err(it), None), |(attempt, output)| (Ok(attempt), output));
        let stderr = attempt
            .as_ref()
            .map(|it| self.program.in_users_terms(&it.facts.stderr))
            .unwrap_or_default();
        Ok(Observed { result: self.result_of(case, attempt)?, output, stderr })
    }

    /// The judge error of a test that lacks its answer, with what the program did on its input.
    pub(super) fn without_answer(&self, case: Case) -> Result<TestResult, Interrupted> {
        const REASON: &str = "this input has no answer";
        if !self.job.problem.task().has_one_output() {
            return Ok(TestResult::of_failure(case.test, Failure::problem(REASON)));
        }
        let result = self.observe(case)?.result;
        let message = match result.verdict {
            Verdict::Je => return Ok(result),
            Verdict::Ac => format!("{REASON}, so the output was not checked"),
            verdict => format!("{REASON}. The run ended with {verdict}: {}", result.message),
        };
        Ok(TestResult {
            verdict: Verdict::Je,
            blame: Some(Blame::Problem),
            message,
            student_message: None,
            ..result
        })
    }
}
