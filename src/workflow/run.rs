//! Judges submissions, each on its problem.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::cancel::Interrupted;
use crate::engine::shard::Split;
use crate::engine::{Engine, Job, Needs, Observer, Selection, Stop};
use crate::problem::{Package, Source};
use crate::record::{Record, Shard};

/// Gives [`Job::first`].
type FirstTests<'a> = &'a dyn Fn(&Job) -> Vec<usize>;

#[derive(Default)]
pub struct Options<'a> {
    pub selection: Selection,
    pub debug: bool,
    pub fail_fast: bool,
    pub shows_output: bool,
    pub shard: Option<Shard>,

    pub first_tests: Option<FirstTests<'a>>,
}

/// Where no submission is given, the problem's reference is judged.
pub fn run(
    engine: &Engine,
    work: &[(Arc<Package>, Option<Source>)],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Record, Interrupted> {
    let (mut problems, mut positions, mut entries) = (Vec::new(), HashMap::new(), Vec::new());
    for (package, submission) in work {
        let owner = submission.as_ref().and_then(|it| package.owner_for(it.path()?));
        let position =
            *positions.entry((Arc::as_ptr(package), owner.clone())).or_insert(problems.len());
        if position == problems.len() {
            let needs = match submission {
                Some(_) => options.selection.needs,
                None => Needs { reference: true, ..Needs::default() },
            };
            problems.push(engine.prepare(
                package,
                &Selection { needs, owner, ..options.selection.clone() },
                observer,
            )?);
        }
        // A problem that lacks its reference is not ready, so the empty command is never run.
        let source = submission
            .clone()
            .or(package.programs.reference.clone())
            .unwrap_or(Source::Command(Vec::new()));
        let name = submission.as_ref().map_or_else(|| package.name_of(&source), Source::to_string);
        entries.push(problems[position].job(name, source).map(|job| Job {
            debug: options.debug,
            shows_output: options.shows_output,
            stop: if options.fail_fast { Stop::at_first_failure() } else { Stop::Never },
            first: options.first_tests.map(|first| first(&job)).unwrap_or_default(),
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
    let results = engine.complete(entries, observer)?;
    let findings = problems.into_iter().flat_map(|problem| problem.findings).collect();
    Ok(Split::mark(split, Record::new(engine.level(), results, findings)))
}
