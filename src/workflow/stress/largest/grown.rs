//! Runs a submission on the largest inputs that can be grown from the samples.

use std::time::Duration;

use super::belief::{Belief, doubt, narrower};
use super::reading::{Misfit, Reader, Unsettled};
use super::{Ending, Failed, Trial, growth};
use crate::base::failure::Failure;
use crate::base::finding::FindingCode;
use crate::base::text::{self, count};
use crate::base::verdict::Verdict;
use crate::inputs::shape::grow::{Bounds, Plan, Recipe, Spread, Variant};
use crate::record::{Count, LargeRun, Round, TestResult};
use crate::workflow::draw::Draft;
use crate::workflow::stress::Halt;

const SAMPLES_RUN: usize = 3;
/// A small input may take so many times as long as a sample, or this long.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
const OTHER_WAYS: &str = "More samples may settle it, as would a Checktestdata script given to --validator, or a generator given to --gen.";

pub struct Sample {
    pub draft: Draft,
    /// It is not empty.
    pub has_answer: bool,
}

pub fn unsettled(message: impl Into<String>, hint: &str, input: Option<&Draft>) -> Halt {
    let failure = Failure::problem(message.into()).staff_hint(hint);
    let round = input.map(|it| Round { call: String::new(), input: it.text().into_owned() });
    Halt { round, ..Halt::new(FindingCode::UnsettledInput, failure) }
}

impl Misfit {
    pub fn told(&self) -> String {
        match self {
            Self::Rejected(by) => format!("a small input of this kind is rejected by {by}"),
            Self::Failed(result) => {
                format!("a small input of this kind gives {} too", result.verdict)
            }
            Self::Unread => "the program does not read just the values of such an input".to_owned(),
        }
    }
}

impl Trial<'_> {
    /// `noun` is what to call one of the `samples`, which come smallest first.
    pub(super) fn grown(&mut self, samples: &[Sample], noun: &str) -> Ending {
        let (programs, bounds) = (self.programs, &self.options.up_to.clone().unwrap_or_default());
        self.report.source = count(samples.len(), noun);
        let mut patience = LEAST_PATIENCE;
        for Sample { draft, has_answer } in samples.iter().take(SAMPLES_RUN) {
            let run = programs.observe(draft, Duration::MAX)?;
            if run.result.verdict != Verdict::Ac {
                let result = self.measure(&format!("a {noun}"), draft)?;
                if result.verdict != Verdict::Ac {
                    return Ok(Some(Failed::new(draft.clone(), result, true)));
                }
            }
            if *has_answer
                && run.output.is_some_and(|it| it.metadata().is_ok_and(|it| it.len() == 0))
            {
                let message =
                    "the program prints nothing for this sample, so its time would tell nothing";
                return Err(unsettled(message, "Make it pass the samples first.", Some(draft)));
            }
            patience = patience.max(growth::cpu(&run.result) * SLOWDOWN);
        }
        let reader = Reader::new(programs, samples, patience, self.options.seed_of(0))?;
        let (plan, mut spread) = settle(&reader, samples, bounds)?;
        loop {
            match self.try_all(&reader, &plan, bounds, spread)? {
                Ok(ending) => return Ok(ending),
                Err(narrower) => spread = narrower,
            }
        }
    }

    /// The inner error is a narrower spread to start again with.
    fn try_all(
        &mut self,
        reader: &Reader,
        plan: &Plan,
        bounds: &Bounds,
        spread: Spread,
    ) -> Result<Result<Option<Failed>, Spread>, Halt> {
        let variants = plan.variants(bounds, spread, self.options.seed_of(0));
        let sizes = &plan.largest(bounds, None);
        let first = Recipe { plan, bounds, sizes, variant: variants[0] };
        let counts = plan.counts(sizes).into_iter();
        self.report.counts =
            counts.map(|(name, value)| Count { name, value: value as u64 }).collect();
        self.report.layout = first.outline();
        self.report.capped = sizes.is_capped;
        let mut slowest: Option<(Variant, TestResult)> = None;
        for (nth, &variant) in variants.iter().enumerate() {
            let recipe = Recipe { sizes: &plan.largest(bounds, variant.guess), variant, ..first };
            let draft = reader.draft(recipe);
            if let Some(by) = self.programs.rejection(&draft)? {
                let why = format!("it is rejected by {by}");
                match (nth, narrower(spread)) {
                    (0, Some(narrower)) => return Ok(Err(narrower)),
                    (0, None) => {
                        let hint = "Check the bounds against the validator's.";
                        return Err(unsettled(
                            format!("an input was grown, but {why}"),
                            hint,
                            Some(&draft),
                        ));
                    }
                    _ => self.report.runs.push(LargeRun::left_out(
                        variant.name(),
                        draft.input.len(),
                        why,
                    )),
                }
                continue;
            }
            let result = self.measure(variant.name(), &draft)?;
            if result.verdict == Verdict::Ac {
                if slowest.as_ref().is_none_or(|(_, it)| growth::cpu(it) < growth::cpu(&result)) {
                    slowest = Some((variant, result));
                }
                continue;
            }
            match self.belief(reader, recipe, &draft, &result)? {
                Belief::Proven => {
                    let is_due_to_size =
                        result.verdict == Verdict::Tle && self.climb_to(reader, recipe, &result)?;
                    if let Some(guess) = variant.guess.filter(|_| !self.programs.has_validator()) {
                        return Err(doubt(guess, recipe, &draft));
                    }
                    let failed = Failed::new(draft, result, self.programs.has_validator());
                    return Ok(Ok(Some(Failed { is_due_to_size, ..failed })));
                }
                Belief::TooWide(Spread::Repeated) => {
                    let message = format!(
                        "it gives {} only where what were taken for indices go beyond the samples' values, and the statement may not let them",
                        result.verdict
                    );
                    return Err(unsettled(
                        message,
                        "If they are indices, this is a real failure.",
                        Some(&draft),
                    ));
                }
                Belief::TooWide(narrower) => {
                    self.leave_out("its values went beyond those of the samples".to_owned());
                    self.report.runs.retain(|it| it.left_out.is_some());
                    return Ok(Err(narrower));
                }
                Belief::Invalid(why, shown) if nth == 0 => {
                    if let Some(narrower) = narrower(spread) {
                        self.report.runs.pop();
                        return Ok(Err(narrower));
                    }
                    let message = format!("the grown input may break a rule of the problem: {why}");
                    let hint =
                        "Read it against the statement. If it is valid, this is a real failure.";
                    self.leave_out(why);
                    return Err(unsettled(message, hint, Some(&shown)));
                }
                Belief::Invalid(why, _) => self.leave_out(why),
            }
        }
        if let Some((variant, result)) = slowest {
            let sizes = &plan.largest(bounds, variant.guess);
            self.climb_to(reader, Recipe { sizes, variant, ..first }, &result)?;
        }
        Ok(Ok(None))
    }

    /// Marks the last run as one that does not count.
    fn leave_out(&mut self, why: String) {
        self.report.runs.last_mut().into_iter().for_each(|it| it.left_out = Some(why.clone()));
    }

    /// Finds how the time grows towards that of `result`. Tells whether any smaller input passed.
    fn climb_to(
        &mut self,
        reader: &Reader,
        recipe: Recipe,
        result: &TestResult,
    ) -> Result<bool, Halt> {
        let Recipe { plan, sizes, .. } = recipe;
        let extent = plan.extent(sizes) as f64;
        let smaller = |divisor| {
            let sizes = &plan.fraction(sizes, divisor);
            Some((plan.extent(sizes) as f64, reader.draft(Recipe { sizes, ..recipe })))
        };
        let climb = growth::climb(self.programs, (extent, result), extent, &smaller)?;
        (self.report.growth, self.report.size) = (climb.growth, Some(extent as u64));
        Ok(climb.has_passed)
    }
}

/// How to read the samples, or why that cannot be told.
fn settle(reader: &Reader, samples: &[Sample], bounds: &Bounds) -> Result<(Plan, Spread), Halt> {
    let texts: Vec<_> = samples.iter().map(|it| it.draft.text()).collect();
    let mut plans = Plan::all(&Vec::from_iter(texts.iter().map(|it| &**it)));
    let names = plans.first().map(|it| text::list(it.names()));
    plans.retain(|plan| plan.grows(bounds));
    if plans.is_empty() {
        let hint = names.map_or(OTHER_WAYS.to_owned(), |names| {
            format!("Its numbers are called {names}. Give a bound to each that is to grow, as in --up-to k=1000.")
        });
        let message = "the samples do not settle the shape of an input: nothing in them is seen to be a count";
        return Err(unsettled(message, &hint, Some(&samples[0].draft)));
    }
    let (mut plan, spread) = reader.choose(plans, bounds)?.map_err(|why| {
        let (reason, shown) = match why {
            Unsettled::NoneFits(None) => ("their counts may match by chance".to_owned(), None),
            Unsettled::NoneFits(Some((draft, Misfit::Failed(result)))) => {
                let reason = format!(
                    "this small input, of the likeliest shape, gives {}. If it is valid, that is a real failure",
                    result.verdict
                );
                (reason, Some(draft))
            }
            Unsettled::NoneFits(Some((draft, misfit))) => (misfit.told(), Some(draft)),
            Unsettled::Rivals(outlines) => {
                let [one, other] = outlines.map(|it| it.join(" / "));
                (format!("it could be either of these\n{one}\n{other}"), None)
            }
        };
        unsettled(format!("the samples do not settle the shape of an input: {reason}"), OTHER_WAYS, shown.as_ref())
    })?;
    if let Some((name, _)) = bounds.named.iter().find(|(name, _)| !plan.names().contains(&&**name))
    {
        let variant = plan.variants(bounds, spread, 0)[0];
        let outline =
            Recipe { plan: &plan, bounds, sizes: &plan.largest(bounds, None), variant }.outline();
        let message = format!(
            "no number of the input is called {name}. It is read as\n{}",
            outline.join("\n")
        );
        return Err(unsettled(
            message,
            &format!("--up-to can name {}.", text::list(plan.names())),
            None,
        ));
    }
    plan.loosen(&|sample, text| {
        let original = &samples[sample].draft;
        let [old, new] = [original, &Draft::new(text, original.model)]
            .map(|it| reader.output(it).ok().flatten());
        old.is_some() && old == new
    });
    Ok((plan, spread))
}
