//! What the commands on a class share.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use encoding_rs::Encoding;

use super::session::Session;
use super::{Flags, output};
use crate::class::{Opened, Opening, Rules};
use crate::engine::Engine;
use crate::language::config::Config;
use crate::record::PolicyFiles;
use crate::sandbox::Level;

#[derive(clap::Args)]
pub struct PolicyFlags {
    /// The due date, late penalty, manual columns and rubric [default: ./assignment.toml]
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
    /// Overrides, adjustments, extensions and comments; repeatable [default: ./decisions.csv]
    #[arg(long, value_name = "FILE")]
    decisions: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct BackgroundFlags {
    /// Code that students were given, which makes no programs similar: a file, folder or zip; repeatable
    #[arg(long, value_name = "PATH")]
    pub starter: Vec<PathBuf>,
    /// An earlier year's class, to look for similar programs in as well; repeatable
    #[arg(long, value_name = "CLASS")]
    pub earlier: Vec<PathBuf>,
}

impl PolicyFlags {
    pub fn files(&self) -> PolicyFiles {
        PolicyFiles::new(self.assignment.clone(), self.decisions.clone())
    }
}

impl Flags {
    /// Ask only when it is needed: settings that are wrong in some other way must not keep old
    /// results from being drawn.
    pub fn code_page(&self) -> anyhow::Result<&'static Encoding> {
        let config = Config::load(self.config_file().as_deref())?;
        config.encoding(self.encoding.as_deref()).map_err(anyhow::Error::msg)
    }
}

impl Session<'_> {
    /// What the shared flags say about opening `class`.
    pub fn opening<'a>(&'a self, class: &'a Path, rules: Rules<'a>) -> Opening<'a> {
        Opening {
            class,
            problems: &self.flags.problems,
            guesses_problems: false,
            pattern: None,
            roster: None,
            grade_column: None,
            rules,
            out: None,
            similar: None,
            starter: &[],
            earlier_classes: &[],
            private: Vec::new(),
            reports: self.flags.report.iter().map(|(_, file)| file.clone()).collect(),
            config: &self.config,
            named_config: self.flags.config.as_deref(),
            encoding: self.encoding,
            cancel: &self.cancel,
            remarks: output::REMARKS,
        }
    }

    /// Only what exists by now can be hidden from the programs.
    pub fn isolated_engine(&self, opened: &Opened) -> anyhow::Result<Engine> {
        let engine = self.engine(&opened.problems, opened.private.iter().map(PathBuf::as_path))?;
        ensure!(
            engine.level() != Level::None || self.flags.level() == Some(Level::None),
            "students' programs would run with no isolation, free to read the answers and \
             change your files. See `judge doctor`, or accept that with --sandbox none"
        );
        Ok(engine)
    }
}
