//! Turns what a driver says of a test into a verdict.

use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::text;
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::compile::unit::protocol::{Outcome, OutcomeKind};
use crate::engine::Ruling;
use crate::record::Credit;

const LONGEST_MESSAGE: usize = 2000;
/// For the rounding in a sum of shares.
const POINTS_SLACK: f64 = 1e-9;
const NO_INPUT_HINT: &str = "a unit test types nothing; put code that asks for input under \
                             `if __name__ == \"__main__\":`";

pub fn of_early_exit(how: &str, details: &str) -> Ruling {
    let text = format!("it {how} before the test was over\n{details}");
    let message = Message::from(text.trim_end()).hint("code under test must return, and not exit");
    Ruling::new(Verdict::Re, message)
}

/// Whether the code under test asked for input.
pub fn wanted_input(outcome: &Outcome) -> bool {
    let first_line = outcome.message.lines().next().unwrap_or_default();
    first_line.starts_with("EOFError") || first_line.contains("reading from stdin while output")
}

/// `points` are those that the test states.
pub fn of_outcome(outcome: &Outcome, points: Option<f64>) -> Result<Ruling, Failure> {
    let said = text::clip(outcome.message.trim(), LONGEST_MESSAGE);
    let mut ruling = match outcome.kind {
        OutcomeKind::Passed => Ruling::new(Verdict::Ac, ""),
        OutcomeKind::Failed | OutcomeKind::Tampered => Ruling::new(Verdict::Wa, said),
        OutcomeKind::Skipped => {
            Ruling::new(Verdict::Wa, format!("it was skipped, which is no pass: {said}"))
        }
        OutcomeKind::Error if wanted_input(outcome) => {
            Ruling::new(Verdict::Re, Message::from(said).hint(NO_INPUT_HINT))
        }
        OutcomeKind::Error => Ruling::new(Verdict::Re, said),
        OutcomeKind::Exit => of_early_exit("exited", &said),
        OutcomeKind::Uncompiled => Ruling::new(Verdict::Ce, said),
        OutcomeKind::Memory => Ruling::new(Verdict::Mle, said),
        OutcomeKind::Timeout => Ruling::new(Verdict::Tle, said),
        OutcomeKind::Fault => return Err(Failure::problem(said)),
        OutcomeKind::Missing => return Err(Failure::missing_tool(said)),
    };
    let may_score = [OutcomeKind::Passed, OutcomeKind::Failed, OutcomeKind::Error];
    if let Some(score) = outcome.score.filter(|_| may_score.contains(&outcome.kind)) {
        let points = points.unwrap_or_default();
        let shown = format!("{} of {}", decimal(score, 6), decimal(points, 6));
        if score < 0.0 || score > points + POINTS_SLACK {
            let failure = Failure::problem(format!("the test gave itself {shown} points"));
            return Err(failure.staff_hint("keep its score between 0 and its points"));
        }
        if ruling.verdict == Verdict::Ac && score < points - POINTS_SLACK {
            ruling = Ruling::new(Verdict::Wa, format!("it earned {shown} points"));
        }
        let has_credit = ruling.verdict != Verdict::Ac && score > 0.0 && points > 0.0;
        ruling.credit = has_credit.then(|| Credit::Fraction((score / points).min(1.0)));
    }
    if ruling.verdict != Verdict::Ac {
        ruling.message.student_text.clone_from(&outcome.student_message);
    }
    Ok(ruling)
}
