//! Compiles what can be compiled of sources that `javac` rejects, so that a mistake costs only the
//! unit tests that reach it. `Salvage.java` does the work.

use std::path::Path;

use super::class_path::extend_class_path;
use super::warm_compiler::{compiler_options, compilers_jvm};
use crate::base::failure::Failure;
use crate::compile::Builder;
use crate::compile::cache::Lease;
use crate::compile::compilation::{Compilation, Outcome, as_argument};
use crate::compile::sources::{SourceFile, Sources};
use crate::compile::unit::{files_in, source_file};
use crate::language::config::{Language, Words};

/// The drivers need it too.
pub const UNCOMPILED: (&str, &str) = ("Uncompiled.java", include_str!("Uncompiled.java"));
pub const SALVAGE: [(&str, &str); 4] = [
    UNCOMPILED,
    ("Salvage.java", include_str!("Salvage.java")),
    ("Pruning.java", include_str!("Pruning.java")),
    ("Blame.java", include_str!("Blame.java")),
];
const FOLDER: &str = ".salvage";

impl Compilation {
    /// `None` if nothing can be saved, or if the compiler is not `javac`.
    pub(in crate::compile) fn salvaged(&self, builder: &Builder) -> Result<Option<Lease>, Failure> {
        let is_javac = self.tools.first().is_some_and(|it| it.path.ends_with("javac"));
        let (Some(mut command), Some(id)) =
            (compilers_jvm(self).filter(|_| is_javac), &self.sources.language)
        else {
            return Ok(None);
        };
        let tool = SALVAGE.map(|(name, text)| source_file(name, text.into()));
        let (tool, Outcome::Built { .. }) = builder.library(id, tool.into())?.cached(builder)?
        else {
            return Ok(None);
        };
        let classes = files_in(&tool.files(), "class", FOLDER)?.into_iter();
        let mut files = self.sources.files.clone();
        files.extend(classes.map(|(name, bytes)| SourceFile::supplied(name, bytes)));

        let mut main = Words(vec!["judge.Salvage".into()]);
        main.0.extend(compiler_options(self).cloned());
        // Otherwise the compiler finds on the disk a class that was taken out.
        main.0.extend(["-sourcepath".into(), FOLDER.into()]);
        extend_class_path(&mut main, [Path::new(FOLDER)]);
        command.extend(["-cp".into(), FOLDER.into()].into_iter().chain(main.0));
        for is_teachers in [false, true] {
            let sources = self.sources.compiled().filter(|it| it.is_supplied == is_teachers);
            command.push("--".into());
            command.extend(sources.map(|it| as_argument(&it.name).to_string_lossy().into_owned()));
        }
        let mut toolchain_key = self.toolchain_key.clone();
        toolchain_key.add(&command);
        let language = Language {
            compile: Words(command),
            has_own_compile: true,
            sample: None,
            ..self.language.clone()
        };
        let job = Self {
            sources: Sources {
                language: Some(id.clone()),
                files,
                is_library: true,
                ..Sources::default()
            },
            language,
            tools: self.tools.clone(),
            toolchain_key,
            extras: Default::default(),
            problem_root: None,
        };
        let (lease, outcome) = job.cached(builder)?;
        Ok(matches!(outcome, Outcome::Built { .. }).then_some(lease))
    }
}
