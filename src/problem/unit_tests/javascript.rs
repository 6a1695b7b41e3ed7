//! Tells the framework of a JavaScript test file, and finds the teacher's files that go with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::UnitFile;
use crate::base::text;
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, tokens};
use crate::problem::Package;
use crate::problem::workspace::{Placed, placed};

pub const NODE_LIBRARIES: &str = "node_modules";
const OTHER_RUNNERS: [&str; 5] = ["vitest", "mocha", "ava", "tape", "jasmine"];
const TEST_FUNCTIONS: [&str; 6] = ["test", "it", "describe", "xtest", "xit", "xdescribe"];

pub fn is_javascript(name: &Path) -> bool {
    name.extension().is_some_and(|it| ["js", "cjs", "mjs", "jsx"].iter().any(|own| it == *own))
}

/// Whether Jest or Babel takes its settings from a file of this name.
pub fn is_javascript_settings(file_name: &str) -> bool {
    ["jest.config.", "jest.setup.", "babel.config.", ".babelrc"]
        .iter()
        .any(|it| file_name.starts_with(it))
}

/// Its framework, and whether it holds tests.
pub(super) fn classify(name: &Path, source: &str) -> Result<(Framework, bool), String> {
    let all = Vec::from_iter(tokens(source, Config::built_in().syntax_of_language("javascript")));
    let imports = |module: &str| {
        all.windows(3).any(|it| {
            let is_named =
                it[2].kind == Kind::String && it[2].text.trim_matches(['"', '\'']) == module;
            is_named && (it[0].text == "require" || it[1].text == "from")
        })
    };
    if let Some(runner) = OTHER_RUNNERS.iter().find(|it| imports(it)) {
        let name = name.display();
        return Err(format!("{name} is for {runner}, and the judge runs only node:test and Jest"));
    }
    if imports("node:test") {
        return Ok((Framework::Node, true));
    }
    let has_tests = all.iter().enumerate().any(|(at, token)| {
        TEST_FUNCTIONS.contains(&token.text)
            && all[..at].last().is_none_or(|it| it.text != ".")
            && all.get(at + 1).is_some_and(|it| it.text == "(" || it.text == ".")
    });
    Ok((Framework::Jest, has_tests))
}

/// The snapshots of a test file, which are as secret as it is.
pub(super) fn snapshots(path: &Path) -> Option<PathBuf> {
    let name = format!("__snapshots__/{}.snap", text::file_name(path));
    Some(path.with_file_name(name)).filter(|it| it.is_file())
}

/// Gives the settings that lie between the test files and the problem's folder.
pub(super) fn settle(root: &Path, files: &mut [UnitFile]) -> Result<Vec<Placed>, String> {
    super::settle_companions(files)?;
    let folders = files.iter().flat_map(|it| it.path.ancestors().skip(1));
    let folders = BTreeSet::from_iter(folders.filter(|it| it.starts_with(root)));
    let entries = folders.into_iter().flat_map(Path::read_dir).flatten().flatten();
    let is_settings = |path: &PathBuf| {
        path.ends_with("package.json") || is_javascript_settings(&text::file_name(path))
    };
    let paths = BTreeSet::from_iter(entries.map(|it| it.path()).filter(is_settings));
    Ok(paths.into_iter().map(|it| placed(root, it)).collect())
}

impl Package {
    /// The teacher's `node_modules`: in the problem's folder, or else the nearest above it.
    pub fn node_libraries(&self) -> Option<PathBuf> {
        let root = crate::base::paths::real(&self.root).ok()?;
        let folders = root.ancestors().map(|it| it.join(NODE_LIBRARIES));
        folders.filter(|_| self.unit_tests.language() == Some("javascript")).find(|it| it.is_dir())
    }
}
