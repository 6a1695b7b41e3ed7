//! One run with an interactor, and whose failure decides it.

use super::{Attempt, Mode, Runner, dialogue};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::units::show_time;
use crate::base::verdict::Verdict;
use crate::engine::checking::CheckerRun;
use crate::engine::{Case, Ruling};
use crate::problem::Protocol;
use crate::sandbox::{self, Facts};

impl Runner<'_> {
    /// In order: the interactor's own failure, its rejection if that came first, the submission's
    /// failure, and then whatever the interactor says.
    pub(super) fn converse(
        &self,
        case: Case,
        interactor: &mut CheckerRun,
        mode: Mode,
    ) -> Result<Attempt, Failure> {
        let (mut slot, command, limits) = self.set_up(case, mode)?;
        self.protect_folder(case, &mut slot)?;
        let (its_command, accepting) = (interactor.command(), interactor.accepting_statuses());
        let rejects =
            |facts: &Facts| !facts.exit_code().is_some_and(|status| accepting.contains(&status));
        let outcome = dialogue::run(
            (&mut slot, command),
            (&mut interactor.slot, its_command),
            self.engine.cancel(),
            rejects,
        )?;

        let facts = outcome.submission;
        let own_failure = self.own_failure(case, &facts, &limits);
        let mut decision = if outcome.was_flooded {
            let message =
                format!("the dialogue was not over after {}", show_time(outcome.interactor.wall));
            let flooded = Message::from(message)
                .hint("it sent more than the interactor could answer in that time");
            own_failure
                .filter(|it| it.verdict != Verdict::Tle)
                .unwrap_or(Ruling::new(Verdict::Tle, flooded))
        } else {
            let said = interactor.decide(&outcome.interactor, "", &outcome.last_sent[..])?;
            let rejected_first = outcome.interactor_ended_first && rejects(&outcome.interactor);
            match own_failure.filter(|_| !rejected_first || said.verdict == Verdict::Ac) {
                Some(failure) if facts.passed == Some(sandbox::Limit::Wall) => Ruling {
                    message: failure.message.hint("flush the output after each line"),
                    ..failure
                },
                failure => failure.unwrap_or(said),
            }
        };
        decision.evidence.dialogue = outcome.transcript;
        // In the ICPC format even a sample's input is for the interactor alone.
        decision.evidence.is_input_secret = matches!(interactor.protocol(), Protocol::Icpc { .. });
        Ok(Attempt { facts, decision })
    }
}
