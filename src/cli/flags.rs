//! The flags that commands share, and the groups in which a command takes them.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use crate::base::units::{ByteSize, parse_time};
use crate::compare::{Mode, Stated, Tolerance};
use crate::engine::Overrides;
use crate::problem::TestPattern;
use crate::record::Shard;
use crate::report::Format;
use crate::sandbox::Level;

const MOST_JOBS: i64 = 1024;

/// Fields of [`Flags`] that a command obeys together.
pub type Group = &'static [&'static str];

pub const PROBLEMS: Group = &["problems", "encoding", "config"];
pub const ENCODING: Group = &["encoding", "config"];
pub const TEST: Group = &["test"];
pub const TIME: Group = &["time_limit"];
pub const MEMORY: Group = &["memory_limit"];
pub const LIMITS: Group = &["time_limit", "memory_limit", "output_limit"];
pub const COMPARISON: Group = &["compare", "tolerance", "ignore_case"];
pub const PROGRAMS: Group = &["jobs", "sandbox", "config"];
pub const SANDBOX: Group = &["sandbox"];
pub const FAIL_FAST: Group = &["fail_fast"];
pub const SHARD: Group = &["shard"];
/// A table or JSON on stdout.
pub const JSON: Group = &["format"];
/// A record in any format, on stdout or in files.
pub const REPORTS: Group = &["format", "report"];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Flags {
    /// One problem, or any folder above problems; repeatable
    #[arg(short, long, global = true, value_name = "PATH")]
    pub problems: Vec<PathBuf>,
    /// CPU time for each test: 1s, 1.5s, 500ms
    #[arg(short, long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,
    /// Peak memory for each test: 256MB, 1g
    #[arg(short, long, global = true, value_name = "SIZE")]
    pub memory_limit: Option<ByteSize>,
    /// Output for each test [default: 64MB, or twice the answer]
    #[arg(long, global = true, value_name = "SIZE")]
    pub output_limit: Option<ByteSize>,
    /// lines (the default), tokens, exact, unordered, numbers, contains or regex
    #[arg(long, global = true, value_name = "MODE")]
    pub compare: Option<Mode>,
    /// Absolute or relative error to accept in real numbers: 1e-6
    #[arg(long, global = true, value_name = "E")]
    pub tolerance: Option<Tolerance>,
    /// Take capital and small letters for the same
    #[arg(long, global = true)]
    pub ignore_case: bool,
    /// Programs to run at once [default: the number of cores]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    pub jobs: Option<u16>,
    /// Only the tests whose names match; repeatable
    #[arg(long, global = true, value_name = "GLOB")]
    pub test: Vec<TestPattern>,
    /// Skip a submission's tests after its first failure
    #[arg(long, global = true)]
    pub fail_fast: bool,
    /// How strongly to isolate programs [default: auto]
    #[arg(long, global = true, value_name = "LEVEL", ignore_case = true)]
    pub sandbox: Option<SandboxChoice>,
    /// The code page of sources, rosters and names in zip files that are not UTF-8: euc-kr, gbk
    #[arg(long, global = true, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// Settings to use in place of ./config.toml
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Do only part I of N of the work, from 1; `judge report` merges the parts
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// What to print on stdout
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Also write the results to a file; repeatable
    #[arg(long, global = true, value_name = "FORMAT=FILE", value_parser = parse_report)]
    pub report: Vec<(Format, PathBuf)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SandboxChoice {
    Auto,
    Full,
    Basic,
    None,
}

impl Flags {
    pub fn overrides(&self) -> Overrides {
        let Self { time_limit, memory_limit, output_limit, .. } = *self;
        Overrides { time_limit, memory_limit, output_limit, comparison: self.comparison() }
    }

    pub fn comparison(&self) -> Stated {
        Stated {
            mode: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case.then_some(true),
        }
    }

    /// `None` asks for the best there is.
    pub fn level(&self) -> Option<Level> {
        match self.sandbox? {
            SandboxChoice::Auto => None,
            SandboxChoice::Full => Some(Level::Full),
            SandboxChoice::Basic => Some(Level::Basic),
            SandboxChoice::None => Some(Level::None),
        }
    }

    pub fn workers(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let granted =
            || std::env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok().filter(|&cpus| cpus > 0);
        self.jobs.map(usize::from).or_else(granted).unwrap_or_else(cores)
    }
}

fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = (text.split_once('=').filter(|(_, file)| !file.is_empty()))
        .ok_or("write a format and a file, such as json=results.json")?;
    let format = Format::from_str(format, true).map_err(|_| {
        let names = Format::value_variants().iter().filter_map(Format::to_possible_value);
        format!(
            "the formats are {}",
            crate::base::text::list(names.map(|it| it.get_name().to_owned()))
        )
    })?;
    Ok((format, file.into()))
}
