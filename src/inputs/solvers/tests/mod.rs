//! Tests of the built-ins through their public face.

mod answers;
mod generators;
mod inputs;
mod oracle;

use crate::seeded_cases as seeded;

use super::{Builtin, named};

const GRID_PROBLEMS: [&str; 2] = ["boj-1981", "boj-2842"];

fn builtin(name: &str) -> &'static Builtin {
    named(name).expect("a built-in problem")
}
