//! Makes up for a gap in older versions of gVisor, such as Debian 12's.

use libc::{AT_FDCWD, AT_NO_AUTOMOUNT, EINVAL, ENOSYS, SYS_seccomp, SYS_statx};

use super::bpf::{self, Action, Rule};
use super::policy::own_syscall;

/// Their `statx` rejects a flag with which folders are walked, so that no test could be found. Where
/// the call is absent altogether, every library uses the older one instead.
pub fn hide_partial_statx() {
    let mut facts = [0u64; 32];
    let (root, flags) = (c"/".as_ptr() as usize, AT_NO_AUTOMOUNT as usize);
    let args = [AT_FDCWD as usize, root, flags, 0, facts.as_mut_ptr() as usize];
    // SAFETY: the path is a C string, and the buffer has the size of a `struct statx`.
    if unsafe { own_syscall(SYS_statx, args) }.err().and_then(|it| it.raw_os_error())
        != Some(EINVAL)
    {
        return;
    }
    let mut code = bpf::addition(&[Rule::always(SYS_statx, Action::Fail(ENOSYS))]);
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    let args = [libc::SECCOMP_SET_MODE_FILTER as usize, 0, &raw const program as usize, 0, 0];
    let _ = rustix::thread::set_no_new_privs(true);
    // SAFETY: `program` and the code that it points to outlive the call, which only copies them.
    let _ = unsafe { own_syscall(SYS_seccomp, args) };
}
