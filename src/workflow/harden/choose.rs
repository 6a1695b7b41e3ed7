//! Picks a few inputs that between them catch every suspect that was caught, and shrinks each.

use std::cmp::Reverse;
use std::sync::Mutex;

use super::Tell;
use super::hunt::Hunt;
use super::reference::Input;
use crate::base::order::Order;
use crate::base::parallel::lock;
use crate::base::verdict::Verdict;
use crate::inputs::shrink::Shrinker;
use crate::workflow::draw::Inputs;

/// If more tests than this are needed, the caught suspects run on every input, to find better ones.
const FEW_TESTS: usize = 3;
const MOST_WITNESSES: usize = 8;
/// Counted rather than timed, so that the result does not depend on the machine.
const MOST_SHRINKING_STEPS: usize = 150;
const MOST_SHRINKING_EDITS: usize = 2000;
impl Hunt<'_> {
    /// Those of `suspects` that are known to fail `input`.
    pub fn victims(&self, input: &Input, suspects: &[usize]) -> Vec<usize> {
        suspects.iter().copied().filter(|&it| self.is_known_to_fail(it, input)).collect()
    }

    pub fn choose(&mut self, sources: &Inputs, tell: Tell) -> Vec<Input> {
        let caught = self.by_capture(&self.everyone()).0;
        tell("choosing the fewest tests");
        self.run_all(&caught, &Vec::from_iter(self.inputs.iter().filter(|it| self.is_fair(it))));
        if self.cover(&caught, |_, input, _| input).len() > FEW_TESTS {
            let is_worth_trying =
                |it: &&Input| self.may_be_fair(it) && it.draft.input.len() <= 16 << 10;
            self.run_all(&caught, &Vec::from_iter(self.inputs.iter().filter(is_worth_trying)));
        }
        let mut tests = self.cover(&caught, |hunt, input, victims| {
            tell(&format!("shrinking an input of {} bytes", input.draft.input.len()));
            let smaller = hunt.shrink(&input, victims, sources);
            let confirmed = [smaller, Some(input.clone())].into_iter().flatten().find(|test| {
                hunt.run_all(&hunt.everyone(), &[test]);
                let all = hunt.victims(test, &hunt.everyone());
                hunt.engine.in_parallel(&all, |&suspect| hunt.confirm(suspect, test));
                hunt.victims(test, victims) == victims
            });
            confirmed.unwrap_or(input)
        });
        // An earlier test may add nothing to the later ones.
        for at in (0..tests.len()).rev() {
            let is_caught_by_another = |&suspect: &usize| {
                (0..tests.len()).any(|it| it != at && self.is_known_to_fail(suspect, &tests[it]))
            };
            if self.victims(&tests[at], &self.everyone()).iter().all(is_caught_by_another) {
                tests.remove(at);
            }
        }
        tests
    }

    /// Takes the input that catches most of those who are left, again and again. An input that keeps
    /// within what the tests show goes before any that does not.
    fn cover(
        &mut self,
        caught: &[usize],
        mut finish: impl FnMut(&mut Self, Input, &[usize]) -> Input,
    ) -> Vec<Input> {
        let (mut left, mut tests) = (caught.to_vec(), Vec::new());
        loop {
            let is_candidate = |it: &&Input| {
                if self.engine.is_stopped() { self.is_fair(it) } else { self.may_be_fair(it) }
            };
            let useful =
                self.inputs.iter().filter(is_candidate).map(|it| (it, self.victims(it, &left)));
            let best =
                (useful.filter(|(_, victims)| !victims.is_empty())).min_by_key(|(it, victims)| {
                    (it.draft.stretch, Reverse(victims.len()), it.draft.input.len())
                });
            let Some((input, victims)) = best.map(|(it, victims)| (it.clone(), victims)) else {
                return tests;
            };
            self.weigh(std::slice::from_ref(&input));
            if self.is_fair(&input) {
                let test = finish(self, input, &victims);
                left.retain(|&suspect| !self.is_known_to_fail(suspect, &test));
                tests.push(test);
            }
        }
    }

    /// A smaller input that is fair and that all of `victims` fail.
    ///
    /// Each edit is tried on a few witnesses only. If some other victim then passes the result, it
    /// becomes a witness too, and shrinking goes on from the last step that it failed.
    fn shrink(&mut self, input: &Input, victims: &[usize], sources: &Inputs) -> Option<Input> {
        let (mut witnesses, mut best) = (vec![*victims.first()?], None::<Input>);
        while witnesses.len() <= MOST_WITNESSES && !self.engine.is_stopped() {
            let mut steps = self.steps(best.as_ref().unwrap_or(input), &witnesses, sources);
            let Some(last) = steps.last() else { break };
            self.run_all(victims, &[last]);
            let escaped = victims.iter().copied().find(|&it| !self.is_known_to_fail(it, last));
            while let Some(step) = steps.pop() {
                if escaped.iter().chain(victims).all(|&suspect| self.fails(suspect, &step)) {
                    self.weigh(std::slice::from_ref(&step));
                    if self.is_fair(&step) {
                        best = Some(step);
                        break;
                    }
                }
            }
            let Some(escaped) = escaped else { break };
            witnesses.insert(0, escaped);
        }
        best
    }

    /// Ever smaller inputs that the witnesses fail.
    fn steps(&self, input: &Input, witnesses: &[usize], sources: &Inputs) -> Vec<Input> {
        let Some(editor) = sources.editor(&input.draft) else { return Vec::new() };
        // An endless run is the slowest to observe, so it is asked only if all the others agree.
        let mut witnesses = witnesses.to_vec();
        witnesses.order_by_key(|&it| {
            self.known(it, input).flatten().is_some_and(|miss| miss.verdict == Verdict::Tle)
        });
        let steps = Mutex::new(Vec::new());
        let still_fails = |edited: &str| {
            let smaller = self.reference.answer(editor.draft(edited)?).ok()?;
            let is_alike = |&suspect: &usize| {
                let verdict = |input| Some(self.outcome(suspect, input)??.verdict);
                verdict(&smaller).is_some_and(|it| Some(it) == verdict(input))
            };
            witnesses.iter().all(is_alike).then_some(smaller)
        };
        let shrinker = Shrinker {
            workers: self.engine.workers(),
            most_edits: MOST_SHRINKING_EDITS,
            still_fails: &still_fails,
            may_go_on: &|| !self.engine.is_stopped() && lock(&steps).len() < MOST_SHRINKING_STEPS,
            on_progress: &|smaller: &Input| lock(&steps).push(smaller.clone()),
        };
        shrinker.shrink(&editor.text);
        std::mem::take(&mut lock(&steps))
    }
}
