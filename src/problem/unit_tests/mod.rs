//! A teacher's files of unit tests, whose test functions become a problem's tests.
//!
//! Only its framework can say which tests a file holds. So a package is first loaded without them,
//! and the engine has it loaded again once they are listed.

mod java;
mod javascript;
mod listed;
mod native;
pub(super) mod nbgrader;
mod python;
mod visibility;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Package, Test, TestPattern};
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Outline, Token, tokens};
use crate::language::notebook::is_notebook;
pub use java::{JAVA_LIBRARIES, JavaFile};
pub use javascript::{NODE_LIBRARIES, is_javascript_settings};
pub use listed::{LeftOut, Listed};
pub use native::{framework_included_by, framework_owning, is_native, prints_results};
pub use python::{PYTHON_LIBRARIES, python_libraries_in, python_library};
pub(super) use visibility::{apply_visibility, settle_visibility};

const LARGEST_FILE: ByteSize = ByteSize::mib(8);

#[derive(Debug, Default)]
pub struct UnitTests {
    /// What the files import the submission as.
    pub module: String,
    pub files: Vec<UnitFile>,
    /// `None` if `problem.toml` does not say.
    pub run_skipped: Option<bool>,
    pub allows_unread_points: bool,
    pub(super) listed: Option<Vec<Listed>>,
}

#[derive(Debug, Serialize)]
pub struct UnitFile {
    #[serde(skip)]
    pub path: PathBuf,
    /// Its path in the workspace.
    pub name: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
    #[serde(skip)]
    pub outline: Outline,
    pub framework: Framework,
    /// It may hold tests. Otherwise it serves those in its folder, as `conftest.py` does.
    pub is_suite: bool,
    /// A submission can read the whole of a file that tests it, so no part is visible alone.
    pub visible: bool,
}

/// What a [`Test`] runs in place of the program.
#[derive(Clone, Debug)]
pub struct UnitTest {
    /// An index of [`UnitTests::files`].
    pub file: usize,
    pub function: String,
    /// What its file says that it is worth. A score that it gives itself is out of these.
    pub points: Option<f64>,
    /// What else a pattern may call it.
    other_names: Vec<String>,
}

impl UnitTests {
    /// The id of the language that they are written in, if there are any.
    pub fn language(&self) -> Option<&'static str> {
        self.files.first().map(|file| file.framework.language())
    }

    pub fn frameworks(&self) -> BTreeSet<Framework> {
        self.suites().map(|it| it.1.framework).collect()
    }

    /// Each with its index among the files.
    pub fn suites(&self) -> impl Iterator<Item = (usize, &UnitFile)> {
        self.files.iter().enumerate().filter(|it| it.1.is_suite)
    }

    pub fn await_listing(&self) -> bool {
        !self.files.is_empty() && self.listed.is_none()
    }

    /// The files that one file's tests can depend on: all but the suites that none of them names.
    pub fn needs_of(&self, file: usize) -> impl Iterator<Item = &UnitFile> {
        let mut is_needed: Vec<_> = self.files.iter().map(|it| !it.is_suite).collect();
        is_needed[file] = true;
        let mut pending: Vec<_> = (0..self.files.len()).filter(|&it| is_needed[it]).collect();
        while let Some(user) = pending.pop().map(|it| &self.files[it].outline) {
            for (index, other) in self.files.iter().enumerate() {
                let mut names = other.outline.defined.iter().filter(|_| user.needs_main);
                let is_named = user.words.contains(other.stem())
                    || user.quoted.contains(&text::file_name(other.name.as_ref()))
                    || names.any(|it| user.words.contains(it));
                if is_named && !std::mem::replace(&mut is_needed[index], true) {
                    pending.push(index);
                }
            }
        }
        self.files.iter().zip(is_needed).filter(|it| it.1).map(|it| it.0)
    }
}

impl UnitFile {
    fn read(path: PathBuf, root: &Path) -> Result<Self, String> {
        let mut inside: PathBuf = path.strip_prefix(root).unwrap_or(&path).components().collect();
        let bytes = text::read_bytes(&path, LARGEST_FILE)
            .map_err(|cause| format!("`unit_tests` names {}: {cause}", inside.display()))?;
        let source = text::utf8(&bytes);
        let mut is_suite = !python::is_companion(&path);
        let framework = match path.extension().and_then(|it| it.to_str()) {
            _ if !is_suite => Framework::Unittest,
            Some("snap") => {
                is_suite = false;
                Framework::Jest
            }
            Some("py") => python::framework_of(&source),
            Some("java") => {
                let file = JavaFile::of(&source);
                file.public_class.iter().for_each(|it| inside.set_file_name(format!("{it}.java")));
                file.framework
            }
            _ => {
                let framework;
                (framework, is_suite) = if is_native(&path) {
                    native::classify(&path, &inside, &source)?
                } else if javascript::is_javascript(&path) {
                    javascript::classify(&inside, &source)?
                } else {
                    let (name, known) = (inside.display(), "Python, Java, C, C++ or JavaScript");
                    return Err(format!("`unit_tests` names {name}, which is no {known} file"));
                };
                framework
            }
        };
        let name = inside.display().to_string();
        let syntax = Config::built_in().syntax_of_language(framework.language());
        // Python's driver leads such a path to the right place.
        let is_gradescopes =
            |it: &Token| it.kind == Kind::String && it.text.contains("/autograder/");
        if framework.language() != "python"
            && let Some(path) = tokens(&source, syntax).find(is_gradescopes)
        {
            let advice = "use a path relative to the working folder";
            return Err(format!("{name} names {}, which only Gradescope has; {advice}", path.text));
        }
        let outline = Outline::of(&source, syntax);
        let visible = super::plain::is_sample(&name);
        Ok(Self { path, name, bytes, outline, framework, is_suite, visible })
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        text::utf8(&self.bytes)
    }

    /// The other files that import it or, if it is no suite, that it serves.
    fn users<'a>(&self, files: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        files.iter().filter(|other| match &other.outline {
            _ if other.name == self.name => false,
            _ if !self.is_suite => {
                let is_named = self.framework.language() != "python"
                    && (other.outline.words.contains(self.stem())
                        || javascript::snapshots(&other.path).as_ref() == Some(&self.path));
                let is_beside = self.path.parent().is_some_and(|it| other.path.starts_with(it));
                other.is_suite && (is_beside || is_named)
            }
            outline if outline.needs_main => outline.words.contains(self.stem()),
            outline => outline.imports(self.stem()),
        })
    }

    /// It is Java that has nothing to do with testing, such as an interface for students to implement.
    pub fn is_provided_class(&self) -> bool {
        self.name.ends_with(".java")
            && !self.outline.words.contains("junit")
            && !self.stem().contains("Test")
    }

    /// Without its folder and its extension.
    pub fn stem(&self) -> &str {
        Path::new(&self.name).file_stem().and_then(|it| it.to_str()).unwrap_or(&self.name)
    }

    /// What a pattern may call it.
    fn names(&self, root: &Path) -> [String; 3] {
        let inside = self.path.strip_prefix(root).unwrap_or(&self.path);
        [inside.display().to_string(), text::file_name(self.name.as_ref()), self.stem().to_owned()]
    }
}

impl Test {
    pub fn is_matched_by(&self, pattern: &TestPattern) -> bool {
        let others = self.unit.iter().flat_map(|unit| &unit.other_names);
        [&self.name].into_iter().chain(others).any(|name| pattern.matches(name))
    }
}

impl Package {
    /// The tests of the file that `test` is in, in their order.
    pub fn suite_of(&self, test: &Test) -> impl Iterator<Item = (&Test, &UnitTest)> + use<'_> {
        let file = test.unit.as_ref().map(|it| it.file);
        let units = self.tests.iter().filter_map(|it| Some((it, it.unit.as_ref()?)));
        units.filter(move |it| Some(it.1.file) == file)
    }
}

/// Reads the files, and adds their tests if those have been listed.
pub(super) fn load(
    problem: &mut Package,
    mut paths: Vec<PathBuf>,
    module: String,
) -> Result<(), String> {
    if paths.is_empty() {
        return Ok(());
    }
    if paths.iter().all(|it| is_notebook(it)) {
        return nbgrader::add(problem, &paths);
    }
    let in_python = paths.iter().filter(|it| it.extension() == Some("py".as_ref()));
    let companions = in_python.flat_map(|it| python::companions(it, &problem.root));
    let companions = companions.chain(paths.iter().filter_map(|it| javascript::snapshots(it)));
    let companions: BTreeSet<_> = companions.filter(|it| !paths.contains(it)).collect();
    paths.extend(companions);
    let files = paths.into_iter().map(|it| UnitFile::read(it, &problem.root));
    let mut files: Vec<_> = files.collect::<Result<_, _>>()?;
    // C and C++ go together.
    let language_of = |file: &UnitFile| file.framework.language().replace("cpp", "c");
    let (language, mut names) = (language_of(&files[0]), HashSet::new());
    for file in &files {
        if language_of(file) != language {
            let names = format!("{} and {}", files[0].name, file.name);
            return Err(format!("`unit_tests` has {names}; make a problem for each language"));
        }
        if !names.insert(&file.name) {
            return Err(format!("`unit_tests` has two files named {}; rename one", file.name));
        }
        if language == "python" && file.stem() == module {
            return Err(format!("{} has the name of the `module` that it tests", file.name));
        }
    }
    let implied = match &*language {
        "c" => native::settle(&problem.root, &mut files)?,
        "javascript" => javascript::settle(&problem.root, &mut files)?,
        _ => {
            settle_frameworks(&mut files);
            Vec::new()
        }
    };
    let given: HashSet<_> = problem.teachers_files().map(Path::to_owned).collect();
    problem.running.files.extend(implied.into_iter().filter(|it| !given.contains(&it.0)));
    let tests = &mut problem.unit_tests;
    (tests.module, tests.files) = (module, files);
    listed::add_tests(problem);
    Ok(())
}

/// A file with no tests of its own takes the framework of the first that has some.
fn settle_companions(files: &mut [UnitFile]) -> Result<(), String> {
    let first = files.iter().find(|it| it.is_suite).map(|it| it.framework);
    let first = first.ok_or_else(|| {
        let names = text::list(files.iter().map(|it| &it.name));
        format!("`unit_tests` names {names}, in which the judge finds no test of a framework that it runs")
    })?;
    files.iter_mut().filter(|it| !it.is_suite).for_each(|it| it.framework = first);
    Ok(())
}

/// Whether a folder or a wildcard in `unit_tests` brings this file.
pub(super) fn may_hold_tests(name: &Path) -> bool {
    let is_source = Config::built_in().language_of(name).is_some_and(|id| id != "shell");
    let is_library = name.iter().any(|it| it == NODE_LIBRARIES) || framework_owning(name).is_some();
    (is_source || is_native(name) || javascript::is_javascript(name)) && !is_library
}

fn settle_frameworks(files: &mut [UnitFile]) {
    let settled = files.iter().map(|file| {
        let mut companions =
            files.iter().filter(|it| !it.is_suite && python::is_for_pytest(&it.path));
        if companions.any(|it| it.users(files).any(|user| user.name == file.name)) {
            return Framework::Pytest;
        }
        // A helper that names no framework needs none of its own.
        let is_neutral = !["pytest", "junit"].iter().any(|name| file.text().contains(name));
        let has_tests = file.outline.defined.iter().any(|it| it.starts_with("test"));
        let user = file.users(files).next().filter(|_| is_neutral && !has_tests);
        user.unwrap_or(file).framework
    });
    let settled: Vec<_> = settled.collect();
    files.iter_mut().zip(settled).for_each(|(file, framework)| file.framework = framework);
}
