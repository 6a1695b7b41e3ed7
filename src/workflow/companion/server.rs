//! Takes the requests that the extension would send, and that a web page could not.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::folder::{self, Written};
use super::task::Task;
use crate::base::cancel::Cancel;
use crate::base::http::{Connection, Head, Listener, Refusal};
use crate::base::parallel::lock;

const EXTENSION_ORIGINS: &[&str] = &["chrome-extension://", "moz-extension://"];
/// Any other name is a site that has pointed itself at this machine.
const OWN_HOSTS: &[&str] = &["localhost", "127.0.0.1", "[::1]"];

pub enum Event {
    Received(Written),
    /// Why a request was turned away.
    Refused(String),
    Failed(io::Error),
}

/// Writes problems into `folder` until it is cancelled.
pub fn serve(
    listener: &Listener,
    folder: PathBuf,
    cancel: &Cancel,
    tell: fn(Event),
) -> io::Result<()> {
    // Held while writing, so that a problem sent twice at once is written once.
    let folder = Arc::new(Mutex::new(folder));
    let shared = Arc::clone(&folder);
    listener.serve(cancel, Arc::new(move |connection| attend(connection, &shared, tell)))?;
    // A folder that is being written gets finished.
    drop(folder.lock());
    Ok(())
}

fn attend(mut connection: Connection, folder: &Mutex<PathBuf>, tell: fn(Event)) -> io::Result<()> {
    let request = connection.request(&admit);
    let task = request.and_then(|(_, body)| Task::parse(&body).map_err(Refusal::malformed));
    let (status, event) = match task.map(|task| folder::write(&lock(folder), &task)) {
        Ok(Ok(written)) => ("200 OK", Event::Received(written)),
        Ok(Err(error)) => ("500 Internal Server Error", Event::Failed(error)),
        Err(Refusal { status, reason }) => (status, Event::Refused(reason)),
    };
    tell(event);
    connection.answer(status, "", &mut io::empty(), 0)
}

fn admit(head: &Head) -> Result<usize, Refusal> {
    let is_extension = |origin: &String| EXTENSION_ORIGINS.iter().any(|it| origin.starts_with(it));
    if let Some(origin) = head.header("Origin")?.filter(|origin| !is_extension(origin)) {
        return Err(Refusal::new("403 Forbidden", format!("it came from the web page {origin}")));
    }
    let host = head.header("Host")?.unwrap_or_default();
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    if !OWN_HOSTS.contains(&with_port.map_or(host.as_str(), |(name, _)| name)) {
        return Err(Refusal::new("403 Forbidden", format!("it is for the host `{host}`")));
    }
    head.posted_json()
}
