//! The grades that leave for an LMS: which may go, and scaled to what.

use std::collections::{BTreeSet, HashMap};

use super::rounding::{rounded, scaled};
use super::{Cell, Row};
use crate::record::{Attention, Concern, GradeCell, RosterSheet, Scale, Status};

/// Canvas keeps no more.
const DECIMALS: i32 = 2;

impl Cell<'_> {
    /// Its grade is a judged score where lower is better, rather than a teacher's points.
    pub fn is_cost(&self) -> bool {
        self.scale == Scale::LowerIsBetter && self.decided.score.is_none()
    }
}

impl Row<'_> {
    /// The total as an LMS may take it, or why it may not. There, more is always better.
    pub fn exported_total(&self, is_scaled: bool) -> Result<Option<f64>, String> {
        for cell in &self.cells {
            let problem = &cell.result.problem;
            if cell.is_cost() && self.decided.score.is_none() {
                return Err(format!("a lower score is better on {problem}"));
            }
            let is_unbounded = match cell.scale {
                Scale::OutOfMaximum => false,
                Scale::NoMaximum => true,
                Scale::LowerIsBetter => cell.result.max_score <= 0.0,
            };
            if is_scaled && is_unbounded {
                return Err(format!("{problem} has no maximum score to scale by"));
            }
        }
        if is_scaled && self.max_total <= 0.0 {
            return Err("the problems have no maximum score to scale by".to_owned());
        }
        Ok(self.total.filter(|_| !self.cells.is_empty()))
    }
}

pub fn grades<'a>(
    sheet: &'a RosterSheet,
    rows: &HashMap<&String, &Row>,
    notices: &mut Vec<Attention>,
) -> HashMap<&'a str, f64> {
    let mut reasons = BTreeSet::new();
    let grades = sheet.cells.iter().filter_map(|cell| {
        let grade = grade(cell, rows.get(&cell.student)?).map_err(|reason| reasons.insert(reason));
        Some((cell.student.as_str(), grade.ok()??))
    });
    let grades = grades.collect();
    notices.extend(reasons.into_iter().map(|reason| {
        let message =
            format!("upload.csv lacks grades, because {reason}. The scores are in grades.csv");
        Attention::new(Concern::NotUploaded, message)
    }));
    grades
}

fn grade(cell: &GradeCell, row: &Row) -> Result<Option<f64>, String> {
    let is_absent = row.cells.iter().all(|it| it.result.status == Status::NoSubmission)
        && row.decisions().all(|(_, decided)| !decided.changes_points());
    let is_filled = cell.original.contains(|c: char| c != '"' && !c.is_whitespace());
    let total = row.exported_total(cell.maximum.is_some())?.filter(|_| !(is_absent && is_filled));
    Ok(total.map(|total| match cell.maximum {
        Some(maximum) => scaled(total, row.max_total, maximum, DECIMALS),
        None => rounded(total.max(0.0), row.max_total, DECIMALS),
    }))
}
