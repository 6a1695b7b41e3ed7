//! Where a path really leads, and what systems, tools and editors leave among people's work.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::base::text;

const SYSTEM_NAMES: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
const LIBRARY_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];
/// A build cache or a virtual environment holds one of these, whatever it is called.
const TOOL_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const BACKUP_ENDS: [&str; 9] =
    ["~", ".swp", ".swo", ".swx", ".tmp", ".bak", ".orig", "___jb_tmp___", "___jb_old___"];

/// The absolute path of something that exists, with no link in it. An empty path is the current
/// folder, as it is the parent of a bare name.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }.canonicalize()
}

/// Like [`real`], but a link keeps its own name: only the folder above is resolved.
pub fn real_place(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(real(folder)?.join(name)),
        _ => real(path),
    }
}

/// Like [`real`], for a path that need not exist: where a file would be that was written there.
pub fn destination(path: &Path) -> PathBuf {
    real(path).unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (Some(folder), Some(Component::ParentDir)) => {
            let mut above = destination(folder);
            above.pop();
            above
        }
        (Some(folder), Some(name)) => {
            let place = destination(folder).join(name);
            real(&place).unwrap_or(place)
        }
        _ => path.to_owned(),
    })
}

/// Whether `path` is `folder` or leads below it. Neither need exist.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    destination(path).starts_with(destination(folder))
}

/// Whether both lead to one place. Neither need exist.
pub fn is_same(a: &Path, b: &Path) -> bool {
    destination(a) == destination(b)
}

/// What a folder holds, in no order; nothing if it cannot be read.
pub fn listing(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn is_system_name(name: &str) -> bool {
    SYSTEM_NAMES.contains(&name)
}

/// It is hidden, or the system made it.
pub fn is_clutter(path: &Path) -> bool {
    let name = text::file_name(path);
    name.starts_with('.') || is_system_name(&name)
}

/// Clutter, or an editor's copy of a file.
pub fn is_clutter_or_backup(path: &Path) -> bool {
    let name = text::file_name(path);
    is_clutter(path) || name.starts_with('#') || BACKUP_ENDS.iter().any(|end| name.ends_with(end))
}

/// Whether the system made it, or a folder above it, going by a name such as an archive has.
pub fn is_below_system_name(name: &str) -> bool {
    name.split('/').any(is_system_name)
}

/// A folder of other people's code.
pub fn is_library_name(name: &str) -> bool {
    LIBRARY_FOLDERS.contains(&name)
}

pub fn is_made_by_tool(folder: &Path) -> bool {
    TOOL_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_lies_where_its_links_and_dots_lead_whether_it_exists_or_not() {
        let temp = tempfile::tempdir().unwrap();
        let at = |name: &str| temp.path().join(name);
        std::fs::create_dir_all(at("class/s1")).unwrap();
        std::os::unix::fs::symlink(at("class/s1"), at("link")).unwrap();
        std::os::unix::fs::symlink(at("."), at("class/out")).unwrap();
        for inside in ["class", "class/new/deep", "link/new", "link/../new", "new/../link/x"] {
            assert!(lies_in(&at(inside), &at("class")), "{inside}");
        }
        for outside in ["classes", "class/out/new", "class/new/../../x", "class/.."] {
            assert!(!lies_in(&at(outside), &at("class")), "{outside}");
        }
        assert!(is_same(&at("link/new"), &at("class/s1/new")));
        assert!(!is_same(&at("one"), &at("another")));
        assert_eq!(real_place(&at("link")).unwrap(), real(temp.path()).unwrap().join("link"));
    }
}
