//! Small helpers for text that people wrote or will read.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::base::units::ByteSize;

const LARGEST_SETTINGS_FILE: ByteSize = ByteSize::mib(8);

/// Reads a whole plain file, refusing one over `limit`.
pub fn read_bytes(path: &Path, limit: ByteSize) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > limit.as_bytes() {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {limit}")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit.as_bytes()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether a file is a compiled program, for this system or another, rather than text.
pub fn is_machine_code(path: &Path) -> bool {
    const STARTS: &[&[u8]] = &[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90"];
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && STARTS.iter().any(|magic| start.starts_with(magic))
}

/// Reads a settings file: UTF-8, or whatever its byte order mark says.
pub fn read_settings(path: &Path) -> io::Result<String> {
    Ok(utf8(&read_bytes(path, LARGEST_SETTINGS_FILE)?).into_owned())
}

/// On failure, gives the line and the complaint.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, (Option<u64>, String)> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.map(|before| before.matches('\n').count() as u64 + 1);
        let mut message = error.message().replace("unknown field", "unknown key");
        let own_line =
            line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
        if let Some(pasted) = own_line.chars().find(|c| "\u{a0}\u{3000}“”‘’".contains(*c)) {
            message += &format!(
                "; the line has {}, a no-break space or curly quote",
                pasted.escape_unicode()
            );
        }
        (line, message)
    })
}

/// Orders `2` before `10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b))
}

/// Text as it is typed, rather than decomposed as macOS stores names.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// The system's own reason, which the error's text leaves out.
pub fn walk_failure(error: &walkdir::Error) -> String {
    error.io_error().map_or_else(|| error.to_string(), io::Error::to_string)
}

pub fn file_name(path: &Path) -> String {
    composed(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// A form in which names that differ only in letter case or composition are equal.
pub fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// At most `most` characters from the start, with a mark if there were more.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// The encoding with a label, which may also be a Windows code page such as `cp949`.
pub fn encoding(label: &str) -> Option<&'static Encoding> {
    let label = label.to_lowercase();
    let label = match label.as_str() {
        "cp949" | "ms949" => "euc-kr",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        "latin-1" => "latin1",
        other => other,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
}

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// What the bytes turned out to be.
    pub encoding: &'static Encoding,
    /// Some bytes were replaced.
    pub is_malformed: bool,
}

/// Obeys a byte order mark. The `code_page` setting is only for bytes that are not UTF-8, since most
/// files of a class that needs it still are.
pub fn decode<'a>(bytes: &'a [u8], code_page: &'static Encoding) -> Decoded<'a> {
    let assumed = if code_page == UTF_8 || starts_as_utf8(bytes) { UTF_8 } else { code_page };
    let (text, encoding, is_malformed) = assumed.decode(bytes);
    Decoded { text, encoding, is_malformed }
}

/// [`decode`], for a file to which no code page applies.
pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes, UTF_8).text
}

/// The start of a longer file may end within a character.
pub fn starts_as_utf8(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none())
}
