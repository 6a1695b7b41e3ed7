//! How a results folder was graded on this machine: the command, and where its tests are.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::base::cancel::Cancel;
use crate::base::{paths, store, text};
use crate::problem::Package;
use crate::record::ResultsFolder;
use crate::report::inert::document;

const FILE: &str = "grading.json";
/// The results remember these files, and may have been given others since.
const FLAGS_OF_FILES: [&str; 2] = ["--assignment", "--decisions"];

#[derive(Default, Serialize, Deserialize)]
pub struct Grading {
    /// The inode of the folder that holds this file. In results that came from someone else it is
    /// another, so their file can neither run a command here nor name a file to serve.
    inode: u64,
    folder: OsString,
    /// Empty if it cannot be repeated here.
    words: Vec<OsString>,
    tests: Vec<TestFiles>,
}

#[derive(Serialize, Deserialize)]
struct TestFiles {
    /// Like the next, as the page shows it.
    problem: String,
    name: String,
    home: String,
    input: String,
    answer: String,
}

fn inode(results: &Path) -> io::Result<u64> {
    Ok(ResultsFolder::work_file(results, "").metadata()?.ino())
}

impl Grading {
    /// That of this process.
    pub fn of(problems: &[Arc<Package>], can_be_repeated: bool) -> Self {
        let (mut typed, mut words) = (std::env::args_os().skip(1), Vec::new());
        while let Some(word) = typed.next().filter(|_| can_be_repeated) {
            let text = word.to_string_lossy();
            let flag = text.split('=').next().unwrap_or_default();
            if FLAGS_OF_FILES.contains(&&*text) {
                typed.next();
            } else if !FLAGS_OF_FILES.contains(&flag) && !["--fresh", "--same-lab"].contains(&flag)
            {
                words.push(word);
            }
        }
        let folder = std::env::current_dir().unwrap_or_default();
        let whole = |path: &Path| folder.join(path).to_string_lossy().into_owned();
        let tests = problems.iter().flat_map(|problem| {
            problem.tests.iter().map(|test| TestFiles {
                problem: document(&problem.name),
                name: document(&test.name),
                home: whole(problem.home()),
                input: whole(&test.input.path),
                answer: whole(&test.answer.path),
            })
        });
        Self { inode: 0, words, tests: tests.collect(), folder: folder.into() }
    }

    pub fn save(self, results: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Self { inode: inode(results)?, ..self })?;
        store::refresh(&ResultsFolder::work_file(results, FILE), &bytes)
    }

    /// Empty unless this user graded in this very folder.
    pub(super) fn load(results: &Path) -> Self {
        let attempt = || {
            let path = ResultsFolder::work_file(results, FILE);
            let is_own = path.metadata().ok()?.uid() == rustix::process::geteuid().as_raw();
            let grading: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
            (is_own && grading.inode == inode(results).ok()?).then_some(grading)
        };
        attempt().unwrap_or_default()
    }

    /// Only one that lies in its problem's folder.
    pub(super) fn test_file(&self, problem: &str, name: &str, is_input: bool) -> Option<PathBuf> {
        let test = self.tests.iter().find(|it| it.problem == problem && it.name == name)?;
        let path = paths::real(if is_input { &test.input } else { &test.answer }.as_ref()).ok()?;
        (path.is_file() && paths::lies_in(&path, test.home.as_ref())).then_some(path)
    }

    /// Grades again, which judges only what has changed.
    pub(super) fn repeat(
        &self,
        results: &Path,
        binary: &Path,
        cancel: &Cancel,
    ) -> anyhow::Result<()> {
        // A folder that was renamed keeps its inode, but the command names its old place.
        let names_it = |word: &OsString| {
            let word = word.to_string_lossy();
            paths::is_same(
                &Path::new(&self.folder).join(word.trim_start_matches("--out=")),
                results,
            )
        };
        ensure!(
            self.words.iter().any(names_it),
            "these results were not graded here. Run `judge grade` again to judge the chosen files"
        );
        let mut complaints = tempfile::tempfile()?;
        let mut command = Command::new(binary);
        command.args(&self.words).arg("--same-lab").current_dir(&self.folder).env("NO_COLOR", "1");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(complaints.try_clone()?);
        let mut child = command.spawn().context("cannot run `judge grade` again")?;
        while child.wait_timeout(Duration::from_millis(100))?.is_none() {
            if cancel.is_cancelled() {
                child.kill()?;
            }
        }
        let mut said = Vec::new();
        complaints.rewind().and_then(|()| complaints.read_to_end(&mut said))?;
        let said = text::utf8(&said);
        match said.lines().rev().find_map(|line| line.strip_prefix("error: ")) {
            Some(error) => anyhow::bail!("the chosen file was not judged: {error}"),
            None => Ok(()),
        }
    }
}
