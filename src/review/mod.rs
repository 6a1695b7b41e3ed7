//! `judge review`: serves the report to one marker, and saves what they enter.
//!
//! An entry is answered as soon as it is in the marker's file. The keeper, on its own thread, sees
//! that file change as it would any other, and draws the results folder again. The page asks for
//! what the keeper drew last.

mod desk;
mod grading;
mod keeper;

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::base::cancel::Cancel;
use crate::base::http::Listener;
use crate::base::message::Remarks;
use crate::base::{paths, text};
use crate::class::marks;
use crate::record::{PolicyFiles, stored};
use desk::Desk;
use encoding_rs::Encoding;
pub use grading::Grading;
use keeper::Keeper;

const LONGEST_NAME: usize = 100;
/// Below those that the system hands out by itself.
const USUAL_PORTS: std::ops::Range<u16> = 20_000..27_000;

pub struct Options<'a> {
    pub results: &'a Path,
    pub marker: &'a str,
    pub port: Option<u16>,
    pub named: PolicyFiles,
    pub encoding: &'a (dyn Fn() -> anyhow::Result<&'static Encoding> + Sync),
    /// The judge's own, to grade with.
    pub binary: PathBuf,
    pub cancel: &'a Cancel,
    pub remarks: Remarks,
}

pub struct Review<'a> {
    listener: Listener,
    desk: Arc<Desk>,
    keeper: Keeper<'a>,
}

impl<'a> Review<'a> {
    /// Brings the folder up to date, and listens.
    pub fn start(options: Options<'a>) -> anyhow::Result<Self> {
        let (results, marker) = (options.results, text::composed(options.marker.trim()));
        let is_plain = |c: char| c.is_alphanumeric() || " -_.@'".contains(c);
        ensure!(
            marker.starts_with(char::is_alphanumeric)
                && marker.chars().all(is_plain)
                && marker.len() <= LONGEST_NAME,
            "`{marker}` cannot name a file of marks; give your name in letters and digits with --as"
        );
        ensure!(
            results.is_dir() && stored::grading(results).is_some(),
            "{} holds no grades of a class; name the folder that `judge grade --out` wrote",
            results.display()
        );
        let seat = blake3::hash(
            &[paths::real(results)?.as_os_str().as_bytes(), marker.as_bytes()].join(&0),
        );
        let listener = match options.port {
            Some(port) => Listener::bind(port)
                .with_context(|| format!("cannot listen on port {port}; --port chooses another"))?,
            // A browser keeps what it could not send for each port apart.
            None => {
                let offset = u16::from_le_bytes([seat.as_bytes()[0], seat.as_bytes()[1]]);
                let usual = USUAL_PORTS.start + offset % USUAL_PORTS.len() as u16;
                Listener::bind(usual)
                    .or_else(|_| Listener::bind(0))
                    .context("cannot listen on 127.0.0.1")?
            }
        };
        let mut random = [0; 32];
        File::open("/dev/urandom").and_then(|mut it| it.read_exact(&mut random))?;
        let desk = Arc::new(Desk {
            results: results.to_owned(),
            marker,
            seat: seat.to_hex()[..16].to_owned(),
            host: format!("127.0.0.1:{}", listener.port),
            secret: blake3::hash(&random).to_hex()[..32].to_owned(),
            board: Arc::default(),
        });
        let keeper = Keeper::start(options, Arc::clone(&desk.board))?;
        Ok(Self { listener, desk, keeper })
    }

    /// It holds the secret.
    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.desk.host, self.desk.secret)
    }

    pub fn file(&self) -> PathBuf {
        marks::file_of(&self.desk.results, &self.desk.marker)
    }

    /// Until it is cancelled.
    pub fn serve(self) -> anyhow::Result<()> {
        let Self { listener, desk, keeper } = self;
        let cancel = keeper.cancel();
        std::thread::scope(|scope| {
            scope.spawn(|| keeper.run());
            let served =
                listener.serve(cancel, Arc::new(move |connection| desk.attend(connection)));
            cancel.cancel();
            Ok(served?)
        })
    }
}
