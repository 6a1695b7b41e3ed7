//! The part of a record that only `harden` fills in.

use serde::{Deserialize, Serialize};

use crate::base::text::{clip, count};

/// A longer input is not quoted within a sentence.
const LONGEST_QUOTED_INPUT: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Harden {
    pub seed: u64,
    pub tests: Vec<ProposedTest>,
    pub problems: Vec<HardenedProblem>,
}

/// An input that the tests lack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProposedTest {
    pub problem: String,
    pub input: String,
    pub answer: String,
    /// The students, solutions and mutants that fail it, which the next three fields also list apart.
    pub catches: Vec<String>,
    pub students: Vec<String>,
    pub solutions: Vec<String>,
    pub mutants: Vec<String>,
    /// How many programs of the class fail it. A team has one.
    pub programs: usize,
    pub validated: bool,
    /// It has a zero, a larger number or a longer word, which no test has.
    pub beyond_tests: bool,
    /// The files that it was saved as.
    pub saved: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HardenedProblem {
    pub problem: String,
    /// The inputs that were valid and had an answer.
    pub inputs: usize,
    /// Of the class: the programs that pass every test, and those of them that a new test catches.
    pub full_marks: usize,
    pub exposed: usize,
    /// The problem's own solutions that pass every test, other than the reference.
    pub solutions: usize,
    /// Those that built and differ, and how many of them are caught without and with the new tests.
    pub mutants: usize,
    pub mutants_caught_before: usize,
    pub mutants_caught_after: usize,
    /// The mutants that pass every existing test.
    pub missed_mutants: Vec<MissedMutant>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MissedMutant {
    /// As `catches` has it.
    pub name: String,
    pub file: String,
    pub line: u64,
    /// The line, and what it was changed to.
    pub before: String,
    pub after: String,
    /// No new test catches it either.
    pub survives: bool,
}

impl ProposedTest {
    /// Such as "`6 6 1`: 21 of 60 full-mark programs fail".
    pub fn headline(&self, full_marks: usize) -> String {
        let victims = [
            (
                self.programs,
                format!("{} of {}", self.programs, count(full_marks, "full-mark program")),
            ),
            (self.solutions.len(), count(self.solutions.len(), "solution")),
            (self.mutants.len(), count(self.mutants.len(), "mutant")),
        ];
        let verb = if victims.iter().map(|it| it.0).sum::<usize>() == 1 { "fails" } else { "fail" };
        let victims: Vec<_> = victims.into_iter().filter(|it| it.0 > 0).map(|it| it.1).collect();
        format!("{}: {} {verb}", quoted(&self.input), victims.join(" and "))
    }

    /// Whether its headline holds all of its input.
    pub fn is_quoted_whole(&self) -> bool {
        self.input.lines().count() == 1
            && self.input.trim_end().chars().count() <= LONGEST_QUOTED_INPUT
    }
}

/// An input on one line, to be named in a sentence.
pub fn quoted(input: &str) -> String {
    let input = input.strip_suffix('\n').unwrap_or(input);
    format!("`{}`", clip(input, LONGEST_QUOTED_INPUT).replace('\n', " ⏎ "))
}

impl HardenedProblem {
    /// What was tried, and with what result.
    pub fn summary(&self) -> String {
        let mut parts = vec![format!("{} tried", count(self.inputs, "new input"))];
        if self.full_marks > 0 {
            parts.push(format!(
                "{} of {} exposed",
                self.exposed,
                count(self.full_marks, "full-mark program")
            ));
        }
        if self.mutants > 0 {
            let share = |caught: usize| format!("{caught} ({}%)", 100 * caught / self.mutants);
            parts.push(format!(
                "of {} the tests catch {}, and with the new ones {}",
                count(self.mutants, "mutant"),
                share(self.mutants_caught_before),
                share(self.mutants_caught_after)
            ));
        }
        parts.join("; ")
    }
}
