//! Recognises the common slips of beginners, which `slips.toml` describes, and reads crash reports.

pub mod crash;
pub mod lacks;

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use crate::base::message::Note;
use crate::base::verdict::Verdict;
use crate::language::lexer::Code;

static SLIPS: LazyLock<Slips> =
    LazyLock::new(|| toml::from_str(include_str!("slips.toml")).expect("a test reads this file"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Slips {
    compile: Vec<InText>,
    warning: Vec<InText>,
    run: Vec<InText>,
    source: Vec<InSource>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InText {
    says: String,
    #[serde(skip)]
    pattern: OnceLock<Regex>,
    hint: String,
    staff_hint: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InSource {
    languages: Vec<String>,
    has: String,
    /// It takes more than this many uses.
    #[serde(default)]
    more_than: usize,
    verdicts: Vec<Verdict>,
    hint: String,
}

/// What wrote a text.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A compiler that rejected the program.
    Compiler,
    /// A compiler that accepted it.
    Warning,
    /// The program, on stderr.
    Run,
}

/// The hints of the first slip that shows in `text`.
pub fn in_text(origin: Origin, text: &str) -> Vec<Note> {
    if text.is_empty() {
        return Vec::new();
    }
    let slips = match origin {
        Origin::Compiler => &SLIPS.compile,
        Origin::Warning => &SLIPS.warning,
        Origin::Run => &SLIPS.run,
    };
    slips.iter().find_map(|slip| slip.hints_for(text)).unwrap_or_default()
}

/// Slips that could have led a program to `verdict`, each with its line. They follow from the source
/// alone, so a student may read them whichever test failed.
pub fn in_source(code: &Code, language: &str, verdict: Verdict) -> Vec<(usize, &'static str)> {
    let possible = SLIPS.source.iter().filter(|it| {
        it.verdicts.contains(&verdict) && it.languages.iter().any(|id| id == language)
    });
    possible
        .filter_map(|slip| {
            Some((code.lines_with(&slip.has).nth(slip.more_than)?, slip.hint.as_str()))
        })
        .collect()
}

/// A compiler's first error without its place, so that it reads the same for everyone who made it.
pub fn first_error(compiler_output: &str) -> &str {
    let of_compiler = compiler_output.lines().find_map(|line| {
        let (before, error) = line.split_once("error")?;
        let is_label = before.is_empty() || before.ends_with(": ") || before.ends_with("fatal ");
        error.split_once(": ").filter(|_| is_label).map(|(_, said)| said)
    });
    let of_interpreter = || compiler_output.lines().find(|line| line.contains("Error: "));
    let of_linker =
        compiler_output.lines().find_map(|it| it.get(it.find("undefined reference")?..));
    let first = of_linker.or(of_compiler).or_else(of_interpreter);
    first.or(compiler_output.lines().next()).unwrap_or_default().trim()
}

impl InText {
    fn pattern(&self) -> &Regex {
        self.pattern.get_or_init(|| Regex::new(&self.says).expect("a test compiles each pattern"))
    }

    fn hints_for(&self, text: &str) -> Option<Vec<Note>> {
        let name = self
            .pattern()
            .captures(text)?
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map_or("", |it| it.as_str());
        let filled = |hint: &String| hint.replace("{name}", name);
        let for_staff = self.staff_hint.iter().map(|hint| Note::for_staff(filled(hint)));
        Some([Note::for_anyone(filled(&self.hint))].into_iter().chain(for_staff).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slip_is_well_formed_and_tells_students_nothing_that_only_staff_can_do() {
        let in_text = || SLIPS.compile.iter().chain(&SLIPS.warning).chain(&SLIPS.run);
        for slip in in_text() {
            assert!(
                slip.pattern().captures_len() > 1 || !slip.hint.contains("{name}"),
                "{}",
                slip.says
            );
        }
        for hint in in_text().map(|it| &it.hint).chain(SLIPS.source.iter().map(|it| &it.hint)) {
            assert!(!hint.contains(" --") && !hint.contains(".toml"), "{hint}");
        }
    }
}
