//! `judge grade --slurm`: the side that submits and merges, and how a task knows its part.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::base::cancel::Cancel;
use crate::class::slurm::{Array, TASK_VARIABLE};
use crate::cli::progress::Progress;
use crate::cli::report;
use crate::record::{MOST_SHARDS, Record, ResultsFolder, Shard, stored};

#[derive(clap::Args)]
pub struct SlurmFlags {
    /// Grade on a cluster, as a Slurm job array of N shards
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SHARDS)))]
    pub slurm: Option<u32>,
    /// One argument for sbatch, such as --sbatch=--partition=short; repeatable
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

/// Where the task for one shard writes.
pub fn folder_of_task(out: &Path, index: u32) -> PathBuf {
    ResultsFolder::shards_in(out).join(index.to_string())
}

impl SlurmFlags {
    /// The shard to grade, if this process is one of the array's tasks.
    pub fn own_shard(&self) -> anyhow::Result<Option<Shard>> {
        let Some((count, index)) = self.slurm.zip(std::env::var(TASK_VARIABLE).ok()) else {
            return Ok(None);
        };
        format!("{index}/{count}").parse().map(Some).map_err(anyhow::Error::msg)
    }

    /// Has this same command run for each of `shards`, and merges their results.
    pub fn grade(
        &self,
        shards: u32,
        out: &ResultsFolder,
        fresh: bool,
        cancel: &Cancel,
    ) -> anyhow::Result<Record> {
        let results_of = |index| folder_of_task(out.path(), index).join(stored::FILE_NAME);
        for index in 1..=shards {
            // A task's journal stays, so that it goes on from where it was; its results mark it as done.
            ResultsFolder::claim(&folder_of_task(out.path(), index))?.journal(fresh)?;
            match fs::remove_file(results_of(index)) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause.into()),
                _ => {}
            }
        }
        let binary = std::env::current_exe().context("cannot find the judge's own executable")?;
        let array = Array {
            shards,
            command: [binary.into()].into_iter().chain(std::env::args_os().skip(1)).collect(),
            options: &self.sbatch,
            folder: std::path::absolute(ResultsFolder::shards_in(out.path()))?,
            is_done: &|index| results_of(index).exists(),
            cancel,
        };
        array.run(&Progress::with_template(
            "{spinner:.cyan} {bar:24.cyan/dim} {pos}/{len} shards, {elapsed}  {wide_msg:.dim}",
        ))?;
        let read = |index| {
            stored::read(&results_of(index)).map(|it| (results_of(index).display().to_string(), it))
        };
        report::merged((1..=shards).map(read).collect::<Result<_, _>>()?)
    }
}
