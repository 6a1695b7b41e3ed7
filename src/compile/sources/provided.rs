//! The teacher's files that are built with a submission: its graders, and any other code that it uses.

use std::path::{Path, PathBuf};

use super::member::{FolderFile, is_named_by};
use super::{Part, SourceFile, Sources, files, part_of, substitute};
use crate::base::failure::Failure;
use crate::base::text;
use crate::compile::Builder;
use crate::language::config::Config;
use crate::problem::{Include, Package, is_header};

impl Sources {
    pub(super) fn add_graders(
        &mut self,
        builder: &Builder,
        include: &Include,
        family: &str,
    ) -> Result<(), Failure> {
        let mut graders = Vec::new();
        for (name, path) in &include.files {
            let mut bytes = files::read(path)?;
            substitute(&mut bytes, &include.substitutions);
            let is_own_language = builder.config.language_of(name).is_none_or(|id| id == family);
            let part = if is_own_language { part_of(builder, name, family) } else { Part::Header };
            let mut file = SourceFile { name: name.clone(), bytes, part, is_supplied: true };
            if part != Part::Data {
                file.repair(builder.encoding);
            }
            graders.push(file);
        }
        let folder = self.working_folder_of(&graders, family, &builder.config);
        for mut file in graders {
            file.name = file.name.strip_prefix(&folder).unwrap_or(&file.name).to_owned();
            self.add_teachers(file);
        }
        Ok(())
    }

    /// A script finds modules beside itself. So graders that share a folder, which nothing names,
    /// have the submission among them.
    fn working_folder_of(&self, graders: &[SourceFile], family: &str, config: &Config) -> PathBuf {
        let sources = || graders.iter().filter(|it| it.part == Part::Source);
        let folder = sources().next().and_then(|it| it.name.parent()).unwrap_or(Path::new(""));
        let names_it = |file: &SourceFile| {
            let (outline, name) =
                (file.outline(config.syntax_of(&file.name)), text::file_name(folder));
            outline.imports(&name)
                || [format!("{name}/"), "../".into()].iter().any(|it| outline.quoted.contains(it))
        };
        let is_shared = folder.file_name().is_some()
            && !matches!(family, "c" | "cpp" | "java")
            && sources().all(|it| it.name.starts_with(folder))
            && !sources().chain(self.compiled()).any(names_it);
        if is_shared { folder.to_owned() } else { PathBuf::new() }
    }

    /// Adds the headers, classes and modules among `files` and `unit_tests` that its code uses.
    pub(super) fn add_used(
        &mut self,
        builder: &Builder,
        problem: &Package,
        family: &str,
    ) -> Result<(), Failure> {
        let config = &builder.config;
        let has_namesake =
            |name: &Path| self.files.iter().any(|it| it.name.file_name() == name.file_name());
        let is_code = |name: &Path| part_of(builder, name, family) != Part::Data;
        let mut offered = Vec::new();
        for (name, path) in problem.running.files.iter().filter(|it| is_code(&it.0)) {
            if !self
                .files
                .iter()
                .any(|it| it.is_own_code() && it.name.file_name() == name.file_name())
            {
                offered.push(SourceFile::supplied(name, files::read(path)?));
            }
        }
        // A visible test must not get at a hidden class, unless students have it anyway.
        let tests = &problem.unit_tests.files;
        let is_given = |name: &Path| {
            let mut starter = problem.workspace.starter.iter();
            !tests.iter().any(|it| it.visible)
                || has_namesake(name)
                || starter.any(|it| it.0.file_name() == name.file_name())
        };
        let helpers = tests.iter().filter(|it| {
            let name = Path::new(&it.name);
            family == "java"
                && it.is_provided_class()
                && !name.ancestors().any(|it| it.ends_with("src/test"))
                && (it.visible || is_given(name))
        });
        offered.extend(helpers.map(|it| SourceFile::supplied(&it.name, it.bytes.clone())));
        offered.retain(|it| !self.teachers.contains(&it.name));
        let mut next = 0;
        while let Some(user) = self.files.get(next).filter(|_| !offered.is_empty()) {
            next += 1;
            if user.part == Part::Data {
                continue;
            }
            let user = FolderFile::of_bytes(&user.name, &user.bytes, config);
            let is_used = |it: &mut SourceFile| {
                let stem = it.name.file_stem().unwrap_or_default().to_string_lossy();
                match family {
                    "c" | "cpp" => user.includes().any(|name| is_named_by(name, &it.name)),
                    "java" => {
                        user.outline.words.contains(&*stem)
                            && !user.outline.defined.contains(&*stem)
                    }
                    _ => user.outline.imports(&stem),
                }
            };
            for mut file in offered.extract_if(.., is_used).collect::<Vec<_>>() {
                file.part = if family == "java" { Part::Source } else { Part::Header };
                file.repair(builder.encoding);
                self.add_teachers(file);
            }
        }
        Ok(())
    }

    fn add_teachers(&mut self, file: SourceFile) {
        self.files
            .retain(|own| !own.name.starts_with(&file.name) && !file.name.starts_with(&own.name));
        self.teachers.push(file.name.clone());
        self.files.push(file);
    }

    /// The grader that the compiler's `complaint` is about, if no file of the student's has a part in it.
    pub fn grader_at_fault(
        &self,
        complaint: &str,
        problem_root: &Path,
        config: &Config,
    ) -> Option<&Path> {
        let is_teachers = |it: &SourceFile| self.teachers.contains(&it.name);
        let mut graders = self.compiled().filter(|it| is_teachers(it));
        let at_fault = graders.find(|grader| match config.language_of(&grader.name) {
            Some("python") => complaint.contains(&format!("File \"{}\"", grader.name.display())),
            Some("c" | "cpp") => {
                let (mut read, mut next) = (vec![*grader], 0);
                while let Some(user) =
                    read.get(next).map(|it| FolderFile::of_bytes(&it.name, &it.bytes, config))
                {
                    next += 1;
                    for included in user.includes() {
                        let found = Vec::from_iter(
                            self.files.iter().filter(|it| is_named_by(included, &it.name)),
                        );
                        // A header that the problem has, and does not name, is the teacher's slip.
                        let is_for_student = found.is_empty()
                            && (user.outline.included.contains(included)
                                || is_header(included.as_ref())
                                    && complaint.contains(&format!("{included}: No such")))
                            && !problem_root.join(user.name.with_file_name(included)).is_file();
                        if is_for_student || !found.iter().all(|it| is_teachers(it)) {
                            return false;
                        }
                        let new = Vec::from_iter(
                            found
                                .into_iter()
                                .filter(|it| read.iter().all(|old| old.name != it.name)),
                        );
                        read.extend(new);
                    }
                }
                let start = format!("{}:", grader.name.display());
                complaint.lines().any(|it| it.starts_with(&start) && it.contains(" error: "))
            }
            _ => false,
        });
        at_fault.map(|it| it.name.as_path())
    }
}
