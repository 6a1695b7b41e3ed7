//! Decides whether an input that some suspect fails would make a fair test.

use std::collections::BTreeMap;

use super::hunt::Hunt;
use super::reference::Input;
use super::suspects::Role;
use crate::base::failure::Blame;
use crate::base::parallel::lock;
use crate::record::{Evidence, TestResult};

/// What `float` and `double` may differ by, as a share of the value.
const FLOAT_ERROR: f64 = 1e-6;

pub enum Standing {
    Fair,
    /// With how the reference failed on it.
    ReferenceFailed(String),
    /// Most of the class agrees on another output: so many programs, and one's result.
    Disputed(usize, std::sync::Arc<TestResult>),
    /// With no validator: most of the class fails it, or some fail it only by rounding.
    Doubtful,
}

impl Hunt<'_> {
    /// Finds the standing of each input, unless the time runs out first.
    pub fn weigh(&mut self, inputs: &[Input]) {
        let inputs: Vec<_> =
            inputs.iter().filter(|it| !self.standings.contains_key(&it.id)).collect();
        let faults = self.engine.in_parallel(&inputs, |input| self.reference.fault_on(input));
        let mut clean = Vec::new();
        for (input, fault) in inputs.into_iter().zip(faults) {
            match fault {
                Ok(None) => clean.push(input),
                Ok(Some(how)) => {
                    drop(self.standings.insert(input.id, Standing::ReferenceFailed(how)))
                }
                Err(failure) if failure.blame == Blame::Interrupted => {}
                Err(failure) => {
                    lock(&self.failure).get_or_insert(failure);
                    self.standings.insert(input.id, Standing::Doubtful);
                }
            }
        }
        let class = self.class();
        self.run_all(&class, &clean);
        for input in clean {
            let is_polled = class.iter().all(|&it| self.known(it, input).is_some());
            if is_polled || !self.engine.is_stopped() {
                let standing = self.by_vote(&class, input);
                self.standings.insert(input.id, standing);
            }
        }
    }

    pub fn class(&self) -> Vec<usize> {
        self.everyone()
            .into_iter()
            .filter(|&it| matches!(self.suspects[it].role, Role::Class(_)))
            .collect()
    }

    fn by_vote(&self, class: &[usize], input: &Input) -> Standing {
        let known: Vec<_> = class.iter().filter_map(|&it| self.known(it, input)).collect();
        let is_lenient = self.reference.case(input).is_ok_and(|case| case.rule.is_lenient());
        let mut camps = BTreeMap::<_, Vec<_>>::new();
        for miss in known.iter().flatten() {
            // Where prompts are allowed, programs that agree still print different words.
            let last_word =
                || miss.evidence.as_ref()?.actual.as_ref()?.text.split_whitespace().last();
            let output = if is_lenient { last_word() } else { miss.output_hash.as_deref() };
            if let Some(output) = output.filter(|_| miss.output_hash.is_some()) {
                camps.entry(output).or_default().push(miss);
            }
        }
        let is_validated = self.reference.validators.any();
        let is_about_rounding = known
            .iter()
            .flatten()
            .any(|it| it.evidence.as_deref().is_some_and(differs_by_rounding));
        let agreeing = known.iter().filter(|miss| miss.is_none()).count();
        match camps.into_values().find(|camp| 2 * camp.len() > class.len()) {
            _ if is_about_rounding && !is_validated => Standing::Doubtful,
            Some(camp) => Standing::Disputed(camp.len(), camp[0].clone()),
            None if is_validated || class.is_empty() || 2 * agreeing > class.len() => {
                Standing::Fair
            }
            None => Standing::Doubtful,
        }
    }
}

/// Whether the two outputs differ only in the last digits of real numbers.
fn differs_by_rounding(evidence: &Evidence) -> bool {
    let Some((expected, actual)) = evidence.expected.as_ref().zip(evidence.actual.as_ref()) else {
        return false;
    };
    let [expected, actual] = [expected, actual].map(|it| {
        let words = it.text.split(|c: char| c.is_whitespace() || ",;:=()$%".contains(c));
        Vec::from_iter(words.map(|word| word.trim_end_matches('.')))
    });
    let is_near = |(a, b): (&&str, &&str)| {
        let places = a.split_once('.')?.1.len();
        let [x, y] = [a.parse::<f64>().ok()?, b.parse().ok()?];
        let unit = 1.5 / 10f64.powi(places as i32);
        Some(
            b.split_once('.')?.1.len() == places
                && (x - y).abs() <= unit.max(x.abs() * FLOAT_ERROR),
        )
    };
    let mut different = expected.iter().zip(&actual).filter(|(a, b)| a != b).peekable();
    expected.len() == actual.len()
        && different.peek().is_some()
        && different.all(|it| is_near(it) == Some(true))
}
