//! Writes a problem's answer files from its reference solution.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::save;
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::base::finding::{Finding, FindingCode};
use crate::base::store;
use crate::engine::{Answerer, Engine, Job, Needs, NoAnswer, Ready, Selection, Tests};
use crate::problem::{Origin, Package};

pub struct Written {
    pub path: PathBuf,
    /// It held another answer before.
    pub has_changed: bool,
    pub is_sample: bool,
}

/// Gives the files that were written, and what went wrong.
pub fn write(
    engine: &Engine,
    package: &Arc<Package>,
    selection: &Selection,
    overwrite: bool,
) -> Result<(Vec<Written>, Vec<Finding>), Interrupted> {
    let needs = Needs { skips_time_limit: true, ..Tests::ToAnswer { overwrite }.into() };
    let prepared = engine.prepare(package, &selection.needing(needs), &())?;
    let is_worth_saying = |it: &Finding| {
        it.code != FindingCode::MissingAnswer && !(overwrite && it.code == FindingCode::BadAnswer)
    };
    let mut findings: Vec<_> = prepared.findings.into_iter().filter(is_worth_saying).collect();
    let mut written = Vec::new();
    let Some(problem) = prepared.ready.filter(|it| it.test_count() > 0) else {
        return Ok((written, findings));
    };
    let outcomes = match write_each(engine, &problem) {
        Ok(outcomes) => problem.cases().map(|it| &it.test.input.path).zip(outcomes).collect(),
        Err(failure) => vec![(&package.root, Err(failure))],
    };
    for (place, outcome) in outcomes {
        match outcome {
            Ok(file) => written.extend(file),
            Err(failure) => findings.push(package.locate(Finding::of_failure(
                FindingCode::ReferenceFailed,
                place,
                failure,
            )?)),
        }
    }
    Ok((written, findings))
}

fn write_each(
    engine: &Engine,
    problem: &Arc<Ready>,
) -> Result<Vec<Result<Option<Written>, Failure>>, Failure> {
    let package = problem.package();
    save::refuse_zip(package)?;
    let reference = package.programs.reference.clone();
    let job = Job::trusted(problem, reference.ok_or(Failure::problem("there is no reference"))?);
    let reference = Answerer::new(engine, &job)?;
    Ok(engine.in_parallel(&Vec::from_iter(problem.cases()), |case| {
        // Where a failure is expected and the reference says nothing, there is nothing to expect.
        let is_optional = case.test.answer.origin == Origin::Unchecked;
        let mut answer = match reference.answer(*case) {
            Err(NoAnswer::Unfit(_)) if is_optional => return Ok(None),
            Ok(answer) if is_optional && answer.metadata()?.len() == 0 => return Ok(None),
            answer => answer.map_err(|it| it.of("the reference"))?,
        };
        let (path, before) = (case.test.answer.path.clone(), case.answer.digest().ok());
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        store::replace(&path, |file| io::copy(&mut answer, file).map(drop))?;
        let has_changed = before.is_some() && before != case.answer.digest().ok();
        Ok(Some(Written { path, has_changed, is_sample: case.test.visible }))
    }))
}
