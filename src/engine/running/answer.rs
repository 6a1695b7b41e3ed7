//! Turns what a trusted program prints into an answer.

use std::fs::File;
use std::io::{self, Cursor, Seek};
use std::sync::OnceLock;

use super::{Runner, second_runs, tools};
use crate::base::failure::Failure;
use crate::base::order::Order;
use crate::base::verdict::Verdict;
use crate::compare::{self, Dialogue};
use crate::engine::{Case, Engine, Job, Ready};
use crate::problem::{Data, Origin};

/// So many of the smallest tests show what the program prints around an answer.
const MOST_EXAMPLES: usize = 8;
const LARGEST_EXAMPLE_BYTES: usize = 4 << 20;

const SEED_ADVICE: &str = ". If it draws random numbers, put `seed = 1` in problem.toml";

pub struct Answerer<'a> {
    pub runner: Runner<'a>,
    /// What it prints before and after each answer, such as a label, which answers leave out.
    frame: [String; 2],
    /// Whether it still gave its first answer when the clock showed another second.
    keeps_over_time: OnceLock<Result<(), NoAnswer>>,
}

#[derive(Clone)]
pub enum NoAnswer {
    /// With how the program failed.
    Failed(String),
    /// With why its output cannot serve.
    Unfit(String),
    /// Something else failed.
    Unknown(Failure),
}

impl NoAnswer {
    /// `who` is what to call the program.
    pub fn of(self, who: &str) -> Failure {
        match self {
            Self::Failed(why) | Self::Unfit(why) => Failure::problem(format!("{who} {why}")),
            Self::Unknown(failure) => failure,
        }
    }
}

impl<T: Into<Failure>> From<T> for NoAnswer {
    fn from(failure: T) -> Self {
        Self::Unknown(failure.into())
    }
}

impl<'a> Answerer<'a> {
    pub fn new(engine: &'a Engine, job: &'a Job) -> Result<Self, Failure> {
        let runner = engine.open_trusted(job)?;
        Ok(Self { frame: frame(&runner)?, runner, keeps_over_time: OnceLock::new() })
    }

    pub fn name(&self) -> &'a str {
        &self.runner.job.name
    }

    /// An answer that may be kept, as the program gives it every time.
    pub fn answer(&self, case: Case) -> Result<File, NoAnswer> {
        let mut answer = self.once(case)?;
        self.confirm(case, &mut answer)?;
        // A program that is seeded by the clock repeats itself within a second.
        let later = || {
            second_runs::wait_for_next_second();
            self.confirm(case, &mut answer)
        };
        self.keeps_over_time.get_or_init(later).clone()?;
        Ok(answer)
    }

    /// The answer of a single run, for an input that is only being tried.
    pub fn draft(&self, case: Case) -> Result<Vec<u8>, NoAnswer> {
        tools::in_memory(self.once(case)?)?.map_err(NoAnswer::Unfit)
    }

    /// Runs the program again, and fails unless `answer` accepts it. Leaves `answer` rewound.
    pub fn confirm(&self, case: Case, answer: &mut File) -> Result<(), NoAnswer> {
        let mut again = self.once(case)?;
        // Two dialogues may differ, and the interactor has accepted both.
        if digest(answer)? == digest(&mut again)?
            || !self.runner.job.problem.task().has_one_output()
        {
            return Ok(());
        }
        let [first, again] =
            [answer.try_clone()?, again].map(|it| tools::in_memory(it)?.map_err(NoAnswer::Unfit));
        answer.rewind()?;
        let case = Case { answer: Data::Bytes(&first?), ..case };
        let ruling = self.runner.checking.decide(case, Data::Bytes(&again?))?;
        match ruling.verdict {
            Verdict::Ac => Ok(()),
            _ => Err(NoAnswer::Unfit(format!(
                "varies from run to run on one input, so its output cannot be an answer: {}{}",
                ruling.message.text,
                if case.seed.is_none() { SEED_ADVICE } else { "" }
            ))),
        }
    }

    fn once(&self, case: Case) -> Result<File, NoAnswer> {
        // Several passes leave no one output, but the checker can vouch for an empty answer.
        if self.runner.job.problem.task().most_passes() > 1 && case.answer.size().as_bytes() == 0 {
            let result = self.runner.judge(Case { answer: Data::Bytes(&[]), ..case })?;
            return match result.verdict {
                Verdict::Ac => Ok(Data::Bytes(&[]).sealed()?),
                verdict => Err(NoAnswer::Failed(format!("got {verdict}: {}", result.message))),
            };
        }
        let (mut output, waits) = self.runner.produce(case)?.map_err(NoAnswer::Failed)?;
        if !case.rule.is_lenient() {
            return Ok(case.echoed(&mut output, &waits)?);
        }
        let output = tools::in_memory(output)?.map_err(NoAnswer::Unfit)?;
        let output = Dialogue { input: &case.typed(), waits: &waits, rivals: &[] }.results(&output);
        let answer = unframed(&output, &self.frame).ok_or_else(|| {
            NoAnswer::Unfit(
                "prints other words around this answer than around those of the tests".into(),
            )
        })?;
        compare::check_answer(&case.rule, &mut Cursor::new(&answer)).map_err(|it| {
            NoAnswer::Unfit(format!("prints what cannot be an answer: {}", it.message.text))
        })?;
        Ok(Data::Bytes(&answer).sealed()?)
    }
}

fn digest(file: &mut File) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    io::copy(file, &mut hasher)?;
    file.rewind().map(|()| hasher.finalize())
}

impl Ready {
    /// The stored tests that show how much of an output an answer holds.
    pub(in crate::engine) fn examples(&self) -> Vec<Case<'_>> {
        let stored = self.package().tests.iter().filter(|test| {
            test.is_model()
                && test.answer.origin.is_by_hand()
                && (test.input.origin.is_by_hand() || test.input.origin == Origin::Absent)
        });
        let mut cases: Vec<_> = stored.flat_map(|test| self.extra_case(test)).collect();
        cases.retain(|case| case.rule.is_lenient() && case.rule.takes_output_as_answer());
        cases.order_by_cached_key(|case| case.input.size());
        cases.truncate(MOST_EXAMPLES);
        cases
    }
}

fn unframed(output: &[u8], [before, after]: &[String; 2]) -> Option<Vec<u8>> {
    if before.is_empty() && after.is_empty() {
        return Some(output.to_vec());
    }
    let output = String::from_utf8_lossy(output);
    Some(format!("{}\n", output.trim().strip_prefix(before)?.strip_suffix(after)?).into_bytes())
}

/// Under a lenient comparison an answer is only a part of the output. A new answer must be no more
/// than that part, or it would demand the trusted program's wording of every student.
fn frame(trusted: &Runner) -> Result<[String; 2], Failure> {
    let accepts = |case: &Case, answer: &[u8], output: &[u8], input: &[u8]| {
        let dialogue = Dialogue { input, ..Dialogue::default() };
        compare::compare_in(
            &case.rule,
            &mut Cursor::new(answer),
            &mut Cursor::new(output),
            dialogue,
        )
        .is_ok_and(|it| it.is_none())
    };
    let mut examples = Vec::new();
    for case in trusted.job.problem.examples() {
        let Ok((output, waits)) = trusted.produce(case)? else { continue };
        let (input, output) = (case.typed(), tools::in_memory(output)?.unwrap_or_default());
        let output = Dialogue { input: &input, waits: &waits, rivals: &[] }.results(&output);
        let stored = case.answer.start(LARGEST_EXAMPLE_BYTES);
        // An answer that is out of date shows nothing.
        if accepts(&case, &stored, &output, &input) {
            examples.push((case, output, stored));
        }
    }
    let fits = |frame: &[String; 2]| {
        examples.iter().all(|(case, output, stored)| {
            unframed(output, frame).is_some_and(|it| accepts(case, &it, stored, &[]))
        })
    };
    let Some((_, output, stored)) = examples.first() else { return Ok(Default::default()) };
    let [output, stored] = [output, stored].map(|it| String::from_utf8_lossy(it));
    let output = output.trim();
    let around = output
        .rmatch_indices(stored.trim())
        .map(|(at, it)| [&output[..at], &output[at + it.len()..]].map(str::to_owned));
    around.take(MOST_EXAMPLES).chain([Default::default()]).find(fits).ok_or_else(|| {
        let name = &trusted.job.name;
        Failure::problem(format!(
            "{name} prints more than the answers hold, so a new answer would demand its wording"
        ))
        .staff_hint("Give the problem a reference that prints only the answer.")
    })
}
