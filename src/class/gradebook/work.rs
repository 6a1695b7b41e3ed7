//! The hash that ties a decision to the sources that it was about.

use crate::record::SubmissionResult;

const DIGITS: usize = 12;

/// File names are left out, since an LMS changes them from one download to the next.
pub fn of_result(result: &SubmissionResult) -> String {
    let texts = result.sources.iter().chain(&result.candidates).map(|it| it.text.as_str());
    of_parts(texts.chain(result.content_hash.as_deref()))
}

pub fn of_parts<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    // The letter keeps a spreadsheet from reading it as a number.
    format!("w{:.DIGITS$}", hasher.finalize().to_hex().as_str())
}
