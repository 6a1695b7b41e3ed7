//! Notices that a system header was edited in place, which no folder's date shows.
//!
//! There are too many headers to look at for each command. So the cache lists those that GCC has
//! read, each as it then was, and only those are looked at.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use crate::sandbox::Slot;

/// Has GCC list every header that it reads in [`LIST`], with no flag in its command.
pub const VARIABLE: &str = "SUNPRO_DEPENDENCIES=.headers";
pub const LIST: &str = ".headers";
const LONGEST_LIST_BYTES: u64 = 4 << 20;

/// Each line is a stamp, a space and a path.
fn ledger(cache: &Cache) -> PathBuf {
    cache.tools_folder().join("headers")
}

fn stamp(path: &str) -> Option<String> {
    let facts = Path::new(path).metadata().ok()?;
    Some(format!("{}:{}.{}", facts.len(), facts.mtime(), facts.mtime_nsec()))
}

/// By path, the first stamp that was noted.
fn noted(text: &str) -> BTreeMap<&str, &str> {
    text.lines().rev().filter_map(|line| line.split_once(' ')).map(|it| (it.1, it.0)).collect()
}

/// Each header that is no longer as it was first read, with its stamp now.
pub fn edited(cache: &Cache) -> Vec<(String, Option<String>)> {
    let text = fs::read_to_string(ledger(cache)).unwrap_or_default();
    let each = noted(&text).into_iter().map(|(path, first)| (path, first, stamp(path)));
    each.filter(|it| it.2.as_deref() != Some(it.1)).map(|it| (it.0.to_owned(), it.2)).collect()
}

/// Notes the headers that the compiler in `slot` read from outside its folder and the cache.
pub fn note(cache: &Cache, slot: &Slot) -> io::Result<()> {
    let Some(list) = slot.collect(LIST)? else { return Ok(()) };
    let list = io::read_to_string(io::Read::take(list, LONGEST_LIST_BYTES)).unwrap_or_default();
    let text = fs::read_to_string(ledger(cache)).unwrap_or_default();
    let (mut known, mut lines) = (noted(&text), String::new());
    let is_ours = |path: &str| {
        [cache.root(), slot.scratch()].iter().any(|it| Path::new(path).starts_with(it))
    };
    for path in list.split_whitespace().filter(|it| it.starts_with('/') && !is_ours(it)) {
        if known.insert(path, "").is_none() {
            lines.extend(stamp(path).map(|stamp| format!("{stamp} {path}\n")));
        }
    }
    fs::create_dir_all(cache.tools_folder())?;
    File::options().append(true).create(true).open(ledger(cache))?.write_all(lines.as_bytes())
}
