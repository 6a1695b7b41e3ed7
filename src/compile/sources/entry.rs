//! Tells which of several sources starts the program.

use std::path::{Path, PathBuf};

use super::member::{ENTRY_STEMS, FolderFile};
use super::{SourceFile, Sources};
use crate::language::config::Config;

impl Sources {
    pub fn main(&self) -> Option<&SourceFile> {
        self.file(&self.main_file).or(self.compiled().next())
    }

    /// The problem's grader, else the source named as the entry, else one with a usual name, else
    /// one that no other mentions.
    pub(super) fn choose_main(&mut self, config: &Config, submission_stem: Option<&str>) {
        if self.compiled().nth(1).is_none() {
            let only = self.compiled().next().map(|it| it.name.clone());
            self.main_file = only.unwrap_or_default();
            return;
        }
        let read = |is_supplied: bool| -> Vec<_> {
            let files = self.compiled().filter(|file| file.is_supplied == is_supplied);
            files
                .map(|file| {
                    FolderFile::new(&file.name, "".as_ref(), config).outlined(&file.bytes, config)
                })
                .collect()
        };
        let (own, supplied) = (read(false), read(true));
        let own = Vec::from_iter(&own);
        let all: Vec<_> = own.iter().copied().chain(&supplied).collect();
        let graders: Vec<_> =
            supplied.iter().filter(|it| it.is_grader(&own, submission_stem)).collect();
        if !graders.is_empty() {
            self.entry = None;
        }
        let candidates = if graders.is_empty() { &all } else { &graders };
        let candidates = || candidates.iter().copied();
        let named = candidates().find(|it| self.entry.as_deref().map(Path::new) == Some(&it.name));
        let usual = || {
            ENTRY_STEMS.iter().find_map(|wanted| {
                let named = candidates().filter(|file| file.stem().eq_ignore_ascii_case(wanted));
                named.min_by_key(|file| file.name.iter().count())
            })
        };
        let is_mentioned = |file: &FolderFile| {
            let mut others = all.iter().filter(|other| other.name != file.name);
            others
                .any(|it| it.outline.words.contains(file.stem()) || it.outline.imports(file.stem()))
        };
        let may_start = |file: &&FolderFile| file.outline.has_main || !file.outline.needs_main;
        let main = (named.or_else(usual))
            .or_else(|| candidates().filter(may_start).find(|it| !is_mentioned(it)))
            .or(candidates().next());
        self.main_file = main.map_or_else(PathBuf::new, |it| it.name.clone());
    }
}
