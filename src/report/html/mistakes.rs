//! Groups the students of a class by how they fail.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::problems::Problems;
use crate::base::order::Order;
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::language::diagnosis::first_error;
use crate::record::{Record, SubmissionResult, TestResult};
use crate::report::fault;
use crate::report::inert::document;

#[derive(Serialize)]
pub struct Mistake {
    problem: usize,
    /// Like the tests, by position.
    results: Vec<usize>,
    tests: Vec<usize>,
    /// The test among those with the smallest input.
    smallest: Option<usize>,
    description: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Failing<'a> {
    /// With this first error.
    ToCompile(&'a str),
    /// Each by position, with its verdict and its symptom.
    Tests(Vec<(usize, Verdict, &'a str)>),
}

/// What tells two failures of one test with one verdict apart.
pub fn symptom(test: &TestResult) -> &str {
    let reason = test.message.lines().next().unwrap_or_default();
    match test.verdict {
        Verdict::Re => fault::exception(test).unwrap_or(reason),
        Verdict::Wa | Verdict::Pe => test.output_hash.as_deref().unwrap_or(reason),
        _ => "",
    }
}

/// The groups of two or more, largest first.
pub fn shared(record: &Record, problems: &Problems) -> Vec<Mistake> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, result) in record.results.iter().enumerate().filter(|_| record.class.is_some()) {
        if let Some(failing) = Failing::of(result, problems) {
            groups.entry((problems.position(result), failing)).or_default().push(position);
        }
    }
    let groups = groups.into_iter().filter(|(_, results)| results.len() > 1);
    let mistakes = groups.map(|((problem, failing), results)| {
        let tests = match &failing {
            Failing::ToCompile(_) => Vec::new(),
            Failing::Tests(failures) => failures.iter().map(|it| it.0).collect(),
        };
        let smallest = tests.iter().copied().min_by_key(|&test| {
            let test = &problems.all[problem].tests[test];
            (test.input.is_none(), test.input_bytes)
        });
        Mistake { problem, results, tests, smallest, description: document(&failing.describe()) }
    });
    let mut mistakes: Vec<_> = mistakes.collect();
    mistakes.order_by_key(|it| (Reverse(it.results.len()), it.problem, it.results[0]));
    mistakes
}

impl<'a> Failing<'a> {
    /// `None` if it did not fail, or if the failure is the judge's.
    fn of(result: &'a SubmissionResult, problems: &Problems) -> Option<Self> {
        match result.verdict? {
            Verdict::Ac | Verdict::Je => None,
            Verdict::Ce => Some(Self::ToCompile(first_error(&result.message))),
            _ => {
                let failed = result.tests.iter().filter(|test| test.verdict.is_failure());
                let failures = failed.filter_map(|test| {
                    let (_, at) = problems.find(&result.problem, &test.name)?;
                    Some((at, test.verdict, symptom(test)))
                });
                Some(Vec::from_iter(failures)).filter(|it| !it.is_empty()).map(Self::Tests)
            }
        }
    }

    /// Such as `ZeroDivisionError on 1 test; the same wrong answer on 2 tests`.
    fn describe(&self) -> String {
        let failures = match self {
            Self::ToCompile(error) => return format!("compile error: {error}"),
            Self::Tests(failures) => failures,
        };
        let mut kinds: BTreeMap<_, usize> = BTreeMap::new();
        for &(_, verdict, symptom) in failures {
            let kind = match verdict {
                Verdict::Re if !symptom.is_empty() => symptom,
                Verdict::Wa => "the same wrong answer",
                other => other.meaning(),
            };
            *kinds.entry(kind).or_default() += 1;
        }
        let kinds =
            kinds.into_iter().map(|(kind, tests)| format!("{kind} on {}", count(tests, "test")));
        Vec::from_iter(kinds).join("; ")
    }
}
