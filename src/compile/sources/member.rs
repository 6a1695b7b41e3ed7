//! One file of a program's folder, and how it relates to the others.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{files, notebook};
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::Outline;
use crate::problem::is_header;

const OUTLINED_BYTES: u64 = 256 * 1024;
/// Names of the file to start, best first.
pub(super) const ENTRY_STEMS: &[&str] = &["__main__", "grader", "driver", "main", "index"];
/// Folders that tools fill.
const GENERATED: &str = "cmakefiles venv obj target nbproject gradle";
const BUILD_SCRIPTS: &str = "build compile make clean install setup configure conftest \
    assemblyinfo module-info package-info";
const TRYOUT_WORDS: &str =
    "test tests tester testing unittest spec gen generator brute stress checker";

#[derive(Default)]
pub struct FolderFile {
    /// Its path in the folder.
    pub name: PathBuf,
    pub path: PathBuf,
    /// The language of a source or a header. C++ counts as `c`, since they are built together.
    pub family: Option<String>,
    pub outline: Outline,
    /// The problems that its path fits; none if it names none.
    pub problems: Vec<usize>,
    /// It was written to build, run or test a solution.
    pub is_tryout: bool,
    /// It is a program, and not a part of another.
    pub starts: bool,
    /// It is a file of the problem's unit tests.
    pub is_test: bool,
}

pub fn start_of(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut start)?;
    Ok(start)
}

impl FolderFile {
    pub fn new(name: &Path, path: &Path, config: &Config) -> Self {
        let language = config.language_of(name).or(is_header(name).then_some("c"));
        let family = language.map(|id| family_of(id).to_owned());
        Self { name: name.into(), path: path.into(), family, ..Self::default() }
    }

    pub(super) fn of_bytes(name: &Path, bytes: &[u8], config: &Config) -> Self {
        let outline = Outline::of(&text::utf8(bytes), config.syntax_of(name));
        Self { outline, ..Self::new(name, "".as_ref(), config) }
    }

    /// A test's shell line, or a file of the teacher's that such a line may use.
    pub(super) fn of_script(name: &Path, text: &str, config: &Config) -> Self {
        let mut script = Self { is_test: true, ..Self::new(name, "".as_ref(), config) };
        if script.family.as_deref().is_some_and(|it| it != "shell") {
            return Self { is_test: true, ..Self::of_bytes(name, text.as_bytes(), config) };
        }
        script.family = None;
        let pieces = crate::problem::paths_in(text).flat_map(|it| it.split_inclusive('/'));
        script.outline.quoted.extend(pieces.map(str::to_owned));
        script
    }

    pub(super) fn read_outline(&mut self, config: &Config) {
        let start = notebook::code_in(&self.name, &self.path)
            .map_or_else(|| start_of(&self.path, OUTLINED_BYTES).unwrap_or_default(), Vec::from);
        self.outline = Self::of_bytes(&self.name, &start, config).outline;
    }

    /// Whether an IDE or a build tool made or needs it. `is_problem` tells a problem's name.
    pub fn is_scaffolding(&self, is_problem: impl Fn(&str) -> bool) -> bool {
        !is_problem(self.stem())
            && (is_among(BUILD_SCRIPTS, self.stem()) || self.is_generated(is_problem))
    }

    /// Whether it lies in a folder that a tool fills.
    pub fn is_generated(&self, is_problem: impl Fn(&str) -> bool) -> bool {
        self.folders().any(|folder| {
            (is_among(GENERATED, folder) || folder.starts_with("cmake-build-"))
                && !is_problem(folder)
        })
    }

    /// Whether its name says that it was written to run or test a solution.
    pub fn is_named_as_tryout(&self, is_problem: impl Fn(&str) -> bool) -> bool {
        let stem = self.stem();
        let has_word =
            stem.split(|c: char| !c.is_alphabetic()).any(|it| is_among(TRYOUT_WORDS, it));
        let is_test_class = stem.ends_with("Test")
            || stem.ends_with("Tests")
            || stem.strip_prefix("Test").is_some_and(|it| it.starts_with(char::is_uppercase));
        let is_runner = stem.starts_with("run") && self.file_name().to_lowercase().ends_with(".sh");
        self.folders().any(|it| is_among("test tests", it) && !is_problem(it))
            || !is_problem(stem) && (has_word || is_test_class || is_runner)
    }

    /// Whether this file of the problem's starts the program, rather than being a library for it.
    pub(super) fn is_grader(&self, own: &[&Self], submission_stem: Option<&str>) -> bool {
        let Outline { needs_main, has_main, words, defined, .. } = &self.outline;
        let calls = |file: &&Self| {
            let is_called = |name: &String| words.contains(name) && !defined.contains(name);
            self.outline.imports(file.stem())
                || *needs_main && file.outline.defined.iter().any(is_called)
        };
        let loads = |stem: &str| {
            self.outline.imports(stem)
                || words.contains(stem) && !own.iter().any(|it| it.outline.imports(self.stem()))
        };
        (*has_main || !needs_main)
            && (self.family.as_deref() == Some("c")
                || ENTRY_STEMS.iter().any(|it| it.eq_ignore_ascii_case(self.stem()))
                || submission_stem.is_some_and(loads)
                || own.iter().filter(|it| it.family == self.family).any(calls))
    }

    /// Whether it is a program, and not a part of another.
    pub(super) fn starts_among(&self, all: &[&Self]) -> bool {
        let Outline { needs_main, has_main, words, .. } = &self.outline;
        self.is_source()
            && if *needs_main { *has_main } else { !words.is_empty() }
            && self.stem() != "__init__"
            && !all.iter().any(|other| self.is_part_of(other))
    }

    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        let content = |file: &Self| files::read(&file.path).ok();
        self.name.extension() == other.name.extension()
            && content(self).is_some_and(|own| Some(own) == content(other))
    }

    /// Under a grader any source may be the answer, and one with `main` only tries that out.
    pub fn may_be_main(&self, supplied: &[Self]) -> bool {
        self.starts
            || self.is_source() && supplied.iter().any(|it| it.starts && it.family == self.family)
    }

    pub(super) fn folders(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.folder().iter().filter_map(|it| it.to_str())
    }

    pub fn stem(&self) -> &str {
        self.name.file_stem().and_then(|it| it.to_str()).unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        self.name.file_name().and_then(|it| it.to_str()).unwrap_or_default()
    }

    pub(super) fn folder(&self) -> &Path {
        self.name.parent().unwrap_or(&self.name)
    }

    pub fn is_source(&self) -> bool {
        self.family.is_some() && !is_header(&self.name)
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let is_used = match self.family.as_deref() {
            Some("c") => other.outline.included.iter().any(|it| it == self.file_name()),
            // A class may have a `main` of its own, to try it out.
            Some("java" | "csharp") => {
                other.outline.words.contains(self.stem())
                    && !other.outline.defined.contains(self.stem())
            }
            _ => other.outline.imports(self.stem()),
        };
        is_used
            && self.family == other.family
            && self.stem() != other.stem()
            && !self.stem().eq_ignore_ascii_case("main")
            && !other.is_tryout
            && (self.problems.is_empty() || other.problems == self.problems)
    }

    pub(super) fn uses(&self, file: &Self, parts: &[&Self]) -> bool {
        if self.outline.included.iter().any(|included| is_named_by(included, &file.name)) {
            return true;
        }
        if file.family.is_none() || file.family != self.family {
            return false;
        }
        // It may be included in angle brackets, and a spare header does no harm.
        if !file.is_source() {
            return self.outline.words.contains(file.stem());
        }
        let is_package = ["__init__", "mod", "index"].contains(&file.stem());
        let folder = file.folders().next_back();
        let is_imported =
            self.outline.imports(folder.filter(|_| is_package).unwrap_or(file.stem()));
        if !file.outline.needs_main {
            return is_imported;
        }
        // Of two classes with one name, each is meant where its package is.
        let is_namesake = |it: &&&Self| it.file_name() == file.file_name();
        if self.outline.words.contains(file.stem())
            && let Some(namesake) = parts.iter().find(is_namesake)
        {
            return namesake.outline.package != file.outline.package && self.sees_package_of(file);
        }
        let is_missing = |name: &String| {
            self.outline.words.contains(name)
                && parts.iter().all(|it| !it.is_source() || !it.outline.defined.contains(name))
        };
        let belongs_with_it = || {
            file.outline.extends_others && !file.outline.has_main
                || file.outline.included.iter().any(|it| self.outline.included.contains(it))
        };
        let is_second_program = !self.is_test
            && (file.starts || file.outline.has_main && file.family.as_deref() == Some("c"));
        !is_second_program
            && (is_imported
                || !file.is_tryout
                    && (file.outline.defined.iter().any(is_missing)
                        || !file.is_for_another(parts) && belongs_with_it()))
    }

    pub(super) fn is_for_another(&self, parts: &[&Self]) -> bool {
        !self.problems.is_empty() && parts.iter().all(|it| it.problems != self.problems)
    }
}

pub(super) fn family_of(language: &str) -> &str {
    if language == "cpp" { "c" } else { language }
}

/// Whether `#include "included"` could mean this file, in any folder and any letter case.
pub(super) fn is_named_by(included: &str, file: &Path) -> bool {
    let wanted = included.rsplit(['/', '\\']).next().unwrap_or_default();
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
}

/// Whether a name says nothing of the student or the problem.
pub fn is_generic(stem: &str) -> bool {
    is_among("main src sol solution program answer code index include lib", stem)
}

pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}
