//! One student's row of a roster.

use anyhow::ensure;

use super::columns::Columns;
use super::standing::Standing;
use super::worksheet;
use crate::base::sheet::{self, Row, unguarded};
use crate::record::Lms;

pub struct Entry {
    /// One for each of the roster's columns of ids, with its own first. Some may be empty.
    pub ids: Vec<String>,
    pub name: String,
    pub standing: Standing,
    /// The whole row, since any column may turn out to name the teams.
    pub cells: Vec<String>,
}

impl Entry {
    pub fn id(&self) -> &str {
        self.ids.iter().find(|id| !id.is_empty()).map_or("", String::as_str)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// A folder as ILIAS names it. A team's has a member's inside, though not for whom it is.
    pub(super) fn ilias_folder(&self, columns: &Columns) -> String {
        let part = |title| {
            let cell = columns.find(title).first().map_or("", |&it| self.cell(it));
            let plain = cell.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            if plain.is_empty() { "x".to_owned() } else { plain }
        };
        match columns.find("teamid").is_empty() {
            true => ["lastname", "firstname", "login", "usrid"].map(part).join("_"),
            false => format!("Team_{}/any_team_member_0", part("teamid")),
        }
    }

    /// `None` for a row that is not a student's, such as Canvas's maxima or a header printed again.
    pub(super) fn of(row: &Row, columns: &Columns, grade: usize) -> anyhow::Result<Option<Self>> {
        let first = columns.ids[0];
        let is_header = columns.header.is_some_and(|header| header.get(first) == row.get(first));
        let mut ids: Vec<_> = columns.ids.iter().map(|&it| unguarded(row.get(it))).collect();
        match columns.lms {
            Some(Lms::Moodle) => {
                let Some((_, number)) = worksheet::participant(row.get(first)) else {
                    return Ok(None);
                };
                let whole = std::mem::replace(&mut ids[0], number.to_owned());
                ids.push(whole);
            }
            Some(Lms::Brightspace) => {
                ids.iter_mut().for_each(|id| *id = id.trim_start_matches('#').to_owned());
            }
            Some(Lms::Ilias) if columns.find("teamid").contains(&first) => {
                ids[0].insert_str(0, "Team ")
            }
            Some(Lms::Canvas) if ids[0].is_empty() => return Ok(None),
            _ => {}
        }
        ids.iter_mut().filter(|id| !id.contains(char::is_alphanumeric)).for_each(String::clear);
        let Some(id) = ids.iter().find(|id| !id.is_empty()).filter(|_| !is_header) else {
            return Ok(None);
        };
        ensure!(
            !(id.contains("E+") && sheet::is_number(id)),
            "line {} has the id {id}, which a spreadsheet has rounded. Format the column as text, \
             and save it again from the original",
            row.line,
        );
        let parts = columns.names.iter().map(|&column| unguarded(row.get(column)));
        let mut name = parts.collect::<Vec<_>>().join(" ").trim().to_owned();
        // A typed list may have only a space between the id and the name.
        if let Some((id, rest)) = row.get(0).split_once(' ').filter(|_| row.cells.len() == 1)
            && id.contains(|c: char| c.is_ascii_digit())
        {
            name = rest.trim().to_owned();
            ids.insert(0, id.to_owned());
        }
        // Several times have no single reading.
        let times = columns.times.iter().map(|&it| row.get(it)).filter(|it| !it.is_empty());
        let time = times.collect::<Vec<_>>().join(" or ");
        let standing = match (&columns.worksheet, columns.lms) {
            (Some(worksheet), _) => worksheet.standing(row),
            (_, Some(Lms::Blackboard)) => Standing::in_blackboard(row.get(grade), &time),
            (_, Some(Lms::Sakai)) => {
                let grade = columns.sakai_grade();
                let cell = |title, place| row.get(columns.titled_or(title, place));
                Standing::in_sakai(
                    cell("submissiondate", grade + 1),
                    cell("latesubmission", grade + 2),
                )
            }
            _ => Standing::at(&time),
        };
        Ok(Some(Self { ids, name, standing, cells: row.values().map(unguarded).collect() }))
    }
}
