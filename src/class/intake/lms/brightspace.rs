//! `1001-77 - Student One - Mar 9, 2026 904 PM/add.c`, or the same with ` - ` in place of the `/`.
//!
//! A group's work has the group's number, and its name before that of the member who sent it.

use std::collections::HashSet;

use super::super::attempts::Attempt;
use super::super::names::is_number;
use super::{Filed, Folder, renamed};
use crate::class::moment;
use crate::class::owner::Owner;

const SEPARATOR: &str = " - ";

struct Label<'a> {
    owner: Owner,
    time: &'a str,
    file: String,
}

pub fn read(folder: &Folder) -> Option<Vec<Filed>> {
    let labels: Vec<_> = folder.items.iter().map(|item| label(item.top().0)).collect();
    labels.iter().flatten().next()?;
    let unordered = labels.iter().flatten().filter(|it| moment::parse(it.time).is_none());
    let unordered: HashSet<_> = unordered.map(|it| it.owner.student.id.clone()).collect();
    let filed = folder.items.iter().zip(labels).map(|(item, label)| {
        let Some(Label { mut owner, time, file }) = label else {
            return if item.name == "index.html" { Filed::Index } else { Filed::Stray };
        };
        let mut own = renamed(item, &file);
        if !unordered.contains(&owner.student.id) {
            own.attempt = moment::parse(time).map(Attempt::At);
        } else if !own.name.is_empty() {
            owner.student.unread_time = moment::read_or_keep(time).1;
            // No attempt is known to be the newest, so each is a folder whose name says nothing.
            let letters: String = time.bytes().filter(u8::is_ascii_digit).map(as_letter).collect();
            own.name = format!("attempt{letters}/{}", own.name);
        }
        Filed::owned(owner, own)
    });
    Some(filed.collect())
}

/// A digit in a folder's name could be taken for a problem's number.
fn as_letter(digit: u8) -> char {
    char::from(digit - b'0' + b'a')
}

fn label(name: &str) -> Option<Label<'_>> {
    let parts: Vec<_> = name.split(SEPARATOR).collect();
    let (id, _) = parts[0].split_once('-').filter(|(a, b)| is_number(a) && is_number(b))?;
    let time = (2..parts.len()).find(|&it| moment::looks_like_date(parts[it]))?;
    let owner = match &parts[1..time] {
        [person] => Owner::labelled(id, person),
        [team @ .., _sender] => Owner::team(&team.join(SEPARATOR)),
        [] => return None,
    };
    Some(Label { owner, time: parts[time], file: parts[time + 1..].join(SEPARATOR) })
}
