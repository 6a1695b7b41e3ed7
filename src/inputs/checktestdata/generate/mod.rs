//! Makes random inputs that a script accepts.
//!
//! Each command writes some text and then reads it, so the script's own rules apply. Where a rule
//! fails, the round of the innermost loop is made again, and failing that the whole input, smaller.
//! Whatever comes out is validated afresh.

mod draw;
mod extreme;
mod roles;
mod write;

use super::machine::Machine;
use super::syntax::{Command, Loop, Repeat, Script, Test};
use super::{Error, ErrorKind, Options, Result};
use crate::base::random::Random;
use draw::{Draws, FULL_SIZE};
pub use extreme::Extreme;
use roles::Roles;
use write::Seen;

const MOST_ATTEMPTS: usize = 1000;
/// Of all attempts together.
const MOST_STEPS: u64 = 100_000_000;
const MOST_STEPS_IN_AN_ATTEMPT: u64 = 30_000_000;
const TRIES_OF_A_ROUND: usize = 30;
/// What nested loops aim to stay under, in rounds of the innermost.
const MOST_ROUNDS: u64 = 500_000;
/// A value that must be new takes many draws, so it counts as this many rounds.
const ROUNDS_IF_UNIQUE: u64 = 25;

/// For each byte, and lastly for the end of the input, whether it may come next.
type Next = [bool; 257];

fn symbol(position: usize) -> Option<u8> {
    u8::try_from(position).ok()
}

pub struct Generator<'a> {
    roles: &'a Roles,
    draws: Draws,
    /// What `MATCH` and `ISEOF` have promised. `None` allows anything.
    next: Option<Next>,
    /// The product of the counts of the loops that are running.
    rounds: u64,
    /// Keeps retries in nested loops from multiplying.
    retries_left: usize,
    seen: Seen,
    /// The round of the innermost loop, and how many that has.
    place: (u64, u64),
    /// What is being written has been refused once.
    is_retrying: bool,
}

impl Script {
    /// A valid input, the same on every platform. `size` runs from 1 (tiny) to 100 (the full ranges).
    pub fn generate(&self, seed: u64, size: u8, options: &Options) -> Result<Vec<u8>> {
        let (roles, mut random) = (Roles::of(self), Random::new(seed, size));
        let (mut scale, mut is_shrinking) = (u32::from(size).min(FULL_SIZE), true);
        let (mut steps, mut last) = (0, Error::rejected("it allows only an empty input"));
        let mut patterns = Default::default();
        for _ in 0..MOST_ATTEMPTS {
            let mut machine = Machine::new(self, options, &[]);
            (machine.most_steps, machine.patterns) = (MOST_STEPS_IN_AN_ATTEMPT, patterns);
            let rounds = if roles.unique.is_empty() { 1 } else { ROUNDS_IF_UNIQUE };
            let draws = Draws::new(random.next(), scale);
            machine.generator = Some(Box::new(Generator::new(&roles, draws, rounds)));
            match machine.run().and_then(|()| self.validate(&machine.input, options)) {
                Ok(_) if machine.input.is_empty() => {}
                Ok(_) => return Ok(machine.input.into_owned()),
                Err(error) => last = error,
            }
            (steps, patterns) = (steps + machine.steps, machine.patterns);
            if steps > MOST_STEPS {
                break;
            }
            // Some scripts need larger values rather than smaller, as ASSERT(n >= 50) does.
            is_shrinking &= scale > 0;
            scale = match is_shrinking {
                true if machine.steps > MOST_STEPS / 20 => scale * 2 / 3,
                true => scale * 9 / 10,
                false => random.within(0..=FULL_SIZE) * random.within(0..=FULL_SIZE) / FULL_SIZE,
            };
        }
        last.0.message.insert_str(0, "no valid input was found by chance: ");
        (last.0.kind, last.0.input_place) = (ErrorKind::Script, None);
        Err(last)
    }
}

impl<'a> Generator<'a> {
    fn new(roles: &'a Roles, draws: Draws, rounds: u64) -> Self {
        Self {
            roles,
            draws,
            next: None,
            rounds,
            retries_left: 10 * TRIES_OF_A_ROUND,
            seen: Seen::default(),
            place: (0, 1),
            is_retrying: false,
        }
    }

    /// Answers a question about input that is not yet written, and holds later commands to that.
    pub fn decide_next(&mut self, holds: impl Fn(Option<u8>) -> bool) -> bool {
        let next = self.next.get_or_insert([true; 257]);
        let can_be = |answer| (0..next.len()).any(|it| next[it] && holds(symbol(it)) == answer);
        let answer = can_be(true) && (!can_be(false) || self.draws.random.one_in(2));
        (0..next.len()).for_each(|it| next[it] &= holds(symbol(it)) == answer);
        answer
    }
}

impl<'a> Machine<'a> {
    fn generator(&mut self) -> Result<&mut Generator<'a>> {
        self.generator.as_deref_mut().ok_or_else(|| Error::script("nothing is being generated"))
    }

    /// `times` is `None` for a `WHILE`.
    pub fn generate_loop(&mut self, repetition: &Loop, times: Option<usize>) -> Result<()> {
        let generator = self.generator()?;
        let outer = generator.rounds;
        let usual = if generator.draws.stretching.is_some() { MOST_ROUNDS } else { 1000 };
        let times = times.unwrap_or_else(|| generator.draws.length(usual.min(MOST_ROUNDS / outer)));
        let rounds = outer.saturating_mul(times.max(1) as u64);
        let is_chosen =
            matches!(repetition.repeat, Repeat::Times(_)) && !generator.draws.is_smallest();
        if is_chosen && rounds > 2 * MOST_ROUNDS {
            return Err(Error::script("the input would be too large"));
        }
        generator.rounds = rounds;
        let place = std::mem::replace(&mut generator.place, (0, times as u64));
        let outcome = self.rounds(repetition, times);
        let generator = self.generator()?;
        (generator.rounds, generator.place) = (outer, place);
        outcome
    }

    /// Evaluates `test`, looking for answers to its `MATCH` and `ISEOF` that make it `wanted`.
    pub fn steer(&mut self, test: &Test, wanted: bool) -> Result<bool> {
        let before = self.generator()?.next;
        for _ in 0..TRIES_OF_A_ROUND {
            let holds = self.holds(test)?;
            if holds == wanted || self.generator()?.next == before {
                return Ok(holds);
            }
            self.generator()?.next = before;
            self.steps += 30;
        }
        self.holds(test)
    }

    pub fn block_with_retries(&mut self, commands: &[Command]) -> Result<()> {
        let (start, mut tries) = (self.checkpoint()?, 0);
        loop {
            self.generator()?.is_retrying = tries > 0;
            let outcome = self.block(commands);
            let Generator { retries_left, place, is_retrying, .. } = self.generator()?;
            tries += 1;
            match outcome {
                Ok(()) => {
                    (*retries_left, place.0, *is_retrying) =
                        (*retries_left + 8, place.0 + 1, false);
                    return Ok(());
                }
                Err(error) if error.0.kind == ErrorKind::Rejected && tries < TRIES_OF_A_ROUND => {
                    *retries_left = retries_left.checked_sub(1).ok_or(error)?;
                }
                failed => return failed,
            }
            self.go_back(&start)?;
        }
    }

    fn checkpoint(&mut self) -> Result<Checkpoint> {
        Ok(Checkpoint {
            at: self.at,
            variables: self.variables.mark(),
            next: self.generator()?.next,
        })
    }

    fn go_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.at = checkpoint.at;
        self.input.to_mut().truncate(checkpoint.at);
        self.variables.restore(checkpoint.variables);
        self.indices.clear();
        self.generator()?.next = checkpoint.next;
        self.spend(20)
    }
}

struct Checkpoint {
    at: usize,
    variables: usize,
    next: Option<Next>,
}
