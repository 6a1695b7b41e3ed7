//! The names under which tools, graders and tests know a source, where its own will not do.

use std::path::{Path, PathBuf};

use super::{Part, SourceFile, Sources};
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;

/// For a lone source. Its own name could shadow a library (`math.py`) or break a tool, and equal
/// sources share one build.
const LONE_STEM: &str = "main";
const LONE_CLASS: &str = "Main";

impl Sources {
    /// `javac` wants each file named after its public class.
    pub(super) fn name_after_classes(&mut self, config: &Config) {
        for index in 0..self.files.len() {
            let Some(file) = self.files.get(index) else { break };
            let class =
                (file.part == Part::Source).then(|| file.outline(config.syntax_of(&file.name)));
            let Some(class) = class.and_then(|it| it.public_type) else { continue };
            let extension = file.name.extension().unwrap_or_default().to_ascii_lowercase();
            let (old, new) =
                (text::file_name(&file.name), format!("{class}.{}", extension.display()));
            // A second file with the same class keeps its name, so the compiler sees both.
            if self.give_name(index, file.name.with_file_name(&new), false) {
                let note = format!("{old} was built as {new}, after its public class");
                self.notes.push(Note::for_anyone(note));
            }
        }
    }

    /// Names the main file of a program. `module` is what a grader knows it by.
    pub(super) fn name_program(
        &mut self,
        config: &Config,
        language: &str,
        module: Option<&str>,
        is_lone: bool,
    ) {
        let is_jvm = config.languages[language].jvm;
        let Some(index) = self.main_index() else { return };
        let file = &self.files[index];
        let has_class =
            is_jvm && file.outline(config.syntax_of_language(language)).public_type.is_some();
        let stem = module.or(is_lone.then_some(if is_jvm { LONE_CLASS } else { LONE_STEM }));
        let Some(stem) = stem.filter(|_| !is_jvm || is_lone && !has_class) else { return };
        let usual =
            config.languages.get(config.family(language)).and_then(|it| it.extensions.first());
        let own = file.name.extension().unwrap_or_default().to_string_lossy();
        let name = format!("{}.{}", stem.replace('.', "/"), usual.map_or(&*own, String::as_str));
        self.give_name(index, file.name.with_file_name(name), !is_lone);
    }

    /// Names the main file of a project as its tests ask, or else so that Python can import it.
    pub(super) fn name_project(
        &mut self,
        config: &Config,
        second_name: Option<PathBuf>,
        is_lone: bool,
    ) {
        let Some(index) = self.main_index() else { return };
        let own = &self.files[index].name;
        let is_python = config.language_of(own) == Some("python");
        if let Some(name) = second_name.or_else(|| is_python.then(|| own.with_extension("py"))) {
            let keeps_own = !is_lone && is_python && own.extension() == name.extension();
            self.give_name(index, name, keeps_own);
        }
    }

    fn main_index(&self) -> Option<usize> {
        let is_main = |it: &SourceFile| match &self.entry {
            Some(entry) if self.file(entry.as_ref()).is_some() => it.name == Path::new(entry),
            _ => it.name == self.main_file || self.compiled().next().is_none(),
        };
        self.files.iter().position(|it| it.is_own_code() && is_main(it))
    }

    /// Tells whether the name was free. With `keeps_own`, other modules may still import it.
    fn give_name(&mut self, index: usize, name: PathBuf, keeps_own: bool) -> bool {
        if self.files.iter().any(|it| it.name == name && it.part != Part::Data) {
            return false;
        }
        let file = &mut self.files[index];
        let under_own = keeps_own.then(|| SourceFile { part: Part::Data, ..file.clone() });
        let own = std::mem::replace(&mut file.name, name.clone());
        if self.entry.as_deref().is_some_and(|it| own == Path::new(it)) {
            self.entry = Some(name.display().to_string());
        }
        self.renames.push((text::file_name(&name), text::file_name(&own)));
        self.files.retain(|it| it.name != name || it.part != Part::Data);
        self.files.extend(under_own);
        true
    }
}
