//! What a program is started with, so that its prompts show at once and its random numbers repeat.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use super::compilation::{compiler_limits, create};
use super::toolchain::Tool;
use super::{Builder, Program};
use crate::base::archive::Packer;
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::cache::Lease;
use crate::sandbox::{self, Command, Scrutiny, Slot};

/// Added to the environment of a run whose prompts must show before it waits.
pub const UNBUFFERED: [&str; 2] = ["JUDGE_UNBUFFERED=1", "PYTHONUNBUFFERED=1"];

const LIBRARY: &str = "libjudge-console.so";
const LIBRARY_SOURCE: (&str, &str) = ("console.c", include_str!("console.c"));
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
        seed.iter().for_each(|seed| program.extend_variable("JUDGE_SEED", &seed.to_string()));
        match (language.map(|id| self.config.family(id)), seed) {
            (_, None) if !is_typed => {}
            (Some("c" | "cpp"), Some(_)) if !sandbox::SEES_WAITING => {
                return Err(Failure::host("`seed` works for C and C++ only on Linux"));
            }
            (Some("c" | "cpp"), _) if sandbox::SEES_WAITING => self.preload(program)?,
            // It may be written in any language, so it does not need a C compiler.
            (None, _) if sandbox::SEES_WAITING && self.c_compiler().is_ok() => {
                self.preload(program)?;
            }
            (Some("python" | "python2"), Some(_)) => {
                let (name, text) = PYTHON_HOOK;
                let write =
                    |folder: &Path| Ok(create(&folder.join(name))?.write_all(text.as_ref())?);
                let hook = self.console_files(text, &[], write)?;
                program.extend_variable("PYTHONPATH", &hook.files().to_string_lossy());
                program.give(&self.sandbox, hook);
            }
            (Some("java"), Some(seed)) => {
                let agent = self.agent()?;
                let path = agent.files().join(AGENT);
                program.add_runtime_option(format!("-javaagent:{}={seed}", path.display()));
                program.give(&self.sandbox, agent);
            }
            (Some("javascript"), Some(seed)) => {
                // V8 takes 0 for no seed.
                let seed = if seed == 0 { i32::MIN } else { seed.cast_signed() };
                program.add_runtime_option(format!("--random-seed={seed}"));
            }
            _ => {}
        }
        Ok(())
    }

    fn c_compiler(&self) -> Result<Tool, Failure> {
        self.toolchains.find("gcc").or_else(|_| self.toolchains.find("cc"))
    }

    fn preload(&self, program: &mut Program) -> Result<(), Failure> {
        let (tools, (name, text)) = ([self.c_compiler()?], LIBRARY_SOURCE);
        let library = self.console_files(text, &tools, |folder| {
            let arguments = ["-shared", "-fPIC", "-o", LIBRARY, name, "-ldl"];
            let slot = self.run_step(&tools[0], &arguments, (name, text.as_ref()))?;
            Ok(copy_product(&slot, LIBRARY, &mut create(&folder.join(LIBRARY))?)?)
        })?;
        // A full path in `LD_PRELOAD` could not hold a space.
        program.extend_variable("LD_LIBRARY_PATH", &library.files().to_string_lossy());
        program.extend_variable("LD_PRELOAD", LIBRARY);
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

fn copy_product(slot: &Slot, name: &str, out: &mut dyn Write) -> io::Result<()> {
    io::copy(&mut slot.collect(name)?.ok_or(io::ErrorKind::NotFound)?, out).map(drop)
}
