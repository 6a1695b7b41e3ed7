//! Whose work, and which problems and tests, a record has grades for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Record, Status};
use crate::base::text::{self, count};

#[derive(Default)]
pub struct Contents {
    /// For each student, the problems on which there is work.
    students: BTreeMap<String, BTreeSet<String>>,
    /// For each problem, its tests.
    problems: BTreeMap<String, BTreeSet<String>>,
}

impl Contents {
    /// Empty unless it is a record of `grade`.
    pub fn of(record: &Record) -> Self {
        let mut contents = Self::default();
        for result in record.results.iter().filter(|_| record.class.is_some()) {
            let work = contents.students.entry(result.who().to_owned()).or_default();
            work.extend((result.status == Status::Judged).then(|| result.problem.clone()));
            let tests = contents.problems.entry(result.problem.clone()).or_default();
            for test in &result.tests {
                if !tests.contains(&test.name) {
                    tests.insert(test.name.clone());
                }
            }
        }
        contents
    }

    pub fn student_ids(&self) -> Vec<&str> {
        self.students.keys().map(String::as_str).collect()
    }

    /// What `later` lacks, such as `1 problem (mul)`.
    pub fn dropped_by(&self, later: &Self) -> Vec<String> {
        let problems = self.problems.keys().filter(|name| !later.problems.contains_key(*name));
        let students = self.students.keys().filter(|id| !later.students.contains_key(*id));
        // A roster keeps every student listed, even when most of the class was left out.
        let work = self.students.iter().filter(|(id, before)| {
            let Some(now) = later.students.get(*id) else { return false };
            before.difference(now).any(|problem| later.problems.contains_key(problem))
        });
        let tests = self.problems.iter().flat_map(|(problem, before)| {
            let now = later.problems.get(problem).filter(|tests| !tests.is_empty());
            let lost = now.into_iter().flat_map(|now| before.difference(now));
            lost.map(move |test| format!("{problem}/{test}"))
        });
        let losses = [
            ("", "student", students.cloned().collect::<Vec<_>>()),
            ("judged work of ", "student", work.map(|(id, _)| id.clone()).collect()),
            ("", "problem", problems.cloned().collect()),
            ("", "test", tests.collect()),
        ];
        let losses = losses.into_iter().filter(|(_, _, names)| !names.is_empty());
        let told = losses.map(|(part, noun, names)| {
            format!("{part}{} ({})", count(names.len(), noun), text::list(&names))
        });
        told.collect()
    }
}
