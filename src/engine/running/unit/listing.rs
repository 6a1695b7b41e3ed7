//! Has a problem's suites listed by their frameworks.

use std::time::Duration;

use super::driver::{Driver, News};
use crate::base::failure::Failure;
use crate::compile::unit::protocol::{Outcome, OutcomeKind, Report};
use crate::compile::unit::{Harness, Tested};
use crate::engine::Engine;
use crate::engine::running::tools;
use crate::problem::{Listed, MOST_TESTS};
use crate::sandbox::Limits;

const LISTING_TIME: Duration = Duration::from_secs(60);

impl Engine {
    pub(in crate::engine) fn ask_frameworks(&self, tested: Tested) -> Result<Vec<Listed>, Failure> {
        let harness = self.builder.harness(tested)?;
        let files: Vec<_> = tested.package.unit_tests.suites().map(|it| it.0).collect();
        let lists = self.in_parallel(&files, |&file| self.list_suite(tested, &harness, file));
        harness.launches().for_each(|it| self.builder.sandbox.retire(&it.program.view));
        Ok(lists.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn list_suite(
        &self,
        tested: Tested,
        harness: &Harness,
        file: usize,
    ) -> Result<Vec<Listed>, Failure> {
        let suite = harness.suite(&tested.package.unit_tests, file)?;
        let limits =
            Limits { cpu: LISTING_TIME, wall: LISTING_TIME, ..self.tool_limits(tested.package) };
        let mut slot = self.builder.sandbox.slot(&suite.launch.program.view)?;
        suite.lay(&mut slot)?;
        let mut plan = vec![("action", "list")];
        plan.extend(tested.program.is_none().then_some(("stand_in", "1")));
        let mut driver = Driver::start(self, &mut slot, suite, &plan, [limits; 2])?;
        let mut listed = Vec::new();
        let cannot_load = |cause: &str| {
            let cause = tested.program.map_or(cause.into(), |it| it.in_users_terms(cause));
            Failure::problem(format!("{} cannot be loaded:\n{cause}", suite.file.name))
        };
        let ending = loop {
            break match driver.next()? {
                News::Said(Report::Listed(test)) if listed.len() <= MOST_TESTS => {
                    listed.push(Listed { file, ..test });
                    continue;
                }
                News::Said(Report::Loaded) => continue,
                News::Said(Report::Done | Report::Listed(_)) => Ok(()),
                News::Said(Report::Abort(Outcome { kind, message, lacks_module, .. })) => {
                    let context =
                        if kind == OutcomeKind::Skipped { "it skips itself: " } else { "" };
                    let failure = cannot_load(&format!("{context}{message}"));
                    Err(match lacks_module {
                        Some(module) => super::doubts::with_advice(failure, &module),
                        None if tested.program.is_none() && kind == OutcomeKind::Error => failure
                            .staff_hint(
                                "If it needs a real solution while it is imported, put one in \
                                 solutions/accepted/.",
                            ),
                        None => failure,
                    })
                }
                News::Said(_) | News::Forged => Err(cannot_load("it wrote to the judge's socket")),
                News::Ended(facts) => {
                    Err(cannot_load(&format!("it {}", tools::complaint(&facts, &limits))))
                }
            };
        };
        let _ = driver.stop();
        ending.map(|()| listed)
    }
}
