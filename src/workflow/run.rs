//! Judges submissions, each on its problem.

use std::collections::HashMap;
use std::sync::Arc;

use super::stress;
use super::watch::Failures;
use crate::base::cancel::Interrupted;
use crate::base::verdict::Verdict;
use crate::compare::Stated;
use crate::engine::shard::Split;
use crate::engine::{Case, Engine, Job, Needs, Observed, Observer, Runner, Selection, Stop, Tests};
use crate::problem::{Declaration, Package, Source, Test};
use crate::record::{Record, Shard, TestResult};

#[derive(Default)]
pub struct Options<'a> {
    pub selection: Selection,
    pub debug: bool,
    pub fail_fast: bool,
    pub shows_output: bool,
    pub shard: Option<Shard>,
    /// These tests run first.
    pub failures: Option<&'a Failures>,
}

/// Judges the nth submission on the nth package. With no submission, it judges each one's reference.
pub fn run(
    engine: &Engine,
    packages: &[Arc<Package>],
    submissions: &[Source],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Record, Interrupted> {
    let (mut problems, mut positions, mut entries) = (Vec::new(), HashMap::new(), Vec::new());
    for (nth, package) in packages.iter().enumerate() {
        let submission = submissions.get(nth);
        let owner = submission.and_then(|it| package.owner_for(it.path()?));
        let mut overrides = options.selection.overrides;
        // A program has no say where the problem states how it is compared.
        let is_open = package.checking.comparison == Stated::default()
            && package.is_plain()
            && !package.is_handout
            && overrides.comparison == Stated::default();
        let tolerance = submission
            .filter(|_| is_open)
            .and_then(|it| Declaration::in_source(it.path()?)?.tolerance);
        overrides.comparison.tolerance = overrides.comparison.tolerance.or(tolerance);
        let key = (Arc::as_ptr(package), owner.clone(), tolerance.map(|it| it.to_string()));
        let position = *positions.entry(key).or_insert(problems.len());
        if position == problems.len() {
            let needs = match submission {
                Some(_) => options.selection.needs,
                None => Needs { reference: true, ..Needs::default() },
            };
            problems.push(engine.prepare(
                package,
                &Selection { needs, owner, overrides, ..options.selection.clone() },
                observer,
            )?);
        }
        // A problem that lacks its reference is not ready, so the empty command is never run.
        let source = submission
            .cloned()
            .or(package.programs.reference.clone())
            .unwrap_or(Source::Command(Vec::new()));
        let name = submission.map_or_else(|| package.name_of(&source), Source::to_string);
        entries.push(problems[position].job(name, source).map(|job| Job {
            debug: options.debug,
            shows_output: options.shows_output,
            stop: if options.fail_fast { Stop::at_first_failure() } else { Stop::Never },
            first: options.failures.map(|it| it.of(&job)).unwrap_or_default(),
            ..job
        }));
    }
    let mut split = options
        .shard
        .map(|it| Split::new(engine, it, &problems, &(options.debug, options.fail_fast)));
    if let Some(split) = &mut split {
        entries.retain(|entry| match entry {
            Ok(job) => split.add_job(&[&job.problem.package().name, &job.name], job),
            Err(result) => split.add(&[&result.problem, &result.submission], &()),
        });
    }
    let note_for = |entry: &Result<Job, _>| {
        let job =
            entry.as_ref().ok().filter(|it| !submissions.is_empty() && !it.problem.is_partial())?;
        stress::after_samples(job.problem.package(), &job.source)
    };
    let notes: Vec<_> = entries.iter().map(note_for).collect();
    let mut results = engine.complete(entries, observer)?;
    for (result, note) in results.iter_mut().zip(notes) {
        result.notes.extend(note.filter(|_| result.verdict == Some(Verdict::Ac)));
    }
    let findings = problems.into_iter().flat_map(|problem| problem.findings).collect();
    Ok(Split::mark(split, Record::new(engine.level(), results, findings)))
}

/// Builds a program for one run with no answer, to which `feed` gives its input.
pub fn once(
    engine: &Engine,
    package: &Arc<Package>,
    (source, debug): (&Source, bool),
    selection: &Selection,
    note: &dyn Fn(&str),
    feed: &dyn Fn(&Runner, Case) -> anyhow::Result<Observed>,
) -> anyhow::Result<Observed> {
    let selection = selection.needing(Tests::None.into());
    let problem = engine.prepare(package, &selection, &())?.into_ready(Tests::None)?;
    let job = Job { debug, ..Job::new(&problem, source.clone()) };
    let (opened, runner) = engine.open(&job);
    opened.notes.iter().filter(|it| !package.notes.contains(it)).for_each(|it| note(it));
    let test = Test::default();
    let case = problem.extra_case(&test)?;
    let failed = match runner {
        Ok(runner) => return feed(&runner, case),
        Err(failure) => opened.failed(&failure.unless_interrupted()?),
    };
    let result = TestResult::new("", failed.verdict.unwrap_or(Verdict::Je), failed.explanation());
    Ok(Observed { result, output: None, stderr: String::new() })
}
