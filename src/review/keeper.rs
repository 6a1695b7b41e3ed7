//! Keeps a results folder's files current while it is marked.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, SystemTime};

use anyhow::ensure;

use super::{Grading, Options};
use crate::base::cancel::Cancel;
use crate::base::message::Remarks;
use crate::base::parallel::lock;
use crate::class::gradebook::{Gradebook, Hold};
use crate::class::marks;
use crate::class::policy::{ASSIGNMENT_FILE, DECISIONS_FILE};
use crate::class::redraw::redraw;
use crate::record::{PolicyFiles, ResultsFolder, stored};
use crate::report;

/// How often it looks for files that others have changed.
const PAUSE: Duration = Duration::from_millis(400);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// What the keeper and the connections tell each other.
#[derive(Default)]
pub struct Board {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone, Default)]
pub struct State {
    /// The page's summary, as JSON, and a hash of it.
    pub summary: Arc<str>,
    pub version: String,
    /// Why the folder is not current.
    pub fault: Option<String>,
    pub is_judging: bool,
    /// How many looks at the files were asked for, and how many of those have been had.
    asked: u64,
    answered: u64,
}

impl Board {
    pub fn state(&self) -> State {
        lock(&self.state).clone()
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut lock(&self.state));
        self.changed.notify_all();
    }

    pub fn wake(&self) {
        self.change(|state| state.asked += 1);
    }

    /// Returns once the folder has all that was saved by now, unless that takes long.
    pub fn catch_up(&self) {
        self.wake();
        let state = lock(&self.state);
        let asked = state.asked;
        drop(
            self.changed.wait_timeout_while(state, LONGEST_WAIT, |it| {
                it.answered < asked && !it.is_judging
            }),
        );
    }
}

/// What changes when a file is written or replaced. `None` if it is not there.
type Stamp = Option<(u64, u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.ino(), metadata.len(), metadata.modified().ok()?))
}

pub struct Keeper<'a> {
    options: Options<'a>,
    board: Arc<Board>,
    home: Option<PathBuf>,
    rules: Vec<PathBuf>,
    /// The files as they were when the folder was last drawn.
    drawn: BTreeMap<PathBuf, Stamp>,
    /// The choices of files that wait to be judged, those that were last tried, and why that failed.
    waiting: BTreeSet<String>,
    tried: BTreeSet<String>,
    failure: Option<String>,
}

impl<'a> Keeper<'a> {
    pub fn start(options: Options<'a>, board: Arc<Board>) -> anyhow::Result<Self> {
        let (waiting, tried, drawn) = Default::default();
        let (named, remarks) = (options.named.clone(), options.remarks);
        let folder = ResultsFolder::claim_briefly(options.results)?;
        let mut keeper = Self {
            options,
            board,
            home: None,
            rules: Vec::new(),
            drawn,
            waiting,
            tried,
            failure: None,
        };
        keeper.draw(&folder, &named, remarks)?;
        Ok(keeper)
    }

    pub fn cancel(&self) -> &'a Cancel {
        self.options.cancel
    }

    pub fn run(mut self) {
        loop {
            let (asked, is_last) = (self.board.state().asked, self.cancel().is_cancelled());
            if self.stamps() != self.drawn {
                self.draw_again();
            }
            self.board.change(|state| state.answered = asked);
            if is_last {
                return;
            } else if self.waiting != self.tried {
                self.judge_chosen_files();
                continue;
            }
            drop(
                self.board
                    .changed
                    .wait_timeout_while(lock(&self.board.state), PAUSE, |it| it.asked == asked),
            );
        }
    }

    fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        let results = self.options.results;
        let mut files = [
            marks::files_in(results).unwrap_or_default(),
            marks::strays_in(results),
            self.rules.clone(),
        ]
        .concat();
        files.push(stored::file_of(results));
        if let Some(home) = &self.home {
            files.extend([ASSIGNMENT_FILE, DECISIONS_FILE].map(|it| home.join(it)));
            files.extend(marks::strays_in(home));
        }
        files.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
    }

    fn draw_again(&mut self) {
        let remarks = Remarks { note: |_| (), ..self.options.remarks };
        let drawn = match ResultsFolder::claim_briefly(self.options.results) {
            // It will find the files changed again, once the other command is done.
            Err(cause) if cause.kind() == ErrorKind::ResourceBusy => return,
            Err(cause) => Err(cause.into()),
            Ok(folder) => self.draw(&folder, &PolicyFiles::default(), remarks),
        };
        let fault = drawn.err().map(|error| format!("{error:#}"));
        if let Some(fault) = fault.as_ref().filter(|_| fault != self.board.state().fault) {
            (remarks.warn)(&format!("the grades are not current: {fault}"));
        }
        let failure = self.failure.clone().filter(|_| !self.waiting.is_empty());
        self.board.change(|state| state.fault = fault.or(failure));
    }

    fn draw(
        &mut self,
        folder: &ResultsFolder,
        named: &PolicyFiles,
        remarks: Remarks,
    ) -> anyhow::Result<()> {
        // Taken first, so that what changes meanwhile is drawn next time.
        self.drawn = self.stamps();
        let results = self.options.results;
        let graded =
            redraw(&[results.to_owned()], Some(folder), named, self.options.encoding, remarks)?;
        ensure!(graded.record.class.is_some(), "{} no longer holds a class", results.display());
        let book = graded.book()?;
        report::folder::save(&graded, &book, folder, remarks)?;
        let summary = report::html::summary(&book)?;
        let version = blake3::hash(summary.as_bytes()).to_hex()[..16].to_owned();
        self.board.change(|state| (state.summary, state.version) = (summary.into(), version));
        self.waiting = waiting_choices(&book);

        // The record is this keeper's own work, and files that it has just learnt of have been read.
        let before = self.stamps();
        self.home.clone_from(&graded.policy.home);
        self.rules = graded.policy.files.paths().map(Path::to_owned).collect();
        let learnt = self.stamps().into_iter().filter(|(path, _)| !before.contains_key(path));
        self.drawn.extend(learnt.filter(|(path, _)| !path.starts_with(results)));
        self.drawn.insert(stored::file_of(results), stamp(&stored::file_of(results)));
        Ok(())
    }

    fn judge_chosen_files(&mut self) {
        self.tried = self.waiting.clone();
        if self.waiting.is_empty() {
            return;
        }
        self.board.change(|state| state.is_judging = true);
        let Options { results, binary, cancel, .. } = &self.options;
        let graded = Grading::load(results).repeat(results, binary, cancel);
        self.failure = graded.err().map(|error| format!("{error:#}"));
        self.draw_again();
        self.board.change(|state| state.is_judging = false);
    }
}

fn waiting_choices(book: &Gradebook) -> BTreeSet<String> {
    let each = book.rows.iter().flat_map(|row| {
        let waiting = row
            .cells
            .iter()
            .filter(|cell| matches!(cell.hold, Some(Hold::FileChanged | Hold::AttemptChanged)));
        waiting.map(|it| {
            format!(
                "{:?}",
                (
                    &row.student.id,
                    &it.result.problem,
                    it.decided.file,
                    row.decided.file,
                    it.lateness
                )
            )
        })
    });
    each.collect()
}
