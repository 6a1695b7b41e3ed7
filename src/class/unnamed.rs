//! Finds the assignment or the decisions where no flag names them.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::policy::{DECISIONS_FILE, Search};
use crate::base::message::Remarks;
use crate::base::{paths, text};

/// The file to use where no flag names one.
pub fn find(
    earlier: Option<&Path>,
    default: &str,
    search: &Search,
) -> anyhow::Result<Option<PathBuf>> {
    let Search { home, is_in_class, remarks: Remarks { note, warn }, .. } = *search;
    let (kind, _) = default.split_once('.').unwrap_or_default();
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    let elsewhere = home.folder.as_deref().filter(|it| !paths::is_same(it, ".".as_ref()));
    let at_home = elsewhere.map(|folder| folder.join(default)).filter(|it| is_there(it));
    let path = earlier.or(at_home.as_deref()).unwrap_or(Path::new(default));
    let name = path.display();
    if !is_there(path) {
        ensure!(
            earlier.is_none(),
            "the earlier grades used {name}, which is not there now. Put it back, or say where it \
             is with --{kind}. To grade without it, pass an empty file"
        );
        if let Some(other) = lookalike(default) {
            warn(&format!("{other} is not used. Save it as {default}, or pass --{kind}"));
        }
        return Ok(None);
    }
    if is_in_class(path) {
        let advice =
            format!("{name} lies among the students' work. If it is yours, pass --{kind} {name}");
        ensure!(earlier.is_none(), "the earlier grades used {name}, but this {advice}");
        warn(&format!("not used: {advice}"));
        return Ok(None);
    }
    let is_at_home = at_home.is_some() || home.folder.is_some() && elsewhere.is_none();
    ensure!(
        if earlier.is_some() { !home.is_doubtful } else { is_at_home || home.is_near },
        "{name} may belong to other grades than these. Name the right file with --{kind}, or run \
         this in the folder where the class was graded. To grade without one, pass an empty file"
    );
    if earlier.is_some() && path.metadata().is_ok_and(|it| it.len() == 0) {
        warn(&format!("{name} is empty now"));
    }
    let is_passed_over = Path::new(default).exists() && !paths::is_same(path, default.as_ref());
    let passed_over = if is_passed_over { format!(", and not ./{default}") } else { String::new() };
    note(&format!("using {name}{passed_over}"));
    Ok(Some(path.to_owned()))
}

/// A file here that was probably meant to be `name`, such as `Decisions.csv` or `decisions.xlsx`.
fn lookalike(name: &str) -> Option<String> {
    let endings = [name.to_owned(), format!("{name}.txt"), format!("{name}.csv")];
    let names = std::fs::read_dir(".").ok()?.flatten().map(|it| text::file_name(&it.path()));
    let is_like = |it: &String| {
        let folded = text::folded(it);
        endings.contains(&folded)
            || name == DECISIONS_FILE && ["decisions.xlsx", "decisions.ods"].contains(&&*folded)
    };
    names.filter(is_like).min()
}

/// Refuses a second download of the decisions, such as `decisions (1).csv`, that is not among `used`.
pub fn check_downloads(used: &[PathBuf], search: &Search) -> anyhow::Result<()> {
    let Some(folder) = &search.home.folder else { return Ok(()) };
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let original = changed(&folder.join(DECISIONS_FILE));
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
        let name = text::file_name(&path);
        let folded = text::folded(&name);
        let number = folded.strip_prefix("decisions").and_then(|it| it.strip_suffix(".csv"));
        let Some(number) = number.map(str::trim) else { continue };
        // A teacher may call an old lab's file `decisions-1.csv`, as Safari calls a second download.
        let is_download = number.trim_matches(['(', ')', '-']).parse::<u32>().is_ok()
            && (number.starts_with('(') || original.is_some() && changed(&path) > original);
        let is_used = || used.iter().any(|it| std::fs::read(it).ok() == std::fs::read(&path).ok());
        ensure!(
            !is_download || is_used() || (search.is_in_class)(&path),
            "{name} looks like another download of {DECISIONS_FILE}, and would not be read. To have \
             both count, move it into marks/ in the results folder. Otherwise remove it, or name \
             the files that count with --decisions"
        );
    }
    Ok(())
}
