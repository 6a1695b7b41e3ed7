//! Tells which of the sources in a build is started.

use super::member::{ENTRY_STEMS, FolderFile};
use super::{SourceFile, Sources};
use crate::language::config::Config;

impl Sources {
    pub fn main(&self) -> Option<&SourceFile> {
        self.file(&self.main_file).or(self.compiled().next())
    }

    /// The problem's grader, else the main file. A folder that is built whole has none, and starts
    /// a file with a usual name, else one that no other mentions.
    pub(super) fn choose_start(&mut self, config: &Config, module: Option<&str>) {
        if self.compiled().nth(1).is_none() {
            return self.main_file = self.compiled().map(|it| &it.name).collect();
        }
        let (supplied, own): (Vec<_>, Vec<_>) = self.compiled().partition(|it| it.is_supplied);
        let read = |it: &&SourceFile| FolderFile::of_bytes(&it.name, &it.bytes, config);
        let members: Vec<_> = own.iter().chain(&supplied).map(read).collect();
        let all = Vec::from_iter(&members);
        let (own, supplied) = all.split_at(own.len());
        let graders = Vec::from_iter(supplied.iter().filter(|it| it.is_grader(own, module)));
        self.entry.take_if(|_| !graders.is_empty());
        let is_mentioned = |file: &FolderFile| {
            all.iter().any(|it| it.name != file.name && it.outline.words.contains(file.stem()))
        };
        let rank = |file: &&&FolderFile| {
            let is_main = self.entry.as_ref().is_some_and(|it| file.name.as_os_str() == &**it);
            let usual = ENTRY_STEMS.iter().position(|it| it.eq_ignore_ascii_case(file.stem()));
            let usual = usual.map_or((usize::MAX, 0), |it| (it, file.name.iter().count()));
            (
                !graders.iter().any(|it| it.name == file.name),
                !is_main,
                usual,
                !file.starts_among(&all),
                is_mentioned(file),
            )
        };
        self.main_file = all.iter().min_by_key(rank).iter().map(|it| &it.name).collect();
    }
}
