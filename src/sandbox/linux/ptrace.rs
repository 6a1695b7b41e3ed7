//! The `ptrace` requests that the tracer makes. Each fails if the thread has been killed meanwhile.

use std::io;
use std::mem::MaybeUninit;

use libc::{c_long, user_regs_struct};

use super::policy::own_syscall;

const POKEDATA: usize = 5;
const CONT: usize = 7;
const SYSCALL: usize = 24;
const GETEVENTMSG: usize = 0x4201;
const GETSIGINFO: usize = 0x4202;
const GETREGSET: usize = 0x4204;
const SETREGSET: usize = 0x4205;
const SEIZE: usize = 0x4206;
const LISTEN: usize = 0x4208;
const NT_PRSTATUS: usize = 1;
pub const WORD_BYTES: usize = size_of::<usize>();
const OPTIONS: i32 = libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_EXITKILL;

/// A thread that is traced, or is about to be.
#[derive(Clone, Copy)]
pub struct Tracee(pub i32);

impl Tracee {
    /// # Safety
    ///
    /// `data` must be valid for the request.
    unsafe fn request(self, request: usize, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: the caller vouches for `data`.
        unsafe { own_syscall(libc::SYS_ptrace, [request, self.0 as usize, address, data, 0]) }
            .map(drop)
    }

    /// Traces it and all that it starts, without stopping it.
    pub fn seize(self) -> io::Result<()> {
        // SAFETY: the data is a number.
        unsafe { self.request(SEIZE, 0, OPTIONS as usize) }
    }

    /// With `until_return`, it stops again when its system call returns.
    pub fn resume(self, signal: i32, until_return: bool) {
        // SAFETY: the data is a number.
        let _ =
            unsafe { self.request(if until_return { SYSCALL } else { CONT }, 0, signal as usize) };
    }

    /// Leaves it stopped until someone sends it SIGCONT.
    pub fn leave_stopped(self) {
        // SAFETY: there is no data.
        let _ = unsafe { self.request(LISTEN, 0, 0) };
    }

    /// Writes whole words into a stopped thread's memory, and fills the last with zeros. A host may
    /// forbid writing anything under `/proc`, so `/proc/PID/mem` would not do.
    pub fn write(self, address: u64, bytes: &[u8]) -> io::Result<()> {
        for (nth, part) in bytes.chunks(WORD_BYTES).enumerate() {
            let mut word = [0; WORD_BYTES];
            word[..part.len()].copy_from_slice(part);
            let address = (address as usize).wrapping_add(nth * WORD_BYTES);
            // SAFETY: the data is a number, and the address is in the other process.
            unsafe { self.request(POKEDATA, address, usize::from_ne_bytes(word)) }?;
        }
        Ok(())
    }

    /// After `exec`, the id that the thread had before.
    pub fn former_id(self) -> Option<i32> {
        let mut id = 0u64;
        // SAFETY: this request writes one long.
        unsafe { self.request(GETEVENTMSG, 0, &raw mut id as usize) }.ok().map(|()| id as i32)
    }

    /// The address that caused the SIGSEGV that it is about to get.
    pub fn fault_address(self) -> Option<u64> {
        let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
        // SAFETY: this request fills in a `siginfo_t`, which is plain numbers in every variant.
        unsafe {
            self.request(GETSIGINFO, 0, info.as_mut_ptr() as usize).ok()?;
            Some(info.assume_init().si_addr() as u64)
        }
    }

    /// # Safety
    ///
    /// `T` must be plain numbers, laid out as the register set is.
    unsafe fn transfer<T>(self, request: usize, set: usize, value: &mut T) -> io::Result<()> {
        let mut slice =
            libc::iovec { iov_base: std::ptr::from_mut(value).cast(), iov_len: size_of::<T>() };
        // SAFETY: the kernel touches no more than the `iovec` describes.
        unsafe { self.request(request, set, &raw mut slice as usize) }
    }

    pub fn registers(self) -> Option<Registers> {
        // SAFETY: `user_regs_struct` is plain numbers, and is the set NT_PRSTATUS.
        unsafe {
            let mut registers: user_regs_struct = std::mem::zeroed();
            self.transfer(GETREGSET, NT_PRSTATUS, &mut registers).ok()?;
            Some(Registers(registers))
        }
    }

    pub fn set_registers(self, Registers(mut registers): Registers) -> io::Result<()> {
        // SAFETY: `user_regs_struct` is plain numbers, and is the set NT_PRSTATUS.
        unsafe { self.transfer(SETREGSET, NT_PRSTATUS, &mut registers) }
    }
}

#[derive(Clone, Copy)]
pub struct Registers(user_regs_struct);

#[cfg(target_arch = "x86_64")]
impl Registers {
    /// Restarts a call unless a handler runs.
    const ERESTARTNOHAND: i64 = 514;

    pub fn call(&self) -> c_long {
        self.0.orig_rax as c_long
    }

    pub fn arguments(&mut self) -> [&mut u64; 6] {
        let user_regs_struct { rdi, rsi, rdx, r10, r8, r9, .. } = &mut self.0;
        [rdi, rsi, rdx, r10, r8, r9]
    }

    pub fn result(&self) -> i64 {
        self.0.rax as i64
    }

    pub fn stack_pointer(&self) -> u64 {
        self.0.rsp
    }

    /// Makes the call that `tracee` is about to make return `result` instead.
    pub fn skip_call(mut self, tracee: Tracee, result: i64) -> io::Result<()> {
        (self.0.orig_rax, self.0.rax) = (u64::MAX, result as u64);
        tracee.set_registers(self)
    }

    /// Under tracing even an ignored signal wakes a thread, and a few calls then fail with EINTR.
    pub fn undo_interruption(mut self, tracee: Tracee) {
        let was_interrupted = self.call() >= 0 && self.result() == -i64::from(libc::EINTR);
        if was_interrupted && self.call() != libc::SYS_close {
            self.0.rax = -Self::ERESTARTNOHAND as u64;
            let _ = tracee.set_registers(self);
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    const NT_ARM_SYSTEM_CALL: usize = 0x404;

    pub fn call(&self) -> c_long {
        c_long::from(self.0.regs[8] as i32)
    }

    pub fn arguments(&mut self) -> [&mut u64; 6] {
        let [a, b, c, d, e, f, ..] = &mut self.0.regs;
        [a, b, c, d, e, f]
    }

    pub fn result(&self) -> i64 {
        self.0.regs[0] as i64
    }

    pub fn stack_pointer(&self) -> u64 {
        self.0.sp
    }

    /// Makes the call that `tracee` is about to make return `result` instead.
    pub fn skip_call(mut self, tracee: Tracee, result: i64) -> io::Result<()> {
        self.0.regs[0] = result as u64;
        // SAFETY: this register set is one int.
        unsafe { tracee.transfer(SETREGSET, Self::NT_ARM_SYSTEM_CALL, &mut -1i32) }?;
        tracee.set_registers(self)
    }

    /// The result has replaced the call's first argument here, so it cannot be made again.
    pub fn undo_interruption(self, _tracee: Tracee) {}
}
