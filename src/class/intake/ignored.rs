//! The files and folders among people's work that are never read, and count toward no limit.

use super::lms;
use super::names::{self, Names};
use crate::base::archive::Treatment;
use crate::base::paths;
use crate::compile::sources::member::FolderFile;
use crate::language::config::Config;

const ENVIRONMENT_MARKER: &str = "pyvenv.cfg";
const CACHE_MARKER: &str = "CACHEDIR.TAG";
/// Beginners keep their programs in a virtual environment's folder, so only these are ignored there.
const ENVIRONMENT_FOLDERS: [&str; 6] = ["bin", "scripts", "lib", "lib64", "include", "share"];

/// Whether it is a file by which a tool marks a folder as its own.
pub fn is_marker(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|it| [ENVIRONMENT_MARKER, CACHE_MARKER].contains(&it))
}

/// An ignored folder is still listed by name, as are the files directly in it, so that a student
/// who put work there gets no zero. `exists` tells whether there is a file at a path.
pub fn treatment(name: &str, exists: impl Fn(&str) -> bool) -> Treatment {
    let mut start = 0;
    for part in name.split_terminator('/') {
        let (folder, end) = (&name[..start], start + part.len());
        let rest = name.get(end + 1..);
        start = end + 1;
        // A lone dot often stands in for a missing surname.
        if lms::is_owners_name(part, rest.is_some()) {
            continue;
        }
        if paths::is_system_name(part) || part.starts_with("._") || part == ".DS_Store" {
            return Treatment::Drop;
        }
        let has = |marker| exists(&format!("{folder}{marker}"));
        if part.starts_with('.')
            || paths::is_library_name(part)
            || ENVIRONMENT_FOLDERS.contains(&&*part.to_lowercase()) && has(ENVIRONMENT_MARKER)
            || !folder.is_empty() && has(CACHE_MARKER)
        {
            let is_file_in_it = rest.is_some_and(|it| it.contains('.') && !it.contains('/'));
            return Treatment::ListAs(if is_file_in_it { name.len() } else { end });
        }
    }
    Treatment::Take
}

/// Within one student's work, what lies deep in a build tool's folder such as `target` is ignored
/// too, unless it bears a problem's name.
pub fn generated(name: &str, config: &Config, names: &Names) -> Treatment {
    let is_problem = |name: &str| names.exactly(name).is_some();
    let (folders, file) = name.rsplit_once('/').unwrap_or_default();
    let is_generated = |&end: &usize| {
        let inside = format!("{}/_", &name[..end]);
        FolderFile::new(inside.as_ref(), inside.as_ref(), config).is_scaffolding(is_problem)
    };
    let end = folders.match_indices('/').map(|(at, _)| at).find(is_generated);
    end.filter(|_| !is_problem(names::stem(file))).map_or(Treatment::Take, Treatment::ListAs)
}
