//! `decisions.csv` and the files of `marks/`: what was decided about single students.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::rubric;
use crate::base::sheet::{self, MOST_TITLE_ROWS, Row, Sheet, Table, is_number, key, unguarded};
use crate::base::text;
use crate::class::attention::DECISIONS_HEADER;
use crate::class::moment;
use crate::record::Moment;

/// How alike a title and a known one are when the first is probably a slip for the second.
const MISSPELT: f64 = 0.75;
const OTHER_WORDS_FOR_SCORE: [&str; 4] = ["grade", "points", "mark", "marks"];
const OTHER_WORDS_FOR_PROBLEM: [&str; 4] = ["problem", "task", "exercise", "question"];

/// One row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    pub sheet: PathBuf,
    pub line: u64,
    pub student: String,
    /// A problem or a manual column. Empty for the whole assignment.
    pub problem: String,
    pub score: Option<f64>,
    pub adjust: Option<f64>,
    pub days_late: Option<u32>,
    /// An extension.
    pub due: Option<Moment>,
    pub file: Option<String>,
    pub comment: Option<String>,
    /// The hash of the work that the decision was about.
    pub work: Option<String>,
    /// Where the comment points, as `7` or `main.c:7`.
    pub place: Option<String>,
    pub rubric: Vec<String>,
    /// These three are empty, except in an entry that the page made.
    pub assignment: String,
    pub id: String,
    pub replaces: Vec<String>,
    /// Its sheet no longer has it.
    pub has_vanished: bool,
    /// One for each of [`Decisions::other_titles`].
    pub other_cells: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decisions {
    pub rows: Vec<Decision>,
    /// The entries that make or change a rubric item. They name no student.
    pub items: Vec<Decision>,
    /// The titles of other columns that hold numbers, which someone may expect to count.
    pub unread: Vec<String>,
    /// The teacher's own columns.
    other_titles: Vec<String>,
    /// Text that would be a row if it stood elsewhere. Only the class can tell whether it is one.
    strays: Vec<(Decision, &'static str)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Student,
    Problem,
    Score,
    Adjust,
    DaysLate,
    Due,
    File,
    Comment,
    Work,
    Line,
    Rubric,
    Assignment,
    Id,
    Replaces,
}

/// The first title of each is its own name.
const TITLES: [(Column, &[&str]); 9] = [
    (Column::Student, &["student", "student_id", "id", "identifier"]),
    (Column::Problem, &["problem"]),
    (Column::Score, &["score"]),
    (Column::Adjust, &["adjust", "adjustment"]),
    (Column::DaysLate, &["days_late", "late_days"]),
    (Column::Due, &["due", "due_date"]),
    (Column::File, &["file", "file_name"]),
    (Column::Comment, &["comment", "comments"]),
    (Column::Work, &["work"]),
];

/// Teachers have columns of their own with titles like these, so none is taken for a misspelling.
const LATER_TITLES: [(Column, &str); 3] =
    [(Column::Line, "line"), (Column::Rubric, "rubric"), (Column::Rubric, "rubrics")];
/// They count in a file that has the first or the last, and a column `student`.
const TITLES_OF_MARKS: [(Column, &str); 3] =
    [(Column::Assignment, "assignment"), (Column::Id, "id"), (Column::Replaces, "replaces")];

fn column_titled(title: &str) -> Option<Column> {
    let title = key(title);
    TITLES.iter().find(|(_, names)| names.iter().any(|it| key(it) == title)).map(|it| it.0)
}

/// How many known titles the header has, and its place. A title above it may happen to be one of
/// its words, so the fullest row wins.
fn header_in(rows: &[Row]) -> Option<(usize, usize)> {
    let candidates = rows.iter().take(MOST_TITLE_ROWS).enumerate().filter_map(|(at, row)| {
        let known: Vec<_> = row.values().filter_map(column_titled).collect();
        known.contains(&Column::Student).then_some((known.len(), at))
    });
    candidates.rev().max_by_key(|it| it.0)
}

impl Decision {
    /// The same for rows that spell their student and problem alike.
    pub fn grade_key(&self) -> String {
        text::folded(&format!("{}\0{}", self.student, self.problem))
    }
}

impl Decisions {
    pub fn parse(sheet: impl Into<Sheet>) -> anyhow::Result<Self> {
        let sheet = sheet.into();
        let table = sheet.table(&|rows| header_in(rows).map(|it| it.0))?;
        let rows = &table.rows;
        let Some(first) = rows.first() else { return Ok(Self::default()) };
        let at_line = |row: &Row| format!("line {}", row.line);
        let (_, at) = header_in(rows).with_context(|| {
            format!(
                "{}: there is no `student` column. Start the file with the line {DECISIONS_HEADER}",
                at_line(first)
            )
        })?;
        let (header, body) = (&rows[at], &rows[at + 1..]);
        let columns = columns(header).with_context(|| at_line(header))?;
        let layout = Layout { content: &sheet.text, table: &table, columns };
        let is_remark = |row: &&Row| row.get(0).starts_with('#') && row.get(0).contains(' ');
        let is_decision = |row: &&Row| {
            let is_rule = !row.values().any(|it| it.contains(char::is_alphanumeric));
            !is_remark(row) && !is_rule && !row.values().eq(header.values())
        };
        let body: Vec<_> = body.iter().filter(is_decision).collect();
        let decisions = body.iter().map(|row| layout.decision(row).with_context(|| at_line(row)));
        let unread = layout.columns.iter().enumerate().filter(|(at, column)| {
            column.is_none() && body.iter().any(|row| layout.number(row.get(*at)).is_ok())
        });
        let unread = unread.map(|(at, _)| header.get(at).to_owned()).filter(|it| !it.is_empty());
        let above = rows[..at].iter().filter_map(|row| layout.stray(row, row.line));
        let above = above.map(|it| (it, "lies above the header. Move the header to the top"));
        let typed = body.iter().filter(|row| layout.cell(row, Column::Id).is_none());
        let quoted = typed.flat_map(|row| layout.rows_within(row));
        let quoted =
            quoted.map(|it| (it, "lies within a cell's quotes. Add the quote that is missing"));
        let decisions: Vec<_> = decisions.collect::<Result<_, _>>()?;
        let (items, rows) = decisions.into_iter().partition(|it| it.student.is_empty());
        Ok(Self {
            unread: unread.collect(),
            other_titles: layout.other_cells(header),
            items,
            strays: above.chain(quoted).collect(),
            rows,
        })
    }

    pub fn of_rows(rows: Vec<Decision>) -> Self {
        Self { rows, ..Self::default() }
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Decision> {
        let strays = self.strays.iter_mut().map(|it| &mut it.0);
        self.rows.iter_mut().chain(&mut self.items).chain(strays)
    }

    /// The first line that the class shows to have been misread, and why. `is_subject` accepts the
    /// name of a problem or a manual column, and no name.
    pub(super) fn misread(
        &self,
        is_student: &dyn Fn(&str) -> bool,
        is_subject: &dyn Fn(&str) -> bool,
    ) -> Option<(&Decision, String)> {
        let is_row = |it: &Decision| is_student(&it.student) && is_subject(&it.problem);
        if let Some((row, place)) = self.strays.iter().find(|it| is_row(&it.0)) {
            return Some((row, format!("a row about {} {place}", row.student)));
        }
        self.other_titles.iter().enumerate().find_map(|(at, title)| {
            let mut filled = self.rows.iter().filter(|row| !row.other_cells[at].is_empty());
            // A section may be called `A` as a problem is, but then it stands beside other problems.
            let is_own = |row: &Decision| !["", &key(&row.other_cells[at])].contains(&&*key(&row.problem));
            let has_own_meaning = filled.clone().any(is_own);
            let row = filled.find(|row| row.problem.is_empty() && is_subject(&row.other_cells[at]));
            let row = row.filter(|_| !has_own_meaning)?;
            let name = &row.other_cells[at];
            Some((row, format!(
                "the column `{title}` names the problem `{name}`, but would not be read. Call it `problem`, or remove it"
            )))
        })
    }
}

fn due(written: &str) -> anyhow::Result<Moment> {
    moment::parse(written).with_context(|| {
        let fault = match moment::readings(written).len() {
            0 => "cannot be read",
            _ if written.contains(':') => "could mean two days",
            _ => "has no time of day",
        };
        format!("`due` is `{written}`, which {fault}. Write it as in 2026-03-12 23:59")
    })
}

/// One for each cell of the header.
fn columns(header: &Row) -> anyhow::Result<Vec<Option<Column>>> {
    let keys: Vec<_> = header.values().map(key).collect();
    let mut columns = vec![None; keys.len()];
    for (column, names) in TITLES {
        let name = names[0];
        let places =
            |name: &&str| Vec::from_iter((0..keys.len()).filter(|&it| keys[it] == key(name)));
        let is_like = |title: &String| {
            strsim::normalized_damerau_levenshtein(&text::clip(title, 20), &key(name)) >= MISSPELT
                || column == Column::Score && OTHER_WORDS_FOR_SCORE.contains(&&**title)
                || column == Column::Problem
                    && OTHER_WORDS_FOR_PROBLEM.iter().any(|word| {
                        title
                            .strip_prefix(word)
                            .is_some_and(|it| ["", "name", "id", "no", "number"].contains(&it))
                    })
        };
        // Beside `student`, a column `id` is some other number.
        match names.iter().map(places).find(|it| !it.is_empty()).as_deref() {
            Some(&[place]) => columns[place] = Some(column),
            Some(_) => bail!("two columns are `{name}`; remove one"),
            None => {
                if let Some(title) = keys.iter().position(is_like).map(|it| header.get(it)) {
                    bail!(
                        "the column `{title}` would not be read. If you mean `{name}`, call it that"
                    );
                }
            }
        }
    }
    let has = |title: &str| keys.iter().any(|it| it == title);
    let is_marks = has("student") && (has("replaces") || has("assignment") && has("id"));
    for (column, name) in LATER_TITLES.iter().chain(TITLES_OF_MARKS.iter().filter(|_| is_marks)) {
        for place in (0..keys.len()).filter(|&it| keys[it] == *name) {
            ensure!(!columns.contains(&Some(*column)), "two columns are `{name}`; remove one");
            columns[place] = Some(*column);
        }
    }
    Ok(columns)
}

struct Layout<'a> {
    content: &'a str,
    table: &'a Table,
    columns: Vec<Option<Column>>,
}

impl Layout<'_> {
    fn cell(&self, row: &Row, column: Column) -> Option<String> {
        let at = self.columns.iter().position(|it| *it == Some(column))?;
        Some(unguarded(row.get(at))).filter(|it| !it.is_empty())
    }

    fn other_cells(&self, row: &Row) -> Vec<String> {
        let others = self.columns.iter().enumerate().filter(|(_, column)| column.is_none());
        others.map(|(at, _)| unguarded(row.get(at))).collect()
    }

    fn number(&self, written: &str) -> Result<f64, sheet::NumberError> {
        sheet::number(written, self.table.decimal_marks)
    }

    fn decision(&self, row: &Row) -> anyhow::Result<Decision> {
        let text = |column| self.cell(row, column);
        let comment = self.overflowing_comment(row)?.or_else(|| text(Column::Comment));
        let number = |column, title: &str, least: f64| {
            let read = |written: String| match self.number(&written) {
                Ok(number) if number >= least => Ok(number),
                Ok(_) => bail!(
                    "`{title}` is {written}, but cannot be negative. To deduct points, use `adjust`"
                ),
                Err(fault) => bail!("`{title}` is `{written}`, which {fault}"),
            };
            text(column).map(read).transpose()
        };
        let (id, replaces) = (text(Column::Id), text(Column::Replaces).unwrap_or_default());
        let rubric = rubric::ids_in(&text(Column::Rubric).unwrap_or_default());
        let is_item = id.is_some() && rubric.len() == 1;
        let student = text(Column::Student).or(is_item.then(String::new));
        Ok(Decision {
            sheet: PathBuf::new(),
            line: row.line,
            student: student.context("the row names no student; give the id")?,
            place: text(Column::Line),
            rubric,
            assignment: text(Column::Assignment).unwrap_or_default(),
            id: id.unwrap_or_default(),
            replaces: replaces.split_whitespace().map(str::to_owned).collect(),
            has_vanished: false,
            problem: text(Column::Problem).unwrap_or_default(),
            score: number(Column::Score, "score", 0.0)?,
            adjust: number(Column::Adjust, "adjust", f64::MIN)?,
            days_late: number(Column::DaysLate, "days_late", 0.0)?.map(|days| days.ceil() as u32),
            due: text(Column::Due).as_deref().map(due).transpose()?,
            file: text(Column::File),
            comment: comment.map(|it| it.replace("\r\n", "\n").replace('\r', "\n")),
            work: text(Column::Work),
            other_cells: self.other_cells(row),
        })
    }

    /// Whom and what a row would be about, if it has cells enough to decide anything.
    fn stray(&self, row: &Row, line: u64) -> Option<Decision> {
        let has_number = [Column::Score, Column::Adjust, Column::DaysLate]
            .iter()
            .any(|&it| self.cell(row, it).is_some_and(|it| is_number(&it)));
        let problem = self.cell(row, Column::Problem).unwrap_or_default();
        let student = self.cell(row, Column::Student)?;
        let is_whole = has_number
            || !problem.is_empty()
            || row.cells.len() == self.columns.len() && row.cells.len() > 2;
        is_whole.then(|| Decision { line, student, problem, ..Decision::default() })
    }

    /// A quote that is left open ends at some later quote, such as the inch mark in `5"`.
    fn rows_within(&self, row: &Row) -> Vec<Decision> {
        let later = row.values().filter_map(|cell| cell.split_once(['\r', '\n']));
        let rows = later.flat_map(|(_, lines)| sheet::split(lines, self.table.delimiter, true).0);
        rows.filter_map(|it| self.stray(&it, row.line)).collect()
    }

    /// The rest of a row that is longer than the header, if that is plainly one comment typed
    /// without quotes. Any other such row has its cells in the wrong columns.
    fn overflowing_comment(&self, row: &Row) -> anyhow::Result<Option<String>> {
        let last = self.columns.len() - 1;
        let extra = row.cells.get(last + 1..).unwrap_or_default();
        let typed = |at: usize| row.cells.get(at).map_or("", |it| &self.content[it.span.clone()]);
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let is_split_number = |&at: &usize| {
            let is_misplaced = !extra.is_empty()
                || at < last
                    && self.columns[at + 1] == Some(Column::Comment)
                    && row.get(at + 1).len() < 3;
            matches!(self.columns[at], Some(Column::Score | Column::Adjust | Column::DaysLate))
                && is_digits(row.get(at).trim_start_matches(['-', '+']))
                && is_digits(typed(at + 1))
                && is_misplaced
        };
        let split_number = (0..=last).find(is_split_number).filter(|_| self.table.delimiter == ',');
        if let Some(at) = split_number.filter(|_| extra.is_empty()) {
            let (whole, rest) = (row.get(at), row.get(at + 1));
            bail!(
                "`{whole},{rest}` could be one number. Write {whole}.{rest}, or put words in the comment"
            );
        }
        let end = extra.iter().rfind(|cell| !cell.value.is_empty()).map(|cell| cell.span.end);
        let is_prose = self.columns[last] == Some(Column::Comment)
            && row.get(last).contains(char::is_alphabetic)
            && typed(last + 1).starts_with(' ');
        ensure!(
            split_number.is_none() && (end.is_none() || is_prose),
            "the row has {} cells, but the header has {}. Put quotes around a number or a comment \
             that holds `{}`",
            row.cells.len(),
            self.columns.len(),
            self.table.delimiter.escape_default(),
        );
        Ok(end.map(|end| text::composed(self.content[row.cells[last].span.start..end].trim())))
    }
}
