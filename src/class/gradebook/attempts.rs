//! Which of a student's attempts counts.

use serde::Deserialize;

use super::rounding::tidy;
use super::{Assignment, Deadline, Lateness};
use crate::record::{Attempt, Attempts, Scale, SubmissionResult};

/// Under `last`, so many earlier attempts are judged to see whether one was better.
const MOST_COMPARED: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptRule {
    #[default]
    Last,
    /// After its penalty.
    Best,
    /// The last before the deadline, or the last of all if none is.
    #[serde(alias = "on_time", alias = "on time")]
    OnTime,
}

/// One problem's attempts, and how late each is.
pub struct Entrant<'a> {
    result: &'a SubmissionResult,
    attempts: &'a Attempts,
    lateness: Vec<Lateness>,
    /// A commit that is no attempt is the last one on time, as after a change of the deadline.
    lacks_commit: bool,
}

/// What the rules make of one problem's attempts.
pub struct Choice<'a> {
    /// The one that should count, as far as they have been judged.
    pub wanted: usize,
    /// Those that could change that, or be worth a notice.
    pub rivals: Vec<usize>,
    /// The one that was judged is not the one that the rules now ask for.
    pub is_outdated: bool,
    /// Under `last`, the name of an earlier attempt that earns more, and how much more.
    pub better: Option<(&'a str, f64)>,
}

impl<'a> Choice<'a> {
    /// That for the problem at this place among `all`, if it has attempts.
    pub fn of(all: &[Option<Entrant<'a>>], at: usize, assignment: &'a Assignment) -> Option<Self> {
        let it = Contest::of(all, at, assignment)?;
        let (wanted, rivals) = (it.choice(), it.rivals());
        Some(Self { wanted, rivals, is_outdated: it.is_outdated(), better: it.better() })
    }
}

/// The attempts of the problems for which one choice is made.
struct Contest<'a, 'b> {
    entrants: Vec<&'b Entrant<'a>>,
    assignment: &'a Assignment,
}

impl<'a> Entrant<'a> {
    /// `None` for a result with no attempts. `decided` is what `days_late` says.
    pub fn of(
        result: &'a SubmissionResult,
        deadline: Deadline,
        decided: Option<Lateness>,
    ) -> Option<Self> {
        let attempts = result.attempts.as_ref().filter(|it| it.counted < it.all.len())?;
        let lateness = attempts.all.iter().map(|it| decided.unwrap_or_else(|| deadline.of(it)));
        let lateness: Vec<_> = lateness.collect();
        let mut earlier = attempts.commits.iter().skip(1);
        let wanted = earlier.find(|&&time| deadline.of_time(time) == Lateness::OnTime);
        let lacks_commit = lateness.last().is_some_and(|it| it.is_late())
            && decided.is_none()
            && wanted.is_some_and(|&time| attempts.all.iter().all(|it| it.handed_in != Some(time)));
        Some(Self { result, attempts, lateness, lacks_commit })
    }

    pub fn counted(&self) -> &'a Attempt {
        &self.attempts.all[self.attempts.counted]
    }

    /// The most that an attempt may earn, and whether it surely does.
    fn worth(&self, nth: usize, assignment: &Assignment) -> (f64, bool) {
        let (score, percent) =
            (self.attempts.all[nth].score, self.lateness[nth].percent(assignment));
        let most = match (self.result.scale, score) {
            (Scale::LowerIsBetter, Some(cost)) => return (-cost, true),
            (_, Some(score)) => score,
            (Scale::OutOfMaximum, None) => self.result.max_score,
            (_, None) => f64::from(f32::MAX),
        };
        let is_sure = score.is_some() && (percent.is_some() || most == 0.0);
        (most - most.max(0.0) * percent.unwrap_or(0.0) / 100.0, is_sure)
    }
}

impl<'a, 'b> Contest<'a, 'b> {
    fn of(all: &'b [Option<Entrant<'a>>], at: usize, assignment: &'a Assignment) -> Option<Self> {
        let own = all[at].as_ref()?;
        let is_joined = |it: &&Entrant| {
            !it.attempts.are_separate && it.attempts.all.len() == own.attempts.all.len()
        };
        let entrants = match own.attempts.are_separate {
            true => vec![own],
            false => all.iter().flatten().filter(is_joined).collect(),
        };
        Some(Self { entrants, assignment })
    }

    fn attempts(&self) -> &'a [Attempt] {
        &self.entrants[0].attempts.all
    }

    fn worth(&self, nth: usize) -> (f64, bool) {
        let each = self.entrants.iter().map(|it| it.worth(nth, self.assignment));
        each.fold((0.0, true), |sum, it| (tidy(sum.0 + it.0), sum.1 && it.1))
    }

    /// The newest that is not known to be late.
    fn last_in_time(&self) -> Option<usize> {
        let is_late = |nth: usize| self.entrants.iter().all(|it| it.lateness[nth].is_late());
        (0..self.attempts().len()).rfind(|&nth| !is_late(nth))
    }

    /// An attempt that may be the best is chosen over a sure one, so that its doubt holds the grade.
    fn choice(&self) -> usize {
        let last = self.attempts().len() - 1;
        match self.assignment.attempt {
            AttemptRule::Last => last,
            AttemptRule::OnTime => self.last_in_time().unwrap_or(last),
            AttemptRule::Best => {
                let by_worth = |&a: &usize, &b: &usize| {
                    let (a, b) = (self.worth(a), self.worth(b));
                    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
                };
                (0..=last).max_by(by_worth).unwrap_or(last)
            }
        }
    }

    fn is_outdated(&self) -> bool {
        let lacks_commit = self.entrants.iter().any(|it| it.lacks_commit);
        let (counted, choice) = (self.entrants[0].attempts.counted, self.choice());
        let is_as_good = self.assignment.attempt == AttemptRule::Best
            && self.worth(counted) == self.worth(choice);
        counted != choice && !is_as_good
            || lacks_commit && self.assignment.attempt != AttemptRule::Last
    }

    /// The attempts that must be judged too, once a first one has been.
    fn rivals(&self) -> Vec<usize> {
        let last = self.attempts().len() - 1;
        let earned = self.worth(last);
        let may_win = (0..last).filter(|&nth| !earned.1 || self.worth(nth).0 > earned.0);
        match self.assignment.attempt {
            AttemptRule::OnTime => {
                Vec::from_iter(Some(self.choice()).filter(|&it| !self.attempts()[it].is_judged))
            }
            AttemptRule::Best => may_win.collect(),
            AttemptRule::Last => {
                let in_time = self.last_in_time();
                may_win.filter(|&it| last - it <= MOST_COMPARED || Some(it) == in_time).collect()
            }
        }
    }

    fn better(&self) -> Option<(&'a str, f64)> {
        let (last, earlier) = self.attempts().split_last().map(|(_, it)| (it.len(), it))?;
        let (earned, _) = Some(self.worth(last)).filter(|it| it.1)?;
        let sure = (0..last).map(|nth| (nth, self.worth(nth))).filter(|it| it.1.1);
        let (nth, (most, _)) = sure.max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        let is_better = self.assignment.attempt == AttemptRule::Last && most > earned;
        is_better.then(|| (earlier[nth].name.as_str(), most - earned))
    }
}
