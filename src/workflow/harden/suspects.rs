//! The programs that pass every test and may yet be wrong.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::mutation::{self, Mutation};
use super::{ClassProgram, Tell};
use crate::base::failure::{Blame, Failure};
use crate::base::order::Order;
use crate::base::random::Random;
use crate::base::text::clip;
use crate::base::verdict::Verdict;
use crate::engine::{Case, Engine, Job, Ready, Runner};
use crate::problem::{self, Code, Patch, Source};
use crate::record::MissedMutant;

/// A run is taken to be endless after this many times what a sound one takes, and no sooner than this.
const PATIENCE: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_LINE: usize = 200;

pub enum Role {
    /// With the ids of the students who handed it in.
    Class(Vec<String>),
    Solution,
    Mutant(MissedMutant),
}

pub struct Candidate {
    pub job: Job,
    pub role: Role,
}

pub struct Suspect<'a> {
    pub name: &'a str,
    pub role: &'a Role,
    pub runner: Runner<'a>,
    /// Its longest time on the tests.
    pub slowest: Duration,
}

/// What became of a candidate on the existing tests.
pub enum Screening<'a> {
    Passes(Box<Suspect<'a>>, Vec<Duration>),
    Fails,
    DoesNotBuild,
    Unknown(Failure),
}

pub fn patience(sound_time: Duration) -> Duration {
    (sound_time * PATIENCE).max(LEAST_PATIENCE)
}

/// The class's programs, and the problem's solutions other than its reference.
pub fn people(problem: &Arc<Ready>, class: &[ClassProgram]) -> Vec<Candidate> {
    let package = problem.package();
    let of_class = class.iter().map(|it| Candidate {
        job: Job { name: it.name.clone(), ..Job::new(problem, it.source.clone()) },
        role: Role::Class(it.students.clone()),
    });
    let others = package.programs.solutions.iter().filter(|it| !package.is_reference(&it.source));
    let solutions = others.map(|it| Candidate {
        job: Job { name: package.name_of(&it.source), ..Job::new(problem, it.source.clone()) },
        role: Role::Solution,
    });
    of_class.chain(solutions).collect()
}

/// A solution's source, and the mistakes that could be made in it.
pub struct Mutable {
    /// Unchanged, but built as its mutants are.
    pub original: Candidate,
    pub mutants: Vec<Candidate>,
    /// How many there would be with no limit.
    pub possible: usize,
    pub constants: Vec<i128>,
}

/// At most `most` mutants of the reference or, if that has no source, of another accepted solution.
pub fn mutable(
    engine: &Engine,
    problem: &Arc<Ready>,
    most: usize,
    random: &mut Random,
) -> Option<Mutable> {
    let package = problem.package();
    let accepted =
        package.programs.solutions.iter().filter(|it| it.is_accepted()).map(|it| &it.source);
    let (code, files) =
        package.programs.reference.iter().chain(problem::most_portable(accepted)).find_map(
            |source| {
                let Source::Code(code) = source else { return None };
                let files = engine.sources_of(&Job::trusted(problem, source.clone()));
                (!files.is_empty()).then_some((code, files))
            },
        )?;
    let candidate = |file: usize, text: String, name: String, role| {
        let source =
            Source::Code(Code { patch: Some(Box::new(Patch { file, text })), ..code.clone() });
        Candidate { job: Job { name, is_trusted: true, ..Job::new(problem, source) }, role }
    };
    let (mut all, mut constants) = (Vec::<(usize, Mutation)>::new(), Vec::new());
    for (file, (name, text)) in files.iter().enumerate() {
        let syntax = engine.syntax_of(if code.path.is_dir() { name.as_ref() } else { &code.path });
        all.extend(mutation::mutations(text, syntax).into_iter().map(|it| (file, it)));
        constants.extend(mutation::constants(text, syntax));
    }
    let (possible, own_name) = (all.len(), package.name_of(&Source::Code(code.clone())));
    // One from each stretch of the source, so that no part of it is left out by chance.
    let wanted = most.min(possible);
    let chosen = (0..wanted).map(|nth| {
        let (start, end) = (nth * possible / wanted, (nth + 1) * possible / wanted);
        &all[start + random.index(end - start)]
    });
    let mut texts = HashSet::new();
    let mutants = chosen.filter_map(|(file, mutation)| {
        let (name, source) = &files[*file];
        let text = Some(mutation.apply(source)).filter(|it| texts.insert((*file, it.clone())))?;
        let path = if code.path.is_dir() { format!("{own_name}/{name}") } else { own_name.clone() };
        let line_of = |text: &str| {
            clip(text.lines().nth(mutation.line - 1).unwrap_or_default().trim(), LONGEST_LINE)
        };
        let mutant = MissedMutant {
            name: format!(
                "{path}:{}:{}: {}",
                mutation.line,
                mutation.column(source),
                mutation.description
            ),
            file: path,
            line: mutation.line as u64,
            before: line_of(source),
            after: line_of(&text),
            survives: true,
        };
        Some(candidate(*file, text, mutant.name.clone(), Role::Mutant(mutant)))
    });
    let mutants = mutants.collect();
    let mut original = candidate(0, files[0].1.clone(), own_name.clone(), Role::Solution);
    original.job = Job { name: own_name, ..Job::trusted(problem, original.job.source) };
    Some(Mutable { original, mutants, possible, constants })
}

/// Runs a candidate on the tests, smallest first, until it fails one. `sound_times` are by test.
fn screen<'a>(
    candidate: &'a Candidate,
    runner: Runner<'a>,
    sound_times: Option<&[Duration]>,
) -> Screening<'a> {
    let mut cases: Vec<(usize, Case)> = candidate.job.problem.cases().enumerate().collect();
    cases.order_by_cached_key(|(_, case)| case.input.size());
    let mut times = vec![Duration::ZERO; cases.len()];
    for (index, mut case) in cases {
        if let Some(sound_times) = sound_times {
            case.limits.time = patience(sound_times[index]);
        }
        match runner.judge(case) {
            Ok(result) if result.verdict == Verdict::Ac => {
                times[index] = result.cpu_ms.map_or(Duration::ZERO, |it| it.0)
            }
            Ok(result) if result.verdict == Verdict::Je => {
                return Screening::Unknown(result.failure());
            }
            Ok(_) => return Screening::Fails,
            Err(interrupted) => return Screening::Unknown(interrupted.into()),
        }
    }
    let slowest = times.iter().max().copied().unwrap_or_default();
    Screening::Passes(
        Box::new(Suspect { name: &candidate.job.name, role: &candidate.role, runner, slowest }),
        times,
    )
}

fn open<'a>(engine: &'a Engine, candidate: &'a Candidate) -> Result<Runner<'a>, Screening<'a>> {
    if engine.is_stopped() {
        return Err(Screening::Unknown(crate::base::cancel::Interrupted.into()));
    }
    engine.open(&candidate.job).1.map_err(|failure| match failure.blame {
        Blame::Submission => Screening::DoesNotBuild,
        _ => Screening::Unknown(failure),
    })
}

pub fn screen_one<'a>(engine: &'a Engine, candidate: &'a Candidate) -> Screening<'a> {
    open(engine, candidate).map_or_else(|it| it, |runner| screen(candidate, runner, None))
}

pub fn screen_people<'a>(
    engine: &'a Engine,
    people: &'a [Candidate],
    tell: Tell,
) -> Vec<Screening<'a>> {
    let numbered: Vec<_> = people.iter().zip(1..).collect();
    engine.in_batch(people.len(), || {
        engine.in_parallel(&numbered, |&(candidate, nth)| {
            tell(&format!("judging program {nth} of {} on the tests", people.len()));
            screen_one(engine, candidate)
        })
    })
}

/// Leaves out the mutants that build to the same bytes as the original, or as an earlier mutant.
pub fn screen_mutants<'a>(
    engine: &'a Engine,
    mutants: &'a [Candidate],
    (original, sound_times): (&Suspect, &[Duration]),
    tell: Tell,
) -> Vec<Screening<'a>> {
    let (numbered, unchanged): (Vec<_>, _) =
        (mutants.iter().zip(1..).collect(), original.runner.products());
    let screened = engine.in_batch(mutants.len(), || {
        engine.in_parallel(&numbered, |&(mutant, nth)| {
            tell(&format!("judging mutant {nth} of {} on the tests", mutants.len()));
            let runner = match open(engine, mutant) {
                Ok(runner) => runner,
                Err(screening) => return Some((None, screening)),
            };
            let products = runner.products();
            (products.is_none() || products != unchanged)
                .then(|| (products, screen(mutant, runner, Some(sound_times))))
        })
    });
    let mut built = HashSet::new();
    let distinct = screened
        .into_iter()
        .flatten()
        .filter(|(products, _)| products.is_none_or(|it| built.insert(it)));
    distinct.map(|(_, screening)| screening).collect()
}
