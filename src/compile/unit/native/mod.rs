//! Builds C and C++ tests: Unity, Catch2, doctest, GoogleTest, and programs with no framework.
//!
//! Each step is cached by itself. The framework and its header are compiled once for a class, a test
//! file once for each set of headers that it gets, and each source of the code once for all suites.

mod blame;
mod build;
mod copy;
mod kit;
mod tools;
mod tree;
mod written;

use std::collections::HashSet;

use super::{Family, Launch, Listing, Tested};
use crate::base::failure::{Blame, Failure};
use crate::compile::{Builder, toolchain};
use crate::language::config::Framework;
use crate::problem::{LeftOut, Listed, Package, UnitFile, UnitTests, prints_results};
use written::Written;

/// An upgrade of a framework replaces its folder's files.
const INSTALLED: [&str; 4] = ["catch2", "doctest", "gmock", "gtest"];
const SYSTEM_HEADERS: [&str; 2] = ["/usr/include", "/usr/local/include"];

pub struct Native;

impl Family for Native {
    fn drivers(&self) -> Vec<&'static str> {
        kit::DRIVERS.iter().map(|it| it.1).collect()
    }

    fn check(&self, _: &Builder, tests: &UnitTests) -> Result<(), Failure> {
        let has_own_runner = |file: &&UnitFile| {
            let has = |word: &str| file.outline.words.contains(word);
            file.framework == Framework::Unity && (has("UnityConcludeTest") || has("RUN_TEST_CASE"))
        };
        match tests.files.iter().filter(|it| it.is_suite).find(has_own_runner) {
            Some(file) => {
                Err(Failure::problem(format!("{} runs Unity's tests in its own way", file.name))
                    .staff_hint("use Unity's RUN_TEST, or leave out a generated runner"))
            }
            None => Ok(()),
        }
    }

    fn stamps(&self, _: &Builder) -> Vec<String> {
        let folders =
            SYSTEM_HEADERS.iter().flat_map(|it| INSTALLED.map(|name| format!("{it}/{name}")));
        folders.map(|it| toolchain::stamp(it.as_ref())).collect()
    }

    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure> {
        let tree = tree::Tree::of(tested.workspace)?;
        let build = build::Build::new(builder, tested, &tree);
        let launch = |(_, file): (usize, &UnitFile)| match build.launch(file) {
            Err(failure) if failure.blame != Blame::Submission => Err(failure),
            Err(failure) if tested.program.is_none() => Err(needs_reference(
                &file.name,
                &format!("since without one {}", failure.message.text),
            )),
            launch => Ok(launch),
        };
        tested.package.unit_tests.suites().map(launch).collect()
    }

    fn listing(&self, builder: &Builder, package: &Package) -> Result<Listing, Failure> {
        let tests = &package.unit_tests;
        if package.building.rules.memcheck {
            return Err(Failure::problem("`memcheck` does not work with C and C++ unit tests")
                .staff_hint("add -fsanitize=address to the problem's flags instead"));
        }
        let prints =
            |file: &UnitFile| file.framework == Framework::Plain && prints_results(&file.text());
        if package.programs.reference.is_some() {
            return Ok(Listing::WithReference);
        } else if tests.suites().any(|it| prints(it.1)) {
            return Ok(Listing::WithStandIn);
        }
        let mut listed = Vec::new();
        for (index, file) in tests.suites() {
            let language = builder.config.language_of(file.name.as_ref()).unwrap_or("cpp");
            let defined = tools::Compiler::new(builder, package, language)?.defined().collect();
            let own = read(file, &defined, tests.run_skipped == Some(true))?;
            listed.extend(own.into_iter().map(|it| Listed { file: index, ..it }));
        }
        Ok(Listing::Read(listed))
    }
}

/// C and C++ cannot in general be compiled against a stand-in.
fn read(
    file: &UnitFile,
    defined: &HashSet<String>,
    runs_skipped: bool,
) -> Result<Vec<Listed>, Failure> {
    if file.framework == Framework::Plain {
        return Ok(vec![Listed { function: "main".into(), ..Listed::default() }]);
    }
    let mut written = Written::of(&file.text(), file.framework, defined);
    if let Some(doubt) = written.doubt {
        return Err(needs_reference(&file.name, &format!("because of {doubt}")));
    }
    for test in written.tests.iter_mut().filter(|_| runs_skipped) {
        test.left_out.take_if(|it| *it == LeftOut::Skipped);
    }
    Ok(written.tests)
}

fn needs_reference(file: &str, cause: &str) -> Failure {
    Failure::problem(format!("the tests of {file} can be listed only with a reference, {cause}"))
        .staff_hint("Put a solution in solutions/accepted/.")
}
