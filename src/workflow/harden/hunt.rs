//! Runs the suspects on new inputs, each pair at most once, until each suspect is caught.
//!
//! A suspect keeps its sandbox warm by running on one input after another. What it runs on depends
//! only on the waves of suspects before its own, so the result is the same for any number of jobs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Tell;
use super::fairness::Standing;
use super::reference::{Input, Reference};
use super::suspects::{Role, Suspect, patience};
use crate::base::failure::{Blame, Failure};
use crate::base::order::Order;
use crate::base::parallel::lock;
use crate::base::verdict::Verdict;
use crate::engine::Engine;
use crate::record::TestResult;

const FIRST_WAVE: usize = 4;
/// On a larger input a program may rightly take long, so it gets the problem's whole time limit.
const SMALL_INPUT_BYTES: usize = 1 << 10;

/// `None` for a pass.
pub type Miss = Option<Arc<TestResult>>;

pub struct Hunt<'a> {
    pub engine: &'a Engine,
    pub reference: &'a Reference<'a>,
    pub suspects: Vec<Suspect<'a>>,
    /// The solution that the mutants were made from, built as they are.
    original: Option<Suspect<'a>>,
    pub inputs: Vec<Input>,
    /// Known only for the inputs that some suspect has failed.
    pub standings: HashMap<blake3::Hash, Standing>,
    /// By suspect, or `None` for the original, and by input.
    misses: Mutex<HashMap<(Option<usize>, blake3::Hash), Miss>>,
    /// The first judge error.
    pub failure: Mutex<Option<Failure>>,
}

impl<'a> Hunt<'a> {
    pub fn new(
        engine: &'a Engine,
        reference: &'a Reference,
        suspects: Vec<Suspect<'a>>,
        original: Option<Suspect<'a>>,
    ) -> Self {
        let (inputs, standings, misses, failure) = Default::default();
        Self { engine, reference, suspects, original, inputs, standings, misses, failure }
    }

    /// What is known without running anything.
    pub fn known(&self, suspect: usize, input: &Input) -> Option<Miss> {
        lock(&self.misses).get(&(Some(suspect), input.id)).cloned()
    }

    pub fn is_known_to_fail(&self, suspect: usize, input: &Input) -> bool {
        self.known(suspect, input).flatten().is_some()
    }

    /// `None` if there was no time to find out, or the judge failed.
    pub fn outcome(&self, suspect: usize, input: &Input) -> Option<Miss> {
        self.remembered(Some(suspect), input, || {
            let is_mutant = matches!(self.suspects[suspect].role, Role::Mutant(_));
            let miss = self.run(
                &self.suspects[suspect],
                input,
                is_mutant || input.draft.input.len() <= SMALL_INPUT_BYTES,
            )?;
            // What the original fails too is not the mutation's doing.
            let of_original = match self.original.as_ref().filter(|_| is_mutant && miss.is_some()) {
                Some(original) => self.remembered(None, input, || {
                    let is_slow = |it: &TestResult| {
                        it.cpu_ms.is_some_and(|time| 2 * time.0 > patience(input.time))
                    };
                    let result = original.runner.judge(self.reference.case(input).ok()?).ok()?;
                    Some((result.verdict != Verdict::Ac || is_slow(&result)).then(|| result.into()))
                })?,
                None => None,
            };
            Some(miss.filter(|_| of_original.is_none()))
        })
    }

    pub fn fails(&self, suspect: usize, input: &Input) -> bool {
        self.outcome(suspect, input).flatten().is_some()
    }

    /// Runs it once more, under the problem's own limits, and forgets a failure that does not recur.
    pub fn confirm(&self, suspect: usize, input: &Input) {
        if let Some(None) = self.run(&self.suspects[suspect], input, false) {
            lock(&self.misses).insert((Some(suspect), input.id), None);
        }
    }

    fn remembered(
        &self,
        suspect: Option<usize>,
        input: &Input,
        run: impl FnOnce() -> Option<Miss>,
    ) -> Option<Miss> {
        let known = lock(&self.misses).get(&(suspect, input.id)).cloned();
        known.or_else(|| {
            run().inspect(|miss| drop(lock(&self.misses).insert((suspect, input.id), miss.clone())))
        })
    }

    /// With `is_brief`, a run that seems endless is cut short of the time limit.
    fn run(&self, suspect: &Suspect, input: &Input, is_brief: bool) -> Option<Miss> {
        let mut case = self.reference.case(input).ok()?;
        if is_brief {
            case.limits.time =
                case.limits.time.min(patience(input.time).max(patience(suspect.slowest) / 2));
        }
        let result = suspect.runner.judge(case).ok()?;
        match result.verdict {
            Verdict::Ac => Some(None),
            // A checker may choke on a mutant's nonsense, which `verify` looks for in its own way.
            Verdict::Je
                if matches!(suspect.role, Role::Mutant(_))
                    && result.blame == Some(Blame::Problem) =>
            {
                Some(None)
            }
            Verdict::Je => {
                let context = format!("{} could not be judged on a new input: ", suspect.name);
                lock(&self.failure).get_or_insert(result.failure().of_problems_program(&context));
                None
            }
            _ => Some(Some(result.into())),
        }
    }

    /// Runs each of the suspects on each of the inputs.
    pub fn run_all(&self, suspects: &[usize], inputs: &[&Input]) {
        self.engine.in_parallel(suspects, |&suspect| {
            inputs.iter().for_each(|input| drop(self.outcome(suspect, input)))
        });
    }

    pub fn is_fair(&self, input: &Input) -> bool {
        matches!(self.standings.get(&input.id), Some(Standing::Fair))
    }

    /// Whether it is fair, or yet to be looked at.
    pub fn may_be_fair(&self, input: &Input) -> bool {
        self.standings.get(&input.id).is_none_or(|it| matches!(it, Standing::Fair))
    }

    pub fn everyone(&self) -> Vec<usize> {
        (0..self.suspects.len()).collect()
    }

    /// Those of `suspects` that some fair input has caught, and the others.
    pub fn by_capture(&self, suspects: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let fair: Vec<_> = self.inputs.iter().filter(|it| self.is_fair(it)).collect();
        suspects
            .iter()
            .partition(|&&suspect| fair.iter().any(|input| self.is_known_to_fail(suspect, input)))
    }

    /// Tries more inputs on the suspects that are still at large.
    pub fn extend(&mut self, mut inputs: Vec<Input>, tell: Tell) {
        inputs.order_by_key(|it| (it.draft.stretch, it.draft.input.len()));
        self.inputs.extend(inputs);
        let mut left = &self.by_capture(&self.everyone()).1[..];
        let mut size = FIRST_WAVE;
        while !left.is_empty() && !self.engine.is_stopped() {
            let (caught, all) = (self.by_capture(&self.everyone()).0.len(), self.suspects.len());
            tell(&format!(
                "{} inputs; {caught} of {all} suspects caught, {} yet to try",
                self.inputs.len(),
                left.len()
            ));
            let (wave, rest) = left.split_at(size.min(left.len()));
            self.pursue(wave);
            (left, size) = (rest, 2 * size);
        }
    }

    fn pursue(&mut self, wave: &[usize]) {
        // Each time that its finds prove unfair, a suspect brings twice as many.
        for quota in (0..).map(|doublings| 1usize << doublings) {
            let kills = |input: &Input| {
                (0..self.suspects.len()).filter(|&it| self.is_known_to_fail(it, input)).count()
            };
            let mut likeliest: Vec<_> =
                (0..self.inputs.len()).filter(|&it| self.may_be_fair(&self.inputs[it])).collect();
            likeliest.order_by_cached_key(|&at| {
                let input = &self.inputs[at];
                (
                    input.draft.stretch,
                    std::cmp::Reverse(if self.is_fair(input) { kills(input) } else { 0 }),
                )
            });
            let finds = self.engine.in_parallel(&self.by_capture(wave).1, |&suspect| {
                let failed =
                    likeliest.iter().copied().filter(|&at| self.fails(suspect, &self.inputs[at]));
                Vec::from_iter(failed.take(quota))
            });
            let mut new: Vec<_> = finds.concat();
            new.retain(|&at| !self.standings.contains_key(&self.inputs[at].id));
            new.sort_unstable();
            new.dedup();
            let new: Vec<_> = new.into_iter().map(|at| self.inputs[at].clone()).collect();
            self.weigh(&new);
            if new.is_empty() || self.engine.is_stopped() {
                return;
            }
        }
    }
}
