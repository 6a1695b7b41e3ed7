//! Turns problem folders and submissions into verdicts, sandboxed and without root.
//!
//! This is the library behind the `judge` command. It needs that command's executable, which it
//! starts to supervise each run.
//!
//! ```no_run
//! use judge::{Judge, Problem, Verdict};
//!
//! let problems = Problem::discover("problems/boj-1981")?;
//! let outcome = Judge::new("/usr/local/bin/judge").run(&problems[0], "my_1981.cpp")?;
//! if outcome.verdict() != Some(Verdict::Ac) {
//!     println!("{}", outcome.message());
//! }
//! # Ok::<(), judge::Error>(())
//! ```

mod api;
mod base;
mod class;
#[doc(hidden)]
pub mod cli;
mod compare;
mod compile;
mod engine;
mod inputs;
mod language;
mod problem;
mod record;
mod report;
mod review;
mod sandbox;
mod workflow;

pub use api::{Error, Judge, Outcome, Problem, TestOutcome};
pub use base::verdict::Verdict;

/// Property tests try the same cases every time, and leave no files behind.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1981), failure_persistence: None, ..Config::default() }
}
