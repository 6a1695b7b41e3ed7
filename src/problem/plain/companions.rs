//! The files that a test may have beside its input: `1.args`, `1.exit` and the folder `1.files`.

use std::path::{Path, PathBuf};

use super::naming::{self, Naming};
use crate::base::finding::{Finding, FindingCode};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Package, Test, arguments};

/// Of the empty file that lies beside a test while the judge saves it.
pub const UNFINISHED_EXTENSION: &str = "unfinished";

/// How the input of the same test would be named, if `relative` is such a file or folder.
pub fn classify(relative: &str, is_folder: bool) -> Option<Naming> {
    let (stem, extension) = relative.rsplit_once('.')?;
    let kinds = if is_folder { &["files"][..] } else { &["args", "exit", UNFINISHED_EXTENSION] };
    let is_companion = kinds.iter().any(|kind| kind.eq_ignore_ascii_case(extension));
    is_companion.then(|| naming::classify(&format!("{stem}.in")))?
}

pub fn apply(problem: &mut Package, test: &mut Test, companions: Vec<PathBuf>) {
    for path in &companions {
        if let Err(finding) = read(problem, test, path) {
            problem.report(*finding);
        }
    }
    test.companions = companions;
}

fn read(problem: &Package, test: &mut Test, path: &Path) -> Loaded<()> {
    let bad =
        |message: String, hint| Finding::hint(FindingCode::BadSettings.at(path, message), hint);
    match loader::extension(path).to_lowercase().as_str() {
        UNFINISHED_EXTENSION => {
            let message = format!("the judge was stopped while it saved test {}", test.name);
            return Err(FindingCode::UnfinishedTest.at(path, message).into());
        }
        "files" => test.files = PackageDir::of(problem)?.files(path)?,
        "exit" => {
            let status = loader::read(path)?.parse();
            test.exit_status = Some(status.map_err(|it| bad(it, "Put only that in the file."))?);
        }
        _ => {
            let hint = "Write the arguments as you would in a shell. Inside straight quotes, any character stands for itself.";
            test.program_args =
                arguments::split(&loader::read(path)?).map_err(|it| bad(it, hint))?;
        }
    }
    Ok(())
}

/// A script or settings in the folder of one test say how to run it, which would be lost.
pub fn unread_settings(problem: &Package) -> Option<Finding> {
    let is_unread = |path: &PathBuf| {
        matches!(loader::extension(path), "sh" | "yml" | "yaml")
            || ["cmd", "args", "params"].iter().any(|it| path.ends_with(it))
    };
    let mut tests = problem
        .tests
        .iter()
        .filter(|it| problem.is_plain() && it.starts_program() && !it.has_table);
    tests.find_map(|test| {
        let folder = test
            .input
            .path
            .parent()
            .filter(|it| it.ends_with(&test.name) && *it != problem.root)?;
        let has_name = test.input.path.file_stem() == folder.file_name();
        let unread =
            crate::base::paths::listing(folder).filter(|it| !has_name && is_unread(it)).min()?;
        let message = format!(
            "this file of test {} is not read, so the test would not run as meant",
            test.name
        );
        let hint = "Give the test a [[tests]] table that says the same, or remove the file.";
        Some(FindingCode::Unsupported.at(&unread, message).hint(hint))
    })
}
