//! The ICPC protocol: the exit status accepts or rejects, and files in a folder say the rest.

use std::io;

use super::Ruling;
use crate::base::message::Message;
use crate::base::verdict::Verdict;
use crate::engine::running::tools;
use crate::record::Credit;
use crate::sandbox::Slot;

pub const ACCEPT: i32 = 42;
pub const REJECT: i32 = 43;
pub const FEEDBACK: &str = ".judge/feedback/";
pub const NEXT_PASS: &str = ".judge/feedback/nextpass.in";

/// The inner error says what the validator did wrong.
pub fn decision(
    slot: &Slot,
    accepted: bool,
    must_score: bool,
    stderr: &str,
) -> io::Result<Result<Ruling, String>> {
    let read = |name: &str| {
        let file = slot.collect(format!("{FEEDBACK}{name}"))?;
        file.map(|mut file| tools::start_of_text(&mut file)).transpose()
    };
    let goes_on = slot.collect(NEXT_PASS)?.is_some();
    let credit = match (read("score.txt")?, read("score_multiplier.txt")?) {
        _ if goes_on && !accepted => Err("rejected the output, yet asked for another pass".into()),
        (None, None) if accepted && must_score && !goes_on => Err("wrote no score.txt".into()),
        (None, None) => Ok(None),
        _ if !accepted => Err("gave a score to an output that it rejected".into()),
        (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
        (Some(points), None) => number(&points, "score.txt").map(|it| Some(Credit::Points(it))),
        (None, Some(share)) => number(&share, "score_multiplier.txt").and_then(|share| {
            let is_share = (0.0..=1.0).contains(&share);
            is_share
                .then_some(Some(Credit::Fraction(share)))
                .ok_or(format!("gave the multiplier {share}"))
        }),
    };
    // The format keeps all but teammessage.txt for the judges.
    let for_team = read("teammessage.txt")?.unwrap_or_default();
    let both = format!("{}\n{for_team}", read("judgemessage.txt")?.unwrap_or_default());
    let text = Some(both.trim())
        .filter(|it| !it.is_empty())
        .map_or_else(|| tools::short(stderr), str::to_owned);
    let message = Message { text, student_text: Some(for_team), ..Message::default() };
    let verdict = if accepted { Verdict::Ac } else { Verdict::Wa };
    Ok(credit.map(|credit| Ruling { credit, ..Ruling::new(verdict, message) }))
}

fn number(text: &str, file: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("wrote {text:?} in {file}, not a number"))
}
