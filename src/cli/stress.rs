//! `judge stress`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use super::output::{self, Outputs};
use super::programs::{ProgramFlags, words_of};
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags};
use crate::base::finding::Finding;
use crate::base::units::parse_time;
use crate::engine::{Job, Tests};
use crate::problem::{Matcher, NoMatch, Package, Role, Source, Test, Validator};
use crate::record::{Record, Status};
use crate::workflow::add::{NewTest, Place};
use crate::workflow::stress::{self, Draw, Example, Generator, Options, Sources, Step};

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);

/// Hunt for an input that a submission fails on, and shrink it
#[derive(clap::Args)]
#[command(
    after_help = "A PROGRAM is a source with or without arguments, a folder, an executable, builtin:NAME, or else a command line.

Examples:
  judge stress my_1981.cpp
  judge stress sol.cpp --gen gen.py --against brute.py --validator valid.py
  judge stress sol.cpp --gen 'gen.cpp -n {size} --seed {seed}' --checker check.py
  judge stress sol.cpp --debug --budget 2min --save tests
  judge stress --cmd 'ruby sol.rb' -p problems/boj-2842 --seed 7 --runs 500"
)]
pub struct Args {
    /// A source file, an executable or a folder of sources
    #[arg(required_unless_present = "cmd")]
    submission: Option<PathBuf>,
    /// A command to test in place of a submission
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["submission", "language"])]
    cmd: Option<String>,
    /// Prints an input. It gets {seed} and {size} where its arguments have them, and else both at the
    /// end [default: the problem's]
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
    /// Keep the find in this folder as stress-N.in and stress-N.out
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Try the generator with this seed and size before any other
    #[arg(long, value_name = "SEED:SIZE", value_parser = parse_draw)]
    first: Option<Draw>,
    #[command(flatten)]
    programs: ProgramFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        if let Some(folder) = self.save.as_ref().filter(|it| it.exists() && !it.is_dir()) {
            bail!("--save needs a folder, but {} is a file", folder.display());
        }
        let mut session = Session::new(flags)?;
        session.stand_ins = self.programs.stand_ins(&session.config)?;
        let (mut record, example, package) = self.stress(&session)?;
        let has_answer =
            record.stress.as_ref().is_some_and(|it| it.trusted.is_some()) || package.has_checker();
        let saved = example.as_ref().zip(self.save.as_ref()).map(|(example, folder)| {
            let answer = has_answer.then_some(&example.answer[..]);
            Place::new(folder, "stress-", &package)
                .save(&NewTest { input: &example.input, answer, companions: &[] })
                .with_context(|| format!("cannot save the test in {}", folder.display()))
        });
        if let (Some(stress), Some(Ok(files))) = (&mut record.stress, &saved) {
            stress.saved = files.iter().map(|path| path.display().to_string()).collect();
        }
        // A find is shown even if it could not be saved.
        outputs.write(&record)?;
        saved.transpose()?;
        Ok(if session.cancel.is_cancelled() {
            Exit::Interrupted
        } else if record.results.iter().all(|it| it.status == Status::Unchecked) {
            Exit::Success
        } else {
            output::exit_for(&record)
        })
    }

    fn stress(&self, session: &Session) -> anyhow::Result<(Record, Option<Example>, Arc<Package>)> {
        let submission = match &self.submission {
            Some(path) => self.programs.submission(path, &session.config)?,
            None => Source::Command(words_of(self.cmd.as_deref().unwrap_or_default())?),
        };
        let (packages, chosen) = self.problems(session, &submission)?;
        let package = chosen.map_or_else(
            || Package::of_flags(&session.stand_ins).into(),
            |it| Arc::clone(&packages[it]),
        );
        require_sound(&package.findings)?;
        let named = |flag: &'static str, name: &Option<String>, role| {
            name.as_deref()
                .map(|name| self.programs.program(name, role, &session.config).context(flag))
                .transpose()
        };
        let trusted =
            named("--against", &self.against, Role::Solver)?.or(package.programs.reference.clone());
        let validator = named("--validator", &self.validator, Role::Validator)?;
        let generator = (named("--gen", &self.generator, Role::Generator)?
            .or(package.programs.generator.clone()))
        .or(validator.clone().filter(Source::is_checktestdata))
        .or(package.input_generator().cloned());
        let generator = generator.context(
            "there is no generator. Name one with --gen; it is called as `generator SEED SIZE`. A \
             Checktestdata script given to --validator also serves as one.",
        )?;
        let knows_answers = package.checking.interactor.is_some()
            || package.checking.most_passes.is_some()
            || session.stand_ins.checker.is_some();
        let is_unchecked = trusted.is_none() && !knows_answers;
        let generator = Generator::new(generator);
        let programs = [&submission, &generator.source].into_iter().chain(&trusted);
        let engine = session.engine(&packages, programs.filter_map(Source::path))?;
        let progress = Progress::with_template("{spinner:.cyan} {wide_msg}");
        progress.say("building");
        let prepared = engine.prepare(
            &package,
            &session
                .selection()
                .needing(crate::engine::Needs { new_answers: true, ..Tests::None.into() }),
            &progress,
        )?;
        require_sound(&prepared.findings)?;
        let problem = prepared.ready.context("the problem cannot be judged")?;

        let filter = &session.flags.test;
        let model = package
            .tests
            .iter()
            .find(|test| filter.is_empty() || filter.iter().any(|it| it.matches(&test.name)));
        let mut model =
            Test { name: "stress".into(), visible: true, ..model.cloned().unwrap_or_default() };
        // An input is held to one group's constraints only if --test picks that group.
        if filter.is_empty() || validator.is_some() {
            model.constraints.clear();
        }
        let mut validators = package.programs.validators.clone();
        if let Some(source) = validator {
            (validators, model.validator_args) =
                (vec![Validator { source, valid_statuses: &[0, 42] }], Vec::new());
        }
        let sources = Sources {
            submission: Job { debug: self.programs.debug, ..Job::new(&problem, submission) },
            trusted: trusted.map(|source| Job::trusted(&problem, source)),
            generator,
            is_unchecked,
            validators,
            model,
        };
        let options = Options {
            seed: self.seed,
            runs: self.runs,
            budget: self.budget.or(self.runs.is_none().then_some(DEFAULT_BUDGET)),
            shrink_budget: self.shrink_budget,
            max_size: self.max_size,
            first: self.first,
            command: command_to_repeat(self.seed),
        };
        let (record, example) =
            stress::run(&engine, &sources, &options, &|step| progress.say(&describe(step)))?;
        Ok((record, example, package))
    }

    /// All that were discovered, and the submission's. It needs none if the flags name its peers.
    fn problems(
        &self,
        session: &Session,
        submission: &Source,
    ) -> anyhow::Result<(Vec<Arc<Package>>, Option<usize>)> {
        let error = match session.problems_for(std::slice::from_ref(submission)) {
            Ok((problems, chosen)) => return Ok((problems, chosen.first().copied())),
            Err(error) if !session.flags.problems.is_empty() => return Err(error),
            Err(error) => error,
        };
        let problems = session.problems().unwrap_or_default();
        let is_script = |name: &String| Source::at(name).is_checktestdata();
        let has_generator = self.generator.is_some() || self.validator.iter().any(is_script);
        if !has_generator {
            ensure!(
                !problems.is_empty(),
                "no problem was found here. Name one with -p, or give --gen and --against."
            );
            return Err(error);
        }
        let path = submission.path().map(std::path::absolute).transpose()?;
        match path.map(|path| Matcher::new(&problems).find(&path)) {
            Some(Err(NoMatch(tied))) if !tied.is_empty() => Err(error),
            _ => Ok((problems, None)),
        }
    }
}

pub fn require_sound(findings: &[Finding]) -> anyhow::Result<()> {
    let error = findings.iter().find(|finding| Tests::None.are_stopped_by(finding));
    error.map_or(Ok(()), |finding| Err(Box::new(finding.clone()).into()))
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
        Step::Hunting { rounds, elapsed } => {
            format!("round {rounds}, {:.0} a second", rounds as f64 / elapsed.as_secs_f64())
        }
        Step::Shrinking { bytes } => format!("found one; shrinking it, now {bytes} bytes"),
    }
}

/// This very command, with its seed spelled out and without the flags that write files.
fn command_to_repeat(seed: u64) -> String {
    const LEFT_OUT: [&str; 5] = ["--seed", "--first", "--save", "--report", "--format"];
    let mut given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words = vec!["judge".to_owned()];
    while let Some(word) = given.next() {
        match word.split_once('=') {
            None if LEFT_OUT.contains(&word.as_str()) => drop(given.next()),
            Some((flag, _)) if LEFT_OUT.contains(&flag) => {}
            _ => words.push(word),
        }
    }
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end_of_flags..end_of_flags, ["--seed".to_owned(), seed.to_string()]);
    Source::Command(words).to_string()
}
