//! `judge generate`

use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::failure::Blame;
use crate::base::text::count;
use crate::workflow::generate::generate;

/// Write the generated tests and their answers into each problem's folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge generate -p problems/sum
  judge generate --check

Other commands generate what they need into the cache, so the files are only for you and for other tools.")]
#[command(args = flags::running(&[flags::FILTER]))]
pub struct Args {
    /// Write nothing; fail if a test is not reproducible, or differs from its files on disk
    #[arg(long)]
    check: bool,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let packages = session.problems()?;
        let engine = session.engine(&packages, [])?;
        let selection = session.selection();
        let (mut tests, mut written, mut exit) = (0, 0, Exit::Success);
        for package in &packages {
            let outcome = generate(&engine, package, &selection, self.check)?;
            for (verb, paths) in [("wrote", &outcome.written), ("removed", &outcome.removed)] {
                for path in paths {
                    output::line(&format!("{verb} {}", path.display()))?;
                }
            }
            output::findings(&outcome.findings);
            for finding in &outcome.findings {
                let is_check_failed = self.check && finding.blame != Some(Blame::Host);
                exit = exit.max(if is_check_failed { Exit::Failure } else { Exit::Error });
            }
            (tests, written) = (tests + outcome.test_count, written + outcome.written.len());
        }
        if tests == 0 && exit == Exit::Success {
            output::note(
                "no test is listed; docs/generators.md shows how to list some under [generate]",
            );
        }
        let done = if self.check {
            "checked".to_owned()
        } else {
            format!("generated, {} written", count(written, "file"))
        };
        output::print(&format!("{} {done}\n", count(tests, "test")))?;
        Ok(exit)
    }
}
