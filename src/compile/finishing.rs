//! Turns what a compiler made into a program that can be started.

use super::compilation::Compilation;
use super::extras::VALGRIND;
use super::program::rename;
use super::remarks::{self, Remarks};
use super::sources::Part;
use super::{Builder, Program, java};
use crate::base::failure::Failure;
use crate::base::text;
use crate::compile::cache::Lease;
use crate::language::config::Words;
use crate::sandbox::Disturbance;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Compilation {
    pub(super) fn into_program(
        self,
        builder: &Builder,
        lease: Lease,
        main: &str,
        remarks: Remarks,
    ) -> Result<Program, Failure> {
        let (folder, main_name) = (lease.files(), main);
        let sources: Vec<_> =
            self.sources.compiled().map(|file| folder.join(&file.name).into()).collect();
        let main = if self.language.starts_class() {
            main.into()
        } else {
            folder.join(main).into_os_string()
        };
        let mut words = self.expand(builder, &self.language.run, &sources, &main, &folder)?;
        if self.sources.language.is_none() {
            let script = folder.join("run");
            if !script.is_file() && lease.is_whole() {
                return Err(Failure::submission("the `build` script left no `run`"));
            }
            if !text::is_machine_code(&script) && super::toolchain::shebang(&script).is_none() {
                words.insert(0, "/bin/sh".into());
            }
        }
        let mut started = words.first().map(Path::new).into_iter();
        if let Some(absent) = started.find(|file| file.starts_with(&folder) && !file.is_file())
            && lease.is_whole()
            && !self.sources.is_left_to_tests
        {
            return Err(Failure::host(format!(
                "the {} build left no `{}` to run",
                self.language.name,
                text::file_name(absent)
            ))
            .staff_hint("make `compile` and `run` agree in config.toml"));
        }
        let static_size = words
            .first()
            .map(Path::new)
            .filter(|it| it.starts_with(&folder))
            .and_then(remarks::static_size)
            .unwrap_or_default();
        let archive = java::class_archive(builder, &self)?;
        words.splice(1..1, archive.iter().flat_map(|it| it.words.clone()));
        let folders = [Some(folder.clone()), archive.as_ref().map(|it| it.lease.files())];
        let readable: Vec<_> = folders.iter().flatten().map(PathBuf::as_path).collect();
        let mut program =
            Program::new(&builder.sandbox, words, &self.language.env, &self.tools, &readable);
        program.aid = archive.map(|it| it.lease);
        // From here on, the view notices if a file of the build goes.
        if !lease.is_whole() {
            return Err(Disturbance::FilesVanished.into());
        }
        let data = self.sources.files.iter().filter(|file| file.part == Part::Data);
        program.data_files = (data.map(|file| (file.name.clone(), folder.join(&file.name))))
            .filter(|(_, path)| path.is_file() && !text::is_machine_code(path))
            .collect();
        program.workspace = self.sources.workspace.clone().unwrap_or_default();
        // The tests start what `make` has built.
        if self.extras.make.is_some() && self.sources.workspace.is_some() {
            let product = (main_name.into(), fs::read(folder.join(main_name))?);
            Arc::make_mut(&mut program.workspace).add_students([product]);
        }
        program.sources_identity = Some(self.identity());
        program.can_zero = !self.language.unset_variable_flags.0.is_empty();
        program.is_jvm = self.language.jvm;
        program.can_debug = !self.language.debug_flags.0.is_empty();
        program.out_of_memory = self.language.out_of_memory;
        program.crash_sign = self.language.crash;
        program.valgrind = self
            .extras
            .checks_memory
            .then(|| builder.toolchains.find(VALGRIND))
            .transpose()?
            .map(|it| it.path);
        let warnings =
            remarks.warnings.into_iter().map(|it| rename(it, &self.sources.renames)).collect();
        program.remarks = Remarks { warnings, static_size, ..remarks };
        program.keep_own_sources(self.sources.own_code().cloned().collect());
        program.renames = self.sources.renames;
        program.lease = Some(lease);
        Ok(program)
    }

    pub(super) fn expand(
        &self,
        builder: &Builder,
        command: &Words,
        sources: &[OsString],
        main: &OsString,
        build: &Path,
    ) -> Result<Vec<OsString>, Failure> {
        let mut words = Vec::new();
        for (index, word) in command.0.iter().enumerate() {
            match word.as_str() {
                name if index == 0 && !name.starts_with('{') => {
                    words.push(builder.toolchains.find(name)?.path.into())
                }
                "{sources}" => words.extend_from_slice(sources),
                "{main}" | "{class}" => words.push(main.clone()),
                _ => {
                    let filled = word.replace("{build}", &build.to_string_lossy());
                    words.push(filled.replace("{main}", &main.to_string_lossy()).into());
                }
            }
        }
        Ok(words)
    }
}
