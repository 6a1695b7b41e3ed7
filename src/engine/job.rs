//! What the engine is asked to judge.

use std::sync::Arc;
use std::time::Duration;

use super::Ready;
use super::prepare::TestLimits;
use crate::base::units::ByteSize;
use crate::compile::{BuildFor, UnsetMemory};
use crate::problem::Source;
use crate::record::{Journal, TestResult};

const LEAST_TRUSTED_TIME: Duration = Duration::from_secs(10);
/// Sanitizers take a few times the time and memory.
const DEBUG_SLOWDOWN: u32 = 5;
const DEBUG_MEMORY_GROWTH: f64 = 3.0;
const DEBUG_EXTRA_MEMORY: ByteSize = ByteSize::mib(512);

/// One submission to judge on one problem.
#[derive(Clone)]
pub struct Job {
    pub problem: Arc<Ready>,
    pub source: Source,
    /// What the record calls it.
    pub name: String,
    /// It is the teacher's own, and so exempt from the rules on what a source may hold.
    pub is_trusted: bool,
    pub debug: bool,
    pub unset_memory: UnsetMemory,
    /// Its score is a grade, so a result that could differ next time is put to the test.
    pub is_graded: bool,
    /// Each result keeps the output and stderr, accepted or not.
    pub shows_output: bool,
    pub stop: Stop,
    /// Each test that would be skipped is still given a moment to show a wrong answer or a crash.
    pub tries_skipped_tests: bool,
    /// Indices of tests to run before the others, in rising order.
    pub first: Vec<usize>,
    /// Lets it run to this multiple of the time limit, to see by how much it is too slow.
    pub headroom: f64,
    /// A lower time limit is raised to this.
    pub least_time_limit: Duration,
    /// Where to find earlier results, and to keep new ones.
    pub journal: Option<Arc<Journal>>,
}

/// When to skip tests that the problem's own scoring would have run.
#[derive(Clone)]
pub enum Stop {
    Never,
    /// After the first result that this accepts.
    After(Arc<dyn Fn(&TestResult) -> bool + Send + Sync>),
    /// Only where a test can no longer change the score.
    WhereScoreIsSettled,
}

impl Stop {
    pub fn at_first_failure() -> Self {
        Self::After(Arc::new(|test| test.verdict.is_failure()))
    }
}

impl Job {
    pub fn new(problem: &Arc<Ready>, source: Source) -> Self {
        Self {
            problem: Arc::clone(problem),
            name: source.to_string(),
            is_trusted: problem.package().is_reference(&source),
            source,
            debug: false,
            unset_memory: match problem.package().is_handout {
                true => UnsetMemory::Zeroed,
                false => UnsetMemory::default(),
            },
            is_graded: false,
            shows_output: false,
            stop: Stop::Never,
            tries_skipped_tests: false,
            first: Vec::new(),
            headroom: 1.0,
            least_time_limit: Duration::ZERO,
            journal: None,
        }
    }

    /// For a program whose answers are wanted, such as a brute force, however slow it is.
    pub fn trusted(problem: &Arc<Ready>, source: Source) -> Self {
        let package = problem.package();
        Self {
            name: package.name_of(&source),
            is_trusted: true,
            least_time_limit: package.limits.time.unwrap_or_default().max(LEAST_TRUSTED_TIME),
            ..Self::new(problem, source)
        }
    }

    /// As `grade` judges it.
    pub fn graded(self) -> Self {
        Self { is_graded: true, unset_memory: UnsetMemory::Zeroed, ..self }
    }

    pub(super) fn build_for(&self) -> BuildFor<'_> {
        BuildFor {
            problem: Some(self.problem.package()),
            is_trusted: self.is_trusted,
            debug: self.debug,
            unset_memory: self.unset_memory,
            console: self.problem.console(),
        }
    }

    /// A test's limits, as they hold for this job's program.
    pub(super) fn adjust(&self, mut limits: TestLimits, language: Option<&str>) -> TestLimits {
        limits.time = limits.time.max(self.least_time_limit);
        if let Some(allowance) = language.and_then(|id| self.problem.allowance(id)) {
            limits.time = allowance.time(limits.time);
            limits.memory = allowance.memory(limits.memory);
        }
        if self.debug {
            limits.time *= DEBUG_SLOWDOWN;
            limits.memory = limits.memory.times(DEBUG_MEMORY_GROWTH) + DEBUG_EXTRA_MEMORY;
        }
        limits
    }
}
