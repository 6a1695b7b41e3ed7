//! Decides on an output, by the problem's checkers or else by comparison. Each protocol that a
//! checker may speak has its own file.

mod checker;
mod cms;
mod comparing;
mod icpc;
mod overview;
mod scale;
mod score;
mod testlib;
mod validators;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;

use super::running::evidence;
use super::{Case, Engine, Ready};
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::verdict::Verdict;
use crate::compare::Difference;
use crate::compile::Program;
use crate::problem::{Data, Origin};
use crate::record::{Credit, Evidence};
pub use checker::{BuiltChecker, CheckerRun};
pub use comparing::LARGEST_TYPED_INPUT;
pub use scale::{unscaled_problems, withhold_unscaled};
pub use validators::{Outcome as ValidatorOutcome, Validation, Validators};

/// Outputs that agree this far are taken to agree.
const BYTES_HASHED: u64 = 1 << 20;

/// A problem's way of checking, with its programs built.
pub struct Checking<'a> {
    engine: &'a Engine,
    problem: &'a Ready,
    /// The interactor, if there is one, and then the checkers.
    programs: Vec<BuiltChecker>,
    /// The submission's files, if those programs are to see them.
    submitted: Vec<(PathBuf, PathBuf)>,
}

/// The verdict on one run and its reason, with what is kept of a rejected output.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub credit: Option<Credit>,
    pub message: Message,
    pub(super) evidence: Evidence,
    pub(super) output_hash: Option<String>,
}

impl Ruling {
    pub(super) fn new(verdict: Verdict, message: impl Into<Message>) -> Self {
        let (message, evidence) = (message.into(), Evidence::default());
        Self { verdict, credit: None, message, evidence, output_hash: None }
    }

    pub(super) fn of_difference(difference: Difference) -> Self {
        let verdict = if difference.layout_only { Verdict::Pe } else { Verdict::Wa };
        let mut ruling = Self::new(verdict, difference.explanation());
        let (expected, actual) =
            difference.whole.unwrap_or((difference.expected, difference.actual));
        (ruling.evidence.expected, ruling.evidence.actual) = (Some(expected), Some(actual));
        ruling
    }

    /// Anything short of full marks is not accepted.
    fn of_fraction(fraction: f64, message: &str) -> Option<Self> {
        let verdict = if fraction == 1.0 { Verdict::Ac } else { Verdict::Wa };
        let credit = (fraction > 0.0 && fraction < 1.0).then_some(Credit::Fraction(fraction));
        (0.0..=1.0).contains(&fraction).then(|| Self { credit, ..Self::new(verdict, message) })
    }
}

impl<'a> Checking<'a> {
    pub fn of(engine: &'a Engine, problem: &'a Ready) -> Result<Self, Failure> {
        let programs = problem
            .task()
            .programs()
            .zip(0..)
            .map(|((role, it), at)| BuiltChecker::build(engine, role, at, it));
        let programs = programs.collect::<Result<_, _>>()?;
        Ok(Self { engine, problem, programs, submitted: Vec::new() })
    }

    pub(super) fn for_submission(mut self, program: &Program) -> Self {
        if self.problem.package().checking.shows_submission && !self.programs.is_empty() {
            self.submitted = program.files_as_submitted();
        }
        self
    }

    /// Decides on an output that no submission made. An interactor has no part in that.
    pub fn decide(&self, case: Case, output: Data) -> Result<Ruling, Failure> {
        self.engine.alongside_others(|| {
            let mut output = output.sealed()?;
            if self.problem.package().checking.interactor.is_some() {
                return self.ask_the_others(case, Ruling::new(Verdict::Ac, ""), &mut output);
            }
            self.check(case, self.start(case)?.as_mut(), &mut output, &[])
        })
    }

    /// Sets up the interactor, or else the first checker. Only that one can ask for another pass,
    /// so only its folder has to last through the test.
    pub(super) fn start<'c>(&'c self, case: Case<'c>) -> Result<Option<CheckerRun<'c>>, Failure> {
        self.programs
            .first()
            .map(|it| it.start(self.engine, self.problem.package(), case, &self.submitted))
            .transpose()
    }

    /// `first` is what [`Self::start`] gave for a problem that has no interactor. `waits` are
    /// those of the run that printed `output`.
    pub(super) fn check(
        &self,
        case: Case,
        first: Option<&mut CheckerRun>,
        output: &mut File,
        waits: &[u64],
    ) -> Result<Ruling, Failure> {
        if case.test.answer.origin == Origin::Unchecked {
            return Ok(Ruling::new(Verdict::Ac, ""));
        }
        let mut decision = match first {
            Some(first) => {
                let mut shown = case.echoed(output, waits)?;
                let mut said = self.ask_the_others(case, first.check(&mut shown)?, &mut shown)?;
                if said.verdict != Verdict::Ac {
                    said.evidence.screen = case.screen(output, waits, None)?;
                }
                said
            }
            None => case.compare(output, waits)?,
        };
        if decision.verdict != Verdict::Ac {
            decision.output_hash = hash_of_tokens(output)?;
            if decision.evidence.actual.is_none() {
                decision.evidence.actual = Some(evidence::start_of_output(output)?);
            }
        }
        Ok(decision)
    }

    /// Has the checkers judge the file that an interactor wrote, if the interactor accepted.
    pub(super) fn after_dialogue(
        &self,
        case: Case,
        interactor: &CheckerRun,
        said: Ruling,
    ) -> Result<Ruling, Failure> {
        if said.verdict != Verdict::Ac || self.programs.len() == 1 {
            return Ok(said);
        }
        let decision = self.ask_the_others(
            case,
            Ruling::new(Verdict::Ac, ""),
            &mut interactor.written_output()?,
        )?;
        let of_interactor = said
            .credit
            .filter(|it| *it == Credit::Fraction(1.0) && decision.verdict == Verdict::Ac);
        Ok(Ruling {
            evidence: said.evidence,
            credit: decision.credit.or(of_interactor),
            ..decision
        })
    }

    /// The first rejection stands.
    fn ask_the_others(
        &self,
        case: Case,
        mut so_far: Ruling,
        output: &mut File,
    ) -> Result<Ruling, Failure> {
        for checker in self.programs.iter().skip(1) {
            if so_far.verdict == Verdict::Ac {
                let next = checker
                    .start(self.engine, self.problem.package(), case, &self.submitted)?
                    .check(output)?;
                let earlier = so_far.credit.filter(|_| next.verdict == Verdict::Ac);
                so_far = Ruling { credit: next.credit.or(earlier), ..next };
            }
        }
        Ok(so_far)
    }
}

/// `None` for an output without tokens, on which programs agree for no good reason.
fn hash_of_tokens(output: &mut File) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(BYTES_HASHED).read_to_end(&mut bytes)?;
    let tokens: Vec<_> =
        bytes.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).collect();
    Ok((!tokens.is_empty()).then(|| blake3::hash(&tokens.join(&b' ')).to_hex()[..16].to_owned()))
}
