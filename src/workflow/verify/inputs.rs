//! Runs the validators: on every input, on inputs that are meant to be invalid, and on junk.

use super::bounds::Reached;
use super::{as_stored, place_of, place_of_input};
use crate::base::cancel::Interrupted;
use crate::base::failure::Blame;
use crate::base::finding::{Finding, FindingCode, Severity};
use crate::base::text::count;
use crate::engine::{Case, Engine, Observer, Ready, Validation, ValidatorOutcome, Validators};
use crate::problem::{Claim, Data, Package};

/// Real inputs are not like these; with each, what to call it.
const JUNK: &[(&str, &[u8])] = &[
    ("an empty input", b""),
    ("a line of random text", b"k3#v ~q!! zz9 ]] @@\n-- ?\n"),
    ("binary junk", b"\x00\xff\x1b\x7f\xfe\x01\n"),
];
const TRAILING_JUNK: &[u8] = b"7 unexpected trailing @junk\n";
const LARGEST_INPUT_EXTENDED: usize = 1 << 20;

pub fn check(
    engine: &Engine,
    ready: &Ready,
    observer: &dyn Observer,
) -> Result<Vec<Finding>, Interrupted> {
    let problem = ready.package();
    let (validators, inputs) =
        (Validators::of(engine, problem, &problem.programs.validators), ready.inputs());
    let mut findings = Vec::new();
    if problem.programs.validators.is_empty() && problem.tests.iter().any(|it| it.starts_program())
    {
        let finding =
            FindingCode::NoValidator.at(&problem.root, "the problem has no input validator");
        findings.push(finding);
    }
    findings.extend(unusable(problem, &validators, "input", inputs.len())?);
    if !validators.any() && !validators.unusable.is_empty() {
        return Ok(findings);
    }

    // A case may be invalid by its line ends alone, unless every file has those.
    let is_tidy = |case: &Case| as_stored(case.input).digest().ok() == case.input.digest().ok();
    let is_stored_as_meant = !problem.self_tests.is_empty() && inputs.first().is_some_and(is_tidy);
    let claims = problem.self_tests.iter().filter_map(|it| {
        let input = problem.data(&it.test.input);
        match it.claim {
            Claim::InvalidInput if is_stored_as_meant => Some((&it.test, as_stored(input), false)),
            Claim::InvalidInput => Some((&it.test, input, false)),
            Claim::Verdict(..) => None,
            _ => (!it.is_judged).then_some((&it.test, input, true)),
        }
    });
    let cases: Vec<_> =
        inputs.iter().map(|case| (case.test, case.input, true)).chain(claims).collect();
    observer.tests_planned(cases.len());
    let verdicts = engine.in_parallel(&cases, |(test, input, _)| {
        let verdict = validators.runs(*input, test);
        observer.tests_done(1);
        verdict
    });
    // With some inputs left out, a bound that the rest do not reach says nothing.
    let mut reached = Some(Reached::default()).filter(|_| !ready.is_partial());
    for (position, ((test, _, should_pass), runs)) in cases.into_iter().zip(verdicts).enumerate() {
        let (place, is_real) = (place_of_input(problem, test), position < inputs.len());
        let runs = match runs {
            Ok(runs) => runs,
            Err(failure) => {
                let failure = failure.staff_hint("This input went unchecked.");
                findings.push(Finding::of_failure(FindingCode::ValidatorFailed, place, failure)?);
                reached = None;
                continue;
            }
        };
        let mut rejection = None;
        for run in runs {
            match (run.outcome, reached.as_mut().filter(|_| is_real)) {
                (ValidatorOutcome::Valid(bounds), Some(reached)) => {
                    reached.add(run.validator, &run.args, bounds)
                }
                (ValidatorOutcome::Valid(_), None) => {}
                (ValidatorOutcome::Invalid { by, input_line }, _) => {
                    rejection = Some((by, input_line))
                }
            }
        }
        match rejection {
            Some((by, line)) if should_pass => {
                let finding = FindingCode::InvalidInput
                    .at(place, format!("test {} is rejected by {by}", test.name));
                findings.push(finding.at_line(line.filter(|_| place == test.input.path)));
                reached = None;
            }
            None if !should_pass && validators.unusable.is_empty() => {
                let message = "this input is meant to be invalid, but no validator rejects it";
                findings.push(FindingCode::InvalidInputAccepted.at(place, message));
            }
            _ => {}
        }
    }
    findings.extend(reached.into_iter().flat_map(|it| it.findings(problem)));
    if validators.any() && validators.unusable.is_empty() {
        findings.extend(try_junk(engine, problem, &inputs, &validators));
    }
    Ok(findings)
}

/// A finding for each validator that cannot be run on so many files of this kind.
pub fn unusable(
    problem: &Package,
    validators: &Validators,
    kind: &str,
    files: usize,
) -> Result<Vec<Finding>, Interrupted> {
    let each = validators.unusable.iter().map(|(source, failure)| {
        let place = place_of(problem, source);
        if failure.blame == Blame::MissingTool {
            let (why, files) = (&failure.message.text, count(files, kind));
            let message = format!("{files} went unchecked by this validator: {why}");
            let finding = FindingCode::ValidatorNotRun.at(place, message);
            let is_allowed = problem.allowed_warnings.iter().any(|it| it == finding.code.name());
            let is_harmless = validators.any() || is_allowed;
            return Ok(Finding {
                level: if is_harmless { finding.level } else { Severity::Error },
                ..finding
            });
        }
        let failure = failure.clone().of_problems_program("the validator cannot be built:\n");
        let hint = format!("Until it builds, no {kind} is checked by it.");
        Finding::of_failure(FindingCode::ValidatorFailed, place, failure.staff_hint(hint))
    });
    each.collect()
}

fn try_junk(
    engine: &Engine,
    problem: &Package,
    inputs: &[Case],
    validators: &Validators,
) -> Option<Finding> {
    let Case { test: model, input, .. } = inputs.iter().min_by_key(|case| case.input.size())?;
    let valid = input.start(LARGEST_INPUT_EXTENDED);
    let extended = [&valid, TRAILING_JUNK].concat();
    let mut junk = JUNK.to_vec();
    junk.retain(|(_, bytes)| *bytes != valid);
    if valid.len() < LARGEST_INPUT_EXTENDED {
        junk.push(("a valid input with junk after it", &extended));
    }
    let verdicts =
        engine.in_parallel(&junk, |(_, bytes)| validators.check(Data::Bytes(bytes), model));
    let accepted =
        junk.iter().zip(verdicts).filter(|(_, verdict)| matches!(verdict, Ok(Validation::Valid)));
    let names: Vec<_> = accepted.map(|((name, _), _)| *name).collect();
    let place = place_of(problem, &problem.programs.validators.first()?.source);
    (!names.is_empty()).then(|| {
        FindingCode::ValidatorAcceptsJunk
            .at(place, format!("the validator accepts junk: {}", names.join(", ")))
    })
}
