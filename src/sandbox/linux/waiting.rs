//! Tells from `/proc` whether a run is asleep on a pipe, by the system call that each thread is in.

use std::fs::{self, File};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::{FileExt, MetadataExt};

use libc::c_long;

use super::calls::older;
use super::procfs::{read, value};
use super::tree::Tree;
use crate::sandbox::keyboard::{PATIENCE, Wait};

/// Of the descriptors that one call waits on, no more than this are looked at.
const MOST_POLLED: u64 = 1024;

/// A thread at one moment. If it is the same later, the thread has not run in between.
#[derive(PartialEq)]
struct Thread {
    id: i32,
    is_asleep: bool,
    switches: String,
}

/// What a sleeping thread waits for.
#[derive(Clone, Copy, PartialEq)]
enum Sleep {
    Read,
    Poll,
    /// An event loop, which watches the pipe but has a timer that is soon due.
    PollOrTimer,
    Timer,
    Other,
    Unseen,
}

pub fn wait_for(tree: Tree, pipe: BorrowedFd) -> Wait {
    let Ok(pipe) = rustix::fs::fstat(pipe) else { return Wait::Unseen };
    let threads = threads_of(tree);
    let asleep = threads.iter().filter(|thread| thread.is_asleep);
    let sleeps: Vec<_> =
        asleep.map(|thread| sleep_of(thread.id, (pipe.st_dev, pipe.st_ino))).collect();
    let has = |sleep| sleeps.contains(&sleep);
    // One thread may wake another and fall asleep between the looks at the two.
    let is_still = || sleeps.len() == threads.len() && threads == threads_of(tree);
    let is_polling = has(Sleep::Poll) || has(Sleep::PollOrTimer);
    if is_polling || has(Sleep::Read) {
        let is_at_rest = !has(Sleep::Timer) && !has(Sleep::PollOrTimer) && is_still();
        Wait::Reading { is_polling, is_at_rest }
    } else if has(Sleep::Unseen) && is_still() {
        Wait::Unseen
    } else {
        Wait::None
    }
}

fn threads_of(tree: Tree) -> Vec<Thread> {
    let ids = tree.processes().into_iter().flat_map(|process| process.threads);
    let thread = |id| {
        let status = read(format!("/proc/{id}/task/{id}/status"));
        let state = value(&status, "State:").filter(|it| !it.starts_with(['Z', 'X']))?;
        let switches = value(&status, "voluntary_ctxt_switches:").unwrap_or_default().to_owned();
        Some(Thread { id, is_asleep: state.starts_with('S'), switches })
    };
    ids.filter_map(thread).collect()
}

fn sleep_of(thread: i32, pipe: (u64, u64)) -> Sleep {
    let folder = format!("/proc/{thread}/task/{thread}");
    let line = read(format!("{folder}/syscall"));
    let mut words = line.split_whitespace();
    let call: c_long = match words.next().map(str::parse) {
        None => return Sleep::Unseen,
        Some(number) => number.unwrap_or(-1),
    };
    let hex = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
    let [first, second, _, fourth] = [(); 4].map(|()| words.next().and_then(hex).unwrap_or(0));
    let is_pipe = |fd: u64| {
        fs::metadata(format!("{folder}/fd/{}", fd as i32))
            .is_ok_and(|it| (it.dev(), it.ino()) == pipe)
    };
    let memory = |address, length: u64| {
        let mut bytes = vec![0; length as usize];
        let _ = File::open(format!("{folder}/mem")).map(|it| it.read_at(&mut bytes, address));
        bytes
    };
    let when = |is_on_pipe, sleep| if is_on_pipe { sleep } else { Sleep::Other };
    match call {
        libc::SYS_read | libc::SYS_readv | libc::SYS_preadv2 | libc::SYS_splice | libc::SYS_tee => {
            when(is_pipe(first), Sleep::Read)
        }
        // Go's runtime naps in the older `nanosleep`, which the C library does not use.
        libc::SYS_clock_nanosleep => Sleep::Timer,
        _ if call == libc::SYS_ppoll || Some(call) == older::POLL => {
            let entries = memory(first, u64::from(second as u32).min(MOST_POLLED) * 8);
            let reads_pipe = |&[a, b, c, d, e, f, ..]: &[u8; 8]| {
                i16::from_ne_bytes([e, f]) & (libc::POLLIN | libc::POLLRDNORM) != 0
                    && is_pipe(u32::from_ne_bytes([a, b, c, d]).into())
            };
            when(entries.as_chunks().0.iter().any(reads_pipe), Sleep::Poll)
        }
        _ if call == libc::SYS_pselect6 || Some(call) == older::SELECT => {
            let count = u64::from(first as u32).min(MOST_POLLED);
            let set = memory(second, count.div_ceil(8));
            let mut watched = (0..count).filter(|fd| set[*fd as usize / 8] >> (fd % 8) & 1 == 1);
            if count == 0 { Sleep::Timer } else { when(watched.any(is_pipe), Sleep::Poll) }
        }
        _ if [libc::SYS_epoll_pwait, libc::SYS_epoll_pwait2].contains(&call)
            || Some(call) == older::EPOLL_WAIT =>
        {
            let table = read(format!("{folder}/fdinfo/{}", first as i32));
            let watched: Vec<_> = table.lines().filter_map(|it| it.strip_prefix("tfd:")).collect();
            let reads_pipe = |entry: &&str| {
                let mut fields = entry.split_whitespace();
                let (fd, events) = (fields.next(), fields.nth(1).and_then(hex));
                events.is_some_and(|it| it & libc::EPOLLIN as u64 != 0)
                    && fd.and_then(|it| it.parse().ok()).is_some_and(is_pipe)
            };
            // With nothing else to watch, the timeout only bounds the wait for input.
            let has_timer = watched.len() > 1
                && call != libc::SYS_epoll_pwait2
                && (0..PATIENCE.as_millis() as i32).contains(&(fourth as i32));
            let sleep = if has_timer { Sleep::PollOrTimer } else { Sleep::Poll };
            when(watched.iter().take(MOST_POLLED as usize).any(reads_pipe), sleep)
        }
        _ => Sleep::Other,
    }
}
