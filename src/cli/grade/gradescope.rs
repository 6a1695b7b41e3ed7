//! `judge gradescope`

use std::path::PathBuf;

use anyhow::Context;

use super::class::{Class, check_config, staging_folder};
use super::{exit_for, judge, teachers_problems};
use crate::base::store;
use crate::cli::output::{self, Outputs};
use crate::cli::policy::{LoadedPolicy, read_assignment};
use crate::cli::session::Session;
use crate::cli::{Exit, Flags};
use crate::record::ResultsFolder;
use crate::report::autograder::metadata::Metadata;
use crate::report::gradescope;

/// Grade one student's folder into Gradescope's results.json, as the autograder does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge gradescope submission -p problems --out results.json
  judge gradescope submission --assignment assignment.toml --out results.json")]
pub struct Args {
    /// The folder with all of one student's files
    #[arg(value_name = "FOLDER")]
    submission: PathBuf,
    /// The result to write. If the judge fails, it says that it is no grade
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Gradescope's submission_metadata.json, for the time of submission
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// The due date and late penalty
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
}

impl Args {
    pub(in crate::cli) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let real = (self.submission.canonicalize())
            .with_context(|| format!("cannot open the folder {}", self.submission.display()));
        // First, so that it stands whatever happens next.
        store::replace(&self.out, gradescope::write_failure)?;
        let real = real?;
        check_config(&real, flags)?;
        let session = Session::new(flags)?;
        let problems = teachers_problems(&session, &real)?;
        let metadata = self.metadata.as_deref().map(Metadata::read).transpose()?;
        let mut policy = LoadedPolicy::default();
        if let Some(path) = &self.assignment {
            policy.policy.assignment = read_assignment(path)?;
            // On Gradescope, people grade by its own rubrics.
            policy.policy.assignment.manual.clear();
        }
        let (_temporary, staging) = staging_folder()?;
        let own_files = [&self.out].into_iter().chain(&self.metadata).chain(&self.assignment);
        let class = Class {
            path: &self.submission,
            is_one_student: true,
            pattern: None,
            roster: None,
            policy: &policy,
            own_files: own_files.cloned().collect(),
            staging: &staging,
        };
        let plan = class.plan(&session, &problems)?;
        let engine = class.isolated_engine(&session, &problems)?;
        let outputs = Outputs::open(flags)?;
        let scratch = ResultsFolder::claim(&staging.join("results"))?;
        let mut record = judge(&session, &engine, &problems, plan, None, scratch.journal(true)?)?;
        if let Some((metadata, class)) = metadata.zip(record.class.as_mut()) {
            class.students.iter_mut().for_each(|student| metadata.fill_in(student));
        }
        output::findings(&record.findings);
        let book = policy.apply(&mut record)?;
        store::replace(&self.out, |out| gradescope::write_result(&book, out))?;
        outputs.write_grades(&book)?;
        Ok(exit_for(book.record))
    }
}
