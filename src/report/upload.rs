//! `upload.csv`: the teacher's roster with its grade and comment cells filled in, and no other byte changed.

use std::collections::HashMap;
use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::comment;
use crate::class::gradebook::Gradebook;
use crate::record::GradeCell;

/// Writes nothing for a record that has no roster.
pub fn write(book: &Gradebook, out: &mut dyn Write) -> io::Result<()> {
    let Some(sheet) = book.record.class.as_ref().and_then(|class| class.roster.as_ref()) else {
        return Ok(());
    };
    let mut text = String::from(if sheet.has_byte_order_mark { "\u{feff}" } else { "" });
    let rows: HashMap<_, _> = book.rows.iter().map(|row| (&row.student.id, row)).collect();
    text += &sheet.fill(
        |cell| book.upload.get(&*cell.student).map(|&grade| written(grade, cell)),
        |cell| {
            let has_grade = book.upload.contains_key(&*cell.student);
            comment::filled(&cell.text, rows.get(&cell.student)?, has_grade)
        },
    );
    let encoding = Encoding::for_label(sheet.encoding.as_bytes()).unwrap_or(UTF_8);
    // The library reads UTF-16 but does not write it.
    let in_units = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    out.write_all(&match encoding {
        _ if encoding == UTF_16LE => in_units(u16::to_le_bytes),
        _ if encoding == UTF_16BE => in_units(u16::to_be_bytes),
        _ => encoding.encode(&text).0.into_owned(),
    })
}

fn written(grade: f64, cell: &GradeCell) -> String {
    let number = grade.to_string().replace('.', if cell.decimal_comma { "," } else { "." });
    if cell.quoted { format!("\"{number}\"") } else { number }
}
