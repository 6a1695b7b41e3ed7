//! Builds and runs a checker or an interactor, in any protocol.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use super::{Ruling, cms, icpc, score, testlib};
use crate::base::failure::Failure;
use crate::base::verdict::Verdict;
use crate::compile::Program;
use crate::engine::running::tools;
use crate::engine::{Case, Engine};
use crate::problem::{Checker, Data, Package, Protocol};
use crate::sandbox::{self, Command, Facts, Limits, Slot};

// A submission's files may lie in the checker's folder, but never in a hidden one.
const INPUT: &str = ".judge/judge.in";
const ANSWER: &str = ".judge/judge.ans";
const OUTPUT: &str = ".judge/judge.out";
/// With any of these among the arguments that a flag gives it, the protocol's are not added.
const PLACEHOLDERS: [(&str, &str); 3] =
    [("{input}", INPUT), ("{output}", OUTPUT), ("{answer}", ANSWER)];
const NO_FILES: &str = "{}";

pub struct BuiltChecker {
    /// `checker` or `interactor`.
    role: &'static str,
    /// Among the problem's interactor and checkers.
    position: usize,
    program: Arc<Program>,
    protocol: Protocol,
}

/// One checker or interactor at work on one test.
pub struct CheckerRun<'a> {
    checker: &'a BuiltChecker,
    engine: &'a Engine,
    pub slot: Slot<'a>,
    case: Case<'a>,
    limits: Limits,
}

impl BuiltChecker {
    pub fn build(
        engine: &Engine,
        role: &'static str,
        position: usize,
        checker: &Checker,
    ) -> Result<Self, Failure> {
        let program = engine.required_tool(role, &checker.source)?;
        Ok(Self { role, position, program, protocol: checker.protocol })
    }

    /// Sets up its folder for one test. `submitted` are the files of the submission to show it.
    pub fn start<'a>(
        &'a self,
        engine: &'a Engine,
        package: &Package,
        case: Case<'a>,
        submitted: &[(PathBuf, PathBuf)],
    ) -> Result<CheckerRun<'a>, Failure> {
        let mut slot = engine.builder.sandbox.slot(&self.program.view)?;
        // A script that a `run` script started from here would import the submission's modules.
        let is_scripted = self.program.data_files.iter().any(|(name, _)| name.as_os_str() == "run");
        let own = if is_scripted && package.checking.shows_submission {
            &[][..]
        } else {
            &self.program.data_files
        };
        for (name, data) in [submitted, own].into_iter().flat_map(tools::as_stored) {
            slot.vacate(name)?;
            slot.place(name, |copy| data.copy_to(copy))?;
        }
        slot.place(INPUT, |copy| case.input.copy_to(copy))?;
        slot.place(ANSWER, |copy| case.answer.copy_to(copy))?;
        if matches!(self.protocol, Protocol::Icpc { .. }) {
            slot.make_folder(icpc::FEEDBACK)?;
        }
        Ok(CheckerRun { checker: self, engine, slot, case, limits: engine.tool_limits(package) })
    }
}

impl CheckerRun<'_> {
    pub fn protocol(&self) -> Protocol {
        self.checker.protocol
    }

    /// The same for a checker and an interactor, which in testlib writes the output file.
    pub fn command(&self) -> Command {
        let files: &[_] = match self.protocol() {
            Protocol::Testlib(_) => &[INPUT, OUTPUT, ANSWER],
            Protocol::Icpc { .. } => &[INPUT, ANSWER, icpc::FEEDBACK],
            Protocol::Cms => &[INPUT, ANSWER, OUTPUT],
            Protocol::Score | Protocol::Cph => &[INPUT, OUTPUT],
        };
        // Full paths, since a `run` script may change folder.
        let path_of = |name| self.slot.scratch_inside().join(name).into_os_string();
        let mut command = self.checker.program.command::<OsString>([], self.limits);
        if command
            .words
            .iter()
            .any(|word| PLACEHOLDERS.iter().any(|(it, _)| word == it) || word == NO_FILES)
        {
            command.words.retain(|word| word != NO_FILES);
            for word in &mut command.words {
                if let Some(&(_, name)) =
                    PLACEHOLDERS.iter().find(|(it, _)| word.as_os_str() == *it)
                {
                    *word = path_of(name);
                }
            }
            return command;
        }
        let own = self.case.test.own_checker_args.get(self.checker.position).into_iter().flatten();
        let own_args = self.case.test.checker_args.iter().chain(own).map(Into::into);
        command.words.extend(files.iter().copied().map(path_of).chain(own_args));
        command
    }

    /// After any other exit of an interactor, the submission need not go on.
    pub fn accepting_statuses(&self) -> &'static [i32] {
        match self.protocol() {
            Protocol::Icpc { .. } => &[icpc::ACCEPT],
            Protocol::Testlib(_) | Protocol::Cms => &[0, testlib::POINTS],
            Protocol::Score | Protocol::Cph => &[0],
        }
    }

    pub fn check(&mut self, output: &mut File) -> Result<Ruling, Failure> {
        output.rewind()?;
        let mut copy_output = |copy: &mut File| io::copy(output, copy).map(drop);
        let mut stdin = sandbox::anonymous_file()?;
        match self.protocol() {
            Protocol::Icpc { .. } => copy_output(&mut stdin).and_then(|()| stdin.rewind())?,
            _ => self.slot.place(OUTPUT, copy_output)?,
        }
        let mut stdout = sandbox::anonymous_file()?;
        let facts = self.slot.run(&self.command(), Some(&stdin), Some(&stdout))?;
        let printed = match self.protocol() {
            Protocol::Testlib(_) | Protocol::Cph => tools::end_of_text(&mut stdout)?,
            Protocol::Score => score::worth_reading(&mut stdout)?,
            _ => tools::start_of_text(&mut stdout)?,
        };
        output.rewind()?;
        self.decide(&facts, &printed, &*output)
    }

    /// Understands how it ended. Whatever its protocol leaves undefined is a judge error.
    /// `submitted` is what the submission printed, which the checker's message may quote.
    pub fn decide(
        &self,
        facts: &Facts,
        printed: &str,
        submitted: impl Read + Copy,
    ) -> Result<Ruling, Failure> {
        let read_once = OnceCell::new();
        let is_quoted = |text: &str| {
            let submitted = read_once.get_or_init(|| without_spaces(submitted));
            memchr::memmem::find(submitted, &without_spaces(text.as_bytes())).is_some()
        };
        let said = Some(facts.stderr.trim()).filter(|it| !it.is_empty()).unwrap_or(printed);
        let ending = |status| testlib::Ending { status, said, is_quoted: &is_quoted };
        let has_crashed = |status| {
            let languages = self.engine.builder.config.languages.values();
            ending(status).shows_a_crash(languages.filter_map(|it| it.crash.as_deref()))
        };
        let is_scorer = || score::is_given([&facts.stderr, printed], &is_quoted);
        let decision = match (facts.exit_code(), self.protocol()) {
            (Some(0), Protocol::Testlib(_)) if is_scorer() => {
                let failure = Failure::problem(format!(
                    "the {} prints a score, which the testlib protocol would take for full marks",
                    self.checker.role
                ));
                return Err(failure.staff_hint(
                    "pass --protocol score, or set protocol = \"score\" in problem.toml",
                ));
            }
            (Some(status), Protocol::Testlib(scale)) => {
                let decision = ending(status).decision(scale, self.case.full_points);
                decision.filter(|_| !has_crashed(status)).map(Ok)
            }
            (Some(status), Protocol::Score) => {
                score::decision(status, [&facts.stderr, printed], &is_quoted)
            }
            // A failed `assert` is how many such checkers reject.
            (Some(status), Protocol::Cph)
                if !has_crashed(status) || said.contains("\nAssertionError") =>
            {
                Some(Ok(Ruling::new(
                    if status == 0 { Verdict::Ac } else { Verdict::Wa },
                    tools::short(said),
                )))
            }
            (Some(status @ (icpc::ACCEPT | icpc::REJECT)), Protocol::Icpc { must_score }) => {
                Some(icpc::decision(&self.slot, status == icpc::ACCEPT, must_score, &facts.stderr)?)
            }
            (Some(0), Protocol::Cms) => Some(cms::decision(printed, &facts.stderr)),
            _ => None,
        };
        let failed =
            |what| Failure::problem(format!("the {} failed: it {what}", self.checker.role));
        decision.map(|it| it.map_err(failed)).unwrap_or_else(|| {
            let stderr = self.checker.program.in_users_terms(&facts.stderr);
            let failure =
                failed(tools::complaint(&Facts { stderr, ..facts.clone() }, &self.limits));
            Err(match (facts.exit_code(), self.protocol()) {
                (Some(icpc::ACCEPT | icpc::REJECT), Protocol::Testlib(_) | Protocol::Cms) => {
                    failure.staff_hint(
                        "that is an ICPC status; set protocol = \"icpc\" in problem.toml",
                    )
                }
                (Some(0), Protocol::Icpc { .. }) => {
                    failure.staff_hint("in the ICPC protocol, 42 accepts and 43 rejects")
                }
                _ => failure,
            })
        })
    }

    /// What a testlib interactor wrote for the checker.
    pub fn written_output(&self) -> io::Result<File> {
        self.slot.collect(OUTPUT)?.map_or_else(sandbox::anonymous_file, Ok)
    }

    /// The input of another pass, if it asked for one. That becomes its own input too.
    pub fn next_pass(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(mut file) = self.slot.collect(icpc::NEXT_PASS)? else { return Ok(None) };
        let mut input = Vec::new();
        file.read_to_end(&mut input)?;
        self.slot.remove(icpc::NEXT_PASS)?;
        self.slot.place(INPUT, |copy| Data::Bytes(&input).copy_to(copy))?;
        Ok(Some(input))
    }
}

/// A checker may quote an output with other spacing.
fn without_spaces(text: impl Read) -> Vec<u8> {
    let bytes = io::BufReader::new(text).bytes().map_while(Result::ok);
    bytes.filter(|byte| !byte.is_ascii_whitespace()).collect()
}
