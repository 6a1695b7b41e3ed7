//! Follows `#include "..."` among a program's files.

use std::collections::HashSet;

use super::files::LARGEST_PROGRAM;
use super::member::is_named_by;
use super::{Part, SourceFile, Sources};
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::Outline;

const MOST_HEADER_COPIES: usize = 500;

impl Sources {
    /// A source that another one includes would be defined twice if it were compiled too. An IDE
    /// finds a header in any of its folders, and Windows in any letter case, so we do the same.
    pub(super) fn follow_includes(&mut self, config: &Config) {
        if self.files.iter().filter(|file| file.part != Part::Data).count() < 2 {
            return;
        }
        let mut names: HashSet<_> = self.files.iter().map(|file| file.name.clone()).collect();
        let (originals, mut copied_bytes) = (self.files.len(), 0);
        let mut included_by_sources = HashSet::new();
        // A copy may need copies beside it in turn.
        for index in 0..originals + MOST_HEADER_COPIES {
            let Some(user) = self.files.get(index).filter(|it| it.part != Part::Data) else {
                continue;
            };
            let outline =
                Outline::of(&String::from_utf8_lossy(&user.bytes), config.syntax_of(&user.name));
            let (user, is_source) = (user.name.clone(), user.part == Part::Source);
            for included in outline.included {
                included_by_sources.extend(is_source.then(|| text::file_name(included.as_ref())));
                let beside = user.with_file_name(&included);
                let is_found =
                    names.contains(&beside) || names.contains(std::path::Path::new(&included));
                if is_found
                    || included.contains(['/', '\\'])
                    || self.files.len() == originals + MOST_HEADER_COPIES
                {
                    continue;
                }
                let mut headers = self.files.iter().filter(|it| it.part == Part::Header);
                let Some(header) = headers.find(|it| is_named_by(&included, &it.name)) else {
                    continue;
                };
                copied_bytes += header.bytes.len() as u64;
                if copied_bytes <= LARGEST_PROGRAM.as_bytes() {
                    let name = header.name.display();
                    self.notes.push(Note::for_anyone(format!(
                        "{name} was used for #include \"{included}\""
                    )));
                    names.insert(beside.clone());
                    self.files.push(SourceFile { name: beside, ..header.clone() });
                }
            }
        }
        if self.compiled().nth(1).is_some() {
            let is_included =
                |it: &&mut SourceFile| included_by_sources.contains(&text::file_name(&it.name));
            self.files
                .iter_mut()
                .filter(is_included)
                .for_each(|it| it.part = it.part.max(Part::Header));
        }
    }
}
