//! Gives sources the names that their tools need.

use std::collections::HashSet;
use std::path::Path;

use super::{Part, SourceFile, Sources};
use crate::base::message::Note;
use crate::base::text;
use crate::compile::Builder;
use crate::problem::Include;

impl Sources {
    /// A lone file gets a fixed name, as its own may shadow a library (`math.py`), look like an
    /// option or break a tool. On the JVM each file is named after its public class. Under a grader, the
    /// main file gets the name by which the grader knows it.
    pub(super) fn rename(
        &mut self,
        builder: &Builder,
        language: &str,
        include: Option<&Include>,
        is_lone: bool,
    ) {
        let config = &builder.config;
        let extension =
            config.languages.get(config.family(language)).and_then(|it| it.extensions.first());
        let syntax = config.syntax_of_language(language);
        let is_jvm = config.languages[language].jvm;
        let lone_stem = match include {
            Some(include) => include.submission_stem.as_deref(),
            None => Some(if is_jvm { "Main" } else { "main" }),
        };
        let is_code = |file: &&SourceFile| file.part != Part::Data;
        let mut taken: HashSet<_> =
            self.files.iter().filter(is_code).map(|it| it.name.clone()).collect();
        let mut under_old_names = Vec::new();
        for file in self.files.iter_mut().filter(|file| file.part == Part::Source) {
            let class = is_jvm.then(|| file.outline(syntax).public_type).flatten();
            let is_known_by_name = is_lone || !is_jvm && file.name == self.main_file;
            let Some(stem) = class.as_deref().or(lone_stem.filter(|_| is_known_by_name)) else {
                continue;
            };
            let own_extension = file.name.extension().unwrap_or_default().to_string_lossy();
            let new = format!("{stem}.{}", extension.map_or(&*own_extension, String::as_str));
            let old = text::file_name(&file.name);
            // A second file with the same class keeps its name, so the compiler sees both.
            if !taken.insert(file.name.with_file_name(&new)) {
                continue;
            }
            if class.is_some() {
                self.notes.push(Note::for_anyone(format!(
                    "{old} was built as {new}, after its public class"
                )));
            }
            if !is_lone && class.is_none() {
                // Its other modules may import it.
                under_old_names.push(SourceFile { part: Part::Data, ..file.clone() });
            }
            if self.entry.as_deref().is_some_and(|entry| file.name == Path::new(entry)) {
                self.entry = Some(file.name.with_file_name(&new).display().to_string());
            }
            file.name.set_file_name(&new);
            self.renames.push((new, old));
        }
        self.files.retain(|file| file.part != Part::Data || !taken.contains(&file.name));
        self.files.extend(under_old_names);
    }
}
