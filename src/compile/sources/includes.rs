//! Follows includes and imports from file to file. A resolver says where each one leads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::member::is_named_by;
use super::{Part, SourceFile, Sources, files};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::{Outline, Syntax};

/// Is given the files so far, the position of one, and its outline. Gives the files that it brings in.
type Resolver<'a> =
    &'a mut dyn FnMut(&mut [SourceFile], usize, Outline) -> Result<Vec<SourceFile>, Failure>;

/// Adds all that the files which `is_code` accepts bring in, and all that those do in turn.
pub(super) fn follow(
    files: &mut Vec<SourceFile>,
    syntax: &Syntax,
    is_code: &dyn Fn(&SourceFile) -> bool,
    resolve: Resolver,
) -> Result<(), Failure> {
    let (given, mut next) = (files.len(), 0);
    while let Some(user) = files.get(next) {
        if next >= given || is_code(user) {
            let outline = user.outline(syntax);
            let found = resolve(files, next, outline)?;
            files.extend(found);
            files::check_size(files)?;
        }
        next += 1;
    }
    Ok(())
}

impl Sources {
    /// A source that another one includes would be defined twice if it were compiled too. An IDE
    /// finds a header in any of its folders, and Windows in any letter case, so we do the same.
    pub(super) fn follow_includes(&mut self, syntax: &Syntax) -> Result<(), Failure> {
        let is_code = |file: &SourceFile| file.part != Part::Data;
        if self.files.iter().filter(|it| is_code(it)).count() < 2 {
            return Ok(());
        }
        let mut names: HashSet<_> = self.files.iter().map(|file| file.name.clone()).collect();
        let mut included_by_sources = HashSet::new();
        follow(&mut self.files, syntax, &is_code, &mut |files, user, outline| {
            let (user, mut copies) = (&files[user], Vec::new());
            let searched = outline.searched.into_iter().filter(|name| {
                self.teachers.iter().any(|it| it.ends_with(name) && it != Path::new(name))
            });
            let searched = searched.map(|it| (it, true));
            for (included, is_searched) in
                outline.included.into_iter().map(|it| (it, false)).chain(searched)
            {
                let is_source = user.part == Part::Source;
                included_by_sources.extend(is_source.then(|| text::file_name(included.as_ref())));
                let beside = if is_searched {
                    PathBuf::from(&included)
                } else {
                    user.name.with_file_name(&included)
                };
                let mut headers = files.iter().filter(|it| it.part == Part::Header);
                if !included.contains(['/', '\\'])
                    && !names.contains(Path::new(&included))
                    && names.insert(beside.clone())
                    && let Some(header) = headers.find(|it| is_named_by(&included, &it.name))
                {
                    let note =
                        format!("{} was used for #include \"{included}\"", header.name.display());
                    self.notes.extend((!header.is_supplied).then(|| Note::for_anyone(note)));
                    copies.push(SourceFile { name: beside, ..header.clone() });
                    files::check_size(&copies)?;
                }
            }
            Ok(copies)
        })?;
        let has_several = self.compiled().nth(1).is_some();
        for file in self.files.iter_mut().filter(|it| has_several && it.part == Part::Source) {
            if included_by_sources.contains(&text::file_name(&file.name)) {
                file.part = Part::Header;
            }
        }
        Ok(())
    }
}

/// The files at `paths`, and those of `headers` that they include.
pub fn with_included(paths: &[PathBuf], headers: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let read = |path: &PathBuf| Ok(SourceFile::supplied(path, files::read(path)?));
    let mut files = paths.iter().map(read).collect::<Result<_, Failure>>()?;
    let (syntax, mut headers) =
        (Config::built_in().syntax_of_language("cpp"), Vec::from_iter(headers));
    follow(&mut files, syntax, &|_| true, &mut |_, _, outline| {
        let names = [outline.included, outline.searched].concat();
        let is_named = |it: &mut &PathBuf| names.iter().any(|name| is_named_by(name, it));
        headers.extract_if(.., is_named).map(read).collect()
    })?;
    Ok(files.into_iter().map(|it| it.name).collect())
}
