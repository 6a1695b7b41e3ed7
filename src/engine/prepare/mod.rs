//! The one way from a package to a problem that can be judged.

mod code_page;
mod generate;
mod lenience;
mod needs;
mod ready;
mod resolve;
mod time_limit;
mod unit_tests;
mod vetting;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::scoring::Tree;
use super::{Engine, Job, Observer};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::order::Order;
use crate::compare::Answers;
use crate::problem::{
    Data, Origin, Package, PointScale, Protocol, Source, Test, TestFile, TestPattern,
};
use crate::record::SubmissionResult;
pub use needs::{Needs, Tests};
use ready::ReadyTest;
pub use ready::{Case, Ready, Task, TestLimits};
pub use resolve::{Overrides, Resolved};
pub use time_limit::{bounding_time, least_limit, needed_time};

const NO_REFERENCE: &str = "the problem has no reference solution";

/// What a caller wants of a package.
#[derive(Clone, Default)]
pub struct Selection {
    pub needs: Needs,
    /// Empty for all tests.
    pub tests: Vec<TestPattern>,
    /// Of a folder that holds the tests of several sources, the name of the one whose tests to take.
    pub owner: Option<String>,
    pub overrides: Overrides,
}

/// A package after [`Engine::prepare`].
pub struct Prepared {
    /// `None` if an error stands in the way.
    pub ready: Option<Arc<Ready>>,
    pub findings: Vec<Finding>,
    /// A result with no submission and no verdict.
    pub blank: SubmissionResult,
}

impl Selection {
    pub fn needing(&self, needs: Needs) -> Self {
        Self { needs, ..self.clone() }
    }
}

impl Prepared {
    /// The problem, or the first error that stands in the way of the `tests` that were asked for.
    pub fn into_ready(self, tests: Tests) -> Result<Arc<Ready>, Box<Finding>> {
        let error = self.findings.into_iter().find(|it| tests.are_stopped_by(it));
        let unexplained =
            || FindingCode::JudgeError.at("".as_ref(), "the problem cannot be judged");
        self.ready.ok_or_else(|| error.unwrap_or_else(unexplained).into())
    }

    /// The job, or the judge error of a problem that cannot be judged.
    pub fn job(&self, name: String, source: Source) -> Result<Job, Box<SubmissionResult>> {
        if let Some(ready) = &self.ready {
            return Ok(Job { name, ..Job::new(ready, source) });
        }
        let error = self.findings.iter().find(|finding| finding.is_error());
        let cause = error.map(|it| format!(": {}: {}", it.place(), it.message)).unwrap_or_default();
        let failure = Failure {
            blame: error.and_then(|it| it.blame).unwrap_or(Blame::Problem),
            message: format!("the problem cannot be judged{cause}").into(),
        };
        Err(SubmissionResult { submission: name, ..self.blank.clone() }.failed(&failure).into())
    }
}

impl Engine {
    /// Applies the settings and the filter, looks for LFS pointers, generates what is missing and
    /// infers the time limit. What goes wrong becomes a finding.
    pub fn prepare(
        &self,
        package: &Arc<Package>,
        selection: &Selection,
        observer: &dyn Observer,
    ) -> Result<Prepared, Interrupted> {
        let package = &self.with_unit_tests(package)?;
        let (config, needs) = (&self.builder.config, selection.needs);
        let mut resolved = Resolved::new(config, package, selection.overrides, &selection.tests);
        selection.owner.iter().for_each(|owner| resolved.keep_tests_of(owner));
        let may_go_on =
            |it: &Resolved| !it.findings.iter().any(|it| needs.tests.are_stopped_by(it));
        let infers = resolved.infers_time_limit && !needs.skips_time_limit;
        resolved.chosen.retain(|&test| needs.tests.include(&package.tests[test]));
        let is_to_answer = needs.tests.are_to_answer();
        let needs_reference = needs.reference || is_to_answer && !resolved.chosen.is_empty();
        if needs_reference && package.programs.reference.is_none() && may_go_on(&resolved) {
            let finding = FindingCode::NoReference.at(&package.root, NO_REFERENCE);
            let hint = "Put a solution in solutions/accepted/, or name one with `reference` in problem.toml.";
            resolved.report(if is_to_answer || needs.new_answers {
                finding.hint(hint)
            } else {
                finding
            });
        }

        refuse_outputs_as_patterns(&mut resolved, needs);

        // The filter must not change the time limit, so inferring it takes every test.
        let needed = match needs.tests {
            _ if infers => (0..package.tests.len()).collect(),
            Tests::None => Vec::new(),
            _ if lenience::needs_every_test(&resolved, needs) => (0..package.tests.len()).collect(),
            _ => resolved.chosen.clone(),
        };
        let mut tests = usable_tests(&mut resolved, needed);
        if may_go_on(&resolved)
            && let Err(failure) = code_page::convert(self, package, &mut tests)
                .and_then(|()| generate::complete(self, &mut resolved, &mut tests, needs))
        {
            resolved.report(Finding::of_failure(
                FindingCode::GenerationFailed,
                &package.root,
                failure,
            )?);
        }
        for test in &tests {
            if let Some(answer) = &test.generated_answer {
                resolved.check_answer(
                    test.index,
                    Data::File { path: &answer.path, binary: package.running.binary },
                );
            }
        }
        let lacks_answer = |test: &mut ReadyTest| {
            (package.tests[test.index].answer.origin == Origin::Missing
                || resolved.bad_answers.contains(&test.index))
                && !is_to_answer
        };
        let mut unanswered: Vec<_> = tests.extract_if(.., lacks_answer).collect();
        let answers = lenience::examine(&mut resolved, &tests, needs);
        let mut timed = HashMap::new();
        if infers && may_go_on(&resolved) {
            timed = time_limit::infer(self, &mut resolved, &tests, selection, observer)?;
        } else if !needs.skips_time_limit && may_go_on(&resolved) {
            timed = time_limit::allow_for_reference(self, &mut resolved, selection, observer)?;
        }

        if needs.tests == Tests::EvenUnanswered {
            tests.append(&mut unanswered);
            tests.order_by_key(|test| test.index);
        }

        let (findings, is_ready) = (resolved.findings.clone(), may_go_on(&resolved));
        for list in [&mut tests, &mut unanswered] {
            list.retain(|test| resolved.chosen.binary_search(&test.index).is_ok());
        }
        if !is_ready {
            let scoring = Tree::of(package, &resolved.chosen);
            let blank = ready::blank_result(package, &scoring, &resolved.notes, "");
            return Ok(Prepared { ready: None, findings, blank });
        }
        let ready = Ready { needs, unanswered, timed, answers, ..Ready::of(resolved, tests) };
        Ok(Prepared { blank: ready.blank_result(""), ready: Some(ready.into()), findings })
    }
}

impl Ready {
    #[cfg(test)]
    pub(super) fn for_tests(package: Package) -> Arc<Self> {
        let mut resolved =
            Resolved::new(&Default::default(), &package.into(), Overrides::default(), &[]);
        let chosen = resolved.chosen.clone();
        let tests = usable_tests(&mut resolved, chosen);
        Self::of(resolved, tests).into()
    }

    fn of(resolved: Resolved, tests: Vec<ReadyTest>) -> Self {
        let indices: Vec<_> = tests.iter().map(|test| test.index).collect();
        Self {
            task: Task::of(&resolved.package),
            scoring: Tree::of(&resolved.package, &indices),
            console: lenience::console(&resolved),
            answers: Answers::default(),
            resolved,
            tests,
            needs: Needs::default(),
            unanswered: Vec::new(),
            timed: HashMap::new(),
            fingerprints: OnceLock::new(),
            file_stamps: OnceLock::new(),
        }
    }
}

/// An output that was read as a pattern would reject right outputs, and accept wrong ones.
fn refuse_outputs_as_patterns(resolved: &mut Resolved, needs: Needs) {
    let package = Arc::clone(&resolved.package);
    let mut chosen = resolved.chosen.iter().map(|&test| &package.tests[test]);
    let needs_pattern =
        |test: &Test| resolved.rule(test).is_ok_and(|it| !it.takes_output_as_answer());
    let (is_refused, hint) = match needs.tests {
        _ if needs.new_answers => {
            (needs_pattern(&Test::default()), "Choose another mode with --compare.")
        }
        Tests::None => return,
        Tests::ToAnswer { .. } => (chosen.any(needs_pattern), "Write the patterns by hand."),
        _ => (
            chosen.any(|test| {
                test.origins(needs.tests == Tests::Generated).1.is_solved() && needs_pattern(test)
            }),
            "Write each pattern by hand, or compare in another mode.",
        ),
    };
    if is_refused {
        let message = "under `regex` an answer is a pattern, so no program's output can be one";
        resolved.report(FindingCode::BadSettings.at(&package.root, message).hint(hint));
    }
}

/// Leaves out the tests that have no input or no comparison, and reports those with LFS pointers.
fn usable_tests(resolved: &mut Resolved, indices: Vec<usize>) -> Vec<ReadyTest> {
    let package = Arc::clone(&resolved.package);
    let mut checkers = package.checking.checkers.iter().chain(&package.checking.interactor);
    let gives_points = checkers.any(|it| it.protocol == Protocol::Testlib(PointScale::Absolute));
    let all: Vec<_> = (0..package.tests.len()).collect();
    let worths = if gives_points { Tree::of(&package, &all).worths() } else { HashMap::new() };
    let usable = indices.into_iter().filter_map(|index| {
        let test = &package.tests[index];
        let mut is_usable = test.input.origin != Origin::Missing;
        for file in
            [&test.input, &test.answer].into_iter().filter(|it| is_lfs_pointer(&package, it))
        {
            resolved.report(
                FindingCode::LfsPointer.at(&file.path, "this is a Git LFS pointer, not the data"),
            );
            is_usable = false;
        }
        let rule = resolved.rule(test).ok().filter(|_| is_usable)?;
        let full_points = test.points.or(worths.get(&index).copied()).filter(|_| gives_points);
        Some(ReadyTest { index, generated_input: None, generated_answer: None, rule, full_points })
    });
    usable.collect()
}

/// A clone made without Git LFS has a few lines of text in place of each large file.
fn is_lfs_pointer(package: &Package, file: &TestFile) -> bool {
    const START: &[u8] = b"version https://git-lfs.";
    let data = package.data(file);
    (100..200).contains(&data.size().as_bytes()) && data.start(START.len()) == START
}
