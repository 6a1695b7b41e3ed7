//! Holds a submission's source to its assignment's rules: its language, and what it may contain.

use super::Builder;
use super::compilation::Compilation;
use super::sources::{Part, Sources};
use crate::base::failure::Failure;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::{Code, Owner, Uses};
use crate::problem::SourceRules;

/// A compiler calls these by itself, to copy or clear a structure.
const IMPLICIT_CALLS: [&str; 4] = ["memcpy", "memset", "memmove", "memcmp"];

/// Gives the reason to doubt that a source which passes has kept the rules, if there is one.
pub fn check(
    rules: &SourceRules,
    sources: &Sources,
    config: &Config,
) -> Result<Option<String>, Failure> {
    let language = sources.language.as_deref().unwrap_or_default();
    let is_taken = |id: &String| config.family(id) == config.family(language);
    if !rules.languages.is_empty() && !rules.languages.iter().any(is_taken) {
        let taken = rules.languages.join(", ");
        return Err(Failure::breach(format!("this problem takes only {taken}, not {language}")));
    }
    if rules.forbidden.is_empty() && rules.required.is_empty() {
        return Ok(None);
    }
    // A Makefile may build any source that lies beside it.
    let is_built = |name, part| {
        part != Part::Data
            || rules.make.is_some()
                && (config.language_of(name).is_some() || crate::problem::is_header(name))
    };
    let own =
        sources.as_written().filter(|file| !file.is_supplied && is_built(&file.name, file.part));
    let texts: Vec<_> = own.map(|file| (file, String::from_utf8_lossy(&file.bytes))).collect();
    let syntax = config.syntax_of(&sources.main_file);
    let files: Vec<_> = texts.iter().map(|(_, text)| Code::new(text, syntax)).collect();
    let name_of = |file: usize| {
        super::program::rename(texts[file].0.name.display().to_string(), &sources.renames)
    };
    let first_use = |phrase: &str, owner| {
        let (file, line, _) = Uses(&files).of(phrase).into_iter().find(|it| it.2 == owner)?;
        Some((name_of(file), line))
    };
    let uses = rules.forbidden.iter().filter_map(|phrase| {
        let (name, line) = first_use(phrase, Owner::Library)?;
        Some(format!(
            "{name}:{line}: error: this problem forbids `{phrase}`, which line {line} uses"
        ))
    });
    let is_used = |phrase: &str| files.iter().any(|it| it.lines_with(phrase).next().is_some());
    let lacking = rules.required.iter().filter(|phrase| !is_used(phrase));
    let lacks = lacking.map(|phrase| {
        format!("error: this problem requires `{phrase}`, which the program does not use outside comments and strings")
    });
    let breaches = uses.chain(lacks).collect::<Vec<_>>().join("\n");
    if !breaches.is_empty() {
        return Err(Failure::breach(breaches));
    }
    let unclear = rules.forbidden.iter().find_map(|phrase| {
        let (name, line) = first_use(phrase, Owner::Unclear)?;
        Some(format!("{name}:{line} may use the program's own `{phrase}`, or the forbidden one"))
    });
    let mut evaluators = syntax.evaluators.iter().filter(|_| !rules.forbidden.is_empty());
    Ok(unclear.or(evaluators.find_map(|phrase| {
        let (name, line) = first_use(phrase, Owner::Library)?;
        let word = phrase.trim_matches(['.', '(']);
        Some(format!("{name}:{line} uses `{word}`, which could hide what this problem forbids"))
    })))
}

/// The forbidden functions that a C program could reach through a macro. One that the problem's own
/// files call is left out, since the linker would not tell whose call it is.
pub fn symbols(rules: &SourceRules, sources: &Sources) -> Vec<String> {
    let supplied = sources.files.iter().filter(|file| file.is_supplied);
    let is_supplied = |name: &str| {
        supplied.clone().any(|it| memchr::memmem::find(&it.bytes, name.as_bytes()).is_some())
    };
    let names = rules.forbidden.iter().map(|it| it.trim().trim_end_matches(['(', ')', ' ']));
    names
        .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .filter(|name| !name.is_empty() && !IMPLICIT_CALLS.contains(name) && !is_supplied(name))
        .map(str::to_owned)
        .collect()
}

impl Compilation {
    /// Has the linker tell which forbidden function the program calls and does not define. The
    /// flags keep the compiler from putting one call in the place of another.
    pub(super) fn hidden_breach(&self, builder: &Builder) -> Result<Option<String>, Failure> {
        let names = &self.extras.forbidden_symbols;
        if names.is_empty() {
            return Ok(None);
        }
        let flags = ["-O0", "-fno-builtin", "-w"].map(str::to_owned).into_iter();
        let flags: Vec<_> = flags.chain(names.iter().map(|it| format!("-Wl,-y,{it}"))).collect();
        let Ok((_, traced)) = self.compile_with(builder, &flags)? else { return Ok(None) };
        let own = || traced.lines().filter(|line| !line.contains("/lib"));
        let has =
            |what: &str, name: &str| own().any(|it| it.ends_with(&format!(".o: {what} {name}")));
        let called = names.iter().find(|it| has("reference to", it) && !has("definition of", it));
        Ok(called.map(|it| format!("error: this problem forbids `{it}`, which the program calls")))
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
        true => Err(Failure::breach(format!(
            "this problem takes only source code{taken}, not a built program"
        ))),
        false => Ok(()),
    }
}
