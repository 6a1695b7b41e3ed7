//! Writes a problem's folder whole, and never over anything. One that is there only gains new samples.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use super::task::{Sample, Task};
use crate::base::text;
use crate::workflow::save::Place;

const STATEMENT: &str = "statement.md";
/// Holds the time at which the problem was last sent.
const RECEIVED: &str = ".judge-received";
const MOST_NAMESAKES: usize = 1000;

pub struct Written {
    pub title: String,
    pub folder: PathBuf,
    /// Those that were written.
    pub samples: usize,
    /// If not, the same problem was there already.
    pub is_new: bool,
    pub notes: Vec<&'static str>,
}

/// When the problem in `folder` was last sent, if it came from the extension.
pub fn received(folder: &Path) -> Option<Timestamp> {
    text::read_settings(&folder.join(RECEIVED)).ok()?.trim().parse().ok()
}

/// Gives their number. A sample whose input is there is left as it is, as its answer may have been mended.
fn add_new_samples(folder: &Path, task: &Task) -> io::Result<usize> {
    let tests = folder.join("tests");
    let tokens = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
    let files = WalkDir::new(&tests)
        .into_iter()
        .flatten()
        .filter(|it| it.path().extension() == Some("in".as_ref()));
    let mut known: HashSet<_> =
        files.flat_map(|it| text::read_settings(it.path())).map(|it| tokens(&it)).collect();
    save_samples(&tests, task.tests.iter().filter(|sample| known.insert(tokens(&sample.input))))
}

/// Gives their number.
fn save_samples<'a>(
    folder: &Path,
    mut samples: impl Iterator<Item = &'a Sample>,
) -> io::Result<usize> {
    let place = Place::new(folder, "sample-");
    samples.try_fold(0, |count, it| {
        place.write(it.input.as_bytes(), &[], Some(it.output.as_bytes()))?.finish()?;
        Ok(count + 1)
    })
}

pub fn write(parent: &Path, task: &Task) -> io::Result<Written> {
    let mut builder = tempfile::Builder::new();
    let draft =
        builder.prefix(".judge-").permissions(Permissions::from_mode(0o777)).tempdir_in(parent)?;
    let (name, statement) = (task.folder_name(), task.statement());
    fs::write(draft.path().join("problem.toml"), task.settings())?;
    fs::write(draft.path().join(STATEMENT), &statement)?;
    let tests = draft.path().join("tests");
    fs::create_dir(&tests)?;
    save_samples(&tests, task.tests.iter())?;

    let numbered = (2..=MOST_NAMESAKES).map(|number| format!("{name}-{number}"));
    for folder in [name.clone()].into_iter().chain(numbered).map(|name| parent.join(name)) {
        // A rename would replace an empty folder of the user's, so the name is claimed first.
        let is_new = match fs::create_dir(&folder) {
            Ok(()) => fs::rename(draft.path(), &folder).map(|()| true)?,
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) => false,
        };
        let there = || text::read_settings(&folder.join(STATEMENT));
        if is_new || there().is_ok_and(|text| text.starts_with(&statement)) {
            let samples = if is_new { task.tests.len() } else { add_new_samples(&folder, task)? };
            fs::write(folder.join(RECEIVED), format!("{}\n", Timestamp::now()))?;
            let title = task.name.clone();
            return Ok(Written { title, folder, samples, is_new, notes: task.notes() });
        }
    }
    Err(io::Error::other(format!("{MOST_NAMESAKES} folders are named {name} already")))
}
