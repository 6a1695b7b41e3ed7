//! What the problems' unit tests need on Gradescope's image, which has none of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use toml::{Table, Value};
use walkdir::WalkDir;

use crate::base::text;
use crate::language::config::{self, Config, Framework};
use crate::problem::{NODE_LIBRARIES, Package, python_libraries_in};

const FRAMEWORKS_FOLDER: &str = "frameworks";
const REQUIREMENTS_FILE: &str = "requirements.txt";

pub fn frameworks(problems: &[Arc<Package>]) -> BTreeSet<Framework> {
    let mut lines = problems.iter().flat_map(|it| it.shell_lines());
    let of_lines = lines.any(|it| it.text.contains("pytest")).then_some(Framework::Pytest);
    problems.iter().flat_map(|it| it.unit_tests.frameworks()).chain(of_lines).collect()
}

/// The arguments of `pip install`, for the copied files of the problems in `folder`.
pub fn for_pip(problems: &[Arc<Package>], copied: &[PathBuf], folder: &Path) -> Vec<String> {
    let (mut libraries, mut lists) = (BTreeSet::new(), Vec::new());
    let has_python_tests = frameworks(problems).iter().any(|it| it.language() == "python")
        || problems.iter().any(|it| it.shell_lines().next().is_some());
    for path in copied.iter().filter(|_| has_python_tests) {
        if path.ends_with(REQUIREMENTS_FILE) {
            lists.push(format!("-r{}", path.strip_prefix(folder).unwrap_or(path).display()));
        } else if path.extension().is_some_and(|it| it == "py") {
            libraries.extend(python_libraries_in(&text::utf8(&fs::read(path).unwrap_or_default())));
        }
    }
    libraries.into_iter().map(str::to_owned).chain(lists).collect()
}

/// Copies what the user's `config.toml` names for these frameworks into `folder`, and makes the copy
/// of that file there name the copies.
pub fn pack_frameworks(
    used: &BTreeSet<Framework>,
    config: &Config,
    folder: &Path,
) -> anyhow::Result<()> {
    let usual = |framework| &Config::built_in().frameworks[framework].paths;
    let mut changed = Table::new();
    for framework in used.iter().filter(|&it| config.frameworks[it].paths != *usual(it)) {
        // A folder of Python's libraries suits only the Python that they were installed for.
        let is_portable = framework.language() != "python";
        let paths =
            if is_portable { &config.frameworks[framework].paths } else { usual(framework) };
        let mut places = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let mut place = path.display().to_string();
            if !usual(framework).contains(path) {
                place =
                    format!("{FRAMEWORKS_FOLDER}/{framework}/{index}/{}", text::file_name(path));
                copy_all(path, &folder.join(&place)).with_context(|| {
                    format!(
                        "cannot pack {}, which config.toml names for {framework}",
                        path.display()
                    )
                })?;
            }
            places.push(place);
        }
        changed.insert(framework.to_string(), places.into());
    }
    if changed.is_empty() {
        return Ok(());
    }
    let file = folder.join(config::FILE_NAME);
    let mut settings: Table = toml::from_str(&text::read_settings(&file)?)?;
    for (name, places) in changed {
        match settings.get_mut("frameworks").and_then(|it| it.get_mut(&name)) {
            Some(Value::Table(table)) => _ = table.insert("paths".into(), places),
            Some(list) => *list = places,
            None => {}
        }
    }
    Ok(fs::write(file, settings.to_string())?)
}

/// Copies each `node_modules` that lies above its problem into `folder`, which is above them all.
pub fn pack_node_libraries(problems: &[Arc<Package>], folder: &Path) -> anyhow::Result<()> {
    let outside = problems.iter().filter(|it| !it.root.join(NODE_LIBRARIES).is_dir());
    let all = BTreeSet::from_iter(outside.filter_map(|it| it.node_libraries()));
    let names = text::list(all.iter().map(|it| it.display().to_string()));
    anyhow::ensure!(all.len() < 2, "only one of {names} can be packed; move each into its problem");
    all.iter().try_for_each(|it| copy_all(it, &folder.join(NODE_LIBRARIES)))
}

fn copy_all(path: &Path, copy: &Path) -> anyhow::Result<()> {
    for entry in WalkDir::new(path).follow_links(true) {
        let entry = entry?;
        let below = entry.path().strip_prefix(path)?;
        let copy: PathBuf = copy.components().chain(below.components()).collect();
        if entry.file_type().is_file() {
            fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
