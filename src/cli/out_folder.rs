//! Writes the folder of `--out`, after keeping a copy of whatever that would lose.

use std::collections::BTreeSet;
use std::path::Path;

use super::output;
use crate::base::text;
use crate::class::gradebook::Gradebook;
use crate::record::{Author, Contents, Ledger, Record, ResultsFolder};
use crate::report::folder::{FEEDBACK_FOLDER, FILES_FOR_THE_LMS, file_names, write_folder};

/// What a folder held before, as far as writing it again needs to know.
#[derive(Default)]
pub struct Earlier {
    contents: Contents,
    files: Vec<String>,
}

impl Earlier {
    pub fn of(record: &Record) -> Self {
        Self { contents: Contents::of(record), files: file_names(&Gradebook::of(record)) }
    }
}

pub fn save(book: &Gradebook, folder: &ResultsFolder, earlier: Earlier) -> anyhow::Result<()> {
    let (ledger, written) = (folder.ledger(), file_names(book));
    let (left, mut replaced): (BTreeSet<_>, BTreeSet<_>) = (earlier.files.iter())
        .partition(|name| !Path::new(name).starts_with(FEEDBACK_FOLDER) && !written.contains(name));
    // The pages of students who are gone are removed.
    replaced.extend(&written);
    let dropped = earlier.contents.dropped_by(&Contents::of(book.record));
    let warnings = keep_copies(&ledger, &replaced, &left, &dropped)?;

    let outcome = write_folder(book, folder.path());
    // Also after a failure, or the files that were written would look edited next time.
    let noted = ledger.update(replaced);
    warnings.iter().for_each(|warning| output::warn(warning));
    outcome.and(noted)?;
    for name in FILES_FOR_THE_LMS.iter().filter(|&&name| !written.iter().any(|it| it == name)) {
        if folder.path().join(name).exists() {
            let advice =
                if name.ends_with(".csv") { "; pass --roster to fill it in again" } else { "" };
            output::note(&format!("{name} still holds the earlier grades{advice}"));
        }
    }
    Ok(())
}

/// Returns what to tell the user. The files of `left` stay as they are.
fn keep_copies(
    ledger: &Ledger,
    replaced: &BTreeSet<&String>,
    left: &BTreeSet<&String>,
    dropped: &[String],
) -> anyhow::Result<Vec<String>> {
    let authors = replaced.iter().filter_map(|&name| Some((name, ledger.author(name)?)));
    let authors: Vec<_> = authors.collect();
    let by = |author| authors.iter().filter(move |it| it.1 == author).map(|it| it.0);
    let mut to_keep: Vec<_> = by(Author::Someone).chain(by(Author::Unknown)).collect();
    if !dropped.is_empty() {
        to_keep.extend(by(Author::Judge));
        to_keep.extend(left.iter().filter(|name| ledger.author(name).is_some()));
    }
    if to_keep.is_empty() {
        return Ok(Vec::new());
    }
    let kept = ledger.keep(to_keep)?;
    let kept = kept.display();
    let mut warnings = Vec::new();
    if !dropped.is_empty() {
        warnings.push(format!(
            "these grades replace earlier ones, and drop {}. A copy of the earlier grades is kept \
             in {kept}. To have everything in one place, grade the whole class on every problem",
            dropped.join(" and ")
        ));
    }
    let advice = "Put a changed grade or a comment in decisions.csv, where it lasts";
    if by(Author::Someone).next().is_some() {
        let names = text::list(by(Author::Someone));
        warnings.push(format!(
            "edited, and now overwritten: {names}. A copy is kept in {kept}. {advice}"
        ));
    }
    if by(Author::Unknown).next().is_some() {
        let names = text::list(by(Author::Unknown));
        warnings.push(format!(
            "perhaps edited, and now overwritten: {names}. A copy is kept in {kept}. {advice}"
        ));
    }
    Ok(warnings)
}
