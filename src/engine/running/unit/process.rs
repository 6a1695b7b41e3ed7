//! Follows one process of a suite, and charges each stretch of it to a test or to none.

use std::time::Duration;

use super::driver::{Driver, News};
use super::leftovers::Leftovers;
use super::{Run, ruling};
use crate::base::failure::Failure;
use crate::base::verdict::Verdict;
use crate::compile::unit::Suite;
use crate::compile::unit::protocol::{Outcome, OutcomeKind, Report};
use crate::engine::Ruling;
use crate::engine::running::rank;
use crate::sandbox::{self, Facts, Lap, Limit, Limits, Refusal, Slot};

const FORGED: &str = "it wrote to the judge's own socket, or closed it";
const NOT_RUN: &str = "the test was not found when its file was loaded with this submission";

pub struct Process<'p, 'r, 'a> {
    run: &'p mut Run<'r, 'a>,
    driver: Driver<'p, 'a>,
    stage: Stage,
    /// What a test's verdict is measured against, and where it is stopped.
    limits: Limits,
    with_headroom: Limits,
    /// For all that is no test's own work: loading, a class's set-up, a library's import.
    for_overhead: Limits,
    leftovers: Leftovers,
    /// Of the run's results, those of earlier processes.
    earlier_results: usize,
}

enum Stage {
    Loading,
    BetweenTests,
    /// With what it used before its last pause, and what its pauses took.
    InTest {
        test: usize,
        used: Facts,
        paused: Box<Facts>,
        is_paused: bool,
    },
}

/// Why a process cannot go on.
enum End {
    /// No test is left, or none is wanted.
    Finished,
    /// The last test is to be tried in a new process, or has left this one in no state to go on.
    Spoilt,
    Died(Facts),
    Forged,
    Aborted(Outcome),
}

/// The class of `Rules.test_open`, if it has one.
fn class_of(function: &str) -> &str {
    function.split('[').next().and_then(|it| it.rsplit_once('.')).map_or("", |it| it.0)
}

fn less(limits: Limits, used: &Facts) -> Limits {
    let charged = used.wall.saturating_sub(used.waited);
    Limits {
        cpu: limits.cpu.saturating_sub(used.cpu),
        wall: limits.wall.saturating_sub(charged),
        ..limits
    }
}

/// The facts of two laps as those of one.
fn joined(earlier: Facts, mut later: Facts) -> Facts {
    later.cpu += earlier.cpu;
    later.wall += earlier.wall;
    later.waited += earlier.waited;
    later.memory = later.memory.max(earlier.memory);
    // Only its end is ever shown.
    later.stderr = if later.stderr.is_empty() { earlier.stderr } else { later.stderr };
    later.refused.extend(earlier.refused);
    later.refused.dedup();
    later
}

impl<'p, 'r, 'a> Process<'p, 'r, 'a> {
    /// Gives what it has left in its folder, if another process is to go on there.
    pub fn run(
        run: &'p mut Run<'r, 'a>,
        slot: &'p mut Slot<'a>,
        suite: Suite,
        headroom: f64,
        is_folder_fresh: bool,
    ) -> Result<Option<Leftovers>, Failure> {
        let (engine, limits) = (run.runner.engine, run.runner.limits(run.case));
        let framework = engine.builder.framework(suite.file.framework);
        let limits = Limits { memory: limits.memory + framework.extra_memory.0, ..limits };
        let extra = framework.start_time.0;
        let for_overhead = Limits { cpu: limits.cpu + extra, wall: limits.wall + extra, ..limits };
        let with_headroom = Limits { cpu: limits.cpu.mul_f64(headroom), ..limits };
        let laps = u32::try_from(run.left.len() * 3 + 2).unwrap_or(u32::MAX);
        let all = |it: Duration| it.mul_f64(headroom.max(1.0)).saturating_mul(laps);
        let whole = Limits { cpu: all(for_overhead.cpu), wall: all(for_overhead.wall), ..limits };

        let mut leftovers = Leftovers::default();
        leftovers.keep(slot);
        let tests = run.left.iter().map(|&it| ("test", run.tests[it].1.function.as_str()));
        let tests = tests.chain(run.fatal.iter().map(|&it| ("fatal", it)));
        let plan: Vec<_> = [("action", "run")].into_iter().chain(tests).collect();
        let driver = Driver::start(engine, slot, suite, &plan, [whole, for_overhead])?;
        let (stage, earlier_results) = (Stage::Loading, run.results.len());
        let mut process = Self {
            run,
            driver,
            stage,
            limits,
            with_headroom,
            for_overhead,
            leftovers,
            earlier_results,
        };

        let end = process.follow()?;
        let stopped = process.driver.stop();
        let is_full = matches!(&end, End::Died(facts) if facts.passed == Some(Limit::Disk));
        let has_loaded = !matches!(process.stage, Stage::Loading);
        // What an earlier process left may be why the file cannot be loaded again.
        let is_spoilt_by_folder = !has_loaded && !is_folder_fresh;
        let has_failed =
            |run: &Run| run.results[earlier_results..].iter().any(|it| it.verdict != Verdict::Ac);
        let (last_lap, disturbance) = match stopped {
            Err(sandbox::Error::Disturbed(cause)) => (Facts::default(), Some(cause)),
            stopped => (stopped?, None),
        };
        let disturbance =
            disturbance.or(if let End::Died(it) = &end { it.disturbance } else { None });
        if !is_spoilt_by_folder {
            process.charge(end, last_lap)?;
        }
        if let Some(cause) = disturbance.filter(|_| has_failed(process.run)) {
            return Err(cause.into());
        }
        let may_stay = !process.run.is_over() && !is_full && !is_spoilt_by_folder;
        Ok(may_stay.then_some(process.leftovers))
    }

    fn follow(&mut self) -> Result<End, Failure> {
        // The framework's own start leaves the file its whole allowance.
        if let Lap::Last(facts) = self.driver.lap(self.for_overhead)? {
            return Ok(End::Died(facts));
        }
        while !self.run.is_over() {
            let end = match self.driver.next()? {
                News::Said(report) => self.hear(report)?,
                News::Forged => Some(End::Forged),
                News::Ended(facts) => Some(End::Died(facts)),
            };
            if let Some(end) = end {
                return Ok(end);
            }
        }
        Ok(End::Finished)
    }

    fn hear(&mut self, report: Report) -> Result<Option<End>, Failure> {
        let find = |name: &str| {
            self.run.by_function.get(name).copied().filter(|it| self.run.left.contains(it))
        };
        let (named, next_limits) = match (&report, &self.stage) {
            (Report::Abort(outcome), _) => return Ok(Some(End::Aborted(outcome.clone()))),
            (Report::Done, Stage::Loading | Stage::BetweenTests) => return Ok(Some(End::Finished)),
            (Report::Loaded, Stage::Loading) => (None, self.for_overhead),
            (Report::Start(name), Stage::BetweenTests) if find(name).is_some() => {
                (find(name), self.with_headroom)
            }
            (Report::End(name, _), Stage::Loading | Stage::BetweenTests)
                if find(name).is_some() =>
            {
                (find(name), self.for_overhead)
            }
            (Report::End(name, _), Stage::InTest { test, .. }) if find(name) == Some(*test) => {
                (Some(*test), self.for_overhead)
            }
            (Report::Pause, Stage::InTest { paused, is_paused: false, .. }) => {
                (None, less(self.for_overhead, paused))
            }
            (Report::Resume, Stage::InTest { used, is_paused: true, .. }) => {
                (None, less(self.with_headroom, used))
            }
            _ => return Ok(Some(End::Forged)),
        };
        let lap = match self.driver.lap(next_limits)? {
            Lap::GoesOn(lap) => lap,
            Lap::Last(facts) => return Ok(Some(End::Died(facts))),
        };
        match (report, named) {
            (Report::Start(name), Some(test)) => {
                self.driver.take_output()?;
                self.leftovers.before_test(self.driver.slot, class_of(&name));
                let (used, paused) = Default::default();
                self.stage = Stage::InTest { test, used, paused, is_paused: false };
            }
            (Report::End(_, outcome), Some(test)) => return self.end(test, &outcome, lap),
            (Report::Loaded, _) => {
                self.leftovers.after_loading(self.driver.slot);
                self.stage = Stage::BetweenTests;
            }
            _ => {
                if let Stage::InTest { used, paused, is_paused, .. } = &mut self.stage {
                    let sum = if *is_paused { paused.as_mut() } else { used };
                    *sum = joined(std::mem::take(sum), lap);
                    *is_paused = !*is_paused;
                }
            }
        }
        Ok(None)
    }

    fn has_ended_a_test(&self) -> bool {
        self.run.results.len() > self.earlier_results
    }

    fn end(&mut self, test: usize, outcome: &Outcome, lap: Facts) -> Result<Option<End>, Failure> {
        let is_out_of_memory = outcome.kind == OutcomeKind::Memory;
        // Earlier tests may hold the memory.
        if is_out_of_memory && self.has_ended_a_test() {
            return Ok(Some(End::Spoilt));
        }
        let mut facts = match &mut self.stage {
            Stage::InTest { used, .. } => {
                let facts = joined(std::mem::take(used), lap);
                self.stage = Stage::BetweenTests;
                self.leftovers.keep(self.driver.slot);
                facts
            }
            _ => Facts { cpu: Duration::ZERO, wall: Duration::ZERO, ..lap },
        };
        facts.ending = sandbox::Ending::Exited(0);
        let ruling = match self.run.runner.own_failure(self.run.case, &facts, &self.limits) {
            Some(too_slow) => Ok(too_slow),
            None => self.ruling_of(outcome, self.run.tests[test].1.points, &mut facts),
        };
        let ruling = self.with_output(ruling, &mut facts, outcome.student_message.is_none())?;
        self.run.settle(test, facts, ruling)?;
        Ok(is_out_of_memory.then_some(End::Spoilt))
    }

    fn ruling_of(
        &self,
        outcome: &Outcome,
        points: Option<f64>,
        facts: &mut Facts,
    ) -> Result<Ruling, Failure> {
        let runner = self.run.runner;
        let message = runner.program.in_users_terms(&outcome.message);
        let outcome = Outcome { message, ..outcome.clone() };
        if ruling::wanted_input(&outcome) {
            // The usual hint for this error is about a test's input.
            facts.stderr.clear();
        }
        match self.run.peers.fault_in(runner.engine, runner.job, &outcome) {
            Some(failure) => Err(failure),
            None => ruling::of_outcome(&outcome, points),
        }
    }

    fn with_output(
        &mut self,
        mut ruling: Result<Ruling, Failure>,
        facts: &mut Facts,
        may_show: bool,
    ) -> Result<Result<Ruling, Failure>, Failure> {
        // The JVM tries a socket whenever it opens a file channel.
        facts.refused.retain(|it| *it != Refusal::Network || !self.run.runner.program.is_jvm);
        let output = self.driver.take_output()?;
        match &mut ruling {
            Ok(ruling) if may_show && ruling.verdict != Verdict::Ac => {
                ruling.evidence.actual = Some(output);
            }
            _ if may_show => {}
            _ => facts.stderr.clear(),
        }
        Ok(ruling)
    }

    /// Gives a result to the tests that the process's end costs.
    fn charge(&mut self, end: End, last_lap: Facts) -> Result<(), Failure> {
        let stage = std::mem::replace(&mut self.stage, Stage::BetweenTests);
        let (mut facts, has_died) = match &end {
            End::Spoilt => return Ok(()),
            // A framework may give up early, so a new process looks for what is left.
            End::Finished if self.run.is_over() || self.has_ended_a_test() => return Ok(()),
            End::Died(facts) => (facts.clone(), true),
            _ => (Facts { ending: sandbox::Ending::Exited(0), ..last_lap }, false),
        };
        let is_crowded_out = matches!(facts.passed, Some(Limit::Memory | Limit::Processes));
        let is_between = matches!(stage, Stage::BetweenTests);
        let (only, limits, context) = match stage {
            // Earlier tests may hold the memory or the processes.
            _ if has_died && is_crowded_out && self.has_ended_a_test() => return Ok(()),
            Stage::InTest { test, used, is_paused: false, .. } => {
                facts = joined(used, facts);
                (Some(test), self.limits, "")
            }
            Stage::InTest { test, .. } => (Some(test), self.for_overhead, "during an import: "),
            Stage::Loading => (None, self.for_overhead, "while the tests were loaded: "),
            Stage::BetweenTests => (None, self.for_overhead, "while the test was set up: "),
        };
        let ruling = match &end {
            End::Aborted(outcome) => {
                let ruling = self.ruling_of(outcome, None, &mut facts);
                let ruling =
                    self.with_output(ruling, &mut facts, outcome.student_message.is_none())?;
                (facts.cpu, facts.wall) = Default::default();
                return self.run.settle_all(|_| true, &facts, &ruling);
            }
            End::Finished => {
                let ruling = Ok(Ruling::new(Verdict::Re, NOT_RUN));
                return self.run.settle_all(|_| true, &facts, &ruling);
            }
            // A tear-down may have failed, which is not the next test's doing.
            _ if is_between && self.has_ended_a_test() => return Ok(()),
            End::Died(_) => {
                let own = self.run.runner.own_failure(self.run.case, &facts, &limits);
                own.unwrap_or_else(|| {
                    ruling::of_early_exit(&rank::describe_ending(facts.ending), "")
                })
            }
            End::Forged | End::Spoilt => Ruling::new(Verdict::Re, FORGED),
        };
        let ruling = Ruling { message: ruling.message.after(context), ..ruling };
        let ruling = self.with_output(Ok(ruling), &mut facts, true)?;
        self.run.fatal.extend(only.map(|it| self.run.tests[it].1.function.as_str()));
        let first = self.run.left.first().copied().filter(|_| is_between);
        let class = first.map_or("", |it| class_of(&self.run.tests[it].1.function));
        match only.or(first.filter(|_| class.is_empty())) {
            Some(test) => self.run.settle(test, facts, ruling),
            None => self.run.settle_all(|it| !is_between || class_of(it) == class, &facts, &ruling),
        }
    }
}
