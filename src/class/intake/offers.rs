//! Stages each of a student's attempts, so that the rules can choose among them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::git::{Commit, History};
use super::stage::Stager;
use super::{Found, Item, Work, attempts, ignored, listing, unpack};
use crate::class::gradebook::{AttemptRule, Deadline, Lateness};
use crate::record::{Attempt, Attempts, Moment, SourceText, Status, Student};

const GIT_FOLDER: &str = ".git";
const SHOWN_DIGITS: usize = 7;

/// A student's attempts at one problem.
#[derive(Clone)]
pub struct Offer {
    /// None is judged yet.
    pub attempts: Attempts,
    /// What each holds, and its candidates.
    pub found: Vec<(Found, Vec<SourceText>)>,
}

/// The attempts that are staged, by owner, problem and name. The members of a team share them.
pub type Staged = HashMap<(usize, Option<usize>, String), Work>;

pub struct Offerer<'a> {
    pub stager: &'a Stager<'a>,
    pub owner: usize,
    pub items: &'a [Item],
    /// The student as the download alone has them.
    pub in_download: &'a Student,
    /// Each `due` that a decision gives them.
    pub granted: &'a [Moment],
    /// The class is a folder, and no LMS's download.
    pub may_be_clone: bool,
}

/// Gives an attempt's files, for which it may use a new folder, or says why they cannot be had.
type Files<'a> = Box<dyn Fn(&Path) -> Result<Vec<Item>, String> + 'a>;

struct Source<'a>(Attempt, Files<'a>);

impl Offerer<'_> {
    /// Gives `work` an offer for each problem with attempts, and the attempt to judge first.
    pub fn offer(
        &self,
        work: &mut Work,
        student: &mut Student,
        staged: &mut Staged,
    ) -> anyhow::Result<()> {
        let rule = self.stager.request.policy.policy.assignment.attempt;
        let is_roster_time = (student.handed_in, &student.unread_time)
            != (self.in_download.handed_in, &self.in_download.unread_time);
        if rule != AttemptRule::Last {
            student.notes.retain(|note| !note.starts_with(attempts::NEWEST_WAS_USED));
        }
        let mut clones = HashMap::new();
        for problem in 0..work.found.len() {
            let group =
                Some(problem).filter(|_| self.items.iter().any(|it| it.problem == Some(problem)));
            let items: Vec<_> = self.items.iter().filter(|it| it.problem == group).collect();
            let clone = clones.entry(group).or_insert_with(|| self.clone_among(&items, group));
            let (mut sources, mut commits) = (Self::listed(&items, rule), Vec::new());
            match clone.as_ref().filter(|_| sources.is_empty()) {
                Some((git, Ok(history))) => {
                    commits.extend(history.commits.iter().map(|it| it.time));
                    if !is_roster_time {
                        student.handed_in = student.handed_in.max(commits.first().copied());
                    }
                    sources = self.committed(git, history, student);
                }
                Some((git, Err(cause))) if !is_roster_time => {
                    student.unread_time = Some(format!("{}: {cause}", git.shown));
                }
                _ => {}
            }
            let is_chosen =
                matches!(&work.found[problem], Found::Program(it) if it.chosen_file.is_some());
            let is_plain = sources.len() == 1 && group.is_none() && commits.is_empty();
            let Some(Source(last, _)) = sources.last_mut().filter(|_| !is_chosen && !is_plain)
            else {
                work.offers.push(None);
                continue;
            };
            if is_roster_time {
                (last.handed_in, last.unread_time) =
                    (student.handed_in, student.unread_time.clone());
            }
            let mut found = Vec::new();
            for (nth, source) in sources.iter().enumerate() {
                let own = match rule == AttemptRule::Last && nth + 1 == sources.len() {
                    true => &*work,
                    false => self.stage(source, group, staged)?,
                };
                found.push((own.found[problem].clone(), own.candidates[problem].clone()));
            }
            let all: Vec<_> = sources.into_iter().map(|it| it.0).collect();
            let deadline = self.deadline(student, self.granted.iter().max().copied());
            let in_time = all.iter().rposition(|it| !deadline.of(it).is_late());
            let counted = in_time.filter(|_| rule == AttemptRule::OnTime).unwrap_or(all.len() - 1);
            let attempts = Attempts { all, counted, are_separate: group.is_some(), commits };
            let offer = Offer { attempts, found };
            (work.found[problem], work.candidates[problem]) = offer.found[counted].clone();
            work.offers.push(Some(offer));
        }
        Ok(())
    }

    fn deadline<'s>(&'s self, student: &'s Student, granted: Option<Moment>) -> Deadline<'s> {
        let assignment = &self.stager.request.policy.policy.assignment;
        Deadline { assignment, student, granted, expects_time: false }
    }

    /// The attempts that the files' names tell of, oldest first.
    fn listed<'i>(items: &[&'i Item], rule: AttemptRule) -> Vec<Source<'i>> {
        let all: BTreeSet<_> = items.iter().filter_map(|it| it.attempt).collect();
        // The newest attempt holds no file at all.
        if rule == AttemptRule::Last && items.iter().all(|it| attempts::is_earlier(it)) {
            return Vec::new();
        }
        let sources = all.into_iter().map(|attempt| {
            let own = attempts::files_of(attempt, items);
            let files = move |_: &Path| Ok(own.iter().map(|it| attempts::restored(it)).collect());
            Source(attempt.to_record(), Box::new(files))
        });
        sources.collect()
    }

    /// The one `.git` beside all of these files, and its history.
    fn clone_among<'i>(
        &self,
        items: &[&'i Item],
        group: Option<usize>,
    ) -> Option<(&'i Item, anyhow::Result<History>)> {
        let holds_all = |git: &&&Item| {
            let root = git.name.strip_suffix(GIT_FOLDER).filter(|_| git.file_name() == GIT_FOLDER);
            root.is_some_and(|root| {
                items.iter().all(|it| it.is_ignored || it.name.starts_with(root))
            })
        };
        let git = *items.iter().find(holds_all).filter(|_| self.may_be_clone)?;
        let folder = std::path::absolute(self.stager.request.class.join(&git.shown)).ok()?;
        let own = self.stager.folder.join(format!("git-{}", group.map_or(0, |it| it + 1)));
        Some((git, History::read(&folder, own)))
    }

    /// The last commit, after the last one before each of the student's deadlines that it misses.
    fn committed<'h>(
        &'h self,
        git: &'h Item,
        history: &'h History,
        student: &Student,
    ) -> Vec<Source<'h>> {
        let commits = &history.commits;
        let dues = self.granted.iter().copied().map(Some).chain([None]);
        let in_time = dues.map(|due| self.deadline(student, due)).filter_map(|deadline| {
            let is_in_time = |&nth: &usize| deadline.of_time(commits[nth].time) == Lateness::OnTime;
            (1..commits.len()).find(is_in_time).filter(|_| deadline.lateness().is_late())
        });
        let places: BTreeSet<_> = in_time.chain((!commits.is_empty()).then_some(0)).collect();
        let sources = places.into_iter().rev().map(|nth| {
            let commit = &commits[nth];
            let name = format!("commit {:.SHOWN_DIGITS$} of {}", commit.hash, commit.time);
            let attempt = Attempt { name, handed_in: Some(commit.time), ..Attempt::default() };
            Source(
                attempt,
                Box::new(move |folder: &Path| self.files_of(git, history, commit, folder)),
            )
        });
        sources.collect()
    }

    /// Named as the files of the work tree are.
    fn files_of(
        &self,
        git: &Item,
        history: &History,
        commit: &Commit,
        folder: &Path,
    ) -> Result<Vec<Item>, String> {
        let Stager { request, names, .. } = *self.stager;
        let archive =
            history.archive(commit).map_err(|cause| format!("cannot be read: {cause}"))?;
        let generated = |name: &str| ignored::generated(name, request.config, names);
        let listed =
            listing::of_archive(&archive, folder, request, &mut unpack::budget(), &generated);
        std::fs::remove_file(archive).map_err(|cause| cause.to_string())?;
        let beside = |git: &str, name: &str| git[..git.len() - GIT_FOLDER.len()].to_owned() + name;
        let files = listed.map_err(|it| it.to_string())?.into_iter().filter(Item::is_file);
        let files = files.map(|it| Item {
            shown: beside(&git.shown, &it.name),
            name: beside(&git.name, &it.name),
            problem: git.problem,
            ..it
        });
        Ok(files.collect())
    }

    fn stage<'s>(
        &self,
        Source(attempt, files): &Source,
        group: Option<usize>,
        staged: &'s mut Staged,
    ) -> anyhow::Result<&'s Work> {
        let key = (self.owner, group, attempt.name.clone());
        if !staged.contains_key(&key) {
            let folder = self.stager.folder.join(format!("attempt-{}", staged.len()));
            let work = match files(&folder.join("files")) {
                Ok(items) => Stager { folder: &folder, ..*self.stager }.stage(&items, &[])?,
                Err(cause) => {
                    let message = format!("{} {cause}", attempt.name);
                    let count = self.stager.request.problems.len();
                    let found = vec![Found::Nothing(Status::UnreadableArchive, message); count];
                    Work { found, candidates: vec![Vec::new(); count], ..Work::default() }
                }
            };
            staged.insert(key.clone(), work);
        }
        Ok(&staged[&key])
    }
}
