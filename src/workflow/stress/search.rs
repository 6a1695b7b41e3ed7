//! Decides in which order the largest inputs and the random ones are tried.

use std::time::Instant;

use super::largest::{self, Failed};
use super::{Draw, Example, Halt, Options, Programs, Sources, Step, hunt, reduce};
use crate::base::failure::{Blame, Failure};
use crate::base::finding::FindingCode;
use crate::base::verdict::Verdict;
use crate::record::{Find, Stress};

/// So many more inputs are given to a trusted program that has printed nothing yet.
const TRIES_FOR_AN_ANSWER: u64 = 20;

/// The input that the submission fails on, if there is one.
type Outcome = Result<Option<(Example, Find)>, Halt>;

pub struct Search<'a> {
    pub programs: &'a Programs<'a>,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub tell: &'a (dyn Fn(Step) + Sync),
    pub is_to_save: bool,
    pub stress: &'a mut Stress,
    pub notes: &'a mut Vec<String>,
}

impl Search<'_> {
    pub fn run(&mut self) -> Outcome {
        let (options, started) = (self.options, Instant::now());
        let has_bounds = self.programs.inputs.has_generator() && options.first.is_none();
        // With an answer to compare, a small input that fails is the likelier find, and the better one.
        let is_for_limits = options.up_to.is_some() || has_bounds && self.sources.trusted.is_none();
        let mut failed = if is_for_limits { self.largest()? } else { None };
        if failed.as_ref().is_none_or(|it| options.up_to.is_none() && !it.is_due_to_size)
            && self.sources.hunts
        {
            match self.hunt(if options.is_budget_stated { started } else { Instant::now() }) {
                Ok(None) => {}
                Err(Halt { code: FindingCode::NoRounds, .. }) if failed.is_some() => {}
                found => {
                    self.stress.largest = None;
                    return found;
                }
            }
            if has_bounds && !is_for_limits && options.runs.is_none() {
                failed = match self.largest() {
                    Err(Halt { code: FindingCode::NoRounds, .. }) => {
                        self.notes.push(
                            "the budget ended before the largest inputs were all tried".into(),
                        );
                        None
                    }
                    other => other?,
                };
            }
        }
        Ok(failed.map(|failed| {
            self.keep(&failed.example.draft.input);
            let find = failed.find();
            (failed.example, find)
        }))
    }

    fn largest(&mut self) -> Result<Option<Failed>, Halt> {
        let Self { programs, options, tell, .. } = *self;
        let budget = options.budget.filter(|_| options.is_budget_stated);
        let deadline = budget.map(|it| Instant::now() + it);
        let (report, ending) =
            programs.engine.until(deadline, || largest::run(programs, options, tell));
        self.stress.largest = Some(report);
        ending.map_err(|halt| match &halt.round {
            _ if halt.failure.blame == Blame::Interrupted => {
                let message = "the time ran out before the largest inputs were tried";
                Halt::new(FindingCode::NoRounds, Failure::problem(message))
            }
            Some(round) => {
                self.keep(round.input.as_bytes());
                halt
            }
            None => halt,
        })
    }

    fn keep(&mut self, input: &[u8]) {
        match largest::keep(self.programs.engine.cache_folder(), input) {
            Ok(path) => self.stress.largest.get_or_insert_default().kept = Some(path),
            Err(cause) => self.notes.push(format!("the input could not be kept: {cause}")),
        }
    }

    /// The budget runs from `start`.
    fn hunt(&mut self, start: Instant) -> Outcome {
        let Self { programs, options, tell, .. } = *self;
        let (engine, stress, started) = (programs.engine, &mut *self.stress, Instant::now());
        let (reached, found) = engine
            .until(options.budget.map(|it| start + it), || hunt::hunt(programs, options, tell));
        (stress.rounds, stress.largest_size, stress.hunt_ms) =
            (reached.rounds, reached.largest_size, started.elapsed().into());
        self.notes.extend(reached.notes);
        if let Ok(Some((draw, _))) = &found
            && reached.was_hurried
        {
            stress.command += &format!(" --first {}:{}", draw.seed, draw.size);
        }
        if reached.rounds == 0 && matches!(found, Ok(None)) {
            let message = match self.sources.generator {
                Some(_) => "the time ran out before the first round",
                None => {
                    "no input could be modelled on the tests in that time. Name a generator with --gen"
                }
            };
            return Err(Halt::new(FindingCode::NoRounds, Failure::problem(message)));
        }
        let Some(found) = found? else {
            return programs.check_trusted_prints(&mut std::iter::empty()).map(|()| None);
        };
        let unless_cancelled =
            |halt| if engine.cancel().is_cancelled() { Ok(()) } else { Err(halt) };
        if matches!(found.1.result.verdict, Verdict::Wa | Verdict::Pe) {
            let size = |nth: u64| (1 + nth as u8).min(options.max_size);
            let mut more = (0..TRIES_FOR_AN_ANSWER)
                .map(|nth| Draw { seed: options.seed_of(nth), size: size(nth) });
            programs.check_trusted_prints(&mut more).or_else(unless_cancelled)?;
        }
        programs.confirm(&found.1, false).or_else(unless_cancelled)?;
        let (smallest, find) = engine.until(Some(Instant::now() + options.shrink_budget), || {
            reduce::reduce(programs, options, tell, found)
        });
        programs.confirm(&smallest, self.is_to_save).or_else(unless_cancelled)?;
        Ok(Some((smallest, find)))
    }
}
