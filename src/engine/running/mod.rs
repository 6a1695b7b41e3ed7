//! One program on one test: run it, rank the facts, and have its output checked.

mod answer;
mod batch;
mod dialogue;
pub mod evidence;
mod explain;
mod interaction;
mod launch;
mod line;
mod memcheck;
mod observe;
mod rank;
mod second_runs;
pub mod tools;
mod transcript;
mod typing;
mod unit;
mod writes;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::checking::CheckerRun;
use super::{Case, Checking, Engine, Job, Ruling, Task};
use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::message::Message;
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::compile::shell::Shell;
use crate::compile::{Program, Recipe, Remarks};
use crate::problem::{Data, Test};
use crate::record::{Evidence, TestResult};
use crate::sandbox::{self, Ending, Facts};
pub use answer::{Answerer, NoAnswer};
pub use observe::Observed;
use rank::LOAD_BAND;
pub(super) use unit::{Listener, Peers};

pub const DEFAULT_OUTPUT_LIMIT: ByteSize = ByteSize::mib(64);
/// What a test gets that is run only to see whether it fails at once.
const BRIEF_TIME: Duration = Duration::from_millis(50);

/// A built submission and all that it takes to judge it on its problem.
pub struct Runner<'a> {
    engine: &'a Engine,
    job: &'a Job,
    program: Arc<Program>,
    language: Option<String>,
    checking: Checking<'a>,
    /// Set if the problem has unit tests.
    suites: Option<unit::Suites>,
    /// Set if it has shell lines.
    shell: Option<Shell>,
    /// The files in which the program looks for its input, beside stdin.
    input_names: Vec<String>,
    /// Other runs may be going on at the same time.
    is_crowded: bool,
    repeats: second_runs::Repeats,
}

/// What a run left to check.
enum Output {
    /// With a hint, for the case that it is rejected.
    Whole(File, Option<Message>),
    /// With what it had written by then, if anything.
    Failed(Box<Ruling>, Option<File>),
}

/// How a run differs from the one that the problem states.
#[derive(Clone, Copy)]
enum Mode {
    /// It may go on to this multiple of the time limit.
    Headroom(f64),
    Memcheck,
}

/// One pass of a test, or the sum of several.
struct Attempt {
    facts: Facts,
    decision: Ruling,
}

impl<'a> Runner<'a> {
    pub(super) fn build(engine: &'a Engine, job: &'a Job, recipe: Recipe) -> Result<Self, Failure> {
        let language = recipe.language.clone();
        let shell = engine.builder.shell(job.problem.package())?;
        if shell.is_some() && language.is_none() {
            return Err(Failure::submission("`run` lines need the files of a submission"));
        }
        let input_names = job.problem.package().inputs_named_in(&recipe.own_sources());
        let (program, checking) = (engine.build(recipe)?, Checking::of(engine, &job.problem)?);
        let checking = checking.for_submission(&program);
        let suites = engine.suites(job.problem.package(), &program, language.as_deref())?;
        Ok(Self {
            engine,
            job,
            program,
            language,
            checking,
            suites,
            shell,
            input_names,
            is_crowded: engine.workers > 1,
            repeats: Default::default(),
        })
    }

    /// For when fewer than all of the engine's workers have anything to run.
    pub(super) fn among(mut self, workers: usize) -> Self {
        self.is_crowded = workers > 1;
        self
    }

    pub(super) fn remarks(&self) -> &Remarks {
        &self.program.remarks
    }

    pub fn can_debug(&self) -> bool {
        self.program.can_debug
    }

    /// The same for two programs that were built to the same bytes. `None` if nothing was compiled.
    pub fn products(&self) -> Option<blake3::Hash> {
        self.program.products()
    }

    /// Judges one case. Anyone else's failure becomes that test's judge error.
    pub fn judge(&self, case: Case) -> Result<TestResult, Interrupted> {
        if let Some(suites) = self.suites.as_ref().filter(|_| case.test.unit.is_some()) {
            return self.judge_in_suite(case, suites);
        }
        if self.job.problem.lacks_answer(case) {
            return self.without_answer(case);
        }
        let attempt = |runner: &Self, mode| runner.attempt(case, mode);
        let attempt = self.unaffected_by_host(case, attempt, |it| &it.facts);
        self.result_of(case, attempt.and_then(|it| self.with_memory_checked(case, it)))
    }

    /// Like [`Self::judge`], but after a moment the run is cut short as if it were too slow.
    pub(super) fn judge_briefly(&self, case: Case) -> Result<TestResult, Interrupted> {
        let share = BRIEF_TIME.div_duration_f64(self.limits(case).cpu).min(1.0);
        let attempt = || self.attempt(case, Mode::Headroom(share));
        self.result_of(case, self.engine.alongside_others(|| sandbox::retried(attempt)))
    }

    /// The program's output for a case, unchecked; or else why it failed. In an interactive
    /// problem that is the file which the interactor wrote. It comes with the run's waits.
    fn produce(&self, case: Case) -> Result<Result<(File, Vec<u64>), String>, Failure> {
        let task = self.job.problem.task();
        if task.most_passes() > 1 {
            return Ok(Err("cannot be run alone, as the problem has several passes".into()));
        }
        let case = Case { answer: Data::Bytes(&[]), ..case };
        let run = |runner: &Self, mode| match task {
            Task::Batch { .. } => {
                let (facts, output) = runner.run_batch(case, case.input, mode)?;
                facts.undisturbed()?;
                Ok((facts, output))
            }
            Task::Unit => Err(Failure::problem("a problem of unit tests has no input to run on")),
            Task::Interactive { .. } => {
                let mut interactor =
                    runner.checking.start(case)?.ok_or(Failure::host("no interactor"))?;
                let Attempt { facts, decision } = runner.converse(case, &mut interactor, mode)?;
                facts.undisturbed()?;
                let is_accepted = decision.verdict == Verdict::Ac;
                Ok((
                    facts,
                    if is_accepted {
                        Output::Whole(interactor.written_output()?, None)
                    } else {
                        Output::Failed(decision.into(), None)
                    },
                ))
            }
        };
        let (facts, output) = self.unaffected_by_host(case, run, |(facts, _)| facts)?;
        Ok(match output {
            Output::Whole(output, _) => Ok((output, facts.typing.waits)),
            Output::Failed(failure, _) => {
                let stderr = evidence::end_of(&self.program.in_users_terms(&facts.stderr));
                Err(format!("got {}: {}\n{stderr}", failure.verdict, failure.message)
                    .trim_end()
                    .to_owned())
            }
        })
    }

    /// Gives the run extra time while others compete with it. If that mattered, or if the host made
    /// it fail, it is repeated alone.
    fn unaffected_by_host<T>(
        &self,
        case: Case,
        run: impl Fn(&Self, Mode) -> Result<T, Failure>,
        facts_of: impl Fn(&T) -> &Facts,
    ) -> Result<T, Failure> {
        let headroom = self.job.headroom;
        let among_others = if self.is_crowded { headroom.max(LOAD_BAND) } else { headroom };
        let mut outcome = self.engine.alongside_others(|| run(self, Mode::Headroom(among_others)));
        let alone = |runner: &Self| self.engine.alone(|| run(runner, Mode::Headroom(headroom)));
        let is_near_miss =
            |it: &T| rank::load_may_have_decided(facts_of(it), self.limits(case).cpu);
        if self.is_crowded && outcome.as_ref().is_ok_and(is_near_miss) {
            outcome = alone(self);
        }
        if outcome.as_ref().is_err_and(|failure| failure.blame == Blame::Host) {
            let reopened = self.reopen();
            outcome = alone(reopened.as_ref().unwrap_or(self));
        }
        outcome
    }

    /// The same program and checkers, built again if they have gone from the cache.
    fn reopen(&self) -> Option<Self> {
        let recipe = self.engine.read(self.job).1.ok()?;
        let is_the_same = recipe.identity().ok()? == self.program.identity().ok()?;
        is_the_same.then(|| Self::build(self.engine, self.job, recipe).ok()).flatten()
    }

    fn attempt(&self, case: Case, mode: Mode) -> Result<Attempt, Failure> {
        let mut first = self.checking.start(case)?;
        let mut attempt = self.pass(case, case.input, first.as_mut(), mode)?;
        let (mut passes, most) = (1, self.job.problem.task().most_passes());
        while let Some(checker) = first.as_mut().filter(|_| attempt.decision.verdict == Verdict::Ac)
            && let Some(input) = checker.next_pass()?
        {
            passes += 1;
            if passes > most {
                let message =
                    format!("the checker asked for pass {passes}, but the problem allows {most}");
                return Err(Failure::problem(message));
            }
            let earlier = attempt.facts;
            attempt = self.pass(case, Data::Bytes(&input), Some(checker), mode)?;
            attempt.facts.cpu = attempt.facts.cpu.max(earlier.cpu);
            attempt.facts.wall = attempt.facts.wall.max(earlier.wall);
            attempt.facts.memory = attempt.facts.memory.max(earlier.memory);
            attempt.facts.disturbance = attempt.facts.disturbance.or(earlier.disturbance);
            if attempt.decision.verdict != Verdict::Ac {
                attempt.decision.message =
                    attempt.decision.message.after(&format!("in pass {passes}: "));
            }
        }
        if attempt.decision.verdict != Verdict::Ac {
            attempt.facts.undisturbed()?;
        }
        Ok(attempt)
    }

    fn pass(
        &self,
        case: Case,
        input: Data,
        first: Option<&mut CheckerRun>,
        mode: Mode,
    ) -> Result<Attempt, Failure> {
        match (self.job.problem.task(), first) {
            (Task::Interactive { .. }, Some(interactor)) => {
                let Attempt { facts, decision } = self.converse(case, interactor, mode)?;
                Ok(Attempt {
                    facts,
                    decision: self.checking.after_dialogue(case, interactor, decision)?,
                })
            }
            (_, checker) => {
                let (facts, output) = self.run_batch(case, input, mode)?;
                let (case, waits) = (Case { input, ..case }, &facts.typing.waits);
                let (mut decision, output) = match output {
                    Output::Whole(mut output, advice) => {
                        let mut decision =
                            self.checking.check(case, checker, &mut output, waits)?;
                        let advice = advice.filter(|_| decision.verdict != Verdict::Ac);
                        decision.message.hints.extend(advice.into_iter().flat_map(|it| it.hints));
                        (decision, Some(output))
                    }
                    Output::Failed(failure, Some(mut output)) => (
                        self.with_output(case, *failure, checker, &mut output, waits)?,
                        Some(output),
                    ),
                    Output::Failed(failure, None) => (*failure, None),
                };
                let shown = output
                    .filter(|_| self.job.shows_output)
                    .map(|mut it| evidence::whole_output(&mut case.echoed(&mut it, waits)?));
                decision.evidence.output = shown.transpose()?;
                if let Some(line) =
                    case.test.line.as_ref().filter(|_| decision.verdict != Verdict::Ac)
                {
                    decision.message = decision.message.hint(line::quoted(line));
                }
                Ok(Attempt { facts, decision })
            }
        }
    }

    fn result_of(
        &self,
        case: Case,
        attempt: Result<Attempt, Failure>,
    ) -> Result<TestResult, Interrupted> {
        let (name, visible) = (&case.test.name, case.test.visible);
        let Attempt { facts, decision } = match attempt {
            Ok(attempt) => attempt,
            Err(failure) => {
                return Ok(TestResult::of_failure(case.test, failure.unless_interrupted()?));
            }
        };
        let Ruling { verdict, credit, mut message, mut evidence, output_hash } = decision;
        let crash = (verdict == Verdict::Re).then(|| self.crash(&message.text, &facts)).flatten();
        if verdict.is_failure() {
            message = self.explained(message, verdict, &facts, case);
        }
        if self.job.shows_output {
            evidence.output.get_or_insert_default();
        }
        let evidence = (verdict.is_failure() || evidence.output.is_some()).then(|| {
            let stderr = evidence::end_of(&self.program.in_users_terms(&facts.stderr));
            let package = self.job.problem.package();
            Box::new(evidence::with_test(Evidence { stderr, ..evidence }, case, package))
        });
        Ok(TestResult {
            cpu_ms: Some(facts.cpu.into()),
            wall_ms: Some(facts.wall.into()),
            memory_kib: Some(facts.memory.into()),
            was_stopped: facts.ending == Ending::Stopped,
            was_signalled: verdict == Verdict::Re && matches!(facts.ending, Ending::Signalled(_)),
            visible,
            credit,
            output_hash,
            crash,
            evidence,
            ..TestResult::new(name, verdict, message)
        })
    }
}

impl TestResult {
    /// The judge error of a test that someone other than the submission made fail.
    pub(super) fn of_failure(test: &Test, Failure { blame, message }: Failure) -> Self {
        Self {
            blame: Some(blame),
            visible: test.visible,
            ..Self::new(&test.name, Verdict::Je, message)
        }
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        let drivers = self.suites.iter().flat_map(|it| it.harness.launches()).map(|it| &it.program);
        for program in drivers.chain([&*self.program]) {
            self.engine.builder.sandbox.retire(&program.view);
        }
    }
}
