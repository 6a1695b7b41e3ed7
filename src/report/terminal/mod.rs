//! The verdict table and the other views for a terminal.

mod class;
pub mod failure;
pub mod grid;
mod harden;
mod largest;
mod names;
mod screen;
mod stress;
pub mod style;
pub mod term;
mod verification;

use std::collections::BTreeMap;

use super::inert;
use super::scoreboard::{Entry, Scoreboard};
use crate::base::finding::{Finding, Severity};
use crate::base::text::count;
use crate::base::units::{decimal, show_time};
use crate::base::verdict::Verdict;
use crate::class::gradebook::Gradebook;
use crate::record::{Record, SubmissionResult, TestResult, Workflow};
pub use class::draw as draw_class;
use grid::Align::{Attached, Left, Name, Right};
use grid::{Cell, Grid};
use names::Names;
use style::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint, paragraph};

/// A longer list of tests shows only failures, and no more than this many.
const MOST_TESTS_LISTED: usize = 200;
const MOST_FAILURES_WITH_EVIDENCE: usize = 5;
const BAR_WIDTH: usize = 10;

pub fn draw(book: &Gradebook, width: usize) -> String {
    let record = book.record;
    match record.command {
        Workflow::Run => match (&record.stress, &record.results[..]) {
            (Some(stress), [result]) => stress::draw(record, stress, result, width),
            _ => verdicts(record, width),
        },
        Workflow::Grade => class::draw(book, "", width),
        Workflow::Verify => verification::draw(record, width),
        Workflow::Harden => harden::draw(record, &record.harden.clone().unwrap_or_default(), width),
    }
}

fn verdicts(record: &Record, width: usize) -> String {
    let mut out = String::new();
    let results = &record.results;
    if let [only] = results.as_slice() {
        tests(&mut out, only, width);
    }
    let names = Names::of(results);
    Scoreboard::all_of(record).iter().for_each(|it| scoreboard(&mut out, it, &names, width));
    summary(&mut out, results, &names, width);
    notes(&mut out, results, width);
    let named = results.iter().zip(names.short);
    named.clone().for_each(|(result, name)| failure::draw_outputs(&mut out, name, result, width));
    let failures = named.filter(|(result, _)| result.verdict.is_some_and(Verdict::is_failure));
    for (nth, (result, name)) in failures.enumerate() {
        failure::draw_as(&mut out, name, result, nth < MOST_FAILURES_WITH_EVIDENCE, width);
    }
    out + &format!("\n{}\n", totals(record))
}

fn tests(out: &mut String, result: &SubmissionResult, width: usize) {
    let is_long = result.tests.len() > MOST_TESTS_LISTED;
    let has_points =
        !result.scale.is_usual() && result.tests.iter().any(|it| it.points().is_some());
    let listed = result.tests.iter().filter(|test| !is_long || test.verdict.is_failure());
    let listed: Vec<_> = listed.take(MOST_TESTS_LISTED).collect();
    if listed.is_empty() {
        return;
    }
    let mut grid = Grid::new([
        ("Test", Name),
        ("Verdict", Left),
        (if has_points { "Score" } else { "" }, Right),
        ("Time", Right),
        ("", Attached),
        ("Memory", Right),
    ]);
    for test in &listed {
        let points = test.points().filter(|_| has_points).map(|it| score(Some(it), 0.0));
        grid.row(
            [Cell::plain(&test.name), style::verdict(test.verdict), points.unwrap_or_default()]
                .into_iter()
                .chain(figures(result, test)),
        );
    }
    grid.draw(out, width);
    if is_long {
        *out += &paint(
            DIM,
            &format!("{} are not listed\n", count(result.tests.len() - listed.len(), "test")),
        );
    }
    out.push('\n');
}

fn scoreboard(out: &mut String, board: &Scoreboard, names: &Names, width: usize) {
    let programs = board.columns.iter().map(|&at| (names.short[at], Right));
    let mut grid = Grid::new([(board.problem, Name)].into_iter().chain(programs));
    let cell = |entry: &Entry| match entry {
        Entry::Score { is_best: true, .. } => Cell::styled(GREEN.bold(), entry.to_string()),
        Entry::Unscored(verdict) => style::verdict(*verdict),
        _ => Cell::plain(entry.to_string()),
    };
    for (test, entries) in board.rows.iter().take(MOST_TESTS_LISTED) {
        grid.row([Cell::plain(test)].into_iter().chain(entries.iter().map(cell)));
    }
    if let unlisted @ 1.. = board.rows.len().saturating_sub(MOST_TESTS_LISTED) {
        grid.row([Cell::styled(DIM, format!("{unlisted} more"))]);
    }
    grid.row([Cell::styled(BOLD, "Sum")].into_iter().chain(board.totals.iter().map(cell)));
    let wins = (0..board.columns.len()).map(|column| {
        let is_won = |it: &Entry| matches!(it, Entry::Score { is_best: true, .. });
        Cell::plain(count(board.rows.iter().filter(|it| is_won(&it.1[column])).count(), "test"))
    });
    grid.row([Cell::styled(BOLD, "Best on")].into_iter().chain(wins));
    grid.draw(out, width);
    out.push('\n');
}

fn figures(result: &SubmissionResult, test: &TestResult) -> Vec<Cell> {
    let (Some(time), Some(memory)) = (test.cpu_ms, test.memory_kib) else { return Vec::new() };
    let share = result.time_limit_ms.map_or(0.0, |limit| time.0.div_duration_f64(limit.0));
    vec![
        Cell::plain(show_time(time.0)),
        style::bar(share, BAR_WIDTH),
        Cell::plain(memory.size().to_string()),
    ]
}

pub fn score(score: Option<f64>, best: f64) -> Cell {
    let Some(score) = score else { return Cell::styled(DIM, "-") };
    let out_of =
        if best > 0.0 && best != 100.0 { format!("/{}", decimal(best, 2)) } else { String::new() };
    Cell::plain(super::steps::shown(score, best)).then(Cell::styled(DIM, out_of))
}

fn summary(out: &mut String, results: &[SubmissionResult], names: &Names, width: usize) {
    let mut grid = Grid::new([
        ("Problem", Name),
        ("Submission", Name),
        ("Verdict", Left),
        ("Tests", Right),
        ("Score", Right),
        ("Time", Right),
        ("", Attached),
        ("Memory", Right),
        ("", Attached),
    ]);
    for (result, name) in results.iter().zip(&names.short) {
        let mut cells = vec![
            Cell::styled(BOLD, &result.problem),
            Cell::plain(name),
            result.verdict.map(style::verdict).unwrap_or_default(),
            passed(result.passed(), result.tests.len()),
            score(result.score, result.max_score),
        ];
        if let Some((time, limit)) = result.slowest().zip(result.time_limit_ms) {
            let share = time.div_duration_f64(limit.0);
            cells.extend(against_limit(share, show_time(time), show_time(limit.0)));
        }
        if let Some((memory, limit)) = result.peak_memory().zip(result.memory_limit_kib) {
            let share = memory.as_bytes() as f64 / limit.size().as_bytes() as f64;
            cells.extend(against_limit(share, memory.to_string(), limit.size().to_string()));
        }
        grid.row(cells);
        for group in &result.groups {
            grid.row([
                Cell::default(),
                Cell::styled(DIM, "└ ").then(Cell::plain(&group.name)),
                style::verdict(group.verdict),
                passed(group.passed, group.tests),
                score(Some(group.score), group.max_score),
            ]);
        }
    }
    grid.draw(out, width);
    if let Some(place) = &names.place {
        *out += &paint(DIM, &format!("{}\n", inert::line(place)));
    }
}

fn passed(passed: usize, tests: usize) -> Cell {
    if tests == 0 { Cell::default() } else { Cell::plain(format!("{passed}/{tests}")) }
}

fn against_limit(share: f64, used: String, limit: String) -> [Cell; 2] {
    let tight = |text: String| text.replace(' ', "");
    [
        Cell::styled(style::of_share(share), tight(used)),
        Cell::styled(DIM, format!("/ {}", tight(limit))),
    ]
}

/// Each note once, however many results share it.
pub fn notes(out: &mut String, results: &[SubmissionResult], width: usize) {
    let mut seen = std::collections::HashSet::new();
    for result in results {
        for note in result.notes.iter().filter(|note| seen.insert((&result.problem, *note))) {
            let about =
                if results.len() > 1 { format!("{}: ", result.problem) } else { String::new() };
            paragraph(out, (CYAN, "note: "), &format!("{about}{note}"), width);
        }
    }
}

fn totals(record: &Record) -> String {
    let mut counts = BTreeMap::new();
    for verdict in record.results.iter().filter_map(|result| result.verdict) {
        *counts.entry(verdict).or_insert(0) += 1;
    }
    let each = counts.iter().map(|(&verdict, number)| {
        paint(style::of_verdict(verdict), &format!("{number} {verdict}"))
    });
    let parts: Vec<_> = each.chain([sandbox(record)]).collect();
    parts.join(&paint(DIM, " · "))
}

/// How many results were reused, and of how many tests, in words.
fn reuse(record: &Record) -> (usize, String) {
    let run =
        record.results.iter().flat_map(|it| &it.tests).filter(|it| it.verdict != Verdict::Skip);
    (run.clone().filter(|test| test.reused).count(), count(run.count(), "test"))
}

pub fn sandbox(record: &Record) -> String {
    match record.sandbox {
        crate::sandbox::Level::None => paint(YELLOW, "sandbox: none (no isolation)"),
        level => paint(DIM, &format!("sandbox: {level}")),
    }
}

pub fn finding(out: &mut String, finding: &Finding, width: usize) {
    let style = match finding.level {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Advice => CYAN.bold(),
    };
    let title = paint(style, &format!("{}[{}]", finding.level, finding.code));
    *out += &format!("{title} {}\n", paint(BOLD, &inert::line(&finding.place())));
    failure::explain(out, finding, width);
}
