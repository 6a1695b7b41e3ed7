//! Finds the program for each problem among one owner's files, and copies it to be judged.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use super::chosen::{self, ChosenFile};
use super::kind::{self, Kind};
use super::leftovers::Leftovers;
use super::names::{self, Names};
use super::select::{self, Choice, File, Files};
use super::{Found, Item, Request, Work, program, unpack};
use crate::base::text;
use crate::record::{SourceText, Status, Student, UnusedFile};

const MOST_KEPT_CANDIDATES: usize = 8;

pub struct Stager<'a> {
    pub request: &'a Request<'a>,
    pub names: &'a Names,
    /// A new folder for this owner's copies.
    pub folder: &'a Path,
    /// The owner's id, for errors.
    pub id: &'a str,
}

impl Stager<'_> {
    /// The work's student has only notes. A student's faults become statuses, so an error is the
    /// host's or a decision's.
    pub fn stage(&self, handed_in: &[Item], chosen: &[ChosenFile]) -> anyhow::Result<Work> {
        let Self { request, names, .. } = *self;
        let scratch = self.folder.join("unpacked");
        let mut opened = self.open(handed_in.to_vec(), &scratch)?;
        let mut used = HashSet::new();
        let mut decided = vec![None; request.problems.len()];
        for (nth, choice) in chosen.iter().enumerate() {
            let scratch = scratch.join(format!("chosen-{nth}"));
            chosen::files(choice, &opened.items, &opened.archives, names)
                .and_then(|files| {
                    self.decide(choice, self.open(files, &scratch)?, &mut decided, &mut used)
                })
                .with_context(|| format!("{}: cannot use {}", choice.origin, choice.file))?;
            // What a chosen program uses is no longer in doubt for the other problems.
            let problem = decided.iter().position(Option::is_some);
            for item in opened.items.iter_mut().filter(|it| used.contains(&it.shown)) {
                if select::problems_of(item, names).is_empty() {
                    item.problem = problem;
                }
            }
        }

        let files = Files::new(opened.items.clone(), &opened.failures, request, names);
        let student = Student { notes: opened.notes.clone(), ..Student::default() };
        let unreadable = opened.failures.iter().map(Item::complaint).collect();
        let mut work = Work { student, unreadable, ..Work::default() };
        for ((index, problem), decided) in request.problems.iter().enumerate().zip(decided) {
            let (mut candidates, mut unplaced) = (Vec::new(), Vec::new());
            work.found.push(match (decided, files.choose(index, problem)) {
                (Some(found), _) => found,
                (None, Ok(choice)) => self.copy(&choice, &files, index, &mut used)?,
                (None, Err(refusal)) => {
                    let kept = |file: &&File| SourceText {
                        name: chosen::name_for(&file.item, &opened.items),
                        text: program::kept_text(&file.item, request).unwrap_or_default(),
                    };
                    candidates
                        .extend(refusal.candidates.iter().take(MOST_KEPT_CANDIDATES).map(kept));
                    unplaced.extend(refusal.unplaced.iter().take(MOST_KEPT_CANDIDATES).map(kept));
                    Found::Nothing(refusal.status, refusal.message)
                }
            });
            work.candidates.push(candidates);
            work.unplaced.push(unplaced);
        }
        self.account_for_the_rest(&mut work, &opened, &files, &used);
        work.unused = (0..work.found.len())
            .map(|it| self.unused(it, &work, &opened, &files, &used))
            .collect();
        if scratch.exists() {
            fs::remove_dir_all(&scratch).with_context(|| self.no_room())?;
        }
        Ok(work)
    }

    /// What a marker may want to read, or to have judged instead.
    fn unused(
        &self,
        problem: usize,
        work: &Work,
        opened: &unpack::Opened,
        files: &Files,
        used: &HashSet<String>,
    ) -> Vec<UnusedFile> {
        let has_program = matches!(work.found[problem], Found::Program(_));
        let unused = files.all.iter().filter_map(|File { item, kind, .. }| {
            let is_source = matches!(kind, Kind::Source(_));
            let problems = select::problems_of(item, self.names);
            let is_wanted = (is_source || *kind == Kind::Unknown && !has_program)
                && (problems.is_empty() || problems.contains(&problem))
                && item.obstacle.is_none()
                && !used.contains(&item.shown);
            let name = is_wanted.then(|| chosen::name_for(item, &opened.items))?;
            let is_new = work.candidates[problem].iter().all(|it| it.name != name);
            let text =
                program::kept_text(item, self.request).filter(|it| is_new && !it.contains('\0'))?;
            Some(UnusedFile { name, text, is_source })
        });
        unused.take(MOST_KEPT_CANDIDATES).collect()
    }

    fn no_room(&self) -> String {
        format!(
            "cannot copy the work of {}; free some space, or set TMPDIR to another disk",
            self.id
        )
    }

    fn open(&self, items: Vec<Item>, scratch: &Path) -> anyhow::Result<unpack::Opened> {
        unpack::open_archives(items, scratch, self.request, self.names)
            .with_context(|| self.no_room())
    }

    /// Adds the files that it takes to `used`.
    fn copy(
        &self,
        choice: &Choice,
        files: &Files,
        problem: usize,
        used: &mut HashSet<String>,
    ) -> anyhow::Result<Found> {
        let selected = files.select(choice.main, problem, &self.request.problems[problem]);
        let markers = selected.others.iter().filter(|it| it.stem() == "__init__");
        used.extend(selected.parts.iter().chain(markers).map(|it| it.item.shown.clone()));
        match program::copy(choice, &selected, &self.folder.join(problem.to_string()), self.request)
        {
            Err(cause) if program::BAD_NAME.contains(&cause.kind()) => {
                let name = &choice.main.item.shown;
                let message = format!("{name} cannot be copied: {cause}. Rename its files");
                Ok(Found::Nothing(Status::NotRecognised, message))
            }
            copy => Ok(Found::Program(Box::new(copy.with_context(|| self.no_room())?))),
        }
    }

    /// Fills in `decided` for the problems that the choice is for, unless an earlier one has.
    fn decide(
        &self,
        chosen: &ChosenFile,
        opened: unpack::Opened,
        decided: &mut [Option<Found>],
        used: &mut HashSet<String>,
    ) -> anyhow::Result<()> {
        let (request, problems) = (self.request, self.request.problems);
        let main = opened.items.first().filter(|it| it.is_chosen);
        let only = main.map_or(chosen.problem, |it| it.problem);
        let mut files = Files::new(opened.items.clone(), &opened.failures, request, self.names);
        if let Some(main) = main.filter(|_| files.is_too_much) {
            files = Files::new(vec![main.clone()], &[], request, self.names);
        }
        let mut is_used = false;
        for (index, found) in decided.iter_mut().enumerate() {
            if found.is_some() || only.is_some_and(|only| only != index) {
                continue;
            }
            let mut choice = match files.all.iter().find(|file| file.item.is_chosen) {
                Some(main)
                    if matches!(main.kind, Kind::Source(_) | Kind::Header | Kind::Executable)
                        || problems[index].takes_projects() =>
                {
                    Choice { main, notes: Vec::new() }
                }
                Some(_) => bail!(
                    "it is not a source that the judge can read. Save the program beside the \
                     decisions with its language's extension, and name that file"
                ),
                None => match files.choose(index, &problems[index]) {
                    Err(refusal) if refusal.status == Status::ProblemMissing => continue,
                    choice => choice.map_err(|refusal| anyhow!(refusal.message))?,
                },
            };
            choice.notes.push("the teacher chose this file".to_owned());
            let mut program = match self.copy(&choice, &files, index, used)? {
                Found::Program(program) => program,
                Found::Nothing(_, message) => bail!(message),
            };
            program.chosen_file = Some(chosen.file.clone());
            (*found, is_used) = (Some(Found::Program(program)), true);
        }
        ensure!(is_used, "it holds no program for a problem that no other row has chosen one for");
        Ok(())
    }

    /// Names the files that were not judged, and takes back each zero that one of them may undo.
    fn account_for_the_rest(
        &self,
        work: &mut Work,
        opened: &unpack::Opened,
        files: &Files,
        used: &HashSet<String>,
    ) {
        let (judged, unused): (Vec<_>, Vec<_>) =
            files.all.iter().partition(|it| used.contains(&it.item.shown));
        let programs = unused.iter().filter(|it| it.kind.could_be_program());
        let not_judged = text::list(programs.map(|it| &it.item.shown));
        if !not_judged.is_empty() && !used.is_empty() {
            work.student.notes.push(format!("not judged: {not_judged}"));
        }
        let is_empty = |archive: &&Item| {
            let inside = format!("{}/", archive.shown);
            !opened.items.iter().chain(&opened.ignored).any(|it| it.shown.starts_with(&inside))
        };
        let empty_archives =
            opened.archives.iter().filter(|it| opened.items.is_empty() && is_empty(it));
        let all = opened.items.iter().chain(&opened.ignored).chain(empty_archives);
        let leftovers = Leftovers {
            items: all.filter(|it| !used.contains(&it.shown)).collect(),
            judged_stems: judged
                .iter()
                .map(|it| it.stem())
                .filter(|it| !names::is_generic(it))
                .collect(),
            has_program: !used.is_empty() || work.candidates.iter().any(|it| !it.is_empty()),
            config: self.request.config,
            names: self.names,
        };
        for ((index, found), problem) in
            work.found.iter_mut().enumerate().zip(self.request.problems)
        {
            let possible = leftovers.for_problem(index).map(|it| match kind::is_archive(it) {
                true if it.obstacle.is_none() => format!("{} (which is empty)", it.shown),
                _ => it.shown.clone(),
            });
            let possible = if found.is_absent() { text::list(possible) } else { String::new() };
            if !possible.is_empty() {
                let name = &problem.name;
                let message = format!(
                    "no program was found for {name}, but it may be in {possible}. Choose a file \
                     or give a score in decisions.csv"
                );
                *found = Found::Nothing(Status::NotRecognised, message);
            }
        }
    }
}
