//! Builds the crates of a Cargo project, offline and in the sandbox, for `rustc` to link with.
//!
//! Cargo builds them once, for a stand-in binary, and the arguments that it gives `rustc` for that
//! name them. Each real binary is then an ordinary compile with those arguments.

mod project;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::compilation::{Addition, Compilation, compiler_limits, create};
use super::{Builder, Program};
use crate::base::failure::Failure;
use crate::base::text;
use crate::sandbox::{self, Command, Limits, Scrutiny};
pub use project::{Project, binaries};

/// Crates may take this many times the time limit of one compile.
const TIME_ALLOWANCE: u32 = 20;
/// What is read from Cargo's home. Its credentials are not.
const DOWNLOADS: [&str; 3] = ["registry/index", "registry/cache", "git/db"];
const CRATES: &str = "target/release/deps";
/// Cargo starts it in place of `rustc` for the project's own crates, of which the binary is last.
const RECORDER: &str = "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$HOME/arguments\"\nexec \"$@\"\n";
const MEANINGFUL_OPTIONS: [&str; 5] =
    ["--cfg=", "-Coverflow-checks", "-Cdebug-assertions", "-Ctarget-cpu", "-Ctarget-feature"];
const LONGEST_COMPLAINT: usize = 4000;

pub fn crates(builder: &Builder, job: &Compilation) -> Result<Option<Addition>, Failure> {
    let Some(project) = &job.sources.project else { return Ok(None) };
    let mut key =
        crate::base::fingerprint::Fingerprint::new(crate::base::fingerprint::Subject::Program);
    key.add(&Vec::from_iter(job.tools.iter().map(|tool| &tool.stamp)))
        .add(&(builder.sandbox.level(), &project.features));
    project.files.iter().for_each(|file| _ = key.add(file.name.as_os_str()).add_bytes(&file.bytes));
    let (lease, (named, options)) = sandbox::retried(|| {
        builder.cache.entry(key.finish(), builder.sandbox.cancel(), |folder| {
            build(builder, job, project, folder)
        })
    })?;
    let with_path =
        |lead: &str, path: PathBuf| OsString::from_iter([lead.as_ref(), path.as_os_str()]);
    let mut words = vec!["-L".into(), with_path("dependency=", lease.files())];
    words.extend(options.into_iter().map(OsString::from));
    for (name, file) in named {
        words.extend(["--extern".into(), with_path(&format!("{name}="), lease.files().join(file))]);
    }
    Ok(Some(Addition { words, lease }))
}

/// The name and the file of each crate that the binary may name, and its options for `rustc`.
type Arguments = (Vec<(String, String)>, Vec<String>);

/// The recorded options that change what a program does, such as `--cfg feature="fast"`.
fn meaningful_options(arguments: &str) -> Vec<String> {
    let lines: Vec<_> = arguments.lines().collect();
    let joined = lines.iter().enumerate().map(|(at, &line)| match (line, lines.get(at + 1)) {
        ("--cfg", Some(value)) => format!("--cfg={value}"),
        ("-C", Some(value)) => format!("-C{value}"),
        _ => line.to_owned(),
    });
    joined.filter(|it| MEANINGFUL_OPTIONS.iter().any(|start| it.starts_with(start))).collect()
}

fn build(
    builder: &Builder,
    job: &Compilation,
    project: &Project,
    folder: &Path,
) -> Result<Arguments, Failure> {
    let rustc = builder.toolchains.find("rustc")?.path;
    let cargo = builder
        .toolchains
        .find(&rustc.with_file_name("cargo").to_string_lossy())
        .or_else(|_| builder.toolchains.find("cargo"))?;
    let home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let home = std::path::absolute(home.unwrap_or_default())?;
    let downloads: Vec<_> =
        DOWNLOADS.iter().map(|it| (it, home.join(it))).filter(|(_, path)| path.is_dir()).collect();

    let flags = [
        "build",
        "--release",
        "--offline",
        "--quiet",
        "--jobs=2",
        "--target-dir=target",
        "--config",
        project::SETTINGS,
        "--features",
        &project.features.join(","),
        "--bin",
        project::STAND_IN,
    ];
    let words = [cargo.path.clone().into()].into_iter().chain(flags.map(OsString::from));
    let words = words.chain(["--manifest-path".into(), project.manifest.clone().into()]).collect();
    let readable: Vec<_> = downloads.iter().map(|(_, path)| path.as_path()).collect();
    let program = Program::new(
        &builder.sandbox,
        words,
        &Default::default(),
        &[&job.tools[..], &[cargo]].concat(),
        &readable,
    );
    let mut slot = builder.sandbox.slot(&program.view)?;
    for file in &project.files {
        slot.place(&file.name, |copy| copy.write_all(&file.bytes))?;
    }
    slot.place("recorder", |copy| copy.write_all(RECORDER.as_bytes()))?;
    slot.place(".cargo/config.toml", |copy| copy.write_all(sources_of_crates(&home).as_bytes()))?;
    for (name, path) in &downloads {
        slot.link(Path::new(".cargo").join(name), path)?;
    }
    let usual = compiler_limits(builder);
    let limits = Limits {
        cpu: usual.cpu * TIME_ALLOWANCE,
        wall: usual.wall * TIME_ALLOWANCE,
        memory: usual.memory.times(2.0),
        ..usual
    };
    let mut command =
        Command { scrutiny: Scrutiny::Traced, ..program.command::<OsString>([], limits) };
    command.env.push(format!("RUSTC={}", rustc.display()));
    command
        .env
        .push(format!("RUSTC_WORKSPACE_WRAPPER={}/recorder", slot.scratch_inside().display()));
    // The binary is linked by a plain `rustc`, so the project's profile must not be needed for that.
    command.env.extend(
        ["CARGO_PROFILE_RELEASE_LTO=off", "CARGO_PROFILE_RELEASE_PANIC=unwind"].map(String::from),
    );
    let facts = slot.run(&command, None, None)?;
    let Some(mut recorded) = slot.collect("arguments")?.filter(|_| facts.succeeded()) else {
        let said = text::clip(facts.stderr.trim_end(), LONGEST_COMPLAINT);
        return Err(match facts.passed {
            None if said.contains("could not compile")
                || said.contains("failed to parse manifest") =>
            {
                Failure::submission(said)
            }
            None => Failure::missing_tool(format!(
                "the project's crates cannot be built offline:\n{said}"
            ))
            .staff_hint("run `cargo fetch` in the project once"),
            Some(_) => Failure::host("a limit stopped the build of the project's crates")
                .staff_hint("raise `compile_time_limit` or `compile_memory_limit` in config.toml"),
        });
    };
    for entry in slot.scratch().join(CRATES).read_dir()? {
        let name = PathBuf::from(entry?.file_name());
        let is_library = name
            .extension()
            .is_some_and(|it| ["rlib", "rmeta", "so", "dylib"].iter().any(|known| it == *known));
        if let Some(mut library) =
            slot.collect(Path::new(CRATES).join(&name))?.filter(|_| is_library)
        {
            io::copy(&mut library, &mut create(&folder.join(name))?)?;
        }
    }
    let mut arguments = String::new();
    recorded.read_to_string(&mut arguments)?;
    let named = arguments
        .split("--extern\n")
        .skip(1)
        .filter_map(|rest| rest.lines().next()?.split_once('='));
    let named = named.map(|(name, path)| (name.to_owned(), text::file_name(path.as_ref())));
    Ok((named.collect(), meaningful_options(&arguments)))
}

/// The part of the user's settings that says which mirror the downloads came from.
fn sources_of_crates(home: &Path) -> String {
    let written = ["config.toml", "config"]
        .iter()
        .find_map(|name| text::read_settings(&home.join(name)).ok());
    let mut settings: toml::Table =
        text::parse_toml(&written.unwrap_or_default()).unwrap_or_default();
    settings.retain(|key, _| ["source", "registries"].contains(&key));
    let registries =
        settings.get_mut("registries").and_then(toml::Value::as_table_mut).into_iter().flatten();
    for registry in registries.filter_map(|(_, it)| it.as_table_mut()) {
        registry.retain(|key, _| ["index", "protocol"].contains(&key));
    }
    settings.to_string()
}
