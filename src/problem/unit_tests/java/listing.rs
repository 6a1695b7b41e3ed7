//! What all of a problem's JUnit files say of themselves.

use std::collections::HashSet;

use super::JavaFile;
use crate::base::failure::Failure;
use crate::problem::{Listed, UnitTests};

impl UnitTests {
    /// The text of a JUnit file as it is compiled. Lines keep their numbers.
    pub fn java_as_run(&self, source: &str) -> String {
        let mut text = source.to_owned();
        if self.run_skipped == Some(true) {
            for mark in JavaFile::of(source).skip_marks.into_iter().rev() {
                let breaks = "\n".repeat(source[mark.clone()].matches('\n').count());
                text.replace_range(mark, &format!(" {breaks}"));
            }
        }
        text
    }

    pub fn check_java_points(&self) -> Result<(), Failure> {
        for file in self.files.iter().filter(|_| !self.allows_unread_points) {
            if let Some(mark) = JavaFile::of(&file.text()).unread_points {
                let message =
                    format!("@{mark} in {} states points, which the judge cannot read", file.name);
                return Err(Failure::problem(message).staff_hint(
                    "Use @GradedTest(max_score = ...); or, to go by problem.toml, add \
                     allow = [\"points-unread\"].",
                ));
            }
        }
        Ok(())
    }

    /// The tests by their annotations, for want of a reference to load them with.
    pub fn annotated(&self) -> Result<Vec<Listed>, Failure> {
        let refusal = |what: String| {
            Failure::problem(format!("{what} can be listed only with a reference"))
                .staff_hint("Put a solution in solutions/accepted/.")
        };
        let files = self.files.iter().map(|it| JavaFile::of(&self.java_as_run(&it.text())));
        let files: Vec<_> = files.collect();
        let names = files.iter().flat_map(|file| &file.tests);
        let with_tests: HashSet<_> =
            names.filter_map(|it| it.function.rsplit('.').nth(1)).collect();
        let has_tests = |name: &&String| *name == "TestCase" || with_tests.contains(name.as_str());
        if let Some(parent) = files.iter().flat_map(|file| &file.parents).find(has_tests) {
            return Err(refusal(format!("the tests of a class that extends {parent}")));
        }
        if let Some(test) = files.iter().find_map(|it| it.unclear_points.as_ref()) {
            return Err(refusal(format!("the points and the visibility of {test}")));
        }
        let listed = files.into_iter().enumerate().flat_map(|(file, JavaFile { tests, .. })| {
            tests.into_iter().map(move |test| Listed { file, ..test })
        });
        Ok(listed.collect())
    }
}
