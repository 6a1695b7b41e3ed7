//! `judge similar`

use std::path::PathBuf;

use serde::Serialize;

use super::class::BackgroundFlags;
use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::text;
use crate::class::intake::Pattern;
use crate::class::similar::Listing;
use crate::class::{self, Opening, Rules};
use crate::record::{FORMAT, Similarity};
use crate::report::{self, Format};

/// Rank pairs of students by the likeness of their sources
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge similar submissions.zip
  judge similar submissions.zip -p problems --starter handout --earlier 2025.zip
  judge similar handed-in --top 0 --format csv > pairs.csv")]
#[command(args = flags::of(&[flags::SEARCH]))]
#[command(arg = flags::format(|it| matches!(it, Format::Table | Format::Json | Format::Csv)))]
pub struct Args {
    /// A download or a folder, as for `judge grade`
    #[arg(value_name = "CLASS")]
    class: PathBuf,
    /// The most pairs to list for each problem; 0 for all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    #[command(flatten)]
    background: BackgroundFlags,
    /// How files or folders are named, with {student}, {problem}, {name}, {attempt}, {ext} and *
    #[arg(long, value_name = "PATTERN")]
    pattern: Option<Pattern>,
    /// The class's roster, for its ids and teams
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    command: &'a str,
    similarity: &'a [Similarity],
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let opened = class::open(&Opening {
            guesses_problems: true,
            pattern: self.pattern.as_ref(),
            roster: self.roster.as_deref(),
            similar: Some(Listing {
                most_pairs: Some(self.top).filter(|&top| top > 0),
                covers_clusters: false,
                explains: flags.format != Format::Csv,
            }),
            starter: &self.background.starter,
            earlier_classes: &self.background.earlier,
            ..session.opening(&self.class, Rules::None)
        })?;
        if !opened.strays.is_empty() {
            output::warn(&format!(
                "{} could not be given to a student; describe the names with --pattern",
                text::list(&opened.strays)
            ));
        }
        let found = &opened.class.similarity;
        match flags.format {
            Format::Json => output::stream(|out| {
                let document = Document { format: FORMAT, command: "similar", similarity: found };
                serde_json::to_writer_pretty(&mut *out, &document)?;
                writeln!(out)
            })?,
            Format::Csv => output::stream(|out| report::similar::write_csv(found, out))?,
            _ => {
                let students = Vec::from_iter(&opened.class.students);
                output::print(&report::similar::draw(found, &students, output::width()))?;
            }
        }
        for Similarity { problem, not_compared, .. } in
            found.iter().filter(|it| !it.not_compared.is_empty())
        {
            output::warn(&format!(
                "{problem}: no source of {} could be compared; `judge grade --dry-run` says why",
                text::list(not_compared)
            ));
        }
        Ok(Exit::Success)
    }
}
