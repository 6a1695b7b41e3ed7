//! Keeps slots warm, at the level that works.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::probe::{self, Findings};
use super::rlimits::Inherited;
use super::slot::Supervisor;
use super::view::Plan;
use super::{Cancel, Error, Exposure, Level, Limits, Shortfall, Slot, View, os, staging};
use crate::base::parallel::lock;

/// A worker turns between a compiler, a submission, a checker and, under stress, a generator, a
/// validator and a trusted program.
const WARM_SLOTS_PER_WORKER: usize = 6;
/// The process limit leaves room for a thread on each of this many cores.
const CORES_WITHIN_PROCESS_LIMIT: u32 = 16;
/// A pool of threads and a pool of processes, or two libraries, may each size themselves by cores.
const TASKS_PER_FURTHER_CORE: u32 = 2;

pub struct Sandbox {
    pub(super) wanted: Option<Level>,
    pub(super) cancel: Cancel,
    pub(super) has_spare_core: bool,
    /// When every run is ended, as if it had been cancelled.
    deadline: Mutex<Option<Instant>>,
    binary: PathBuf,
    exposure: Exposure,
    common: Plan,
    findings: OnceLock<Findings>,
    inherited: Inherited,
    /// Added to each run's process limit on a host with many cores.
    extra_processes: u32,
    capacity: usize,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// Least recently used first.
    idle: Vec<Supervisor>,
    /// Told to exit. The kernel takes a while over their namespaces, so nobody waits for them.
    leaving: Vec<Child>,
    /// Programs that got a signal from an unknown sender, and are traced from then on.
    suspects: Vec<View>,
}

impl Sandbox {
    /// With no level `wanted`, the best that works is used. The host is probed when the first slot
    /// or the level is asked for. `binary` is the `judge` executable.
    pub fn new(
        binary: &Path,
        wanted: Option<Level>,
        mut exposure: Exposure,
        workers: usize,
        cancel: Cancel,
    ) -> io::Result<Self> {
        exposure.hide(&std::env::temp_dir());
        // `judge solve` knows some problems' answers. The judge's own programs are granted it by name.
        let installed = which::which_all(env!("CARGO_PKG_NAME")).into_iter().flatten();
        installed.chain([binary.to_path_buf()]).for_each(|copy| exposure.hide(&copy));
        staging::sweep_once();
        let further_cores = os::cores().saturating_sub(CORES_WITHIN_PROCESS_LIMIT);
        Ok(Self {
            wanted,
            cancel,
            has_spare_core: std::thread::available_parallelism().is_ok_and(|it| it.get() > workers),
            deadline: Mutex::default(),
            binary: std::path::absolute(binary)?,
            common: exposure.common_grants(),
            exposure,
            findings: OnceLock::new(),
            inherited: Inherited::read(workers),
            extra_processes: further_cores * TASKS_PER_FURTHER_CORE,
            capacity: workers * WARM_SLOTS_PER_WORKER,
            pool: Mutex::default(),
        })
    }

    pub(super) fn best_level(&self) -> Level {
        self.wanted.unwrap_or(Level::Full)
    }

    fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| probe::probe(self, &self.view([], []), None))
    }

    /// Fails if the host cannot give the wanted level, in which case no slot can be had either.
    pub fn confirm(&self) -> Result<Level, Error> {
        self.findings().usable_level()
    }

    pub fn level(&self) -> Level {
        self.findings().level
    }

    /// The better levels that did not work here, and why.
    pub fn passed_over(&self) -> &[(Level, String)] {
        &self.findings().passed_over
    }

    pub(super) fn is_probed(&self) -> bool {
        self.findings.get().is_some()
    }

    /// The limits that a run with `limits` really gets.
    pub(super) fn widened(&self, limits: Limits) -> Limits {
        Limits { processes: limits.processes.saturating_add(self.extra_processes), ..limits }
    }

    /// The host's limits that are lower than a run with `limits` may need.
    pub fn shortfalls(&self, limits: &Limits) -> Vec<Shortfall> {
        self.inherited.shortfalls(limits)
    }

    pub fn binary(&self) -> &Path {
        &self.binary
    }

    pub fn exposure(&self) -> &Exposure {
        &self.exposure
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// Gives the one that it replaces. A run that has already started keeps the old one.
    pub fn set_deadline(&self, deadline: Option<Instant>) -> Option<Instant> {
        std::mem::replace(&mut lock(&self.deadline), deadline)
    }

    pub fn time_left(&self) -> Option<Duration> {
        lock(&self.deadline).map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether work has been cancelled, or is past its deadline.
    pub fn is_stopped(&self) -> bool {
        self.cancel.is_cancelled() || self.time_left().is_some_and(|left| left.is_zero())
    }

    /// The system's files, `toolchains` and `files`, less whatever is hidden below them.
    pub fn view<'a>(
        &self,
        toolchains: impl IntoIterator<Item = &'a Path>,
        files: impl IntoIterator<Item = &'a Path>,
    ) -> View {
        let mut plan = self.common.clone();
        toolchains.into_iter().for_each(|path| plan.grant(path, &self.exposure));
        files.into_iter().for_each(|path| plan.grant_files(path, &self.exposure));
        plan.finish()
    }

    /// A slot with an empty scratch folder. Dropping it gives it back.
    pub fn slot(&self, view: &View) -> Result<Slot<'_>, Error> {
        if self.is_stopped() {
            return Err(Error::Interrupted);
        }
        // Workers that arrive before the probe's end each start a supervisor on the likely level, so
        // that probing costs them no more than the trial run.
        let is_early = !self.is_probed();
        let mut early = is_early.then(|| Supervisor::start(self, self.best_level(), view));
        let level =
            self.findings.get_or_init(|| probe::probe(self, view, early.take())).usable_level()?;
        if level == Level::Basic {
            os::blank_command_line();
        }
        match early {
            Some(started) if level == self.best_level() => return Ok(Slot::new(self, started?)),
            Some(Ok(too_strong)) => self.pool().leaving.push(too_strong.dismiss()),
            Some(Err(_)) | None => {}
        }
        let warm = {
            let idle = &mut self.pool().idle;
            idle.iter().rposition(|supervisor| supervisor.view == *view).map(|at| idle.remove(at))
        };
        let supervisor = match warm {
            Some(supervisor) => supervisor,
            None => Supervisor::start(self, level, view)?,
        };
        Ok(Slot::new(self, supervisor))
    }

    /// Lets go of the slots of a program that will not run again, and so of its files.
    pub fn retire(&self, view: &View) {
        let Pool { idle, leaving, .. } = &mut *self.pool();
        leaving.extend(idle.extract_if(.., |idle| idle.view == *view).map(Supervisor::dismiss));
        leaving.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
    }

    pub(super) fn suspect(&self, view: &View) {
        self.pool().suspects.push(view.clone());
    }

    pub(super) fn suspects(&self, view: &View) -> bool {
        self.pool().suspects.contains(view)
    }

    /// Whatever killed one supervisor may have killed the idle ones too.
    pub(super) fn drop_dead_supervisors(&self) {
        self.pool().idle.retain_mut(Supervisor::is_alive);
    }

    pub(super) fn let_go(&self, supervisor: Supervisor) {
        let leaving = &mut self.pool().leaving;
        leaving.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
        leaving.push(supervisor.dismiss());
    }

    pub(super) fn take_back(&self, supervisor: Supervisor) {
        let Pool { idle, leaving, .. } = &mut *self.pool();
        idle.push(supervisor);
        if idle.len() > self.capacity {
            leaving.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
            leaving.push(idle.remove(0).dismiss());
        }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        lock(&self.pool)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let Pool { idle, leaving, .. } = &mut *self.pool();
        leaving.extend(idle.drain(..).map(Supervisor::dismiss));
        for child in leaving {
            let _ = child.wait();
        }
    }
}
