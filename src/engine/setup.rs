//! Starts an engine for some problems.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, RwLock};

use encoding_rs::Encoding;

use super::{DEFAULT_OUTPUT_LIMIT, Engine, Overrides};
use crate::base::cancel::Cancel;
use crate::compile::Builder;
use crate::compile::cache::Cache;
use crate::language::config::Config;
use crate::problem::Package;
use crate::sandbox::{Exposure, Level, Limits, Sandbox, Shortfall};

pub struct Setup<'a> {
    /// The `judge` executable, which serves as the supervisor.
    pub binary: &'a Path,
    pub config: Config,
    pub encoding: &'static Encoding,
    /// `None` asks for the best there is.
    pub level: Option<Level>,
    /// Results carry their source text, for a report that shows it.
    pub keeps_sources: bool,
    pub workers: usize,
    pub cancel: Cancel,
}

impl Setup<'_> {
    /// An engine whose programs can see neither `problems` nor `private`, such as each other.
    pub fn start<'p>(
        self,
        problems: &[Arc<Package>],
        private: impl IntoIterator<Item = &'p Path>,
    ) -> io::Result<Engine> {
        let cache = Cache::open(self.config.cache_limit.0)?;
        let mut exposure = Exposure::default();
        exposure.readable.clone_from(&self.config.readable);
        exposure.builds = Some(cache.root().into());
        exposure.hide(cache.root());
        dirs::home_dir().iter().for_each(|home| exposure.hide(home));
        private.into_iter().for_each(|path| exposure.hide(path));
        for problem in problems {
            let frameworks = problem.unit_tests.files.iter().map(|file| &file.framework);
            let installed = frameworks.filter_map(|it| self.config.frameworks.get(it));
            exposure.readable.extend(installed.flat_map(|it| &it.paths).cloned());
            exposure.hide(&problem.root);
            exposure.hide(&problem.origin);
            exposure.hide_files(problem.secret_files());
        }
        let sandbox = Sandbox::new(self.binary, self.level, exposure, self.workers, self.cancel)?;
        Ok(Engine {
            tools: Mutex::default(),
            journals: Mutex::default(),
            forgets_checks: false.into(),
            builder: Builder::new(sandbox, self.config, cache, self.encoding),
            workers: self.workers.max(1),
            keeps_sources: self.keeps_sources,
            machine: RwLock::new(()),
        })
    }
}

impl Engine {
    /// The host's limits that are too low for the most demanding of `problems`.
    pub fn shortfalls(&self, problems: &[Arc<Package>], flags: Overrides) -> Vec<Shortfall> {
        let config = &self.builder.config;
        let times = problems.iter().map(|it| it.limits.time.unwrap_or(config.time_limit.0));
        let sizes = problems.iter().map(|it| it.limits.memory.unwrap_or(config.memory_limit.0));
        let outputs = problems.iter().filter_map(|it| it.limits.output);
        let cpu = flags.time_limit.or(times.max()).unwrap_or(config.time_limit.0);
        self.builder.sandbox.shortfalls(&Limits {
            cpu,
            wall: cpu,
            memory: flags.memory_limit.or(sizes.max()).unwrap_or(config.memory_limit.0),
            output: flags.output_limit.or(outputs.max()).unwrap_or_default(),
            disk: DEFAULT_OUTPUT_LIMIT,
            processes: config.process_limit,
        })
    }
}
