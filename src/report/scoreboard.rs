//! Several programs' scores side by side, for a problem that has no best score to measure them by.

use std::collections::HashMap;

use super::steps;
use crate::base::verdict::Verdict;
use crate::record::{Record, Scale, SubmissionResult, TestResult, Workflow};

pub struct Scoreboard<'a> {
    /// The positions among the record's results of those that it compares.
    pub columns: Vec<usize>,
    pub problem: &'a str,
    /// Each test's name, with an entry for each column.
    pub rows: Vec<(&'a str, Vec<Entry>)>,
    pub totals: Vec<Entry>,
}

pub enum Entry {
    Score { score: f64, is_best: bool },
    Unscored(Verdict),
    Absent,
}

impl<'a> Scoreboard<'a> {
    /// One for each problem on which `run` judged several programs, and a test got points.
    pub fn all_of(record: &'a Record) -> Vec<Self> {
        let (mut problems, mut positions) = (Vec::<Vec<_>>::new(), HashMap::new());
        let results = record.results.iter().enumerate().filter(|_| record.command == Workflow::Run);
        for (at, result) in results.filter(|(_, it)| !it.scale.is_usual()) {
            let position = *positions.entry(&result.problem).or_insert(problems.len());
            problems.resize_with(problems.len().max(position + 1), Vec::new);
            problems[position].push(at);
        }
        problems.into_iter().filter_map(|columns| Self::of(record, columns)).collect()
    }

    fn of(record: &'a Record, columns: Vec<usize>) -> Option<Self> {
        let results = Vec::from_iter(columns.iter().map(|&at| &record.results[at]));
        let has_points = |it: &&&SubmissionResult| it.tests.iter().any(|it| it.points().is_some());
        let model = results.iter().find(has_points).filter(|_| results.len() > 1)?;
        let rows = model.tests.iter().enumerate().map(|(nth, TestResult { name, .. })| {
            let tests = results.iter().map(|it| it.tests.get(nth).filter(|it| it.name == *name));
            let scores = tests.map(|it| (it.and_then(TestResult::points), it.map(|it| it.verdict)));
            (name.as_str(), ranked(scores.collect(), model.scale))
        });
        // In the ICPC format a rejected program has the score 0, even where that would be the best.
        let counts = |it: &SubmissionResult| {
            model.scale != Scale::LowerIsBetter || it.verdict == Some(Verdict::Ac)
        };
        let totals = results.iter().map(|it| (it.score.filter(|_| counts(it)), None)).collect();
        let totals = ranked(totals, model.scale);
        Some(Self { rows: rows.collect(), totals, problem: &model.problem, columns })
    }
}

fn ranked(scores: Vec<(Option<f64>, Option<Verdict>)>, scale: Scale) -> Vec<Entry> {
    let better = if scale == Scale::LowerIsBetter { f64::min } else { f64::max };
    let best = scores.iter().filter_map(|it| it.0).reduce(better);
    let entry = |(score, verdict): (Option<f64>, Option<Verdict>)| match score {
        Some(score) => Entry::Score { score, is_best: Some(score) == best },
        None => verdict.map_or(Entry::Absent, Entry::Unscored),
    };
    scores.into_iter().map(entry).collect()
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Score { score, is_best } => {
                write!(f, "{}{}", if *is_best { "★ " } else { "" }, steps::shown(*score, 0.0))
            }
            Self::Unscored(verdict) => verdict.fmt(f),
            Self::Absent => f.write_str("-"),
        }
    }
}
