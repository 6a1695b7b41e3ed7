//! Runs a test once more under valgrind, to find leaks, bad accesses and uses of unset values.
//!
//! The first run alone decides on the output and the limits, so valgrind's cost is never a verdict.

use std::path::Path;
use std::time::Duration;

use super::{Attempt, Mode, Runner, tools};
use crate::base::failure::Failure;
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::engine::{Case, Ruling};
use crate::language::diagnosis::crash;
use crate::sandbox::{self, Command, Ending, Facts, Limits};

/// The status that valgrind exits with after an error. Programs rarely use it.
const ERROR_STATUS: i32 = 197;
const SLOWDOWN: u32 = 50;
const START_UP: Duration = Duration::from_secs(10);
const MEMORY_GROWTH: f64 = 4.0;
const EXTRA_MEMORY: ByteSize = ByteSize::mib(512);
const LARGEST_STACK: ByteSize = ByteSize::mib(1024);
const OPTIONS: [&str; 7] = [
    "--quiet",
    "--command-line-only=yes",
    "--vgdb=no",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--errors-for-leak-kinds=definite",
    "--exit-on-first-error=yes",
];

pub fn limits(limits: Limits) -> Limits {
    let cpu = limits.cpu * SLOWDOWN + START_UP;
    Limits {
        cpu,
        wall: cpu * 2,
        memory: limits.memory.times(MEMORY_GROWTH) + EXTRA_MEMORY,
        ..limits
    }
}

pub fn wrap(command: &mut Command, valgrind: &Path) {
    let stack = command.limits.memory.min(LARGEST_STACK).as_bytes();
    let own = [format!("--error-exitcode={ERROR_STATUS}"), format!("--main-stacksize={stack}")];
    let options = OPTIONS.map(str::to_owned).into_iter().chain(own).map(Into::into);
    command.words.splice(..0, [valgrind.into()].into_iter().chain(options));
}

impl Runner<'_> {
    pub(super) fn with_memory_checked(
        &self,
        case: Case,
        attempt: Attempt,
    ) -> Result<Attempt, Failure> {
        // An unset value spoils an output only by chance, and the verdict must not depend on that.
        let has_ended = [Verdict::Ac, Verdict::Wa, Verdict::Pe, Verdict::Re];
        let is_accepted = attempt.decision.verdict == Verdict::Ac;
        if self.program.valgrind.is_none() || !has_ended.contains(&attempt.decision.verdict) {
            return Ok(attempt);
        }
        let Attempt { facts, decision } = self
            .engine
            .alongside_others(|| sandbox::retried(|| self.attempt(case, Mode::Memcheck)))?;
        match crash::read_valgrind(&facts.stderr)
            .filter(|_| facts.ending == Ending::Exited(ERROR_STATUS))
        {
            Some(error) if is_accepted || !error.what.contains(" lost") => {
                let kind = match error.what {
                    what if what.contains(" lost") => "has a memory leak",
                    what if what.contains("uninitialised") => "uses a value that it never set",
                    _ => "has a bad memory access",
                };
                let lead = if is_accepted { "the output was right, but " } else { "" };
                let message = format!("{lead}it {kind}{}", self.describe(&error, ": "));
                let decision = Ruling::new(Verdict::Re, message);
                Ok(Attempt { facts: Facts { stderr: facts.stderr, ..attempt.facts }, decision })
            }
            _ if !is_accepted => Ok(attempt),
            // Valgrind may round a `long double` otherwise, so only how the run ended counts.
            _ if matches!(decision.verdict, Verdict::Ac | Verdict::Wa | Verdict::Pe)
                && facts.passed.is_none()
                && (facts.ending == attempt.facts.ending || facts.ending != Ending::Exited(1)) =>
            {
                Ok(attempt)
            }
            _ => {
                let complaint = tools::complaint(&facts, &limits(self.limits(case)));
                let failure = Failure::host(format!(
                    "its memory could not be checked: under valgrind it {complaint}"
                ));
                Err(failure.staff_hint(
                    "`memcheck` needs a valgrind that runs in the sandbox; try it on the reference with `judge run`",
                ))
            }
        }
    }
}
