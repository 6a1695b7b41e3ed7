//! `judge grade`

pub mod class;
pub mod gradescope;
mod mapping;
mod on_slurm;
pub mod problems;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::out_folder::{self, Earlier};
use super::output::{self, Outputs};
use super::policy::PolicyFlags;
use super::progress::Progress;
use super::session::Session;
use super::similar::BackgroundFlags;
use super::{Exit, Flags, report};
use crate::base::paths;
use crate::base::store;
use crate::base::verdict::Verdict;
use crate::class::changes::{self, Scores};
use crate::class::gradebook::Gradebook;
use crate::class::intake::{Pattern, Request};
use crate::class::roster::Roster;
use crate::class::similar::{self, Listing};
use crate::class::{Plan, grade};
use crate::compile::cache::Cache;
use crate::engine::Engine;
use crate::problem::Package;
use crate::record::{Journal, Record, ResultsFolder, Shard, stored};
use crate::report::Format;
use crate::report::folder::UPLOAD_FILE;
use class::{Class, check_config, staging_folder};
use on_slurm::{SlurmFlags, folder_of_task};
use problems::teachers_problems;

/// Grade a folder or zip of students' work
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge grade submissions.zip -p problems --dry-run
  judge grade submissions.zip -p problems --roster worksheet.csv --out graded
  judge grade handed-in -p problems --pattern '{student}_{problem}' --out graded")]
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
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    background: BackgroundFlags,
    #[command(flatten)]
    cluster: SlurmFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        ensure!(
            !self.dry_run || matches!(flags.format, Format::Table | Format::Json),
            "--dry-run prints only --format table or --format json"
        );
        let real = (self.class.canonicalize())
            .with_context(|| format!("cannot open the class {}", self.class.display()))?;
        self.check_paths(&real, flags)?;
        let session = Session::new(flags)?;
        let problems = teachers_problems(&session, &real)?;
        let read = |path| Roster::read(path, session.encoding, self.grade_column.as_deref());
        let roster = self.roster.as_deref().map(read).transpose()?;
        let used = self.out.as_deref().map(stored::policy_files).unwrap_or_default();
        let policy = self
            .policy
            .load(&used, &|path| paths::lies_in(path, &real), &|| Ok(session.encoding))?;
        let (_temporary, staging) = staging_folder()?;
        let own_files = self
            .out
            .iter()
            .chain(&self.roster)
            .chain(self.background.paths())
            .map(PathBuf::as_path);
        let class = Class {
            path: &self.class,
            is_one_student: false,
            pattern: self.pattern.as_ref(),
            roster: roster.as_ref(),
            policy: &policy,
            own_files: own_files.chain(policy.files.paths()).map(Path::to_owned).collect(),
            staging: &staging,
        };
        let plan = class
            .plan_then(&session, &problems, |plan, request| self.compare(plan, request, flags))?;

        let Some(out) = self.out.as_deref().filter(|_| !self.dry_run) else {
            output::findings(problems.iter().flat_map(|problem| &problem.findings));
            mapping::print(&plan, &problems, flags.format)?;
            return Ok(if problems.iter().all(|it| it.is_sound()) {
                Exit::Success
            } else {
                Exit::Error
            });
        };
        let record = match self.cluster.own_shard()? {
            Some(shard) => {
                let engine = engine_for(out, &session, &problems, &class)?;
                let folder = ResultsFolder::claim(&folder_of_task(out, shard.index))?;
                let record =
                    judge(&session, &engine, &problems, plan, Some(shard), folder.journal(false)?)?;
                // The record alone, since the submitter takes it for the sign that this task is done.
                store::replace(&folder.path().join(stored::FILE_NAME), |file| {
                    Format::Json.write(&Gradebook::of(&record), 0, file)
                })?;
                record
            }
            None => self.grade_into(out, &session, problems, plan, &class)?,
        };
        Ok(exit_for(&record))
    }

    fn grade_into(
        &self,
        out: &Path,
        session: &Session,
        problems: Vec<Arc<Package>>,
        plan: Plan,
        class: &Class,
    ) -> anyhow::Result<Record> {
        let (flags, fresh) = (session.flags, self.fresh);
        let is_local = self.cluster.slurm.is_none();
        let engine = is_local.then(|| engine_for(out, session, &problems, class)).transpose()?;
        let folder = ResultsFolder::claim(out)?;
        let outputs = Outputs::open(flags)?;
        let earlier = report::earlier_record(&folder)?.filter(|record| record.class.is_some());
        let earlier_shard = earlier.as_ref().map(|record| record.shard.as_ref().map(|it| it.shard));
        ensure!(
            flags.shard.is_none()
                || earlier_shard
                    .is_none_or(|shard| shard.map(|it| it.index) == flags.shard.map(|it| it.index)),
            "{} holds other grades, which this shard would replace; give each shard its own --out",
            out.display()
        );
        let held = earlier.as_ref().map(Earlier::of).unwrap_or_default();
        let before = earlier.map(Scores::from).unwrap_or_default();

        if fresh {
            Cache::open(session.config.cache_limit.0)?.start_afresh()?;
        }
        let mut record = match &engine {
            Some(engine) => {
                judge(session, engine, &problems, plan, flags.shard, folder.journal(fresh)?)?
            }
            None => self.cluster.grade(
                self.cluster.slurm.unwrap_or(1),
                &folder,
                fresh,
                &session.cancel,
            )?,
        };
        let changes = changes::since(&before, &record);
        if let Some(graded) = &mut record.class {
            graded.changes = changes;
        }
        output::findings(&record.findings);
        let book = class.policy.apply(&mut record)?;
        out_folder::save(&book, &folder, held)?;
        outputs.write_grades(&book)?;
        Ok(record)
    }

    /// Every shard reads the whole class, so the one that owns what concerns no student compares it.
    fn compare(&self, plan: &mut Plan, request: &Request, flags: &Flags) -> anyhow::Result<()> {
        let background = self.background.read(request)?;
        let is_ours = match self.cluster.own_shard()?.or(flags.shard) {
            Some(shard) => shard.owns(&[""]),
            None => self.cluster.slurm.is_none(),
        };
        if is_ours && !self.dry_run {
            plan.class.similarity =
                similar::compare(&plan.work, &background, request, Listing::IN_RECORD)?;
        }
        Ok(())
    }

    fn check_paths(&self, class: &Path, flags: &Flags) -> anyhow::Result<()> {
        let real = |path: &Path| path.canonicalize().ok();
        check_config(class, flags)?;
        let Some(out) = &self.out else { return Ok(()) };
        ensure!(
            real(out).as_deref() != Some(class),
            "{} is the class itself; give --out a folder of its own",
            out.display()
        );
        if let Some(roster) = self.roster.as_deref().filter(|it| it.exists()) {
            ensure!(
                real(roster) != real(&out.join(UPLOAD_FILE)),
                "the roster {} would be overwritten; pass the file that you downloaded",
                roster.display()
            );
        }
        Ok(())
    }
}

fn engine_for(
    out: &Path,
    session: &Session,
    problems: &[Arc<Package>],
    class: &Class,
) -> anyhow::Result<Engine> {
    // Only what exists can be hidden, and a bad path should fail before the slow work.
    let is_new = !out.exists();
    fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out)).with_context(|| {
        format!("cannot write in {}; name another folder with --out", out.display())
    })?;
    let engine = class.isolated_engine(session, problems);
    if engine.is_err() && is_new {
        let _ = fs::remove_dir(out);
    }
    engine
}

fn exit_for(record: &Record) -> Exit {
    let has_failed = record.results.iter().any(|result| result.verdict == Some(Verdict::Je))
        || record.findings.iter().any(|finding| finding.is_error());
    if has_failed { Exit::Error } else { Exit::Success }
}

fn judge(
    session: &Session,
    engine: &Engine,
    problems: &[Arc<Package>],
    plan: Plan,
    shard: Option<Shard>,
    journal: Journal,
) -> anyhow::Result<Record> {
    let (selection, fail_fast) = (session.selection(), session.flags.fail_fast);
    let options = grade::Options { selection, fail_fast, shard, journal: journal.into() };
    let record = grade::grade(engine, problems, plan, &options, &Progress::new())?;
    let covers_all =
        session.flags.test.is_empty() && !record.findings.iter().any(|it| it.is_error());
    if let Err(cause) = options.journal.close(covers_all) {
        output::note(&format!("some results could not be kept for the next run to reuse: {cause}"));
    }
    Ok(record)
}
