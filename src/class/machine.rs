//! Holds the scores of programs that may have failed only because of the machine that grades them.

use std::collections::HashSet;
use std::path::Path;

use super::intake::{Found, Work};
use crate::base::verdict::Verdict;
use crate::compile::sources::REPLACED_CHARACTERS;
use crate::engine::{Engine, Job, Prepared};
use crate::language::diagnosis::lacks;
use crate::language::lexer::{self, Kind, Outline};
use crate::problem::python_library;
use crate::record::{Attention, Concern, Doubt, SubmissionResult};

const CODE_PAGE_ADVICE: &str =
    "Name its code page with --encoding, such as cp949, gbk or windows-1252";

/// What it takes to tell, for one problem.
pub struct Machine<'a> {
    engine: &'a Engine,
    problem: &'a str,
    /// The names of the assignment's own modules and headers: those that the starter, the reference
    /// or any student has a file or a folder for.
    own_names: HashSet<String>,
    /// The tests whose answers are not UTF-8.
    garbled_tests: Vec<&'a str>,
}

impl<'a> Machine<'a> {
    /// `problem` is the `nth` of the class.
    pub fn new(engine: &'a Engine, problem: &'a Prepared, nth: usize, work: &[Work]) -> Self {
        let mut paths = Vec::new();
        for found in work.iter().filter_map(|it| it.found.get(nth)) {
            if let Found::Program(program) = found {
                paths.extend(program.sources.iter().map(|it| it.name.clone()));
            }
        }
        let mut garbled_tests = Vec::new();
        if let Some(ready) = &problem.ready {
            let package = ready.package();
            paths.extend([package.name.clone(), package.workspace.module.clone()]);
            paths.extend(package.workspace.starter.iter().map(|it| it.0.display().to_string()));
            let reference = package.programs.reference.clone().map(|it| Job::trusted(ready, it));
            paths.extend(reference.iter().flat_map(|it| engine.sources_of(it)).map(|it| it.0));
            garbled_tests.extend(ready.answers_in_code_page().map(|it| it.test.name.as_str()));
        }
        let parts = paths.iter().flat_map(|path| path.split('/'));
        let own_names = parts.filter_map(|it| Some(it.split('.').next()?.to_lowercase())).collect();
        Self { engine, problem: &problem.blank.problem, own_names, garbled_tests }
    }

    pub fn attention(&self) -> Option<Attention> {
        Some(
            Attention::new(Concern::AnswerCodePage, Self::of_answer(self.garbled_tests.first()?))
                .on_problem(self.problem),
        )
    }

    fn of_answer(test: &str) -> String {
        format!(
            "the answer of test {test} is not UTF-8, which is what programs print. {CODE_PAGE_ADVICE}"
        )
    }

    pub fn excuse(&self, results: &mut [SubmissionResult]) {
        let has_failed = |it: &SubmissionResult| it.verdict.is_some_and(Verdict::is_failure);
        for result in results
            .iter_mut()
            .filter(|it| it.problem == self.problem && it.score.is_some() && has_failed(it))
        {
            let doubt = self.lacking_library(result).or_else(|| self.code_page(result));
            doubt.into_iter().for_each(|doubt| result.hold(doubt));
        }
    }

    fn lacking_library(&self, result: &SubmissionResult) -> Option<Doubt> {
        let of_tests = result.tests.iter().flat_map(|test| test.lacks());
        let mut lacks = lacks::in_text(&result.message).into_iter().chain(of_tests).peekable();
        lacks.peek()?;
        let outline = |it: &crate::record::SourceText| {
            Outline::of(&it.text, self.engine.syntax_of(Path::new(&it.name)))
        };
        let outlines: Vec<_> = result.sources.iter().map(outline).collect();
        let is_own = |stem: &str| {
            python_library(stem).is_none() && self.own_names.contains(&stem.to_lowercase())
        };
        let is_c = result.language.as_deref() == Some("c");
        let lack = lacks.find(|it| it.is_library(&outlines, is_c) && !is_own(it.stem()))?;
        let message = format!(
            "it needs {}, which is not installed here. If it is allowed, install it and grade again",
            lack.name
        );
        Some(Doubt::new(Concern::MissingLibrary, message))
    }

    /// Characters that were lost in a comment cannot have changed what the program does.
    fn code_page(&self, result: &SubmissionResult) -> Option<Doubt> {
        let wrong = || result.tests.iter().filter(|it| it.verdict == Verdict::Wa);
        if let Some(test) = wrong().find(|it| self.garbled_tests.contains(&it.name.as_str())) {
            return Some(Doubt::new(Concern::AnswerCodePage, Self::of_answer(&test.name)));
        }
        result.notes.iter().find(|it| it.ends_with(REPLACED_CHARACTERS))?;
        let garbled = result.sources.iter().find(|source| {
            let mut tokens =
                lexer::tokens(&source.text, self.engine.syntax_of(Path::new(&source.name)));
            tokens
                .any(|it| it.kind != Kind::Comment && it.text.contains(char::REPLACEMENT_CHARACTER))
        })?;
        let message = format!(
            "{} is not UTF-8, so some of its characters were lost. {CODE_PAGE_ADVICE}",
            garbled.name
        );
        Some(Doubt::new(Concern::SourceCodePage, message))
    }
}
