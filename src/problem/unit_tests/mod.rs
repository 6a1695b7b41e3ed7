//! A teacher's pytest, unittest or JUnit files, whose test functions become a problem's tests.
//!
//! Only its framework can say which tests a file holds. So a package is first loaded without them,
//! and the engine has it loaded again once they are listed.

mod java;
mod python;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ExitStatus, Origin, Package, Test, TestFile, TestPattern};
use crate::base::finding::FindingCode;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::config::{Config, Framework};
use crate::language::lexer::Outline;
pub use java::JavaFile;

const LARGEST_FILE: ByteSize = ByteSize::mib(8);
/// Holds the fixtures of the pytest files beside it.
pub const CONFTEST: &str = "conftest.py";

#[derive(Debug, Default)]
pub struct UnitTests {
    /// What the files import the submission as.
    pub module: String,
    pub files: Vec<UnitFile>,
    pub(super) listed: Option<Vec<Listed>>,
}

#[derive(Debug, Serialize)]
pub struct UnitFile {
    #[serde(skip)]
    pub path: PathBuf,
    /// Its name beside the submission.
    pub name: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
    #[serde(skip)]
    pub outline: Outline,
    pub framework: Framework,
    /// A submission can read the whole of a file that tests it, so no part is visible alone.
    pub visible: bool,
}

/// A test function, or one case of it, as its framework lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// Such as `test_add`, `TestAccount.test_deposit` or `test_add[2]`.
    pub function: String,
    /// The file marks it as skipped, or as expected to fail.
    pub is_left_out: bool,
    /// An index of [`UnitTests::files`].
    pub file: usize,
}

/// What a [`Test`] runs in place of the program.
#[derive(Clone, Debug, Serialize)]
pub struct UnitTest {
    pub file: usize,
    pub function: String,
    /// What else a pattern may call it.
    #[serde(skip)]
    other_names: Vec<String>,
}

impl UnitTests {
    /// The id of the language that they test, if there are any.
    pub fn language(&self) -> Option<&'static str> {
        self.files.first().map(|file| file.framework.language())
    }

    pub fn await_listing(&self) -> bool {
        !self.files.is_empty() && self.listed.is_none()
    }
}

impl UnitFile {
    fn read(path: PathBuf) -> Result<Self, String> {
        let mut name = text::file_name(&path);
        let bytes = text::read_bytes(&path, LARGEST_FILE)
            .map_err(|cause| format!("`unit_tests` names {name}: {cause}"))?;
        let source = text::utf8(&bytes);
        let framework = match path.extension().and_then(|it| it.to_str()) {
            Some("py") => python::framework_of(&source),
            Some("java") => {
                let file = JavaFile::of(&source);
                name = file.public_class.map_or(name, |class| class + ".java");
                file.framework
            }
            _ => return Err(format!("`unit_tests` names {name}, which is no .py or .java file")),
        };
        let outline = Outline::of(&source, Config::built_in().syntax_of(&path));
        Ok(Self { path, name, bytes, outline, framework, visible: false })
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        text::utf8(&self.bytes)
    }

    pub fn holds_only_fixtures(&self) -> bool {
        self.name == CONFTEST
    }

    /// The other files that import it.
    fn users<'a>(&self, files: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        files.iter().filter(|other| {
            let outline = &other.outline;
            other.name != self.name
                && if outline.needs_main {
                    outline.words.contains(self.stem())
                } else {
                    outline.imports(self.stem())
                }
        })
    }

    fn stem(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(stem, _)| stem)
    }

    fn names(&self, root: &Path) -> [String; 3] {
        let inside = self.path.strip_prefix(root).unwrap_or(&self.path);
        [inside.display().to_string(), self.name.clone(), self.stem().to_owned()]
    }
}

impl Test {
    pub fn is_matched_by(&self, pattern: &TestPattern) -> bool {
        let others = self.unit.iter().flat_map(|unit| &unit.other_names);
        [&self.name].into_iter().chain(others).any(|name| pattern.matches(name))
    }
}

/// Reads the files, and adds their tests if those have been listed.
pub(super) fn load(
    problem: &mut Package,
    mut paths: Vec<PathBuf>,
    module: String,
) -> Result<(), String> {
    let Some(first) = paths.first() else { return Ok(()) };
    let conftest = first.with_file_name(CONFTEST);
    if conftest.is_file() && !conftest.is_symlink() && !paths.contains(&conftest) {
        paths.extend(first.extension().is_some_and(|it| it == "py").then_some(conftest));
    }
    let mut files: Vec<_> = paths.into_iter().map(UnitFile::read).collect::<Result<_, _>>()?;
    let (language, mut names) = (files[0].framework.language(), HashSet::new());
    for file in &mut files {
        if file.framework.language() != language {
            return Err("`unit_tests` has Python and Java files; make a problem for each".into());
        }
        if !names.insert(file.name.clone()) {
            return Err(format!("`unit_tests` has two files named {}; rename one", file.name));
        }
        if language == "python" && file.stem() == module {
            return Err(format!("{} has the name of the `module` that it tests", file.name));
        }
        let [inside, ..] = file.names(&problem.root);
        file.visible = super::plain::is_sample(&inside);
    }
    let users: Vec<_> =
        files.iter().map(|it| it.users(&files).next().map(|it| it.framework)).collect();
    // A helper that names no framework needs none of its own.
    for (file, user) in files.iter_mut().zip(&users) {
        let is_neutral = !["pytest", "junit"].iter().any(|name| file.text().contains(name));
        file.framework = user.filter(|_| is_neutral).unwrap_or(file.framework);
    }
    let listed = problem.unit_tests.listed.take();
    let mut rows = listed.clone().unwrap_or_default();
    rows.retain(|it| it.file < files.len());
    for (index, file) in files.iter().enumerate().filter(|_| listed.is_some()) {
        let (left_out, kept): (Vec<_>, Vec<_>) =
            rows.iter().filter(|it| it.file == index).partition(|it| it.is_left_out);
        problem.tests.extend(kept.iter().map(|it| test_of(file, it, &problem.root)));
        if !left_out.is_empty() {
            let names = text::list(left_out.iter().map(|it| &it.function));
            let message = format!("marked as skipped or as failing, and so not run: {names}");
            problem.report(FindingCode::UnitTestLeftOut.at(&file.path, message));
        } else if kept.is_empty() && !file.holds_only_fixtures() && users[index].is_none() {
            let message = format!("{} finds no test in it", file.framework);
            let finding = FindingCode::UnitTestLeftOut.at(&file.path, message);
            problem.report(finding.hint("Check the names and annotations of its tests."));
        }
    }
    problem.unit_tests = UnitTests { module, files, listed };
    Ok(())
}

fn test_of(file: &UnitFile, listed: &Listed, root: &Path) -> Test {
    let (stem, function) = (file.stem(), &listed.function);
    let short = function.strip_prefix(&format!("{stem}.")).unwrap_or(function);
    let mut other_names = Vec::from(file.names(root));
    for name in [short, short.split('[').next().unwrap_or(short)] {
        other_names.extend(name.split('.').chain([name]).map(str::to_owned));
        other_names.extend([format!("{stem}/{name}"), format!("{stem}.{name}")]);
        other_names.push(format!("{}::{}", file.name, name.replace('.', "::")));
    }
    let absent = TestFile { path: file.path.clone(), origin: Origin::Absent };
    Test {
        name: format!("{stem}/{short}"),
        input: absent.clone(),
        answer: absent,
        visible: file.visible,
        exit_status: Some(ExitStatus::Exactly(0)),
        unit: Some(UnitTest { file: listed.file, function: function.clone(), other_names }),
        ..Test::default()
    }
}

/// Makes a file visible if `patterns` name it or all of its tests, and hides it otherwise.
pub(super) fn apply_visibility(problem: &mut Package, patterns: &[TestPattern]) {
    let mut findings = Vec::new();
    for (index, file) in problem.unit_tests.files.iter_mut().enumerate() {
        let is_own = |test: &&mut Test| test.unit.as_ref().is_some_and(|it| it.file == index);
        let mut tests: Vec<_> = problem.tests.iter_mut().filter(is_own).collect();
        let is_named = |test: &&&mut Test| patterns.iter().any(|it| test.is_matched_by(it));
        let named = tests.iter().filter(is_named).count();
        let names = file.names(&problem.root);
        file.visible = named > 0 && named == tests.len()
            || patterns.iter().any(|it| names.iter().any(|name| it.matches(name)));
        if named > 0 && !file.visible {
            let message =
                format!("`visible` names {named} of its {} tests, so all stay hidden", tests.len());
            findings.push(FindingCode::PartlyVisible.at(&file.path, message));
        }
        tests.iter_mut().for_each(|test| test.visible = file.visible);
    }
    problem.report_all(findings);
}

/// Visible tests run without the hidden files, so they must not need one.
pub(super) fn settle_visibility(tests: &mut UnitTests) -> Result<(), String> {
    let is_needed = tests.files.iter().any(|it| it.visible && it.framework == Framework::Pytest);
    for file in tests.files.iter_mut().filter(|file| file.holds_only_fixtures()) {
        file.visible |= is_needed;
    }
    for hidden in tests.files.iter().filter(|file| !file.visible) {
        if let Some(user) = hidden.users(&tests.files).find(|user| user.visible) {
            let (user, hidden) = (&user.name, &hidden.name);
            return Err(format!("{user} is visible and uses {hidden}; add that to `visible` too"));
        }
    }
    Ok(())
}
