//! The labelled solutions, each in the folder whose promise it keeps.

use anyhow::bail;

use super::contents::quoted;
use super::folders::Folder;
use super::groups::Group;
use super::{Export, Placed, Spec};
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::engine::Job;
use crate::problem::{Aggregation, Solution};
use crate::record::{Credit, TestResult};

const ACCEPTED: &str = "accepted";
const PARTIAL: &str = "partially_accepted";
const REJECTED: &str = "rejected";
/// For a solution of which only the score is known.
const SCORED: &str = "scored";
/// In the legacy format each permits the failures of those before it.
const FAILED: [&str; 3] = ["wrong_answer", "time_limit_exceeded", "run_time_error"];

#[derive(Default)]
pub struct Solutions {
    pub placed: Vec<Placed>,
    pub largest: ByteSize,
}

impl Export<'_> {
    pub(super) fn add_solutions(
        &mut self,
        folders: &[Folder],
        groups: Option<&[Group]>,
    ) -> anyhow::Result<Solutions> {
        let (package, mut added) = (self.package, Solutions::default());
        let labelled = &package.programs.solutions;
        let reference = package.programs.reference.clone().filter(|it| it.path().is_some());
        let reference =
            reference.filter(|_| !labelled.iter().any(|it| package.is_reference(&it.source)));
        let reference = reference.map(|it| Solution::new(it, ACCEPTED, &[Verdict::Ac], &[]));
        let mut promises = String::new();
        for solution in labelled.iter().chain(&reference) {
            let name = package.name_of(&solution.source);
            let Some(label) = self.label(solution, folders, groups)? else {
                self.remarks
                    .note(format!("{name} is left out, as no label of the legacy format fits it"));
                continue;
            };
            let sources = self.sources(&solution.source)?;
            let size = sources.files.iter().map(|it| it.bytes.len() as u64).sum();
            added.largest = added.largest.max(ByteSize::bytes(size));
            let path = self.add_submission(label, &name, sources);
            let own = promises_of(solution, label, groups.unwrap_or_default());
            if let Some(key) = path.strip_prefix("submissions/").filter(|_| !own.is_empty()) {
                promises += &format!("{}:\n{own}", quoted(key));
            }
            added.placed.push(Placed { name, paths: vec![path] });
        }
        if self.spec == Spec::Current && !promises.is_empty() {
            self.contents.add("submissions/submissions.yaml", promises);
        } else if labelled.iter().any(Solution::states_its_score) {
            self.remarks
                .note("the legacy format cannot state a solution's score, only that it is partial");
        }
        if !added.placed.iter().any(|it| it.paths[0].starts_with("submissions/accepted/")) {
            self.remarks.note("solutions/accepted/ has no solution, and Kattis demands one");
        }
        Ok(added)
    }

    /// Runs the solution if its own label does not settle it. `None` if none fits.
    fn label(
        &self,
        solution: &Solution,
        folders: &[Folder],
        groups: Option<&[Group]>,
    ) -> anyhow::Result<Option<&'static str>> {
        let own = match solution.label.split(',').next().unwrap_or_default() {
            "memory_limit_exceeded" => FAILED[2],
            own => FAILED
                .into_iter()
                .chain([ACCEPTED, REJECTED])
                .find(|it| *it == own)
                .unwrap_or(SCORED),
        };
        let is_settled = match self.spec {
            Spec::Legacy => FAILED.contains(&own) && groups.is_none(),
            Spec::Current => {
                ![FAILED[0], REJECTED].contains(&own) || !folders.iter().any(|it| it.is_partial)
            }
        };
        if own == ACCEPTED || is_settled {
            return Ok(Some(own));
        }
        let results = self.results(solution)?;
        let is_perfect = |test: &usize| {
            let TestResult { verdict, credit, .. } = results[*test];
            verdict == Verdict::Ac
                && !matches!(credit, Some(Credit::Fraction(share)) if share < 1.0)
        };
        if (0..results.len()).all(|it| is_perfect(&it)) {
            // A label that is false stays so, for the package's tools to report.
            return Ok(Some(match own {
                SCORED => ACCEPTED,
                REJECTED if self.spec == Spec::Legacy => FAILED[0],
                _ => own,
            }));
        }
        let passes = |test: &usize, is_partial: bool| match is_partial {
            true => results[*test].verdict == Verdict::Ac || results[*test].credit.is_some(),
            false => is_perfect(test),
        };
        let failures = |folder: &Folder| {
            let failed = folder.tests.iter().filter(|it| !passes(it, folder.is_partial));
            Vec::from_iter(failed.map(|&it| match results[it].verdict {
                Verdict::Tle => 1,
                Verdict::Re | Verdict::Mle | Verdict::Ole => 2,
                _ => 0,
            }))
        };
        if self.spec == Spec::Current {
            let fails = folders.iter().any(|it| !failures(it).is_empty());
            return Ok(Some(if fails { own } else { PARTIAL }));
        }
        let all = groups.unwrap_or_default();
        let is_in_package = |it: &&Group| folders.iter().any(|folder| folder.is_of(it));
        let is_open =
            |it: &Group| it.requires.iter().all(|&it| all[it].tests.iter().all(is_perfect));
        let is_accepted = |it: &Group| match it.aggregation {
            Aggregation::Sum => it.tests.iter().any(|test| passes(test, it.is_partial)),
            _ => it.tests.iter().all(|test| passes(test, it.is_partial)),
        };
        if all.iter().filter(is_in_package).any(|it| is_open(it) && is_accepted(it)) {
            let loses =
                |it: &Group| it.points > 0.0 && !(is_open(it) && it.tests.iter().all(is_perfect));
            return Ok(all.iter().any(loses).then_some(PARTIAL));
        }
        // The specification goes by the worst failure, and problemtools by the first that counts.
        let counted = folders.iter().filter(|it| groups.is_none() || it.path != "data/sample");
        let (first, worst) =
            (counted.flat_map(failures).next(), folders.iter().flat_map(failures).max());
        Ok(first.filter(|_| first == worst).map(|it| FAILED[it]))
    }

    fn results(&self, solution: &Solution) -> anyhow::Result<Vec<TestResult>> {
        let name = self.package.name_of(&solution.source);
        let job = Job { name, ..Job::new(self.problem, solution.source.clone()) };
        let runner = self.engine.open_trusted(&job)?;
        let results = self.engine.in_parallel(&self.cases, |case| runner.judge(*case));
        let results = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        if let Some(failed) = results.iter().find(|it| it.verdict == Verdict::Je) {
            bail!("{} cannot be judged on test {}: {}", job.name, failed.name, failed.message);
        }
        Ok(results)
    }
}

/// Its entry in `submissions.yaml`.
fn promises_of(solution: &Solution, label: &str, groups: &[Group]) -> String {
    let mut lines = String::new();
    if label == PARTIAL {
        lines += "  permitted: [AC]\n";
    }
    for expectation in &solution.expectations {
        if let Some((low, high)) = expectation.score {
            let slack =
                |score: f64| if score.fract() == 0.0 { 0.0 } else { expectation.score_slack };
            lines +=
                &format!("  score: [{}, {}]\n", (low - slack(low)).max(0.0), high + slack(high));
        }
        let Some(passed) = &expectation.passes else { continue };
        for group in groups.iter().filter(|it| it.points > 0.0) {
            let is_whole = groups.iter().filter(|it| it.name == group.name).count() == 1;
            let score = match passed.contains(&group.name) {
                true => group.points.to_string(),
                false if group.aggregation == Aggregation::All && is_whole => "0".to_owned(),
                false if is_whole => format!("[0, {}]", group.points - expectation.score_slack),
                false => continue,
            };
            lines += &format!("  secret/{}:\n    score: {score}\n", group.stem);
        }
    }
    lines
}
