//! Serves HTTP on the loopback addresses: one bounded request for each connection, on its own thread.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use super::cancel::Cancel;
use super::units::ByteSize;

const LARGEST_HEAD: usize = 16 << 10;
const LARGEST_BODY: ByteSize = ByteSize::mib(8);
const MOST_HEADERS: usize = 64;
/// For the whole request, however slowly it trickles in.
const LONGEST_REQUEST: Duration = Duration::from_secs(5);
/// Beyond these, clients wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 64;
const PAUSE: Duration = Duration::from_millis(20);

pub struct Listener {
    sockets: Vec<TcpListener>,
    pub port: u16,
}

pub type Attend = dyn Fn(Connection) -> io::Result<()> + Send + Sync;

impl Listener {
    /// On 127.0.0.1. Port 0 takes any that is free.
    pub fn bind(wanted: u16) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted))?;
        Ok(Self { port: socket.local_addr()?.port(), sockets: vec![socket] })
    }

    /// On every address that `localhost` may stand for.
    pub fn bind_localhost(wanted: u16) -> io::Result<Self> {
        let mut listener = Self::bind(wanted)?;
        match TcpListener::bind((Ipv6Addr::LOCALHOST, listener.port)) {
            Ok(socket) => listener.sockets.push(socket),
            // A browser would send `localhost` to whoever holds it.
            Err(error) if error.kind() == ErrorKind::AddrInUse && wanted != 0 => return Err(error),
            Err(_) => {}
        }
        Ok(listener)
    }

    /// Until it is cancelled.
    pub fn serve(&self, cancel: &Cancel, attend: Arc<Attend>) -> io::Result<()> {
        self.sockets.iter().try_for_each(|socket| socket.set_nonblocking(true))?;
        while !cancel.is_cancelled() {
            let sockets = self.sockets.iter().map(|it| PollFd::new(it, PollFlags::IN));
            let mut waited: Vec<_> = sockets.chain([PollFd::new(cancel, PollFlags::IN)]).collect();
            match poll(&mut waited, None) {
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            for socket in &self.sockets {
                let is_full = Arc::strong_count(&attend) > MOST_CONNECTIONS;
                let started = (!is_full).then(|| {
                    let ((stream, _), attend) = (socket.accept()?, Arc::clone(&attend));
                    std::thread::Builder::new().spawn(move || attend(Connection::new(stream)?))
                });
                match started {
                    Some(Ok(_)) => {}
                    Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
                    // Descriptors and threads come free as connections end.
                    _ => std::thread::sleep(PAUSE),
                }
            }
        }
        Ok(())
    }
}

pub struct Refusal {
    /// As in the status line: `403 Forbidden`.
    pub status: &'static str,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: &'static str, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }

    pub fn malformed(reason: impl ToString) -> Self {
        Self::new("400 Bad Request", reason.to_string())
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => {
                Self::new("408 Request Timeout", "it took too long to arrive")
            }
            ErrorKind::UnexpectedEof => Self::malformed("it was cut short"),
            _ => Self::malformed(error),
        }
    }
}

pub struct Connection {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}

impl Connection {
    fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(LONGEST_REQUEST))?;
        Ok(Self { stream, deadline: Instant::now() + LONGEST_REQUEST })
    }

    /// The path and the body. `admit` sees the head first, and gives the length of the body.
    pub fn request(
        &mut self,
        admit: &dyn Fn(&Head) -> Result<usize, Refusal>,
    ) -> Result<(String, Vec<u8>), Refusal> {
        let (mut received, mut filled) = (vec![0; LARGEST_HEAD], 0);
        let (path, head_length, body_length) = loop {
            if filled == LARGEST_HEAD {
                let status = "431 Request Header Fields Too Large";
                return Err(Refusal::new(status, "its headers are too long"));
            }
            match self.read(&mut received[filled..])? {
                0 => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
                count => filled += count,
            }
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut head = httparse::Request::new(&mut headers);
            let parsed = head.parse(&received[..filled]).map_err(Refusal::malformed)?;
            if let httparse::Status::Complete(length) = parsed {
                let [method, path] = [head.method, head.path].map(Option::unwrap_or_default);
                break (
                    path.to_owned(),
                    length,
                    admit(&Head { method, path, headers: head.headers })?,
                );
            }
        };
        let mut body = vec![0; body_length];
        received[head_length..filled].chain(self).read_exact(&mut body)?;
        Ok((path, body))
    }

    /// Each of `headers` ends its line. It grants no CORS, so another page's preflight fails.
    pub fn answer(
        mut self,
        status: &str,
        headers: &str,
        body: &mut dyn Read,
        length: u64,
    ) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {status}\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        self.stream.write_all(head.as_bytes())?;
        io::copy(&mut body.take(length), &mut self.stream)?;
        self.stream.shutdown(Shutdown::Write)?;
        // Closing with bytes unread would reset the connection and lose the answer.
        io::copy(&mut self, &mut io::sink()).map(drop)
    }
}

pub struct Head<'a> {
    pub method: &'a str,
    pub path: &'a str,
    headers: &'a [httparse::Header<'a>],
}

impl Head<'_> {
    /// In lower case.
    pub fn header(&self, name: &str) -> Result<Option<String>, Refusal> {
        let mut named = self.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
        match (named.next(), named.next()) {
            (only, None) => Ok(only.map(|it| String::from_utf8_lossy(it.value).to_lowercase())),
            _ => Err(Refusal::malformed(format!("it has two {name} headers"))),
        }
    }

    /// Admits only a POST of JSON, which no form can send, and gives the length of its body.
    pub fn posted_json(&self) -> Result<usize, Refusal> {
        if self.method != "POST" {
            return Err(Refusal::new("405 Method Not Allowed", "it is not a POST"));
        }
        let content_type = self.header("Content-Type")?.unwrap_or_default();
        if content_type.split(';').next().map(str::trim) != Some("application/json") {
            return Err(Refusal::new(
                "415 Unsupported Media Type",
                "its type is not application/json",
            ));
        }
        let (Some(length), None) =
            (self.header("Content-Length")?, self.header("Transfer-Encoding")?)
        else {
            return Err(Refusal::new("411 Length Required", "it does not state its length"));
        };
        match length.parse::<u64>() {
            Ok(length) if length <= LARGEST_BODY.as_bytes() => Ok(length as usize),
            Ok(_) => {
                Err(Refusal::new("413 Content Too Large", format!("it is over {LARGEST_BODY}")))
            }
            Err(_) => Err(Refusal::malformed("its length is not a number")),
        }
    }
}
