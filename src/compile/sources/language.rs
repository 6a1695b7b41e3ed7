//! Tells a program's language.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::Sources;
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::compile::Builder;
use crate::language::config::Config;
use crate::problem::{Code, Package, is_header};

const ADD_LANGUAGE: &str = "pass --language, or add the language to config.toml";

impl Sources {
    pub(super) fn choose_language(
        &mut self,
        builder: &Builder,
        code: &Code,
        problem: Option<&Package>,
    ) -> Result<String, Failure> {
        let config = &builder.config;
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for file in self.files.iter().filter(|file| !file.is_supplied) {
            if let Some(id) = config.language_of(&file.name) {
                let first_line = file.bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
                let asks_for_2 = first_line.starts_with(b"#!")
                    && memchr::memmem::find(first_line, b"python2").is_some();
                *counts
                    .entry(if id == "python" && asks_for_2 { "python2" } else { id })
                    .or_default() += 1;
            }
        }
        // A shell script beside other sources builds or tests them, and C files go with C++ ones.
        let rank = |&(&id, &count): &(&&str, &usize)| {
            (
                id != "shell" && !(id == "c" && counts.contains_key("cpp")),
                count,
                id == "cpp",
                Reverse(id.to_owned()),
            )
        };
        let tested = problem.and_then(|it| it.unit_tests.language());
        let by_files = (tested.filter(|it| counts.contains_key(it)))
            .or(counts.iter().max_by_key(rank).map(|(id, _)| *id))
            .or(tested)
            .or_else(|| self.language_of_headers(config, problem?))
            // Only a shell line looks at such work, so it needs no language.
            .or_else(|| problem?.shell_lines().next().map(|_| "shell"));
        let Some(id) = code.language.as_deref().or(by_files) else {
            return Err(no_language(config, &code.path));
        };
        let Some(language) = config.languages.get(id) else {
            let known = config.languages.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(Failure::missing_tool(format!(
                "there is no language `{id}`; there are {known}"
            )));
        };
        if code.language.is_none()
            && tested.is_none()
            && counts.keys().filter(|id| !["shell", "c"].contains(id)).count() > 1
        {
            self.notes.push(Note::for_anyone(format!(
                "the folder holds several languages; it was built as {}",
                language.name
            )));
        }
        let Some(problem) = problem else { return Ok(id.to_owned()) };
        if !problem.building.languages.is_empty()
            && !problem.building.languages.iter().any(|it| it == config.family(id))
        {
            let taken = problem.building.languages.join(", ");
            return Err(Failure::submission(format!("this problem takes only {taken}, not {id}")));
        }
        let is_usable_variant = |variant: &&String| {
            config.languages.get(*variant).is_some_and(|it| {
                it.variant_of.as_deref() == Some(id)
                    && builder.toolchains.find(&it.run.0[0]).is_ok()
            })
        };
        let preferred = problem
            .building
            .preferred_languages
            .iter()
            .filter(|_| code.language.is_none())
            .find(is_usable_variant);
        Ok(preferred.map_or(id, String::as_str).to_owned())
    }

    /// Headers alone are in the language of the grader that includes them.
    fn language_of_headers(&self, config: &Config, problem: &Package) -> Option<&'static str> {
        let graders = problem.building.includes.iter().flat_map(|it| &it.files);
        let has_grader =
            |id: &&str| graders.clone().any(|it| config.language_of(&it.0) == Some(id));
        let has_header = self.files.iter().any(|it| is_header(&it.name));
        ["cpp", "c"].into_iter().find(has_grader).filter(|_| has_header)
    }
}

fn no_language(config: &Config, path: &Path) -> Failure {
    let inner_name = path.file_stem().map(Path::new);
    let (what, hint) = if path.is_dir() {
        ("holds no source in a language that the judge knows", ADD_LANGUAGE)
    } else if inner_name.is_some_and(|name| config.language_of(name).is_some()) {
        ("has a second extension", "remove the last one, or pass --language")
    } else {
        ("is in no language that the judge knows, and is no executable", ADD_LANGUAGE)
    };
    Failure::missing_tool(format!("{} {what}", path.display())).staff_hint(hint)
}
