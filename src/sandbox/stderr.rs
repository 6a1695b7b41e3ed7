//! Keeps the start of a run's stderr, where a compiler says most, and its end, where a crash does.

use std::collections::VecDeque;
use std::io::{PipeReader, Read};

use crate::base::units::ByteSize;

const HEAD_BYTES: usize = 16 << 10;
const TAIL_BYTES: usize = 16 << 10;

pub struct Stderr {
    pub pipe: PipeReader,
    pub size: ByteSize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Stderr {
    pub fn new(pipe: PipeReader) -> Self {
        Self { pipe, head: Vec::new(), tail: VecDeque::new(), size: ByteSize::default() }
    }

    /// Tells whether there was anything to read.
    pub fn read_some(&mut self) -> bool {
        let mut buffer = [0; 16 << 10];
        let count = self.pipe.read(&mut buffer).unwrap_or(0);
        let (head, tail) = buffer[..count].split_at(count.min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        self.size = self.size + ByteSize::bytes(count as u64);
        count > 0
    }

    pub fn take_text(&mut self) -> String {
        let mut bytes = std::mem::take(&mut self.head);
        if self.size.as_bytes() > (bytes.len() + self.tail.len()) as u64 {
            bytes.extend("\n…\n".as_bytes());
        }
        bytes.extend(self.tail.drain(..));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
