//! Runs the shards of a command as a Slurm job array.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::bail;
use wait_timeout::ChildExt;

use super::redraw;
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::{store, text};
use crate::engine::Observer;
use crate::record::{Record, ResultsFolder, Shard, stored};

/// Tells a task which shard it is. The rest of its command line is the submitter's own.
const TASK_VARIABLE: &str = "JUDGE_SLURM_TASK";
/// The command comes as arguments, so no user's text is ever read by the shell.
const SCRIPT: &str = "#!/bin/sh\nexport JUDGE_SLURM_TASK=\"$SLURM_ARRAY_TASK_ID\"\nexec \"$@\"\n";
const MOST_TRIES: u32 = 3;
const COMMAND_DEADLINE: Duration = Duration::from_secs(120);
/// A controller that does not answer may be restarting.
const PATIENCE: Duration = Duration::from_secs(600);
const LONGEST_POLL: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(100);

pub struct Array<'a> {
    pub shards: u32,
    /// What each task runs.
    pub command: Vec<OsString>,
    /// The user's own, which win over the judge's, except for the array's indices.
    pub options: &'a [String],
    /// The folder of results. Every node must see it.
    pub out: &'a Path,
    pub cancel: &'a Cancel,
}

/// Hears how the array is getting on. Shards count as tests.
pub trait Watcher: Observer {
    fn state(&self, text: &str);
    fn event(&self, text: &str);
}

/// The shard to grade, if this process is one of the tasks of an array of `shards`.
pub fn own_shard(shards: u32) -> anyhow::Result<Option<Shard>> {
    let shard = std::env::var(TASK_VARIABLE).ok().map(|index| format!("{index}/{shards}").parse());
    shard.transpose().map_err(anyhow::Error::msg)
}

/// Cancels the job unless it is known to be over.
struct Submitted {
    id: String,
    /// Set if the job went to another cluster than this host's. Only that one knows the id.
    cluster: Option<String>,
    is_over: bool,
}

impl Submitted {
    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        // A profile's SQUEUE_PARTITION or SCANCEL_STATE would make the command pass over this job.
        let prefix = format!("{}_", name.to_uppercase());
        for (variable, _) in std::env::vars_os() {
            if variable.as_encoded_bytes().starts_with(prefix.as_bytes()) {
                command.env_remove(variable);
            }
        }
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        command
    }
}

impl Drop for Submitted {
    fn drop(&mut self) {
        if !self.is_over {
            let _ = call(self.command("scancel").arg(&self.id));
        }
    }
}

impl Array<'_> {
    /// Has each shard graded by a task, and merges their results.
    pub fn grade(&self, fresh: bool, watcher: &dyn Watcher) -> anyhow::Result<Record> {
        let results: Vec<_> = (1..=self.shards).map(|index| self.results_of(index)).collect();
        for (index, file) in (1..).zip(&results) {
            // A task's journal stays, so that it goes on from where it was; its results mark it as done.
            ResultsFolder::claim(&ResultsFolder::shard_in(self.out, index))?.journal(fresh)?;
            if file.exists() {
                std::fs::remove_file(file)?;
            }
        }
        self.run(watcher)?;
        redraw::merged(redraw::read(&results)?)
    }

    fn results_of(&self, shard: u32) -> PathBuf {
        ResultsFolder::shard_in(self.out, shard).join(stored::FILE_NAME)
    }

    /// For the script and the logs.
    fn folder(&self) -> PathBuf {
        let folder = ResultsFolder::shards_in(self.out);
        std::path::absolute(&folder).unwrap_or(folder)
    }

    /// Returns once every shard is done, submitting again those that end without being so.
    fn run(&self, watcher: &dyn Watcher) -> anyhow::Result<()> {
        store::replace(&self.script(), |out| out.write_all(SCRIPT.as_bytes()))?;
        watcher.tests_planned(self.shards as usize);
        let mut waiting: Vec<u32> = (1..=self.shards).collect();
        for attempt in 1..=MOST_TRIES {
            let mut job = self.submit(&waiting)?;
            let verb = if attempt == 1 { "submitted" } else { "resubmitted" };
            watcher.event(&format!("{verb} shard {} as Slurm job {}", ranges(&waiting), job.id));
            self.await_job(&mut job, &mut waiting, watcher)?;
            if waiting.is_empty() {
                return Ok(());
            }
        }
        let log = self.folder().join(format!("{}.log", waiting[0]));
        let text = text::read_settings(&log).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        bail!(
            "shard {} failed {MOST_TRIES} times. {} ends:\n{}\nRun the command again to go on from here.",
            ranges(&waiting),
            log.display(),
            lines[lines.len().saturating_sub(8)..].join("\n")
        )
    }

    fn script(&self) -> PathBuf {
        self.folder().join("task.sh")
    }

    fn submit(&self, shards: &[u32]) -> io::Result<Submitted> {
        let mut log = OsString::from("--output=");
        log.push(Path::new(&self.folder().to_string_lossy().replace('%', "%%")).join("%a.log"));
        let mut sbatch = Command::new("sbatch");
        // An sbatch that waits for the job would be given up on before it printed the id.
        sbatch.env_remove("SBATCH_WAIT");
        sbatch.args(["--parsable", "--job-name=judge", "--cpus-per-task=1"]).arg(log);
        sbatch.args(self.options.iter().filter(|it| !["--wait", "-W"].contains(&it.as_str())));
        sbatch.arg(format!("--array={}{}", ranges(shards), self.throttle().unwrap_or_default()));
        let printed = call(sbatch.arg(self.script()).args(&self.command))?;
        let mut fields = printed.lines().last().unwrap_or_default().trim().split(';');
        let Some(id) = fields.next().filter(|id| id.parse::<u64>().is_ok()) else {
            return Err(io::Error::other(format!("sbatch printed {printed:?}, not a job id")));
        };
        Ok(Submitted { id: id.into(), cluster: fields.next().map(String::from), is_over: false })
    }

    /// The `%4` of the user's `--array=1-16%4`, which limits how many tasks run at once.
    fn throttle(&self) -> Option<String> {
        let mut words = self.options.iter();
        let mut array = std::env::var("SBATCH_ARRAY_INX").ok();
        while let Some(word) = words.next() {
            if word.starts_with("-a") || word.starts_with("--ar") {
                let has_value = word.contains(|c: char| c.is_ascii_digit());
                array = if has_value { Some(word) } else { words.next() }.cloned();
            }
        }
        Some(format!("%{}", array?.split_once('%')?.1))
    }

    fn await_job(
        &self,
        job: &mut Submitted,
        waiting: &mut Vec<u32>,
        watcher: &dyn Watcher,
    ) -> anyhow::Result<()> {
        let (started, mut answered) = (Instant::now(), Instant::now());
        while !job.is_over {
            // Quick at first, for a small class; then gentle on the controller.
            let wake = Instant::now() + (started.elapsed() / 10).clamp(5 * TICK, LONGEST_POLL);
            while Instant::now() < wake {
                if self.cancel.is_cancelled() {
                    return Err(Interrupted.into());
                }
                std::thread::sleep(TICK);
            }
            // Without --all, a job in a hidden partition is not listed.
            let query = ["--noheader", "--all", "--array", "--format=%T", "--jobs", &job.id];
            match call(job.command("squeue").args(query)) {
                Ok(states) => {
                    let is_task = |line: &&str| !line.is_empty() && !line.starts_with("CLUSTER:");
                    let all = states.lines().filter(is_task).count();
                    let pending = states.matches("PENDING").count();
                    watcher.state(&format!(
                        "job {}: {} running, {pending} queued",
                        job.id,
                        all.saturating_sub(pending)
                    ));
                    (job.is_over, answered) = (all == 0, Instant::now());
                }
                Err(error) if error.to_string().contains("Invalid job id") => job.is_over = true,
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound || answered.elapsed() > PATIENCE =>
                {
                    return Err(error.into());
                }
                Err(_) => watcher.state("waiting for the controller to answer"),
            }
            watcher.tests_done(
                waiting.extract_if(.., |shard| self.results_of(*shard).exists()).count(),
            );
        }
        Ok(())
    }
}

/// `1-3,7`
fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        single => single[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

/// Gives what it printed. It has its own process group, so Ctrl-C cannot cut a submission short
/// and leave a job whose id nobody knows.
fn call(command: &mut Command) -> io::Result<String> {
    let name = command.get_program().display().to_string();
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut child = command.spawn().map_err(|cause| {
        io::Error::new(
            cause.kind(),
            format!("cannot run {name}: {cause}; --slurm needs Slurm's commands on the PATH"),
        )
    })?;
    let Some(status) = child.wait_timeout(COMMAND_DEADLINE)? else {
        child.kill().and_then(|()| child.wait())?;
        return Err(io::Error::other(format!("{name} did not answer")));
    };
    let (file, mut bytes) = (if status.success() { &mut stdout } else { &mut stderr }, Vec::new());
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    let text = text::utf8(&bytes).into_owned();
    if status.success() {
        Ok(text)
    } else {
        Err(io::Error::other(format!("{name} failed: {}", text.trim())))
    }
}
