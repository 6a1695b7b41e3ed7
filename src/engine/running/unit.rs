//! Runs a driver to list unit tests or to judge one. `build/unit/mod.rs` describes what it reports.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Attempt, Mode, Runner, evidence, rank, tools};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compile::unit::{Action, Harness, READY};
use crate::compile::{Program, Recipe};
use crate::engine::{Case, Engine, Ruling};
use crate::language::config::Framework;
use crate::problem::{Data, Listed, Package, UnitFile, UnitTest};
use crate::sandbox::{self, Addresses, Ending, Facts, Limit, Limits, Refusal, Slot};

/// A driver stops this far past its budget, since its clock is coarser than the sandbox's.
const CLOCK_MARGIN: Duration = Duration::from_millis(30);
const LISTING_TIME: Duration = Duration::from_secs(60);
const LONGEST_MESSAGE: usize = 2000;
const NO_INPUT_HINT: &str = "a unit test types nothing; put code that asks for input under \
                             `if __name__ == \"__main__\":`";

/// One run of a driver.
struct Driven {
    /// Its times count from when the framework had started.
    facts: Facts,
    stdout: std::fs::File,
    /// The first line of the report, and the rest.
    word: String,
    details: String,
    has_passed: bool,
}

/// What a framework gets to start, on top of a test's limits. It takes a tenth of this or less.
fn start_time(framework: Framework) -> Duration {
    Duration::from_secs(match framework {
        Framework::Unittest => 3,
        Framework::Pytest => 6,
        Framework::Junit4 => 10,
        Framework::Junit5 => 20,
    })
}

/// The CPU time and the time of day at which a driver was ready, and the rest of its stderr.
fn readiness(stderr: &str) -> Option<(Duration, SystemTime, String)> {
    let (figures, rest) = stderr.split_once(READY)?.1.split_once('\n')?;
    let mut figures = figures.split(' ').flat_map(str::parse).map(Duration::from_millis);
    Some((figures.next()?, UNIX_EPOCH.checked_add(figures.next()?)?, rest.to_owned()))
}

/// Fails if the framework did not start, as no code of the submission's has run by then.
fn drive(
    harness: &Harness,
    slot: &mut Slot,
    action: Action,
    file: (usize, &UnitFile),
    limits: Limits,
) -> Result<Driven, Failure> {
    let framework = file.1.framework;
    harness.place(slot, file.1.visible)?;
    let secret = [0, 1].map(|it| format!("{:016x}", RandomState::new().hash_one(it))).concat();
    // A pipe can be read only once.
    let (stdin, mut writer) = io::pipe()?;
    writer.write_all(secret.as_bytes())?;
    drop(writer);
    let stdin = std::os::fd::OwnedFd::from(stdin).into();
    let extra = start_time(framework);
    let outer = Limits { cpu: limits.cpu + extra, wall: limits.wall + extra, ..limits };
    let mut command = harness.command(action, file, limits.cpu + CLOCK_MARGIN, outer);
    command.addresses = Addresses::Fixed;
    let stdout = sandbox::anonymous_file()?;
    let mut facts = slot.run(&command, Some(&stdin), Some(&stdout))?;
    let (word, details) = Harness::report(slot)?;

    let Some((start_cpu, ready_at, stderr)) = readiness(&facts.stderr) else {
        return Err(match (word.as_str(), facts.passed) {
            ("missing", _) => framework.missing(&details),
            (_, Some(Limit::Memory | Limit::Processes)) => Failure::problem(format!(
                "{framework} cannot start within the limits: it {}",
                tools::complaint(&facts, &outer)
            )),
            _ => Failure::host(format!(
                "{framework} did not start: it {}\n{details}",
                tools::complaint(&facts, &outer)
            )),
        });
    };
    facts.stderr = stderr;
    facts.cpu = facts.cpu.saturating_sub(start_cpu);
    facts.wall = ready_at.elapsed().unwrap_or(facts.wall).min(facts.wall);
    if facts.passed == Some(Limit::Wall) && facts.wall < limits.wall {
        return Err(Failure::host(format!("the host was too busy to start {framework} in time")));
    }
    // The JVM tries a socket when the driver opens a file.
    facts.refused.retain(|it| *it != Refusal::Network || framework.language() != "java");
    if word.is_empty()
        && (facts.cpu > limits.cpu || facts.ending == Ending::Signalled(libc::SIGPROF))
    {
        (facts.ending, facts.passed) = (Ending::Stopped, facts.passed.or(Some(Limit::Cpu)));
    }
    Ok(Driven { has_passed: word == "passed" && details == secret, facts, stdout, word, details })
}

impl Engine {
    pub(super) fn harness(
        &self,
        package: &Package,
        program: &Program,
        language: Option<&str>,
    ) -> Result<Option<Harness>, Failure> {
        let tests = Some(&package.unit_tests).filter(|tests| !tests.files.is_empty());
        let build =
            |tests| self.alongside_others(|| self.builder.harness(program, language, tests));
        tests.map(build).transpose()
    }

    /// Has each unit-test file listed by its framework, with `recipe` as the code under test.
    pub(in crate::engine) fn ask_frameworks(
        &self,
        package: &Package,
        recipe: Recipe,
    ) -> Result<Vec<Listed>, Failure> {
        let (tests, language) = (&package.unit_tests, recipe.language.clone());
        let program = self.build(recipe)?;
        let harness = self.builder.harness(&program, language.as_deref(), tests)?;
        let limits = Limits { cpu: LISTING_TIME, wall: LISTING_TIME, ..self.tool_limits(package) };
        let mut listed = Vec::new();
        for (index, file) in tests.files.iter().enumerate().filter(|it| !it.1.holds_only_fixtures())
        {
            let mut slot = tools::slot_for(self, &program)?;
            for (name, path) in &package.running.files {
                slot.place(name, |copy| Data::File { path, binary: true }.copy_to(copy))?;
            }
            let Driven { facts, word, details, .. } =
                drive(&harness, &mut slot, Action::List, (index, file), limits)?;
            if word != "listed" {
                let cause = match word.as_str() {
                    "skipped" => format!("it skips itself: {details}"),
                    _ if details.is_empty() => format!("it {}", tools::complaint(&facts, &limits)),
                    _ => program.in_users_terms(&details),
                };
                let failure = Failure::problem(format!("{} cannot be loaded:\n{cause}", file.name));
                return Err(match cause.contains("No module named") {
                    true => failure.staff_hint(format!(
                        "Install it; or, if that is the submission, which is now imported as `{}`, \
                         set `module` in problem.toml.",
                        tests.module
                    )),
                    false => failure,
                });
            }
            listed.extend(details.lines().filter_map(|line| line.split_at_checked(1)).map(
                |(sign, function)| Listed {
                    function: function.into(),
                    is_left_out: sign == "-",
                    file: index,
                },
            ));
        }
        self.builder.sandbox.retire(&program.view);
        Ok(listed)
    }
}

impl Runner<'_> {
    pub(super) fn run_unit_test(
        &self,
        case: Case,
        test: &UnitTest,
        mode: Mode,
    ) -> Result<Attempt, Failure> {
        let harness =
            self.harness.as_ref().ok_or(Failure::host("the unit tests were not built"))?;
        let file = (test.file, &self.job.problem.package().unit_tests.files[test.file]);
        let (mut slot, command, limits) = self.set_up(case, mode)?;
        let mut run = drive(harness, &mut slot, Action::Run(&test.function), file, command.limits)?;
        let said = text::clip(&self.program.in_users_terms(run.details.trim()), LONGEST_MESSAGE);
        let unfinished = |how: &str| {
            let message = Message::from(format!("{how} before the test was over"));
            Ruling::new(Verdict::Re, message.hint("code under test must return, and not exit"))
        };
        let mut decision = match (self.own_failure(case, &run.facts, &limits), run.word.as_str()) {
            (Some(failure), _) => failure,
            (None, _) if run.has_passed => Ruling::new(Verdict::Ac, ""),
            (None, "failed") => Ruling::new(Verdict::Wa, said),
            (None, "error") if said.starts_with("EOFError") => {
                // The usual hint for this error is about a test's input.
                run.facts.stderr.clear();
                Ruling::new(Verdict::Re, Message::from(said).hint(NO_INPUT_HINT))
            }
            (None, "error") => Ruling::new(Verdict::Re, said),
            (None, "memory") => Ruling::new(Verdict::Mle, said),
            (None, "timeout") => Ruling::new(Verdict::Tle, said),
            (None, "skipped") => {
                Ruling::new(Verdict::Wa, format!("it was skipped, which is no pass: {said}"))
            }
            (None, "exit") => {
                let mut decision = unfinished("it exited");
                decision.message.text += &format!("\n{said}");
                decision
            }
            (None, "unfinished") => {
                Ruling::new(Verdict::Re, "the test was not found, or was cut short")
            }
            (None, _) => unfinished(&format!("it {}", rank::describe_ending(run.facts.ending))),
        };
        if decision.verdict != Verdict::Ac {
            decision.evidence.actual = Some(evidence::start_of_output(&mut run.stdout)?);
        }
        Ok(Attempt { facts: run.facts, decision })
    }
}
