//! The repository around a package, whose headers and links the package's programs may use.

use std::path::{Path, PathBuf};

use super::Package;
use crate::base::paths;

/// Where one of a problem's programs may take more of its source from. A student's has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    pub repository: Option<Repository>,
    /// It is the user's own, being tried out, and may use their other sources and headers.
    pub is_personal: bool,
    /// Unless it is judged as a solution, it may import the modules in its own folder.
    pub has_modules_beside: bool,
    /// Searched for a quoted include that is not beside the file which names it.
    pub include_folders: Vec<PathBuf>,
    /// Headers that the format's own tool would write: where, and their text.
    pub made_headers: Vec<(PathBuf, String)>,
    /// More sources to compile with it.
    pub linked: Vec<PathBuf>,
    /// For a generator or a validator to read where it runs: the name there, and the file.
    pub run_files: Vec<(PathBuf, PathBuf)>,
}

/// Its folder, with no link in the path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository(PathBuf);

impl Repository {
    /// A zip, and a package in no repository, stand alone.
    pub fn around(package: &Package) -> Option<Self> {
        let root = paths::real(&package.root).ok()?;
        let nearest_with = |marker: &str| root.ancestors().find(|it| it.join(marker).exists());
        let found = nearest_with(".git").or_else(|| nearest_with("contest.yaml")).or_else(|| {
            nearest_with("common").filter(|_| package.format == super::library_checker::FORMAT)
        });
        Some(Self(found.filter(|_| package.unpacked.is_none()).unwrap_or(&root).to_owned()))
    }

    /// Hidden files are out of reach: `.git` and its like hold secrets, and no headers.
    pub fn holds(&self, real_path: &Path) -> bool {
        let is_plain = |part: &std::ffi::OsStr| !part.as_encoded_bytes().starts_with(b".");
        real_path.strip_prefix(&self.0).is_ok_and(|inside| inside.iter().all(is_plain))
    }
}

impl Reach {
    pub fn of(package: &Package) -> Self {
        Self { repository: Repository::around(package), ..Self::default() }
    }

    pub fn holds(&self, real_path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|it| it.holds(real_path))
    }
}
