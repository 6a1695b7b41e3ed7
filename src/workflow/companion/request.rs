//! Reads one HTTP request, if it is one that the extension would send and a web page could not.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use crate::base::units::ByteSize;

const LARGEST_HEAD: usize = 16 << 10;
const LARGEST_BODY: ByteSize = ByteSize::mib(8);
const MOST_HEADERS: usize = 64;
/// For the whole request, however slowly it trickles in.
const LONGEST_REQUEST: Duration = Duration::from_secs(5);
const EXTENSION_ORIGINS: &[&str] = &["chrome-extension://", "moz-extension://"];
/// Any other name is a site that has pointed itself at this machine.
const OWN_HOSTS: &[&str] = &["localhost", "127.0.0.1", "[::1]"];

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
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_write_timeout(Some(LONGEST_REQUEST))?;
        Ok(Self { stream, deadline: Instant::now() + LONGEST_REQUEST })
    }

    pub fn read_body(&mut self) -> Result<Vec<u8>, Refusal> {
        let (mut received, mut filled) = (vec![0; LARGEST_HEAD], 0);
        let (head_length, body_length) = loop {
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
                break (length, admit(&head)?);
            }
        };
        let mut body = vec![0; body_length];
        received[head_length..filled].chain(self).read_exact(&mut body)?;
        Ok(body)
    }

    /// It grants no CORS, so a page's preflight fails.
    pub fn answer(mut self, status: &str) -> io::Result<()> {
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        self.stream.write_all(head.as_bytes())?;
        self.stream.shutdown(Shutdown::Write)?;
        // Closing with bytes unread would reset the connection and lose the answer.
        io::copy(&mut self, &mut io::sink()).map(drop)
    }
}

/// Gives the length of the body.
fn admit(head: &httparse::Request) -> Result<usize, Refusal> {
    let header = |name: &str| {
        let mut named = head.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
        match (named.next(), named.next()) {
            (only, None) => Ok(only.map(|it| String::from_utf8_lossy(it.value).to_lowercase())),
            _ => Err(Refusal::malformed(format!("it has two {name} headers"))),
        }
    };
    let is_extension = |origin: &String| EXTENSION_ORIGINS.iter().any(|it| origin.starts_with(it));
    if let Some(origin) = header("Origin")?.filter(|origin| !is_extension(origin)) {
        return Err(Refusal::new("403 Forbidden", format!("it came from the web page {origin}")));
    }
    let host = header("Host")?.unwrap_or_default();
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    if !OWN_HOSTS.contains(&with_port.map_or(host.as_str(), |(name, _)| name)) {
        return Err(Refusal::new("403 Forbidden", format!("it is for the host `{host}`")));
    }
    if head.method != Some("POST") {
        return Err(Refusal::new("405 Method Not Allowed", "it is not a POST"));
    }
    let content_type = header("Content-Type")?.unwrap_or_default();
    if content_type.split(';').next().map(str::trim) != Some("application/json") {
        return Err(Refusal::new("415 Unsupported Media Type", "its type is not application/json"));
    }
    let (Some(length), None) = (header("Content-Length")?, header("Transfer-Encoding")?) else {
        return Err(Refusal::new("411 Length Required", "it does not state its length"));
    };
    match length.parse::<u64>() {
        Ok(length) if length <= LARGEST_BODY.as_bytes() => Ok(length as usize),
        Ok(_) => Err(Refusal::new("413 Content Too Large", format!("it is over {LARGEST_BODY}"))),
        Err(_) => Err(Refusal::malformed("its length is not a number")),
    }
}
