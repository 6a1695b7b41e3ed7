//! Joins the owners of the work to the rows of the roster.
//!
//! A row gets work by its id, or through its team. A row that gets none scores zero only if nothing
//! suggests that it has work, or that work may still come.

mod doubts;
mod ids;
mod names;
mod teams;

use std::collections::{HashMap, HashSet};

use anyhow::ensure;

use super::owner::Owner;
use super::roster::{Entry, Progress, Roster, loose_id};
use crate::base::text;
use crate::record::{Attention, Concern, Lms, RosterSheet, Status, Student};

/// What the class's files say, before any is opened.
pub struct Download<'a> {
    pub lms: Option<Lms>,
    /// The ids are those that the LMS gave, and not what a pattern picked out.
    pub has_own_ids: bool,
    pub owners: &'a [&'a Owner],
    /// Files that could be programs, and whose names show no owner.
    pub strays: &'a [String],
}

#[derive(Default)]
pub struct Enrolment {
    pub students: Vec<Enrolled>,
    pub attention: Vec<Attention>,
    pub sheet: Option<RosterSheet>,
}

pub struct Enrolled {
    pub student: Student,
    /// The index of the owner whose work counts.
    pub owner: Option<usize>,
    /// Why a problem with no program gets no zero.
    pub doubt: Option<(Status, String)>,
}

/// What one row of the roster has to do with the owners, each given by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    None,
    Own(usize),
    /// By a name that is the only one of its kind on both sides.
    Named(usize),
    Member(usize),
    /// That owner has the row's id, but is somebody else or a team.
    Clash(usize),
}

impl Link {
    fn work(self) -> Option<usize> {
        match self {
            Self::Own(owner) | Self::Named(owner) | Self::Member(owner) => Some(owner),
            Self::None | Self::Clash(_) => None,
        }
    }
}

pub fn join(download: &Download, roster: Option<&Roster>) -> anyhow::Result<Enrolment> {
    let mut enrolment = match roster {
        Some(roster) => with_roster(download, roster)?,
        None => {
            let students = (0..download.owners.len()).map(|it| as_owner(download, it)).collect();
            Enrolment { students, ..Enrolment::default() }
        }
    };
    doubts::suspect_strays(download.strays, &mut enrolment.students);
    note_lookalikes(&mut enrolment.students);
    if roster.is_none_or(|it| it.lms != Some(Lms::Moodle))
        && !download.owners.iter().any(|it| it.is_participant)
    {
        withhold_pages(&mut enrolment);
    }
    Ok(enrolment)
}

/// A team may have any name, so only Moodle's worksheet tells its folder from a student's. Some
/// versions of Moodle would give the team's feedback to the participant who has its number.
fn withhold_pages(enrolment: &mut Enrolment) {
    let students = enrolment.students.iter_mut().map(|it| &mut it.student);
    if students.filter_map(|student| student.moodle_folder.take()).count() > 0 {
        let message = "to get feedback.zip, pass Moodle's grading worksheet as --roster. Only that \
                       shows that no page would reach another student";
        enrolment.attention.push(Attention::new(Concern::PagesWithheld, message));
    }
}

fn as_owner(download: &Download, index: usize) -> Enrolled {
    Enrolled { student: download.owners[index].student.clone(), owner: Some(index), doubt: None }
}

fn with_roster(download: &Download, roster: &Roster) -> anyhow::Result<Enrolment> {
    let owners = download.owners;
    let (mut links, key_column) = ids::pair(download, roster);
    names::check(download, roster, &mut links);
    let has_clash = links.iter().any(|link| matches!(link, Link::Clash(_)));
    let teams = teams::join(download, roster, &mut links)?;
    let is_by_name = names::pair_in_brightspace(download, roster, &mut links);
    let linked: HashSet<_> = links.iter().filter_map(|it| it.work()).collect();
    ensure!(!linked.is_empty(), "{}", mismatch(download, roster, has_clash || teams.are_unknown));
    let outsiders: Vec<_> = (0..owners.len()).filter(|it| !linked.contains(it)).collect();
    let key_column = Some(key_column).filter(|_| !is_by_name);
    let doubts = doubts::Doubts::new(download, &outsiders, teams.are_unknown, key_column);

    let mut enrolment = Enrolment::default();
    let own_ids = links.iter().filter_map(|link| match link {
        Link::Own(owner) | Link::Named(owner) => Some(owners[*owner].student.id.clone()),
        _ => None,
    });
    let mut taken: HashSet<_> = own_ids.collect();
    for ((entry, &link), team) in roster.entries.iter().zip(&links).zip(teams.of_entries) {
        let mut student = link.work().map(|it| owners[it].student.clone()).unwrap_or_default();
        match link {
            Link::Own(_) | Link::Named(_) if entry.ids.contains(&student.id) => {}
            Link::Own(_) | Link::Named(_) => {
                student.note_for_staff(format!("taken to be {} on the roster", entry.id()));
            }
            Link::Member(_) => {
                (student.id, student.name) = (free_id(&entry.ids, &mut taken), String::new());
            }
            Link::None | Link::Clash(_) => student.id = free_id(&entry.ids, &mut taken),
        }
        student.team = team.or(student.team);
        student.notes.extend(student.team.iter().map(|team| format!("the work is that of {team}")));
        add_row(&mut student, entry, link.work().is_some());
        if link.work().is_some()
            && matches!(entry.standing.progress, Progress::Draft | Progress::Reopened)
        {
            let message =
                format!("the files were graded, but the roster says: {}", entry.standing.status);
            enrolment
                .attention
                .push(Attention::new(Concern::Draft, message).of_student(&student.id));
        }
        let doubt = doubts.about(entry, link);
        enrolment.students.push(Enrolled { student, owner: link.work(), doubt });
    }
    enrolment.sheet = Some(sheet_for(roster, &enrolment.students));

    for index in outsiders {
        let mut outsider = as_owner(download, index);
        let student = &mut outsider.student;
        let ids = [student.id.clone(), format!("{}_{}", owners[index].label, student.id)];
        student.id = free_id(&ids, &mut taken);
        let message = "graded, but left out of upload.csv. Check the id";
        enrolment
            .attention
            .push(Attention::new(Concern::NotOnRoster, message).of_student(&student.id));
        enrolment.students.push(outsider);
    }
    if is_by_name {
        let message = "the roster lacks the numbers in Brightspace's folder names, so students were \
                       found by their names. Check that it lists the whole class";
        enrolment.attention.push(Attention::new(Concern::JoinedByName, message));
    }
    Ok(enrolment)
}

fn mismatch(download: &Download, roster: &Roster, names_differ: bool) -> String {
    let (path, owners) = (roster.path.display(), download.owners.iter());
    if names_differ {
        format!(
            "the class's work is named for {}, and {path} has no such students or teams. If it is \
             group work, add a Group column that gives each student's team; otherwise use this \
             assignment's own roster",
            text::list(owners.map(|it| &it.student.name)),
        )
    } else {
        format!(
            "no id in {path} ({}) is that of a student in the class ({}). Use this assignment's own \
             roster, or pick the ids out of the names with --pattern",
            text::list(roster.entries.iter().map(Entry::id)),
            text::list(owners.map(|it| &it.student.id)),
        )
    }
}

/// The first of `ids` that nobody has taken. One student's login may be another's number.
fn free_id(ids: &[String], taken: &mut HashSet<String>) -> String {
    let own = || ids.iter().filter(|id| !id.is_empty()).cloned();
    let first = own().next().unwrap_or_default();
    let mut choices = own().chain((2..).map(|nth| format!("{first} ({nth})")));
    choices.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

fn add_row(student: &mut Student, entry: &Entry, has_work: bool) {
    if !entry.name.is_empty() {
        student.name.clone_from(&entry.name);
    }
    for id in entry.ids.iter().filter(|id| !id.is_empty() && **id != student.id) {
        if !student.other_ids.contains(id) {
            student.other_ids.push(id.clone());
        }
    }
    let standing = &entry.standing;
    (student.extension, student.has_unread_extension) = (standing.due, standing.has_unread_due);
    if has_work {
        // Students can set some times of a download, but none of the roster's.
        if standing.handed_in.is_some() || standing.unread_time.is_some() {
            student.handed_in = standing.handed_in;
            student.unread_time.clone_from(&standing.unread_time);
        }
        student.late |= standing.is_past_due;
        student.seconds_late = standing.seconds_late;
    }
    if has_work && standing.is_past_due || standing.has_extension {
        student.notes.push(format!("the worksheet says: {}", standing.status));
    }
}

/// `students` starts with those of the roster's entries.
fn sheet_for(roster: &Roster, students: &[Enrolled]) -> RosterSheet {
    let ids = roster.entries.iter().zip(students).map(|(entry, it)| (entry.id(), &it.student.id));
    let ids: HashMap<_, _> = ids.collect();
    let mut sheet = roster.sheet.clone();
    let of_comments = sheet.comments.iter_mut().map(|it| &mut it.student);
    for student in sheet.cells.iter_mut().map(|it| &mut it.student).chain(of_comments) {
        *student = ids[student.as_str()].clone();
    }
    sheet
}

/// Ids that differ only in letter case or leading zeros stay apart, but may be one person's.
fn note_lookalikes(students: &mut [Enrolled]) {
    let mut spellings: HashMap<_, Vec<_>> = HashMap::new();
    for Enrolled { student, .. } in students.iter() {
        spellings.entry(loose_id(&student.id)).or_default().push(student.id.clone());
    }
    for Enrolled { student, .. } in students {
        if let Some(ids) = spellings.get(&loose_id(&student.id)).filter(|ids| ids.len() > 1) {
            student
                .note_for_staff(format!("{} were graded as different students", text::list(ids)));
        }
    }
}

/// The pairs of indices whose key nobody else has, on either side.
pub(super) fn sole_pairs(
    left: impl Iterator<Item = (usize, String)>,
    right: impl Iterator<Item = (usize, String)>,
) -> Vec<(usize, usize)> {
    let mut sides: HashMap<String, (Vec<usize>, Vec<usize>)> = HashMap::new();
    left.for_each(|(index, key)| sides.entry(key).or_default().0.push(index));
    right.for_each(|(index, key)| sides.entry(key).or_default().1.push(index));
    sides.remove("");
    let sole = sides.into_values().filter(|(left, right)| left.len() == 1 && right.len() == 1);
    sole.map(|(left, right)| (left[0], right[0])).collect()
}
