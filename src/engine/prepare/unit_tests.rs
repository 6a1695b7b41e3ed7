//! Asks the frameworks which tests a problem's unit-test files hold.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Overrides, Ready, Resolved};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::Recipe;
use crate::engine::{Engine, Job};
use crate::problem::{self, JavaFile, Listed, Package, UnitTests};

const ADD_REFERENCE: &str = "Put a solution in solutions/accepted/.";

impl Engine {
    /// The package with its unit tests among its tests, or with a finding that says why not.
    pub fn with_unit_tests(&self, package: &Arc<Package>) -> Result<Arc<Package>, Interrupted> {
        if !package.unit_tests.await_listing() || !package.is_sound() {
            return Ok(Arc::clone(package));
        }
        let listed = match self.list_unit_tests(package) {
            Ok(listed) => Ok(listed),
            Err(failure) => {
                let failure = failure.of_problems_program("");
                Err(Finding::of_failure(FindingCode::UnitTestsNotListed, &package.root, failure)?)
            }
        };
        Ok(problem::with_unit_tests(package, listed.map_err(Box::new)).into())
    }

    /// A test file needs something to import: the reference, or else a stand-in.
    fn list_unit_tests(&self, package: &Arc<Package>) -> Result<Vec<Listed>, Failure> {
        let tests = &package.unit_tests;
        self.builder.check_frameworks(tests)?;
        let Some(reference) = package.programs.reference.clone() else {
            if tests.language() == Some("java") {
                return read_from_annotations(tests);
            }
            let listed = self.list_with(package, self.builder.stand_in(tests)?);
            return listed.map_err(|failure| match failure.blame {
                Blame::Problem => failure.staff_hint(format!(
                    "If it needs a real `{}` while it is imported, put one in solutions/accepted/.",
                    tests.module
                )),
                _ => failure,
            });
        };
        let resolved = Resolved::new(&self.builder.config, package, Overrides::default(), &[]);
        let job = Job::trusted(&Ready::of(resolved, Vec::new()).into(), reference);
        let listed = self.read(&job).1.and_then(|recipe| self.list_with(package, recipe));
        listed.map_err(|failure| match failure.blame {
            Blame::Submission => {
                failure.of_problems_program(&format!("the reference {}: ", job.name))
            }
            _ => failure,
        })
    }

    fn list_with(&self, package: &Package, recipe: Recipe) -> Result<Vec<Listed>, Failure> {
        let tests = &package.unit_tests;
        let mut key = Fingerprint::new(Subject::UnitTestList);
        key.add_hash(tests.contents()).add_hash(recipe.identity()?);
        key.add(&self.builder.framework_stamps(tests));
        for (name, path) in &package.running.files {
            key.add(name.as_os_str()).add_file(path)?;
        }
        let list = |_: &_| self.ask_frameworks(package, recipe);
        Ok(self.builder.cache.entry(key.finish(), self.cancel(), list)?.1)
    }
}

/// Java cannot be compiled against a stand-in.
fn read_from_annotations(tests: &UnitTests) -> Result<Vec<Listed>, Failure> {
    let files: Vec<_> = tests.files.iter().map(|file| JavaFile::of(&file.text())).collect();
    let names = files.iter().flat_map(|file| &file.tests);
    let with_tests: HashSet<_> = names.filter_map(|(name, _)| name.rsplit('.').nth(1)).collect();
    let has_tests = |name: &&String| *name == "TestCase" || with_tests.contains(name.as_str());
    if let Some(parent) = files.iter().flat_map(|file| &file.parents).find(has_tests) {
        let message = format!(
            "the tests of a class that extends {parent} can be listed only with a reference"
        );
        return Err(Failure::problem(message).staff_hint(ADD_REFERENCE));
    }
    let listed = files.into_iter().enumerate().flat_map(|(file, JavaFile { tests, .. })| {
        tests.into_iter().map(move |(function, is_left_out)| Listed { function, is_left_out, file })
    });
    Ok(listed.collect())
}
