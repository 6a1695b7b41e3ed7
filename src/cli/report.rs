//! `judge report`

use std::path::PathBuf;

use super::class::PolicyFlags;
use super::output::{self, Outputs};
use super::{Exit, Flags, flags};
use crate::class::redraw::redraw;
use crate::record::{ResultsFolder, Workflow};
use crate::report::{self, Format};

/// Redraw saved results in any format without judging, apply decisions, or merge shards
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge report graded
  judge report graded --decisions decisions.csv --out graded
  judge report results.json --format html > report.html
  judge report shard-*.json --out graded")]
#[command(args = flags::of(&[flags::SETTINGS]), args = flags::reports(|_| true))]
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
        // Claimed first, so that no grading can come between reading its record and writing it.
        let out = self.out.as_deref().map(ResultsFolder::claim).transpose()?;
        let encoding = || flags.code_page();
        let named = self.policy.files();
        let graded = redraw(&self.results, out.as_ref(), &named, &encoding, output::REMARKS)?;
        let book = graded.book()?;
        if let Some(out) = &out {
            report::folder::save(&graded, &book, out, output::REMARKS)?;
            report::folder::how_to_upload(&book, out.path()).iter().for_each(|it| output::note(it));
        } else if let [folder] = &self.results[..]
            && folder.is_dir()
            && book.policy.has_effect()
        {
            let folder = folder.display();
            output::note(&format!("to update the files in {folder}, add --out {folder}"));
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
}
