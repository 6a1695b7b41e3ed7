//! Builds and runs a problem's own programs: checkers, validators, generators and graders.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{evidence, rank};
use crate::base::failure::{Blame, Failure};
use crate::base::parallel::lock;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::compile::{BuildFor, Program, Recipe};
use crate::engine::{Built, Engine};
use crate::problem::{Data, Package, Source};
use crate::sandbox::{self, Facts, Limits, Slot};

/// For programs that print a whole test.
const LARGEST_GENERATED_TEST: ByteSize = ByteSize::mib(1024);
/// Each worker may hold an input and its answer.
const LARGEST_IN_MEMORY: ByteSize = ByteSize::mib(128);
const LONGEST_TOOL_MESSAGE: usize = 1000;
const BYTES_READ: u64 = 16 << 10;

/// What one run of a tool is given.
pub struct ToolCall<'a> {
    pub args: &'a [String],
    /// Each as `NAME=VALUE`.
    pub env: &'a [String],
    pub stdin: Data<'a>,
    /// Put in its folder by name.
    pub files: Vec<(&'a Path, Data<'a>)>,
    /// The names of the files that it may leave.
    pub wanted: &'a [String],
}

impl<'a> ToolCall<'a> {
    pub fn new(args: &'a [String], stdin: Data<'a>) -> Self {
        Self { args, env: &[], stdin, files: Vec::new(), wanted: &[] }
    }
}

/// Names and paths, as the files of a [`ToolCall`].
pub fn as_stored(files: &[(PathBuf, PathBuf)]) -> Vec<(&Path, Data<'_>)> {
    files.iter().map(|(name, path)| (&**name, Data::File { path, binary: true })).collect()
}

pub struct ToolRun {
    pub facts: Facts,
    /// Rewound.
    pub stdout: File,
    /// For each name that was asked for, the file that it left.
    pub left: Vec<Option<File>>,
    limits: Limits,
}

impl ToolRun {
    /// How it ended and what it said, for when that was not how it should have.
    pub fn complaint(&self) -> String {
        complaint(&self.facts, &self.limits)
    }

    /// All that it printed, or else a complaint that it is too much.
    pub fn into_output(self) -> io::Result<Result<Vec<u8>, String>> {
        in_memory(self.stdout)
    }

    /// The start of what it printed.
    pub fn printed(&mut self) -> io::Result<String> {
        start_of_text(&mut self.stdout)
    }
}

pub fn complaint(facts: &Facts, limits: &Limits) -> String {
    let ending = rank::rank(facts, limits, None)
        .map_or_else(|| rank::describe_ending(facts.ending), |it| it.1.text);
    match evidence::end_of(&facts.stderr).trim() {
        "" => ending,
        said => format!("{ending}:\n{said}"),
    }
}

pub fn start_of_text(file: &mut File) -> io::Result<String> {
    Ok(short(&read_text(file, 0)?))
}

pub fn end_of_text(file: &mut File) -> io::Result<String> {
    let from = file.metadata()?.len().saturating_sub(BYTES_READ);
    Ok(read_text(file, from)?.trim().to_owned())
}

fn read_text(file: &mut File, from: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(from))?;
    file.take(BYTES_READ).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// All that a program printed, or else a complaint that it is too much.
pub fn in_memory(printed: File) -> io::Result<Result<Vec<u8>, String>> {
    let mut bytes = Vec::with_capacity(4096);
    printed.take(LARGEST_IN_MEMORY.as_bytes() + 1).read_to_end(&mut bytes)?;
    let fits = bytes.len() as u64 <= LARGEST_IN_MEMORY.as_bytes();
    Ok(if fits { Ok(bytes) } else { Err(format!("printed over {LARGEST_IN_MEMORY}")) })
}

pub fn short(message: &str) -> String {
    text::clip(message.trim(), LONGEST_TOOL_MESSAGE)
}

/// A slot for `program`, holding its data files.
pub fn slot_for<'a>(engine: &'a Engine, program: &Program) -> Result<Slot<'a>, Failure> {
    let mut slot = engine.builder.sandbox.slot(&program.view)?;
    for (name, path) in &program.data_files {
        slot.place(name, |copy| Data::File { path, binary: true }.copy_to(copy))?;
    }
    Ok(slot)
}

impl Engine {
    pub(super) fn build(&self, recipe: Recipe) -> Built {
        self.alongside_others(|| self.builder.build(recipe))
    }

    /// Builds one of a problem's own programs, once however often it is asked for.
    pub fn tool(&self, source: &Source) -> Built {
        // What the host spoiled is worth building again.
        let is_spoiled = |built: &Built| match built {
            Ok(program) => !program.view.is_intact(),
            Err(failure) => matches!(failure.blame, Blame::Host | Blame::Interrupted),
        };
        let mut once = Arc::clone(lock(&self.tools).entry(source.clone()).or_default());
        if once.get().is_some_and(is_spoiled) {
            once = Arc::default();
            lock(&self.tools).insert(source.clone(), Arc::clone(&once));
        }
        once.get_or_init(|| self.build(self.builder.recipe(source, BuildFor::default())?)).clone()
    }

    /// Like [`Self::tool`], but any failure is a judge error that names the program's `role`.
    pub fn required_tool(&self, role: &str, source: &Source) -> Result<Arc<Program>, Failure> {
        self.tool(source).map_err(|it| {
            it.of_problems_program(&format!("the {role} {source} cannot be built:\n"))
        })
    }

    pub(in crate::engine) fn tool_limits(&self, problem: &Package) -> Limits {
        let stated = problem.limits.tools;
        Limits {
            cpu: stated.time,
            wall: stated.time,
            memory: stated.memory,
            output: stated.output,
            disk: stated.output.max(ByteSize::mib(64)),
            processes: self.builder.config.process_limit.max(128),
        }
    }

    /// Runs a validator, generator or grader. `files` are put in its folder by name.
    pub fn run_tool(
        &self,
        problem: &Package,
        program: &Program,
        args: &[String],
        stdin: Data,
        files: &[(&str, Data)],
    ) -> Result<ToolRun, Failure> {
        let files = files.iter().map(|(name, data)| (Path::new(name), *data)).collect();
        self.call_tool(problem, program, &ToolCall { files, ..ToolCall::new(args, stdin) })
    }

    pub(in crate::engine) fn call_tool(
        &self,
        problem: &Package,
        program: &Program,
        &ToolCall { args, env, stdin, ref files, wanted }: &ToolCall,
    ) -> Result<ToolRun, Failure> {
        let limits = Limits { output: LARGEST_GENERATED_TEST, ..self.tool_limits(problem) };
        let mut command = program.command(args, limits);
        command.env.extend_from_slice(env);
        let attempt = || {
            let (stdin, mut stdout) = (stdin.sealed()?, sandbox::anonymous_file()?);
            let mut slot = slot_for(self, program)?;
            for (name, data) in files {
                slot.place(name, |copy| data.copy_to(copy))?;
            }
            let facts = slot.run(&command, Some(&stdin), Some(&stdout))?;
            // What it prints may be kept as a test.
            facts.undisturbed()?;
            stdout.rewind()?;
            let left = wanted.iter().map(|name| slot.collect(name)).collect::<io::Result<_>>()?;
            Ok(ToolRun { facts, stdout, left, limits })
        };
        self.alongside_others(|| sandbox::retried(attempt))
    }
}
