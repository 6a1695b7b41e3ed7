//! Puts shards together into the record that one machine would have made.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::time_limits::LowestLimits;
use crate::base::finding::FindingCode;
use crate::base::order::Order;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::engine::{unscaled_problems, withhold_unscaled};
use crate::record::{Record, ShardInfo, Workflow};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{0} is no shard, so it cannot be merged with other results; report on it alone")]
    NotAShard(String),
    #[error("{0} and {1} {2}.\nJudge all shards with the same command and files.")]
    Mismatch(String, String, String),
    #[error("missing shard {0}.\nJudge each with --shard, and name all their results.")]
    Missing(String),
    #[error("the shards' results do not add up to the whole; judge them again")]
    Damaged,
}

struct Part {
    /// Such as `shard 2/3 (b.json)`.
    name: String,
    info: ShardInfo,
    record: Record,
}

/// `records` come with their files' names. One that is no shard comes back as it is.
pub fn merge(mut records: Vec<(String, Record)>) -> Result<Record, MergeError> {
    if let [(_, Record { shard: None, .. })] = records.as_slice() {
        return Ok(records.remove(0).1);
    }
    let mut parts: BTreeMap<u32, Part> = BTreeMap::new();
    for (file, mut record) in records {
        let info = record.shard.take().ok_or_else(|| MergeError::NotAShard(file.clone()))?;
        let part = Part { name: format!("shard {} ({file})", info.shard), info, record };
        if let Some((other, how)) =
            parts.values().next().and_then(|other| Some((other, difference(other, &part)?)))
        {
            return Err(MergeError::Mismatch(other.name.clone(), part.name, how));
        }
        // Of two tries at one shard the later counts, unless it went worse.
        let index = part.info.shard.index;
        if parts.get(&index).is_none_or(|earlier| judge_errors(&part) <= judge_errors(earlier)) {
            parts.insert(index, part);
        }
    }
    let count = parts.values().next().map_or(0, |part| part.info.shard.count);
    if count > crate::record::MOST_SHARDS || parts.keys().any(|index| !(1..=count).contains(index))
    {
        return Err(MergeError::Damaged);
    }
    let missing = (1..=count).filter(|index| !parts.contains_key(index));
    match missing.map(|index| format!("{index}/{count}")).collect::<Vec<_>>() {
        missing if missing.is_empty() => {
            join(parts.into_values().collect()).ok_or(MergeError::Damaged)
        }
        missing => Err(MergeError::Missing(missing.join(", "))),
    }
}

fn judge_errors(part: &Part) -> usize {
    part.record.results.iter().filter(|result| result.verdict == Some(Verdict::Je)).count()
}

fn difference(a: &Part, b: &Part) -> Option<String> {
    let names =
        |part: &Part| part.info.problems.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let pairs = || a.info.problems.iter().zip(&b.info.problems);
    let tests: Vec<_> = pairs().filter(|(a, b)| a.tests != b.tests).map(|(a, _)| &a.name).collect();
    let limits: Vec<_> =
        pairs().filter(|(a, b)| a.limits != b.limits).map(|(a, _)| &a.name).collect();
    Some(if a.record.command != b.record.command {
        format!("come from different commands, {} and {}", a.record.command, b.record.command)
    } else if a.info.shard.count != b.info.shard.count {
        "split the work into different numbers of shards".to_owned()
    } else if names(a) != names(b) {
        "were judged on different problems".to_owned()
    } else if !tests.is_empty() {
        format!("were judged against different tests or checkers of {}", text::list(tests))
    } else if !limits.is_empty() {
        format!("were judged under different limits for {}", text::list(limits))
    } else if a.info.work != b.info.work {
        "were given different submissions, options or language settings".to_owned()
    } else {
        return None;
    })
}

fn join(parts: Vec<Part>) -> Option<Record> {
    let first = parts.first()?;
    let problems: Vec<_> = first.info.problems.iter().map(|it| it.name.clone()).collect();
    let weakest = parts.iter().map(|part| part.record.sandbox).min()?;
    let mut whole =
        Record { command: first.record.command, ..Record::new(weakest, Vec::new(), Vec::new()) };
    let (mut results, mut seen) = (Vec::new(), HashSet::new());
    let limits = LowestLimits::among(parts.iter().flat_map(|part| &part.info.problems));
    for Part { info, record, .. } in parts {
        if info.positions.len() != record.results.len() {
            return None;
        }
        let own = record.results.into_iter().map(|it| limits.apply(it, &info.problems));
        results.extend(info.positions.into_iter().zip(own));
        whole.findings.extend(
            record
                .findings
                .into_iter()
                .filter(|it| seen.insert((it.to_string(), it.problem.clone()))),
        );
        whole.hosts.extend(record.hosts);
        match (&mut whole.class, record.class) {
            (Some(class), Some(more)) => {
                class.students.extend(more.students);
                class.attention.extend(more.attention);
                class.similarity.extend(more.similarity);
                class.changes.extend(more.changes);
            }
            (class, only) => *class = class.take().or(only),
        }
    }
    results.order_by_key(|(position, _)| *position);
    if !results.iter().map(|(position, _)| *position).eq(0..results.len()) {
        return None;
    }
    whole.results = results.into_iter().map(|(_, result)| result).collect();
    let unscaled = unscaled_problems(&whole.results);
    whole.results.iter_mut().for_each(|result| withhold_unscaled(result, &unscaled));
    if whole.command == Workflow::Verify {
        crate::base::finding::sort(&mut whole.findings, &problems);
    }
    if let Some(class) = &mut whole.class {
        let ids = whole.results.iter().map(|result| result.student.as_deref().unwrap_or_default());
        let order: HashMap<_, usize> = ids.zip(0..).collect();
        class.students.order_by_key(|student| order.get(student.id.as_str()).copied());
        class.changes.order_by_key(|change| order.get(change.student.as_str()).copied());
    }
    let cpus: BTreeSet<_> = whole.hosts.iter().map(|host| &host.cpu).collect();
    if cpus.len() > 1 {
        let message = format!("the shards ran on different CPUs: {}", text::list(cpus));
        let finding = FindingCode::DifferentCpus.at(Path::new(""), message);
        whole.findings.push(finding);
    }
    Some(whole)
}
