//! Reuses the results of earlier runs for tests on which nothing has changed.

mod checks;
mod fingerprints;

use std::io;

use super::{Engine, Job};
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::{Recipe, Remarks};
use crate::record::TestResult;
pub use checks::KeptJournal;
pub use fingerprints::Fingerprints;

/// The keys under which one job's results are stored.
pub struct ResultKeys<'a> {
    job: &'a Job,
    /// By test. Empty if the job has no journal.
    keys: Vec<blake3::Hash>,
}

impl<'a> ResultKeys<'a> {
    pub fn of(engine: &Engine, job: &'a Job, recipe: &Recipe) -> io::Result<Self> {
        let keys = job.journal.as_ref().map(|_| of_results(engine, job, recipe)).transpose()?;
        Ok(Self { job, keys: keys.unwrap_or_default() })
    }

    /// By test: what the journal holds, or else what inferring the time limit has just measured.
    pub fn reusable(&self) -> Vec<Option<TestResult>> {
        let Job { problem, source, journal, debug, .. } = self.job;
        let of_test = |test| {
            let stored =
                journal.as_ref().zip(self.keys.get(test)).and_then(|(it, key)| it.read(*key));
            let timed = || {
                problem
                    .timed_result(source, test)
                    .filter(|_| !debug && !self.job.shows_output)
                    .inspect(|it| self.store(test, it))
                    .cloned()
            };
            stored.map(|result| TestResult { reused: true, ..result }).or_else(timed)
        };
        (0..problem.test_count()).map(of_test).collect()
    }

    /// What the build showed is kept too, as a job whose results are all reused is not built.
    pub fn stored_remarks(&self) -> Option<Remarks> {
        match self.job.journal.as_ref().zip(self.remarks_key()) {
            Some((journal, key)) => journal.read(key),
            None => Some(Remarks::default()),
        }
    }

    pub fn store_remarks(&self, remarks: &Remarks) {
        self.job
            .journal
            .iter()
            .zip(self.remarks_key())
            .for_each(|(it, key)| it.append(key, remarks));
    }

    fn remarks_key(&self) -> Option<blake3::Hash> {
        Some(Fingerprint::new(Subject::Program).add_hash(*self.keys.first()?).finish())
    }

    /// What a test that gets only a moment gave before, or else gives now.
    pub fn brief<E>(
        &self,
        test: usize,
        run: impl FnOnce() -> Result<TestResult, E>,
    ) -> Result<TestResult, E> {
        let Some((journal, key)) = self.job.journal.as_ref().zip(self.keys.get(test)) else {
            return run();
        };
        let key = Fingerprint::new(Subject::TestResult).add_hash(*key).finish();
        if let Some(stored) = journal.read(key) {
            return Ok(TestResult { reused: true, ..stored });
        }
        run().inspect(|result| {
            if result.blame.is_none() {
                journal.append(key, result);
            }
        })
    }

    /// Only the submission's own outcome is stored. Anyone else's failure is worth another try,
    /// and so is one for want of a library, which may be installed by then.
    pub fn store(&self, test: usize, result: &TestResult) {
        if let (Some(journal), Some(key), None) =
            (&self.job.journal, self.keys.get(test), result.blame)
            && result.lacks().is_empty()
        {
            journal.append(*key, result);
        }
    }
}

/// For each test, all that the job's result on it depends on. Empty if some test cannot be read,
/// which becomes a judge error when it is run.
pub fn of_results(engine: &Engine, job: &Job, recipe: &Recipe) -> io::Result<Vec<blake3::Hash>> {
    let Some(prints) = job.problem.fingerprints(engine) else { return Ok(Vec::new()) };
    let mut of_job = Fingerprint::new(Subject::TestResult);
    // The name keeps one student's file names out of the messages of another with the same code.
    of_job
        .add(&(&job.name, job.headroom, job.is_graded))
        .add(&job.problem.package().inputs_named_in(&recipe.own_sources()))
        .add_hash(recipe.identity()?)
        .add_hash(prints.host);
    let keys = job.problem.cases().zip(&prints.tests).map(|(case, test)| {
        let limits = job.adjust(case.limits, recipe.language.as_deref());
        of_job.clone().add(&(&case.test.name, limits)).add_hash(*test).finish()
    });
    Ok(keys.collect())
}
