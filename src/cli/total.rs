//! `judge total`

use std::path::PathBuf;

use anyhow::ensure;

use super::{Exit, Flags, flags, output};
use crate::base::paths;
use crate::class::roster::Roster;
use crate::class::term::{Request, add_up};
use crate::language::config::Config;
use crate::record::{ResultsFolder, UPLOAD_FILE, stored};
use crate::report::{Format, grades, terminal};

const LARGEST_NUMBER: f64 = 1e9;

/// Add up the graded labs of a term into one sheet
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge total lab1/graded lab2/graded lab3/graded --out term
  judge total graded1 graded2 graded3 --weights 1,1,2 --drop-lowest 1 --free-late-days 3
  judge total graded1 graded2 --roster gradebook.csv --grade-column Labs --out term")]
#[command(args = flags::of(&[flags::SETTINGS]))]
#[command(arg = flags::format(|it| matches!(it, Format::Table | Format::Json | Format::Csv)))]
pub struct Args {
    /// The folders that `judge grade --out` wrote, in the order of the term
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// What each lab's points are multiplied by, as in 1,1,2
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = weight)]
    weights: Vec<f64>,
    /// Leave out each student's N lowest labs
    #[arg(long, value_name = "N", default_value_t = 0)]
    drop_lowest: usize,
    /// Forgive each student's first N late days
    #[arg(long, value_name = "N", default_value_t = 0)]
    free_late_days: u32,
    /// A list of ids, or an LMS's grade sheet, to fill in with the totals as upload.csv
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The roster's column for the totals: its title, or its number from 1
    #[arg(long, value_name = "COLUMN", requires = "roster")]
    grade_column: Option<String>,
    /// The maximum to scale the totals to, where the roster states none
    #[arg(long, value_name = "POINTS", requires = "roster", value_parser = maximum)]
    out_of: Option<f64>,
    /// The folder for grades.csv, grades.xlsx and the upload
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn weight(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|it| (0.0..=LARGEST_NUMBER).contains(it));
    number.ok_or("write a number that is not negative, such as 2 or 0.5")
}

fn maximum(text: &str) -> Result<f64, &'static str> {
    weight(text).ok().filter(|&it| it > 0.0).ok_or("write a number above 0")
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        if let Some(out) = &self.out {
            let name = out.display();
            ensure!(
                !out.join(stored::FILE_NAME).exists(),
                "{name} holds the grades of one lab; give --out a folder of its own"
            );
            ensure!(
                self.roster.iter().all(|it| !paths::is_same(it, &out.join(UPLOAD_FILE))),
                "the roster in {name} would be overwritten; pass the file that you downloaded"
            );
        }
        let encoding = || {
            let config = Config::load(flags.config_file().as_deref())?;
            config.encoding(flags.encoding.as_deref()).map_err(anyhow::Error::msg)
        };
        let column = self.grade_column.as_deref();
        let roster = self.roster.as_ref().map(|it| Roster::read(it, encoding()?, column));
        let roster = roster.transpose()?;
        let term = add_up(&Request {
            results: &self.results,
            weights: &self.weights,
            drop_lowest: self.drop_lowest,
            free_late_days: self.free_late_days,
            roster: roster.as_ref(),
            out_of: self.out_of,
            encoding: &encoding,
            remarks: output::REMARKS,
        })?;
        match &self.out {
            Some(out) => grades::term::save(&term, &ResultsFolder::claim(out)?, output::REMARKS)?,
            None if roster.is_some() => output::note("to fill in the roster, add --out"),
            None => {}
        }
        match flags.format {
            Format::Json => output::stream(|out| grades::term::write_json(&term, out))?,
            Format::Csv => output::stream(|out| grades::term::write_csv(&term, out))?,
            _ => output::print(&terminal::term::draw(&term, output::width()))?,
        }
        Ok(Exit::Success)
    }
}
