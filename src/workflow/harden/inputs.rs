//! Hands the hunt new inputs, each valid and with its answer.

use std::collections::HashSet;

use super::reference::{Input, Reference, Refusal};
use crate::base::failure::{Blame, Failure};
use crate::base::random::Random;
use crate::engine::{Case, Engine, Ready};
use crate::workflow::draw::{self, Draft, Draw, Inputs};

const LARGEST_INPUT_BYTES: usize = 4 << 20;
/// After so many rounds for each wanted input, there are taken to be no more.
const ROUNDS_PER_INPUT: u64 = 5;
/// A generator's sizes, in turn. Most are small, where a find is easy to read.
const SIZES: [u8; 15] = [1, 2, 3, 4, 5, 6, 8, 2, 11, 4, 15, 7, 25, 50, 100];

pub struct Supply<'a> {
    engine: &'a Engine,
    reference: &'a Reference<'a>,
    pub source: Inputs<'a>,
    seed: u64,
    rounds: u64,
    seen: HashSet<blake3::Hash>,
    /// The smallest valid input on which the reference failed, and how.
    pub reference_fault: Option<(String, String)>,
    /// The first failure of a generator or a validator.
    pub failure: Option<Failure>,
}

impl<'a> Supply<'a> {
    pub fn new(
        engine: &'a Engine,
        problem: &'a Ready,
        reference: &'a Reference,
        constants: &[i128],
        seed: u64,
    ) -> Self {
        let (package, cases) = (problem.package(), Vec::from_iter(problem.cases()));
        let Reference { models, validators, .. } = reference;
        let mut source =
            Inputs::new(engine, package, models, package.input_generator(), validators);
        source.learn(&cases, validators, constants, &|draft| {
            Some(reference.answer(draft).ok()?.answer.into_bytes())
        });
        let id = |(case, model): (&Case, _)| {
            reference.id(&Draft::new(draw::example_of(case.input), model))
        };
        let (seed, seen) = (Random::new(seed, 0).next(), cases.iter().zip(0..).map(id).collect());
        Self {
            engine,
            reference,
            source,
            seed,
            rounds: 0,
            seen,
            reference_fault: None,
            failure: None,
        }
    }

    /// Up to `wanted` inputs that are valid and new, each with its answer.
    pub fn next(&mut self, wanted: usize) -> Vec<Input> {
        let (mut inputs, last_round) = (Vec::new(), self.rounds + ROUNDS_PER_INPUT * wanted as u64);
        while inputs.len() < wanted && self.rounds < last_round && !self.engine.is_stopped() {
            let count = (wanted - inputs.len()).max(wanted / 4) as u64;
            let rounds: Vec<_> = (self.rounds..self.rounds + count).collect();
            self.rounds += count;
            let mut drafts = Vec::new();
            for drawn in self.engine.in_parallel(&rounds, |&round| self.draw(round)) {
                match drawn {
                    Ok(draft) => {
                        drafts.extend(draft.filter(|it| self.seen.insert(self.reference.id(it))))
                    }
                    Err(failure) => self.note(failure),
                }
            }
            let answered =
                self.engine.in_parallel(&drafts, |draft| self.reference.answer(draft.clone()));
            for (draft, answered) in drafts.iter().zip(answered) {
                match answered {
                    Ok(input) => inputs.push(input),
                    Err(Refusal::ReferenceFailed(how)) if self.reference.validators.any() => {
                        self.blame_reference(&draft.text(), how)
                    }
                    Err(Refusal::Unknown(failure)) => self.note(failure),
                    Err(_) => {}
                }
            }
        }
        inputs.truncate(wanted);
        inputs
    }

    pub fn blame_reference(&mut self, input: &str, how: String) {
        if self.reference_fault.as_ref().is_none_or(|(known, _)| known.len() > input.len()) {
            self.reference_fault = Some((input.to_owned(), how));
        }
    }

    fn note(&mut self, failure: Failure) {
        if failure.blame != Blame::Interrupted {
            self.failure.get_or_insert(failure);
        }
    }

    fn draw(&self, round: u64) -> Result<Option<Draft>, Failure> {
        let draw = Draw { seed: self.seed ^ round, size: SIZES[round as usize % SIZES.len()] };
        let is_small_text =
            |it: &Draft| it.input.len() <= LARGEST_INPUT_BYTES && str::from_utf8(&it.input).is_ok();
        Ok(self.source.draw(draw)?.filter(is_small_text))
    }
}
