//! What a grade sheet says about one student's hand-in.

use super::moodle_words::{self as words, lists};
use crate::class::moment;
use crate::record::Moment;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub progress: Progress,
    /// In the sheet's own words.
    pub status: String,
    pub handed_in: Option<Moment>,
    /// That time as it is written, if it has no single reading.
    pub unread_time: Option<String>,
    /// The hand-in came after the student's due time or, if there was none, that time has passed.
    pub is_past_due: bool,
    pub seconds_late: Option<u64>,
    pub has_extension: bool,
    /// The student's own due time, if it can be read.
    pub due: Option<Moment>,
    /// There is one that cannot be read, or a date that may be one.
    pub has_unread_due: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// The sheet has no such column.
    #[default]
    Unstated,
    Nothing,
    Draft,
    Submitted,
    /// A new attempt was allowed, and the download holds none of the earlier ones.
    Reopened,
    /// It is stated in words that are not known.
    Unclear,
}

impl Standing {
    /// Only a time of hand-in is known, if the cell holds one.
    pub fn at(time: &str) -> Self {
        let (handed_in, unread_time) = moment::read_or_keep(time);
        Self { handed_in, unread_time, ..Self::default() }
    }

    /// A status is the progress, and then remarks after ` - `. In any language a remark with a date
    /// is an extension, and one with other numbers is a delay. `time` is the cell with the time of
    /// hand-in, which is `-` where there was none.
    pub fn in_moodle(status: &str, time: Option<&str>) -> Self {
        let mut parts = status.split(" - ");
        let progress = progress(parts.next().unwrap_or_default(), time);
        let mut standing =
            Self { progress, status: status.to_owned(), ..Self::at(time.unwrap_or_default()) };
        for remark in parts {
            if moment::looks_like_date(remark) {
                (standing.has_extension, standing.due) = (true, moment::parse(remark));
            } else if remark.contains(|c: char| c.is_ascii_digit()) {
                standing.is_past_due = true;
                standing.seconds_late = seconds(remark).filter(|_| progress != Progress::Nothing);
            }
        }
        standing.is_past_due |= status.split(' ').any(|word| word.eq_ignore_ascii_case("late"));
        standing.has_unread_due = standing.has_extension && standing.due.is_none();
        standing
    }

    pub fn in_sakai(time: &str, lateness: &str) -> Self {
        Self {
            progress: if time.is_empty() { Progress::Unstated } else { Progress::Submitted },
            status: lateness.to_owned(),
            is_past_due: lateness.eq_ignore_ascii_case("late"),
            ..Self::at(time)
        }
    }

    /// Blackboard writes it in the cell for the grade.
    pub fn in_blackboard(grade: &str, time: &str) -> Self {
        let progress = match grade.to_lowercase() {
            it if it.starts_with("needs grading") || it.starts_with("needs marking") => {
                Progress::Submitted
            }
            it if it.starts_with("in progress") => Progress::Draft,
            _ => return Self::at(time),
        };
        Self { progress, status: grade.to_owned(), ..Self::at(time) }
    }
}

/// `None` unless the label is one of those that are known.
pub fn named_progress(status: &str) -> Option<Progress> {
    let label = status.split(" - ").next().unwrap_or_default().to_lowercase();
    if lists(words::NO_SUBMISSION, &label) {
        Some(Progress::Nothing)
    } else if lists(words::REOPENED, &label) {
        Some(Progress::Reopened)
    } else if label.starts_with("draft") {
        Some(Progress::Draft)
    } else {
        words::SUBMITTED.split('|').any(|it| label.starts_with(it)).then_some(Progress::Submitted)
    }
}

fn progress(label: &str, time: Option<&str>) -> Progress {
    named_progress(label).unwrap_or(match time {
        // Every language says `Draft (not submitted)` with the brackets.
        _ if label.contains(['(', '（']) => Progress::Draft,
        Some("-") => Progress::Nothing,
        None | Some("") if label.is_empty() => Progress::Unstated,
        _ => Progress::Unclear,
    })
}

/// In `2 days 3 hours late`. `None` unless the unit of every number is known.
fn seconds(remark: &str) -> Option<u64> {
    let tokens = moment::tokens(remark);
    let amounts =
        tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.parse().ok()?)));
    let mut total: u64 = 0;
    for (at, amount) in amounts {
        let unit = tokens.get(at + 1)?;
        let (_, seconds) = words::UNITS.iter().find(|(names, _)| lists(names, unit))?;
        total = total.checked_add(seconds.checked_mul(amount)?)?;
    }
    Some(total).filter(|&it| it > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delay_is_read_only_where_its_units_are_known() {
        for (status, seconds) in [
            ("Submitted for grading - 1 day 2 hours late - Graded", Some(93_600)),
            ("Remis pour évaluation - En retard de 3 min 5 s", Some(185)),
            ("評定のために提出済み - 2 日 1 時間 遅く提出", Some(176_400)),
            ("Lähetetty arvioitavaksi - 2 päivää 5 min myöhässä", None),
        ] {
            let standing = Standing::in_moodle(status, None);
            assert_eq!((standing.is_past_due, standing.seconds_late), (true, seconds), "{status}");
        }
    }

    #[test]
    fn an_extension_counts_even_where_it_cannot_be_read() {
        let time = Some("Monday, 9 March 2026, 9:04 PM");
        let known = Standing::in_moodle("Submitted - Until: Friday, 13 March 2026, 9:00 AM", time);
        assert!(known.handed_in.is_some() && known.handed_in < known.due && !known.is_past_due);
        let unknown = Standing::in_moodle("Submitted - 13 Ventôse 2026, 09:00", time);
        assert_eq!((unknown.has_unread_due, unknown.due), (true, None));
    }
}
