//! Decides whether to believe a failure on a grown input.
//!
//! Such an input may break a rule that the samples do not show. So a failure counts only if a
//! validator accepts the input, or else if small inputs of the same kind pass.

use super::Trial;
use super::grown::unsettled;
use super::reading::{Misfit, Reader};
use crate::base::verdict::Verdict;
use crate::inputs::shape::grow::{Bounds, Guess, Recipe, Spread, Variant};
use crate::record::TestResult;
use crate::workflow::draw::Draft;
use crate::workflow::stress::Halt;

/// Each a little larger than the last. A rule may be broken only now and then.
const SMALL_INPUTS_FOR_A_CRASH: usize = 12;
const SMALL_INPUTS_FOR_A_TIMEOUT: usize = 2;

/// What to make of a failure.
pub enum Belief {
    Proven,
    /// The input is taken to break a rule, for this reason.
    Invalid(String, Draft),
    /// It passes if its values spread only this far.
    TooWide(Spread),
}

impl Trial<'_> {
    pub(super) fn belief(
        &self,
        reader: &Reader,
        recipe: Recipe,
        draft: &Draft,
        result: &TestResult,
    ) -> Result<Belief, Halt> {
        if self.programs.has_validator() {
            return Ok(Belief::Proven);
        }
        let is_slow = result.verdict == Verdict::Tle;
        if let Some((small, misfit)) = small_fault(reader, recipe, is_slow)? {
            return Ok(Belief::Invalid(misfit.told(), small));
        }
        if let Some(verdict) = self.programs.failure_of_reference(draft)? {
            return Ok(Belief::Invalid(
                format!("the reference gets {verdict} on it too"),
                draft.clone(),
            ));
        }
        if let Some((bounds, name)) =
            recipe.plan.with_few_chosen(recipe.bounds).filter(|_| recipe.variant.guess.is_none())
        {
            let fewer = Recipe { sizes: &recipe.plan.largest(&bounds, None), ..recipe };
            if self.programs.measure(&reader.draft(fewer))?.verdict == Verdict::Ac {
                let message = format!(
                    "it gives {} only where {name} is large too, which the statement may not allow",
                    result.verdict
                );
                let hint = format!("Give the statement's bound, as in --up-to {name}=100.");
                return Err(unsettled(message, &hint, Some(draft)));
            }
        }
        if is_slow {
            return Ok(Belief::Proven);
        }
        if recipe.variant.guess.is_some() {
            let why = "the samples do not show that the statement allows it".to_owned();
            return Ok(Belief::Invalid(why, draft.clone()));
        }
        // A table that is indexed by a value overflows only once the values are large.
        for spread in std::iter::successors(narrower(recipe.variant.spread), |it| narrower(*it)) {
            let recipe = Recipe { variant: Variant { spread, ..recipe.variant }, ..recipe };
            let tamer = reader.draft(recipe);
            if tamer.input != draft.input && self.programs.measure(&tamer)?.verdict == Verdict::Ac {
                return Ok(Belief::TooWide(spread));
            }
        }
        Ok(Belief::Proven)
    }
}

pub fn narrower(spread: Spread) -> Option<Spread> {
    super::reading::SPREADS.into_iter().find(|it| *it < spread)
}

/// The first small input of the same kind that the program fails on too.
fn small_fault(
    reader: &Reader,
    recipe: Recipe,
    is_slow: bool,
) -> Result<Option<(Draft, Misfit)>, Halt> {
    // Where there is one sort of value, the user has said how large it may be.
    let is_bound_known = is_slow || recipe.plan.valued_fields(recipe.bounds).len() == 1;
    let bounds =
        &Bounds { values: recipe.bounds.values.filter(|_| !is_bound_known), ..Bounds::default() };
    for step in 0..if is_slow { SMALL_INPUTS_FOR_A_TIMEOUT } else { SMALL_INPUTS_FOR_A_CRASH } {
        let sizes = &recipe.plan.small(recipe.sizes, step);
        let variant = Variant { seed: recipe.variant.seed + step as u64, ..recipe.variant };
        let draft = reader.draft(Recipe { bounds, sizes, variant, ..recipe });
        match reader.fault_of(&draft)? {
            // By now it may only be slow.
            Some(Misfit::Failed(it))
                if it.verdict == Verdict::Tle && step >= SMALL_INPUTS_FOR_A_TIMEOUT =>
            {
                break;
            }
            Some(misfit) => return Ok(Some((draft, misfit))),
            None => {}
        }
    }
    Ok(None)
}

/// For a program that is too slow only on an input that the statement may not allow.
pub fn doubt(guess: Guess, recipe: Recipe, draft: &Draft) -> Halt {
    let real = "If the statement allows that, it is too slow. A validator would settle it.";
    let (what, hint) = match guess {
        Guess::LargeValues => {
            ("values are larger", "Give the statement's bound with --values-up-to.")
        }
        Guess::LargeSettings => {
            ("parameters are larger", "Give the statement's bound, as in --up-to k=100.")
        }
        Guess::LongWords => {
            ("words are longer", "Give the statement's bound for the length, as in --up-to m=100.")
        }
        Guess::Unsorted => ("values are less orderly", real),
        Guess::Ties => ("values repeat more", real),
    };
    let outline = recipe.outline().join("\n");
    let message = format!(
        "it is too slow only where the {what} than in the samples, which the statement may not allow:\n{outline}"
    );
    unsettled(message, hint, Some(draft))
}
