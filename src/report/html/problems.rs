//! Each problem and test once, so that results can name them by position.

use std::collections::HashMap;

use serde::Serialize;

use super::name_and_key;
use crate::base::verdict::Verdict;
use crate::record::{Record, Scale, SubmissionResult};
use crate::report::inert::document;

#[derive(Default)]
pub struct Problems<'a> {
    pub all: Vec<Problem<'a>>,
    positions: HashMap<&'a str, usize>,
    test_positions: HashMap<(usize, &'a str), usize>,
}

#[derive(Serialize)]
pub struct Problem<'a> {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    pub tests: Vec<Test<'a>>,
    /// A lower score is better.
    is_cost: bool,
}

#[derive(Default, Serialize)]
pub struct Test<'a> {
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    caption: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    passed: usize,
    /// A skip or a judge error says nothing about the program, so neither counts.
    run: usize,
    is_visible: bool,
    #[serde(skip)]
    pub input: Option<&'a str>,
    /// Without a class's list of tests, only that of the input's start.
    #[serde(skip)]
    pub input_bytes: u64,
    #[serde(skip)]
    answer: Option<&'a str>,
    #[serde(skip)]
    is_confirmed: bool,
}

#[derive(Serialize)]
pub struct TestData {
    input: Option<String>,
    answer: Option<String>,
    is_confirmed: bool,
}

impl<'a> Problems<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut problems = Self::default();
        record.results.iter().for_each(|result| problems.add(result));
        for data in record.class.iter().flat_map(|class| &class.tests) {
            let Some((problem, at)) = problems.find(&data.problem, &data.name) else { continue };
            let test = &mut problems.all[problem].tests[at];
            (test.input, test.answer) = (Some(&*data.input), Some(&*data.answer));
            test.input_bytes = data.input_bytes;
        }
        for (name, tests) in record.class.iter().flat_map(|class| &class.confirmed) {
            for test in tests {
                if let Some((problem, at)) = problems.find(name, test) {
                    problems.all[problem].tests[at].is_confirmed = true;
                }
            }
        }
        problems
    }

    fn add(&mut self, result: &'a SubmissionResult) {
        let position = *self.positions.entry(&result.problem).or_insert_with(|| {
            let (name, key) = name_and_key(&result.problem);
            self.all.push(Problem { name, key, tests: Vec::new(), is_cost: false });
            self.all.len() - 1
        });
        let Problem { tests, is_cost, .. } = &mut self.all[position];
        *is_cost |= result.scale == Scale::LowerIsBetter;
        for run in &result.tests {
            let at = *self.test_positions.entry((position, &run.name)).or_insert_with(|| {
                tests.push(Test {
                    name: document(&run.name),
                    caption: document(&run.caption()),
                    ..Test::default()
                });
                tests.len() - 1
            });
            let test = &mut tests[at];
            test.passed += usize::from(run.verdict == Verdict::Ac);
            test.run += usize::from(!matches!(run.verdict, Verdict::Skip | Verdict::Je));
            test.is_visible |= run.visible;
            test.hint = test.hint.take().or_else(|| run.hint.as_deref().map(document));
            if let Some(evidence) = run.evidence.as_ref().filter(|_| test.input.is_none()) {
                (test.input, test.input_bytes) =
                    (Some(&*evidence.input), evidence.input.len() as u64);
            }
        }
    }

    /// `result` is one of the record's.
    pub fn position(&self, result: &SubmissionResult) -> usize {
        self.positions[result.problem.as_str()]
    }

    /// The positions of a problem and of its test.
    pub fn find(&self, problem: &str, test: &str) -> Option<(usize, usize)> {
        let problem = *self.positions.get(problem)?;
        Some((problem, *self.test_positions.get(&(problem, test))?))
    }

    /// By problem and test.
    pub fn test_data(&self) -> Vec<Vec<TestData>> {
        let data = |test: &Test| TestData {
            input: test.input.map(document),
            answer: test.answer.map(document),
            is_confirmed: test.is_confirmed,
        };
        self.all.iter().map(|problem| problem.tests.iter().map(data).collect()).collect()
    }
}
