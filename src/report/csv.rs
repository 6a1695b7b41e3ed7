//! CSV with a row for each result and each finding.

use std::io::{self, Write};

use super::inert;
use crate::base::sheet;
use crate::record::Record;

const HEADER: &str = "problem,submission,student,language,status,verdict,score,max_score,passed,\
                      tests,cpu_ms,memory_kib,as_expected,sandbox,message";

pub fn write(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let number = |value: Option<f64>| value.map(|it| format!("{it:?}")).unwrap_or_default();
    writeln!(out, "{HEADER}")?;
    let mut write_row = |mut cells: Vec<String>, message: &str| {
        cells.resize(HEADER.split(',').count() - 2, String::new());
        cells.push(record.sandbox.to_string());
        cells.push(text_cell(message.lines().next().unwrap_or_default()));
        writeln!(out, "{}", sheet::line(&cells))
    };
    for result in &record.results {
        let cells = vec![
            text_cell(&result.problem),
            text_cell(&result.submission),
            text_cell(result.student.as_deref().unwrap_or_default()),
            text_cell(result.language.as_deref().unwrap_or_default()),
            serde_json::json!(result.status).as_str().unwrap_or_default().to_owned(),
            result.verdict.map(|it| it.to_string()).unwrap_or_default(),
            number(result.score),
            number(Some(result.max_score)),
            result.passed().to_string(),
            result.tests.len().to_string(),
            number(result.slowest().map(|it| it.as_micros() as f64 / 1000.0)),
            result.peak_memory().map(|it| it.as_kib().to_string()).unwrap_or_default(),
            result.as_expected.map(|it| it.to_string()).unwrap_or_default(),
        ];
        write_row(cells, &result.message)?;
    }
    for it in &record.findings {
        let cells = [&it.problem, &it.path, "", "", &it.level.to_string(), it.code.name()];
        write_row(cells.map(text_cell).into(), &it.message)?;
    }
    Ok(())
}

/// Text that neither a terminal nor a spreadsheet will act on.
pub fn text_cell(text: &str) -> String {
    sheet::guarded(&inert::line(text))
}
