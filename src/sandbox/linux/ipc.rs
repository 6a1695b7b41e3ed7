//! The System V objects in a supervisor's own IPC namespace, which outlast the run that made them.

use crate::base::units::ByteSize;

const SHM_INFO: i32 = 14;
const MSG_INFO: i32 = 12;
const SEM_INFO: i32 = 19;
/// About what the kernel keeps for each semaphore, and beside the text of each message.
const BYTES_PER_ITEM: u64 = 64;
const BYTES_PER_OBJECT: u64 = 1024;

/// Their size, which is zero only if there are none.
pub fn held(page_bytes: u64) -> ByteSize {
    // `shm_info` is a count and five longs. The other two are ten ints at most.
    let (mut segments, mut queues, mut sets) = ([0u64; 6], [0u32; 10], [0u32; 10]);
    // SAFETY: each buffer is as large and as aligned as the struct that its command fills in.
    unsafe {
        libc::syscall(libc::SYS_shmctl, 0, SHM_INFO, segments.as_mut_ptr());
        libc::syscall(libc::SYS_msgctl, 0, MSG_INFO, queues.as_mut_ptr());
        libc::syscall(libc::SYS_semctl, 0, 0, SEM_INFO, sets.as_mut_ptr());
    }
    let [segment_count, _, resident_pages, swapped_pages, ..] = segments;
    let [queue_count, messages, _, _, _, _, message_bytes, ..] = queues.map(u64::from);
    let [.., set_count, _, semaphores] = sets.map(u64::from);
    let objects = u64::from(segment_count as u32) + queue_count + set_count;
    ByteSize::bytes(
        (resident_pages + swapped_pages) * page_bytes
            + message_bytes
            + (messages + semaphores) * BYTES_PER_ITEM
            + objects * BYTES_PER_OBJECT,
    )
}
