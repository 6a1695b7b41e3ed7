//! The report as one page that needs no other file and no network.
//!
//! The page holds blocks of JSON, and its script reads and draws only what is on view.
//! `script/data.js` declares the types of the blocks.

mod attention;
mod detail;
mod mistakes;
mod policy;
mod problems;
mod similar;
mod source;
mod summary;

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::inert::document;
use crate::class::gradebook::Gradebook;
use detail::{Detail, RemarksTable};
use problems::Problems;
use summary::Summary;

/// In a folder of results.
pub const FILE_NAME: &str = "report.html";
/// The styles that the feedback pages share.
pub const THEME: &str = include_str!("theme.css");
const STYLE: &str =
    concat!(include_str!("theme.css"), include_str!("page.css"), include_str!("similar.css"));
/// The views come in the order of their tabs.
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/storage.js"),
    include_str!("script/elements.js"),
    include_str!("script/views.js"),
    include_str!("script/entries.js"),
    include_str!("script/decisions.js"),
    include_str!("script/saving.js"),
    include_str!("script/grades.js"),
    include_str!("script/search.js"),
    include_str!("script/columns.js"),
    include_str!("script/evidence.js"),
    include_str!("script/marking.js"),
    include_str!("script/line_comments.js"),
    include_str!("script/overview.js"),
    include_str!("script/grid.js"),
    include_str!("script/solutions.js"),
    include_str!("script/result.js"),
    include_str!("script/mistakes.js"),
    include_str!("script/tests.js"),
    include_str!("script/similar.js"),
    include_str!("script/similar_pair.js"),
    include_str!("script/attention.js"),
    include_str!("script/rubric.js"),
    include_str!("script/decision_list.js"),
    include_str!("script/main.js"),
);

#[derive(Template)]
#[template(path = "html/page.html")]
struct Page<'a> {
    title: &'a str,
}

pub fn write(book: &Gradebook, mut out: &mut dyn Write) -> io::Result<()> {
    let problems = Problems::of(book.record);
    let mistakes = mistakes::shared(book.record, &problems);
    let summary = Summary::of(book, &problems, mistakes.len());
    Page { title: &summary.title }.write_into(&mut out)?;
    block(out, "summary", [&summary])?;
    block(out, "tests", [problems.test_data()])?;
    block(out, "mistakes", [&mistakes])?;
    similar::write(book.record, out)?;

    let mut remarks = RemarksTable::default();
    let mut cells = book.rows.iter().flat_map(|row| &row.cells);
    let details = book.record.results.iter().map(|result| {
        Detail::of(result, cells.next().map(|cell| cell.work.as_str()), &problems, &mut remarks)
    });
    block(out, "details", details)?;
    block_of_lines(out, "remarks", remarks.into_lines().map(Ok))?;
    out.write_all(b"</body>\n</html>\n")
}

/// What a page that is open takes in place of its own summary.
pub fn summary(book: &Gradebook) -> serde_json::Result<String> {
    let problems = Problems::of(book.record);
    serde_json::to_string(&Summary::of(
        book,
        &problems,
        mistakes::shared(book.record, &problems).len(),
    ))
}

/// A written page as `judge review` gives it out: it may then talk to its server, and only to that.
pub fn served(page: &str, session: &serde_json::Value) -> io::Result<String> {
    let mut last = Vec::new();
    block(&mut last, "session", [session])?;
    let page = page.replacen("default-src 'none';", "default-src 'none'; connect-src 'self';", 1);
    Ok(page + &String::from_utf8_lossy(&last))
}

/// Writes a block that the script finds by `name`, with each value on a line.
fn block<T: Serialize>(
    out: &mut dyn Write,
    name: &str,
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    block_of_lines(out, name, values.into_iter().map(|value| serde_json::to_string(&value)))
}

fn block_of_lines(
    out: &mut dyn Write,
    name: &str,
    lines: impl Iterator<Item = serde_json::Result<String>>,
) -> io::Result<()> {
    // Chromium reads a comment in about half the time of a script element with the same text.
    write!(out, "<div hidden id=\"data-{name}\"><!--")?;
    for line in lines {
        // Only `--` can end a comment. In JSON, it and `<` can only stand inside a string.
        writeln!(out, "{}", line?.replace("--", "-\\u002d").replace('<', "\\u003c"))?;
    }
    out.write_all(b"--></div>\n")
}

/// A name as it is shown, and as `decisions.csv` must have it where that differs.
fn name_and_key(name: &str) -> (String, Option<&str>) {
    let shown = document(name);
    let key = (shown != name).then_some(name);
    (shown, key)
}

/// How a Content-Security-Policy names the one style or script that it allows.
pub fn policy_hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}
