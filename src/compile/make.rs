//! Builds a submission with its own Makefile.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::sources::selection::MAKEFILES;
use super::sources::{Part, SourceFile, Sources};
use crate::base::failure::Failure;
use crate::base::text;
use crate::language::config::Words;
use crate::problem::Make;

const FLAGS_FILE: &str = ".judge-flags.mk";
const FLAGS_VARIABLE: &str = "JUDGE_FLAGS";
/// What a build leaves behind. A copy that was handed in could keep `make` from building anything.
const PRODUCT_EXTENSIONS: [&str; 5] = ["o", "a", "so", "d", "gch"];

pub fn makefile(sources: &Sources) -> Option<&'static str> {
    MAKEFILES.into_iter().find(|name| sources.file(name.as_ref()).is_some())
}

/// Gives the command. `flags` are added to the Makefile's own, in `CFLAGS` or else `CXXFLAGS`.
/// Each set of `optional` flags is added to both if the Makefile's compiler takes it.
pub fn set_up(
    sources: &mut Sources,
    flags: &[(&str, Vec<String>)],
    optional: &[&Words],
    env: &mut BTreeMap<String, String>,
) -> Result<Words, Failure> {
    let makefile = makefile(sources).ok_or(Failure::submission(
        "this problem is built with `make`, but there is no Makefile",
    ))?;
    sources.files.retain(|file| {
        let extension = file.name.extension().unwrap_or_default();
        !file.bytes.starts_with(b"\x7fELF") && !PRODUCT_EXTENSIONS.iter().any(|it| extension == *it)
    });
    let mut rules = String::new();
    for (variable, words) in flags.iter().filter(|(_, words)| !words.is_empty()) {
        let quoted = shlex::try_join(words.iter().map(String::as_str))
            .map_err(|it| Failure::problem(it.to_string()))?;
        // Through the environment, so that `make` never reads the flags as its own syntax.
        env.insert(format!("{FLAGS_VARIABLE}_{variable}"), quoted);
        rules += &format!(
            "override {variable} += $(value {FLAGS_VARIABLE}_{variable})\nexport {variable}\n"
        );
    }
    for (nth, words) in optional.iter().enumerate() {
        let name = format!("{FLAGS_VARIABLE}_{nth}");
        env.insert(name.clone(), words.0.join(" "));
        for (variable, compiler) in [("CFLAGS", "CC"), ("CXXFLAGS", "CXX")] {
            let trial = format!("$({compiler}) $({name}) -E -x c /dev/null >/dev/null 2>&1");
            rules += &format!(
                "{name}_{compiler} := $(shell {trial} && echo $({name}))\n\
                 override {variable} += $({name}_{compiler})\n"
            );
        }
    }
    sources.files.push(SourceFile {
        name: FLAGS_FILE.into(),
        bytes: rules.into(),
        part: Part::Header,
        is_supplied: true,
    });
    Ok(Words(["make", "-f", makefile, "-f", FLAGS_FILE].map(str::to_owned).into()))
}

/// The name of the program that `make` left in `folder`, or else why the build does not count.
pub fn product(
    make: &Make,
    folder: &Path,
    sources: &Sources,
) -> Result<Result<String, String>, Failure> {
    let mut programs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(io::Error::other)?.into_path();
        let name = path.strip_prefix(folder).unwrap_or(&path);
        let is_library =
            name.extension().is_some_and(|own| PRODUCT_EXTENSIONS.iter().any(|it| own == *it));
        if text::is_machine_code(&path) && !is_library && sources.file(name).is_none() {
            programs.push(name.display().to_string());
        }
    }
    let is_named =
        |wanted: &str, name: &str| Path::new(name) == Path::new(wanted.trim_start_matches("./"));
    Ok(match (&make.executable, &programs[..]) {
        (Some(wanted), _) => (programs.iter().find(|name| is_named(wanted, name)).cloned())
            .ok_or_else(|| format!("`make` left no program named {wanted}")),
        (None, []) => Err("`make` left no program to run".to_owned()),
        (None, [only]) => Ok(only.clone()),
        (None, several) => {
            let failure =
                Failure::problem(format!("`make` left several programs: {}", text::list(several)));
            return Err(failure.staff_hint("name the one to run with `executable` in problem.toml"));
        }
    })
}
