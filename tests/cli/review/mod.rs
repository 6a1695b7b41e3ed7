//! `judge review`, spoken to as its page does.

mod interleaving;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::classes::{ADD, SUB, class, grade};
use crate::common::{Workspace, eventually};

/// Dropping it kills it.
pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    pub fn start(files: &Workspace, results: &str, marker: &str) -> Self {
        let mut command = files.command(&["review", results, "--as", marker, "--no-open"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let server = Self { child, address: address.trim().to_owned() };
        assert!(address.starts_with("http://127.0.0.1:"), "it did not start");
        server
    }

    fn host_and_secret(&self) -> (&str, &str) {
        self.address["http://".len()..].trim_end_matches('/').split_once('/').unwrap()
    }

    /// `HOST` and `SECRET` in `head` stand for its own.
    fn send(&self, head: &str, body: &str) -> TcpStream {
        let (host, secret) = self.host_and_secret();
        let mut stream = TcpStream::connect(host).unwrap();
        let head = head.replace("HOST", host).replace("SECRET", secret).replace('\n', "\r\n");
        write!(stream, "{head}\r\n\r\n{body}").unwrap();
        stream
    }

    fn get(&self, route: &str) -> (u32, String) {
        reply(self.send(&format!("GET /SECRET/{route} HTTP/1.1\nHost: HOST"), ""))
    }

    fn post(&self, entries: &Value) -> TcpStream {
        let body = entries.to_string();
        let head = "POST /SECRET/entries HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Type: application/json";
        self.send(&format!("{head}\nContent-Length: {}", body.len()), &body)
    }

    /// What a page that is opened now knows.
    fn summary(&self) -> Value {
        summary_in(&self.get("").1)
    }

    #[track_caller]
    fn save(&self, mut entry: Value) {
        entry["assignment"] = self.summary()["policy"]["stamp"].take();
        assert_eq!(reply(self.post(&json!([entry]))), (200, String::new()));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The status is 0 if there was no answer.
fn reply(mut stream: TcpStream) -> (u32, String) {
    let mut text = String::new();
    let _ = stream.read_to_string(&mut text);
    let status = text.split(' ').nth(1).map_or(0, |it| it.parse().unwrap());
    (status, text.split_once("\r\n\r\n").unwrap_or_default().1.to_owned())
}

fn summary_in(page: &str) -> Value {
    let block = page.split_once("id=\"data-summary\"><!--").unwrap().1;
    serde_json::from_str(block.lines().next().unwrap()).unwrap()
}

#[test]
fn an_entry_reaches_its_markers_file_and_every_report() {
    let files = class(&[("s1/add.sh", ADD), ("s2/add_a.sh", SUB), ("s2/add_b.sh", ADD)]);
    files.write("roster.csv", "id,grade\ns1,\ns2,\n");
    let outcome = files.judge(&["grade", "class", "--roster", "roster.csv", "--out", "my grades"]);
    let table = outcome.exits(0).says("`judge review 'my grades'`").stdout.trim_end();
    assert!(table.ends_with("1 grade is not final") && table.matches("not final").count() == 1);
    let server = Server::start(&files, "my grades", "kim");
    let comment = "=1+1; -x, \"y\"\ns2,add,0";
    server.save(
        json!({"id": "m1", "student": "s1", "problem": "add", "adjust": "-5", "comment": comment}),
    );
    assert!(files.read("my grades/marks/kim.csv").contains(",s1,add,,-5,,,,\"'=1+1;' -x"));
    server.save(json!({"id": "m2", "student": "s2", "problem": "add", "file": "add_b.sh"}));
    eventually("the chosen file is judged", || {
        files.read("my grades/upload.csv") == "id,grade\ns1,95\ns2,100\n"
    });
    assert!(files.read("my grades/feedback/s1.html").contains("=1+1; -x, &#34;y&#34;\ns2,add,0"));
    assert!(!files.path("decisions.csv").exists() && !files.path("my grades/kept").exists());

    // A spreadsheet saves the file in its own way.
    files.write("my grades/marks/kim.csv", "student;problem;adjust\r\ns1;add;-1,5\r\n");
    server.save(json!({"id": "m3", "student": "s2", "problem": "add", "score": "9"}));
    eventually("both count", || files.read("my grades/upload.csv") == "id,grade\ns1,98.5\ns2,9\n");
}

#[test]
fn an_extension_brings_in_the_attempt_that_is_now_on_time() {
    let files =
        class(&[("s1_2026-03-09-10-00/add.sh", "echo 3"), ("s1_2026-03-11-10-00/add.sh", ADD)]);
    files.write("assignment.toml", "attempt = 'on-time'\ndue = 2026-03-09T23:59:00");
    grade(&files, &["-p", "problems/add", "--pattern", "{student}_{attempt}"]).exits(0);
    let server = Server::start(&files, "graded", "kim");
    let comes_to = |total: f64| {
        eventually("it is judged", || server.summary()["students"][0]["total"] == total);
    };
    comes_to(50.0);
    server.save(json!({"id": "m1", "student": "s1", "due": "2026-03-12T12:00:00"}));
    comes_to(100.0);
    server.save(json!({"id": "m2", "replaces": "m1", "student": "s1"}));
    comes_to(50.0);
}

#[test]
fn it_answers_only_its_own_page_and_serves_only_tests() {
    let files = class(&[("s1/add.sh", ADD)]);
    let long = format!("1 2\n{}", "unread\n".repeat(5000));
    grade(files.write("problems/add/1.in", &long), &[]).exits(0);
    let server = Server::start(&files, "graded", "kim");
    let post = "POST /SECRET/entries HTTP/1.1\nHost: HOST\nContent-Type:";
    for (head, status) in [
        ("GET /SECRET/ HTTP/1.1\nHost: HOST".to_owned(), 200),
        ("GET / HTTP/1.1\nHost: HOST".to_owned(), 403),
        ("GET /SECRETx/ HTTP/1.1\nHost: HOST".to_owned(), 403),
        ("GET /SECRET/ HTTP/1.1\nHost: example.invalid".to_owned(), 403),
        ("GET /SECRET/ HTTP/1.1\nHost: HOST\nOrigin: http://127.0.0.1:1".to_owned(), 403),
        ("GET /SECRET/../results.json HTTP/1.1\nHost: HOST".to_owned(), 404),
        (format!("{post} text/plain\nContent-Length: 0"), 415),
        (format!("{post} application/json\nContent-Length: 99999999"), 413),
        (format!("{post} application/json\nContent-Length: 0"), 400),
    ] {
        assert_eq!(reply(server.send(&head, "")).0, status, "{head}");
    }
    let unreadable = json!([{"assignment": "add", "id": "m1", "student": "s1", "score": "many"}]);
    assert_ne!(reply(server.post(&unreadable)).0, 200);
    assert!(!files.path("graded/marks").exists());

    // The problem `add` and its test `1`.
    let input = "input/YWRk/MQ==";
    assert_eq!(server.get(input), (200, long));
    crate::common::Outcome::of(files.program("cp").args(["-R", "graded", "sent"])).exits(0);
    assert_eq!(Server::start(&files, "sent", "kim").get(input).0, 404);
    std::fs::remove_file(files.write("private", "x").path("problems/add/1.in")).unwrap();
    std::os::unix::fs::symlink(files.path("private"), files.path("problems/add/1.in")).unwrap();
    assert_eq!(server.get(input).0, 404);
    files.judge(&["review", "graded", "--as", "../kim"]).exits(2).says("--as");
    files.judge(&["review", "class", "--as", "kim"]).exits(2).says("holds no grades");
}
