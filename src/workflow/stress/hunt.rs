//! Draws inputs until one fails.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Example, Halt, Options, Programs, Step};
use crate::base::failure::{Blame, Failure};
use crate::base::finding::FindingCode;
use crate::base::parallel::{first_hit, lock};
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::record::Round;
use crate::workflow::draw::{Draw, SEED_COUNT};

const SEEDS_PER_HUNT: u128 = 1_000_000;
const ROUNDS_PER_SIZE: u64 = 8;
/// One round in so many has the largest size reached so far.
const LARGE_ROUND_EVERY: u64 = 16;
/// The validator costs a fourth run, so it sees only a sample, and whatever fails.
const VALIDATED_FIRST: u64 = 8;
const VALIDATED_EVERY: u64 = 4 * LARGE_ROUND_EVERY;
const SHARE_OF_BUDGET_FOR_GROWTH: f64 = 0.8;
const SEEDS_COMPARED: u64 = 16;
const MODEST_SIZE: u8 = 10;
const SMALLER_SIZES: [u8; 14] = [1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45, 65, 100];
const DRAWS_PER_SMALLER_SIZE: u64 = 40;
/// Time depends on the size far more than on the seed, and each try may take the whole limit.
const SLOW_DRAWS_PER_SMALLER_SIZE: u64 = 2;

impl Options {
    pub fn seed_of(&self, round: u64) -> u64 {
        ((u128::from(self.seed) * SEEDS_PER_HUNT + u128::from(round)) % u128::from(SEED_COUNT))
            as u64
    }

    /// The largest size grows steadily, but most rounds stay small, where they are quick and a find
    /// is easy to read.
    fn draw(&self, round: u64) -> Draw {
        let largest = (1 + round / ROUNDS_PER_SIZE).min(self.max_size.into());
        // Steps of 618 thousandths, the golden ratio, spread evenly over any stretch of rounds.
        let share = round % 1000 * 618 % 1000;
        let size = match round % LARGE_ROUND_EVERY {
            0 => largest,
            _ => 1 + largest * share.pow(3) / 1000u64.pow(3),
        };
        Draw { seed: self.seed_of(round), size: size as u8 }
    }

    /// Where rounds are so slow that the budget would end among small sizes, the size follows the clock.
    fn hurried_size(&self, round: u64, elapsed: Duration) -> Option<u8> {
        let spent = elapsed.div_duration_f64(self.budget?) / SHARE_OF_BUDGET_FOR_GROWTH;
        let size = f64::from(self.max_size).powf(spent.min(1.0)) as u8;
        (u64::from(size) > 2 * (1 + round / ROUNDS_PER_SIZE)).then_some(size)
    }
}

/// How far a hunt got.
#[derive(Default)]
pub struct Reached {
    pub rounds: u64,
    pub largest_size: u8,
    /// The clock chose the last round's size, so the seed alone will not give that round again.
    pub was_hurried: bool,
    pub notes: Vec<String>,
}

type Outcome = Result<Option<(Draw, Example)>, Halt>;

/// With how the last round failed, if it did.
pub fn hunt(
    programs: &Programs,
    options: &Options,
    tell: &(dyn Fn(Step) + Sync),
) -> (Reached, Outcome) {
    let (started, engine) = (Instant::now(), programs.engine);
    let has_sizes = programs.inputs.has_generator();
    let is_cut_short = |halt: &Halt| halt.failure.blame == Blame::Interrupted;
    let unseeded = match how_seed_is_ignored(programs, options) {
        Ok(sign) => sign,
        Err(halt) => {
            return (Reached::default(), if is_cut_short(&halt) { Ok(None) } else { Err(halt) });
        }
    };
    let rounds = (0..options.runs.unwrap_or(u64::MAX)).take_while(|_| !engine.is_stopped());
    let (played, largest, inputs) =
        (AtomicU64::new(0), AtomicU8::new(0), Mutex::new(HashSet::new()));
    let hit = first_hit(engine.workers(), rounds, |round| {
        let planned = options.first.filter(|_| round == 0).unwrap_or(options.draw(round));
        let hurried = options.hurried_size(round, started.elapsed()).filter(|_| has_sizes);
        let draw = Draw { size: hurried.unwrap_or(planned.size), ..planned };
        let is_new = |input: &[u8]| unseeded.is_none() || lock(&inputs).insert(blake3::hash(input));
        let outcome = play(programs, round, draw, is_new)?;
        if outcome.as_ref().is_err_and(is_cut_short) {
            return None;
        }
        largest.fetch_max(draw.size, Ordering::Relaxed);
        tell(Step::Hunting {
            rounds: played.fetch_add(1, Ordering::Relaxed) + 1,
            elapsed: started.elapsed(),
        });
        Some((outcome.transpose()?, hurried.is_some()))
    });
    let mut reached = Reached {
        rounds: played.into_inner(),
        largest_size: if has_sizes { largest.into_inner() } else { 0 },
        ..Reached::default()
    };
    let mut outcome = Ok(None);
    if let Some((round, (found, was_hurried))) = hit {
        (reached.rounds, reached.was_hurried, outcome) =
            (round as u64 + 1, was_hurried, found.map(Some));
    }
    match (&outcome, unseeded, lock(&inputs).len()) {
        (Ok(Some(_)), Some(sign), _) => {
            reached.notes.push(format!("the generator ignores its seed ({sign}), so this input may not be made again; --save keeps it"));
        }
        (Ok(None), Some(_), 1) if reached.rounds > 1 => {
            let message = format!(
                "the generator ignores its seed: {} rounds all had the same input",
                reached.rounds
            );
            outcome = Err(Halt::new(FindingCode::GeneratorIgnoresSeed, Failure::problem(message)));
        }
        (Ok(None), Some(sign), different) => {
            reached.notes.push(format!(
                "the generator ignores its seed ({sign}), and gave {}",
                count(different, "different input")
            ));
        }
        _ => {}
    }
    (reached, outcome)
}

/// `None` if the draw gave no input that could be tried.
fn play(
    programs: &Programs,
    round: u64,
    draw: Draw,
    is_new: impl Fn(&[u8]) -> bool,
) -> Option<Outcome> {
    let draft = match programs.draw(draw).transpose()? {
        Ok(draft) if is_new(&draft.input) => draft,
        other => return Some(other.map(|_| None)),
    };
    // What the judge made up may break the problem's rules, which is no fault of any program.
    let is_made_up = !programs.inputs.has_generator();
    let outcome = if is_made_up {
        programs.validate(&draft).and_then(|()| programs.failure_on(&draft))
    } else {
        let outcome = programs.failure_on(&draft);
        let is_sampled = round < VALIDATED_FIRST || round.is_multiple_of(VALIDATED_EVERY);
        // An invalid input excuses whichever program failed on it.
        if is_sampled || !matches!(outcome, Ok(None)) {
            programs.validate(&draft).and(outcome)
        } else {
            outcome
        }
    };
    match outcome {
        Ok(failure) => Some(Ok(failure.map(|example| (draw, example)))),
        Err(Halt { code: FindingCode::InvalidInput, .. }) if is_made_up => None,
        Err(Halt { code: FindingCode::TrustedFailed, .. })
            if is_made_up && !programs.has_validator() =>
        {
            None
        }
        Err(halt) => {
            let round =
                Round { call: programs.inputs.call(draw), input: draft.text().into_owned() };
            Some(Err(Halt { round: Some(round), ..halt }))
        }
    }
}

/// What shows that the seed does not decide the input, if anything does.
fn how_seed_is_ignored(programs: &Programs, options: &Options) -> Result<Option<String>, Halt> {
    if !programs.inputs.has_generator() {
        return Ok(None);
    }
    let generate = |draw| programs.draw(draw).map(|it| it.map(|draft| draft.input));
    // A small size may allow only one input.
    for size in [options.max_size.min(MODEST_SIZE), options.max_size] {
        let draw = |round| Draw { seed: options.seed_of(round), size };
        let first = generate(draw(0))?;
        if generate(draw(0))? != first {
            let call = programs.inputs.call(draw(0));
            return Ok(Some(format!("`{call}` printed two different inputs")));
        }
        for round in 1..SEEDS_COMPARED {
            if generate(draw(round))? != first {
                return Ok(None);
            }
        }
    }
    Ok(Some(format!("{SEEDS_COMPARED} seeds all gave the same input")))
}

/// The shortest input that fails like `found` at the smallest size that gives any, or else `found`.
pub fn at_smaller_size(
    programs: &Programs,
    options: &Options,
    found: (Draw, Example),
    may_go_on: &(dyn Fn() -> bool + Sync),
) -> (Draw, Example) {
    let (found_size, original) = (found.0.size, found.1.result.clone());
    let is_slow = original.verdict == Verdict::Tle;
    let count = if is_slow { SLOW_DRAWS_PER_SMALLER_SIZE } else { DRAWS_PER_SMALLER_SIZE };
    let sizes = SMALLER_SIZES.into_iter().filter(|&size| size < found_size).chain([found_size]);
    let (mut best, mut has_improved) = (found, false);
    for size in sizes {
        // Counting down from the hunt's last seed keeps clear of those that it has tried.
        let mut next = SEEDS_PER_HUNT as u64 - count * u64::from(size);
        let end = next + count;
        loop {
            let draws = (next..end).map(|round| Draw { seed: options.seed_of(round), size });
            let hit =
                first_hit(programs.engine.workers(), draws.take_while(|_| may_go_on()), |draw| {
                    let draft = programs
                        .draw(draw)
                        .ok()?
                        .filter(|it| it.input.len() < best.1.draft.input.len())?;
                    Some((draw, programs.same_failure(&draft, &original)?))
                });
            let Some((index, smaller)) = hit else { break };
            (best, has_improved, next) = (smaller, true, next + index as u64 + 1);
        }
        if has_improved {
            break;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_start_at_one_reach_the_largest_and_stay_mostly_small() {
        let options = Options {
            seed: u64::MAX,
            runs: None,
            budget: None,
            is_budget_stated: false,
            shrink_budget: Duration::ZERO,
            max_size: 100,
            up_to: None,
            first: None,
            command: String::new(),
        };
        let draws: Vec<_> = (0..2000).map(|round| options.draw(round)).collect();
        let mut sizes: Vec<_> = draws.iter().map(|draw| draw.size).collect();
        assert_eq!(sizes[..8], [1; 8]);
        sizes.sort_unstable();
        assert_eq!((sizes[0], sizes[1999]), (1, 100));
        assert!(sizes[1000] < 15);
        assert!(draws.iter().all(|draw| i32::try_from(draw.seed).is_ok()));
    }
}
