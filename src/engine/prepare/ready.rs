//! A problem that can be judged. Only `prepare` makes one, and nothing changes it afterwards.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Serialize;

use super::{Needs, Resolved, Tests};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::order::Order;
use crate::base::units::ByteSize;
use crate::compare::{Answers, Rule};
use crate::compile::Console;
use crate::compile::cache::Lease;
use crate::engine::Engine;
use crate::engine::reuse::Fingerprints;
use crate::engine::scoring::Tree;
use crate::engine::steady::FileStamp;
use crate::language::config::Allowance;
use crate::problem::{
    AfterInput, Checker, Data, ExitStatus, Origin, Package, Source, Test, TestFile,
};
use crate::record::{SubmissionResult, TestResult};

pub struct Ready {
    pub(super) resolved: Resolved,
    pub(super) task: Task,
    pub(super) tests: Vec<ReadyTest>,
    /// Tests that have an input to validate, but no answer to judge by.
    pub(super) unanswered: Vec<ReadyTest>,
    pub(super) scoring: Tree,
    pub(super) needs: Needs,
    /// Of all the tests under `contains`, chosen or not.
    pub(super) answers: Answers,
    pub(super) console: Console,
    /// What was measured to infer the time limit, by solution and by the package's test.
    pub(super) timed: HashMap<Source, HashMap<usize, TestResult>>,
    pub(super) fingerprints: OnceLock<Option<Fingerprints>>,
    pub(super) file_stamps: OnceLock<Vec<FileStamp>>,
}

/// How a submission gets its input, and who decides on what it does.
pub enum Task {
    /// With no checker, the output is compared. Otherwise all of them must accept it.
    Batch {
        input_file: Option<String>,
        output_file: Option<String>,
        checkers: Vec<Checker>,
        most_passes: u32,
    },
    /// Any checkers judge the file that the interactor wrote.
    Interactive { interactor: Checker, checkers: Vec<Checker>, most_passes: u32 },
    /// Every test is a function of the problem's that calls the submission.
    Unit,
}

/// One of the package's tests, with all that was left open decided.
#[derive(Clone)]
pub(super) struct ReadyTest {
    /// Among the package's tests.
    pub index: usize,
    pub generated_input: Option<Arc<Generated>>,
    pub generated_answer: Option<Arc<Generated>>,
    pub rule: Rule,
    pub full_points: Option<f64>,
}

/// A file that stays in the cache for as long as this lives.
pub(super) struct Generated {
    pub path: PathBuf,
    pub _lease: Lease,
}

/// A test as it is run: its data, its arguments and files, its limits and its comparison.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub test: &'a Test,
    pub input: Data<'a>,
    pub answer: Data<'a>,
    /// For when there is no checker.
    pub rule: Rule,
    /// Before any allowance for a language.
    pub limits: TestLimits,
    pub exit_status: ExitStatus,
    /// Where a checker gives absolute points: those that are full marks.
    pub full_points: Option<f64>,
    pub echo: bool,
    pub after_input: Option<AfterInput>,
    pub seed: Option<u32>,
    /// What this test's answer must not be mistaken for.
    pub answers: &'a Answers,
}

/// The limits that a verdict is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TestLimits {
    pub time: Duration,
    pub memory: ByteSize,
    /// `None` follows the size of the answer.
    pub output: Option<ByteSize>,
    pub processes: u32,
}

impl ReadyTest {
    pub fn input<'a>(&'a self, package: &'a Package) -> Data<'a> {
        data(package, &package.tests[self.index].input, self.generated_input.as_deref())
    }

    pub fn answer<'a>(&'a self, package: &'a Package) -> Data<'a> {
        data(package, &package.tests[self.index].answer, self.generated_answer.as_deref())
    }
}

fn data<'a>(package: &Package, stored: &'a TestFile, generated: Option<&'a Generated>) -> Data<'a> {
    match generated {
        Some(file) => Data::File { path: &file.path, binary: package.running.binary },
        // The reference is run with no answer, to make one.
        None if stored.origin.is_solved() => Data::Bytes(&[]),
        None => package.data(stored),
    }
}

impl Task {
    pub(super) fn of(package: &Package) -> Self {
        let (checkers, most_passes) =
            (package.checking.checkers.clone(), package.checking.most_passes.unwrap_or(1));
        let (input_file, output_file) =
            (package.running.input_file.clone(), package.running.output_file.clone());
        let has_only_unit_tests = package.unit_tests.language().is_some()
            && package.tests.iter().all(|test| test.unit.is_some());
        match package.checking.interactor.clone() {
            _ if has_only_unit_tests => Self::Unit,
            Some(interactor) => Self::Interactive { interactor, checkers, most_passes },
            None => Self::Batch { input_file, output_file, checkers, most_passes },
        }
    }

    pub fn most_passes(&self) -> u32 {
        match self {
            Self::Batch { most_passes, .. } | Self::Interactive { most_passes, .. } => *most_passes,
            Self::Unit => 1,
        }
    }

    /// Whether an output can be judged by itself, without a dialogue or an earlier pass.
    pub fn has_one_output(&self) -> bool {
        matches!(self, Self::Batch { most_passes: 1, .. })
    }

    /// The interactor and then the checkers, each with what to call it.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &Checker)> {
        let (interactor, checkers) = match self {
            Self::Batch { checkers, .. } => (None, &checkers[..]),
            Self::Interactive { interactor, checkers, .. } => (Some(interactor), &checkers[..]),
            Self::Unit => (None, &[][..]),
        };
        let interactor = interactor.into_iter().map(|it| ("interactor", it));
        interactor.chain(checkers.iter().map(|it| ("checker", it)))
    }
}

impl Ready {
    pub fn package(&self) -> &Package {
        &self.resolved.package
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    pub fn limits(&self) -> TestLimits {
        self.resolved.limits
    }

    pub fn is_time_limit_inferred(&self) -> bool {
        self.resolved.infers_time_limit
    }

    /// Whether another host could have come to another time limit.
    pub(in crate::engine) fn is_time_limit_local(&self) -> bool {
        self.is_time_limit_inferred() || self.resolved.allows_for_reference
    }

    /// The time limit, if it is local. Of shards that examine a problem, only one infers it.
    pub(in crate::engine) fn measured_time_limit(&self) -> Option<Duration> {
        (self.is_time_limit_local() && !self.needs.examines_programs).then(|| self.limits().time)
    }

    pub fn test_count(&self) -> usize {
        self.tests.len()
    }

    /// Whether some of the package's tests are left out, by a filter or for an error.
    pub fn is_partial(&self) -> bool {
        self.tests.len() < self.package().tests.len() || !self.resolved.is_sound()
    }

    /// Such a test is run only to show what the program prints.
    pub(in crate::engine) fn lacks_answer(&self, case: Case) -> bool {
        self.needs.tests == Tests::EvenUnanswered && case.test.answer.origin == Origin::Missing
    }

    pub fn case(&self, index: usize) -> Case<'_> {
        self.case_of(&self.tests[index])
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> {
        self.tests.iter().map(|test| self.case_of(test))
    }

    /// Like [`Self::cases`], with the tests that lack an answer and without the unit tests.
    pub fn inputs(&self) -> Vec<Case<'_>> {
        let mut all: Vec<_> = self.tests.iter().chain(&self.unanswered).collect();
        all.retain(|test| self.package().tests[test.index].starts_program());
        all.order_by_key(|test| test.index);
        all.into_iter().map(|test| self.case_of(test)).collect()
    }

    /// For a test that is not scored, such as a checker's own test or a new input.
    pub fn extra_case<'a>(&'a self, test: &'a Test) -> Result<Case<'a>, Failure> {
        let rule = self.resolved.rule(test).map_err(|error| Failure::problem(error.to_string()))?;
        let (input, answer) = (self.package().data(&test.input), self.package().data(&test.answer));
        let full_points = test.points.or(self.tests.first().and_then(|it| it.full_points));
        Ok(self.case_with(test, [input, answer], rule, full_points))
    }

    fn case_of<'a>(&'a self, ready: &'a ReadyTest) -> Case<'a> {
        let (package, rule, full_points) = (self.package(), ready.rule, ready.full_points);
        let test = &package.tests[ready.index];
        let (input, answer) = (ready.input(package), ready.answer(package));
        self.case_with(test, [input, answer], rule, full_points)
    }

    fn case_with<'a>(
        &'a self,
        test: &'a Test,
        [input, answer]: [Data<'a>; 2],
        rule: Rule,
        full_points: Option<f64>,
    ) -> Case<'a> {
        let running = &self.package().running;
        Case {
            test,
            input,
            answer,
            rule,
            limits: if test.line.is_some() { self.resolved.line_limits } else { self.limits() },
            exit_status: test.exit_status.unwrap_or(running.exit_status),
            full_points,
            echo: running.echo && test.line.is_none(),
            after_input: running.after_input.filter(|_| test.line.is_none()),
            seed: running.seed,
            answers: &self.answers,
        }
    }

    pub(in crate::engine) fn console(&self) -> Console {
        self.console
    }

    /// A result with no verdict yet.
    pub fn blank_result(&self, submission: &str) -> SubmissionResult {
        blank_result(self.package(), &self.scoring, &self.resolved.notes, submission)
    }

    /// The package's own programs that fold scores.
    pub fn group_graders(&self) -> Vec<&Source> {
        self.scoring.programs()
    }

    pub(in crate::engine) fn scoring(&self) -> &Tree {
        &self.scoring
    }

    pub(in crate::engine) fn allowances(&self) -> &BTreeMap<String, Allowance> {
        &self.resolved.allowances
    }

    pub(in crate::engine) fn allowance(&self, language: &str) -> Option<&Allowance> {
        self.allowances().get(language)
    }

    pub(in crate::engine) fn timed_result(&self, of: &Source, test: usize) -> Option<&TestResult> {
        self.timed.get(of)?.get(&self.tests[test].index)
    }

    /// By test, as they were when this was first called.
    pub(in crate::engine) fn file_stamps(&self) -> &[FileStamp] {
        self.file_stamps
            .get_or_init(|| self.cases().map(|case| FileStamp::of(self, case)).collect())
    }

    /// `None` if some file cannot be read.
    pub(in crate::engine) fn fingerprints(&self, engine: &Engine) -> Option<&Fingerprints> {
        // Stamped first, so that a change while the files are read is noticed.
        self.file_stamps();
        self.fingerprints.get_or_init(|| Fingerprints::of(engine, self).ok()).as_ref()
    }
}

pub(super) fn blank_result(
    package: &Package,
    scoring: &Tree,
    notes: &[Note],
    submission: &str,
) -> SubmissionResult {
    let mut result = SubmissionResult {
        problem: package.name.clone(),
        submission: submission.to_owned(),
        max_score: scoring.best(),
        scale: scoring.scale(),
        notes: package.notes.clone(),
        ..SubmissionResult::default()
    };
    result.add_notes(notes);
    result
}
