//! The work to grade: finding whose it is, and keeping it from the programs that run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use super::problems::search_folders;
use crate::base::paths;
use crate::base::text;
use crate::class::Plan;
use crate::class::intake::{self, Pattern, Request};
use crate::class::roster::Roster;
use crate::cli::Flags;
use crate::cli::policy::LoadedPolicy;
use crate::cli::session::Session;
use crate::engine::Engine;
use crate::language::config::Config;
use crate::problem::Package;
use crate::sandbox::Level;
use crate::sandbox::Staging;

pub struct Class<'a> {
    pub path: &'a Path,
    /// All of it is one student's, whatever its files are called.
    pub is_one_student: bool,
    pub pattern: Option<&'a Pattern>,
    pub roster: Option<&'a Roster>,
    pub policy: &'a LoadedPolicy,
    /// The teacher's files and folders, which are no student's work and which no program may see.
    pub own_files: Vec<PathBuf>,
    pub staging: &'a Path,
}

/// A folder for the copies of students' programs, and its real path.
pub fn staging_folder() -> anyhow::Result<(Staging, PathBuf)> {
    let temporary = Staging::new()
        .context("cannot make a temporary folder; set TMPDIR to one that can be written")?;
    let real = temporary.path().canonicalize()?;
    Ok((temporary, real))
}

pub fn check_config(class: &Path, flags: &Flags) -> anyhow::Result<()> {
    if let Some(config) =
        Config::find().filter(|it| flags.config.is_none() && paths::lies_in(it, class))
    {
        let name = config.display();
        bail!("{name} lies among the students' work. If it is yours, pass --config {name}");
    }
    Ok(())
}

impl Class<'_> {
    /// Fails if a decision does not fit the class.
    pub fn plan(&self, session: &Session, problems: &[Arc<Package>]) -> anyhow::Result<Plan> {
        self.plan_then(session, problems, |_, _| Ok(()))
    }

    /// `finish` also gets the request by which the class was read.
    pub fn plan_then(
        &self,
        session: &Session,
        problems: &[Arc<Package>],
        finish: impl FnOnce(&mut Plan, &Request) -> anyhow::Result<()>,
    ) -> anyhow::Result<Plan> {
        let flags = session.flags;
        let mut excluded = vec![self.staging.to_owned()];
        excluded.extend(self.own_files.iter().chain(&flags.config).cloned());
        excluded.extend(flags.report.iter().map(|(_, file)| file.clone()));
        excluded.extend(search_folders(flags));
        excluded.extend(problems.iter().map(|problem| problem.home().to_owned()));
        let names: Vec<_> = problems.iter().map(|problem| problem.name.as_str()).collect();
        let request = Request {
            class: self.path,
            staging: self.staging,
            excluded: &excluded,
            problems,
            pattern: self.pattern,
            is_one_student: self.is_one_student,
            roster: self.roster,
            choose: &|students| self.policy.chosen_files(students, &names),
            config: &session.config,
            encoding: session.encoding,
            cancel: &session.cancel,
        };
        let title = text::file_name(&self.path.canonicalize()?);
        let mut plan = Plan::new(title, intake::read(&request)?, problems);
        finish(&mut plan, &request)?;
        Ok(plan)
    }

    pub fn isolated_engine(
        &self,
        session: &Session,
        problems: &[Arc<Package>],
    ) -> anyhow::Result<Engine> {
        let own_files = self.own_files.iter().map(PathBuf::as_path);
        let engine =
            session.engine(problems, [self.path, self.staging].into_iter().chain(own_files))?;
        ensure!(
            engine.level() != Level::None || session.flags.level() == Some(Level::None),
            "students' programs would run with no isolation, free to read the answers and \
             change your files. See `judge doctor`, or accept that with --sandbox none"
        );
        Ok(engine)
    }
}
