//! Chooses how a test's input reaches the program: whole, or a line each time that it waits.

use std::fs::File;
use std::io::{Read, Seek};

use super::{Mode, Output, Runner};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::verdict::Verdict;
use crate::engine::checking::LARGEST_TYPED_INPUT;
use crate::engine::{Case, Task};
use crate::problem::{AfterInput, Data, Origin};
use crate::sandbox::{self, Facts, Feeding, Limit};

const MOST_TYPED_LINES: usize = 1000;
/// A program that prints more may be too slow only because each piece is written at once.
const MOST_BYTES_UNBUFFERED: u64 = 64 << 10;
/// Two outputs that agree this far are taken to agree.
const BYTES_COMPARED: u64 = 1 << 20;
const END_OF_INPUT_ERRORS: [&str; 2] = ["EOFError", "NoSuchElementException"];

impl Runner<'_> {
    pub(super) fn run_batch(
        &self,
        case: Case,
        input: Data,
        mode: Mode,
    ) -> Result<(Facts, Output), Failure> {
        let case = Case { input, ..case };
        let whole = || self.run_fed(case, input, Feeding::Whole, mode);
        let Task::Batch { input_file: None, output_file, .. } = self.job.problem.task() else {
            return whole();
        };
        if case.test.line.is_some()
            || !(case.needs_typing() || case.rule.is_lenient() && output_file.is_none())
        {
            return whole();
        }
        let (typed, stops) = (case.typed(), case.after_input == Some(AfterInput::Stop));
        let lines = typed.split_inclusive(|&byte| byte == b'\n').count();
        let untyped = |failure| if case.needs_typing() { Err(failure) } else { whole() };
        if lines > MOST_TYPED_LINES || input.size() > LARGEST_TYPED_INPUT {
            return untyped(Failure::problem(format!(
                "`echo` and `after_input` take an input of at most {MOST_TYPED_LINES} lines and \
                 {LARGEST_TYPED_INPUT}"
            )));
        }
        let feeding = if stops { Feeding::TypedThenStopped } else { Feeding::Typed };
        // An input that could not be read is empty here, and must fail as it is sealed.
        let fed = if typed.is_empty() { input } else { Data::Bytes(&typed) };
        let run = sandbox::SEES_WAITING.then(|| self.run_fed(case, fed, feeding, mode));
        let Some((mut facts, mut output)) = run.transpose()?.filter(|it| !it.0.typing.is_unseen)
        else {
            return untyped(Failure::host(
                "`echo` and `after_input` need a host that shows when a program waits for input",
            ));
        };
        if may_need_whole_input(&facts, &output, lines, stops)
            && !self.passes(case, &facts, &mut output)?
        {
            let (mut other_facts, mut other) = self.run_fed(case, fed, Feeding::Whole, mode)?;
            // All of the input was there at its first read.
            let first_wait = facts.typing.waits.first().copied().unwrap_or(0);
            other_facts.typing.waits = vec![first_wait; lines];
            let is_better = match self.lacks_answer(case, &other) {
                // An event loop that prompts loses the lines that come before their questions.
                true => !(facts.typing.was_polled && first_wait > 0 && facts.succeeded()),
                false => self.passes(case, &other_facts, &mut other)?,
            };
            if is_better && start_of(&mut other)? != start_of(&mut output)? {
                (facts, output) = (other_facts, other);
            }
        }
        if output_file.is_some() {
            facts.typing.waits.clear();
        }
        Ok((facts, output))
    }

    /// A run that is to make an answer, or is only observed, has none to pass by.
    fn lacks_answer(&self, case: Case, output: &Output) -> bool {
        matches!(output, Output::Whole(..))
            && case.answer.size().as_bytes() == 0
            && case.test.answer.origin != Origin::Unchecked
    }

    fn passes(&self, case: Case, facts: &Facts, output: &mut Output) -> Result<bool, Failure> {
        if self.lacks_answer(case, output) {
            return Ok(false);
        }
        let Output::Whole(output, _) = output else { return Ok(false) };
        let mut checker = self.checking.start(case)?;
        let ruling = self.checking.check(case, checker.as_mut(), output, &facts.typing.waits)?;
        output.rewind()?;
        Ok(ruling.verdict == Verdict::Ac)
    }
}

/// Whether the run looks like that of a program which takes all of its input at once.
fn may_need_whole_input(facts: &Facts, output: &Output, lines: usize, stops: bool) -> bool {
    let waits = &facts.typing.waits;
    let printed = match output {
        Output::Whole(file, _) | Output::Failed(_, Some(file)) => size(file),
        Output::Failed(_, None) => 0,
    };
    // It maps its stdin, asks for its size, or expects one read to give it all.
    let read_once = waits.len() < lines.min(2);
    let takes_each_read_for_all = facts.typing.was_polled && lines > 1;
    let awaits_the_end = stops && facts.typing.wanted_more && waits.first() == waits.last();
    let is_slowed = facts.passed == Some(Limit::Cpu) && printed > MOST_BYTES_UNBUFFERED;
    read_once || takes_each_read_for_all || awaits_the_end || is_slowed
}

fn size(file: &File) -> u64 {
    file.metadata().map_or(0, |it| it.len())
}

/// `None` for a run that failed.
fn start_of(output: &mut Output) -> std::io::Result<Option<Vec<u8>>> {
    let Output::Whole(file, _) = output else { return Ok(None) };
    let mut bytes = Vec::new();
    file.take(BYTES_COMPARED).read_to_end(&mut bytes)?;
    file.rewind().map(|()| Some(bytes))
}

/// Adds a hint to the failure of a program that asked for more input than there was.
pub(super) fn explained(message: Message, verdict: Verdict, facts: &Facts, case: Case) -> Message {
    if !facts.typing.wanted_more {
        return message;
    }
    if case.after_input == Some(AfterInput::Stop) {
        return match verdict {
            Verdict::Re => message.hint("it was still waiting for input, so it was stopped"),
            _ => message,
        };
    }
    // One that printed nothing since its last read is only looking for the end of its input.
    let has_prompted = !matches!(facts.typing.waits[..], [.., before, last] if before == last);
    let has_missed_it = END_OF_INPUT_ERRORS.iter().any(|it| facts.stderr.contains(it));
    if !(has_prompted || has_missed_it)
        || !matches!(verdict, Verdict::Re | Verdict::Tle | Verdict::Ole)
    {
        return message;
    }
    message.hint("it asked for more input after the test's last line").staff_hint(
        "if a right program may still be asking there, put after_input = \"stop\" in problem.toml",
    )
}
