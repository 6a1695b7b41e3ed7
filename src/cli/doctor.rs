//! `judge doctor`

use serde_json::json;

use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::message::Message;
use crate::engine::Engine;
use crate::report::Format;
use crate::report::terminal::failure;
use crate::report::terminal::grid::Align::{Left, Name};
use crate::report::terminal::grid::{Cell, Grid};
use crate::report::terminal::style::{BOLD, DIM, GREEN, RED, YELLOW, paint, paragraph};
use crate::sandbox::{Level, Shortfall};
use crate::workflow::doctor::{Checkup, Health, check_languages};

/// Show what this host can enforce, and try a small program in every language
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge doctor
  judge doctor --sandbox basic")]
#[command(args = flags::of(&[&["config", "jobs", "sandbox"]]), arg = flags::table_or_json())]
pub struct Args {}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let engine = session.engine(&[], [])?;
        let checkups = check_languages(&engine, &session.config, &Progress::new())?;
        let shortfalls = engine.shortfalls(&[], flags.overrides());
        if flags.format == Format::Json {
            let low_limits = shortfalls.iter().map(|it| {
                let Shortfall { limit, allowed, needed } = it;
                json!({ "limit": limit, "allowed": allowed, "needed": needed, "remedy": it.remedy() })
            });
            let passed_over = engine
                .levels_passed_over()
                .iter()
                .map(|(level, cause)| json!({ "level": level, "cause": cause }));
            output::print_json(&json!({
                "sandbox": engine.level(),
                "passed_over": passed_over.collect::<Vec<_>>(),
                "low_limits": low_limits.collect::<Vec<_>>(),
                "cache": engine.cache_folder().display().to_string(),
                "languages": checkups,
            }))?;
        } else {
            output::print(&draw(&engine, &shortfalls, &checkups, flags.level().is_some()))?;
        }
        Ok(Exit::error_if(checkups.iter().any(|it| it.status == Health::Broken)))
    }
}

fn draw(
    engine: &Engine,
    shortfalls: &[Shortfall],
    checkups: &[Checkup],
    was_chosen: bool,
) -> String {
    let (mut out, width) = (String::new(), output::width());
    let made_of = match engine.level() {
        Level::Full => "namespaces, a read-only root, seccomp and limits",
        Level::Basic => "Landlock, seccomp and limits",
        Level::None => "limits only, so judge nothing that you would not run yourself",
    };
    let why = if was_chosen { "as asked" } else { "the best that works here" };
    let mut say = |lead, text: &str| paragraph(&mut out, lead, text, width);
    say((BOLD, "Sandbox  "), &format!("{}, {why}: {made_of}", engine.level()));
    for (level, cause) in engine.levels_passed_over() {
        say((DIM, "         "), &format!("{level} is unavailable: {cause}"));
    }
    if shortfalls.is_empty() {
        say((BOLD, "Limits   "), "the host's own limits leave runs enough room");
    }
    for shortfall in shortfalls {
        say((YELLOW.bold(), "Limits   "), &format!("{shortfall}; {}", shortfall.remedy()));
    }
    say((BOLD, "Cache    "), &engine.cache_folder().display().to_string());
    out.push('\n');
    let mut grid =
        Grid::new([("Language", Left), ("Id", Left), ("Status", Left), ("Program", Name)]);
    for checkup in checkups {
        let (status, detail) = match checkup.status {
            Health::Ok => (Cell::styled(GREEN, "✓ ok"), checkup.detail.as_str()),
            Health::NotInstalled => (Cell::styled(DIM, "· not installed"), checkup.detail.as_str()),
            Health::Untested => (Cell::plain("? no sample"), checkup.detail.as_str()),
            Health::Broken => (Cell::styled(RED, "✗ broken"), ""),
        };
        grid.row([
            Cell::plain(&checkup.name),
            Cell::plain(&checkup.id),
            status,
            Cell::styled(DIM, detail),
        ]);
    }
    grid.draw(&mut out, width);
    for checkup in checkups.iter().filter(|checkup| checkup.status == Health::Broken) {
        out += &format!("\n{}\n", paint(RED, &crate::report::inert::line(&checkup.name)));
        failure::reason(
            &mut out,
            &Message::of_record(&checkup.detail, &checkup.hints),
            false,
            width,
        );
    }
    out
}
