//! Finds the level that works on this host, by running a real program.
//!
//! Before that, its supervisor tries each mechanism that the level relies on. It does without one
//! that fails if the level still holds, and otherwise gives the reason.

use std::path::Path;
use std::time::Duration;

use super::slot::Supervisor;
use super::{
    Addresses, Command, Error, Level, Limits, PROBE_COMMAND, Sandbox, Scrutiny, Slot, View,
};
use crate::base::units::ByteSize;

/// It is in every view, so the first slot that is needed can serve for the trial too.
const SYSTEM_PROGRAM: &str = "/bin/true";
const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(30),
    memory: ByteSize::mib(256),
    output: ByteSize::mib(1),
    disk: ByteSize::mib(1),
    processes: 16,
};

#[derive(Clone, Debug)]
pub struct Findings {
    pub level: Level,
    /// The better levels that did not work, and why.
    pub passed_over: Vec<(Level, String)>,
    /// Why `level` does not work either, when there is none left to try.
    pub failure: Option<String>,
}

impl Findings {
    pub(super) fn usable_level(&self) -> Result<Level, Error> {
        let Some(cause) = self.failure.clone() else { return Ok(self.level) };
        let advice = match self.level {
            Level::Full => {
                "It needs Linux with user namespaces allowed. Try --sandbox basic or auto."
            }
            Level::Basic => "It needs Linux 5.13 or later with Landlock on. Try --sandbox auto.",
            Level::None => "Check that the judge can run itself and that TMPDIR is writable.",
        };
        Err(Error::Unavailable { level: self.level, cause, advice })
    }
}

/// Tries the wanted level, or each from the best down. `started` is a supervisor for `view` at the
/// first of these, if one has been started already; whichever works is left in the pool.
pub(super) fn probe(
    sandbox: &Sandbox,
    view: &View,
    mut started: Option<Result<Supervisor, Error>>,
) -> Findings {
    let mut findings =
        Findings { level: sandbox.best_level(), passed_over: Vec::new(), failure: None };
    let (words, view) = if Path::new(SYSTEM_PROGRAM).is_file() {
        (vec![SYSTEM_PROGRAM.into()], view.clone())
    } else {
        started = None;
        (vec![sandbox.binary().into(), PROBE_COMMAND.into()], sandbox.view([sandbox.binary()], []))
    };
    let command = Command {
        words,
        env: Vec::new(),
        limits: LIMITS,
        scrutiny: Scrutiny::Usual,
        addresses: Addresses::Random,
        feeding: super::Feeding::Whole,
    };
    loop {
        let mut attempt = || {
            let start = || Supervisor::start(sandbox, findings.level, &view);
            try_out(Slot::new(sandbox, started.take().unwrap_or_else(start)?), &command)
        };
        // A trial that the host killed says nothing about the level.
        let outcome = attempt().or_else(|error| match error {
            Error::Disturbed(_) | Error::Io(_) => attempt(),
            other => Err(other),
        });
        let cause = match outcome {
            // After an interruption nothing runs, at any level.
            Ok(()) | Err(Error::Interrupted) => return findings,
            Err(error) => error.to_string(),
        };
        let weaker = match (sandbox.wanted, findings.level) {
            (None, Level::Full) => Level::Basic,
            (None, Level::Basic) => Level::None,
            _ => return Findings { failure: Some(cause), ..findings },
        };
        findings.passed_over.push((std::mem::replace(&mut findings.level, weaker), cause));
    }
}

fn try_out(mut slot: Slot, command: &Command) -> Result<(), Error> {
    let facts = slot.run(command, None, None)?;
    if facts.succeeded() {
        return Ok(());
    }
    slot.discard();
    Err(Error::Setup(format!("a trial run ended as {:?} {}", facts.ending, facts.stderr.trim())))
}
