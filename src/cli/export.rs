//! `judge export`

use std::path::PathBuf;

use serde_json::json;

use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::text::count;
use crate::base::units::decimal;
use crate::record::FORMAT;
use crate::report::{Format, inert};
use crate::workflow::export::{self, Options, Spec, Summary};

/// Pack a problem as an ICPC package, for DOMjudge and Kattis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge export -p problems/sum --out sum.zip
  judge export --spec 2025-09 --out sum.zip")]
#[command(args = flags::running(&[flags::COMPARISON]), arg = flags::table_or_json())]
pub struct Args {
    /// The zip file to write
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// The version of the format
    #[arg(long, value_name = "VERSION", default_value = "legacy", ignore_case = true)]
    spec: Spec,
    /// Replace the file even if it is no earlier export
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        export::check_destination(&self.out, self.force)?;
        let session = Session::new(flags)?;
        let package = export::only_problem(session.problems()?)?;
        let engine = session.engine(std::slice::from_ref(&package), [])?;
        let (config, selection) = (&session.config, session.selection());
        let options = Options {
            out: &self.out,
            spec: self.spec,
            config,
            encoding: session.encoding,
            selection,
        };
        let mut findings = Vec::new();
        let written = export::write(&engine, &package, &options, &Progress::new(), &mut findings);
        output::findings(&findings);
        let summary = written?;
        summary.notes.iter().for_each(|note| output::note(note));
        let path = self.out.display().to_string();
        if flags.format == Format::Json {
            let mut export = serde_json::to_value(&summary)?;
            export["path"] = path.into();
            output::print_json(
                &json!({ "format": FORMAT, "export": export, "findings": findings }),
            )?;
        } else {
            output::print(&format!("{}wrote {}\n", describe(&summary), inert::line(&path)))?;
        }
        Ok(Exit::Success)
    }
}

fn describe(summary: &Summary) -> String {
    let is_sample = |paths: &[String]| paths.iter().any(|it| it.starts_with("data/sample/"));
    let samples = summary.tests.iter().filter(|it| is_sample(&it.paths)).count();
    let kind =
        summary.max_score.map_or("pass-fail".into(), |it| format!("out of {}", decimal(it, 6)));
    let (tests, samples) = (count(summary.tests.len(), "test"), count(samples, "sample"));
    let heading = format!("{}: {kind}, {tests} ({samples})", summary.problem);
    let solutions = summary.solutions.iter().flat_map(|it| &it.paths).map(|it| format!("  {it}\n"));
    format!("{}\n{}", inert::line(&heading), solutions.collect::<String>())
}
