//! Writes the files that a user starts from, and overwrites none.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use include_dir::{Dir, DirEntry, include_dir};

use crate::base::{store, text};
use crate::language::config::{self, Config};
use crate::problem::scaffold::{self, Kind};

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");
static LAB: Dir = include_dir!("$CARGO_MANIFEST_DIR/lab");

/// Makes a small, complete problem. Gives its language and the names of its files.
pub fn problem(
    folder: &Path,
    kind: Kind,
    language: Option<&str>,
) -> anyhow::Result<(String, Vec<String>)> {
    let is_free = folder.symlink_metadata().is_err()
        || folder.read_dir().is_ok_and(|mut it| it.next().is_none());
    ensure!(
        is_free,
        "{} already exists, so nothing was written.\nChoose another name.",
        folder.display()
    );
    let (typed, config) =
        (language.unwrap_or(kind.usual_language()).to_lowercase(), Config::load(None)?);
    // People also know a language by its extension, as in `py` and `c++`.
    let language =
        config.family(config.language_of(format!("a.{typed}").as_ref()).unwrap_or(&typed));
    let title = text::file_name(&std::path::absolute(folder)?).replace(char::is_control, " ");
    let files = scaffold::files(&title, kind, language).map_err(anyhow::Error::msg)?;
    for (name, text) in &files {
        store::replace(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
    }
    Ok((language.to_owned(), files.into_iter().map(|(name, _)| name).collect()))
}

/// Writes the bundled problems and the example lab. Gives the problems' names.
pub fn workspace(folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut files = Vec::new();
    collect(&PROBLEMS, &folder.join("problems"), &mut files);
    collect(&LAB, &folder.join("lab"), &mut files);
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
    let settings_path = folder.join(config::FILE_NAME);
    if settings_path.symlink_metadata().is_err() {
        files.push((settings_path, settings.as_bytes()));
    }
    for (path, content) in files {
        store::replace(&path, |out| out.write_all(content))?;
    }
    Ok(PROBLEMS.dirs().map(|it| text::file_name(it.path())).collect())
}

fn collect<'a>(folder: &'a Dir, target: &Path, files: &mut Vec<(PathBuf, &'a [u8])>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => collect(inner, target, files),
            DirEntry::File(file) => files.push((target.join(file.path()), file.contents())),
        }
    }
}
