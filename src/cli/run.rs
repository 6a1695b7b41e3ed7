//! `judge run`

use std::path::PathBuf;

use anyhow::bail;

use super::output::{self, Outputs};
use super::programs::ProgramFlags;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, Flags, flags, try_input, watch};
use crate::engine::Tests;
use crate::problem::Source;
use crate::workflow::programs::words_of;
use crate::workflow::run::{self, Options};
use crate::workflow::watch::Failures;

/// The flags that one run with no verdict could not obey.
const NEED_TESTS: [&str; 12] = [
    "watch",
    "show",
    "checker",
    "interactor",
    "objective",
    "compare",
    "tolerance",
    "ignore_case",
    "test",
    "fail_fast",
    "shard",
    "report",
];

/// Judge submissions, or with none, each problem's reference solution
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge run my_1981.cpp
  judge run sol.cpp -i in.txt -I ~/library -D LOCAL
  judge run sol.cpp --watch --fail-fast --debug
  judge run sol.py -p problems/boj-2842 --language pypy
  judge run --cmd 'ruby sol.rb' -p . -t 2s
  judge run a.cpp b.java --format json")]
#[command(mut_arg("language", |it| it.requires("submissions")))]
#[command(mut_arg("defines", |it| it.requires("submissions")))]
#[command(args = flags::judging())]
pub struct Args {
    /// A source file, an executable or a folder of sources
    #[arg(value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// A command to judge. It is split into words as a shell would, but no shell runs it
    #[arg(long, value_name = "WORDS")]
    cmd: Vec<String>,
    /// Run it once on this input, or on what you type after -, with no problem and no verdict
    #[arg(short, long, value_name = "FILE", conflicts_with_all = NEED_TESTS)]
    input: Option<PathBuf>,
    /// Show each test's output and stderr, accepted or not
    #[arg(long)]
    show: bool,
    /// Judge again whenever a submission or its problem changes, earlier failures first
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    programs: ProgramFlags,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let outputs = Outputs::open(flags)?;
        let mut session = Session::new(flags)?;
        session.stand_ins = self.programs.stand_ins(&session.config)?;
        if let Some(input) = &self.input {
            let [source] = &self.sources(&session)?[..] else {
                bail!("-i needs one program to run, as in `judge run sol.cpp -i in.txt`")
            };
            return try_input::run(&session, source, input, self.programs.debug);
        }
        if self.watch {
            return watch::run(self, &session, &outputs);
        }
        self.judge(&session, &outputs, &mut Failures::default())
    }

    pub(super) fn sources(&self, session: &Session) -> anyhow::Result<Vec<Source>> {
        let files =
            self.submissions.iter().map(|path| self.programs.own(&session.config).submission(path));
        files.chain(self.cmd.iter().map(|line| words_of(line).map(Source::Command))).collect()
    }

    pub(super) fn judge(
        &self,
        session: &Session,
        outputs: &Outputs,
        failures: &mut Failures,
    ) -> anyhow::Result<Exit> {
        let sources = self.sources(session)?;
        let (packages, chosen) = session.search().problems_for(&sources)?;
        let engine =
            session.unconfirmed_engine(&packages, sources.iter().filter_map(Source::path))?;
        let options = Options {
            selection: session.selection().needing(Tests::EvenUnanswered.into()),
            debug: self.programs.debug,
            shows_output: self.show,
            fail_fast: session.flags.fail_fast,
            shard: session.flags.shard,
            failures: Some(failures),
        };
        let record = run::run(&engine, &chosen, &sources, &options, &Progress::new())?;
        session.confirm(&engine)?;
        failures.learn(&record);
        output::findings(&record.findings);
        outputs.write(&record)?;
        Ok(output::exit_for(&record))
    }
}
