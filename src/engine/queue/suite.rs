//! A suite is handed out whole, since its tests share a process.

use std::collections::HashMap;

use super::{TestQueue, Turn};
use crate::base::verdict::Verdict;
use crate::engine::running::Listener;
use crate::engine::scoring::Skips;
use crate::engine::{Job, Stop};
use crate::record::TestResult;

/// The job's tests of one suite.
pub struct SuiteTurn<'a> {
    job: &'a Job,
    /// In the queue's order.
    turns: Vec<Turn>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> TestQueue<'a> {
    /// Takes the rest of the suite, if the turn that was just handed out is a unit test's.
    pub fn take_suite(&mut self, turn: Turn) -> Option<SuiteTurn<'a>> {
        let job = self.job;
        let file_of = |test: usize| Some(job.problem.case(test).test.unit.as_ref()?.file);
        let file = file_of(turn.test)?;
        let all =
            self.order.iter().enumerate().map(|(position, &test)| Turn { test, position, ..turn });
        let is_wanted = |test: usize| !turn.is_brief || self.results[test].is_none();
        let turns: Vec<_> =
            all.filter(|it| file_of(it.test) == Some(file) && is_wanted(it.test)).collect();
        turns.iter().for_each(|it| self.is_taken[it.test] = true);
        let names = turns.iter().map(|it| job.problem.case(it.test).test.name.as_str());
        Some(SuiteTurn { job, by_name: names.zip(0..).collect(), turns })
    }

    pub fn record_suite(&mut self, results: Vec<(Turn, TestResult)>) {
        self.running -= 1;
        results.into_iter().for_each(|(turn, result)| self.note(turn, result));
    }
}

impl SuiteTurn<'_> {
    /// Has had enough once no test is left that the queue could ask for.
    pub fn listener(&self) -> Listener<'_> {
        let Self { job, turns, by_name } = self;
        let mut skips = Skips::new(job.problem.scoring(), job.problem.test_count(), &job.stop);
        // By turn: whether its result ends the job.
        let (mut stops, mut settled) = (vec![None; turns.len()], 0);
        Box::new(move |result| {
            if let Some(&index) = by_name.get(result.name.as_str()) {
                stops[index] = Some(match &job.stop {
                    _ if turns[index].is_brief => result.verdict == Verdict::Tle,
                    Stop::After(stops) => stops(result),
                    Stop::Never | Stop::WhereScoreIsSettled => {
                        skips.record(turns[index].test, result);
                        false
                    }
                });
            }
            while let Some(turn) = turns.get(settled) {
                match stops[settled] {
                    Some(true) => return true,
                    None if skips.reason(turn.test).is_none() => return false,
                    _ => settled += 1,
                }
            }
            true
        })
    }

    /// Leaves out the results of tests that ran only because others follow them.
    pub fn wanted(&self, results: Vec<TestResult>) -> Vec<(Turn, TestResult)> {
        let with_turn =
            |it: TestResult| Some((self.turns[*self.by_name.get(it.name.as_str())?], it));
        results.into_iter().filter_map(with_turn).collect()
    }
}
