//! Judges the labelled solutions and the reference, and holds each to its label.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::labels::{self, Breach};
use super::{Options, margins, place_of};
use crate::base::cancel::Interrupted;
use crate::base::failure::Blame;
use crate::base::finding::{Finding, FindingCode};
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::engine::shard::Split;
use crate::engine::{Checking, Engine, Job, Judged, Observer, Ready, Task};
use crate::problem::{Expectation, Package, Scoring, Solution};
use crate::record::{Status, SubmissionResult};

pub fn check(
    engine: &Engine,
    problems: &[Arc<Ready>],
    options: &Options,
    mut split: Option<&mut Split>,
    observer: &dyn Observer,
) -> Result<(Vec<SubmissionResult>, Vec<Finding>), Interrupted> {
    let (mut jobs, mut labelled, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for problem in problems.iter().filter(|it| it.test_count() > 0) {
        let package = problem.package();
        let mut solutions = with_reference(package);
        if options.checks_data(package) && !solutions.iter().any(Solution::is_accepted) {
            let message = "the problem has no accepted solution";
            findings
                .push(package.locate(FindingCode::NoAcceptedSolution.at(&package.root, message)));
        }
        if Checking::of(engine, problem).is_err() {
            continue;
        }
        solutions.extend(package.programs.unlabelled.iter().map(|source| Solution {
            source: source.clone(),
            label: Solution::NO_LABEL.to_owned(),
            expectations: Vec::new(),
            time_bound: None,
        }));
        solutions.retain(|solution| {
            let job =
                Job { journal: engine.journal_of(package), ..labels::job_for(problem, solution) };
            // Solutions stay together where a finding or the time limit depends on several of them.
            let is_tied = problem.is_time_limit_inferred()
                || solution.is_accepted()
                || solution.time_bound.is_some();
            let unit = if is_tied { &[&*package.name][..] } else { &[&*package.name, &job.name] };
            let is_ours = split.as_mut().is_none_or(|split| split.add_job(unit, &job));
            jobs.extend(is_ours.then_some(job));
            is_ours
        });
        labelled.push((problem, solutions));
    }

    let (mut judged, mut results) = (engine.judge(&jobs, observer)?.into_iter(), Vec::new());
    for (problem, solutions) in labelled {
        let runs: Vec<_> = solutions.iter().zip(&mut judged).collect();
        let (mut own, doubted) = doubtful_answers(problem, &runs);
        own.extend(margins::check(problem, &runs));
        for (solution, judged) in runs {
            if let Scoring::Legacy(root) = &problem.package().worth.scoring
                && !problem.is_partial()
                && !judged.result.stopped_early()
                && let Some(message) = labels::out_of_range(root, &judged)
            {
                let place = place_of(problem.package(), &solution.source);
                own.push(FindingCode::ScoreOutOfRange.at(place, message));
            }
            let (result, finding) = assess(problem, solution, judged, &doubted);
            results.push(result);
            own.extend(finding);
        }
        findings.extend(own.into_iter().map(|it| problem.package().locate(it)));
    }
    Ok((results, findings))
}

fn with_reference(package: &Package) -> Vec<Solution> {
    let is_labelled = package.programs.solutions.iter().any(|it| package.is_reference(&it.source));
    let reference = package.programs.reference.iter().filter(|_| !is_labelled);
    let reference =
        reference.map(|source| Solution::new(source.clone(), "reference", &[Verdict::Ac], &[]));
    reference.chain(package.programs.solutions.iter().cloned()).collect()
}

/// Gives the result with its label. A failure on a `doubted` test is the answer file's fault.
fn assess(
    problem: &Ready,
    solution: &Solution,
    judged: Judged,
    doubted: &BTreeSet<usize>,
) -> (SubmissionResult, Option<Finding>) {
    let (place, result) = (place_of(problem.package(), &solution.source), &judged.result);
    let label = Some(solution.label.clone());
    let is_unlabelled = problem.package().programs.unlabelled.contains(&solution.source);
    if result.blame == Some(Blame::MissingTool) && result.tests.is_empty() {
        let why = result.message.lines().next().unwrap_or_default();
        let finding =
            FindingCode::LanguageMissing.at(place, format!("this solution was not checked: {why}"));
        return (
            SubmissionResult { label, status: Status::Unchecked, verdict: None, ..judged.result },
            Some(finding).filter(|_| !is_unlabelled),
        );
    }
    if is_unlabelled && result.verdict != Some(Verdict::Je) {
        return (SubmissionResult { label, ..judged.result }, None);
    }
    let may_not_compile = |it: &Expectation| it.overall.contains(&Verdict::Ce);
    if result.verdict == Some(Verdict::Ce)
        && !solution.expectations.is_empty()
        && solution.expectations.iter().all(may_not_compile)
    {
        return (SubmissionResult { label, as_expected: Some(true), ..judged.result }, None);
    }
    let breaches = labels::breaches(problem, solution, &judged);
    let is_explained =
        |it: &&Breach| matches!(it, Breach::Forbidden { test, .. } if doubted.contains(test));
    let told = |code: FindingCode, context: &str, hint: Option<&str>| {
        let finding = code.at(place, result.explanation().after(context).text);
        let hints = result.hints.iter().map(String::as_str).chain(hint.or(Some(&finding.hint)));
        Finding { hint: Vec::from_iter(hints).join("\n"), blame: result.blame, ..finding }
    };
    let finding = match result.verdict {
        Some(Verdict::Ce) => {
            Some(told(FindingCode::CompileError, "this solution does not compile:\n", None))
        }
        Some(Verdict::Je) => {
            Some(told(FindingCode::JudgeError, "", Some("This solution went unchecked.")))
        }
        _ => breaches
            .iter()
            .find(|it| !is_explained(it))
            .map(|it| describe(it, &solution.label, place)),
    };
    let is_excused = |it: &Breach| matches!(it, Breach::Forbidden { is_excused: true, .. });
    let has_run = !matches!(result.verdict, Some(Verdict::Ce | Verdict::Je));
    let as_expected = Some(has_run && breaches.iter().all(is_excused));
    let fitting_limits = margins::fitting_limits(problem, solution, result).filter(|_| has_run);
    (SubmissionResult { label, as_expected, fitting_limits, ..judged.result }, finding)
}

fn describe(breach: &Breach, label: &str, place: &Path) -> Finding {
    let (code, how) = match breach {
        Breach::Passed => {
            (FindingCode::WeakTests, " but passes, so the tests are too weak".to_owned())
        }
        Breach::PassedGroups(groups) => (
            FindingCode::WeakTests,
            format!(" but also passes {groups}, so those tests are too weak"),
        ),
        Breach::FullMarks(tests) => (
            FindingCode::WeakTests,
            format!(" but gets full marks, as what it fails is worth nothing: {tests}"),
        ),
        Breach::Forbidden { how, is_excused: true, .. } => {
            (FindingCode::LaterFailure, format!(", but {how}"))
        }
        Breach::Forbidden { how, .. } | Breach::Other(how) => {
            (FindingCode::WrongVerdict, format!(", but {how}"))
        }
    };
    code.at(place, format!("it is labelled {label}{how}"))
}

/// The tests on which the answer file is likelier to be wrong than the solutions that reject it.
fn doubtful_answers(
    problem: &Ready,
    runs: &[(&Solution, Judged)],
) -> (Vec<Finding>, BTreeSet<usize>) {
    let accepted: Vec<_> =
        runs.iter().filter(|it| it.0.is_accepted()).map(|it| (it.0, &it.1.result)).collect();
    let (mut findings, mut doubted) = (Vec::new(), BTreeSet::new());
    for (index, test) in problem.cases().map(|case| case.test).enumerate().filter(|(_, test)| {
        matches!(problem.task(), Task::Batch { .. })
            && test.answer.origin.is_by_hand()
            && test.starts_program()
            && test.writes.is_empty()
    }) {
        let ran = accepted
            .iter()
            .filter_map(|(solution, result)| Some((*solution, result.tests.get(index)?)));
        let outputs: Vec<_> = ran
            .filter(|(_, it)| matches!(it.verdict, Verdict::Ac | Verdict::Wa | Verdict::Pe))
            .collect();
        let Some((first, its)) = outputs.iter().find(|(_, it)| it.verdict != Verdict::Ac) else {
            continue;
        };
        let all_agree = outputs
            .iter()
            .all(|(_, other)| other.verdict != Verdict::Ac && other.output_hash == its.output_hash);
        let who = match outputs.len() {
            several @ 2.. if all_agree => format!(
                "all {} agree with each other and against",
                count(several, "accepted solution")
            ),
            _ if all_agree || first.label == "reference" => {
                format!("the reference {} disagrees with", problem.package().name_of(&first.source))
            }
            _ => continue,
        };
        let message = format!(
            "{who} the answer of test {}\n{}",
            test.name,
            its.message.lines().next().unwrap_or_default()
        );
        let finding = FindingCode::WrongAnswerFile.at(&test.answer.path, message);
        // A sample is usually worked out by hand, and is in the statement.
        findings.push(match test.visible {
            true => finding.hint("This is a sample, so suspect the solution first. If the statement shows another answer, correct the file."),
            false => finding,
        });
        if all_agree {
            doubted.insert(index);
        }
    }
    (findings, doubted)
}
