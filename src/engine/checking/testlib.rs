//! The testlib protocol: the exit status is the verdict, and the message may add a score.
//!
//! A message often quotes the submission's output. So its text counts only with the status that
//! testlib gives for that text, and text that the submission printed itself never gains it anything.

use super::Ruling;
use crate::base::verdict::Verdict;
use crate::problem::PointScale;
use crate::record::Credit;

pub const POINTS: i32 = 7;
/// `_pc(n)` exits with n, or with this much more in a checker built for TESTSYS.
const TESTSYS_BASE: i32 = 50;
const LONGEST_MESSAGE: usize = 1000;
/// A checker may round a test's worth when it gives all of it.
const FULL_MARKS_SLACK: f64 = 1e-6;

pub struct Ending<'a> {
    pub status: i32,
    pub said: &'a str,
    /// Whether the submission printed this text.
    pub is_quoted: &'a dyn Fn(&str) -> bool,
}

impl Ending<'_> {
    /// An uncaught exception exits with a status that testlib gives to a wrong answer.
    pub fn shows_a_crash<'s>(&self, mut signs: impl Iterator<Item = &'s str>) -> bool {
        let starts_a_line = |sign: &str| self.said.lines().any(|line| line.starts_with(sign));
        self.status != 0
            && !self.said.starts_with("wrong ")
            && signs.any(|sign| starts_a_line(sign) && !(self.is_quoted)(sign))
    }

    /// `full_points` is the test's worth, where points are absolute.
    pub fn decision(&self, scale: PointScale, full_points: Option<f64>) -> Option<Ruling> {
        // The verdict comes last, after anything that the checker has logged.
        let cut = self.said.char_indices().rev().nth(LONGEST_MESSAGE).map(|(at, _)| at);
        let message = &cut.map_or(self.said.to_owned(), |at| format!("…{}", &self.said[at..]));
        if let Some(percent) = self.partial_percent() {
            return Ruling::of_fraction(f64::from(percent) / 100.0, message);
        }
        let verdict = match self.status {
            0 => Verdict::Ac,
            1 => Verdict::Wa,
            2 | 4 | 8 => Verdict::Pe,
            POINTS => return of_points(self.points()?, scale, full_points, message),
            _ => return None,
        };
        Some(Ruling::new(verdict, message))
    }

    fn partial_percent(&self) -> Option<i32> {
        let has_own_meaning = matches!(self.status, 1..=4 | POINTS | 8);
        [self.status - TESTSYS_BASE, self.status].into_iter().find(|&percent| {
            let text = format!("partially correct ({percent})");
            percent >= 0
                && self.said.lines().any(|line| line.starts_with(&text))
                && !(has_own_meaning && (self.is_quoted)(&text))
        })
    }

    /// From the last line `points N`. A checker written by hand may give the bare number, at the
    /// start of its message or of its last line.
    fn points(&self) -> Option<f64> {
        let number = |text: &str| {
            let word = text.split_whitespace().next()?;
            Some((word.to_owned(), word.parse().ok().filter(|it: &f64| it.is_finite())?))
        };
        let bare = number(self.said).or_else(|| number(self.said.lines().last()?));
        let named = self.said.lines().filter_map(|line| number(line.strip_prefix("points")?));
        let all: Vec<_> = bare.into_iter().chain(named).collect();
        let ((word, last), others) = all.split_last()?;
        let is_suspect = !others.is_empty() && (self.is_quoted)(&format!("points {word}"));
        Some(others.iter().map(|it| it.1).filter(|_| is_suspect).fold(*last, f64::min))
    }
}

fn of_points(
    points: f64,
    scale: PointScale,
    full_points: Option<f64>,
    message: &str,
) -> Option<Ruling> {
    let full_marks = match (scale, full_points) {
        (PointScale::Percent, _) => 100.0,
        (PointScale::Unstated, _) => return super::scale::of_unscaled(points, message),
        (PointScale::Fraction, _) => 1.0,
        (PointScale::Absolute, Some(worth)) if worth > 0.0 => {
            if (points - worth).abs() <= worth * FULL_MARKS_SLACK { points } else { worth }
        }
        // With no worth to measure them against, any points at all are a pass.
        (PointScale::Absolute | PointScale::Unbounded, _) if points > 0.0 => {
            return Some(Ruling {
                credit: Some(Credit::Points(points)),
                ..Ruling::new(Verdict::Ac, message)
            });
        }
        (PointScale::Absolute | PointScale::Unbounded, _) => 1.0,
    };
    Ruling::of_fraction(points / full_marks, message)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The share of the test's worth that a checker's ending gives to a submission.
    fn share(status: i32, said: &str, output: &str, scale: PointScale) -> Option<f64> {
        let ending = Ending { status, said, is_quoted: &|text| output.contains(text) };
        ending.decision(scale, Some(8.0)).map(|it| match (it.verdict, it.credit) {
            (_, Some(Credit::Fraction(share) | Credit::Points(share))) => share,
            (verdict, None) => f64::from(verdict == Verdict::Ac),
        })
    }

    #[test]
    fn text_counts_only_with_its_own_status() {
        let read = |status, said| share(status, said, "", PointScale::Percent);
        assert_eq!(read(0, "log\npartially correct (0) none"), Some(0.0));
        assert_eq!(read(3, "partially correct (3) some"), Some(0.03));
        assert_eq!(read(75, "partially correct (25) some"), Some(0.25));
        assert_eq!(read(1, "partially correct (100) is not 3"), Some(0.0));
        assert_eq!(read(3, "FAIL bad answer"), None);
        assert_eq!(read(7, "3\npoints 25 ok"), Some(0.25));
        assert_eq!(read(7, "25\n3 are wrong"), Some(0.25));
        assert_eq!(read(7, "points nan"), None);
        assert_eq!(read(7, "points 101"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn a_quoted_output_gains_nothing(
            verdict in prop::sample::select(vec![(0, "partially correct (0) "), (1, ""), (2, ""), (7, "points 5 "), (7, "5 "), (30, "partially correct (30) ")]),
            output in "((ok|points 100|partially correct \\((0|1|2|7|100)\\)|100)\n){0,3}",
        ) {
            let (status, start) = verdict;
            let read = |said: &str, output| share(status, said, output, PointScale::Percent).unwrap();
            let quoting = format!("{start}got\n{output}");
            prop_assert!(read(&quoting, &output) <= read(start, ""));
        }

        #[test]
        fn more_points_never_score_less(low in 0..8u8, step in 1..8u8) {
            for (scale, unit) in [(PointScale::Fraction, 1.0 / 16.0), (PointScale::Percent, 1.0), (PointScale::Absolute, 0.5), (PointScale::Unbounded, 50.0)] {
                let read = |steps| share(7, &format!("points {}", f64::from(steps) * unit), "", scale).unwrap();
                prop_assert!(read(low) < read(low + step));
            }
        }
    }
}
