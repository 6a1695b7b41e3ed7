//! `judge doctor`

use std::sync::Arc;

use anyhow::Context;
use serde_json::json;

use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, output};
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job, Selection};
use crate::language::config::{Config, Language};
use crate::problem::{Code, Origin, Package, Source, Test, TestFile};
use crate::report::Format;
use crate::report::terminal::failure;
use crate::report::terminal::grid::Align::{Left, Name};
use crate::report::terminal::grid::{Cell, Grid};
use crate::report::terminal::style::{BOLD, DIM, GREEN, RED, YELLOW, paint, paragraph};
use crate::sandbox::{Level, Shortfall, Staging};

/// Show what this host can enforce, and try a small program in every language
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge doctor
  judge doctor --sandbox basic")]
pub struct Args {}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    NotInstalled,
    /// Installed, but `config.toml` gives it no `sample`.
    Untested,
    Broken,
}

#[derive(serde::Serialize)]
struct Checkup {
    id: String,
    name: String,
    status: Health,
    /// Its first program's path, or what is wrong.
    detail: String,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let engine = session.engine(&[], [])?;
        let checkups = check_languages(&engine, &session.config)?;
        let shortfalls = session.shortfalls(&engine, &[]);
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
        Ok(if checkups.iter().any(|it| it.status == Health::Broken) {
            Exit::Error
        } else {
            Exit::Success
        })
    }
}

/// Judges each language's sample on a problem whose answer is `ok`.
fn check_languages(engine: &Engine, config: &Config) -> anyhow::Result<Vec<Checkup>> {
    let folder = Staging::new()?;
    let answer = folder.path().join("answer");
    std::fs::write(&answer, "ok\n")?;
    let input = TestFile { origin: Origin::Absent, ..TestFile::default() };
    let test =
        Test { name: "sample".into(), input, answer: TestFile::on_disk(answer), ..Test::default() };
    let package = Arc::new(Package { tests: vec![test], ..Package::default() });
    let problem = engine
        .prepare(&package, &Selection::default(), &())?
        .ready
        .context("cannot prepare a test")?;

    let (mut checkups, mut jobs, mut tried) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (id, language)) in config.languages.iter().enumerate() {
        let (status, detail) = find_programs(engine, language);
        if let Some(sample) = language.sample.as_ref().filter(|_| status == Health::Untested) {
            let path = folder.path().join(format!("sample{index}"));
            std::fs::write(&path, sample)?;
            let code = Code { path, language: Some(id.clone()), ..Code::default() };
            jobs.push(Job {
                name: language.name.clone(),
                ..Job::trusted(&problem, Source::Code(code))
            });
            tried.push(index);
        }
        checkups.push(Checkup { id: id.clone(), name: language.name.clone(), status, detail });
    }
    let progress = Progress::new();
    for (index, judged) in tried.into_iter().zip(engine.judge(&jobs, &progress)?) {
        let checkup = &mut checkups[index];
        checkup.status = Health::Ok;
        if judged.result.verdict != Some(Verdict::Ac) {
            let evidence = judged.result.deciding_test().and_then(|test| test.evidence.as_ref());
            let stderr = evidence.map_or("", |evidence| &evidence.stderr);
            (checkup.status, checkup.detail) =
                (Health::Broken, format!("{stderr}\n{}", judged.result.message).trim().to_owned());
        }
    }
    Ok(checkups)
}

fn find_programs(engine: &Engine, language: &Language) -> (Health, String) {
    let mut first = None;
    for name in language.programs() {
        match engine.toolchains().find(name) {
            Ok(tool) => drop(first.get_or_insert(tool.path.display().to_string())),
            Err(_) => return (Health::NotInstalled, format!("needs {name}")),
        }
    }
    (Health::Untested, first.unwrap_or_default())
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
    paragraph(
        &mut out,
        (BOLD, "Sandbox  "),
        &format!("{}, {why}: {made_of}", engine.level()),
        width,
    );
    for (level, cause) in engine.levels_passed_over() {
        paragraph(&mut out, (DIM, "         "), &format!("{level} is unavailable: {cause}"), width);
    }
    if shortfalls.is_empty() {
        paragraph(
            &mut out,
            (BOLD, "Limits   "),
            "the host's own limits leave runs enough room",
            width,
        );
    }
    for shortfall in shortfalls {
        let warning = format!("{shortfall}; {}", shortfall.remedy());
        paragraph(&mut out, (YELLOW.bold(), "Limits   "), &warning, width);
    }
    paragraph(&mut out, (BOLD, "Cache    "), &engine.cache_folder().display().to_string(), width);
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
        failure::reason(&mut out, &checkup.detail, false, width);
    }
    out
}
