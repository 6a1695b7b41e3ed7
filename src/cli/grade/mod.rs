//! `judge grade`

pub mod gradescope;
mod mapping;

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::class::{BackgroundFlags, PolicyFlags};
use super::output::{self, Outputs};
use super::progress::Progress;
use super::session::{Session, own_binary};
use super::{Exit, Flags, flags};
use crate::base::store;
use crate::class::grade::{Options, Place, grade};
use crate::class::intake::Pattern;
use crate::class::similar::Listing;
use crate::class::{self, Opening, Rules, slurm};
use crate::record::{MOST_SHARDS, ResultsFolder, stored};
use crate::report::terminal::style;
use crate::report::{self, Format, inert};
use crate::review::Grading;

const SHARDS_BAR: &str =
    "{spinner:.cyan} {bar:24.cyan/dim} {pos}/{len} shards, {elapsed}  {wide_msg:.dim}";

/// Grade a folder or zip of students' work
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge grade submissions.zip -p problems --dry-run
  judge grade submissions.zip -p problems --roster worksheet.csv --out graded
  judge grade handed-in -p problems --pattern '{student}_{problem}' --out graded")]
#[command(args = flags::judging())]
pub struct Args {
    /// The download from Moodle, Canvas or another LMS, or a folder for each student or problem
    #[arg(value_name = "CLASS")]
    class: PathBuf,
    /// The folder for grades and reports
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// A list of ids, or an LMS's grade sheet such as Moodle's worksheet, to fill in as upload.csv
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The roster's column for the grades: its title, or its number from 1
    #[arg(long, value_name = "COLUMN", requires = "roster")]
    grade_column: Option<String>,
    /// How files or folders are named, with {student}, {problem}, {name}, {attempt}, {ext} and *
    #[arg(long, value_name = "PATTERN")]
    pattern: Option<Pattern>,
    /// Show which file is whose; judge nothing and write nothing
    #[arg(long, conflicts_with_all = ["report", "shard", "slurm"])]
    dry_run: bool,
    /// Run every test again, rather than only those for which something has changed
    #[arg(long)]
    fresh: bool,
    /// For `judge review`, which repeats a grading: refuse problems that are another lab's by now
    #[arg(long, hide = true)]
    same_lab: bool,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    background: BackgroundFlags,
    /// Grade on a cluster, as a Slurm job array of N shards
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SHARDS)))]
    slurm: Option<u32>,
    /// One argument for sbatch, such as --sbatch=--partition=short; repeatable
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        ensure!(
            !self.dry_run || matches!(flags.format, Format::Table | Format::Json),
            "--dry-run prints only --format table or --format json"
        );
        let session = Session::new(flags)?;
        // Each task of a Slurm array runs this same command again.
        let task = self.slurm.map(slurm::own_shard).transpose()?.flatten();
        let (shard, array) = (task.or(flags.shard), self.slurm.filter(|_| task.is_none()));
        // Every shard reads the whole class, so the one that owns what concerns no student compares it.
        let compares = array.is_none() && !self.dry_run && shard.is_none_or(|it| it.owns(&[""]));
        let opened = class::open(&Opening {
            pattern: self.pattern.as_ref(),
            roster: self.roster.as_deref(),
            grade_column: self.grade_column.as_deref(),
            out: self.out.as_deref(),
            similar: compares.then_some(Listing::IN_RECORD),
            starter: &self.background.starter,
            earlier_classes: &self.background.earlier,
            ..session.opening(&self.class, Rules::Teachers(self.policy.files()))
        })?;
        let Some(out) = self.out.as_deref().filter(|_| !self.dry_run) else {
            output::findings(opened.problems.iter().flat_map(|problem| &problem.findings));
            mapping::print(&opened, flags.format)?;
            return Ok(Exit::error_if(opened.problems.iter().any(|it| !it.is_sound())));
        };

        ensure!(
            !(self.same_lab && opened.is_new_lab),
            "the problems are no longer those of these grades"
        );
        let grading = Grading::of(&opened.problems, array.is_none());
        let own = task.map_or(out.to_owned(), |it| ResultsFolder::shard_in(out, it.index));
        let folder = ResultsFolder::claim(&own)?;
        let outputs = task.is_none().then(|| Outputs::open(flags)).transpose()?;
        let (place, progress) = match array {
            None => (Place::Here(session.isolated_engine(&opened)?.into()), Progress::new()),
            Some(shards) => {
                let binary = own_binary()?.into();
                let command = [binary].into_iter().chain(std::env::args_os().skip(1)).collect();
                let (options, cancel) = (&self.sbatch, &session.cancel);
                let array = slurm::Array { shards, command, options, out, cancel };
                (Place::Cluster(array), Progress::with_template(SHARDS_BAR))
            }
        };
        let options = Options { shard, fresh: self.fresh && task.is_none(), ..options(&session) };
        let graded = grade(opened, &place, &folder, &options, &progress)?;
        drop(progress);

        output::findings(&graded.record.findings);
        let book = graded.book()?;
        match outputs {
            Some(outputs) => {
                report::folder::save(&graded, &book, &folder, output::REMARKS)?;
                grading.save(out)?;
                report::folder::how_to_upload(&book, out).iter().for_each(|it| output::note(it));
                outputs
                    .write_with_hint(&book, shard.is_none().then(|| review_hint(out)).as_deref())?;
            }
            // The record alone, since the submitter takes it for the sign that this task is done.
            None => store::replace(&stored::file_of(&own), |it| Format::Json.write(&book, 0, it))?,
        }
        Ok(Exit::error_if(book.has_fault()))
    }
}

/// Unwrapped, so that it can be copied.
fn review_hint(out: &Path) -> String {
    let (name, mut hint) = (inert::line(&out.to_string_lossy()), String::new());
    let word = shlex::try_quote(&name).unwrap_or_default();
    style::hint(
        &mut hint,
        &format!("to read and mark the work, run `judge review {word}`"),
        usize::MAX,
    );
    hint
}

fn options(session: &Session) -> Options {
    Options {
        selection: session.selection(),
        fail_fast: session.flags.fail_fast,
        shard: None,
        fresh: false,
        cache_limit: session.config.cache_limit.0,
        remarks: output::REMARKS,
    }
}
