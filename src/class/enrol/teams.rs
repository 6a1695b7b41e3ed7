//! Gives a team's work to its members, whom the download or a column of the roster names.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::bail;

use super::{Download, Link, names, sole_pairs};
use crate::class::owner::{Owner, is_same_name, words};
use crate::class::roster::{Entry, Roster};
use crate::record::Lms;

pub struct Teams {
    /// For each entry, the team whose work it was given.
    pub of_entries: Vec<Option<String>>,
    /// Some work may be a team's, and not all of its members are known.
    pub are_unknown: bool,
}

pub fn join(download: &Download, roster: &Roster, links: &mut [Link]) -> anyhow::Result<Teams> {
    let (entries, owners) = (&roster.entries, download.owners);
    let personal = links.iter().filter_map(|link| link.work());
    let personal: HashSet<_> = personal.collect();
    let (column, named) = team_column(download, roster, links)?;
    // Moodle's numbers are then all groups' numbers.
    let is_all_teams = download.lms == Some(Lms::Moodle)
        && (named.len() == owners.len() || named.values().any(|it| !personal.contains(it)));

    let mut listed = HashMap::new();
    for (index, owner) in owners.iter().enumerate().filter(|it| !personal.contains(&it.0)) {
        for id in owner.members.iter().filter_map(|id| roster.with_id(id)).map(Entry::id) {
            // Whoever is in two teams is in neither.
            listed.entry(id).and_modify(|it| *it = None).or_insert(Some(index));
        }
    }
    let mut teams = Teams { of_entries: vec![None; entries.len()], are_unknown: false };
    let mut complete: HashSet<_> = named.values().copied().collect();
    let mut clashing = HashSet::new();
    for ((entry, link), team) in entries.iter().zip(&mut *links).zip(&mut teams.of_entries) {
        let by_column = named.get(entry.cell(column)).map(|&it| (it, entry.cell(column)));
        let by_list = listed.get(entry.id()).copied().flatten();
        let member_of = by_column.or(by_list.map(|it| (it, name_of(owners[it]))));
        if let Link::Clash(owner) = *link {
            clashing.insert(owner);
        }
        match (*link, member_of) {
            (Link::Own(owner), _) if !is_all_teams => {
                complete.insert(owner);
                let own = roster.team_columns.iter().map(|&it| entry.cell(it));
                let is_prefix = |it: &&str| owners[owner].label.starts_with(&format!("{it}-"));
                *team = own.filter(|it| !it.is_empty()).find(is_prefix).map(str::to_owned);
            }
            (_, Some((owner, name))) => {
                (*link, *team) = (Link::Member(owner), Some(name.to_owned()))
            }
            // The id beside a Canvas group's name is that of a member.
            (Link::Clash(owner), None) if download.lms == Some(Lms::Canvas) => {
                (*link, *team) = (Link::Member(owner), Some(owners[owner].label.clone()));
            }
            _ if is_all_teams => *link = Link::None,
            _ => {}
        }
    }
    teams.are_unknown = owners.iter().enumerate().any(|(index, owner)| {
        let may_be_team = match download.lms {
            _ if owner.student.team.is_some() => owner.has_unnamed_members,
            Some(Lms::Moodle | Lms::Canvas) => {
                is_all_teams || clashing.contains(&index) || names::looks_like_team(&owner.label)
            }
            _ => !named.is_empty() && download.lms.is_none(),
        };
        may_be_team && !complete.contains(&index)
    });
    Ok(teams)
}

/// The column that names the most owners, and the owner that each of its values names.
fn team_column<'a>(
    download: &Download,
    roster: &'a Roster,
    links: &[Link],
) -> anyhow::Result<(usize, HashMap<&'a str, usize>)> {
    let own =
        || roster.entries.iter().zip(links).filter_map(|(entry, link)| Some((entry, link.work()?)));
    let is_labelled = matches!(download.lms, Some(Lms::Moodle | Lms::Canvas));
    // An LMS's sheet may be in any language, so its column is known by the names in it.
    let untitled = roster.spare_columns.iter().filter(|_| download.lms.is_some());
    let mut best = (0, HashMap::new());
    for &column in roster.team_columns.iter().chain(untitled) {
        let mut named = owners_by_cell(download, roster, column);
        let is_titled = roster.team_columns.contains(&column);
        if download.lms == Some(Lms::Canvas) {
            named.extend(by_senders(download, roster, links, column));
        }
        let is_in_another =
            |(entry, owner): &(&Entry, usize)| named.get(entry.cell(column)) != Some(owner);
        if is_titled
            && !is_labelled
            && named.len() == download.owners.len()
            && let Some((entry, _)) = own().find(is_in_another)
        {
            bail!(
                "{} is both a student's id and a team's name in {}, so it is unclear whose the work \
                 is. Rename the teams, or remove their column",
                entry.id(),
                roster.path.display()
            );
        }
        // A team may bear the name of a member, and a number may be a student's or a group's.
        let is_personal = |(entry, owner): &(&Entry, usize)| {
            !is_labelled || !is_titled && is_same_name(&download.owners[*owner].label, &entry.name)
        };
        let personal: HashSet<_> = own().filter(is_personal).map(|it| it.1).collect();
        named.retain(|_, owner| !personal.contains(owner));
        if named.len() > best.1.len() {
            best = (column, named);
        }
    }
    Ok(best)
}

/// Canvas leaves the same of `Team 1.1` as of `Team 11`, but the id beside it is a member's.
fn by_senders<'a>(
    download: &Download,
    roster: &'a Roster,
    links: &[Link],
    column: usize,
) -> Vec<(&'a str, usize)> {
    let sent = roster.entries.iter().zip(links).filter_map(|(entry, link)| {
        let (Link::Clash(owner), team) = (*link, entry.cell(column)) else { return None };
        (!team.is_empty() && is_same_name(&download.owners[owner].label, team))
            .then_some((team, owner))
    });
    sent.collect()
}

fn name_of(owner: &Owner) -> &str {
    let names =
        [owner.student.team.as_deref().unwrap_or_default(), &owner.label, &owner.student.id];
    names.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
}

/// The owner that each value of a column names. A file's name loses some characters, so where two
/// values or two owners come out the same, neither is joined.
fn owners_by_cell<'a>(
    download: &Download,
    roster: &'a Roster,
    column: usize,
) -> HashMap<&'a str, usize> {
    let values: BTreeSet<_> = roster.entries.iter().map(|entry| entry.cell(column)).collect();
    let values = Vec::from_iter(values);
    let squashed = |name: &str| words(&name.replace("amp;", "")).concat();
    let as_moodle_writes = |name: &str| {
        let kept = name.replace("amp;", "").replace(|c| "&<>\"`|':\\/".contains(c), "");
        kept.replace('_', " ").trim().to_owned()
    };
    let keys: &[&dyn Fn(&str) -> String] = match download.lms {
        Some(Lms::Canvas) => &[&squashed],
        _ => &[&as_moodle_writes, &squashed],
    };
    let mut named = HashMap::new();
    for key in keys {
        let listed = values.iter().map(|it| key(it)).enumerate();
        let submitted = download.owners.iter().map(|it| key(name_of(it))).enumerate();
        named.extend(sole_pairs(listed, submitted).into_iter().map(|(at, it)| (values[at], it)));
    }
    named
}
