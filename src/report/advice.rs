//! What a student can do next, from nothing but what the page shows anyway.

use super::disclosure::{OpenResult, OpenTest};
use crate::base::verdict::Verdict;
use crate::class::gradebook::{Cell, Row};
use crate::record::Status;

pub struct NextStep {
    /// The position of the test to start with.
    pub test: Option<usize>,
    pub text: String,
}

pub fn next_step(row: &Row, cell: &Cell, open: &OpenResult) -> NextStep {
    let result = cell.result;
    let plainly = |text: &str| NextStep { test: None, text: text.to_owned() };
    let decided = &cell.decided;
    let is_lowered = decided.score.is_some_and(|it| Some(it) < result.score)
        || decided.adjust.is_some_and(|it| it < 0.0);
    let is_accepted = result.verdict == Some(Verdict::Ac);
    let verdict = match result.verdict {
        _ if result.score.is_none() && decided.score.is_some() => {
            return plainly("Your teacher has graded this by hand. Ask if anything is unclear.");
        }
        _ if is_accepted
            && (is_lowered || row.decided.score.is_some_and(|it| it < row.max_total)) =>
        {
            return plainly(
                "The tests found no fault, but your teacher has changed the grade. Read their \
                 comments, and ask if anything is unclear.",
            );
        }
        None => return plainly(without_a_program(result.status)),
        Some(verdict)
            if result.score.is_none() && verdict != Verdict::Je && !result.lacks_sum() =>
        {
            return plainly(
                "Wait for your teacher to grade this again. The fault may not be yours.",
            );
        }
        Some(Verdict::Ce) if result.broke_rule => {
            return plainly("Change your program so that it keeps the rule below.");
        }
        Some(verdict) => verdict,
    };
    let visible = open.tests.iter().position(|test| test.is_visible && test.verdict.is_failure());
    match visible.filter(|_| !matches!(verdict, Verdict::Ac | Verdict::Je)) {
        Some(nth) => NextStep { test: Some(nth), text: on_test(&open.tests[nth]) },
        None if open.tests.is_empty() || matches!(verdict, Verdict::Ac | Verdict::Je) => {
            plainly(advice(verdict, false))
        }
        None if verdict == Verdict::Ce => plainly(
            "Check the names, parameters and types of all that the assignment asks you to write.",
        ),
        None => plainly(&format!(
            "Only hidden tests failed, so try inputs of your own. {}",
            advice(verdict, false)
        )),
    }
}

/// A cause that is known comes first, and then general advice could only contradict it.
fn on_test(test: &OpenTest) -> String {
    let states_cause = test.verdict == Verdict::Re || test.exhibits.is_unit_test;
    let what = test
        .message
        .lines()
        .next()
        .filter(|_| states_cause)
        .map(|it| format!("It failed with: {it}"));
    let place = test.place.iter().map(|(file, line)| format!("Look at line {line} of {file}"));
    let known = test.causes.iter().cloned().chain(what).chain(place).map(|it| sentence(&it));
    let known = Vec::from_iter(known).join(" ");
    if known.is_empty() { advice(test.verdict, true).to_owned() } else { known }
}

/// A name from the program, such as `main.c`, keeps its letter case.
fn sentence(words: &str) -> String {
    let words = words.trim_end().trim_end_matches(['.', ':']);
    let first = words.split(' ').next().unwrap_or_default();
    let split = usize::from(!first.is_empty() && first.bytes().all(|it| it.is_ascii_lowercase()));
    format!("{}{}.", words[..split].to_uppercase(), &words[split..])
}

fn advice(verdict: Verdict, has_example: bool) -> &'static str {
    match verdict {
        Verdict::Ac => "There is nothing to fix.",
        Verdict::Wa if has_example => {
            "Find the first place where its output is not right, and trace how it got there."
        }
        Verdict::Wa => {
            "Read the task again for special cases: the smallest and largest values, zero, \
             negative numbers and equal values."
        }
        Verdict::Pe => "Make your spaces and line breaks exactly those that the task shows.",
        Verdict::Tle => {
            "Check that every loop ends. Then time it on the largest input that the task allows, \
             and look for work that is done again and again."
        }
        Verdict::Mle => {
            "Look for arrays that are larger than needed, and recursion that never ends."
        }
        Verdict::Ole => {
            "Check that each loop that prints comes to an end, and remove debugging output."
        }
        Verdict::Re => {
            "Look for an input on which it crashes, misuses memory, or ends with another exit \
             status than the task asks for."
        }
        Verdict::Ce => {
            "Fix the first error in the compiler's output, since later ones often follow from it. \
             Compile the very file that you hand in."
        }
        Verdict::Je | Verdict::Skip => {
            "Ask your teacher to grade it again. You need change nothing."
        }
    }
}

fn without_a_program(status: Status) -> &'static str {
    match status {
        Status::NoSubmission | Status::ProblemMissing => {
            "Check what you handed in, and ask your teacher whether you can still hand this in."
        }
        Status::NotRecognised | Status::SeveralCandidates => {
            "Send your teacher the name of the file to grade. Next time, hand in one program, \
             named after the problem."
        }
        Status::UnreadableArchive => {
            "Pack your files into a new zip, and send that to your teacher."
        }
        _ => "Ask your teacher when this will be graded.",
    }
}
