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
