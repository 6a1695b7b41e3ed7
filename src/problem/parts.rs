//! What a [`Package`](super::Package) states, by subject.

use std::path::PathBuf;
use std::time::Duration;

use super::{
    Checker, Dependency, ExitStatus, Include, Scoring, Solution, Source, SourceRules, Validator,
};
use crate::base::units::ByteSize;
use crate::compare::Stated;

#[derive(Debug, Default)]
pub struct StatedLimits {
    pub time: Option<Duration>,
    /// How the format relates the time limit to its solutions' times. It yields the limit where
    /// none is stated.
    pub time_rule: Option<TimeRule>,
    pub memory: Option<ByteSize>,
    pub output: Option<ByteSize>,
    pub tools: ToolLimits,
    /// The name of a table of per-language allowances in `config.toml`.
    pub allowances: Option<String>,
}

/// How a submission is built.
#[derive(Debug, Default)]
pub struct Building {
    /// Language variants to use when they are installed, such as `pypy`.
    pub preferred_languages: Vec<String>,
    /// The only languages that it takes, if it names any.
    pub languages: Vec<String>,
    pub rules: SourceRules,
    /// Macros for C and C++.
    pub defines: Vec<String>,
    /// For a submission's own files together.
    pub largest_code: Option<ByteSize>,
    pub compile_limits: CompileLimits,
    pub includes: Vec<Include>,
    /// The headers that its format gives every solution. They hold nothing secret.
    pub common_headers: super::Reach,
}

/// Each takes the place of the one in `config.toml`.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct CompileLimits {
    pub time: Option<Duration>,
    pub memory: Option<ByteSize>,
}

impl Building {
    /// If some languages have a grader, a submission in any other is told that it has none.
    pub(super) fn refuse_languages_without_grader(&mut self) {
        if let Some(stem) = self.includes.iter().find_map(|it| it.submission_stem.clone()) {
            self.includes.push(Include { submission_stem: Some(stem), ..Include::default() });
        }
    }
}

/// What every run is given, and how it must end.
#[derive(Debug, Default)]
pub struct Running {
    /// Put in the folder of every run: the name there, and the file. A test's own files win.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// For the tests that state none.
    pub exit_status: ExitStatus,
    /// Test files reach programs untouched.
    pub binary: bool,
    /// A run may not write in its folder.
    pub is_read_only: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Each line of input counts as part of the output, at the place where it was read.
    pub echo: bool,
    /// If it is stated at all, the input is handed over a line at a time.
    pub after_input: Option<AfterInput>,
    /// For the language's usual source of random numbers.
    pub seed: Option<u32>,
}

/// What becomes of a program that waits for more input than its test has.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AfterInput {
    #[serde(alias = "EOF", alias = "Eof")]
    Eof,
    #[serde(alias = "STOP", alias = "Stop")]
    Stop,
}

/// What decides on an output.
#[derive(Debug, Default)]
pub struct Checking {
    pub comparison: Stated,
    /// All must accept. With an interactor, they judge the file that it wrote.
    pub checkers: Vec<Checker>,
    pub interactor: Option<Checker>,
    /// Set for a multi-pass problem: the most runs that one test may take.
    pub most_passes: Option<u32>,
    /// An answer file need not be a valid output, as only the checker reads it.
    pub answers_may_be_hints: bool,
    /// The checkers' folder holds the submission's files.
    pub shows_submission: bool,
}

/// How verdicts become a score.
#[derive(Debug, Default)]
pub struct Worth {
    pub scoring: Scoring,
    pub dependency: Dependency,
    /// What full marks are scaled to.
    pub points: Option<f64>,
    /// The score is rounded to so many.
    pub decimals: Option<u8>,
    /// For a scorer's scores.
    pub objective: Objective,
}

/// Whether the highest score is the best, or the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    #[default]
    #[serde(alias = "Max", alias = "MAX")]
    Max,
    #[serde(alias = "Min", alias = "MIN")]
    Min,
}

/// The setter's programs that make and try the tests.
#[derive(Debug, Default)]
pub struct Programs {
    pub reference: Option<Source>,
    /// Called as `generator SEED SIZE`.
    pub generator: Option<Source>,
    pub validators: Vec<Validator>,
    /// Each reads an answer on stdin, and a program also gets the path of its input.
    pub answer_validators: Vec<Validator>,
    pub solutions: Vec<Solution>,
    /// Solutions that promise nothing, and are judged only to be shown.
    pub unlabelled: Vec<Source>,
    /// A label speaks only of the tests up to a solution's first failure.
    pub labels_go_by_first_failure: bool,
}

/// The limit is a multiple of `resolution`, at least `above_accepted` times the slowest solution
/// that must fit and at most the time of those that must not, divided by `below_slow`.
#[derive(Clone, Copy, Debug)]
pub struct TimeRule {
    pub above_accepted: f64,
    pub below_slow: f64,
    pub resolution: Duration,
}

/// For each run of a checker, interactor, validator, grader or generator.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct ToolLimits {
    pub time: Duration,
    pub memory: ByteSize,
    pub output: ByteSize,
}

impl Default for ToolLimits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(10),
            memory: ByteSize::mib(2048),
            output: ByteSize::mib(64),
        }
    }
}
