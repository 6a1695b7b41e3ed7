//! Programs that need no compiler: executables, scripts, `--cmd` and the judge's own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

use super::sources::member::start_of;
use super::toolchain::{self, Tool};
use super::{Builder, Program};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::{paths, text};
use crate::problem::Code;
use crate::sandbox::Exposure;

impl Builder {
    pub(super) fn own_binary(&self, command: &str, name: &str) -> Program {
        let binary = self.sandbox.binary();
        let words = vec![binary.into(), command.into(), name.into()];
        let mut program = Program::new(&self.sandbox, words, &BTreeMap::new(), &[], &[binary]);
        program.named_files.push(binary.to_path_buf());
        program
    }

    /// A file is a source if its name says so, unless it plainly is machine code.
    pub(super) fn is_executable(&self, code: &Code) -> bool {
        let is_source = code.language.is_some() || self.config.language_of(&code.path).is_some();
        code.path.is_file()
            && (text::is_machine_code(&code.path)
                || !is_source && toolchain::shebang(&code.path).is_some())
    }

    pub(super) fn executable(&self, path: &Path) -> Result<Program, Failure> {
        if let Some(system) = foreign_system(path)? {
            return Err(Failure::missing_tool(format!(
                "{} is a program for {system}, which this host cannot run",
                path.display()
            ))
            .staff_hint("pass its source"));
        }
        let original = path::absolute(path)?;
        let metadata = original.metadata()?;
        let (mut words, tools) = self.interpreter_of(&original)?;
        // A zip drops the execute bit, and a run has none of root's power over others' files.
        let is_usable = metadata.uid() == rustix::process::geteuid().as_raw()
            && (metadata.mode() & 0o100 != 0 || !words.is_empty());
        let mut lease = None;
        let mut file = original.clone();
        if !is_usable {
            let key = Fingerprint::new(Subject::Files).add_file(&original)?.finish();
            let (copy, ()) = self.cache.entry(key, self.sandbox.cancel(), |folder| {
                fs::copy(&original, folder.join("program"))?;
                fs::set_permissions(folder.join("program"), fs::Permissions::from_mode(0o755))?;
                Ok(())
            })?;
            file = lease.insert(copy).files().join("program");
        }
        words.push(file.clone().into());
        let mut program = Program::new(&self.sandbox, words, &BTreeMap::new(), &tools, &[&file]);
        (program.named_files, program.lease) = (vec![file], lease);
        Ok(program)
    }

    /// The words that start a script's interpreter; none for machine code.
    pub(super) fn interpreter_of(
        &self,
        file: &Path,
    ) -> Result<(Vec<OsString>, Vec<Tool>), Failure> {
        let Some(line) = toolchain::shebang(file) else { return Ok(Default::default()) };
        let tool = self.toolchains.find(&line[0])?;
        let args = line[1..].iter().map(OsString::from);
        Ok(([tool.path.clone().into()].into_iter().chain(args).collect(), vec![tool]))
    }

    /// A run starts in its scratch folder, so each word that names a file becomes a full path.
    pub(super) fn command(&self, written: &[String]) -> Result<Program, Failure> {
        let (first, args) = written.split_first().ok_or(Failure::host("the command is empty"))?;
        let is_own_file =
            first.contains('/') || which::which(first).is_err() && Path::new(first).is_file();
        let tool = self.toolchains.find(&if is_own_file {
            Path::new(".").join(first).display().to_string()
        } else {
            first.clone()
        })?;
        let (mut words, mut tools) = self.interpreter_of(&tool.path)?;
        let mut named_files = Vec::from_iter(is_own_file.then(|| tool.path.clone()));
        words.push(tool.path.clone().into());
        tools.insert(0, tool);
        for arg in args {
            let (word, files) = with_full_paths(arg, self.sandbox.exposure());
            words.push(word);
            named_files.extend(files);
        }
        let files: Vec<_> = named_files.iter().map(PathBuf::as_path).collect();
        let mut program =
            Program::new(&self.sandbox, words, &self.env_of_runtime(first), &tools, &files);
        program.named_files = named_files;
        Ok(program)
    }

    /// The variables of the language that this program runs, which it may need in the sandbox.
    pub(super) fn env_of_runtime(&self, program: &str) -> BTreeMap<String, String> {
        let name = program.rsplit('/').next();
        let mut languages = self.config.languages.values();
        let language =
            languages.find(|language| language.run.0.first().map(String::as_str) == name);
        language.map(|language| language.env.clone()).unwrap_or_default()
    }
}

/// The system that a program was built for, if that is not this one.
fn foreign_system(path: &Path) -> io::Result<Option<&'static str>> {
    Ok(match start_of(path, 4)?.as_slice() {
        [b'M', b'Z', ..] => Some("Windows"),
        b"\xcf\xfa\xed\xfe" if !cfg!(target_os = "macos") => Some("macOS"),
        b"\x7fELF" if cfg!(target_os = "macos") => Some("Linux"),
        _ => None,
    })
}

/// Understands a path, `--option=path` and a list such as Java's `a.jar:classes`.
fn with_full_paths(word: &str, exposure: &Exposure) -> (OsString, Vec<PathBuf>) {
    let existing = |text: &str| {
        let path = path::absolute(text).ok().filter(|path| path.is_file() || path.is_dir())?;
        // The root is more likely an operator than a wish to share everything.
        let is_shared =
            path.parent().is_some() && !["/dev", "/proc"].iter().any(|it| path.starts_with(it));
        // In `solver 1981`, the word is an argument even if a problem's folder has that name.
        let is_coincidence = !text.contains(['/', '.'])
            && path.is_dir()
            && exposure.hides(&paths::destination(&path));
        (is_shared && !is_coincidence).then_some(path)
    };
    if let Some(path) = existing(word) {
        return (path.clone().into(), vec![path]);
    }
    let value_start = word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1);
    let (option, value) = word.split_at(value_start);
    let paths: Option<Vec<_>> = value.split(':').map(existing).collect();
    match paths.and_then(|paths| Some((std::env::join_paths(&paths).ok()?, paths))) {
        Some((joined, paths)) => ([option.into(), joined].into_iter().collect(), paths),
        None => (word.into(), Vec::new()),
    }
}
