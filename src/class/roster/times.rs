//! Finds a roster's column with the times of hand-in.

use super::columns::Columns;
use crate::base::sheet::{key, number};
use crate::class::moment;
use crate::record::Lms;

/// Parts of titles, in lower case and without spaces.
const OF_HAND_IN: &str =
    "submi handed handin turnedin abgabe abgegeben entrega remis 제출 提交 提出";
const OF_TIME: &str = "time date";
const OF_OTHER_EVENTS: &str = "due deadline exten until cutoff access login seen enrol regist \
    birth dob grad start open accept join creat frist fällig";
const FEWEST_DAYS: f64 = 36_500.0;

fn mentions(title: &str, parts: &str) -> bool {
    parts.split(' ').any(|part| title.contains(part))
}

impl Columns<'_> {
    /// Those whose titles speak of a hand-in. In a teacher's own list without one, any that holds
    /// times and is not titled for something else.
    pub(super) fn time_columns(&self) -> Vec<usize> {
        if matches!(self.lms, Some(Lms::Moodle | Lms::Sakai)) {
            return Vec::new();
        }
        let title = |column: usize| key(self.header.map_or("", |header| header.get(column)));
        let cells = |column: usize| self.body.iter().map(move |row| row.get(column));
        let is_time = |cell: &str| cell.contains(':') && moment::looks_like_date(cell);
        let width = self.body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let possible = || (0..width).filter(|&it| !mentions(&title(it), OF_OTHER_EVENTS));
        let titled = possible().filter(|&it| {
            let (title, is_date) = (title(it), |cell| !moment::readings(cell).is_empty());
            let names_a_time = mentions(&title, OF_TIME) && !title.contains("ontime");
            // A spreadsheet may show a date as its count of days.
            let is_count = |cell| number(cell, ".,").is_ok_and(|it| it > FEWEST_DAYS);
            let names_an_id = ["id", "no", "number"].iter().any(|it| title.ends_with(it));
            mentions(&title, OF_HAND_IN)
                && cells(it).any(|cell| {
                    names_a_time && super::has_digit(cell)
                        || is_time(cell)
                        || is_date(cell)
                        || !names_an_id && is_count(cell)
                })
        });
        let titled: Vec<_> = titled.collect();
        if !titled.is_empty() || self.lms.is_some() {
            return titled;
        }
        possible().filter(|&it| cells(it).any(is_time)).collect()
    }
}
