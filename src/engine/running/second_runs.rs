//! Runs a test again where one run is too little for a grade: to see whether its verdict varies,
//! whether zeroing its memory cost it a limit, or on which line it crashed.

mod handout;

use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Runner;
use crate::base::cancel::Interrupted;
use crate::base::verdict::Verdict;
use crate::compile::{UnsetMemory, Variation};
use crate::engine::{Case, Job};
use crate::record::{Credit, TestResult};

/// A program that may vary gets about this many more runs, shared among its tests.
const RUNS_TO_SHARE: usize = 24;
const FEWEST_REPEATS: usize = 2;
const MOST_REPEATS: usize = 12;
/// A longer run is repeated only once.
const LONGEST_QUICK_RUN: Duration = Duration::from_millis(500);
/// `time()` may lag behind the precise clock by a tick of the kernel.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// What a program's tests share.
#[derive(Default)]
pub(super) struct Repeats {
    variation: OnceLock<Variation>,
    /// Set once the clock has moved on to another second between two runs of a test.
    has_waited: OnceLock<()>,
}

impl Runner<'_> {
    /// Like [`Self::judge`], with the second runs that the job asks for.
    pub(in crate::engine) fn judge_for_good(&self, case: Case) -> Result<TestResult, Interrupted> {
        let mut results = self.settled(&|runner| Ok(vec![runner.judge(case)?]))?;
        let mut result = results.swap_remove(0);
        let lacks_line = result.crash.as_ref().is_none_or(|it| it.place.is_none());
        if self.job.is_graded && result.was_signalled && lacks_line && self.program.can_debug {
            self.find_line(case, &mut result)?;
        }
        self.as_far_as_checked(case, result)
    }

    /// `run` judges one test, or all those of a suite.
    pub(in crate::engine) fn settled(
        &self,
        run: &dyn Fn(&Runner) -> Result<Vec<TestResult>, Interrupted>,
    ) -> Result<Vec<TestResult>, Interrupted> {
        let results = run(self)?;
        if results.iter().any(|it| self.may_be_zeroings_fault(it)) {
            let job = Job { unset_memory: UnsetMemory::Left, ..self.job.clone() };
            if let Ok(plain) = self.engine.open(&job).1 {
                let (again, over_limit) = (run(&plain)?, |it: &&TestResult| is_over_limit(it));
                if again.iter().filter(over_limit).count()
                    < results.iter().filter(over_limit).count()
                {
                    return plain.repeated(again, run);
                }
            }
        }
        self.repeated(results, run)
    }

    fn may_be_zeroings_fault(&self, result: &TestResult) -> bool {
        self.job.unset_memory == UnsetMemory::Zeroed
            && self.program.can_zero
            && is_over_limit(result)
            && (result.verdict == Verdict::Mle || !self.program.remarks.has_small_frames)
    }

    /// Marks each result that another run contradicts. Of the two, the failure is kept.
    fn repeated(
        &self,
        mut results: Vec<TestResult>,
        run: &dyn Fn(&Runner) -> Result<Vec<TestResult>, Interrupted>,
    ) -> Result<Vec<TestResult>, Interrupted> {
        for _ in 0..self.repeats_of(&results) {
            for again in run(self)? {
                let Some(first) = results.iter_mut().find(|it| it.name == again.name) else {
                    continue;
                };
                if earned(first).zip(earned(&again)).is_some_and(|(first, again)| first != again) {
                    if again.verdict.is_failure() {
                        *first = again;
                    }
                    first.varies = true;
                }
            }
            if results.iter().any(|it| it.varies) {
                break;
            }
        }
        Ok(results)
    }

    fn repeats_of(&self, results: &[TestResult]) -> usize {
        if !self.job.is_graded || results.iter().all(|it| earned(it).is_none()) {
            return 0;
        }
        let (program, config) = (&self.program, &self.engine.builder.config);
        let variation = self.repeats.variation.get_or_init(|| program.variation(config));
        let time: Duration = results.iter().filter_map(|it| it.cpu_ms).map(|it| it.0).sum();
        let is_quick = time <= LONGEST_QUICK_RUN && !results.iter().any(|it| it.was_stopped);
        // Under valgrind, a program that reads unset memory fails however its first run went.
        let is_native = program.can_zero && program.valgrind.is_none();
        let has_unset_memory = is_native && !program.remarks.starts_at_zero;
        if variation.has_chance
            || variation.reads_clock
            || variation.has_disorder
            || has_unset_memory
        {
            if variation.reads_clock {
                self.repeats.has_waited.get_or_init(wait_for_next_second);
            }
            let share = RUNS_TO_SHARE * results.len() / self.job.problem.test_count().max(1);
            return if is_quick { share.clamp(FEWEST_REPEATS, MOST_REPEATS) } else { 1 };
        }
        // No source shows a read past the end of an array, so a failure is the only sign of one.
        let has_failed = results.iter().any(|it| it.verdict.is_failure());
        if is_native && is_quick && has_failed { FEWEST_REPEATS } else { 0 }
    }

    /// The verdict stays that of the first run, whatever a build with sanitizers does.
    fn find_line(&self, case: Case, result: &mut TestResult) -> Result<(), Interrupted> {
        let job = Job { debug: true, ..self.job.clone() };
        let Ok(debugged) = self.engine.open(&job).1 else { return Ok(()) };
        let Some(crash) = debugged.judge(case)?.crash else { return Ok(()) };
        let Some((file, number)) = &crash.place else { return Ok(()) };
        let line = self.program.line_of(file, *number).unwrap_or_default();
        let told = format!("\n{file}:{number}: {}", super::explain::quoted(&line));
        for message in [&mut result.message].into_iter().chain(&mut result.student_message) {
            message.insert_str(message.find('\n').unwrap_or(message.len()), &told);
        }
        result.crash = Some(crash);
        Ok(())
    }
}

fn is_over_limit(result: &TestResult) -> bool {
    matches!(result.verdict, Verdict::Tle | Verdict::Mle)
}

/// The share of its test's worth, unless the judge failed. A scorer's raw points are expected to
/// vary a little, so any count as all.
fn earned(result: &TestResult) -> Option<f64> {
    result.blame.is_none().then_some(match result.credit {
        Some(Credit::Fraction(share)) => share,
        Some(Credit::Points(_)) => 1.0,
        None => f64::from(result.verdict == Verdict::Ac),
    })
}

pub(super) fn wait_for_next_second() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    std::thread::sleep(Duration::from_secs(now.as_secs() + 1) - now + CLOCK_LAG);
}
