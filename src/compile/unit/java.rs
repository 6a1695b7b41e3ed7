//! Compiles JUnit files against a built submission.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Family, Files, Launch, Listing, Tested, files_in, source_file};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::compile::Builder;
use crate::compile::compilation::Outcome;
use crate::compile::sources::{Part, SourceFile};
use crate::language::config::Framework;
use crate::problem::{JavaFile, LeftOut, Listed, Package, UnitTests};

/// Each source, and the framework that alone needs it.
const DRIVER: [(&str, &str, Option<Framework>); 3] = [
    ("Driver.java", include_str!("drivers/Driver.java"), None),
    ("Junit4.java", include_str!("drivers/Junit4.java"), Some(Framework::Junit4)),
    ("Junit5.java", include_str!("drivers/Junit5.java"), Some(Framework::Junit5)),
];
const TESTS_FOLDER: &str = ".judge/tests";
const DRIVER_FOLDER: &str = ".judge/driver";
/// Where the compiler finds the submission's classes. A hidden folder is no product of a build.
const SUBMISSION_FOLDER: &str = ".submission";
const ADVICE: &str = "check the names, parameters and types of the classes and methods that the \
                      assignment asks for, that they are not private, and their package";

pub struct Java;

impl Family for Java {
    fn drivers(&self) -> Vec<&'static str> {
        DRIVER.iter().map(|it| it.1).collect()
    }

    fn check(&self, builder: &Builder, tests: &UnitTests) -> Result<(), Failure> {
        match builder.framework_paths(tests).into_iter().find(|(_, path)| !path.is_file()) {
            Some((framework, path)) => {
                Err(builder.missing(framework, &format!("there is no {}", path.display())))
            }
            None => Ok(()),
        }
    }

    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure> {
        let lease = tested.program.and_then(|it| it.lease.as_ref());
        let build = lease.ok_or(Failure::submission("unit tests need Java sources"))?.files();
        let resources = tested.workspace.resource_folders();
        launches(builder, &build, &resources, tested.language, &tested.package.unit_tests)
    }

    fn listing(&self, _: &Builder, package: &Package) -> Result<Listing, Failure> {
        let (tests, has_reference) = (&package.unit_tests, package.programs.reference.is_some());
        Ok(if has_reference { Listing::WithReference } else { Listing::Read(annotated(tests)?) })
    }
}

/// Java cannot be compiled against a stand-in.
fn annotated(tests: &UnitTests) -> Result<Vec<Listed>, Failure> {
    let files: Vec<_> = tests.files.iter().map(|file| JavaFile::of(&file.text())).collect();
    let names = files.iter().flat_map(|file| &file.tests);
    let with_tests: HashSet<_> = names.filter_map(|(name, _)| name.rsplit('.').nth(1)).collect();
    let has_tests = |name: &&String| *name == "TestCase" || with_tests.contains(name.as_str());
    if let Some(parent) = files.iter().flat_map(|file| &file.parents).find(has_tests) {
        let message = format!(
            "the tests of a class that extends {parent} can be listed only with a reference"
        );
        return Err(Failure::problem(message).staff_hint("Put a solution in solutions/accepted/."));
    }
    let listed = files.into_iter().enumerate().flat_map(|(file, JavaFile { tests, .. })| {
        tests.into_iter().map(move |(function, is_skipped)| Listed {
            function,
            left_out: is_skipped.then_some(LeftOut::Skipped),
            file,
            ..Listed::default()
        })
    });
    Ok(listed.collect())
}

fn launches(
    builder: &Builder,
    build: &Path,
    resources: &[PathBuf],
    language: &str,
    tests: &UnitTests,
) -> Result<Vec<Result<Launch, Failure>>, Failure> {
    let archives: Vec<_> = builder.framework_paths(tests).into_iter().map(|it| it.1).collect();
    // The submission comes last, so that no class of its own can stand in for another's.
    let class_path = |folders: &[&Path]| {
        std::env::join_paths(archives.iter().chain(folders)).map_err(|cause| {
            Failure::host(format!("the class path of the unit tests cannot be made: {cause}"))
        })
    };
    let compile = |files, class_path: OsString, folder| {
        let mut job = builder.library(language, files)?;
        let options = ["-sourcepath", SUBMISSION_FOLDER, "-cp", &class_path.to_string_lossy()];
        job.toolchain_key.add(&(options, builder.framework_stamps(tests)));
        job.language.compile.0.extend(options.map(str::to_owned));
        Ok::<_, Failure>(match job.cached(builder)? {
            (lease, Outcome::Built { .. }) => Ok(files_in(&lease.files(), "class", folder)?),
            (_, Outcome::Rejected(complaint)) => Err(complaint),
        })
    };

    let is_needed = |by| tests.files.iter().any(|file| file.framework == by);
    let sources = DRIVER.iter().filter(|(.., framework)| framework.is_none_or(is_needed));
    let sources = sources.map(|(name, text, _)| source_file(name, text.as_bytes().into()));
    let driver = compile(sources.collect(), class_path(&[])?, DRIVER_FOLDER)?.map_err(|it| {
        Failure::missing_tool(format!("the JUnit that is installed cannot be used:\n{it}"))
            .staff_hint(
                "[frameworks] in config.toml names its archives; JUnit 5 must be 5.8 or later",
            )
    })?;

    let classes = files_in(build, "class", SUBMISSION_FOLDER)?;
    let compile_tests = |with_hidden: bool| -> Result<Files, Failure> {
        let files = tests.files.iter().filter(|file| with_hidden || file.visible);
        let mut files: Vec<_> = files.map(|file| builder.repaired(file)).collect();
        if files.is_empty() {
            return Ok(Files::new());
        }
        let data = classes.iter().map(|(name, bytes)| source_file(name, bytes.clone()));
        files.extend(data.map(|file| SourceFile { part: Part::Data, ..file }));
        compile(files, class_path(&[SUBMISSION_FOLDER.as_ref()])?, TESTS_FOLDER)?
            .map_err(|complaint| misfit(&complaint, with_hidden))
    };
    let visible_tests = compile_tests(false)?;
    let has_hidden = tests.files.iter().any(|file| !file.visible);
    let all_tests = if has_hidden { compile_tests(true)? } else { visible_tests.clone() };

    let resources = resources.iter().map(PathBuf::as_path);
    let folders = [DRIVER_FOLDER, TESTS_FOLDER].map(Path::new).into_iter().chain(resources);
    let class_path = class_path(&Vec::from_iter(folders.chain([build])))?;
    let launch = |(_, file): (usize, &crate::problem::UnitFile)| {
        let compiled = if file.visible { &visible_tests } else { &all_tests };
        let classes = JavaFile::of(&file.text()).classes;
        Ok(Ok(Launch {
            program: builder.launcher(language, "judge.Driver", class_path.as_ref(), &[build])?,
            files: [&driver[..], compiled].concat(),
            plan: classes.into_iter().map(|it| ("class", it)).collect(),
        }))
    };
    tests.suites().map(launch).collect()
}

/// The compiler quotes the lines that it rejects, which students may see only of a visible file.
fn misfit(complaint: &str, is_hidden: bool) -> Failure {
    let message = Message {
        student_text: is_hidden.then(|| "the hidden tests do not compile with this code".into()),
        ..format!("the tests do not compile with this code:\n{complaint}").into()
    };
    Failure::submission(message.hint(ADVICE))
}
