//! Starts an engine for some problems.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, RwLock};

use encoding_rs::Encoding;

use super::Engine;
use crate::base::cancel::Cancel;
use crate::compile::Builder;
use crate::compile::cache::Cache;
use crate::language::config::Config;
use crate::problem::Package;
use crate::sandbox::{Exposure, Level, Sandbox};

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
