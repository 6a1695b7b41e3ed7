//! Gradescope's `results.json`, which one student reads.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};

use serde::Serialize;

use super::advice::{self, NextStep};
use super::disclosure::{OpenResult, OpenTest, points};
use super::{inert, steps};
use crate::base::text::{count, list};
use crate::base::verdict::Verdict;
use crate::class::gradebook::{Cell, Gradebook, Row};
use crate::record::{Record, Status, Student, SubmissionResult, Workflow};

#[derive(Serialize)]
struct Document {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    output: String,
    output_format: &'static str,
    test_output_format: &'static str,
    test_name_format: &'static str,
    visibility: &'static str,
    stdout_visibility: &'static str,
    extra_data: ExtraData,
    tests: Vec<Entry>,
}

/// For the teacher's scripts, which find it in Gradescope's export.
#[derive(Serialize)]
struct ExtraData {
    is_grade: bool,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<f64>,
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<&'static str>,
}

/// Students can hand in again, and so could read a hidden test from the verdicts that it gives.
const AFTER_PUBLISHING: &str = "after_published";

/// Refuses a record whose scores do not add up to one student's grade.
pub fn check(record: &Record) -> io::Result<()> {
    let students: BTreeSet<_> =
        record.results.iter().filter_map(|it| it.student.as_ref()).collect();
    let mut problems = HashSet::new();
    let reason = if matches!(record.command, Workflow::Verify | Workflow::Harden) {
        format!("these results come from `{}`", record.command)
    } else if students.len() > 1 {
        format!("these results have {} students: {}", students.len(), list(&students))
    } else if let Some(again) = record.results.iter().find(|it| !problems.insert(&it.problem)) {
        format!("these results have several submissions for {}", again.problem)
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!("Gradescope takes one student's work, but {reason}")))
}

/// Where there is no grade, this writes no score at all.
pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    Document::of(book, false)?.write(out)
}

/// For an autograder. Gradescope shows a result with no score as a failure of the autograder, and
/// hides its text. So where the student has only to name a file and hand in again, the score is the
/// sum of what could be graded, and the result says that it is no grade.
pub fn write_result(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    let is_open = |it: &SubmissionResult| it.verdict.is_some() && it.score.is_none();
    let is_students_move = !book.has_fault() && !book.record.results.iter().any(is_open);
    Document::of(book, is_students_move)?.write(out)
}

/// An autograder's result when nothing could be judged.
pub fn write_failure(out: &mut dyn Write) -> io::Result<()> {
    let summary = no_score("the autograder could not finish, which is not your fault");
    Document::new(None, vec![summary], Vec::new()).write(out)
}

fn no_score(reason: &str) -> String {
    format!("No score is given, because {reason}. This is not a zero. Please tell your teacher.")
}

impl Document {
    fn new(score: Option<f64>, summary: Vec<String>, tests: Vec<Entry>) -> Self {
        Self {
            score,
            output: summary.join("\n"),
            output_format: "text",
            test_output_format: "text",
            test_name_format: "text",
            visibility: "visible",
            stdout_visibility: "hidden",
            extra_data: ExtraData { is_grade: score.is_some() },
            tests,
        }
    }

    fn of(book: &Gradebook, needs_score: bool) -> io::Result<Self> {
        check(book.record)?;
        let nobody = Student::default();
        let of_a_run = Row::as_judged(&nobody, &book.record.results);
        let row = book.rows.first().unwrap_or(&of_a_run);
        let (total, reason) = match row.export().total {
            Ok(total) => (total, "not all of the work could be graded".to_owned()),
            Err(reason) => (None, inert::document(&reason)),
        };
        let has_score = total.is_some() || needs_score;
        let (mut summary, mut tests) = (Vec::new(), Vec::new());
        summary.extend((!has_score).then(|| no_score(&reason)));
        for cell in &row.cells {
            let open = OpenResult::of(cell.result);
            let points = points(cell.grade, cell.result.max_score);
            let mut entry = problem_entry(row, cell, &open, has_score && !cell.is_cost());
            let is_secret = open.tests.iter().any(|test| !test.is_visible);
            if is_secret {
                summary.push(visible_summary(&open));
                entry.visibility = Some(AFTER_PUBLISHING);
            } else {
                summary.push(format!("{}: {points} ({})", open.problem, open.outcome));
            }
            tests.push(entry);
            for test in &open.tests {
                // A test may be skipped because a hidden one failed.
                let waits = !test.is_visible || is_secret && test.verdict == Verdict::Skip;
                let visibility = waits.then_some(AFTER_PUBLISHING);
                tests.push(Entry { visibility, ..test_entry(&open, test) });
            }
        }
        let manual =
            row.manual.iter().map(|it| format!("{}: {}", it.name, points(it.grade, it.worth)));
        let rest = manual.chain(steps::of_row(row)).chain(steps::comments(row));
        let rest: Vec<_> = rest.map(|line| inert::document(&line)).collect();
        match tests.iter().find_map(|it| it.visibility).filter(|_| !rest.is_empty()) {
            Some(visibility) => tests.push(Entry {
                visibility: Some(visibility),
                ..Entry::note("Your grade", rest.join("\n"))
            }),
            None => summary.extend(rest),
        }
        let mut document = Self::new(total, summary, tests);
        if total.is_none() && has_score {
            document.score =
                Some(document.tests.iter().filter_map(|it| it.score).sum::<f64>() + 0.0);
            document.mark_as_no_grade(&reason);
        }
        Ok(document)
    }

    fn mark_as_no_grade(&mut self, reason: &str) {
        let notice = format!(
            "This is not a grade, because {reason}. Gradescope needs a number, so the score only \
             counts what was graded. Please tell your teacher."
        );
        self.output = format!("{notice}\n{}", self.output).trim_end().to_owned();
        self.extra_data.is_grade = false;
        self.tests
            .insert(0, Entry { status: Some("failed"), ..Entry::note("No grade yet", notice) });
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

impl Entry {
    fn note(name: &str, output: String) -> Self {
        Self {
            name: name.to_owned(),
            status: None,
            score: None,
            max_score: None,
            output,
            visibility: None,
        }
    }
}

/// What a student reads at once of a problem that has hidden tests.
fn visible_summary(open: &OpenResult) -> String {
    let visible =
        || open.tests.iter().filter(|test| test.is_visible && test.verdict != Verdict::Skip);
    let passed = visible().filter(|test| test.verdict == Verdict::Ac).count();
    let line = format!(
        "{}: {passed} of {} passed. The hidden tests and the score are shown once grades are published.",
        open.problem,
        count(visible().count(), "visible test")
    );
    let notes = open.notes.iter().filter(|_| passed < visible().count()).map(String::as_str);
    let lines = [line.as_str(), &open.compiler_output].into_iter().chain(notes);
    lines.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Without a total, Gradescope would add up the entries and count the missing score as zero.
fn problem_entry(row: &Row, cell: &Cell, open: &OpenResult, has_score: bool) -> Entry {
    let advice = match cell.result.status {
        Status::ProblemMissing | Status::NotRecognised | Status::SeveralCandidates => {
            format!("Hand in one program for it, in a file or folder named {}.", open.problem)
        }
        Status::Judged if cell.result.verdict != Some(Verdict::Ac) => {
            let NextStep { test, text } = advice::next_step(row, cell, open);
            let start = test.map(|nth| format!("Start with test {}. ", open.tests[nth].name));
            format!("Next step: {}{text}", start.unwrap_or_default())
        }
        _ => String::new(),
    };
    let lines = [open.explanation, &advice, &open.compiler_output];
    let lines = lines.into_iter().filter(|it| !it.is_empty());
    let lines = lines.chain(open.groups.iter().chain(&open.notes).map(String::as_str));
    let score = cell.grade.filter(|_| has_score);
    Entry {
        name: open.problem.clone(),
        status: cell.grade.and(status(cell.result.verdict)),
        score,
        max_score: score.and(Some(cell.result.max_score)).filter(|&best| best > 0.0),
        output: lines.collect::<Vec<_>>().join("\n"),
        visibility: None,
    }
}

fn test_entry(open: &OpenResult, test: &OpenTest) -> Entry {
    let facts = [test.verdict.meaning(), &test.time, &test.memory];
    let mut output = facts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ");
    if !test.message.is_empty() {
        output += &format!("\n{}", test.message);
    }
    if let Some(nth) = test.same_as {
        output += &format!("\nIt fails in the same way as {}.", open.tests[nth].name);
    }
    if !test.hint.is_empty() {
        output += &format!("\nHint: {}", test.hint);
    }
    for (title, text) in test.exhibits.as_text() {
        output += &format!("\n\n{title}:\n{text}");
    }
    let name = match test.caption.is_empty() {
        true => format!("{}: {}", open.problem, test.name),
        false => format!("{}: {} · {}", open.problem, test.name, test.caption),
    };
    Entry { status: status(Some(test.verdict)), ..Entry::note(&name, output) }
}

fn status(verdict: Option<Verdict>) -> Option<&'static str> {
    match verdict {
        Some(Verdict::Ac) => Some("passed"),
        Some(Verdict::Je) => None,
        _ => Some("failed"),
    }
}
