//! The folder of `--out`.

use std::io::{self, Write};
use std::path::Path;
use std::thread;

use super::{feedback, feedback_zip, grades, html, json, upload};
use crate::base::store::replace;
use crate::class::gradebook::Gradebook;
use crate::record::stored;

pub const UPLOAD_FILE: &str = "upload.csv";
const FEEDBACK_ZIP: &str = "feedback.zip";
pub const FILES_FOR_THE_LMS: [&str; 2] = [UPLOAD_FILE, FEEDBACK_ZIP];
pub const FEEDBACK_FOLDER: &str = "feedback";

type Writer = fn(&Gradebook, &mut dyn Write) -> io::Result<()>;

/// The files beside the record, each with its writer if this gradebook has such a file.
fn drawn_files(book: &Gradebook) -> [(&'static str, Option<Writer>); 5] {
    let class = book.record.class.as_ref();
    // One shard has too few of the grades to upload.
    let is_whole = book.record.shard.is_none();
    let has_roster = class.is_some_and(|class| class.roster.is_some());
    let when = |is_wanted: bool, writer: Writer| is_wanted.then_some(writer);
    [
        ("grades.csv", when(class.is_some(), grades::csv::write_for_excel)),
        ("grades.xlsx", when(class.is_some(), grades::xlsx::write)),
        (UPLOAD_FILE, when(has_roster && is_whole, upload::write)),
        (FEEDBACK_ZIP, when(feedback_zip::is_wanted(book) && is_whole, feedback_zip::write)),
        ("report.html", Some(html::write)),
    ]
}

/// Every file that [`write_folder`] writes, relative to the folder.
pub fn file_names(book: &Gradebook) -> Vec<String> {
    let drawn = drawn_files(book).into_iter().filter_map(|(name, writer)| writer.and(Some(name)));
    let ids: Vec<_> = book.rows.iter().map(|row| row.student.id.as_str()).collect();
    let pages = feedback::file_names(&ids).into_iter();
    let files = [stored::FILE_NAME].into_iter().chain(drawn).map(String::from);
    files.chain(pages.map(|name| format!("{FEEDBACK_FOLDER}/{name}"))).collect()
}

/// The record goes first, since all the rest can be drawn again from it.
pub fn write_folder(book: &Gradebook, folder: &Path) -> io::Result<()> {
    replace(&folder.join(stored::FILE_NAME), |out| json::write(book, out))?;
    let files = drawn_files(book).into_iter().filter_map(|(name, writer)| Some((name, writer?)));
    thread::scope(|scope| {
        let started = files.map(|(name, write)| {
            let task = move || replace(&folder.join(name), |out| write(book, out));
            thread::Builder::new().spawn_scoped(scope, task).map_err(|_| task)
        });
        let started: Vec<_> = started.collect();
        if book.record.class.is_some() {
            feedback::write_all(book, &folder.join(FEEDBACK_FOLDER))?;
        }
        started.into_iter().try_for_each(|started| match started {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            // The host allows no more threads.
            Err(task) => task(),
        })
    })
}
