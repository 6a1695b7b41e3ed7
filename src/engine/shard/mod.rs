//! Splits a command's work among machines, and merges their records.

mod merge;
mod time_limits;

use serde::Serialize;

use crate::base::fingerprint::{Fingerprint, Subject};
use crate::engine::{Engine, Job, Prepared};
use crate::record::{Host, ProblemStamp, Record, Shard, ShardInfo};
pub use merge::merge;

/// All the work of a command, as every one of its shards sees it.
pub struct Split<'a> {
    engine: &'a Engine,
    shard: Shard,
    work: Fingerprint,
    /// For each result of the whole, whether this shard makes it.
    owned: Vec<bool>,
    problems: Vec<ProblemStamp>,
}

impl<'a> Split<'a> {
    /// `options` are the command's own, which all shards must share.
    pub fn new(
        engine: &'a Engine,
        shard: Shard,
        problems: &[Prepared],
        options: &impl Serialize,
    ) -> Self {
        let mut work = Fingerprint::new(Subject::Shard);
        work.add(options).add_hash(engine.language_settings());
        let stamp = |problem: &Prepared| {
            let stamps = problem.ready.as_ref().map(|it| it.stamps(engine).map(digits));
            let [tests, limits] = stamps.unwrap_or_default();
            let measured_limit_ms =
                problem.ready.as_ref().and_then(|it| it.measured_time_limit()).map(Into::into);
            ProblemStamp { name: problem.blank.problem.clone(), tests, limits, measured_limit_ms }
        };
        Self {
            engine,
            shard,
            work,
            owned: Vec::new(),
            problems: problems.iter().map(stamp).collect(),
        }
    }

    /// Adds the next result of the whole, and tells whether it is this shard's. Results with the
    /// same `unit` go to the same shard.
    pub fn add(&mut self, unit: &[&str], identity: &impl Serialize) -> bool {
        let is_owned = self.shard.owns(unit);
        self.work.add(&(unit, identity));
        self.owned.push(is_owned);
        is_owned
    }

    pub fn add_job(&mut self, unit: &[&str], job: &Job) -> bool {
        self.add(unit, &(&job.name, self.engine.contents_of_job(job).as_bytes()))
    }

    /// `record` must hold this shard's results, in order. With no split it stays as it is.
    pub fn mark(split: Option<Self>, record: Record) -> Record {
        let Some(Self { shard, work, owned, problems, .. }) = split else { return record };
        let host = Host {
            shard: shard.index,
            host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            cpu: crate::sandbox::cpu_model().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
        };
        let positions = (0..owned.len()).filter(|&position| owned[position]).collect();
        let info = ShardInfo { shard, work: digits(work.finish()), positions, problems };
        Record { shard: Some(info), hosts: vec![host], ..record }
    }
}

fn digits(hash: blake3::Hash) -> String {
    hash.to_hex()[..16].to_owned()
}
