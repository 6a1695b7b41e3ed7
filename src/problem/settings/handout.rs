//! The table `[handout]`, which marks the copy of a problem that students were given.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::compare::Rule;
use crate::problem::Package;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Handout {
    lacks: Vec<String>,
    /// The tests on which an output that fits the answer may still be wrong.
    unproven: BTreeSet<String>,
    /// By test, the comparisons of a package's format that no key describes.
    rules: BTreeMap<String, Rule>,
    /// The tests that run and compare as in GitHub Classroom.
    classroom: BTreeSet<String>,
}

impl Handout {
    pub fn apply(&self, problem: &mut Package) {
        problem.is_handout = true;
        problem.notes.push("this is a handout, so only the visible tests ran".into());
        problem.notes.extend(self.lacks.iter().map(|part| {
            format!("the handout lacks the problem's {part}, so the real verdict may differ")
        }));
        for test in &mut problem.tests {
            test.lacks_checker = self.lacks.iter().any(|it| it == "checker");
            test.is_match_unproven = self.unproven.contains(&test.name);
            test.rule = self.rules.get(&test.name).copied().or(test.rule);
            if let Some(line) = &mut test.line {
                line.is_classrooms = self.classroom.contains(&test.name);
            }
        }
    }
}
