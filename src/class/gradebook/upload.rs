//! The grades that leave for an LMS: which may go, and scaled to what.

use std::collections::{BTreeSet, HashMap};

use super::rounding::{rounded, scaled};
use super::{Cell, Row};
use crate::base::units::decimal;
use crate::record::{Attention, Concern, GradeCell, Lms, RosterSheet, Scale, Status};

/// Canvas keeps no more.
const DECIMALS: i32 = 2;
/// How a cell starts that says so, unless it is just `EX`.
const EXCUSED: [&str; 9] =
    ["excus", "exempt", "exent", "exim", "esent", "isent", "dispens", "befreit", "vrijgest"];

/// One student's total, on its way to a roster.
pub struct Export {
    /// An error says why no LMS may take it.
    pub total: Result<Option<f64>, String>,
    /// What a perfect total is. An error says why there is none to scale by.
    pub best: Result<f64, String>,
    /// It is 0 only because nothing was handed in.
    pub is_absent: bool,
    /// The teacher gave a score.
    pub is_decided: bool,
}

impl Cell<'_> {
    /// Its grade is a judged score where lower is better, rather than a teacher's points.
    pub fn is_cost(&self) -> bool {
        self.scale == Scale::LowerIsBetter && self.decided.score.is_none()
    }
}

impl Row<'_> {
    /// In an LMS, more is always better.
    pub fn export(&self) -> Export {
        let cost = self.cells.iter().find(|it| it.is_cost() && self.decided.score.is_none());
        let unbounded = self.cells.iter().find(|cell| match cell.scale {
            Scale::OutOfMaximum => false,
            Scale::NoMaximum => true,
            Scale::LowerIsBetter => cell.result.max_score <= 0.0,
        });
        let mut scores = self.cells.iter().map(|it| it.decided.score).chain([self.decided.score]);
        Export {
            total: match cost {
                Some(cell) => Err(format!("a lower score is better on {}", cell.result.problem)),
                None => Ok(self.total.filter(|_| !self.cells.is_empty())),
            },
            best: match unbounded {
                Some(it) => Err(format!("{} has no maximum score to scale by", it.result.problem)),
                None if self.max_total > 0.0 => Ok(self.max_total),
                None => Err("the problems have no maximum score to scale by".to_owned()),
            },
            is_absent: self.cells.iter().all(|it| it.result.status == Status::NoSubmission)
                && self.decisions().all(|(_, decided)| !decided.changes_points()),
            is_decided: scores.any(|it| it.is_some()),
        }
    }
}

impl GradeCell {
    fn text(&self) -> &str {
        self.original.trim_matches(|c: char| c == '"' || c.is_whitespace())
    }

    pub fn says_excused(&self) -> bool {
        let lower = self.text().to_lowercase();
        lower == "ex" || EXCUSED.iter().any(|start| lower.starts_with(start))
    }

    /// Whether it holds a word that a number would erase. Blackboard's other words, in any
    /// language, only ask for a grade.
    pub fn is_special(&self, lms: Option<Lms>) -> bool {
        self.says_excused()
            || lms != Some(Lms::Blackboard) && self.text().contains(char::is_alphabetic)
    }
}

/// By student. `out_of` is the maximum for a sheet that states none, and `how_to_state_it` tells
/// the teacher where to give it.
pub fn grades<'a>(
    sheet: &'a RosterSheet,
    (out_of, how_to_state_it): (Option<f64>, &str),
    export_of: &dyn Fn(&String) -> Option<Export>,
    notices: &mut Vec<Attention>,
) -> HashMap<&'a str, f64> {
    let (mut grades, mut reasons, mut own) = (HashMap::new(), BTreeSet::new(), Vec::new());
    for cell in &sheet.cells {
        let Some(export) = export_of(&cell.student) else { continue };
        let mut notice = |message: String| {
            own.push(Attention::new(Concern::NotUploaded, message).of_student(&cell.student));
        };
        if cell.is_special(sheet.lms) && !export.is_decided {
            let text = cell.text();
            notice(format!("the roster's `{text}` was kept. A score in decisions.csv replaces it"));
            continue;
        }
        let scaled_total = match (export.total, cell.maximum.or(out_of), export.best, sheet.lms) {
            (Err(reason), ..) | (_, Some(_), Err(reason), _) => Err(reason),
            (_, None, _, Some(lms)) => Err(format!(
                "this sheet from {} does not say what the grades are out of; {how_to_state_it}",
                lms.name()
            )),
            (Ok(None), ..) => continue,
            _ if export.is_absent && !cell.text().is_empty() => continue,
            (Ok(Some(total)), None, best, None) => {
                Ok(rounded(total.max(0.0), best.unwrap_or(0.0), DECIMALS))
            }
            (Ok(Some(total)), Some(maximum), Ok(best), lms) => {
                let capped = scaled(total, best, maximum, DECIMALS);
                let whole = rounded(total / best * maximum, 0.0, DECIMALS);
                let has_extra = total > best && whole > maximum;
                if has_extra && !sheet.takes_extra_credit {
                    notice(format!(
                        "{} was cut to the maximum {capped}, since {} would refuse more",
                        decimal(whole, DECIMALS),
                        lms.map_or("the LMS", Lms::name),
                    ));
                }
                Ok(if has_extra && sheet.takes_extra_credit { whole } else { capped })
            }
        };
        match scaled_total {
            Ok(grade) => drop(grades.insert(cell.student.as_str(), grade)),
            Err(reason) => drop(reasons.insert(reason)),
        }
    }
    notices.extend(reasons.into_iter().map(|reason| {
        let message =
            format!("upload.csv lacks grades, because {reason}. The scores are in grades.csv");
        Attention::new(Concern::NotUploaded, message)
    }));
    notices.append(&mut own);
    grades
}
