//! The list of what needs attention, with names, and with the result that each item opens.

use std::collections::HashMap;

use serde::Serialize;

use super::problems::Problems;
use crate::base::finding::Severity;
use crate::base::order::Order;
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::class::attention::{DECISIONS_HEADER, suspect_answers};
use crate::class::gradebook::Gradebook;
use crate::language::diagnosis::first_error;
use crate::record::{Attention, Concern};
use crate::report::inert::document;

#[derive(Serialize)]
pub struct Item {
    kind: String,
    about: String,
    message: String,
    /// The position of the result to open.
    result: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suspect: Option<SuspectAnswer>,
    /// The text of a button that leads to where it is settled.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finding: Option<Found>,
}

#[derive(Serialize)]
struct Found {
    level: Severity,
    problem: String,
}

#[derive(Serialize)]
struct SuspectAnswer {
    test: usize,
    /// The position of a result that has the output on which most students agree.
    example: usize,
}

/// Most pressing first.
pub fn items(book: &Gradebook, problems: &Problems) -> Vec<Item> {
    let (record, people) = (book.record, People::of(book));
    let suspects = suspect_answers(record);
    let concern = |it: &Attention| {
        let suspect = suspects.iter().find(|suspect| suspect.attention == *it).and_then(|it| {
            let (_, test) = problems.find(&record.results[it.example].problem, it.test)?;
            Some(SuspectAnswer { test, example: it.example })
        });
        let (who, problem) = (it.student.as_deref(), it.problem.as_deref());
        let action = match it.kind {
            Concern::SeveralCandidates => Some("Choose a file"),
            Concern::NotRecognised => Some("See the files"),
            Concern::LatenessUnknown | Concern::ManualMissing => Some("Decide"),
            Concern::Clash | Concern::WorkChanged => Some("Settle"),
            _ => None,
        };
        Item {
            suspect,
            action,
            ..people.item(it.kind.meaning(), who, problem, without_row(&it.message))
        }
    };
    let is_pressing = |it: &&Attention| it.kind < Concern::NoSubmission;
    let mut items: Vec<_> = book.attention.iter().filter(is_pressing).map(concern).collect();

    let results = book.rows.iter().flat_map(|row| &row.cells).filter_map(|cell| {
        let is_open = cell.result.verdict == Some(Verdict::Ce) && cell.decided.score.is_none();
        is_open.then_some(cell.result)
    });
    items.extend(results.map(|it| {
        let error = first_error(&it.message);
        people.item(it.outcome(), Some(it.who()), Some(&it.problem), error)
    }));
    items.extend(book.attention.iter().filter(|it| !is_pressing(it)).map(concern));

    let mut findings: Vec<_> = record.findings.iter().collect();
    findings.order_by_key(|finding| finding.level);
    items.extend(findings.into_iter().map(|it| {
        let line = it.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        let message = format!("{line}{}\n{}", it.message, it.hint);
        let kind = format!("{}: {}", it.level, it.code);
        let finding = Some(Found { level: it.level, problem: document(&it.problem) });
        Item { finding, ..people.item(&kind, Some(&it.path), Some(&it.problem), &message) }
    }));

    let score = |it: Option<f64>| it.map_or("no score".to_owned(), |it| decimal(it, 2));
    items.extend(record.class.iter().flat_map(|class| &class.changes).map(|it| {
        let message = format!("{} → {}", score(it.before), score(it.after));
        people.item("scores that moved", Some(&it.student), Some(&it.problem), &message)
    }));
    items
}

/// Drops the sentence that offers a row for `decisions.csv`, since the page has fields for that.
fn without_row(message: &str) -> &str {
    let Some((advice, _)) = message.split_once(DECISIONS_HEADER) else { return message };
    advice.rsplit_once(". ").map_or(advice, |(cause, _)| cause)
}

struct People<'a> {
    /// By whose it is and, if that is known, by its problem.
    results: HashMap<(&'a str, Option<&'a str>), usize>,
    names: HashMap<&'a str, &'a str>,
}

impl<'a> People<'a> {
    fn of(book: &Gradebook<'a>) -> Self {
        let mut results = HashMap::new();
        for (position, result) in book.record.results.iter().enumerate() {
            for problem in [None, Some(result.problem.as_str())] {
                results.entry((result.who(), problem)).or_insert(position);
            }
        }
        let students = book.rows.iter().map(|row| row.student).filter(|it| !it.name.is_empty());
        Self { results, names: students.map(|it| (&*it.id, &*it.name)).collect() }
    }

    fn item(&self, kind: &str, who: Option<&str>, problem: Option<&str>, message: &str) -> Item {
        let named = who.and_then(|id| Some(format!("{} ({id})", self.names.get(id)?)));
        let about = [named.as_deref().or(who), problem].into_iter().flatten();
        // A manual column has no result of its own.
        let result = |who| self.results.get(&(who, problem)).or(self.results.get(&(who, None)));
        Item {
            kind: document(kind),
            about: document(&Vec::from_iter(about.filter(|it| !it.is_empty())).join(" · ")),
            message: document(message),
            result: who.and_then(result).copied(),
            suspect: None,
            action: None,
            finding: None,
        }
    }
}
