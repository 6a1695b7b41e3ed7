//! Markdown, for a pull request or a job summary.

use super::{inert, steps};
use crate::base::text::clip;
use crate::base::units::show_time;
use crate::class::gradebook::Gradebook;
use crate::record::{SubmissionResult, Workflow};

/// GitHub drops a whole summary that is over 1 MiB.
const LONGEST_DOCUMENT: usize = 900_000;
const LONGEST_CELL: usize = 300;

pub fn draw(book: &Gradebook) -> String {
    let record = book.record;
    let mut lines = vec![
        format!("## judge {}", record.command),
        String::new(),
        format!("Sandbox: `{}`", record.sandbox),
    ];
    if !record.findings.is_empty() {
        lines.extend(header(&["Level", "Code", "File", "Finding", "Hint"]));
        lines.extend(record.findings.iter().map(|it| {
            row(&[&it.level.to_string(), it.code.name(), &it.place(), &it.message, &it.hint])
        }));
    }
    let ranges: Vec<_> =
        record.time_limit_ranges().map(|(problem, range)| row(&[problem, &range])).collect();
    if !ranges.is_empty() {
        lines.extend(header(&["Problem", "Time limit"]).into_iter().chain(ranges));
    }
    if let Some(harden) = record.harden.as_ref().filter(|it| !it.problems.is_empty()) {
        lines.extend(header(&["Problem", "Result", "Notes"]));
        lines.extend(
            harden
                .problems
                .iter()
                .map(|it| row(&[&it.problem, &it.summary(), &it.notes.join("\n")])),
        );
    }
    if book.policy.has_effect() {
        lines.extend(grades(book));
    }
    if !record.results.is_empty() {
        let last = if record.command == Workflow::Verify { "Label" } else { "Reason" };
        lines.extend(header(&[
            "Problem",
            "Submission",
            "Verdict",
            "Tests",
            "Score",
            "Time",
            "Memory",
            last,
        ]));
        lines.extend(record.results.iter().map(result));
    }
    let mut out = String::new();
    for (written, line) in lines.iter().enumerate() {
        if out.len() > LONGEST_DOCUMENT {
            return out
                + &format!(
                    "\n… and {} more rows; the JSON report has them all.\n",
                    lines.len() - written
                );
        }
        out += line;
        out.push('\n');
    }
    out
}

fn grades(book: &Gradebook) -> impl Iterator<Item = String> {
    let titles = ["Student", "Judged", "Late", "Adjusted", "Total", "How"];
    let rows = book.rows.iter().map(|grades| {
        let [judged, late, adjusted, total] = steps::figures(grades);
        let how = steps::of_row(grades).join("\n");
        row(&[&grades.student.id, &judged, &late, &adjusted, &total, &how])
    });
    header(&titles).into_iter().chain(rows)
}

fn result(result: &SubmissionResult) -> String {
    let last = match (&result.label, result.as_expected) {
        (Some(label), Some(true)) => format!("✓ {label}"),
        (Some(label), Some(false)) => format!("✗ not {label}"),
        (Some(label), None) => format!("? {label}"),
        (None, _) => result.message.clone(),
    };
    row(&[
        &result.problem,
        result.who(),
        &result.verdict.map_or(result.status.meaning().to_owned(), |verdict| verdict.to_string()),
        &format!("{}/{}", result.passed(), result.tests.len()),
        &result.score.map(|score| steps::shown(score, result.max_score)).unwrap_or_default(),
        &result.slowest().map(show_time).unwrap_or_default(),
        &result.peak_memory().map(|size| size.to_string()).unwrap_or_default(),
        &last,
    ])
}

fn header(titles: &[&str]) -> [String; 3] {
    [String::new(), row(titles), "|---".repeat(titles.len()) + "|"]
}

fn row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", escaped(cell))).collect::<String>() + "|"
}

/// Text that stays text: no markup, link, mention or new cell.
fn escaped(text: &str) -> String {
    let text = inert::lines(&clip(text, LONGEST_CELL));
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '\n' => out += "<br>",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // Within a word an underscore marks nothing.
            '_' if before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric) =>
            {
                out.push(c)
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            // An empty comment keeps these from becoming links.
            '@' | '#' => out += &format!("{c}<!---->"),
            ':' if after.starts_with("//") => out += ":<!---->",
            '.' if before.ends_with("www") => out += "<!---->.",
            _ => out.push(c),
        }
    }
    out
}
