//! Knows a Moodle grading worksheet by its structure, which is the same in every language:
//!
//! ```text
//! Participant 11, [name, other ids], status, [own dates], [group], [marker], grade, maximum, ...,
//! time of hand-in, [typed text], time of grading, [feedback]
//! ```

use super::columns::titled;
use super::has_digit;
use super::moodle_words::{self as words, lists};
use super::standing::{Standing, named_progress};
use crate::base::sheet::{MOST_TITLE_ROWS, Row, number};
use crate::class::moment;
use crate::record::Moment;

const FEWEST_COLUMNS: usize = 5;

/// Which column holds what.
pub struct Worksheet {
    /// The first student's row.
    pub start: usize,
    pub identifier: usize,
    pub grade: Option<usize>,
    pub status: Option<usize>,
    pub comment: Option<usize>,
    handed_in: Option<usize>,
    /// Where some students have dates of their own: each such column, and its earliest time.
    own_dates: Vec<(usize, Option<Moment>)>,
    due: Option<usize>,
}

/// The word and the number in `Participant 4711`. Many languages put no space between them.
pub fn participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_word = word.contains(char::is_alphabetic) && !has_digit(word);
    (is_word && word.len() < cell.len()).then(|| (word, &cell[word.len()..]))
}

impl Worksheet {
    pub fn find(rows: &[Row]) -> Option<Self> {
        let mut top = rows.iter().take(MOST_TITLE_ROWS);
        let titled_identifier = top.find_map(|row| titled(Some(row), "identifier").pop());
        let is_identifier =
            |cell| participant(cell).is_some_and(|it| lists(words::PARTICIPANT, it.0));
        let identifier =
            titled_identifier.or(rows.last()?.values().position(is_identifier)).unwrap_or(0);
        let word_of = |row| participant(Row::get(row, identifier)).map(|(word, _)| word);
        let is_student = |row| {
            word_of(row).is_some() && Row::values(row).filter(|it| !it.is_empty()).count() > 1
        };
        // A title above the header may end in a number too.
        let word = rows.iter().rev().find_map(word_of)?;
        let is_first = |&it: &usize| is_student(&rows[it]) && word_of(&rows[it]) == Some(word);
        let start = (1..rows.len().min(MOST_TITLE_ROWS)).find(is_first)?;
        let header = Some(&rows[start - 1]);
        let students: Vec<_> = rows[start..].iter().filter(|row| word_of(row).is_some()).collect();
        if students.iter().any(|row| word_of(row) != Some(word)) {
            return None;
        }
        let table = Table { width: rows[start - 1].cells.len(), students };
        let find = |titles| titled(header, titles).first().copied();
        let dates: Vec<_> = (0..table.width).filter(|&it| table.holds_dates(it)).collect();
        let by_structure = (identifier + 1..table.width).rev().find(|&it| table.holds_grades(it));

        let is_wide = table.width >= FEWEST_COLUMNS;
        let is_worksheet = if lists(words::PARTICIPANT, word) {
            is_wide || titled_identifier.is_some() || by_structure.is_some()
        } else {
            // A list of logins such as `s01` may have a column of maxima too.
            let is_phrase = !word.is_ascii()
                || word.ends_with(' ')
                || word.len() > 4 && word.starts_with(char::is_uppercase);
            is_wide && by_structure.is_some() && (is_phrase || word.len() > 4 && dates.len() > 1)
        };
        if !is_worksheet {
            return None;
        }

        let grade = find("grade").or(by_structure);
        let (own_dates, times): (Vec<_>, Vec<_>) =
            dates.iter().partition(|&&it| grade.is_some_and(|grade| it < grade));
        let is_of_submission = |&column: &usize| {
            let title = rows[start - 1].get(column).trim_end_matches([')', '）']);
            title.rsplit_once(['(', '（']).is_some_and(|(_, it)| lists(words::OF_SUBMISSION, it))
        };
        let handed_in = (0..table.width).find(is_of_submission);
        let handed_in = handed_in.or(times.first().copied().filter(|_| times.len() == 2));
        let graded = times.last().filter(|&&it| Some(it) != handed_in);
        let comment = graded.map(|it| it + 1).filter(|&it| it + 1 == table.width);
        let is_english = find("grade").is_some() && titled_identifier.is_some();
        let before_grade =
            (identifier + 1..grade.unwrap_or(table.width)).filter(|it| !dates.contains(it));
        let earliest = |column| table.cells(column).filter_map(moment::parse).min();
        Some(Self {
            start,
            identifier,
            grade,
            status: find("status").or_else(|| table.status(before_grade)),
            comment: find("feedbackcomments").or(comment.filter(|_| !is_english)),
            handed_in,
            own_dates: own_dates.into_iter().map(|it| (it, earliest(it))).collect(),
            due: find("duedate"),
        })
    }

    pub fn standing(&self, row: &Row) -> Standing {
        // An editor may have lengthened the dashes.
        let status = self.status.map_or("", |it| row.get(it)).replace(['–', '—'], "-");
        let mut standing = Standing::in_moodle(&status, self.handed_in.map(|it| row.get(it)));
        for &(column, earliest) in &self.own_dates {
            let own = moment::parse(row.get(column));
            let is_unread = own.is_none() && has_digit(row.get(column));
            if standing.has_extension || own <= earliest && !is_unread {
                continue;
            }
            if Some(column) == self.due && !is_unread {
                (standing.has_extension, standing.due) = (true, own);
            } else if self.due.is_none_or(|due| due == column) {
                // It may be a later due time, from which the stated lateness was measured.
                standing.has_unread_due = true;
            }
        }
        standing
    }
}

struct Table<'a> {
    width: usize,
    students: Vec<&'a Row>,
}

impl Table<'_> {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.students.iter().map(move |row| row.get(column))
    }

    /// A status may end in a date too, but after a ` - `.
    fn holds_dates(&self, column: usize) -> bool {
        let is_date = |cell: &str| {
            moment::looks_like_date(cell) && cell.contains([' ', 'T']) && !cell.contains(" - ")
        };
        self.cells(column).all(|cell| ["", "-"].contains(&cell) || is_date(cell))
            && self.cells(column).any(|cell| !cell.is_empty())
    }

    /// The grades are numbers or empty, and the next column has the same maximum in every row.
    fn holds_grades(&self, column: usize) -> bool {
        let value = |cell: &str| number(cell, ".,").ok();
        let maximum = self.cells(column + 1).next().and_then(value).filter(|&it| it > 0.0);
        maximum.is_some()
            && self.cells(column + 1).all(|cell| value(cell) == maximum)
            && self.cells(column).all(|cell| cell.is_empty() || value(cell).is_some())
    }

    /// The column with known labels, or else with remarks, or with a draft's brackets, or the last.
    fn status(&self, columns: impl Iterator<Item = usize>) -> Option<usize> {
        let any = |column, test: fn(&str) -> bool| self.cells(column).any(test);
        let likeness = |&column: &usize| {
            let is_known = any(column, |it| named_progress(it).is_some());
            (is_known, any(column, |it| it.contains(" - ")), any(column, |it| it.contains('(')))
        };
        let filled = columns.filter(|&it| !any(it, |cell| cell.is_empty() || cell.contains('@')));
        // The second column holds the names, unless marking is blind.
        filled.filter(|it| *it > 1 || likeness(it).0).max_by_key(likeness)
    }
}
