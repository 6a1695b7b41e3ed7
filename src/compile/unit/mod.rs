//! Puts a built submission under a problem's unit tests.
//!
//! A driver is started in place of the program, as `ACTION FRAMEWORK FILE TEST BUDGET_MS ...`:
//!
//! 1. It reads a secret from stdin, and loads the framework.
//! 2. It prints [`READY`], its CPU time so far and the time of day, in milliseconds. That goes to
//!    stderr, where nothing can take it back. From here on the submission's code may run, and the
//!    driver ends itself once the budget is spent.
//! 3. It writes [`REPORT`]: a word on the first line, and then the details. After `listed` comes a
//!    line for each test, with `+` or with `-` if it is left out. After `passed` comes the secret,
//!    which is written nowhere otherwise.

mod java;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::compilation::Compilation;
use super::sources::{Part, SourceFile, Sources};
use super::{BuildFor, Builder, Form, Program, Recipe};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::language::config::Framework;
use crate::problem::{CONFTEST, UnitFile, UnitTests};
use crate::sandbox::{Command, Limits, Slot};

pub const READY: &str = "judge-driver-ready ";
const REPORT: &str = ".judge/report";
const LONGEST_REPORT: u64 = 16 << 20;
/// Holds the classes of the test files, or in Python an empty file named after each.
const TESTS_FOLDER: &str = ".judge/tests";
const PYTHON_DRIVER: (&str, &str) = (".judge/driver.py", include_str!("drivers/driver.py"));
const STAND_IN: &str = include_str!("drivers/stand_in.py");

/// Files for a run's folder, by their names there.
type Files = Vec<(PathBuf, Vec<u8>)>;

pub struct Harness {
    /// Gives the driver's command. It runs in the submission's view.
    launcher: Program,
    driver: Files,
    /// Python modules, which a test may also open or start.
    submission: Files,
    /// All that a visible test gets, so that nothing hidden can reach its message.
    visible_tests: Files,
    all_tests: Files,
    /// By test file, what the driver needs after the budget.
    arguments: Vec<Vec<OsString>>,
}

#[derive(Clone, Copy)]
pub enum Action<'a> {
    List,
    Run(&'a str),
}

impl Harness {
    /// Adds the driver and the tests to a folder that holds the data files.
    pub fn place(&self, slot: &mut Slot, is_visible: bool) -> io::Result<()> {
        // This would make a package of the folder, and change how the tests are imported.
        slot.remove("__init__.py")?;
        let tests = if is_visible { &self.visible_tests } else { &self.all_tests };
        let is_free = |file: &&(PathBuf, Vec<u8>)| !slot.scratch().join(&file.0).exists();
        let submission: Vec<_> = self.submission.iter().filter(is_free).collect();
        for (name, bytes) in submission.into_iter().chain(&self.driver).chain(tests) {
            slot.place(name, |copy| copy.write_all(bytes))?;
        }
        Ok(())
    }

    /// `budget` is the CPU time that it gets once the framework has started.
    pub fn command(
        &self,
        action: Action,
        (index, file): (usize, &UnitFile),
        budget: Duration,
        limits: Limits,
    ) -> Command {
        let (action, test) = match action {
            Action::List => ("list", "-"),
            Action::Run(test) => ("run", test),
        };
        let (framework, budget) = (file.framework.to_string(), budget.as_millis().to_string());
        let words = [action, &framework, &file.name, test, &budget].map(OsString::from);
        self.launcher.command(words.iter().chain(&self.arguments[index]), limits)
    }

    /// The first line of what the driver wrote, and the rest. Both are empty if it wrote nothing.
    pub fn report(slot: &Slot) -> io::Result<(String, String)> {
        let mut bytes = Vec::new();
        if let Some(file) = slot.collect(REPORT)? {
            file.take(LONGEST_REPORT).read_to_end(&mut bytes)?;
        }
        let text = String::from_utf8_lossy(&bytes);
        let (word, details) = text.split_once('\n').unwrap_or((&text, ""));
        Ok((word.to_owned(), details.to_owned()))
    }
}

impl Framework {
    /// `cause` says what was not found.
    pub fn missing(self, cause: &str) -> Failure {
        let package = match self {
            Self::Pytest => "python3-pytest".to_owned(),
            other => other.to_string(),
        };
        Failure::missing_tool(format!("`{self}` is not installed ({cause})")).staff_hint(format!(
            "install it, on Debian as `{package}`, or give its place under [frameworks] in config.toml"
        ))
    }
}

impl UnitTests {
    /// All that they and their drivers are made of. It is the same on every host.
    pub fn contents(&self) -> blake3::Hash {
        let mut print = Fingerprint::new(Subject::Files);
        print.add(&(&self.module, &self.files, PYTHON_DRIVER, STAND_IN, java::DRIVER));
        self.files.iter().for_each(|file| _ = print.add_bytes(&file.bytes));
        print.finish()
    }
}

impl Builder {
    /// Where the frameworks of these tests lie, beyond what their language has by itself.
    fn libraries<'a>(&'a self, tests: &UnitTests) -> Vec<(Framework, &'a Path)> {
        let is_used = |framework| tests.files.iter().any(|file| file.framework == framework);
        let used = self.config.frameworks.iter().filter(|(framework, _)| is_used(**framework));
        used.flat_map(|(framework, paths)| paths.iter().map(|it| (*framework, it.as_path())))
            .collect()
    }

    /// Changes when a framework of theirs is replaced or upgraded.
    pub fn framework_stamps(&self, tests: &UnitTests) -> Vec<String> {
        self.libraries(tests).iter().map(|(_, path)| super::toolchain::stamp(path)).collect()
    }

    /// Fails if an archive of JUnit's is not there. Only its driver can tell if pytest is.
    pub fn check_frameworks(&self, tests: &UnitTests) -> Result<(), Failure> {
        let mut archives = self.libraries(tests).into_iter().filter(|it| it.0.language() == "java");
        match archives.find(|(_, path)| !path.is_file()) {
            Some((framework, path)) => {
                Err(framework.missing(&format!("there is no {}", path.display())))
            }
            None => Ok(()),
        }
    }

    /// A Python module that has every name, to list the tests with.
    pub fn stand_in(&self, tests: &UnitTests) -> Result<Recipe, Failure> {
        let file = source_file(format!("{}.py", tests.module), STAND_IN.into());
        let mut workspace = super::Workspace::default();
        workspace.add_students([(file.name.clone(), file.bytes.clone())]);
        let mut compilation = self.library("python", vec![file])?;
        compilation.sources.workspace = Some(workspace.into());
        Ok(Recipe::of_sources(compilation))
    }

    /// A failure is the submission's if the tests do not compile against it.
    pub fn harness(
        &self,
        program: &Program,
        language: Option<&str>,
        tests: &UnitTests,
    ) -> Result<Harness, Failure> {
        let (Some(language), Some(lease)) = (language, &program.lease) else {
            return Err(Failure::submission("unit tests need the source code of a submission"));
        };
        match tests.language() {
            Some("java") => java::harness(self, &lease.files(), language, tests),
            _ => self.python_harness(&lease.files(), &program.workspace, tests),
        }
    }

    fn python_harness(
        &self,
        build: &Path,
        workspace: &super::Workspace,
        tests: &UnitTests,
    ) -> Result<Harness, Failure> {
        let own = workspace.files().filter(|it| it.1.owner == super::workspace::Owner::Student);
        let own = own.map(|(name, file)| Ok((name.to_owned(), file.bytes()?.into_owned())));
        let (mut submission, language) = (own.collect::<io::Result<Files>>()?, "python");
        submission.retain(|(name, _)| !["__init__.py", CONFTEST].map(Path::new).contains(&&**name));
        let module = submission.iter().filter(|it| it.0.file_stem() == Some(tests.module.as_ref()));
        let folder = module.filter_map(|it| it.0.parent()).min_by_key(|it| it.iter().count());
        let libraries = self.libraries(tests).into_iter().map(|(_, path)| path);
        let arguments = [tests.module.as_ref(), folder.unwrap_or("".as_ref())].into_iter();
        let arguments: Vec<_> = arguments.chain(libraries).map(OsString::from).collect();
        let placed = |is_wanted: fn(&&UnitFile) -> bool| {
            let files = tests.files.iter().filter(is_wanted).flat_map(|file| {
                let SourceFile { name, bytes, .. } = self.repaired(file);
                [(Path::new(TESTS_FOLDER).join(&name), Vec::new()), (name, bytes)]
            });
            files.collect()
        };
        Ok(Harness {
            launcher: self.launcher(language, PYTHON_DRIVER.0, build)?,
            driver: vec![(PYTHON_DRIVER.0.into(), PYTHON_DRIVER.1.into())],
            submission,
            visible_tests: placed(|file| file.visible),
            all_tests: placed(|_| true),
            arguments: vec![arguments; tests.files.len()],
        })
    }

    /// The language's own `run` command, with `main` started in place of a program.
    fn launcher(&self, language: &str, main: &str, build: &Path) -> Result<Program, Failure> {
        let job = self.library(language, Vec::new())?;
        let words = job.expand(self, &job.language.run, &[main.into()], &main.into(), build)?;
        Ok(Program::new(&self.sandbox, words, &job.language.env, &job.tools, &[]))
    }

    fn library(&self, language: &str, files: Vec<SourceFile>) -> Result<Compilation, Failure> {
        let language = Some(language.to_owned());
        Compilation::new(
            self,
            Sources { language, files, is_library: true, ..Sources::default() },
            &Default::default(),
            BuildFor::default(),
        )
    }

    fn repaired(&self, file: &UnitFile) -> SourceFile {
        let mut copy = source_file(&file.name, file.bytes.clone());
        copy.repair(self.encoding);
        copy
    }
}

impl Recipe {
    fn of_sources(compilation: Compilation) -> Self {
        let language = compilation.sources.language.clone();
        Self {
            language,
            notes: Vec::new(),
            args: Vec::new(),
            form: Form::Sources(Box::new(compilation)),
        }
    }
}

fn source_file(name: impl Into<PathBuf>, bytes: Vec<u8>) -> SourceFile {
    SourceFile { name: name.into(), bytes, part: Part::Source, is_supplied: true }
}

/// The files of one kind below `folder`, named as if that were `new_folder`.
fn files_in(folder: &Path, extension: &str, new_folder: &str) -> io::Result<Files> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(io::Error::other)?.into_path();
        if path.extension().is_some_and(|it| it == extension) && path.is_file() {
            let name = Path::new(new_folder).join(path.strip_prefix(folder).unwrap_or(&path));
            files.push((name, std::fs::read(&path)?));
        }
    }
    Ok(files)
}
