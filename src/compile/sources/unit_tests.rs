//! What a problem's unit tests change in the choice of a submission's files.

use super::member::FolderFile;
use super::{Part, SourceFile, Sources};
use crate::base::failure::Failure;
use crate::language::config::Config;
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
            file.part == Part::Source && file.outline(config.syntax_of(&file.name)).imports("junit")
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
        ..FolderFile::of_bytes(file.name.as_ref(), &file.bytes, config)
    });
    members.collect()
}
