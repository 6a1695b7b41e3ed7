//! The largest inputs of a generator or a Checktestdata script.

use super::grown::Sample;
use super::{Ending, Failed, Trial, growth};
use crate::base::failure::Blame;
use crate::base::text::clip;
use crate::base::verdict::Verdict;
use crate::inputs::Arrangement;
use crate::inputs::checktestdata::Extreme;
use crate::record::{Round, TestResult};
use crate::workflow::draw::{Draft, Draw, LARGEST_SIZE};
use crate::workflow::stress::Halt;

const LARGEST_DRAWS: u64 = 3;
/// A generator's inputs of these sizes stand in for samples.
const SAMPLE_SIZES: [u8; 5] = [3, 5, 8, 10, 15];
const LONGEST_FIRST_LINE: usize = 60;

/// How one of the inputs is asked for.
#[derive(Clone, Copy)]
enum Order {
    Script(Extreme),
    Generator(Draw),
}

/// How many values it has, or the length of its longest.
fn items(draft: &Draft) -> usize {
    let tokens = draft.input.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty());
    let (count, longest) = tokens.fold((0, 0), |(count, most), it| (count + 1, it.len().max(most)));
    count.max(longest)
}

impl Trial<'_> {
    pub(super) fn generated(&mut self) -> Ending {
        let (options, inputs) = (self.options, &self.programs.inputs);
        let draw = |nth: u64, size| Draw { seed: options.seed_of(nth), size };
        let bounds = options.up_to.clone().unwrap_or_default();
        let extreme = |arrangement| Extreme {
            arrangement,
            seed: options.seed_of(0),
            most_count: bounds.counts,
            most_value: bounds.values,
        };
        let orders = match inputs.has_script() && options.max_size == LARGEST_SIZE {
            true => Arrangement::OF_LISTS.map(|it| Order::Script(extreme(it))).into(),
            false => Vec::from_iter(
                (0..LARGEST_DRAWS).map(|it| Order::Generator(draw(it, options.max_size))),
            ),
        };
        self.report.source = inputs.generator_name();
        let mut slowest: Option<(Order, usize, TestResult)> = None;
        for (nth, order) in orders.into_iter().enumerate() {
            let draft = match (self.make(order), order) {
                // A script's assertions may rule an arrangement out.
                (Err(halt), Order::Script(_))
                    if nth > 0 && halt.failure.blame == Blame::Problem =>
                {
                    continue;
                }
                (made, _) => made?,
            };
            let is_too_small = bounds.counts.is_some_and(|it| (items(&draft) as u64) < it)
                || bounds.values.is_some()
                || !bounds.named.is_empty();
            if nth == 0 && is_too_small && matches!(order, Order::Generator(_)) {
                let sample = |size| {
                    let draft = self.make(Order::Generator(draw(0, options.max_size.min(size))))?;
                    Ok(Sample { draft, has_answer: false })
                };
                let samples =
                    SAMPLE_SIZES.into_iter().map(sample).collect::<Result<Vec<_>, Halt>>()?;
                return self.grown(&samples, "generated input");
            }
            if nth == 0 {
                let first_line = draft.text().lines().next().map(|it| clip(it, LONGEST_FIRST_LINE));
                self.report.layout.extend(first_line.map(|it| format!("the first line is `{it}`")));
            }
            let (name, call) = match order {
                Order::Script(it) => (it.arrangement.name().to_owned(), String::new()),
                Order::Generator(it) => {
                    (format!("size {}, seed {}", it.size, it.seed), inputs.call(it))
                }
            };
            let result = self.measure(&name, &draft)?;
            if result.verdict != Verdict::Ac {
                let round = || Some(Round { call: call.clone(), input: draft.text().into_owned() });
                self.programs.validate(&draft).map_err(|halt| Halt { round: round(), ..halt })?;
                let is_due_to_size =
                    result.verdict == Verdict::Tle && self.climb(order, items(&draft), &result)?;
                let failed = Failed::new(draft, result, self.programs.has_validator());
                return Ok(Some(Failed { call, is_due_to_size, ..failed }));
            }
            if slowest.as_ref().is_none_or(|(.., it)| growth::cpu(it) < growth::cpu(&result)) {
                slowest = Some((order, items(&draft), result));
            }
        }
        slowest.map(|(order, items, result)| self.climb(order, items, &result)).transpose()?;
        Ok(None)
    }

    fn make(&self, order: Order) -> Result<Draft, Halt> {
        let named = self.options.up_to.as_ref().map_or(&[][..], |it| &it.named);
        match order {
            Order::Script(extreme) => self.programs.extreme(extreme, named),
            Order::Generator(draw) => self.programs.generate(draw),
        }
    }

    /// Finds how the time grows towards that of `result`. Tells whether any smaller input passed.
    fn climb(&mut self, order: Order, size: usize, result: &TestResult) -> Result<bool, Halt> {
        let extent = match order {
            Order::Script(_) => size as f64,
            Order::Generator(draw) => draw.size.into(),
        };
        let smaller = |divisor: f64| {
            let part = (extent / divisor).max(1.0);
            let draft = self.make(match order {
                Order::Script(it) => Order::Script(Extreme { most_count: Some(part as u64), ..it }),
                Order::Generator(it) => Order::Generator(Draw { size: part as u8, ..it }),
            });
            draft.ok().map(|draft| (items(&draft) as f64, draft))
        };
        let climb = growth::climb(self.programs, (size as f64, result), extent, &smaller)?;
        self.report.growth = climb.growth;
        Ok(climb.has_passed)
    }
}
