//! One student's grades, and each step from the judged scores to them.

use std::collections::HashSet;

use super::attempts::Entrant;
use super::policy::Subject;
use super::rounding::tidy;
use super::{Assignment, Choice, Deadline, Decided, Decision, Lateness, Rubric, work};
use crate::record::{Scale, Status, Student, SubmissionResult};

/// One student's line.
pub struct Row<'a> {
    pub student: &'a Student,
    /// One for each problem.
    pub cells: Vec<Cell<'a>>,
    pub manual: Vec<ManualCell<'a>>,
    /// That of the latest cell.
    pub lateness: Lateness,
    /// About the whole assignment. Its `score` replaces the sum of the cells and manual columns.
    pub decided: Decided<'a>,
    /// The hash of all the student's sources, for the `work` column of a row with no problem.
    pub work: String,
    /// `None` while any part of it is.
    pub total: Option<f64>,
    pub max_total: f64,
}

/// One student's grade on one problem. The judged score is `result.score`.
pub struct Cell<'a> {
    pub result: &'a SubmissionResult,
    pub scale: Scale,
    pub lateness: Lateness,
    /// What that would be without any `days_late`.
    pub measured: Lateness,
    /// Where there are attempts.
    pub choice: Option<Choice<'a>>,
    /// What lateness took from the judged score; `None` if nothing.
    pub penalty: Option<Penalty>,
    pub decided: Decided<'a>,
    /// The hash of its sources, for the `work` column.
    pub work: String,
    /// Why a judged score gives no grade yet.
    pub hold: Option<Hold>,
    /// `None` is no grade yet, and never a zero.
    pub grade: Option<f64>,
}

pub struct ManualCell<'a> {
    pub name: &'a str,
    pub worth: f64,
    pub decided: Decided<'a>,
    /// `None` until someone fills it in.
    pub grade: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty {
    pub percent: f64,
    pub points: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    /// A penalty applies, but not a known one.
    LatenessUnknown,
    /// A deduction would improve the score.
    LateCost,
    /// The decisions name another file than the one that was judged.
    FileChanged,
    /// Two marks differ.
    Clash,
    /// The rules or the decisions ask for another attempt than the one that was judged.
    AttemptChanged,
}

/// What holds for every row of a gradebook.
pub(super) struct Rules<'a> {
    pub assignment: &'a Assignment,
    pub rubric: Rubric<'a>,
    /// The problems that have no maximum, though only the results that earned points say so.
    pub unbounded: HashSet<&'a str>,
    /// Whether a file or an attempt that was judged must still be the one that is asked for.
    pub checks_files: bool,
    /// Whether lateness costs points, and some of the class's work has a time.
    pub expects_times: bool,
}

impl<'a> Row<'a> {
    pub(super) fn new(
        student: &'a Student,
        results: &'a [SubmissionResult],
        rules: &Rules<'a>,
        free_days: u32,
        mut rows_about: impl FnMut(Subject) -> Vec<&'a Decision>,
    ) -> Self {
        let decided = Decided::of(rows_about(Subject::Whole), &rules.rubric);
        let assignment = rules.assignment;
        let expects_time =
            rules.expects_times && results.iter().any(|it| it.status == Status::Judged);
        let deadline = Deadline { assignment, student, granted: decided.due, expects_time };
        let measured = deadline.lateness();
        let was_judged = |file| results.iter().any(|it| it.chosen_file.as_deref() == Some(file));
        let awaits_file = decided.file.is_some_and(|file| !was_judged(file));
        let owns = (0..results.len())
            .map(|at| Decided::of(rows_about(Subject::Problem(at)), &rules.rubric));
        let owns: Vec<_> = owns.collect();
        let deadline_of =
            |own: &Decided| Deadline { granted: own.due.max(decided.due), ..deadline };
        let set_days = |own: &Decided| {
            own.days_late.or(decided.days_late).map(|days| Lateness::of_days(days, assignment))
        };
        let entrants = results.iter().zip(&owns);
        let entrants =
            entrants.map(|(result, own)| Entrant::of(result, deadline_of(own), set_days(own)));
        let entrants: Vec<_> = entrants.collect();
        let cells = results.iter().zip(owns).enumerate().map(|(at, (result, own))| {
            let is_other_file = match (own.file, result.chosen_file.as_deref()) {
                (Some(named), judged) => Some(named) != judged,
                (None, Some(judged)) => rules.checks_files && decided.file != Some(judged),
                (None, None) => false,
            };
            let measured = match &entrants[at] {
                Some(entrant) => deadline_of(&own).of(entrant.counted()),
                None => own.due.map_or(measured, |_| deadline_of(&own).lateness()),
            };
            let lateness = set_days(&own).unwrap_or(measured).less(free_days);
            let choice = Choice::of(&entrants, at, assignment);
            let is_other_attempt =
                rules.checks_files && choice.as_ref().is_some_and(|it| it.is_outdated);
            let hold = (is_other_file || awaits_file).then_some(Hold::FileChanged);
            let hold = hold.or(is_other_attempt.then_some(Hold::AttemptChanged));
            // The lateness and the file of the whole assignment are those of each problem.
            let shares_clash = decided.clashes.iter().any(|field| !field.is_points());
            let has_clash = !own.clashes.is_empty() || shares_clash && own.score.is_none();
            let cell = Cell { choice, ..Cell::new(result, [measured, lateness], own, hold, rules) };
            match has_clash {
                true => Cell { hold: Some(Hold::Clash), penalty: None, grade: None, ..cell },
                false => cell,
            }
        });
        let cells: Vec<_> = cells.collect();
        let manual = rules.assignment.manual.iter().enumerate().map(|(at, column)| {
            let decided = Decided::of(rows_about(Subject::Manual(at)), &rules.rubric);
            let (name, worth) = (&column.name, column.worth);
            ManualCell { name, worth, grade: decided.apply(None), decided }
        });
        let manual: Vec<_> = manual.collect();
        let grades = cells.iter().map(|it| it.grade).chain(manual.iter().map(|it| it.grade));
        let maxima = results.iter().map(|it| it.max_score).chain(manual.iter().map(|it| it.worth));
        let each = cells.iter().map(|cell| cell.lateness);
        Self {
            student,
            lateness: each.max_by_key(|it| it.days().unwrap_or(u32::MAX)).unwrap_or(measured),
            work: work::of_parts(cells.iter().map(|cell| cell.work.as_str())),
            total: decided.apply(grades.sum::<Option<f64>>().map(tidy)),
            max_total: tidy(maxima.sum()),
            cells,
            manual,
            decided,
        }
    }

    /// The sum of the judged scores.
    pub fn judged(&self) -> Option<f64> {
        self.cells.iter().map(|cell| cell.result.score).sum::<Option<f64>>().map(tidy)
    }

    pub fn best_judged(&self) -> f64 {
        tidy(self.cells.iter().map(|cell| cell.result.max_score).sum())
    }

    /// The points that lateness took, if that is known.
    pub fn penalty(&self) -> Option<f64> {
        let each = self.cells.iter().map(|cell| match cell.hold {
            _ if self.decided.score.is_some() => Some(0.0),
            Some(_) => None,
            None => Some(cell.penalty.map_or(0.0, |penalty| penalty.points)),
        });
        each.sum::<Option<f64>>().map(tidy)
    }

    /// What overrides and adjustments added, so that the total is the judged score, less the
    /// penalty, plus this and the manual columns.
    pub fn adjusted(&self) -> Option<f64> {
        let manual: f64 = self.manual.iter().filter_map(|cell| cell.decided.score).sum();
        let judged: f64 = self.cells.iter().filter_map(|cell| cell.result.score).sum();
        Some(tidy(self.total? - manual - judged + self.penalty()?))
    }

    /// The decisions on each of its grades, with the grade's name. The whole assignment has none.
    pub fn decisions(&self) -> impl Iterator<Item = (Option<&'a str>, &Decided<'a>)> {
        let cells = self.cells.iter().map(|it| (Some(it.result.problem.as_str()), &it.decided));
        let manual = self.manual.iter().map(|it| (Some(it.name), &it.decided));
        cells.chain(manual).chain([(None, &self.decided)])
    }

    /// Whether a decision overrides or adjusts anything. To fill in a manual column does neither.
    pub fn has_decided_points(&self) -> bool {
        self.decided.changes_points()
            || self.cells.iter().any(|cell| cell.decided.changes_points())
            || self.manual.iter().any(|cell| cell.decided.adjust.is_some())
    }
}

impl<'a> Cell<'a> {
    fn new(
        result: &'a SubmissionResult,
        [measured, lateness]: [Lateness; 2],
        decided: Decided<'a>,
        awaits_grading: Option<Hold>,
        rules: &Rules,
    ) -> Self {
        let scale = match result.scale {
            Scale::OutOfMaximum if rules.unbounded.contains(&*result.problem) => Scale::NoMaximum,
            stated => stated,
        };
        let at_stake = result.score.filter(|&score| score > 0.0);
        let outcome = match (at_stake, lateness.percent(rules.assignment)) {
            _ if decided.score.is_some() => Ok(None),
            _ if awaits_grading.is_some() => awaits_grading.map_or(Ok(None), Err),
            (None, _) | (_, Some(0.0)) => Ok(None),
            (_, None) => Err(Hold::LatenessUnknown),
            _ if scale == Scale::LowerIsBetter => Err(Hold::LateCost),
            (Some(score), Some(percent)) => {
                Ok(Some(Penalty { percent, points: tidy(score * percent / 100.0) }))
            }
        };
        let earned = result.score.zip(outcome.ok()).map(|(score, penalty)| {
            penalty.map_or(score, |penalty| tidy(score - penalty.points).max(0.0))
        });
        Self {
            result,
            scale,
            lateness,
            measured,
            choice: None,
            penalty: outcome.ok().flatten(),
            work: work::of_result(result),
            hold: outcome.err(),
            grade: decided.apply(earned),
            decided,
        }
    }
}
