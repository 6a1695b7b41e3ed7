//! Runs the compiler, the archiver and the linker, one cached step at a time.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::failure::Failure;
use crate::compile::compilation::{Addition, Compilation, complaint, create, stopped};
use crate::compile::sources::{Part, SourceFile, Sources};
use crate::compile::toolchain::{self, Tool};
use crate::compile::{BuildFor, Builder, Program};
use crate::language::config::Words;
use crate::problem::Package;
use crate::sandbox::{self, Ending, Level};

/// What every step is told to write.
const OUTPUT: &str = "program";

/// One file in the cache.
pub struct Product {
    pub path: PathBuf,
    entry: Addition,
}

/// A product, or the tool's complaint.
pub type Made = Result<Product, String>;

#[derive(Default)]
pub struct Step<'a> {
    /// What the product is called.
    pub name: &'a str,
    pub files: &'a [SourceFile],
    pub arguments: Vec<OsString>,
    /// Those that the arguments name.
    pub inputs: &'a [&'a Product],
}

/// For one language, with the problem's flags.
pub struct Compiler<'a> {
    builder: &'a Builder,
    job: Compilation,
}

impl<'a> Compiler<'a> {
    pub fn new(builder: &'a Builder, package: &Package, language: &str) -> Result<Self, Failure> {
        let name = format!("tests.{language}");
        let sample = SourceFile { part: Part::Source, ..SourceFile::supplied(name, Vec::new()) };
        let sources = Sources {
            language: Some(language.to_owned()),
            files: vec![sample],
            is_library: true,
            ..Sources::default()
        };
        let purpose = BuildFor { problem: Some(package), is_trusted: true, ..BuildFor::default() };
        let mut job = Compilation::new(builder, sources, &Default::default(), purpose)?;
        let flags = package.building.rules.flags.get(language).into_iter().flat_map(|it| &it.0);
        let command = &mut job.language.compile.0;
        // As under CMake and make, nothing is optimised unless the teacher asks.
        if !flags.into_iter().any(|it| it.starts_with("-O")) {
            command.retain(|it| !it.starts_with("-O"));
        }
        // A student's header must not take the place of the system's.
        command.retain(|it| it != "-I.");
        job.tools.push(builder.toolchains.find("ar")?);
        for (_, path) in builder.framework_paths(&package.unit_tests) {
            let stamp = toolchain::stamp(path);
            job.tools.push(Tool { path: path.into(), roots: vec![path.into()], stamp });
            command.extend(["-I", "-L"].map(|flag| format!("{flag}{}", path.display())));
        }
        // An unsandboxed compiler could read an answer.
        let is_confined = builder.sandbox.level() != Level::None;
        job.toolchain_key.add(&(
            &*command,
            builder.framework_stamps(&package.unit_tests),
            is_confined,
        ));
        Ok(Self { builder, job })
    }

    /// The macros that its flags define.
    pub fn defined(&self) -> impl Iterator<Item = String> {
        let flags = self.job.language.compile.0.iter().filter_map(|it| it.strip_prefix("-D"));
        flags.filter_map(|it| it.split('=').next()).map(str::to_owned)
    }

    pub fn compile(&self, step: Step) -> Result<Made, Failure> {
        self.run(&self.job.language.compile, step)
    }

    /// A library, of which the linker takes only the objects that a program needs.
    pub fn archive(&self, name: &str, objects: &[&Product]) -> Result<Product, Failure> {
        let command = Words(["ar", "qcs", OUTPUT, "{sources}"].map(str::to_owned).into());
        let arguments = objects.iter().map(|it| it.path.clone().into()).collect();
        let made = self.run(&command, Step { name, arguments, inputs: objects, files: &[] })?;
        made.map_err(|it| Failure::host(format!("`ar` failed: {it}")))
    }

    pub fn program(&self, executable: Product) -> Program {
        let (Self { builder, job }, lease) = (self, executable.entry.lease);
        let (words, folder) = (vec![executable.path.into()], lease.files());
        let mut program =
            Program::new(&builder.sandbox, words, &job.language.env, &job.tools, &[&folder]);
        program.lease = Some(lease);
        program
    }

    fn run(&self, command: &Words, step: Step) -> Result<Made, Failure> {
        let Self { builder, job } = self;
        let mut key = job.toolchain_key.clone();
        key.add(&(command, step.name, &step.arguments));
        step.files.iter().for_each(|it| _ = key.add(it.name.as_os_str()).add_bytes(&it.bytes));
        let make = |folder: &Path| {
            let inputs = Vec::from_iter(step.inputs.iter().map(|it| &it.entry));
            let (slot, facts) =
                job.run_compiler(builder, command, step.files, &step.arguments, &inputs)?;
            match (facts.passed, facts.ending) {
                (None, Ending::Exited(0)) => {
                    let mut product = slot.collect(OUTPUT)?.ok_or_else(|| {
                        Failure::host("the compiler wrote no `program`")
                            .staff_hint("unit tests need `-o program` in `compile` in config.toml")
                    })?;
                    io::copy(&mut product, &mut create(&folder.join(step.name))?)?;
                    Ok(None)
                }
                (None, Ending::Exited(status)) => {
                    job.check_compiler(builder)?;
                    let without_folder = |text: String, input: &&Addition| {
                        text.replace(&format!("{}/", input.lease.files().display()), "")
                    };
                    Ok(Some(inputs.iter().fold(complaint(&facts, status), without_folder)))
                }
                _ => Err(stopped(builder, &facts)),
            }
        };
        let cache = &builder.cache;
        if cache.existing::<Option<String>>(key.finish())?.is_some_and(|it| it.1.is_some()) {
            cache.discard_if_stale(key.finish());
        }
        let (lease, rejection) =
            sandbox::retried(|| cache.entry(key.finish(), builder.sandbox.cancel(), make))?;
        let path = lease.files().join(step.name);
        Ok(rejection
            .map_or(Ok(Product { path, entry: Addition { words: Vec::new(), lease } }), Err))
    }
}
