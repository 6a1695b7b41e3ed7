//! `judge answers`

use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::finding::Finding;
use crate::base::text::count;
use crate::workflow::answers;

/// Write missing answer files from each problem's reference solution
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge answers -p problems/boj-1981
  judge answers --force --test '07*'")]
#[command(args = flags::running(&[flags::FILTER]))]
pub struct Args {
    /// Also overwrite the answers that exist
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let packages = session.problems()?;
        let engine = session.engine(&packages, [])?;
        let selection = session.selection();
        let (mut total, mut has_failed) = (0, false);
        for package in &packages {
            let (written, findings) = answers::write(&engine, package, &selection, self.force)?;
            for file in &written {
                let path = file.path.display();
                let change = if file.has_changed { " (the answer changed)" } else { "" };
                output::line(&format!("wrote {path}{change}"))?;
                if file.has_changed && file.is_sample {
                    output::warn(&format!(
                        "{path} is a sample's answer, and it changed. If the old one was right, the reference is wrong"
                    ));
                }
            }
            output::findings(&findings);
            total += written.len();
            has_failed |= findings.iter().any(Finding::is_error);
        }
        output::print(&format!("{} written\n", count(total, "answer")))?;
        Ok(Exit::error_if(has_failed))
    }
}
