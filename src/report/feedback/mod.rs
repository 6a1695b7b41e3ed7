//! A page for each student, drawn from that student's row and nothing else.

mod names;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use askama::Template;

use super::advice::{self, NextStep};
use super::disclosure::{OpenResult, conditions, open_notes, points};
use super::html::{THEME, policy_hash};
use super::inert::document;
use super::listing::Listing;
use super::{fault, steps};
use crate::base::text::composed;

use crate::base::verdict::Verdict;
use crate::class::gradebook::{Cell, Gradebook, Row};
use crate::compare::Part;
use crate::record::{Ledger, SubmissionResult};
pub use names::file_names;

const FOLDER: &str = "feedback";

#[derive(Template)]
#[template(path = "feedback/page.html")]
struct Page<'a> {
    row: &'a Row<'a>,
    /// The assignment's.
    title: Option<String>,
    notes: Vec<String>,
    problems: Vec<Problem<'a>>,
    style: &'a str,
    style_hash: &'a str,
}

struct Problem<'a> {
    cell: &'a Cell<'a>,
    open: OpenResult,
    points: String,
    next_step: NextStep,
    listings: Vec<Listing>,
}

static STYLE_AND_HASH: LazyLock<(String, String)> = LazyLock::new(|| {
    let style = [THEME, include_str!("page.css")].concat();
    let hash = policy_hash(&style);
    (style, hash)
});

impl<'a> Problem<'a> {
    fn of(row: &Row, cell: &'a Cell<'a>) -> Self {
        let (result, open) = (cell.result, OpenResult::of(cell.result));
        // A program can choose the line at which it crashes by what it has read.
        let visible = result.tests.iter().filter(|test| test.visible);
        let mut faults = fault::places_of_errors(result);
        faults.extend(visible.filter_map(|test| fault::place_of_crash(result, test)));
        Self {
            cell,
            points: points(cell.grade, result.max_score),
            next_step: advice::next_step(row, cell, &open),
            listings: Listing::all(&result.sources, &faults),
            open,
        }
    }

    /// The comments that point at a line of the `nth` source, unless the work has changed since.
    fn comments_at(&self, nth: &usize, line: &usize) -> Vec<String> {
        let is_here = |(file, number): (Option<&str>, usize)| {
            number == *line && file.map_or(*nth == 0, |it| self.listings[*nth].is_named(it))
        };
        let parts = self.cell.decided.parts.iter().filter(|it| !it.is_about_other(&self.cell.work));
        let here = parts.filter(|it| it.place().is_some_and(is_here));
        let mut comments: Vec<_> = here.map(|it| document(&it.value)).collect();
        comments.dedup();
        comments
    }

    fn name_of(&self, test: &usize) -> &str {
        &self.open.tests[*test].name
    }

    fn has_skips(&self) -> bool {
        self.open.tests.iter().any(|test| test.verdict == Verdict::Skip)
    }

    fn has_hidden_tests(&self) -> bool {
        self.open.tests.iter().any(|test| !test.is_visible)
    }
}

/// Of these students' pages, from the folder of results.
pub fn paths(ids: &[&str]) -> Vec<String> {
    file_names(ids).iter().map(|name| format!("{FOLDER}/{name}")).collect()
}

pub fn write_all(book: &Gradebook, results: &Path, ledger: &Ledger) -> io::Result<()> {
    let folder = &results.join(FOLDER);
    let ids: Vec<_> = book.rows.iter().map(|row| row.student.id.as_str()).collect();
    let names = names::file_names(&ids);
    // First, because on a case-insensitive disk an old name may stand for a new one.
    remove_others(folder, &names).map_err(|cause| {
        io::Error::new(cause.kind(), format!("cannot update {}: {cause}", folder.display()))
    })?;
    for (row, name) in book.rows.iter().zip(&names) {
        ledger.refresh(
            &format!("{FOLDER}/{name}"),
            page(row, book.policy.assignment.title.as_deref(), name)?.as_bytes(),
        )?;
    }
    Ok(())
}

pub fn page(row: &Row, title: Option<&str>, file_name: &str) -> io::Result<String> {
    let (style, style_hash) = &*STYLE_AND_HASH;
    let notes = lateness(row)
        .into_iter()
        .chain(open_notes(&row.student.notes, &row.student.staff_notes))
        .collect();
    let problems = row.cells.iter().map(|cell| Problem::of(row, cell)).collect();
    let page = Page { row, title: title.map(document), notes, problems, style, style_hash };
    Ok(opening(file_name) + &page.render().map_err(io::Error::other)?)
}

/// Marks a page as the judge's under this very name, so that a teacher's copy of it is not.
fn opening(file_name: &str) -> String {
    let hash = blake3::hash(composed(file_name).as_bytes()).to_hex();
    format!("<!doctype html>\n<!-- judge feedback {:.16} -->\n", hash.as_str())
}

fn remove_others(folder: &Path, names: &[String]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let wanted: HashSet<_> = names.iter().map(|name| composed(name)).collect();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = composed(&entry.file_name().to_string_lossy());
        if !wanted.contains(&name) && entry.file_type()?.is_file() && is_ours(&entry.path(), &name)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn is_ours(path: &Path, name: &str) -> bool {
    let opening = opening(name);
    let mut start = vec![0; opening.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == opening.as_bytes()
}

fn lateness(row: &Row) -> Option<String> {
    let deduction = match row.penalty() {
        _ if row.decided.score.is_some() => {
            "Your teacher has set the total, which counts in place of the grades and deductions below"
        }
        Some(0.0) => "The scores here have no deduction for that",
        Some(_) => "Each problem shows its deduction",
        None => "Your teacher has yet to decide the deduction",
    };
    let how_late = steps::lateness(row.lateness);
    row.lateness.is_late().then(|| format!("This work was handed in {how_late}. {deduction}."))
}

/// The class that colours a verdict and gives it a symbol.
fn tone(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Ac) => "good",
        Some(Verdict::Je) => "open",
        Some(Verdict::Skip) | None => "none",
        Some(_) => "bad",
    }
}

fn class_of(part: &Part) -> &'static str {
    match part {
        Part::Printed => "printed",
        Part::Prompt => "prompt",
        Part::Typed => "typed",
        Part::Wrong => "wrong",
        Part::Omitted => "omitted",
    }
}

fn facts(result: &SubmissionResult) -> String {
    let tests = result.tests.len();
    let passed = (tests > 0).then(|| format!("{} of {tests} passed", result.passed()));
    Vec::from_iter(passed.into_iter().chain(conditions(result))).join(" · ")
}
