//! Rounding that never gives full marks to incomplete work.

/// Less than this short of the maximum is only the noise of adding fractions.
const NOISE: f64 = 1e-8;

/// To the nearest of `places` decimals, except that less than `maximum` stays less.
pub fn rounded(points: f64, maximum: f64, places: i32) -> f64 {
    let steps = 10f64.powi(places);
    let nearest = (points * steps).round();
    let is_short = points >= 0.0 && points < maximum - NOISE * maximum.max(1.0);
    let below_full = ((maximum * steps).round() - 1.0).max(0.0);
    // Adding zero turns -0 into 0.
    (if is_short { nearest.min(below_full) } else { nearest }) / steps + 0.0
}

/// `points` out of `best`, as a grade from 0 to `maximum`.
pub(super) fn scaled(points: f64, best: f64, maximum: f64, places: i32) -> f64 {
    // Moodle drops a grade that is over the maximum, even by rounding.
    let steps = 10f64.powi(places);
    let full = (maximum * steps + 1e-6).floor() / steps;
    let share = (points / best).clamp(0.0, 1.0);
    if share >= 1.0 - NOISE {
        return full;
    }
    let below_full = ((full * steps).round() - 1.0).max(0.0);
    (share * maximum * steps).round().min(below_full) / steps + 0.0
}

/// Drops the noise that percentages and sums leave.
pub fn tidy(points: f64) -> f64 {
    if points.abs() < 1e6 { (points * 1e9).round() / 1e9 + 0.0 } else { points }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(2000))]
        #[test]
        fn only_complete_work_gets_full_marks(
            tests in 1..100_000_u32, failed in 0..3_u32, thousandths in 20..200_000_u32,
        ) {
            let (points, best) = (f64::from(tests.saturating_sub(failed)), f64::from(tests));
            let maximum = f64::from(thousandths) / 1000.0;
            let (grade, full) = (scaled(points, best, maximum, 2), scaled(best, best, maximum, 2));
            prop_assert!(grade >= 0.0 && full <= maximum && (grade == full) == (failed == 0));
            prop_assert!((grade - points / best * maximum).abs() < 0.02);
            let shown = rounded(points / best * 100.0, 100.0, 1);
            prop_assert_eq!(shown == 100.0, failed == 0);
        }
    }
}
