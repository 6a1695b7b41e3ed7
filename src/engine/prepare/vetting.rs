//! Checks data before anything is built on it: inputs by the validators, and files by stated hashes.

use std::io::{self, Write};

use sha2::{Digest, Sha256};

use super::Resolved;
use super::ready::ReadyTest;
use crate::base::cancel::Interrupted;
use crate::base::failure::Blame;
use crate::base::finding::{Finding, FindingCode};
use crate::base::message::Note;
use crate::base::text;
use crate::engine::{Engine, Validation, Validators};
use crate::problem::Data;

/// Reports and leaves out the tests with invalid inputs: generated ones, or with `stored_too` any.
pub fn validate(
    engine: &Engine,
    resolved: &mut Resolved,
    tests: &mut Vec<ReadyTest>,
    stored_too: bool,
    reports_faulty_validators: bool,
) -> Result<(), Interrupted> {
    let package = std::sync::Arc::clone(&resolved.package);
    let is_new = |test: &ReadyTest| stored_too || package.tests[test.index].input.origin.is_made();
    if !tests.iter().any(is_new) {
        return Ok(());
    }
    let validators = Validators::of(engine, &package, &package.programs.validators);
    let mut faults = Vec::new();
    for (source, failure) in &validators.unusable {
        let context = format!("the validator {} ", package.name_of(source));
        match failure.blame {
            Blame::MissingTool => {
                resolved.notes.push(Note::for_anyone(format!("{context}cannot be run here")))
            }
            _ => faults
                .push(failure.clone().of_problems_program(&format!("{context}cannot be built:\n"))),
        }
    }
    let outcomes = engine.in_parallel(tests, |test| {
        is_new(test).then(|| validators.check(test.input(&package), &package.tests[test.index]))
    });
    for (test, outcome) in std::mem::take(tests).into_iter().zip(outcomes) {
        let stated = &package.tests[test.index];
        match outcome {
            Some(Ok(Validation::Invalid(by))) => {
                let message = format!("test {} is rejected by {by}", stated.name);
                resolved.report(match stated.input.origin.is_made() {
                    true => FindingCode::InvalidInput.at(&package.root, message).hint("Correct its generator or its arguments, or the validator if that is the one at fault."),
                    false => FindingCode::InvalidInput.at(&stated.input.path, message),
                });
                continue;
            }
            Some(Err(failure)) => faults.push(failure),
            _ => {}
        }
        tests.push(test);
    }
    if let Some(failure) = faults.into_iter().next().filter(|_| reports_faulty_validators) {
        resolved.report(Finding::of_failure(FindingCode::ValidatorFailed, &package.root, failure)?);
    }
    Ok(())
}

/// Holds each test's files to the SHA-256 that the package states for them.
pub fn check_hashes(engine: &Engine, resolved: &mut Resolved, tests: &[ReadyTest]) {
    let package = std::sync::Arc::clone(&resolved.package);
    let Some((list, hashes)) = &package.hashes else { return };
    let odd = engine.in_parallel(tests, |test| {
        let stated = &package.tests[test.index];
        let files =
            [(&stated.input, test.input(&package)), (&stated.answer, test.answer(&package))];
        let names = files.map(|(file, data)| (text::file_name(&file.path), data)).into_iter();
        Vec::from_iter(
            names
                .filter(|(name, data)| {
                    sha256(*data).ok().is_none_or(|it| hashes.get(name) != Some(&it))
                })
                .map(|it| it.0),
        )
    });
    if let odd @ [_, ..] = &odd.concat()[..] {
        let some = text::list(odd.iter().take(5));
        let message = format!(
            "{} came out other than it states, such as {some}",
            text::count(odd.len(), "test file")
        );
        resolved.report(FindingCode::HashMismatch.at(list, message));
    }
}

fn sha256(data: Data) -> io::Result<String> {
    struct Hashing(Sha256);
    impl Write for Hashing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut hashing = Hashing(Sha256::new());
    data.copy_to(&mut hashing)?;
    Ok(hashing.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
