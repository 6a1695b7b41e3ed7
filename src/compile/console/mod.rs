//! What a program is started with, so that its prompts show at once, its random numbers repeat and
//! its heap starts at zero.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use memchr::memmem;

use super::compilation::{compiler_limits, create};
use super::sources::SourceFile;
use super::sources::member::start_of;
use super::toolchain::Tool;
use super::{Builder, Program};
use crate::base::archive::Packer;
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::cache::Lease;
use crate::sandbox::{self, Command, Scrutiny, Slot};

/// Added to the environment of a run whose prompts must show before it waits.
pub const UNBUFFERED: [&str; 2] = ["JUDGE_UNBUFFERED=1", "PYTHONUNBUFFERED=1"];

const CONSOLE_LIBRARY: (&str, &str) = ("console.c", include_str!("console.c"));
const HEAP_LIBRARY: (&str, &str) = ("heap.c", include_str!("heap.c"));
/// Those of C++, which are compiled into the program, so that only the clock can be replaced.
const ENGINES: &str = "mt19937 default_random_engine minstd_rand ranlux knuth_b";
const LINKED_NAMES_WITHIN: u64 = 256 << 10;
const PYTHON_HOOK: (&str, &str) = ("sitecustomize.py", include_str!("sitecustomize.py"));
const AGENT: &str = "seed.jar";
const AGENT_CLASS: &str = "JudgeSeed.class";
const AGENT_SOURCE: (&str, &str) = ("JudgeSeed.java", include_str!("JudgeSeed.java"));
const AGENT_MANIFEST: &str = "Premain-Class: JudgeSeed\nCan-Redefine-Classes: true\n";

/// What a problem's tests ask of a submission's runs.
#[derive(Clone, Copy, Default)]
pub struct Console {
    /// Some test's input is handed over a line at a time.
    pub is_typed: bool,
    pub seed: Option<u32>,
}

impl Builder {
    /// `language` is `None` for a program that came ready to run.
    pub(super) fn fit_to_console(
        &self,
        program: &mut Program,
        language: Option<&str>,
        Console { is_typed, seed }: Console,
    ) -> Result<(), Failure> {
        // The tests' fingerprints cover the seed, and a rebuilt program must match its recipe.
        if is_typed || seed.is_some() {
            program.sources_identity = Some(program.identity()?);
        }
        if program.remarks.zeroes_heap
            && sandbox::SEES_WAITING
            && self.c_compiler().is_ok()
            && uses_glibcs_heap(program)
        {
            self.preload(program, HEAP_LIBRARY)?;
        }
        seed.iter().for_each(|seed| program.extend_variable("JUDGE_SEED", &seed.to_string()));
        match (language.map(|id| self.config.family(id)), seed) {
            (_, None) if !is_typed => {}
            (Some("c" | "cpp"), Some(_)) if !sandbox::SEES_WAITING => {
                return Err(Failure::host("`seed` works for C and C++ only on Linux"));
            }
            (Some("c" | "cpp"), _) if sandbox::SEES_WAITING => {
                // A thread that waits until some time needs the real clock.
                if seed.is_some()
                    && has_engine(program)
                    && !program.variation(&self.config).has_disorder
                {
                    program.extend_variable("JUDGE_SEEDS_CLOCK", "1");
                }
                self.preload(program, CONSOLE_LIBRARY)?;
            }
            (None, _) => self.preload_if_possible(program)?,
            (Some("python" | "python2"), Some(_)) => self.add_python_hook(program)?,
            (Some("java"), Some(seed)) => {
                let option = self.java_option(program, seed)?;
                program.add_runtime_option(option);
            }
            (Some("javascript"), Some(seed)) => program.add_runtime_option(node_option(seed)),
            _ => {}
        }
        Ok(())
    }

    /// A shell line may start a program in any language. Its stand-ins pass the options on.
    pub(super) fn seed_shell(
        &self,
        shell: &mut Program,
        seed: u32,
        has_java: bool,
    ) -> Result<(), Failure> {
        shell.extend_variable("JUDGE_SEED", &seed.to_string());
        shell.extend_variable("JUDGE_NODE_SEED", &node_option(seed));
        if has_java {
            let option = self.java_option(shell, seed)?;
            shell.extend_variable("JUDGE_JAVA_SEED", &option);
        }
        self.add_python_hook(shell)?;
        self.preload_if_possible(shell)
    }

    fn add_python_hook(&self, program: &mut Program) -> Result<(), Failure> {
        let (name, text) = PYTHON_HOOK;
        let write = |folder: &Path| Ok(create(&folder.join(name))?.write_all(text.as_ref())?);
        let hook = self.console_files(text, &[], write)?;
        program.extend_variable("PYTHONPATH", &hook.files().to_string_lossy());
        program.give(&self.sandbox, hook);
        Ok(())
    }

    fn java_option(&self, program: &mut Program, seed: u32) -> Result<String, Failure> {
        let agent = self.agent()?;
        let option = format!("-javaagent:{}={seed}", agent.files().join(AGENT).display());
        program.give(&self.sandbox, agent);
        Ok(option)
    }

    /// For a program that may be written in any language, and so does not need a C compiler.
    fn preload_if_possible(&self, program: &mut Program) -> Result<(), Failure> {
        match sandbox::SEES_WAITING && self.c_compiler().is_ok() {
            true => self.preload(program, CONSOLE_LIBRARY),
            false => Ok(()),
        }
    }

    fn c_compiler(&self) -> Result<Tool, Failure> {
        self.toolchains.find("gcc").or_else(|_| self.toolchains.find("cc"))
    }

    fn preload(&self, program: &mut Program, (name, text): (&str, &str)) -> Result<(), Failure> {
        let (tools, file) =
            ([self.c_compiler()?], format!("libjudge-{}.so", name.trim_end_matches(".c")));
        let library = self.console_files(text, &tools, |folder| {
            let arguments = ["-O1", "-shared", "-fPIC", "-o", &file, name, "-ldl"];
            let slot = self.run_step(&tools[0], &arguments, (name, text.as_ref()))?;
            Ok(copy_product(&slot, &file, &mut create(&folder.join(&file))?)?)
        })?;
        // A full path in `LD_PRELOAD` could not hold a space.
        program.extend_variable("LD_LIBRARY_PATH", &library.files().to_string_lossy());
        program.extend_variable("LD_PRELOAD", &file);
        program.extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
        program.give(&self.sandbox, library);
        Ok(())
    }

    fn agent(&self) -> Result<Lease, Failure> {
        let tools = [self.toolchains.find("javac")?, self.toolchains.find("java")?];
        let (name, text) = AGENT_SOURCE;
        self.console_files(text, &tools, |folder| {
            let arguments = ["-J-XX:+UseSerialGC", "-J-XX:-UsePerfData", "-J-Xmx256m", name];
            let slot = self.run_step(&tools[0], &arguments, (name, text.as_ref()))?;
            let (mut packer, mut jar) = (Packer::new("")?, Vec::new());
            packer.start("META-INF/MANIFEST.MF")?.write_all(AGENT_MANIFEST.as_ref())?;
            copy_product(&slot, AGENT_CLASS, packer.start(AGENT_CLASS)?)?;
            packer.finish(&mut jar)?;
            // An agent that fails would otherwise look like a crash of the submission.
            let option = format!("-javaagent:{AGENT}=1");
            let trial = ["-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m", &option, "JudgeSeed"];
            self.run_step(&tools[1], &trial, (AGENT, &jar))?;
            Ok(create(&folder.join(AGENT))?.write_all(&jar)?)
        })
    }

    /// The folder in the cache that `make` fills from `source`.
    fn console_files(
        &self,
        source: &str,
        tools: &[Tool],
        make: impl Fn(&Path) -> Result<(), Failure>,
    ) -> Result<Lease, Failure> {
        let stamps: Vec<_> = tools.iter().map(|tool| &tool.stamp).collect();
        let key = Fingerprint::new(Subject::Toolchain).add(&(source, stamps)).finish();
        Ok(sandbox::retried(|| self.cache.entry(key, self.sandbox.cancel(), &make))?.0)
    }

    /// Runs a tool beside one file, and gives the slot that holds what it made.
    fn run_step(
        &self,
        tool: &Tool,
        arguments: &[&str],
        (name, bytes): (&str, &[u8]),
    ) -> Result<Slot<'_>, Failure> {
        let (words, tools) = (vec![OsString::from(&tool.path)], std::slice::from_ref(tool));
        let program = Program::new(&self.sandbox, words, &Default::default(), tools, &[]);
        let mut slot = self.sandbox.slot(&program.view)?;
        slot.place(name, |copy| copy.write_all(bytes))?;
        let command = program.command(arguments, compiler_limits(self));
        let facts = slot.run(&Command { scrutiny: Scrutiny::Traced, ..command }, None, None)?;
        if !facts.succeeded() {
            let (tool, said) = (tool.path.display(), facts.stderr.trim_end());
            return Err(Failure::host(format!("{tool} failed on the judge's own {name}:\n{said}")));
        }
        Ok(slot)
    }
}

fn node_option(seed: u32) -> String {
    // V8 takes 0 for no seed.
    format!("--random-seed={}", if seed == 0 { i32::MIN } else { seed.cast_signed() })
}

fn has_engine(program: &Program) -> bool {
    let names = |it: &SourceFile| {
        ENGINES.split(' ').any(|name| memmem::find(&it.bytes, name.as_bytes()).is_some())
    };
    program.own_sources.iter().any(names)
}

/// By the names of what it is linked with, which come first in it. A sanitizer has a heap of its own.
fn uses_glibcs_heap(program: &Program) -> bool {
    let start = start_of(program.executable(), LINKED_NAMES_WITHIN).unwrap_or_default();
    let has = |name: &str| memmem::find(&start, name.as_bytes()).is_some();
    has("GLIBC_") && !has("san.so")
}

fn copy_product(slot: &Slot, name: &str, out: &mut dyn Write) -> io::Result<()> {
    io::copy(&mut slot.collect(name)?.ok_or(io::ErrorKind::NotFound)?, out).map(drop)
}
