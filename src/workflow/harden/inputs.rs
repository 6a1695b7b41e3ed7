//! Where new inputs come from: generators if there are any, and the shape of the tests.

use std::collections::HashSet;
use std::io::Read;

use super::reference::{Draft, Input, Reference, Refusal};
use crate::base::failure::{Blame, Failure};
use crate::base::random::Random;
use crate::engine::{Engine, Ready, ValidatorOutcome};
use crate::inputs::shape::{LARGEST_EXAMPLE_BYTES, Leeway, Shape, Stretch};
use crate::problem::{Data, Origin};

const LARGEST_INPUT_BYTES: u64 = 4 << 20;
/// After so many rounds for each wanted input, there are taken to be no more.
const ROUNDS_PER_INPUT: u64 = 5;
/// With a generator and a validator, one input in so many still comes from the tests' shape.
const SHAPED_EVERY: u64 = 4;
/// A generator's sizes, in turn. Most are small, where a find is easy to read.
const SIZES: [u8; 15] = [1, 2, 3, 4, 5, 6, 8, 2, 11, 4, 15, 7, 25, 50, 100];

pub struct Inputs<'a> {
    engine: &'a Engine,
    problem: &'a Ready,
    reference: &'a Reference<'a>,
    shapes: Vec<Shape>,
    leeway: Leeway,
    /// The models whose generator takes a seed.
    seeded: Vec<usize>,
    seed: u64,
    rounds: u64,
    seen: HashSet<blake3::Hash>,
    /// The smallest valid input on which the reference failed, and how.
    pub reference_fault: Option<(String, String)>,
    /// The first failure of a generator or a validator.
    pub failure: Option<Failure>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        engine: &'a Engine,
        problem: &'a Ready,
        reference: &'a Reference,
        constants: &[i128],
        seed: u64,
    ) -> Self {
        let text_of = |input: Data| {
            let bytes = Some(input.start(LARGEST_EXAMPLE_BYTES + 1))
                .filter(|it| it.len() <= LARGEST_EXAMPLE_BYTES);
            bytes.and_then(|it| String::from_utf8(it).ok()).unwrap_or_default()
        };
        let examples: Vec<_> = problem.cases().map(|case| text_of(case.input)).collect();
        let draft = |model: usize, text: &str| Draft {
            text: text.to_owned(),
            model,
            stretch: Stretch::default(),
        };
        let keeps_answer = |model: usize, text: &str| {
            let [old, new] =
                [&examples[model], text].map(|it| reference.answer(draft(model, it)).ok());
            old.zip(new).is_some_and(|(old, new)| old.answer == new.answer)
        };
        let shapes =
            Shape::learn(&Vec::from_iter(examples.iter().map(String::as_str)), &keeps_answer);
        let mut landmarks: Vec<_> =
            constants.iter().copied().chain(bounds(problem, reference)).collect();
        landmarks.sort_unstable();
        landmarks.dedup();
        let has_seed = |&model: &usize| reference.models[model].with_seed(0).is_some();
        Self {
            seen: examples
                .iter()
                .enumerate()
                .map(|(model, it)| draft(model, it).id(reference.models))
                .collect(),
            leeway: Leeway { is_validated: reference.validators.any(), landmarks },
            seeded: (0..examples.len()).filter(has_seed).collect(),
            rounds: 0,
            reference_fault: None,
            failure: None,
            engine,
            problem,
            reference,
            shapes,
            seed,
        }
    }

    /// The shape that an input has, if any.
    pub fn shape_of(&self, draft: &Draft) -> Option<&Shape> {
        let fitting = self.shapes.iter().filter(|shape| shape.stretch_of(&draft.text).is_some());
        fitting.min_by_key(|shape| !shape.examples.contains(&draft.model))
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
                    Ok(draft) => drafts
                        .extend(draft.filter(|it| self.seen.insert(it.id(self.reference.models)))),
                    Err(failure) => self.note(failure),
                }
            }
            let answered =
                self.engine.in_parallel(&drafts, |draft| self.reference.answer(draft.clone()));
            for (draft, answered) in drafts.iter().zip(answered) {
                match answered {
                    Ok(input) => inputs.push(input),
                    Err(Refusal::ReferenceFailed(how)) if self.leeway.is_validated => {
                        self.blame_reference(&draft.text, how)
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
        let mut random = Random::new(Random::new(self.seed, 0).next() ^ round, 0);
        let (package, models) = (self.problem.package(), self.reference.models);
        let generator = package.input_generator();
        let has_generator = generator.is_some() || !self.seeded.is_empty();
        let is_shaped =
            !has_generator || self.leeway.is_validated && round.is_multiple_of(SHAPED_EVERY);
        if is_shaped && !self.shapes.is_empty() {
            let shape = &self.shapes[random.index(self.shapes.len())];
            let stretch_of =
                |text: &str| shape.stretch_of(text).filter(|_| !self.leeway.is_validated);
            let drawn = shape.draw(&mut random, &self.leeway);
            return Ok(drawn.map(|(text, model)| Draft {
                stretch: stretch_of(&text).unwrap_or_default(),
                text,
                model,
            }));
        }
        // Seeds fit a C `int`, as generators read them with `atoi`.
        let seed = (random.next() >> 33) as u32;
        let (model, origin) = match generator
            .filter(|_| self.seeded.is_empty() || !random.one_in(SHAPED_EVERY as usize))
        {
            Some(generator) => {
                let size = SIZES[round as usize % SIZES.len()];
                let model = models.iter().position(|it| it.unit.is_none()).unwrap_or(0);
                (
                    model,
                    Some(Origin::Generator(
                        generator.clone(),
                        vec![seed.to_string(), size.to_string()],
                    )),
                )
            }
            None if self.seeded.is_empty() => return Ok(None),
            None => {
                // The smaller of two, since a large input is slow to judge and to shrink.
                let two = [0; 2].map(|_| random.pick(&self.seeded));
                let model = two
                    .into_iter()
                    .min_by_key(|&it| self.problem.case(it).input.size())
                    .unwrap_or(0);
                (model, models[model].with_seed(seed))
            }
        };
        let Some(origin) = origin else { return Ok(None) };
        let (file, _) = self.engine.make_anew(package, &format!("of seed {seed}"), &origin)?;
        let mut bytes = Vec::new();
        file.take(LARGEST_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
        let text =
            String::from_utf8(bytes).ok().filter(|it| it.len() as u64 <= LARGEST_INPUT_BYTES);
        Ok(text.map(|text| Draft { text, model, stretch: Stretch::default() }))
    }
}

/// The bounds that the validators state.
fn bounds(problem: &Ready, reference: &Reference) -> Vec<i128> {
    let smallest =
        problem.cases().filter(|it| it.test.unit.is_none()).min_by_key(|it| it.input.size());
    let runs = smallest.and_then(|case| reference.validators.runs(case.input, case.test).ok());
    let stated = runs.into_iter().flatten().flat_map(|run| match run.outcome {
        ValidatorOutcome::Valid(bounds) => bounds,
        ValidatorOutcome::Invalid { .. } => Vec::new(),
    });
    stated.filter_map(|bound| bound.value?.parse().ok()).collect()
}
