//! Markdown, for a pull request or a job summary.

use super::scoreboard::{Entry, Scoreboard};
use super::{inert, steps};
use crate::base::text::clip;
use crate::base::units::show_time;
use crate::class::gradebook::{Gradebook, Row};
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
    let findings = record.findings.iter().map(|it| {
        row(&[&it.level.to_string(), it.code.name(), &it.place(), &it.message, &it.hint])
    });
    lines.extend(table(&["Level", "Code", "File", "Finding", "Hint"], findings.collect()));
    let ranges = record.time_limit_ranges().map(|(problem, range)| row(&[problem, &range]));
    lines.extend(table(&["Problem", "Time limit"], ranges.collect()));
    let hardened = record.harden.iter().flat_map(|it| &it.problems);
    let hardened = hardened.map(|it| row(&[&it.problem, &it.summary(), &it.notes.join("\n")]));
    lines.extend(table(&["Problem", "Result", "Notes"], hardened.collect()));
    let totals = book.rows.iter().filter(|_| book.policy.has_effect()).map(total).collect();
    lines.extend(table(&["Student", "Judged", "Late", "Adjusted", "Total", "How"], totals));
    let last = if record.command == Workflow::Verify { "Label" } else { "Reason" };
    let titles = ["Problem", "Submission", "Verdict", "Tests", "Score", "Time", "Memory", last];
    lines.extend(table(&titles, record.results.iter().map(result).collect()));
    for board in Scoreboard::all_of(record) {
        let programs = board.columns.iter().map(|&at| record.results[at].who());
        let scores = |name: &str, entries: &[Entry]| {
            let cells = Vec::from_iter(entries.iter().map(Entry::to_string));
            row(&Vec::from_iter([name].into_iter().chain(cells.iter().map(String::as_str))))
        };
        let rows = board.rows.iter().map(|(test, entries)| scores(test, entries));
        let titles = Vec::from_iter([board.problem].into_iter().chain(programs));
        lines.extend(table(&titles, rows.chain([scores("Sum", &board.totals)]).collect()));
    }
    let mut out = String::new();
    for (written, line) in lines.iter().enumerate() {
        if out.len() > LONGEST_DOCUMENT {
            let more = lines.len() - written;
            return out + &format!("\n… and {more} more rows; the JSON report has them all.\n");
        }
        out += line;
        out.push('\n');
    }
    out
}

fn total(grades: &Row) -> String {
    let [judged, late, adjusted, total] = steps::figures(grades);
    let how = steps::of_row(grades).join("\n");
    row(&[&grades.student.id, &judged, &late, &adjusted, &total, &how])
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

/// Nothing, if it has no rows.
fn table(titles: &[&str], rows: Vec<String>) -> Vec<String> {
    let header = vec![String::new(), row(titles), "|---".repeat(titles.len()) + "|"];
    if rows.is_empty() { rows } else { [header, rows].concat() }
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
