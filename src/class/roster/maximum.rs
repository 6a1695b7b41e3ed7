//! What a perfect total is worth in a roster.

use anyhow::{anyhow, bail, ensure};

use super::columns::{Columns, GRADE_TITLES};
use super::grade_item::GradeItem;
use crate::base::sheet::{self, NumberError, Row, is_number, key};
use crate::compile::sources::member::is_among;
use crate::record::Lms;

const MAXIMUM_TITLES: &str = "max maximum outof maxgrade maximumgrade maxpoints maximumpoints \
    maxscore maximumscore maxmark maxmarks pointspossible";
const UNITS: &str = " points pts marks";

/// `Grade` and `20` from `Grade (out of 20)`, `Grade /20`, `Grade [max 20]` or `Grade (20 points)`.
/// A bare number in brackets counts only after a word for a grade, as it may be a year.
pub fn in_title(title: &str) -> Option<(String, String)> {
    let lower = title.to_lowercase().replace("(%)", "/100");
    let is_figure = |c: char| c.is_ascii_digit() || ".,".contains(c);
    let (start, unit) = lower.split_at(lower.rfind(|c: char| c.is_ascii_digit())? + 1);
    let words = start.trim_end_matches(is_figure);
    let (figure, words) = (&start[words.len()..], words.trim_end_matches([' ', ':', '.']));
    let after_word = ["out of", "maximum", "max", "/"].iter().find_map(|it| words.strip_suffix(it));
    let in_brackets = words.strip_suffix(['(', '[']);
    let in_brackets =
        in_brackets.filter(|it| is_among(GRADE_TITLES, &key(it)) || !key(unit).is_empty());
    // `9/3` is a date.
    let name = after_word.filter(|it| !it.ends_with(char::is_numeric)).or(in_brackets)?;
    UNITS.split(' ').any(|it| it == key(unit)).then(|| (key(name), figure.to_owned()))
}

impl Columns<'_> {
    /// In a list of the teacher's own, a column or a title may state it.
    fn own_maximum(&self, row: &Row, grade: usize) -> Option<(u64, String)> {
        let column = self.find(MAXIMUM_TITLES).into_iter().min_by_key(|it| it.abs_diff(grade + 1));
        let in_column = column.and_then(|column| {
            let mut rows = [row].into_iter().chain(self.body);
            rows.find(|it| !it.get(column).is_empty()).map(|it| (it.line, it.get(column).into()))
        });
        let own_title = self.header.map(|header| (header.line, header.get(grade)));
        let above = self.titles.iter().flat_map(|it| it.values().map(|title| (it.line, title)));
        let mut titles = own_title.into_iter().chain(above);
        in_column.or_else(|| titles.find_map(|(line, title)| Some((line, in_title(title)?.1))))
    }

    /// What a perfect total is worth in `row`, and how that is written.
    pub fn maximum(
        &self,
        row: &Row,
        grade: usize,
        decimal_marks: &str,
    ) -> anyhow::Result<Option<(f64, String)>> {
        let (line, written) = match (self.lms, self.header) {
            // In any language, it follows the grade.
            (Some(Lms::Moodle), _) => {
                (row.line, row.get(self.titled_or("maximumgrade", grade + 1)).to_owned())
            }
            (Some(Lms::Canvas), _) => {
                // In any language, it is the row with a figure and no id.
                let mut above = self.body.iter().take_while(|row| row.get(self.ids[0]).is_empty());
                let is_named = |row: &&Row| key(row.get(0)) == "pointspossible";
                let maxima = (above.find(|row| is_number(row.get(grade))))
                    .or_else(|| self.body.iter().find(is_named))
                    .ok_or_else(|| {
                        anyhow!("it has no Points Possible row; export the gradebook again")
                    })?;
                (maxima.line, maxima.get(grade).to_owned())
            }
            (Some(Lms::Blackboard | Lms::Brightspace), Some(header)) => {
                let Some(item) = GradeItem::of(header.get(grade)) else { return Ok(None) };
                ensure!(
                    item.takes_points,
                    "the column {} does not take points. Set its primary display to Score, and \
                     download the file again",
                    item.name
                );
                let Some(maximum) = item.maximum else { return Ok(None) };
                (header.line, maximum)
            }
            _ => match self.own_maximum(row, grade).filter(|_| self.lms.is_none()) {
                Some(stated) => stated,
                None => return Ok(None),
            },
        };
        let decimal_marks = match self.lms {
            // Moodle never sets off thousands, and Blackboard does so in each language's own way.
            Some(Lms::Moodle) => ".,",
            Some(Lms::Blackboard) => "",
            _ => decimal_marks,
        };
        let advice = match sheet::number(&written, decimal_marks) {
            Ok(maximum) if maximum > 0.0 => return Ok(Some((maximum, written))),
            Err(error @ NumberError::Ambiguous) => format!(", which {error}"),
            _ => ". Make the assignment worth some points and download the file again, or check \
                  --grade-column"
                .to_owned(),
        };
        bail!("line {line} gives `{written}` as the maximum grade{advice}")
    }
}
