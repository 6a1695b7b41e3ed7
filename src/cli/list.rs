//! `judge list`

use serde_json::json;

use super::session::Session;
use super::{Exit, Flags, flags, output};
use crate::base::finding::Scope;
use crate::base::units::{ByteSize, show_time};
use crate::engine::Resolved;
use crate::problem::{Origin, Package, Test, TestFile};
use crate::record::{FORMAT, Kib, Millis};
use crate::report::Format;
use crate::report::terminal::grid::Align::{Left, Name, Right};
use crate::report::terminal::grid::{Cell, Grid};
use crate::report::terminal::style::{BOLD, DIM, RED};

/// Show the problems and tests that were found
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge list
  judge list -p problems/boj-1981 --tests
  judge list --format json")]
#[command(args = flags::of(&[flags::SEARCH, flags::LIMITS, flags::COMPARISON, flags::FILTER]))]
#[command(arg = flags::table_or_json())]
pub struct Args {
    /// Also list each test and its files, as is done for a single problem
    #[arg(long)]
    tests: bool,
}

struct Summary {
    /// `None` until it is inferred. Both limits are `None` if the package cannot be read.
    time: Option<std::time::Duration>,
    memory: Option<ByteSize>,
    check: String,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let (config, overrides) = (&session.config, flags.overrides());
        let problems: Vec<_> = session
            .whole_problems()?
            .iter()
            .map(|it| Resolved::new(config, it, overrides, &flags.test))
            .collect();
        let findings: Vec<_> = problems.iter().flat_map(|problem| &problem.findings).collect();
        match flags.format {
            Format::Json => {
                let problems: Vec<_> = problems.iter().map(as_json).collect();
                output::print_json(
                    &json!({ "format": FORMAT, "problems": problems, "findings": findings }),
                )?;
            }
            _ => output::print(&self.table(&problems))?,
        }
        output::findings(findings);
        Ok(Exit::error_if(!problems.iter().all(Resolved::is_sound)))
    }

    fn table(&self, all: &[Resolved]) -> String {
        let (mut out, width) = (String::new(), output::width());
        let mut grid = Grid::new([
            ("Problem", Name),
            ("Format", Left),
            ("Tests", Right),
            ("Time", Right),
            ("Memory", Right),
            ("Check", Name),
            ("Reference", Name),
        ]);
        for resolved in all {
            let (problem, Summary { time, memory, check }) =
                (&resolved.package, summarise(resolved));
            let reference = problem.programs.reference.as_ref().map(|source| {
                source.path().map_or_else(|| source.to_string(), crate::base::text::file_name)
            });
            grid.row([
                Cell::styled(if resolved.is_sound() { BOLD } else { RED }, &problem.name),
                Cell::plain(problem.format),
                Cell::plain(resolved.chosen.len().to_string()),
                Cell::plain(
                    memory
                        .map(|_| time.map_or("inferred".to_owned(), show_time))
                        .unwrap_or_default(),
                ),
                Cell::plain(memory.map(|it| it.to_string()).unwrap_or_default()),
                if resolved.is_sound() { Cell::plain(check) } else { Cell::styled(RED, "broken") },
                reference.map_or(Cell::styled(DIM, "none"), Cell::plain),
            ]);
        }
        grid.draw(&mut out, width);
        for resolved in
            all.iter().filter(|it| !it.chosen.is_empty() && (self.tests || all.len() == 1))
        {
            let problem = &resolved.package;
            let mut grid =
                Grid::new([(problem.name.as_str(), Name), ("Input", Name), ("Answer", Name)]);
            for test in chosen_tests(resolved) {
                let [input, answer] =
                    [&test.input, &test.answer].map(|file| describe(problem, file));
                grid.row([&test.name, &input, &answer].map(Cell::plain));
            }
            out.push('\n');
            grid.draw(&mut out, width);
        }
        out
    }
}

fn chosen_tests(resolved: &Resolved) -> impl Iterator<Item = &Test> {
    resolved.chosen.iter().map(|&test| &resolved.package.tests[test])
}

fn summarise(resolved: &Resolved) -> Summary {
    let package = &resolved.package;
    let rule = || chosen_tests(resolved).next().and_then(|test| resolved.rule(test).ok());
    let check = match (&package.checking.interactor, package.checking.checkers.is_empty()) {
        _ if !package.unit_tests.files.is_empty() => "unit tests".to_owned(),
        _ if package.shell_lines().next().is_some() => "shell lines".to_owned(),
        _ if package.has_scorer() => "scorer".to_owned(),
        (Some(_), _) => "interactor".to_owned(),
        (None, true) if chosen_tests(resolved).any(|it| resolved.rule(it).ok() != rule()) => {
            "by test".to_owned()
        }
        (None, false) => "checker".to_owned(),
        (None, true) => rule().map(|rule| rule.to_string()).unwrap_or_default(),
    };
    // A package that was not read to its end may state other limits than the defaults.
    let is_read =
        !package.findings.iter().any(|it| it.is_error() && it.code.scope() >= Scope::Problem);
    Summary {
        time: Some(resolved.limits.time).filter(|_| is_read && !resolved.infers_time_limit),
        memory: Some(resolved.limits.memory).filter(|_| is_read),
        check,
    }
}

fn describe(problem: &Package, file: &TestFile) -> String {
    match file.origin {
        Origin::OnDisk => {
            file.path.strip_prefix(&problem.root).unwrap_or(&file.path).display().to_string()
        }
        Origin::Missing => "(missing)".to_owned(),
        Origin::Absent => "(none)".to_owned(),
        Origin::Unchecked => "(any)".to_owned(),
        Origin::Stated(_) => format!("(in {})", crate::base::text::file_name(&file.path)),
        _ => "(generated)".to_owned(),
    }
}

fn as_json(resolved: &Resolved) -> serde_json::Value {
    let (problem, Summary { time, memory, check }) = (&resolved.package, summarise(resolved));
    let tests = chosen_tests(resolved).map(|test| {
        let [input, answer] = [&test.input, &test.answer]
            .map(|it| (it.origin == Origin::OnDisk).then(|| describe(problem, it)));
        let mut listed =
            json!({ "name": test.name, "input": input, "answer": answer, "visible": test.visible });
        let stated = [
            ("title", json!(test.title)),
            ("points", json!(test.stated_points)),
            ("bonus", json!(test.is_bonus.then_some(true))),
            ("run", json!(test.line.as_ref().map(|it| &it.text))),
        ];
        stated
            .into_iter()
            .filter(|it| !it.1.is_null())
            .for_each(|(key, value)| listed[key] = value);
        listed
    });
    json!({
        "name": problem.name,
        "title": problem.title,
        "path": problem.origin.display().to_string(),
        "format": problem.format,
        "time_limit_ms": time.map(Millis::from),
        "memory_limit_kib": memory.map(Kib::from),
        "check": check,
        "reference": problem.programs.reference.as_ref().map(ToString::to_string),
        "tests": tests.collect::<Vec<_>>(),
    })
}
