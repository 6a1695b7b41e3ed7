//! `judge init`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use include_dir::{Dir, DirEntry, include_dir};

use super::{Exit, output};
use crate::base::{store, text};
use crate::language::config;
use crate::report::inert;

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");
static LAB: Dir = include_dir!("$CARGO_MANIFEST_DIR/lab");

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
        let mut files = Vec::new();
        collect(&PROBLEMS, &self.folder.join("problems"), &mut files);
        collect(&LAB, &self.folder.join("lab"), &mut files);
        files.retain(|(path, content)| !std::fs::read(path).is_ok_and(|held| held == *content));
        let in_the_way: Vec<_> =
            files.iter().filter(|(path, _)| path.symlink_metadata().is_ok()).collect();
        ensure!(
            in_the_way.is_empty(),
            "{} already exists with other content, so nothing was written.\nName a new folder.",
            text::list(in_the_way.iter().map(|(path, _)| path.display().to_string()))
        );
        // As comments, so that the workspace follows the defaults of later versions.
        let comment = |line: &str| {
            if line.is_empty() || line.starts_with('#') {
                format!("{line}\n")
            } else {
                format!("#{line}\n")
            }
        };
        let settings: String = config::DEFAULTS.lines().map(comment).collect();
        let settings_path = self.folder.join(config::FILE_NAME);
        if settings_path.symlink_metadata().is_err() {
            files.push((settings_path, settings.as_bytes()));
        }
        for (path, content) in files {
            store::replace(&path, |out| out.write_all(content))?;
        }
        let names = text::list(PROBLEMS.dirs().map(|folder| text::file_name(folder.path())));
        let folder = inert::line(&self.folder.display().to_string());
        output::print(&format!(
            "{folder} now holds {names}.\nRun `judge` there, or `judge run my_1981.cpp`.\n\
             To grade its example lab: judge grade lab/class -p lab/problems --out graded\n"
        ))?;
        Ok(Exit::Success)
    }
}

fn collect<'a>(folder: &'a Dir, target: &Path, files: &mut Vec<(PathBuf, &'a [u8])>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => collect(inner, target, files),
            DirEntry::File(file) => files.push((target.join(file.path()), file.contents())),
        }
    }
}
