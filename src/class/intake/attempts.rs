//! The attempts that files' names tell of. Until the rules choose, the newest counts.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::{Bundle, Item};
use crate::class::moment;
use crate::record::{self, Moment};

pub const NEWEST_WAS_USED: &str = "the newest of several attempts was used";
pub const IS_EARLIER: &str = "is from an earlier attempt";

/// Later attempts sort last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attempt {
    Number(u64),
    Day(jiff::civil::Date),
    At(Moment),
    /// One file's upload. The files that it does not replace still count.
    Upload {
        is_late: bool,
        copy: u32,
    },
}

impl Attempt {
    /// `2`, `v2`, a date, or a date with its time.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.starts_with(char::is_alphanumeric) || !text.ends_with(char::is_alphanumeric) {
            return None;
        }
        let number = text.trim_start_matches(|c: char| c.is_ascii_alphabetic()).parse().ok();
        let day = || text.parse().ok().filter(|_| text.len() == "2026-03-09".len());
        (moment::parse(text).map(Self::At))
            .or(number.map(Self::Number))
            .or_else(|| day().map(Self::Day))
    }

    pub fn to_record(self) -> record::Attempt {
        record::Attempt {
            name: format!("attempt {self}"),
            handed_in: if let Self::At(time) = self { Some(time) } else { None },
            unread_time: matches!(self, Self::Day(_)).then(|| self.to_string()),
            has_no_late_mark: matches!(self, Self::Upload { is_late: false, .. }),
            ..record::Attempt::default()
        }
    }
}

pub fn is_earlier(item: &Item) -> bool {
    item.obstacle.as_deref() == Some(IS_EARLIER)
}

/// The files that `attempt` consists of.
pub fn files_of<'a>(attempt: Attempt, items: &[&'a Item]) -> Vec<&'a Item> {
    if !matches!(attempt, Attempt::Upload { .. }) {
        return items.iter().copied().filter(|it| it.attempt == Some(attempt)).collect();
    }
    let mut newest = BTreeMap::new();
    for &item in items.iter().filter(|it| it.attempt <= Some(attempt)) {
        // Each member of a team has a folder.
        let key = (item.shown.rsplit_once('/').map(|it| it.0), &item.name);
        let own: &mut &Item = newest.entry(key).or_insert(item);
        *own = if item.attempt > own.attempt { item } else { own };
    }
    newest.into_values().collect()
}

/// As it would be if its attempt were the newest.
pub fn restored(item: &Item) -> Item {
    let mut own = item.clone();
    if is_earlier(item) {
        (own.obstacle, own.is_set_aside) = (None, false);
    }
    own
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Day(day) => day.fmt(f),
            Self::At(Moment::Local(time)) => time.strftime("%F %T").fmt(f),
            Self::At(time) => time.fmt(f),
            Self::Upload { is_late, copy } => {
                write!(f, "{copy}{}", if *is_late { " (late)" } else { "" })
            }
        }
    }
}

/// Sets the files of earlier attempts aside. Where the names tell the problem, each problem has
/// attempts of its own.
pub fn keep_newest(bundle: &mut Bundle) {
    let mut newest = HashMap::new();
    for item in &bundle.items {
        let attempt = newest.entry(item.problem).or_insert(item.attempt);
        *attempt = item.attempt.max(*attempt);
    }
    let student = &mut bundle.owner.student;
    for item in &mut bundle.items {
        match newest[&item.problem] {
            Some(Attempt::Upload { .. }) => {}
            Some(newest) if item.attempt != Some(newest) => {
                let note = format!("{NEWEST_WAS_USED}: {newest}");
                if !student.notes.contains(&note) {
                    student.notes.push(note);
                }
                item.set_aside(IS_EARLIER);
            }
            Some(Attempt::At(time)) => student.handed_in = student.handed_in.max(Some(time)),
            Some(Attempt::Day(day)) => student.unread_time = Some(day.to_string()),
            _ => {}
        }
    }
}
