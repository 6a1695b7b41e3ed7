//! The files that the reference's tests create. A copy from a student's trial at home would pass a
//! program that writes nothing, and fail one that appends.
//!
//! They are read off the sources and not off a run, since a test often deletes its file again: a
//! file that the reference or a test names, and that neither the reference nor the teacher brings,
//! can only be made by them.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use crate::base::{paths, text};
use crate::compile::sources::member::is_among;
use crate::compile::sources::{notebook, read_file};
use crate::language::config::Config;
use crate::language::lexer::{Kind, tokens};
use crate::problem::{Package, Source, TestPattern, is_header};

/// A test may ask for one of these, though the reference has none.
const DOCUMENTS: &str = "md pdf doc docx odt";
const LONGEST_NAME: usize = 100;

/// Whether the file at this path of a student's folder is one of them.
pub fn is_created(name: &Path, problem: &Package, config: &Config) -> bool {
    if config.language_of(name).is_some() || is_header(name) {
        return false;
    }
    let created = problem.workspace.created.get_or_init(|| find(problem, config));
    created.iter().any(|it| it.matches(&text::file_name(name)))
}

fn find(problem: &Package, config: &Config) -> Vec<TestPattern> {
    let Some(reference) = problem.programs.reference.as_ref().and_then(Source::path) else {
        return Vec::new();
    };
    let is_own = |it: &walkdir::DirEntry| it.depth() == 0 || !paths::is_clutter(it.path());
    let files = WalkDir::new(reference).into_iter().filter_entry(is_own).flatten();
    let files: Vec<_> = files.map(|it| it.into_path()).filter(|it| it.is_file()).collect();
    let mut named = BTreeSet::new();
    for path in files.iter().filter(|it| config.language_of(it).is_some()) {
        let bytes =
            notebook::code_in(path, path).map_or_else(|| read_file(path), |it| Ok(it.into()));
        named.extend(names_in(&text::utf8(&bytes.unwrap_or_default()), path, config));
    }
    for file in &problem.unit_tests.files {
        let names = names_in(&file.text(), &file.path, config).into_iter();
        named.extend(names.filter(|it| !is_among(DOCUMENTS, it.rsplit('.').next().unwrap_or(it))));
    }
    let of_tests = problem.tests.iter().flat_map(|it| &it.files).map(|it| it.0.as_path());
    let brought = files.iter().map(|it| it.as_path()).chain(problem.teachers_files());
    let brought: BTreeSet<_> = brought.chain(of_tests).map(text::file_name).collect();
    let patterns = named.iter().filter_map(|it| it.parse::<TestPattern>().ok());
    patterns.filter(|pattern| !brought.iter().any(|it| pattern.matches(it))).collect()
}

/// The strings that are a file's name or path, each as a pattern for the name.
fn names_in(source: &str, path: &Path, config: &Config) -> Vec<String> {
    let strings = tokens(source, config.syntax_of(path)).filter(|it| it.kind == Kind::String);
    let as_name = |written: &str| {
        let name = written.split(['"', '\'', '`']).find(|it| it.contains('.'))?;
        let name = name.rsplit(['/', '\\']).next()?.replace("%d", "*").replace("%s", "*");
        let name = match name.split_once('{').zip(name.rsplit_once('}')) {
            Some(((before, _), (_, after))) => format!("{before}*{after}"),
            None => name,
        };
        let (stem, extension) = name.rsplit_once('.')?;
        let is_name = stem.contains(char::is_alphanumeric)
            && stem.chars().all(|c| c.is_alphanumeric() || "_-.*".contains(c))
            && extension.starts_with(char::is_alphabetic)
            && extension.chars().all(char::is_alphanumeric)
            && name.len() <= LONGEST_NAME;
        is_name.then_some(name)
    };
    strings.filter_map(|it| as_name(it.text)).collect()
}
