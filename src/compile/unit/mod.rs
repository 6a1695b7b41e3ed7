//! Puts a built submission under a problem's unit tests.
//!
//! A suite is one test file. A driver is started in place of the program, runs the suite with its
//! framework, and reports as [`protocol`] describes. A [`Family`] builds the drivers of one language.

mod java;
mod javascript;
mod native;
pub mod protocol;
mod python;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::compilation::Compilation;
use super::sources::{Part, SourceFile, Sources};
use super::workspace::{Owner, Workspace};
use super::{BuildFor, Builder, Program};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::language::config::{Framework, FrameworkSettings};
use crate::problem::{Listed, Package, UnitFile, UnitTests};
use crate::sandbox::Slot;

/// In a run's folder, for all that is the judge's own.
const OWN_FOLDER: &str = ".judge";

/// Files for a run's folder, by their names there.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// The frameworks that are built and started in one way.
trait Family: Sync {
    /// The drivers' text.
    fn drivers(&self) -> Vec<&'static str>;

    /// Fails if it can tell, without running anything, that a framework is not installed.
    fn check(&self, _builder: &Builder, _tests: &UnitTests) -> Result<(), Failure> {
        Ok(())
    }

    /// Changes when a library is installed that the frameworks' `paths` do not name.
    fn stamps(&self, _builder: &Builder) -> Vec<String> {
        Vec::new()
    }

    /// One for each of the problem's suites. An inner failure costs only that suite.
    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure>;

    fn listing(&self, builder: &Builder, package: &Package) -> Result<Listing, Failure>;
}

/// How a problem's tests are learnt.
pub enum Listing {
    /// From the driver, with the reference as the code under test.
    WithReference,
    /// From the driver, which stands in for the code under test itself.
    WithStandIn,
    /// From their source.
    Read(Vec<Listed>),
}

/// The code under test.
#[derive(Clone, Copy)]
pub struct Tested<'a> {
    pub package: &'a Package,
    pub workspace: &'a Arc<Workspace>,
    /// `None` under [`Listing::WithStandIn`].
    pub program: Option<&'a Program>,
    /// The submission's, which need not be that of the tests.
    pub language: &'a str,
}

/// All that starts one suite.
pub struct Launch {
    /// The driver's command, and the view that the suite runs in.
    pub program: Program,
    /// Put in the run's folder after the workspace. A visible suite's hold nothing hidden.
    pub files: Files,
    /// More lines for the plan.
    pub plan: Vec<(&'static str, String)>,
}

/// A problem's suites, built for one submission.
pub struct Harness {
    workspace: Arc<Workspace>,
    /// By the index of the file. `None` for one that is no suite.
    launches: Vec<Option<Result<Launch, Failure>>>,
}

/// One of a harness's suites.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub file: &'a UnitFile,
    pub launch: &'a Launch,
    tests: &'a UnitTests,
    workspace: &'a Workspace,
}

impl Harness {
    /// Fails if that file's suite could not be built.
    pub fn suite<'a>(&'a self, tests: &'a UnitTests, file: usize) -> Result<Suite<'a>, Failure> {
        let launch = self.launches[file].as_ref().ok_or(Failure::host("a helper has no tests"))?;
        let launch = launch.as_ref().map_err(Failure::clone)?;
        Ok(Suite { file: &tests.files[file], launch, tests, workspace: &self.workspace })
    }

    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.launches.iter().flatten().flatten()
    }

    /// The submission's failure, if that left no suite to run.
    pub fn total_failure(&self) -> Option<&Failure> {
        let mut failures = self.launches.iter().flatten().map(|it| it.as_ref().err());
        let first = failures.clone().next().flatten();
        let is_own = |it: &Failure| it.blame == crate::base::failure::Blame::Submission;
        first.filter(|_| failures.all(|it| it.is_some_and(is_own)))
    }
}

impl Suite<'_> {
    /// Fills an empty folder.
    pub fn lay(&self, slot: &mut Slot) -> io::Result<()> {
        self.workspace.lay(slot, !self.file.visible)?;
        for (name, bytes) in &self.launch.files {
            slot.place(name, |copy| copy.write_all(bytes))?;
        }
        Ok(())
    }

    /// Puts back the tests and the driver in a folder where the submission has run.
    pub fn restore(&self, slot: &mut Slot) -> io::Result<()> {
        slot.vacate(OWN_FOLDER)?;
        let names = self.tests.files.iter().map(|it| Path::new(&it.name));
        for (name, file) in names.filter_map(|it| Some((it, self.workspace.file(it)?))) {
            if !file.is_hidden || !self.file.visible {
                slot.vacate(name)?;
                slot.place(name, |copy| copy.write_all(&file.bytes()?))?;
            }
        }
        for (name, bytes) in &self.launch.files {
            slot.vacate(name)?;
            slot.place(name, |copy| copy.write_all(bytes))?;
        }
        Ok(())
    }

    /// `own` are the lines that differ from one process to the next.
    pub fn plan(&self, own: &[(&str, &str)]) -> String {
        let framework = self.file.framework.to_string();
        let mut lines = vec![("framework", framework.as_str()), ("file", &self.file.name)];
        lines.extend((self.tests.run_skipped == Some(true)).then_some(("run_skipped", "1")));
        lines.extend(self.tests.allows_unread_points.then_some(("allow_unread_points", "1")));
        let teachers = self.workspace.files().filter(|(_, file)| {
            matches!(file.owner, Owner::Teacher) && (!file.is_hidden || !self.file.visible)
        });
        lines.extend(teachers.filter_map(|(name, _)| Some(("teacher", name.to_str()?))));
        lines.extend(self.launch.plan.iter().map(|(key, value)| (*key, value.as_str())));
        protocol::plan(own.iter().copied().chain(lines))
    }
}

impl Framework {
    fn family(self) -> &'static dyn Family {
        match self {
            Self::Pytest | Self::Unittest | Self::Nbgrader => &python::Python,
            Self::Junit4 | Self::Junit5 => &java::Java,
            Self::Unity | Self::Catch2 | Self::Doctest | Self::GoogleTest | Self::Plain => {
                &native::Native
            }
            Self::Node | Self::Jest => &javascript::JavaScript,
        }
    }
}

impl UnitTests {
    fn family(&self) -> Option<&'static dyn Family> {
        self.files.first().map(|it| it.framework.family())
    }

    /// All that one file's results depend on, among the tests and their drivers. It is the same on
    /// every host.
    pub fn contents_of(&self, file: usize) -> blake3::Hash {
        let mut print = Fingerprint::new(Subject::Files);
        print.add(&(&self.module, self.run_skipped, self.allows_unread_points));
        print.add(&self.family().map(Family::drivers));
        self.needs_of(file).for_each(|it| _ = print.add(it).add_bytes(&it.bytes));
        print.finish()
    }
}

impl Builder {
    pub fn framework(&self, framework: Framework) -> &FrameworkSettings {
        &self.config.frameworks[&framework]
    }

    /// `cause` says what was not found.
    pub fn missing(&self, framework: Framework, cause: &str) -> Failure {
        let package = self.framework(framework).package.as_ref();
        let how = package.map(|it| format!(", on Debian as `{it}`")).unwrap_or_default();
        Failure::missing_tool(format!("`{framework}` is not installed ({cause})")).staff_hint(
            format!(
                "install it{how}, or set `paths` under [frameworks.{framework}] in config.toml"
            ),
        )
    }

    /// Where the frameworks of these tests lie, beyond what their language has by itself.
    fn framework_paths<'a>(&'a self, tests: &UnitTests) -> Vec<(Framework, &'a Path)> {
        let paths = |it| self.framework(it).paths.iter().map(move |path| (it, path.as_path()));
        tests.frameworks().into_iter().flat_map(paths).collect()
    }

    /// Changes when a framework of theirs is replaced or upgraded.
    pub fn framework_stamps(&self, tests: &UnitTests) -> Vec<String> {
        let paths = self.framework_paths(tests).into_iter();
        let others = tests.family().into_iter().flat_map(|it| it.stamps(self));
        paths.map(|(_, path)| super::toolchain::stamp(path)).chain(others).collect()
    }

    pub fn listing(&self, package: &Package) -> Result<Listing, Failure> {
        let tests = &package.unit_tests;
        let Some(family) = tests.family() else { return Ok(Listing::Read(Vec::new())) };
        family.check(self, tests)?;
        family.listing(self, package)
    }

    pub fn harness(&self, tested: Tested) -> Result<Harness, Failure> {
        let tests = &tested.package.unit_tests;
        let family = tests.family().ok_or(Failure::host("the problem has no unit tests"))?;
        family.check(self, tests)?;
        let mut built = family.launches(self, tested)?;
        let console = super::Console { is_typed: false, seed: tested.package.running.seed };
        for launch in built.iter_mut().flatten() {
            self.fit_to_console(&mut launch.program, tests.language(), console)?;
        }
        let mut built = built.into_iter();
        let launches = tests.files.iter().map(|it| it.is_suite.then(|| built.next()).flatten());
        Ok(Harness { workspace: Arc::clone(tested.workspace), launches: launches.collect() })
    }

    /// The language's own `run` command, with `main` started in place of a program. It may read
    /// `readable`.
    fn launcher(
        &self,
        language: &str,
        main: &str,
        build: &Path,
        readable: &[&Path],
    ) -> Result<Program, Failure> {
        let job = self.library(language, Vec::new())?;
        let words = job.expand(self, &job.language.run, &[main.into()], &main.into(), build)?;
        Ok(Program::new(&self.sandbox, words, &job.language.env, &job.tools, readable))
    }

    pub(super) fn library(
        &self,
        language: &str,
        files: Vec<SourceFile>,
    ) -> Result<Compilation, Failure> {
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

pub(super) fn source_file(name: impl Into<PathBuf>, bytes: Vec<u8>) -> SourceFile {
    SourceFile { name: name.into(), bytes, part: Part::Source, is_supplied: true }
}

/// The files of one kind below `folder`, named as if that were `new_folder`.
pub(super) fn files_in(folder: &Path, extension: &str, new_folder: &str) -> io::Result<Files> {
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
