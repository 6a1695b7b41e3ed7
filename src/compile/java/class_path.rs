//! Puts a problem's `libraries` on the class path.

use std::path::{Path, PathBuf};

use crate::base::failure::Failure;
use crate::compile::sources::{self, SourceFile, Sources};
use crate::language::config::{Language, Words};
use crate::problem::Package;

/// Hidden, so that the copies are no product of a build.
const FOLDER: &str = ".libraries";

/// Their paths in a run's folder.
pub fn libraries(problem: &Package) -> impl Iterator<Item = &(PathBuf, PathBuf)> {
    let is_archive =
        |name: &Path| name.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar"));
    problem.workspace.libraries.iter().filter(move |it| is_archive(&it.0))
}

/// Copies for a compiler's folder.
pub fn library_files(problem: &Package) -> Result<Vec<SourceFile>, Failure> {
    let copy = |(index, (_, path)): (usize, &(PathBuf, PathBuf))| {
        Ok(SourceFile::supplied(format!("{FOLDER}/{index}.jar"), sources::read_file(path)?))
    };
    libraries(problem).enumerate().map(copy).collect()
}

/// For a submission's own build and runs.
pub fn add_libraries(
    problem: &Package,
    sources: &mut Sources,
    language: &mut Language,
) -> Result<(), Failure> {
    if language.jvm && !sources.is_left_to_tests && libraries(problem).next().is_some() {
        let copies = library_files(problem)?;
        extend_class_path(&mut language.compile, copies.iter().map(|it| it.name.as_path()));
        extend_class_path(&mut language.run, libraries(problem).map(|it| it.0.as_path()));
        sources.files.extend(copies);
    }
    Ok(())
}

/// A command that names no class path has its working folder as one.
pub fn extend_class_path<'a>(command: &mut Words, entries: impl IntoIterator<Item = &'a Path>) {
    let words = &mut command.0;
    let is_option = |it: &String| matches!(it.as_str(), "-cp" | "-classpath" | "--class-path");
    let at = words.iter().rposition(is_option).unwrap_or_else(|| {
        let at = words.len().min(1);
        words.splice(at..at, ["-cp".into(), ".".into()]);
        at
    });
    if let Some(path) = words.get_mut(at + 1) {
        path.extend(entries.into_iter().map(|it| format!(":{}", it.display())));
    }
}
