//! Checks an id by the name beside it. Moodle numbers groups and students apart, so the same number
//! may be both; and Canvas files a group's work under one member's id.

use std::collections::HashSet;

use super::{Download, Link, sole_pairs};
use crate::class::owner::{is_same_name, sorted_words, words};
use crate::class::roster::{self, Entry, Roster};
use crate::record::Lms;

const TEAM_WORDS: [&str; 8] =
    ["team", "group", "grup", "equip", "équipe", "groep", "팀", "グループ"];

/// Turns each link whose two names disagree into a clash.
pub fn check(download: &Download, roster: &Roster, links: &mut [Link]) {
    let labels: HashSet<_> = download.owners.iter().map(|it| &it.label).collect();
    let is_blind =
        download.lms == Some(Lms::Moodle) && labels.len() == 1 && download.owners.len() > 1;
    // The ids of these two are logins, which no group shares.
    if is_blind || matches!(download.lms, None | Some(Lms::Blackboard | Lms::Sakai)) {
        return;
    }
    // ILIAS spells names in ASCII.
    let is_systems_own = roster.lms == download.lms && download.lms != Some(Lms::Ilias);
    // Work whose ids a pattern picked out has no label.
    let is_named_by_canvas =
        is_systems_own && download.lms == Some(Lms::Canvas) && download.has_own_ids;
    let likeness = |(entry, link): (&Entry, &Link)| match link.work().map(|it| download.owners[it])
    {
        Some(owner) if owner.student.team.is_none() => {
            compare(&owner.label, entry, is_systems_own, is_named_by_canvas)
        }
        _ => Likeness::Same,
    };
    let all: Vec<_> = roster.entries.iter().zip(&*links).map(likeness).collect();
    // Where some work is a team's, a team called `Kim` is not the student `Kim Min`.
    let linked = || all.iter().zip(&*links).filter(|it| it.1.work().is_some()).map(|it| *it.0);
    let is_unproven = is_systems_own
        && !linked().any(|it| it == Likeness::Same)
        && (download.owners.len() == 1 || linked().count() < download.owners.len());
    let is_strict = is_systems_own && download.lms == Some(Lms::Canvas)
        || download.lms == Some(Lms::Moodle) && (all.contains(&Likeness::Other) || is_unproven);
    for (link, likeness) in links.iter_mut().zip(all) {
        if let Link::Own(owner) = *link
            && (likeness == Likeness::Other || is_strict && likeness == Likeness::Part)
        {
            *link = Link::Clash(owner);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Or there is nothing to compare.
    Same,
    /// The label is only a part of the name.
    Part,
    Other,
}

/// Where the system wrote both names, they have the same words. A teacher's own list may have a
/// short form, or another script.
fn compare(label: &str, entry: &Entry, is_systems_own: bool, is_named_by_canvas: bool) -> Likeness {
    let (name, label_words) = (&entry.name, words(label));
    let (squashed, parts) = (label_words.concat(), words(name));
    let is_garbled = |text: &str| text.contains(['\u{fffd}', '?']);
    // Under blind marking it is the word in `Participant 11`.
    let is_id = |id: &String| {
        let id = words(id).concat();
        id == squashed || id.trim_end_matches(|c: char| c.is_ascii_digit()) == squashed
    };
    let has_latin = |text: &str| text.contains(|c: char| c.is_ascii_alphabetic());
    let is_in_label = |part: &String| squashed.contains(part);
    let mut telling = parts.iter().filter(|it| it.len() > 2 && !it.contains(char::is_numeric));
    // Older versions of Canvas leave nothing of a team's name in another script.
    if squashed.is_empty() && !(is_named_by_canvas && has_latin(name))
        || is_garbled(label)
        || is_garbled(name)
        || roster::is_participant_word(label)
        || is_same_name(label, name)
        || label.contains(char::is_alphabetic) && entry.ids.iter().any(is_id)
    {
        Likeness::Same
    } else if parts.is_empty() || !is_systems_own && has_latin(label) != has_latin(name) {
        if looks_like_team(label) { Likeness::Other } else { Likeness::Same }
    } else if parts.iter().all(is_in_label) && (label_words.len() > 1 || !is_systems_own) {
        // Some sites put a login or a team ahead of the name.
        Likeness::Same
    } else if label_words.iter().all(|word| parts.contains(word))
        || !is_systems_own && !looks_like_team(label) && telling.any(is_in_label)
    {
        Likeness::Part
    } else {
        Likeness::Other
    }
}

/// Older versions of Moodle give each member a copy, named `Team A-Student One`.
pub fn looks_like_team(label: &str) -> bool {
    let lower = label.to_lowercase();
    !label.contains('-') && TEAM_WORDS.iter().any(|word| lower.starts_with(word))
}

/// Brightspace names folders by an internal number, which its grade sheet usually lacks. Some sites
/// put the login ahead of the name. Tells whether any student was found by name alone.
pub fn pair_in_brightspace(download: &Download, roster: &Roster, links: &mut [Link]) -> bool {
    let is_by_id = links.iter().any(|link| matches!(link, Link::Own(_)));
    if download.lms != Some(Lms::Brightspace) || !download.has_own_ids || is_by_id {
        return false;
    }

    let people = || download.owners.iter().enumerate().filter(|(_, it)| it.student.team.is_none());
    let labels = || people().map(|(index, owner)| (index, sorted_words(&owner.label)));
    let entries = || roster.entries.iter().enumerate();
    let with_logins = entries().flat_map(|(index, entry)| {
        let ids: HashSet<_> = entry.ids.iter().filter(|id| !id.is_empty()).collect();
        ids.into_iter().map(move |id| (index, sorted_words(&format!("{id} {}", entry.name))))
    });
    let by_login = sole_pairs(with_logins, labels());
    let by_name =
        sole_pairs(entries().map(|(index, entry)| (index, sorted_words(&entry.name))), labels());
    for link in links.iter_mut().filter(|link| matches!(link, Link::Clash(_))) {
        *link = Link::None;
    }
    for &(entry, owner) in by_name.iter().chain(&by_login) {
        links[entry] = Link::Named(owner);
    }
    !by_name.is_empty()
}
