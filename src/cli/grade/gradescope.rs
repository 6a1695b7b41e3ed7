//! `judge gradescope`

use std::path::PathBuf;

use anyhow::Context;

use super::options;
use crate::base::{paths, store};
use crate::class::grade::{Place, grade};
use crate::class::{self, Opening, Rules};
use crate::cli::output::{self, Outputs};
use crate::cli::progress::Progress;
use crate::cli::session::Session;
use crate::cli::{Exit, Flags, flags};
use crate::record::ResultsFolder;
use crate::report::gradescope;

/// Grade one student's folder into Gradescope's results.json, as the autograder does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge gradescope submission -p problems --out results.json
  judge gradescope submission --assignment assignment.toml --out results.json")]
#[command(args = flags::running(&[flags::COMPARISON]), args = flags::reports(|_| true))]
pub struct Args {
    /// The folder with all of one student's files
    #[arg(value_name = "FOLDER")]
    submission: PathBuf,
    /// The result to write. If the judge fails, it has no score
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
        // Writing the result could make the folder.
        let found = paths::real(&self.submission);
        // First, so that it stands whatever happens next.
        store::replace(&self.out, gradescope::write_failure)?;
        found.with_context(|| format!("cannot open the folder {}", self.submission.display()))?;
        let session = Session::new(flags)?;
        let (assignment, metadata) = (self.assignment.as_deref(), self.metadata.as_deref());
        let opened = class::open(&Opening {
            private: [&self.out].into_iter().chain(&self.metadata).cloned().collect(),
            ..session.opening(&self.submission, Rules::Gradescope { assignment, metadata })
        })?;
        let place = Place::Here(session.isolated_engine(&opened)?.into());
        let outputs = Outputs::open(flags)?;
        let scratch = ResultsFolder::claim(&opened.staging.path().join("results"))?;
        let graded = grade(opened, &place, &scratch, &options(&session), &Progress::new())?;
        output::findings(&graded.record.findings);
        let book = graded.book()?;
        store::replace(&self.out, |out| gradescope::write_result(&book, out))?;
        outputs.write_grades(&book)?;
        Ok(Exit::error_if(book.has_fault()))
    }
}
