//! Makes the inputs and answers that a package gives only recipes for, and keeps them in the cache.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek};
use std::sync::{Arc, OnceLock};

use super::ready::{Generated, ReadyTest};
use super::time_limit::PROVISIONAL_LIMIT;
use super::{NO_REFERENCE, Needs, Ready, Resolved, Tests, vetting};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::order::Order;
use crate::engine::reuse::Fingerprints;
use crate::engine::running::tools::{ToolCall, as_stored};
use crate::engine::{Answerer, Engine, Job};
use crate::problem::{Data, Origin, Package, Source, TestFile};

const FILE_NAME: &str = "data";
const ANSWER_NAME: &str = "answer";

/// A file in the cache, and the answer that its generator wrote with it.
type Made = (Arc<Generated>, Option<Arc<Generated>>);

/// Makes each input, validates it and answers it.
pub fn complete(
    engine: &Engine,
    resolved: &mut Resolved,
    tests: &mut Vec<ReadyTest>,
    needs: Needs,
) -> Result<(), Failure> {
    let (package, anew) = (Arc::clone(&resolved.package), needs.tests == Tests::Generated);
    let made = engine.in_parallel(tests, |test| {
        let stated = &package.tests[test.index];
        let (input, answer) = stated.origins(anew);
        let make = |origin| make(engine, &package, &stated.name, origin);
        Ok::<_, Failure>((make(input)?, make(answer)?, answer.is_solved()))
    });
    let mut unsolved = Vec::new();
    for (test, made) in tests.iter_mut().zip(made) {
        let (input, answer, is_solved) = made?;
        let (input, written) = input.unzip();
        let answer = answer.map(|it| it.0).or(written.flatten().filter(|_| is_solved));
        unsolved.extend((is_solved && answer.is_none()).then_some(test.index));
        test.generated_input = input.or(test.generated_input.take());
        test.generated_answer = answer.or(test.generated_answer.take());
    }

    let stored_too = anew || needs.tests.are_to_answer();
    vetting::validate(engine, resolved, tests, stored_too, !needs.examines_programs)?;
    if resolved.findings.iter().any(|it| needs.tests.are_stopped_by(it)) {
        return Ok(());
    }

    let mut by_solution: HashMap<_, Vec<_>> = HashMap::new();
    for test in tests.iter_mut().filter(|it| unsolved.binary_search(&it.index).is_ok()) {
        let solution = match package.tests[test.index].origins(anew).1 {
            Origin::Solution(source) => source,
            _ => package.programs.reference.as_ref().ok_or(Failure::problem(NO_REFERENCE))?,
        };
        by_solution.entry(solution).or_default().push(test);
    }
    let mut by_solution = Vec::from_iter(by_solution);
    by_solution.order_by_key(|(_, lacking)| lacking[0].index);
    for (solution, lacking) in by_solution {
        let made = answers(
            engine,
            resolved,
            solution,
            lacking.iter().map(|it| ReadyTest::clone(it)).collect(),
        )?;
        lacking.into_iter().zip(made).for_each(|(test, made)| test.generated_answer = Some(made));
    }
    vetting::check_hashes(engine, resolved, tests);
    Ok(())
}

/// `None` for a file that is on disk, or that a solution has to give.
fn make(
    engine: &Engine,
    package: &Package,
    test: &str,
    origin: &Origin,
) -> Result<Option<Made>, Failure> {
    let mut key = Fingerprint::new(Subject::GeneratedInput);
    let identity =
        |source| Ok::<_, Failure>(engine.required_tool("generator", source)?.identity()?);
    match origin {
        Origin::Generator(source, args) => {
            for (name, path) in source.run_files() {
                key.add(name.as_os_str()).add_file(path)?;
            }
            key.add_hash(identity(source)?).add(args)
        }
        Origin::FileGenerator { source, attempts, stem } => {
            key.add_hash(identity(source)?).add(&(attempts, stem))
        }
        Origin::Text(text) => key.add(text),
        Origin::Copy(path) => key.add(&package.running.binary).add_file(path)?,
        _ => return Ok(None),
    };
    let file = |name| {
        let (lease, has_answer) =
            engine.builder.cache.entry(key.clone().finish(), engine.cancel(), |folder| {
                let (mut input, answer) = engine.make_anew(package, test, origin)?;
                io::copy(&mut input, &mut File::create(folder.join(FILE_NAME))?)?;
                let copied = answer
                    .map(|mut it| io::copy(&mut it, &mut File::create(folder.join(ANSWER_NAME))?));
                Ok(copied.transpose()?.is_some())
            })?;
        Ok::<_, Failure>((
            Arc::new(Generated { path: lease.files().join(name), _lease: lease }),
            has_answer,
        ))
    };
    let (input, has_answer) = file(FILE_NAME)?;
    Ok(Some((input, has_answer.then(|| file(ANSWER_NAME)).transpose()?.map(|it| it.0))))
}

impl Engine {
    /// A test's input, whatever the cache holds, and the answer if its generator wrote one.
    pub fn make_anew(
        &self,
        package: &Package,
        test: &str,
        origin: &Origin,
    ) -> Result<(File, Option<File>), Failure> {
        let (source, attempts, wanted) = match origin {
            Origin::Generator(source, args) => (source, std::slice::from_ref(args), Vec::new()),
            Origin::FileGenerator { source, attempts, stem } => {
                (source, &attempts[..], vec![format!("{stem}.in"), format!("{stem}.ans")])
            }
            _ => {
                let mut copy = tempfile::tempfile()?;
                package
                    .data(&TestFile { origin: origin.clone(), ..TestFile::default() })
                    .copy_to(&mut copy)?;
                return Ok((copy.rewind().map(|()| copy)?, None));
            }
        };
        let (generator, mut complaint) = (self.required_tool("generator", source)?, String::new());
        for args in attempts {
            let (files, bare) =
                (as_stored(source.run_files()), ToolCall::new(args, Data::Bytes(&[])));
            let mut run =
                self.call_tool(package, &generator, &ToolCall { files, wanted: &wanted, ..bare })?;
            let (answer, input) = (run.left.pop().flatten(), run.left.pop().flatten());
            complaint = match (run.facts.succeeded(), input) {
                (true, Some(input)) => return Ok((input, answer)),
                (true, None) if run.stdout.metadata()?.len() > 0 => {
                    return Ok((run.stdout, answer));
                }
                (true, None) => "printed nothing".to_owned(),
                (false, _) => run.complaint(),
            };
            if run.facts.passed.is_some() {
                break;
            }
        }
        Err(Failure::problem(format!("for test {test} the generator {complaint}")))
    }
}

/// The solution's output for each test, or in an interactive problem what the interactor wrote.
fn answers(
    engine: &Engine,
    resolved: &Resolved,
    solution: &Source,
    tests: Vec<ReadyTest>,
) -> Result<Vec<Arc<Generated>>, Failure> {
    let mut job = Job::trusted(&Ready::of(resolved.clone(), tests).into(), solution.clone());
    if resolved.infers_time_limit {
        job.least_time_limit = PROVISIONAL_LIMIT;
    }
    let program = engine.read(&job).1.map_err(|it| it.of_problems_program(""))?.identity()?;
    let prints = Fingerprints::of(engine, &job.problem)?;
    let mut key = Fingerprint::new(Subject::GeneratedAnswer);
    key.add("confirmed").add_hash(program).add_hash(prints.host);
    for example in job.problem.examples() {
        key.add_hash(example.input.digest()?).add_hash(example.answer.digest()?);
    }
    // It is built only if some answer is not in the cache.
    let answerer = OnceLock::new();
    let cases: Vec<_> = job.problem.cases().zip(prints.tests).collect();
    let made = engine.in_parallel(&cases, |&(case, print)| {
        cached_file(engine, key.clone().add_hash(print).finish(), || {
            let answerer = answerer.get_or_init(|| Answerer::new(engine, &job));
            let answer = answerer.as_ref().map_err(Failure::clone)?.answer(case);
            answer.map_err(|it| it.of(&format!("on test {} the main solution", case.test.name)))
        })
    });
    made.into_iter().collect()
}

pub fn cached_file(
    engine: &Engine,
    key: blake3::Hash,
    make: impl FnOnce() -> Result<File, Failure>,
) -> Result<Arc<Generated>, Failure> {
    let (lease, _) = engine.builder.cache.entry(key, engine.cancel(), |folder| {
        Ok(io::copy(&mut make()?, &mut File::create(folder.join(FILE_NAME))?)?)
    })?;
    Ok(Generated { path: lease.files().join(FILE_NAME), _lease: lease }.into())
}
