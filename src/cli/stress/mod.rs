//! `judge stress`

mod bounds;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::output::{self, Outputs};
use super::programs::ProgramFlags;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags};
use crate::base::units::parse_time;
use crate::problem::{Role, Source};
use crate::record::{Record, Status};
use crate::workflow::programs::words_of;
use crate::workflow::stress::{self, Draw, Options, Request, Step};
use bounds::BoundFlags;

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);

/// See whether a submission is too slow, or hunt for an input that it fails on
#[derive(clap::Args)]
#[command(
    after_help = "A PROGRAM is a source with or without arguments, a folder, an executable, builtin:NAME, or else a command line.

Examples:
  judge stress sol.cpp --up-to 200000 --values-up-to 1e9
  judge stress sol.cpp --against brute.py
  judge stress my_1981.cpp
  judge stress sol.cpp --gen gen.py --against brute.py --validator valid.py
  judge stress sol.cpp --gen 'gen.cpp -n {size} --seed {seed}' --checker check.py
  judge stress sol.cpp --debug --budget 2min --save
  judge stress --cmd 'ruby sol.rb' -p problems/boj-2842 --seed 7 --runs 500"
)]
#[command(args = flags::running(&[flags::COMPARISON, flags::FILTER]))]
#[command(args = flags::reports(|_| true))]
pub struct Args {
    /// A source file, an executable or a folder of sources
    #[arg(required_unless_present = "cmd")]
    submission: Option<PathBuf>,
    /// A command to test in place of a submission
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["submission", "language"])]
    cmd: Option<String>,
    #[command(flatten)]
    bounds: BoundFlags,
    /// Prints an input. It gets {seed} and {size} where its arguments have them, and else both at the
    /// end [default: the problem's, or else inputs are modelled on its tests]
    #[arg(long = "gen", value_name = "PROGRAM")]
    generator: Option<String>,
    /// The program to trust, such as a brute force. With none, only crashes and limits are looked for
    /// [default: the problem's reference]
    #[arg(long, value_name = "PROGRAM")]
    against: Option<String>,
    /// Exits 0 or 42 if its stdin is a valid input; shrinking needs one. A .ctd script is also the
    /// default generator [default: the problem's]
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<String>,
    /// Decides every input, and so the find
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after so many rounds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop hunting after this long [default: 10s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    budget: Option<Duration>,
    /// Stop shrinking after this long
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "15s")]
    shrink_budget: Duration,
    /// The largest SIZE for the generator, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    max_size: u8,
    /// Keep the find as a hidden test of the problem, or in DIR
    #[arg(long, value_name = "DIR")]
    save: Option<Option<PathBuf>>,
    /// Try the generator with this seed and size before any other
    #[arg(long, value_name = "SEED:SIZE", value_parser = parse_draw)]
    first: Option<Draw>,
    #[command(flatten)]
    programs: ProgramFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        let mut session = Session::new(flags)?;
        session.stand_ins = self.programs.stand_ins(&session.config)?;
        let record = self.stress(&session)?;
        outputs.write(&record)?;
        Ok(if session.cancel.is_cancelled() {
            Exit::Interrupted
        } else if record.results.iter().all(|it| it.status == Status::Unchecked) {
            Exit::Success
        } else {
            output::exit_for(&record)
        })
    }

    fn stress(&self, session: &Session) -> anyhow::Result<Record> {
        let submission = match &self.submission {
            Some(path) => self.programs.own(&session.config).submission(path)?,
            None => Source::Command(words_of(self.cmd.as_deref().unwrap_or_default())?),
        };
        let is_script = |name: &String| Source::at(name).is_checktestdata();
        let has_generator = self.generator.is_some() || self.validator.iter().any(is_script);
        let (packages, package) =
            session.search().problem_to_hunt_in(&submission, has_generator)?;
        let named = |flag: &'static str, name: &Option<String>, role| {
            name.as_deref()
                .map(|name| self.programs.own(&session.config).program(name, role).context(flag))
                .transpose()
        };
        let request = Request {
            trusted: named("--against", &self.against, Role::Solver)?,
            validator: named("--validator", &self.validator, Role::Validator)?,
            generator: named("--gen", &self.generator, Role::Generator)?,
            debug: self.programs.debug,
            stand_ins: session.stand_ins.clone(),
            selection: session.selection(),
            save: self.save.clone().map(Into::into),
            submission,
            package,
        };
        let programs = [&request.generator, &request.trusted].into_iter().flatten();
        let engine = session
            .engine(&packages, programs.chain([&request.submission]).filter_map(Source::path))?;
        let progress = Progress::with_template("{spinner:.cyan} {wide_msg}");
        progress.say("building");
        let options = Options {
            seed: self.seed,
            runs: self.runs,
            budget: self.budget.or(self.runs.is_none().then_some(DEFAULT_BUDGET)),
            is_budget_stated: self.budget.is_some(),
            up_to: self.bounds.bounds(),
            shrink_budget: self.shrink_budget,
            max_size: self.max_size,
            first: self.first,
            command: command_to_repeat(self.seed),
        };
        stress::run(&engine, &request, &options, &progress, &|step| progress.say(&describe(step)))
    }
}

fn parse_draw(text: &str) -> Result<Draw, &'static str> {
    let (seed, size) = text.split_once(':').unwrap_or_default();
    let size = size.parse().ok().filter(|size| (1..=100).contains(size));
    seed.parse()
        .ok()
        .zip(size)
        .map(|(seed, size)| Draw { seed, size })
        .ok_or("write a seed and a size from 1 to 100, such as 7:20")
}

fn describe(step: Step) -> String {
    match step {
        Step::Largest { name } => format!("the largest input: {name}"),
        Step::Hunting { rounds, elapsed } => {
            format!("round {rounds}, {:.0} a second", rounds as f64 / elapsed.as_secs_f64())
        }
        Step::Shrinking { bytes } => format!("found one; shrinking it, now {bytes} bytes"),
    }
}

/// This very command, with its seed spelled out and without the flags that write files.
fn command_to_repeat(seed: u64) -> String {
    const LEFT_OUT: [&str; 5] = ["--seed", "--first", "--save", "--report", "--format"];
    let mut given =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).peekable();
    let mut words = vec!["judge".to_owned()];
    while let Some(word) = given.next() {
        match word.split_once('=') {
            None if LEFT_OUT.contains(&word.as_str()) => {
                drop(given.next_if(|it| !it.starts_with('-')))
            }
            Some((flag, _)) if LEFT_OUT.contains(&flag) => {}
            _ => words.push(word),
        }
    }
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end_of_flags..end_of_flags, ["--seed".to_owned(), seed.to_string()]);
    Source::Command(words).to_string()
}
