//! `judge init`

use std::path::PathBuf;

use super::{Exit, output};
use crate::base::text;
use crate::report::inert;
use crate::workflow::scaffold;

/// Make a workspace with the bundled problems, and an example lab with a class to grade
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge init demo && cd demo && judge")]
pub struct Args {
    /// It is made if need be; no file in it is overwritten
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

impl Args {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        let names = text::list(scaffold::workspace(&self.folder)?);
        let folder = inert::line(&self.folder.display().to_string());
        output::print(&format!(
            "{folder} now holds {names}.\nRun `judge` there, or `judge run my_1981.cpp`.\n\
             To grade its example lab: judge grade lab/class -p lab/problems --out graded\n"
        ))?;
        Ok(Exit::Success)
    }
}
