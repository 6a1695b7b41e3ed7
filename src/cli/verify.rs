//! `judge verify`

use super::output::Outputs;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags};
use crate::base::failure::Blame;
use crate::base::finding::{Finding, Scope};
use crate::workflow::verify::{Options, verify};

/// Check the problems themselves: data, validators, labelled solutions and limits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge verify
  judge verify -p contest --strict --format github --report junit=verify.xml")]
#[command(args = flags::running(&[flags::COMPARISON, flags::FILTER, &["shard"]]))]
#[command(args = flags::reports(flags::needs_no_scores))]
pub struct Args {
    /// Treat warnings as errors, except those that a problem.toml allows
    #[arg(long)]
    strict: bool,
    /// Run everything again, instead of reusing the results of what has not changed
    #[arg(long)]
    fresh: bool,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        let session = Session::new(flags)?;
        let packages = session.problems()?;
        let engine = session.engine(&packages, [])?;
        if self.fresh {
            engine.forget_checks()?;
        }
        let selection = session.selection();
        let options = Options { selection, strict: self.strict, shard: flags.shard };
        let record = verify(&engine, &packages, &options, &Progress::new())?;
        outputs.write(&record)?;
        let exit_for = |finding: &Finding| match finding.code.scope() {
            _ if finding.blame == Some(Blame::Host) => Exit::Error,
            Scope::Usage => Exit::Error,
            _ if finding.is_error() => Exit::Failure,
            _ => Exit::Success,
        };
        Ok(record.findings.iter().map(exit_for).max().unwrap_or(Exit::Success))
    }
}
