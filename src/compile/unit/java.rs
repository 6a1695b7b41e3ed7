//! Compiles JUnit files against a built submission.

use std::ffi::OsString;
use std::path::Path;

use super::{Files, Harness, TESTS_FOLDER, files_in, source_file};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::compile::Builder;
use crate::compile::compilation::Outcome;
use crate::compile::sources::{Part, SourceFile};
use crate::language::config::Framework;
use crate::problem::{JavaFile, UnitTests};

/// Each source, and the framework that alone needs it.
pub const DRIVER: [(&str, &str, Option<Framework>); 3] = [
    ("Driver.java", include_str!("drivers/Driver.java"), None),
    ("Junit4.java", include_str!("drivers/Junit4.java"), Some(Framework::Junit4)),
    ("Junit5.java", include_str!("drivers/Junit5.java"), Some(Framework::Junit5)),
];
const DRIVER_FOLDER: &str = ".judge/driver";
/// Where the compiler finds the submission's classes. A hidden folder is no product of a build.
const SUBMISSION_FOLDER: &str = ".submission";
const ADVICE: &str = "check the names, parameters and types of the classes and methods that the \
                      assignment asks for, that they are not private, and their package";

pub fn harness(
    builder: &Builder,
    build: &Path,
    language: &str,
    tests: &UnitTests,
) -> Result<Harness, Failure> {
    builder.check_frameworks(tests)?;
    let archives: Vec<_> = builder.libraries(tests).into_iter().map(|it| it.1).collect();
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

    let class_path = class_path(&[DRIVER_FOLDER.as_ref(), TESTS_FOLDER.as_ref(), build])?;
    let classes = tests.files.iter().map(|file| JavaFile::of(&file.text()).classes);
    Ok(Harness {
        launcher: builder.launcher(language, "judge.Driver", class_path.as_ref())?,
        driver,
        submission: Files::new(),
        visible_tests,
        all_tests,
        arguments: classes.map(|it| it.into_iter().map(OsString::from).collect()).collect(),
    })
}

/// The compiler quotes the lines that it rejects, which students may see only of a visible file.
fn misfit(complaint: &str, is_hidden: bool) -> Failure {
    let message = Message {
        student_text: is_hidden.then(|| "the hidden tests do not compile with this code".into()),
        ..format!("the tests do not compile with this code:\n{complaint}").into()
    };
    Failure::submission(message.hint(ADVICE))
}
