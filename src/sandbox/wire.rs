//! The messages between the judge and a supervisor: length-prefixed JSON, with descriptors.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::view::Grants;
use super::{Command, Facts, Level, Limits, Shortfall};

/// The first message to a supervisor.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub level: Level,
    pub grants: Grants,
    pub temp_folder: OsString,
    /// A folder that later views will draw on, so that the probe tries a grant there too.
    pub builds: Option<OsString>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes with stdin and, unless that is to join stderr, stdout.
    Run {
        command: Command,
        shortfalls: Vec<Shortfall>,
    },
    Stop,
    /// Asks for [`Reply::Idle`] once every thread of the run sleeps.
    ReportIdle,
    /// Asks for [`Reply::Lap`], after which the run is measured afresh, against these limits.
    Lap(Limits),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Comes with the open scratch folder.
    Ready {
        scratch: OsString,
    },
    Failed(String),
    NotStarted {
        errno: i32,
    },
    Idle {
        waited: Duration,
    },
    Lap(Facts),
    Ended {
        facts: Facts,
        left_files: bool,
        /// False if the run left something that only a new supervisor is free of.
        is_reusable: bool,
    },
}

const LENGTH_BYTES: usize = size_of::<u32>();

pub fn send(
    mut socket: &UnixStream,
    message: &impl Serialize,
    fds: &[BorrowedFd],
) -> io::Result<()> {
    let mut frame = Vec::with_capacity(1024);
    frame.extend([0; LENGTH_BYTES]);
    serde_json::to_writer(&mut frame, message)?;
    let length = u32::try_from(frame.len() - LENGTH_BYTES).map_err(io::Error::other)?;
    frame[..LENGTH_BYTES].copy_from_slice(&length.to_ne_bytes());

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() && !control.push(SendAncillaryMessage::ScmRights(fds)) {
        return Err(io::Error::other("too many descriptors for one message"));
    }
    let slices = [IoSlice::new(&frame)];
    let sent = retry_on_intr(|| sendmsg(socket, &slices, &mut control, SendFlags::empty()))?;
    socket.write_all(&frame[sent..])
}

/// Gives `UnexpectedEof` when the other side has gone.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; LENGTH_BYTES];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, RecvFlags::empty())
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    for fd in &fds {
        fcntl_setfd(fd, FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[received.bytes..])?;
    let mut body = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&body)?, fds))
}
