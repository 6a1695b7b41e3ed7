//! Annotations for GitHub Actions. Each is one line, so no program's text can start another.

use std::io::{self, Write};

use super::inert;
use crate::base::finding::Severity;
use crate::base::text::{clip, count};
use crate::record::{Record, Workflow};

const LONGEST_MESSAGE: usize = 2000;

pub fn write(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    // Only the first few of each level are shown, so errors go first.
    let at = |level| record.findings.iter().filter(move |finding| finding.level == level);
    for (level, command) in
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Advice, "notice")]
    {
        for finding in at(level) {
            let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
            let file = property(&finding.file);
            let title = property(&format!("{}: {}", finding.problem, finding.code));
            let text = message(&format!("{}\n{}", finding.message, finding.hint));
            writeln!(out, "::{command} file={file}{line},title={title}::{text}")?;
        }
    }
    // Under `verify` a failing solution may be just what is wanted; the findings say when it is not.
    for result in record.results.iter().filter(|_| record.command != Workflow::Verify) {
        if let Some(verdict) = result.verdict.filter(|verdict| verdict.is_failure()) {
            let file = property(&result.submission);
            let title = property(&format!("{verdict} on {}", result.problem));
            writeln!(out, "::error file={file},title={title}::{}", message(&result.message))?;
        }
    }
    for (problem, range) in record.time_limit_ranges() {
        writeln!(out, "::notice title={}::{range}", property(&format!("{problem}: time limit")))?;
    }
    for problem in record.harden.iter().flat_map(|it| &it.problems) {
        let text = message(&format!("{}\n{}", problem.summary(), problem.notes.join("\n")));
        writeln!(out, "::notice title={}::{text}", property(&problem.problem))?;
    }
    let counts = [
        count(record.results.len(), "result"),
        count(at(Severity::Error).count(), "error"),
        count(at(Severity::Warning).count(), "warning"),
    ];
    writeln!(out, "judge: {}; sandbox: {}", counts.join(", "), record.sandbox)
}

fn message(text: &str) -> String {
    inert::lines(&clip(text, LONGEST_MESSAGE)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
