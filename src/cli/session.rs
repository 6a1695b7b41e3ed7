//! What every judging command does first: read the settings, find the problems, start the engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use encoding_rs::Encoding;

use super::{Flags, interrupt, output};
use crate::base::cancel::Cancel;
use crate::engine::{Engine, Selection, Setup};
use crate::language::config::Config;
use crate::problem::{Package, StandIns};
use crate::report::Format;
use crate::sandbox::Level;
use crate::workflow::matching::Search;

#[derive(Clone)]
pub struct Session<'a> {
    pub flags: &'a Flags,
    pub config: Config,
    pub encoding: &'static Encoding,
    pub cancel: Cancel,
    pub stand_ins: StandIns,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a Flags) -> anyhow::Result<Self> {
        let config = Config::load(flags.config_file().as_deref())?;
        flags.comparison().rule()?;
        let encoding = config.encoding(flags.encoding.as_deref()).map_err(anyhow::Error::msg)?;
        let cancel = interrupt::on_signal()?;
        Ok(Self { flags, config, encoding, cancel, stand_ins: StandIns::default() })
    }

    pub fn search(&self) -> Search<'_> {
        Search {
            named: &self.flags.problems,
            encoding: self.encoding,
            stand_ins: &self.stand_ins,
            note: &output::note,
        }
    }

    pub fn problems(&self) -> anyhow::Result<Vec<Arc<Package>>> {
        self.search().problems_or(Path::new("."))
    }

    /// With their unit tests listed, for a command that judges nothing.
    pub fn whole_problems(&self) -> anyhow::Result<Vec<Arc<Package>>> {
        let problems = self.problems()?;
        if !problems.iter().any(|problem| problem.unit_tests.await_listing()) {
            return Ok(problems);
        }
        let engine = self.engine(&problems, [])?;
        Ok(problems.iter().map(|it| engine.with_unit_tests(it)).collect::<Result<_, _>>()?)
    }

    /// What the flags ask of each problem.
    pub fn selection(&self) -> Selection {
        let (tests, overrides) = (self.flags.test.clone(), self.flags.overrides());
        Selection { tests, overrides, ..Selection::default() }
    }

    /// An engine whose programs can see neither `problems` nor `private`, such as each other.
    pub fn engine<'p>(
        &self,
        problems: &[Arc<Package>],
        private: impl IntoIterator<Item = &'p Path>,
    ) -> anyhow::Result<Engine> {
        let engine = self.unconfirmed_engine(problems, private)?;
        self.confirm(&engine)?;
        Ok(engine)
    }

    /// Saves a few milliseconds by letting the first run's slot probe the host. Call
    /// [`Self::confirm`] before trusting its results.
    pub fn unconfirmed_engine<'p>(
        &self,
        problems: &[Arc<Package>],
        private: impl IntoIterator<Item = &'p Path>,
    ) -> anyhow::Result<Engine> {
        crate::sandbox::lift_open_file_limit();
        let mut formats =
            self.flags.report.iter().map(|(format, _)| *format).chain([self.flags.format]);
        let setup = Setup {
            binary: &own_binary()?,
            config: self.config.clone(),
            encoding: self.encoding,
            level: self.flags.level(),
            keeps_sources: formats.any(|format| format == Format::Html),
            workers: self.flags.workers(),
            cancel: self.cancel.clone(),
        };
        let engine = setup.start(problems, private)?;
        // With no problems it is `doctor`, which lists these itself.
        let shortfalls = engine.shortfalls(problems, self.flags.overrides());
        for shortfall in shortfalls.iter().filter(|_| !problems.is_empty()) {
            let remedy = shortfall.remedy();
            output::warn(&format!("{shortfall}. A run that fails on that gets JE; {remedy}"));
        }
        Ok(engine)
    }

    pub fn confirm(&self, engine: &Engine) -> anyhow::Result<()> {
        if engine.confirm_level()? == Level::None && self.flags.level().is_none() {
            output::note(
                "this host offers no isolation, so programs run with limits only; see `judge doctor`",
            );
        }
        Ok(())
    }
}

pub fn own_binary() -> anyhow::Result<PathBuf> {
    std::env::current_exe().context("cannot find the judge's own executable")
}
