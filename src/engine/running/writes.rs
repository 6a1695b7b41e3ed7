//! Judges the files that a run must leave.

use std::fs::File;
use std::path::Path;

use crate::base::failure::Failure;
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::compare::{self, Rule};
use crate::engine::{Case, Ruling};
use crate::problem::{Data, Origin};
use crate::sandbox::Slot;

/// A file with a zero byte this early is no text.
const BYTES_TRIED: usize = 4096;

/// The file, or the ruling on a run that left none or too large a one.
pub(super) fn collect(
    slot: &Slot,
    name: &Path,
    limit: ByteSize,
) -> std::io::Result<Result<File, Ruling>> {
    let shown = name.display();
    Ok(match slot.collect(name)? {
        Some(file) if ByteSize::bytes(file.metadata()?.len()) > limit => {
            Err(Ruling::new(Verdict::Ole, format!("{shown} is over the output limit of {limit}")))
        }
        Some(file) => Ok(file),
        None => Err(Ruling::new(Verdict::Wa, format!("it left no plain file named {shown}"))),
    })
}

/// The ruling on the first of the test's files that is not as expected.
pub(super) fn fault(
    case: Case,
    slot: &Slot,
    limit: ByteSize,
    is_binary: bool,
) -> Result<Option<Ruling>, Failure> {
    // A file has no prompts, so it is compared leniently only if nothing else could be meant.
    let is_meant =
        case.test.answer.origin == Origin::Unchecked && case.test.comparison.mode.is_some();
    let rule = if is_meant { case.rule } else { case.rule.strict() };
    for (name, path) in &case.test.writes {
        let mut written = match collect(slot, name, limit)? {
            Ok(file) => file,
            Err(ruling) => return Ok(Some(ruling)),
        };
        let is_text = !Data::File { path, binary: is_binary }.start(BYTES_TRIED).contains(&0);
        let expected = Data::File { path, binary: is_binary || !is_text };
        let rule = if is_text { rule } else { Rule::exact() };
        if let Some(difference) = compare::compare(&rule, &mut expected.open()?, &mut written)? {
            let mut ruling = Ruling::of_difference(difference);
            ruling.message = ruling.message.after(&format!("in the file {}: ", name.display()));
            return Ok(Some(ruling));
        }
    }
    Ok(None)
}
