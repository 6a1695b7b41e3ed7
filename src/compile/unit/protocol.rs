//! What the judge and a driver say to each other.
//!
//! A driver's stdin is a stream socket. Before any other code can run, the driver reads a plan from
//! it and gives that code an empty stdin. All text is UTF-8, in lines of fields that are separated
//! by tabs. Within a field, a backslash, a tab and a line feed are `\\`, `\t` and `\n`.
//!
//! The plan is lines of a key and a value, and then an empty line:
//!
//! | Key | Value |
//! |---|---|
//! | `secret` | New for each process |
//! | `action` | `list` or `run` |
//! | `framework`, `file` | The suite's framework, and its path in the workspace |
//! | `run_skipped` | `1`, if marks that always skip a test are to be switched off |
//! | `allow_unread_points` | `1`, if points that the driver cannot read are no fault |
//! | `stand_in` | `1`, if the tests are listed with no solution in the folder |
//! | `teacher` | Each file in the folder that is the teacher's |
//! | `test` | Each test to run. The framework chooses the order |
//! | `fatal` | Each test that an earlier process died of |
//!
//! A family may add keys. The driver then sends a line for each [`Report`]: the secret, the kind,
//! and `key=value` fields. After each it waits for one byte, while the judge reads the run's clocks.

use std::collections::HashMap;

use crate::problem::{LeftOut, Listed};

#[derive(Debug, PartialEq)]
pub enum Report {
    /// `ready`: the framework has started, and no code of the student's or the teacher's has run.
    Ready,
    /// `listed`, for each test in running order. It has `name`, and may have `left_out` (`skipped`
    /// or `expected`), `points`, `hidden`, `shown` and `title`.
    Listed(Listed),
    /// `loaded`: the file is imported. Nothing before this is charged to a test.
    Loaded,
    /// `start`, with `name`.
    Start(String),
    /// `pause` and `resume`, around the loading of a library within a test.
    Pause,
    Resume,
    /// `end`, with `name`. A test that could not start has one too.
    End(String, Outcome),
    /// `abort`: the outcome of every test that is left.
    Abort(Outcome),
    /// `done`: a test that has had no `end` was not found.
    Done,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub kind: OutcomeKind,
    pub message: String,
    /// `shown`: what students read in place of `message`.
    pub student_message: Option<String>,
    /// Out of the test's own points.
    pub score: Option<f64>,
    /// What the teacher's code looked for in vain, which may or may not be the student's to supply.
    pub lacks_module: Option<String>,
    pub lacks_file: Option<String>,
}

/// The field `outcome`, in lower case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutcomeKind {
    Passed,
    /// An assertion of the test's.
    Failed,
    /// While it ran.
    Skipped,
    Tampered,
    /// Any other exception.
    Error,
    Exit,
    Uncompiled,
    Memory,
    /// The framework's own.
    Timeout,
    /// The teacher's.
    Fault,
    /// The framework is not installed.
    Missing,
}

pub fn plan<'a>(lines: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let escaped = |it: &str| it.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n");
    let lines = lines.into_iter().map(|(key, value)| format!("{key}\t{}\n", escaped(value)));
    lines.chain(["\n".into()]).collect()
}

fn unescaped(field: &str) -> String {
    let parts = field.split("\\\\").map(|it| it.replace("\\t", "\t").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

impl Report {
    /// `None` unless a driver that knows `secret` wrote the line.
    pub fn read(line: &str, secret: &str) -> Option<Self> {
        let mut parts = line.strip_prefix(secret)?.strip_prefix('\t')?.split('\t');
        let kind = parts.next()?;
        let fields: HashMap<_, _> = parts.filter_map(|it| it.split_once('=')).collect();
        let text = |key: &str| fields.get(key).map(|it| unescaped(it));
        let number = |key: &str| match fields.get(key) {
            Some(written) => written.parse::<f64>().ok().filter(|it| it.is_finite()).map(Some),
            None => Some(None),
        };
        let outcome = || {
            Some(Outcome {
                kind: OutcomeKind::named(fields.get("outcome")?)?,
                message: text("message").unwrap_or_default(),
                student_message: text("shown"),
                score: number("score")?,
                lacks_module: text("lacks_module"),
                lacks_file: text("lacks_file"),
            })
        };
        Some(match kind {
            "ready" => Self::Ready,
            "listed" => Self::Listed(Listed {
                function: text("name")?,
                left_out: fields.get("left_out").map(|why| match *why {
                    "expected" => LeftOut::ExpectedToFail,
                    _ => LeftOut::Skipped,
                }),
                points: number("points")?,
                is_hidden: fields.contains_key("hidden"),
                is_shown: fields.contains_key("shown"),
                title: text("title"),
                ..Listed::default()
            }),
            "loaded" => Self::Loaded,
            "start" => Self::Start(text("name")?),
            "pause" => Self::Pause,
            "resume" => Self::Resume,
            "end" => Self::End(text("name")?, outcome()?),
            "abort" => Self::Abort(outcome()?),
            "done" => Self::Done,
            _ => return None,
        })
    }
}

impl OutcomeKind {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "passed" => Self::Passed,
            "failed" => Self::Failed,
            "skipped" => Self::Skipped,
            "tampered" => Self::Tampered,
            "error" => Self::Error,
            "exit" => Self::Exit,
            "uncompiled" => Self::Uncompiled,
            "memory" => Self::Memory,
            "timeout" => Self::Timeout,
            "fault" => Self::Fault,
            "missing" => Self::Missing,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn any_name_survives_the_trip_and_needs_the_secret(name in r"(\\|t|n|\t|\n|=| |é){0,12}") {
            let written = plan([("start", format!("name={name}").as_str())]);
            let line = format!("key\t{}", written.strip_suffix("\n\n").unwrap());
            prop_assert!(!line.contains('\n'));
            prop_assert_eq!(Report::read(&line, "key"), Some(Report::Start(name)));
            prop_assert_eq!(Report::read(&line, "other"), None);
        }
    }
}
