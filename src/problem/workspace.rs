//! What a problem says of the folder that its tests run in: the files that it gives, and those
//! that it never takes from a student.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::loader::PackageDir;
use super::settings::{ATTACHMENT_FOLDERS, file_in};
use super::{Package, TestPattern, plain};
use crate::base::{paths, text};

pub(super) const DEFAULT_MODULE: &str = "solution";
/// In Maven's and Gradle's layout.
const TEST_SOURCES: &str = "src/test/java";
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A file's path in the workspace, and where it lies.
pub type Placed = (PathBuf, PathBuf);

#[derive(Debug, Default)]
pub struct WorkspaceRules {
    /// The second name of a main file, such as `bank` or `shop.cart`.
    pub module: String,
    /// They are among the files of every run too.
    pub libraries: Vec<Placed>,
    /// What students were given.
    pub starter: Vec<Placed>,
    pub removed: Vec<TestPattern>,
    /// The files in `src/test/resources`, beside tests in Maven's layout.
    pub test_resources: Vec<Placed>,
    /// The names of the files that the reference's tests create, once those are known.
    pub created: OnceLock<Vec<TestPattern>>,
}

impl Package {
    /// Whether its tests run in the student's whole folder, rather than start one program.
    pub fn takes_projects(&self) -> bool {
        !self.unit_tests.files.is_empty() || self.shell_lines().next().is_some()
    }

    /// Whether `remove` names the file at this path of a student's folder, at any depth.
    pub fn removes(&self, name: &Path) -> bool {
        let ends = (0..name.iter().count()).map(|at| PathBuf::from_iter(name.iter().skip(at)));
        let mut ends = ends.take_while(|_| !self.workspace.removed.is_empty());
        ends.any(|end| self.workspace.removed.iter().any(|it| it.matches(&end.to_string_lossy())))
    }

    /// The data on disk that its runs are given.
    pub fn shared_files(&self) -> impl Iterator<Item = &Placed> {
        self.running.files.iter().chain(&self.workspace.test_resources)
    }

    /// The paths of all the files that it lays over a student's folder.
    pub fn teachers_files(&self) -> impl Iterator<Item = &Path> {
        let graders = self.building.includes.iter().flat_map(|it| &it.files);
        let placed = graders.chain(self.shared_files());
        let tests = self.unit_tests.files.iter().map(|it| Path::new(&it.name));
        placed.map(|it| it.0.as_path()).chain(tests)
    }

    /// A resource may hold a hidden test's answers, so it is shown only with a test that names it.
    pub fn shows_resource(&self, name: &Path) -> bool {
        let (tests, name) = (&self.unit_tests.files, text::file_name(name));
        let is_named = |is_visible: bool| {
            tests.iter().any(|it| it.visible == is_visible && it.outline.quoted.contains(&name))
        };
        is_named(true)
            || tests.iter().all(|it| it.visible)
            || name.ends_with(".properties") && !is_named(false)
    }
}

/// The name by which graders and unit tests know a submission.
pub(super) fn module(stated: Option<&str>) -> Result<String, String> {
    let written = stated.unwrap_or(DEFAULT_MODULE);
    let name = written.strip_suffix(".py").unwrap_or(written);
    let is_word = |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
    let config = crate::language::config::Config::built_in();
    let is_file = config.language_of(name.as_ref()).is_some() || super::is_header(name.as_ref());
    if is_file || !name.split('.').all(is_word) {
        return Err(format!("`module` must be a plain name such as \"bank\", not {written:?}"));
    }
    Ok(name.to_owned())
}

pub(super) fn placed(root: &Path, path: PathBuf) -> Placed {
    (path.strip_prefix(root).unwrap_or(&path).components().collect(), path)
}

/// The file that `name` names, or all those in the folder.
pub(super) fn files_at(dir: &PackageDir, key: &str, name: &str) -> Result<Vec<Placed>, String> {
    let named = file_in(&dir.root, key, name)?;
    if !named.is_dir() {
        return Ok(vec![placed(&dir.root, named)]);
    }
    let files = dir.files(&named).map_err(|it| format!("`{key}`: {} {}", it.file, it.message))?;
    Ok(files.into_iter().map(|(_, path)| placed(&dir.root, path)).collect())
}

/// The files that the patterns name, each once and in their order. Of those that a folder or a
/// wildcard brings, only the ones that `is_meant`, and never a solution or a starter's file.
pub(super) fn matching(
    problem: &Package,
    key: &str,
    patterns: &[String],
    is_meant: fn(&Path) -> bool,
) -> Result<Vec<Placed>, String> {
    let (root, mut all) = (&problem.root, Vec::new());
    for written in patterns {
        let pattern = written.replace('\\', "/");
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let is_literal = root.join(pattern).exists() || !pattern.contains(WILDCARDS);
        let parts = pattern.split('/').take_while(|it| is_literal || !it.contains(WILDCARDS));
        let start = file_in(root, key, &parts.collect::<Vec<_>>().join("/"))?;
        if start.is_file() {
            all.push(placed(root, start));
            continue;
        }
        let glob = if is_literal { "**" } else { pattern };
        let glob = GlobBuilder::new(glob).literal_separator(true).build();
        let glob = glob.map_err(|why| format!("`{key}`: {why}"))?.compile_matcher();
        let is_deep = is_literal || pattern.contains("**");
        let walk = WalkDir::new(&start).sort_by_file_name().min_depth(1);
        let walk = if is_deep { walk } else { walk.max_depth(pattern.split('/').count()) };
        let is_entered = |path: &Path| {
            let is_solutions = path.parent() == Some(root) && plain::holds_solutions(path);
            !paths::is_clutter_or_backup(path) && !is_solutions
        };
        let found = walk.into_iter().filter_entry(|it| is_entered(it.path())).flatten();
        let found = found.map(|it| placed(root, it.into_path())).filter(|file @ (name, path)| {
            glob.is_match(name)
                && is_meant(name)
                && path.is_file()
                && paths::lies_in(path, root)
                && (start != *root || !problem.workspace.starter.contains(file))
        });
        let before = all.len();
        all.extend(found);
        if all.len() == before {
            return Err(format!("`{key}` names {written}, which matches no file"));
        }
    }
    let mut seen = BTreeSet::new();
    all.retain(|(name, _)| seen.insert(name.clone()));
    Ok(all)
}

/// The attachments, which are the starter unless `problem.toml` names another.
pub(super) fn attachments(problem: &Package) -> Vec<Placed> {
    let folders = ATTACHMENT_FOLDERS.iter().filter(|it| problem.root.join(it).is_dir());
    let files = |name: &&str| files_at(&PackageDir::of(problem).ok()?, "starter", name).ok();
    folders.filter_map(files).flatten().collect()
}

/// The folder that holds `src/main` or `src/test`, for a file in Maven's or Gradle's layout.
pub fn maven_module(name: &Path) -> Option<&Path> {
    let is_set = |it: &&Path| it.ends_with("src/main") || it.ends_with("src/test");
    name.ancestors().skip(1).filter(is_set).last()?.ancestors().nth(2)
}

pub(super) fn test_resources(dir: &PackageDir, tests: &[Placed]) -> Result<Vec<Placed>, String> {
    let folders = tests.iter().filter_map(|(name, _)| {
        let sources = maven_module(name)?.join(TEST_SOURCES);
        name.starts_with(&sources).then(|| sources.with_file_name("resources"))
    });
    let mut files = Vec::new();
    for folder in BTreeSet::from_iter(folders).iter().filter(|it| dir.root.join(it).is_dir()) {
        files.extend(files_at(dir, "unit_tests", &folder.to_string_lossy())?);
    }
    Ok(files)
}

pub(super) fn removed(written: &[String]) -> Result<Vec<TestPattern>, String> {
    let read = |written: &String| {
        let pattern = written.replace('\\', "/");
        let pattern = pattern.trim_start_matches("./");
        let mut parts = Path::new(pattern).components();
        if pattern.is_empty() || !parts.all(|it| matches!(it, Component::Normal(_))) {
            return Err(format!(
                "`remove` names {written:?}, which is no path in a student's folder"
            ));
        }
        pattern.parse().map_err(|why| format!("`remove`: {why}"))
    };
    written.iter().map(read).collect()
}
