//! Turns a finished hunt into the record's tests, figures and findings.

use super::Found;
use super::fairness::Standing;
use super::hunt::Hunt;
use super::inputs::Supply;
use super::reference::Input;
use super::suspects::Role;
use crate::base::failure::Failure;
use crate::base::finding::{Finding, FindingCode};
use crate::base::parallel::lock;
use crate::base::text::{self, clip, count};
use crate::problem::Package;
use crate::record::{MissedMutant, ProposedTest, quoted};

const LONGEST_INPUT_IN_A_FINDING: usize = 1000;

pub fn fill(
    found: &mut Found,
    package: &Package,
    hunt: &Hunt,
    inputs: &mut Supply,
    tests: &[Input],
) -> Result<(), Failure> {
    let Found { summary, findings, .. } = found;
    (summary.inputs, summary.full_marks) = (hunt.inputs.len(), hunt.class().len());
    summary.mutants_caught_after = summary.mutants_caught_before;
    for (index, suspect) in hunt.suspects.iter().enumerate() {
        let is_caught = tests.iter().any(|test| hunt.is_known_to_fail(index, test));
        match suspect.role {
            Role::Class(_) => summary.exposed += usize::from(is_caught),
            Role::Solution => {
                summary.solutions += 1;
                let is_wrong = package
                    .programs
                    .solutions
                    .iter()
                    .any(|it| !it.is_accepted() && package.name_of(&it.source) == suspect.name);
                let note =
                    format!("{} is labelled as failing, but no new input caught it", suspect.name);
                summary.notes.extend((is_wrong && !is_caught).then_some(note));
            }
            Role::Mutant(mutant) => {
                summary.mutants_caught_after += usize::from(is_caught);
                summary
                    .missed_mutants
                    .push(MissedMutant { survives: !is_caught, ..mutant.clone() });
            }
        }
    }
    for input in tests {
        let test = proposed(&package.name, hunt, input);
        let whole = if test.is_quoted_whole() {
            String::new()
        } else {
            format!("\n{}", clip(&test.input, LONGEST_INPUT_IN_A_FINDING))
        };
        let caution = if test.validated { "" } else { " (unvalidated)" };
        let message = format!(
            "{}{caution}{whole}\nIt catches {}",
            test.headline(summary.full_marks),
            text::list(&test.catches)
        );
        findings.push(FindingCode::MissingTest.at(&package.root, message));
        found.tests.push((test, hunt.reference.models[input.draft.model].clone()));
    }
    for mutant in summary.missed_mutants.iter().filter(|it| it.survives) {
        let message =
            format!("no test fails when `{}` is changed to `{}`", mutant.before, mutant.after);
        findings.push(
            FindingCode::SurvivingMutant
                .at(&package.root.join(&mutant.file), message)
                .at_line(Some(mutant.line)),
        );
    }
    findings.extend(of_reference(package, hunt, inputs));
    let has_failed = inputs.failure.is_some();
    for (code, failure) in [
        (FindingCode::GeneratorFailed, inputs.failure.take()),
        (FindingCode::JudgeError, lock(&hunt.failure).take()),
    ] {
        findings
            .extend(failure.map(|it| Finding::of_failure(code, &package.root, it)).transpose()?);
    }
    let unexamined = if hunt.inputs.is_empty() && !has_failed {
        Some((
            FindingCode::NoNewInputs,
            "no new input could be made, so its tests were not examined",
        ))
    } else {
        let has_none = hunt.suspects.is_empty() && summary.mutants == 0;
        has_none
            .then_some((FindingCode::NoSuspects, "there was no program to examine its tests with"))
    };
    let unexamined = unexamined.filter(|_| !hunt.engine.cancel().is_cancelled());
    findings.extend(unexamined.map(|(code, message)| code.at(&package.root, message)));
    Ok(())
}

fn proposed(problem: &str, hunt: &Hunt, input: &Input) -> ProposedTest {
    let mut test = ProposedTest {
        problem: problem.to_owned(),
        input: input.draft.text().into_owned(),
        answer: input.answer.clone(),
        validated: hunt.reference.validators.any(),
        beyond_tests: input.draft.stretch != Default::default(),
        ..ProposedTest::default()
    };
    for suspect in hunt.victims(input, &hunt.everyone()).into_iter().map(|it| &hunt.suspects[it]) {
        match suspect.role {
            Role::Class(students) => {
                test.programs += 1;
                test.students.extend_from_slice(students);
            }
            Role::Solution => test.solutions.push(suspect.name.to_owned()),
            Role::Mutant(_) => test.mutants.push(suspect.name.to_owned()),
        }
    }
    test.catches = [&test.students[..], &test.solutions, &test.mutants].concat();
    test
}

/// The smallest input on which the class outvotes the reference, and the smallest valid one that it fails.
fn of_reference(package: &Package, hunt: &Hunt, inputs: &mut Supply) -> Vec<Finding> {
    let (name, mut disputes) = (hunt.reference.answerer.name(), Vec::new());
    for input in &hunt.inputs {
        match hunt.standings.get(&input.id) {
            Some(Standing::Disputed(votes, result)) => disputes.push((input, votes, result)),
            Some(Standing::ReferenceFailed(how)) if hunt.reference.validators.any() => {
                inputs.blame_reference(&input.draft.text(), how.clone());
            }
            _ => {}
        }
    }
    let place =
        package.programs.reference.as_ref().and_then(|it| it.path()).unwrap_or(&package.root);
    let whole = |input: &str| clip(input.trim_end(), LONGEST_INPUT_IN_A_FINDING);
    let disputed = disputes.iter().min_by_key(|(input, ..)| (input.draft.stretch, input.draft.input.len())).map(|(input, votes, result)| {
        let output = result.evidence.as_ref().and_then(|it| it.actual.as_ref()).map_or("", |it| &it.text);
        let message = format!(
            "{votes} of {} agree on {} where the reference {name} gives {}, for this input:\n{}",
            count(hunt.class().len(), "full-mark program"),
            quoted(output),
            quoted(&input.answer),
            whole(&input.draft.text()),
        );
        FindingCode::ReferenceDisputed.at(place, message)
    });
    let failed = inputs.reference_fault.take().map(|(input, how)| {
        let message = format!(
            "the reference {name} {how}\nThe validator accepts this input:\n{}",
            whole(&input)
        );
        FindingCode::ReferenceDisputed
            .at(place, message)
            .hint("Correct the reference, or make the validator reject that input.")
    });
    disputed.into_iter().chain(failed).collect()
}
