//! The flags with which `run` and `stress` say how to build a submission and what to check it with.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use crate::base::text;
use crate::compile::cargo;
use crate::inputs::solvers;
use crate::language::config::Config;
use crate::problem::{self, Checker, Code, Objective, ProtocolName, Reach, Role, Source, StandIns};

#[derive(clap::Args)]
pub struct ProgramFlags {
    /// The submission's language, where the extension is not to decide: pypy
    #[arg(short, long, value_name = "ID")]
    language: Option<String>,
    /// Build with sanitizers or overflow checks, and relax the limits
    #[arg(long)]
    pub debug: bool,
    /// Another folder to look for headers and modules in; repeatable
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// A macro for C and C++; repeatable
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A program that judges each output, in place of the problem's. It may have arguments
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<String>,
    /// A program that talks to the submission, in place of the problem's. It may have arguments
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<String>,
    /// How those two are called, and how they give a verdict [default: testlib]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    protocol: Option<ProtocolName>,
    /// Under --protocol score: whether the highest score is the best, or the lowest [default: max]
    #[arg(long, value_name = "GOAL", ignore_case = true)]
    objective: Option<Objective>,
    /// The submission reads this file rather than stdin
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    input_file: Option<String>,
    /// The submission writes this file rather than stdout
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    output_file: Option<String>,
}

fn file_name(name: &str) -> Result<String, String> {
    problem::plain_name(name)?.ok_or_else(|| "the name is empty".to_owned())
}

impl ProgramFlags {
    pub fn submission(&self, path: &Path, config: &Config) -> anyhow::Result<Source> {
        path.metadata()
            .with_context(|| format!("cannot open the submission {}", path.display()))?;
        let path = match &cargo::binaries(path)[..] {
            [] => path.to_owned(),
            [only] => only.clone(),
            several => match several.iter().find(|it| it.ends_with("src/main.rs")) {
                Some(main) => main.clone(),
                None => bail!(
                    "the project has several binaries; name one of {}",
                    text::list(several.iter().map(|it| it.display().to_string()))
                ),
            },
        };
        Ok(Source::Code(Code {
            language: self.language.clone(),
            defines: self.defines.clone(),
            ..self.own_code(&path, config)?
        }))
    }

    fn own_code(&self, path: &Path, config: &Config) -> anyhow::Result<Code> {
        if let Some(folder) = self.include_folders.iter().find(|it| !it.is_dir()) {
            bail!("-I needs a folder, but {} is none", folder.display());
        }
        let language = self
            .language
            .as_deref()
            .or(config.language_of(path))
            .and_then(|id| config.languages.get(id));
        let lasting =
            language.into_iter().chain(config.languages.get("cpp").filter(|_| path.is_dir()));
        let include_folders = self
            .include_folders
            .iter()
            .chain(lasting.flat_map(|it| &it.include_folders))
            .cloned()
            .collect();
        Ok(Code {
            path: path.into(),
            reach: Reach { is_personal: true, include_folders, ..Reach::default() }.into(),
            ..Code::default()
        })
    }

    /// A source with or without arguments, a folder, an executable, `builtin:NAME` or a command line.
    pub fn program(&self, written: &str, role: Role, config: &Config) -> anyhow::Result<Source> {
        if let Some(builtin) = written.strip_prefix("builtin:") {
            return Ok(Source::Builtin(
                solvers::named(builtin).map_err(anyhow::Error::msg)?.name,
                role,
            ));
        }
        let words =
            if Path::new(written).exists() { vec![written.to_owned()] } else { words_of(written)? };
        let path = Path::new(&words[0]);
        let is_source = path.is_dir() || path.is_file() && config.language_of(path).is_some();
        if !(path.exists()
            && (words.len() == 1 || is_source && which::which(Path::new(".").join(path)).is_err()))
        {
            ensure!(
                path.exists() || which::which(path).is_ok(),
                "there is no file or command named {}",
                words[0]
            );
            return Ok(Source::Command(words));
        }
        let mut code = Code { args: words[1..].to_vec(), ..self.own_code(path, config)? };
        // Such a program often includes a testlib.h that lies beside it, which no real judge will miss.
        let beside = Path::new(".").join(path).with_file_name("").read_dir().into_iter().flatten();
        let headers =
            beside.flatten().map(|entry| entry.path()).filter(|it| problem::is_header(it));
        code.support = headers.filter(|header| header.is_file()).collect();
        code.support.sort();
        if role == Role::Solver && matches!(config.language_of(path), Some("c" | "cpp")) {
            code.defines.clone_from(&self.defines);
        }
        Ok(Source::Code(code))
    }

    pub fn stand_ins(&self, config: &Config) -> anyhow::Result<StandIns> {
        let protocol = (self.protocol.unwrap_or_default())
            .spoken_by(self.checker.is_some(), self.interactor.is_some())
            .map_err(anyhow::Error::msg)?;
        ensure!(
            self.protocol.is_none() || self.checker.is_some() || self.interactor.is_some(),
            "--protocol needs --checker or --interactor"
        );
        let checker = |flag: &'static str, written: &Option<String>| {
            let source = written
                .as_deref()
                .map(|it| self.program(it, Role::Validator, config).context(flag))
                .transpose()?;
            ensure!(
                !matches!(source, Some(Source::Builtin(..))),
                "{flag} takes no built-in program"
            );
            Ok(source.map(|source| Checker { source, protocol }))
        };
        Ok(StandIns {
            checker: checker("--checker", &self.checker)?,
            interactor: checker("--interactor", &self.interactor)?,
            states_protocol: self.protocol.is_some(),
            objective: self.objective,
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
        })
    }
}

/// At least one.
pub fn words_of(line: &str) -> anyhow::Result<Vec<String>> {
    let words =
        shlex::split(line).ok_or_else(|| anyhow!("a quote is not closed in the command {line}"))?;
    ensure!(!words.is_empty(), "the command is empty");
    Ok(words)
}
