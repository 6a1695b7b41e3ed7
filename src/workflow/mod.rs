//! What the commands do with problems. A workflow returns its result, and prints nothing.

pub mod add;
pub mod answers;
pub mod autograder;
pub mod companion;
pub mod doctor;
mod draw;
pub mod export;
pub mod generate;
pub mod handout;
pub mod harden;
pub mod matching;
pub mod programs;
pub mod run;
pub mod save;
pub mod scaffold;
pub mod stress;
pub mod verify;
pub mod watch;
