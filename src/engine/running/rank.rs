//! Ranks the recorded facts of a run into a verdict. Nothing here looks at the world.

use std::time::Duration;

use crate::base::message::{Message, Note};
use crate::base::units::{ByteSize, show_time};
use crate::base::verdict::Verdict;
use crate::sandbox::{Ending, Facts, Limit, Limits, Refusal};

/// Two busy programs side by side each take up to 16% more CPU time than alone.
pub const LOAD_BAND: f64 = 1.2;

/// Each signal's name and what it usually means.
const SIGNALS: &[(i32, &str, &str)] = &[
    (libc::SIGSEGV, "SIGSEGV", "segmentation fault: a bad pointer or an index out of range"),
    (
        libc::SIGABRT,
        "SIGABRT",
        "aborted: a failed assertion, an uncaught exception or a corrupt heap",
    ),
    (libc::SIGFPE, "SIGFPE", "arithmetic fault: an integer division or remainder by zero"),
    (
        libc::SIGILL,
        "SIGILL",
        "illegal instruction: often a function that ends without its `return`",
    ),
    (libc::SIGTRAP, "SIGTRAP", "trap: often a function that ends without its `return`"),
    (libc::SIGBUS, "SIGBUS", "bus error: a bad or misaligned memory access"),
    (libc::SIGPIPE, "SIGPIPE", "it wrote to a closed pipe"),
    (libc::SIGSYS, "SIGSYS", "the sandbox refused a system call; 32-bit programs are not run"),
    (libc::SIGKILL, "SIGKILL", "it killed itself"),
    (libc::SIGTERM, "SIGTERM", "terminated"),
    (libc::SIGALRM, "SIGALRM", "its own alarm went off"),
];
const FILE_ERRORS: &[&str] = &["Permission denied", "Read-only file system", "EACCES"];

/// The verdict and its reason if the run failed; `None` if its output is to be checked. Limits
/// outrank the ending, since our own kill is a signal too. `limits.cpu` is the time limit itself,
/// which the run may have been allowed to pass.
pub fn rank(
    facts: &Facts,
    limits: &Limits,
    out_of_memory: Option<&str>,
) -> Option<(Verdict, Message)> {
    let over_time = || {
        let (used, limit) = (show_time(facts.cpu), show_time(limits.cpu));
        let verb = if facts.ending == Ending::Stopped { "stopped after" } else { "used" };
        (Verdict::Tle, format!("{verb} {used} of CPU time; the limit is {limit}"))
    };
    let ran_out = out_of_memory.filter(|sign| facts.stderr.contains(sign));
    let (verdict, reason) = match facts.passed {
        Some(Limit::Memory) => {
            let mut reason =
                format!("reached {} of memory; the limit is {}", facts.memory, limits.memory);
            if facts.buffers > ByteSize::default() {
                reason +=
                    &format!(", and its pipes and sockets can hold {} of that", facts.buffers);
            }
            (Verdict::Mle, reason)
        }
        Some(Limit::Output) => {
            (Verdict::Ole, format!("printed more than the output limit of {}", limits.output))
        }
        Some(Limit::Disk) => {
            (Verdict::Ole, format!("wrote more than {} to files, or made too many", limits.disk))
        }
        Some(Limit::Processes) => (
            Verdict::Re,
            format!("went over the process limit of {} processes and threads", limits.processes),
        ),
        _ if facts.cpu > limits.cpu => over_time(),
        Some(Limit::Cpu) => over_time(),
        Some(Limit::Wall) => {
            let (wall, cpu) = (show_time(facts.wall), show_time(facts.cpu));
            let hint = "it was asleep, or waiting for input that never came";
            let reason = format!("stopped after {wall} of wall time, with {cpu} of CPU time");
            return Some((Verdict::Tle, Message::from(reason).hint(hint)));
        }
        None if facts.succeeded() => return None,
        None => match ran_out {
            Some(sign) => (
                Verdict::Mle,
                format!("ran out of memory under the limit of {} ({})", limits.memory, sign.trim()),
            ),
            None => (Verdict::Re, describe_ending(facts.ending)),
        },
    };
    Some((verdict, reason.into()))
}

pub fn describe_ending(ending: Ending) -> String {
    match ending {
        Ending::Exited(status) => format!("exited with status {status}"),
        Ending::Signalled(number) => match SIGNALS.iter().find(|(known, ..)| *known == number) {
            Some((_, name, meaning)) => format!("ended by signal {name} ({meaning})"),
            None => format!("ended by signal {number}"),
        },
        Ending::Stopped => "was stopped".to_owned(),
    }
}

/// How the sandbox may have had a part in a failure.
pub fn sandbox_hints(facts: &Facts, is_jvm: bool) -> Vec<Note> {
    // A JVM opens a socket whenever it opens a file channel, only to learn what the host has.
    let is_telling =
        |refusal: &&Refusal| **refusal != Refusal::Network || !is_jvm || !facts.succeeded();
    let refused: Vec<_> =
        facts.refused.iter().filter(is_telling).map(ToString::to_string).collect();
    if !refused.is_empty() {
        return vec![Note::for_anyone(format!("the sandbox refused {}", refused.join(" and ")))];
    }
    if facts.stderr.contains("Function not implemented") {
        return vec![Note::for_anyone("the sandbox refused a system call that it does not know")];
    }
    if !FILE_ERRORS.iter().any(|error| facts.stderr.contains(error)) {
        return Vec::new();
    }
    let rule = "the sandbox lets a program read only its input and its own files, and write only \
                in its working folder";
    vec![Note::for_anyone(rule), Note::for_staff("`readable` in config.toml adds paths")]
}

/// Whether other runs could have caused this one's verdict. One that was stopped beyond the band is
/// too slow under any load.
pub fn load_may_have_decided(facts: &Facts, time_limit: Duration) -> bool {
    facts.cpu > time_limit && facts.cpu <= time_limit.mul_f64(LOAD_BAND)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const MIB: ByteSize = ByteSize::mib(1);
    const LIMITS: Limits =
        Limits { cpu: SECOND, wall: SECOND, memory: MIB, output: MIB, disk: MIB, processes: 1 };

    fn facts(ending: Ending, passed: Option<Limit>, cpu_ms: u64) -> Facts {
        Facts { ending, passed, cpu: Duration::from_millis(cpu_ms), ..Facts::default() }
    }

    #[test]
    fn limits_outrank_the_ending() {
        let verdict = |facts| rank(&facts, &LIMITS, None).map(|(verdict, _)| verdict);
        let crash = Ending::Signalled(libc::SIGSEGV);
        assert_eq!(verdict(facts(Ending::Exited(0), None, 1000)), None);
        assert_eq!(verdict(facts(Ending::Exited(0), None, 1001)), Some(Verdict::Tle));
        assert_eq!(verdict(facts(Ending::Exited(0), Some(Limit::Memory), 5)), Some(Verdict::Mle));
        assert_eq!(verdict(facts(crash, Some(Limit::Output), 5)), Some(Verdict::Ole));
        assert_eq!(verdict(facts(crash, None, 1100)), Some(Verdict::Tle));
        assert_eq!(verdict(facts(crash, None, 5)), Some(Verdict::Re));
    }

    #[test]
    fn only_a_near_miss_is_tried_again() {
        let again = |facts| load_may_have_decided(&facts, SECOND);
        assert!(again(facts(Ending::Exited(0), None, 1100)));
        assert!(!again(facts(Ending::Exited(0), None, 900)));
        assert!(!again(facts(Ending::Stopped, Some(Limit::Cpu), 1201)));
        assert!(!again(facts(Ending::Stopped, Some(Limit::Wall), 2)));
    }
}
