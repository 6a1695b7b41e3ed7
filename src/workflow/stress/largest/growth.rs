//! Estimates how a program's time grows, from runs on ever larger inputs.

use std::time::Duration;

use crate::base::verdict::Verdict;
use crate::record::{Growth, TestResult};
use crate::workflow::draw::Draft;
use crate::workflow::stress::{Halt, Programs};

/// All of these are beyond the time that the program takes to start.
const NOISE: Duration = Duration::from_millis(3);
const TELLING: Duration = Duration::from_millis(40);
const ENOUGH: Duration = Duration::from_millis(100);
const LONGEST_RUNG: Duration = Duration::from_secs(1);
/// The climb ends this close to the full size.
const LEAST_DIVISOR: f64 = 1.1;
/// Sizes are compared over at most this factor, as smaller ones show other costs.
const WIDEST_SPAN: f64 = 4.5;
/// Each power, and the highest measurement that is taken for it.
const POWERS: [(f64, f64); 5] = [(0.5, 0.7), (1.0, 1.42), (1.5, 1.65), (2.0, 2.55), (3.0, 3.7)];

pub struct Climb {
    pub growth: Option<Growth>,
    /// Some smaller input ran cleanly.
    pub has_passed: bool,
}

/// An input's size, and the time that it took.
type Rung = (f64, Duration);

pub fn cpu(result: &TestResult) -> Duration {
    result.cpu_ms.map(|it| it.0).unwrap_or_default()
}

/// `smaller` gives an input of `extent` divided by some number, with its size.
pub fn climb(
    programs: &Programs,
    (size, result): (f64, &TestResult),
    extent: f64,
    smaller: &dyn Fn(f64) -> Option<(f64, Draft)>,
) -> Result<Climb, Halt> {
    let (mut rungs, mut divisor): (Vec<Rung>, _) = (Vec::new(), extent);
    let has_ended = !result.was_stopped;
    // What the smaller runs foretell must agree with the run that was stopped.
    let estimate = |rungs: &[Rung]| {
        estimate(rungs, size).filter(|it| it.projected_ms.is_none_or(|it| it.0 >= cpu(result) / 2))
    };
    while divisor > LEAST_DIVISOR
        && let Some((own_size, draft)) = smaller(divisor).filter(|(it, _)| *it < size)
    {
        if rungs.last().is_none_or(|(last, _)| *last < own_size) {
            let run = programs.observe(&draft, LONGEST_RUNG)?.result;
            if run.verdict != Verdict::Ac {
                break;
            }
            rungs.push((own_size, cpu(&run)));
        }
        let (start, last) = (rungs[0].1, rungs[rungs.len() - 1].1);
        let gained = last.saturating_sub(start);
        let is_over = match has_ended {
            true => rungs.len() > 1 || cpu(result) < start + TELLING.max(2 * start),
            false => gained >= ENOUGH.max(2 * start) && estimate(&rungs).is_some(),
        };
        if is_over {
            break;
        }
        let step = if gained < NOISE { 4.0 } else { 2.0 };
        divisor = (divisor / step).max(divisor.sqrt().min(2.0));
        if has_ended {
            divisor = divisor.min(WIDEST_SPAN.floor());
        }
    }
    let has_passed = !rungs.is_empty();
    if has_ended {
        rungs.push((size, cpu(result)));
    }
    let growth = estimate(&rungs)
        .map(|it| Growth { projected_ms: it.projected_ms.filter(|_| !has_ended), ..it });
    Ok(Climb { growth, has_passed })
}

/// The first rung shows what it costs to start.
fn estimate(rungs: &[Rung], full_size: f64) -> Option<Growth> {
    let [(_, start), earlier @ .., (size, time)] = rungs else { return None };
    let gained = time.checked_sub(*start).filter(|it| *it >= TELLING.max(*start * 2))?;
    let is_telling =
        |(own, time): &&Rung| *time >= *start + NOISE.max(*start / 4) && *own >= size / WIDEST_SPAN;
    let (earlier_size, earlier_time) = earlier.iter().find(is_telling).or(earlier.last())?;
    let earlier_gain = earlier_time.saturating_sub(*start).max(NOISE / 3);
    let measured = gained.div_duration_f64(earlier_gain).ln() / (size / earlier_size).ln();
    let power = POWERS.into_iter().find(|(_, most)| measured <= *most).map(|(power, _)| power);
    let seconds =
        |power: f64| gained.as_secs_f64() * (full_size / size).powf(power) + start.as_secs_f64();
    let projected = power.and_then(|it| Duration::try_from_secs_f64(seconds(it).min(1e12)).ok());
    (measured > 0.25).then(|| Growth { power, projected_ms: projected.map(Into::into) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rungs(micros: impl Fn(f64) -> f64, sizes: &[f64]) -> Vec<Rung> {
        sizes.iter().map(|&n| (n, Duration::from_micros((20_000.0 + micros(n)) as u64))).collect()
    }

    #[test]
    fn the_time_to_start_does_not_hide_the_power() {
        let sizes = [5.0, 2500.0, 5000.0, 10_000.0];
        let square = estimate(&rungs(|n| n * n / 1000.0, &sizes), 200_000.0).unwrap();
        assert_eq!((square.power, square.projected_ms.unwrap().0.as_secs()), (Some(2.0), 40));
        let sorting = estimate(&rungs(|n| n * n.log2(), &sizes), 200_000.0).unwrap();
        assert_eq!(sorting.power, Some(1.0));
        let doubling = estimate(&rungs(|n| 2f64.powf(n), &[2.0, 13.0, 18.0]), 40.0).unwrap();
        assert_eq!((doubling.power, doubling.projected_ms), (None, None));
        assert_eq!(estimate(&rungs(|n| n / 10.0, &sizes), 200_000.0), None);
    }
}
