//! Listens on the loopback addresses, with a thread for each connection.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

use super::folder::{self, Written};
use super::request::{Connection, Refusal};
use super::task::Task;
use crate::base::cancel::Cancel;
use crate::base::parallel::lock;

/// Beyond these, clients wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 64;
const PAUSE: Duration = Duration::from_millis(20);

pub enum Event {
    Received(Written),
    /// Why a request was turned away.
    Refused(String),
    Failed(io::Error),
}

pub struct Server {
    listeners: Vec<TcpListener>,
    pub port: u16,
}

struct Desk {
    /// Held while writing, so that a problem sent twice at once is written once.
    folder: Mutex<PathBuf>,
    tell: fn(Event),
}

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(wanted: u16) -> io::Result<Self> {
        let mut listeners = vec![TcpListener::bind((Ipv4Addr::LOCALHOST, wanted))?];
        let port = listeners[0].local_addr()?.port();
        match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
            Ok(listener) => listeners.push(listener),
            // A browser would send `localhost` to whoever holds it.
            Err(error) if error.kind() == ErrorKind::AddrInUse && wanted != 0 => return Err(error),
            Err(_) => {}
        }
        listeners.iter().try_for_each(|listener| listener.set_nonblocking(true))?;
        Ok(Self { listeners, port })
    }

    /// Writes problems into `folder` until it is cancelled.
    pub fn serve(&self, folder: PathBuf, cancel: &Cancel, tell: fn(Event)) -> io::Result<()> {
        let desk = Arc::new(Desk { folder: Mutex::new(folder), tell });
        while !cancel.is_cancelled() {
            let listeners = self.listeners.iter().map(|it| PollFd::new(it, PollFlags::IN));
            let mut waited: Vec<_> =
                listeners.chain([PollFd::new(cancel, PollFlags::IN)]).collect();
            match poll(&mut waited, None) {
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            for listener in &self.listeners {
                let is_full = Arc::strong_count(&desk) > MOST_CONNECTIONS;
                let started = (!is_full).then(|| {
                    let ((stream, _), desk) = (listener.accept()?, Arc::clone(&desk));
                    std::thread::Builder::new().spawn(move || desk.attend(stream))
                });
                match started {
                    Some(Ok(_)) => {}
                    Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
                    // Descriptors and threads come free as connections end.
                    _ => std::thread::sleep(PAUSE),
                }
            }
        }
        // A folder that is being written gets finished.
        drop(desk.folder.lock());
        Ok(())
    }
}

impl Desk {
    fn attend(&self, stream: TcpStream) -> io::Result<()> {
        let mut connection = Connection::new(stream)?;
        let task =
            connection.read_body().and_then(|body| Task::parse(&body).map_err(Refusal::malformed));
        let (status, event) = match task.map(|task| folder::write(&lock(&self.folder), &task)) {
            Ok(Ok(written)) => ("200 OK", Event::Received(written)),
            Ok(Err(error)) => ("500 Internal Server Error", Event::Failed(error)),
            Err(Refusal { status, reason }) => (status, Event::Refused(reason)),
        };
        (self.tell)(event);
        connection.answer(status)
    }
}
