//! Turns what a user typed for a program into its source.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use crate::base::text;
use crate::compile::cargo;
use crate::inputs::solvers;
use crate::language::config::Config;
use crate::problem::{self, Code, Reach, Role, Source};

/// How the user's own programs are built.
pub struct OwnPrograms<'a> {
    pub config: &'a Config,
    /// The submission's, where its extension is not to decide.
    pub language: Option<&'a str>,
    pub include_folders: &'a [PathBuf],
    pub defines: &'a [String],
}

impl OwnPrograms<'_> {
    pub fn submission(&self, path: &Path) -> anyhow::Result<Source> {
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
            language: self.language.map(str::to_owned),
            defines: self.defines.to_vec(),
            ..self.own_code(&path)?
        }))
    }

    fn own_code(&self, path: &Path) -> anyhow::Result<Code> {
        if let Some(folder) = self.include_folders.iter().find(|it| !it.is_dir()) {
            bail!("-I needs a folder, but {} is none", folder.display());
        }
        let language = self
            .language
            .or(self.config.language_of(path))
            .and_then(|id| self.config.languages.get(id));
        let lasting =
            language.into_iter().chain(self.config.languages.get("cpp").filter(|_| path.is_dir()));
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
    pub fn program(&self, written: &str, role: Role) -> anyhow::Result<Source> {
        if let Some(builtin) = written.strip_prefix("builtin:") {
            return Ok(Source::Builtin(
                solvers::named(builtin).map_err(anyhow::Error::msg)?.name,
                role,
            ));
        }
        let words =
            if Path::new(written).exists() { vec![written.to_owned()] } else { words_of(written)? };
        let path = Path::new(&words[0]);
        let is_source = path.is_dir() || path.is_file() && self.config.language_of(path).is_some();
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
        let mut code = Code { args: words[1..].to_vec(), ..self.own_code(path)? };
        // Such a program often includes a testlib.h that lies beside it, which no real judge will miss.
        let beside = Path::new(".").join(path).with_file_name("").read_dir().into_iter().flatten();
        let headers =
            beside.flatten().map(|entry| entry.path()).filter(|it| problem::is_header(it));
        code.support = headers.filter(|header| header.is_file()).collect();
        code.support.sort();
        if role == Role::Solver && matches!(self.config.language_of(path), Some("c" | "cpp")) {
            code.defines = self.defines.to_vec();
        }
        Ok(Source::Code(code))
    }
}

/// At least one.
pub fn words_of(line: &str) -> anyhow::Result<Vec<String>> {
    let words =
        shlex::split(line).ok_or_else(|| anyhow!("a quote is not closed in the command {line}"))?;
    ensure!(!words.is_empty(), "the command is empty");
    Ok(words)
}
