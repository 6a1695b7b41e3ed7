//! Knows the files that are still as the starter had them, so that none beats finished work.

use std::path::Path;

use super::main_file::Folder;
use super::member::FolderFile;
use super::{files, notebook, selection};
use crate::base::text;
use crate::language::lexer::Outline;

impl Folder<'_> {
    pub(super) fn is_starter(&self, index: usize) -> bool {
        let file = self.all[index];
        let of_problem = self.problem.iter().flat_map(|it| &it.workspace.starter);
        let of_problem = of_problem.filter(|it| it.0.ends_with(file.file_name()));
        let of_class = self.starter.iter().filter(|it| it.name == file.file_name());
        let mut given = (of_problem.flat_map(|it| files::read(&it.1)))
            .chain(of_class.map(|it| it.text.clone().into_bytes()));
        let is_same = |own: &[u8], given: &[u8]| lines(&file.name, own) == lines(&file.name, given);
        given.any(|given| files::read(&file.path).is_ok_and(|own| is_same(&own, &given)))
    }

    /// A file of the starter's among the `judged`, after the sources that may be its finished form.
    pub(super) fn stub_and_rivals(&self, judged: &[usize]) -> Option<Vec<usize>> {
        let stubs = Vec::from_iter(judged.iter().copied().filter(|&it| self.is_starter(it)));
        stubs.first()?;
        let parts = selection::parts(judged, &self.all, &self.supplied);
        let is_untouched = parts.iter().all(|&it| self.is_starter(it));
        stubs.into_iter().find_map(|index| {
            let stub = self.all[index];
            let is_rival = |&other: &usize| {
                let file = self.all[other];
                let Outline { words, defined, needs_main, .. } = &file.outline;
                let tries_it_out = match stub.outline.public_type {
                    Some(_) => words.contains(stub.stem()) && !defined.contains(stub.stem()),
                    None => !needs_main && file.outline.imports(stub.stem()),
                };
                // A part that names no problem may be of another problem's program.
                let may_be_work = !words.is_empty()
                    && (file.starts || self.position.is_none() || !file.problems.is_empty());
                file.family == stub.family
                    && file.is_source() == stub.is_source()
                    && !parts.contains(&other)
                    && (!file.is_tryout || file.stem() == stub.stem())
                    && (file.is_version_of(stub) || is_untouched && may_be_work && !tries_it_out)
                    && self.may_be_for_problem(other)
                    && !self.is_starter(other)
            };
            let rivals: Vec<_> = (0..self.all.len()).filter(is_rival).collect();
            (!rivals.is_empty()).then(|| [rivals, vec![index]].concat())
        })
    }
}

impl FolderFile {
    /// As `geo_final.py` is of `geo.py`. A class with a longer name is another class.
    pub(super) fn is_version_of(&self, other: &Self) -> bool {
        match (&self.outline.public_type, &other.outline.public_type) {
            (Some(own), Some(others)) => own == others,
            _ => {
                text::folded(self.stem()).contains(&text::folded(other.stem()))
                    && (other.outline.needs_main || !self.outline.imports(other.stem()))
            }
        }
    }
}

/// Without what an editor changes by itself: line ends, blank lines and a notebook's outputs.
fn lines(name: &Path, bytes: &[u8]) -> Vec<String> {
    let code = notebook::code_of(name, bytes).unwrap_or_else(|_| text::utf8(bytes).into_owned());
    let lines = code.split(['\n', '\r']).map(str::trim_end);
    lines.filter(|it| !it.is_empty()).map(str::to_owned).collect()
}
