//! The memory of a run's processes: their resident pages, and their shared mappings.

use std::collections::HashMap;

use super::policy::own_syscall;
use super::procfs::{Process, State, read, size, thread_state};
use crate::base::units::ByteSize;

const KCMP_VM: usize = 1;
/// How `maps` names a shared mapping that has no file.
const ANONYMOUS_SHARED: &str = " /dev/zero (deleted)";
/// Mappings that no process has resident are looked for only this often.
const SAMPLES_PER_MAPPING_SEARCH: u32 = 8;

#[derive(Default)]
pub struct Memory {
    /// Each shared mapping that is still in use, by inode, with the largest size that it was seen
    /// to have. The kernel keeps all its pages until the last of it is unmapped.
    shared: HashMap<u64, u64>,
    /// The largest mapping that was seen partly unmapped. A run that does so may have done it to
    /// the others between samples, so each is charged as much.
    largest_trimmed: u64,
    most_private: ByteSize,
    samples: u32,
}

impl Memory {
    /// Private memory of all, plus shared memory, plus the largest share of files, which they mostly
    /// have in common. `touched` is all that the run's page faults could have brought in, and
    /// `segments` is its System V memory. A total no higher than `peak` may be given roughly.
    pub fn measure(
        &mut self,
        processes: &[Process],
        touched: ByteSize,
        segments: ByteSize,
        peak: ByteSize,
    ) -> ByteSize {
        let several = processes.len() > 1;
        let statuses: Vec<_> = (processes.iter())
            .filter(|process| !(several && borrows_parents_memory(process)))
            .map(|process| (process, read(process.live_folder() + "/status")))
            .collect();
        let each =
            |key| statuses.iter().map(move |(_, status)| size(status, key).unwrap_or_default());
        let resident_shared = each("RssShmem:").max().unwrap_or_default();
        self.most_private = self.most_private.max(each("RssAnon:").max().unwrap_or_default());
        self.samples += 1;
        if resident_shared > ByteSize::default()
            || !self.shared.is_empty()
            || self.samples.is_multiple_of(SAMPLES_PER_MAPPING_SEARCH)
        {
            self.find_shared(processes);
        }
        let rest = each("RssFile:").max().unwrap_or_default()
            + resident_shared.max(self.shared(touched) + segments)
            + each("VmPTE:").sum()
            + each("VmSwap:").sum();
        let rough = rest + each("RssAnon:").sum();
        let may_share = statuses.len() > 1 && statuses.iter().any(|(process, _)| process.is_a_copy);
        if !may_share || rough <= peak {
            return rough;
        }
        // After a fork both sides show the pages that they share. The proportional figure divides
        // those, but takes a walk of the page tables, so it is read only when it could matter.
        let shares: Vec<_> = (statuses.iter().map(|(process, _)| process.live_folder()))
            .map(|folder| (size(&read(format!("{folder}/smaps_rollup")), "Pss_Anon:"), folder))
            .collect();
        // One that has ended meanwhile has left its share to those read after it.
        let still_held = shares.into_iter().filter_map(|(share, folder)| {
            let resident = size(&read(folder + "/status"), "RssAnon:")?;
            Some(share.map_or(resident, |share| share.min(resident)))
        });
        rest + still_held.sum()
    }

    /// Shared pages can leave the resident set and stay in memory. So mappings are charged their
    /// size, as far as the run can have touched them.
    pub fn shared(&self, touched: ByteSize) -> ByteSize {
        let sizes = self.shared.values().map(|&it| ByteSize::bytes(it.max(self.largest_trimmed)));
        let beyond_private = touched.as_bytes().saturating_sub(self.most_private.as_bytes());
        sizes.sum::<ByteSize>().min(ByteSize::bytes(beyond_private))
    }

    fn find_shared(&mut self, processes: &[Process]) {
        // By inode: how far into it the mappings reach, and how much of it they map.
        let mut found: HashMap<u64, (u64, u64)> = HashMap::new();
        for process in processes {
            let maps = read(process.live_folder() + "/maps");
            let lines = maps.lines().filter(|line| line.ends_with(ANONYMOUS_SHARED));
            for (inode, offset, length) in lines.filter_map(parse_mapping) {
                let (reach, mapped) = found.entry(inode).or_default();
                *reach = offset.saturating_add(length).max(*reach);
                *mapped = mapped.saturating_add(length);
            }
        }
        let earlier = std::mem::take(&mut self.shared);
        for (inode, (reach, mapped)) in found {
            let size = earlier.get(&inode).map_or(reach, |&size| size.max(reach));
            if mapped < size {
                self.largest_trimmed = self.largest_trimmed.max(size);
            }
            self.shared.insert(inode, size);
        }
    }
}

/// The inode, offset and length in a line of `maps`.
fn parse_mapping(line: &str) -> Option<(u64, u64, u64)> {
    let hex = |text| u64::from_str_radix(text, 16).ok();
    let fields: Vec<_> = line.split(' ').take(5).collect();
    let [range, _, offset, _, inode] = fields[..] else { return None };
    let (start, end) = range.split_once('-')?;
    Some((inode.parse().ok()?, hex(offset)?, hex(end)?.checked_sub(hex(start)?)?))
}

/// True between `vfork` and `exec`.
fn borrows_parents_memory(process: &Process) -> bool {
    if !process.is_a_copy {
        return false;
    }
    let args = [process.pid as usize, process.parent as usize, KCMP_VM, 0, 0];
    // SAFETY: this kind of comparison takes no pointers.
    if let Ok(order) = unsafe { own_syscall(libc::SYS_kcmp, args) } {
        return order == 0;
    }
    // Docker forbids `kcmp`. The parent of a `vfork` is blocked or about to be, and every one of
    // its counts of pages is the child's too.
    let counts = |id| read(format!("/proc/{id}/statm"));
    let child = counts(process.pid);
    matches!(
        thread_state(process.parent_thread),
        State::Blocked | State::Runnable | State::HeldByTracer
    ) && {
        let parent = counts(process.parent_thread);
        // A child that is still touching pages has moved on between the two reads.
        let later = counts(process.pid);
        parent == child || parent == later || {
            child != later && thread_state(process.parent_thread) == State::Blocked
        }
    }
}

pub fn own_peak() -> ByteSize {
    size(&read("/proc/self/status"), "VmHWM:").unwrap_or_default()
}
