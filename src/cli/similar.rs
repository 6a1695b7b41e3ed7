//! `judge similar`

use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use super::grade::class::{check_config, staging_folder};
use super::grade::problems::{search_folders, teachers_problems};
use super::session::Session;
use super::{Exit, Flags, output};
use crate::base::text;
use crate::class::intake::{self, Pattern, Request, Work};
use crate::class::roster::Roster;
use crate::class::similar::{self, Background, Listing};
use crate::record::{FORMAT, Similarity};
use crate::report::{self, Format};

/// Rank pairs of students by the likeness of their sources
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge similar submissions.zip
  judge similar submissions.zip -p problems --starter handout --earlier 2025.zip
  judge similar handed-in --top 0 --format csv > pairs.csv")]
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

#[derive(clap::Args)]
pub struct BackgroundFlags {
    /// Code that students were given, which makes no programs similar: a file, folder or zip; repeatable
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// An earlier year's class, to look for similar programs in as well; repeatable
    #[arg(long, value_name = "CLASS")]
    earlier: Vec<PathBuf>,
}

impl BackgroundFlags {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.starter.iter().chain(&self.earlier)
    }

    pub fn read(&self, request: &Request) -> anyhow::Result<Background> {
        Background::read(&self.starter, &self.earlier, request)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    command: &'a str,
    similarity: &'a [Similarity],
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let (work, found) = self.compare(&Session::new(flags)?)?;
        match flags.format {
            Format::Json => output::stream(|out| {
                let document = Document { format: FORMAT, command: "similar", similarity: &found };
                serde_json::to_writer_pretty(&mut *out, &document)?;
                writeln!(out)
            })?,
            Format::Csv => output::stream(|out| report::similar::write_csv(&found, out))?,
            _ => {
                let students = Vec::from_iter(work.iter().map(|it| &it.student));
                output::print(&report::similar::draw(&found, &students, output::width()))?;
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

    fn compare(&self, session: &Session) -> anyhow::Result<(Vec<Work>, Vec<Similarity>)> {
        let flags = session.flags;
        let class = (self.class.canonicalize())
            .with_context(|| format!("cannot open the class {}", self.class.display()))?;
        check_config(&class, flags)?;
        let given = if flags.problems.is_empty() {
            Vec::new()
        } else {
            teachers_problems(session, &class)?
        };
        let roster = self
            .roster
            .as_deref()
            .map(|path| Roster::read(path, session.encoding, None))
            .transpose()?;
        let (_temporary, staging) = staging_folder()?;
        let mut excluded = vec![staging.clone()];
        excluded.extend(self.background.paths().chain(&self.roster).chain(&flags.config).cloned());
        excluded.extend(search_folders(flags));
        excluded.extend(given.iter().map(|problem| problem.home().to_owned()));

        let unnamed = [similar::unnamed_problem()];
        let request = Request {
            class: &self.class,
            staging: &staging,
            excluded: &excluded,
            problems: if given.is_empty() { &unnamed } else { &given },
            pattern: self.pattern.as_ref(),
            is_one_student: false,
            roster: roster.as_ref(),
            choose: &|_| Ok(Vec::new()),
            config: &session.config,
            encoding: session.encoding,
            cancel: &session.cancel,
        };
        let mut read = intake::read(&request)?;
        let guessed =
            if given.is_empty() { similar::guess_problems(&read.work) } else { Vec::new() };
        let again = tempfile::tempdir_in(&staging)?;
        let request = if guessed.is_empty() {
            request
        } else {
            let names = text::list(guessed.iter().map(|it| &it.name));
            output::note(&format!(
                "the files' names suggest the problems {names}; name your own with -p"
            ));
            let request = Request { problems: &guessed, staging: again.path(), ..request };
            read = intake::read(&request)?;
            request
        };
        if !read.strays.is_empty() {
            output::warn(&format!(
                "{} could not be given to a student; describe the names with --pattern",
                text::list(&read.strays)
            ));
        }
        read.work.sort_by(|a, b| text::natural_order(&a.student.id, &b.student.id));
        let listing = Listing {
            most_pairs: Some(self.top).filter(|&top| top > 0),
            covers_clusters: false,
            explains: flags.format != Format::Csv,
        };
        let found =
            similar::compare(&read.work, &self.background.read(&request)?, &request, listing)?;
        Ok((read.work, found))
    }
}
