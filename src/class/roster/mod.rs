//! Reads a plain list or the grade sheet of an LMS, and cuts it where the grades go.

mod columns;
mod entry;
mod grade_item;
mod maximum;
mod moodle_words;
mod standing;
mod times;
mod worksheet;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

use crate::base::sheet::{Row, Sheet, Table};
use crate::base::text;
use crate::record::{CommentCell, GradeCell, Lms, RosterSheet};
use columns::Columns;
pub use entry::Entry;
pub use standing::Progress;
pub use worksheet::participant;

const ADDED_TITLE: &str = "Grade";

#[derive(Default)]
pub struct Roster {
    pub path: PathBuf,
    /// `None` for a teacher's own list.
    pub lms: Option<Lms>,
    pub entries: Vec<Entry>,
    /// It has a cell for each entry.
    pub sheet: RosterSheet,
    /// The columns whose titles say that they name teams.
    pub team_columns: Vec<usize>,
    /// The columns that hold no id, name or grade.
    pub spare_columns: Vec<usize>,
    /// For each column of ids, the index of the entry with each id.
    by_id: Vec<HashMap<String, usize>>,
}

/// An id without letter case, full-width forms, or the zeros that a spreadsheet drops and adds.
pub fn loose_id(id: &str) -> String {
    let narrow: String = id.nfkc().collect();
    let id = narrow.strip_suffix(".0").unwrap_or(&narrow);
    let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { format!("0{}", id.trim_start_matches('0')) } else { text::folded(id) }
}

impl Roster {
    pub fn read(
        path: &Path,
        encoding: &'static Encoding,
        grade_column: Option<&str>,
    ) -> anyhow::Result<Self> {
        let roster = Sheet::read(path, encoding).and_then(|sheet| parse(&sheet, grade_column));
        let roster = roster.with_context(|| format!("cannot use the roster {}", path.display()))?;
        Ok(Self { path: path.to_owned(), ..roster })
    }

    /// The entry with exactly this id, in the best column that has it.
    pub fn with_id(&self, id: &str) -> Option<&Entry> {
        self.by_id.iter().find_map(|column| column.get(id)).map(|&it| &self.entries[it])
    }

    /// Like [`Self::with_id`], but not by the roster's own id.
    pub fn with_other_id(&self, id: &str) -> Option<&Entry> {
        self.by_id.iter().skip(1).find_map(|column| column.get(id)).map(|&it| &self.entries[it])
    }
}

/// Whether it is Moodle's word for a student under blind marking.
pub fn is_participant_word(word: &str) -> bool {
    moodle_words::lists(moodle_words::PARTICIPANT, word)
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

fn parse(sheet: &Sheet, grade_column: Option<&str>) -> anyhow::Result<Roster> {
    let header_width = |rows: &[Row]| columns::known_header(rows).map(|it| rows[it].cells.len());
    let Table { rows, delimiter, decimal_marks } = sheet.table(&header_width)?;
    let content = &sheet.text;
    let columns = Columns::of(&rows);
    if let Some(scale) = columns::sakai_scale(&rows) {
        ensure!(
            scale.starts_with("SCORE"),
            "the assignment is not graded in points but as {scale}. Give it points in Sakai, and \
             download the file again"
        );
    }
    let own_column = columns.grade(grade_column)?;
    let widths = columns.body.iter().chain(columns.header).map(|row| row.cells.len());
    let width = widths.max().unwrap_or(1);
    let grade = own_column.unwrap_or(width);
    let padding =
        |row: &Row| delimiter.to_string().repeat((grade + 1).saturating_sub(row.cells.len()));
    let comment = columns.worksheet.as_ref().and_then(|it| it.comment).filter(|&it| it != grade);
    // ILIAS imports only the rows that have a 1 here.
    let update =
        columns.find("update").pop().filter(|&it| columns.lms == Some(Lms::Ilias) && it < grade);

    let mut roster = Roster {
        lms: columns.lms,
        team_columns: columns.find(columns::TEAM_TITLES),
        spare_columns: Vec::from_iter((0..width).filter(|it| {
            let has_words =
                || columns.body.iter().any(|row| row.get(*it).contains(char::is_alphabetic));
            // A gradebook's other grades must not be taken for the numbers of teams.
            let may_name_teams =
                if columns.lms == Some(Lms::Moodle) { *it < grade } else { has_words() };
            may_name_teams
                && *it != grade
                && !columns.ids.contains(it)
                && !columns.names.contains(it)
                && !columns.times.contains(it)
        })),
        ..Roster::default()
    };
    roster.sheet.lms = columns.lms;
    // Moodle skips such a grade, and Brightspace refuses it unless the item allows it.
    roster.sheet.takes_extra_credit = !matches!(columns.lms, Some(Lms::Moodle | Lms::Brightspace));
    let added = added_cells(&columns, &roster.team_columns, grade);
    let kept = |range: Range<usize>| {
        let (mut text, mut from) = (String::new(), range.start);
        let later = &added[added.partition_point(|it| it.start < range.start)..];
        for cell in later.iter().take_while(|it| it.end <= range.end) {
            text += &content[from..cell.start];
            from = cell.end;
        }
        text + &content[from..range.end]
    };
    roster.sheet.encoding = sheet.encoding.name().to_owned();
    roster.sheet.has_byte_order_mark = sheet.has_byte_order_mark;
    let (mut before, mut copied, mut lines) = (String::new(), 0, HashMap::new());
    if let Some(header) = columns.header.filter(|_| own_column.is_none()) {
        copied = header.end();
        before = format!("{}{}{ADDED_TITLE}", kept(0..copied), padding(header));
    }
    for row in columns.body {
        let Some(entry) = Entry::of(row, &columns, grade)? else { continue };
        if let Some(first) = lines.insert(entry.id().to_owned(), row.line) {
            bail!("lines {first} and {} both have the id {}; remove one", row.line, entry.id());
        }
        if let Some(cell) = update.and_then(|it| row.cells.get(it)) {
            before = before + &kept(copied..cell.span.start) + "1";
            copied = cell.span.end;
        }
        let span = row.cells.get(grade).map_or(row.end()..row.end(), |cell| cell.span.clone());
        let (maximum, written) = columns.maximum(row, grade, decimal_marks)?.unzip();
        let mark = written.and_then(|it| it.chars().rfind(|c| ".,".contains(*c)));
        let decimal_comma = mark.map_or(delimiter == ';', |mark| mark == ',');
        let original = content[span.clone()].to_owned();
        roster.sheet.cells.push(GradeCell {
            text_before: std::mem::take(&mut before) + &kept(copied..span.start) + &padding(row),
            quoted: original.starts_with('"') || decimal_comma && delimiter == ',',
            original,
            student: entry.id().to_owned(),
            maximum,
            decimal_comma,
        });
        copied = span.end;
        // Nothing is added to a worksheet, so its cells keep their places.
        roster.sheet.comments.extend(comment.and_then(|it| row.cells.get(it)).map(|cell| {
            let (student, text) = (entry.id().to_owned(), cell.value.clone());
            CommentCell { student, text, start: cell.span.start, end: cell.span.end }
        }));
        roster.by_id.resize(entry.ids.len().max(roster.by_id.len()), HashMap::new());
        for (id, column) in entry.ids.iter().zip(&mut roster.by_id).filter(|it| !it.0.is_empty()) {
            column.entry(id.clone()).or_insert(roster.entries.len());
        }
        if columns.lms == Some(Lms::Ilias) {
            roster.sheet.folders.push(entry.ilias_folder(&columns));
        }
        roster.entries.push(entry);
    }
    ensure!(!roster.entries.is_empty(), "it lists no student. Put one id on each line");
    roster.sheet.end = kept(copied..content.len());
    Ok(roster)
}

/// The cells of the columns that a teacher added for the judge, each with the separator before it,
/// where the LMS would import such a column as a new assignment.
fn added_cells(columns: &Columns, teams: &[usize], grade: usize) -> Vec<Range<usize>> {
    let imports_any = matches!(columns.lms, Some(Lms::Canvas | Lms::Blackboard | Lms::Brightspace));
    let is_added = |column: &usize| {
        imports_any
            && *column != grade
            && (teams.contains(column) || columns.times.contains(column))
    };
    let of_rows = columns.header.into_iter().chain(columns.body).flat_map(|row| {
        let added = (1..row.cells.len()).filter(is_added);
        added.map(|it| row.cells[it - 1].span.end..row.cells[it].span.end)
    });
    of_rows.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ids(content: &str) -> Vec<String> {
        parse(&content.into(), None)
            .unwrap()
            .entries
            .iter()
            .map(|entry| entry.id().to_owned())
            .collect()
    }

    #[test]
    fn a_list_is_read_however_it_is_typed() {
        for content in [
            "s1\ns2",
            "s1\ns2\n---\n",
            "s1 Student One\ns2 Student Two\n",
            "Lab 2 roster\n\ns1\ns2\n",
            "Lab 2, spring\nName;Student ID\nOne, Student;s1\n;\nTwo, Student;s2\n",
            "Nr\tNom\tMatricule\r1\tOne\ts1\r2\tTwo\ts2\r",
            "sep=;\r\ns1;One, Student\r\ns2;Two, Student\r\n",
        ] {
            assert_eq!(ids(content), ["s1", "s2"], "{content:?}");
        }
    }

    #[test]
    fn an_id_survives_a_spreadsheet() {
        assert_eq!(["0042", "42.0", "４２"].map(loose_id), ["42"; 3].map(loose_id));
        assert_ne!(loose_id("420"), loose_id("42"));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn the_pieces_make_up_the_file(
            body in "(s[0-9]{2}|Participant 7|[é,,;\"\n\n\r ]){0,16}", header in "(id,grade\n)?",
        ) {
            let content = format!("{header}{body}");
            if let Ok(Roster { entries, sheet, .. }) = parse(&content.as_str().into(), None) {
                let pieces = sheet.cells.iter().flat_map(|it| [&*it.text_before, &*it.original]);
                let joined: String = pieces.chain([&*sheet.end]).collect();
                let bare = |text: &str| text.replace(ADDED_TITLE, "").replace([',', ';'], "");
                prop_assert_eq!((bare(&joined), sheet.cells.len()), (bare(&content), entries.len()));
            }
        }
    }
}
