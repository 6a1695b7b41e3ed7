//! One run on an input that is known beforehand, and what it left to check.

use super::{Mode, Output, Runner, evidence, explain, line, rank, writes};
use crate::base::failure::Failure;
use crate::base::verdict::Verdict;
use crate::compile::UNBUFFERED;
use crate::engine::checking::CheckerRun;
use crate::engine::{Case, Ruling, Task};
use crate::language::diagnosis::crash::SANITIZER_SIGNS;
use crate::problem::{Data, ExitStatus, Origin};
use crate::sandbox::{Facts, Feeding, Limits};
use std::fs::File;
use std::io::Seek;

impl Runner<'_> {
    pub(super) fn own_failure(&self, case: Case, facts: &Facts, limits: &Limits) -> Option<Ruling> {
        let ranked = rank::rank(facts, limits, self.program.out_of_memory.as_deref());
        // An uncaught exception is a crash, even where its status is the one that the test expects.
        let has_crashed = || {
            self.program
                .crash_sign
                .iter()
                .any(|sign| facts.stderr.lines().any(|it| it.starts_with(sign)))
                || SANITIZER_SIGNS.iter().any(|sign| facts.stderr.contains(sign))
        };
        let wanted = match case.exit_status {
            ExitStatus::Exactly(0)
                if self.program.remarks.lacks_status && case.test.line.is_none() =>
            {
                ExitStatus::Any
            }
            stated => stated,
        };
        match (ranked, facts.exit_code(), wanted) {
            (None | Some((Verdict::Re, _)), Some(status), wanted)
                if wanted.is_failure() && !wanted.accepts(status) =>
            {
                let wanted = if wanted == ExitStatus::Nonzero {
                    "a status other than 0".into()
                } else {
                    wanted.to_string()
                };
                Some(Ruling::new(
                    Verdict::Re,
                    format!("exited with status {status}, but this test expects {wanted}"),
                ))
            }
            (Some((Verdict::Re, _)), Some(_), wanted)
                if wanted != ExitStatus::Exactly(0) && facts.passed.is_none() && !has_crashed() =>
            {
                None
            }
            (ranked, ..) => ranked.map(|(verdict, reason)| Ruling::new(verdict, reason)),
        }
    }

    /// Tells whether a program that failed had already printed the right output.
    pub(super) fn with_output(
        &self,
        case: Case,
        mut failure: Ruling,
        checker: Option<&mut CheckerRun>,
        output: &mut File,
        waits: &[u64],
    ) -> Result<Ruling, Failure> {
        failure.evidence.screen = case.screen(output, waits, None)?;
        // A checker may take long over the output of a program that never ends.
        let is_worth_checking =
            failure.verdict == Verdict::Re || failure.verdict == Verdict::Tle && checker.is_none();
        if is_worth_checking
            && case.test.answer.origin != Origin::Unchecked
            && self.job.problem.task().has_one_output()
            && output.metadata()?.len() > 0
        {
            failure.evidence.actual = Some(evidence::start_of_output(output)?);
            if self
                .checking
                .check(case, checker, output, waits)
                .is_ok_and(|it| it.verdict == Verdict::Ac)
            {
                failure.message =
                    failure.message.hint("its output was right, and it failed after printing that");
            }
        }
        Ok(failure)
    }

    pub(super) fn run_fed(
        &self,
        case: Case,
        input: Data,
        feeding: Feeding,
        mode: Mode,
    ) -> Result<(Facts, Output), Failure> {
        let (input_file, output_file) = match self.job.problem.task() {
            Task::Batch { input_file, output_file, .. } if case.test.line.is_none() => {
                let has_output =
                    case.test.writes.is_empty() && case.test.answer.origin != Origin::Unchecked;
                (input_file.as_ref(), output_file.as_ref().filter(|_| has_output))
            }
            _ => (None, None),
        };
        let (mut slot, mut command, limits) = self.set_up(case, mode)?;
        command.feeding = feeding;
        if feeding != Feeding::Whole {
            command.env.extend(UNBUFFERED.map(str::to_owned));
        }
        for name in &self.input_names {
            slot.place(name, |copy| input.copy_to(copy))?;
        }
        let stdin = match input_file {
            Some(name) => slot
                .place(name, |copy| input.copy_to(copy))
                .and_then(|()| Data::Bytes(&[]).sealed())?,
            None => input.sealed_in(slot.anonymous_file()?)?,
        };
        if output_file.is_none() && matches!(mode, Mode::Headroom(_)) {
            self.protect_folder(case, &mut slot)?;
        }
        let mut stdout = slot.anonymous_file()?;
        let facts = slot.run(&command, Some(&stdin), Some(&stdout))?;
        let mut failure = self.own_failure(case, &facts, &limits);
        if let Some(line) = &case.test.line {
            self.check_programs(&slot)?;
            self.check_libraries(line, &facts, &mut stdout)?;
            failure =
                failure.map(|it| line::as_failure_of_line(it, &facts, &mut stdout)).transpose()?;
        }
        let is_binary = self.job.problem.package().running.binary;
        if failure.is_none()
            && let Some(fault) = writes::fault(case, &slot, limits.output, is_binary)?
        {
            return Ok((facts, Output::Failed(fault.into(), None)));
        }
        let is_silent =
            case.test.is_model() && output_file.is_none() && stdout.metadata()?.len() == 0;
        let mut made =
            is_silent.then(|| self.file_in_place_of_stdout(case, &slot, input_file)).flatten();
        // Many programs turn to files for both streams once they find their input in one.
        let is_output =
            |name: &mut String| !self.input_names.is_empty() && explain::is_named_like_output(name);
        let redirected = made.take_if(is_output);
        let advice = made.as_deref().map(explain::advice_on_file);
        if let Some((failure, advice)) = failure.as_mut().zip(advice.clone()) {
            failure.message.hints.extend(advice.hints);
        }
        let output = match output_file.or(redirected.as_ref()) {
            None => Ok(stdout.rewind().map(|()| stdout)?),
            Some(name) => match writes::collect(&slot, name.as_ref(), limits.output)? {
                // A program that refuses its task says so on the screen.
                Err(lack) if lack.verdict == Verdict::Wa && case.exit_status.is_failure() => {
                    Ok(stdout.rewind().map(|()| stdout)?)
                }
                Err(lack) if lack.verdict == Verdict::Wa && stdout.metadata()?.len() > 0 => {
                    Err(Ruling {
                        message: lack
                            .message
                            .hint("it printed to stdout, which is not judged here"),
                        ..lack
                    })
                }
                collected => collected,
            },
        };
        Ok((
            facts,
            match (failure, output) {
                (None, Ok(output)) => Output::Whole(output, advice),
                (None, Err(lack)) => Output::Failed(lack.into(), None),
                (Some(failure), output) => Output::Failed(failure.into(), output.ok()),
            },
        ))
    }
}
