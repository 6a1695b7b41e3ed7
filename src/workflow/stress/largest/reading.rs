//! Settles how the samples are to be read, by watching the submission read small inputs.
//!
//! Given its input a value at a time, a program shows exactly how many it takes. If that is all of a
//! sample, then it must be all of a grown input too.

use std::io::Read;
use std::time::Duration;

use super::grown::Sample;
use crate::base::verdict::Verdict;
use crate::inputs::Arrangement;
use crate::inputs::shape::grow::{Bounds, Plan, Recipe, Sizes, Spread, Variant, tidied};
use crate::record::TestResult;
use crate::workflow::draw::Draft;
use crate::workflow::stress::{Halt, Programs};

/// The widest first, since it shows the most.
pub const SPREADS: [Spread; 3] = [Spread::Distinct, Spread::Indices, Spread::Repeated];
const SAMPLES_WATCHED: usize = 2;
const MOST_VALUES_WATCHED: usize = 2000;
const SMALL_INPUTS: usize = 2;
const BYTES_COMPARED: u64 = 64 << 10;

/// What shows that a program has taken exactly its input.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// It asks for each value, or for each line, and for no more.
    Values,
    Lines,
    /// It takes all at once, and fails if the last line is missing.
    NeedsLastLine,
    None,
}

/// Why no reading was chosen.
pub enum Unsettled {
    /// With the first small input that the program failed on, if it failed.
    NoneFits(Option<(Draft, Misfit)>),
    /// Their outlines.
    Rivals([Vec<String>; 2]),
}

pub enum Misfit {
    Rejected(String),
    Failed(Box<TestResult>),
    /// The program wanted more of it, or less.
    Unread,
}

pub struct Reader<'a> {
    programs: &'a Programs<'a>,
    samples: &'a [Sample],
    /// What a small input may take.
    pub patience: Duration,
    sign: Sign,
    seed: u64,
}

impl<'a> Reader<'a> {
    pub fn new(
        programs: &'a Programs<'a>,
        samples: &'a [Sample],
        patience: Duration,
        seed: u64,
    ) -> Result<Self, Halt> {
        let mut reader = Self { programs, samples, patience, sign: Sign::None, seed };
        let tidy = samples.iter().map(|it| Draft::new(tidied(&it.draft.text()), it.draft.model));
        let watched = tidy.filter(|it| it.text().split_whitespace().count() <= MOST_VALUES_WATCHED);
        let watched: Vec<_> = watched.rev().take(SAMPLES_WATCHED).collect();
        for sign in [Sign::Values, Sign::Lines, Sign::NeedsLastLine] {
            reader.sign = sign;
            // With one value to a line, a sample cannot show that a program asks for values.
            let can_show = |it: &&Draft| sign != Sign::Values || it.input.contains(&b' ');
            for sample in watched.iter().filter(can_show) {
                if reader.takes_all_of(sample)? {
                    return Ok(reader);
                }
            }
        }
        Ok(Self { sign: Sign::None, ..reader })
    }

    fn takes_all_of(&self, draft: &Draft) -> Result<bool, Halt> {
        let text = draft.text();
        let mut lines: Vec<_> = match self.sign {
            Sign::None => return Ok(true),
            Sign::Values => text.split_whitespace().collect(),
            Sign::Lines | Sign::NeedsLastLine => text.lines().collect(),
        };
        if self.sign == Sign::NeedsLastLine {
            lines.pop();
        }
        let fed = Draft::new(lines.join("\n") + "\n", draft.model);
        Ok(match self.sign {
            Sign::NeedsLastLine => {
                self.programs.observe(&fed, self.patience)?.result.verdict == Verdict::Re
            }
            _ => self.programs.lines_read(&fed, self.patience)? == Some(lines.len()),
        })
    }

    pub fn draft(&self, recipe: Recipe) -> Draft {
        Draft::new(recipe.input(), self.samples[0].draft.model)
    }

    /// The start of what the program prints, if it ends cleanly.
    pub fn output(&self, draft: &Draft) -> Result<Option<Vec<u8>>, Halt> {
        let (run, mut bytes) = (self.programs.observe(draft, self.patience)?, Vec::new());
        let Some(output) = run.output.filter(|_| run.result.verdict == Verdict::Ac) else {
            return Ok(None);
        };
        output.take(BYTES_COMPARED).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// What is wrong with a small input, as far as running on it shows.
    pub fn fault_of(&self, draft: &Draft) -> Result<Option<Misfit>, Halt> {
        if let Some(by) = self.programs.rejection(draft)? {
            return Ok(Some(Misfit::Rejected(by)));
        }
        let result = self.programs.observe(draft, self.patience)?.result;
        Ok((result.verdict != Verdict::Ac).then(|| Misfit::Failed(result.into())))
    }

    fn small(&self, plan: &Plan, largest: &Sizes, variant: Variant, step: usize) -> Draft {
        let variant = Variant { seed: variant.seed + step as u64, ..variant };
        let (bounds, sizes) = (&Bounds::default(), &plan.small(largest, step));
        self.draft(Recipe { plan, bounds, sizes, variant })
    }

    fn variant(&self, arrangement: Arrangement, spread: Spread) -> Variant {
        Variant { arrangement, guess: None, spread, seed: self.seed }
    }

    /// `None` if the program takes small inputs of this kind as it takes the samples.
    fn misfit(
        &self,
        plan: &Plan,
        bounds: &Bounds,
        spread: Spread,
    ) -> Result<Option<(Draft, Misfit)>, Halt> {
        let largest = plan.largest(bounds, None);
        let small =
            |arrangement, step| self.small(plan, &largest, self.variant(arrangement, spread), step);
        for draft in (0..SMALL_INPUTS).map(|step| small(Arrangement::Random, step)) {
            match self.fault_of(&draft)? {
                // The input is valid, so the fault is the program's.
                Some(Misfit::Failed(_)) if self.programs.has_validator() => return Ok(None),
                Some(fault) => return Ok(Some((draft, fault))),
                None => {}
            }
        }
        // A program may stop reading once it knows its answer, and one input may fit by chance.
        for arrangement in [Arrangement::Random, Arrangement::Sorted] {
            if self.takes_all_of(&small(arrangement, 0))?
                && self.takes_all_of(&small(arrangement, 1))?
            {
                return Ok(None);
            }
        }
        Ok(Some((small(Arrangement::Random, 0), Misfit::Unread)))
    }

    /// The widest spread with which the program takes the plan's inputs, or else the first misfit.
    fn fit(&self, plan: &Plan, bounds: &Bounds) -> Result<Result<Spread, (Draft, Misfit)>, Halt> {
        let Some(first) = self.misfit(plan, bounds, SPREADS[0])? else { return Ok(Ok(SPREADS[0])) };
        for &spread in SPREADS[1..].iter().filter(|_| !matches!(first.1, Misfit::Unread)) {
            if self.misfit(plan, bounds, spread)?.is_none() {
                return Ok(Ok(spread));
            }
        }
        Ok(Err(first))
    }

    /// The likeliest of the plans that the program agrees with, and how far its values may spread.
    pub fn choose(
        &self,
        mut plans: Vec<Plan>,
        bounds: &Bounds,
    ) -> Result<Result<(Plan, Spread), Unsettled>, Halt> {
        let has_validator = self.programs.has_validator();
        plans.retain(|it| has_validator || self.sign != Sign::None || !it.rests_on_chance());
        let (mut first_misfit, mut wide) = (None, None::<(Plan, Spread)>);
        let values = |plan: &Plan| plan.values(&plan.small(&plan.largest(bounds, None), 0));
        for plan in plans {
            if wide
                .as_ref()
                .is_some_and(|(wide, _)| values(wide) <= values(&plan) || plan.rests_on_chance())
            {
                continue;
            }
            let spread = match self.fit(&plan, bounds)? {
                Ok(spread) => spread,
                Err(misfit) => {
                    first_misfit.get_or_insert(misfit);
                    continue;
                }
            };
            // A program that reads whole lines may pass over the ends of those that are too long.
            let is_sure = has_validator || self.sign == Sign::Values;
            if is_sure || self.needs_whole_lines(&plan, bounds, spread)? {
                return Ok(Ok((plan, spread)));
            }
            let Some((rival, _)) = &wide else {
                wide = Some((plan, spread));
                continue;
            };
            let variant = self.variant(Arrangement::Random, spread);
            let outline = |plan| {
                Recipe { plan, bounds, sizes: &plan.largest(bounds, None), variant }.outline()
            };
            return Ok(Err(Unsettled::Rivals([rival, &plan].map(outline))));
        }
        Ok(wide.ok_or(Unsettled::NoneFits(first_misfit)))
    }

    /// Whether the program minds if the longest lines lose their ends: what they have beyond the
    /// samples' lines, or else their last value.
    fn needs_whole_lines(
        &self,
        plan: &Plan,
        bounds: &Bounds,
        spread: Spread,
    ) -> Result<bool, Halt> {
        let widest =
            |draft: &Draft| draft.text().lines().map(|it| it.split_whitespace().count()).max();
        let usual = self.samples.iter().filter_map(|it| widest(&it.draft)).max().unwrap_or(0);
        let variant = self.variant(Arrangement::Random, spread);
        for step in 0..2 * SMALL_INPUTS {
            let whole = self.small(plan, &plan.largest(bounds, None), variant, step);
            let width = usual.min(widest(&whole).unwrap_or(0).saturating_sub(1));
            let cut = |line: &str| Vec::from_iter(line.split(' ').take(width)).join(" ") + "\n";
            let short = Draft::new(whole.text().lines().map(cut).collect::<String>(), whole.model);
            if self.output(&whole)? != self.output(&short)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
