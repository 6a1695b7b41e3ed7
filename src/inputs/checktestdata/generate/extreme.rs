//! Makes the largest inputs that a script accepts.

use std::str::FromStr;

use super::draw::{Draws, FULL_SIZE};
use super::roles::Roles;
use super::{Generator, MOST_ROUNDS, MOST_STEPS, MOST_STEPS_IN_AN_ATTEMPT};
use crate::inputs::Arrangement;
use crate::inputs::checktestdata::integer::Integer;
use crate::inputs::checktestdata::machine::Machine;
use crate::inputs::checktestdata::syntax::{Number, Script};
use crate::inputs::checktestdata::{Error, Options, Result};

const MOST_ATTEMPTS: u64 = 60;
/// A prime that no list's length is a multiple of, so steps of it visit each place once.
const STRIDE: u64 = 2_654_435_761;

/// Asks for one of a script's largest inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extreme {
    pub arrangement: Arrangement,
    pub seed: u64,
    /// Bounds that hold beside the script's own.
    pub most_count: Option<u64>,
    pub most_value: Option<u64>,
}

/// What a generator knows while it makes such an input.
pub struct Stretching {
    pub extreme: Extreme,
    /// No count is higher. It falls until the counts fit together.
    pub ceiling: u64,
    pub highest_count: u64,
}

impl std::fmt::Display for Extreme {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bound = |it: Option<u64>| it.map(|it| it.to_string()).unwrap_or_default();
        let (name, seed) = (self.arrangement.name(), self.seed);
        write!(f, "{name}:{seed}:{}:{}", bound(self.most_count), bound(self.most_value))
    }
}

impl FromStr for Extreme {
    type Err = ();

    fn from_str(text: &str) -> std::result::Result<Self, ()> {
        let [name, seed, count, value] = Vec::from_iter(text.split(':'))[..] else {
            return Err(());
        };
        Ok(Self {
            arrangement: Arrangement::OF_LISTS.into_iter().find(|it| it.name() == name).ok_or(())?,
            seed: seed.parse().map_err(drop)?,
            most_count: count.parse().ok(),
            most_value: value.parse().ok(),
        })
    }
}

impl Script {
    /// A valid input whose counts are as high as they can be together.
    pub fn generate_extreme(&self, extreme: Extreme, options: &Options) -> Result<Vec<u8>> {
        let (roles, mut steps) = (Roles::of(self), 0);
        let mut ceiling = extreme.most_count.unwrap_or(u64::MAX).min(2 * MOST_ROUNDS);
        for attempt in 0..MOST_ATTEMPTS {
            let mut machine = Machine::new(self, options, &[]);
            machine.most_steps = MOST_STEPS_IN_AN_ATTEMPT;
            let mut draws = Draws::new(extreme.seed.wrapping_add(attempt), FULL_SIZE);
            draws.stretching = Some(Stretching { extreme, ceiling, highest_count: 0 });
            machine.generator = Some(Box::new(Generator::new(&roles, draws, 1)));
            let outcome = machine.run().and_then(|()| self.validate(&machine.input, options));
            if outcome.is_ok() && !machine.input.is_empty() {
                return Ok(machine.input.into_owned());
            }
            steps += machine.steps;
            let stretching = machine.generator.and_then(|it| it.draws.stretching);
            ceiling = stretching.map_or(0, |it| it.highest_count.min(ceiling)) * 7 / 10;
            if steps > MOST_STEPS {
                break;
            }
        }
        match extreme.arrangement {
            Arrangement::Random => self.generate(extreme.seed, FULL_SIZE as u8, options),
            _ => Err(Error::script("no valid input has this arrangement")),
        }
    }
}

impl Generator<'_> {
    /// The value from `low` to `high` that the largest input has here. `None` leaves it to chance.
    pub(super) fn extreme_value(
        &mut self,
        number: &Number,
        (low, high, unit): (&Integer, &Integer, &Integer),
        must_be_new: bool,
    ) -> Result<Option<Integer>> {
        let Some(Stretching { extreme, .. }) = self.draws.stretching else { return Ok(None) };
        let name = number.target.as_ref().map(|it| it.name);
        let is = |role: &[bool]| name.is_some_and(|it| role[it]);
        let up_to = |most: Option<u64>, unit: &Integer| {
            let most = most.map(|it| Integer::Small(it.min(i64::MAX as u64) as i64).mul(unit));
            Ok::<_, Error>(
                most.transpose()?.map_or(high.clone(), |it| it.min(high.clone()).max(low.clone())),
            )
        };
        if is(&self.roles.counts_cases) {
            // Statements bound the sum over the cases, so one case can be the largest.
            return up_to(Some(1), unit).map(Some);
        }
        if is(&self.roles.is_count) && !self.is_retrying {
            let most = high.small().map_or(u64::MAX, i64::unsigned_abs);
            let count = self.draws.length(most.min(2 * MOST_ROUNDS / self.rounds));
            return up_to(Some(count as u64), unit).map(Some);
        }
        if is(&self.roles.is_bound) && !self.is_retrying {
            return up_to(extreme.most_count.or(extreme.most_value), unit).map(Some);
        }
        let mut names = Vec::new();
        number.max.collect_names(&mut names);
        let high = up_to(extreme.most_value.filter(|_| names.is_empty()), unit)?;
        let (at, count) = self.place;
        let rank = match extreme.arrangement {
            _ if self.is_retrying => None,
            Arrangement::Sorted | Arrangement::Reversed if count <= 1 => None,
            Arrangement::Sorted => Some(at),
            Arrangement::Reversed => Some(count - 1 - at.min(count - 1)),
            _ if must_be_new => Some(at * STRIDE % count.max(1)),
            Arrangement::Equal => return Ok(Some(high)),
            _ => None,
        };
        let span = high.sub(low)?;
        let offset = match rank {
            Some(rank) => {
                let [rank, count] = [rank, count.max(1)].map(|it| Integer::Small(it as i64));
                span.add(&Integer::ONE)?.mul(&rank)?.div(&count)?
            }
            None => self.draws.uniform(&span),
        };
        low.add(&offset).map(Some)
    }
}
