//! Keeps `javac` running between the programs of a batch, since most of a small compile is its start.
//!
//! It runs in a sandbox of its own, whose folder holds one program at a time. It runs no code of
//! theirs, as annotation processing is off, and each compile has a new context. Only a success is
//! believed: after anything else the plain compiler runs, so every compile error is its own.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::parallel::lock;
use crate::base::paths;
use crate::base::units::ByteSize;
use crate::compile::compilation::{Compilation, as_argument, compiler_limits, keep_products};
use crate::compile::{Builder, Program};
use crate::sandbox::{Limits, Parked, Sandbox, Slot};

const SOURCE: &str = include_str!("WarmCompiler.java");
const SOURCE_NAME: &str = "WarmCompiler.java";
/// So many programs of a small batch are compiled plainly first.
const COLD_COMPILES: usize = 3;
/// A slower or larger compile is left to the plain compiler, whose limits are the ones that count.
const PATIENCE: Duration = Duration::from_secs(15);
const LARGEST_SOURCES: usize = 256 << 10;
const LEAST_TIME_LIMIT: Duration = Duration::from_secs(30);
const LEAST_MEMORY_LIMIT: ByteSize = ByteSize::mib(1024);
const LIFETIME: Duration = Duration::from_secs(3600);
const TICK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct WarmCompilers {
    /// Each with its toolchain.
    idle: Mutex<Vec<(blake3::Hash, Parked, Pipes)>>,
    asked: AtomicUsize,
    does_not_start: AtomicBool,
}

struct Pipes {
    requests: PipeWriter,
    replies: PipeReader,
}

impl WarmCompilers {
    /// Tells whether it compiled the program into `folder`.
    pub fn compile(&self, builder: &Builder, job: &Compilation, folder: &Path) -> io::Result<bool> {
        let (language, config) = (&job.language, &builder.config);
        let is_usual = language.jvm
            && !language.has_own_compile
            && job.extras.make.is_none()
            && job.extras.limits.time.is_none_or(|it| it >= LEAST_TIME_LIMIT)
            && job.extras.limits.memory.is_none_or(|it| it >= LEAST_MEMORY_LIMIT)
            && config.compile_time_limit.0 >= LEAST_TIME_LIMIT
            && config.compile_memory_limit.0 >= LEAST_MEMORY_LIMIT
            && job.sources.compiled().map(|file| file.bytes.len()).sum::<usize>()
                <= LARGEST_SOURCES;
        let Some(request) =
            request(job).filter(|_| is_usual && !self.does_not_start.load(Ordering::Relaxed))
        else {
            return Ok(false);
        };
        if self.asked.fetch_add(1, Ordering::Relaxed) < COLD_COMPILES
            && !builder.aids.is_batch_large()
        {
            return Ok(false);
        }
        // Options come with each request, so one serves the students' code and the tests alike.
        let stamps: Vec<_> = job.tools.iter().map(|it| &it.stamp).collect();
        let key = Fingerprint::new(Subject::Toolchain)
            .add(&(compilers_jvm(job), stamps, &language.env))
            .finish();
        let idle = lock(&self.idle).extract_if(.., |it| it.0 == key).next();
        let warm = idle.map(|(_, parked, pipes)| (builder.sandbox.resume(parked), pipes));
        let Some((mut slot, mut pipes)) = warm.or_else(|| start(builder, job)) else {
            self.does_not_start.store(!builder.sandbox.is_stopped(), Ordering::Relaxed);
            return Ok(false);
        };
        let mut files = job.sources.files.iter();
        let sent = (files
            .try_for_each(|file| slot.place(&file.name, |copy| copy.write_all(&file.bytes))))
        .and_then(|()| pipes.requests.write_all(request.as_bytes()));
        let Some(status) = sent.ok().and_then(|()| reply(&slot, &mut pipes)) else {
            return Ok(false);
        };
        if status == 0 {
            keep_products(&slot, folder)?;
        }
        // 1 is a compile error. After a crash of the compiler, its state is not to be trusted.
        if status <= 1 && slot.clear().is_ok() {
            lock(&self.idle).extend(slot.park().map(|parked| (key, parked, pipes)));
        }
        Ok(status == 0)
    }

    pub fn end_all(&self, sandbox: &Sandbox) {
        lock(&self.idle).drain(..).for_each(|(_, parked, _)| sandbox.end(parked));
    }
}

/// The compiler's own JVM, which need not be the one on the PATH, with its options.
pub(super) fn compilers_jvm(job: &Compilation) -> Option<Vec<String>> {
    let java = paths::real(&job.tools.first()?.path).ok()?.with_file_name("java");
    let options = job.language.compile.0.iter().filter_map(|word| word.strip_prefix("-J"));
    Some([java.to_str()?].into_iter().chain(options).map(str::to_owned).collect())
}

pub(super) fn compiler_options(job: &Compilation) -> impl Iterator<Item = &String> {
    let words = job.language.compile.0.iter().skip(1);
    words.filter(|it| !it.starts_with("-J") && *it != "{sources}")
}

/// `None` if a name cannot be put on a line.
fn request(job: &Compilation) -> Option<String> {
    let options = compiler_options(job);
    let names = job.sources.compiled().map(|file| as_argument(&file.name).into_string().ok());
    let words: Vec<_> = options.cloned().map(Some).chain(names).collect::<Option<_>>()?;
    Some(words.join("\0")).filter(|it| !it.contains(['\n', '\r'])).map(|it| it + "\n")
}

fn start<'a>(builder: &'a Builder, job: &Compilation) -> Option<(Slot<'a>, Pipes)> {
    let words = compilers_jvm(job)?.into_iter().chain(["-Xmx768m".into(), SOURCE_NAME.into()]);
    let words = words.map(Into::into);
    let program =
        Program::new(&builder.sandbox, words.collect(), &job.language.env, &job.tools, &[]);
    let limits = Limits { cpu: LIFETIME, wall: LIFETIME, ..compiler_limits(builder) };
    let mut slot = builder.sandbox.slot(&program.view).ok()?;
    slot.place(SOURCE_NAME, |copy| copy.write_all(SOURCE.as_bytes())).ok()?;
    let ((stdin, requests), (replies, stdout)) = (io::pipe().ok()?, io::pipe().ok()?);
    slot.start(&program.command::<String>([], limits), stdin.as_fd(), Some(stdout.as_fd())).ok()?;
    drop((stdin, stdout));
    let mut pipes = Pipes { requests, replies };
    reply(&slot, &mut pipes).filter(|&status| status == 0)?;
    slot.clear().ok()?;
    Some((slot, pipes))
}

fn reply(slot: &Slot, pipes: &mut Pipes) -> Option<u8> {
    let (started, tick) = (Instant::now(), Timespec::try_from(TICK).ok());
    while started.elapsed() < PATIENCE && !slot.is_given_up() {
        if poll(&mut [PollFd::new(&pipes.replies, PollFlags::IN)], tick.as_ref()) == Ok(1) {
            // More than the one byte would be the JVM's own complaint.
            let mut bytes = [0; 2];
            return (pipes.replies.read(&mut bytes).ok()? == 1).then_some(bytes[0]);
        }
    }
    None
}
