//! The teacher's roster, kept so that `upload.csv` can be written from the record alone.

use crate::base::order::Order;
use serde::{Deserialize, Serialize};

/// A learning management system whose downloads and grade sheets are known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lms {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
    Sakai,
    Ilias,
}

impl Lms {
    pub fn name(self) -> &'static str {
        match self {
            Self::Moodle => "Moodle",
            Self::Canvas => "Canvas",
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
            Self::Sakai => "Sakai",
            Self::Ilias => "ILIAS",
        }
    }
}

/// A roster as it was given, cut where the grades go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RosterSheet {
    /// `None` for a teacher's own list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lms: Option<Lms>,
    /// Whether a grade may exceed its maximum.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_extra_credit: bool,
    /// The students' folders that ILIAS wants to see beside the sheet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    /// The name of the encoding to write it in.
    pub encoding: String,
    pub has_byte_order_mark: bool,
    /// In the file's order.
    pub cells: Vec<GradeCell>,
    /// The text after the last cell.
    pub end: String,
    /// A Moodle worksheet's cells for feedback. They lie within the text around the grade cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<CommentCell>,
}

/// One cell to fill in, with all the text that comes before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GradeCell {
    pub text_before: String,
    /// As it stood in the file, quotes and all. It stays where there is no grade to give.
    pub original: String,
    pub student: String,
    /// What a perfect total is scaled to; `None` leaves the total as it is.
    pub maximum: Option<f64>,
    pub decimal_comma: bool,
    /// Whether a grade is written in quotes.
    pub quoted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommentCell {
    pub student: String,
    /// The comment that is there already, without its quotes.
    pub text: String,
    /// The cell's first byte in the sheet's text, and the byte after its last.
    pub start: usize,
    pub end: usize,
}

impl RosterSheet {
    /// The sheet's text with its cells replaced; `None` leaves a cell as it was. A grade is written
    /// as it is given, and a comment is put in quotes.
    pub fn fill(
        &self,
        grade: impl Fn(&GradeCell) -> Option<String>,
        comment: impl Fn(&CommentCell) -> Option<String>,
    ) -> String {
        let (mut whole, mut edits) = (String::new(), Vec::new());
        for cell in &self.cells {
            whole += &cell.text_before;
            let span = whole.len()..whole.len() + cell.original.len();
            whole += &cell.original;
            edits.extend(grade(cell).map(|text| (span, text)));
        }
        whole += &self.end;
        for cell in &self.comments {
            let quoted = comment(cell).map(|text| format!("\"{}\"", text.replace('"', "\"\"")));
            edits.extend(quoted.map(|text| (cell.start..cell.end, text)));
        }
        edits.order_by_key(|(span, _)| span.start);
        let (mut filled, mut copied) = (String::new(), 0);
        for (span, text) in edits {
            // In a record that someone edited, a comment's place may be no place in the text.
            let (Some(before), Some(_)) = (whole.get(copied..span.start), whole.get(span.clone()))
            else {
                continue;
            };
            filled.extend([before, &text]);
            copied = span.end;
        }
        filled + &whole[copied..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_may_stand_on_either_side_of_its_grade() {
        let cell = |before: &str| GradeCell { text_before: before.into(), ..GradeCell::default() };
        let at = |start, end| CommentCell { start, end, ..CommentCell::default() };
        let sheet = RosterSheet {
            cells: vec![cell("a,old,"), cell("\nb,")],
            end: ",\n".into(),
            comments: vec![at(2, 5), at(10, 10), at(11, 99)],
            ..RosterSheet::default()
        };
        let filled = sheet.fill(|_| Some("7.5".into()), |_| Some("\"x\"".into()));
        assert_eq!(filled, "a,\"\"\"x\"\"\",7.5\nb,7.5,\"\"\"x\"\"\"\n");
    }
}
