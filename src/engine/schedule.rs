//! Shares jobs among workers.
//!
//! A worker stays with its job, whose slot is warm; then it opens the next job; and when none is
//! left it helps with others' tests. So no more programs are alive than there are workers.
//! Runs that overlap can signal each other, through a lock on a shared file for one. So every build
//! and every visible test ends before the first hidden test starts, and a job is set aside until then.
//! Under the lock, nothing is built, run, read or written.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::queue::{SuiteTurn, TestQueue, Turn};
use super::reuse::ResultKeys;
use super::running::Peers;
use super::{Engine, Job, Judged, Observer, Runner, steady, submission};
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::base::order::Order;
use crate::base::parallel::{lock, on_threads};
use crate::record::SubmissionResult;

#[derive(Default)]
struct State<'a> {
    /// The jobs yet to be opened, and whether each has been put off once already.
    waiting: VecDeque<(usize, bool)>,
    /// Jobs being opened, whose tests an idle worker waits for.
    opening: usize,
    active: BTreeMap<usize, Active<'a>>,
    holds_hidden_tests: bool,
    /// Jobs with only hidden tests left, whose programs have been let go.
    set_aside: BTreeMap<usize, Progress<'a>>,
}

/// A job whose tests are being run.
struct Active<'a> {
    built: Arc<(Runner<'a>, ResultKeys<'a>)>,
    progress: Progress<'a>,
}

struct Progress<'a> {
    /// Of the program that its results so far are for.
    identity: Option<blake3::Hash>,
    queue: TestQueue<'a>,
    result: SubmissionResult,
    tests_run: usize,
}

enum Task<'a> {
    Open {
        job: usize,
        was_put_off: bool,
    },
    Test {
        job: usize,
        turn: Turn,
        suite: Option<SuiteTurn<'a>>,
        built: Arc<(Runner<'a>, ResultKeys<'a>)>,
    },
    Conclude(usize, Box<Active<'a>>),
    LetGo(Arc<(Runner<'a>, ResultKeys<'a>)>),
}

struct Schedule<'a> {
    engine: &'a Engine,
    jobs: &'a [Job],
    peers: Peers<'a>,
    observer: &'a dyn Observer,
    workers: usize,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

/// Wakes the workers who wait for a task to end, even if that task panics.
struct Doing<'s, 'a> {
    schedule: &'s Schedule<'a>,
    is_opening: bool,
}

impl Drop for Doing<'_, '_> {
    fn drop(&mut self) {
        let mut state = lock(&self.schedule.state);
        state.opening -= usize::from(self.is_opening);
        if self.is_opening || state.holds_hidden_tests {
            self.schedule.changed.notify_all();
        }
        state.holds_hidden_tests &= !std::thread::panicking();
    }
}

pub fn run(
    engine: &Engine,
    jobs: &[Job],
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Interrupted> {
    let runs: usize = jobs.iter().map(|job| job.problem.test_count().max(1)).sum();

    let workers = engine.workers.min(runs);
    let waiting = (0..jobs.len()).map(|job| (job, false)).collect();
    // No student reads the results of `verify`, or of a rerun that starts with the last failures.
    let holds_hidden_tests =
        jobs.iter().all(|job| job.first.is_empty() && !job.tries_skipped_tests);
    let state = Mutex::new(State { waiting, holds_hidden_tests, ..State::default() });
    jobs.iter().for_each(|job| _ = job.problem.file_stamps());
    let (peers, changed) = (Peers::new(jobs), Condvar::new());
    let schedule = Schedule { engine, jobs, peers, observer, workers, state, changed };
    let mut done = Vec::with_capacity(jobs.len());
    for share in on_threads(workers, || schedule.work()) {
        done.extend(share?);
    }
    done.order_by_key(|(job, _)| *job);
    Ok(done.into_iter().map(|(_, judged)| judged).collect())
}

impl<'a> Schedule<'a> {
    fn work(&self) -> Result<Vec<(usize, Judged)>, Interrupted> {
        let (mut done, mut own_job) = (Vec::new(), None);
        while let Some(task) = self.next_task(own_job) {
            let _doing = Doing { schedule: self, is_opening: matches!(task, Task::Open { .. }) };
            if self.engine.cancel().is_cancelled() {
                break;
            }
            match task {
                Task::Open { job, was_put_off: false } if self.is_better_opened_later(job) => {
                    lock(&self.state).waiting.push_back((job, true));
                }
                Task::Open { job, .. } => {
                    own_job = Some(job);
                    done.extend(self.open(job)?.map(|judged| (job, judged)));
                }
                Task::Test { job, turn, suite, built } => {
                    own_job = Some(job);
                    match suite {
                        Some(suite) => self.run_suite(job, turn, &suite, &built)?,
                        None => self.run_test(job, turn, &built)?,
                    }
                }
                Task::Conclude(index, active) => {
                    let (job, Active { built, progress }) = (&self.jobs[index], *active);
                    let Progress { queue, result, tests_run, .. } = progress;
                    self.observer.tests_done(job.problem.test_count() - tests_run);
                    let remarks = built.0.remarks().clone();
                    drop(built);
                    done.push((
                        index,
                        submission::conclude(self.engine, job, result, queue, &remarks)?,
                    ));
                }
                Task::LetGo(built) => drop(built),
            }
        }
        if self.engine.cancel().is_cancelled() { Err(Interrupted) } else { Ok(done) }
    }

    /// True while another worker prepares something that speeds up this job's build.
    fn is_better_opened_later(&self, job: usize) -> bool {
        self.engine.builder.is_better_built_later(|| self.engine.read(&self.jobs[job]).1.ok())
    }

    /// Gives the result of a job that has nothing to run. It is not built if every result is known.
    fn open(&self, index: usize) -> Result<Option<Judged>, Interrupted> {
        let (engine, job) = (self.engine, &self.jobs[index]);
        let set_aside = lock(&self.state).set_aside.remove(&index);
        if set_aside.is_none() {
            self.observer.job_started(job);
        }
        let tests_run = set_aside.as_ref().map_or(0, |progress| progress.tests_run);
        let (result, recipe) = engine.read(job);
        let opened = recipe.and_then(|recipe| {
            let (keys, identity) = (ResultKeys::of(engine, job, &recipe)?, recipe.identity().ok());
            let mut queue = match set_aside {
                Some(earlier) if earlier.identity == identity => earlier.queue,
                Some(_) => return Err(Failure::host("it changed while the judge was running")),
                None => TestQueue::new(job, keys.reusable()),
            };
            let stored = keys.stored_remarks();
            let needs_build = queue.peek().is_some() || stored.is_none();
            let runner = needs_build.then(|| Runner::build(engine, job, recipe)).transpose()?;
            runner
                .iter()
                .filter(|_| stored.is_none())
                .for_each(|it| keys.store_remarks(it.remarks()));
            let built = runner.map(|it| (it.among(self.workers), keys));
            Ok((queue, identity, built.ok_or(stored.unwrap_or_default())))
        });
        let judged = match opened {
            Ok((queue, identity, Ok(built))) => {
                let progress = Progress { identity, queue, result, tests_run };
                lock(&self.state).active.insert(index, Active { built: built.into(), progress });
                return Ok(None);
            }
            Ok((queue, _, Err(remarks))) => {
                submission::conclude(engine, job, result, queue, &remarks)?
            }
            Err(failure) => Judged::failed(result, failure)?,
        };
        self.observer.tests_done(job.problem.test_count() - tests_run);
        Ok(Some(judged))
    }

    fn run_test(
        &self,
        job: usize,
        turn: Turn,
        (runner, keys): &(Runner, ResultKeys),
    ) -> Result<(), Interrupted> {
        let result = steady::judge(self.engine, &self.jobs[job].problem, turn.test, |case| {
            if turn.is_brief {
                keys.brief(turn.test, || runner.judge_briefly(case))
            } else {
                runner.judge_for_good(case)
            }
        })?;
        let (Ok(result) | Err(result)) = result;
        if !turn.is_brief {
            keys.store(turn.test, &result);
            self.observer.tests_done(1);
        }
        if let Some(active) = lock(&self.state).active.get_mut(&job) {
            active.progress.tests_run += usize::from(!turn.is_brief);
            active.progress.queue.record(turn, result);
        }
        Ok(())
    }

    fn run_suite(
        &self,
        job: usize,
        turn: Turn,
        suite: &SuiteTurn,
        (runner, keys): &(Runner, ResultKeys),
    ) -> Result<(), Interrupted> {
        let results = steady::judge(self.engine, &self.jobs[job].problem, turn.test, |case| {
            runner.settled(&|runner| runner.judge_suite(case, &self.peers, &|| suite.listener()))
        })?;
        let results = suite.wanted(results.unwrap_or_else(|failure| vec![failure]));
        let counted = if turn.is_brief { &[] } else { &results[..] };
        counted.iter().for_each(|(turn, result)| keys.store(turn.test, result));
        self.observer.tests_done(counted.len());
        if let Some(active) = lock(&self.state).active.get_mut(&job) {
            active.progress.tests_run += counted.len();
            active.progress.queue.record_suite(results);
        }
        Ok(())
    }

    fn next_task(&self, own_job: Option<usize>) -> Option<Task<'a>> {
        let mut state = lock(&self.state);
        loop {
            if let Some(task) = own_job.and_then(|job| state.task_of(job)) {
                return Some(task);
            }
            if let Some((job, was_put_off)) = state.waiting.pop_front() {
                state.opening += 1;
                return Some(Task::Open { job, was_put_off });
            }
            let jobs: Vec<_> = state.active.keys().copied().collect();
            let task = jobs.into_iter().find_map(|job| state.task_of(job));
            let expects_more = state.opening > 0 || state.holds_hidden_tests;
            if task.is_some() || !expects_more || self.engine.cancel().is_cancelled() {
                return task;
            }
            if state.release_hidden_tests() {
                self.engine.builder.end_batch();
                self.changed.notify_all();
            } else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

impl<'a> State<'a> {
    /// `None` while other workers have the job's last tests; the last of them concludes it.
    fn task_of(&mut self, job: usize) -> Option<Task<'a>> {
        let Active { built, progress: Progress { queue, .. } } = self.active.get_mut(&job)?;
        if let Some(turn) =
            if self.holds_hidden_tests { queue.next_visible() } else { queue.next() }
        {
            return Some(Task::Test {
                job,
                turn,
                suite: queue.take_suite(turn),
                built: Arc::clone(built),
            });
        }
        if !queue.is_idle() {
            return None;
        }
        if queue.peek().is_none() {
            return Some(Task::Conclude(job, Box::new(self.active.remove(&job)?)));
        }
        // If no other job needs its place or is ahead of it, it stays open.
        if self.waiting.is_empty() && self.set_aside.is_empty() {
            return None;
        }
        let Active { built, progress } = self.active.remove(&job)?;
        self.set_aside.insert(job, progress);
        Some(Task::LetGo(built))
    }

    /// Tells whether it was time to. Call it when no worker can be given a task.
    fn release_hidden_tests(&mut self) -> bool {
        let is_time = self.holds_hidden_tests
            && self.opening == 0
            && self.active.values().all(|active| active.progress.queue.is_idle());
        if is_time {
            self.holds_hidden_tests = false;
            self.waiting.extend(self.set_aside.keys().map(|&job| (job, true)));
        }
        is_time
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;
    use crate::base::cancel::Cancel;
    use crate::compile::Builder;
    use crate::compile::cache::Cache;
    use crate::engine::Ready;
    use crate::problem::{Package, Source};
    use crate::sandbox::Sandbox;

    struct PanicsAt(&'static str);

    impl Observer for PanicsAt {
        fn job_started(&self, job: &Job) {
            assert_ne!(job.name, self.0);
        }
    }

    #[test]
    fn a_panic_while_a_job_is_opened_does_not_hang_the_other_workers() {
        let (ended, ending) = mpsc::channel::<()>();
        let judging = std::thread::spawn(move || {
            let _dropped_at_the_end = ended;
            let sandbox = Sandbox::new(
                "unused".as_ref(),
                None,
                Default::default(),
                2,
                Cancel::new().unwrap(),
            );
            let builder = Builder::new(
                sandbox.unwrap(),
                Default::default(),
                Cache::temporary(),
                encoding_rs::UTF_8,
            );
            let engine = Engine {
                journals: Default::default(),
                forgets_checks: false.into(),
                tools: Default::default(),
                builder,
                workers: 2,
                keeps_sources: false,
                machine: Default::default(),
            };
            let problem = Ready::for_tests(Package::default());
            let jobs = ["first", "second"].map(|name| Job::new(&problem, Source::at(name)));
            run(&engine, &jobs, &PanicsAt("first")).is_ok()
        });
        assert_eq!(
            ending.recv_timeout(Duration::from_secs(60)),
            Err(mpsc::RecvTimeoutError::Disconnected)
        );
        assert!(judging.join().is_err());
    }
}
