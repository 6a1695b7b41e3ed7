//! What a problem or a flag adds to a language's own way of building.

use serde::Serialize;

use super::sources::Sources;
use super::{BuildFor, UnsetMemory, make, rules};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::language::config::{Config, Language, Words};
use crate::problem::{Code, CompileLimits, Make};

pub const VALGRIND: &str = "valgrind";

#[derive(Default, Serialize)]
pub struct Extras {
    /// With the command that takes the place of the language's.
    pub make: Option<(Make, Words)>,
    pub checks_memory: bool,
    /// Whether to ask the compiler about likely bugs, which is done only for submissions.
    pub warns: bool,
    /// The problem adds flags, and leaves the level of optimisation to the language's command.
    pub is_optimised_unasked: bool,
    pub unset_memory: UnsetMemory,
    /// The functions that the linker must not find it calling.
    pub forbidden_symbols: Vec<String>,
    /// Those that a submission's problem states.
    pub limits: CompileLimits,
    /// Nobody reads the compiler's complaint about a mutant.
    #[serde(skip)]
    pub is_mutant: bool,
}

impl Extras {
    /// Changes the language's commands and the programs that it needs.
    pub fn apply(
        purpose: BuildFor,
        code: &Code,
        sources: &mut Sources,
        language: &mut Language,
        config: &Config,
    ) -> Result<Self, Failure> {
        let limits = purpose.problem.map(|it| it.building.compile_limits).unwrap_or_default();
        let mut extras = Self { limits, ..Self::default() };
        let family = config.family(sources.language.as_deref().unwrap_or_default());
        let mut defines: Vec<_> = code.defines.iter().map(|it| format!("-D{it}")).collect();
        if !defines.is_empty() && !matches!(family, "c" | "cpp") {
            defines.clear();
            sources.notes.push(Note::for_staff("-D was ignored, as it is only for C and C++"));
        }
        let of_problem = purpose.problem.filter(|_| matches!(family, "c" | "cpp"));
        defines.extend(
            of_problem.iter().flat_map(|it| &it.building.defines).map(|it| format!("-D{it}")),
        );
        if !language.compile.0.is_empty() {
            add_flags(language, [&language.flags.0[..], &defines].concat());
        }
        if let Some(project) = &sources.project {
            language.env.extend(project.env.clone());
        }
        if let Some((project, at)) =
            sources.project.as_ref().zip(language.compile.0.iter().position(|it| it == "--edition"))
        {
            language
                .compile
                .0
                .iter_mut()
                .skip(at + 1)
                .take(1)
                .for_each(|it| it.clone_from(&project.edition));
        }
        if let Some(problem) = purpose.problem.filter(|_| family == "c" && !purpose.is_trusted) {
            extras.forbidden_symbols = rules::symbols(&problem.building.rules, sources);
        }
        if let Some(rules) = purpose.problem.map(|it| &it.building.rules) {
            let id = sources.language.clone().unwrap_or_default();
            // The sanitizers of a debug build do not run under valgrind.
            extras.checks_memory =
                rules.memcheck && !language.memcheck_flags.0.is_empty() && !purpose.debug;
            extras.unset_memory = match purpose.unset_memory {
                _ if extras.checks_memory || language.unset_variable_flags.0.is_empty() => {
                    UnsetMemory::Left
                }
                asked => asked,
            };
            let flags_of = |id: &str| {
                let own = rules.flags.get(id).or(rules.flags.get(config.family(id)));
                let added = [own, Some(&language.memcheck_flags).filter(|_| extras.checks_memory)];
                added.into_iter().flatten().flat_map(|words| words.0.clone()).collect::<Vec<_>>()
            };
            let (own, for_make) = (
                flags_of(&id),
                [("CFLAGS", "c"), ("CXXFLAGS", "cpp")]
                    .map(|(name, id)| (name, [flags_of(id), defines.clone()].concat())),
            );
            let leaves_level = !own.is_empty() && !own.iter().any(|flag| flag.starts_with("-O"));
            add_flags(language, own);
            // The teacher's own solution may be a lone file.
            if let Some(rule) = rules
                .make
                .as_ref()
                .filter(|_| !purpose.is_trusted || make::makefile(sources).is_some())
            {
                let optional = [
                    (&language.unset_variable_flags, extras.unset_memory == UnsetMemory::Zeroed),
                    (&language.debug_flags, purpose.debug),
                ];
                let optional: Vec<_> = optional.iter().filter(|it| it.1).map(|it| it.0).collect();
                let command = make::set_up(sources, &for_make, &optional, &mut language.env)?;
                extras.make = Some((rule.clone(), command));
                extras.forbidden_symbols.clear();
                language.needs.push("make".to_owned());
                language.run = Words(vec!["{main}".to_owned()]);
                language.has_own_run = false;
            }
            language.needs.extend(extras.checks_memory.then(|| VALGRIND.to_owned()));
            extras.warns = extras.make.is_none() && !language.warning_flags.0.is_empty();
            extras.is_optimised_unasked = extras.warns && leaves_level;
        }
        if code.patch.is_some() && extras.make.is_none() {
            let flags = language.mutant_flags.0.clone();
            language.compile.0.extend(flags);
            (extras.warns, extras.is_optimised_unasked, extras.is_mutant) = (false, false, true);
        }
        // Nothing can be loaded into a static program.
        if purpose.console.is_typed || purpose.console.seed.is_some() {
            language.compile.0.retain(|word| word != "-static");
        }
        if purpose.debug && !language.compile.0.is_empty() {
            language.compile.0.extend(language.debug_flags.0.clone());
            language.env.extend(language.debug_env.clone());
            language.has_own_compile = true;
        }
        Ok(extras)
    }
}

/// Some compilers take no option after the sources, while a linker wants its libraries there.
fn add_flags(language: &mut Language, flags: Vec<String>) {
    // These leave the meaning of the warning flags as it is.
    let is_neutral =
        |flag: &String| ["-D", "-I", "-std=", "-l"].iter().any(|it| flag.starts_with(it));
    language.has_own_compile |= !flags.iter().all(is_neutral) || language.jvm && !flags.is_empty();
    let command = &mut language.compile.0;
    let ends_in_sources =
        command.last().is_some_and(|word| word == "{sources}" || word == "{main}");
    let (libraries, options): (Vec<_>, Vec<_>) =
        flags.into_iter().partition(|it| it.starts_with("-l") && !it.starts_with("-ldflags"));
    let at = command.len() - usize::from(ends_in_sources);
    command.splice(at..at, options);
    command.extend(libraries);
}
