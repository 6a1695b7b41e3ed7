//! How late a hand-in is, and what that costs.

use jiff::SignedDuration;

use super::clock::Delay;
use super::{Assignment, AttemptRule};
use crate::class::moment;
use crate::record::{Attempt, Moment, Student};

const SECONDS_IN_A_DAY: u64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lateness {
    OnTime,
    /// At least one.
    Days(u32),
    /// So many days that it scores nothing.
    PastCutoff(u32),
    /// Marked as late, with nothing to say by how much.
    ByUnknownAmount,
    Undecidable(Doubt),
}

/// Why it is not known whether work is late.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// Its time has a zone and its due time has none, so the two cannot be compared.
    NoZone,
    /// Its time cannot be read, or has meanings that differ in lateness.
    UnclearTime,
    /// Other work has a time, and this has none.
    NoTime,
}

/// All that decides how late one student's work is, except for `days_late`.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    pub assignment: &'a Assignment,
    pub student: &'a Student,
    /// The `due` of a decision.
    pub granted: Option<Moment>,
    /// Whether work with no time is in doubt.
    pub expects_time: bool,
}

impl Deadline<'_> {
    /// That of the time that the download or the roster gives.
    pub fn lateness(self) -> Lateness {
        self.of_written(self.student.handed_in, self.student.unread_time.as_deref())
    }

    pub fn of(self, attempt: &Attempt) -> Lateness {
        match (attempt.handed_in, attempt.unread_time.as_deref()) {
            (None, None) if attempt.has_no_late_mark && self.student.late => Lateness::OnTime,
            (time, written) => self.of_written(time, written),
        }
    }

    pub fn of_time(self, time: Moment) -> Lateness {
        self.of_written(Some(time), None)
    }

    fn of_written(self, handed_in: Option<Moment>, unread_time: Option<&str>) -> Lateness {
        match (handed_in, unread_time) {
            (Some(time), _) => self.of_readings(Some(&[time])),
            (None, Some(written)) => self.of_readings(Some(&moment::readings(written))),
            (None, None) => self.of_readings(None),
        }
    }

    /// The teacher's own due time outranks what the LMS says, and an extension only ever helps.
    fn of_readings(self, readings: Option<&[Moment]>) -> Lateness {
        let Self { assignment, student, granted, .. } = self;
        let stated = match student.seconds_late {
            Some(seconds) => {
                let length = SignedDuration::from_secs(seconds.try_into().unwrap_or(i64::MAX));
                Lateness::of_delay(Delay::of_length(length), assignment)
            }
            None if student.late => Lateness::ByUnknownAmount,
            None => Lateness::OnTime,
        };
        let Some(readings) = readings else {
            let is_extended = student.extension.is_some() || student.has_unread_extension;
            let may_have_later_due = granted.is_some() || is_extended && assignment.due.is_some();
            return match stated {
                Lateness::OnTime if student.seconds_late.is_some() => stated,
                Lateness::OnTime if self.expects_time => Lateness::Undecidable(Doubt::NoTime),
                // What is stated was measured from the LMS's due time.
                _ if stated.is_late() && may_have_later_due => Lateness::ByUnknownAmount,
                _ => stated,
            };
        };
        let after = |due: Moment| {
            let delays = readings.iter().flat_map(|&time| Delay::between(due, time, assignment));
            let each: Vec<_> = delays.map(|it| Lateness::of_delay(it, assignment)).collect();
            match each.first() {
                Some(&first) if each.iter().all(|&it| it == first) => first,
                None if !readings.is_empty() => Lateness::Undecidable(Doubt::NoZone),
                _ => Lateness::Undecidable(Doubt::UnclearTime),
            }
        };
        let by_class = match (assignment.due.or(student.due).map(after), student.due) {
            // A due time with no zone says less than the LMS's own.
            (Some(Lateness::Undecidable(Doubt::NoZone)), Some(due)) => after(due),
            (measured, _) => measured.unwrap_or(stated),
        };
        // The LMS measures from the extension, so its word serves where a time cannot be read.
        let by_extension = match student.extension.map(after) {
            Some(Lateness::Undecidable(_)) => Some(stated),
            measured => measured.or(student.has_unread_extension.then_some(stated)),
        };
        let by_lms = match by_extension {
            Some(own) if assignment.due.or(student.due).is_none() => own,
            own => own.map_or(by_class, |own| by_class.or_less(own)),
        };
        match granted.map(after) {
            Some(own) if by_lms == Lateness::ByUnknownAmount => own,
            own => own.map_or(by_lms, |own| by_lms.or_less(own)),
        }
    }
}

fn days_begun(length: SignedDuration) -> u32 {
    let seconds = length.as_secs().max(0).unsigned_abs() + u64::from(length.subsec_nanos() > 0);
    seconds.div_ceil(SECONDS_IN_A_DAY).try_into().unwrap_or(u32::MAX)
}

impl Assignment {
    /// The most days that work can be late and still score.
    pub fn last_late_day(&self) -> Option<u32> {
        self.late.cutoff.map(days_begun)
    }
}

impl Lateness {
    pub(super) fn of_days(days: u32, assignment: &Assignment) -> Self {
        match days {
            0 => Self::OnTime,
            _ if assignment.last_late_day().is_some_and(|it| days > it) => Self::PastCutoff(days),
            _ => Self::Days(days),
        }
    }

    fn of_delay(delay: Delay, assignment: &Assignment) -> Self {
        let (rule, days) = (assignment.late, days_begun(delay.on_the_clock).max(1));
        match rule.cutoff {
            _ if delay.elapsed <= rule.grace => Self::OnTime,
            Some(cutoff) if cutoff.is_zero() || delay.on_the_clock > cutoff => {
                Self::PastCutoff(days)
            }
            _ => Self::Days(days),
        }
    }

    /// By whichever of two due times is the later.
    fn or_less(self, other: Self) -> Self {
        let rank = |it: Self| match it {
            Self::OnTime => (0, 0),
            // The one that is not known may be the lesser.
            Self::Undecidable(_) | Self::ByUnknownAmount => (1, 0),
            Self::Days(days) => (2, days),
            Self::PastCutoff(days) => (3, days),
        };
        if rank(other) < rank(self) { other } else { self }
    }

    /// Free days do not move the cutoff.
    pub(super) fn less(self, free_days: u32) -> Self {
        match self {
            Self::Days(days) if days > free_days => Self::Days(days - free_days),
            Self::Days(_) => Self::OnTime,
            other => other,
        }
    }

    pub fn is_late(self) -> bool {
        !matches!(self, Self::OnTime | Self::Undecidable(_))
    }

    /// `None` where that is not known.
    pub fn days(self) -> Option<u32> {
        match self {
            Self::OnTime => Some(0),
            Self::Days(days) | Self::PastCutoff(days) => Some(days),
            Self::ByUnknownAmount | Self::Undecidable(_) => None,
        }
    }

    /// The percentage that it costs, if that is known.
    pub fn percent(self, assignment: &Assignment) -> Option<f64> {
        let rule = assignment.late;
        let of_days = |days| Self::of_days(days, assignment).percent(assignment);
        match self {
            Self::Undecidable(_) if assignment.attempt == AttemptRule::OnTime => None,
            _ if !rule.has_penalty() => Some(0.0),
            Self::OnTime => Some(0.0),
            Self::Days(days) => {
                let percent = f64::from(days) * rule.percent_per_day;
                Some(percent.min(rule.most_percent.unwrap_or(100.0)))
            }
            Self::PastCutoff(_) => Some(100.0),
            // Under a flat penalty, the amount does not matter.
            Self::ByUnknownAmount if rule.grace.is_zero() && of_days(1) == of_days(u32::MAX) => {
                of_days(1)
            }
            Self::ByUnknownAmount | Self::Undecidable(_) => None,
        }
    }
}
