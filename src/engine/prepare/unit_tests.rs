//! Asks the frameworks which tests a problem's unit-test files hold.

use std::sync::Arc;

use super::{Overrides, Ready, Resolved};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::Recipe;
use crate::compile::unit::{Listing, Tested};
use crate::engine::{Engine, Job};
use crate::problem::{self, Listed, Package};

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

    fn list_unit_tests(&self, package: &Arc<Package>) -> Result<Vec<Listed>, Failure> {
        let reference = match (self.builder.listing(package)?, &package.programs.reference) {
            (Listing::Read(listed), _) => return Ok(listed),
            (Listing::WithReference, Some(reference)) => reference.clone(),
            _ => return self.list_with(package, None),
        };
        let resolved = Resolved::new(&self.builder.config, package, Overrides::default(), &[]);
        let job = Job::trusted(&Ready::of(resolved, Vec::new()).into(), reference);
        let listed = self.read(&job).1.and_then(|recipe| self.list_with(package, Some(recipe)));
        listed.map_err(|failure| match failure.blame {
            Blame::Submission => {
                failure.of_problems_program(&format!("the reference {}: ", job.name))
            }
            _ => failure,
        })
    }

    fn list_with(&self, package: &Package, recipe: Option<Recipe>) -> Result<Vec<Listed>, Failure> {
        let tests = &package.unit_tests;
        let workspace = match &recipe {
            Some(recipe) => Arc::clone(recipe.workspace()),
            None => self.builder.teachers_workspace(package)?.into(),
        };
        let mut key = Fingerprint::new(Subject::UnitTestList);
        (0..tests.files.len()).for_each(|file| _ = key.add_hash(tests.contents_of(file)));
        key.add_hash(recipe.as_ref().map_or(Ok(workspace.fingerprint()), Recipe::identity)?);
        key.add(&self.builder.framework_stamps(tests)).add_hash(self.language_settings());
        for (name, path) in package.shared_files() {
            key.add(name.as_os_str()).add_file(path)?;
        }
        let list = |_: &_| {
            let language = recipe.as_ref().and_then(|it| it.language.clone());
            let language = language.as_deref().or(tests.language()).unwrap_or_default();
            let program = recipe.map(|it| self.builder.build(it)).transpose()?;
            let program = program.as_deref();
            self.ask_frameworks(Tested { package, workspace: &workspace, program, language })
        };
        Ok(self.builder.cache.entry(key.finish(), self.cancel(), list)?.1)
    }
}
