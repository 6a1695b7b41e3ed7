//! What changes for a project: little of it is compiled, and all of it goes into a workspace.

use std::path::Path;

use super::project::Fitting;
use super::{Part, SourceFile, Sources};
use crate::base::failure::Failure;
use crate::compile::Builder;
use crate::compile::workspace::left_out;
use crate::language::config::Config;
use crate::problem::Package;

impl Sources {
    /// Settles who builds it: the judge, or the tests as they run.
    pub(super) fn fit_tests(
        &mut self,
        config: &Config,
        problem: &Package,
        family: &str,
        fitting: &Fitting,
    ) -> Result<(), Failure> {
        let tests = &problem.unit_tests;
        let tested = tests.language().unwrap_or(family);
        // Python's tests may start a program of any kind, unless they import it.
        let imports_it = tests.files.iter().any(|it| it.outline.imports(&problem.workspace.module));
        let is_kin = matches!((tested, family), ("c" | "cpp", "c" | "cpp"));
        if family != tested && !is_kin && (tested != "python" || imports_it) {
            let [wanted, own] = [tested, family].map(|id| &config.languages[id].name);
            let message = format!("this problem's unit tests are for {wanted}, and not for {own}");
            return Err(Failure::submission(message));
        }
        self.is_library = !problem.tests.iter().any(|test| test.starts_program());
        // The student's own JUnit tests would not compile, as the submission is built without it.
        let is_junit = |file: &SourceFile| {
            let is_java = file.part == Part::Source && family == "java";
            is_java && file.outline(config.syntax_of(&file.name)).imports("junit")
        };
        if !self.compiled().all(is_junit) {
            self.files.retain(|file| !is_junit(file));
        }
        if !self.is_library
            || tests.language() == Some("java")
            || problem.building.rules.make.is_some()
        {
            return Ok(());
        }
        // A module with a syntax error costs only the tests that import it.
        let entry = self.entry.as_deref().map(Path::new);
        let is_checked = |it: &SourceFile| entry.is_none_or(|name| it.name == name);
        let has_main = self.compiled().any(is_checked);
        self.is_left_to_tests = !(family == "python" && fitting.is_main_needed && has_main);
        for file in self.files.iter_mut().filter(|it| it.part == Part::Source && !is_checked(it)) {
            file.part = if self.is_left_to_tests { Part::Source } else { Part::Header };
        }
        Ok(())
    }

    pub(super) fn leave_out_barred(&mut self, others: &mut Vec<SourceFile>, problem: &Package) {
        for files in [&mut self.files, others] {
            files.retain(|it| !left_out::is_barred(&it.name, &it.bytes, problem));
        }
    }

    /// `as_handed_in` are files whose copies were changed for the build, as a notebook is.
    pub(super) fn make_workspace(
        &mut self,
        builder: &Builder,
        problem: &Package,
        as_handed_in: Vec<SourceFile>,
        fitting: Fitting,
    ) -> Result<(), Failure> {
        let mut workspace = builder.teachers_workspace(problem)?;
        let own = self.files.iter().filter(|it| !self.teachers.contains(&it.name)).cloned();
        workspace.add_students(as_handed_in.into_iter().chain(own).map(|it| (it.name, it.bytes)));
        workspace.set_module_folders(fitting.module_folders);
        self.workspace = Some(workspace.into());
        Ok(())
    }
}
