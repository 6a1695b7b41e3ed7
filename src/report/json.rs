//! `results.json`: the record, and for a class the grades beside the judged scores.
//!
//! Reading a record back ignores everything that is added here.

use std::borrow::Cow;

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::steps;
use crate::base::finding::Finding;
use crate::class::gradebook::{Cell, Decided, Gradebook, Row};
use crate::record::{
    Attention, Class, Host, Record, ShardInfo, SharedInputs, Student, SubmissionResult, Workflow,
};
use crate::sandbox::Level;

/// A part of the record with more fields after its own.
#[derive(Serialize)]
struct Graded<T, Grade> {
    #[serde(flatten)]
    judged: T,
    #[serde(flatten)]
    grade: Grade,
}

#[derive(Serialize)]
struct Grade<'a> {
    grade: Option<f64>,
    work: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    penalty: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<String>,
    #[serde(flatten)]
    decided: Decisions<'a>,
}

#[derive(Serialize)]
struct Total<'a> {
    total: Option<f64>,
    max_total: f64,
    days_late: Option<u32>,
    work: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    manual: Vec<Manual<'a>>,
    #[serde(flatten)]
    decided: Decisions<'a>,
}

#[derive(Serialize)]
struct Manual<'a> {
    name: &'a str,
    grade: Option<f64>,
    max_score: f64,
    #[serde(flatten)]
    decided: Decisions<'a>,
}

#[derive(Serialize)]
struct Decisions<'a> {
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adjust: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    comments: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rubric: Vec<&'a str>,
}

#[derive(Serialize)]
struct GradedRecord<'a> {
    format: u32,
    command: Workflow,
    sandbox: Level,
    results: Results<'a>,
    findings: &'a [Finding],
    class: GradedClass<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: &'a Option<ShardInfo>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hosts: &'a [Host],
}

#[derive(Serialize)]
struct GradedClass<'a> {
    students: Vec<Graded<&'a Student, Total<'a>>>,
    attention: &'a [Attention],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    settled: &'a [Attention],
    #[serde(flatten)]
    rest: &'a Class,
}

/// Written one at a time, since leaving out an input copies the result.
struct Results<'a> {
    rows: &'a [Row<'a>],
    inputs: SharedInputs<'a>,
}

impl Serialize for Results<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let cells = self.rows.iter().flat_map(|row| &row.cells);
        out.collect_seq(cells.map(|cell| result(cell, &self.inputs)))
    }
}

pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    // Small writes through `dyn Write` would take most of the time.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match &book.record.class {
        None => serde_json::to_writer_pretty(&mut out, book.record)?,
        Some(class) => serde_json::to_writer_pretty(&mut out, &with_grades(book, class))?,
    }
    writeln!(out)?;
    out.flush()
}

fn with_grades<'a>(book: &'a Gradebook, class: &'a Class) -> GradedRecord<'a> {
    // Every field is named, so that a new one cannot be left out unnoticed.
    let Record {
        format,
        command,
        sandbox,
        results: _,
        findings,
        class: _,
        stress: _,
        harden: _,
        shard,
        hosts,
    } = book.record;

    let (attention, settled) = (&book.attention, &book.settled);
    let students = book.rows.iter().map(student).collect();
    GradedRecord {
        format: *format,
        command: *command,
        sandbox: *sandbox,
        results: Results { rows: &book.rows, inputs: SharedInputs::of(&class.tests) },
        findings,
        class: GradedClass { students, attention, settled, rest: class },
        shard,
        hosts,
    }
}

fn result<'a>(
    cell: &'a Cell,
    inputs: &SharedInputs,
) -> Graded<Cow<'a, SubmissionResult>, Grade<'a>> {
    let grade = Grade {
        grade: cell.grade,
        work: &cell.work,
        penalty: cell.penalty.map(|penalty| penalty.points),
        steps: steps::of_cell(cell),
        decided: decisions(&cell.decided),
    };
    Graded { judged: inputs.leave_out(cell.result), grade }
}

fn student<'a>(row: &'a Row) -> Graded<&'a Student, Total<'a>> {
    let manual = row.manual.iter().map(|cell| Manual {
        name: cell.name,
        grade: cell.grade,
        max_score: cell.worth,
        decided: decisions(&cell.decided),
    });
    let grade = Total {
        total: row.total,
        max_total: row.max_total,
        days_late: row.lateness.days(),
        work: &row.work,
        manual: manual.collect(),
        decided: decisions(&row.decided),
    };
    Graded { judged: row.student, grade }
}

fn decisions<'a>(decided: &'a Decided) -> Decisions<'a> {
    let rubric = decided.rubric.iter().map(|item| item.id).collect();
    Decisions { score: decided.score, adjust: decided.adjust, comments: &decided.comments, rubric }
}
