//! `decisions.csv`: what a teacher decided about single students.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::Mistake;
use crate::base::text;
use crate::class::attention::DECISIONS_HEADER;
use crate::class::roster::table::{self, Row};

const DELIMITERS: [char; 3] = [',', ';', '\t'];
const MOST_TITLE_ROWS: usize = 20;
const LARGEST_NUMBER: f64 = 1e9;
/// How alike a title and a known one are when the first is probably a slip for the second.
const MISSPELT: f32 = 0.75;

/// One row.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Decision {
    #[serde(skip)]
    pub line: u64,
    pub student: String,
    /// A problem or a manual column. Empty for the whole assignment.
    pub problem: String,
    pub score: Option<f64>,
    pub adjust: Option<f64>,
    pub days_late: Option<u32>,
    pub file: Option<String>,
    pub comment: Option<String>,
    /// The hash of the work that the decision was about.
    pub work: Option<String>,
    /// One for each of [`Decisions::other_titles`].
    #[serde(skip)]
    pub other_cells: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decisions {
    pub rows: Vec<Decision>,
    /// The titles of other columns that hold numbers, which someone may expect to count.
    pub unread: Vec<String>,
    /// The teacher's own columns and `#` lines, which the report's page writes out again.
    pub other_titles: Vec<String>,
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Student,
    Problem,
    Score,
    Adjust,
    DaysLate,
    File,
    Comment,
    Work,
}

/// The first title of each is its own name.
const TITLES: [(Column, &[&str]); 8] = [
    (Column::Student, &["student", "student_id", "id", "identifier"]),
    (Column::Problem, &["problem"]),
    (Column::Score, &["score"]),
    (Column::Adjust, &["adjust", "adjustment"]),
    (Column::DaysLate, &["days_late", "late_days"]),
    (Column::File, &["file", "file_name"]),
    (Column::Comment, &["comment", "comments"]),
    (Column::Work, &["work"]),
];

/// A title without letter case, spaces or punctuation.
fn key(title: &str) -> String {
    text::folded(title).chars().filter(|c| c.is_alphanumeric()).collect()
}

fn column_titled(title: &str) -> Option<Column> {
    let title = key(title);
    TITLES.iter().find(|(_, names)| names.iter().any(|it| key(it) == title)).map(|it| it.0)
}

impl Decisions {
    pub fn parse(content: &str) -> Result<Self, Mistake> {
        let known = |row: &Row| row.values().filter_map(column_titled).count();
        // A title above the header may happen to be one of its words, so the fullest row wins.
        let header_in = |rows: &[Row]| {
            let has_student = |&at: &usize| {
                rows[at].values().any(|title| column_titled(title) == Some(Column::Student))
            };
            let candidates = (0..rows.len().min(MOST_TITLE_ROWS)).filter(has_student);
            candidates.map(|at| (known(&rows[at]), at)).rev().max_by_key(|it| it.0)
        };
        // From its header alone, so that a quote left open further down is reported as that.
        let fit = |&delimiter: &char| {
            let lines =
                content.split(['\n', '\r']).filter_map(|it| table::split(it, delimiter).ok());
            header_in(&Vec::from_iter(lines.flatten().take(MOST_TITLE_ROWS))).map(|it| it.0)
        };
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(fit).unwrap_or(',');
        let rows = table::split(content, delimiter).map_err(|line| {
            Mistake::at(line as u64, "a quote is never closed; close or remove it")
        })?;
        let Some(first) = rows.first() else { return Ok(Self::default()) };
        let (_, at) = header_in(&rows).ok_or_else(|| {
            let message = format!(
                "there is no `student` column. Start the file with the line {DECISIONS_HEADER}"
            );
            Mistake::at(first.line as u64, message)
        })?;
        let (header, body) = (&rows[at], &rows[at + 1..]);
        let sheet = Sheet::new(content, delimiter, header)?;
        let is_remark = |row: &&Row| row.get(0).starts_with('#') && row.get(0).contains(' ');
        let remarks = rows
            .iter()
            .filter(is_remark)
            .map(|row| Vec::from_iter(row.values().filter(|it| !it.is_empty())).join(", "));
        let remarks = remarks.collect();
        let is_decision = |row: &&Row| {
            let is_rule = !row.values().any(|it| it.contains(char::is_alphanumeric));
            !is_remark(row) && !is_rule && !row.values().eq(header.values())
        };
        let body: Vec<_> = body.iter().filter(is_decision).collect();
        let rows = body.iter().map(|row| {
            sheet.decision(row).map_err(|message| Mistake::at(row.line as u64, message))
        });
        let unread = sheet.columns.iter().enumerate().filter(|(at, column)| {
            column.is_none() && body.iter().any(|row| sheet.number(row.get(*at)).is_ok())
        });
        let unread = unread.map(|(at, _)| header.get(at).to_owned()).filter(|it| !it.is_empty());
        Ok(Self {
            unread: unread.collect(),
            other_titles: sheet.other_cells(header),
            remarks,
            rows: rows.collect::<Result<_, _>>()?,
        })
    }
}

/// How one file is laid out.
struct Sheet<'a> {
    content: &'a str,
    delimiter: char,
    /// One for each cell of the header.
    columns: Vec<Option<Column>>,
}

impl<'a> Sheet<'a> {
    fn new(content: &'a str, delimiter: char, header: &Row) -> Result<Self, Mistake> {
        let mistake = |message: String| Err(Mistake::at(header.line as u64, message));
        let mut columns: Vec<_> = header.values().map(column_titled).collect();
        for (column, names) in TITLES {
            let titled = |name: &&str| {
                let places = header.values().enumerate().filter(|(_, it)| key(it) == key(name));
                Some(places.map(|it| it.0).collect::<Vec<_>>()).filter(|it| !it.is_empty())
            };
            match names.iter().find_map(titled).as_deref() {
                // Beside `student`, a column `id` is some other number.
                Some(&[place]) => (columns.iter_mut().enumerate())
                    .filter(|(at, it)| *at != place && **it == Some(column))
                    .for_each(|(_, it)| *it = None),
                Some(_) => return mistake(format!("two columns are `{}`; remove one", names[0])),
                None => {
                    let is_like = |title: &&str| {
                        let (title, name) = (key(title), key(names[0]));
                        similar::TextDiff::from_chars(&title, &name).ratio() >= MISSPELT
                            || column == Column::Score
                                && ["grade", "points", "mark"].contains(&&*title)
                    };
                    if let Some(title) = header.values().find(is_like) {
                        let name = names[0];
                        return mistake(format!(
                            "the column `{title}` would not be read. If you mean `{name}`, call it that"
                        ));
                    }
                }
            }
        }
        Ok(Self { content, delimiter, columns })
    }

    fn cell<'r>(&self, row: &'r Row, column: Column) -> Option<&'r str> {
        let at = self.columns.iter().position(|it| *it == Some(column))?;
        let value = row.get(at);
        // The mark that keeps a spreadsheet from taking a cell for a formula.
        let unguarded = value.strip_prefix('\'').filter(|it| it.starts_with(['=', '+', '-', '@']));
        Some(unguarded.unwrap_or(value)).filter(|it| !it.is_empty())
    }

    fn other_cells(&self, row: &Row) -> Vec<String> {
        let others = self.columns.iter().enumerate().filter(|(_, column)| column.is_none());
        others.map(|(at, _)| row.get(at).to_owned()).collect()
    }

    fn decision(&self, row: &Row) -> Result<Decision, String> {
        let text = |column| self.cell(row, column).map(str::to_owned);
        let comment = self.overflowing_comment(row)?.or_else(|| text(Column::Comment));
        let number = |column, title: &str, least: f64| {
            let read = |written| match self.number(written) {
                Ok(number) if number < least => Err(format!(
                    "`{title}` is {written}, but cannot be negative. To deduct points, use `adjust`"
                )),
                read => read.map_err(|fault| format!("`{title}` is `{written}`, which {fault}")),
            };
            self.cell(row, column).map(read).transpose()
        };
        Ok(Decision {
            line: row.line as u64,
            student: text(Column::Student).ok_or("the row names no student; give the id")?,
            problem: text(Column::Problem).unwrap_or_default(),
            score: number(Column::Score, "score", 0.0)?,
            adjust: number(Column::Adjust, "adjust", f64::MIN)?,
            days_late: number(Column::DaysLate, "days_late", 0.0)?.map(|days| days.ceil() as u32),
            file: text(Column::File),
            comment: comment.map(|it| it.replace("\r\n", "\n").replace('\r', "\n")),
            work: text(Column::Work),
            other_cells: self.other_cells(row),
        })
    }

    /// The rest of a row that is longer than the header, if that is plainly one comment typed
    /// without quotes. Any other such row has its cells in the wrong columns.
    fn overflowing_comment(&self, row: &Row) -> Result<Option<String>, String> {
        let last = self.columns.len() - 1;
        let Some(extra) = row.cells.get(last + 1..).filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let has_split_number = self.delimiter == ','
            && self.columns.iter().enumerate().any(|(at, column)| {
                matches!(column, Some(Column::Score | Column::Adjust | Column::DaysLate))
                    && is_digits(row.get(at).trim_start_matches(['-', '+']))
                    && is_digits(row.get(at + 1))
            });
        let end = extra.iter().rfind(|cell| !cell.value.is_empty()).map(|cell| cell.span.end);
        let is_prose = self.columns[last] == Some(Column::Comment)
            && row.get(last).contains(char::is_alphabetic)
            && self.content[extra[0].span.clone()].starts_with(' ');
        match end {
            None if !has_split_number => Ok(None),
            Some(end) if is_prose && !has_split_number => {
                Ok(Some(text::composed(self.content[row.cells[last].span.start..end].trim())))
            }
            _ => Err(format!(
                "the row has {} cells, but the header has {}. Put quotes around a number or a \
                 comment that holds `{}`",
                row.cells.len(),
                self.columns.len(),
                self.delimiter.escape_default(),
            )),
        }
    }

    /// With a decimal point or a decimal comma. The error ends a sentence about it.
    fn number(&self, written: &str) -> Result<f64, &'static str> {
        let plain = written.nfkc().collect::<String>().replace(['−', '–'], "-").replace("- ", "-");
        let is_grouped =
            plain.trim_start_matches(['-', '+']).split_once(',').is_some_and(|(whole, rest)| {
                (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3
            });
        let number = plain.replace(',', ".").parse::<f64>().ok();
        match number.filter(|it| it.abs() <= LARGEST_NUMBER) {
            None => Err("is not a number. Write it like 18 or 17.5, with no unit"),
            Some(_) if is_grouped && self.delimiter != ';' => {
                Err("could be thousands or decimals. Write it with no comma")
            }
            Some(number) => Ok(number + 0.0),
        }
    }
}
