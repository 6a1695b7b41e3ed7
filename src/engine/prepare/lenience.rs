//! What a lenient comparison needs to know of all of a problem's tests, whichever are chosen.

use std::io::Cursor;
use std::sync::Arc;

use super::ready::ReadyTest;
use super::{Needs, Resolved, Tests};
use crate::base::finding::FindingCode;
use crate::base::units::ByteSize;
use crate::compare::{self, Answers, Dialogue, LONGEST_RIVAL_BYTES, Mode, Rule};
use crate::compile::Console;
use crate::problem::{AfterInput, Data, Origin, Test};

const LARGEST_INPUT_TRIED: ByteSize = ByteSize::mib(16);

/// A test whose answer is looked for in the output.
struct Lenient<'a> {
    rule: Rule,
    input: Data<'a>,
    answer: Data<'a>,
}

fn is_lenient(resolved: &Resolved, test: &Test) -> bool {
    test.starts_program() && resolved.rule(test).is_ok_and(|it| it.is_lenient())
}

fn judges(needs: Needs) -> bool {
    matches!(needs.tests, Tests::All | Tests::EvenUnanswered | Tests::Sound)
}

pub fn console(resolved: &Resolved) -> Console {
    let (package, new) = (&resolved.package, Test::default());
    let is_typed = package.running.echo
        || package.running.after_input == Some(AfterInput::Stop)
        || package.tests.iter().chain([&new]).any(|test| is_lenient(resolved, test));
    Console { is_typed, seed: package.running.seed }
}

/// Whether tests that are not chosen have to be generated too, for [`examine`] to see them.
pub fn needs_every_test(resolved: &Resolved, needs: Needs) -> bool {
    let is_made = |test: &Test| test.input.origin.is_made() || test.answer.origin.is_solved();
    judges(needs) && resolved.package.tests.iter().any(|it| is_made(it) && is_lenient(resolved, it))
}

/// Gives the answers, and reports a comparison that a program passes by repeating its input.
pub fn examine(resolved: &mut Resolved, ready: &[ReadyTest], needs: Needs) -> Answers {
    let package = Arc::clone(&resolved.package);
    let lenient =
        package.tests.iter().enumerate().filter_map(|(index, test)| {
            let rule = resolved.rule(test).ok().filter(|_| is_lenient(resolved, test))?;
            let (input, answer) = match ready.binary_search_by_key(&index, |it| it.index) {
                Ok(at) => (ready[at].input(&package), ready[at].answer(&package)),
                Err(_) => (package.data(&test.input), package.data(&test.answer)),
            };
            (!matches!(test.answer.origin, Origin::Missing | Origin::Unchecked))
                .then_some(Lenient { rule, input, answer })
        });
    let lenient: Vec<_> = lenient.collect();
    let sought = lenient.iter().filter(|it| it.rule.mode() == Mode::Contains);
    let answers = Answers::new(sought.map(|it| it.answer.start(LONGEST_RIVAL_BYTES + 1)));

    let expects_failure = |test: &Test| {
        test.exit_status.unwrap_or(package.running.exit_status).is_failure()
            || !test.writes.is_empty()
    };
    let code = FindingCode::WeakComparison;
    let all_pass = |mode: Option<Mode>| {
        let rule = |test: &Lenient| mode.map_or(test.rule, |it| test.rule.in_mode(it));
        lenient.iter().all(|test| test.accepts_its_input(&rule(test), &answers))
    };
    // A handout has only some of the tests.
    if judges(needs)
        && !package.is_handout
        && !package.allowed_warnings.iter().any(|it| it == code.name())
        && lenient.len() == package.tests.len()
        && !package.tests.iter().any(expects_failure)
        && let Some(mode) = lenient.first().map(|it| it.rule.mode())
        && all_pass(None)
    {
        let mut fitting = [Mode::Contains, Mode::Lines].into_iter().filter(|_| mode != Mode::Regex);
        let remedy = match fitting.find(|it| !all_pass(Some(*it))) {
            Some(mode) => format!("Use compare = \"{mode}\", or add a test that it would fail."),
            None if mode == Mode::Regex => {
                "Put more in a pattern, or use compare = \"contains\".".into()
            }
            None => "Add a test whose answer is not its input, or use compare = \"lines\".".into(),
        };
        let message =
            format!("under `{mode}`, a program that only repeats its input would pass every test");
        let hint = format!("{remedy} If that is the task, add allow = [\"{}\"].", code.name());
        resolved.report(code.at(&package.root, message).hint(hint));
    }
    answers
}

impl Lenient<'_> {
    fn accepts_its_input(&self, rule: &Rule, answers: &Answers) -> bool {
        let mut input = Vec::new();
        if self.input.size() > LARGEST_INPUT_TRIED || self.input.copy_to(&mut input).is_err() {
            return false;
        }
        let rivals = &answers.rivals_of(rule, &self.answer.start(LONGEST_RIVAL_BYTES + 1));
        let dialogue = Dialogue { input: &input, waits: &[], rivals };
        self.answer.open().is_ok_and(|mut answer| {
            let found = compare::compare_in(rule, &mut answer, &mut Cursor::new(&input), dialogue);
            matches!(found, Ok(None))
        })
    }
}
