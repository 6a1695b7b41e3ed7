//! What a run holds through its open files: the kernel's buffers, and files that it has deleted.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::procfs::{Process, read, value};
use crate::base::units::ByteSize;
use crate::sandbox::scratch;

/// A pipe has this many pages, and the filter keeps it so.
const PAGES_PER_PIPE: u64 = 16;
const USUAL_SOCKET_BUFFER: u64 = 208 << 10;
/// Buffers are charged as if full, so an ordinary program's few are left out.
const FREE_BUFFERS: ByteSize = ByteSize::mib(4);

#[derive(Clone, Copy, Default)]
pub struct Held {
    pub buffers: ByteSize,
    pub unlinked: ByteSize,
}

pub struct Descriptors {
    pipe_bytes: u64,
    socket_bytes: u64,
    /// With a network namespace, the kernel counts the run's sockets wherever they are. Without
    /// one, scratch is no mount of its own either, and deleted files show only while open.
    has_namespaces: bool,
}

impl Descriptors {
    pub fn new(has_namespaces: bool, page_bytes: u64) -> Self {
        let setting = read("/proc/sys/net/core/wmem_default").trim().parse();
        let socket_bytes = setting.unwrap_or(USUAL_SOCKET_BUFFER);
        Self { pipe_bytes: PAGES_PER_PIPE * page_bytes, socket_bytes, has_namespaces }
    }

    /// `unaccepted` is the number of connections that wait at a listening socket.
    pub fn measure(&self, processes: &[Process], unaccepted: u64) -> Held {
        let (mut pipes, mut sockets, mut unlinked) =
            (HashSet::new(), HashMap::new(), HashMap::new());
        let scratch_device = fs::metadata(".").map(|scratch| scratch.dev()).ok();
        for folder in processes.iter().map(Process::live_folder) {
            for entry in fs::read_dir(format!("{folder}/fd")).into_iter().flatten().flatten() {
                let Ok(file) = fs::metadata(entry.path()) else { continue };
                if file.file_type().is_fifo() {
                    pipes.insert((file.dev(), file.ino()));
                } else if file.file_type().is_socket() {
                    let info = format!("{folder}/fdinfo/{}", entry.file_name().display());
                    sockets.entry(file.ino()).or_insert_with(|| descriptors_in_flight(&info));
                } else if file.nlink() == 0 && Some(file.dev()) == scratch_device {
                    unlinked.insert(file.ino(), scratch::allocated(&file));
                }
            }
        }
        let mut socket_count = sockets.len() as u64 + sockets.values().sum::<u64>() + unaccepted;
        if self.has_namespaces {
            unlinked.clear();
            if !sockets.is_empty() {
                socket_count = socket_count.max(sockets_in_namespace());
            }
        }
        let capacity = pipes.len() as u64 * self.pipe_bytes + socket_count * self.socket_bytes;
        Held {
            buffers: ByteSize::bytes(capacity.saturating_sub(FREE_BUFFERS.as_bytes())),
            unlinked: unlinked.into_values().sum(),
        }
    }
}

/// A descriptor that was sent and not yet received is open in no process.
fn descriptors_in_flight(info: &str) -> u64 {
    value(&read(info), "scm_fds:").and_then(|count| count.parse().ok()).unwrap_or(0)
}

fn sockets_in_namespace() -> u64 {
    let table = read("/proc/self/net/sockstat");
    value(&table, "sockets: used").and_then(|count| count.parse().ok()).unwrap_or(0)
}
