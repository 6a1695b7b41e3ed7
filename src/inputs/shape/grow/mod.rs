//! Grows a problem's samples to the largest size that its statement allows.
//!
//! A few small samples can be read in several ways, so [`Plan::all`] gives each likely one, and the
//! caller finds out which of them the program agrees with. A plan keeps whatever all the samples have
//! in common. It goes beyond that only in a [`Guess`], and a failure there proves nothing.

mod columns;
mod describe;
mod graphs;
mod letters;
mod pools;
mod ranking;
mod roles;
mod sites;
mod sizes;
mod study;
#[cfg(test)]
mod tests;
mod write;

pub use pools::Recipe;
use roles::Role;
use sites::Site;
pub use sizes::{Bounds, Sizes};
use sizes::{Dimension, Scope};
use study::Study;

use super::layout::{Field, Length, Line, Part};
use super::{MOST_EXAMPLES, Probe, Spelling, infer, swapped};
use crate::base::order::Order;
use crate::inputs::Arrangement;

/// Of the layouts that fit the samples, so many are studied, and so many plans are kept.
const MOST_LAYOUTS: usize = 60;
const MOST_PLANS: usize = 8;
/// Enough parts can be made to fit any samples.
const HIGHEST_COST: isize = 23;
/// In cost, from the likeliest plan.
const FARTHEST_RIVAL: isize = 7;
/// Beyond the smallest sample, those that are studied have at most this much text together.
const MOST_STUDIED_BYTES: usize = 16 << 10;

/// One way to read the samples.
pub struct Plan {
    /// The less it is, the likelier the reading.
    pub cost: isize,
    parts: Vec<Part>,
    spelling: Spelling,
    /// What repeats the whole of an input, where that has several test cases.
    cases: Option<Length>,
    dimensions: Vec<Dimension>,
    /// These three are by field. `texts` has the values of all the samples in turn.
    sites: Vec<Site>,
    roles: Vec<Role>,
    texts: Vec<Vec<String>>,
    /// Which of the values of a field that is not repeated to use, so that all come from one case.
    typical: usize,
    /// The first word of each of the samples' commands.
    commands: Vec<String>,
    /// For each sorted field, some samples with that order broken.
    disordered: Vec<(Field, Vec<(usize, String)>)>,
}

/// How far the values of an input go beyond those of the samples.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Spread {
    /// Every value is a sample's, in the samples' order, except for a graph's edges.
    Repeated,
    /// Indices into a list reach its end.
    Indices,
    /// Also, values that all differ in the samples go as high as it takes to differ.
    Distinct,
}

/// Something that the statement may allow, though the samples do not show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    LargeValues,
    /// Such as `k`, where the samples have `k ≤ n`.
    LargeSettings,
    LongWords,
    Unsorted,
    Ties,
}

/// Decides one input, together with its sizes.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub arrangement: Arrangement,
    pub guess: Option<Guess>,
    pub spread: Spread,
    pub seed: u64,
}

impl Variant {
    pub fn name(&self) -> &'static str {
        match self.guess {
            None | Some(Guess::Unsorted | Guess::Ties) => self.arrangement.name(),
            Some(Guess::LargeValues) => "larger values",
            Some(Guess::LargeSettings) => "larger parameters",
            Some(Guess::LongWords) => "a long word",
        }
    }
}

impl Plan {
    /// The likeliest first. `samples` that are empty are passed over.
    pub fn all(samples: &[&str]) -> Vec<Self> {
        let mut chosen: Vec<_> =
            (0..samples.len()).filter(|&at| !samples[at].trim().is_empty()).collect();
        chosen.order_by_key(|&at| samples[at].len());
        chosen.truncate(MOST_EXAMPLES);
        while chosen.len() > 1
            && chosen[1..].iter().map(|&at| samples[at].len()).sum::<usize>() > MOST_STUDIED_BYTES
        {
            chosen.pop();
        }
        let tidy: Vec<_> = chosen.iter().map(|&at| tidied(samples[at])).collect();
        let spelling = Spelling::of(&Vec::from_iter(tidy.iter().map(String::as_str)));
        let plain: Vec<_> = tidy.iter().map(|it| spelling.plain(it)).collect();
        let layouts = infer::rival_layouts(&Vec::from_iter(plain.iter().map(|it| Line::all(it))));
        let least = layouts.first().map_or(0, |(cost, _)| *cost);
        let mut plans = Vec::new();
        for (cost, mut parts) in layouts.into_iter().take(MOST_LAYOUTS) {
            // Anything can be read as a list that nothing counts, so that must be the best reading.
            let is_free = |it: &Part| it.lengths().contains(&&Length::Free);
            if cost > least && parts.iter().any(is_free) {
                continue;
            }
            if let Some(study) = Study::of(&parts, &plain) {
                parts = study.with_typed_queries(&parts);
            }
            let Some(study) = Study::of(&parts, &plain) else { continue };
            let disordered = |field: Field| {
                let ends = study.ends_of_lists(field).into_iter();
                let sample = |(nth, [first, last]): (usize, [&str; 2])| {
                    (chosen[nth], spelling.spelled(&swapped(&plain[nth], first, last)))
                };
                (field, ends.map(sample).collect())
            };
            let Some(mut plan) = study.plan(&parts, spelling) else { continue };
            plan.disordered = plan.sorted_fields().into_iter().map(disordered).collect();
            let Some(oddity) = plan.oddity() else { continue };
            plan.cost = cost as isize + oddity;
            let is_open = plan.lengths().any(|it| matches!(it, Length::Free | Length::Until(_)));
            if plan.cost <= HIGHEST_COST || is_open || plan.cases.is_some() {
                plans.push(plan);
            }
        }
        plans.order_by_key(|plan| plan.cost);
        let likeliest = plans.first().map_or(0, |it| it.cost);
        plans.retain(|plan| plan.cost <= likeliest + FARTHEST_RIVAL);
        plans.truncate(MOST_PLANS);
        plans
    }

    /// Frees each list that the samples have sorted, if its order makes no difference to their answers.
    pub fn loosen(&mut self, keeps_answer: Probe) {
        for (field, samples) in std::mem::take(&mut self.disordered) {
            if let Role::Numbers(column) = &mut self.roles[field]
                && samples.iter().all(|(sample, text)| keeps_answer(*sample, text))
            {
                column.order = None;
            }
        }
    }

    /// What is worth trying, with the guesses last.
    pub fn variants(&self, bounds: &Bounds, spread: Spread, seed: u64) -> Vec<Variant> {
        use Arrangement::{Equal, Path, Prime, Random, Reversed, Sorted, Star};
        let any = |holds: &dyn Fn(&Role) -> bool| self.roles.iter().any(holds);
        let column = |holds: &dyn Fn(&columns::Column) -> bool| {
            spread > Spread::Repeated && any(&|it| matches!(it, Role::Numbers(it) if holds(it)))
        };
        let scope = |scope| self.dimensions.iter().filter(move |it| it.scope == scope);
        let is_open = |it: &Dimension| bounds.of(&it.name).is_none();
        let has_graph = any(&|it| matches!(it, Role::End(_) | Role::Parent { .. }));
        let has_letters = any(&|it| matches!(it, Role::Letters(_)));
        let has_order = has_letters || column(&|it| it.is_arranged() && it.order.is_none());
        let keeps_ties_out = column(&|it| it.may_forbid_ties);
        let may_widen = bounds.values.is_none() && column(&|it| it.may_be_larger());
        let wanted = [
            (Random, None, true),
            (Prime, None, self.is_one_number()),
            (Path, None, has_graph),
            (Star, None, has_graph),
            (Sorted, None, has_order),
            (Reversed, None, has_order),
            (Equal, None, has_letters || column(&|it| !it.may_forbid_ties)),
            (Equal, Some(Guess::Ties), keeps_ties_out),
            (Reversed, Some(Guess::Unsorted), column(&|it| it.order.is_some())),
            (Random, Some(Guess::LargeValues), may_widen),
            (Random, Some(Guess::LargeSettings), scope(Scope::BoundedSetting).any(is_open)),
            (Random, Some(Guess::LongWords), scope(Scope::Word).any(is_open)),
        ];
        let wanted = wanted.into_iter().filter(|(.., is_wanted)| *is_wanted);
        wanted.map(|(arrangement, guess, _)| Variant { arrangement, guess, spread, seed }).collect()
    }

    /// The bounds, with a count held as in a sample, if it only says how many of something are chosen.
    /// Statements often keep such a count far lower than the others. Gives its name too.
    pub fn with_few_chosen(&self, bounds: &Bounds) -> Option<(Bounds, &str)> {
        let is_choice = |field: Field| {
            matches!(&self.roles[field], Role::Numbers(it) if it.is_index && it.is_distinct)
                && !self.sites[field].is_in_command
        };
        let counts_choice = |it: &&Dimension| {
            let mut counted =
                (0..self.roles.len()).filter(|&at| self.sites[at].is_counted_by(it.field));
            bounds.of(&it.name).is_none()
                && counted.next().is_some_and(is_choice)
                && counted.next().is_none()
        };
        let count = self.dimensions.iter().find(counts_choice)?;
        let mut bounds = bounds.clone();
        bounds.named.push((count.name.clone(), count.typical.try_into().ok()?));
        Some((bounds, &count.name))
    }

    /// Whether some count is seen to count only in samples where that may be chance.
    pub fn rests_on_chance(&self) -> bool {
        let is_weak = |it: &Dimension| {
            let values = self.texts[it.field].iter().filter_map(|text| text.parse().ok());
            let is_count = self.lengths().any(|length| length.field() == Some(it.field));
            is_count && it.scope == Scope::Size && !infer::is_evidence(&Vec::from_iter(values))
        };
        self.dimensions.iter().any(is_weak)
    }

    fn lengths(&self) -> impl Iterator<Item = &Length> {
        self.parts.iter().flat_map(Part::lengths)
    }

    fn is_one_number(&self) -> bool {
        matches!(self.roles[..], [Role::Size])
    }

    fn sorted_fields(&self) -> Vec<Field> {
        let is_sorted =
            |&field: &Field| matches!(&self.roles[field], Role::Numbers(it) if it.order.is_some());
        (0..self.roles.len()).filter(is_sorted).collect()
    }
}

/// Without what copying from a page adds: a byte order mark, and blanks at the ends of lines.
pub fn tidied(sample: &str) -> String {
    let lines = sample.trim_start_matches('\u{feff}').trim_end().lines();
    let lines = lines.map(str::trim_end).skip_while(|it| it.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}
