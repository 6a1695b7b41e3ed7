//! How the legacy ICPC format folds a group's verdicts and scores.

use super::RunGrader;
use crate::base::failure::Failure;
use crate::base::verdict::Verdict::{self, Ac, Je, Mle, Ole, Pe, Re, Skip, Tle, Wa};
use crate::problem::{GroupGrader, VerdictFold};

const WORST_FIRST: [Verdict; 8] = [Je, Re, Mle, Tle, Ole, Wa, Pe, Skip];

pub fn fold(
    grader: &GroupGrader,
    results: &[(Verdict, f64)],
    run_grader: RunGrader,
) -> Result<(Verdict, f64), Failure> {
    let (source, args) = match grader {
        GroupGrader::Custom(source, args) => (source, args),
        GroupGrader::Default { verdict, score, accept_if_any_accepted, .. } => {
            let verdicts = || results.iter().map(|(verdict, _)| *verdict);
            let failure = match verdict {
                _ if *accept_if_any_accepted && verdicts().any(|it| it == Ac) => None,
                VerdictFold::WorstError => {
                    WORST_FIRST.into_iter().find(|worst| verdicts().any(|it| it == *worst))
                }
                VerdictFold::FirstError => verdicts().find(|&it| it != Ac),
                VerdictFold::AlwaysAccept => None,
            };
            return Ok((failure.unwrap_or(Ac), score.of(results.iter().map(|(_, score)| *score))));
        }
    };
    let lines: String =
        results.iter().map(|&(verdict, score)| format!("{} {score}\n", name(verdict))).collect();
    let printed = run_grader(source, args, &lines)?;
    let understood = printed.split_once(char::is_whitespace).and_then(|(word, score)| {
        let verdict = [Ac, Wa, Tle, Re, Mle, Ole]
            .into_iter()
            .find(|&it| name(it) == word || it.to_string() == word)?;
        Some((verdict, score.trim().parse().ok().filter(|score: &f64| score.is_finite())?))
    });
    understood.ok_or_else(|| {
        Failure::problem(format!("the grader printed {printed:?}, not a verdict and a score"))
    })
}

fn name(verdict: Verdict) -> String {
    match verdict {
        Re | Mle => "RTE".to_owned(),
        Pe | Skip => "WA".to_owned(),
        other => other.to_string(),
    }
}
