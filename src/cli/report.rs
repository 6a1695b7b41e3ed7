//! `judge report`

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::out_folder::{self, Earlier};
use super::output::{self, Outputs};
use super::policy::{LoadedPolicy, PolicyFlags};
use super::{Exit, Flags};
use crate::base::paths;
use crate::class;
use crate::engine::shard;
use crate::language::config::Config;
use crate::record::{PolicyFiles, Record, ResultsFolder, Status, Workflow, stored};
use crate::report::Format;

/// Redraw saved results in any format without judging, apply decisions, or merge shards
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge report graded
  judge report graded --decisions decisions.csv --out graded
  judge report results.json --format html > report.html
  judge report shard-*.json --out graded")]
pub struct Args {
    /// What --format json wrote, or a folder with a results.json
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// Also write the grades, the report and the feedback into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let folder = self.out.as_deref().filter(|path| path.is_dir());
        // Claimed first, so that no grading can come between reading its record and writing it.
        let folder = folder.filter(|path| self.is_own_folder(path)).map(ResultsFolder::claim);
        let own_folder = folder.transpose()?;
        let read =
            |path: &PathBuf| stored::read(path).map(|record| (path.display().to_string(), record));
        let records: Vec<_> = self.results.iter().map(read).collect::<Result<_, _>>()?;
        let used = records.iter().filter_map(|it| it.1.class.as_ref()?.policy_files.clone());
        let mut used = used.fold(PolicyFiles::default(), PolicyFiles::or);
        if let Some(other) = self.out.as_deref().filter(|_| own_folder.is_none()) {
            used = used.or(stored::policy_files(other));
        }
        let mut record = merged(records)?;
        let policy = self.policy_for(&record, &used, flags)?;
        let book = policy.apply(&mut record)?;
        // First, since a file of `--report` may lie in the folder that this makes.
        match (own_folder, &self.out) {
            (Some(folder), _) => out_folder::save(&book, &folder, Earlier::default())?,
            (None, Some(path)) => {
                let folder = ResultsFolder::claim(path)?;
                let earlier = earlier_record(&folder)?;
                ensure!(
                    book.record.class.is_some()
                        || earlier.as_ref().is_none_or(|it| it.class.is_none()),
                    "{} holds the grades of a class, which these results would replace; name another folder",
                    path.display()
                );
                let earlier = earlier.map(|record| Earlier::of(&record)).unwrap_or_default();
                out_folder::save(&book, &folder, earlier)?;
            }
            (None, None) => {
                if let [folder] = &self.results[..]
                    && folder.is_dir()
                    && book.policy.has_effect()
                {
                    let folder = folder.display();
                    output::note(&format!("to update the files in {folder}, add --out {folder}"));
                }
            }
        }
        Outputs::open(flags)?.write_grades(&book)?;
        // The tables of `verify` and `harden` hold the findings.
        if flags.format != Format::Table
            || !matches!(book.record.command, Workflow::Verify | Workflow::Harden)
        {
            output::findings(&book.record.findings);
        }
        Ok(Exit::Success)
    }

    /// Whether the results to draw are those of `folder`.
    fn is_own_folder(&self, folder: &Path) -> bool {
        let [only] = &self.results[..] else { return false };
        let file = if only.is_dir() { only.join(stored::FILE_NAME) } else { only.clone() };
        paths::is_same(&file, &folder.join(stored::FILE_NAME))
    }

    fn policy_for(
        &self,
        record: &Record,
        used: &PolicyFiles,
        flags: &Flags,
    ) -> anyhow::Result<LoadedPolicy> {
        if record.class.is_none() {
            ensure!(
                self.policy.assignment.is_none() && self.policy.decisions.is_none(),
                "these results come from `{}`, but --assignment and --decisions are for a class",
                record.command
            );
            return Ok(LoadedPolicy::default());
        }
        // Settings that are wrong in some other way must not keep old results from being drawn.
        let encoding = || {
            let config = Config::load(flags.config.clone().or_else(Config::find).as_deref())?;
            config.encoding(flags.encoding.as_deref()).map_err(anyhow::Error::msg)
        };
        self.policy.load(used, &|path| lies_in_class(path, record), &encoding)
    }
}

/// A record does not say where its class is, but it names each submission by its path from there.
fn lies_in_class(path: &Path, record: &Record) -> bool {
    const SAMPLES: usize = 20;
    // A chosen file may lie beside the decisions instead.
    let names =
        record.results.iter().filter(|it| it.status == Status::Judged && it.chosen_file.is_none());
    let names: Vec<_> = names.collect();
    let names: Vec<_> = names.iter().step_by(names.len() / SAMPLES + 1).collect();
    let is_class = |folder: &Path| {
        // A path may go on inside an archive.
        let is_there = |name: &str| Path::new(name).ancestors().any(|it| folder.join(it).is_file());
        names.iter().filter(|result| is_there(&result.submission)).count() * 2 > names.len()
    };
    path.canonicalize().is_ok_and(|path| path.ancestors().skip(1).any(is_class))
}

/// The whole that some shards make up. What only the whole class shows is worked out anew.
pub(super) fn merged(records: Vec<(String, Record)>) -> anyhow::Result<Record> {
    let are_shards = records.iter().any(|(_, record)| record.shard.is_some());
    let mut record = shard::merge(records)?;
    if are_shards {
        class::attention::refresh(&mut record);
    }
    Ok(record)
}

pub(super) fn earlier_record(folder: &ResultsFolder) -> anyhow::Result<Option<Record>> {
    Ok(folder.earlier()?.inspect_err(|moved| output::note(moved)).unwrap_or_default())
}
