//! The protocol of heuristic contests: a scorer's last line `Score = N` is the test's score.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};

use super::Ruling;
use crate::base::verdict::Verdict;
use crate::engine::running::tools;
use crate::record::Credit;

const WORD: &str = "Score";
/// Past this much, only the lines that give a score are kept.
const BYTES_KEPT: usize = 16 << 10;

/// What it wrote to stderr, and then to stdout.
type Said<'a> = [&'a str; 2];
/// Whether the submission printed this text.
type IsQuoted<'a> = &'a dyn Fn(&str) -> bool;

/// The first word after the sign.
fn stated_in(line: &str) -> Option<&str> {
    let (word, rest) = line.split_once('=')?;
    word.trim().eq_ignore_ascii_case(WORD).then(|| rest.split_whitespace().next().unwrap_or(""))
}

/// A scorer may draw a whole picture before or after its score.
pub fn worth_reading(stdout: &mut File) -> io::Result<String> {
    let mut kept = String::new();
    stdout.rewind()?;
    for line in BufReader::new(stdout).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        if kept.len() + line.len() < BYTES_KEPT || stated_in(&line).is_some() {
            kept.extend([&line, "\n"]);
        }
    }
    Ok(kept)
}

/// Whether a program that was taken for a checker shows itself to be a scorer.
pub fn is_given(said: Said, is_quoted: IsQuoted) -> bool {
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let mut lines = said.into_iter().flat_map(str::lines);
    lines.any(|it| it.starts_with(WORD) && stated_in(it).is_some_and(is_number) && !is_quoted(it))
}

/// The error says what the scorer did wrong. `None` if it crashed.
pub fn decision(status: i32, said: Said, is_quoted: IsQuoted) -> Option<Result<Ruling, String>> {
    let lines = || said.into_iter().flat_map(str::lines);
    let number = |word: &str| word.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    let scores = || lines().filter_map(|line| Some((line, number(stated_in(line)?))));
    let remarks = Vec::from_iter(lines().filter(|it| stated_in(it).is_none())).join("\n");
    let remarks = tools::short(&remarks);
    let Some((line, last)) = scores().next_back() else {
        let said = if remarks.is_empty() { remarks } else { format!(", but only:\n{remarks}") };
        return (status == 0).then(|| Err(format!("printed no line `Score = N`{said}")));
    };
    // A scorer that rejects an output often quotes it, so a program could write its own score.
    let is_forged = scores().any(|(_, other)| other != last) && is_quoted(line);
    Some(match last {
        _ if last == Some(0.0) || is_forged && scores().any(|(_, it)| it == Some(0.0)) => {
            let message = if remarks.is_empty() { "the score is 0".into() } else { remarks };
            Ok(Ruling::new(Verdict::Wa, message))
        }
        _ if status != 0 => return None,
        _ if is_forged => Err(format!(
            "printed several scores, and the output has the last: {}",
            tools::short(line)
        )),
        None => Err(format!("printed `{}`, which is no number of 0 or more", tools::short(line))),
        Some(score) => {
            Ok(Ruling { credit: Some(Credit::Points(score)), ..Ruling::new(Verdict::Ac, remarks) })
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `None` is a judge error.
    fn score(status: i32, said: Said, output: &str) -> Option<f64> {
        let ruling = decision(status, said, &|text| output.contains(text))?.ok()?;
        Some(if let Some(Credit::Points(score)) = ruling.credit { score } else { 0.0 })
    }

    #[test]
    fn the_last_score_counts_if_it_is_a_number() {
        assert_eq!(score(0, ["", "Score = 3\r\nscore=12.5 (ok)\r\nbye"], ""), Some(12.5));
        assert_eq!(score(0, ["Score = 7", ""], "Score = 7"), Some(7.0));
        assert_eq!(score(1, ["Score = 0", ""], ""), Some(0.0));
        for (status, said) in [
            (1, "Score = 7"),
            (0, "Score = -1"),
            (0, "Score = 1,250"),
            (0, "Score = inf"),
            (0, "ok"),
        ] {
            assert_eq!(score(status, ["", said], ""), None, "{said}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn a_quoted_output_never_sets_the_score(own in 0..3u8, output in "((Score = [0-9x]|junk)\n){0,3}", on_stderr: bool) {
            let line = format!("Score = {own}\n");
            let both = format!("{line}{output}");
            let read = score(0, if on_stderr { [&line, &output] } else { ["", &both] }, &output);
            prop_assert!(read.is_none_or(|it| it == 0.0 || it == f64::from(own)));
        }
    }
}
