//! `upload.csv`: the teacher's roster with its grade and comment cells filled in. `upload.zip` holds
//! it for the systems that import only a zip.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::comment;
use crate::base::archive::Packer;
use crate::class::gradebook::Gradebook;
use crate::record::{CommentCell, GradeCell, Lms, RosterSheet, UPLOAD_FILE};

pub const ZIP_FILE: &str = "upload.zip";
/// Sakai skips this many rows, whatever they hold.
const SAKAI_HEAD_ROWS: usize = 3;

/// A roster's text with the grades in it.
pub struct Filled<'a> {
    sheet: &'a RosterSheet,
    text: String,
}

/// Writes nothing for a record that has no roster.
pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    Filled::of(book).map_or(Ok(()), |it| it.write(out))
}

pub fn write_zip(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    Filled::of(book).map_or(Ok(()), |it| it.write_zip(out))
}

pub fn needs_zip(sheet: &RosterSheet) -> bool {
    matches!(sheet.lms, Some(Lms::Sakai | Lms::Ilias))
}

/// `None` for a teacher's own list.
pub fn advice(sheet: &RosterSheet, folder: &Path) -> Option<String> {
    let lms = sheet.lms?;
    let steps = match lms {
        // The worksheet has no time for a grade that exists but is empty, so that one counts as newer.
        Lms::Moodle => {
            "open the assignment's submissions and choose \"Upload grading worksheet\". Tick \"Allow \
             updating records that have been modified more recently\", or Moodle may skip grades"
        }
        Lms::Canvas => "open Grades and choose Import",
        Lms::Blackboard => {
            "open the Grade Center and choose Work Offline and Upload, or in Ultra, Upload Gradebook"
        }
        Lms::Brightspace => "open Grades and choose Enter Grades and Import",
        Lms::Sakai => {
            "open the assignment's submissions and choose Upload All. Tick only \"Grade file\", as CSV"
        }
        Lms::Ilias => "open Submissions and Grades, and choose the plugin's multi-feedback upload",
    };
    let file = folder.join(if needs_zip(sheet) { ZIP_FILE } else { UPLOAD_FILE });
    Some(format!("to upload {} to {}, {steps}", file.display(), lms.name()))
}

impl<'a> Filled<'a> {
    pub fn new(
        sheet: &'a RosterSheet,
        grades: &HashMap<&str, f64>,
        comment: &dyn Fn(&CommentCell) -> Option<String>,
    ) -> Self {
        let grade = |cell: &GradeCell| grades.get(&*cell.student).map(|&it| written(it, cell));
        Self { sheet, text: sheet.fill(grade, comment) }
    }

    fn of(book: &Gradebook<'a>) -> Option<Self> {
        let sheet = book.record.class.as_ref()?.roster.as_ref()?;
        let rows: HashMap<_, _> = book.rows.iter().map(|row| (&row.student.id, row)).collect();
        Some(Self::new(sheet, &book.upload, &|cell| {
            let has_grade = book.upload.contains_key(&*cell.student);
            comment::filled(&cell.text, rows.get(&cell.student)?, has_grade)
        }))
    }

    /// Both systems read UTF-8, whatever a spreadsheet has since made of their file.
    pub fn write_zip(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut zip = Packer::new("")?;
        if self.sheet.lms == Some(Lms::Sakai) {
            let head = self.sheet.cells.first().map_or("", |cell| &cell.text_before);
            let breaks = head.replace("\r\n", "\n").matches(['\r', '\n']).count();
            let lost = "\"\"\n".repeat(SAKAI_HEAD_ROWS.saturating_sub(breaks));
            write!(zip.start("assignment/grades.csv")?, "{lost}{}", self.text)?;
        } else {
            zip.start("status.csv")?.write_all(self.text.as_bytes())?;
        }
        for folder in BTreeSet::from_iter(&self.sheet.folders) {
            zip.add_empty_folder(folder)?;
        }
        zip.finish(out)
    }

    /// In the roster's own encoding.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let sheet = self.sheet;
        let text =
            format!("{}{}", if sheet.has_byte_order_mark { "\u{feff}" } else { "" }, self.text);
        let encoding = Encoding::for_label(sheet.encoding.as_bytes()).unwrap_or(UTF_8);
        // The library reads UTF-16 but does not write it.
        let in_units = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        out.write_all(&match encoding {
            _ if encoding == UTF_16LE => in_units(u16::to_le_bytes),
            _ if encoding == UTF_16BE => in_units(u16::to_be_bytes),
            _ => encoding.encode(&text).0.into_owned(),
        })
    }
}

fn written(grade: f64, cell: &GradeCell) -> String {
    let number = grade.to_string().replace('.', if cell.decimal_comma { "," } else { "." });
    if cell.quoted { format!("\"{number}\"") } else { number }
}
