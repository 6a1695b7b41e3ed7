//! Answers the page. No part of a request is ever used as a path.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE;
use serde_json::json;

use super::Grading;
use super::keeper::Board;
use crate::base::http::{Connection, Head, Refusal};
use crate::class::marks::{self, Entry};
use crate::report::html;

const SAVE: &str = "entries";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
/// The address holds the secret, and the page holds the whole class's work.
const HEADERS: &str = "Cache-Control: no-store\r\nReferrer-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n";

pub struct Desk {
    pub results: PathBuf,
    pub marker: String,
    /// The same whenever this marker reviews this folder.
    pub seat: String,
    /// With its port.
    pub host: String,
    pub secret: String,
    pub board: Arc<Board>,
}

struct Reply {
    content_type: &'static str,
    length: u64,
    body: Box<dyn Read>,
}

impl Reply {
    fn of(content_type: &'static str, text: String) -> Self {
        Self { content_type, length: text.len() as u64, body: Box::new(Cursor::new(text)) }
    }
}

fn failure(error: impl Into<anyhow::Error>) -> Refusal {
    Refusal::new("500 Internal Server Error", format!("{:#}", error.into()))
}

impl Desk {
    pub fn attend(&self, mut connection: Connection) -> io::Result<()> {
        let request = connection.request(&|head| self.admit(head));
        let (status, mut reply) = match request.and_then(|(path, body)| self.reply(&path, &body)) {
            Ok(reply) => ("200 OK", reply),
            Err(Refusal { status, reason }) => (status, Reply::of(PLAIN_TEXT, reason)),
        };
        let headers = format!("{HEADERS}Content-Type: {}\r\n", reply.content_type);
        connection.answer(status, &headers, &mut reply.body, reply.length)
    }

    /// What follows the secret.
    fn route<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (secret, route) = path.strip_prefix('/')?.split_once('/')?;
        // Hashes are compared in constant time.
        (blake3::hash(secret.as_bytes()) == blake3::hash(self.secret.as_bytes())).then_some(route)
    }

    fn admit(&self, head: &Head) -> Result<usize, Refusal> {
        let is_own = head.header("Host")?.as_ref() == Some(&self.host)
            && head
                .header("Origin")?
                .is_none_or(|it| it.strip_prefix("http://") == Some(&self.host));
        match self.route(head.path).filter(|_| is_own) {
            None => {
                Err(Refusal::new("403 Forbidden", "Open the address that `judge review` printed."))
            }
            Some(SAVE) => head.posted_json(),
            Some(_) if head.method == "GET" => Ok(0),
            Some(_) => Err(Refusal::new("405 Method Not Allowed", "it is not a GET")),
        }
    }

    fn reply(&self, path: &str, body: &[u8]) -> Result<Reply, Refusal> {
        match Vec::from_iter(self.route(path).unwrap_or_default().split('/'))[..] {
            [""] => {
                self.board.catch_up();
                let page =
                    std::fs::read_to_string(self.results.join(html::FILE_NAME)).map_err(failure)?;
                let session = json!({"marker": self.marker, "seat": self.seat});
                Ok(Reply::of(
                    "text/html; charset=utf-8",
                    html::served(&page, &session).map_err(failure)?,
                ))
            }
            [SAVE] => {
                let entries: Vec<Entry> =
                    serde_json::from_slice(body).map_err(Refusal::malformed)?;
                marks::append(&self.results, &self.marker, &entries).map_err(failure)?;
                self.board.wake();
                Ok(Reply::of(PLAIN_TEXT, String::new()))
            }
            ["state", known] => {
                let state = self.board.state();
                let summary = if known == state.version { "null" } else { &state.summary };
                let rest = json!({"version": state.version, "fault": state.fault, "is_judging": state.is_judging});
                Ok(Reply::of("application/json", format!("[{rest},{summary}]")))
            }
            [kind @ ("input" | "answer"), problem, test] => {
                self.test_file(problem, test, kind == "input")
            }
            _ => Err(Refusal::new("404 Not Found", "There is no such page.")),
        }
    }

    fn test_file(&self, problem: &str, test: &str, is_input: bool) -> Result<Reply, Refusal> {
        let [problem, test] = [problem, test].map(|it| {
            String::from_utf8_lossy(&BASE64_URL_SAFE.decode(it).unwrap_or_default()).into_owned()
        });
        let path = Grading::load(&self.results).test_file(&problem, &test, is_input).ok_or_else(|| {
            let reason = "That test has no such file in its problem's folder, or the class was not graded here.";
            Refusal::new("404 Not Found", reason)
        })?;
        let file = File::open(path).map_err(failure)?;
        let length = file.metadata().map_err(failure)?.len();
        Ok(Reply { content_type: PLAIN_TEXT, length, body: Box::new(file) })
    }
}
