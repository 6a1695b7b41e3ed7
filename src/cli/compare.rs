//! `judge compare`

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Exit, Flags, flags, output};
use crate::base::verdict::Verdict;
use crate::compare::{self, Dialogue, Rule, Stated};
use crate::problem::Data;
use crate::report::Format;
use crate::report::terminal::{failure, style};

/// Compare two files as a test's output is compared
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge compare 01.out mine.txt --tolerance 1e-6
  judge compare 01.out mine.txt --compare contains --ignore-case
  ./sol < 01.in | judge compare 01.out -
  judge compare 01.ans mine.txt --icpc='case_sensitive float_tolerance 1e-6'")]
#[command(args = flags::of(&[flags::COMPARISON]), arg = flags::table_or_json())]
pub struct Args {
    expected: PathBuf,
    /// A file, or - for stdin
    actual: PathBuf,
    /// Act as the ICPC default validator, with these flags
    #[arg(long, value_name = "FLAGS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    icpc: Option<String>,
    /// The input behind ACTUAL, which it may restate under numbers and contains
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        ensure!(
            [&self.expected, &self.actual].iter().any(|path| *path != Path::new("-")),
            "only one of the two files can be stdin"
        );
        let rule = match &self.icpc {
            Some(words) => {
                ensure!(
                    flags.comparison() == Stated::default(),
                    "--icpc takes the place of --compare, --tolerance and --ignore-case"
                );
                Rule::icpc(&words.split_whitespace().map(str::to_owned).collect::<Vec<_>>())?
            }
            None => flags.comparison().rule()?,
        };
        let mut input = Vec::new();
        if let Some(path) = &self.input {
            Data::File { path, binary: false }.copy_to(&mut input)?;
        }
        let dialogue = Dialogue { input: &input, ..Dialogue::default() };
        let difference = compare::compare_in(
            &rule,
            &mut open(&self.expected)?,
            &mut open(&self.actual)?,
            dialogue,
        )
        .with_context(|| format!("cannot compare with {}", self.expected.display()))?;
        let verdict = difference
            .as_ref()
            .map_or(Verdict::Ac, |it| if it.layout_only { Verdict::Pe } else { Verdict::Wa });
        let message =
            difference.as_ref().map(|it| it.explanation().to_string()).unwrap_or_default();
        if flags.format == Format::Json {
            let (line, column) = difference.as_ref().map(|it| (it.line, it.column)).unzip();
            output::print_json(
                &serde_json::json!({ "verdict": verdict, "message": message, "line": line, "column": column }),
            )?;
        } else {
            let mut out = format!("{} {}\n", style::verdict(verdict).text(), verdict.meaning());
            if let Some(difference) = &difference {
                failure::reason(&mut out, &difference.explanation(), true, output::width());
                failure::difference(
                    &mut out,
                    &difference.expected,
                    &difference.actual,
                    output::width(),
                );
            }
            output::print(&out)?;
        }
        Ok(Exit::of_verdict(verdict))
    }
}

/// Explaining a difference takes a second pass, so a pipe is copied to a file first.
fn open(path: &Path) -> anyhow::Result<File> {
    let attempt = || {
        let mut file =
            File::open(if path == Path::new("-") { Path::new("/dev/stdin") } else { path })?;
        if file.metadata()?.is_file() {
            return Ok(file);
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut file, &mut copy).map(|_| copy)
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}
