//! Cuts what a person needs to see of a failure down to size.

use crate::base::text;
use crate::compare::Excerpt;
use crate::engine::Ready;
use crate::language::diagnosis::crash::SANITIZER_SIGNS;
use crate::problem::Data;
use crate::record::TestData;

const SHOWN_LINES: usize = 8;
const SHOWN_COLUMNS: usize = 160;
const BYTES_READ: usize = 4096;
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

pub fn start_of(data: Data) -> String {
    let bytes = data.start(BYTES_READ);
    let text = String::from_utf8_lossy(&bytes);
    let mut lines: Vec<_> =
        text.lines().take(SHOWN_LINES).map(|it| text::clip(it, SHOWN_COLUMNS)).collect();
    if text.lines().nth(SHOWN_LINES).is_some() || bytes.len() == BYTES_READ {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}

pub fn start_of_output(output: &mut std::fs::File) -> std::io::Result<Excerpt> {
    use std::io::{Read, Seek};
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(BYTES_READ as u64).read_to_end(&mut bytes)?;
    Ok(Excerpt { first_line: 1, more_lines: 0, text: start_of(Data::Bytes(&bytes)) })
}

/// For a person who asked to see it. Only a very long one is cut.
pub fn whole_output(output: &mut std::fs::File) -> std::io::Result<String> {
    use std::io::{Read, Seek};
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
