//! The library's public face: load problems, judge a submission, read the results.
//!
//! All of it must keep working in every later version, so it wraps the inner types rather than
//! showing them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::base::cancel::Cancel;
use crate::base::verdict::Verdict;
use crate::engine::Setup;
use crate::language::config::Config;
use crate::problem::{self, Package, Source};
use crate::record::{self, SubmissionResult};
use crate::sandbox::Level;
use crate::workflow::run;

/// Why nothing could be loaded or judged. A failing submission is an [`Outcome`], not an error.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

fn error(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error(cause.into())
}

/// A problem in any format that the judge reads.
#[derive(Clone, Debug)]
pub struct Problem(Arc<Package>);

impl Problem {
    /// Every problem at or below `path`. A broken one is among them, and gives [`Verdict::Je`].
    pub fn discover(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let found = problem::discover(&[path.as_ref().to_path_buf()], encoding_rs::UTF_8);
        Ok(found.map_err(|finding| error(*finding))?.into_iter().map(Self).collect())
    }

    /// The name of its folder.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

/// Judges submissions, with the built-in settings unless it is given others.
#[derive(Clone, Debug)]
pub struct Judge {
    binary: PathBuf,
    config: Option<PathBuf>,
    allows_no_isolation: bool,
}

impl Judge {
    /// `binary` is the `judge` executable of this same version, which supervises the runs.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), config: None, allows_no_isolation: false }
    }

    /// Lays a `config.toml` over the built-in settings.
    pub fn config(self, file: impl Into<PathBuf>) -> Self {
        Self { config: Some(file.into()), ..self }
    }

    /// Goes on with limits alone on a host that offers no isolation, which is otherwise an error.
    pub fn allow_no_isolation(self) -> Self {
        Self { allows_no_isolation: true, ..self }
    }

    /// Builds a source file, a folder of sources or an executable, and runs it on every test.
    pub fn run(&self, problem: &Problem, submission: impl AsRef<Path>) -> Result<Outcome, Error> {
        let (package, submission) = (&problem.0, submission.as_ref());
        let config = Config::load(self.config.as_deref()).map_err(|finding| error(*finding))?;
        let setup = Setup {
            binary: &self.binary,
            encoding: config.encoding(None).map_err(error)?,
            config,
            level: None,
            keeps_sources: false,
            workers: std::thread::available_parallelism().map_or(1, usize::from),
            cancel: Cancel::new().map_err(error)?,
        };
        let engine = setup.start(std::slice::from_ref(package), [submission]).map_err(error)?;
        if engine.confirm_level().map_err(error)? == Level::None && !self.allows_no_isolation {
            return Err(error("this host offers no isolation; see `Judge::allow_no_isolation`"));
        }
        let (packages, sources) = ([Arc::clone(package)], [Source::at(submission)]);
        let mut record =
            run::run(&engine, &packages, &sources, &run::Options::default(), &()).map_err(error)?;
        Ok(Outcome(record.results.remove(0)))
    }
}

/// The result of one submission on one problem.
#[derive(Clone, Debug)]
pub struct Outcome(SubmissionResult);

impl Outcome {
    /// The results in a `results.json` of this or any earlier version.
    pub fn read_all(file: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        Ok(record::stored::read(file.as_ref())
            .map_err(error)?
            .results
            .into_iter()
            .map(Self)
            .collect())
    }

    /// The problem's name.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// The submission's name.
    pub fn submission(&self) -> &str {
        &self.0.submission
    }

    /// The student's id, in the results of a class.
    pub fn student(&self) -> Option<&str> {
        self.0.student.as_deref()
    }

    /// `None` for work that is missing or unreadable.
    pub fn verdict(&self) -> Option<Verdict> {
        self.0.verdict
    }

    /// `None` where there is no grade to give, as after a judge error.
    pub fn score(&self) -> Option<f64> {
        self.0.score
    }

    /// The most that it could have scored.
    pub fn max_score(&self) -> f64 {
        self.0.max_score
    }

    /// The compiler's output or the reason for the verdict. It may quote any test's data.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Each test's result, in order.
    pub fn tests(&self) -> impl Iterator<Item = TestOutcome<'_>> {
        self.0.tests.iter().map(|test| TestOutcome {
            name: &test.name,
            verdict: test.verdict,
            cpu_time: test.cpu_ms.map(|time| time.0),
            memory_bytes: test.memory_kib.map(|size| size.size().as_bytes()),
            message: &test.message,
        })
    }
}

/// The result of one test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TestOutcome<'a> {
    /// Its path without the test folder and extension.
    pub name: &'a str,
    /// [`Verdict::Skip`] if it was not run.
    pub verdict: Verdict,
    /// Over all its processes and threads.
    pub cpu_time: Option<Duration>,
    /// Peak resident memory.
    pub memory_bytes: Option<u64>,
    /// The reason for the verdict.
    pub message: &'a str,
}
