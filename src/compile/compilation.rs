//! Compiles sources in the sandbox, or takes the result from the cache.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::extras::Extras;
use super::program::{rename, stamp_installed};
use super::remarks::Remarks;
use super::sources::{SourceFile, Sources};
use super::toolchain::Tool;
use super::{BuildFor, make};
use super::{Builder, Program, cargo, header, headers_read, hints, java};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::message::{Message, Note};
use crate::base::text;
use crate::base::units::{ByteSize, show_time};
use crate::compile::cache::Lease;
use crate::language::config::{Language, Words};
use crate::language::diagnosis::lacks;
use crate::problem::Code;
use crate::sandbox::{
    self, Command, Disturbance, Ending, Facts, Level, Limit, Limits, Scrutiny, Slot,
};

const LARGEST_BUILD: ByteSize = ByteSize::mib(1024);
const COMPILER_PROCESSES: u32 = 512;
const LONGEST_MESSAGE: usize = 8000;
/// What `build` and `run` scripts may use, where it is installed.
const SCRIPT_TOOLS: &[&str] = &["python3", "g++", "gcc"];

pub struct Compilation {
    pub sources: Sources,
    pub language: Language,
    /// The compiler's first, if there is one.
    pub(super) tools: Vec<Tool>,
    /// Covers the language's settings and tools, but not the sources.
    pub toolchain_key: Fingerprint,
    pub(super) extras: Extras,
    /// For a submission, the folder of its problem.
    pub(super) problem_root: Option<PathBuf>,
}

/// More words for a command, and the files in the cache that they name.
pub struct Addition {
    pub words: Vec<OsString>,
    pub lease: Lease,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Built {
        main: String,
        remarks: Remarks,
    },
    /// The compiler's own complaint, which it would make again.
    Rejected(String),
    /// It compiles, but calls what its assignment forbids.
    Breach(String),
}

impl Compilation {
    pub fn new(
        builder: &Builder,
        mut sources: Sources,
        code: &Code,
        purpose: BuildFor,
    ) -> Result<Self, Failure> {
        let mut language = match &sources.language {
            Some(id) => builder.config.languages[id].clone(),
            None => own_scripts(builder, &sources),
        };
        let extras = Extras::apply(purpose, code, &mut sources, &mut language, &builder.config)?;
        if let Some(problem) = purpose.problem {
            java::add_libraries(problem, &mut sources, &mut language)?;
        }
        let tools: Vec<_> = language
            .programs()
            .map(|name| builder.toolchains.find(name))
            .collect::<Result<_, _>>()?;
        if sources.is_left_to_tests {
            language.compile.0.clear();
        }

        let mut toolchain_key = Fingerprint::new(Subject::Toolchain);
        let readable = builder.readable_stamp.get_or_init(|| stamp_installed(builder));
        toolchain_key.add_hash(*readable);
        toolchain_key.add(&(
            &language.compile,
            &language.env,
            language.jvm,
            language.starts_class(),
        ));
        toolchain_key.add(&(&language.warning_flags, &language.unset_variable_flags));
        for tool in &tools {
            toolchain_key.add(&tool.stamp);
        }
        let problem_root = purpose.problem.map(|it| it.root.clone());
        Ok(Self { sources, language, tools, toolchain_key, extras, problem_root })
    }

    pub(super) fn key(&self) -> Fingerprint {
        let mut key = self.toolchain_key.clone();
        self.sources.add_to(key.add(&self.extras));
        key
    }

    pub fn identity(&self) -> blake3::Hash {
        let mut key = self.key();
        self.sources.workspace.iter().for_each(|it| _ = key.add_hash(it.fingerprint()));
        key.add(&self.language).finish()
    }

    pub fn build(self, builder: &Builder) -> Result<Program, Failure> {
        match sandbox::retried(|| self.cached(builder))? {
            (lease, Outcome::Built { main, remarks }) => {
                self.check_runtime(builder)?;
                self.into_program(builder, lease, &main, remarks)
            }
            (_, Outcome::Breach(rule)) => Err(Failure::breach(rule)),
            (_, Outcome::Rejected(output)) => {
                let root = self.problem_root.as_deref();
                if let Some(grader) =
                    root.and_then(|it| self.sources.grader_at_fault(&output, it, &builder.config))
                {
                    let message =
                        format!("the problem's {} does not compile:\n{output}", grader.display());
                    let advice = "correct it, and name each header that it includes in `graders`";
                    return Err(Failure::problem(message).staff_hint(advice));
                }
                let renamed = |text| rename(text, &self.sources.renames);
                let hints =
                    hints::for_compile_error(&output, &self.sources, &builder.config).into_iter();
                let hints = hints.map(|hint| Note { text: renamed(hint.text), ..hint }).collect();
                let message = Message { hints, ..renamed(output).into() };
                // A mutant that does not compile must not pass for one that the tests have caught.
                let may_be_partial = self.sources.is_library && !self.extras.is_mutant;
                let salvaged = || if may_be_partial { self.salvaged(builder) } else { Ok(None) };
                let Some(lease) = sandbox::retried(salvaged)? else {
                    return Err(Failure::submission(message));
                };
                let uncompiled = message.for_students().or(Some(message.to_string()));
                let remarks = Remarks { uncompiled, ..Remarks::default() };
                self.into_program(builder, lease, "", remarks)
            }
        }
    }

    pub(super) fn cached(&self, builder: &Builder) -> Result<(Lease, Outcome), Failure> {
        // An unsandboxed compile could `#include` an answer, so it is cached under its own key.
        let mut key = self.key();
        if let Some(built_in_sandbox) = builder
            .cache
            .existing(key.finish())?
            .filter(|(_, it)| matches!(it, Outcome::Built { .. }))
        {
            return Ok(built_in_sandbox);
        }
        if builder.sandbox.level() == Level::None {
            key.add("unconfined");
        }
        let earlier = builder.cache.existing(key.finish())?.map(|it| it.1);
        match earlier {
            // What it lacked may have been installed since.
            Some(Outcome::Rejected(output)) if !lacks::in_text(&output).is_empty() => {
                builder.cache.discard_if_older(key.finish(), Some(builder.started));
            }
            Some(Outcome::Rejected(_)) => builder.cache.discard_if_stale(key.finish()),
            _ => {}
        }
        builder.cache.entry(key.finish(), builder.sandbox.cancel(), |folder| {
            let outcome = self.compile_into(builder, folder)?;
            if matches!(outcome, Outcome::Rejected(_)) {
                self.check_compiler(builder)?;
            }
            Ok(outcome)
        })
    }

    pub(super) fn compile_into(
        &self,
        builder: &Builder,
        folder: &Path,
    ) -> Result<Outcome, Failure> {
        let main =
            self.sources.main().map(|file| file.name.display().to_string()).unwrap_or_default();
        if self.language.compile.0.is_empty() {
            for file in &self.sources.files {
                create(&folder.join(&file.name))?.write_all(&file.bytes)?;
            }
            return Ok(Outcome::Built { main, remarks: Remarks::default() });
        }
        let mut remarks = Remarks::default();
        if !builder.warm_compilers.compile(builder, self, folder)? {
            let slot;
            (slot, remarks) = match self.compile_minding_warnings(builder)? {
                Ok(built) => built,
                Err(complaint) => return Ok(Outcome::Rejected(complaint)),
            };
            keep_products(&slot, folder)?;
            drop(slot);
            if let Some(breach) = self.hidden_breach(builder)? {
                return Ok(Outcome::Breach(breach));
            }
        }
        let main = match &self.extras.make {
            Some((make, _)) => make::product(make, folder, &self.sources)?,
            None if self.language.starts_class() && !self.sources.is_library => {
                let class = java::main_class(
                    folder,
                    self.sources.entry.as_deref(),
                    &main,
                    !self.language.jvm,
                )?;
                class.ok_or("no class has `public static void main(String[] args)`".into())
            }
            None => Ok(main),
        };
        Ok(main.map_or_else(Outcome::Rejected, |main| Outcome::Built { main, remarks }))
    }

    /// Compiles the sources with `more` flags. Gives the slot that holds the products and what the
    /// compiler said, or else its complaint.
    pub(super) fn compile_with<'a>(
        &self,
        builder: &'a Builder,
        more: &[String],
    ) -> Result<Result<(Slot<'a>, String), String>, Failure> {
        let (command, header) = match &self.extras.make {
            Some((_, command)) => (command.clone(), None),
            None => {
                (Words([&self.language.compile.0, more].concat()), header::for_job(builder, self)?)
            }
        };
        let names: Vec<_> = self.sources.compiled().map(|file| as_argument(&file.name)).collect();
        let crates = cargo::crates(builder, self)?;
        let (usual, stated) = (compiler_limits(builder), self.extras.limits);
        let (time, memory) =
            (stated.time.unwrap_or(usual.cpu), stated.memory.unwrap_or(usual.memory));
        let limits = Limits { cpu: time, wall: time, memory, ..usual };
        let run = |header: Option<&Addition>| {
            let additions = Vec::from_iter(crates.iter().chain(header));
            self.run_within(limits, builder, &command, &self.sources.files, &names, &additions)
        };
        let (mut slot, mut facts) = run(header.as_ref())?;
        // A complaint would name the header as the place where the others were included.
        if header.is_some_and(|it| it.words[0] == "-include")
            && !self.extras.is_mutant
            && facts.passed.is_none()
            && !facts.succeeded()
        {
            (slot, facts) = run(None)?;
        }
        match (facts.passed, facts.ending) {
            (None, Ending::Exited(0)) => Ok(Ok((slot, facts.stderr))),
            (None, Ending::Exited(status)) => Ok(Err(complaint(&facts, status))),
            (Some(Limit::Cpu | Limit::Wall), _) if stated.time.is_some() => {
                Err(Failure::submission(format!(
                    "the compiler timed out: this problem gives it {}",
                    show_time(time)
                )))
            }
            (Some(Limit::Memory), _) if stated.memory.is_some() => Err(Failure::submission(
                format!("the compiler went over the {memory} of memory that this problem gives it"),
            )),
            _ => Err(stopped(builder, &facts)),
        }
    }

    /// Runs the compile command on `files`, with `arguments` for `{sources}`.
    pub fn run_compiler<'a>(
        &self,
        builder: &'a Builder,
        command: &Words,
        files: &[SourceFile],
        arguments: &[OsString],
        additions: &[&Addition],
    ) -> Result<(Slot<'a>, Facts), Failure> {
        self.run_within(compiler_limits(builder), builder, command, files, arguments, additions)
    }

    fn run_within<'a>(
        &self,
        limits: Limits,
        builder: &'a Builder,
        command: &Words,
        files: &[SourceFile],
        arguments: &[OsString],
        additions: &[&Addition],
    ) -> Result<(Slot<'a>, Facts), Failure> {
        let main = self.sources.main().map(|file| as_argument(&file.name)).unwrap_or_default();
        let mut words = self.expand(builder, command, arguments, &main, Path::new("."))?;
        words.extend(additions.iter().flat_map(|it| it.words.clone()));
        let folders: Vec<_> = additions.iter().map(|it| it.lease.files()).collect();
        let readable: Vec<_> = folders.iter().map(PathBuf::as_path).collect();
        let compiler =
            Program::new(&builder.sandbox, words, &self.language.env, &self.tools, &readable);
        let mut slot = builder.sandbox.slot(&compiler.view)?;
        for file in files {
            slot.place(&file.name, |copy| copy.write_all(&file.bytes))?;
        }

        let runs_own_code = self.extras.make.is_some() || self.sources.language.is_none();
        // Only a tracer sees that the host killed, or had no room for, one of the compiler's children.
        let mut command = Command {
            scrutiny: if runs_own_code { Scrutiny::Traced } else { Scrutiny::Compiler },
            ..compiler.command::<OsString>([], limits)
        };
        command.env.push(headers_read::VARIABLE.into());
        let facts = slot.run(&command, None, None)?;
        headers_read::note(&builder.cache, &slot)?;
        // A build script may carry on without a step that was killed.
        if let Some(killed @ Disturbance::Signalled { .. }) = facts.disturbance {
            return Err(killed.into());
        }
        Ok((slot, facts))
    }
}

impl Sources {
    pub(super) fn add_to(&self, print: &mut Fingerprint) {
        print.add(&(self.is_library, &self.entry, self.main_file.as_os_str()));
        self.project.iter().for_each(|it| _ = print.add(&it.features));
        let of_project = self.project.iter().flat_map(|it| &it.files);
        for SourceFile { name, bytes, part, is_supplied } in self.files.iter().chain(of_project) {
            print.add(&(name.as_os_str(), part, is_supplied)).add_bytes(bytes);
        }
    }
}

pub fn compiler_limits(builder: &Builder) -> Limits {
    let time = builder.config.compile_time_limit.0;
    Limits {
        cpu: time,
        wall: time,
        memory: builder.config.compile_memory_limit.0,
        output: ByteSize::mib(64),
        disk: LARGEST_BUILD,
        processes: COMPILER_PROCESSES,
    }
}

/// The language of a folder with its own `build` or `run`.
fn own_scripts(builder: &Builder, sources: &Sources) -> Language {
    let compile = match sources.file("build".as_ref()) {
        Some(script) if script.bytes.starts_with(b"#!") => vec!["{build}/build"],
        Some(_) => vec!["sh", "build"],
        None => Vec::new(),
    };
    // So may they use any language's tool that a script names.
    let scripts = sources.files.iter().filter(|it| it.bytes.starts_with(b"#!"));
    let words = scripts.flat_map(|it| it.bytes.split(u8::is_ascii_whitespace));
    let words: std::collections::HashSet<_> = words.collect();
    let tools = builder.config.languages.values().flat_map(Language::programs).map(String::as_str);
    let named: std::collections::BTreeSet<_> =
        tools.filter(|it| words.contains(it.as_bytes()) && !SCRIPT_TOOLS.contains(it)).collect();
    let installed =
        SCRIPT_TOOLS.iter().chain(&named).filter(|name| builder.toolchains.find(name).is_ok());
    Language {
        compile: Words(compile.into_iter().map(str::to_owned).collect()),
        run: Words(vec!["{build}/run".to_owned()]),
        needs: installed.map(|name| name.to_string()).collect(),
        ..Language::default()
    }
}

/// A name that no compiler takes for an option or a file of options.
pub fn as_argument(name: &Path) -> OsString {
    let is_misleading = name.to_string_lossy().starts_with(['-', '@', '+']);
    if is_misleading { Path::new(".").join(name).into() } else { name.into() }
}

/// The sandbox ignores `chmod`, so every product is made executable.
pub fn create(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::options().write(true).create_new(true).mode(0o755).open(path)
}

/// Keeps the plain files. Hidden folders are the compiler's caches, as scratch is its home.
pub fn keep_products(slot: &Slot, folder: &Path) -> io::Result<()> {
    let is_product = |path: &Path| path == slot.scratch() || !crate::base::paths::is_clutter(path);
    for entry in
        WalkDir::new(slot.scratch()).into_iter().filter_entry(|entry| is_product(entry.path()))
    {
        let entry = entry.map_err(io::Error::other)?;
        let name: PathBuf =
            entry.path().strip_prefix(slot.scratch()).unwrap_or(entry.path()).into();
        if let Some(mut product) = slot.collect(&name)? {
            io::copy(&mut product, &mut create(&folder.join(name))?)?;
        }
    }
    Ok(())
}

pub(super) fn complaint(facts: &Facts, status: i32) -> String {
    match facts.stderr.trim_end() {
        "" => format!("the compiler exited with status {status} and said nothing"),
        output => text::clip(output, LONGEST_MESSAGE),
    }
}

/// These depend on the limits and the load, so they are not cached.
pub(super) fn stopped(builder: &Builder, facts: &Facts) -> Failure {
    let config = &builder.config;
    let (reason, key) = match facts.passed {
        Some(Limit::Cpu | Limit::Wall) => {
            let limit = show_time(config.compile_time_limit.0);
            (
                format!("timed out: it did not finish within its time limit of {limit}"),
                "compile_time_limit",
            )
        }
        Some(Limit::Memory) => (
            format!("went over its memory limit of {}", config.compile_memory_limit.0),
            "compile_memory_limit",
        ),
        Some(Limit::Output | Limit::Disk) => {
            return Failure::submission("the compiler wrote too much");
        }
        Some(Limit::Processes) => {
            return Failure::submission("the compiler started too many processes");
        }
        None => {
            return Failure::host(format!(
                "the compiler crashed ({:?})\n{}",
                facts.ending, facts.stderr
            ));
        }
    };
    Failure::submission(format!("the compiler {reason}"))
        .staff_hint(format!("`{key}` in config.toml sets that limit"))
}
