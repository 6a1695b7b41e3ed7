//! The progress bar, which shows only when stderr is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use crate::class::slurm::Watcher;
use crate::engine::{Job, Observer};
use crate::report::inert;

const REDRAW: Duration = Duration::from_millis(100);

/// It clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Counts tests.
    pub fn new() -> Self {
        Self::with_template(
            "{spinner:.cyan} {bar:24.cyan/dim} {pos}/{len} tests, {eta} left  {wide_msg:.dim}",
        )
    }

    pub fn with_template(template: &str) -> Self {
        let bar = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            bar.set_style(style.progress_chars("━╸─"));
            bar.enable_steady_tick(REDRAW);
        }
        Self(bar)
    }

    pub fn say(&self, message: &str) {
        self.0.set_message(inert::line(message));
    }
}

impl Observer for Progress {
    fn tests_planned(&self, count: usize) {
        self.0.inc_length(count as u64);
    }

    fn job_started(&self, job: &Job) {
        self.say(&job.name);
    }

    fn tests_done(&self, count: usize) {
        self.0.inc(count as u64);
    }
}

impl Watcher for Progress {
    fn state(&self, text: &str) {
        self.say(text);
    }

    fn event(&self, text: &str) {
        self.0.suspend(|| output::note(text));
    }
}
