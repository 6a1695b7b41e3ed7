//! Infers a time limit from the solutions that must fit in it, as the ICPC formats prescribe.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::ready::ReadyTest;
use super::{Overrides, Ready, Resolved, Selection, Task};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::message::Note;
use crate::base::units::{decimal, show_time};
use crate::base::verdict::Verdict;
use crate::engine::scoring::Tree;
use crate::engine::{Checking, Engine, Job, Observer, Stop, reuse};
use crate::language::config::Config;
use crate::problem::{Solution, Source, TimeRule};
use crate::record::{SubmissionResult, TestResult};

/// Until the limit is known, a solution may take this long on a test.
pub const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);
/// A unit test gets this multiple of what the reference takes.
const ROOM_FOR_SUITES: f64 = 2.0;

/// Sets the time limit. Gives the results that were measured for it and that hold under
/// it, so that no solution need run twice.
pub fn infer(
    engine: &Engine,
    resolved: &mut Resolved,
    tests: &[ReadyTest],
    selection: &Selection,
    observer: &dyn Observer,
) -> Result<HashMap<Source, HashMap<usize, TestResult>>, Interrupted> {
    let package = Arc::clone(&resolved.package);
    // No flag may change the limit, so the solutions run as the package alone would have them.
    let plain = Resolved::new(&engine.builder.config, &package, Overrides::default(), &[]);
    let solutions: Vec<_> = package.programs.solutions.iter().filter(|it| it.must_fit()).collect();
    let journal = selection.needs.examines_programs.then(|| engine.journal_of(&package)).flatten();
    let jobs: Vec<_> = solutions
        .iter()
        .map(|it| Job { journal: journal.clone(), ..timing_job(&plain, tests, it) })
        .collect();
    let mut results = Vec::new();
    let slowest_of = |results: &[SubmissionResult]| {
        solutions.iter().zip(results).filter_map(|(solution, it)| needed_time(solution, it)).max()
    };
    let measured = key(engine, &jobs).and_then(|key| {
        engine.builder.cache.entry(key, engine.cancel(), |_| {
            jobs.iter().take(1).try_for_each(|job| Checking::of(engine, &job.problem).map(drop))?;
            results.extend(engine.judge(&jobs, observer)?.into_iter().map(|it| it.result));
            // A solution whose language is missing is passed over, and the key says so.
            let mut blamed = results.iter().filter_map(|it| Some((it.blame?, &it.message)));
            match blamed.find(|(blame, _)| *blame != Blame::MissingTool) {
                Some((blame, message)) => Err(Failure { blame, message: message.into() }),
                None => Ok(slowest_of(&results)),
            }
        })
    });
    let slowest = match measured {
        Ok((_, slowest)) => slowest,
        Err(failure) if is_problems(&failure) && selection.needs.examines_programs => {
            slowest_of(&results)
        }
        Err(failure) => {
            let failure = failure.of_problems_program("no time limit can be inferred: ");
            resolved.report(Finding::of_failure(FindingCode::NoTimeLimit, &package.root, failure)?);
            return Ok(HashMap::new());
        }
    };
    let mut reason = "is the default, as none of its solutions could be timed".to_owned();
    if let Some((rule, slowest)) = package.limits.time_rule.zip(slowest) {
        let (factor, time) = (decimal(rule.above_accepted, 2), show_time(slowest));
        resolved.limits.time = least_limit(&rule, slowest);
        reason = format!("was inferred from its solutions: {factor} × {time}, rounded up");
    }
    let limit = resolved.limits.time;
    let note = format!("the package states no time limit; {} {reason}", show_time(limit));
    resolved.notes.insert(0, Note::for_anyone(note));

    let timed = jobs.into_iter().zip(results).map(|(job, result)| {
        let tests = job.problem.tests.iter().map(|test| test.index).zip(result.tests);
        (job.source.clone(), tests.filter(|(_, test)| holds(test, limit, selection)).collect())
    });
    Ok(timed.collect())
}

fn is_problems(failure: &Failure) -> bool {
    matches!(failure.blame, Blame::Problem | Blame::MissingTool)
}

/// A solution runs only on the tests that its label speaks of. On the others it may never end.
fn timing_job(plain: &Resolved, tests: &[ReadyTest], solution: &Solution) -> Job {
    let names = solution.time_bound.as_ref().and_then(|bound| bound.tests.as_ref());
    let own = tests.iter().filter_map(|test| {
        let stated = &plain.package.tests[test.index];
        let rule =
            plain.rule(stated).ok().filter(|_| names.is_none_or(|it| it.contains(&stated.name)))?;
        Some(ReadyTest { rule, ..test.clone() })
    });
    let mut problem = Ready::of(plain.clone(), own.collect());
    if names.is_some() {
        problem.scoring = Tree::flat(problem.tests.len());
    }
    Job {
        name: plain.package.name_of(&solution.source),
        least_time_limit: PROVISIONAL_LIMIT,
        stop: Stop::After(Arc::new(|test| matches!(test.verdict, Verdict::Tle | Verdict::Je))),
        ..Job::new(&problem.into(), solution.source.clone())
    }
}

/// The solutions are timed once for each set of programs and tests, so every command has one limit.
fn key(engine: &Engine, jobs: &[Job]) -> Result<blake3::Hash, Failure> {
    let mut key = Fingerprint::new(Subject::TimeLimit);
    key.add(&crate::sandbox::cpu_model()).add_hash(engine.language_settings());
    for job in jobs {
        let recipe = engine.read(job).1;
        key.add(&(job.problem.scoring(), recipe.as_ref().err().map(|it| it.blame)));
        for result in recipe.map_or(Ok(Vec::new()), |it| reuse::of_results(engine, job, &it))? {
            key.add_hash(result);
        }
    }
    Ok(key.finish())
}

/// A solution's slowest time over the tests that its label speaks of.
pub fn bounding_time(solution: &Solution, result: &SubmissionResult) -> Option<Duration> {
    let names = &solution.time_bound.as_ref()?.tests;
    let counted =
        result.tests.iter().filter(|test| names.as_ref().is_none_or(|it| it.contains(&test.name)));
    counted.filter_map(|test| test.cpu_ms).max().map(|time| time.0)
}

/// Like [`bounding_time`], but not from a run that says nothing about what a solution needs.
pub fn needed_time(solution: &Solution, result: &SubmissionResult) -> Option<Duration> {
    let is_broken =
        result.tests.iter().any(|test| matches!(test.verdict, Verdict::Tle | Verdict::Je));
    bounding_time(solution, result).filter(|_| solution.must_fit() && !is_broken)
}

pub fn least_limit(rule: &TimeRule, slowest: Duration) -> Duration {
    let steps =
        (slowest.as_secs_f64() * rule.above_accepted / rule.resolution.as_secs_f64()).ceil();
    rule.resolution.mul_f64(steps.clamp(1.0, 1e6))
}

/// Unit tests were written with no limit in mind. So where none is stated, the built-in one grows
/// to fit the reference. Gives what was measured, as [`infer`] does.
pub fn allow_for_reference(
    engine: &Engine,
    resolved: &mut Resolved,
    selection: &Selection,
    observer: &dyn Observer,
) -> Result<HashMap<Source, HashMap<usize, TestResult>>, Interrupted> {
    let (package, usual) = (Arc::clone(&resolved.package), Config::built_in().time_limit.0);
    let is_open = matches!(Task::of(&package), Task::Unit)
        && selection.overrides.time_limit.or(package.limits.time).is_none()
        && resolved.limits.time == usual;
    let Some(reference) = package.programs.reference.clone().filter(|_| is_open) else {
        return Ok(HashMap::new());
    };
    resolved.allows_for_reference = true;
    let mut plain = Resolved::new(&engine.builder.config, &package, Overrides::default(), &[]);
    let tests = super::usable_tests(&mut plain, (0..package.tests.len()).collect());
    let stop = Stop::After(Arc::new(|test| test.verdict == Verdict::Tle));
    let trusted = Job::trusted(&Ready::of(plain, tests).into(), reference.clone());
    let jobs = [Job { least_time_limit: PROVISIONAL_LIMIT, stop, ..trusted }];
    let mut results = Vec::new();
    let measured = key(engine, &jobs).and_then(|key| {
        engine.builder.cache.entry(key, engine.cancel(), |_| {
            results
                .extend(engine.judge(&jobs, observer)?.into_iter().flat_map(|it| it.result.tests));
            match results.iter().find(|it| it.blame.is_some()) {
                Some(error) => Err(error.clone().failure()),
                None => {
                    Ok(results.iter().filter(|it| !it.was_stopped).filter_map(|it| it.cpu_ms).max())
                }
            }
        })
    });
    // A reference that fails is reported where it is judged.
    let slowest = measured.map(|it| it.1).or_else(|it| it.unless_interrupted().map(|_| None))?;
    let rule = TimeRule { above_accepted: ROOM_FOR_SUITES, below_slow: 1.0, resolution: usual };
    let limit = slowest.map_or(usual, |it| least_limit(&rule, it.0));
    if limit > usual {
        resolved.limits.time = limit;
        let note = format!("the time limit is {}, to allow for the reference", show_time(limit));
        resolved.notes.insert(0, Note::for_staff(note));
    }
    let timed = results.into_iter().enumerate().filter(|(_, it)| holds(it, limit, selection));
    Ok(HashMap::from([(reference, timed.collect())]))
}

/// Whether a result that was measured with no limit is also the result under `limit`.
fn holds(test: &TestResult, limit: Duration, selection: &Selection) -> bool {
    selection.overrides == Overrides::default()
        && test.blame.is_none()
        && test.cpu_ms.max(test.wall_ms).is_some_and(|time| time.0 <= limit)
}
