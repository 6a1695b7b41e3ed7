//! `judge new`

use std::path::PathBuf;

use serde_json::json;

use super::{Exit, Flags, flags, output};
use crate::problem::Source;
use crate::problem::scaffold::Kind;
use crate::record::FORMAT;
use crate::report::{Format, inert};
use crate::workflow::scaffold;

/// Make a small, complete problem to edit into your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge new problems/primes --language python
  judge new guess --kind interactive --language cpp && judge verify -p guess --strict")]
#[command(arg = flags::table_or_json())]
pub struct Args {
    /// The problem's folder, which must be new or empty
    name: PathBuf,
    /// The language of its solutions, and of its checker or interactor [default: c, or python for
    /// unit tests]
    #[arg(short, long, value_name = "ID")]
    language: Option<String>,
    /// How a submission is judged
    #[arg(long, value_enum, default_value = "batch", ignore_case = true)]
    kind: Kind,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let folder = self.name.display().to_string();
        let (language, names) = scaffold::problem(&self.name, self.kind, self.language.as_deref())?;
        if flags.format == Format::Json {
            output::print_json(&json!({
                "format": FORMAT, "path": folder, "kind": self.kind, "language": language, "files": names,
            }))?;
        } else {
            let verify = ["judge", "verify", "--strict", "-p", &folder].map(String::from);
            output::print(&format!(
                "{} now holds:\n  {}\nEdit them, and check your work with `{}`.\n",
                inert::line(&folder),
                names.join("\n  "),
                inert::line(&Source::Command(verify.into()).to_string()),
            ))?;
        }
        Ok(Exit::Success)
    }
}
