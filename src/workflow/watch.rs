//! Notices changed files by polling, which sees a save by renaming like any other, on any file
//! system.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::matching::Search;
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::paths;
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job};
use crate::problem::Source;
use crate::record::Record;

const POLL: Duration = Duration::from_millis(100);
/// A large tree is looked at less often, so as not to disturb the timings.
const REST_PER_LOOK: u32 = 10;
const MOST_FILES: usize = 500_000;
/// How many polls a save gets to finish, or a vanished file to come back.
const SETTLING_POLLS: usize = 10;

/// A device and an inode.
pub type FileId = (u64, u64);

/// The files and folders to watch.
pub struct Watched {
    pub roots: Vec<PathBuf>,
    /// What the judge itself writes, by path or as an open file.
    pub own_paths: Vec<PathBuf>,
    pub own_files: Vec<FileId>,
}

#[derive(PartialEq)]
pub struct Snapshot(BTreeMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    id: FileId,
    size: u64,
    /// Of its status, which even a copy that keeps its dates moves.
    changed: (i64, i64),
}

pub fn id_of(metadata: &Metadata) -> FileId {
    (metadata.dev(), metadata.ino())
}

/// The tests that failed when they last ran: by problem, submission and name, as indices shift.
#[derive(Default)]
pub struct Failures(HashSet<[String; 3]>);

impl Failures {
    /// For [`Job::first`].
    pub fn of(&self, job: &Job) -> Vec<usize> {
        let tests = job.problem.cases().map(|case| case.test).enumerate();
        let failed = tests.filter(|(_, test)| {
            self.0
                .contains(&[&job.problem.package().name, &job.name, &test.name].map(String::clone))
        });
        failed.map(|(index, _)| index).collect()
    }

    pub fn learn(&mut self, record: &Record) {
        for result in &record.results {
            for test in &result.tests {
                let key = [&result.problem, &result.submission, &test.name].map(String::clone);
                if test.verdict.is_failure() {
                    self.0.insert(key);
                } else if test.verdict == Verdict::Ac {
                    self.0.remove(&key);
                }
            }
        }
    }
}

/// The submissions, the files that they include or that commands name, their problems and the settings.
pub fn roots(
    engine: &Engine,
    search: &Search,
    sources: &[Source],
    config: Option<PathBuf>,
) -> anyhow::Result<Vec<PathBuf>> {
    let (_, chosen) = search.problems_for(sources)?;
    let mut roots: Vec<_> = chosen.iter().map(|problem| problem.origin.clone()).collect();
    let stand_ins = search.stand_ins.checker.iter().chain(&search.stand_ins.interactor);
    for source in sources.iter().chain(stand_ins.map(|it| &it.source)) {
        roots.extend(
            source.path().map(PathBuf::from).into_iter().chain(engine.followed_files(source)),
        );
        if let Source::Command(words) = source {
            roots.extend(words.iter().map(PathBuf::from).filter(|path| path.is_file()));
        }
    }
    roots.extend(config);
    roots.sort();
    roots.dedup();
    Ok(roots)
}

impl Watched {
    /// Does `work`, which a change cancels, and waits for that change. Gives the files as they were,
    /// and the one that changed.
    pub fn until_change(
        &self,
        stop: &Cancel,
        work: &mut dyn FnMut(&Cancel),
    ) -> anyhow::Result<(Snapshot, PathBuf)> {
        let (before, outdated) = (self.snapshot(), Cancel::new()?);
        let changed = std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let changed = self.wait_for_change(&before, stop);
                outdated.cancel();
                changed
            });
            work(&outdated);
            watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok((before, changed.ok_or(Interrupted)?))
    }

    fn snapshot(&self) -> Snapshot {
        let existing = self.own_paths.iter().filter_map(|path| path.metadata().ok());
        let own: Vec<_> = existing.map(|it| id_of(&it)).chain(self.own_files.clone()).collect();
        // A report may be created during the walk, too late to be among those.
        let is_own_path = |path: &Path| {
            let namesakes = self.own_paths.iter().filter(|it| it.file_name() == path.file_name());
            namesakes.into_iter().any(|it| paths::is_same(it, path))
        };
        let entries = self.roots.iter().flat_map(|root| {
            WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
                let is_own = || entry.path().metadata().is_ok_and(|it| own.contains(&id_of(&it)));
                entry.depth() == 0
                    || !(is_dropping(entry.path()) || entry.file_type().is_dir() && is_own())
            })
        });
        let stamps = entries.flatten().take(MOST_FILES).filter_map(|entry| {
            let file = entry.path().metadata().ok().filter(Metadata::is_file)?;
            let changed = (file.ctime(), file.ctime_nsec());
            let stamp = Stamp { id: id_of(&file), size: file.len(), changed };
            let is_own = own.contains(&stamp.id) || is_own_path(entry.path());
            (!is_own).then(|| (entry.into_path(), stamp))
        });
        Snapshot(stamps.collect())
    }

    /// A file that is no longer as it was `before`; `None` once `stop` is thrown.
    fn wait_for_change(&self, before: &Snapshot, stop: &Cancel) -> Option<PathBuf> {
        let mut next_look = Instant::now();
        while !stop.is_cancelled() {
            let now = Instant::now();
            if now >= next_look {
                if let Some(path) = self.snapshot().difference(before) {
                    return Some(path.clone());
                }
                next_look = now + now.elapsed() * REST_PER_LOOK;
            }
            std::thread::sleep(POLL);
        }
        None
    }

    /// Waits a little for the files to be still, and for any of `before` to be back.
    pub fn settle(&self, before: &Snapshot, stop: &Cancel) {
        let mut last = self.snapshot();
        for _ in (0..SETTLING_POLLS).take_while(|_| !stop.is_cancelled()) {
            std::thread::sleep(POLL / 2);
            let now = self.snapshot();
            if now == last && before.0.keys().all(|path| now.0.contains_key(path)) {
                return;
            }
            last = now;
        }
    }
}

impl Snapshot {
    fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a PathBuf> {
        self.0.keys().chain(other.0.keys()).find(|path| self.0.get(*path) != other.0.get(*path))
    }
}

/// Vim makes `4913` to see whether it may write in a folder.
fn is_dropping(path: &Path) -> bool {
    paths::is_clutter_or_backup(path) || path.ends_with("4913")
}
