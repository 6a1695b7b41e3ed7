//! The exception, and the lines of a result's sources, that a crash or a compile error names.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::verdict::Verdict;
use crate::language::diagnosis::crash;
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

fn crash_of(test: &TestResult) -> Option<crash::Crash<'_>> {
    crash::read(&test.evidence.as_ref().filter(|_| test.verdict == Verdict::Re)?.stderr)
}

/// Its name alone, since the words after it hold values and names that differ between programs.
pub fn exception(test: &TestResult) -> Option<&str> {
    // A long report has lost its start in the evidence, but the message was made from all of it.
    let in_message = || {
        let reason = test.message.lines().next().filter(|_| test.verdict == Verdict::Re)?;
        Some(crash::read(reason.split_once(": ")?.1)?.what)
    };
    let what = crash_of(test).map(|crash| crash.what).or_else(in_message)?;
    let name = what.trim_start_matches("panic: ").trim_start_matches("runtime error: ");
    let name = name.split(": ").next()?.split(" [").next()?;
    if name.contains(' ') { Some(name) } else { name.rsplit('.').next() }
}

/// The innermost line of the program's own at which it crashed.
pub fn place_of_crash(result: &SubmissionResult, test: &TestResult) -> Option<Place> {
    let quoted = test.message.lines().skip(1).filter(|_| test.verdict == Verdict::Re);
    quoted.flat_map(|line| places(result, line)).next().or_else(|| {
        crash_of(test)?.places.into_iter().find_map(|(path, line)| {
            Some(Place { source: source_named(result, path.to_str()?)?, line })
        })
    })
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
        let source = source_named(result, &line[..found.get(1)?.start()])?;
        Some(Place { source, line: found[2].parse().ok()? })
    })
}

/// The source whose file name `text` ends with.
fn source_named(result: &SubmissionResult, text: &str) -> Option<usize> {
    let ends_in = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let before = text.strip_suffix(name).filter(|_| !name.is_empty());
        before.is_some_and(|before| !before.ends_with(is_in_name))
    };
    let only = (result.sources.len() == 1 && ends_in(&result.submission)).then_some(0);
    result.sources.iter().position(|source| ends_in(&source.name)).or(only)
}
