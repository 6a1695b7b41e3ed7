//! Turns a source into a program that can be started: finds its language and toolchain, compiles
//! it in the sandbox, and keeps the result in the cache.

mod aids;
pub mod cache;
pub mod cargo;
mod compilation;
mod console;
mod executable;
mod extras;
mod finishing;
mod header;
mod headers_read;
mod hints;
mod java;
mod make;
mod program;
mod remarks;
mod rules;
mod sample;
mod script;
pub mod shell;
pub mod sources;
mod submitted;
mod toolchain;
pub mod unit;
mod variation;
pub mod workspace;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use encoding_rs::Encoding;

use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::message::Note;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compile::cache::Cache;
use crate::language::config::Config;
use crate::language::{diagnosis, lexer};
use crate::problem::{Code, Package, Role, Source};
use crate::sandbox::Sandbox;
pub use console::{Console, UNBUFFERED};
pub use program::Program;
pub use remarks::Remarks;
pub use script::text_of as script_text;
use sources::Sources;
pub use toolchain::Toolchains;
pub use variation::{UnsetMemory, Variation};
use workspace::Workspace;

/// The hidden commands through which the binary serves as a built-in validator and generator.
pub const VALIDATE_COMMAND: &str = "__validate";
pub const CHECKTESTDATA_COMMAND: &str = "__checktestdata";
pub const GENERATE_COMMAND: &str = "__generate";

/// What shapes a build, apart from its source.
#[derive(Clone, Copy, Default)]
pub struct BuildFor<'a> {
    /// Set for a submission, which is built with what its problem includes.
    pub problem: Option<&'a Package>,
    /// It is the teacher's own, so no rule on what a source may hold applies to it.
    pub is_trusted: bool,
    pub debug: bool,
    pub unset_memory: UnsetMemory,
    pub console: Console,
}

/// A source that has been read and understood, but not yet built.
pub struct Recipe {
    pub language: Option<String>,
    /// Repairs that were made to the copy of the source.
    pub notes: Vec<Note>,
    /// Why only a person can tell whether its source keeps to `forbid`.
    pub unchecked_rule: Option<String>,
    form: Form,
    /// Those that its source is always started with.
    args: Vec<String>,
    console: Console,
}

enum Form {
    Ready(Box<Program>),
    Sources(Box<compilation::Compilation>),
}

pub struct Builder {
    pub sandbox: Sandbox,
    pub config: Config,
    pub cache: Cache,
    pub toolchains: Toolchains,
    /// For sources without a byte order mark.
    pub encoding: &'static Encoding,
    aids: aids::Aids,
    shared_includes: header::SharedIncludes,
    warm_compilers: java::WarmCompilers,
    readable_stamp: OnceLock<blake3::Hash>,
    started: std::time::SystemTime,
    /// Those that have been seen to build their language's sample.
    sound_compilers: Mutex<HashSet<blake3::Hash>>,
}

impl Builder {
    pub fn new(
        sandbox: Sandbox,
        config: Config,
        cache: Cache,
        encoding: &'static Encoding,
    ) -> Self {
        Self {
            toolchains: Toolchains::new(cache.tools_folder()),
            sandbox,
            config,
            cache,
            encoding,
            aids: Default::default(),
            shared_includes: Default::default(),
            warm_compilers: Default::default(),
            readable_stamp: OnceLock::new(),
            started: std::time::SystemTime::now(),
            sound_compilers: Mutex::default(),
        }
    }

    pub fn recipe(&self, source: &Source, purpose: BuildFor) -> Result<Recipe, Failure> {
        let args = if let Source::Code(code) = source { &code.args[..] } else { &[] };
        let ready = |mut program: Program| {
            program.add_args(args);
            Recipe {
                language: None,
                notes: Vec::new(),
                unchecked_rule: None,
                form: Form::Ready(Box::new(program)),
                args: Vec::new(),
                console: if matches!(source, Source::Builtin(..)) {
                    Console::default()
                } else {
                    purpose.console
                },
            }
        };
        let rules = purpose.problem.filter(|_| !purpose.is_trusted).map(|it| &it.building.rules);
        // A project's script is started by its tests.
        let takes_projects = purpose.problem.is_some_and(Package::takes_projects);
        let is_executable = |code: &Code| {
            self.is_executable(code) && (!takes_projects || text::is_machine_code(&code.path))
        };
        if !matches!(source, Source::Code(code) if !is_executable(code)) {
            rules.map_or(Ok(()), rules::refuse_without_source)?;
        }
        match source {
            Source::Builtin(name, role) => {
                let command = match role {
                    Role::Solver => "solve",
                    Role::Validator => VALIDATE_COMMAND,
                    Role::Generator => GENERATE_COMMAND,
                };
                Ok(ready(self.own_binary(command, name)))
            }
            Source::Command(words) => self.command(words).map(ready),
            Source::Code(code) if source.is_checktestdata() && purpose.problem.is_none() => {
                self.checktestdata(code).map(ready)
            }
            Source::Code(code) if is_executable(code) => self.executable(&code.path).map(ready),
            Source::Code(code) => {
                let sources = Sources::read(self, code, purpose)?;
                let unchecked_rule =
                    rules.map_or(Ok(None), |it| rules::check(it, &sources, &self.config))?;
                let mut job = compilation::Compilation::new(self, sources, code, purpose)?;
                let (language, notes) =
                    (job.sources.language.clone(), std::mem::take(&mut job.sources.notes));
                Ok(Recipe {
                    language,
                    notes,
                    unchecked_rule,
                    form: Form::Sources(Box::new(job)),
                    args: args.to_vec(),
                    console: purpose.console,
                })
            }
        }
    }

    /// A hash of what a program is made of, with no path or toolchain in it.
    pub fn contents(&self, source: &Source, purpose: BuildFor) -> blake3::Hash {
        let mut print = Fingerprint::new(Subject::Files);
        if let Source::Code(code) = source
            && !(code.args.is_empty() && code.defines.is_empty())
        {
            print.add(&(&code.args, &code.defines));
        }
        let files = match source {
            Source::Code(code) if source.is_checktestdata() => {
                print.add(&script_text(code).ok());
                Vec::new()
            }
            Source::Code(code) if !self.is_executable(code) => {
                // What cannot be read is reported when it is built.
                let sources = Sources::read(self, code, purpose).unwrap_or_default();
                sources.add_to(print.add(&code.language));
                sources.workspace.iter().for_each(|it| _ = print.add_hash(it.fingerprint()));
                Vec::new()
            }
            Source::Code(code) => vec![code.path.as_path()],
            Source::Command(words) => {
                print.add(words);
                // A full path is more likely a toolchain, which may differ between hosts.
                words.iter().map(Path::new).filter(|it| it.is_relative() && it.is_file()).collect()
            }
            Source::Builtin(name, _) => {
                print.add(name);
                Vec::new()
            }
        };
        files.into_iter().for_each(|file| drop(print.add_file(file)));
        print.finish()
    }

    pub fn expect_batch(&self, submissions: usize) {
        self.aids.expect_batch(submissions);
    }

    /// Lets go of what only helps a batch of builds.
    pub fn end_batch(&self) {
        self.warm_compilers.end_all(&self.sandbox);
    }

    /// Whether it would build much faster in a few seconds than now.
    pub fn is_better_built_later(&self, recipe: impl FnOnce() -> Option<Recipe>) -> bool {
        self.aids.is_one_under_way()
            && recipe().is_some_and(
                |it| matches!(it.form, Form::Sources(job) if header::may_use_one(self, &job)),
            )
    }

    pub fn build(&self, recipe: Recipe) -> Result<Arc<Program>, Failure> {
        let mut program = match recipe.form {
            Form::Ready(program) => *program,
            Form::Sources(job) => job.build(self)?,
        };
        program.add_args(&recipe.args);
        self.fit_to_console(&mut program, recipe.language.as_deref(), recipe.console)?;
        Ok(Arc::new(program))
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.end_batch();
    }
}

impl Recipe {
    /// The program's own source files, by the user's names.
    pub fn own_sources(&self) -> Vec<(String, &[u8])> {
        let Form::Sources(job) = &self.form else { return Vec::new() };
        let own = job.sources.own_code();
        own.map(|file| {
            (
                program::rename(file.name.display().to_string(), &job.sources.renames),
                &file.bytes[..],
            )
        })
        .collect()
    }

    /// It is empty unless the problem takes projects.
    pub fn workspace(&self) -> &Arc<Workspace> {
        static EMPTY: LazyLock<Arc<Workspace>> = LazyLock::new(Arc::default);
        let Form::Sources(job) = &self.form else { return &EMPTY };
        job.sources.workspace.as_ref().unwrap_or(&EMPTY)
    }

    pub fn followed_files(&self) -> &[PathBuf] {
        if let Form::Sources(job) = &self.form { &job.sources.followed } else { &[] }
    }

    /// The common slips in its source that could have led to `verdict`, each with its place.
    pub fn slips(&self, config: &Config, verdict: Verdict) -> Vec<String> {
        let language = config.family(self.language.as_deref().unwrap_or_default());
        let of_file = |(name, bytes): (String, &[u8])| {
            let text = String::from_utf8_lossy(bytes);
            let slips = diagnosis::in_source(
                &lexer::Code::new(&text, config.syntax_of(name.as_ref())),
                language,
                verdict,
            );
            slips.into_iter().map(move |(line, hint)| format!("{name}:{line}: {hint}"))
        };
        self.own_sources().into_iter().flat_map(of_file).collect()
    }

    /// Changes whenever the program could behave differently.
    pub fn identity(&self) -> io::Result<blake3::Hash> {
        match &self.form {
            Form::Ready(program) => program.identity(),
            Form::Sources(job) => Ok(program::with_args(job.identity(), &self.args)),
        }
    }
}
