//! What the page needs as soon as it opens.

use std::collections::BTreeMap;

use serde::Serialize;

use super::attention::{self, Item};
use super::name_and_key;
use super::policy::Policy;
use super::problems::{Problem, Problems};
use crate::base::verdict::Verdict;
use crate::class::gradebook::{Cell, Gradebook, Hold, Lateness, Row};
use crate::record::{Millis, SubmissionResult, Workflow};
use crate::report::inert::document;
use crate::report::steps;
use crate::sandbox::Level;

#[derive(Serialize)]
pub struct Summary<'a> {
    command: Workflow,
    pub title: String,
    sandbox: Level,
    problems: &'a [Problem<'a>],
    meanings: BTreeMap<Verdict, &'static str>,
    results: Vec<Outcome>,
    students: Vec<Student<'a>>,
    attention: Vec<Item>,
    reused: usize,
    /// How many shared mistakes there are.
    mistakes: usize,
    policy: Policy<'a>,
}

#[derive(Serialize)]
struct Outcome {
    problem: usize,
    /// The verdict's code, or the status in words.
    outcome: String,
    /// As it was judged.
    score: Option<f64>,
    best: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Applied>,
    #[serde(flatten)]
    own_row: Option<SubmissionRow>,
}

/// What the assignment and the decisions make of a judged score.
#[derive(PartialEq, Serialize)]
struct Applied {
    grade: Option<f64>,
    late_percent: Option<f64>,
    awaits_file: bool,
}

/// What only a grid of submissions shows.
#[derive(Serialize)]
struct SubmissionRow {
    name: String,
    passed: usize,
    tests: usize,
    ms: Option<Millis>,
    kib: Option<u64>,
    limit_ms: Option<Millis>,
    label: Option<String>,
    as_expected: Option<bool>,
    stopped_early: bool,
}

#[derive(Serialize)]
struct Student<'a> {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    name: String,
    /// How late, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    total: Option<f64>,
    best: f64,
    work: &'a str,
}

impl<'a> Summary<'a> {
    pub fn of(book: &'a Gradebook, problems: &'a Problems, mistakes: usize) -> Self {
        let record = book.record;
        let mut cells = book.rows.iter().flat_map(|row| &row.cells);
        let outcome = |result: &SubmissionResult| {
            let stopped_early = record.command == Workflow::Verify && result.stopped_early();
            Outcome {
                problem: problems.position(result),
                outcome: (result.verdict)
                    .map_or(result.status.meaning().to_owned(), |it| it.to_string()),
                score: result.score.filter(|_| !stopped_early),
                best: result.max_score,
                policy: cells.next().and_then(|cell| Applied::of(cell, book)),
                own_row: (record.command != Workflow::Grade)
                    .then(|| SubmissionRow::of(result, stopped_early)),
            }
        };
        let tests = record.results.iter().flat_map(|result| &result.tests);
        let verdicts = record.results.iter().filter_map(|result| result.verdict);
        let mut meanings = BTreeMap::new();
        meanings.extend(
            verdicts.chain(tests.clone().map(|it| it.verdict)).map(|it| (it, it.meaning())),
        );
        Self {
            command: record.command,
            title: book.title().map_or_else(|| format!("judge {}", record.command), document),
            sandbox: record.sandbox,
            problems: &problems.all,
            meanings,
            results: record.results.iter().map(outcome).collect(),
            students: book.rows.iter().map(Student::of).collect(),
            attention: attention::items(book, problems),
            reused: tests.filter(|test| test.reused).count(),
            mistakes,
            policy: Policy::of(book),
        }
    }
}

impl Applied {
    /// `None` where they leave it as it is.
    fn of(cell: &Cell, book: &Gradebook) -> Option<Self> {
        let applied = Self {
            grade: cell.grade,
            late_percent: cell.lateness.percent(&book.policy.assignment),
            awaits_file: cell.hold == Some(Hold::FileChanged),
        };
        let plain = Self { grade: cell.result.score, late_percent: Some(0.0), awaits_file: false };
        (applied != plain).then_some(applied)
    }
}

impl SubmissionRow {
    fn of(result: &SubmissionResult, stopped_early: bool) -> Self {
        Self {
            name: document(result.who()),
            passed: result.passed(),
            tests: result.tests.len(),
            ms: result.slowest().map(Millis),
            kib: result.peak_memory().map(|size| size.as_kib()),
            limit_ms: result.time_limit_ms,
            label: result.label.as_deref().map(document),
            as_expected: result.as_expected,
            stopped_early,
        }
    }
}

impl<'a> Student<'a> {
    fn of(row: &'a Row) -> Self {
        let (id, key) = name_and_key(&row.student.id);
        Self {
            id,
            key,
            name: document(&row.student.name),
            late: (row.lateness != Lateness::OnTime).then(|| steps::lateness(row.lateness)),
            notes: row.student.notes.iter().map(|note| document(note)).collect(),
            total: row.total,
            best: row.max_total,
            work: &row.work,
        }
    }
}
