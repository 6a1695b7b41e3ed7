//! Writes the folder of `--out`, after keeping a copy of whatever that would lose.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use super::{feedback, feedback_zip, grades, html, json, upload};
use crate::base::message::Remarks;
use crate::base::{parallel, text};
use crate::class::Graded;
use crate::class::gradebook::Gradebook;
use crate::record::{Author, Contents, Ledger, ResultsFolder, UPLOAD_FILE, stored};

const FEEDBACK_ZIP: &str = "feedback.zip";

type Writer = fn(&Gradebook, &mut dyn Write) -> io::Result<()>;

/// The files beside the record, each with its writer if this gradebook has such a file.
fn drawn_files(book: &Gradebook) -> [(&'static str, Option<Writer>); 6] {
    let class = book.record.class.as_ref();
    // One shard has too few of the grades to upload.
    let is_whole = book.record.shard.is_none();
    let has_roster = class.is_some_and(|class| class.roster.is_some());
    let needs_zip = class.and_then(|class| class.roster.as_ref()).is_some_and(upload::needs_zip);
    let when = |is_wanted: bool, writer: Writer| is_wanted.then_some(writer);
    [
        ("grades.csv", when(class.is_some(), grades::csv::write_for_excel)),
        ("grades.xlsx", when(class.is_some(), grades::xlsx::write)),
        (UPLOAD_FILE, when(has_roster && is_whole, upload::write)),
        (upload::ZIP_FILE, when(needs_zip && is_whole, upload::write_zip)),
        (FEEDBACK_ZIP, when(feedback_zip::is_wanted(book) && is_whole, feedback_zip::write)),
        (html::FILE_NAME, Some(html::write)),
    ]
}

/// `book` is that of `graded`.
pub fn save(
    graded: &Graded,
    book: &Gradebook,
    folder: &ResultsFolder,
    remarks: Remarks,
) -> io::Result<()> {
    let ledger = folder.ledger();
    keep_copies(book, &graded.replaced, &ledger, remarks)?;
    folder.note_origin(graded.policy.home.as_deref())?;
    graded.policy.keep_in(folder.path(), remarks)?;
    // The record goes first, since all the rest can be drawn again from it.
    ledger.replace(stored::FILE_NAME, &|out| json::write(book, out))?;
    let drawn = drawn_files(book);
    let parts: Vec<_> = [None].into_iter().chain(drawn.map(Some)).collect();
    let written = parallel::map(parts.len(), &parts, |part| match part {
        None if book.record.class.is_some() => feedback::write_all(book, folder.path(), &ledger),
        Some((name, Some(write))) => ledger.replace(name, &|out| write(book, out)),
        _ => Ok(()),
    });
    written.into_iter().collect::<io::Result<()>>()?;
    let again = "; pass --roster to fill it in again";
    for (name, advice) in [(UPLOAD_FILE, again), (upload::ZIP_FILE, again), (FEEDBACK_ZIP, "")] {
        if drawn.iter().any(|it| it.0 == name && it.1.is_none())
            && folder.path().join(name).exists()
        {
            (remarks.note)(&format!("{name} still holds the earlier grades{advice}"));
        }
    }
    ledger.settle()
}

/// What to click in the LMS, for the files that [`save`] wrote into `folder`.
pub fn how_to_upload(book: &Gradebook, folder: &Path) -> Vec<String> {
    let sheet = book.record.class.as_ref().and_then(|class| class.roster.as_ref());
    let grades = sheet.filter(|_| !book.upload.is_empty());
    let pages = feedback_zip::is_wanted(book).then(|| {
        format!(
            "to return the feedback pages, choose \"Upload multiple feedback files in a zip\" in \
             Moodle, and give it {}",
            folder.join(FEEDBACK_ZIP).display()
        )
    });
    let all = grades.and_then(|it| upload::advice(it, folder)).into_iter().chain(pages);
    all.filter(|_| book.record.shard.is_none()).collect()
}

/// Copies the files that someone edited, or all of them if grades of `earlier` would be dropped.
fn keep_copies(
    book: &Gradebook,
    earlier: &Contents,
    ledger: &Ledger,
    remarks: Remarks,
) -> io::Result<()> {
    let dropped = earlier.dropped_by(&Contents::of(book.record));
    let (written, left): (Vec<_>, Vec<_>) =
        drawn_files(book).into_iter().partition(|(_, writer)| writer.is_some());
    let mut replaced: BTreeSet<_> = written.iter().map(|it| it.0.to_owned()).collect();
    replaced.insert(stored::FILE_NAME.to_owned());
    // The pages of students who are gone are removed.
    let ids = book.rows.iter().map(|row| row.student.id.as_str()).collect();
    replaced.extend([ids, earlier.student_ids()].iter().flat_map(|ids| feedback::paths(ids)));

    let authors =
        Vec::from_iter(replaced.iter().filter_map(|it| Some((&**it, ledger.author(it)?))));
    let by = |author| authors.iter().filter(move |it| it.1 == author).map(|it| it.0);
    let mut to_keep: Vec<_> = by(Author::Someone).chain(by(Author::Unknown)).collect();
    if !dropped.is_empty() {
        to_keep.extend(by(Author::Judge));
        to_keep.extend(left.iter().map(|it| it.0).filter(|name| ledger.author(name).is_some()));
    }
    if to_keep.is_empty() {
        return Ok(());
    }
    let kept = ledger.keep(&to_keep)?;
    let kept = kept.display();
    if !dropped.is_empty() {
        (remarks.warn)(&format!(
            "these grades replace earlier ones, and drop {}. A copy of the earlier grades is kept \
             in {kept}. To have everything in one place, grade the whole class on every problem",
            dropped.join(" and ")
        ));
    }
    for (author, edited) in [(Author::Someone, "edited"), (Author::Unknown, "perhaps edited")] {
        if by(author).next().is_some() {
            (remarks.warn)(&format!(
                "{edited}, and now overwritten: {}. A copy is kept in {kept}. Put a changed grade \
                 or a comment in decisions.csv, where it lasts",
                text::list(by(author))
            ));
        }
    }
    Ok(())
}
