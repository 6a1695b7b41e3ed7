//! `Lab_2/Submissions/Last_First_login_301/add.c`, with `Team 12/` ahead of the student's folder in
//! a team assignment.

use std::collections::{HashMap, HashSet};

use super::super::Item;
use super::super::attempts::{Attempt, IS_EARLIER};
use super::super::names::{self, is_number};
use super::{Filed, Folder};
use crate::class::owner::Owner;
use crate::record::Lms;

const LATE_PREFIXES: [&str; 3] =
    ["late submission - ", "verspaetete abgabe - ", "verspätete abgabe - "];
/// A surname and a first name come before the login.
const NAME_FIELDS: usize = 2;

/// Where an item lies.
struct Place<'a> {
    team: Option<&'a str>,
    /// The folder of the student who uploaded it.
    person: Option<&'a str>,
    file: &'a str,
}

pub fn read(folder: &Folder) -> Option<Vec<Filed>> {
    let places: Vec<_> = folder.items.iter().map(place).collect();
    let people: HashSet<_> = places.iter().flatten().filter_map(|it| it.person).collect();
    let fitting = (folder.tops.iter())
        .filter(|(name, is_folder)| *is_folder && (is_person(name) || team_number(name).is_some()));
    if people.is_empty()
        || fitting.count() * 2 <= folder.tops.len()
        || !shows_origin(folder, &people, &places)
    {
        return None;
    }
    let mut owners: HashMap<_, _> = people.iter().map(|&it| (it, person(it, folder))).collect();
    let mut folders_with = HashMap::new();
    for owner in owners.values() {
        *folders_with.entry(owner.student.id.clone()).or_insert(0) += 1;
    }
    for (name, owner) in owners.iter_mut().filter(|(_, it)| folders_with[&it.student.id] > 1) {
        (*name).clone_into(&mut owner.student.id);
    }

    let mut newest = HashMap::new();
    for place in places.iter().flatten() {
        let (name, copy, _) = undecorated(place.file);
        let highest = newest.entry((place.person, name)).or_insert((copy, 0));
        *highest = (highest.0.max(copy), highest.1 + 1);
    }
    let filed = folder.items.iter().zip(&places).map(|(item, place)| {
        let Some(place) = place else { return Filed::Stray };
        let uploader = place.person.map(|it| owners[it].clone());
        let mut owner = match place.team.map(|number| format!("Team {number}")) {
            Some(team) => Owner {
                members: uploader.map(|it| it.student.id).into_iter().collect(),
                ..Owner::team(&team)
            },
            None => uploader.unwrap_or_default(),
        };
        let (name, copy, is_late) = undecorated(place.file);
        let (highest, copies) = newest[&(place.person, name.clone())];
        let mut own = item.named(name);
        owner.student.late = is_late;
        own.attempt = own.is_file().then_some(Attempt::Upload { is_late, copy });
        if copy < highest {
            own.set_aside(IS_EARLIER);
        } else if copies > 1 {
            own.notes.push(format!("{} is the newest of {copies} files of that name", place.file));
        }
        Filed::owned(owner, own)
    });
    Some(filed.collect())
}

/// A teacher may name folders like this too, and then their whole names are the ids.
fn shows_origin(folder: &Folder, people: &HashSet<&str>, places: &[Option<Place>]) -> bool {
    let is_sheet = |item: &Item| {
        (item.name.ends_with(".xlsx") && folder.path.len() > 1 || item.file_name() == "status.csv")
            && !item.folders().any(is_person)
    };
    let is_download = folder.path.len() > 2
        || folder.path.last().is_some_and(|it| it == "Abgaben")
        || folder.class.iter().any(is_sheet)
        || places.iter().flatten().any(|it| undecorated(it.file).2)
        || people.iter().any(|it| folder.is_enrolled(&person(it, folder).student.id));
    is_download && !people.iter().any(|it| folder.is_enrolled(it))
}

pub fn is_person(name: &str) -> bool {
    name.rsplit_once('_')
        .is_some_and(|(rest, id)| is_number(id) && rest.split('_').count() > NAME_FIELDS)
}

fn team_number(name: &str) -> Option<&str> {
    name.strip_prefix("Team")?.strip_prefix([' ', '_']).filter(|number| is_number(number))
}

fn place(item: &Item) -> Option<Place<'_>> {
    let (top, rest) = item.name.split_once('/')?;
    let Some(team) = team_number(top) else {
        return is_person(top).then_some(Place { team: None, person: Some(top), file: rest });
    };
    let inside = rest.split_once('/').filter(|(person, _)| is_person(person));
    let (person, file) = inside.map_or((None, rest), |(person, file)| (Some(person), file));
    Some(Place { team: Some(team), person, file })
}

/// Names and logins may both hold `_`, so the roster says where the login starts. Without one, it
/// is the last field before the number.
fn person(name: &str, folder: &Folder) -> Owner {
    let (rest, number) = name.rsplit_once('_').unwrap_or_default();
    let cuts = || rest.match_indices('_').skip(NAME_FIELDS - 1).map(|(at, _)| at);
    let enrolled = cuts().find(|&at| folder.is_enrolled(&rest[at + 1..]));
    let cut = enrolled.or(cuts().last()).unwrap_or_default();
    let sheet = folder.roster.filter(|roster| roster.lms == Some(Lms::Ilias));
    let numbered = sheet.and_then(|sheet| sheet.with_other_id(number));
    let id = match numbered {
        Some(entry) => entry.id(),
        None if enrolled.is_none() && sheet.is_none() && folder.is_enrolled(number) => number,
        None => &rest[cut + 1..],
    };
    let label = rest[..cut].replace('_', " ");
    // The name is checked against the roster only where the login could have been misread.
    if numbered.is_some() || cuts().count() == 1 {
        Owner::new(id, label.trim())
    } else {
        Owner::labelled(id, label.trim())
    }
}

/// The student's own name for a file, its place among the uploads of that name, and whether it was
/// late. ILIAS numbers repeated names in the order of their upload, from `(2)`.
fn undecorated(file: &str) -> (String, u32, bool) {
    let on_time = LATE_PREFIXES.iter().find_map(|prefix| {
        let (start, rest) = file.split_at_checked(prefix.len())?;
        (start.replace('_', " ").to_lowercase() == *prefix).then_some(rest)
    });
    let name = on_time.unwrap_or(file);
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let bare = names::without_copy_mark(stem);
    match stem[bare.len()..].trim().trim_matches(['(', ')']).parse() {
        Ok(copy @ 2..) if !name.contains('/') => {
            let bare = bare.strip_suffix('_').unwrap_or(bare);
            (format!("{bare}{extension}"), copy, on_time.is_some())
        }
        _ => (name.to_owned(), 1, on_time.is_some()),
    }
}
