//! Compiles JUnit files against a built submission.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Family, Files, Launch, Listing, Tested, files_in, source_file};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::text;
use crate::compile::compilation::{Compilation, Outcome};
use crate::compile::java::{self, SALVAGE, UNCOMPILED};
use crate::compile::sources::SourceFile;
use crate::compile::workspace::Owner;
use crate::compile::{Builder, toolchain};
use crate::language::config::Framework;
use crate::language::lexer::Outline;
use crate::problem::{JAVA_LIBRARIES, JavaFile, Package, UnitFile, UnitTests};

/// Each source, and the framework that alone needs it.
const DRIVER: [(&str, &str, Option<Framework>); 5] = [
    (UNCOMPILED.0, UNCOMPILED.1, None),
    ("Driver.java", include_str!("drivers/java/Driver.java"), None),
    ("Equality.java", include_str!("drivers/java/Equality.java"), None),
    ("Junit4.java", include_str!("drivers/java/Junit4.java"), Some(Framework::Junit4)),
    ("Junit5.java", include_str!("drivers/java/Junit5.java"), Some(Framework::Junit5)),
];
/// It lacks its `package` line, as courses keep it in several places.
const GRADED_TEST: &str = include_str!("drivers/java/GradedTest.java");
const TESTS_FOLDER: &str = ".judge/tests";
const DRIVER_FOLDER: &str = ".judge/driver";
/// For the copies of the submission's classes whose `equals` is watched.
const WATCHED_FOLDER: &str = ".judge/watched";
/// Where the compiler finds the submission's classes. A hidden folder is no product of a build.
const SUBMISSION_FOLDER: &str = ".submission";
const SETTINGS_FILE: &str = "junit-platform.properties";
/// A class in the tests' own package would win over one of these that is imported with a star.
const FRAMEWORK_CLASSES: &str = "Assert Assertions Assume Assumptions MatcherAssert Matchers \
    CoreMatchers TestCase Test Before After BeforeClass AfterClass BeforeEach AfterEach BeforeAll \
    AfterAll";
const ADVICE: &str = "check the names, parameters and types of the classes and methods that the \
                      assignment asks for, that they are not private, and their package";

pub struct Java;

impl Family for Java {
    fn drivers(&self) -> Vec<&'static str> {
        DRIVER.iter().map(|it| it.1).chain(SALVAGE.map(|it| it.1)).chain([GRADED_TEST]).collect()
    }

    fn check(&self, builder: &Builder, tests: &UnitTests) -> Result<(), Failure> {
        match builder.framework_paths(tests).into_iter().find(|(_, path)| !path.is_file()) {
            Some((framework, path)) => {
                Err(builder.missing(framework, &format!("there is no {}", path.display())))
            }
            None => Ok(()),
        }
    }

    fn stamps(&self, _: &Builder) -> Vec<String> {
        JAVA_LIBRARIES
            .iter()
            .flat_map(|it| it.installed())
            .map(|it| toolchain::stamp(&it))
            .collect()
    }

    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure> {
        let lease = tested.program.and_then(|it| it.lease.as_ref());
        let build = lease.ok_or(Failure::submission("unit tests need Java sources"))?.files();
        let (problem, tests) = (tested.package, &tested.package.unit_tests);
        let archives = archives(builder, problem)?;
        let classes = files_in(&build, "class", "")?;
        let job = Job { builder, tested, archives: &archives, classes: &classes };

        let mut driver = job.driver()?;
        driver.extend(classes.iter().filter_map(|(name, bytes)| {
            Some((Path::new(WATCHED_FOLDER).join(name), java::with_watched_equals(bytes)?))
        }));
        let visible_tests = job.tests(false)?;
        let has_hidden = tests.files.iter().any(|file| !file.visible);
        let all_tests = if has_hidden { job.tests(true)? } else { visible_tests.clone() };

        // The submission comes last, so that no class of its own can stand in for another's.
        let libraries = java::libraries(problem).map(|it| it.0.clone());
        let folders = [DRIVER_FOLDER, TESTS_FOLDER, WATCHED_FOLDER].map(PathBuf::from);
        let entries = libraries.chain(archives.iter().cloned()).chain(folders);
        let entries = entries.chain(tested.workspace.resource_folders()).chain([build.clone()]);
        let class_path = std::env::join_paths(entries).map_err(|cause| {
            Failure::host(format!("the class path of the unit tests cannot be made: {cause}"))
        })?;
        let launch = |(_, file): (usize, &UnitFile)| {
            let compiled = if file.visible { &visible_tests } else { &all_tests };
            let (language, class_path) = (tested.language, class_path.as_ref());
            Ok(Ok(Launch {
                program: builder.launcher(language, "judge.Driver", class_path, &[&build])?,
                files: [&driver[..], compiled].concat(),
                plan: job.plan(file, &build)?,
            }))
        };
        tests.suites().map(launch).collect()
    }

    /// Java cannot be compiled against a stand-in.
    fn listing(&self, _: &Builder, package: &Package) -> Result<Listing, Failure> {
        let (tests, has_reference) = (&package.unit_tests, package.programs.reference.is_some());
        tests.check_java_points()?;
        Ok(if has_reference { Listing::WithReference } else { Listing::Read(tests.annotated()?) })
    }
}

/// Those of the frameworks, and of the installed libraries that the tests use.
fn archives(builder: &Builder, problem: &Package) -> Result<Vec<PathBuf>, Failure> {
    let tests = &problem.unit_tests;
    let mut archives = Vec::from_iter(builder.framework_paths(tests).iter().map(|it| it.1.into()));
    for library in tests.java_libraries() {
        let installed = library.installed();
        // Otherwise the compiler tells whether another archive has it.
        if installed.is_empty() && library.is_extra && java::libraries(problem).next().is_none() {
            let message = format!("the tests use `{}`, which is not installed", library.prefix);
            return Err(Failure::missing_tool(message).staff_hint(format!(
                "install it, on Debian as `{}`, or name its .jar in `libraries` in problem.toml",
                library.package
            )));
        }
        archives.extend(installed);
    }
    Ok(archives)
}

/// What one submission's suites are built from.
struct Job<'a> {
    builder: &'a Builder,
    tested: Tested<'a>,
    archives: &'a [PathBuf],
    /// The submission's.
    classes: &'a Files,
}

impl Job<'_> {
    /// The class path is `before`, the archives and the submission.
    fn compilation(
        &self,
        files: Vec<SourceFile>,
        before: &[PathBuf],
        more: &[&str],
    ) -> Result<Compilation, Failure> {
        let mut job = self.builder.library(self.tested.language, files)?;
        let entries = before.iter().chain(self.archives).map(PathBuf::as_path);
        let command = &mut job.language.compile;
        java::extend_class_path(command, entries.chain([Path::new(SUBMISSION_FOLDER)]));
        let options = ["-sourcepath", SUBMISSION_FOLDER].iter().chain(more);
        command.0.extend(options.map(|it| it.to_string()));
        let stamps = self.builder.framework_stamps(&self.tested.package.unit_tests);
        job.toolchain_key.add(&(&job.language.compile, stamps));
        Ok(job)
    }

    fn driver(&self) -> Result<Files, Failure> {
        let is_needed = |by| self.tested.package.unit_tests.frameworks().contains(&by);
        let sources = DRIVER.iter().filter(|(.., framework)| framework.is_none_or(is_needed));
        let sources = sources.map(|(name, text, _)| source_file(name, text.as_bytes().into()));
        // By default, each place that joins strings is linked as it first runs, which is slow.
        let job = self.compilation(sources.collect(), &[], &["-XDstringConcat=inline"])?;
        match job.cached(self.builder)? {
            (lease, Outcome::Built { .. }) => Ok(files_in(&lease.files(), "class", DRIVER_FOLDER)?),
            (_, Outcome::Rejected(complaint) | Outcome::Breach(complaint)) => {
                Err(Failure::missing_tool(format!(
                    "the JUnit that is installed cannot be used:\n{complaint}"
                ))
                .staff_hint(
                    "[frameworks] in config.toml names its archives; JUnit 5 must be 5.8 or later",
                ))
            }
        }
    }

    fn tests(&self, with_hidden: bool) -> Result<Files, Failure> {
        let mut files = self.sources(with_hidden)?;
        if files.is_empty() {
            return Ok(Files::new());
        }
        let tests = &self.tested.package.unit_tests.files;
        let has_star = tests.iter().any(|it| JavaFile::of(&it.text()).imports_all_of_a_library());
        let is_shadow = |name: &Path| {
            has_star && FRAMEWORK_CLASSES.split(' ').any(|it| name.file_stem() == Some(it.as_ref()))
        };
        files.extend(self.classes.iter().filter(|it| !is_shadow(&it.0)).map(|(name, bytes)| {
            SourceFile::supplied(Path::new(SUBMISSION_FOLDER).join(name), bytes.clone())
        }));
        let libraries = java::library_files(self.tested.package)?;
        let names = Vec::from_iter(libraries.iter().map(|it| it.name.clone()));
        files.extend(libraries);
        let job = self.compilation(files, &names, &[])?;
        let lease = match job.cached(self.builder)? {
            (lease, Outcome::Built { .. }) => lease,
            (_, Outcome::Rejected(complaint) | Outcome::Breach(complaint)) => {
                job.salvaged(self.builder)?.ok_or_else(|| misfit(&complaint, with_hidden))?
            }
        };
        Ok(files_in(&lease.files(), "class", TESTS_FOLDER)?)
    }

    /// The test files, and the teacher's other sources that they use.
    fn sources(&self, with_hidden: bool) -> Result<Vec<SourceFile>, Failure> {
        let (problem, tests) = (self.tested.package, &self.tested.package.unit_tests);
        let syntax = self.builder.config.syntax_of_language("java");
        let (mut sources, mut words) = (Vec::new(), HashSet::new());
        let mut graded_packages = std::collections::BTreeSet::new();
        for file in tests.files.iter().filter(|file| with_hidden || file.visible) {
            let mut source = self.builder.repaired(file);
            let text = tests.java_as_run(&text::utf8(&source.bytes));
            graded_packages.extend(JavaFile::of(&text).package_of_graded_test());
            source.bytes = text.into_bytes();
            sources.push(source);
            words.extend(file.outline.words.iter().cloned());
        }
        let stem =
            |name: &Path| name.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let listed: HashSet<_> = tests.files.iter().map(|it| Path::new(&it.name)).collect();
        let mut others = Vec::from_iter(problem.running.files.iter().filter(|(name, _)| {
            name.extension() == Some("java".as_ref()) && !listed.contains(name.as_path())
        }));
        while let Some(at) = others.iter().position(|it| words.contains(&stem(&it.0))) {
            let (name, path) = others.remove(at);
            let mut source = source_file(name, crate::compile::sources::read_file(path)?);
            source.repair(self.builder.encoding);
            let outline = Outline::of(&text::utf8(&source.bytes), syntax);
            let folder = outline.package.as_deref().unwrap_or_default().replace('.', "/");
            let class = Path::new(&folder).join(format!("{}.class", stem(name)));
            // A student may have finished a class that was given, but never a part of the tests.
            let is_of_tests = outline.words.contains("junit")
                || name.ancestors().any(|it| it.ends_with("src/test"));
            if is_of_tests || !self.classes.iter().any(|it| it.0 == class) {
                words.extend(outline.words);
                sources.push(source);
            }
        }
        if !sources.iter().any(|it| stem(&it.name) == "GradedTest") {
            sources.extend(graded_packages.iter().map(|package| {
                let text = format!("package {package};\n{GRADED_TEST}");
                source_file(format!("{package}/GradedTest.java"), text.into_bytes())
            }));
        }
        Ok(sources)
    }

    /// `Driver.java` describes these lines.
    fn plan(&self, file: &UnitFile, build: &Path) -> Result<Vec<(&'static str, String)>, Failure> {
        let read = JavaFile::of(&file.text());
        let mut plan = vec![("build", build.display().to_string())];
        plan.extend(read.classes.into_iter().map(|it| ("class", it)));
        let methods = |is_wanted: fn(&crate::problem::Listed) -> bool| {
            let tests = read.tests.iter().filter(move |it| is_wanted(it));
            tests.map(|it| it.function.split('[').next().unwrap_or_default().to_owned())
        };
        plan.extend(methods(|it| it.is_shown).map(|it| ("shown", it)));
        if self.tested.package.programs.reference.is_none() {
            plan.extend(methods(|_| true).map(|it| ("read", it)));
        }
        for (name, settings) in self.tested.workspace.files() {
            if settings.owner == Owner::Teacher && name.ends_with(SETTINGS_FILE) {
                plan.push(("settings", text::utf8(&settings.bytes()?).replace('\r', "")));
            }
        }
        Ok(plan)
    }
}

/// The compiler quotes the lines that it rejects, which students may see only of a visible file.
fn misfit(complaint: &str, is_hidden: bool) -> Failure {
    let message = Message {
        student_text: is_hidden.then(|| "the hidden tests do not compile with this code".into()),
        ..format!("the tests do not compile with this code:\n{complaint}").into()
    };
    Failure::submission(message.hint(ADVICE))
}
