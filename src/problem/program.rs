//! Programs as a problem or a user names them, before they are built.

use std::path::{Path, PathBuf};

pub use crate::language::config::is_header;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of the judge's own programs, by the name of its problem.
    Builtin(&'static str, Role),
    Command(Vec<String>),
    Code(Code),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Solver,
    Validator,
    Generator,
}

/// A source file, a folder of sources or an executable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code {
    pub path: PathBuf,
    /// A language's id in `config.toml`, where the extension is not to decide.
    pub language: Option<String>,
    /// The file or class to start, in a program of several.
    pub entry: Option<String>,
    /// Files from elsewhere to build it with, such as `testlib.h`. They are not compiled.
    pub support: Vec<PathBuf>,
    /// Text to replace in its sources, and with what.
    pub substitutions: Vec<(String, String)>,
    /// A folder's own `build` and `run` scripts are honoured.
    pub scripts: bool,
    /// The package that it is part of. Links in its folder may lead anywhere in that.
    pub package: Option<PathBuf>,
    pub reach: Box<super::Reach>,
    /// Macros for C and C++, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// They come before any that the judge gives it.
    pub args: Vec<String>,
    /// Set for a mutant.
    pub patch: Option<Box<Patch>>,
}

/// Another text for one of a program's own sources.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    /// Its position among them.
    pub file: usize,
    pub text: String,
}

impl Source {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self::Code(Code { path: path.into(), ..Code::default() })
    }

    pub fn is_checktestdata(&self) -> bool {
        let extension = self.path().filter(|path| !path.is_dir()).and_then(Path::extension);
        extension.is_some_and(|it| it.eq_ignore_ascii_case(crate::inputs::checktestdata::EXTENSION))
    }

    pub fn run_files(&self) -> &[(PathBuf, PathBuf)] {
        if let Self::Code(code) = self { &code.reach.run_files } else { &[] }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Code(code) => Some(&code.path),
            Self::Builtin(..) | Self::Command(_) => None,
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Builtin(name, _) => write!(f, "builtin:{name}"),
            Self::Command(words) => {
                let quoted = shlex::try_join(words.iter().map(String::as_str));
                f.write_str(&quoted.unwrap_or_else(|_| words.join(" ")))
            }
            Self::Code(code) => code.path.display().fmt(f),
        }
    }
}

/// Files that a problem builds together with each submission. They win name clashes.
#[derive(Clone, Debug, Default)]
pub struct Include {
    /// A language's id in `config.toml`; `None` serves the languages that have no entry.
    pub language: Option<String>,
    /// The name in the build folder, and the file.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// What a submission of one file is renamed to, without its extension.
    pub submission_stem: Option<String>,
    pub substitutions: Vec<(String, String)>,
}

/// A checker or an interactor.
#[derive(Clone, Debug)]
pub struct Checker {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Protocol {
    Testlib(PointScale),
    /// With `must_score`, an accepted test without `score.txt` is a judge error.
    Icpc {
        must_score: bool,
    },
    Cms,
    /// The checker is a scorer: it prints `Score = N`, and needs no answer.
    Score,
    /// As the editor cph calls a checker. Any status but 0 rejects.
    Cph,
}

/// A protocol as `problem.toml` and the flag name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ProtocolName {
    #[default]
    #[serde(alias = "Testlib")]
    Testlib,
    #[serde(alias = "ICPC")]
    Icpc,
    #[serde(alias = "CMS")]
    Cms,
    #[serde(alias = "Score")]
    Score,
}

impl ProtocolName {
    /// Refuses the programs that cannot speak it together.
    pub fn spoken_by(self, has_checker: bool, has_interactor: bool) -> Result<Protocol, String> {
        match self {
            Self::Cms if has_interactor => {
                Err("an interactor speaks testlib, icpc or score, not cms".into())
            }
            Self::Icpc | Self::Score if has_interactor && has_checker => {
                Err("under that protocol the interactor gives the verdict itself; drop `checker`"
                    .into())
            }
            Self::Testlib => Ok(Protocol::Testlib(PointScale::Unstated)),
            Self::Icpc => Ok(Protocol::Icpc { must_score: false }),
            Self::Cms => Ok(Protocol::Cms),
            Self::Score => Ok(Protocol::Score),
        }
    }
}

/// What the number in testlib's `points` means.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum PointScale {
    /// A fraction. A number over 1 puts all of the problem's points in doubt.
    Unstated,
    Fraction,
    Percent,
    /// Out of the test's own worth.
    Absolute,
    /// The problem states no worth, so the points are the score.
    Unbounded,
}

/// Reads an input on stdin and says by its exit status whether it is valid.
#[derive(Clone, Debug)]
pub struct Validator {
    pub source: Source,
    pub valid_statuses: &'static [i32],
}
