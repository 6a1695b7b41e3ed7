//! The flags that commands share, and the groups in which a command takes them.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, ValueEnum};

use crate::base::text;
use crate::base::units::{ByteSize, parse_time};
use crate::compare::{Mode, Stated, Tolerance};
use crate::engine::Overrides;
use crate::language::config::Config;
use crate::problem::TestPattern;
use crate::record::Shard;
use crate::report::Format;
use crate::sandbox::Level;

const MOST_JOBS: i64 = 1024;
const HEADING: &str = "Shared options";
/// The output flags come after the others in a help.
const OUTPUT_PLACE: usize = 100;

/// Some fields of [`Flags`], by name.
type Group = &'static [&'static str];

pub const SETTINGS: Group = &["encoding", "config"];
pub const SEARCH: Group = &["problems", "encoding", "config"];
pub const LIMITS: Group = &["time_limit", "memory_limit"];
/// With [`SEARCH`] and [`LIMITS`], all that it takes to run a problem's programs.
const HOST: Group = &["output_limit", "jobs", "sandbox"];
pub const COMPARISON: Group = &["compare", "tolerance", "ignore_case"];
pub const FILTER: Group = &["test"];

/// What the shared flags ask for. One that the command does not take has its default.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Flags {
    /// One problem, or any folder above problems; repeatable
    #[arg(short, long, value_name = "PATH")]
    pub problems: Vec<PathBuf>,
    /// The code page of sources, rosters and names in zip files that are not UTF-8: euc-kr, gbk
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// Settings to use in place of ./config.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// CPU time for each test: 1s, 1.5s, 500ms
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Peak memory for each test: 256MB, 1g
    #[arg(short, long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
    /// Output for each test [default: 64MB, or twice the answer]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<ByteSize>,
    /// Programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    /// How strongly to isolate programs [default: auto]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    sandbox: Option<SandboxChoice>,
    /// lines (the default), tokens, exact, unordered, numbers, contains or regex
    #[arg(long, value_name = "MODE")]
    compare: Option<Mode>,
    /// Absolute or relative error to accept in real numbers: 1e-6
    #[arg(long, value_name = "E")]
    tolerance: Option<Tolerance>,
    /// Take capital and small letters for the same
    #[arg(long)]
    ignore_case: bool,
    /// Only the tests whose names match; repeatable
    #[arg(long, value_name = "GLOB")]
    pub test: Vec<TestPattern>,
    /// Skip a submission's tests after its first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Do only part I of N of the work, from 1; `judge report` merges the parts
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    #[arg(skip)]
    pub format: Format,
    #[arg(skip)]
    pub report: Vec<(Format, PathBuf)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SandboxChoice {
    Auto,
    Full,
    Basic,
    None,
}

/// The flags of these groups. A command is given only those that it obeys.
pub fn of(groups: &[Group]) -> Vec<Arg> {
    let (all, names) = (Flags::augment_args(clap::Command::new("judge")), groups.concat());
    all.get_arguments().filter(|it| names.contains(&it.get_id().as_str())).cloned().collect()
}

/// For a command that runs a problem's programs.
pub fn running(others: &[Group]) -> Vec<Arg> {
    of(&[&[SEARCH, LIMITS, HOST], others].concat())
}

/// Every shared flag.
pub fn judging() -> Vec<Arg> {
    [running(&[COMPARISON, FILTER, &["fail_fast", "shard"]]), reports(|_| true)].concat()
}

/// For a command that writes no record.
pub fn table_or_json() -> Arg {
    format(|it| matches!(it, Format::Table | Format::Json))
}

/// Gradescope's format needs a record with the scores of submissions.
pub fn needs_no_scores(format: Format) -> bool {
    format != Format::Gradescope
}

pub fn format(is_taken: fn(Format) -> bool) -> Arg {
    let names = PossibleValuesParser::new(format_names(is_taken));
    output_flag("format", "FORMAT", "What to print on stdout")
        .default_value("table")
        .ignore_case(true)
        .value_parser(names.try_map(|name| Format::from_str(&name, true)))
}

/// For a command that writes a record.
pub fn reports(is_taken: fn(Format) -> bool) -> Vec<Arg> {
    let parse = move |text: &str| -> Result<(Format, PathBuf), String> {
        let (name, file) = (text.split_once('=').filter(|(_, file)| !file.is_empty()))
            .ok_or("write a format and a file, such as json=results.json")?;
        let format = Format::from_str(name, true).ok().filter(|&it| is_taken(it));
        let names = format_names(is_taken).map(|it| it.get_name().to_owned());
        Ok((format.ok_or_else(|| format!("the formats are {}", text::list(names)))?, file.into()))
    };
    let report =
        output_flag("report", "FORMAT=FILE", "Also write the results to a file; repeatable");
    vec![format(is_taken), report.action(ArgAction::Append).value_parser(parse)]
}

fn output_flag(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).value_name(value).help(help);
    flag.help_heading(HEADING).display_order(OUTPUT_PLACE)
}

impl Flags {
    /// Clap's own reader needs every flag to be defined.
    pub fn read(matches: &ArgMatches) -> Self {
        fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
            let given = matches.try_contains_id(name).is_ok().then(|| matches.get_many(name));
            given.flatten().into_iter().flatten().cloned().collect()
        }
        Self {
            problems: all(matches, "problems"),
            encoding: all(matches, "encoding").pop(),
            config: all(matches, "config").pop(),
            time_limit: all(matches, "time_limit").pop(),
            memory_limit: all(matches, "memory_limit").pop(),
            output_limit: all(matches, "output_limit").pop(),
            jobs: all(matches, "jobs").pop(),
            sandbox: all(matches, "sandbox").pop(),
            compare: all(matches, "compare").pop(),
            tolerance: all(matches, "tolerance").pop(),
            ignore_case: all(matches, "ignore_case").contains(&true),
            test: all(matches, "test"),
            fail_fast: all(matches, "fail_fast").contains(&true),
            shard: all(matches, "shard").pop(),
            format: all(matches, "format").pop().unwrap_or_default(),
            report: all(matches, "report"),
        }
    }

    pub fn config_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(Config::find)
    }

    pub fn overrides(&self) -> Overrides {
        let Self { time_limit, memory_limit, output_limit, .. } = *self;
        Overrides { time_limit, memory_limit, output_limit, comparison: self.comparison() }
    }

    pub fn comparison(&self) -> Stated {
        let Self { compare, tolerance, ignore_case, .. } = *self;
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

fn format_names(is_taken: fn(Format) -> bool) -> impl Iterator<Item = PossibleValue> {
    let taken = Format::value_variants().iter().filter(move |&&format| is_taken(format));
    taken.filter_map(Format::to_possible_value)
}
