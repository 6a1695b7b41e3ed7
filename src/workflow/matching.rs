//! Finds the problem that each submission is for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};
use encoding_rs::Encoding;

use super::companion;
use crate::base::text;
use crate::engine::Tests;
use crate::problem::{self, Declaration, Matcher, NoMatch, Package, Source, StandIns};

/// Where to look for problems.
pub struct Search<'a> {
    /// What the user named. With none, the search starts from each submission and the current folder.
    pub named: &'a [PathBuf],
    pub encoding: &'static Encoding,
    pub stand_ins: &'a StandIns,
    /// Hears of a guess.
    pub note: &'a dyn Fn(&str),
}

type Packages = Vec<Arc<Package>>;

/// All the problems that were discovered, and a submission's own if it has one.
pub type Found = (Packages, Option<Arc<Package>>);

impl Search<'_> {
    /// The problems that were named, or else those in `default`.
    pub fn problems_or(&self, default: &Path) -> anyhow::Result<Vec<Arc<Package>>> {
        let default = [default.to_path_buf()];
        let paths = if self.named.is_empty() { &default[..] } else { self.named };
        Ok(problem::discover_with(paths, self.encoding, self.stand_ins)?)
    }

    fn problem_for(&self, submission: &Source) -> anyhow::Result<Found> {
        let (problems, chosen) = self.problems_for(std::slice::from_ref(submission))?;
        Ok((problems, chosen.into_iter().next()))
    }

    /// For a single run: a sound problem that is at hand lends its limits, its graders and its files.
    pub fn problem_at_hand(&self, submission: &Source) -> anyhow::Result<Found> {
        if !self.named.is_empty() {
            return self.problem_for(submission);
        }
        let around = submission.path().and_then(problem_around);
        let (problems, own) =
            around.and_then(|_| self.problem_for(submission).ok()).unwrap_or_default();
        Ok((
            problems,
            own.filter(|it| !it.findings.iter().any(|it| Tests::None.are_stopped_by(it))),
        ))
    }

    /// For a hunt, which needs no problem if it `has_generator` of its own.
    pub fn problem_to_hunt_in(
        &self,
        submission: &Source,
        has_generator: bool,
    ) -> anyhow::Result<Found> {
        let error = match self.problem_for(submission) {
            Err(error) if self.named.is_empty() => error,
            found => return found,
        };
        let problems = self.problems_or(Path::new(".")).unwrap_or_default();
        if !has_generator {
            ensure!(
                !problems.is_empty(),
                "no problem was found here. Name one with -p, or give --gen and --against."
            );
            return Err(error);
        }
        let path = submission.path().map(std::path::absolute).transpose()?;
        match path.map(|path| Matcher::new(&problems).find(&path)) {
            Some(Err(NoMatch(tied))) if !tied.is_empty() => Err(error),
            _ => Ok((problems, None)),
        }
    }

    /// Gives all the problems that were discovered, and each submission's own. With no submission, all are chosen.
    pub fn problems_for(&self, submissions: &[Source]) -> anyhow::Result<(Packages, Packages)> {
        if submissions.is_empty() {
            return self.problems_or(Path::new(".")).map(|all| (all.clone(), all));
        }
        let (mut problems, mut chosen) = (Vec::new(), Vec::new());
        // By the folder searched: where its problems lie among all, and their matcher.
        let mut searched = HashMap::new();
        for source in submissions {
            let path = source.path().filter(|_| self.named.is_empty());
            let own_folder = path.and_then(problem_around);
            let saved = path
                .filter(|_| own_folder.is_none())
                .and_then(|it| problem::saved_for(it, self.stand_ins));
            let folder = own_folder.unwrap_or_else(|| ".".into());
            if !searched.contains_key(&folder) {
                let found = match self.problems_or(&folder) {
                    Err(_) if saved.is_some() => Vec::new(),
                    Err(_) if self.stand_ins.interactor.is_some() && self.named.is_empty() => {
                        vec![Package::of_flags(self.stand_ins).into()]
                    }
                    found => found?,
                };
                searched.insert(
                    folder.clone(),
                    (problems.len()..problems.len() + found.len(), Matcher::new(&found)),
                );
                problems.extend(found);
            }
            let (range, matcher) = &searched[&folder];
            let stem = path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
            let near = &problems[range.clone()];
            let is_named = matcher.within(&stem).iter().any(|&it| !near[it].is_of_one_source());
            match saved.filter(|_| !is_named) {
                Some(saved) => {
                    chosen.push(Arc::clone(&saved));
                    problems.push(saved);
                }
                None => chosen.push(Arc::clone(&near[choose(source, matcher, near, self.note)?])),
            }
        }
        Ok((problems, chosen))
    }
}

/// The problem that a submission lies in, or that a program folder is.
fn problem_around(submission: &Path) -> Option<PathBuf> {
    let parent =
        submission.parent().map(|it| if it == Path::new("") { Path::new(".") } else { it });
    let mut folders = [Some(submission).filter(|it| it.is_dir()), parent].into_iter().flatten();
    folders.find(|folder| problem::is_problem(folder)).map(Path::to_path_buf)
}

fn choose(
    source: &Source,
    matcher: &Matcher,
    problems: &[Arc<Package>],
    note: &dyn Fn(&str),
) -> anyhow::Result<usize> {
    let paths: Vec<&Path> = match source {
        Source::Command(words) => {
            words.iter().rev().map(Path::new).filter(|it| it.exists()).collect()
        }
        other => other.path().into_iter().collect(),
    };
    if problems.len() > 1
        && let Some(declared) = paths.iter().find_map(|path| Declaration::in_source(path))
    {
        return match &matcher.addressed(&declared.names())[..] {
            [only] => Ok(*only),
            [] => bail!(
                "{source} says that it is for {}, but no problem here has that name.\n\
                 Download its tests, give a problem that name in `aliases`, or choose one with -p.",
                declared.address
            ),
            tied => newest(&source.to_string(), tied, problems, note),
        };
    }
    let mut tied = Vec::new();
    for path in paths {
        let is_named = |index| {
            matcher.within(&path.file_stem().unwrap_or_default().to_string_lossy()).contains(&index)
        };
        match matcher.find(&std::path::absolute(path)?) {
            Ok(index) if !problems[index].is_of_one_source() || is_named(index) => {
                return Ok(index);
            }
            Ok(_) => {}
            Err(NoMatch(several)) => tied.extend(several),
        }
    }
    match problems {
        [only] if !only.is_of_one_source() => Ok(0),
        _ if tied.is_empty() => bail!(
            "cannot tell which problem {source} is for. The candidates are {}.\n\
             Put the problem's name in the file's name, or choose one with -p.",
            text::list(problems.iter().map(|problem| &problem.name))
        ),
        _ => newest(&source.to_string(), &tied, problems, note),
    }
}

/// Each contest has a problem A, and the one that is meant is that of the latest.
pub fn newest(
    name: &str,
    tied: &[usize],
    problems: &[Arc<Package>],
    note: &dyn Fn(&str),
) -> anyhow::Result<usize> {
    let names = text::list(tied.iter().map(|&index| &problems[index].name));
    let received =
        tied.iter().filter_map(|&index| Some((companion::received(&problems[index].root)?, index)));
    let labels: Vec<_> = tied.iter().map(|&index| problems[index].aliases.first()).collect();
    match received.max().filter(|_| labels.iter().all(|it| *it == labels[0])) {
        Some((_, index)) => {
            note(&format!(
                "of {names}, {name} is taken to be for {}, which came last",
                problems[index].name
            ));
            Ok(index)
        }
        None => bail!("{name} could be for several problems: {names}.\nChoose one with -p."),
    }
}
