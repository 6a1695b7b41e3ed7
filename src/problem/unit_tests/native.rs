//! Tells the framework of a C or C++ test file, and finds a copy of it among the teacher's files.

use std::path::Path;

use walkdir::WalkDir;

use super::{LARGEST_FILE, UnitFile};
use crate::base::{paths, text};
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Outline, tokens};
use crate::problem::workspace::{Placed, placed};
use crate::problem::{is_header, plain};

/// The names of each framework's files, and of the folders that hold nothing else.
const FRAMEWORK_FILES: [(Framework, &str); 4] = [
    (Framework::Unity, "unity.h unity.c unity_internals.h unity_config.h"),
    (Framework::Catch2, "catch.hpp catch_amalgamated.hpp catch_amalgamated.cpp catch2"),
    (Framework::Doctest, "doctest.h"),
    (Framework::GoogleTest, "gtest.h gmock.h gtest-all.cc googletest googlemock"),
];
/// Teachers also give these names to folders of their own tests.
const HEADER_FOLDERS: [&str; 2] = ["gtest", "gmock"];
const DEEPEST_COPY: usize = 8;
const DEEPEST_HELPER: usize = 3;

/// The framework that a file, or what an `#include` names, is a part of.
pub fn framework_owning(name: &Path) -> Option<Framework> {
    let is_part = |names: &str| names.split(' ').any(|it| name.iter().any(|part| part == it));
    let is_below = |it: &&str| name.iter().any(|part| part == *it);
    let is_googles = HEADER_FOLDERS.iter().any(is_below)
        && (HEADER_FOLDERS.iter().any(|it| text::file_name(name).starts_with(it))
            || name.iter().any(|it| it == "internal"));
    let owner = FRAMEWORK_FILES.iter().find(|it| is_part(it.1)).map(|it| it.0);
    owner.or(is_googles.then_some(Framework::GoogleTest))
}

pub fn framework_included_by(outline: &Outline) -> Option<Framework> {
    outline.included.iter().chain(&outline.searched).find_map(|it| framework_owning(it.as_ref()))
}

pub fn is_native(name: &Path) -> bool {
    is_header(name) || matches!(Config::built_in().language_of(name), Some("c" | "cpp"))
}

/// Whether a program with no framework prints a line such as `file:12:name:PASS` for each test.
pub fn prints_results(source: &str) -> bool {
    let strings = tokens(source, Config::built_in().syntax_of_language("cpp"));
    let strings = Vec::from_iter(strings.filter(|it| it.kind == Kind::String).map(|it| it.text));
    let has = |piece: &str| strings.iter().any(|it| it.contains(piece));
    has("PASS") && (has(":PASS") || has(":%s\\n") || has(":%s:"))
}

/// Its framework, and whether it holds tests.
pub(super) fn classify(
    path: &Path,
    name: &Path,
    source: &str,
) -> Result<(Framework, bool), String> {
    if let Some(framework) = framework_owning(name) {
        return Ok((framework, false));
    }
    let outline = Outline::of(source, Config::built_in().syntax_of_language("cpp"));
    let has = |words: &str| words.split(' ').any(|it| outline.words.contains(it));
    let framework = framework_through_helpers(path, &outline, DEEPEST_HELPER);
    let is_suite = match framework {
        _ if is_header(name) => false,
        Some(Framework::Unity) => {
            has("RUN_TEST") || outline.defined.iter().any(|it| it.starts_with("test"))
        }
        Some(Framework::GoogleTest) => has("TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P"),
        Some(_) => {
            outline.words.iter().any(|it| it.contains("TEST_CASE") || it.contains("SCENARIO"))
        }
        None if prints_results(source) || has("assert") => outline.has_main,
        None if outline.has_main || has("BOOST_AUTO_TEST_CASE START_TEST Test RUN_TEST_CASE") => {
            return Err(format!(
                "{} uses none of Unity, Catch2, doctest, GoogleTest and `assert`; name it in \
                 `graders`, and give the problem a test with its expected output",
                name.display()
            ));
        }
        None => false,
    };
    Ok((framework.unwrap_or(Framework::Plain), is_suite))
}

fn framework_through_helpers(path: &Path, outline: &Outline, depth: usize) -> Option<Framework> {
    let of_helper = |included: &String| {
        let helper = path.parent()?.join(included);
        let bytes = text::read_bytes(&helper, LARGEST_FILE).ok()?;
        let outline = Outline::of(&text::utf8(&bytes), Config::built_in().syntax_of(path));
        framework_through_helpers(&helper, &outline, depth.checked_sub(1)?)
    };
    framework_included_by(outline).or_else(|| outline.included.iter().find_map(of_helper))
}

/// Gives the teacher's files that the tests need without being named.
pub(super) fn settle(root: &Path, files: &mut Vec<UnitFile>) -> Result<Vec<Placed>, String> {
    settle_runners(files);
    super::settle_companions(files)?;
    files.retain(|it| framework_owning(it.name.as_ref()).is_none() || it.is_suite);
    Ok(vendored(root, files))
}

/// A file of Unity's tests that another one runs is a part of that one.
fn settle_runners(files: &mut [UnitFile]) {
    let is_run = |file: &UnitFile| {
        let mut runners = files.iter().filter(|it| it.outline.has_main && it.is_suite);
        let tests = || file.outline.defined.iter().filter(|it| it.starts_with("test"));
        file.framework == Framework::Unity
            && !file.outline.has_main
            && runners.any(|runner| {
                let Outline { words, defined, .. } = &runner.outline;
                tests().any(|it| words.contains(it) && !defined.contains(it))
            })
    };
    let are_run = Vec::from_iter(files.iter().map(is_run));
    files.iter_mut().zip(are_run).for_each(|(file, is_run)| file.is_suite &= !is_run);
}

/// The problem's own copies of the frameworks that `files` use.
fn vendored(root: &Path, files: &[UnitFile]) -> Vec<Placed> {
    let is_entered = |path: &Path| {
        let is_solutions = path.parent() == Some(root) && plain::holds_solutions(path);
        !is_solutions && !paths::is_clutter(path) && !paths::is_made_by_tool(path)
    };
    let walk = WalkDir::new(root).sort_by_file_name().min_depth(1).max_depth(DEEPEST_COPY);
    let found = walk.into_iter().filter_entry(|it| is_entered(it.path())).flatten();
    let is_used = |name: &Path| {
        let owner = framework_owning(name);
        // GoogleTest's own tests and samples lie beside it.
        let is_spare = owner == Some(Framework::GoogleTest)
            && name.parent().is_some_and(|it| it.ends_with("test") || it.ends_with("samples"));
        is_native(name) && !is_spare && files.iter().any(|it| Some(it.framework) == owner)
    };
    let found = found.map(|it| placed(root, it.into_path()));
    found.filter(|(name, path)| is_used(name) && paths::lies_in(path, root)).collect()
}
