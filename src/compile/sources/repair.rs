//! Undoes what editors do to a source's bytes.

use encoding_rs::{Encoding, UTF_8};

use super::SourceFile;
use crate::base::message::Note;
use crate::base::text::{self, Decoded};

/// How the note ends on a source that could not be decoded.
pub const REPLACED_CHARACTERS: &str =
    "the other characters were replaced, which is harmless in comments";

impl SourceFile {
    /// Makes it UTF-8 with LF line ends, and says what that took.
    pub(in crate::compile) fn repair(&mut self, assumed: &'static Encoding) -> Vec<Note> {
        let has_mark = Encoding::for_bom(&self.bytes).is_some();
        if !has_mark && declares_its_encoding(&self.bytes) {
            return Vec::new();
        }
        let Decoded { text, encoding, is_malformed } = text::decode(&self.bytes, assumed);
        let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
        // In Shift-JIS and GBK a character can end in the byte of a backslash, which at the end of
        // a comment would swallow the next line.
        self.bytes =
            text.replace(line_end, "\n").replace("\u{fffd}\\\n", "\u{fffd}\n").into_bytes();
        let name = self.name.display();
        let note = if is_malformed {
            return vec![
                Note::for_anyone(format!(
                    "{name} is not {}; {REPLACED_CHARACTERS}",
                    encoding.name()
                )),
                Note::for_staff(format!(
                    "if {name} prints them, name its code page with --encoding"
                )),
            ];
        } else if encoding != UTF_8 {
            Some(format!("{name} was converted from {} to UTF-8", encoding.name()))
        } else {
            has_mark
                .then(|| format!("{name} starts with a byte order mark (BOM), which was dropped"))
        };
        Vec::from_iter(note.map(Note::for_anyone))
    }
}

/// Python's `# coding: cp949`, which the interpreter obeys.
fn declares_its_encoding(bytes: &[u8]) -> bool {
    let mut comments =
        bytes.split(|&byte| byte == b'\n').take(2).filter(|line| line.starts_with(b"#"));
    comments.any(|line| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        (line.contains("coding:") || line.contains("coding=")) && !line.contains("utf")
    })
}
