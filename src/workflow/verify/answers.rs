//! Runs the answer validators: on every answer, and on those that are meant to be invalid.

use super::inputs;
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::base::finding::{Finding, FindingCode};
use crate::base::verdict::Verdict;
use crate::engine::{Case, Checking, Engine, Ready, Validation, Validators};
use crate::problem::{Claim, Origin};

pub fn check(engine: &Engine, problem: &Ready) -> Result<Vec<Finding>, Interrupted> {
    let package = problem.package();
    let validators = Validators::of_answers(engine, package);
    let mut findings = inputs::unusable(package, &validators, "answer", problem.test_count())?;
    let claims = package.self_tests.iter().filter_map(|it| {
        let should_pass = match it.claim {
            Claim::InvalidAnswer => false,
            Claim::ValidOutput(_) | Claim::InvalidOutput(_) if !it.is_judged => true,
            _ => return None,
        };
        Some((problem.extra_case(&it.test).ok()?, should_pass))
    });
    let mut cases: Vec<_> = problem.cases().map(|case| (case, true)).chain(claims).collect();
    cases.retain(|(case, should_pass)| {
        !should_pass || validators.any() && case.test.answer.origin != Origin::Absent
    });
    let outcomes = engine.in_parallel(&cases, |&(case, should_pass)| {
        let (name, place) = (&case.test.name, &case.test.answer.path);
        Ok::<_, Failure>(match validators.check_answer(case)? {
            Validation::Invalid(by) if should_pass => {
                let message = format!("the answer of test {name} is rejected by {by}");
                Some(FindingCode::InvalidAnswer.at(place, message))
            }
            Validation::Valid
                if !should_pass
                    && validators.unusable.is_empty()
                    && !is_rejected_as_output(engine, problem, case)? =>
            {
                let message = "this answer is meant to be invalid, but nothing rejects it";
                Some(FindingCode::InvalidAnswerAccepted.at(place, message))
            }
            _ => None,
        })
    });
    for ((case, _), outcome) in cases.iter().zip(outcomes) {
        findings.extend(outcome.or_else(|failure| {
            let failure = failure.staff_hint("This answer went unchecked.");
            Finding::of_failure(FindingCode::ValidatorFailed, &case.test.answer.path, failure)
                .map(Some)
        })?);
    }
    Ok(findings)
}

fn is_rejected_as_output(engine: &Engine, problem: &Ready, case: Case) -> Result<bool, Failure> {
    Ok(problem.task().has_one_output()
        && Checking::of(engine, problem)?.decide(case, case.answer)?.verdict != Verdict::Ac)
}
