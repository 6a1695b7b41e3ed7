//! `feedback.zip`: the feedback pages, under the names by which Moodle hands them out.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::feedback;
use crate::base::archive::Packer;
use crate::class::gradebook::{Gradebook, Row};
use crate::record::{Student, SubmissionResult};

const PAGE: &str = "feedback.html";

pub fn is_wanted(book: &Gradebook) -> bool {
    book.rows.iter().any(|row| row.student.moodle_folder.is_some())
}

pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    let mut readers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in &book.rows {
        let folder = row.student.moodle_folder.as_deref();
        if let Some(folder) = folder.filter(|it| !book.withheld_pages.contains(it)) {
            readers.entry(importable(folder)).or_default().push(row);
        }
    }
    let title = book.policy.assignment.title.as_deref();
    let mut zip = Packer::new("")?;
    for (folder, rows) in readers {
        let page = match rows[..] {
            [row] if row.student.team.is_none() || !is_teams(&folder, row) => {
                feedback::page(row, title, PAGE)?
            }
            _ => team_page(&rows, title)?,
        };
        zip.start(&format!("{folder}/{PAGE}"))?.write_all(page.as_bytes())?;
    }
    zip.finish(out)
}

/// Moodle takes the second `_` field for the id, so the name before it may hold none.
fn importable(folder: &str) -> String {
    let folder = folder.replace(|c: char| c.is_control() || "/\\".contains(c), " ");
    let parts = folder.split_once("_assignsubmission_");
    match parts.and_then(|(person, plugin)| Some((person.rsplit_once('_')?, plugin))) {
        Some(((name, id), plugin)) => {
            format!("{}_{id}_assignsubmission_{plugin}", name.replace('_', " "))
        }
        None => folder,
    }
}

/// Moodle gives a folder with a team's number to all its members, even those that we do not know.
fn is_teams(folder: &str, row: &Row) -> bool {
    folder.split('_').nth(1) != Some(&row.student.id)
}

/// What was judged, with no member's name, lateness, adjustments or comments.
fn team_page(members: &[&Row], title: Option<&str>) -> io::Result<String> {
    let Some(first) = members.first() else { return Ok(String::new()) };
    let note = "These are the team's results as they were judged. Your own grade, with any \
                deduction or adjustment, is in Moodle.";
    let team = Student {
        id: first.student.team.clone().unwrap_or_default(),
        notes: vec![note.to_owned()],
        ..Student::default()
    };
    let is_shared = |at: usize| {
        let work = |row: &Row| row.cells.get(at).map(|cell| cell.work.clone());
        members.iter().all(|member| work(member) == work(first))
    };
    let shared = first.cells.iter().enumerate().filter(|(at, _)| is_shared(*at));
    let results: Vec<SubmissionResult> = shared.map(|(_, cell)| cell.result.clone()).collect();
    feedback::page(&Row::as_judged(&team, &results), title, PAGE)
}
