//! Chooses a program's main file. `run` and `grade` both ask here, so one folder gets one verdict.

use super::member::{FolderFile, is_generic};
use super::{selection, unit_tests};
use crate::base::text;
use crate::language::config::Config;
use crate::problem::{Matcher, Package};

/// One person's files, and what their problem adds. Files are given as indices of `all`.
pub struct Folder<'a> {
    pub all: Vec<&'a FolderFile>,
    /// What the problem builds with each submission, which may use parts that the main file does not.
    pub supplied: Vec<FolderFile>,
    names: &'a Matcher,
}

/// A main file with notes on how it was chosen, or else the candidates.
pub type Chosen = Result<(usize, Vec<String>), Vec<usize>>;

impl<'a> Folder<'a> {
    pub fn new(
        all: Vec<&'a FolderFile>,
        problem: Option<&Package>,
        names: &'a Matcher,
        config: &Config,
    ) -> Self {
        let mut supplied = problem.map(|it| unit_tests::members(it, config)).unwrap_or_default();
        for include in problem.iter().flat_map(|it| &it.building.includes) {
            let files = include.files.iter().map(|(name, at)| FolderFile::new(name, at, config));
            for mut member in files.filter(FolderFile::is_source) {
                member.read_outline(config);
                member.starts = member.is_grader(&all, include.submission_stem.as_deref());
                supplied.push(member);
            }
        }
        Self { all, supplied, names }
    }

    /// `None` if none of `sources` could be a main file.
    pub fn main_file(&self, sources: &[usize]) -> Option<Chosen> {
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
        selection::parts(main, &self.all, &[])
    }

    fn is_named(&self, file: usize) -> bool {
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
        let is_loaded = |&file: &usize| graders(file).any(|it| it.starts && it.loads(all[file]));
        let loaded: Vec<_> = candidates.iter().copied().filter(is_loaded).collect();
        let are_rivals = |a: &FolderFile, b: &str| a.stem() == b || a.outline.defined.contains(b);
        let has_rival = |&a| loaded.iter().any(|&b| a != b && are_rivals(all[a], all[b].stem()));
        if !loaded.is_empty() && !loaded.iter().any(has_rival) {
            return Some(loaded[0]);
        }
        // Where all are parts of one compiled program, it does not matter which is called its main.
        let first =
            *candidates.iter().find(|&&it| all[it].outline.needs_main && !all[it].starts)?;
        let parts = selection::parts(first, all, supplied);
        let is_one_program = candidates.iter().all(|it| all[*it].starts || parts.contains(it));
        (is_one_program && graders(first).any(|it| it.starts)).then_some(first)
    }
}
