//! The flags with which `run` and `stress` say how to build a submission and what to check it with.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use crate::language::config::Config;
use crate::problem::{self, Checker, Objective, ProtocolName, Role, Source, StandIns};
use crate::workflow::programs::OwnPrograms;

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
    pub fn own<'a>(&'a self, config: &'a Config) -> OwnPrograms<'a> {
        let Self { language, include_folders, defines, .. } = self;
        OwnPrograms { config, language: language.as_deref(), include_folders, defines }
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
                .map(|it| self.own(config).program(it, Role::Validator).context(flag))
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
