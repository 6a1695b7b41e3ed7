//! Which files a run may read.
//!
//! The kernel's mechanisms can only allow. So a granted folder with something hidden below it is
//! carved: its other entries are granted one by one.

use crate::base::paths;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// What programs and libraries of the host need. `/usr/src`, `/opt` and most of `/etc` are left
/// out, as people keep their own work there.
const SYSTEM_PATHS: &[&str] =
    &["/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store"];
const SYSTEM_PREFIXES: &[&str] = &["/usr", "/usr/local"];
const PREFIX_FOLDERS: &[&str] =
    &["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];
const ETC_NAME_STARTS: &[&str] =
    &["alternatives", "ld.so.", "ld-musl", "java", "mono", "crypto-policies"];
const MOST_LINKS_FOLLOWED: u32 = 40;
const MOST_BUILT_FILES_WATCHED: usize = 1000;

/// The paths that every run is given or denied.
#[derive(Clone, Debug, Default)]
pub struct Exposure {
    pub readable: Vec<PathBuf>,
    /// The real path of the folder in which programs are built and kept.
    pub builds: Option<PathBuf>,
    hidden: BTreeSet<PathBuf>,
}

impl Exposure {
    /// Keeps `path` out of any granted folder above it. A grant of the path itself, or of something
    /// below it, still holds.
    pub fn hide(&mut self, path: &Path) {
        self.hidden.extend(paths::real(path));
    }

    /// Like [`Self::hide`], but cheap for many files that share few folders.
    pub fn hide_files<'a>(&mut self, files: impl IntoIterator<Item = &'a Path>) {
        let mut real_folders = BTreeMap::new();
        for file in files {
            match (file.parent(), file.file_name()) {
                (Some(folder), Some(name)) if !file.is_symlink() => {
                    let real = real_folders
                        .entry(folder.as_os_str())
                        .or_insert_with(|| paths::real(folder).ok());
                    self.hidden.extend(real.as_ref().map(|folder| folder.join(name)));
                }
                _ => self.hide(file),
            }
        }
    }

    pub fn hides(&self, real_path: &Path) -> bool {
        self.hidden.contains(real_path)
    }

    fn hides_below(&self, folder: &Path) -> bool {
        let mut after = self.hidden.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.next().is_some_and(|path| path.starts_with(folder))
    }

    /// What every run is granted.
    pub(super) fn common_grants(&self) -> Plan {
        let mut paths: Vec<PathBuf> = SYSTEM_PATHS.iter().map(PathBuf::from).collect();
        for prefix in SYSTEM_PREFIXES {
            paths.extend(PREFIX_FOLDERS.iter().map(|name| Path::new(prefix).join(name)));
        }
        let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
        paths.extend(etc.map(|entry| entry.path()).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            ETC_NAME_STARTS.iter().any(|start| name.starts_with(start))
        }));
        let mut plan = Plan::default();
        paths.iter().for_each(|path| plan.grant(path, self));
        self.readable.iter().for_each(|path| plan.grant_files(path, self));
        plan
    }
}

/// Grants in the making, as real paths.
#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    open: BTreeSet<PathBuf>,
    carved: BTreeSet<PathBuf>,
    passages: BTreeSet<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
    has_user_folders: bool,
    built: Vec<(PathBuf, u64)>,
}

impl Plan {
    /// Grants a build, or something that the user named.
    pub fn grant_files(&mut self, path: &Path, exposure: &Exposure) {
        self.grant(path, exposure);
        if exposure.builds.as_ref().is_some_and(|builds| path.starts_with(builds)) {
            let inside = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter().flatten();
            let files = [path.to_path_buf()].into_iter().chain(inside.map(|it| it.into_path()));
            let numbered = files.map(|file| (inode(&file).unwrap_or_default(), file));
            self.built.extend(numbered.map(|(n, file)| (file, n)).take(MOST_BUILT_FILES_WATCHED));
        } else {
            self.has_user_folders |= path.exists() && !path.is_file();
        }
    }

    pub fn grant(&mut self, path: &Path, exposure: &Exposure) {
        let mut links_left = MOST_LINKS_FOLLOWED;
        let real = std::path::absolute(path).ok().and_then(|p| self.follow(&p, &mut links_left));
        if let Some(real) = real {
            self.carve(real, exposure);
        }
    }

    /// Resolves `path`, keeping each link on the way so that the same path works inside.
    fn follow(&mut self, path: &Path, links_left: &mut u32) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                self.passages.insert(real.clone());
                real.pop();
                continue;
            }
            real.push(component);
            if fs::symlink_metadata(&real).ok()?.is_symlink() {
                *links_left = links_left.checked_sub(1)?;
                let target = fs::read_link(&real).ok()?;
                let resolved = self.follow(&real.parent()?.join(&target), links_left)?;
                self.links.insert(std::mem::replace(&mut real, resolved), target);
            }
        }
        Some(real)
    }

    fn carve(&mut self, real: PathBuf, exposure: &Exposure) {
        if !exposure.hides_below(&real) {
            self.open.insert(real);
            return;
        }
        for entry in fs::read_dir(&real).into_iter().flatten().flatten() {
            let path = entry.path();
            if let Ok(target) = fs::read_link(&path) {
                self.links.insert(path, target);
            } else if !exposure.hides(&path) {
                self.carve(path, exposure);
            }
        }
        self.carved.insert(real);
    }

    pub fn finish(self) -> View {
        let is_outermost =
            |path: &&PathBuf| !path.ancestors().skip(1).any(|p| self.open.contains(p));
        let grants = Grants {
            open: self.open.iter().filter(is_outermost).map(OsString::from).collect(),
            carved: self.carved.iter().filter(is_outermost).map(OsString::from).collect(),
            passages: self.passages.iter().filter(is_outermost).map(OsString::from).collect(),
            links: (self.links.iter())
                .filter(|(link, _)| is_outermost(link))
                .map(|(link, target)| (link.into(), target.into()))
                .collect(),
            has_user_folders: self.has_user_folders,
        };
        View { grants: Arc::new(grants), built: self.built.into() }
    }
}

fn inode(path: &Path) -> Option<u64> {
    fs::symlink_metadata(path).ok().map(|metadata| metadata.ino())
}

/// The files that one program may read and execute. Equal views share slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub(super) grants: Arc<Grants>,
    /// Each file of the builds in it, with its inode.
    built: Arc<[(PathBuf, u64)]>,
}

impl View {
    /// Whether its builds are still there, as a disk cleaner may take them at any time.
    pub fn is_intact(&self) -> bool {
        self.built.iter().all(|(file, number)| inode(file) == Some(*number))
    }
}

/// Paths travel as `OsString`, which serialises whatever their bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grants {
    pub open: Vec<OsString>,
    /// Folders that may be listed, though only some of their entries are open.
    pub carved: Vec<OsString>,
    /// Folders that a granted path enters and leaves again by `..`.
    pub passages: Vec<OsString>,
    pub links: Vec<(OsString, OsString)>,
    /// Unlike a toolchain or a build, a folder of the user's may hold a socket or pipe of the host.
    pub has_user_folders: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_path_is_carved_out_of_a_grant_above_it() {
        let temp = tempfile::tempdir().unwrap();
        let root = temp.path().canonicalize().unwrap();
        for folder in ["app/problems/a", "app/problems-old", "lib"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("lib", root.join("link")).unwrap();
        let mut exposure = Exposure::default();
        exposure.hide(&root.join("app/problems"));

        let mut plan = Plan::default();
        plan.grant(&root, &exposure);
        let grants = plan.finish().grants;
        assert_eq!(grants.open, [root.join("app/problems-old"), root.join("lib")]);
        assert_eq!(grants.links, [(root.join("link").into(), "lib".into())]);
    }
}
