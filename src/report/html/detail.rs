//! What the page reads of a result only when it is opened.

use std::collections::HashMap;

use serde::Serialize;

use super::problems::Problems;
use super::source::Source;
use super::{mistakes, name_and_key};
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::record::{Credit, Kib, SourceText, SubmissionResult, TestResult};
use crate::report::disclosure::conditions;
use crate::report::exhibit::Exhibits;
use crate::report::fault::{self, Place};
use crate::report::inert::document;
use crate::report::listing::Listing;

#[derive(Serialize)]
pub struct Detail<'a> {
    facts: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    work: Option<&'a str>,
    /// Name, verdict, score and best score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<(String, Verdict, f64, f64)>,
    /// By the test's position in its problem.
    tests: Vec<Option<Run>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sources: Vec<Source<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Source<'a>>,
    /// Each with whether it could be judged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unused: Vec<(Source<'a>, bool)>,
}

/// Milliseconds, memory and the line of its remarks, which a plain pass lacks. It is a tuple, since
/// a class has hundreds of thousands.
#[derive(Clone, Serialize)]
struct Run(
    Option<f64>,
    Option<Kib>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<usize>,
);

#[derive(Serialize)]
struct Remarks<'a> {
    verdict: Verdict,
    message: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    was_stopped: bool,
    symptom: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exception: Option<String>,
    /// A source's name, and the line at which the program crashed.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<(String, usize)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exhibits: Option<Exhibits>,
}

/// Students who share a mistake share its remarks, so each is kept once, as a line of JSON.
#[derive(Default)]
pub struct RemarksTable(HashMap<String, usize>);

impl RemarksTable {
    fn line_of(&mut self, remarks: &Remarks) -> usize {
        let next = self.0.len();
        *self.0.entry(serde_json::json!(remarks).to_string()).or_insert(next)
    }

    pub fn into_lines(self) -> impl Iterator<Item = String> {
        let mut lines = Vec::from_iter(self.0);
        lines.sort_unstable_by_key(|(_, number)| *number);
        lines.into_iter().map(|(line, _)| line)
    }
}

impl<'a> Detail<'a> {
    pub fn of(
        result: &'a SubmissionResult,
        work: Option<&'a str>,
        problems: &Problems,
        table: &mut RemarksTable,
    ) -> Self {
        let name = Some(document(&result.submission)).filter(|name| !name.is_empty());
        let (mut tests, mut faults) = (Vec::new(), fault::places_of_errors(result));
        for test in &result.tests {
            let Some((problem, at)) = problems.find(&result.problem, &test.name) else { continue };
            let place = fault::place_of_crash(result, test);
            faults.extend(place);
            let remarks = Remarks::of(result, test, place, problems.all[problem].tests[at].input);
            let tenths_of_ms = test.cpu_ms.map(|time| (f64::from(time) * 10.0).round());
            tests.resize(tests.len().max(at + 1), None);
            tests[at] = Some(Run(
                tenths_of_ms.map(|tenths| tenths / 10.0),
                test.memory_kib,
                remarks.map(|it| table.line_of(&it)),
            ));
        }
        let is_told_by_a_test =
            result.deciding_test().is_some_and(|it| it.as_reason().to_string() == result.message);
        let groups = result.groups.iter();
        let candidates = result.candidates.iter().map(|file| {
            let mut source = Source::from(Listing::of(file));
            source.key = name_and_key(&file.name).1;
            source
        });
        let unused = result.unused_files.iter().map(|file| {
            let text = SourceText { name: file.name.clone(), text: file.text.clone() };
            let mut source = Source::from(Listing::of(&text));
            source.key = name_and_key(&file.name).1;
            (source, file.is_source)
        });
        Self {
            facts: name.into_iter().chain(conditions(result)).collect(),
            message: if is_told_by_a_test { String::new() } else { document(&result.message) },
            notes: result.notes.iter().map(|note| document(note)).collect(),
            work,
            groups: groups
                .map(|it| (document(&it.name), it.verdict, it.score, it.max_score))
                .collect(),
            tests,
            sources: Listing::all(&result.sources, &faults).into_iter().map(Source::from).collect(),
            candidates: candidates.collect(),
            unused: unused.collect(),
        }
    }
}

impl<'a> Remarks<'a> {
    /// `known_input` is in the page already.
    fn of(
        result: &SubmissionResult,
        test: &'a TestResult,
        place: Option<Place>,
        known_input: Option<&str>,
    ) -> Option<Self> {
        let credit =
            test.credit.filter(|_| test.verdict != Verdict::Je).map(|credit| match credit {
                Credit::Fraction(share) => format!("{}% credit\n", decimal(share * 100.0, 2)),
                Credit::Points(points) => format!("points: {}\n", decimal(points, 2)),
            });
        let message = document(&(credit.unwrap_or_default() + &test.message));
        let exhibits = test.evidence.as_deref().map(|evidence| {
            let mut exhibits = Exhibits::of(evidence);
            if known_input == Some(&evidence.input) {
                exhibits.input.clear();
            }
            exhibits
        });
        let is_plain = test.verdict == Verdict::Ac && message.is_empty() && !test.was_stopped;
        (!is_plain).then(|| Self {
            verdict: test.verdict,
            message,
            was_stopped: test.was_stopped,
            symptom: mistakes::symptom(test),
            exception: fault::exception(test).map(document),
            place: place.map(|it| (document(&result.sources[it.source].name), it.line)),
            exhibits,
        })
    }
}
