//! Hands out one job's tests and keeps their results. It runs nothing and reads no file.

mod suite;
#[cfg(test)]
mod tests;

use super::scoring::Skips;
use super::{Job, Stop};
use crate::base::order::Order;
use crate::base::verdict::Verdict;
use crate::record::{STOPPED_EARLY, TestResult};
pub use suite::SuiteTurn;

/// A test to run. A unit test stands for its whole suite.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub test: usize,
    /// It would be skipped, so it gets only a moment.
    pub is_brief: bool,
    position: usize,
}

pub struct TestQueue<'a> {
    job: &'a Job,
    /// Indices of tests, in the order in which they start.
    order: Vec<usize>,
    started: usize,
    /// How far [`Self::next_visible`] has got.
    visible_started: usize,
    running: usize,
    /// By test: results of earlier runs, which are taken when their turn comes.
    reusable: Vec<Option<TestResult>>,
    /// By test.
    results: Vec<Option<TestResult>>,
    /// By test: it was handed out with its suite.
    is_taken: Vec<bool>,
    /// Positions in `order` after this one are not run.
    last: usize,
    skips: Skips<'a>,
    /// Set once the skipped tests are being tried: what they have shown.
    brief: Option<Vec<(usize, TestResult)>>,
}

impl<'a> TestQueue<'a> {
    pub fn new(job: &'a Job, reusable: Vec<Option<TestResult>>) -> Self {
        let count = job.problem.test_count();
        let mut order: Vec<_> = (0..count).collect();
        order.order_by_key(|test| job.first.binary_search(test).is_err());
        let skips = Skips::new(job.problem.scoring(), count, &job.stop);
        let results = vec![None; count];
        Self {
            job,
            order,
            started: 0,
            visible_started: 0,
            running: 0,
            reusable,
            results,
            is_taken: vec![false; count],
            last: count,
            skips,
            brief: None,
        }
    }

    /// The next test that has to be run, once those that need not are out of the way.
    pub fn peek(&mut self) -> Option<Turn> {
        let is_brief = self.brief.is_some();
        while let Some(&test) = self.order.get(self.started).filter(|_| self.started <= self.last) {
            let turn = Turn { test, is_brief, position: self.started };
            if self.is_open(test) && (is_brief || self.skips.reason(test).is_none()) {
                match self.reusable.get_mut(test).and_then(Option::take) {
                    Some(result) if !is_brief => self.keep(turn, result),
                    _ => return Some(turn),
                }
            }
            self.started += 1;
        }
        if self.job.tries_skipped_tests && !is_brief && self.is_idle() {
            self.drop_what_ran_ahead();
            (self.started, self.last, self.brief) = (0, self.order.len(), Some(Vec::new()));
            self.is_taken.fill(false);
            return self.peek();
        }
        None
    }

    fn is_open(&self, test: usize) -> bool {
        self.results[test].is_none() && !self.is_taken[test]
    }

    pub fn next(&mut self) -> Option<Turn> {
        let turn = self.peek()?;
        self.started += 1;
        self.running += 1;
        Some(turn)
    }

    /// Hands out the visible tests ahead of their turn, which changes no result. All that it hands
    /// out must be recorded before [`Self::peek`] or [`Self::next`] is called again.
    pub fn next_visible(&mut self) -> Option<Turn> {
        while self.visible_started < self.order.len().min(self.last.saturating_add(1)) {
            let position = self.visible_started;
            self.visible_started += 1;
            let turn = Turn { test: self.order[position], is_brief: false, position };
            if self.job.problem.case(turn.test).test.visible
                && self.is_open(turn.test)
                && self.skips.reason(turn.test).is_none()
            {
                let Some(result) = self.reusable.get_mut(turn.test).and_then(Option::take) else {
                    self.running += 1;
                    return Some(turn);
                };
                self.keep(turn, result);
            }
        }
        None
    }

    pub fn record(&mut self, turn: Turn, result: TestResult) {
        self.running -= 1;
        self.note(turn, result);
    }

    fn note(&mut self, turn: Turn, result: TestResult) {
        match &mut self.brief {
            // Running out of so short a time shows nothing.
            Some(brief) => {
                brief.extend((result.verdict != Verdict::Tle).then_some((turn.test, result)))
            }
            None => self.keep(turn, result),
        }
    }

    fn keep(&mut self, turn: Turn, result: TestResult) {
        match &self.job.stop {
            Stop::After(stops) if stops(&result) => self.last = self.last.min(turn.position),
            // A stop may yet drop this result, so it must not skip any test now.
            Stop::After(_) => {}
            Stop::Never | Stop::WhereScoreIsSettled => self.skips.record(turn.test, &result),
        }
        self.results[turn.test] = Some(result);
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }

    /// Some tests ran only because workers were ahead of a failure. Without their results, the
    /// number of workers changes nothing.
    fn drop_what_ran_ahead(&mut self) {
        for &test in self.order.iter().skip(self.last.saturating_add(1)) {
            self.results[test] = None;
        }
        for (test, result) in self.results.iter().enumerate() {
            result.iter().for_each(|result| self.skips.record(test, result));
        }
        for (test, result) in self.results.iter_mut().enumerate() {
            result.take_if(|_| self.skips.reason(test).is_some());
        }
    }

    /// One result for each test, in test order; and the brief results that the scoring leaves out.
    pub fn into_results(mut self) -> (Vec<TestResult>, Vec<(usize, TestResult)>) {
        let mut brief = self.brief.take().unwrap_or_default();
        brief.order_by_key(|(test, _)| *test);
        for (test, result) in &brief {
            self.results[*test] = Some(result.clone());
        }
        self.drop_what_ran_ahead();
        brief.retain(|(test, _)| self.results[*test].is_none());
        let cases = self.job.problem.cases().enumerate();
        let results = self.results.into_iter().zip(cases).map(|(result, (index, case))| {
            let result = result.unwrap_or_else(|| {
                let reason = self.skips.reason(index).unwrap_or(STOPPED_EARLY.into());
                TestResult::new(&case.test.name, Verdict::Skip, reason)
            });
            let hint = case
                .test
                .hint
                .clone()
                .filter(|_| result.verdict.is_failure() && result.verdict != Verdict::Je);
            let (title, bonus) = (case.test.title.clone(), case.test.is_bonus);
            TestResult { visible: case.test.visible, title, hint, bonus, ..result }
        });
        (results.collect(), brief)
    }
}
