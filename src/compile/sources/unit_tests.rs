//! What a problem's unit tests change in the choice of a submission's files.

use super::member::FolderFile;
use super::{Part, SourceFile, Sources};
use crate::base::failure::Failure;
use crate::language::config::Config;
use crate::language::lexer::Outline;
use crate::problem::Package;

impl Sources {
    pub(super) fn fit_unit_tests(
        &mut self,
        config: &Config,
        problem: &Package,
        family: &str,
    ) -> Result<(), Failure> {
        let Some(tested) = problem.unit_tests.language() else { return Ok(()) };
        if family != tested {
            let [wanted, own] = [tested, family].map(|id| &config.languages[id].name);
            let message = format!("this problem's unit tests are for {wanted}, and not for {own}");
            return Err(Failure::submission(message));
        }
        self.is_library = problem.tests.iter().all(|test| test.unit.is_some());
        // The student's own JUnit tests would not compile, as the submission is built without it.
        let is_junit = |file: &SourceFile| {
            let source = String::from_utf8_lossy(&file.bytes);
            file.part == Part::Source
                && Outline::of(&source, config.syntax_of(&file.name)).imports("junit")
        };
        if !self.compiled().all(is_junit) {
            self.files.retain(|file| !is_junit(file));
        }
        Ok(())
    }
}

/// The test files, as members that start the program.
pub(super) fn members(problem: &Package, config: &Config) -> Vec<FolderFile> {
    let tests = &problem.unit_tests;
    let members = tests.files.iter().map(|file| FolderFile {
        starts: true,
        tested_module: Some(tests.module.clone()),
        ..FolderFile::new(file.name.as_ref(), &file.path, config).outlined(&file.bytes, config)
    });
    members.collect()
}

/// Of several candidates for the main file, one that the tests use and that has no rival.
pub(super) fn wanted(
    candidates: &[usize],
    all: &[&FolderFile],
    supplied: &[FolderFile],
) -> Option<usize> {
    let is_tested = |file: &FolderFile| {
        let mut tests = supplied.iter().filter(|it| it.family == file.family);
        tests.any(|test| match &test.tested_module {
            Some(_) if test.outline.needs_main => {
                file.outline.defined.iter().any(|name| test.outline.words.contains(name))
            }
            module => module.as_deref() == Some(file.stem()),
        })
    };
    let tested: Vec<_> = candidates.iter().copied().filter(|&it| is_tested(all[it])).collect();
    let are_rivals = |a: &FolderFile, b: &FolderFile| {
        a.stem() == b.stem() || a.outline.defined.contains(b.stem())
    };
    let has_rival = |&a: &usize| tested.iter().any(|&b| a != b && are_rivals(all[a], all[b]));
    tested.first().copied().filter(|_| !tested.iter().any(has_rival))
}
