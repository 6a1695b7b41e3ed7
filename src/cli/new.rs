//! `judge new`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::json;

use super::{Exit, Flags, output};
use crate::base::{store, text};
use crate::language::config::Config;
use crate::problem::Source;
use crate::problem::scaffold::{self, Kind};
use crate::record::FORMAT;
use crate::report::{Format, inert};

/// Make a small, complete problem to edit into your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge new problems/primes --language python
  judge new guess --kind interactive --language cpp && judge verify -p guess --strict")]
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
        let is_free = self.name.symlink_metadata().is_err()
            || self.name.read_dir().is_ok_and(|mut it| it.next().is_none());
        ensure!(is_free, "{folder} already exists, so nothing was written.\nChoose another name.");
        let typed = self.language.as_deref().unwrap_or(self.kind.usual_language()).to_lowercase();
        let config = Config::load(None)?;
        // People also know a language by its extension, as in `py` and `c++`.
        let id = config.language_of(format!("a.{typed}").as_ref()).unwrap_or(&typed);
        let title = inert::line(&text::file_name(&std::path::absolute(&self.name)?));
        let files =
            scaffold::files(&title, self.kind, config.family(id)).map_err(anyhow::Error::msg)?;
        for (name, text) in &files {
            let path = self.name.join(name);
            store::replace(&path, |out| out.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
        if flags.format == Format::Json {
            let (kind, language) = (self.kind, config.family(id));
            output::print_json(&json!({
                "format": FORMAT, "path": folder, "kind": kind, "language": language, "files": names,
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
