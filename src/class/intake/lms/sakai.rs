//! `One, Student(s1)/Submission attachment(s)/add.c`, or the same with `_` in place of each `/`.
//!
//! Beside the work lie Sakai's own files, and those that the marker has returned.

use std::collections::{BTreeSet, HashSet};

use super::super::Item;
use super::{Filed, Folder, text_of};
use crate::class::moment;
use crate::class::owner::Owner;

const WORK_FOLDER: &str = "submission attachment(s)";
const TYPED_TEXT: &str = "_submissionText.html";
const TIME_FILE: &str = "timestamp.txt";
const MEMBERS_FILE: &str = "members.txt";
const MARKERS_FILES: [&str; 2] = ["comments.txt", "feedbackText.html"];
const UUID_LENGTH: usize = 36;

pub fn read(folder: &Folder) -> Option<Vec<Filed>> {
    let places: Vec<_> = folder.items.iter().map(place).collect();
    let is_sakai = |(owner, rest): &(&str, String)| {
        rest.to_lowercase().starts_with(WORK_FOLDER)
            || rest.ends_with(TYPED_TEXT) && !rest.contains('/')
            || rest == TIME_FILE && owner.contains(',')
    };
    places.iter().flatten().find(|it| is_sakai(it))?;
    let work_folders = work_folders(places.iter().flatten());
    let with_work = places.iter().zip(folder.items).filter_map(|(place, item)| {
        let (owner, rest) = place.as_ref()?;
        let is_attached = rest.contains('/') && !rest.ends_with('/') && !is_feedback(rest);
        (is_attached || is_typed_text(item, rest)).then_some(*owner)
    });
    let with_work: HashSet<_> = with_work.collect();

    let filed = folder.items.iter().zip(&places).map(|(item, place)| {
        let Some((name, rest)) = place else { return Filed::Stray };
        let (mut owner, mut own) = (owner_of(name), item.named(String::new()));
        match rest.split_once('/') {
            Some((_, "")) => {}
            Some(_) if is_feedback(rest) => {}
            Some((subfolder, file)) => {
                file.clone_into(&mut own.name);
                if work_folders.len() > 1 || !work_folders.contains(subfolder) {
                    own.set_aside("may be the marker's (download again without feedback files)");
                }
            }
            None if rest == TIME_FILE => {
                (owner.student.handed_in, owner.student.unread_time) =
                    moment::read_or_keep(&text_of(item).unwrap_or_default());
                if !with_work.contains(name) {
                    own.name.clone_from(rest);
                    own.obstacle = Some("tells of a hand-in that the download lacks".to_owned());
                }
            }
            None if rest == MEMBERS_FILE => {
                let listed = text_of(item).unwrap_or_default();
                owner.members = listed.split("; ").map(|it| owner_of(it).student.id).collect();
                owner.student.team = Some(owner.label.clone());
            }
            None if is_typed_text(item, rest) => own.name = "typed.html".to_owned(),
            None if rest.is_empty() || rest.ends_with(TYPED_TEXT) => {}
            None if MARKERS_FILES.contains(&&**rest) => {}
            None => {
                own.name.clone_from(rest);
                own.set_aside("lies outside the folder of what was handed in");
            }
        }
        Filed::owned(owner, own)
    });
    Some(filed.collect())
}

/// The owner's part of the name, and the rest as a download with folders has it.
fn place(item: &Item) -> Option<(&str, String)> {
    let (top, rest) = item.top();
    if let Some(rest) = rest {
        return (top.ends_with(')') && top.contains('(')).then(|| (top, rest.to_owned()));
    }
    let (owner, rest) = top.split_at(top.find(")_")? + 1);
    let rest = &rest[1..];
    let in_folder = rest.split_at_checked(WORK_FOLDER.len()).and_then(|(folder, file)| {
        let file = file.strip_prefix('_').filter(|_| folder.eq_ignore_ascii_case(WORK_FOLDER))?;
        Some(format!("{folder}/{file}"))
    });
    let returned = rest.starts_with("Feedback Attachment").then(|| "feedback/".to_owned());
    Some((owner, in_folder.or(returned).unwrap_or_else(|| rest.to_owned())))
}

/// `Last, First(login)`, `Group (id)`, or under anonymous grading `UUID (Anonymous)`.
fn owner_of(name: &str) -> Owner {
    let name = name.trim();
    let parts = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let is_uuid = |text: &str| {
        text.len() == UUID_LENGTH && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
    };
    match parts.filter(|(label, _)| !is_uuid(label.trim())) {
        Some((label, id)) => Owner::labelled(id, label.trim().trim_end_matches(',')),
        None => Owner::new(name, ""),
    }
}

fn is_feedback(path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, _)| folder.to_lowercase().contains("feedback"))
}

fn is_typed_text(item: &Item, name: &str) -> bool {
    name.ends_with(TYPED_TEXT) && text_of(item).is_none_or(|text| !text.trim().is_empty())
}

/// The folders that may be the one for what was handed in. In another language than English, those
/// are the ones that hold files only for students who have a time of hand-in.
fn work_folders<'a>(
    places: impl Iterator<Item = &'a (&'a str, String)> + Clone,
) -> BTreeSet<&'a str> {
    let timed = places.clone().filter(|(_, rest)| rest == TIME_FILE);
    let timed: HashSet<_> = timed.map(|(owner, _)| *owner).collect();
    let folders = places.filter(|(_, rest)| !is_feedback(rest)).filter_map(|(owner, rest)| {
        rest.split_once('/').map(|(folder, file)| (*owner, folder, !file.is_empty()))
    });
    let mut all = folders.clone().map(|(_, folder, _)| folder);
    if let Some(english) = all.find(|it| it.eq_ignore_ascii_case(WORK_FOLDER)) {
        return BTreeSet::from([english]);
    }
    let filled = folders.filter(|(.., has_file)| *has_file);
    let mut possible: BTreeSet<_> = filled.clone().map(|(_, folder, _)| folder).collect();
    for (_, folder, _) in filled.filter(|(owner, ..)| !timed.contains(owner)) {
        possible.remove(folder);
    }
    possible
}
