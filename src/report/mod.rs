//! Turns a record into bytes, one file for each format. Nothing here decides anything.

mod advice;
mod comment;
pub mod csv;
pub mod diff;
mod disclosure;
mod exhibit;
mod fault;
mod feedback;
mod feedback_zip;
pub mod folder;
mod github;
pub mod grades;
pub mod gradescope;
pub mod html;
pub mod inert;
mod json;
mod junit;
mod listing;
mod markdown;
mod scoreboard;
pub mod similar;
mod steps;
pub mod terminal;
pub mod upload;

use std::io::{self, Write};

use crate::class::gradebook::Gradebook;
use crate::record::{Record, Workflow};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Junit,
    Markdown,
    Github,
    Html,
    Gradescope,
}

impl Format {
    /// Fails if the format cannot hold the record, so that no file need be emptied to find out.
    pub fn check(self, record: &Record) -> io::Result<()> {
        if self == Self::Gradescope { gradescope::check(record) } else { Ok(()) }
    }

    /// A table is coloured, and fits `width` columns.
    pub fn write(self, book: &Gradebook, width: usize, out: &mut dyn Write) -> io::Result<()> {
        let record = book.record;
        match self {
            Self::Table => out.write_all(terminal::draw(book, width).as_bytes()),
            Self::Csv if record.command == Workflow::Grade => grades::csv::write(book, out),
            Self::Csv => csv::write(record, out),
            Self::Junit => junit::write(record, out),
            Self::Markdown => out.write_all(markdown::draw(book).as_bytes()),
            Self::Github => github::write(record, out),
            Self::Html => html::write(book, out),
            Self::Gradescope => gradescope::write(book, out),
            Self::Json => json::write(book, out),
        }
    }
}
