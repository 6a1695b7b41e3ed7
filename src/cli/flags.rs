//! The flags that commands share, and the groups in which a command takes them.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::base::text;
use crate::base::units::{ByteSize, parse_time};
use crate::compare::{Mode, Stated, Tolerance};
use crate::engine::Overrides;
use crate::problem::TestPattern;
use crate::record::Shard;
use crate::report::Format;
use crate::sandbox::Level;

const MOST_JOBS: i64 = 1024;
const HEADING: &str = "Shared options";

/// What the shared flags ask for. One that the command does not take has its default.
#[derive(Clone, Default)]
pub struct Flags {
    pub problems: Vec<PathBuf>,
    pub encoding: Option<String>,
    pub config: Option<PathBuf>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<ByteSize>,
    pub output_limit: Option<ByteSize>,
    pub jobs: Option<u16>,
    pub sandbox: Option<SandboxChoice>,
    pub comparison: Comparison,
    pub test: Vec<TestPattern>,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    pub format: Format,
    pub report: Vec<(Format, PathBuf)>,
}

// No group has a doc comment, which clap would take for the description of the command.

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Settings {
    /// The code page of sources, rosters and names in zip files that are not UTF-8: euc-kr, gbk
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    #[command(flatten)]
    file: ConfigFile,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct ConfigFile {
    /// Settings to use in place of ./config.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Search {
    /// One problem, or any folder above problems; repeatable
    #[arg(short, long, value_name = "PATH")]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Limited {
    #[command(flatten)]
    search: Search,
    /// CPU time for each test: 1s, 1.5s, 500ms
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Peak memory for each test: 256MB, 1g
    #[arg(short, long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Running {
    #[command(flatten)]
    limited: Limited,
    /// Output for each test [default: 64MB, or twice the answer]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<ByteSize>,
    #[command(flatten)]
    host: Host,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Checking {
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    comparison: Comparison,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Judging {
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    filter: Filter,
    /// Skip a submission's tests after its first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    part: Part,
    #[command(flatten)]
    reports: Reports<true>,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Host {
    /// Programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    #[command(flatten)]
    isolation: Isolation,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Isolation {
    /// How strongly to isolate programs [default: auto]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub sandbox: Option<SandboxChoice>,
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = HEADING)]
pub struct Comparison {
    /// lines (the default), tokens, exact, unordered, numbers, contains or regex
    #[arg(long, value_name = "MODE")]
    compare: Option<Mode>,
    /// Absolute or relative error to accept in real numbers: 1e-6
    #[arg(long, value_name = "E")]
    tolerance: Option<Tolerance>,
    /// Take capital and small letters for the same
    #[arg(long)]
    ignore_case: bool,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Filter {
    /// Only the tests whose names match; repeatable
    #[arg(long, value_name = "GLOB")]
    pub test: Vec<TestPattern>,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Part {
    /// Do only part I of N of the work, from 1; `judge report` merges the parts
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

// For a command that writes no record. It prints a table or JSON, and CSV if `CSV` holds.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Printing<const CSV: bool = false> {
    /// What to print on stdout
    #[arg(long, default_value = "table", ignore_case = true)]
    #[arg(value_parser = formats(|it| matches!(it, Format::Table | Format::Json) || CSV && it == Format::Csv))]
    pub format: Format,
}

// For a command that writes a record. Gradescope's format needs one with `SCORES` of submissions.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Reports<const SCORES: bool> {
    /// What to print on stdout
    #[arg(long, default_value = "table", ignore_case = true, value_parser = formats(Self::takes))]
    format: Format,
    /// Also write the results to a file; repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = Self::parse_report)]
    report: Vec<(Format, PathBuf)>,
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
        let Comparison { compare, tolerance, ignore_case } = self.comparison;
        Stated { mode: compare, tolerance, ignore_case: ignore_case.then_some(true) }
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

impl Settings {
    pub fn flags(self) -> Flags {
        Flags { encoding: self.encoding, config: self.file.config, ..Flags::default() }
    }
}

impl Search {
    pub fn flags(self) -> Flags {
        Flags { problems: self.problems, ..self.settings.flags() }
    }
}

impl Limited {
    pub fn flags(self) -> Flags {
        let Self { search, time_limit, memory_limit } = self;
        Flags { time_limit, memory_limit, ..search.flags() }
    }
}

impl Running {
    pub fn flags(self) -> Flags {
        self.host.with(Flags { output_limit: self.output_limit, ..self.limited.flags() })
    }
}

impl Checking {
    pub fn flags(self) -> Flags {
        Flags { comparison: self.comparison, ..self.running.flags() }
    }
}

impl Judging {
    pub fn flags(self) -> Flags {
        let Self { checking, filter: Filter { test }, fail_fast, part: Part { shard }, reports } =
            self;
        reports.with(Flags { test, fail_fast, shard, ..checking.flags() })
    }
}

impl Host {
    pub fn with(self, others: Flags) -> Flags {
        Flags { jobs: self.jobs, sandbox: self.isolation.sandbox, ..others }
    }
}

impl<const SCORES: bool> Reports<SCORES> {
    pub fn with(self, others: Flags) -> Flags {
        Flags { format: self.format, report: self.report, ..others }
    }

    fn takes(format: Format) -> bool {
        SCORES || format != Format::Gradescope
    }

    fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
        let (name, file) = (text.split_once('=').filter(|(_, file)| !file.is_empty()))
            .ok_or("write a format and a file, such as json=results.json")?;
        let format = Format::from_str(name, true).ok().filter(|&it| Self::takes(it));
        let names = format_names(Self::takes).map(|it| it.get_name().to_owned());
        Ok((format.ok_or_else(|| format!("the formats are {}", text::list(names)))?, file.into()))
    }
}

fn format_names(is_taken: fn(Format) -> bool) -> impl Iterator<Item = PossibleValue> {
    let taken = Format::value_variants().iter().filter(move |&&format| is_taken(format));
    taken.filter_map(Format::to_possible_value)
}

fn formats(is_taken: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(format_names(is_taken)).try_map(|name| Format::from_str(&name, true))
}
