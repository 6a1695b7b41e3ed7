//! Judges submissions. [`Engine::prepare`] makes a package ready; then the engine schedules each
//! job's tests, ranks each run's facts into a verdict, and scores. Every command judges through here.

mod checking;
mod job;
mod prepare;
mod queue;
mod remarks;
mod reuse;
mod running;
mod schedule;
mod scoring;
mod setup;
pub mod shard;
mod steady;
mod submission;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::Instant;

use crate::base::cancel::{Cancel, Interrupted};
use crate::base::failure::Failure;
use crate::base::verdict::Verdict;
use crate::compile::{Builder, Program, Toolchains};
use crate::language::lexer::Syntax;
use crate::problem::Source;
use crate::record::{SubmissionResult, TestResult};
use crate::sandbox::{self, Level};
pub use checking::{Checking, Ruling, Validation, ValidatorOutcome, Validators};
pub use checking::{unscaled_problems, withhold_unscaled};
pub use job::{Job, Stop};
pub use prepare::{Case, Needs, Overrides, Prepared, Ready, Resolved, Selection, Task, Tests};
pub use prepare::{bounding_time, least_limit, needed_time};
pub use running::evidence::test_data;
pub use running::{Answerer, DEFAULT_OUTPUT_LIMIT, NoAnswer, Observed, Runner};
pub use setup::Setup;

/// A result, and what only `verify` needs to know of it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub result: SubmissionResult,
    /// The verdict in the problem's own format. The legacy ICPC format accepts a submission that
    /// earns only part of the points.
    pub format_verdict: Verdict,
    /// What [`Job::tries_skipped_tests`] saw of tests that still count as skipped, by index.
    pub unscored: Vec<(usize, TestResult)>,
    pub graded_groups: Vec<scoring::GradedGroup>,
}

/// Hears of progress, from any worker.
pub trait Observer: Sync {
    /// So many more tests are to come.
    fn tests_planned(&self, _count: usize) {}
    fn job_started(&self, _job: &Job) {}
    /// So many more tests have been run, or found not to need running.
    fn tests_done(&self, _count: usize) {}
}

impl Observer for () {}

type Built = Result<Arc<Program>, Failure>;

pub struct Engine {
    /// The problems' own programs, each built once. They hold parts of the cache, so they go first.
    tools: Mutex<HashMap<Source, Arc<OnceLock<Built>>>>,
    /// By problem. These too lie in the cache.
    journals: Mutex<HashMap<String, Option<reuse::KeptJournal>>>,
    forgets_checks: AtomicBool,
    builder: Builder,
    workers: usize,
    keeps_sources: bool,
    /// Held shared for any work, and alone for a run whose verdict load could change.
    machine: RwLock<()>,
}

impl Engine {
    pub fn level(&self) -> Level {
        self.builder.sandbox.level()
    }

    /// Fails if the host cannot give the level that was asked for.
    pub fn confirm_level(&self) -> Result<Level, sandbox::Error> {
        self.builder.sandbox.confirm()
    }

    /// The better levels that did not work here, and why.
    pub fn levels_passed_over(&self) -> &[(Level, String)] {
        self.builder.sandbox.passed_over()
    }

    pub fn cache_folder(&self) -> &Path {
        self.builder.cache.root()
    }

    /// Whether a file's name is that of a source in some language.
    pub fn is_source(&self, file: &Path) -> bool {
        self.builder.config.language_of(file).is_some()
    }

    pub fn toolchains(&self) -> &Toolchains {
        &self.builder.toolchains
    }

    pub fn cancel(&self) -> &Cancel {
        self.builder.sandbox.cancel()
    }

    /// Whether work has been cancelled, or is past the deadline of [`Self::until`].
    pub fn is_stopped(&self) -> bool {
        self.builder.sandbox.is_stopped()
    }

    /// Any run that `work` starts is interrupted at `deadline`.
    pub fn until<T>(&self, deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
        let outer = self.builder.sandbox.set_deadline(deadline);
        let outcome = work();
        self.builder.sandbox.set_deadline(outer);
        outcome
    }

    /// For `work` that builds so many programs, which is worth preparing for.
    pub fn in_batch<T>(&self, programs: usize, work: impl FnOnce() -> T) -> T {
        self.builder.expect_batch(programs);
        let outcome = work();
        self.builder.end_batch();
        outcome
    }

    pub fn syntax_of(&self, file: &Path) -> &Syntax {
        self.builder.config.syntax_of(file)
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// The results, in the order of the jobs and the same for any number of workers.
    pub fn judge(&self, jobs: &[Job], observer: &dyn Observer) -> Result<Vec<Judged>, Interrupted> {
        observer.tests_planned(jobs.iter().map(|job| job.problem.test_count()).sum());
        let mut all = self.in_batch(jobs.len(), || schedule::run(self, jobs, observer))?;
        let unscaled = unscaled_problems(all.iter().map(|it| &it.result));
        for Judged { result, format_verdict, .. } in &mut all {
            withhold_unscaled(result, &unscaled);
            *format_verdict =
                result.verdict.filter(|it| *it == Verdict::Je).unwrap_or(*format_verdict);
        }
        Ok(all)
    }

    /// Like [`Self::judge`], with the results that are known without judging kept in their places.
    pub fn complete(
        &self,
        entries: Vec<Result<Job, Box<SubmissionResult>>>,
        observer: &dyn Observer,
    ) -> Result<Vec<SubmissionResult>, Interrupted> {
        let mut jobs = Vec::new();
        let known: Vec<_> = entries.into_iter().map(|it| it.map(|job| jobs.push(job))).collect();
        let mut judged = self.judge(&jobs, observer)?.into_iter().map(|it| it.result);
        let results = known.into_iter().map(|it| it.err().map(|it| *it).or_else(|| judged.next()));
        Ok(results.flatten().collect())
    }

    /// Calls `work` for each item on all workers, and gives the results in order.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        crate::base::parallel::map(self.workers, items, work)
    }

    fn alongside_others<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}
