//! A switch that ends every run waiting on it.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex};

use crate::base::parallel::lock;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Closing the pipe's write end wakes all who poll its read end, now and later.
#[derive(Clone, Debug)]
pub struct Cancel(Arc<(PipeReader, Mutex<Option<PipeWriter>>)>);

impl Cancel {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self(Arc::new((reader, Mutex::new(Some(writer))))))
    }

    pub fn cancel(&self) {
        lock(&self.0.1).take();
    }

    pub fn is_cancelled(&self) -> bool {
        lock(&self.0.1).is_none()
    }
}

impl AsFd for Cancel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.0.as_fd()
    }
}
