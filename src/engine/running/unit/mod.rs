//! Runs a suite: one test file in one process, with a test's limits on each of its tests.
//!
//! After a crash or a passed limit, a new process goes on with the tests that are left. A suite
//! always runs from its start, so that no choice of tests changes a test's result.

mod doubts;
mod driver;
mod java_names;
mod leftovers;
mod listing;
mod process;
mod ruling;

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use super::{Attempt, Mode, Runner, rank};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::parallel::lock;
use crate::base::verdict::Verdict;
use crate::compile::Program;
use crate::compile::unit::{Harness, Tested};
use crate::engine::{Case, Engine, Ruling};
use crate::problem::{Package, Test, UnitTest};
use crate::record::TestResult;
use crate::sandbox::{self, Facts};
pub use doubts::Peers;
use process::Process;

/// Hears each result of one run of a suite, and tells whether that is enough.
pub type Listener<'a> = Box<dyn FnMut(&TestResult) -> bool + 'a>;

/// A problem's suites, built for one submission.
pub(super) struct Suites {
    pub(super) harness: Harness,
    /// By name, for callers that ask for one test at a time.
    known: Mutex<HashMap<String, TestResult>>,
}

/// One run of a suite, over however many processes.
struct Run<'r, 'a> {
    runner: &'r Runner<'a>,
    peers: &'r Peers<'r>,
    /// One of its tests. They all have the same limits.
    case: Case<'r>,
    tests: Vec<(&'r Test, &'r UnitTest)>,
    by_function: HashMap<&'r str, usize>,
    /// Indices of the tests that have no result yet.
    left: BTreeSet<usize>,
    /// The functions of the tests that a process has died of.
    fatal: Vec<&'r str>,
    listener: Listener<'r>,
    has_enough: bool,
    results: Vec<TestResult>,
    /// Of a test whose verdict other runs may have decided, if there is one.
    near_miss: Facts,
}

impl Engine {
    pub(super) fn suites(
        &self,
        package: &Package,
        program: &Program,
        language: Option<&str>,
    ) -> Result<Option<Suites>, Failure> {
        if package.unit_tests.files.is_empty() {
            return Ok(None);
        }
        let language = language
            .ok_or(Failure::submission("unit tests need the source code of a submission"))?;
        let workspace = &program.workspace;
        let tested = Tested { package, workspace, program: Some(program), language };
        let harness = self.alongside_others(|| self.builder.harness(tested))?;
        let has_only_suites = package.tests.iter().all(|it| it.unit.is_some());
        match harness.total_failure().filter(|_| has_only_suites) {
            Some(failure) => Err(failure.clone()),
            None => Ok(Some(Suites { harness, known: Mutex::default() })),
        }
    }
}

impl Runner<'_> {
    /// Runs the suite that `case` is in, until a listener has had enough. The results are in the
    /// order in which the tests ended.
    pub(in crate::engine) fn judge_suite<'r>(
        &self,
        case: Case,
        peers: &Peers,
        listen: &dyn Fn() -> Listener<'r>,
    ) -> Result<Vec<TestResult>, Interrupted> {
        let run = |runner: &Self, mode| {
            let mut run = Run::new(runner, peers, case, listen());
            run.finish(mode).map(|()| (run.results, run.near_miss))
        };
        match self.unaffected_by_host(case, run, |it| &it.1) {
            Ok((results, _)) => Ok(results),
            Err(failure) => {
                let failure = failure.unless_interrupted()?;
                let tests = self.job.problem.package().suite_of(case.test);
                Ok(tests.map(|(test, _)| TestResult::of_failure(test, failure.clone())).collect())
            }
        }
    }

    /// The result of one test, from a run of its whole suite that later calls share.
    pub(super) fn judge_in_suite(
        &self,
        case: Case,
        suites: &Suites,
    ) -> Result<TestResult, Interrupted> {
        let mut known = lock(&suites.known);
        if !known.contains_key(&case.test.name) {
            let peers = Peers::new(std::slice::from_ref(self.job));
            let results = self.judge_suite(case, &peers, &|| Box::new(|_| false))?;
            known.extend(results.into_iter().map(|it| (it.name.clone(), it)));
        }
        let lost = || TestResult::of_failure(case.test, Failure::host("it is in no suite"));
        Ok(known.get(&case.test.name).cloned().unwrap_or_else(lost))
    }
}

impl<'r, 'a> Run<'r, 'a> {
    fn new(
        runner: &'r Runner<'a>,
        peers: &'r Peers,
        case: Case<'r>,
        listener: Listener<'r>,
    ) -> Self {
        let tests: Vec<_> = runner.job.problem.package().suite_of(case.test).collect();
        Self {
            by_function: tests.iter().map(|it| it.1.function.as_str()).zip(0..).collect(),
            left: (0..tests.len()).collect(),
            runner,
            peers,
            case,
            tests,
            listener,
            fatal: Vec::new(),
            has_enough: false,
            results: Vec::new(),
            near_miss: Facts::default(),
        }
    }

    fn is_over(&self) -> bool {
        self.has_enough || self.left.is_empty()
    }

    fn finish(&mut self, mode: Mode) -> Result<(), Failure> {
        let Runner { engine, job, suites, .. } = self.runner;
        let (suites, test) = (suites.as_ref().zip(self.tests.first()))
            .ok_or(Failure::host("the unit tests were not built"))?;
        let suite = match suites.harness.suite(&job.problem.package().unit_tests, test.1.file) {
            Err(Failure { blame: Blame::Submission, message }) => {
                let ruling = Ruling::new(Verdict::Ce, message);
                return self.settle_all(|_| true, &Facts::default(), &Ok(ruling));
            }
            suite => suite?,
        };
        let headroom = match mode {
            Mode::Headroom(headroom) => headroom,
            Mode::Memcheck => 1.0,
        };
        while !self.is_over() {
            let mut slot: sandbox::Slot =
                engine.builder.sandbox.slot(&suite.launch.program.view)?;
            suite.lay(&mut slot)?;
            let mut is_fresh = true;
            while let Some(leftovers) = Process::run(self, &mut slot, suite, headroom, is_fresh)? {
                // A run can lock the judge out of a folder. Then the next process gets a new one.
                if leftovers.sweep(&mut slot).and_then(|()| suite.restore(&mut slot)).is_err() {
                    break;
                }
                is_fresh = false;
            }
        }
        Ok(())
    }

    fn settle(
        &mut self,
        test: usize,
        facts: Facts,
        ruling: Result<Ruling, Failure>,
    ) -> Result<(), Failure> {
        if rank::load_may_have_decided(&facts, self.runner.limits(self.case).cpu) {
            self.near_miss = facts.clone();
        }
        let case = Case { test: self.tests[test].0, ..self.case };
        let result =
            self.runner.result_of(case, ruling.map(|decision| Attempt { facts, decision }))?;
        self.has_enough |= (self.listener)(&result);
        self.left.remove(&test);
        self.results.push(result);
        Ok(())
    }

    /// Gives one result to each test that is left and whose function `is_meant`.
    fn settle_all(
        &mut self,
        is_meant: impl Fn(&str) -> bool,
        facts: &Facts,
        ruling: &Result<Ruling, Failure>,
    ) -> Result<(), Failure> {
        let left = self.left.iter().copied();
        let meant: Vec<_> = left.filter(|&it| is_meant(&self.tests[it].1.function)).collect();
        meant.into_iter().try_for_each(|test| self.settle(test, facts.clone(), ruling.clone()))
    }
}
