//! Reads a saved record back, refusing one that would give anyone the wrong grade.

#[cfg(test)]
mod tests;
mod upgrade;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Class, FORMAT, Identity, PolicyFiles, Record, SubmissionResult, Workflow};
use crate::base::text::{self, count, read_bytes};
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;

/// The record's name in a folder of results.
pub const FILE_NAME: &str = "results.json";
const LARGEST_FILE: ByteSize = ByteSize::mib(4096);

#[derive(Debug, thiserror::Error)]
#[error("cannot read the results in {}: {reason}", path.display())]
pub struct Unreadable {
    path: PathBuf,
    reason: String,
}

/// Results are named by their file, or by a folder that holds [`FILE_NAME`].
pub fn file_of(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() }
}

pub fn read(path: &Path) -> Result<Record, Unreadable> {
    let path = file_of(path);
    let bytes = read_bytes(&path, LARGEST_FILE).map_err(|cause| cause.to_string());
    bytes.and_then(|bytes| parse(&bytes)).map_err(|reason| Unreadable { path, reason })
}

/// The files that a class's grades were last worked out with, and what came of them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Grading {
    pub policy_files: PolicyFiles,
    pub assignment: Identity,
    pub students: Vec<Total>,
}

#[derive(Deserialize)]
pub struct Total {
    pub total: Option<f64>,
}

/// It is quicker than [`read`], to which it leaves saying what is wrong with a record.
pub fn grading(path: &Path) -> Option<Grading> {
    #[derive(Deserialize)]
    struct Head {
        class: Grading,
        results: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        problem: String,
    }
    let bytes = read_bytes(&file_of(path), LARGEST_FILE).ok()?;
    let Head { mut class, results } = serde_json::from_str(&text::utf8(&bytes)).ok()?;
    if class.assignment.is_empty() {
        class.assignment = Identity::of_names(results.iter().map(|it| &*it.problem));
    }
    Some(class)
}

fn parse(bytes: &[u8]) -> Result<Record, String> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    // PowerShell's `>` writes UTF-16, and Notepad may add a byte order mark.
    let text::Decoded { text, encoding, is_malformed } = text::decode(bytes, encoding_rs::UTF_8);
    let mut record: Record = serde_json::from_str(&text).or_else(|error| {
        // A newer format need not have this one's shape.
        if let Ok(Version { format }) = serde_json::from_str(&text) {
            check_format(format)?;
        }
        Err(if error.is_eof() {
            format!("the file is cut short: {error}")
        } else {
            format!("it is not a results file of the judge: {error}")
        })
    })?;
    if is_malformed {
        return Err(format!("it is not valid {}", encoding.name()));
    }
    check_format(record.format)?;
    check_consistency(&record).map_err(|fault| format!("it is inconsistent: {fault}"))?;
    if let Some(class) = &mut record.class {
        class.attention.append(&mut class.settled);
        let inputs = super::SharedInputs::of(&class.tests);
        record.results.iter_mut().for_each(|result| inputs.put_back(result));
    }
    upgrade::apply(&mut record);
    Ok(record)
}

fn check_format(format: u32) -> Result<(), String> {
    match format {
        0 => Err("there is no format 0".to_owned()),
        1..=FORMAT => Ok(()),
        _ => Err(format!(
            "it has format {format} and this judge reads up to format {FORMAT}; use a newer judge"
        )),
    }
}

fn check_consistency(record: &Record) -> Result<(), String> {
    let is_graded_fault =
        |it: &&SubmissionResult| it.verdict == Some(Verdict::Je) && it.score.is_some();
    if let Some(result) = record.results.iter().find(is_graded_fault) {
        return Err(format!(
            "{} has a score for a judge error on {}",
            result.who(),
            result.problem
        ));
    }
    match (record.command, &record.class) {
        (Workflow::Grade, Some(class)) => check_class(class, &record.results),
        (Workflow::Grade, None) => Err("it comes from `grade` but has no class".to_owned()),
        (other, Some(_)) => Err(format!("it comes from `{other}` but has a class")),
        (_, None) => Ok(()),
    }
}

/// Rows are made by position, so one result out of place would shift grades between students.
fn check_class(class: &Class, results: &[SubmissionResult]) -> Result<(), String> {
    let mut rows = results.chunk_by(|a, b| a.student == b.student).peekable();
    let problems: Vec<_> = rows.peek().iter().flat_map(|row| **row).map(|it| &it.problem).collect();
    let mut seen = HashSet::new();
    if let Some(problem) = problems.iter().find(|&&problem| !seen.insert(problem)) {
        return Err(format!("the first student has two results for {problem}"));
    }
    let mut ids = HashSet::new();
    for id in class.students.iter().map(|student| &student.id) {
        if !ids.insert(id) {
            return Err(format!("student {id} is listed twice"));
        }
        let row = rows.next().filter(|row| row.iter().all(|it| it.student.as_ref() == Some(id)));
        let row = row.ok_or_else(|| format!("the results do not line up with student {id}"))?;
        if !row.iter().map(|result| &result.problem).eq(problems.iter().copied()) {
            return Err(format!(
                "student {id} does not have the same problems as the first student"
            ));
        }
    }
    match rows.flatten().count() {
        0 => Ok(()),
        extra => Err(format!("it has {} after the last student's", count(extra, "result"))),
    }
}
