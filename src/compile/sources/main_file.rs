//! Chooses a program's main file. `run` and `grade` both ask here, so one folder gets one verdict.

use std::path::{Path, PathBuf};

use super::asks::is_standard;
use super::member::{FolderFile, is_generic, is_named_by};
use super::project;
use super::selection::{self, Selection};
use crate::base::text;
use crate::language::config::Config;
use crate::problem::{Matcher, Package, is_header};
use crate::record::SourceText;

/// One person's files, and what their problem adds. Files are given as indices of `all`.
pub struct Folder<'a> {
    pub all: Vec<&'a FolderFile>,
    /// What the problem builds with each submission, which may use parts that the main file does not.
    pub supplied: Vec<FolderFile>,
    /// What the whole class was given, beside the problem's own starter.
    pub starter: &'a [SourceText],
    /// The problem's position among those that the files may be for, if there are others.
    pub position: Option<usize>,
    pub(super) problem: Option<&'a Package>,
    pub(super) names: &'a Matcher,
}

/// A main file with notes on how it was chosen, or else the candidates.
pub type Chosen = Result<(usize, Vec<String>), Vec<usize>>;

/// The problem's tests and graders, as they stand to the student's `files`.
pub(super) fn supplied(
    problem: &Package,
    files: &[&FolderFile],
    config: &Config,
) -> Vec<FolderFile> {
    let mut supplied = project::askers(problem, config);
    for include in &problem.building.includes {
        let graders = include.files.iter().map(|(name, at)| FolderFile::new(name, at, config));
        for mut member in graders.filter(FolderFile::is_source) {
            member.read_outline(config);
            member.starts = member.is_grader(files, include.submission_stem.as_deref());
            supplied.push(member);
        }
    }
    supplied
}

impl<'a> Folder<'a> {
    pub fn new(
        all: Vec<&'a FolderFile>,
        problem: Option<&'a Package>,
        names: &'a Matcher,
        config: &Config,
    ) -> Self {
        let supplied = problem.map(|it| supplied(it, &all, config)).unwrap_or_default();
        Self { all, supplied, starter: &[], position: None, problem, names }
    }

    /// `None` if none of `sources` could be a main file, nor any file that the problem asks for.
    pub fn main_file(&self, sources: &[usize]) -> Option<Chosen> {
        let chosen = match self.problem.is_some_and(Package::takes_projects) {
            true => self.project_main(sources),
            false => self.lone_header(sources).or_else(|| self.program_main(sources)),
        };
        Some(
            chosen?.and_then(|(main, notes)| {
                self.stub_and_rivals(&[main]).map_or(Ok((main, notes)), Err)
            }),
        )
    }

    /// The files that go with a main file.
    pub fn select(&self, main: usize) -> Selection {
        if self.problem.is_some_and(Package::takes_projects) {
            return self.select_project(main);
        }
        let mut selection = selection::select(main, &self.all, &self.supplied);
        let file = self.all[main];
        let is_imported = |it: &FolderFile| {
            it.family == file.family && it.modules().any(|module| module == Path::new(file.stem()))
        };
        let is_importable = file.name.extension().is_some_and(|it| it == "py" || it == "js");
        selection.fitting.is_asked_for = match is_header(&file.name) {
            true => self.is_included(main),
            false => {
                is_importable && self.supplied.iter().any(is_imported) && !is_standard(file.stem())
            }
        };
        if is_header(&file.name) && !selection.fitting.is_asked_for {
            selection.fitting.second_name = self.module_header();
        }
        selection
    }

    pub(super) fn may_be_for_problem(&self, file: usize) -> bool {
        let problems = &self.all[file].problems;
        problems.is_empty() || self.position.is_none_or(|it| problems.contains(&it))
    }

    fn is_teachers(&self, name: &str) -> bool {
        self.problem.iter().flat_map(|it| it.teachers_files()).any(|it| is_named_by(name, it))
    }

    fn is_included(&self, header: usize) -> bool {
        let mut included = self.supplied.iter().flat_map(FolderFile::includes);
        included.any(|it| is_named_by(it, &self.all[header].name))
    }

    /// The header that a grader includes as the problem's module, and that the student is to write.
    fn module_header(&self) -> Option<PathBuf> {
        let module = &self.problem?.workspace.module;
        let included = self.supplied.iter().flat_map(|it| &it.outline.included);
        let names =
            included.filter(|it| !self.is_teachers(it)).map(|it| text::file_name(it.as_ref()));
        names.map(PathBuf::from).find(|it| is_header(it) && it.file_stem() == Some(module.as_ref()))
    }

    /// The header that is all of the work, where `sources` only try it out.
    fn lone_header(&self, sources: &[usize]) -> Option<Chosen> {
        let is_own = |&it: &usize| {
            let file = self.all[it];
            is_header(&file.name)
                && self.may_be_for_problem(it)
                && !self.is_teachers(file.file_name())
        };
        let own = Vec::from_iter((0..self.all.len()).filter(is_own));
        let mut headers = Vec::from_iter(own.iter().copied().filter(|&it| self.is_included(it)));
        if headers.is_empty() && self.module_header().is_some() {
            headers = own;
        } else if let Some(&first) =
            headers.iter().find(|&&it| self.is_named(it)).or(headers.first())
        {
            headers.retain(|&it| self.all[it].file_name() == self.all[first].file_name());
        }
        let header = self.all[*headers.first()?];
        let tries_it_out = |&it: &usize| {
            let outline = &self.all[it].outline;
            let mut defined = outline.defined.iter().filter(|name| *name != "main");
            outline.has_main && !defined.any(|name| header.outline.words.contains(name))
        };
        sources.iter().all(tries_it_out).then(|| self.one_of(&headers))
    }

    fn program_main(&self, sources: &[usize]) -> Option<Chosen> {
        let may_be_main = |it: &usize| self.all[*it].may_be_main(&self.supplied);
        let programs: Vec<_> = sources.iter().copied().filter(may_be_main).collect();
        programs.first()?;
        let wanted = |several| Ok((self.wanted_by_grader(&programs).ok_or(several)?, Vec::new()));
        Some(self.one_of(&programs).or_else(wanted).and_then(|(main, notes)| {
            let rival = sources.iter().find(|&&it| self.is_displaced(it, main));
            rival.map_or(Ok((main, notes)), |&it| Err(vec![it, main]))
        }))
    }

    /// Copies count once, and a file named for the problem beats those that do not mention it.
    pub fn one_of(&self, files: &[usize]) -> Chosen {
        let mentions = |it: &usize| !self.names.within(self.all[*it].stem()).is_empty();
        let (files, beaten): (Vec<_>, _) = match files.iter().any(|&it| self.is_named(it)) {
            true => files.iter().copied().partition(mentions),
            false => (files.to_vec(), Vec::new()),
        };
        // Equal main files may still differ in the parts beside them.
        let are_copies = |a: usize, b: usize| {
            let (a, b) = (self.parts(a), self.parts(b));
            a.len() == b.len() && a.iter().zip(b).all(|(&a, b)| self.all[a].is_copy_of(self.all[b]))
        };
        let note = |words: &str, others: &[usize]| {
            (!others.is_empty()).then(|| format!("{words} {}", self.list(others)))
        };
        match files[..] {
            [file, ref copies @ ..] if copies.iter().all(|&copy| are_copies(file, copy)) => {
                let named = note("it bears the problem's name, so it was chosen over", &beaten);
                let copied = note("the same program is also in", copies);
                Ok((file, named.into_iter().chain(copied).collect()))
            }
            _ => Err(files),
        }
    }

    pub fn list(&self, files: &[usize]) -> String {
        text::list(files.iter().map(|&it| self.all[it].name.to_string_lossy()))
    }

    fn parts(&self, main: usize) -> Vec<usize> {
        selection::parts(&[main], &self.all, &[])
    }

    pub(super) fn is_named(&self, file: usize) -> bool {
        self.names.exactly(self.all[file].stem()).is_some()
    }

    /// Whether `file` bears the problem's name and may be the answer, which `main` only tries out.
    fn is_displaced(&self, file: usize, main: usize) -> bool {
        let FolderFile { outline, starts, .. } = self.all[file];
        let is_library =
            is_generic(self.all[main].stem()) || outline.needs_main && !outline.has_main;
        let is_used = || is_library && self.parts(main).contains(&file);
        self.is_named(file)
            && !self.is_named(main)
            && !(*starts || outline.words.is_empty() || is_used())
    }

    /// Of several candidates, the one that the problem's grader settles on.
    fn wanted_by_grader(&self, candidates: &[usize]) -> Option<usize> {
        let Self { all, supplied, .. } = self;
        let graders = |of: usize| supplied.iter().filter(move |it| it.family == all[of].family);
        let is_loaded = |&file: &usize| {
            graders(file).any(|it| it.starts && it.outline.imports(all[file].stem()))
        };
        let loaded: Vec<_> = candidates.iter().copied().filter(is_loaded).collect();
        let are_rivals = |a: &FolderFile, b: &str| a.stem() == b || a.outline.defined.contains(b);
        let has_rival = |&a| loaded.iter().any(|&b| a != b && are_rivals(all[a], all[b].stem()));
        if !loaded.is_empty() && !loaded.iter().any(has_rival) {
            return Some(loaded[0]);
        }
        // Where all are parts of one compiled program, it does not matter which is called its main.
        let first =
            *candidates.iter().find(|&&it| all[it].outline.needs_main && !all[it].starts)?;
        let parts = selection::parts(&[first], all, supplied);
        let is_one_program = candidates.iter().all(|it| all[*it].starts || parts.contains(it));
        (is_one_program && graders(first).any(|it| it.starts)).then_some(first)
    }
}
