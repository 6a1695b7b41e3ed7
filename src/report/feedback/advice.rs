//! What a student can do next, from nothing but what the page shows anyway.

use crate::base::verdict::Verdict;
use crate::record::{Status, SubmissionResult};
use crate::report::disclosure::OpenResult;

pub fn next_step(result: &SubmissionResult, open: &OpenResult) -> String {
    let Some(verdict) = result.verdict else { return without_a_program(result.status).to_owned() };
    if result.score.is_none() && verdict != Verdict::Je {
        return "Wait for your teacher to grade this again. The fault may not be yours.".to_owned();
    }
    let failed = || open.tests.iter().filter(|test| test.verdict.is_failure());
    let visible = failed().find(|test| test.is_visible);
    let (verdict, start) = match (verdict, visible) {
        (Verdict::Ac | Verdict::Ce | Verdict::Je, _) => (verdict, String::new()),
        (_, Some(test)) if test.exhibits.input.is_empty() => {
            (test.verdict, format!("Start with test {}, below. ", test.name))
        }
        (_, Some(test)) => {
            (test.verdict, format!("Run your program on the input of test {}, below. ", test.name))
        }
        (_, None) => (verdict, "Only hidden tests failed, so try inputs of your own. ".to_owned()),
    };
    start + advice(verdict, visible.is_some())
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
            "Look for a division by zero, an index out of range or a read past the end of the \
             input, and check that it ends with exit status 0."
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
