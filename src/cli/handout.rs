//! `judge handout`

use std::path::PathBuf;

use serde_json::json;

use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::text::{self, count};
use crate::record::FORMAT;
use crate::report::{Format, inert};
use crate::workflow::handout::{self, Contents, Lack, Options};

/// Pack what students may have: statements, visible tests, limits and settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge handout --out lab2.zip
  judge handout -p problems/maze --with-checkers --out maze.zip")]
#[command(args = flags::running(&[flags::COMPARISON]), arg = flags::table_or_json())]
pub struct Args {
    /// The zip file to write
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// Also hand out the sources of checkers and interactors, which may give a solution away
    #[arg(long)]
    with_checkers: bool,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        handout::check_destination(&self.out)?;
        let session = Session::new(flags)?;
        let packages = session.problems()?;
        let engine = session.engine(&packages, [])?;
        let options = Options {
            out: &self.out,
            config: flags.config_file(),
            with_checkers: self.with_checkers,
            overrides: flags.overrides(),
        };
        let mut findings = Vec::new();
        let written = handout::write(&engine, &packages, &options, &Progress::new(), &mut findings);
        output::findings(&findings);
        let problems = written?;
        problems.iter().for_each(|problem| self.warn_of_gaps(problem));
        let path = self.out.display().to_string();
        if flags.format == Format::Json {
            let handout = json!({ "path": path, "problems": problems });
            output::print_json(
                &json!({ "format": FORMAT, "handout": handout, "findings": findings }),
            )?;
        } else {
            let listing: String = problems.iter().map(describe).collect();
            output::print(&format!("{listing}wrote {}\n", inert::line(&path)))?;
        }
        Ok(Exit::Success)
    }

    fn warn_of_gaps(&self, problem: &Contents) {
        let warn = |text: &str| output::warn(&format!("{}: {text}", problem.name));
        let remedy = match self.with_checkers {
            true => "problem.toml cannot describe it",
            false => "--with-checkers hands it out",
        };
        for lack in &problem.lacks {
            warn(&match lack {
                Lack::Checker if problem.tests.is_empty() => {
                    format!("the checker is left out, and the kit has no tests; {remedy}")
                }
                Lack::Checker => format!(
                    "the checker is left out, so the kit cannot judge an output that differs from the answer; {remedy}"
                ),
                Lack::Interactor => {
                    format!("the interactor is left out, so the kit has no tests; {remedy}")
                }
                Lack::Graders => {
                    "the package's graders are left out, so the kit has no tests; name them as `graders` in a problem.toml"
                        .into()
                }
                Lack::Answers => {
                    "a hidden answer holds a visible one, as `not prime` holds `prime`, so the kit \
                     cannot judge an output with more words; make a test with the longer answer visible"
                        .into()
                }
            });
        }
        if problem.tests.is_empty() && problem.lacks.is_empty() {
            warn("no test is visible; name some as `visible` in its problem.toml");
        }
    }
}

/// Every file is named, so that a teacher can see that nothing hidden is among them.
fn describe(problem: &Contents) -> String {
    let (shown, all) = (problem.tests.len(), problem.tests.len() + problem.hidden_tests);
    let tests =
        if shown > 0 { format!(" ({})", text::list(&problem.tests)) } else { String::new() };
    let heading = format!("{}: {shown} of {}{tests}", problem.name, count(all, "test"));
    let files = problem.files.iter().map(|file| format!("  {}\n", inert::line(file)));
    format!("{}\n{}", inert::line(&heading), files.collect::<String>())
}
