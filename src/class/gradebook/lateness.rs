//! How late a hand-in is.

use jiff::SignedDuration;

use super::Assignment;
use crate::record::{Moment, Student};

const SECONDS_IN_A_DAY: u64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lateness {
    OnTime,
    /// At least one.
    Days(u32),
    /// Marked as late, with nothing to say by how much.
    ByUnknownAmount,
    /// Its time has a zone and its due time has none, so the two cannot be compared.
    Undecidable,
}

impl Lateness {
    pub(super) fn of_days(days: u32) -> Self {
        if days == 0 { Self::OnTime } else { Self::Days(days) }
    }

    /// The teacher's own due time outranks what the LMS says.
    pub fn of(student: &Student, assignment: &Assignment) -> Self {
        let offset = assignment.due.and_then(|due| due.offset);
        let due = student.extension.or(assignment.due.map(|due| Moment::Local(due.clock)));
        let measured = student.handed_in.zip(due).map(|times| {
            let clock = |time| match time {
                Moment::Local(clock) => Some(clock),
                Moment::Exact(instant) => offset.map(|offset| offset.to_datetime(instant)),
            };
            match times {
                (Moment::Exact(time), Moment::Exact(due)) => Some(time.duration_since(due)),
                (time, due) => Some(clock(time)?.duration_since(clock(due)?)),
            }
        });
        let stated = student.seconds_late.map(|it| i64::try_from(it).unwrap_or(i64::MAX));
        match measured.flatten().or(stated.map(SignedDuration::from_secs)) {
            Some(delay) if delay <= assignment.late.grace => Self::OnTime,
            Some(delay) => {
                let seconds = delay.as_secs().unsigned_abs() + u64::from(delay.subsec_nanos() > 0);
                Self::of_days(seconds.div_ceil(SECONDS_IN_A_DAY).try_into().unwrap_or(u32::MAX))
            }
            None if student.late => Self::ByUnknownAmount,
            None if measured.is_some() => Self::Undecidable,
            None => Self::OnTime,
        }
    }

    pub fn is_late(self) -> bool {
        matches!(self, Self::Days(_) | Self::ByUnknownAmount)
    }

    /// `None` where that is not known.
    pub fn days(self) -> Option<u32> {
        match self {
            Self::OnTime => Some(0),
            Self::Days(days) => Some(days),
            Self::ByUnknownAmount | Self::Undecidable => None,
        }
    }

    /// The percentage that it costs, if that is known.
    pub fn percent(self, assignment: &Assignment) -> Option<f64> {
        let rate = assignment.late.percent_per_day;
        if rate == 0.0 { Some(0.0) } else { Some((f64::from(self.days()?) * rate).min(100.0)) }
    }
}
