//! A program's files in memory, as they are to be compiled.

mod asks;
mod entry;
mod files;
mod for_tests;
mod includes;
mod java;
mod language;
pub mod main_file;
pub mod member;
pub mod notebook;
mod own_files;
mod project;
mod provided;
mod reach;
mod repair;
mod second_names;
pub mod selection;
mod starter;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cargo::Project;
use super::workspace::{Workspace, created};
use super::{BuildFor, Builder};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::{Outline, Syntax};
use crate::problem::{Code, Include, Package, is_header};

pub use files::{check_size, read as read_file};
pub use includes::with_included;
pub use repair::REPLACED_CHARACTERS;

const SCRIPTS: [&str; 2] = ["build", "run"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub enum Part {
    Source,
    Header,
    Data,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub part: Part,
    /// It came from the problem or with `support`, not from the program itself.
    pub is_supplied: bool,
}

#[derive(Default)]
pub struct Sources {
    /// `None` for a folder that brings its own scripts.
    pub language: Option<String>,
    pub files: Vec<SourceFile>,
    /// The file or class that was named as the one to start.
    pub entry: Option<String>,
    /// The source to start.
    pub main_file: PathBuf,
    /// Only unit tests start it, so it needs no `main`.
    pub is_library: bool,
    /// Nothing is compiled, as the tests import or build what they need.
    pub is_left_to_tests: bool,
    /// Set for a problem that takes projects.
    pub workspace: Option<Arc<Workspace>>,
    /// The names of the problem's own files among `files`.
    pub teachers: Vec<PathBuf>,
    /// The code of each notebook, which `files` holds within a script.
    pub notebooks: Vec<SourceFile>,
    pub notes: Vec<Note>,
    /// Names in the build, and what the user calls those files.
    pub renames: Vec<(String, String)>,
    /// The real paths of the user's own files that it was given from elsewhere.
    pub followed: Vec<PathBuf>,
    pub project: Option<Project>,
}

impl SourceFile {
    /// A file that the compiler may read, but is not told to compile.
    pub fn supplied(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes, part: Part::Header, is_supplied: true }
    }

    fn outline(&self, syntax: &Syntax) -> Outline {
        Outline::of(&String::from_utf8_lossy(&self.bytes), syntax)
    }

    /// It is part of the program's own code.
    pub fn is_own_code(&self) -> bool {
        !self.is_supplied && self.part != Part::Data
    }
}

impl Sources {
    pub fn read(builder: &Builder, code: &Code, purpose: BuildFor) -> Result<Self, Failure> {
        let files::Gathered { files, mut others, entry, is_lone, fitting } =
            files::gather(builder, code, purpose.problem)?;
        let mut sources = Self { files, entry, ..Self::default() };
        if code.scripts
            && code.path.is_dir()
            && SCRIPTS.iter().any(|it| sources.file(it.as_ref()).is_some())
        {
            sources
                .files
                .iter_mut()
                .for_each(|file| substitute(&mut file.bytes, &code.substitutions));
            return Ok(sources);
        }

        let (config, takes_project) =
            (&builder.config, purpose.problem.filter(|it| it.takes_projects()));
        if let Some(problem) = purpose.problem {
            sources.leave_out_leftovers(&mut others, problem, config);
        }
        let mut notebooks = Vec::new();
        if let Some(problem) = takes_project {
            sources.leave_out_barred(&mut others, problem);
            notebooks
                .extend(sources.files.iter().filter(|it| notebook::is_notebook(&it.name)).cloned());
        }
        sources.convert_notebooks(purpose.problem)?;
        sources.reach_out(builder, code, purpose.problem)?;
        let language = sources.choose_language(builder, code, purpose.problem)?;
        let family = builder.config.family(&language);
        let is_one_file = !code.path.is_dir();
        if code.reach.is_personal {
            if is_one_file {
                sources.follow_imports(builder, code, &language)?;
            }
            if is_one_file && family == "rust" {
                sources.project = Project::around(&code.path)?;
            }
            sources.note_followed_files();
        } else if is_one_file && code.reach.has_modules_beside && purpose.problem.is_none() {
            sources.follow_imports(builder, code, &language)?;
        }
        for file in sources.files.iter_mut().filter(|file| !file.is_supplied) {
            let may_be_other = is_header(&file.name) || takes_project.is_some();
            let is_source = is_one_file && (code.language.is_some() || !may_be_other);
            file.part = if is_source { Part::Source } else { part_of(builder, &file.name, family) };
            if file.part != Part::Data {
                sources.notes.extend(file.repair(builder.encoding));
                substitute(&mut file.bytes, &code.substitutions);
            }
        }
        if let Some(problem) = takes_project {
            sources.fit_tests(config, problem, family, &fitting)?;
        }
        let include = purpose.problem.and_then(|problem| include_for(problem, &language, family));
        let submission_stem = include.and_then(|it| it.submission_stem.as_deref());
        sources.files.extend(others);
        if submission_stem.is_some() || is_lone {
            sources.choose_start(config, None);
        }
        let is_jvm = config.languages[&language].jvm;
        if is_jvm {
            sources.name_after_classes(config);
        }
        if takes_project.is_some() || fitting.second_name.is_some() {
            sources.name_project(config, fitting.second_name.clone(), is_lone);
        } else if !fitting.is_asked_for && (include.is_none() || submission_stem.is_some()) {
            sources.name_program(config, &language, submission_stem, is_lone);
        }
        if let Some(include) = include {
            sources.add_graders(builder, include, family)?;
        }
        if let Some(problem) = purpose.problem {
            if is_jvm {
                sources.repair_package(&main_file::supplied(problem, &[], config), config);
            }
            sources.add_used(builder, problem, family)?;
        }
        let mut includes = purpose.problem.iter().flat_map(|problem| &problem.building.includes);
        let needs_grader = submission_stem.is_some() && includes.any(|it| !it.files.is_empty());
        if needs_grader
            && takes_project.is_none()
            && !sources.compiled().any(|file| file.is_supplied)
        {
            return Err(Failure::submission(format!("this problem has no grader for {family}")));
        }
        sources.follow_includes(builder.config.syntax_of_language(&language))?;
        sources.choose_start(&builder.config, submission_stem);
        if sources.compiled().next().is_none() && !sources.is_left_to_tests {
            return Err(Failure::submission(format!("the folder holds no {language} source")));
        }
        if let Some(patch) = &code.patch
            && let Some(file) =
                sources.files.iter_mut().filter(|it| it.is_own_code()).nth(patch.file)
        {
            file.bytes = patch.text.clone().into();
        }
        sources.wrap_notebooks();
        if let Some(problem) = takes_project {
            sources.make_workspace(builder, problem, notebooks, fitting)?;
        }
        if is_jvm {
            sources.add_resources(config);
        }
        // Only runs need the data, and they have the workspace.
        if sources.is_library && takes_project.is_some_and(|it| it.building.rules.make.is_none()) {
            sources.files.retain(|it| it.part != Part::Data);
        }
        sources.language = Some(language);
        Ok(sources)
    }

    /// An output that is left from an earlier run would be judged in place of a missing one.
    fn leave_out_leftovers(
        &mut self,
        others: &mut Vec<SourceFile>,
        problem: &Package,
        config: &Config,
    ) {
        let output = problem.running.output_file.as_deref().map(Path::new);
        let is_leftover = |name: &Path| {
            output == Some(name)
                || problem.removes(name)
                || created::is_created(name, problem, config)
        };
        others.retain(|it| !is_leftover(&it.name));
        if self.files.len() > 1 {
            self.files.retain(|it| it.is_supplied || !is_leftover(&it.name));
        }
    }

    fn note_followed_files(&mut self) {
        if !self.followed.is_empty() {
            let names = text::list(self.followed.iter().map(|it| own_files::shown(it)));
            self.notes.push(Note::for_anyone(format!(
                "it was built with {names}, which a real judge would lack"
            )));
        }
        if let Some(project) = &self.project {
            self.followed.extend_from_slice(&project.paths);
            self.notes.push(Note::for_anyone(
                "it was built with the crates of its Cargo project, which a real judge may lack",
            ));
        }
    }

    pub fn file(&self, name: &Path) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.name == name)
    }

    pub fn compiled(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().filter(|file| file.part == Part::Source)
    }
}

fn part_of(builder: &Builder, name: &Path, family: &str) -> Part {
    match (builder.config.language_of(name), family) {
        (Some(id), _) if id == family => Part::Source,
        (Some("c"), "cpp") | (Some("python"), "python2") => Part::Source,
        _ if is_header(name) => Part::Header,
        _ => Part::Data,
    }
}

fn include_for<'a>(problem: &'a Package, language: &str, family: &str) -> Option<&'a Include> {
    let find =
        |id: Option<&str>| problem.building.includes.iter().find(|it| it.language.as_deref() == id);
    [Some(language), Some(family), None].into_iter().find_map(find)
}

fn substitute(bytes: &mut Vec<u8>, substitutions: &[(String, String)]) {
    for (from, to) in substitutions {
        if let Ok(text) = str::from_utf8(bytes) {
            *bytes = text.replace(from, to).into_bytes();
        }
    }
}
