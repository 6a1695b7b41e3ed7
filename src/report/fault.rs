//! The exception, and the lines of a result's sources, that a crash or a compile error names.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::verdict::Verdict;

use crate::record::{SubmissionResult, TestResult};

/// `add.c:7`, `"add.py", line 7` or `add.cs(7,`, from the file's extension on.
static LINE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\.[A-Za-z0-9+]+(:|", line |\()([0-9]+)"#).expect("a test compiles it")
});

/// A line of one of a result's sources.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// Its position in `sources`.
    pub source: usize,
    pub line: usize,
}

pub fn exception(test: &TestResult) -> Option<&str> {
    test.crash.as_ref()?.exception.as_deref()
}

pub fn place_of_crash(result: &SubmissionResult, test: &TestResult) -> Option<Place> {
    let (file, line) = test.crash.as_ref()?.place.as_ref()?;
    Some(Place { source: result.source_named(file)?, line: *line })
}

/// The lines that the compiler's errors name.
pub fn places_of_errors(result: &SubmissionResult) -> Vec<Place> {
    let output = if result.verdict == Some(Verdict::Ce) { result.message.as_str() } else { "" };
    let is_aside = |line: &&str| {
        [" warning", " note:", "included from"].iter().any(|sign| line.contains(sign))
    };
    output.lines().filter(|it| !is_aside(it)).flat_map(|line| places(result, line)).collect()
}

fn places<'a>(result: &'a SubmissionResult, line: &'a str) -> impl Iterator<Item = Place> {
    LINE_NUMBER.captures_iter(line).filter_map(|found| {
        let source = result.source_named(&line[..found.get(1)?.start()])?;
        Some(Place { source, line: found[2].parse().ok()? })
    })
}
