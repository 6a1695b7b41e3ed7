//! Tells which kind of roster a table is, and what its columns hold.

use anyhow::{bail, ensure};

use super::grade_item::GradeItem;
use super::worksheet::Worksheet;
use super::{has_digit, maximum};
use crate::base::sheet::{MOST_TITLE_ROWS, Row, is_number, key};
use crate::base::text;
use crate::compile::sources::member::is_among;
use crate::record::Lms;

/// Best first, in lower case and without spaces or punctuation.
const ID_TITLES: &str = "studentid id studentnumber studentno idnumber sid identifier userid \
    sisuserid sisloginid username login githubusername matrikelnummer 학번 学号 學號 学籍番号 \
    orgdefinedid displayid canvasuserid loginid benutzername rosteridentifier \
    studentrepositoryname";
const EMAIL_TITLES: &str = "email emailaddress";
const NAME_TITLES: &str = "fullname name studentname student 이름 성명 姓名 氏名";
const NAME_PART_TITLES: &str = "firstname givenname lastname surname familyname";
pub const GRADE_TITLES: &str = "grade score mark marks points total";
pub const TEAM_TITLES: &str = "team teamname group groupname gruppe grupo groupe 팀 조";
const SAKAI_FEWEST_COLUMNS: usize = 5;
/// Sakai's sheet for a group assignment has this many columns, with the grade one further left.
const SAKAI_GROUP_COLUMNS: usize = 6;

pub struct Columns<'a> {
    /// `None` for a teacher's own list.
    pub lms: Option<Lms>,
    pub worksheet: Option<Worksheet>,
    /// The rows above the header.
    pub titles: &'a [Row],
    pub header: Option<&'a Row>,
    /// The rows below the header.
    pub body: &'a [Row],
    /// Never empty; the first is the one that the roster itself goes by.
    pub ids: Vec<usize>,
    pub names: Vec<usize>,
    /// The columns with times of hand-in that the LMS did not put there.
    pub times: Vec<usize>,
}

/// The columns with one of `titles`, in the order of those.
pub fn titled(header: Option<&Row>, titles: &str) -> Vec<usize> {
    let keys: Vec<_> = header.into_iter().flat_map(Row::values).map(key).collect();
    let with = |title| keys.iter().enumerate().filter(move |(_, it)| *it == title).map(|it| it.0);
    titles.split(' ').flat_map(with).collect()
}

/// The header of an LMS's sheet, or the row that names an id column, a name or an address.
pub fn known_header(rows: &[Row]) -> Option<usize> {
    let by_title = |titles: &&str| {
        // A student's name may happen to be a title, but follows an id.
        let is_header = |row: &Row| !has_digit(row.get(0)) && !titled(Some(row), titles).is_empty();
        rows.iter().take(MOST_TITLE_ROWS).position(is_header)
    };
    let of_lms = lms_header(rows).map(|(_, row)| row);
    of_lms.or_else(|| [ID_TITLES, NAME_TITLES, EMAIL_TITLES].iter().find_map(by_title))
}

/// For every system but Moodle, whose worksheet is known by its rows.
fn lms_header(rows: &[Row]) -> Option<(Lms, usize)> {
    rows.iter().take(MOST_TITLE_ROWS).enumerate().find_map(|(at, row)| {
        let count = |titles| titled(Some(row), titles).len();
        let has_item = |lms| row.values().filter_map(GradeItem::of).any(|it| it.lms == lms);
        let has_maxima = || {
            let mut without_id = rows[at + 1..].iter().take_while(|it| it.get(1).is_empty());
            without_id.any(|it| it.values().any(has_digit))
        };
        let is_canvas = if count("id section") == 2 && count("student lastname") > 0 {
            count("sisuserid sisloginid") > 0 || has_item(Lms::Canvas)
        } else {
            key(row.get(1)) == "id" && has_item(Lms::Canvas) && has_maxima()
        };
        let follows_sakais_title =
            filled_width(row) >= SAKAI_FEWEST_COLUMNS && sakai_scale(&rows[..at]).is_some();
        let lms = match () {
            () if is_canvas => Lms::Canvas,
            () if has_item(Lms::Blackboard) || count("username lastaccess") == 2 => Lms::Blackboard,
            () if count("endoflineindicator") > 0 => Lms::Brightspace,
            () if has_item(Lms::Brightspace) && count("orgdefinedid username") > 0 => {
                Lms::Brightspace
            }
            () if follows_sakais_title || count("displayid id grade") == 3 => Lms::Sakai,
            () if count("update mark") == 2 && count("usrid teamid") == 1 => Lms::Ilias,
            () => return None,
        };
        Some((lms, at))
    })
}

/// Sakai's title row names the kind of grade, such as `SCORE_GRADE_TYPE`.
pub fn sakai_scale(rows: &[Row]) -> Option<&str> {
    let mut cells = rows.iter().take(MOST_TITLE_ROWS).flat_map(Row::values);
    cells.find(|cell| cell.ends_with("_GRADE_TYPE"))
}

/// Where an unknown header or a title ends: at the first row that looks like most others.
fn first_student(rows: &[Row]) -> usize {
    let shape = |row: &Row| {
        let word = |it: &str| has_digit(it) && !it.contains(' ');
        let filled = row.values().filter(|it| !it.is_empty());
        (row.values().any(word), filled.count() == 1 && row.get(0).contains(' '))
    };
    let most = |part: fn((bool, bool)) -> bool| {
        rows.iter().filter(|row| part(shape(row))).count() * 2 >= rows.len()
    };
    let (have_numbers, are_phrases) = (most(|it| it.0), most(|it| it.1));
    let is_student = |row: &Row| {
        let (has_number, is_phrase) = shape(row);
        (has_number || !have_numbers) && (!is_phrase || are_phrases)
    };
    let first = rows.iter().position(is_student).unwrap_or(0);
    // In a list of logins, some have digits and some do not.
    let is_mixed = rows[first..].iter().any(|row| !is_student(row));
    let is_login = |row: &Row| row.get(0).chars().all(|c| c.is_ascii_lowercase());
    if is_mixed { rows[..first].iter().position(is_login).unwrap_or(first) } else { first }
}

/// Without the cells that a spreadsheet adds to make all rows as long as the longest.
fn filled_width(row: &Row) -> usize {
    row.cells.iter().rposition(|cell| !cell.value.is_empty()).map_or(0, |last| last + 1)
}

impl<'a> Columns<'a> {
    pub fn of(rows: &'a [Row]) -> Self {
        let sheet = lms_header(rows).map(|(lms, header)| (lms, header + 1));
        let worksheet = sheet.is_none().then(|| Worksheet::find(rows)).flatten();
        let sheet = sheet.or(worksheet.as_ref().map(|it| (Lms::Moodle, it.start)));
        let known = sheet.map(|(_, start)| start).or_else(|| Some(known_header(rows)? + 1));
        let (above, body) = rows.split_at(known.unwrap_or_else(|| first_student(rows)));
        let width = body.first().map_or(0, |row| row.values().filter(|it| !it.is_empty()).count());
        let is_header = |row: &&Row| {
            let filled = row.values().filter(|it| !it.is_empty()).count();
            known.is_some() || filled >= width && (filled > 1 || !row.get(0).contains(' '))
        };
        let (lms, header) = (sheet.map(|(lms, _)| lms), above.last().filter(is_header));
        let titles = &above[..above.len() - usize::from(header.is_some())];
        let (ids, names, times) = Default::default();
        let mut columns = Self { lms, worksheet, titles, header, body, ids, names, times };
        columns.times = columns.time_columns();
        columns.ids = columns.id_columns(width);
        columns.names = columns.name_columns(width);
        columns
    }

    pub fn find(&self, titles: &str) -> Vec<usize> {
        titled(self.header, titles)
    }

    /// By its English title, or else by its place.
    pub fn titled_or(&self, title: &str, place: usize) -> usize {
        self.find(title).first().copied().unwrap_or(place)
    }

    fn is_sakai_group_sheet(&self) -> bool {
        self.header.is_some_and(|it| filled_width(it) == SAKAI_GROUP_COLUMNS)
            && self.find("displayid").is_empty()
    }

    fn id_columns(&self, width: usize) -> Vec<usize> {
        let mut ids = match self.lms {
            Some(Lms::Moodle) => Vec::from_iter(self.worksheet.as_ref().map(|it| it.identifier)),
            Some(Lms::Canvas) => self.find("id"),
            Some(Lms::Blackboard) => vec![self.titled_or("username", 2)],
            Some(Lms::Brightspace) => self.find("orgdefinedid username"),
            Some(Lms::Sakai) => vec![self.titled_or("id", 1)],
            Some(Lms::Ilias) => self.find("login usrid teamid"),
            None => Vec::new(),
        };
        let others: Vec<_> =
            self.find(ID_TITLES).into_iter().filter(|it| !ids.contains(it)).collect();
        ids.extend(others);
        if ids.is_empty() {
            let rows = || self.body.iter();
            let is_numbered = |&column: &usize| rows().all(|row| has_digit(row.get(column)));
            let counts_rows = |&column: &usize| {
                width > 2 && rows().zip(1..).all(|(row, nth)| row.get(column) == nth.to_string())
            };
            let mut numbered = (0..width).filter(is_numbered).filter(|it| !self.times.contains(it));
            ids.push(numbered.find(|it| !counts_rows(it)).unwrap_or(0));
        }
        ids.extend(self.find(EMAIL_TITLES));
        ids
    }

    fn name_columns(&self, width: usize) -> Vec<usize> {
        let parts = self.find(NAME_PART_TITLES);
        match self.lms {
            _ if !parts.is_empty() => return parts,
            Some(Lms::Blackboard) if self.ids[0] == 2 => return vec![1, 0],
            Some(Lms::Sakai) if !self.is_sakai_group_sheet() => return vec![3, 2],
            Some(Lms::Brightspace | Lms::Ilias) => return self.find(NAME_TITLES),
            _ => {}
        }
        let status = self.worksheet.as_ref().and_then(|it| it.status);
        let teams = self.find(TEAM_TITLES);
        let is_text = |it: &usize| {
            // GitHub Classroom's sheet starts with the assignment's name and address.
            let title = key(self.header.map_or("", |header| header.get(*it)));
            !title.starts_with("assignment")
                && !self.times.contains(it)
                && self.body.iter().all(|row| !is_number(row.get(*it)))
        };
        let untitled = (0..width.min(2)).filter(is_text).filter(|it| {
            Some(*it) != status && (self.lms == Some(Lms::Sakai) || !teams.contains(it))
        });
        let mut whole = self.find(NAME_TITLES).into_iter().chain(untitled);
        Vec::from_iter(whole.find(|it| !self.ids.contains(it)))
    }

    /// The columns of this system's assignments.
    fn items(&self) -> impl Iterator<Item = (usize, GradeItem<'a>)> {
        let titles = self.header.into_iter().flat_map(Row::values).enumerate();
        let items = titles.filter_map(|(column, title)| Some((column, GradeItem::of(title)?)));
        items.filter(|(_, item)| Some(item.lms) == self.lms && !item.is_calculated)
    }

    /// Where Sakai has the grade. The time of hand-in and the lateness follow it.
    pub fn sakai_grade(&self) -> usize {
        self.titled_or("grade", if self.is_sakai_group_sheet() { 3 } else { 4 })
    }

    /// `None` if one is to be added.
    pub fn grade(&self, wanted: Option<&str>) -> anyhow::Result<Option<usize>> {
        let titles: Vec<_> = self.header.into_iter().flat_map(Row::values).collect();
        let items: Vec<_> = self.items().map(|(column, _)| column).collect();
        let fitting: Vec<_> = match (wanted.map(str::trim), self.lms) {
            (Some(wanted), _) => {
                let is_it = |title: &str| {
                    let names = [title, GradeItem::of(title).map_or(title, |it| it.name)];
                    names.iter().any(|it| text::folded(it) == text::folded(wanted))
                };
                let named: Vec<_> = (0..titles.len()).filter(|&it| is_it(titles[it])).collect();
                let width =
                    self.body.iter().map(|row| row.cells.len()).fold(titles.len(), usize::max);
                let number = wanted.parse().ok().filter(|it| (1..=width).contains(it));
                if named.is_empty() {
                    Vec::from_iter(number.map(|it: usize| it - 1))
                } else {
                    named
                }
            }
            (None, Some(Lms::Blackboard)) if items.is_empty() => self.find(GRADE_TITLES),
            (None, Some(Lms::Canvas | Lms::Blackboard | Lms::Brightspace)) => items.clone(),
            (None, Some(Lms::Moodle)) => self.worksheet.iter().filter_map(|it| it.grade).collect(),
            (None, Some(Lms::Sakai)) => vec![self.sakai_grade()],
            (None, Some(Lms::Ilias) | None) => {
                let is_grade = |(name, _): (String, _)| is_among(GRADE_TITLES, &name);
                let with_maximum = (0..titles.len())
                    .filter(|&it| maximum::in_title(titles[it]).is_some_and(is_grade));
                let mut all: Vec<_> = with_maximum.chain(self.find(GRADE_TITLES)).collect();
                all.dedup();
                all
            }
        };
        let may_add = wanted.is_none() && matches!(self.lms, None | Some(Lms::Blackboard));
        let choices = match fitting[..] {
            [column] => {
                ensure!(
                    !self.ids.contains(&column) && !self.find(NAME_TITLES).contains(&column),
                    "column {} says who the students are; name another with --grade-column",
                    column + 1
                );
                return Ok(Some(column));
            }
            [] if may_add => return Ok(None),
            [] if items.is_empty() => (0..titles.len()).collect(),
            [] => items,
            _ => fitting,
        };
        let choices = choices.iter().map(|&it| titles[it]).collect::<Vec<_>>().join(", ");
        bail!(
            "it is unclear which column takes the grades. Give its title or number with --grade-column; there are: {choices}"
        )
    }
}
