//! The CMS protocol: the checker prints an outcome from 0 to 1, and a message on stderr.

use super::Ruling;
use crate::engine::running::tools;

/// The error says what the checker did wrong.
pub fn decision(printed: &str, stderr: &str) -> Result<Ruling, String> {
    let stderr = tools::short(stderr);
    let message = match stderr.lines().next().unwrap_or_default() {
        "translate:success" => "Output is correct",
        "translate:wrong" => "Output isn't correct",
        "translate:partial" => "Output is partially correct",
        own => own,
    };
    let outcome = printed.lines().next().and_then(|line| line.trim().parse().ok());
    (outcome.and_then(|outcome| Ruling::of_fraction(outcome, message)))
        .ok_or_else(|| format!("printed {printed:?}, not an outcome from 0 to 1"))
}
