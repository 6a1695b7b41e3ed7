//! Cuts what a person needs to see of a failure down to size.

use std::fs::File;
use std::io::{Read, Seek};

use crate::base::text;
use crate::compare::{Excerpt, Mode, SHOWN_WHOLE};
use crate::engine::{Case, Ready};
use crate::language::diagnosis::crash::SANITIZER_SIGNS;
use crate::problem::{Data, Package};
use crate::record::{DataFile, Evidence, Sought, TestData};

const MOST_FILES_SHOWN: usize = 5;
const SHOWN_LINES: usize = 8;
const SHOWN_COLUMNS: usize = 160;
const BYTES_READ: usize = SHOWN_WHOLE.as_bytes() as usize + 1;
const BYTES_SHOWN_WHOLE: u64 = 16 << 10;
const SHOWN_ERROR_LINES: usize = 12;

/// Each test's input, as the evidence of a failure has it, and its answer.
pub fn test_data(problem: &Ready) -> impl Iterator<Item = TestData> {
    problem.cases().map(|case| TestData {
        problem: problem.package().name.clone(),
        name: case.test.name.clone(),
        input: start_of(case.input),
        input_bytes: case.input.size().as_bytes(),
        answer: start_of(case.answer),
    })
}

/// Adds what a person needs to run the test again by hand.
pub fn with_test(evidence: Evidence, case: Case, problem: &Package) -> Evidence {
    let test = case.test;
    let is_unit_test = test.unit.is_some();
    let given = test.files.iter().chain(&problem.running.files).filter(|_| !is_unit_test);
    let files = given.take(MOST_FILES_SHOWN).map(|(name, path)| {
        let mut bytes = Vec::new();
        // The test has just run with it, and its name alone would still help.
        let _ = File::open(path).and_then(|it| it.take(BYTES_READ as u64).read_to_end(&mut bytes));
        let text = if bytes.contains(&0) { String::new() } else { start_of(Data::Bytes(&bytes)) };
        DataFile { name: name.display().to_string(), text }
    });
    let sought = match case.rule.mode() {
        Mode::Numbers => Some(Sought::Numbers),
        Mode::Contains => Some(Sought::Text),
        Mode::Regex => Some(Sought::Pattern),
        _ => None,
    };
    Evidence {
        arguments: shlex::try_join(test.program_args.iter().map(String::as_str))
            .unwrap_or_default(),
        command: test.line.as_ref().map(|it| it.text.clone()).unwrap_or_default(),
        files: files.collect(),
        is_unit_test,
        input: start_of(case.input),
        sought: sought.filter(|_| evidence.expected.is_some()),
        ..evidence
    }
}

/// All of a short text.
pub fn start_of(data: Data) -> String {
    let bytes = data.start(BYTES_READ);
    let text = String::from_utf8_lossy(&bytes);
    if bytes.len() < BYTES_READ {
        return Vec::from_iter(text.lines()).join("\n");
    }
    let lines = text.lines().take(SHOWN_LINES).map(|it| text::clip(it, SHOWN_COLUMNS));
    Vec::from_iter(lines.chain(["…".to_owned()])).join("\n")
}

pub fn start_of_output(output: &mut File) -> std::io::Result<Excerpt> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(BYTES_READ as u64).read_to_end(&mut bytes)?;
    Ok(Excerpt { first_line: 1, more_lines: 0, text: start_of(Data::Bytes(&bytes)) })
}

/// For a person who asked to see it. Only a very long one is cut.
pub fn whole_output(output: &mut File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(BYTES_SHOWN_WHOLE).read_to_end(&mut bytes)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if let more @ 1.. = output.metadata()?.len().saturating_sub(BYTES_SHOWN_WHOLE) {
        text += &format!("\n… and {more} more bytes; -i gives them all");
    }
    Ok(text)
}

pub fn end_of(stderr: &str) -> String {
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    let report =
        lines.iter().position(|line| SANITIZER_SIGNS.iter().any(|sign| line.contains(sign)));
    let from = report.unwrap_or(lines.len().saturating_sub(SHOWN_ERROR_LINES));
    let shown = lines[from..]
        .iter()
        .take(SHOWN_ERROR_LINES)
        .take_while(|it| report.is_none() || !it.is_empty());
    // The end of a long line is as telling as the end of a long text.
    let cut = |line: &&str| match line.char_indices().rev().nth(2 * SHOWN_COLUMNS) {
        Some((at, _)) => format!("…{}", &line[at..]),
        None => (*line).to_owned(),
    };
    let lead = (from > 0 && report.is_none()).then(|| "…".to_owned());
    lead.into_iter().chain(shown.map(cut)).collect::<Vec<_>>().join("\n")
}
