//! Decides whose failure it is when a test looks in vain for a module or a file.

use std::collections::HashSet;
use std::path::{Component, Path};
use std::sync::OnceLock;

use crate::base::failure::Failure;
use crate::compile::unit::protocol::Outcome;
use crate::compile::workspace::Owner;
use crate::engine::{Engine, Job};
use crate::problem::python_library;

/// The submissions that are judged together. What one of them, the reference or the starter has is
/// the student's to supply, and anything else is the teacher's.
pub struct Peers<'a> {
    jobs: &'a [Job],
    /// By problem: the names of their files, with and without extension, and of their folders.
    names: OnceLock<HashSet<(String, String)>>,
}

impl<'a> Peers<'a> {
    pub fn new(jobs: &'a [Job]) -> Self {
        Self { jobs, names: OnceLock::new() }
    }

    /// The teacher's failure, if the outcome is one.
    pub(super) fn fault_in(
        &self,
        engine: &Engine,
        job: &Job,
        outcome: &Outcome,
    ) -> Option<Failure> {
        let package = job.problem.package();
        let is_handed_in = |name: &str| {
            let names = self.names.get_or_init(|| self.read_names(engine));
            names.contains(&(package.name.clone(), name.to_owned()))
        };
        let failure = Failure::problem(outcome.message.clone());
        if let Some(module) = &outcome.lacks_module {
            if package.unit_tests.language() == Some("java") {
                return super::java_names::teachers_slip(package, module, &is_handed_in, failure);
            }
            let top = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
            let is_students = top(module) == top(&package.unit_tests.module)
                || python_library(module).is_none() && is_handed_in(&top(module));
            return (!is_students).then(|| with_advice(failure, module));
        }
        // A reference shows which files a test can find.
        let file = Path::new(outcome.lacks_file.as_ref()?);
        let is_forgotten = package.programs.reference.is_none()
            && file.components().all(|it| matches!(it, Component::Normal(_)))
            && package.root.join(file).is_file()
            && !is_handed_in(&file.file_name()?.to_string_lossy());
        let advice = format!("add {} to `files` in problem.toml", file.display());
        is_forgotten.then(|| failure.staff_hint(advice))
    }

    fn read_names(&self, engine: &Engine) -> HashSet<(String, String)> {
        let jobs = self.jobs.iter().filter(|it| !it.problem.package().unit_tests.files.is_empty());
        let mut seen = HashSet::new();
        let firsts = jobs.clone().filter(|it| seen.insert(&it.problem.package().name));
        let references: Vec<_> = firsts
            .filter_map(|it| Some((it, it.problem.package().programs.reference.clone()?)))
            .map(|(job, reference)| Job::trusted(&job.problem, reference))
            .collect();
        let mut names = HashSet::new();
        for job in jobs.chain(&references) {
            let Ok(recipe) = engine.read(job).1 else { continue };
            let files =
                recipe.workspace().files().filter(|it| matches!(it.1.owner, Owner::Student));
            let package = job.problem.package();
            let starter = package.workspace.starter.iter().map(|it| it.0.as_path());
            let paths = files.map(|it| it.0).chain(starter);
            let parts = paths.flat_map(|path| path.iter().chain(path.file_stem()));
            names.extend(parts.map(|it| (package.name.clone(), it.to_string_lossy().into_owned())));
        }
        names
    }
}

pub(super) fn with_advice(failure: Failure, module: &str) -> Failure {
    match python_library(module) {
        Some(package) => Failure::missing_tool(failure.message)
            .staff_hint(format!("install it with `python3 -m pip install {package}`")),
        None => failure.staff_hint(format!(
            "If `{module}` is a library, install it. If it is a file of yours, add it to `files` in \
             problem.toml. If students write it, set `module`, or put a solution in \
             solutions/accepted/."
        )),
    }
}
