//! Turns Ctrl-C, and a polite kill, into cancelled work.

use std::io;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Exit;
use crate::base::cancel::Cancel;

/// How long the command gets to unwind by itself. Supervisors end their runs either way.
const GRACE: Duration = Duration::from_secs(2);

/// Gives the switch that the first such signal throws.
pub fn on_signal() -> io::Result<Cancel> {
    let cancel = Cancel::new()?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let switch = cancel.clone();
    std::thread::Builder::new().spawn(move || {
        signals.forever().next();
        switch.cancel();
        std::thread::sleep(GRACE);
        std::process::exit(Exit::Interrupted as i32);
    })?;
    Ok(cancel)
}
