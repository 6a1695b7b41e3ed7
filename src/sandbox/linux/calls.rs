//! System calls, in the groups that the policy treats alike.

use libc::*;

/// Calls that touch only the caller, or files that Landlock and the mounts already guard.
#[rustfmt::skip]
pub const ALLOWED: &[c_long] = &[
    // Files
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_preadv2, SYS_pwritev2, SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_pipe2,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_readlinkat, SYS_mkdirat, SYS_mknodat,
    SYS_symlinkat, SYS_ftruncate, SYS_umask, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_splice,
    SYS_tee, SYS_copy_file_range, SYS_readahead,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_mlock, SYS_mlock2, SYS_mlockall, SYS_munlockall, SYS_munlock, SYS_membarrier, SYS_get_mempolicy,
    // Processes and threads
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_rseq,
    SYS_set_tid_address, SYS_set_robust_list, SYS_personality, SYS_landlock_restrict_self,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getpriority, SYS_getcpu,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid, SYS_setreuid, SYS_setregid,
    SYS_sched_rr_get_interval, SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo, SYS_getrandom,
    // Signals, time and waiting
    SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall, SYS_clock_gettime, SYS_clock_getres,
    SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_getitimer, SYS_setitimer,
    SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_eventfd2, SYS_ppoll,
    SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2,
    // Sockets that the run was allowed to make
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_sendmmsg, SYS_recvmmsg, SYS_listen,
];

/// The older forms that only x86-64 has, and those that `libc` names only there.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub mod older {
    use libc::*;
    pub const ALLOWED: &[c_long] = &[
        SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
        SYS_mknod, SYS_symlink, SYS_dup2, SYS_pipe, SYS_sendfile, SYS_fadvise64, SYS_poll,
        SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_signalfd, SYS_fork, SYS_vfork,
        SYS_arch_prctl, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit, SYS_pause, SYS_alarm, SYS_time,
    ];
    pub const CHANGING_MODE: &[c_long] = &[SYS_chmod];
    pub const CHANGING_OWNER_OR_TIMES: &[c_long] =
        &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    pub const FORKING: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const OPENING: &[c_long] = &[SYS_open, SYS_creat, SYS_pipe];
    pub const LINKING: &[c_long] = &[SYS_link, SYS_unlink];
    pub const RENAMING: &[c_long] = &[SYS_rename, RENAMEAT];
    pub const RENAMEAT: c_long = SYS_renameat;
    pub const OPEN: Option<c_long> = Some(SYS_open);
    pub const POLL: Option<c_long> = Some(SYS_poll);
    pub const SELECT: Option<c_long> = Some(SYS_select);
    pub const EPOLL_WAIT: Option<c_long> = Some(SYS_epoll_wait);
}

#[cfg(target_arch = "aarch64")]
pub mod older {
    use libc::c_long;
    /// `sendfile`, `getrlimit`, `setrlimit` and `fadvise64`.
    pub const ALLOWED: &[c_long] = &[71, 163, 164, 223];
    pub const CHANGING_MODE: &[c_long] = &[];
    pub const CHANGING_OWNER_OR_TIMES: &[c_long] = &[];
    pub const FORKING: &[c_long] = &[];
    pub const OPENING: &[c_long] = &[];
    pub const LINKING: &[c_long] = &[];
    pub const RENAMING: &[c_long] = &[RENAMEAT];
    pub const RENAMEAT: c_long = 38;
    pub const OPEN: Option<c_long> = None;
    pub const POLL: Option<c_long> = None;
    pub const SELECT: Option<c_long> = None;
    pub const EPOLL_WAIT: Option<c_long> = None;
}

/// These report success and do nothing. A run keeps its priority as it is, but Mono aborts if it
/// cannot set that, and copying a file fails if its extended attributes cannot be set.
#[rustfmt::skip]
pub const PRETENDED: &[c_long] = &[
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_sched_setscheduler, SYS_sched_setparam, SYS_setpriority, SYS_sync, SYS_syncfs,
];

/// `fallocate` can reserve disk past the file size limit; its callers fall back on writing.
#[rustfmt::skip]
pub const UNSUPPORTED: &[c_long] = &[
    SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr,
    SYS_flistxattr,
];

pub const CHANGING_MODE_OR_TIMES: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_utimensat];
pub const CHANGING_OWNER: &[c_long] = &[SYS_fchown, SYS_fchownat];
pub const SIGNALLING: &[c_long] =
    &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
pub const TRACING: &[c_long] = &[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev];

#[rustfmt::skip]
pub const SYSTEM_V_IPC: &[c_long] = &[
    SYS_shmget, SYS_shmat, SYS_shmdt, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
];

#[rustfmt::skip]
pub const MESSAGE_QUEUES: &[c_long] = &[
    SYS_mq_open, SYS_mq_unlink, SYS_mq_timedsend, SYS_mq_timedreceive, SYS_mq_notify,
    SYS_mq_getsetattr,
];

/// Calls that a program makes on purpose and no run may, with the error that Linux can give for
/// each. Those that runtimes try only to learn what the kernel has are not worth reporting.
#[rustfmt::skip]
pub const FORBIDDEN: &[(c_long, &str, c_int)] = &[
    (SYS_mount, "mount", EPERM), (SYS_umount2, "umount", EPERM), (SYS_chroot, "chroot", EPERM),
    (SYS_pivot_root, "pivot_root", EPERM), (SYS_unshare, "unshare", EPERM),
    (SYS_setns, "setns", EPERM), (SYS_setgroups, "setgroups", EPERM), (SYS_capset, "capset", EPERM),
    (SYS_sethostname, "sethostname", EPERM), (SYS_settimeofday, "settimeofday", EPERM),
    (SYS_clock_settime, "clock_settime", EPERM), (SYS_reboot, "reboot", EPERM),
    (SYS_syslog, "syslog", EPERM), (SYS_bpf, "bpf", EPERM), (SYS_seccomp, "seccomp", ENOSYS),
    (SYS_perf_event_open, "perf_event_open", EACCES), (SYS_userfaultfd, "userfaultfd", EPERM),
    (SYS_inotify_init1, "inotify_init", ENOSYS), (SYS_io_setup, "io_setup", ENOSYS),
    (SYS_vmsplice, "vmsplice", ENOSYS), (SYS_keyctl, "keyctl", ENOSYS),
    (SYS_add_key, "add_key", ENOSYS),
    #[cfg(target_arch = "x86_64")]
    (SYS_inotify_init, "inotify_init", ENOSYS),
];
