//! Judges a class's programs, or one shard of them, reusing what the journal holds.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use anyhow::ensure;

use super::intake::{Exercise, Found, HandIn};
use super::machine::Machine;
use super::reference::{self, ReferenceResult};
use super::rivals::{self, Task};
use super::slurm::{Array, Watcher};
use super::{Graded, Opened, attention};
use crate::base::cancel::Interrupted;
use crate::base::message::Remarks;
use crate::base::units::ByteSize;
use crate::compile::cache::Cache;
use crate::engine::shard::Split;
use crate::engine::{Engine, Job, Observer, Prepared, Selection, Stop, test_data};
use crate::problem::Source;
use crate::record::{
    Change, Contents, Journal, Record, ResultsFolder, Shard, Status, SubmissionResult, Workflow,
};

pub struct Options {
    pub selection: Selection,
    /// Skips the tests that can no longer change a score.
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    /// Reuses no result and no build.
    pub fresh: bool,
    pub cache_limit: ByteSize,
    pub remarks: Remarks,
}

/// Where the programs run.
pub enum Place<'a> {
    Here(Box<Engine>),
    Cluster(Array<'a>),
}

/// Of `folder`, it writes only the journal. The grades are to replace those that are there.
pub fn grade(
    mut opened: Opened,
    place: &Place,
    folder: &ResultsFolder,
    options: &Options,
    watcher: &dyn Watcher,
) -> anyhow::Result<Graded> {
    let earlier = folder.earlier(options.remarks)?.filter(|record| record.class.is_some());
    if let Some((earlier, shard)) = earlier.as_ref().zip(options.shard) {
        ensure!(
            earlier.shard.as_ref().is_some_and(|it| it.shard.index == shard.index),
            "{} holds other grades, which this shard would replace; give each shard its own --out",
            folder.path().display()
        );
    }
    let replaced = earlier.as_ref().map(Contents::of).unwrap_or_default();
    // Only the scores are kept, since a record is large.
    let scores = earlier.into_iter().flat_map(|record| record.results);
    let before: HashMap<_, _> = scores.map(|it| ((it.student, it.problem), it.score)).collect();
    if options.fresh {
        Cache::open(options.cache_limit)?.start_afresh()?;
    }
    let mut record = match place {
        Place::Cluster(array) => array.grade(options.fresh, watcher)?,
        Place::Here(engine) => {
            let journal = Arc::new(folder.journal(options.fresh)?);
            let record = judge(engine, &mut opened, options, &journal, watcher)?;
            let covers_all = options.selection.tests.is_empty()
                && !record.findings.iter().any(|it| it.is_error());
            if let Err(cause) = journal.close(covers_all) {
                watcher.event(&format!(
                    "some results could not be kept for the next run to reuse: {cause}"
                ));
            }
            record
        }
    };
    // Students and problems that are new have no score to move.
    let changes = record.results.iter().filter_map(|result| {
        let before = *before.get(&(result.student.clone(), result.problem.clone()))?;
        let student = result.student.clone().filter(|_| before != result.score)?;
        Some(Change { student, problem: result.problem.clone(), before, after: result.score })
    });
    if let Some(class) = &mut record.class {
        class.changes = changes.collect();
    }
    Ok(Graded::new(record, opened.policy, replaced))
}

fn judge(
    engine: &Engine,
    opened: &mut Opened,
    options: &Options,
    journal: &Arc<Journal>,
    observer: &dyn Observer,
) -> Result<Record, Interrupted> {
    let (work, mut class) = (take(&mut opened.work), take(&mut opened.class));
    let problems =
        opened.problems.iter().map(|it| engine.prepare(it, &options.selection, observer));
    let problems: Vec<_> = problems.collect::<Result<_, _>>()?;
    let mut split = options.shard.map(|it| Split::new(engine, it, &problems, &options.fail_fast));
    let machines: Vec<_> = (problems.iter().enumerate())
        .map(|(nth, it)| Machine::new(engine, it, nth, &work))
        .collect();
    let with_offers = work.iter().filter(|it| it.offers.iter().any(Option::is_some));
    let (with_offers, mut tasks) = (with_offers.cloned().collect(), Vec::new());
    for work in work {
        let others = work.candidates.into_iter().zip(work.unused);
        for (problem, (found, (candidates, unused_files))) in
            work.found.into_iter().zip(others).enumerate()
        {
            let id = &work.student.id;
            let is_ours = split.as_mut().is_none_or(|split| {
                match entry_for(&found, &problems[problem], options, journal) {
                    Ok(job) => split.add_job(&[id], &job),
                    Err(result) => split.add(&[id], &result.status),
                }
            });
            tasks.extend(is_ours.then(|| Task {
                student: id.clone(),
                problem,
                found,
                candidates,
                unused_files,
            }));
        }
    }
    let ready: Vec<_> = problems.iter().flat_map(|problem| &problem.ready).collect();
    let references = reference::judge(engine, &ready, journal, observer)?;
    class.confirmed =
        references.iter().map(|it| (it.problem().to_owned(), it.confirmed())).collect();
    class.tests = ready.iter().flat_map(|problem| test_data(problem)).collect();
    class.attention.extend(references.iter().filter_map(ReferenceResult::attention));
    class.attention.extend(machines.iter().filter_map(Machine::attention));
    if let Some(shard) = options.shard {
        // What concerns no student goes with the empty id.
        class.students.retain(|student| shard.owns(&[&student.id]));
        class.attention.retain(|it| shard.owns(&[it.student.as_deref().unwrap_or_default()]));
    }

    let complete = |tasks: Vec<Task>| {
        let entry = |task: &Task| entry_for(&task.found, &problems[task.problem], options, journal);
        let mut results = results_of(tasks, &entry, engine, observer)?;
        references.iter().for_each(|reference| reference.excuse(&mut results));
        machines.iter().for_each(|machine| machine.excuse(&mut results));
        Ok(results)
    };
    let results = complete(tasks)?;
    let findings = problems.iter().flat_map(|problem| problem.findings.clone()).collect();
    let mut record = Record::new(engine.level(), results, findings);
    (record.command, record.class) = (Workflow::Grade, Some(class));
    let mut record = Split::mark(split, record);
    let exercises: Vec<_> = opened.problems.iter().map(Exercise::of).collect();
    rivals::settle(&mut record, with_offers, &exercises, &opened.policy.policy, &complete)?;
    attention::refresh(&mut record);
    Ok(record)
}

/// A team's program is judged once, so that its members get the same result.
fn results_of(
    tasks: Vec<Task>,
    entry_for: &dyn Fn(&Task) -> Result<Job, Box<SubmissionResult>>,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Vec<SubmissionResult>, Interrupted> {
    let (mut entries, mut entry_of_copy) = (Vec::new(), HashMap::new());
    let places = tasks.iter().map(|task| {
        let place = match &task.found {
            Found::Program(it) => *entry_of_copy.entry(&it.code.path).or_insert(entries.len()),
            Found::Nothing(..) => entries.len(),
        };
        entries.extend((place == entries.len()).then(|| entry_for(task)));
        place
    });
    let places: Vec<_> = places.collect();
    let mut judged = engine.complete(entries, observer)?;
    let last_use: HashMap<_, _> = places.iter().copied().zip(0..).collect();
    let results = tasks.into_iter().zip(places).enumerate().map(|(nth, (task, place))| {
        let result = &mut judged[place];
        let result = if last_use[&place] == nth { take(result) } else { result.clone() };
        let Task { student, found, candidates, unused_files, .. } = task;
        let result =
            SubmissionResult { student: Some(student), candidates, unused_files, ..result };
        if let Found::Program(program) = found { as_handed_in(result, *program) } else { result }
    });
    Ok(results.collect())
}

/// Only work that is surely absent scores zero. The rest waits for the teacher.
fn entry_for(
    found: &Found,
    problem: &Prepared,
    options: &Options,
    journal: &Arc<Journal>,
) -> Result<Job, Box<SubmissionResult>> {
    match found {
        Found::Program(program) => Ok(Job {
            stop: if options.fail_fast { Stop::WhereScoreIsSettled } else { Stop::Never },
            journal: Some(Arc::clone(journal)),
            ..problem.job(program.name.clone(), Source::Code(program.code.clone()))?.graded()
        }),
        Found::Nothing(status, message) => Err(Box::new(SubmissionResult {
            status: *status,
            score: matches!(status, Status::NoSubmission | Status::ProblemMissing).then_some(0.0),
            message: message.clone(),
            notes: Vec::new(),
            staff_notes: Vec::new(),
            ..problem.blank.clone()
        })),
    }
}

/// Speaks of the student's files rather than of their copies.
fn as_handed_in(mut result: SubmissionResult, program: HandIn) -> SubmissionResult {
    let copy = program.code.path.display().to_string();
    let of_tests = result.tests.iter_mut().flat_map(|test| {
        [&mut test.message]
            .into_iter()
            .chain(&mut test.student_message)
            .chain(&mut test.hints)
            .chain(test.crash.as_mut().and_then(|it| it.what.as_mut()))
            .chain(test.evidence.as_mut().map(|it| &mut it.stderr))
    });
    let messages = [&mut result.message]
        .into_iter()
        .chain(&mut result.student_message)
        .chain(&mut result.hints);
    for text in of_tests.chain(messages).chain(&mut result.notes).chain(&mut result.staff_notes) {
        if text.contains(&copy) {
            *text = text.replace(&copy, &program.name);
        }
    }
    result.notes.splice(..0, program.notes);
    let HandIn { sources, content_hash, chosen_file, .. } = program;
    SubmissionResult { sources, content_hash, chosen_file, ..result }
}
