//! What the page needs as soon as it opens.

use std::collections::BTreeMap;

use serde::Serialize;

use super::attention::{self, Item};
use super::name_and_key;
use super::policy::Policy;
use super::problems::{Problem, Problems};
use crate::base::verdict::Verdict;
use crate::class::gradebook::{Gradebook, Hold, Lateness, Row};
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
    results: Vec<Outcome<'a>>,
    students: Vec<Student<'a>>,
    attention: Vec<Item>,
    reused: usize,
    /// How many shared mistakes there are.
    mistakes: usize,
    policy: Policy<'a>,
    /// Another edition has other results, so that it takes a new page rather than a new summary.
    edition: String,
}

#[derive(Serialize)]
struct Outcome<'a> {
    problem: usize,
    /// The verdict's code, or the status in words.
    outcome: String,
    /// As it was judged.
    score: Option<f64>,
    best: f64,
    /// Left out where it is the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<Option<f64>>,
    /// What lateness costs where no decision gives the days, if that is known. Left out for nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    late_percent: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen_file: Option<&'a str>,
    #[serde(flatten)]
    own_row: Option<SubmissionRow>,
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
    /// For the search.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_ids: &'a [String],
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
        let outcome = |result: &'a SubmissionResult| {
            let stopped_early = record.command == Workflow::Verify && result.stopped_early();
            let cell = cells.next();
            let late_percent = cell.map(|it| {
                let percent = it.measured.percent(&book.policy.assignment);
                percent.filter(|_| it.hold != Some(Hold::AttemptChanged))
            });
            Outcome {
                problem: problems.position(result),
                outcome: (result.verdict)
                    .map_or(result.status.meaning().to_owned(), |it| it.to_string()),
                score: result.score.filter(|_| !stopped_early),
                best: result.max_score,
                grade: cell.map(|cell| cell.grade).filter(|&it| it != result.score),
                late_percent: late_percent.filter(|&it| it != Some(0.0)),
                chosen_file: result.chosen_file.as_deref(),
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
            edition: edition(book),
        }
    }
}

fn edition(book: &Gradebook) -> String {
    let mut hasher = blake3::Hasher::new();
    let manual = Vec::from_iter(book.policy.assignment.manual.iter().map(|it| &it.name));
    hasher.update(format!("{:?}", (book.record.identity(), &book.problems, manual)).as_bytes());
    for row in &book.rows {
        hasher.update(format!("{:?}", (&row.student.id, &row.work)).as_bytes());
        for result in row.cells.iter().map(|cell| cell.result) {
            let verdicts = Vec::from_iter(result.tests.iter().map(|test| test.verdict as u8));
            hasher
                .update(format!("{:?}", (result.score, &result.chosen_file)).as_bytes())
                .update(&verdicts);
        }
    }
    hasher.finalize().to_hex()[..16].to_owned()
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
            other_ids: &row.student.other_ids,
            late: (row.lateness != Lateness::OnTime).then(|| steps::lateness(row.lateness)),
            notes: row.student.notes.iter().map(|note| document(note)).collect(),
            total: row.total,
            best: row.max_total,
            work: &row.work,
        }
    }
}
