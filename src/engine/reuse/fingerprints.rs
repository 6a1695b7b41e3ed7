//! What a problem's verdicts depend on, as hashes. Reused results, generated answers, inferred
//! limits and shards all build on these.

use std::io;

use crate::base::fingerprint::{Fingerprint, Subject};
use crate::compile::{BuildFor, shell};
use crate::engine::{Case, Engine, Job, Ready, Task};
use crate::problem::{Origin, Source, Test};

pub struct Fingerprints {
    /// For each test: its data and all that decides on its output. These are the same on every host.
    pub tests: Vec<blake3::Hash>,
    /// The judge's version, the sandbox's level, and the toolchains behind the checkers.
    pub host: blake3::Hash,
    task: Fingerprint,
    shared_files: blake3::Hash,
    /// By file of unit tests.
    suites: Vec<blake3::Hash>,
}

impl Fingerprints {
    pub fn of(engine: &Engine, problem: &Ready) -> io::Result<Self> {
        let (mut task, mut host) =
            (Fingerprint::new(Subject::Test), Fingerprint::new(Subject::Toolchain));
        host.add(&(env!("CARGO_PKG_VERSION"), engine.level()));
        task.add(&(problem.package().limits.tools, problem.task().most_passes()));
        let package = problem.package();
        task.add(&(package.running.is_read_only, package.checking.shows_submission));
        if let Task::Batch { input_file, output_file, .. } = problem.task() {
            task.add(&(input_file, output_file));
        }
        let shared_files = of_shared_files(problem)?;
        task.add_hash(shared_files);
        let unit_tests = &problem.package().unit_tests;
        host.add(&engine.builder.framework_stamps(unit_tests));
        host.add_hash(shell::node_libraries_stamp(problem.package()));
        // A shell that cannot be set up is a judge error, which is never kept.
        if let Ok(Some(shell)) = engine.builder.shell(problem.package()) {
            host.add_hash(shell.program.identity()?);
        }
        let suites: Vec<_> =
            (0..unit_tests.files.len()).map(|file| unit_tests.contents_of(file)).collect();
        for (role, checker) in problem.task().programs() {
            task.add(&(role, checker.protocol)).add_hash(engine.contents_of(&checker.source));
            if let Ok(recipe) = engine.builder.recipe(&checker.source, BuildFor::default()) {
                host.add_hash(recipe.identity()?);
            }
        }
        let cases: Vec<_> = problem.cases().collect();
        let tests = engine.in_parallel(&cases, |case| of_case(task.clone(), *case, &suites));
        Ok(Self {
            tests: tests.into_iter().collect::<io::Result<_>>()?,
            host: host.finish(),
            task,
            shared_files,
            suites,
        })
    }

    /// Whether a test's files hold now what they held then.
    pub fn still_fit(&self, problem: &Ready, test: usize) -> bool {
        of_shared_files(problem).is_ok_and(|print| print == self.shared_files)
            && of_case(self.task.clone(), problem.case(test), &self.suites)
                .is_ok_and(|print| print == self.tests[test])
    }
}

fn of_shared_files(problem: &Ready) -> io::Result<blake3::Hash> {
    let mut print = Fingerprint::new(Subject::Files);
    for (name, path) in problem.package().shared_files() {
        print.add(name.as_os_str()).add_file(path)?;
    }
    Ok(print.finish())
}

/// Every field is named, so that a new one cannot be forgotten. Limits are added by whoever uses
/// them, as they depend on the program's language.
fn of_case(
    mut print: Fingerprint,
    case: Case,
    suites: &[blake3::Hash],
) -> io::Result<blake3::Hash> {
    let Case {
        test,
        input,
        answer,
        rule,
        exit_status,
        full_points,
        echo,
        after_input,
        seed,
        answers: _,
        limits: _,
    } = case;
    let Test {
        unit,
        program_args,
        checker_args,
        own_checker_args,
        files,
        other_answers,
        writes,
        line,
        lacks_checker,
        is_match_unproven,
        // `case` has these as they are really used.
        input: _,
        answer: _,
        rule: _,
        points: _,
        exit_status: _,
        companions: _,
        recipe: _,
        comparison: _,
        stated_points: _,
        // These change no verdict.
        name: _,
        visible: _,
        validator_args: _,
        constraints: _,
        has_table: _,
        title: _,
        hint: _,
        is_bonus: _,
        stands_alone: _,
    } = test;
    print.add(&(rule, exit_status, full_points, program_args, checker_args, own_checker_args));
    if let Some(unit) = unit {
        print.add(&unit.function).add_hash(suites[unit.file]);
    }
    print.add(&(echo, after_input, seed, case.rivals(), lacks_checker, is_match_unproven));
    print.add_hash(input.digest()?).add_hash(answer.digest()?);
    print.add(&(other_answers, files.len(), test.answer.origin == Origin::Unchecked, line));
    // A line sees the files of unit tests, but a visible one none that is hidden.
    if line.is_some() {
        suites.iter().fold(print.add(&test.visible), |print, it| print.add_hash(*it));
    }
    for (name, path) in files.iter().chain(writes) {
        print.add(name.as_os_str()).add_file(path)?;
    }
    Ok(print.finish())
}

impl Engine {
    /// What one of a problem's own programs is made of. It is the same on every host.
    pub fn contents_of(&self, source: &Source) -> blake3::Hash {
        self.builder.contents(source, BuildFor::default())
    }

    /// What a job's program is made of, with the files that its problem adds.
    pub fn contents_of_job(&self, job: &Job) -> blake3::Hash {
        self.builder.contents(&job.source, job.build_for())
    }

    /// The settings by which programs are built and started. It is the same on every host.
    pub fn language_settings(&self) -> blake3::Hash {
        let config = &self.builder.config;
        let limits = (config.compile_time_limit, config.compile_memory_limit);
        Fingerprint::new(Subject::Toolchain).add(&(&config.languages, limits)).finish()
    }
}

impl Ready {
    /// The tests and their scoring, and then the limits, for shards to compare.
    pub fn stamps(&self, engine: &Engine) -> [blake3::Hash; 2] {
        let mut tests = Fingerprint::new(Subject::Shard);
        tests.add(&(self.scoring(), &self.package().building.rules));
        let prints = self.fingerprints(engine).map_or(&[][..], |it| &it.tests);
        for (case, print) in self.cases().zip(prints) {
            let Test { name, visible, title, hint, .. } = case.test;
            tests.add(&(name, visible, title, hint)).add_hash(*print);
        }
        self.scoring()
            .programs()
            .into_iter()
            .for_each(|it| _ = tests.add_hash(engine.contents_of(it)));
        let mut limits = self.limits();
        if self.is_time_limit_local() {
            limits.time = std::time::Duration::ZERO;
        }
        [
            tests.finish(),
            Fingerprint::new(Subject::Shard).add(&(limits, self.allowances())).finish(),
        ]
    }
}
