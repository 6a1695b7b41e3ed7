//! Reads the overview log, in which a testlib validator says which bounds an input reaches.

use std::collections::HashMap;

use crate::inputs::checktestdata::{Bound, Side};

/// Every version of testlib opens this as a file.
pub const ARGS: [&str; 2] = ["--testOverviewLogFileName", "/dev/stdout"];

pub fn bounds(log: &str) -> Vec<Bound> {
    let named = |prefix: &'static str| {
        log.lines().filter_map(move |line| line.strip_prefix(prefix)?.rsplit_once("\":"))
    };
    let constants: HashMap<_, _> = named("constant-bounds \"").collect();
    let of_variable = |(name, hits): (&str, &str)| {
        [(Side::Lower, "min-value-hit"), (Side::Upper, "max-value-hit")].map(|(side, hit)| {
            let value = constants.get(name).and_then(|it| it.split_whitespace().nth(side as usize));
            Bound {
                name: name.to_owned(),
                field: 0,
                script_line: None,
                side,
                written: None,
                value: value.filter(|it| *it != "?").map(str::to_owned),
                is_reached: hits.contains(hit),
                nearest: None,
            }
        })
    };
    named("\"").flat_map(of_variable).collect()
}
