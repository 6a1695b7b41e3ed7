//! Receives problems from the Competitive Companion browser extension, and writes their folders.

mod folder;
mod server;
mod task;

pub use folder::{Written, received};
pub use server::{Event, serve};
