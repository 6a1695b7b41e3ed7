//! The folder `marks/` of a results folder, where each marker has a file of their own entries.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::gradebook::Decisions;
use crate::base::{paths, sheet, store, text};
use crate::compile::sources::member::{is_among, start_of};

const FOLDER: &str = "marks";
/// The columns that the page writes.
pub const TITLES: [&str; 14] = [
    "assignment",
    "id",
    "replaces",
    "student",
    "problem",
    "score",
    "adjust",
    "days_late",
    "due",
    "file",
    "comment",
    "line",
    "rubric",
    "work",
];
/// Without it, Excel would not read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// One row, by the titles of its cells.
pub type Entry = BTreeMap<String, String>;

pub fn file_of(results: &Path, marker: &str) -> PathBuf {
    results.join(FOLDER).join(format!("{marker}.csv"))
}

/// Whatever their names, in order.
pub fn files_in(results: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let (folder, mut files) = (results.join(FOLDER), Vec::new());
    if !folder.is_dir() {
        return Ok(files);
    }
    // Excel's lock on an open file starts with `~$`.
    let is_meant = |path: &Path| {
        !paths::is_clutter_or_backup(path) && !text::file_name(path).starts_with("~$")
    };
    let walk = WalkDir::new(&folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|it| is_meant(it.path())) {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

pub fn is_named_as_sheet(path: &Path) -> bool {
    text::folded(&text::file_name(path))
        .split('.')
        .skip(1)
        .any(|it| is_among("csv tsv xlsx ods", it))
}

/// The files that the page saved, and that were put into `folder` rather than into `marks/`.
pub fn strays_in(folder: &Path) -> Vec<PathBuf> {
    let is_marks = |path: &PathBuf| {
        let start = || start_of(path, 64).unwrap_or_default();
        is_named_as_sheet(path)
            && !paths::is_clutter_or_backup(path)
            && path.is_file()
            && sheet::key(&text::utf8(&start())).starts_with(&TITLES[..3].concat())
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    Vec::from_iter(std::collections::BTreeSet::from_iter(files.filter(is_marks)))
}

/// Copies in a file of marks that lies elsewhere, without replacing any.
pub fn adopt(path: &Path, results: &Path) -> io::Result<()> {
    let folder = results.join(FOLDER);
    if paths::lies_in(path, &folder) || path.starts_with(&folder) {
        return Ok(());
    }
    let bytes = fs::read(path)?;
    let is_free = |it: &Path| !it.exists() || fs::read(it).is_ok_and(|it| it == bytes);
    let own = folder.join(text::file_name(path));
    let place = if is_free(&own) { own } else { name_by_content(&own, &bytes) };
    if place.exists() { Ok(()) } else { store::replace(&place, |out| out.write_all(&bytes)) }
}

fn name_by_content(path: &Path, bytes: &[u8]) -> PathBuf {
    path.with_extension(format!("{:.8}.csv", blake3::hash(bytes).to_hex().as_str()))
}

/// Adds the entries that the marker's file lacks. They are on the disk when it returns.
pub fn append(results: &Path, marker: &str, entries: &[Entry]) -> anyhow::Result<()> {
    let header = format!("{BYTE_ORDER_MARK}{}\r\n", TITLES.join(","));
    let lines: Vec<_> = entries.iter().map(line).collect();
    // One row that cannot be read would stop every later command.
    let all = header.clone() + &lines.concat();
    let read = Decisions::parse(&*all)?;
    let mut rows = read.rows.iter().chain(&read.items);
    ensure!(
        rows.clone().count() == entries.len()
            && !all.contains('\0')
            && rows.all(|it| !it.id.is_empty() && !it.assignment.is_empty()),
        "an entry lacks its id or its assignment, or is not text"
    );

    let folder = results.join(FOLDER);
    let path = file_of(results, marker);
    let attempt = || {
        if !folder.is_dir() {
            fs::create_dir(&folder).or_else(|it| if folder.is_dir() { Ok(()) } else { Err(it) })?;
            File::open(results)?.sync_all()?;
        }
        // The same marker may have started two servers.
        let held = File::open(&folder)?;
        let _ = held.lock();
        let mut old = if path.exists() { fs::read(&path)? } else { header.clone().into_bytes() };
        if !old.starts_with(header.as_bytes()) {
            // A spreadsheet has saved it in its own way, to which these rows cannot be added.
            fs::rename(&path, name_by_content(&path, &old))?;
            old = header.clone().into_bytes();
        }
        old.extend(if old.ends_with(b"\n") { "" } else { "\r\n" }.bytes());
        let is_new = |line: &&String| memchr::memmem::find(&old, line.as_bytes()).is_none();
        let new: String = lines.iter().filter(is_new).map(String::as_str).collect();
        store::replace(&path, |out| {
            out.write_all(&old).and_then(|()| out.write_all(new.as_bytes()))
        })?;
        held.sync_all()
    };
    attempt().with_context(|| format!("cannot save into {}", path.display()))
}

fn line(entry: &Entry) -> String {
    let cells = TITLES.map(|title| match entry.get(title) {
        Some(cell) if cell.parse::<f64>().is_ok() => cell.clone(),
        cell => sheet::guarded(cell.map_or("", String::as_str)),
    });
    sheet::line(&cells) + "\r\n"
}
