//! The view of `judge grade`: students by problems, what needs attention, and what has changed.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::grid::Align::{Attached, Left, Name, Right};
use super::grid::{Cell, Grid};
use super::style::{self, BOLD, CYAN, DIM, YELLOW, paint, paragraph};
use crate::base::text::{clip, count};
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::class::gradebook::{self, Gradebook, Row, rounded};
use crate::record::{Attention, Change, Concern, Record, Status, SubmissionResult};
use crate::report::{inert, steps};

/// A score, its mark and the gap before them.
const SCORE_COLUMN: usize = 8;
const TOTAL_COLUMN: usize = 8;
/// The least that ids and names get together.
const NAME_COLUMNS: usize = 18;
const PAGE: &str = "report.html";
const ITEMS_OF_A_KIND: usize = 5;
const MOST_CHANGES: usize = 15;
/// Long enough for a quoted error and the advice that follows it.
const LONGEST_MESSAGE: usize = 600;

/// `hint` goes before the totals, whose last line says how many grades are open.
pub fn draw(book: &Gradebook, hint: &str, width: usize) -> String {
    let mut out = String::new();
    let manual = book.policy.assignment.manual.iter().map(|column| column.name.as_str());
    let problems: Vec<_> = book.problems.iter().copied().chain(manual).enumerate().collect();
    let fitting = (width.saturating_sub(NAME_COLUMNS + TOTAL_COLUMN) / SCORE_COLUMN).max(1);
    for some in problems.chunks(fitting) {
        table(&mut out, book, some, width);
    }
    legend(&mut out, book.record, width);
    steps(&mut out, book, width);
    attention(&mut out, &book.attention, PAGE, width);
    if let Some(class) = &book.record.class {
        changes(&mut out, &class.changes, width);
        if book.record.shard.is_none() {
            crate::report::similar::summary(&mut out, &class.similarity, width);
            if book.record.results.iter().any(|result| result.verdict == Some(Verdict::Ac)) {
                style::hint(
                    &mut out,
                    "`judge harden` looks for inputs that full-mark programs fail",
                    width,
                );
            }
        }
    }
    out + hint + &totals(book)
}

/// Each problem or manual column comes with its place in a row.
fn table(out: &mut String, book: &Gradebook, problems: &[(usize, &str)], width: usize) {
    let widest = |text: for<'a> fn(&'a Row) -> &'a str| {
        book.rows.iter().map(|row| text(row).width()).max().unwrap_or(0)
    };
    let (ids, names) = (widest(|row| &row.student.id), widest(|row| &row.student.name));
    let named: usize = problems.iter().map(|(_, name)| (name.width() + 2).max(SCORE_COLUMN)).sum();
    let titles_fit = (ids + 2 + names).max(NAME_COLUMNS) + named + TOTAL_COLUMN <= width;
    let is_numbered = |name: &str| !titles_fit && name.width() + 2 > SCORE_COLUMN;
    let title = |&(at, name): &(usize, &str)| {
        (if is_numbered(name) { format!("#{}", at + 1) } else { name.to_owned() }, Right)
    };
    let people = [("Student", Name), (if names > 0 { "Name" } else { "" }, Name)];
    let columns = people.map(|(title, align)| (title.to_owned(), align)).into_iter();
    let mut grid =
        Grid::new(columns.chain(problems.iter().map(title)).chain([("Total".into(), Right)]));
    for row in &book.rows {
        let mut cells = vec![Cell::plain(&row.student.id), Cell::plain(&row.student.name)];
        cells.extend(problems.iter().map(|&(at, _)| column(row, at)));
        cells.push(Cell::styled(BOLD, points(row.total, row.max_total)));
        grid.row(cells);
    }
    grid.draw(out, width);
    let numbered = problems.iter().filter(|(_, name)| is_numbered(name));
    key(out, numbered.map(|(at, name)| format!("#{} {}", at + 1, inert::line(name))), width);
    out.push('\n');
}

pub(super) fn points(score: Option<f64>, best: f64) -> String {
    score.map_or("-".to_owned(), |score| {
        rounded(score, best, if best < 10.0 { 2 } else { 1 }).to_string()
    })
}

fn column(row: &Row, at: usize) -> Cell {
    match at.checked_sub(row.cells.len()) {
        None => cell(&row.cells[at]),
        Some(at) => row.manual.get(at).map_or_else(Cell::default, |manual| {
            Cell::plain(format!("{}  ", points(manual.grade, manual.worth)))
        }),
    }
}

fn cell(cell: &gradebook::Cell) -> Cell {
    let result = cell.result;
    let style = result.verdict.map_or(DIM, style::of_verdict);
    Cell::plain(points(cell.grade, result.max_score))
        .then(Cell::styled(style, format!(" {}", mark(result).0)))
}

/// One character for the outcome, and what it means.
fn mark(result: &SubmissionResult) -> (char, &'static str) {
    match (result.verdict, result.status) {
        (Some(Verdict::Ac), _) => ('✓', Verdict::Ac.meaning()),
        (Some(Verdict::Je), _) => ('!', Verdict::Je.meaning()),
        (Some(Verdict::Ce), _) if result.broke_rule => ('B', result.outcome()),
        (Some(other), _) => (other.to_string().chars().next().unwrap_or('?'), other.meaning()),
        (None, Status::NoSubmission | Status::ProblemMissing) => ('·', "not handed in"),
        (None, _) => ('?', "not judged"),
    }
}

fn legend(out: &mut String, record: &Record, width: usize) {
    let used: BTreeSet<_> = record.results.iter().map(mark).collect();
    key(out, used.iter().map(|(mark, meaning)| format!("{mark} {meaning}")), width);
    if !used.is_empty() {
        out.push('\n');
    }
}

/// Breaks lines only between entries.
fn key(out: &mut String, entries: impl Iterator<Item = String>, width: usize) {
    let mut lines: Vec<String> = Vec::new();
    for entry in entries {
        match lines.last_mut().filter(|line| line.width() + 2 + entry.width() <= width) {
            Some(line) => *line += &format!("  {entry}"),
            None => lines.push(entry),
        }
    }
    out.extend(lines.iter().map(|line| paint(DIM, line) + "\n"));
}

/// How each total came about that is not simply a sum of judged scores and manual columns.
fn steps(out: &mut String, book: &Gradebook, width: usize) {
    let is_altered = |row: &&Row| row.has_decided_points() || row.penalty() != Some(0.0);
    let rows: Vec<_> = book.rows.iter().filter(is_altered).collect();
    if rows.is_empty() {
        return;
    }
    let title = format!("{} changed by lateness or decisions", count(rows.len(), "total"));
    *out += &format!("{}\n", paint(BOLD, &title));
    let has_manual = !book.policy.assignment.manual.is_empty();
    let mut grid = Grid::new([
        ("Student", Name),
        ("Judged", Right),
        ("Late", Right),
        ("", Attached),
        ("Adjusted", Right),
        (if has_manual { "Manual" } else { "" }, Right),
        ("Total", Right),
    ]);
    for row in rows.iter().take(MOST_CHANGES) {
        let [judged, late, adjusted, total] = steps::figures(row);
        let days = row.lateness.days().filter(|&days| days > 0 && !late.is_empty());
        let days = days.map(|days| format!("({})", count(days as usize, "day")));
        let manual = row.manual.iter().map(|cell| cell.decided.score).sum::<Option<f64>>();
        let manual = manual.map_or("?".to_owned(), steps::signed);
        grid.row([
            Cell::plain(&row.student.id),
            Cell::plain(judged),
            Cell::plain(late),
            Cell::styled(DIM, days.unwrap_or_default()),
            Cell::plain(adjusted),
            Cell::plain(if has_manual { &manual } else { "" }),
            Cell::styled(BOLD, total),
        ]);
    }
    grid.draw(out, width);
    rest(out, "", rows.len().saturating_sub(MOST_CHANGES), PAGE);
    out.push('\n');
}

/// `whole` is where all the items are.
pub(super) fn attention(out: &mut String, items: &[Attention], whole: &str, width: usize) {
    if items.is_empty() {
        return;
    }
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    items.iter().for_each(|item| kinds.entry(item.kind).or_default().push(item));
    *out += &format!("{}\n", paint(BOLD, "Needs attention"));
    for (kind, items) in kinds {
        let style = if kind == Concern::JudgeError { CYAN } else { YELLOW };
        *out += &format!("  {} ({})\n", paint(style.bold(), kind.meaning()), items.len());
        let mut shown = BTreeSet::new();
        for item in items.iter().take(ITEMS_OF_A_KIND) {
            let about: Vec<_> =
                [&item.student, &item.problem].into_iter().flatten().cloned().collect();
            let message = clip(item.message.lines().next().unwrap_or_default(), LONGEST_MESSAGE);
            let parts = [inert::line(&about.join(" on ")), message];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            paragraph(out, (DIM, "    - "), &parts.join(": "), width);
            // A row for decisions.csv stays on one line, to be copied. Its header is shown once.
            for row in item.message.lines().skip(1).take(2).filter(|row| shown.insert(*row)) {
                *out += &format!("        {}\n", inert::line(&clip(row, LONGEST_MESSAGE)));
            }
        }
        rest(out, "    ", items.len().saturating_sub(ITEMS_OF_A_KIND), whole);
    }
    out.push('\n');
}

fn changes(out: &mut String, changes: &[Change], width: usize) {
    if changes.is_empty() {
        return;
    }
    *out += &format!("{}\n", paint(BOLD, &format!("{} moved", count(changes.len(), "score"))));
    let mut grid = Grid::new([
        ("Student", Name),
        ("Problem", Name),
        ("Before", Right),
        ("", Left),
        ("After", Right),
    ]);
    let score = |score: Option<f64>| Cell::plain(score.map_or("-".to_owned(), |it| decimal(it, 2)));
    for change in changes.iter().take(MOST_CHANGES) {
        let names = [&change.student, &change.problem].map(Cell::plain).into_iter();
        grid.row(names.chain([score(change.before), Cell::styled(DIM, "→"), score(change.after)]));
    }
    grid.draw(out, width);
    rest(out, "", changes.len().saturating_sub(MOST_CHANGES), PAGE);
    out.push('\n');
}

fn rest(out: &mut String, indent: &str, more: usize, whole: &str) {
    if more > 0 {
        *out += &format!("{indent}{}\n", paint(DIM, &format!("… and {more} more in {whole}")));
    }
}

fn totals(book: &Gradebook) -> String {
    let (record, problems) = (book.record, book.problems.len());
    let dot = paint(DIM, " · ");
    let mut class = vec![count(book.rows.len(), "student"), count(problems, "problem")];
    class.push(not_final(book).map_or("every grade is final".to_owned(), |it| paint(YELLOW, &it)));
    let (reused, run) = super::reuse(record);
    format!("{reused} of {run} reused{dot}{}\n{}\n", super::sandbox(record), class.join(&dot))
}

fn not_final(book: &Gradebook) -> Option<String> {
    match book.rows.iter().filter(|row| row.total.is_none()).count() {
        0 => None,
        1 => Some("1 grade is not final".to_owned()),
        open => Some(format!("{open} grades are not final")),
    }
}
