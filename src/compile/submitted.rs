//! A program's files, for a checker that may look at them.

use std::path::PathBuf;

use walkdir::WalkDir;

use super::Program;
use crate::base::{paths, text};

impl Program {
    /// Its sources under the user's names, and what was built from them: each name, and the file.
    /// None is hidden, so none can pass for the settings of an interpreter.
    pub fn files_as_submitted(&self) -> Vec<(PathBuf, PathBuf)> {
        let named = self.named_files.iter().filter(|it| it.is_file());
        let mut files: Vec<_> = named.map(|it| (text::file_name(it).into(), it.clone())).collect();
        if let Some(folder) = self.lease.as_ref().map(|it| it.files()).filter(|_| files.is_empty())
        {
            let entries = WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
            for path in entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()) {
                let name = path.strip_prefix(&folder).unwrap_or(&path);
                let renamed = self.renames.iter().find(|(ours, _)| name.as_os_str() == &**ours);
                let name = renamed.map_or(name.to_owned(), |(_, theirs)| theirs.into());
                files.push((name, path));
            }
        }
        files.retain(|(name, _): &(PathBuf, _)| {
            !name.iter().any(|it| paths::is_clutter(it.as_ref()))
        });
        files
    }
}
