//! Tries a problem's way of checking on its own answers, on its labelled outputs and on junk.

use std::collections::HashMap;
use std::path::Path;

use super::{as_stored, place_of};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::verdict::Verdict;
use crate::engine::{Case, Checking, Engine, Observer, Ready, Ruling};
use crate::problem::{Claim, Data, Origin, Package};

/// No answer is like these; with each, what to call it.
const JUNK: &[(&str, &[u8])] = &[
    ("empty output", b""),
    ("random text", b"k3#v ~q!! zz9 ]] @@\n-- ?\n"),
    ("binary junk", b"\x00\xff\x1b\x7f\xfe\x01\n"),
    ("huge numbers", b"-918273645546372819091827364554637281909 77777777777777777777777777 x\n"),
];

type Decided = Result<Ruling, Failure>;

pub fn check(
    engine: &Engine,
    problem: &Ready,
    observer: &dyn Observer,
) -> Result<Vec<Finding>, Interrupted> {
    let package = problem.package();
    let failed =
        |failure: Failure| Finding::of_failure(FindingCode::CheckerFailed, &package.root, failure);
    match Checking::of(engine, problem) {
        Err(failure) => {
            Ok(vec![failed(failure.staff_hint("No solution can be judged until it builds."))?])
        }
        Ok(checking) => {
            try_out(engine, problem, &checking, observer).or_else(|it| Ok(vec![failed(it)?]))
        }
    }
}

/// Fails if the host does, as that says nothing about the checker.
fn try_out(
    engine: &Engine,
    problem: &Ready,
    checking: &Checking,
    observer: &dyn Observer,
) -> Result<Vec<Finding>, Failure> {
    let package = problem.package();
    let decide = |case, output| match checking.decide(case, output) {
        Err(failure) if matches!(failure.blame, Blame::Host | Blame::Interrupted) => Err(failure),
        decided => Ok(decided),
    };
    let mut findings = Vec::new();
    let has_one_output = problem.task().has_one_output();
    let judged: HashMap<_, _> = problem.cases().map(|case| (&case.test.name, case)).collect();
    for labelled in &package.self_tests {
        let output = match &labelled.claim {
            Claim::Verdict(output, _) => output,
            Claim::ValidOutput(output) | Claim::InvalidOutput(output) if has_one_output => output,
            Claim::ValidOutput(output) | Claim::InvalidOutput(output) => {
                let why =
                    "this is not tried, as an interactive or multi-pass problem has no one output";
                findings.push(FindingCode::UnreadRule.at(&output.path, why));
                continue;
            }
            Claim::InvalidInput | Claim::ValidInput | Claim::InvalidAnswer => continue,
        };
        let case = match judged.get(&labelled.test.name) {
            Some(&judged) => judged,
            None if labelled.is_judged => continue,
            None => problem.extra_case(&labelled.test)?,
        };
        // Polygon writes its files with the line ends of the system that they are for.
        let is_polygons = matches!(labelled.claim, Claim::Verdict(..));
        let data = if is_polygons { package.data(output) } else { as_stored(package.data(output)) };
        findings.extend(labelled_output(&output.path, &labelled.claim, decide(case, data)?));
    }
    let Some(checker) = package.checking.checkers.first().filter(|_| has_one_output) else {
        return Ok(findings);
    };
    let cases: Vec<_> = problem
        .cases()
        .filter(|it| !matches!(it.test.answer.origin, Origin::Absent | Origin::Unchecked))
        .collect();
    let of_tests = engine.unless_clean_before(problem, || {
        observer.tests_planned(cases.len());
        let decided = engine.in_parallel(&cases, |case| {
            observer.tests_done(1);
            decide(*case, case.answer)
        });
        let mut findings =
            own_answers(package, &cases, decided.into_iter().collect::<Result<_, _>>()?);
        let answered = cases.iter().find(|case| !case.answer.start(64).trim_ascii().is_empty());
        if let Some(case) =
            answered.copied().or(problem.cases().next().filter(|_| package.has_scorer()))
        {
            let decided = engine.in_parallel(JUNK, |(_, junk)| decide(case, Data::Bytes(junk)));
            let decided = decided.into_iter().collect::<Result<_, _>>()?;
            findings.extend(junk(place_of(package, &checker.source), &case.test.name, decided));
        }
        Ok(findings)
    })?;
    findings.extend(of_tests);
    Ok(findings)
}

/// `None` if it was accepted.
fn objection(decided: Decided) -> Option<String> {
    match decided {
        Ok(decision) => (decision.verdict != Verdict::Ac).then(|| decision.message.to_string()),
        Err(failure) => Some(failure.to_string()),
    }
}

fn own_answers(package: &Package, cases: &[Case], decided: Vec<Decided>) -> Vec<Finding> {
    let rejected = cases.iter().zip(decided).filter_map(|(Case { test, .. }, decided)| {
        let (name, why) = (&test.name, objection(decided)?);
        let message =
            format!("the checker does not accept the answer of test {name} as an output: {why}");
        Some(FindingCode::AnswerRejected.at(&test.answer.path, message))
    });
    let findings: Vec<_> = rejected.collect();
    // Where an answer file may be a mere hint to the checker, only an odd one out is a fault.
    if package.checking.answers_may_be_hints && findings.len() * 2 > cases.len() {
        Vec::new()
    } else {
        findings
    }
}

fn labelled_output(path: &Path, claim: &Claim, decided: Decided) -> Option<Finding> {
    match (claim, decided) {
        (Claim::Verdict(_, Verdict::Je), Err(_)) => None,
        (_, Err(failure)) => Some(
            FindingCode::CheckerFailed
                .at(path, failure.to_string())
                .hint("It must accept or reject any output."),
        ),
        (&Claim::Verdict(_, wanted), Ok(got))
            if wanted != Verdict::Ac && got.verdict != Verdict::Ac =>
        {
            let wanted_in_words = match wanted {
                Verdict::Je => "make the checker fail".to_owned(),
                _ => format!("get {wanted}"),
            };
            let message =
                format!("this output is meant to {wanted_in_words}, but gets {}", got.verdict);
            let finding = FindingCode::CheckerFailed.at(path, message);
            (got.verdict != wanted)
                .then(|| finding.hint("Correct the checker, or this test of it."))
        }
        (Claim::ValidOutput(_) | Claim::Verdict(_, Verdict::Ac), decided) => objection(decided)
            .map(|why| {
                let message = format!("this output is meant to be valid, but is rejected: {why}");
                FindingCode::ValidOutputRejected.at(path, message)
            }),
        (_, decided) => objection(decided).is_none().then(|| {
            FindingCode::InvalidOutputAccepted
                .at(path, "this output is meant to be invalid, but is accepted")
        }),
    }
}

fn junk(checker: &Path, test: &str, decided: Vec<Decided>) -> impl Iterator<Item = Finding> {
    let (mut accepted, mut crash) = (Vec::new(), None);
    for ((name, _), decided) in JUNK.iter().zip(decided) {
        match decided {
            Ok(decision) => accepted.extend((decision.verdict == Verdict::Ac).then_some(*name)),
            Err(failure) => {
                crash = crash.or(Some(format!("given {name} on test {test}, {failure}")))
            }
        }
    }
    let accepts = (!accepted.is_empty()).then(|| {
        let message = format!("on test {test} the checker accepts junk: {}", accepted.join(", "));
        FindingCode::CheckerAcceptsJunk.at(checker, message)
    });
    accepts.into_iter().chain(crash.map(|it| FindingCode::CheckerCrashesOnJunk.at(checker, it)))
}
