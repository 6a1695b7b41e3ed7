//! The view of `judge verify`: for each problem a matrix of solutions by tests or groups, a chart
//! of their times against the limit, and the findings.

use std::collections::HashMap;

use super::grid::Align::{Attached, Left, Name, Right};
use super::grid::{Cell, Grid};
use super::style::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint};
use crate::base::finding::{Finding, Severity};
use crate::base::text::count;
use crate::base::units::show_time;
use crate::base::verdict::Verdict;
use crate::problem::Solution;
use crate::record::{Record, SubmissionResult, TestResult};
use crate::report::inert;

/// The chart's columns up to the limit, and beyond it.
const CHART_WITHIN: usize = 8;
const CHART_BEYOND: usize = 3;
/// What the columns other than the matrix need.
const ROOM_FOR_THE_REST: usize = 56;
const FINDINGS_OF_A_KIND: usize = 10;

pub fn draw(record: &Record, width: usize) -> String {
    let mut out = String::new();
    for results in record.results.chunk_by(|a, b| a.problem == b.problem) {
        matrix(&mut out, results, width);
    }
    if !record.results.is_empty() {
        out += &paint(
            DIM,
            "· accepted  W wrong  P layout  T time  M memory  O output  R crash  - not run\n\n",
        );
    }
    let before = out.len();
    for (problem, range) in record.time_limit_ranges() {
        out += &format!("{}: {range}\n", paint(BOLD, &inert::line(problem)));
    }
    if out.len() > before {
        out.push('\n');
    }
    findings(&mut out, &record.findings, width);
    out + &totals(record)
}

fn matrix(out: &mut String, results: &[SubmissionResult], width: usize) {
    let room = width.saturating_sub(ROOM_FOR_THE_REST).max(10);
    let tests = results.iter().map(|result| result.tests.len()).max().unwrap_or(0);
    let by_group = tests > room && results.iter().any(|result| !result.groups.is_empty());
    let tests_per_mark = tests.div_ceil(room).max(1);
    let heading = match (by_group, tests_per_mark) {
        (true, _) => "Groups".to_owned(),
        (false, 1) => "Tests".to_owned(),
        (false, each) => format!("Tests, {each} a mark"),
    };
    let problem = results[0].problem.as_str();
    let mut grid =
        Grid::new([(problem, Name), (&heading, Left), ("Slowest", Right), ("vs limit", Attached)]);
    for of_label in results.chunk_by(|a, b| a.label == b.label) {
        grid.row([Cell::styled(DIM, of_label[0].label.as_deref().unwrap_or_default())]);
        for result in of_label {
            let verdicts: Vec<_> = if by_group {
                result.groups.iter().map(|group| group.verdict).collect()
            } else {
                result.tests.chunks(tests_per_mark).map(worst).collect()
            };
            grid.row([name(result), marks(result, &verdicts)].into_iter().chain(chart(result)));
        }
    }
    grid.draw(out, width);
    super::notes(out, results, width);
    out.push('\n');
}

fn name(result: &SubmissionResult) -> Cell {
    let mark = match result.as_expected {
        Some(true) => Cell::styled(GREEN, "✓ "),
        Some(false) => Cell::styled(RED.bold(), "✗ "),
        None => Cell::styled(YELLOW, "? "),
    };
    mark.then(Cell::plain(result.submission.rsplit('/').next().unwrap_or_default()))
}

fn worst(tests: &[TestResult]) -> Verdict {
    tests
        .iter()
        .map(|test| test.verdict)
        .min_by_key(|&verdict| (!verdict.is_failure(), verdict == Verdict::Ac))
        .unwrap_or(Verdict::Skip)
}

fn marks(result: &SubmissionResult, verdicts: &[Verdict]) -> Cell {
    if verdicts.is_empty() {
        return result.verdict.map_or(Cell::styled(DIM, "not checked"), style::verdict);
    }
    verdicts.iter().fold(Cell::default(), |row, &verdict| {
        row.then(match verdict {
            Verdict::Ac => Cell::styled(GREEN, "·"),
            Verdict::Skip => Cell::styled(DIM, "-"),
            other => Cell::styled(style::of_verdict(other), &other.to_string()[..1]),
        })
    })
}

fn chart(result: &SubmissionResult) -> Vec<Cell> {
    let Some((time, limit)) = result.slowest().zip(result.time_limit_ms) else { return Vec::new() };
    let share = time.div_duration_f64(limit.0);
    let beyond = (((share - 1.0) * CHART_WITHIN as f64).ceil() as usize).min(CHART_BEYOND);
    let bar = style::bar(share, CHART_WITHIN)
        .then(Cell::styled(BOLD, "│"))
        .then(Cell::styled(RED, format!("{:CHART_BEYOND$}", "█".repeat(beyond))))
        .then(Cell::styled(DIM, format!(" {}", show_time(limit.0))));
    vec![Cell::plain(show_time(time)), bar]
}

fn findings(out: &mut String, findings: &[Finding], width: usize) {
    let kind = |finding: &'_ Finding| (finding.problem.clone(), finding.code);
    let mut totals: HashMap<_, usize> = HashMap::new();
    findings.iter().for_each(|finding| *totals.entry(kind(finding)).or_default() += 1);
    let mut shown: HashMap<_, usize> = HashMap::new();
    for finding in findings {
        let so_far = shown.entry(kind(finding)).or_default();
        *so_far += 1;
        if *so_far <= FINDINGS_OF_A_KIND {
            super::finding(out, finding, width);
        }
        if let more @ 1.. = totals[&kind(finding)].saturating_sub(FINDINGS_OF_A_KIND)
            && *so_far == FINDINGS_OF_A_KIND
        {
            let problem = inert::line(&finding.problem);
            *out += &paint(
                DIM,
                &format!("  … and {more} more like it in {problem}; --format json lists all\n"),
            );
        }
    }
    if !findings.is_empty() {
        out.push('\n');
    }
}

fn totals(record: &Record) -> String {
    let at = |level| record.findings.iter().filter(|finding| finding.level == level).count();
    let (errors, warnings) = (at(Severity::Error), at(Severity::Warning));
    let expected = record.results.iter().filter(|result| result.as_expected == Some(true)).count();
    let labelled =
        record.results.iter().filter(|it| it.label.as_deref() != Some(Solution::NO_LABEL));
    let mut parts = vec![
        paint(if errors > 0 { RED.bold() } else { GREEN.bold() }, &count(errors, "error")),
        paint(if warnings > 0 { YELLOW.bold() } else { DIM }, &count(warnings, "warning")),
        format!("{expected} of {} as labelled", count(labelled.count(), "solution")),
        super::sandbox(record),
    ];
    if let advice @ 1.. = at(Severity::Advice) {
        parts.insert(2, paint(CYAN, &format!("{} of advice", count(advice, "piece"))));
    }
    if let (reused @ 1.., run) = super::reuse(record) {
        parts.insert(parts.len() - 1, format!("{reused} of {run} reused"));
    }
    parts.join(&paint(DIM, " · ")) + "\n"
}
