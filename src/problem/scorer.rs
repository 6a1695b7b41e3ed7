//! A problem whose checker is a scorer, as in a heuristic contest.

use super::{Origin, Package, Protocol, Scoring};
use crate::base::finding::FindingCode;

impl Package {
    pub fn has_scorer(&self) -> bool {
        let mut programs = self.checking.checkers.iter().chain(&self.checking.interactor);
        programs.any(|it| it.protocol == Protocol::Score)
    }

    /// Its score is the sum of the tests' own, and whatever lies beside an input is some program's output.
    pub(super) fn settle_scorer(&mut self) {
        if !self.has_scorer() {
            if self.stand_ins.objective.is_some() {
                let message = "--objective needs a scorer: add --protocol score";
                self.report(FindingCode::BadSettings.at(&self.root, message));
            }
            return;
        }
        self.worth.objective = self.stand_ins.objective.unwrap_or(self.worth.objective);
        let has_points = !matches!(self.worth.scoring, Scoring::Shared(_))
            || self.worth.points.is_some()
            || self.tests.iter().any(|it| it.stated_points.is_some() || it.is_bonus);
        let has_other_tests = !self.unit_tests.files.is_empty()
            || self.tests.iter().any(|it| it.line.is_some() || !it.writes.is_empty());
        let obstacle = match () {
            _ if has_other_tests => Some("unit tests, `run` or `writes`"),
            // A flag takes the place of the problem's whole way of scoring.
            _ if has_points && !self.stand_ins.has_checker() => Some("points or groups"),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            let message =
                format!("a scorer gives each test its score, so it cannot go with {obstacle}");
            self.report(FindingCode::BadSettings.at(&self.root, message));
        }
        (self.worth.scoring, self.worth.points) = (Scoring::default(), None);
        for test in &mut self.tests {
            test.answer.origin = Origin::Absent;
            test.recipe.iter_mut().for_each(|recipe| recipe.answer = Origin::Absent);
        }
        if self.is_plain() && !self.tests.is_empty() {
            self.findings.retain(|it| it.code != FindingCode::MissingInput);
        }
    }
}
