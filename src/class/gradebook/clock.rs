//! How long after a deadline a time is. A late day ends at the deadline's time on the clock, so the
//! day on which the clocks change has 23 or 25 hours.

use std::sync::LazyLock;

use jiff::tz::{self, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::Assignment;
use crate::record::Moment;

/// No zone changes its clocks by more.
const LARGEST_CHANGE: SignedDuration = SignedDuration::from_hours(1);

static ZONES: LazyLock<Vec<TimeZone>> = LazyLock::new(|| {
    tz::db().available().filter_map(|name| TimeZone::get(name.as_str()).ok()).collect()
});

#[derive(Clone, Copy)]
pub struct Delay {
    pub elapsed: SignedDuration,
    pub on_the_clock: SignedDuration,
}

impl Delay {
    pub fn of_length(length: SignedDuration) -> Self {
        Self { elapsed: length, on_the_clock: length }
    }

    /// Two for a time in the hour that the clocks repeat. None if only one of the times has a zone.
    pub fn between(due: Moment, time: Moment, assignment: &Assignment) -> Vec<Self> {
        if let (Moment::Local(due), Moment::Local(time), None) = (due, time, &assignment.time_zone)
        {
            return vec![Self::of_length(time.duration_since(due))];
        }
        let offset = assignment.due.and_then(Moment::offset).or(due.offset());
        let Some(zone) = assignment.time_zone.clone().or(offset.map(TimeZone::fixed)) else {
            return Vec::new();
        };
        let Some(&deadline) = instants(due, &zone).last() else { return Vec::new() };
        let each = instants(time, &zone).into_iter().map(|instant| {
            let changed = across_change(due, time).filter(|_| assignment.time_zone.is_none());
            let in_zone = zone.to_datetime(instant).duration_since(zone.to_datetime(deadline));
            Self {
                elapsed: instant.duration_since(deadline),
                on_the_clock: changed.unwrap_or(in_zone),
            }
        });
        each.collect()
    }
}

fn instants(time: Moment, zone: &TimeZone) -> Vec<Timestamp> {
    match time {
        Moment::Exact(instant, _) => vec![instant],
        Moment::Local(clock) => {
            let both = || zone.to_ambiguous_timestamp(clock);
            [both().earlier(), both().later()].into_iter().flatten().collect()
        }
    }
}

/// The delay by the times' own clocks, if their offsets differ because the clocks changed in between.
/// Otherwise the hand-in's is just a clock in another place.
fn across_change(due: Moment, time: Moment) -> Option<SignedDuration> {
    let (Moment::Exact(due, Some(before)), Moment::Exact(time, Some(after))) = (due, time) else {
        return None;
    };
    let has = |zone: &TimeZone, instant, offset: Offset| zone.to_offset(instant) == offset;
    let has_changed = time > due
        && before != after
        && after.duration_since(before).abs() <= LARGEST_CHANGE
        && ZONES.iter().any(|zone| has(zone, due, before) && has(zone, time, after));
    has_changed.then(|| after.to_datetime(time).duration_since(before.to_datetime(due)))
}
