//! `Lab 2_login_attempt_2026-03-09-21-04-55_add.c`, and for each attempt a receipt with only `.txt`
//! after the time.

use std::collections::{BTreeMap, BTreeSet};

use super::super::attempts::Attempt;
use super::{Filed, Folder, renamed, text_of};
use crate::class::moment;
use crate::class::owner::Owner;
use crate::record::Moment;

const MARK: &str = "_attempt";
const TIME_LENGTH: usize = "2026-03-09-21-04-55".len();
/// How the lines start that a receipt has when the student typed nothing.
const FORM_LINES: [&str; 10] = [
    "Name:",
    "Group:",
    "Assignment:",
    "Date Submitted:",
    "Current Grade:",
    "Current Mark:",
    "Submission Field:",
    "Comments:",
    "Files:",
    "No files were attached",
];

struct Label<'a> {
    /// The title and then the login. Both may hold `_`.
    stem: &'a str,
    time: Moment,
    /// Empty for a receipt.
    file: &'a str,
}

pub fn read(folder: &Folder) -> Option<Vec<Filed>> {
    let labels: Vec<_> = folder.items.iter().map(|item| label(item.top().0)).collect();
    let labelled =
        || folder.items.iter().zip(&labels).filter_map(|(it, label)| Some((it, label.as_ref()?)));
    let stems: BTreeSet<_> = labelled().map(|(_, label)| label.stem).collect();
    stems.first()?;
    let receipts: BTreeMap<_, _> = labelled()
        .filter(|(item, label)| label.file.is_empty() && item.top().1.is_none())
        .filter_map(|(item, label)| Some(((label.stem, label.time), text_of(item)?)))
        .collect();
    let with_files = labelled().filter(|(_, label)| !label.file.is_empty());
    let with_files: BTreeSet<_> = with_files.map(|(_, label)| (label.stem, label.time)).collect();
    let stated = receipts.iter().filter_map(|((stem, _), receipt)| {
        let (name, login) = sender(receipt)?;
        stem.strip_suffix(login.unwrap_or(name)).filter(|title| title.ends_with('_'))
    });
    let stated: BTreeSet<_> = stated.collect();
    let shared = shared_title(&stems, folder);

    let filed = folder.items.iter().zip(&labels).map(|(item, label)| {
        let Some(label) = label else { return Filed::Stray };
        let mut titles = stated.iter().rev().chain([&shared]).filter(|it| !it.is_empty());
        let id = titles.find_map(|title| label.stem.strip_prefix(title));
        let id = id.or(label.stem.rsplit('_').next()).unwrap_or_default();
        let receipt = receipts.get(&(label.stem, label.time));
        let owner = match receipt.and_then(|it| sender(it)) {
            Some((name, Some(_))) => Owner::labelled(id, name),
            // A group's attempt has the group's name where a login would be.
            Some((name, None)) if name == id => Owner::team(id),
            _ if id.contains(' ') => Owner::team(id),
            other => Owner::new(id, other.map_or("", |(name, _)| name)),
        };
        let mut own = renamed(item, label.file);
        own.attempt = Some(Attempt::At(label.time));
        let has_files = with_files.contains(&(label.stem, label.time));
        if own.name.is_empty() && receipt.is_none_or(|it| has_typed_text(it, has_files)) {
            own.name = "receipt.txt".to_owned();
            own.obstacle.get_or_insert_with(|| "may hold work that was typed in".to_owned());
        }
        Filed::owned(owner, own)
    });
    Some(filed.collect())
}

fn label(name: &str) -> Option<Label<'_>> {
    name.match_indices(MARK).find_map(|(at, _)| {
        let (time, rest) =
            name[at + MARK.len()..].strip_prefix('_')?.split_at_checked(TIME_LENGTH)?;
        let file = if rest == ".txt" { "" } else { rest.strip_prefix('_')? };
        Some(Label { stem: &name[..at], time: moment::parse(time)?, file })
    })
}

/// The name and the login in a receipt's first line, `Name: Given Family (login)`.
fn sender(receipt: &str) -> Option<(&str, Option<&str>)> {
    let line = receipt.lines().next()?.split_once(':')?.1.trim();
    let parts = line.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    Some(parts.map_or((line, None), |(name, login)| (name.trim(), Some(login))))
}

/// Beside files, only the field for a submission's text counts, and not a comment.
fn has_typed_text(receipt: &str, has_files: bool) -> bool {
    let field = receipt.split_once("Submission Field:").map_or("", |(_, rest)| rest);
    let field = field.split("\nComments:").next().unwrap_or_default();
    let is_form = |line: &str| {
        line.is_empty()
            || line.starts_with("There ") && line.ends_with("for this assignment.")
            || FORM_LINES.iter().any(|start| line.starts_with(start))
    };
    let typed = if has_files { without_links(field, receipt) } else { receipt.to_owned() };
    !typed.lines().map(str::trim).all(is_form)
}

/// Ultra lists the attached files in that field, as HTML. A link to anything else, such as a
/// repository, may be the work, and so may `<stdio.h>`.
fn without_links(html: &str, receipt: &str) -> String {
    let (mut text, mut rest) = (String::new(), html);
    while let Some((before, (tag, after))) =
        rest.split_once('<').and_then(|(before, it)| Some((before, it.split_once('>')?)))
    {
        text += before;
        rest = after;
        let name = tag.trim_matches('/').split(' ').next().unwrap_or_default();
        let is_attached = |file: &str| {
            !tag.contains("href=\"http") || receipt.contains(&format!("ilename: {}", file.trim()))
        };
        match after.split_once("</a>") {
            Some((file, after)) if name == "a" && is_attached(file) => rest = after,
            _ if ["p", "br", "div", "span", "ul", "li"].contains(&name)
                || name.starts_with("!--") => {}
            _ => text += name,
        }
    }
    (text + rest).replace("&nbsp;", " ")
}

/// What all the names start with. Where logins start alike too, the roster tells where it ends.
fn shared_title<'a>(stems: &BTreeSet<&'a str>, folder: &Folder) -> &'a str {
    let first = stems.first().copied().unwrap_or_default();
    let titles = first.match_indices('_').map(|(at, _)| &first[..=at]);
    let shared = titles.filter(|title| stems.iter().all(|stem| stem.starts_with(title)));
    let enrolled =
        |title: &&str| stems.iter().filter(|stem| folder.is_enrolled(&stem[title.len()..])).count();
    shared.max_by_key(enrolled).unwrap_or_default()
}
