//! Holds a submission's source to its assignment's rules: its language, and what it may contain.

use super::sources::{Part, Sources};
use crate::base::failure::Failure;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::Code;
use crate::problem::SourceRules;

pub fn check(rules: &SourceRules, sources: &Sources, config: &Config) -> Result<(), Failure> {
    let language = sources.language.as_deref().unwrap_or_default();
    let is_taken = |id: &String| config.family(id) == config.family(language);
    if !rules.languages.is_empty() && !rules.languages.iter().any(is_taken) {
        let taken = rules.languages.join(", ");
        return Err(Failure::submission(format!(
            "this problem takes only {taken}, not {language}"
        )));
    }
    if rules.forbidden.is_empty() && rules.required.is_empty() {
        return Ok(());
    }
    // A Makefile may build any source that lies beside it.
    let is_built = |name, part| {
        part != Part::Data
            || rules.make.is_some()
                && (config.language_of(name).is_some() || crate::problem::is_header(name))
    };
    let own =
        sources.files.iter().filter(|file| !file.is_supplied && is_built(&file.name, file.part));
    let texts: Vec<_> = own.map(|file| (file, String::from_utf8_lossy(&file.bytes))).collect();
    let syntax = config.syntax_of(&sources.main_file);
    let files: Vec<_> = texts.iter().map(|(file, text)| (file, Code::new(text, syntax))).collect();
    let first_use = |phrase: &str| {
        files.iter().find_map(|(file, code)| Some((file, code.lines_with(phrase).next()?)))
    };
    let uses = rules.forbidden.iter().filter_map(|phrase| {
        let (file, line) = first_use(phrase)?;
        let name = super::program::rename(file.name.display().to_string(), &sources.renames);
        Some(format!(
            "{name}:{line}: error: this problem forbids `{phrase}`, which line {line} uses"
        ))
    });
    let lacking = rules.required.iter().filter(|phrase| first_use(phrase).is_none());
    let lacks = lacking.map(|phrase| {
        format!("error: this problem requires `{phrase}`, which the program does not use outside comments and strings")
    });
    match uses.chain(lacks).collect::<Vec<_>>().join("\n") {
        breaches if breaches.is_empty() => Ok(()),
        breaches => Err(Failure::submission(breaches)),
    }
}

/// For an executable or a command, which no rule could be checked on.
pub fn refuse_without_source(rules: &SourceRules) -> Result<(), Failure> {
    let taken = if rules.languages.is_empty() {
        String::new()
    } else {
        format!(" in {}", text::list(&rules.languages))
    };
    match rules.needs_source() {
        true => Err(Failure::submission(format!(
            "this problem takes only source code{taken}, not a built program"
        ))),
        false => Ok(()),
    }
}
