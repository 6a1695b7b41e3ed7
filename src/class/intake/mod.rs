//! Finds out whose each file of a class is and which problem it is for, and copies each program
//! into a staging folder. The class itself is only read.

mod attempts;
mod chosen;
mod git;
mod ignored;
mod kind;
mod layout;
mod leftovers;
mod listing;
mod lms;
mod names;
mod nbgrader;
mod offers;
mod pattern;
mod program;
mod repository;
mod select;
mod stage;
mod unpack;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use encoding_rs::Encoding;

use super::enrol::{self, Download, Enrolled};
use super::owner::Owner;
use super::policy::LoadedPolicy;
use super::roster::Roster;
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::order::Order;
use crate::language::config::Config;
use crate::problem::{Code, Package};
use crate::record::{Attention, RosterSheet, SourceText, Status, Student, UnusedFile};
use attempts::Attempt;
pub use chosen::ChosenFile;
use names::Names;
pub use names::is_generic;
pub use offers::Offer;
use offers::{Offerer, Staged};
pub use pattern::Pattern;
use stage::Stager;

pub struct Request<'a> {
    /// A folder or an archive.
    pub class: &'a Path,
    /// An empty folder that outlives the judging.
    pub staging: &'a Path,
    /// The teacher's own files and folders, which may lie in the class folder.
    pub excluded: &'a [PathBuf],
    pub problems: &'a [Exercise],
    pub pattern: Option<&'a Pattern>,
    /// The class is one student's folder.
    pub is_one_student: bool,
    pub roster: Option<&'a Roster>,
    /// Its decisions choose among a student's files.
    pub policy: &'a LoadedPolicy,
    /// What the whole class was given.
    pub starter: &'a [SourceText],
    pub config: &'a Config,
    pub encoding: &'static Encoding,
    pub cancel: &'a Cancel,
}

/// A problem to find programs for. Finding similar ones needs no more than its name.
pub struct Exercise {
    pub name: String,
    pub package: Option<Arc<Package>>,
}

impl Exercise {
    pub fn of(package: &Arc<Package>) -> Self {
        Self { name: package.name.clone(), package: Some(Arc::clone(package)) }
    }

    fn takes_projects(&self) -> bool {
        self.package.as_deref().is_some_and(Package::takes_projects)
    }
}

pub struct Intake {
    /// For people, such as `Moodle`.
    pub layout: &'static str,
    pub work: Vec<Work>,
    /// Files that could be programs, and whose names show no student.
    pub strays: Vec<String>,
    /// What joining the roster has found.
    pub attention: Vec<Attention>,
    pub sheet: Option<RosterSheet>,
}

/// What one student handed in. The members of a team have the same copies.
#[derive(Clone, Default)]
pub struct Work {
    pub student: Student,
    /// One for each problem.
    pub found: Vec<Found>,
    /// For each problem, the main files among which the teacher must choose.
    pub candidates: Vec<Vec<SourceText>>,
    /// For each problem without a program, the sources that could not be placed and may be for it.
    pub unplaced: Vec<Vec<SourceText>>,
    /// For each problem, the other files that may be for it and were not judged.
    pub unused: Vec<Vec<UnusedFile>>,
    /// For each problem, the attempts among which the rules choose. Empty if there is no work.
    pub offers: Vec<Option<Offer>>,
    /// Why each archive that could not be read was not.
    pub unreadable: Vec<String>,
}

#[derive(Clone)]
pub enum Found {
    Program(Box<HandIn>),
    /// There is nothing to judge, and why.
    Nothing(Status, String),
}

#[derive(Clone)]
pub struct HandIn {
    /// The path of its main file inside the class.
    pub name: String,
    /// The copy.
    pub code: Code,
    pub notes: Vec<String>,
    /// The names of its data files that a test names. Each may be left from a trial at home.
    pub suspects: Vec<String>,
    pub sources: Vec<SourceText>,
    /// Of its parts, where `sources` does not hold them whole.
    pub content_hash: Option<String>,
    /// The `file` of the decision that chose it.
    pub chosen_file: Option<String>,
}

/// One of a student's files.
#[derive(Clone, Default)]
struct Item {
    /// Its path inside the class, through any archives.
    shown: String,
    /// Its path as the student named it, after repairs.
    name: String,
    path: PathBuf,
    /// Set where the layout tells the problem.
    problem: Option<usize>,
    /// Why it cannot be judged, as the end of a sentence about it.
    obstacle: Option<String>,
    notes: Vec<String>,
    attempt: Option<Attempt>,
    /// It has an obstacle that the teacher's choice overrules.
    is_set_aside: bool,
    /// It is only a name, of something hidden or a tool's.
    is_ignored: bool,
    /// The teacher says that it is a program's main file.
    is_chosen: bool,
}

/// A student or a team, and their files.
#[derive(Default)]
struct Bundle {
    owner: Owner,
    items: Vec<Item>,
}

pub fn read(request: &Request) -> anyhow::Result<Intake> {
    let names = Names::of(&mut request.problems.iter().map(|problem| {
        (&*problem.name, problem.package.as_ref().map_or(&[][..], |it| &it.aliases))
    }));
    let sorted = layout::sort(listing::of_class(request)?, request, &names);
    ensure!(
        !sorted.bundles.is_empty(),
        "no student's work was found in {}{}. Give each student a folder, or describe the names \
         with --pattern, such as --pattern '{{student}}_{{problem}}'",
        request.class.display(),
        sorted.strays.first().map_or(String::new(), |it| format!(", which holds {it}")),
    );
    let download = Download {
        lms: sorted.lms,
        has_own_ids: sorted.lms.is_some() && request.pattern.is_none(),
        owners: &Vec::from_iter(sorted.bundles.iter().map(|bundle| &bundle.owner)),
        strays: &[&sorted.strays[..], &sorted.stray_documents].concat(),
    };
    let enrolment = enrol::join(&download, request.roster)?;
    let students: Vec<_> = enrolment.students.iter().map(|it| it.student.clone()).collect();
    let problems: Vec<_> = request.problems.iter().map(|it| it.name.as_str()).collect();
    let choices = choices(request, &students, &problems)?;
    let granted = request.policy.policy.granted_dues(&students, &problems);
    let may_be_clone = sorted.lms.is_none() && request.class.is_dir() && !request.is_one_student;
    let mut staged = Staged::new();

    let (mut all, mut of_owners) = (Vec::<Work>::new(), HashMap::<_, Work>::new());
    for (nth, (enrolled, chosen)) in enrolment.students.into_iter().zip(choices).enumerate() {
        if request.cancel.is_cancelled() {
            return Err(Interrupted.into());
        }
        let Enrolled { mut student, owner, doubt } = enrolled;
        let folder = request.staging.join(nth.to_string());
        let stager = Stager { request, names: &names, folder: &folder, id: &students[nth].id };
        let items = owner.map_or(&[][..], |it| &sorted.bundles[it].items);
        let mut work = match of_owners.get(&owner).filter(|_| chosen.is_empty()) {
            Some(shared) => shared.clone(),
            None => stager.stage(items, &chosen)?,
        };
        if student.team.is_some() && chosen.is_empty() {
            of_owners.entry(owner).or_insert_with(|| work.clone());
        }
        if let Some(owner) = owner {
            let (in_download, granted) = (&sorted.bundles[owner].owner.student, &granted[nth]);
            let offerer =
                Offerer { stager: &stager, owner, items, in_download, granted, may_be_clone };
            offerer.offer(&mut work, &mut student, &mut staged)?;
        }
        if let Some((status, message)) = doubt {
            let absent = work.found.iter_mut().filter(|found| found.is_absent());
            absent.for_each(|found| *found = Found::Nothing(status, message.clone()));
        }
        student.notes.append(&mut work.student.notes);
        all.push(Work { student, ..work });
    }
    let (attention, sheet) = (enrolment.attention, enrolment.sheet);
    Ok(Intake { layout: sorted.layout, work: all, strays: sorted.strays, attention, sheet })
}

/// For each student, the files that were chosen. A choice for one problem goes before one for all.
fn choices(
    request: &Request,
    students: &[Student],
    problems: &[&str],
) -> anyhow::Result<Vec<Vec<ChosenFile>>> {
    let mut chosen = request.policy.chosen_files(students, problems)?;
    chosen.order_by_key(|it| (it.problem.is_none(), it.problem));
    let mut choices = vec![Vec::new(); students.len()];
    for choice in chosen {
        choices[choice.student].push(choice);
    }
    Ok(choices)
}

impl Found {
    /// Whether it scores zero as not handed in.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Nothing(Status::NoSubmission | Status::ProblemMissing, _))
    }
}

impl Item {
    fn named(&self, name: String) -> Self {
        Self { name, ..self.clone() }
    }

    /// The first part of its path, and the rest if that is a folder.
    fn top(&self) -> (&str, Option<&str>) {
        self.name.split_once('/').map_or((&self.name, None), |(top, rest)| (top, Some(rest)))
    }

    fn is_file(&self) -> bool {
        !self.name.is_empty() && !self.name.ends_with('/')
    }

    fn set_aside(&mut self, why: &str) {
        if self.obstacle.is_none() {
            (self.obstacle, self.is_set_aside) = (Some(why.to_owned()), true);
        }
    }

    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    fn folders(&self) -> impl Iterator<Item = &str> {
        self.name.rsplit('/').skip(1)
    }

    fn complaint(&self) -> String {
        let obstacle = self.obstacle.as_deref().unwrap_or("could not be placed");
        format!("{} {obstacle}", self.shown)
    }
}
